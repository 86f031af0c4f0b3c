package catalog

var (
	failedJobView = &View{
		Name: "job",
		Row: `id name stage failure_reason allow_failure:flag project_id pipeline_id downstream_pipeline_id
			verdict evidence same_log_as log:log`,
	}
	diagnosisView = &View{
		Name: "pipeline",
		Row: `id status ref sha yaml_errors failure_reason web_url downstream_pipelines:pipeline
			failed_statuses:status failed_jobs:job allowed_failures:allowed failed_tests:test`,
		Nested: map[string]*View{
			"job":      failedJobView,
			"status":   {Name: "status", Row: "name description target_url"},
			"allowed":  {Name: "job", Row: "id name project_id"},
			"pipeline": {Name: "pipeline", Row: "id project_id status yaml_errors web_url"},
			"test":     {Name: "test", Row: "name classname file output:log"},
		},
	}
	flakinessView = &View{
		Name: "flaky_jobs",
		Row:  "since jobs_scanned jobs:job",
		Nested: map[string]*View{"job": {
			Name: "job",
			Row:  "name flaky_commits commits rate_percent minutes_lost runner_failures:flag last_failure",
		}},
	}
	timingView = &View{
		Name: "timing",
		Row:  "id status ref web_url since compared_with seconds seconds_before critical_path:step jobs:job",
		Nested: map[string]*View{
			"step": {Name: "job", Row: "name retry:flag waited queued seconds"},
			"job": {
				Name: "job",
				Row: `name seconds seconds_before change change_percent queued queued_before runs
					status status_before`,
			},
		},
	}
)

// waiting polls. Its default ends before the minute after which many clients give up.
func waiting(a *Action) *Action {
	return a.is(Everyday).
		local("timeout_seconds:number interval_seconds:number").
		defaults("timeout_seconds=50 interval_seconds=5").
		accepts("timeout_seconds=timeout interval_seconds=interval").
		common("timeout_seconds").
		words("watch poll until finished done")
}

func jobWorkflows() rows {
	const job = "/projects/:project_id/jobs/:job_id"
	return rows{
		read("trace", "GET "+job+"/trace", "Read a job's log: its end, some lines or a search").
			is(Download | Everyday).
			via("job_trace").
			shows(&View{Name: "trace", Row: "job_id total_lines:flag log:log"}).
			without("byte_offset byte_limit").
			local("tail:int start_line:int end_line:int search context:int diagnose:bool").
			accepts("tail=lines,limit search=query,grep,pattern").
			common("tail start_line end_line search").
			aka("log").
			aka("logs").
			words("output console error grep tail printed stack-trace logs full"),
		read("wait", "GET "+job, "Wait for a job to finish").
			with(waiting).
			via("wait_job").
			shows(&View{Name: "job", Row: jobView.Row + " timed_out:flag"}).
			then("trace").
			words("block completes"),
	}
}

func pipelineWorkflows() rows {
	const whichPipeline = "project_id:id! pipeline_id:int merge_request_iid:int ref"
	return rows{
		read("diagnose", composed, "Explain why a pipeline failed, from its logs and tests").
			is(Everyday).
			via("diagnose").
			shows(diagnosisView).
			local(whichPipeline).
			accepts("ref=branch").
			common("pipeline_id merge_request_iid ref").
			then("job.trace retry").
			words("broken red failure cause debug troubleshoot wrong investigate reason root-cause whose-fault " +
				"why-red"),
		read("wait", "GET /projects/:project_id/pipelines/:pipeline_id", "Wait for a pipeline to finish").
			with(waiting).
			via("wait_pipeline").
			shows(&View{
				Name:   "pipeline",
				Row:    pipelineView.Row + " duration timed_out:flag failed_jobs:job",
				Nested: map[string]*View{"job": failedJobView},
			}).
			optional("pipeline_id").
			local("merge_request_iid:int ref").
			accepts("ref=branch").
			anyOf("pipeline_id merge_request_iid ref").
			then("diagnose").
			words("block completes tell notify poll-until wait-until"),
		read("flaky_jobs", composed, "Find flaky jobs, which failed and passed on one commit").
			is(Everyday).
			via("flaky_jobs").
			shows(flakinessView).
			local("project_id:id! since:time until:time days:int ref").
			accepts("ref=branch since=created_after,period until=created_before").
			hint("The period is the last 14 days, unless since or days is given.").
			common("since ref").
			aka("flaky").
			then("job.trace").
			words("flakiness flakes intermittent unreliable unstable random sporadic sometimes tests which-flaky"),
		read("timing", composed, "Show which jobs got slower, and a pipeline's critical path").
			is(Everyday).
			via("timing").
			shows(timingView).
			local(whichPipeline + " compare_to:int since:time days:int").
			accepts("ref=branch since=created_after,period").
			accepts("compare_to=baseline,other_pipeline_id,compare_with,compare_pipeline_id,baseline_pipeline_id").
			common("pipeline_id merge_request_iid ref compare_to since").
			hint("compare_to is another pipeline's id; since compares a period with the one before.").
			aka("compare").
			words("slow slowest faster duration long bottleneck queue regression compare two compare-pipelines " +
				"speed why-slow"),
	}
}
