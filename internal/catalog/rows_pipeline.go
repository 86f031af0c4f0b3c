package catalog

import "slices"

var (
	pipelineView = &View{
		Name: "pipeline", Row: "id name status ref sha source created_at web_url", Home: "web_url",
		Detail: "iid project_id user tag:flag started_at finished_at duration queued_duration coverage yaml_errors",
	}
	pipelineVariableView = &View{Name: "variable", Row: "key value variable_type"}
	scheduleView         = &View{
		Name: "schedule", Row: "id description ref cron cron_timezone active next_run_at owner",
		Detail: "last_pipeline_id=last_pipeline.id last_status=last_pipeline.status variables:variable inputs",
		Nested: map[string]*View{"variable": pipelineVariableView},
	}
	triggerView       = &View{Name: "trigger", Row: "id description token owner last_used expires_at"}
	resourceGroupView = &View{Name: "resource_group", Row: "id key process_mode"}
	testSuiteViews    = map[string]*View{
		"suite": {
			Name: "suite",
			Row: `name total_count failed_count:flag error_count:flag skipped_count:flag total_time suite_error
				job_ids=build_ids`,
		},
		"case": {
			Name: "case",
			Row:  "suite status name classname file execution_time system_output:log stack_trace:log",
		},
	}
	testReportView = &View{
		Name: "test_report",
		Row: `total_count success_count failed_count error_count skipped_count total_time test_suites:suite
			test_cases:case`,
		Nested: testSuiteViews,
	}
)

func pipelineRows() rows {
	const (
		pipelines = "/projects/:project_id/pipelines"
		pipeline  = pipelines + "/:pipeline_id"
		triggers  = "/projects/:project_id/triggers"
		groups    = "/projects/:project_id/resource_groups"
	)
	return slices.Concat(pipelineWorkflows(), rows{
		read("list", "GET "+pipelines, "List a project's pipelines").
			shows(pipelineView).
			is(Everyday).
			common("status ref sha source username").
			newestFirst("created_at").
			paramSince("16.9", "name").
			paramSince("17.0", "source=parent_pipeline").
			paramSince("18.4", "created_after", filteredBy("created_at >= $value").narrowedBy("updated_after")).
			paramSince("18.4", "created_before", filteredBy("created_at <= $value")).
			fieldSince("16.3", "name").
			via("whole_commit_id").
			words("recent history failed running").
			then("get job.list"),
		read("get", "GET "+pipeline, "Get a pipeline's status and timing").
			shows(pipelineView).
			is(Everyday).
			then("diagnose job.list").
			words("details duration coverage finished passed id who triggered"),
		read("latest", "GET "+pipelines+"/latest", "Get the newest pipeline of a branch").
			shows(pipelineView).
			is(Everyday).
			common("ref").
			via("latest_pipeline").
			words("status passing green red current main last-push build-status").
			then("diagnose job.list"),
		write("create", "POST /projects/:project_id/pipeline", "Run a new pipeline on a branch or tag").
			shows(pipelineView).
			is(Everyday).
			common("variables inputs").
			takes("variables:[{key! value:text variable_type:(env_var|file)}]").
			paramSince("17.10", "inputs").
			aka("run").
			words("start trigger dispatch launch manually").
			then("wait"),
		write("retry", "POST "+pipeline+"/retry", "Retry a pipeline's failed and canceled jobs").
			shows(pipelineView).
			is(Everyday),
		write("cancel", "POST "+pipeline+"/cancel", "Cancel a running pipeline").
			shows(pipelineView).
			is(Everyday).
			words("stop abort stuck"),
		destroy("delete", "DELETE "+pipeline, "Delete a pipeline with its logs and artifacts"),
		write("update_metadata", "PUT "+pipeline+"/metadata", "Rename a pipeline").
			since("16.6").
			shows(pipelineView).
			words("name"),
		read("variables", "GET "+pipeline+"/variables", "List the variables that a pipeline was started with").
			is(List).
			shows(pipelineVariableView).
			words("passed used parameters inputs launched"),
		read("test_report", "GET "+pipeline+"/test_report", "Read a pipeline's failed tests and their output").
			local("status:[(failed|error|skipped|success)]").
			defaults("status=failed,error").
			common("status").
			via("test_cases").
			shows(testReportView).
			words("junit unit results failures specs cases coverage"),
		read("test_report_summary", "GET "+pipeline+"/test_report_summary",
			"Count a pipeline's passed and failed tests").
			words("junit totals").
			shows(&View{Name: "test_report", Row: "total test_suites:suite", Nested: testSuiteViews}),

		read("trigger_list", "GET "+triggers, "List a project's pipeline trigger tokens").shows(triggerView),
		read("trigger_get", "GET "+triggers+"/:trigger_id", "Get a pipeline trigger token").shows(triggerView),
		destroy("trigger_create", "POST "+triggers, "Create a token that can start pipelines").
			shows(triggerView).
			is(ShowsSecret).
			common("expires_at").
			words("external outside system new-token"),
		write("trigger_update", "PUT "+triggers+"/:trigger_id", "Change a trigger token's description").
			shows(triggerView).
			common("description"),
		destroy("trigger_delete", "DELETE "+triggers+"/:trigger_id", "Revoke a pipeline trigger token"),
		write("trigger_run", "POST /projects/:project_id/trigger/pipeline", "Start a pipeline with a trigger token").
			shows(pipelineView).
			is(AnyScope).
			takes("ref!").
			paramSince("17.10", "inputs").
			common("variables inputs").
			words("external downstream dispatch dispatch-event"),

		read("resource_group_list", "GET "+groups, "List the resource groups that make jobs take turns").
			shows(resourceGroupView).
			words("concurrency lock mutex"),
		read("resource_group_get", "GET "+groups+"/:key", "Get a resource group").shows(resourceGroupView),
		write("resource_group_edit", "PUT "+groups+"/:key", "Set the order in which a resource group runs jobs").
			shows(resourceGroupView).
			common("process_mode").
			words("concurrency"),
		read("resource_group_current_job", "GET "+groups+"/:key/current_job",
			"Get the job that holds a resource group").
			since("18.6").
			shows(jobView).
			words("lock"),
		read("resource_group_upcoming_jobs", "GET "+groups+"/:key/upcoming_jobs",
			"List the jobs that wait for a resource group").
			shows(projectJobView).
			words("queue"),
	}, pipelineScheduleRows())
}

func pipelineScheduleRows() rows {
	const (
		schedules = "/projects/:project_id/pipeline_schedules"
		schedule  = schedules + "/:schedule_id"
		variable  = schedule + "/variables/:key"
	)
	return rows{
		read("schedule_list", "GET "+schedules, "List a project's pipeline schedules").
			shows(scheduleView).
			common("scope").
			words("cron nightly cron-job when"),
		read("schedule_get", "GET "+schedule, "Get a pipeline schedule with its variables").
			shows(scheduleView).
			words("cron"),
		write("schedule_create", "POST "+schedules, "Schedule a recurring pipeline").
			shows(scheduleView).
			takes("inputs:[{name! value:json!}]").
			paramSince("17.11", "inputs").
			common("cron_timezone active").
			words("cron nightly daily weekly periodic build every night morning run-every each midnight recurring"),
		write("schedule_update", "PUT "+schedule, "Change or pause a pipeline schedule").
			shows(scheduleView).
			takes("inputs:[{name! value:json destroy:bool}]").
			paramSince("17.11", "inputs").
			common("cron ref active description").
			words("cron disable enable deactivate time move reschedule"),
		destroy("schedule_delete", "DELETE "+schedule, "Delete a pipeline schedule").shows(scheduleView).words("cron"),
		write("schedule_run", "POST "+schedule+"/play", "Run a scheduled pipeline now").
			words("play immediately trigger fire early run-now fire-now right-now").
			then("schedule_list_triggered_pipelines"),
		destroy("schedule_take_ownership", "POST "+schedule+"/take_ownership",
			"Become the owner of a pipeline schedule").
			shows(scheduleView).
			words("my over"),
		read("schedule_list_triggered_pipelines", "GET "+schedule+"/pipelines",
			"List the pipelines that a schedule started").
			shows(pipelineView).
			common("status sort").
			paramSince("19.0", "status", filteredBy("status = $value")).
			paramSince("19.0", "created_after", filteredBy("created_at >= $value")).
			paramSince("19.0", "created_before", filteredBy("created_at <= $value")).
			paramSince("19.0", "updated_after", filteredBy("updated_at >= $value")).
			paramSince("19.0", "updated_before", filteredBy("updated_at <= $value")).
			paramSince("17.10", "scope sort"),
		read("schedule_get_variable", "GET "+variable, "Get a pipeline schedule's variable").
			shows(pipelineVariableView).
			since("18.7"),
		write("schedule_create_variable", "POST "+schedule+"/variables", "Add a variable to a pipeline schedule").
			shows(pipelineVariableView),
		write("schedule_edit_variable", "PUT "+variable, "Change a pipeline schedule's variable").
			shows(pipelineVariableView).
			common("value"),
		destroy("schedule_delete_variable", "DELETE "+variable, "Delete a pipeline schedule's variable").
			shows(pipelineVariableView),
	}
}
