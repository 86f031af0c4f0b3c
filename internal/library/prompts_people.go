package library

import "slices"

func groupPrompts() []Prompt {
	groupMembers := shows("Members", call{"group.members", "group_id", maxRows})
	reviewLoad := shows("Open reviews of each person", groupOpenMRs, "group_by=reviewers",
		"stats=count, count(draft) as drafts, max(now - created_at) as most_hours_open")
	return []Prompt{
		{
			Name:        "team_overview",
			Description: "Show who works on what",
			arguments:   "group_id! days=7",
			instruction: "Show for each member what they have open, what they review and what they merged in " +
				"the period.",
			parts: []promptPart{
				groupMembers,
				shows("Open merge requests of each author", groupOpenMRs, "group_by=author", openStats),
				reviewLoad,
				shows("Merged in the period, by author", merged(groupMRs), "group_by=author", mergeStats),
				oldestMRs("Open merge requests", groupOpenMRs),
			},
		},
		{
			Name:        "weekly_team_recap",
			Description: "Write a team's recap",
			arguments:   "group_id! days=7",
			instruction: "Write a short recap of the period for this team: what shipped, what is under way and " +
				"what needs attention.",
			parts: []promptPart{
				shows("Merges", merged(groupMRs), mergeStats),
				shows("Review backlog", groupOpenMRs, openStats),
				shows("Issue counts", groupIssues, "updated_after=$since", "stats=count as changed, "+
					"count(created_at >= $since) as opened, count(closed_at >= $since) as closed"),
				shows("Merged in the period", merged(groupMRs), maxRows, mergedFields),
				oldestMRs("Open merge requests", groupOpenMRs),
				shows("Issues that changed", groupIssues, "updated_after=$since", "order_by=updated_at", maxRows),
			},
		},
		{
			Name:        "group_mr_dashboard",
			Description: "Tabulate a group's merge requests",
			arguments:   "group_id! target_branch" + mrStates,
			instruction: "Tabulate these merge requests by project, with each one's age and what holds it up.",
			parts: []promptPart{
				shows("Counts", groupMRs, "target_branch", "state", "group_by=project_id, state",
					"stats=count, count(draft) as drafts, count(has_conflicts) as with_conflicts"),
				shows("Merge requests", groupMRs, "target_branch", "state", maxRows, mrFields+",state,project_id"),
			},
		},
		{
			Name:        "reviewer_workload",
			Description: "Balance reviews in a group",
			arguments:   "group_id!",
			instruction: "Report the open reviews of each member, list the merge requests without a reviewer, " +
				"and propose a fairer spread. A member without a row has no review.",
			parts: []promptPart{
				groupMembers,
				reviewLoad,
				oldestMRs("Without a reviewer", groupOpenMRs, "reviewer_id=None"),
			},
		},
		{
			Name:        "group_milestone_progress",
			Description: "Track a group's milestones",
			arguments:   "group_id!",
			instruction: "Report the progress of each of these milestones across projects: done, left, and " +
				"whether its due date is at risk.",
			parts: []promptPart{
				shows("Active milestones", call{"group.group_milestone_list", "group_id", "state=active", maxRows}),
				shows("Issues of each active milestone", groupIssues, "milestone=Any", "where=milestone.state = active",
					byMilestone, progressStats),
				shows("Open issues", groupIssues, "milestone=Any", "state=opened", "order_by=updated_at", maxRows),
			},
		},
	}
}

func personPrompts() []Prompt {
	authored := openMRs.with("author_username=$username")
	reviews := openMRs.with("reviewer_username=$username")
	assigned := openIssues.with("assignee_username=$username")
	mergedHere := merged(projectMRs.with("author_username=$username"))
	mergedAnywhere := merged(anyMRs.with("author_username=$username"))
	issuesAnywhere := call{"issue.list_all", "scope=all", "state", "assignee_username=$username"}

	inHand := []promptPart{
		oldestMRs("Their open merge requests", authored),
		oldestMRs("Reviews asked of them", reviews),
		shows("Their open issues", assigned, maxRows),
	}
	loadFigures := []promptPart{
		shows("Their open merge requests, in figures", authored, openStats),
		shows("Reviews asked of them, in figures", reviews, openStats),
		shows("Their open issues, in figures", assigned, issueStats),
		shows("Their merges in the period", mergedHere, mergeStats),
	}
	eventCounts := shows("Their events, in all projects", theirEvents, "group_by=project_id, action_name, target_type")
	latestEvents := shows("Their latest events, in all projects", theirEvents, maxRows)
	activity := []promptPart{
		shows("Their merges", mergedAnywhere, mergeStats),
		eventCounts,
		shows("Merged in the period", mergedAnywhere, maxRows, mergedFields+",project_id"),
		latestEvents,
	}
	return []Prompt{
		{
			Name:        "daily_standup",
			Description: "Draft a stand-up update",
			arguments:   "project_id! username days=2",
			instruction: "Draft a short stand-up update for this user and project: done on the last working day, " +
				"planned next, and blocked.",
			parts: slices.Concat([]promptPart{latestEvents}, inHand),
		},
		{
			Name:        "team_member_workload",
			Description: "Assess one person's workload",
			arguments:   "project_id! username days=7",
			instruction: "Assess how much this user has in hand, what others are waiting for, and what could be " +
				"handed over.",
			parts: slices.Concat(loadFigures, inHand),
		},
		{
			Name:        "user_stats",
			Description: "Count one person's contributions",
			arguments:   "project_id! username days=30",
			instruction: "Report this user's merged and open merge requests, issues and other activity in the " +
				"project over the period. Give the figures in a table, without judging the person.",
			parts: slices.Concat(loadFigures, []promptPart{
				shows("Project", aboutProject.call, "fields=id,path_with_namespace,web_url"),
				eventCounts,
			}),
		},
		{
			Name:        "my_open_mrs",
			Description: "My open merge requests",
			arguments:   "username",
			instruction: "Say for each of this user's merge requests what holds it up and what to do next.",
			parts: []promptPart{
				oldestMRs("Authored", anyMRs, "state=opened", "author_username=$username"),
				oldestMRs("Assigned", anyMRs, "state=opened", "assignee_username=$username"),
			},
		},
		{
			Name:        "my_pending_reviews",
			Description: "Reviews that wait for me",
			arguments:   "username",
			instruction: "Put these reviews in the order in which this user should do them, drafts last.",
			parts:       []promptPart{oldestMRs("Reviews", anyMRs, "state=opened", "reviewer_username=$username")},
		},
		{
			Name:        "my_issues",
			Description: "Issues assigned to me",
			arguments:   "username state=opened|closed|all",
			instruction: "Group this user's issues by project, overdue and urgent ones first, and suggest what " +
				"to take next.",
			parts: []promptPart{
				shows("Counts", issuesAnywhere, "group_by=project_id", issueStats),
				shows("Issues, the soonest due first", issuesAnywhere, "sort_by=due_date", "top=100"),
			},
		},
		{
			Name:        "my_activity_summary",
			Description: "Summarize my recent work",
			arguments:   "username days=7",
			instruction: "Summarize this user's work over the period in a few lines, in the first person.",
			parts:       activity,
		},
		{
			Name:        "user_activity_report",
			Description: "Report a user's recent work",
			arguments:   "username days=7",
			instruction: "Report this user's work over the period by project: merged, reviewed, discussed and " +
				"pushed. State facts, without judging the person.",
			parts: activity,
		},
	}
}
