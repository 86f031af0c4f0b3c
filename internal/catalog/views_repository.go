package catalog

var (
	commitView = &View{
		Name: "commit",
		Row:  "short_id title author=author_name date=committed_date|created_at:day stats web_url",
		Detail: "id author_email authored_date committer_name date=committed_date|created_at parent_ids " +
			"pipeline_id=last_pipeline.id status message:prose",
	}
	commitReceiptView = &View{Name: "commit", Row: "id title author=author_name stats dry_run web_url"}

	// TextChangeView shows a commit that added or removed a text.
	TextChangeView = &View{
		Name: "commit",
		Row: "short_id change occurrences path title author=author_name date=committed_date:day " +
			"merge_request_iid web_url",
	}
	// MatchingFileView shows a file in which a search has hits.
	MatchingFileView = &View{Name: "file", Row: "project project_id path matches"}

	diffView = &View{
		Name: "diff",
		Row: "new_path old_path added removed new_file:flag renamed_file:flag deleted_file:flag " +
			"generated_file:flag withheld:flag too_large:flag collapsed:flag diff:diff",
	}
	commitsAndDiffs = map[string]*View{"commit": commitView, "file": diffView}
	comparisonView  = &View{
		Name: "comparison",
		Row: "compare_same_ref:flag compare_timeout:flag commits_count files_count web_url " +
			"files:name commits:commit diffs:file",
		Nested: map[string]*View{
			"name":   {Name: "file", Row: "path added removed"},
			"commit": commitView,
			"file":   diffView,
		},
	}

	fileView = &View{
		Name: "file",
		Row:  "file_path ref size blob_id last_commit_id executable=execute_filemode:flag lfs:flag",
		Detail: "commit_id type converted_from total_lines start_line end_line matches " +
			"content:code content_base64:code",
		Alone: "blob_id commit_id",
	}
	fileMetadataView = &View{Name: "file", Row: fileView.Row + " commit_id content_sha256"}
	blameView        = &View{
		Name: "range",
		Row:  "start_line end_line commit author date:day title merge_request_iid lines:code",
	}
	treeView = &View{Name: "entry", Plural: "tree", Row: "path type"}

	commitStatusView = &View{
		Name:   "status",
		Plural: "statuses",
		Row:    "id name status ref allow_failure:flag description pipeline_id coverage finished_at target_url",
	}
	commitCommentView = &View{Name: "comment", Row: "author created_at:day path line line_type note:prose"}
)
