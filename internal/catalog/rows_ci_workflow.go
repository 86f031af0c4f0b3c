package catalog

var (
	failedJobView = &View{
		Name: "job",
		Row: `id name stage failure_reason allow_failure:flag project_id=in.project_id pipeline_id=in.pipeline_id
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
)

// waiting polls the row's route. Its default ends before the minute after which many clients give up.
func waiting(a *Action, v *View) *Action {
	return a.via("wait").
		shows(v).
		is(Everyday).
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
		waiting(
			read("wait", "GET "+job, "Wait for a job to finish"),
			&View{Name: "job", Row: jobView.Row + " timed_out:flag"},
		).then("trace").
			words("block completes"),
	}
}

func pipelineWorkflows() rows {
	return rows{
		read("diagnose", composed, "Explain why a pipeline failed, from its logs and tests").
			is(Everyday).
			via("diagnose").
			shows(diagnosisView).
			local("project_id:id! pipeline_id:int merge_request_iid:int ref").
			accepts("ref=branch").
			common("pipeline_id merge_request_iid ref").
			words("broken red failure cause debug troubleshoot wrong investigate reason root-cause").
			then("job.trace retry"),
		waiting(
			read("wait", "GET /projects/:project_id/pipelines/:pipeline_id", "Wait for a pipeline to finish").
				via("find_pipeline"),
			&View{
				Name:   "pipeline",
				Row:    pipelineView.Row + " duration timed_out:flag failed_jobs:job",
				Nested: map[string]*View{"job": failedJobView},
			},
		).
			optional("pipeline_id").
			local("merge_request_iid:int ref").
			anyOf("pipeline_id merge_request_iid ref").
			then("diagnose").
			words("block completes tell notify poll-until wait-until"),
	}
}
