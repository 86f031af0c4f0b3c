package catalog

func externalStatusCheckRows() rows {
	const checks = "/projects/:project_id/external_status_checks"
	const mr = "/projects/:project_id/merge_requests/:merge_request_iid"
	view := &View{Name: "status_check", Row: "id name status external_url protected_branches.name hmac:flag"}
	return rows{
		read("list_project", "GET "+checks, "List the outside services that check a project's merge requests").
			shows(view).
			words("required"),
		read("list_project_checks", "GET "+checks, "Same as list_project").shows(view),
		destroy("create_project", "POST "+checks, "Send a project's merge requests to a service for checking").
			shows(view).
			words("gate"),
		write("update_project", "PUT "+checks+"/:check_id", "Change a status check's name, URL or branches").
			shows(view).
			confirmIf("protected_branch_ids"),
		destroy("delete_project", "DELETE "+checks+"/:check_id", "Remove a status check from a project"),
		read("list_project_mr_checks", "GET "+mr+"/status_checks",
			"List a merge request's status checks with their results").
			shows(view).
			paged().
			words("passed"),
		write("set_project_mr_status", "POST "+mr+"/status_check_responses",
			"Report a status check's result for a merge request").
			rename("external_status_check_id=check_id").
			words("pass fail"),
		write("retry_project", "POST "+mr+"/status_checks/:check_id/retry", "Run a failed status check again"),
	}
}
