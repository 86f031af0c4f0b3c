package catalog

var (
	commitView = &View{
		Name:   "commit",
		Row:    "short_id title author=author_name date=committed_date|created_at:day stats web_url",
		Detail: "id author_email authored_date committer_name date=committed_date|created_at parent_ids pipeline_id=last_pipeline.id status message:prose",
	}
	commitReceiptView = &View{Name: "commit", Row: "id title author=author_name stats dry_run web_url"}

	diffView = &View{
		Name: "diff",
		Row:  "new_path old_path added removed new_file:flag renamed_file:flag deleted_file:flag generated_file:flag withheld:flag too_large:flag collapsed:flag diff:diff",
	}
	commitsAndDiffs = map[string]*View{"commit": commitView, "file": diffView}
	comparisonView  = &View{
		Name:   "comparison",
		Row:    "compare_same_ref:flag compare_timeout:flag web_url commits:commit diffs:file",
		Nested: commitsAndDiffs,
	}

	fileView = &View{
		Name: "file", Row: "file_path ref size blob_id=blob_id|sha last_commit_id executable=execute_filemode:flag",
		Detail: "commit_id type total_lines start_line end_line content:code content_base64:code",
	}
	fileMetadataView = &View{Name: "file", Row: fileView.Row + " commit_id content_sha256"}
	blameView        = &View{Name: "range", Row: "start_line end_line commit author date:day title lines:code"}
	treeView         = &View{Name: "entry", Plural: "tree", Row: "path type"}

	commitStatusView = &View{
		Name:   "status",
		Plural: "statuses",
		Row:    "id name status ref allow_failure:flag description pipeline_id coverage finished_at target_url",
	}
	commitCommentView = &View{Name: "comment", Row: "author created_at:day path line line_type note:prose"}
)
