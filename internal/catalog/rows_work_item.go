package catalog

import "slices"

const workItemRow = `iid type=work_item_type.name title state full_path=namespace.full_path author.username
	assignees.username labels.title milestone.title start_date due_date parent_iid=parent.iid
	parent_path=parent.namespace.full_path confidential:flag updated_at:day web_url`

// The work item views serve epics too.
func workItemView(name string) *View {
	return &View{
		Name: name,
		Row:  workItemRow,
		Home: "web_url",
		Detail: `id parent_title=parent.title status.name weight health_status iteration:iteration color created_at
			updated_at closed_at threads=user_discussions_count children:child more_children:flag linked_items:link
			more_linked_items:flag description:prose`,
		Nested: map[string]*View{
			"iteration": {Name: "iteration", Row: "id title start_date:day due_date:day"},
			"child":     {Name: "child", Row: "iid full_path=namespace.full_path title state"},
			"link": {
				Name: "link",
				Row: `link_type iid=work_item.iid full_path=work_item.namespace.full_path title=work_item.title
					state=work_item.state`,
			},
		},
	}
}

// anyNamespace takes a project or a group as full_path; the spelling tells which of the two a number means.
func anyNamespace(a *Action) *Action {
	return a.accepts("full_path=project_id,project,project_path,group_id,group,group_path,namespace,namespace_path")
}

// editsWorkItem takes by name and iid what GitLab wants as global ids.
func editsWorkItem(parent Entity, a *Action) *Action {
	return a.
		local("labels:[string] parent_iid:int parent_path:path status").
		naming(parent, "parent_path").
		optional("description assignee_ids color").
		accepts("description=body").
		gates(Premium, "weight iteration_id color status").
		gates(Ultimate, "health_status").
		via("work_item_fields")
}

func workItemRows() rows {
	const (
		parent   = "parent_path is the parent's group or project, where that differs."
		oneItem  = "work_item_iid=iid,issue_iid,epic_iid"
		itemArgs = "full_path:path! work_item_iid:int!"
	)
	item := workItemView("work_item")
	edits := func(a *Action) *Action { return editsWorkItem(Namespace, a) }
	return slices.Concat(rows{
		read("work_item_list", "GQL listWorkItems", "List work items of any type in a project or group").
			with(anyNamespace).
			root("namespace.workItems").
			shows(item).
			common("types state search labels assignee_usernames").
			gates(Premium, "weight status").
			gates(Ultimate, "health_status").
			hint("For a group, include_descendants adds its subgroups and projects.").
			then("work_item_get").
			words("tasks objectives key results okr epics").
			orREST("rest_work_item_list"),
		read("work_item_get", "GQL getWorkItem", "Get a work item with its parent, children and links").
			with(anyNamespace).
			root("namespace.workItem").
			shows(item).
			accepts(oneItem).
			then("work_item_update").
			since("16.10", useAction("project_work_item")).
			words("task objective hierarchy subtasks status children list-subtask"),
		write("work_item_create", "GQL createWorkItem", "Create a task, objective or other work item").
			with(anyNamespace).
			with(edits).
			root("workItemCreate.workItem").
			shows(item).
			local("type").
			accepts("type=work_item_type,work_item_type_id").
			common("type description labels parent_iid").
			hint("type is a name such as Task; by default Issue. A group takes Epic. " + parent).
			then("work_item_get").
			words("subtask child key result okr"),
		write("work_item_update", "GQL updateWorkItem", "Edit, close or re-parent a work item").
			local(itemArgs).
			is(Edits).
			with(anyNamespace).
			with(edits).
			root("workItemUpdate.workItem").
			shows(item).
			local("add_labels:[string] remove_labels:[string]").
			accepts(oneItem).
			gates(Premium, "dates_fixed").
			common("title description state_event add_labels parent_iid status").
			aka("work_item_close", "state_event=CLOSE").
			aka("work_item_reopen", "state_event=REOPEN").
			hint(parent).
			words("task status parent child"),
		destroy("work_item_delete", "GQL deleteWorkItem", "Delete a work item for good").
			local(itemArgs).
			with(anyNamespace).
			accepts(oneItem).
			via("work_item"),
		read("work_item_type_list", "GQL listWorkItemTypes", "List the work item types and the fields that each has").
			with(anyNamespace).
			root("namespace.workItemTypes").
			shows(&View{Name: "type", Row: "id name widgets=widget_definitions.type"}).
			since("17.2", useAction("project_work_item_types")),
		read("work_item_locate", "GQL locateWorkItem", "Find a work item's global id, labels and parent").
			root("namespace.workItem").
			is(Step).
			since("16.10", useAction("project_work_item_locate")),
		read("work_item_labels", "GQL searchLabels", "Search the labels that a namespace can use").
			root("[project.labels,group.labels].0").
			is(Step),
		read("work_item_statuses", "GQL listWorkItemStatuses", "List each work item type's statuses").
			root("namespace.workItemTypes").
			is(Step).
			tier(Premium),
	}, olderWorkItemRows(), addedIn("18.7", savedViewRows()))
}

func savedViewRows() rows {
	const name = "work_item_saved_view_"
	view := &View{
		Name:   "saved_view",
		Row:    "id name description is_private subscribed sort web_url=share_url",
		Detail: "filters display_settings updated_at",
	}
	return rows{
		read(name+"list", "GQL listSavedViews", "List the saved views of work items").
			with(anyNamespace).
			root("namespace.savedViews").
			shows(view).
			words("filters searches"),
		read(name+"get", "GQL getSavedView", "Get a saved view with its filters").
			with(anyNamespace).
			root("namespace.savedViews.nodes.0").
			shows(view),
		write(name+"create", "GQL createSavedView", "Save work item filters as a view").
			with(anyNamespace).
			root("workItemSavedViewCreate.savedView").
			shows(view).
			common("filters is_private"),
		write(name+"update", "GQL updateSavedView", "Change a saved view").root("workItemSavedViewUpdate.savedView").
			shows(view).
			common("name filters").
			is(Edits),
		destroy(name+"delete", "GQL deleteSavedView", "Delete a saved view"),
		write(name+"subscribe", "GQL subscribeToSavedView", "Add a saved view to my tabs").
			root("workItemSavedViewSubscribe.savedView").
			shows(view),
		write(name+"unsubscribe", "GQL unsubscribeFromSavedView", "Take a saved view off my tabs").
			root("workItemSavedViewUnsubscribe.savedView").
			shows(view),
	}
}
