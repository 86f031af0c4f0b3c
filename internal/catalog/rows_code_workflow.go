package catalog

var (
	editView = &View{
		Name:   "commit",
		Row:    "id title branch source_project_id stats web_url merge_request:mr",
		Nested: map[string]*View{"mr": {Name: "merge_request", Row: "iid title web_url"}},
	}
	// EditRowView shows an edit that is one among many.
	EditRowView = &View{Name: "commit", Row: "id merge_request"}

	releaseNotesView = &View{
		Name: "release_notes",
		Row:  "from to commits_count merge_requests_count web_url groups:group",
		Nested: map[string]*View{"group": {
			Name:   "group",
			Row:    "label merge_requests:mr",
			Nested: map[string]*View{"mr": {Name: "merge_request", Row: "iid title author web_url"}},
		}},
	}
)

func editWorkflow() *Action {
	return write("edit", composed, "Replace text in files, or add, copy, move and delete them").
		is(Everyday).
		via("edit_files").
		local(`project_id:id! branch merge_request_iid:int commit_message! start_branch
			create_merge_request:bool title description target_branch overwrite:bool
			edits:[{path! old_text:text new_text:text replace_all:bool append:text content:text encoding:(text|base64)
				copy_from:{project_id:id path ref} overwrite:bool move_to delete:bool}]!`).
		anyOf("branch merge_request_iid").
		accepts(commitNames).
		common("start_branch create_merge_request").
		hint("old_text must occur exactly once; content or copy_from makes a new file. " +
			"start_branch creates branch from it. merge_request_iid commits to its branch, also in a fork.").
		then("pipeline.wait").
		shows(editView).
		words("fix typo change line patch modify commit rename bump string rename-file move-file find-replace " +
			"append insert remove-line copy-file duplicate-file another-project overwrite push-fix " +
			"commit-fix change-license change-ci-yaml edit-file")
}

func releaseNotesWorkflow() *Action {
	return read("notes", composed, "List what was merged since the last tag or between two refs, by label").
		via("release_notes").
		shows(releaseNotesView).
		local("project_id:id! from to labels:[string]").
		defaults("to=HEAD").
		common("from to labels").
		hint("from is the last tag before to, unless given. labels chooses and orders the groups.").
		then("create").
		words("changelog draft generate since shipped release-notes unreleased last-release")
}
