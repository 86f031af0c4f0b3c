package catalog

func doraMetricsRows() rows {
	metrics := func(owner string, base Route) *Action {
		return read(owner, "GET "+base+"/dora/metrics", "Get a "+owner+"'s DORA metric over time").
			is(List).
			shows(&View{Name: "metric", Row: "date value"}).
			takes(`metric:(deployment_frequency|lead_time_for_changes|time_to_restore_service|change_failure_rate)!
				interval:(all|monthly|daily)`).
			common("start_date end_date interval").
			words("devops mttr deployment-frequency lead-time failure-rate time-restore often")
	}
	return rows{
		metrics("project", "/projects/:project_id"),
		metrics("group", "/groups/:group_id"),
		read("environment_deployments", "GET /projects/:project_id/analytics/deployment_frequency",
			"Count the deployments to one environment by period").
			shows(&View{Name: "period"}).
			is(List),
	}
}
