package catalog

import "slices"

const (
	issuePath = "/projects/:project_id/issues/:issue_iid"
	issueRow  = "iid title state author assignees labels milestone.title due_date confidential:flag updated_at:day web_url"
)

var (
	issueView = &View{
		Name: "issue",
		Row:  issueRow,
		Home: "web_url",
		Detail: `id project_id reference=references.full issue_type created_at updated_at closed_at closed_by weight epic.title iteration.title health_status
			discussion_locked:flag user_notes_count merge_requests_count:flag blocking_issues_count:flag upvotes:flag downvotes:flag moved_to_id
			time_estimate=time_stats.human_time_estimate time_spent=time_stats.human_total_time_spent description:prose`,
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
	const (
		issue   = issuePath
		filters = "labels search assignee_username author_username milestone"
		paid    = "weight epic_id iteration_id iteration_title"
	)
	filtered := func(name string, route Route, summary string) *Action {
		return read(name, route, summary).
			gates(Premium, paid).
			gates(Ultimate, "health_status").
			common(filters).
			accepts("assignee_username=assignee author_username=author")
	}
	list := func(name string, route Route, summary string) *Action {
		return filtered(
			name,
			route,
			summary,
		).common("state").
			words("open closed backlog unassigned overdue labeled assigned filter stale due opened")
	}
	edit := func(a *Action) *Action {
		return a.shows(issueView).
			is(Everyday).
			takes("start_date:date severity:(unknown|low|medium|high|critical)").
			gates(Premium, "weight epic_id epic_iid").
			accepts("description=body")
	}
	notes, threads := noteFamily("note_", issue, "an issue"), discussionFamily("discussion_", issue, "an issue")
	rowNamed(notes, "note_list").is(Everyday).aka("comments").then("note_create")
	rowNamed(notes, "note_create").is(Everyday).aka("comment")
	return slices.Concat(
		rows{bulkUpdateWorkflow()},
		rows{
			list(
				"list",
				"GET /projects/:project_id/issues",
				"List a project's issues",
			).takes(keyset).
				shows(issueView).
				is(Everyday).
				words("open closed backlog unassigned overdue labeled assigned filter stale due").
				then("get"),
			list(
				"list_group",
				"GET /groups/:group_id/issues",
				"List the issues of all projects in a group",
			).shows(issueAnywhereView).
				words("across open").
				then("get"),
			list(
				"list_all",
				"GET /issues",
				"List my issues across all projects",
			).shows(issueAnywhereView).
				is(Everyday).
				common("scope").
				words("assigned everywhere created").
				hint("Without scope, GitLab lists only the issues that you created.").
				aka("list_global").
				then("get"),
			read("get", "GET "+issue, "Get an issue with its description").shows(issueView).is(Everyday).
				words("details status state summarize assignee about describe").then("note_list note_create update"),
			read("get_by_id", "GET /issues/:issue_id", "Get an issue by its instance-wide id (administrators)").
				shows(issueView),
			edit(
				write("create", "POST /projects/:project_id/issues", "Create an issue"),
			).without("add_labels remove_labels").
				common("description labels assignee_ids milestone_id due_date confidential").
				words("open file report raise log track incident problem").
				then("get update"),
			edit(write("update", "PUT "+issue, "Edit, assign, label, close or reopen an issue")).
				common("title description state_event add_labels remove_labels assignee_ids milestone_id due_date").
				words("rename title description lock confidential deadline assignee unassign weight priority due-date add-label remove-label set-milestone move-milestone add-milestone remove-assignee add-assignee lock-thread move-iteration take fixed hand give give-me duplicate body").
				aka("close", "state_event=close").
				aka("reopen", "state_event=reopen").
				aka("edit").hint("labels replaces every label; add_labels and remove_labels keep the others."),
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
				words("rank prioritize top bottom backlog pin").
				hint("The neighbours are given by id, not iid."),
			read("mrs_closing", "GET "+issue+"/closed_by", "List the merge requests that will close an issue").
				shows(mergeRequestAnywhereView).
				takes(paged).
				words("fixes resolves addresses"),
			read("mrs_related", "GET "+issue+"/related_merge_requests",
				"List the merge requests that mention an issue").
				shows(mergeRequestAnywhereView).
				takes(paged).
				words("references linked"),
			read("link_list", "GET "+issue+"/links", "List the issues linked to an issue").
				words("related blocking blocked dependencies blockers depends").
				shows(&View{Name: "issue", Row: "issue_link_id link_type " + issueAnywhereView.Row, Home: "web_url"}),
			read("link_get", "GET "+issue+"/links/:issue_link_id", "Get one link between two issues").
				shows(issueLinkView),
			write("link_create", "POST "+issue+"/links", "Link two issues as related or blocking").
				shows(issueLinkView).
				common("link_type").
				words("relate blocks blocked depends dependency duplicate mark same relates"),
			destroy("link_delete", "DELETE "+issue+"/links/:issue_link_id", "Unlink two issues").
				shows(issueLinkView).
				words("relation blocking depends"),
			filtered(
				"statistics_get",
				"GET /issues_statistics",
				"Count open and closed issues across all projects",
			).root("statistics.counts").
				common("scope").
				words("how many"),
			filtered(
				"statistics_get_group",
				"GET /groups/:group_id/issues_statistics",
				"Count a group's open and closed issues",
			).root("statistics.counts").
				words("how many"),
			filtered(
				"statistics_get_project",
				"GET /projects/:project_id/issues_statistics",
				"Count a project's open and closed issues",
			).root("statistics.counts").
				words("how many total"),
			read("iteration_list_project", "GET /projects/:project_id/iterations", "List a project's iterations").
				shows(iterationView).
				tier(Premium).
				common("state search").
				words("sprints cadence current upcoming current-sprint which-sprint"),
			read("iteration_list_group", "GET /groups/:group_id/iterations", "List a group's iterations").
				shows(iterationView).
				tier(Premium).
				common("state search").
				words("sprints"),
			read("metric_image_list", "GET "+issue+"/metric_images", "List an incident's metric images").tier(Premium),
			write("metric_image_upload", "POST "+issue+"/metric_images", "Attach a metric image to an incident").
				tier(Premium).
				words("chart screenshot"),
			write("metric_image_update", "PUT "+issue+"/metric_images/:image_id",
				"Change the link of an incident's metric image").
				tier(Premium).
				anyOf("url url_text"),
			destroy("metric_image_delete", "DELETE "+issue+"/metric_images/:image_id",
				"Delete an incident's metric image").
				tier(Premium),
			read("user_agent_detail", "GET "+issue+"/user_agent_detail",
				"Get the browser and address that filed an issue (administrators)").
				words("spam ip"),
			resolveThreadRow(issue, "an issue"),
		},
		workItemRows(),
		notes,
		threads,
		issuableFamily(issue, "an issue", issueView),
		emojiFamily("emoji_issue_", issue, "an issue"),
		eventFamily("event_issue_", issue, "an issue", "label", "milestone", "state"),
		onTier(Premium, eventFamily("event_issue_", issue, "an issue", "iteration", "weight")),
	)
}
