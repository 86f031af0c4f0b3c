package catalog

import "slices"

var (
	epicNoteView = &View{
		Name:   "note",
		Row:    "id discussion_id=discussion.id author.username created_at internal:flag system:flag body:prose",
		Detail: "updated_at web_url=url",
	}
	epicNoteReceipt = &View{Name: "note", Row: "id discussion_id=discussion.id web_url=url messages"}
	epicThreadView  = &View{
		Name: "discussion",
		Row:  "id resolved:flag notes:note more_notes:flag",
		Nested: map[string]*View{
			"note": {Name: "note", Row: "id author.username created_at internal:flag system:flag body:prose"},
		},
	}
)

const epicWidgets = "namespace.workItem.widgets"

// epicRows reach epics as work items, since GitLab has deprecated their REST routes. Those serve the older versions.
func epicRows() rows {
	return onTier(Premium, slices.Concat(epicLifeRows(), epicIssueRows(), epicNoteRows(), restEpicRows()))
}

func inGroup(a *Action) *Action { return a.rename("full_path=group_id") }

// readsEpic is for an operation that finds the epic itself.
func readsEpic(a *Action) *Action { return a.with(inGroup).rename("work_item_iid=epic_iid") }

// onEpic is for an operation that takes global ids, which its hook looks up.
func onEpic(a *Action) *Action {
	return a.local("group_id:path! epic_iid:int!").accepts("group_id=full_path epic_iid=iid,work_item_iid")
}

func (a *Action) orREST(step string) *Action { return a.since(epicsAsWorkItems, useAction(step)) }

func epicLifeRows() rows {
	epic := workItemView("epic")
	edits := func(a *Action) *Action {
		return editsWorkItem(Group, a).
			shows(epic).
			without("iteration_id status").
			is(CommandsInDescription)
	}
	return rows{
		read("epic_list", "GQL listWorkItems", "List a group's epics").with(inGroup).root("namespace.workItems").
			shows(epic).
			fixed("types=EPIC").
			without("status").
			defaults("include_descendants=true").
			gates(Ultimate, "health_status").
			common("state search labels").
			orREST("rest_epic_list").
			then("epic_get epic_issue_list").
			words("roadmap initiatives portfolio"),
		read("epic_get", "GQL getWorkItem", "Get an epic with its description and children").with(readsEpic).
			root("namespace.workItem").
			shows(epic).
			orREST("rest_epic_get").
			then("epic_issue_list epic_note_list").
			words("details"),
		write("epic_create", "GQL createWorkItem", "Create an epic").with(inGroup).with(edits).
			root("workItemCreate.workItem").
			common("description labels parent_iid start_date due_date").
			orREST("rest_epic_create").
			then("epic_issue_assign").
			words("roadmap initiative"),
		write("epic_update", "GQL updateWorkItem", "Edit, label, close or reopen an epic").with(edits).with(onEpic).
			is(Edits).
			local("add_labels:[string] remove_labels:[string]").
			root("workItemUpdate.workItem").
			common("title description state_event add_labels due_date").
			aka("epic_close", "state_event=CLOSE").
			aka("epic_reopen", "state_event=REOPEN").
			orREST("rest_epic_update").
			words("rename title date"),
		destroy("epic_delete", "GQL deleteWorkItem", "Delete an epic for good").with(onEpic).via("work_item").
			orREST("rest_epic_delete"),
	}
}

func epicIssueRows() rows {
	issue := workItemView("issue")
	child := func(a *Action) *Action {
		return a.
			with(onEpic).
			local("project_id:path! issue_iid:int!").
			root("workItemUpdate.workItem").
			shows(issue)
	}
	return rows{
		read("epic_issue_list", "GQL listWorkItemChildren", "List an epic's issues and child epics").with(readsEpic).
			root(epicWidgets + ".#(children).children").
			shows(issue).
			orREST("rest_epic_issue_list").
			words("under"),
		write("epic_issue_assign", "GQL placeWorkItem", "Put an issue into an epic").with(child).via("epic_adopt").
			without("relative_position").
			orREST("rest_epic_issue_assign").
			words("add link attach parent under"),
		destroy("epic_issue_remove", "GQL placeWorkItem", "Take an issue out of an epic").with(child).
			via("epic_release").
			without("relative_position").
			orREST("rest_epic_issue_remove").
			words("unlink detach"),
		write("epic_issue_update", "GQL placeWorkItem", "Move an issue before or after another in its epic").
			with(child).
			via("epic_reorder").
			is(Edits).
			local("adjacent_iid:int! adjacent_path:path").
			naming(Project, "adjacent_path").
			requires("relative_position").
			orREST("rest_epic_issue_update").
			hint("adjacent_path is the other issue's project, where that differs.").
			words("reorder rank"),
	}
}

func epicNoteRows() rows {
	comment := func(name, summary string) *Action {
		return write(name, "GQL createNote", summary).with(onEpic).via("work_item").
			root("createNote.note").
			shows(epicNoteReceipt).
			words("post status")
	}
	edit := func(name, summary string) *Action {
		return write(name, "GQL updateNote", summary).with(onEpic).via("note_of_epic").
			root("updateNote.note").
			shows(epicNoteReceipt).
			orREST("rest_epic_note_update")
	}
	remove := func(name, summary string) *Action {
		return destroy(name, "GQL deleteNote", summary).with(onEpic).via("note_of_epic").orREST("rest_epic_note_delete")
	}
	return rows{
		read("epic_note_list", "GQL listWorkItemNotes", "List an epic's comments").with(readsEpic).
			root(epicWidgets + ".#(notes).notes").
			shows(epicNoteView).
			orREST("rest_epic_note_list").
			then("epic_note_create"),
		read("epic_note_get", "GQL getNote", "Get one comment on an epic").with(onEpic).via("epic_note").
			root("note").
			shows(epicNoteView).
			orREST("rest_epic_note_get"),
		comment("epic_note_create", "Comment on an epic").without("discussion_id").common("internal").
			orREST("rest_epic_note_create"),
		edit("epic_note_update", "Edit a comment on an epic").is(Edits),
		remove("epic_note_delete", "Delete a comment on an epic"),

		read("epic_discussion_list", "GQL listWorkItemDiscussions", "List an epic's threads with their comments").
			with(readsEpic).
			root(epicWidgets + ".#(discussions).discussions").
			shows(epicThreadView).
			orREST("rest_epic_discussion_list"),
		read("epic_discussion_get", composed, "Get one thread of an epic").with(onEpic).via("epic_thread").
			local("discussion_id!").
			shows(epicThreadView).
			orREST("rest_epic_discussion_get"),
		comment("epic_discussion_create", "Start a thread on an epic").without("discussion_id").
			orREST("rest_epic_discussion_create"),
		comment("epic_discussion_add_note", "Reply in an epic's thread").takes("discussion_id:string<Discussion>!").
			via("thread_of_epic").
			orREST("rest_epic_discussion_add_note"),
		edit("epic_discussion_update_note", "Edit a reply in an epic's thread").local("discussion_id"),
		remove("epic_discussion_delete_note", "Delete a reply in an epic's thread").local("discussion_id"),
	}
}
