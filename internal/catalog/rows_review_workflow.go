package catalog

// These actions do a whole job in one call; package workflow has their hooks.

const oneMergeRequest = "project_id:id! merge_request_iid:int!"

var (
	reviewView = &View{
		Name: "merge_request",
		Row: `iid title state author reviewers labels source_project source_branch target_branch sha since_sha web_url
			blockers pipeline_id pipeline_status pipeline_outdated:flag approved_by approvals_left
			files_count added removed unresolved_count description:prose issues:issue new_commits:commit
			unresolved_threads:thread files:file other_files:code`,
		Nested: map[string]*View{
			"issue":  {Name: "issue", Row: "reference title state closes:flag"},
			"commit": {Name: "commit", Row: "short_id title author"},
			"thread": {
				Name:   "thread",
				Row:    "id path line old_line outdated:flag code:code notes:note",
				Nested: map[string]*View{"note": {Name: "note", Row: "author body:prose"}},
			},
			"file": {Name: "file", Row: "path status added removed diff:diff"},
		},
	}
	submittedView = &View{
		Name:   "review",
		Row:    "iid sha web_url posted:post",
		Nested: map[string]*View{"post": {Name: "post", Row: "what id"}},
	}
	timelineView = &View{
		Name: "timeline",
		Row: `iid title state author web_url total first_review_after pushes pipelines pipelines_failed
			pipeline_time time_spent:phase events:event`,
		Nested: map[string]*View{
			"phase": {Name: "phase", Row: "phase time percent"},
			"event": {Name: "event", Row: "at after who what"},
		},
	}
	conflictsView = &View{
		Name:   "conflicts",
		Row:    "iid has_conflicts source_branch target_branch web_url files:file",
		Nested: map[string]*View{"file": {Name: "file", Row: "path conflict lines source:diff target:diff"}},
	}
	backportView = &View{
		Name:   "backport",
		Row:    "iid commits backports:target",
		Nested: map[string]*View{"target": {Name: "backport", Row: "target_branch outcome branch iid web_url"}},
	}
	reviewRequestView = &View{Name: "merge_request", Row: "iid title asked reviewers web_url"}
	inboxView         = &View{
		Name: "inbox",
		Row:  "shown review_requests:review my_merge_requests:mine assigned_issues:issue todos:todo",
		Nested: map[string]*View{
			"review": {
				Name: "merge_request",
				Row:  "project_id project iid title author draft:flag updated_at:day web_url",
			},
			"mine": {
				Name: "merge_request",
				Row:  "project_id project iid title reviewers blockers updated_at:day web_url",
			},
			"issue": {Name: "issue", Row: "project_id project iid title labels due_date updated_at:day web_url"},
			"todo":  {Name: "todo", Row: "id action title author created_at:day target_url"},
		},
	}
)

func mergeRequestWorkflows() rows {
	return rows{
		read("review_context", composed, "Get a merge request's diff, threads and blockers for review").
			is(Everyday).
			via("review_context").
			shows(reviewView).
			local(oneMergeRequest + " paths:[string] since_sha start_file:int sha names_only:bool").
			accepts("since_sha=since").
			common("paths since_sha").
			aka("review").
			then("mr_review.submit").
			hint("since_sha=last_review shows only what changed since you last reviewed it.").
			words(`code summarize unresolved context everything full overview picture review-mr
				since-last-review changed-since-review re-review interdiff`),
		destroy("merge", "PUT "+mergeRequestPath+"/merge", "Merge a merge request, now or when its checks pass").
			is(Everyday).
			via("honour_squash").
			via("merge").
			shows(mergeRequestReceiptView).
			paramSince("17.11", "auto_merge", inHook()).
			paramSince("16.5", "skip_merge_train", inHook()).
			common("sha auto_merge squash should_remove_source_branch").
			accepts("should_remove_source_branch=remove_source_branch,delete_branch").
			aka("accept").
			aka("auto_merge", "auto_merge=true").
			hint("With the sha that you reviewed, later commits are not merged unseen.").
			words("land ship squash automerge pipeline-succeeds pipeline-passes merge-delete-branch get-merged " +
				"go-in complete"),
		read("timeline", composed, "See what happened on a merge request and where the time went").
			is(Everyday).
			via("timeline").
			shows(timelineView).
			local(oneMergeRequest).
			words(`history take-so-long took-long slow delay stuck activity chronology cycle-time waited bottleneck
				duration rounds held`),
		read("conflicts", composed, "Show the files in which a merge request conflicts with its target").
			is(Everyday).
			via("conflicts").
			shows(conflictsView).
			local(oneMergeRequest).
			then("repository.file_get rebase").
			words("conflicting which-files-conflict merge-conflict resolve-conflicts clash collide"),
		write("backport", composed, "Carry a merge request over to other branches as new merge requests").
			is(Everyday).
			via("backport").
			shows(backportView).
			local(oneMergeRequest + " target_branches:[string]! labels:[string] reviewer_ids:[int] draft:bool").
			accepts("target_branches=target_branch,branches,branch,to,targets").
			then("pipeline.wait").
			words("cherry-pick-merge-request port stable release-branch maintenance older-version hotfix"),
		write("request_review", composed, "Ask people to review a merge request, or to review it again").
			is(Everyday).
			via("request_review").
			shows(reviewRequestView).
			local(oneMergeRequest+" reviewers:[int]").
			naming(User, "reviewers").
			accepts("reviewers=reviewer,reviewer_ids,reviewer_id").
			common("reviewers").
			aka("rereview").
			hint("Without reviewers, all of its present reviewers are asked again.").
			words("re-request ask-review request-review another-look review-again nudge ping-reviewer"),
		write("review_again", "GQL requestAnotherReview", "Ask one reviewer for a new review").is(Step),
	}
}

func mrReviewWorkflows() rows {
	const (
		mr       = mergeRequestPath
		place    = "line:int start_line:int side:(new|old) suggestion:text"
		lineHint = "line counts in the new file; with side=old, in the old one."
	)
	placed := func(a *Action) *Action {
		return a.via("place_comment").
			local("path sha " + place).
			accepts("path=file_path,file").
			common("path line start_line side suggestion").
			hint(lineHint + " suggestion replaces start_line to line.")
	}
	return rows{
		write("submit", composed, "Post a review: line comments, a summary and a verdict").
			is(Everyday).
			via("submit_review").
			local(oneMergeRequest+" comments:[{path! body "+place+"}] summary approve:bool request_changes:bool sha").
			paramSince("16.6", "request_changes=true").
			common("comments summary approve request_changes sha").
			shows(submittedView).
			aka("request_changes", "request_changes=true").
			hint(lineHint + " sha refuses a merge request that has moved on.").
			words("inline feedback several batch approval request-changes approve-comment create-review reject"),
		write("request_changes_mutation", "GQL requestChanges", "Set my verdict to changes requested").is(Step),
		write("request_changes_command", "POST "+mr+"/notes", "Request changes by a quick action").
			fixed("body=/request_changes").
			is(Step),
		placed(write("discussion_create", "POST "+mr+"/discussions",
			"Start a thread on a merge request or a diff line")).
			is(Everyday).
			shows(discussionReceiptView).
			takes("commit_id").
			optional("body").
			anyOf("body suggestion").
			words("inline suggest code comment-line point remark"),
		placed(write("draft_note_create", "POST "+mr+"/draft_notes", "Add an unpublished review comment")).
			shows(draftNoteView).
			paramSince("16.3", "path position").
			optional("note").
			anyOf("note suggestion").
			accepts("note=body").
			then("draft_note_publish_all").
			words("pending start-review save later draft queue without-publishing not-yet remark line"),
		placed(write("draft_note_update", "PUT "+mr+"/draft_notes/:draft_note_id",
			"Change an unpublished review comment")).
			shows(draftNoteView).
			paramSince("16.3", "path position").
			common("note").
			accepts("note=body").
			words("pending edit"),
	}
}

func inboxWorkflow() *Action {
	return read("inbox", composed, "See what needs me: reviews, merge requests, issues, to-dos").
		is(Everyday | Anywhere).
		via("inbox").
		shows(inboxView).
		covers("This covers all projects.").
		local("limit:int").
		defaults("limit=20").
		then("merge_request.review_context").
		words(`work today morning dashboard attention waiting plate standup priorities catch-up first waiting-on-me
			needs-me missed`)
}
