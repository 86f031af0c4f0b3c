package library

// This file has what several prompts share: arguments, calls, and the figures that are asked of them.

const (
	ofMR     = "project_id! merge_request_iid!"
	mrStates = " state=opened|merged|closed|all"

	mrFields = "fields=iid,title,draft,author.username,assignees.username,reviewers.username,target_branch," +
		"detailed_merge_status,user_notes_count,created_at,updated_at,web_url"
	mergedFields = "fields=iid,title,author.username,labels,merged_at,web_url"

	openStats = "stats=count, count(draft) as drafts, count(has_conflicts) as with_conflicts, " +
		"count(not reviewers) as without_reviewer, median(now - created_at) as median_hours_open"
	mergeStats = "stats=count, median(merged_at - created_at) as median_hours, " +
		"p90(merged_at - created_at) as p90_hours"
	issueStats    = "stats=count, count(due_date < today and state = opened) as overdue"
	progressStats = "stats=count, count(state = closed) as closed, count(state = opened) as open, " +
		"count(state = opened and not assignees) as open_unassigned"
	byMilestone = "group_by=milestone, milestone.state, milestone.due_date"
	byEventKind = "group_by=action_name, target_type"
)

var (
	projectMRs    = call{"merge_request.list", "project_id"}
	openMRs       = call{"merge_request.list", "project_id", "state=opened"}
	groupMRs      = call{"merge_request.list_group", "group_id"}
	groupOpenMRs  = call{"merge_request.list_group", "group_id", "state=opened"}
	anyMRs        = call{"merge_request.list_global", "scope=all"}
	projectIssues = call{"issue.list", "project_id"}
	openIssues    = call{"issue.list", "project_id", "state=opened"}
	groupIssues   = call{"issue.list_group", "group_id"}
	theirEvents   = call{"user.contribution_events", "user_id=$username", "after=$since"}

	review = promptPart{
		title: "Merge request",
		call:  call{"merge_request.review_context", "project_id", "merge_request_iid"},
	}
	aboutProject = promptPart{title: "Project", call: call{"project.get", "project_id"}}
	lastPipeline = promptPart{title: "Latest pipeline", call: call{"pipeline.latest", "project_id", "ref=$branch"}}
	issueCounts  = promptPart{title: "Issue counts", call: call{"issue.statistics_get_project", "project_id"}}
	members      = promptPart{title: "Members", call: call{"project.members", "project_id", maxRows}}
	protection   = promptPart{title: "Protected branches", call: call{"branch.list_protected", "project_id", maxRows}}
	labels       = promptPart{
		title: "Labels",
		call:  call{"project.label_list", "project_id", "with_counts=true", maxRows},
	}
	milestones = promptPart{
		title: "Active milestones",
		call:  call{"project.milestone_list", "project_id", "state=active", maxRows},
	}
	contributors = promptPart{
		title: "Top contributors",
		call:  call{"repository.contributors", "project_id", "order_by=commits", "sort=desc", "max_items=50"},
	}
)

// merged narrows a list of merge requests to those merged in the period.
// Every version of GitLab can narrow by updated_after, and only newer ones by merged_after.
func merged(list call) call {
	return list.with("state=merged", "updated_after=$since", "merged_after=$since")
}

// oldestMRs returns a part with the rows of merge requests, so that a cut list keeps those that have waited longest.
func oldestMRs(title string, list call, params ...string) promptPart {
	return shows(title, list.with("order_by=created_at", "sort=asc", maxRows, mrFields), params...)
}
