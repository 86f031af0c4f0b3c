package library

const (
	ofMR      = "project_id! merge_request_iid!"
	mrStates  = " state=opened|merged|closed|all"
	mrFields  = "iid,title,draft,author.username,assignees.username,reviewers.username,target_branch,detailed_merge_status,user_notes_count,created_at,updated_at,web_url"
	mrsWhere  = " max_items=100 fields=" + mrFields
	mrsDone   = " state=merged updated_after=$since merged_after=$since max_items=100 fields=iid,title,author.username,labels,created_at,merged_at,web_url"
	everyone  = " scope=all"
	mrContext = "merge_request.review_context project_id merge_request_iid"
)

var (
	review       = part{"Merge request", mrContext}
	aboutProject = part{"Project", "project.get project_id"}
	lastPipeline = part{"Latest pipeline", "pipeline.latest project_id ref=$branch"}
	openMRs      = part{"Open merge requests", "merge_request.list project_id state=opened" + mrsWhere}
	mergedMRs    = part{"Merged in the period", "merge_request.list project_id" + mrsDone}
	issueCounts  = part{"Issue counts", "issue.statistics_get_project project_id milestone"}
	labels       = part{"Labels", "project.label_list project_id with_counts=true max_items=100"}
	milestones   = part{"Active milestones", "project.milestone_list project_id state=active"}
	releases     = part{"Releases", "release.list project_id max_items=50"}
	contributors = part{"Contributors", "repository.contributors project_id order_by=commits sort=desc max_items=50"}
	protection   = part{"Protected branches", "branch.list_protected project_id"}
	theirMRs     = part{
		"Their open merge requests",
		"merge_request.list project_id state=opened author_username=$username" + mrsWhere,
	}
	theirReviews = part{
		"Reviews asked of them",
		"merge_request.list project_id state=opened reviewer_username=$username" + mrsWhere,
	}
	theirIssues = part{
		"Their open issues",
		"issue.list project_id state=opened assignee_username=$username max_items=100",
	}
	theirMerged = part{
		"Their merged merge requests",
		"merge_request.list project_id author_username=$username" + mrsDone,
	}
	theirEvents = part{
		"Their activity, in all projects",
		"user.contribution_events user_id=$username after=$since max_items=100",
	}
	mergedByUser = part{
		"Merged in the period",
		"merge_request.list_global author_username=$username" + everyone + mrsDone,
	}
	groupMembers  = part{"Members", "group.members group_id max_items=100"}
	groupOpenMRs  = part{"Open merge requests", "merge_request.list_group group_id state=opened" + mrsWhere}
	groupMergedMR = part{"Merged in the period", "merge_request.list_group group_id" + mrsDone}
)

// Prompts lists them all.
var Prompts = []Prompt{
	{
		"review_mr",
		"Review a merge request",
		ofMR,
		"Review this merge request for correctness, safety, tests and clarity. Give each finding with its file, line and a fix, the most serious first, and skip what an open thread already says. End with a verdict. Post it with mr_review.submit only if I ask.",
		[]part{review},
	},
	{
		"summarize_mr_changes",
		"Summarize what a merge request changes",
		ofMR,
		"Summarize what this merge request changes and why, by area, for someone who will not read the diff. Point out changes in behaviour that its description leaves out.",
		[]part{review},
	},
	{
		"suggest_mr_reviewers",
		"Suggest reviewers",
		ofMR,
		"Suggest up to three members to review this merge request, other than its author, with a reason for each. Weigh who has worked here against the reviews that they already have. repository.file_history tells who changed a file.",
		[]part{
			{"Changed files", "mr_review.changes_get project_id merge_request_iid max_items=100 fields=new_path"},
			{"Merge request", "merge_request.get project_id merge_request_iid"},
			{"Members", "project.members project_id max_items=100"},
			contributors,
			openMRs,
		},
	},
	{
		"mr_risk_assessment",
		"Rate a merge request's risk",
		ofMR,
		"Rate the risk of merging this as low, medium or high. Consider its size, data migrations, permissions, configuration, public interfaces, tests and how easily it can be undone. Say what would lower the risk.",
		[]part{review},
	},
	{
		"mr_description_quality",
		"Check a description against its diff",
		ofMR,
		"Check whether this merge request's title and description say what changes, why and how it was tested, and whether they match the diff. List the gaps, then propose a better text.",
		[]part{review},
	},

	{
		"summarize_pipeline_status",
		"Explain the latest pipeline",
		"project_id!",
		"Say how the default branch's latest pipeline stands. For each failure give the cause and the next step, and set allowed failures apart. Note any pattern in the recent pipelines.",
		[]part{
			{"Latest pipeline", "pipeline.diagnose project_id"},
			{"Recent pipelines", "pipeline.list project_id per_page=10"},
		},
	},
	{
		"summarize_open_mrs",
		"Summarize open merge requests",
		"project_id!",
		"Sort these merge requests into ready to merge, waiting for review, blocked and draft. Say who has to act on each, the longest waiting first.",
		[]part{openMRs},
	},
	{
		"project_health_check",
		"Check a project's health",
		"project_id!",
		"Judge this project's health from its pipeline, review backlog, issues and branches. Name the three things most worth doing.",
		[]part{
			aboutProject,
			lastPipeline,
			openMRs,
			issueCounts,
			{"Branches", "branch.list project_id max_items=100 fields=name,merged,commit.committed_date"},
		},
	},
	{
		"mr_discussion_health",
		"Find stuck review threads",
		"project_id!",
		"Find the merge requests whose review is stuck: unresolved threads, many comments, or none after a long wait. Read the worst with mr_review.discussion_list and unresolved=true, and say who should answer.",
		[]part{
			{
				"Open merge requests",
				"merge_request.list project_id state=opened" + mrsWhere + ",blocking_discussions_resolved",
			},
		},
	},
	{
		"unassigned_items",
		"List work without an assignee",
		"project_id!",
		"List the work that nobody is assigned to, the most urgent first, and say which could be closed.",
		[]part{
			{"Issues", "issue.list project_id state=opened assignee_id=None max_items=100"},
			{"Merge requests", "merge_request.list project_id state=opened assignee_id=None" + mrsWhere},
		},
	},
	{"label_distribution", "Show how labels are used", "project_id!",
		"Show how the work is spread over these labels. Point out labels that are unused or mean the same.",
		[]part{labels, issueCounts}},
	{
		"project_contributors",
		"Show who contributes",
		"project_id!",
		"Describe who contributes to this project and how much it depends on a few people. Count one person's several addresses together.",
		[]part{contributors},
	},
	{
		"audit_project_workflow",
		"Audit labels, milestones and merge rules",
		"project_id!",
		"Audit how this project organizes its work: labels, milestones, merge settings and branch protection. List each gap with the change that closes it. Change nothing.",
		[]part{aboutProject, labels, milestones, protection},
	},
	{
		"audit_project_full",
		"Audit settings, access and protection",
		"project_id!",
		"Audit this project's settings, access, protection, webhooks, keys and variables. List the findings by severity, each with its evidence and remedy. Change nothing.",
		[]part{
			aboutProject,
			{"Members", "project.members project_id max_items=100"},
			protection,
			{"Protected tags", "tag.list_protected project_id"},
			{"Webhooks", "project.hook_list project_id"},
			{"Deploy keys", "access.deploy_key_list_project project_id"},
			{
				"CI variables",
				"ci_variable.list project_id max_items=100 fields=key,protected,masked,environment_scope",
			},
			labels,
			milestones,
		},
	},
	{
		"generate_release_notes",
		"Write release notes",
		"project_id! from! to=HEAD",
		"Write release notes for users from these merged changes: breaking changes first, then features and fixes, one line each with its reference, such as !12. Leave out purely internal work.",
		[]part{{"Changes", "release.notes project_id from to"}},
	},
	{
		"audit_commit_hygiene",
		"Check commit messages",
		"project_id! from to=HEAD",
		"Check these commit messages for a clear subject, a reason, one purpose and a consistent style. Propose better wording for the weak ones.",
		[]part{
			{
				"Commits",
				"repository.commit_list project_id ref_name=$range max_items=100 fields=short_id,author_name,message",
			},
		},
	},
	{"compare_branches", "Explain how two refs differ", "project_id! from! to=HEAD",
		"Explain what the second ref adds to the first, by area, and what to watch when merging it.",
		[]part{{"Comparison", "repository.compare project_id from to"}}},
	{
		"daily_standup",
		"Draft a stand-up update",
		"project_id! username days=2",
		"Draft a short stand-up update for this user and project: done on the last working day, planned next, and blocked.",
		[]part{theirEvents, theirMRs, theirReviews, theirIssues},
	},
	{"team_member_workload", "Assess one person's workload", "project_id! username days=7",
		"Assess how much this user has in hand, what others are waiting for, and what could be handed over.",
		[]part{theirMRs, theirReviews, theirIssues, theirMerged}},
	{
		"user_stats",
		"Count one person's contributions",
		"project_id! username days=30",
		"Count this user's merged and open merge requests, issues and other activity in the project over the period. Give the figures in a table, without judging the person.",
		[]part{theirMerged, theirMRs, theirIssues, theirEvents},
	},
	{"branch_mr_summary", "Summarize merge requests into a branch", "project_id! target_branch" + mrStates,
		"Summarize these merge requests by target branch: what they bring, and what holds each one up.",
		[]part{{"Merge requests", "merge_request.list project_id target_branch state" + mrsWhere + ",state"}}},
	{
		"project_activity_report",
		"Report a project's recent activity",
		"project_id! days=7",
		"Report what happened in this project over the period: what was merged, what was opened and closed, and who took part.",
		[]part{mergedMRs, {"Events", "user.event_list_project project_id after=$since max_items=100"}},
	},
	{"merge_velocity", "Measure time to merge", "project_id! days=30",
		"Work out the merges per week and the median time from opening to merging. Name the slowest ones.",
		[]part{mergedMRs}},
	{
		"release_cadence",
		"Measure time between releases",
		"project_id! days=90",
		"Work out the intervals between the releases of the period, whether they are growing, and how long ago the last one was.",
		[]part{releases},
	},
	{
		"stale_items_report",
		"List work that has gone quiet",
		"project_id! stale_days=14",
		"For each of these quiet items, recommend reviving, reassigning or closing it.",
		[]part{
			{
				"Issues",
				"issue.list project_id state=opened updated_before=$since order_by=updated_at sort=asc max_items=100",
			},
			{
				"Merge requests",
				"merge_request.list project_id state=opened updated_before=$since order_by=updated_at sort=asc" + mrsWhere,
			},
		},
	},
	{
		"release_readiness",
		"Judge whether a branch can ship",
		"project_id! branch",
		"Say whether this branch (the default one if none is named) can be released. List the blockers, then the risks.",
		[]part{
			lastPipeline,
			{"Open merge requests", "merge_request.list project_id state=opened target_branch=$branch" + mrsWhere},
			milestones,
			{"Open issues in milestones", "issue.list project_id state=opened milestone=Any max_items=100"},
		},
	},
	{
		"milestone_progress",
		"Track a project's milestones",
		"project_id! milestone=Any",
		"Report each milestone's progress: done, left, and whether its due date is at risk.",
		[]part{
			milestones,
			issueCounts,
			{"Issues", "issue.list project_id milestone order_by=updated_at max_items=100"},
			{
				"Open merge requests",
				"merge_request.list project_id milestone state=opened" + mrsWhere + ",milestone.title",
			},
		},
	},

	{"team_overview", "Show who works on what", "group_id! days=7",
		"Show for each member what they have open, what they review and what they merged in the period.",
		[]part{groupMembers, groupOpenMRs, groupMergedMR}},
	{
		"weekly_team_recap",
		"Write a team's recap",
		"group_id! days=7",
		"Write a short recap of the period for this team: what shipped, what is under way and what needs attention.",
		[]part{
			groupMergedMR,
			groupOpenMRs,
			{"Issues that changed", "issue.list_group group_id updated_after=$since max_items=100"},
		},
	},
	{"group_mr_dashboard", "Tabulate a group's merge requests", "group_id! target_branch" + mrStates,
		"Tabulate these merge requests by project, with each one's age and what holds it up.",
		[]part{{"Merge requests", "merge_request.list_group group_id target_branch state" + mrsWhere + ",state"}}},
	{"reviewer_workload", "Balance reviews in a group", "group_id!",
		"Count the open reviews of each member, list merge requests without a reviewer, and propose a fairer spread.",
		[]part{groupMembers, groupOpenMRs}},
	{
		"group_milestone_progress",
		"Track a group's milestones",
		"group_id!",
		"Report the progress of each of these milestones across projects: done, left, and whether its due date is at risk.",
		[]part{
			{"Active milestones", "group.group_milestone_list group_id state=active"},
			{"Issues in milestones", "issue.list_group group_id milestone=Any order_by=updated_at max_items=100"},
		},
	},

	{"my_open_mrs", "My open merge requests", "username",
		"Say for each of this user's merge requests what holds it up and what to do next.",
		[]part{{"Authored", "merge_request.list_global state=opened author_username=$username" + everyone + mrsWhere},
			{"Assigned", "merge_request.list_global state=opened assignee_username=$username" + everyone + mrsWhere}}},
	{
		"my_pending_reviews",
		"Reviews that wait for me",
		"username",
		"Put these reviews in the order in which this user should do them, drafts last.",
		[]part{
			{"Reviews", "merge_request.list_global state=opened reviewer_username=$username" + everyone + mrsWhere},
		},
	},
	{"my_issues", "Issues assigned to me", "username state=opened|closed|all",
		"Group this user's issues by project, overdue and urgent ones first, and suggest what to take next.",
		[]part{{"Issues", "issue.list_all state assignee_username=$username max_items=100" + everyone}}},
	{"my_activity_summary", "Summarize my recent work", "username days=7",
		"Summarize this user's work over the period in a few lines, in the first person.",
		[]part{mergedByUser, theirEvents}},
	{
		"user_activity_report",
		"Report a user's recent work",
		"username days=7",
		"Report this user's work over the period by project: merged, reviewed, discussed and pushed. State facts, without judging the person.",
		[]part{mergedByUser, theirEvents},
	},
}
