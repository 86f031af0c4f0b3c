package catalog

import "slices"

const (
	repositoryPath = "/projects/:project_id/repository"
	// GitLab's description shows these bodies only as the file that its proxy makes of them.
	commitFields = "branch! commit_message! start_branch author_name author_email "
	fileFields   = "content:text encoding:(text|base64) execute_filemode:bool last_commit_id"
	commitNames  = "branch=branch_name,ref commit_message=message"
	fileNames    = "file_path=path,file,filename "
	lineRange    = "start_line:int end_line:int"
	lineChoice   = lineRange + " search context:int tail:int"
)

// The versions in this file are from doc/api/repositories.md and doc/api/commits.md, unless a comment says otherwise.

func repositoryRows() rows {
	return slices.Concat(
		repositoryFileRows(),
		repositoryCommitRows(),
		rows{editWorkflow()},
		wholeRepositoryRows(),
		repositoryStepRows(),
	)
}

func wholeRepositoryRows() rows {
	const repository = repositoryPath
	return rows{
		read("tree", "GET "+repository+"/tree", "List the files and folders in a repository").
			shows(treeView).
			is(Everyday).
			takes("with_last_commit:bool").
			local("glob").
			accepts("glob=pattern").
			paramSince("19.3", "with_last_commit").
			defaults("per_page=100").
			via("tree_glob").
			via("tree_paging").
			common("path ref recursive glob").
			then("file_get").
			words("ls directory browse contents structure root layout list-file top " +
				"wildcard find-file named file-extension"),
		read("compare", "GET "+repository+"/compare", "Compare two branches, tags or commits").
			shows(comparisonView).
			is(Everyday).
			via("compare_overview").
			via("withheld_diffs").
			accepts("from=base to=head").
			paramSince("16.5", "unidiff").
			words("diff difference between changes ahead behind since far missing commits-not-in"),
		read("merge_base", "GET "+repository+"/merge_base", "Find the common ancestor of refs").
			shows(commitView).
			words("diverged fork point branched"),
		read("contributors", "GET "+repository+"/contributors", "List who committed to a repository, and how often").
			shows(&View{Name: "contributor", Row: "name email commits additions:flag deletions:flag"}).
			via("most_commits_first").
			paramSince("17.4", "ref").
			common("order_by sort").
			hint("The most commits come first. Merge commits are not counted.").
			words("authors top committers most statistics who-most-commits person-most-commits most-active " +
				"rank-authors"),
		read("archive", "GET "+repository+"/archive", "Download a repository as an archive").
			is(Download).
			takes("format:(tar.gz|tar.bz2|tbz|tbz2|tb2|bz2|tar|zip) ref_type:(heads|tags)").
			accepts("sha=ref").
			via("archive_ref").
			paramSince("19.4", "ref_type", inHook()).
			common("sha format path").
			words("zip tarball source snapshot whole zip-code download-source"),
		read("health", "GET "+repository+"/health", "Get statistics on a repository's objects and references").
			since("17.10").
			words("size packfiles housekeeping"),
		read("changelog_generate", "GET "+repository+"/changelog", "Draft a changelog from commit trailers").
			shows(&View{Name: "changelog", Row: "notes:prose"}).
			paramSince("18.2", "config_file_ref").
			common("from to"),
		write("changelog_add", "POST "+repository+"/changelog", "Commit a version's section to the changelog file").
			takes("version!").
			paramSince("18.2", "config_file_ref").
			common("branch from to").
			words("update append"),
		read("list_submodules", composed, "List a repository's submodules and their pinned commits").
			shows(&View{Name: "submodule", Row: "name path url project commit_sha"}).
			is(List).
			local("project_id:id! ref").
			common("ref").
			via("list_submodules").
			then("read_submodule_file"),
		read("read_submodule_file", composed, "Read a file inside a submodule at its pinned commit").
			shows(fileView).
			local("project_id:id! submodule_path! file_path! ref " + lineChoice).
			common("ref").
			via("read_submodule_file"),
		write("update_submodule", "PUT "+repository+"/submodules/:submodule", "Point a submodule at another commit").
			shows(commitReceiptView).
			accepts("submodule=submodule_path,path").
			hint("commit_sha is a full id, of a commit in the submodule.").
			words("bump update pin"),
		read("markdown_render", "POST /markdown", "Render Markdown as HTML").
			shows(&View{Name: "markdown", Row: "html:code"}).
			is(Anywhere).
			takes("project:path").
			naming(Project, "project").
			accepts("project=project_id").
			common("gfm project").
			words("preview look"),
		read("web_commit_key", "GET /web_commits/public_key", "Get the key with which GitLab signs web commits").
			is(Anywhere).
			since("17.4"),
	}
}

// repositoryStepRows give hooks GitLab's answers as they are.
func repositoryStepRows() rows {
	const file = repositoryPath + "/files/:file_path"
	return steps(rows{
		read("stored_file", "GET "+file, "Read a file in base64").defaults("ref=HEAD"),
		read("file_stream", "GET "+file+"/raw", "Stream a file").is(Download).defaults("ref=HEAD"),
		read("blob_stream", "GET "+repositoryPath+"/blobs/:sha/raw", "Stream a blob").is(Download),
		read("stored_comparison", "GET "+repositoryPath+"/compare", "Compare refs without restoring patches"),
		read("stored_commit_diff", "GET "+repositoryPath+"/commits/:sha/diff", "List the files of a commit"),
	})
}

func repositoryFileRows() rows {
	const file = repositoryPath + "/files/:file_path"
	reader := func(a *Action) *Action { return a.accepts(fileNames).defaults("ref=HEAD").common("ref") }
	writer := func(a *Action) *Action {
		return a.without("file").
			takes(commitFields + fileFields).
			requires("content").
			accepts(fileNames + commitNames).
			common("start_branch").
			is(Everyday).
			via("check_base64")
	}
	return rows{
		read("file_get", "GET "+file, "Read a file, or a range of its lines").
			with(reader).
			shows(fileView).
			is(Everyday).
			local(lineChoice).
			accepts("search=query,grep").
			common("start_line end_line search context tail").
			via("file_content").
			aka("get_file").
			aka("read_file").
			hint("Searching for a function's first line shows the whole function. A folder's path lists it.").
			then("edit file_history").
			words("cat open contents source code readme read-function one-function end-file last-lines-file " +
				"read-ci-yaml"),
		read("file_raw", "GET "+file+"/raw", "Download a file's exact bytes").
			with(reader).
			is(Download).
			defaults("ref=HEAD lfs=true").
			words("binary lfs save"),
		read("file_metadata", "HEAD "+file, "Get a file's size and last commit without its content").
			with(reader).
			shows(fileMetadataView).
			via("file_headers").
			words("exists checksum modified big large"),
		read("file_raw_metadata", "HEAD "+file+"/raw", "Get the size and checksum of a raw download").
			declares("ref lfs:bool").
			defaults("ref=HEAD").
			common("ref").
			shows(fileMetadataView).
			via("file_headers"),
		read("file_blame", "GET "+file+"/blame", "See who last changed each line of a file").
			with(reader).
			shows(blameView).
			is(List).
			local(lineRange).
			common("start_line end_line").
			via("blame").
			then("commit_get merge_request.get").
			words("annotate author wrote introduced touched which-commit-line"),
		read("file_history", "GET "+repositoryPath+"/commits", "List the commits that changed a file").
			shows(commitView).
			via("text_history").
			with(commitHistory).
			local("search").
			anyOf("path search").
			accepts("path=file_path ref_name=ref,branch search=query,text").
			common("ref_name").
			hint("search keeps the commits that added or removed that text, like git log -S.").
			then("commit_diff").
			words("log modified revisions time evolution last-changed pickaxe added-text removed-text " +
				"which-commit-added which-commit-removed introduced-text last-commit-file commit-touched-file"),
		write("file_create", "POST "+file, "Add a new file in one commit").
			with(writer).
			without("last_commit_id").
			words("write upload add-file add-ci-yaml-file add-license add-template-file"),
		write("file_update", "PUT "+file, "Replace a file's whole content in one commit").
			with(writer).
			common("last_commit_id").
			hint("With the last_commit_id of file_get, a change made meanwhile is not overwritten.").
			words("overwrite write edit"),
		destroy("file_delete", "DELETE "+file, "Delete a file in one commit").
			accepts(fileNames + commitNames).
			words("rm"),
		read("blob", "GET "+repositoryPath+"/blobs/:sha", "Read a file by its blob id").
			shows(fileView).
			accepts("sha=blob_id").
			local(lineChoice).
			via("file_content").
			words("sha"),
		read("raw_blob", "GET "+repositoryPath+"/blobs/:sha/raw", "Download a blob's exact bytes").
			is(Download).
			accepts("sha=blob_id"),
	}
}

// The earliest that can have follow and allow_empty: lib/api/commits.rb of about 18.4 has neither.
const newerCommitOptions = "18.5"

func commitHistory(a *Action) *Action {
	return a.via("known_ref").paramSince(newerCommitOptions, "follow")
}

func repositoryCommitRows() rows {
	const (
		commits = repositoryPath + "/commits"
		commit  = commits + "/:sha"
		actions = "actions:[{action:(create|update|delete|move|chmod)! file_path! previous_path " + fileFields + "}]!"
	)
	family := slices.Concat(rows{
		read("commit_get", "GET "+commit, "Get a commit with its message and line counts").
			shows(commitView).
			is(Everyday).
			then("commit_diff commit_merge_requests").
			words("details author git-show who"),
		read("commit_diff", "GET "+commit+"/diff", "Read what a commit changed").
			shows(diffView).
			is(Everyday).
			via("arrange_diffs").
			via("withheld_diffs").
			paramSince("16.5", "unidiff").
			words("patch show files touched modify files-changed-by most-changed-file most-often-changed churn " +
				"files-changed-in-commit"),
		write("commit_cherry_pick", "POST "+commit+"/cherry_pick", "Cherry-pick a commit onto a branch").
			shows(commitReceiptView).
			common("dry_run").
			words("backport apply copy port hotfix also another"),
		write("commit_revert", "POST "+commit+"/revert", "Revert a commit on a branch").
			shows(commitReceiptView).
			common("dry_run").
			words("undo roll back broke"),
		read("commit_refs", "GET "+commit+"/refs", "List the branches and tags that contain a commit").
			shows(&View{Name: "ref", Row: "type name"}).
			common("type").
			words("released shipped include landed made which-branch which-tag"),
		read("commit_merge_requests", "GET "+commit+"/merge_requests",
			"Find the merge requests that brought in a commit").
			shows(mergeRequestView).
			paramSince("18.2", "state", filteredBy("state = $value")).
			words("introduced associated came"),
		read("commit_sequence", "GET "+commit+"/sequence", "Count the commits that lead up to a commit").
			since("16.9").
			words("number"),
		read("commit_signature", "GET "+commit+"/signature", "Check a commit's signature").
			words("gpg ssh signed verified"),
		read("commit_statuses", "GET "+commit+"/statuses", "List the CI statuses of a commit").
			shows(commitStatusView).
			paramSince("17.9", "pipeline_id", filteredBy("pipeline_id = $value")).
			paramSince("17.9", "order_by sort").
			words("checks passed build combined-status ref"),
		write("commit_status_set", "POST /projects/:project_id/statuses/:sha",
			"Report an external build's status on a commit").
			shows(commitStatusView).
			accepts("state=status").
			common("name target_url description").
			words("check run mark success failed"),
		read("commit_comments", "GET "+commit+"/comments", "List the comments on a commit").shows(commitCommentView),
		write("commit_comment_create", "POST "+commit+"/comments", "Comment on a commit or one of its lines").
			shows(&View{Name: "comment", Row: "author created_at path line line_type"}).
			optional("line line_type").
			accepts("note=body").
			common("path line line_type").
			words("post"),
	}, discussionFamily("commit_discussion_", commit, "a commit"))
	for _, a := range family {
		a.takes("sha").accepts("sha=commit_sha,commit_id,commit")
	}
	return slices.Concat(family, rows{
		read("commit_list", "GET "+commits, "List the commits of a branch").
			shows(commitView).
			is(Everyday).
			with(commitHistory).
			accepts("ref_name=ref,branch,branch_name").
			common("ref_name since until author path").
			then("commit_diff").
			ignores("ref_name", notWith("all=true")).
			words("git log history recent latest author since pushed by-author last"),
		write("commit_create", "POST "+commits, "Commit changes to several files at once").
			shows(commitReceiptView).
			is(Everyday).
			without("file").
			takes(commitFields+actions+" start_sha start_project:id force:bool allow_empty:bool stats:bool").
			accepts(commitNames).
			paramSince(newerCommitOptions, "allow_empty").
			common("start_branch").
			confirmIf("force").
			via("commit_actions").
			hint("start_branch creates branch from it. Binary content needs encoding base64.").
			then("merge_request.create").
			words("push multiple rename move atomic single together create-folder"),
	})
}
