package library

func reportPrompts() []Prompt {
	staleIssues := openIssues.with("updated_before=$since")
	staleMRs := openMRs.with("updated_before=$since")
	const idleStats = "stats=count, median(now - updated_at) as median_hours_quiet"
	events := call{"user.event_list_project", "project_id", "after=$since"}
	return []Prompt{
		{
			Name:        "unassigned_items",
			Description: "List work without an assignee",
			arguments:   "project_id!",
			instruction: "List the work that nobody is assigned to, the most urgent first, and say which could " +
				"be closed.",
			parts: []promptPart{
				shows("Issue counts", openIssues, "assignee_id=None", issueStats),
				shows("Issues, the soonest due first", openIssues, "assignee_id=None", "sort_by=due_date", "top=100"),
				shows("Merge request counts", openMRs, "assignee_id=None", openStats),
				oldestMRs("Merge requests", openMRs, "assignee_id=None"),
			},
		},
		{
			Name:        "label_distribution",
			Description: "Show how labels are used",
			arguments:   "project_id!",
			instruction: "Show how the work is spread over these labels. Point out labels that are unused or " +
				"mean the same.",
			parts: []promptPart{
				shows("Labels, the most used first", call{"project.label_list", "project_id", "with_counts=true"},
					"sort_by=-open_issues_count, -closed_issues_count"),
				issueCounts,
				shows("Open issues without a label", openIssues, "labels=None", "stats=count"),
			},
		},
		{
			Name:        "project_contributors",
			Description: "Show who contributes",
			arguments:   "project_id!",
			instruction: "Describe who contributes to this project and how much it depends on a few people. " +
				"Addresses with the same name are counted together; say where two names look like one person.",
			parts: []promptPart{
				shows("Totals", call{"repository.contributors", "project_id"},
					"stats=distinct(name) as people, sum(commits) as commits"),
				shows("Commits of each person", call{"repository.contributors", "project_id"},
					"group_by=name", "stats=sum(commits) as commits, count as addresses", "top=50"),
			},
		},
		{
			Name:        "project_activity_report",
			Description: "Report a project's recent activity",
			arguments:   "project_id! days=7",
			instruction: "Report what happened in this project over the period: what was merged, what was opened " +
				"and closed, and who took part.",
			parts: []promptPart{
				shows("Events of each kind", events, byEventKind),
				shows("Events of each person", events, "group_by=author_username"),
				shows("Merged in the period", merged(projectMRs), maxRows, mergedFields),
				shows("Issues that changed", projectIssues, "updated_after=$since", "order_by=updated_at", maxRows),
			},
		},
		{
			Name:        "merge_velocity",
			Description: "Measure time to merge",
			arguments:   "project_id! days=30",
			instruction: "Report the merges per week and the median time from opening to merging, and name the " +
				"slowest ones. A week goes by its Monday; the first and the last may be partial, and a week " +
				"without a merge has no row.",
			parts: []promptPart{
				shows("The whole period", merged(projectMRs), mergeStats),
				shows("Each week", merged(projectMRs), "group_by=merged_at:week", "sort_by=merged_at:week", mergeStats),
				shows("The ten slowest", merged(projectMRs), "group_by=iid, title, author, web_url",
					"stats=max(merged_at - created_at) as hours", "top=10"),
			},
		},
		{
			Name:        "stale_items_report",
			Description: "List work that has gone quiet",
			arguments:   "project_id! stale_days=14",
			instruction: "Say how much work has gone quiet. For each item listed, recommend reviving, " +
				"reassigning or closing it.",
			parts: []promptPart{
				shows("Issue counts", staleIssues, idleStats),
				shows("Issues, the quietest first", staleIssues, "order_by=updated_at", "sort=asc", maxRows),
				shows("Merge request counts", staleMRs, idleStats),
				oldestMRs("Merge requests, the quietest first", staleMRs, "order_by=updated_at"),
			},
		},
		{
			Name:        "milestone_progress",
			Description: "Track a project's milestones",
			arguments:   "project_id! milestone=Any",
			instruction: "Report each milestone's progress: done, left, and whether its due date is at risk.",
			parts: []promptPart{
				milestones,
				shows("Issues of each milestone", projectIssues, "milestone", byMilestone, progressStats,
					"sort_by=milestone.state, milestone.due_date desc", "top=50"),
				shows("Open issues", openIssues, "milestone", "order_by=updated_at", maxRows),
				oldestMRs("Open merge requests", openMRs, "milestone", mrFields+",milestone.title"),
			},
		},
	}
}
