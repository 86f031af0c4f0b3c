package catalog

// These actions do a whole job in one call; package workflow has their hooks.

var (
	failedJobView = &View{
		Name: "job", Row: `id name stage failure_reason allow_failure:flag project_id=in.project_id pipeline_id=in.pipeline_id
			downstream_pipeline_id=downstream_pipeline.id same_log_as log:log`,
	}
	diagnosisView = &View{
		Name: "pipeline", Row: `id status ref sha yaml_errors failure_reason web_url downstream_pipelines:pipeline
			failed_jobs:job allowed_failures:allowed failed_tests:test`,
		Nested: map[string]*View{
			"job":      failedJobView,
			"allowed":  {Name: "job", Row: "id name project_id=in.project_id"},
			"pipeline": {Name: "pipeline", Row: "id project_id status yaml_errors web_url"},
			"test":     {Name: "test", Row: "name classname file output:log"},
		},
	}
	reviewView = &View{
		Name: "merge_request", Row: `iid title state author reviewers labels source_branch target_branch sha web_url blockers
			pipeline_id=head_pipeline.id pipeline_status=head_pipeline.status approved_by=approvals.approved_by.user approvals_left=approvals.approvals_left
			files_count added removed unresolved_count description:prose unresolved_threads:thread files:file other_files:code`,
		Nested: map[string]*View{
			"thread": {
				Name: "thread", Row: "id path=position.new_path line=position.new_line old_line=position.old_line notes:note",
				Nested: map[string]*View{"note": {Name: "note", Row: "author body:prose"}},
			},
			"file": {Name: "file", Row: "path status added removed diff:diff"},
		},
	}
	releaseNotesView = &View{
		Name: "release_notes", Row: "from to commits_count merge_requests_count web_url groups:group",
		Nested: map[string]*View{"group": {
			Name: "group", Row: "label merge_requests:mr", Nested: map[string]*View{"mr": {Name: "merge_request", Row: "iid title author web_url"}},
		}},
	}
	inboxView = &View{
		Name: "inbox", Row: "shown review_requests:review my_merge_requests:mine assigned_issues:issue todos:todo",
		Nested: map[string]*View{
			"review": {Name: "merge_request", Row: "project_id iid title author draft:flag updated_at:day web_url"},
			"mine":   {Name: "merge_request", Row: "project_id iid title reviewers blockers updated_at:day web_url"},
			"issue":  {Name: "issue", Row: "project_id iid title labels due_date updated_at:day web_url"},
			"todo":   {Name: "todo", Row: "id action=action_name title=target.title|body author created_at:day target_url"},
		},
	}
)

// waiting polls the row's route. Its default ends before the minute after which many clients give up.
func waiting(a *Action, v *View) *Action {
	return a.via("wait").shows(v).is(Everyday).local("timeout_seconds:number interval_seconds:number").defaults("timeout_seconds=50 interval_seconds=5").
		accepts("timeout_seconds=timeout interval_seconds=interval").common("timeout_seconds").words("watch poll until finished done")
}

func jobWorkflows() rows {
	const job = "/projects/:project_id/jobs/:job_id"
	return rows{
		read("trace", "GET "+job+"/trace", "Read a job's log: its end, some lines or a search").is(Download | Everyday).via("job_trace").
			shows(&View{Name: "trace", Row: "job_id total_lines:flag log:log"}).without("byte_offset byte_limit").
			local("tail:int start_line:int end_line:int search context:int diagnose:bool").accepts("tail=lines,limit search=query,grep,pattern").
			common("tail start_line end_line search").aka("log").aka("logs").words("output console error grep tail printed stack-trace logs full"),
		waiting(read("wait", "GET "+job, "Wait for a job to finish"), &View{Name: "job", Row: jobView.Row + " timed_out:flag"}).then("trace").words("block completes"),
	}
}

func pipelineWorkflows() rows {
	return rows{
		read("diagnose", composed, "Explain why a pipeline failed, from its logs and tests").is(Everyday).via("diagnose").shows(diagnosisView).
			local("project_id:id! pipeline_id:int merge_request_iid:int ref").accepts("ref=branch").common("pipeline_id merge_request_iid ref").
			words("broken red failure cause debug troubleshoot wrong investigate reason root-cause").then("job.trace retry"),
		waiting(read("wait", "GET /projects/:project_id/pipelines/:pipeline_id", "Wait for a pipeline to finish").via("find_pipeline"), &View{
			Name: "pipeline", Row: pipelineView.Row + " duration timed_out:flag failed_jobs:job", Nested: map[string]*View{"job": failedJobView},
		}).
			optional("pipeline_id").local("merge_request_iid:int ref").anyOf("pipeline_id merge_request_iid ref").then("diagnose").
			words("block completes tell notify poll-until wait-until"),
	}
}

func mergeRequestWorkflows() rows {
	return rows{
		read("review_context", composed, "Get a merge request's diff, threads and blockers for review").is(Everyday).via("review_context").shows(reviewView).
			local("project_id:id! merge_request_iid:int! paths:[string] since_sha start_file:int names_only:bool").common("paths since_sha").
			aka("review").words("code summarize unresolved context everything full overview picture review-mr").then("mr_review.submit").
			hint("A patch line starts with its number in the new file, or in the old one if it was removed."),
		destroy("merge", "PUT "+mergeRequestPath+"/merge", "Merge a merge request, now or when its checks pass").is(Everyday).via("merge").shows(mergeRequestReceiptView).
			common("sha auto_merge squash should_remove_source_branch").accepts("should_remove_source_branch=remove_source_branch,delete_branch").
			aka("accept").aka("auto_merge", "auto_merge=true").
			words("land ship squash automerge pipeline-succeeds pipeline-passes merge-delete-branch get-merged go-in").hint("With the sha that you reviewed, later commits are not merged unseen."),
	}
}

func mrReviewWorkflows() rows {
	const place = "line:int start_line:int side:(new|old) suggestion:text"
	placed := func(a *Action) *Action {
		return a.via("place_comment").local("path sha " + place).accepts("path=file_path,file").common("path line start_line side suggestion").
			hint("line counts in the new file; with side=old, in the old one. suggestion replaces start_line to line.")
	}
	return rows{
		write("submit", composed, "Post a review: line comments, a summary and approval").is(Everyday).via("submit_review").
			local("project_id:id! merge_request_iid:int! comments:[{path! body " + place + "}] summary approve:bool sha").common("comments summary approve sha").
			shows(&View{Name: "review", Row: "iid sha web_url posted:post", Nested: map[string]*View{"post": {Name: "post", Row: "what id"}}}).
			words("inline feedback several batch verdict request-changes approve-comment create-review").hint("line counts in the new file; with side=old, in the old one. sha refuses a merge request that has moved on."),
		placed(write("discussion_create", "POST "+mergeRequestPath+"/discussions", "Start a thread on a merge request or a diff line")).is(Everyday).
			shows(discussionReceiptView).optional("body").anyOf("body suggestion").words("inline suggest code comment-line point remark"),
		placed(write("draft_note_create", "POST "+mergeRequestPath+"/draft_notes", "Add an unpublished review comment")).shows(draftNoteView).
			optional("note").anyOf("note suggestion").accepts("note=body").words("pending start-review save later draft queue without-publishing not-yet remark line").then("draft_note_publish_all"),
		placed(write("draft_note_update", "PUT "+mergeRequestPath+"/draft_notes/:draft_note_id", "Change an unpublished review comment")).shows(draftNoteView).
			common("note").accepts("note=body").words("pending edit"),
	}
}

func editWorkflow() *Action {
	return write("edit", composed, "Replace text in files, or add, move and delete them").is(Everyday).via("edit_files").
		local(`project_id:id! branch! commit_message! start_branch create_merge_request:bool title description target_branch
			edits:[{path! old_text:text new_text:text replace_all:bool content:text encoding:(text|base64) move_to delete:bool}]!`).
		accepts(commitNames).common("start_branch create_merge_request").
		words("fix typo change line patch modify commit rename bump string rename-file move-file find-replace append insert remove-line").
		hint("old_text must occur exactly once; content makes a new file. start_branch creates branch from it.").then("pipeline.wait").
		shows(&View{Name: "commit", Row: "id title branch stats web_url merge_request:mr", Nested: map[string]*View{"mr": {Name: "merge_request", Row: "iid title web_url"}}})
}

func releaseNotesWorkflow() *Action {
	return read("notes", composed, "List what was merged between two refs, by label").via("release_notes").shows(releaseNotesView).
		local("project_id:id! from! to labels:[string]").defaults("to=HEAD").common("to labels").words("changelog draft generate since shipped release-notes").
		hint("labels chooses and orders the groups.").then("create")
}

func bulkUpdateWorkflow() *Action {
	return write("bulk_update", composed, "Label, assign or close many issues at once").via("bulk_update").
		takes(`project_id:id! issue_iids:[int]! add_labels:[string] remove_labels:[string] labels:[string] state_event:(close|reopen)
			assignee_ids:[int] milestone_id:int due_date:date confidential:bool discussion_locked:bool weight:int`).gates(Premium, "weight").
		accepts("issue_iids=iids").common("add_labels remove_labels state_event assignee_ids milestone_id").words("batch multiple several mass triage every these all-issue one-go").
		shows(&View{Name: "outcome", Row: "updated failed issues:issue", Nested: map[string]*View{"issue": {Name: "issue", Row: "iid outcome state labels assignees error"}}})
}

func inboxWorkflow() *Action {
	return read("inbox", composed, "See what needs me: reviews, merge requests, issues, to-dos").is(Everyday | Anywhere).via("inbox").shows(inboxView).
		local("limit:int").defaults("limit=20").
		words("work today morning dashboard attention waiting plate standup priorities catch-up first waiting-on-me needs-me missed").then("merge_request.review_context")
}
