package catalog

// These actions do a whole job in one call; package workflow has their hooks.

var (
	reviewView = &View{
		Name: "merge_request",
		Row: `iid title state author reviewers labels source_branch target_branch sha web_url blockers
			pipeline_id=head_pipeline.id pipeline_status=head_pipeline.status approved_by=approvals.approved_by.user approvals_left=approvals.approvals_left
			files_count added removed unresolved_count description:prose unresolved_threads:thread files:file other_files:code`,
		Nested: map[string]*View{
			"thread": {
				Name:   "thread",
				Row:    "id path=position.new_path line=position.new_line old_line=position.old_line notes:note",
				Nested: map[string]*View{"note": {Name: "note", Row: "author body:prose"}},
			},
			"file": {Name: "file", Row: "path status added removed diff:diff"},
		},
	}
	inboxView = &View{
		Name: "inbox", Row: "shown review_requests:review my_merge_requests:mine assigned_issues:issue todos:todo",
		Nested: map[string]*View{
			"review": {Name: "merge_request", Row: "project_id iid title author draft:flag updated_at:day web_url"},
			"mine":   {Name: "merge_request", Row: "project_id iid title reviewers blockers updated_at:day web_url"},
			"issue":  {Name: "issue", Row: "project_id iid title labels due_date updated_at:day web_url"},
			"todo": {
				Name: "todo",
				Row:  "id action=action_name title=target.title|body author created_at:day target_url",
			},
		},
	}
)

func mergeRequestWorkflows() rows {
	return rows{
		read("review_context", composed, "Get a merge request's diff, threads and blockers for review").
			is(Everyday).
			via("review_context").
			shows(reviewView).
			local("project_id:id! merge_request_iid:int! paths:[string] since_sha start_file:int names_only:bool").
			common("paths since_sha").
			aka("review").
			words("code summarize unresolved context everything full overview picture review-mr").
			then("mr_review.submit").
			hint("A patch line starts with its number in the new file, or in the old one if it was removed."),
		destroy("merge", "PUT "+mergeRequestPath+"/merge", "Merge a merge request, now or when its checks pass").
			is(Everyday).
			via("merge").
			shows(mergeRequestReceiptView).
			common("sha auto_merge squash should_remove_source_branch").
			accepts("should_remove_source_branch=remove_source_branch,delete_branch").
			aka("accept").
			aka("auto_merge", "auto_merge=true").
			words("land ship squash automerge pipeline-succeeds pipeline-passes merge-delete-branch get-merged go-in").
			hint("With the sha that you reviewed, later commits are not merged unseen."),
	}
}

func mrReviewWorkflows() rows {
	const place = "line:int start_line:int side:(new|old) suggestion:text"
	placed := func(a *Action) *Action {
		return a.via("place_comment").
			local("path sha " + place).
			accepts("path=file_path,file").
			common("path line start_line side suggestion").
			hint("line counts in the new file; with side=old, in the old one. suggestion replaces start_line to line.")
	}
	return rows{
		write("submit", composed, "Post a review: line comments, a summary and approval").
			is(Everyday).
			via("submit_review").
			local("project_id:id! merge_request_iid:int! comments:[{path! body " + place + "}] summary approve:bool sha").
			common("comments summary approve sha").
			shows(&View{Name: "review", Row: "iid sha web_url posted:post", Nested: map[string]*View{"post": {Name: "post", Row: "what id"}}}).
			words("inline feedback several batch verdict request-changes approve-comment create-review").
			hint("line counts in the new file; with side=old, in the old one. sha refuses a merge request that has moved on."),
		placed(
			write("discussion_create", "POST "+mergeRequestPath+"/discussions",
				"Start a thread on a merge request or a diff line"),
		).is(Everyday).
			shows(discussionReceiptView).
			optional("body").
			anyOf("body suggestion").
			words("inline suggest code comment-line point remark"),
		placed(
			write("draft_note_create", "POST "+mergeRequestPath+"/draft_notes", "Add an unpublished review comment"),
		).shows(draftNoteView).
			optional("note").
			anyOf("note suggestion").
			accepts("note=body").
			words("pending start-review save later draft queue without-publishing not-yet remark line").
			then("draft_note_publish_all"),
		placed(
			write("draft_note_update", "PUT "+mergeRequestPath+"/draft_notes/:draft_note_id",
				"Change an unpublished review comment"),
		).shows(draftNoteView).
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
		local("limit:int").
		defaults("limit=20").
		words("work today morning dashboard attention waiting plate standup priorities catch-up first waiting-on-me needs-me missed").
		then("merge_request.review_context")
}
