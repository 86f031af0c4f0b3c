package catalog

import "slices"

const (
	issuePath = "/projects/:project_id/issues/:issue_iid"
	issueRow  = `iid title state author assignees labels milestone.title due_date confidential:flag
		updated_at:day web_url`
)

var (
	issueView = &View{
		Name: "issue",
		Row:  issueRow,
		Home: "web_url",
		Detail: `id project_id reference=references.full issue_type created_at updated_at closed_at closed_by weight
			epic.title iteration.title health_status discussion_locked:flag user_notes_count merge_requests_count:flag
			blocking_issues_count:flag upvotes:flag downvotes:flag moved_to_id
			time_estimate=time_stats.human_time_estimate time_spent=time_stats.human_total_time_spent
			description:prose comments:comment`,
		Nested: map[string]*View{"comment": noteView},
	}
	// issueAnywhereView is for lists that span projects.
	issueAnywhereView = &View{Name: "issue", Row: "reference=references.full project_id " + issueRow, Home: "web_url"}
	issueLinkView     = &View{
		Name:   "link",
		Row:    "id link_type source_issue:issue target_issue:issue",
		Home:   "source_issue.web_url target_issue.web_url",
		Nested: map[string]*View{"issue": {Name: "issue", Row: "project_id iid title state web_url"}},
	}
	iterationView = &View{Name: "iteration", Row: "id iid title state start_date due_date web_url"}
)

func issueRows() rows {
	const issue = issuePath
	notes := noteFamily("note_", issue, "an issue")
	rowNamed(notes, "note_list").is(Everyday).aka("comments").then("note_create")
	rowNamed(notes, "note_create").is(Everyday).aka("comment")
	threads := discussionFamily("discussion_", issue, "an issue")
	resolvingReply(rowNamed(threads, "discussion_add_note"))
	return slices.Concat(
		rows{bulkUpdateWorkflow()},
		issueListRows(),
		issueEditRows(),
		issuePartRows(),
		rows{resolveThreadRow(issue, "an issue")},
		workItemRows(),
		notes,
		threads,
		issuableFamily(issue, "an issue", issueView),
		emojiFamily("emoji_issue_", issue, "an issue"),
		eventFamily("event_issue_", issue, "an issue", "label", "milestone", "state"),
		onTier(Premium, eventFamily("event_issue_", issue, "an issue", "iteration", "weight")),
	)
}

// issueFilterHistory says what stands in for the filters of issue lists that came after 16.0.
func issueFilterHistory(a *Action) *Action {
	return a.paramSince("19.0", "closed_by_id", filteredBy("closed_by.id = $value").narrowedBy("state=closed"))
}

func iterationFilterHistory(a *Action) *Action {
	return a.paramSince("16.2", "in").paramSince("16.7", "include_descendants=true")
}

func issueListRows() rows {
	const listWords = "open closed backlog unassigned overdue labeled assigned filter stale due latest"
	filtered := func(name string, route Route, summary string) *Action {
		return read(name, route, summary).
			gates(Premium, "weight epic_id iteration_id iteration_title").
			gates(Ultimate, "health_status").
			common("labels search assignee_username author_username milestone").
			accepts("assignee_username=assignee author_username=author")
	}
	list := func(name string, route Route, summary string) *Action {
		return issueFilterHistory(filtered(name, route, summary)).
			newestFirst("created_at").
			common("state").
			then("get")
	}
	count := func(name string, route Route, summary string) *Action {
		return filtered(name, route, summary).root("statistics.counts").words("how many")
	}
	return rows{
		list("list", "GET /projects/:project_id/issues", "List a project's issues").
			takes(keyset).
			paramSince("18.3", "pagination", omitted()).
			shows(issueView).
			is(Everyday).
			words(listWords),
		list("list_group", "GET /groups/:group_id/issues", "List the issues of all projects in a group").
			shows(issueAnywhereView).
			words("across open"),
		list("list_all", "GET /issues", "List my issues across all projects").
			shows(issueAnywhereView).
			is(Everyday).
			common("scope").
			aka("list_global").
			hint("Without scope or a person, it lists only the issues that you created.").
			words("assigned everywhere created"),
		count("statistics_get", "GET /issues_statistics", "Count open and closed issues across all projects").
			common("scope"),
		count("statistics_get_group", "GET /groups/:group_id/issues_statistics",
			"Count a group's open and closed issues"),
		count("statistics_get_project", "GET /projects/:project_id/issues_statistics",
			"Count a project's open and closed issues").
			words("how many total"),
		read("iteration_list_project", "GET /projects/:project_id/iterations", "List a project's iterations").
			shows(iterationView).
			tier(Premium).
			common("state search").
			with(iterationFilterHistory).
			words("sprints cadence current upcoming current-sprint which-sprint"),
		read("iteration_list_group", "GET /groups/:group_id/iterations", "List a group's iterations").
			shows(iterationView).
			tier(Premium).
			common("state search").
			with(iterationFilterHistory).
			words("sprints"),
	}
}

func issueEditRows() rows {
	const issue = issuePath
	edit := func(a *Action) *Action {
		return a.shows(issueView).
			is(Everyday).
			takes("start_date:date severity:(unknown|low|medium|high|critical)").
			paramSince("19.0", "start_date severity").
			gates(Premium, "weight epic_id epic_iid").
			accepts("description=body milestone_id=milestone")
	}
	return rows{
		read("get", "GET "+issue, "Get an issue with its description").
			shows(issueView).
			is(Everyday).
			via("with_comments").
			local("comments:bool").
			common("comments").
			then("note_list note_create update").
			words("details status state summarize assignee about describe who-assigned"),
		read("get_by_id", "GET /issues/:issue_id", "Get an issue by its instance-wide id (administrators)").
			shows(issueView),
		edit(write("create", "POST /projects/:project_id/issues", "Create an issue")).
			without("add_labels remove_labels").
			common("description labels assignee_ids milestone_id due_date confidential").
			then("get update").
			words("open file report raise log track incident problem"),
		partlyEditable(edit(write("update", "PUT "+issue, "Edit, assign, label, close or reopen an issue"))).
			common("title description state_event add_labels remove_labels add_assignees milestone_id due_date").
			aka("close", "state_event=close").
			aka("reopen", "state_event=reopen").
			aka("edit").
			hint("labels and assignee_ids replace all. old_text and new_text change part of the description.").
			words(`rename title description lock confidential deadline assignee unassign weight priority due-date
				add-label remove-label set-milestone move-milestone add-milestone remove-assignee add-assignee
				lock-thread move-iteration take fixed hand give give-me duplicate body append tick-checkbox`),
		destroy("delete", "DELETE "+issue, "Delete an issue for good").words("permanently spam"),
		write("move", "POST "+issue+"/move", "Move an issue to another project").
			shows(issueAnywhereView).
			words("transfer wrong belongs belongs-project different"),
		write("clone", "POST "+issue+"/clone", "Copy an issue into a project").
			shows(issueAnywhereView).
			common("with_notes").
			words("duplicate"),
		write("reorder", "PUT "+issue+"/reorder", "Change an issue's place in the manual order").
			shows(issueView).
			anyOf("move_after_id move_before_id").
			hint("The neighbours are given by id, not iid.").
			words("rank prioritize top bottom backlog pin"),
	}
}

// issuePartRows are about what hangs off an issue.
func issuePartRows() rows {
	const (
		issue  = issuePath
		link   = issue + "/links/:issue_link_id"
		images = issue + "/metric_images"
	)
	return rows{
		read("mrs_closing", "GET "+issue+"/closed_by", "List the merge requests that will close an issue").
			shows(mergeRequestAnywhereView).
			paged().
			words("fixes resolves addresses"),
		read("mrs_related", "GET "+issue+"/related_merge_requests", "List the merge requests that mention an issue").
			shows(mergeRequestAnywhereView).
			paged().
			words("references linked"),
		read("link_list", "GET "+issue+"/links", "List the issues linked to an issue").
			shows(&View{Name: "issue", Row: "issue_link_id link_type " + issueAnywhereView.Row, Home: "web_url"}).
			is(List).
			words("related blocking blocked dependencies blockers depends what-blocking"),
		read("link_get", "GET "+link, "Get one link between two issues").shows(issueLinkView),
		write("link_create", "POST "+issue+"/links", "Link two issues as related or blocking").
			shows(issueLinkView).
			common("link_type").
			words("relate blocks blocked depends dependency duplicate mark same relates"),
		destroy("link_delete", "DELETE "+link, "Unlink two issues").
			shows(issueLinkView).
			words("relation blocking depends"),
		read("metric_image_list", "GET "+images, "List an incident's metric images").is(List).tier(Premium),
		write("metric_image_upload", "POST "+images, "Attach a metric image to an incident").
			tier(Premium).
			words("chart screenshot"),
		write("metric_image_update", "PUT "+images+"/:image_id", "Change the link of an incident's metric image").
			tier(Premium).
			anyOf("url url_text"),
		destroy("metric_image_delete", "DELETE "+images+"/:image_id", "Delete an incident's metric image").
			tier(Premium),
		read("user_agent_detail", "GET "+issue+"/user_agent_detail",
			"Get the browser and address that filed an issue (administrators)").
			words("spam ip"),
	}
}
