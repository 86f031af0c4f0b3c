package library

func projectPrompts() []Prompt {
	return []Prompt{
		{
			Name:        "summarize_pipeline_status",
			Description: "Explain the latest pipeline",
			arguments:   "project_id!",
			instruction: "Say how the default branch's latest pipeline stands. For each failure give the cause " +
				"and the next step, and set allowed failures apart. Note any pattern in the recent pipelines.",
			parts: []promptPart{
				shows("Latest pipeline", call{"pipeline.diagnose", "project_id"}),
				shows("Recent pipelines", call{"pipeline.list", "project_id", "per_page=10"}),
			},
		},
		{
			Name:        "project_health_check",
			Description: "Check a project's health",
			arguments:   "project_id!",
			instruction: "Judge this project's health from its pipeline, review backlog, issues and branches. " +
				"Name the three things most worth doing.",
			parts: []promptPart{
				aboutProject,
				lastPipeline,
				shows("Review backlog", openMRs, openStats),
				oldestMRs("Oldest open merge requests", openMRs, "max_items=10"),
				shows("Open issues", openIssues, issueStats+", count(not assignees) as unassigned, "+
					"count(updated_at < -90d) as quiet_for_90_days"),
				shows("Branches", call{"branch.list", "project_id"}, "stats=count, count(merged) as merged, "+
					"count(commit.committed_date < -90d) as quiet_for_90_days"),
			},
		},
		{
			Name:        "audit_project_workflow",
			Description: "Audit labels, milestones and merge rules",
			arguments:   "project_id!",
			instruction: "Audit how this project organizes its work: labels, milestones, merge settings and " +
				"branch protection. List each gap with the change that closes it. Change nothing.",
			parts: []promptPart{aboutProject, labels, milestones, protection},
		},
		{
			Name:        "audit_project_full",
			Description: "Audit settings, access and protection",
			arguments:   "project_id!",
			instruction: "Audit this project's settings, access, protection, webhooks, keys and variables. List " +
				"the findings by severity, each with its evidence and remedy. Change nothing.",
			parts: []promptPart{
				aboutProject,
				members,
				protection,
				shows("Protected tags", call{"tag.list_protected", "project_id", maxRows}),
				shows("Webhooks", call{"project.hook_list", "project_id", maxRows}),
				shows("Deploy keys", call{"access.deploy_key_list_project", "project_id", maxRows}),
				shows("CI variables", call{"ci_variable.list", "project_id", maxRows},
					"fields=key,protected,masked,environment_scope"),
				labels,
				milestones,
			},
		},
	}
}

func releasePrompts() []Prompt {
	return []Prompt{
		{
			Name:        "generate_release_notes",
			Description: "Write release notes",
			arguments:   "project_id! from! to=HEAD",
			instruction: "Write release notes for users from these merged changes: breaking changes first, then " +
				"features and fixes, one line each with its reference, such as !12. Leave out purely internal work.",
			parts: []promptPart{shows("Changes", call{"release.notes", "project_id", "from", "to"})},
		},
		{
			Name:        "audit_commit_hygiene",
			Description: "Check commit messages",
			arguments:   "project_id! from to=HEAD",
			instruction: "Check these commit messages for a clear subject, a reason, one purpose and a consistent " +
				"style. Propose better wording for the weak ones.",
			parts: []promptPart{
				shows("Commits", call{"repository.commit_list", "project_id", "ref_name=$range", maxRows},
					"fields=short_id,author_name,message"),
			},
		},
		{
			Name:        "compare_branches",
			Description: "Explain how two refs differ",
			arguments:   "project_id! from! to=HEAD",
			instruction: "Explain what the second ref adds to the first, by area, and what to watch when merging it.",
			parts:       []promptPart{shows("Comparison", call{"repository.compare", "project_id", "from", "to"})},
		},
		{
			Name:        "release_readiness",
			Description: "Judge whether a branch can ship",
			arguments:   "project_id! branch",
			instruction: "Say whether this branch (the default one if none is named) can be released. List the " +
				"blockers, then the risks.",
			parts: []promptPart{
				lastPipeline,
				shows("Review backlog", openMRs, "target_branch=$branch", "group_by=target_branch", openStats),
				oldestMRs("Open merge requests", openMRs, "target_branch=$branch"),
				milestones,
				shows("Open issues of each milestone", openIssues, "milestone=Any", byMilestone, issueStats),
				shows("Open issues in milestones", openIssues, "milestone=Any", maxRows),
			},
		},
		{
			Name:        "release_cadence",
			Description: "Measure time between releases",
			arguments:   "project_id! days=90",
			instruction: "Report the intervals between the releases of the period, whether they are growing, and " +
				"how long ago the last one was.",
			parts: []promptPart{{
				title: "Intervals",
				call: call{
					"release.list", "project_id", "where=released_at <= now", "sort_by=-released_at",
					"fields=tag_name,released_at,_links.self",
				},
				digest: cadenceOf,
			}},
		},
	}
}
