package catalog

import "slices"

var runnerView = &View{
	Name: "runner",
	Row:  "id description runner_type status paused:flag job_execution_status",
	Detail: `tag_list run_untagged locked access_level maximum_timeout version platform architecture contacted_at
		maintenance_note projects.path_with_namespace groups.web_url`,
}

func runnerRows() rows {
	const (
		runner  = "/runners/:runner_id"
		project = "/projects/:project_id/runners"
		group   = "/groups/:group_id/runners"
	)
	list := func(name string, path Route, summary string) *Action {
		return read(name, "GET "+path, summary).
			shows(runnerView).
			common("status tag_list type").
			then("get jobs").
			words("online offline agents shared status picking")
	}
	job := &View{
		Name: "job",
		Home: "web_url",
		Row: `id name status ref project=project.path_with_namespace pipeline_id=pipeline.id started_at duration
			web_url`,
	}
	return slices.Concat(onTier(Ultimate, runnerControllerRows()), rows{
		list("list", "/runners", "List the runners that you manage").without("scope"),
		list("list_project", project, "List the runners available to a project").without("scope"),
		list("list_group", group, "List the runners available to a group"),
		list("list_all", "/runners/all", "List every runner on the instance").without("scope"),
		read("get", "GET "+runner, "Get a runner's tags, settings and last contact").shows(runnerView).
			words("details online contact check-in"),
		read("jobs", "GET "+runner+"/jobs", "List the jobs that a runner has taken").shows(job).common("status").
			words("busy running picked"),
		read("list_managers", "GET "+runner+"/managers", "List the machines behind a runner").
			shows(&View{Name: "manager"}).
			is(List).
			words("hosts versions"),
		read("projects", "GET "+runner+"/projects", "List the projects that a runner serves").
			shows(&View{Name: "project", Home: "web_url", Row: "id path_with_namespace web_url"}),
		write("update", "PUT "+runner, "Pause, resume, retag or reconfigure a runner").shows(runnerView).
			without("active").
			common("paused tag_list description").
			aka("pause", "paused=true").
			aka("resume", "paused=false").
			words("unpause tags disable description service maintenance concurrency timeout"),
		destroy("remove", "DELETE "+runner, "Delete a runner by its id").aka("delete").words("unregister decommission"),
		destroy("delete_registered", "DELETE "+runner, "Same as remove"),
		destroy("enable_project", "POST "+project, "Let an existing runner take a project's jobs").shows(runnerView).
			words("assign attach share"),
		destroy("disable_project", "DELETE "+project+"/:runner_id", "Stop a runner from taking a project's jobs").
			words("unassign"),
		destroy("register", "POST /runners", "Register a runner with a legacy registration token").
			is(ShowsSecret | AnyScope).
			without("active maintainer_note").
			common("description tag_list").
			hint("Without a registration token, use user.create_runner."),
		write("verify", "POST /runners/verify", "Check that a runner's token is valid").is(AnyScope | Anywhere),
		destroy("delete_by_token", "DELETE /runners", "Delete the runner that a token belongs to").is(AnyScope),
		destroy("reset_token", "POST "+runner+"/reset_authentication_token", "Replace a runner's authentication token").
			is(ShowsSecret).
			words("rotate"),
		destroy("reset_project_reg_token", "POST "+project+"/reset_registration_token",
			"Replace a project's runner registration token").
			is(ShowsSecret).
			words("rotate"),
		destroy("reset_group_reg_token", "POST "+group+"/reset_registration_token",
			"Replace a group's runner registration token").
			is(ShowsSecret).
			words("rotate"),
		destroy("reset_instance_reg_token", "POST /runners/reset_registration_token",
			"Replace the instance's runner registration token").
			is(ShowsSecret),
	})
}

func runnerControllerRows() rows {
	const (
		controller = "/runner_controllers/:controller_id"
		everywhere = controller + "/scopes/instance"
		oneRunner  = controller + "/scopes/runners/:runner_id"
		token      = controller + "/tokens/:token_id"
	)
	view := &View{Name: "controller"}
	tokens := &View{Name: "token"}
	return rows{
		read("controller_list", "GET /runner_controllers", "List the controllers that admit jobs to runners").
			shows(view),
		read("controller_get", "GET "+controller, "Get one runner controller's state").shows(view),
		write("controller_create", "POST /runner_controllers", "Add a controller that admits jobs to runners").
			shows(view).
			common("description state"),
		write("controller_update", "PUT "+controller, "Enable, disable or describe a runner controller").shows(view).
			common("description state"),
		destroy("controller_delete", "DELETE "+controller, "Remove a runner controller"),
		read("controller_scope_list", "GET "+controller+"/scopes", "List which runners a controller governs"),
		destroy("controller_scope_add_instance", "POST "+everywhere, "Put all runners under a controller"),
		destroy("controller_scope_remove_instance", "DELETE "+everywhere, "End a controller's hold on all runners"),
		destroy("controller_scope_add_runner", "POST "+oneRunner, "Put one runner under a controller"),
		destroy("controller_scope_remove_runner", "DELETE "+oneRunner, "End a controller's hold on one runner"),
		read("controller_token_list", "GET "+controller+"/tokens", "List a runner controller's tokens").shows(tokens),
		read("controller_token_get", "GET "+token, "Get when a controller's token was last used").shows(tokens),
		destroy("controller_token_create", "POST "+controller+"/tokens", "Issue a token for a runner controller").
			shows(tokens).
			is(ShowsSecret),
		destroy("controller_token_rotate", "POST "+token+"/rotate", "Replace a runner controller's token").
			shows(tokens).
			is(ShowsSecret),
		destroy("controller_token_revoke", "DELETE "+token, "Revoke a runner controller's token"),
	}
}
