package catalog

// epicRows reach epics as work items, since GitLab has deprecated their REST routes.
func epicRows() rows {
	const widget = "namespace.workItem.widgets"
	const threadID = "discussion_id:string<Discussion>!"
	epic := workItemView("epic")
	issue := workItemView("issue")
	note := &View{
		Name:   "note",
		Row:    "id discussion_id=discussion.id author.username created_at internal:flag system:flag body:prose",
		Detail: "updated_at web_url=url",
	}
	receipt := &View{Name: "note", Row: "id discussion_id=discussion.id web_url=url messages"}
	thread := &View{
		Name: "discussion",
		Row:  "id resolved:flag notes:note more_notes:flag",
		Nested: map[string]*View{
			"note": {Name: "note", Row: "id author.username created_at internal:flag system:flag body:prose"},
		},
	}
	inGroup := func(a *Action) *Action { return a.rename("full_path=group_id") }
	reads := func(a *Action) *Action { return inGroup(a).rename("work_item_iid=epic_iid") }
	onEpic := func(a *Action, h Hook) *Action {
		return a.local("group_id:path! epic_iid:int!").accepts("group_id=full_path epic_iid=iid,work_item_iid").
			via(h)
	}
	comment := func(name, summary string) *Action {
		return onEpic(write(name, "GQL createNote", summary), "work_item").root("createNote.note").shows(receipt).
			words("post status")
	}
	edit := func(name, summary string) *Action {
		return onEpic(write(name, "GQL updateNote", summary), "note_of_epic").root("updateNote.note").shows(receipt)
	}
	child := func(a *Action, h Hook) *Action {
		return onEpic(a, h).local("project_id:path! issue_iid:int!").root("workItemUpdate.workItem").
			shows(issue)
	}
	return onTier(Premium, rows{
		inGroup(read("epic_list", "GQL listWorkItems", "List a group's epics")).root("namespace.workItems").shows(epic).
			fixed("types=EPIC").
			without("status").
			defaults("include_descendants=true").
			gates(Ultimate, "health_status").
			common("state search labels").
			then("epic_get epic_issue_list").
			words("roadmap initiatives portfolio"),
		reads(read("epic_get", "GQL getWorkItem", "Get an epic with its description and children")).
			root("namespace.workItem").
			shows(epic).
			then("epic_issue_list epic_note_list").
			words("details"),
		editsWorkItem(Group,
			inGroup(write("epic_create", "GQL createWorkItem", "Create an epic")).is(CommandsInDescription)).
			root("workItemCreate.workItem").
			shows(epic).
			without("iteration_id status").
			common("description labels parent_iid start_date due_date").
			then("epic_issue_assign").
			words("roadmap initiative"),
		editsWorkItem(Group, write("epic_update", "GQL updateWorkItem", "Edit, label, close or reopen an epic")).
			is(Edits|CommandsInDescription).
			local("group_id:path! epic_iid:int! add_labels:[string] remove_labels:[string]").
			accepts("group_id=full_path epic_iid=iid,work_item_iid").
			root("workItemUpdate.workItem").
			shows(epic).
			without("iteration_id status").
			common("title description state_event add_labels due_date").
			aka("epic_close", "state_event=CLOSE").
			aka("epic_reopen", "state_event=REOPEN").
			words("rename title date"),
		onEpic(destroy("epic_delete", "GQL deleteWorkItem", "Delete an epic for good"), "work_item"),

		reads(read("epic_issue_list", "GQL listWorkItemChildren", "List an epic's issues and child epics")).
			root(widget + ".#(children).children").
			shows(issue).
			words("under"),
		child(write("epic_issue_assign", "GQL placeWorkItem", "Put an issue into an epic"), "epic_adopt").
			without("relative_position").
			words("add link attach parent under"),
		child(destroy("epic_issue_remove", "GQL placeWorkItem", "Take an issue out of an epic"), "epic_release").
			without("relative_position").
			words("unlink detach"),
		child(
			write("epic_issue_update", "GQL placeWorkItem", "Move an issue before or after another in its epic").
				is(Edits),
			"epic_reorder",
		).
			local("adjacent_iid:int! adjacent_path:path").
			naming(Project, "adjacent_path").
			requires("relative_position").
			hint("adjacent_path is the other issue's project, where that differs.").
			words("reorder rank"),

		reads(read("epic_note_list", "GQL listWorkItemNotes", "List an epic's comments")).
			root(widget + ".#(notes).notes").
			shows(note).
			then("epic_note_create"),
		onEpic(read("epic_note_get", "GQL getNote", "Get one comment on an epic"), "epic_note").root("note").
			shows(note),
		comment("epic_note_create", "Comment on an epic").without("discussion_id").common("internal"),
		edit("epic_note_update", "Edit a comment on an epic").is(Edits),
		onEpic(destroy("epic_note_delete", "GQL deleteNote", "Delete a comment on an epic"), "note_of_epic"),

		reads(read("epic_discussion_list", "GQL listWorkItemDiscussions", "List an epic's threads with their comments")).
			root(widget + ".#(discussions).discussions").
			shows(thread),
		onEpic(read("epic_discussion_get", composed, "Get one thread of an epic"), "epic_thread").
			local("discussion_id!").
			shows(thread),
		comment("epic_discussion_create", "Start a thread on an epic").without("discussion_id"),
		comment("epic_discussion_add_note", "Reply in an epic's thread").takes(threadID).via("thread_of_epic"),
		edit("epic_discussion_update_note", "Edit a reply in an epic's thread").local("discussion_id"),
		onEpic(destroy("epic_discussion_delete_note", "GQL deleteNote", "Delete a reply in an epic's thread"),
			"note_of_epic").
			local("discussion_id"),
	})
}
