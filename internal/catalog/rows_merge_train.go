package catalog

func mergeTrainRows() rows {
	const (
		trains = "/projects/:project_id/merge_trains"
		car    = trains + "/merge_requests/:merge_request_iid"
	)
	view := &View{
		Name: "merge_train",
		Row: `id merge_request_iid=merge_request.iid title=merge_request.title status target_branch user
			pipeline_id=pipeline.id pipeline_status=pipeline.status created_at merged_at web_url=merge_request.web_url`,
		Detail: "duration",
	}
	return rows{
		read("list_project", "GET "+trains, "List what is on a project's merge trains").
			shows(view).
			common("scope").
			aka("list").
			words("queue queued waiting"),
		read("list_branch", "GET "+trains+"/:target_branch", "List the merge train of one target branch").
			shows(view).
			common("scope").
			words("queue"),
		read("get", "GET "+car, "Get a merge request's status on the merge train").
			shows(view).
			words("queue position"),
		destroy("add", "POST "+car, "Put a merge request on the merge train").
			shows(view).
			via("honour_squash").
			paramSince("17.11", "auto_merge", sentAs("when_pipeline_succeeds")).
			common("sha auto_merge squash").
			words("queue enqueue"),
	}
}
