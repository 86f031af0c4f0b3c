package catalog

var releaseNotesView = &View{
	Name: "release_notes", Row: "from to commits_count merge_requests_count web_url groups:group",
	Nested: map[string]*View{"group": {
		Name:   "group",
		Row:    "label merge_requests:mr",
		Nested: map[string]*View{"mr": {Name: "merge_request", Row: "iid title author web_url"}},
	}},
}

func editWorkflow() *Action {
	return write("edit", composed, "Replace text in files, or add, move and delete them").
		is(Everyday).
		via("edit_files").
		local(`project_id:id! branch! commit_message! start_branch create_merge_request:bool title description target_branch
			edits:[{path! old_text:text new_text:text replace_all:bool content:text encoding:(text|base64) move_to delete:bool}]!`).
		accepts(commitNames).
		common("start_branch create_merge_request").
		words("fix typo change line patch modify commit rename bump string rename-file move-file find-replace append insert remove-line").
		hint("old_text must occur exactly once; content makes a new file. start_branch creates branch from it.").
		then("pipeline.wait").
		shows(&View{Name: "commit", Row: "id title branch stats web_url merge_request:mr", Nested: map[string]*View{"mr": {Name: "merge_request", Row: "iid title web_url"}}})
}

func releaseNotesWorkflow() *Action {
	return read("notes", composed, "List what was merged between two refs, by label").
		via("release_notes").
		shows(releaseNotesView).
		local("project_id:id! from! to labels:[string]").
		defaults("to=HEAD").
		common("to labels").
		words("changelog draft generate since shipped release-notes").
		hint("labels chooses and orders the groups.").
		then("create")
}
