package catalog

import "slices"

const (
	repositoryPath = "/projects/:project_id/repository"
	// GitLab's description shows these bodies only as the file that its proxy makes of them.
	commitFields = "branch! commit_message! start_branch author_name author_email "
	fileFields   = "content:text encoding:(text|base64) execute_filemode:bool last_commit_id"
	commitNames  = "branch=branch_name,ref commit_message=message"
	lineRange    = "start_line:int end_line:int"
)

func repositoryRows() rows {
	const repository = repositoryPath
	return slices.Concat(repositoryFileRows(), repositoryCommitRows(), rows{editWorkflow()}, rows{
		read("tree", "GET "+repository+"/tree", "List the files and folders in a repository").
			shows(treeView).
			is(Everyday).
			defaults("per_page=100").
			via("tree_paging").
			common("path ref recursive").
			words("ls directory browse contents structure root layout list-file top").
			then("file_get"),
		read("compare", "GET "+repository+"/compare", "Compare two branches, tags or commits").
			shows(comparisonView).
			is(Everyday).
			via("withheld_diffs").
			accepts("from=base to=head").
			words("diff difference between changes ahead behind since far missing"),
		read("merge_base", "GET "+repository+"/merge_base", "Find the common ancestor of refs").
			shows(commitView).
			words("diverged fork point branched"),
		read("contributors", "GET "+repository+"/contributors", "List who committed to a repository, and how often").
			common("order_by sort").
			words("authors top committers most statistics").
			shows(&View{Name: "contributor", Row: "name email commits additions:flag deletions:flag"}),
		read("archive", "GET "+repository+"/archive", "Download a repository as an archive").
			is(Download).
			takes("format:(tar.gz|tar.bz2|tbz|tbz2|tb2|bz2|tar|zip)").
			accepts("sha=ref").
			common("sha format path").
			words("zip tarball source snapshot whole zip-code download-source"),
		read("health", "GET "+repository+"/health", "Get statistics on a repository's objects and references").
			words("size packfiles housekeeping"),
		read("changelog_generate", "GET "+repository+"/changelog", "Draft a changelog from commit trailers").
			shows(&View{Name: "changelog", Row: "notes:prose"}).
			common("from to"),
		write("changelog_add", "POST "+repository+"/changelog", "Commit a version's section to the changelog file").
			takes("version!").
			common("branch from to").
			words("update append"),
		read("list_submodules", composed, "List a repository's submodules and their pinned commits").
			local("project_id:id! ref").
			common("ref").
			via("list_submodules").
			shows(&View{Name: "submodule", Row: "name path url project commit_sha"}).
			then("read_submodule_file"),
		read("read_submodule_file", composed, "Read a file inside a submodule at its pinned commit").
			local("project_id:id! submodule_path! file_path! ref " + lineRange).
			common("ref").
			via("read_submodule_file").
			shows(fileView),
		write("update_submodule", "PUT "+repository+"/submodules/:submodule", "Point a submodule at another commit").
			shows(commitReceiptView).
			accepts("submodule=submodule_path,path").
			words("bump update pin"),
		read("markdown_render", "POST /markdown", "Render Markdown as HTML").
			is(Anywhere).
			takes("project:path").
			naming(Project, "project").
			accepts("project=project_id").
			common("gfm project").
			shows(&View{Name: "markdown", Row: "html:code"}).
			words("preview look"),
		read("web_commit_key", "GET /web_commits/public_key", "Get the key with which GitLab signs web commits").
			is(Anywhere),
	})
}

func repositoryFileRows() rows {
	const file = repositoryPath + "/files/:file_path"
	reader := func(name string, route Route, summary string) *Action {
		return read(name, route, summary).accepts("file_path=path,file,filename").defaults("ref=HEAD").common("ref")
	}
	writer := func(a *Action) *Action {
		return a.without("file").
			takes(commitFields + fileFields).
			requires("content").
			accepts("file_path=path,file,filename " + commitNames).
			common("start_branch").
			is(Everyday).
			via("check_base64")
	}
	return rows{
		reader(
			"file_get",
			"GET "+file,
			"Read a file, or a range of its lines",
		).shows(fileView).
			is(Everyday).
			local(lineRange).
			common("start_line end_line").
			via("file_content").
			aka("get_file").
			aka("read_file").
			words("cat open contents source code readme").
			then("edit file_history"),
		reader("file_raw", "GET "+file+"/raw", "Download a file's exact bytes").is(Download).words("binary lfs save"),
		reader(
			"file_metadata",
			"HEAD "+file,
			"Get a file's size and last commit without its content",
		).shows(fileMetadataView).
			via("file_headers").
			words("exists checksum modified big large"),
		read("file_raw_metadata", "HEAD "+file+"/raw", "Get the size and checksum of a raw download").
			declares("ref lfs:bool").
			defaults("ref=HEAD").
			common("ref").
			shows(fileMetadataView).
			via("file_headers"),
		reader(
			"file_blame",
			"GET "+file+"/blame",
			"See who last changed each line of a file",
		).shows(blameView).
			local(lineRange).
			common("start_line end_line").
			via("blame").
			words("annotate author wrote introduced touched which-commit-line").
			then("commit_get"),
		read("file_history", "GET "+repositoryPath+"/commits", "List the commits that changed a file").
			shows(commitView).
			requires("path").
			accepts("path=file_path ref_name=ref,branch").
			common("ref_name").
			words("log modified revisions time evolution last-changed").
			then("commit_diff"),
		writer(
			write("file_create", "POST "+file, "Add a new file in one commit"),
		).without("last_commit_id").
			words("write upload add-file"),
		writer(
			write("file_update", "PUT "+file, "Replace a file's whole content in one commit"),
		).common("last_commit_id").
			words("overwrite write edit").
			hint("With the last_commit_id of file_get, a change made meanwhile is not overwritten."),
		destroy("file_delete", "DELETE "+file, "Delete a file in one commit").
			accepts("file_path=path,file,filename " + commitNames).
			words("rm"),
		read("blob", "GET "+repositoryPath+"/blobs/:sha", "Read a file by its blob id").
			shows(fileView).
			accepts("sha=blob_id").
			local(lineRange).
			via("file_content").
			words("sha"),
		read("raw_blob", "GET "+repositoryPath+"/blobs/:sha/raw", "Download a blob's exact bytes").
			is(Download).
			accepts("sha=blob_id"),
	}
}

func repositoryCommitRows() rows {
	const (
		commits = repositoryPath + "/commits"
		commit  = commits + "/:sha"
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
			words("patch show files touched modify"),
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
			words("introduced associated came"),
		read("commit_sequence", "GET "+commit+"/sequence", "Count the commits that lead up to a commit").
			words("number"),
		read("commit_signature", "GET "+commit+"/signature", "Check a commit's signature").
			words("gpg ssh signed verified"),
		read("commit_statuses", "GET "+commit+"/statuses", "List the CI statuses of a commit").
			shows(commitStatusView).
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
	return append(
		family,
		read("commit_list", "GET "+commits, "List the commits of a branch").
			shows(commitView).
			is(Everyday).
			accepts("ref_name=ref,branch,branch_name").
			common("ref_name since until author path").
			words("git log history recent latest author since pushed by-author last").
			then("commit_diff"),
		write("commit_create", "POST "+commits, "Commit changes to several files at once").
			shows(commitReceiptView).
			is(Everyday).
			without("file").
			takes(commitFields+"actions:[{action:(create|update|delete|move|chmod)! file_path! previous_path "+fileFields+"}]! start_sha start_project:id force:bool allow_empty:bool stats:bool").
			accepts(commitNames).
			common("start_branch").
			confirmIf("force").
			via("commit_actions").
			words("push multiple rename move atomic single together").
			hint("start_branch creates branch from it. Binary content needs encoding base64.").
			then("merge_request.create"),
	)
}
