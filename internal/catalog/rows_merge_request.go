package catalog

import "slices"

const (
	mergeRequestPath = "/projects/:project_id/merge_requests/:merge_request_iid"
	mergeRequestRow  = `iid title state draft:flag has_conflicts:flag pipeline_status pipeline_outdated:flag
		author assignees reviewers labels source_branch target_branch merged_at:day updated_at:day web_url`
	mergeState = ` sha detailed_merge_status=detailed_merge_status|merge_status
		auto_merge=merge_when_pipeline_succeeds:flag merge_error merge_commit_sha squash_commit_sha `
)

var (
	mergeRequestView = &View{
		Name: "merge_request",
		Row:  mergeRequestRow,
		Home: "web_url",
		Detail: mergeState + `id project_id source_project_id reference=references.full milestone.title
			pipeline=head_pipeline|pipeline:pipeline blocking_discussions_resolved changes_count user_notes_count
			diverged_commits_count rebase_in_progress squash:flag remove_source_branch=force_remove_source_branch:flag
			discussion_locked:flag merge_after created_at updated_at merged_at merged_by=merge_user|merged_by
			closed_at closed_by description:prose description_html:prose comments:comment`,
		Nested: map[string]*View{
			"pipeline": {Name: "pipeline", Row: "id project_id status web_url"},
			"comment":  noteView,
		},
	}
	mergeRequestReceiptView = &View{Name: "merge_request", Row: mergeRequestRow + mergeState + "milestone.title"}
	// mergeRequestAnywhereView is for lists that span projects.
	mergeRequestAnywhereView = &View{
		Name: "merge_request",
		Row:  "reference=references.full project_id " + mergeRequestRow,
		Home: "web_url",
	}

	approvalsView = &View{
		Name:   "approvals",
		Row:    "approved approved_by=approved_by.user approvals_required approvals_left",
		Detail: "user_has_approved user_can_approve rules_left=approval_rules_left.name",
	}
	mergeApprovalRuleView = &View{
		Name: "rule",
		Row: `id name rule_type approvals_required approved approved_by eligible_approvers
			groups=groups.full_path section`,
		Detail: "users overridden contains_hidden_groups:flag",
	}
	mergeDependencyView = &View{
		Name:   "dependency",
		Plural: "dependencies",
		Row:    "id blocking_merge_request:mr blocked_merge_request:mr",
		Home:   "blocking_merge_request.web_url blocked_merge_request.web_url",
		Nested: map[string]*View{"mr": {Name: "merge_request", Row: "project_id iid title state web_url"}},
	}
)

func mergeRequestRows() rows {
	common := issuableFamily(mergeRequestPath, "a merge request", mergeRequestView)
	rowNamed(common, "time_stats_get").Name = "time_stats"
	return slices.Concat(
		mergeRequestWorkflows(),
		mergeRequestListRows(),
		mergeRequestEditRows(),
		mergeRequestPartRows(),
		approvalRows(),
		common,
		onTier(Premium, paidMergeRequestRows()),
		emojiFamily("emoji_mr_", mergeRequestPath, "a merge request"),
		eventFamily("event_mr_", mergeRequestPath, "a merge request", "label", "milestone", "state"),
	)
}

// mergeRequestFilterHistory says what stands in for the filters of merge requests that came after 16.0.
func mergeRequestFilterHistory(a *Action) *Action {
	const merged = " state=merged"
	return a.takes("draft:bool merged_after:time merged_before:time").
		paramSince("19.4", "draft", sentAs("wip", "true=yes", "false=no")).
		paramSince("19.4", "merged_after", filteredBy("merged_at >= $value").narrowedBy("updated_after"+merged)).
		paramSince("19.4", "merged_before", filteredBy("merged_at <= $value").narrowedBy("created_before"+merged)).
		paramSince("17.0", "merge_user_id", filteredBy("merge_user.id = $value").narrowedBy(merged)).
		paramSince("17.0", "merge_user_username", filteredBy("merge_user.username = $value").narrowedBy(merged)).
		paramSince("17.2", "order_by=merged_at")
}

func mergeRequestListRows() rows {
	list := func(name string, route Route, summary string) *Action {
		return mergeRequestFilterHistory(read(name, route, summary)).
			via("list_merge_requests").
			newestFirst("created_at").
			without("approved"). // GitLab's own filter is behind a feature flag that is off
			local("approved:(yes|no) with_pipeline:bool").
			local("pipeline_status:(failed|success|running|pending|canceled|skipped|manual|none)").
			gates(Premium, "approver_ids approved_by_ids approved_by_usernames").
			common("state author_username reviewer_username labels search source_branch target_branch").
			common("pipeline_status").
			accepts("assignee_username=assignee author_username=author reviewer_username=reviewer").
			then("get")
	}
	return rows{
		list("list", "GET /projects/:project_id/merge_requests", "List a project's merge requests").
			shows(mergeRequestView).
			is(Everyday).
			words("open merged closed draft stale targeting authored filter landed head-branch for-branch " +
				"yesterday which-have-failed-pipeline latest"),
		list("list_group", "GET /groups/:group_id/merge_requests",
			"List the merge requests of all projects in a group").
			shows(mergeRequestAnywhereView).
			words("across open"),
		list("list_global", "GET /merge_requests", "List my merge requests across all projects").
			shows(mergeRequestAnywhereView).
			is(Everyday).
			common("scope").
			aka("list_all").
			hint("Without scope or a person, it lists only the merge requests that you created.").
			words("assigned everywhere authored opened waiting my-review"),
		read("summaries", "GQL summarizeMergeRequests", "Get the pipelines and approvers of some merge requests").
			root("project.mergeRequests").
			is(Step),
	}
}

func mergeRequestEditRows() rows {
	const mr = mergeRequestPath
	edit := func(a *Action) *Action {
		return a.shows(mergeRequestReceiptView).
			is(Everyday).
			gates(Premium, "approvals_before_merge approval_rules_attributes").
			takes("merge_after:time").
			paramSince("17.8", "merge_after").
			local("draft:bool").
			common("draft").
			accepts("description=body milestone_id=milestone")
	}
	return rows{
		read("get", "GET "+mr, "Get a merge request and its merge status").
			shows(mergeRequestView).
			is(Everyday).
			via("with_comments").
			via("true_conflicts").
			local("comments:bool").
			common("comments").
			then("review_context mr_review.discussion_list").
			words("details conflicts mergeable ready state description why blocked blockers author source-branch"),
		edit(write("create", "POST /projects/:project_id/merge_requests", "Open a merge request")).
			via("mark_draft").
			without("add_labels remove_labels").
			accepts("source_branch=head target_branch=base").
			common("description reviewer_ids assignee_ids labels remove_source_branch squash").
			then("get").
			words("propose submit raise draft branch ready for-review want-merge"),
		partlyEditable(edit(write("update", "PUT "+mr, "Edit, assign, label, close or reopen a merge request"))).
			local("add_reviewers:[int] remove_reviewers:[int]").
			accepts("add_reviewers=add_reviewer_ids remove_reviewers=remove_reviewer_ids").
			naming(User, "add_reviewers remove_reviewers").
			common("title description state_event add_labels remove_labels add_reviewers add_assignees target_branch").
			aka("close", "state_event=close").
			aka("reopen", "state_event=reopen").
			aka("ready", "draft=false").
			aka("edit").
			hint("labels and reviewer_ids replace all. old_text and new_text change part of the description.").
			words(`rename title description retarget reviewer assignee abandon draft ready undraft add-reviewer
				remove-reviewer add-label remove-label set-milestone target-branch remove-draft add-assignee
				out-of-draft take-draft convert mark-ready mark-draft point-branch base change-base append`),
		destroy("delete", "DELETE "+mr, "Delete a merge request for good"),
		destroy("rebase", "PUT "+mr+"/rebase", "Rebase a merge request onto its target branch").
			then("get").
			hint("It runs in the background: get with include_rebase_in_progress tells the outcome.").
			words("update sync latest behind outdated update-branch conflicts"),
		write("cancel_auto_merge", "POST "+mr+"/cancel_merge_when_pipeline_succeeds",
			"Stop a merge request from merging automatically").
			shows(&View{Name: "merge_request", Row: "status iid title state web_url"}).
			hint("It fails if auto-merge was not set.").
			words("disable abort automerge"),
		write("merge_ref", "GET "+mr+"/merge_ref", "Write the trial merge to its ref and return the commit").
			is(AnyScope).
			words("preview result"),
	}
}

// mergeRequestPartRows are about what hangs off a merge request.
func mergeRequestPartRows() rows {
	const (
		mr      = mergeRequestPath
		context = mr + "/context_commits"
	)
	reviewerView := &View{
		Name: "reviewer",
		Row:  "id=user.id username=user.username name=user.name state created_at:day",
	}
	return rows{
		read("commits", "GET "+mr+"/commits", "List a merge request's commits").
			shows(commitView).
			is(Everyday).
			then("repository.commit_diff").
			words("history"),
		read("pipelines", "GET "+mr+"/pipelines", "List a merge request's pipelines").
			shows(pipelineView).
			paged().
			then("job.list").
			words("checks ci builds status passing"),
		write("create_pipeline", "POST "+mr+"/pipelines", "Run a new pipeline for a merge request").
			shows(pipelineView).
			words("ci checks start trigger"),
		read("reviewers", "GET "+mr+"/reviewers", "List a merge request's reviewers and their verdicts").
			shows(reviewerView).
			paged().
			words("who state reviews who-review"),
		read("issues_closed", "GET "+mr+"/closes_issues", "List the issues that merging will close").
			shows(issueAnywhereView).
			words("fixes resolves"),
		read("related_issues", "GET "+mr+"/related_issues", "List the issues that a merge request mentions").
			shows(issueAnywhereView).
			since("17.1").
			words("linked references"),
		read("context_commits_list", "GET "+context, "List the commits shown beside a merge request for context").
			shows(commitView).
			paged(),
		write("context_commits_create", "POST "+context, "Show earlier commits beside a merge request for context").
			shows(commitView),
		destroy("context_commits_delete", "DELETE "+context, "Take context commits off a merge request"),
	}
}

func approvalRows() rows {
	const mr = mergeRequestPath
	return rows{
		write("approve", "POST "+mr+"/approve", "Approve a merge request").
			shows(approvalsView).
			is(Everyday).
			via("approve").
			common("sha").
			hint("With sha, it is approved only if that is still the head.").
			words("lgtm sign-off looks-good okay"),
		write("unapprove", "POST "+mr+"/unapprove", "Withdraw my approval of a merge request").
			shows(approvalsView).
			via("unapprove").
			words("revoke retract remove undo"),
		read("approval_config", "GET "+mr+"/approvals", "See who approved a merge request and how many must").
			shows(approvalsView).
			is(Everyday).
			aka("approvals").
			words("approvers status needed left enough missing outstanding sign-off"),
		destroy("approval_reset", "PUT "+mr+"/reset_approvals", "Clear all approvals of a merge request").
			hint("Only a project or group access token may.").
			words("dismiss"),
	}
}

func paidMergeRequestRows() rows {
	const (
		mr              = mergeRequestPath
		rule            = mr + "/approval_rules/:approval_rule_id"
		block           = mr + "/blocks/:block_id"
		projectSettings = "/projects/:project_id/merge_request_approval_setting"
		groupSettings   = "/groups/:group_id/merge_request_approval_setting"
	)
	stateView := &View{
		Name:   "approval_state",
		Row:    "approved approved_by=approved_by.user approvals_left approval_rules_overwritten:flag rules:rule",
		Nested: map[string]*View{"rule": mergeApprovalRuleView},
	}
	return rows{
		read("approval_state", "GET "+mr+"/approval_state", "See which approval rules a merge request has met").
			via("approval_state").
			shows(stateView).
			words("code owners satisfied required"),
		read("approval_rules", "GET "+mr+"/approval_rules", "List a merge request's approval rules").
			shows(mergeApprovalRuleView).
			words("required"),
		read("approval_rule_get", "GET "+rule, "Get one approval rule of a merge request").
			shows(mergeApprovalRuleView),
		write("approval_rule_create", "POST "+mr+"/approval_rules", "Require approvals on one merge request").
			shows(mergeApprovalRuleView).
			common("user_ids group_ids").
			words("extra additional need"),
		write("approval_rule_update", "PUT "+rule, "Change a merge request's approval rule").
			shows(mergeApprovalRuleView).
			common("approvals_required user_ids group_ids").
			confirmIf("approvals_required=0"),
		destroy("approval_rule_delete", "DELETE "+rule, "Delete a merge request's approval rule"),
		read("approval_settings_project_get", "GET "+projectSettings,
			"Get who may approve in a project, and what is locked"),
		destroy("approval_settings_project_update", "PUT "+projectSettings, "Change who may approve in a project").
			paramSince("17.1", "require_reauthentication_to_approve").
			common("allow_author_approval retain_approvals_on_push").
			words("prevent author self committers own"),
		read("approval_settings_group_get", "GET "+groupSettings, "Get who may approve in a group, and what is locked"),
		destroy("approval_settings_group_update", "PUT "+groupSettings, "Change who may approve in a group").
			paramSince("17.1", "require_reauthentication_to_approve").
			common("allow_author_approval retain_approvals_on_push"),
		read("dependencies_list", "GET "+mr+"/blocks", "List the merge requests that must merge before this one").
			shows(mergeDependencyView).
			words("blocked by depends"),
		read("dependents_list", "GET "+mr+"/blockees", "List the merge requests that wait for this one").
			shows(mergeDependencyView).
			words("blocking held-up blocks holding"),
		read("dependency_get", "GET "+block, "Get one dependency of a merge request").
			shows(mergeDependencyView),
		write("dependency_create", "POST "+mr+"/blocks", "Make a merge request wait for another").
			shows(mergeDependencyView).
			anyOf("blocking_merge_request_iid blocking_merge_request_id").
			words("block depends until after before must first prevent-merge prevent-until"),
		destroy("dependency_delete", "DELETE "+block, "Stop a merge request waiting for another").
			words("unblock depends"),
	}
}
