package demo

// settingRoutes serves the plain tables of a project or group.
func (g *GitLab) settingRoutes() {
	g.collect(collection{
		noun:     "Variable",
		keys:     "key",
		unique:   "key",
		required: "key value",
		lacks:    "id created_at updated_at",
		fields: `{"key":"", "value":"", "variable_type":"env_var", "protected":false, "masked":false, "raw":false,
			"environment_scope":"*", "description":null}`,
	}, inProject+"/variables", inGroup+"/variables")
	g.collect(collection{
		noun:     "Hook",
		required: "url",
		lacks:    "updated_at",
		fields: `{"url":"", "name":null, "push_events":true, "tag_push_events":false, "merge_requests_events":false,
			"issues_events":false, "note_events":false, "pipeline_events":false, "enable_ssl_verification":true,
			"job_events":false, "confidential_issues_events":false, "confidential_note_events":false,
			"wiki_page_events":false, "deployment_events":false, "releases_events":false, "feature_flag_events":false,
			"emoji_events":false, "resource_access_token_events":false, "resource_deploy_token_events":false,
			"milestone_events":false, "vulnerability_events":false, "custom_webhook_template":null,
			"branch_filter_strategy":"wildcard"}`,
	}, inProject+"/hooks")
	g.collect(collection{
		noun:     "Deploy Key",
		required: "title key",
		lacks:    "updated_at",
		fields:   `{"title":"", "key":"", "can_push":false, "expires_at":null}`,
	}, inProject+"/deploy_keys")
	g.collect(collection{
		noun:     "Badge",
		required: "link_url image_url",
		lacks:    "created_at updated_at",
		fields:   `{"name":null, "link_url":"", "image_url":""}`,
	}, inProject+"/badges", inGroup+"/badges")
	g.collect(collection{
		noun:     "Board",
		required: "name",
		lacks:    "created_at updated_at",
		fields:   `{"name":"", "hide_backlog_list":false, "hide_closed_list":false, "lists":[]}`,
	}, inProject+"/boards", inGroup+"/boards")
}

// deliveryRoutes serves schedules, feature flags, environments and deployments.
func (g *GitLab) deliveryRoutes() {
	g.collect(collection{
		noun:     "Feature Flag",
		keys:     "name",
		unique:   "name",
		required: "name",
		lacks:    "id",
		fields:   `{"name":"", "description":null, "active":true, "version":"new_version_flag", "strategies":[]}`,
	}, inProject+"/feature_flags")
	g.collect(collection{
		noun:     "Pipeline Schedule",
		required: "description ref cron",
		fields:   `{"description":"", "ref":"", "cron":"", "cron_timezone":"UTC", "active":true}`,
		created:  func(c *call, schedule object) { schedule["owner"] = c.actor },
	}, inProject+"/pipeline_schedules")
	g.collect(collection{
		noun:     "Environment",
		unique:   "name",
		required: "name",
		fields:   `{"name":"", "description":null, "external_url":null, "tier":"other"}`,
		created: func(c *call, environment object) {
			environment.set(object{"slug": slug(c.param("name")), "state": "available", "last_deployment": nil})
		},
		inList: func(_ *call, environment object) object { return environment.without("last_deployment") },
	}, inProject+"/environments")
	g.collect(collection{
		noun:     "Deployment",
		required: "environment sha ref status",
		fields:   `{"ref":"", "sha":"", "status":""}`,
		created:  newDeployment,
	}, inProject+"/deployments")
}

func newDeployment(c *call, deployment object) {
	environment := must(c.project.list(".environments"), "name", c.param("environment"), "Environment")
	deployment.set(object{
		"iid":         c.nextIID("deployments"),
		"user":        c.actor,
		"deployable":  nil,
		"environment": environment.only("id name slug external_url"),
	})
	environment["last_deployment"] = deployment.only("id iid ref sha status created_at user")
}
