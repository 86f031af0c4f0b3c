package catalog

import "slices"

var (
	deploymentView = &View{
		Name: "deployment",
		Row:  "id iid status environment=environment.name ref sha user created_at job_id=deployable.id",
		Detail: `updated_at job=deployable.name pipeline_id=deployable.pipeline.id
			commit_title=deployable.commit.title web_url=deployable.web_url pending_approval_count:flag approvals
			approval_summary`,
	}
	environmentView = &View{
		Name: "environment",
		Row:  "id name state tier external_url updated_at:day",
		Detail: `slug description:prose auto_stop_at auto_stop_setting kubernetes_namespace flux_resource_path
			cluster_agent=cluster_agent.name last_deployment:deployment`,
		Nested: map[string]*View{"deployment": deploymentView},
	}
)

func environmentRows() rows {
	const (
		environments = "/projects/:project_id/environments"
		environment  = "/projects/:project_id/environments/:environment_id"
		deployments  = "/projects/:project_id/deployments"
		deployment   = "/projects/:project_id/deployments/:deployment_id"
		freezes      = "/projects/:project_id/freeze_periods"
		freeze       = "/projects/:project_id/freeze_periods/:freeze_period_id"
	)
	freezeView := &View{Name: "freeze_period", Row: "id freeze_start freeze_end cron_timezone"}
	deployed := &View{Name: "merge_request", Row: "iid title state author labels merged_at:day web_url"}
	return slices.Concat(protectedEnvironmentRows("protected_", "/projects/:project_id", "project"), rows{
		read("list", "GET "+environments, "List a project's environments").
			shows(environmentView).
			is(Everyday).
			common("search states").
			then("get deployment_list").
			words("staging production review apps"),
		read("get", "GET "+environment, "Get an environment and what is deployed there").shows(environmentView).
			is(Everyday).
			then("deployment_list stop").
			words("running live version current url deployed-now"),
		write("create", "POST "+environments, "Add an environment to a project").
			shows(environmentView).
			without("slug").
			common("external_url tier").
			paramSince("17.8", "auto_stop_setting").
			via("known_description").
			words("new"),
		write("update", "PUT "+environment, "Change an environment's URL, tier or description").
			shows(environmentView).
			without("slug").
			common("external_url tier description").
			paramSince("17.8", "auto_stop_setting").
			via("known_description").
			words("external"),
		destroy("stop", "POST "+environment+"/stop", "Stop an environment, running its teardown job").
			shows(environmentView).
			words("shutdown teardown review-app delete-review-app"),
		destroy("delete", "DELETE "+environment, "Delete a stopped environment"),
		destroy("stop_stale", "POST "+environments+"/stop_stale", "Stop all environments unused since a date").
			words("old cleanup inactive"),
		destroy("delete_review_apps", "DELETE "+environments+"/review_apps",
			"Schedule stopped review apps for deletion").
			common("before dry_run").
			hint("Nothing is deleted unless dry_run is false."),
		read("deployment_list", "GET "+deployments, "List a project's deployments").
			shows(deploymentView).
			is(Everyday).
			defaults("sort=desc").
			common("environment status").
			then("deployment_get deployment_merge_requests").
			via("deployment_order").
			words("deployed deploys history last went-out who releases"),
		read("deployment_get", "GET "+deployment, "Get a deployment with its job and approvals").shows(deploymentView).
			words("details"),
		write("deployment_create", "POST "+deployments, "Record a deployment made outside GitLab CI").
			shows(deploymentView).
			defaults("tag=false").
			words("external manual"),
		write("deployment_update", "PUT "+deployment, "Set a deployment's status").shows(deploymentView).
			words("mark success failed"),
		destroy("deployment_delete", "DELETE "+deployment, "Delete a deployment's record"),
		destroy("deployment_approve_or_reject", "POST "+deployment+"/approval",
			"Give or refuse approval for a blocked deployment").
			common("comment").
			aka("deployment_approve", "status=approved").
			aka("deployment_reject", "status=rejected").
			words("sign-off waiting pending gate"),
		read("deployment_merge_requests", "GET "+deployment+"/merge_requests",
			"List the merge requests that a deployment shipped").
			shows(deployed).
			without("approved").
			with(mergeRequestFilterHistory).
			newestFirst("created_at").
			words("included went-out"),
		read("freeze_list", "GET "+freezes, "List a project's deploy freezes").shows(freezeView).
			words("window period blackout"),
		read("freeze_get", "GET "+freeze, "Get one deploy freeze").shows(freezeView),
		write("freeze_create", "POST "+freezes, "Add a deploy freeze between two cron times").
			shows(freezeView).
			common("cron_timezone").
			words(`window period block prevent holiday weekend blackout block-deploy stop-deploy prevent-deploy
				no-deploy`),
		write("freeze_update", "PUT "+freeze, "Change a deploy freeze's times").shows(freezeView),
		destroy("freeze_delete", "DELETE "+freeze, "Remove a deploy freeze").words("end lift"),
	})
}

// protectedEnvironmentRows serves projects, which protect an environment by name, and groups, which protect a
// deployment tier.
func protectedEnvironmentRows(prefix string, base Route, owner string) rows {
	all := base + "/protected_environments"
	one := base + "/protected_environments/:name"
	view := &View{
		Name: "protected_environment",
		Row:  "name deploy_access_levels:rule required_approval_count:flag approval_rules:rule",
		Nested: map[string]*View{
			"rule": {
				Name: "rule",
				Row:  "id who=access_level_description access_level user_id group_id required_approvals",
			},
		},
	}
	return onTier(Premium, rows{
		read(prefix+"list", "GET "+all, "List a "+owner+"'s protected environments").shows(view),
		read(prefix+"get", "GET "+one, "Get who may deploy to a protected environment").shows(view).
			accepts("name=environment").
			words("allowed approvers"),
		write(prefix+"protect", "POST "+all, "Restrict who may deploy to an environment").shows(view).
			accepts("name=environment").
			common("approval_rules").
			words("require approval reviewers only require-sign-off only-deploy"),
		destroy(prefix+"update", "PUT "+one, "Change a protected environment's deployers and approvers").shows(view).
			accepts("name=environment").
			words("required approvals"),
		destroy(prefix+"unprotect", "DELETE "+one, "Lift an environment's protection").accepts("name=environment"),
	})
}
