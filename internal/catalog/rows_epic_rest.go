package catalog

// These steps stand in for the work item rows on a GitLab that lacks them. Each takes its row's parameters by the
// same names, so that a caller sees one action on every version.

// epicsAsWorkItems is the version from which epics are work items everywhere, and Namespace.workItems exists.
const epicsAsWorkItems = "18.1"

const (
	restEpics = "/groups/:group_id/epics"
	restEpic  = restEpics + "/:epic_iid"
	// Comments and events are the exception: their routes take an epic's id.
	restEpicByID = restEpics + "/:epic_id"
)

var (
	restEpicView = &View{
		Name: "epic",
		Home: "web_url",
		Row: `iid title state author labels start_date due_date parent_iid confidential:flag updated_at:day
			web_url`,
		Detail: "color created_at updated_at closed_at description:prose",
	}
	restEpicThreadView = &View{
		Name:   "discussion",
		Row:    "id notes:note",
		Nested: map[string]*View{"note": epicNoteView},
	}
)

func restWorkItemView(name string) *View {
	return &View{
		Name: name,
		Home: "web_url",
		Row: `iid type=issue_type title state reference=references.full author assignees labels milestone.title
			due_date confidential:flag updated_at:day web_url`,
	}
}

// byCursor gives a REST list the first and after of the GraphQL list that it stands in for.
func byCursor(a *Action) *Action {
	return a.
		paged().
		rename("per_page=first page=page_number").
		local("after").
		via("offset_pages")
}

// byEpicIID lets a family whose routes take an epic's id be called with the iid that people know.
func byEpicIID(family rows) rows {
	for _, a := range family {
		a.optional("epic_id").local("epic_iid:int").
			anyOf("epic_iid epic_id").
			via("epic_id")
	}
	return family
}

// workItemFilters are those of a work item list that the REST lists lack.
func workItemFilters(a *Action) *Action {
	return a.
		via("older_order").
		local("closed_after:time closed_before:time due_after:time due_before:time").
		ignores("closed_after", filteredBy("closed_at >= $value").narrowedBy("updated_after state=closed")).
		ignores("closed_before", filteredBy("closed_at <= $value").narrowedBy("created_before state=closed")).
		ignores("due_after", filteredBy("due_date >= $value")).
		ignores("due_before", filteredBy("due_date <= $value"))
}

func restEpicRows() rows {
	fields := func(a *Action) *Action {
		return a.
			shows(restEpicView).
			takes("start_date_fixed:date due_date_fixed:date").
			without("start_date end_date").
			rename("start_date_fixed=start_date due_date_fixed=due_date").
			local("parent_iid:int parent_path:path dates_fixed:bool").
			naming(Group, "parent_path").
			via("older_epic_fields")
	}
	child := func(a *Action, h Hook) *Action {
		return a.
			shows(restWorkItemView("issue")).
			local("project_id:id! issue_iid:int!").
			via(h)
	}
	return steps(rows{
		read("rest_epic_list", "GET "+restEpics, "List a group's epics").shows(restEpicView).
			rename("include_ancestor_groups=include_ancestors include_descendant_groups=include_descendants").
			local("iids:[int]").
			ignores("iids", filteredBy("iid in $value")).
			with(workItemFilters).
			with(byCursor),
		read("rest_epic_get", "GET "+restEpic, "Get an epic").shows(restEpicView),
		write("rest_epic_create", "POST "+restEpics, "Create an epic").with(fields),
		write("rest_epic_update", "PUT "+restEpic, "Change an epic").with(fields),
		destroy("rest_epic_delete", "DELETE "+restEpic, "Delete an epic"),

		read("rest_epic_issues", "GET "+restEpic+"/issues", "List an epic's issues").paged(),
		read("rest_epic_issue_list", "GET "+restEpic+"/issues", "List an epic's issues").
			shows(restWorkItemView("issue")).
			via("older_epic_issues").
			with(byCursor),
		child(write("rest_epic_issue_assign", "POST "+restEpic+"/issues/:issue_id", "Put an issue into an epic"),
			"older_epic_adopt").
			root("issue"),
		child(destroy("rest_epic_issue_remove", "DELETE "+restEpic+"/issues/:epic_issue_id", "Take an issue out"),
			"older_epic_link").
			root("issue"),
		child(write("rest_epic_issue_update", "PUT "+restEpic+"/issues/:epic_issue_id", "Move an issue"),
			"older_epic_link").
			without("page per_page").
			local("adjacent_iid:int adjacent_path:id relative_position").
			naming(Project, "adjacent_path"),
	}, restEpicNoteRows())
}

func restEpicNoteRows() rows {
	const (
		notes   = restEpicByID + "/notes"
		note    = notes + "/:note_id"
		threads = restEpicByID + "/discussions"
		thread  = threads + "/:discussion_id"
	)
	family := rows{
		read("rest_epic_note_list", "GET "+notes, "List an epic's comments").shows(epicNoteView).fixed("sort=asc").
			local("filter").
			via("older_epic_notes").
			with(byCursor),
		read("rest_epic_note_get", "GET "+note, "Get a comment on an epic").shows(epicNoteView),
		write("rest_epic_note_create", "POST "+notes, "Comment on an epic"),
		write("rest_epic_note_update", "PUT "+note, "Edit a comment on an epic").local("discussion_id"),
		destroy("rest_epic_note_delete", "DELETE "+note, "Delete a comment on an epic").local("discussion_id"),
		read("rest_epic_discussion_list", "GET "+threads, "List an epic's threads").shows(restEpicThreadView).
			local("filter").
			via("older_epic_notes").
			with(byCursor),
		read("rest_epic_discussion_get", "GET "+thread, "Get a thread of an epic").shows(restEpicThreadView),
		write("rest_epic_discussion_create", "POST "+threads, "Start a thread on an epic").
			shows(&View{Name: "note", Row: "id=notes.id discussion_id=id"}),
		write("rest_epic_discussion_add_note", "POST "+thread+"/notes", "Reply in an epic's thread"),
	}
	return byEpicIID(family)
}

func olderWorkItemRows() rows {
	const filters = `state search in iids author_username assignee_username assignee_id labels milestone confidential
		my_reaction_emoji created_after created_before updated_after updated_before weight issue_type order_by sort`
	return steps(rows{
		read("rest_work_item_list", "GET /projects/:project_id/issues", "List the issues of a project or group").
			or("GET /groups/:group_id/issues").
			shows(restWorkItemView("work_item")).
			keeps(filters).
			rename("assignee_username=assignee_usernames assignee_id=assignee_wildcard_id").
			local("full_path:path types:[string] include_descendants:bool").
			via("older_work_items").
			with(workItemFilters).
			with(byCursor),
		read("project_work_item", "GQL getProjectWorkItem", "Get a project's work item").
			root("project.workItems.nodes.0"),
		read("project_work_item_locate", "GQL locateProjectWorkItem", "Find a project's work item").
			root("project.workItems.nodes.0"),
		read("project_work_item_types", "GQL listProjectWorkItemTypes", "List a project's work item types").
			root("project.workItemTypes"),
	})
}
