package catalog

import "slices"

const jobRow = "id name stage status failure_reason allow_failure:flag duration"

var (
	jobView = &View{
		Name: "job",
		Row:  jobRow + " created_at:day web_url",
		Home: "web_url",
		Detail: `pipeline_id=pipeline.id ref sha=commit.id commit_title=commit.title user created_at started_at
			finished_at queued_duration coverage erased_at runner_id=runner.id runner=runner.description tag_list
			artifacts=artifacts.filename artifacts_expire_at`,
	}
	// projectJobView is for lists that span pipelines.
	projectJobView = &View{
		Name: "job",
		Row:  jobRow + " pipeline_id=pipeline.id ref created_at:day web_url",
		Home: "web_url",
	}
	bridgeView = &View{
		Name: "bridge", Row: jobRow + " downstream_pipeline:pipeline",
		Nested: map[string]*View{"pipeline": {Name: "pipeline", Row: "id project_id status web_url"}},
	}
)

func jobRows() rows {
	const (
		pipeline = "/projects/:project_id/pipelines/:pipeline_id"
		jobs     = "/projects/:project_id/jobs"
		job      = jobs + "/:job_id"
		byRef    = jobs + "/artifacts/:ref_name"
		scope    = "/projects/:project_id/job_token_scope"
		statuses = "scope:[(created|waiting_for_resource|preparing|waiting_for_callback|pending|running|success|" +
			"failed|canceling|canceled|skipped|manual|scheduled)]"
	)
	list := func(name string, route Route, summary string) *Action {
		return read(name, route, summary).takes(statuses).accepts("scope=status").common("scope")
	}
	return slices.Concat(jobWorkflows(), rows{
		list("list", "GET "+pipeline+"/jobs", "List a pipeline's jobs").
			shows(jobView).
			is(Everyday).
			words("failed steps stages ran longest slowest").
			then("trace"),
		list("list_project", "GET "+jobs, "List a project's jobs across pipelines").
			takes(keyset).
			paramSince("19.0", "ref", filteredBy("ref = $value")). // set late, since filtering here is always right
			shows(projectJobView).
			newestFirst("created_at").
			words("recent running pending queued stuck failed all history often per count-failed").
			then("get"),
		list("list_bridges", "GET "+pipeline+"/bridges", "List a pipeline's trigger jobs and downstream pipelines").
			shows(bridgeView).
			words("child multi-project triggered downstream-pipeline child-pipeline").
			then("list"),
		read("get", "GET "+job, "Get a job's status, runner and artifacts").
			shows(jobView).
			is(Everyday).
			then("trace retry").
			words("details duration stuck why pending who which-runner started"),
		write("retry", "POST "+job+"/retry", "Run a job again").
			shows(jobView).
			is(Everyday).
			paramSince("18.4", "inputs").
			words("flaky failed another"),
		write("play", "POST "+job+"/play", "Start a manual job").
			shows(jobView).
			is(Everyday).
			accepts("job_variables_attributes=variables job_inputs=inputs").
			common("job_variables_attributes").
			paramSince("18.4", "job_inputs").
			words("run trigger deploy approve button press deploy-to"),
		write("cancel", "POST "+job+"/cancel", "Cancel a running job").
			shows(jobView).
			paramSince("17.11", "force").
			words("stop abort kill"),
		destroy("erase", "POST "+job+"/erase", "Erase a job's log and artifacts").
			shows(jobView).
			words("wipe leaked secret password delete-log"),

		read("artifacts", "GET "+job+"/artifacts", "Download a job's artifacts as a zip").
			is(Download).
			without("job_token").
			words("build output archive built apk binary produced").
			then("artifact_list"),
		read("artifact_list", "GET "+job+"/artifacts/tree", "List the files in a job's artifacts").
			since("18.8").
			without("job_token").
			common("path recursive").
			words("browse contents inside").
			shows(&View{Name: "file", Row: "path type size"}).
			then("download_single_artifact"),
		read("download_single_artifact", "GET "+job+"/artifacts/*artifact_path",
			"Read one file from a job's artifacts").
			declares("").
			is(Download).
			accepts("artifact_path=path").
			words("report extract out file-from file-out"),
		read("download_artifacts", "GET "+byRef+"/download", "Download the latest artifacts of a branch or tag").
			is(Download).
			without("job_token").
			accepts("ref_name=ref,branch job=job_name").
			paramSince("18.7", "search_recent_successful_pipelines").
			words("successful"),
		read("download_single_artifact_by_ref", "GET "+byRef+"/raw/*artifact_path",
			"Read one file from a branch's latest artifacts").
			declares("job! search_recent_successful_pipelines:bool").
			is(Download).
			accepts("ref_name=ref,branch job=job_name artifact_path=path").
			paramSince("18.7", "search_recent_successful_pipelines"),
		write("keep_artifacts", "POST "+job+"/artifacts/keep", "Keep a job's artifacts from expiring").
			shows(jobView).
			words("retain preserve forever never prevent retention"),
		destroy("delete_artifacts", "DELETE "+job+"/artifacts", "Delete one job's artifacts"),
		destroy("delete_project_artifacts", "DELETE /projects/:project_id/artifacts",
			"Delete all of a project's deletable artifacts").
			words("free storage clean up space old"),

		read("token_scope_get", "GET "+scope, "See whether job token access to a project is limited").
			words("CI_JOB_TOKEN"),
		destroy("token_scope_patch", "PATCH "+scope, "Turn a project's job token allowlist on or off").
			words("CI_JOB_TOKEN enable disable restrict"),
		read("token_scope_list_inbound", "GET "+scope+"/allowlist", "List the projects whose job tokens have access").
			words("CI_JOB_TOKEN allowlist allowed token-allowlist").
			shows(&View{Name: "project", Row: "id path_with_namespace web_url"}),
		destroy("token_scope_add_project", "POST "+scope+"/allowlist", "Give another project's job tokens access").
			words("CI_JOB_TOKEN allowlist allow"),
		destroy("token_scope_remove_project", "DELETE "+scope+"/allowlist/:target_project_id",
			"Take a project off the job token allowlist"),
		read("token_scope_list_groups", "GET "+scope+"/groups_allowlist",
			"List the groups whose job tokens have access").
			words("CI_JOB_TOKEN allowlist").
			shows(&View{Name: "group", Row: "id name web_url"}),
		destroy("token_scope_add_group", "POST "+scope+"/groups_allowlist", "Give a group's job tokens access").
			words("CI_JOB_TOKEN allowlist"),
		destroy("token_scope_remove_group", "DELETE "+scope+"/groups_allowlist/:target_group_id",
			"Take a group off the job token allowlist"),
	})
}
