package library

func reviewPrompts() []Prompt {
	return []Prompt{
		{
			Name:        "review_mr",
			Description: "Review a merge request",
			arguments:   ofMR,
			instruction: "Review this merge request for correctness, safety, tests and clarity. Give each finding " +
				"with its file, line and a fix, the most serious first, and skip what an open thread already says. " +
				"End with a verdict. Post it with mr_review.submit only if I ask.",
			parts: []promptPart{review},
		},
		{
			Name:        "summarize_mr_changes",
			Description: "Summarize what a merge request changes",
			arguments:   ofMR,
			instruction: "Summarize what this merge request changes and why, by area, for someone who will not " +
				"read the diff. Point out changes in behaviour that its description leaves out.",
			parts: []promptPart{review},
		},
		{
			Name:        "suggest_mr_reviewers",
			Description: "Suggest reviewers",
			arguments:   ofMR,
			instruction: "Suggest up to three members to review this merge request, other than its author, with a " +
				"reason for each. Weigh who has worked here against the reviews that they already have. " +
				"repository.file_history tells who changed a file.",
			parts: []promptPart{
				shows("Changed files", call{"mr_review.changes_get", "project_id", "merge_request_iid"},
					maxRows, "fields=new_path"),
				shows("Merge request", call{"merge_request.get", "project_id", "merge_request_iid"}),
				members,
				contributors,
				shows("Open reviews of each person", openMRs, "group_by=reviewers"),
			},
		},
		{
			Name:        "mr_risk_assessment",
			Description: "Rate a merge request's risk",
			arguments:   ofMR,
			instruction: "Rate the risk of merging this as low, medium or high. Consider its size, data " +
				"migrations, permissions, configuration, public interfaces, tests and how easily it can be undone. " +
				"Say what would lower the risk.",
			parts: []promptPart{review},
		},
		{
			Name:        "mr_description_quality",
			Description: "Check a description against its diff",
			arguments:   ofMR,
			instruction: "Check whether this merge request's title and description say what changes, why and how " +
				"it was tested, and whether they match the diff. List the gaps, then propose a better text.",
			parts: []promptPart{review},
		},
		{
			Name:        "summarize_open_mrs",
			Description: "Summarize open merge requests",
			arguments:   "project_id!",
			instruction: "Sort these merge requests into ready to merge, waiting for review, blocked and draft. " +
				"Say who has to act on each, the longest waiting first.",
			parts: []promptPart{
				shows("Figures by merge status", openMRs, "group_by=detailed_merge_status", openStats),
				oldestMRs("Open merge requests", openMRs),
			},
		},
		{
			Name:        "mr_discussion_health",
			Description: "Find stuck review threads",
			arguments:   "project_id!",
			instruction: "Find the merge requests whose review is stuck: unresolved threads, many comments, or " +
				"none after a long wait. Read the worst with mr_review.discussion_list and unresolved=true, and " +
				"say who should answer.",
			parts: []promptPart{
				shows("Figures", openMRs, "stats=count, count(user_notes_count = 0) as without_comments, "+
					"count(not blocking_discussions_resolved) as blocked_by_threads, median(user_notes_count)"),
				shows("Blocked by threads, then the most discussed", openMRs, "where=user_notes_count > 0",
					"sort_by=blocking_discussions_resolved, -user_notes_count", "top=25",
					mrFields+",blocking_discussions_resolved"),
				shows("Longest without a comment", openMRs, "where=user_notes_count = 0 and not draft",
					"sort_by=created_at", "top=25", mrFields),
			},
		},
		{
			Name:        "branch_mr_summary",
			Description: "Summarize merge requests into a branch",
			arguments:   "project_id! target_branch" + mrStates,
			instruction: "Summarize these merge requests by target branch: what they bring, and what holds each " +
				"one up.",
			parts: []promptPart{
				shows("Counts", projectMRs, "target_branch", "state", "group_by=target_branch, state"),
				shows("Merge requests", projectMRs, "target_branch", "state", maxRows, mrFields+",state"),
			},
		},
	}
}
