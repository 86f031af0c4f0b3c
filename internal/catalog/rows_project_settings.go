package catalog

var (
	mirrorView = &View{
		Name:   "mirror",
		Row:    "id url enabled update_status last_error last_successful_update_at",
		Detail: "*",
	}
	pagesDomainView = &View{
		Name: "domain",
		Row: `domain url project_id verified verification_code auto_ssl_enabled enabled_until
			expires=certificate.expiration|certificate_expiration.expiration`,
	}
	integrationView = &View{Name: "integration", Row: "id slug title active inherited:flag", Detail: "*"}
	projectRuleView = &View{
		Name: "approval_rule",
		Row: `id name rule_type approvals_required users groups.full_path protected_branches.name
			applies_to_all_protected_branches:flag`,
		Detail: "eligible_approvers report_type contains_hidden_groups:flag",
	}
)

func projectSettingRows() rows {
	const project = "/projects/:project_id"
	return rows{
		write("start_housekeeping", "POST "+project+"/housekeeping", "Compact and clean a project's repository").
			takes("task:(eager|prune)").
			confirmIf("task=prune").
			words("gc garbage optimize repack prune"),
		write("repository_size_recalculate", "POST "+project+"/repository_size",
			"Have GitLab measure a repository's size again").
			words("storage quota refresh wrong"),
		read("google_cloud_integration_script", "GET "+project+"/google_cloud/setup/integrations.sh",
			"Get the script that connects a project to Google Cloud").
			is(Download | DotCom),
		read("google_cloud_runner_script", "GET "+project+"/google_cloud/setup/runner_deployment_project.sh",
			"Get the script that prepares Google Cloud for runners").
			is(Download | DotCom),
		write("ci_config_propose", "POST "+project+"/create_ci_config",
			"Open a merge request that adds a missing .gitlab-ci.yml").
			tier(Ultimate).
			words("compliance"),
		read("security_settings_get", "GET "+project+"/security_settings", "Get a project's security settings").
			tier(Ultimate).
			words("secret push protection"),
		write("security_settings_update", "PUT "+project+"/security_settings",
			"Turn a project's secret push protection on or off").
			tier(Ultimate).
			without("pre_receive_secret_detection_enabled").
			requires("secret_push_protection_enabled").
			confirmIf("secret_push_protection_enabled=false").
			words("scanning detection leak"),
		read("dependency_firewall_status", "GET "+project+"/dependency_firewall/enablement",
			"See whether a project's Dependency Firewall is on").
			tier(Premium).
			declares(""),
		write("dependency_firewall_evaluate", "POST "+project+"/dependency_firewall/evaluate",
			"Ask whether the Dependency Firewall allows a package").
			tier(Premium).
			declares("ecosystem:(cargo|composer|conan|gem|golang|maven|npm|nuget|pub|pypi|swift)! name! version!"),
	}
}

func mirrorRows() rows {
	const push = "/projects/:project_id/remote_mirrors"
	const pull = "/projects/:project_id/mirror/pull"
	return rows{
		read("mirror_list", "GET "+push, "List a project's push mirrors").shows(mirrorView).words("remote status"),
		read("mirror_get", "GET "+push+"/:mirror_id", "Get a push mirror and its last outcome").shows(mirrorView).
			words("error"),
		read("mirror_get_public_key", "GET "+push+"/:mirror_id/public_key", "Get the SSH public key of a push mirror").
			since("17.9"),
		destroy("mirror_add", "POST "+push, "Mirror a project's repository to another remote").shows(mirrorView).
			common("enabled").
			gates(Premium, "mirror_branch_regex").
			paramSince("16.10", "auth_method").
			paramSince("18.4", "host_keys").
			words("push github replicate sync backup copy-sync server"),
		write("mirror_edit", "PUT "+push+"/:mirror_id", "Change, enable or disable a push mirror").shows(mirrorView).
			common("enabled").
			gates(Premium, "mirror_branch_regex").
			confirmIf("enabled keep_divergent_refs=false").
			paramSince("16.10", "auth_method").
			paramSince("18.4", "host_keys").
			words("pause"),
		destroy("mirror_delete", "DELETE "+push+"/:mirror_id", "Delete a push mirror"),
		destroy("mirror_force_push", "POST "+push+"/:mirror_id/sync",
			"Update a push mirror now, overwriting the remote").
			since("16.11").
			words("sync trigger now"),
		read("pull_mirror_get", "GET "+pull, "Get a project's pull mirror and its last outcome").shows(mirrorView).
			tier(Premium),
		write("pull_mirror_configure", "PUT "+pull, "Set up or change pulling from an upstream repository").
			shows(mirrorView).
			tier(Premium).
			without("only_protected_branches").
			common("url enabled").
			confirmIf("enabled mirror_overwrites_diverged_branches").
			since("17.5").
			words("sync automatically keep"),
		write("start_mirroring", "POST "+pull, "Update a pull mirror now").tier(Premium).keeps("").
			words("sync fetch upstream trigger sync-fork pull-now"),
	}
}

func pagesRows() rows {
	const pages = "/projects/:project_id/pages"
	const domain = pages + "/domains/:domain"
	return rows{
		read("pages_get", "GET "+pages, "Get a project's Pages address, settings and deployments").
			since("16.8").
			words("static site website url hosted"),
		write("pages_update", "PATCH "+pages, "Change a project's Pages settings").
			since("17.0").
			paramSince("17.8", "pages_primary_domain").
			words("https site redirect domain"),
		destroy("pages_unpublish", "DELETE "+pages, "Take a project's Pages site down").words("website offline"),
		read("pages_domain_list", "GET "+pages+"/domains", "List a project's custom Pages domains").
			shows(pagesDomainView),
		read("pages_domain_list_all", "GET /pages/domains", "List the whole instance's Pages domains (administrators)").
			shows(pagesDomainView),
		read("pages_domain_get", "GET "+domain, "Get a Pages domain and its verification code").shows(pagesDomainView),
		write("pages_domain_create", "POST "+pages+"/domains", "Add a custom domain to a Pages site").
			shows(pagesDomainView).
			without("user_provided_certificate user_provided_key").
			words("dns"),
		write("pages_domain_update", "PUT "+domain, "Change a Pages domain's certificate").shows(pagesDomainView).
			words("tls ssl"),
		write("pages_domain_verify", "PUT "+domain+"/verify", "Check a Pages domain's DNS record now").
			shows(pagesDomainView).
			since("17.7").
			words("ownership"),
		destroy("pages_domain_delete", "DELETE "+domain, "Remove a custom Pages domain"),
	}
}

func projectApprovalRows() rows {
	const config = "/projects/:project_id/approvals"
	const rule = "/projects/:project_id/approval_rules/:approval_rule_id"
	return onTier(Premium, rows{
		read("approval_config_get", "GET "+config, "Get a project's merge request approval options"),
		write("approval_config_change", "POST "+config, "Change a project's merge request approval options").
			confirmIf(`merge_requests_author_approval merge_requests_disable_committers_approval=false
				reset_approvals_on_push=false disable_overriding_approvers_per_merge_request=false
				require_password_to_approve=false require_reauthentication_to_approve=false`).
			words("author self reset prevent approve-own"),
		read("approval_rule_get", "GET "+rule, "Get a project's approval rule and who may approve").
			shows(projectRuleView),
		destroy("approval_rule_delete", "DELETE "+rule, "Delete a project's approval rule").words("required"),
	})
}

// integrationRows are all in the project domain; a suffix tells the group's apart.
func (o owner) integrationRows(suffix string) rows {
	all := o.path + "/integrations"
	return rows{
		read("integration_list"+suffix, "GET "+all, o.say("List a %'s active integrations")).
			shows(integrationView).
			is(List).
			words("services apps connected configured installed third-party"),
		read("integration_get"+suffix, "GET "+all+"/:slug", o.say("Get the settings of a %'s integration")).
			shows(integrationView).
			words("service"),
		destroy("integration_set"+suffix, "PUT "+all+"/:slug",
			o.say("Set up a %'s integration, such as Slack or Jenkins")).
			shows(integrationView).
			variesBy("slug").
			hint("Each slug takes its own settings; a call with the slug alone names the required ones.").
			words("connect configure service discord mattermost telegram notifications channel msteams post"),
		destroy("integration_delete"+suffix, "DELETE "+all+"/:slug",
			o.say("Turn off a %'s integration and forget its settings")).
			words("disable disconnect service remove"),
	}
}

func namedIntegrationRows() rows {
	const datadog = "/groups/:group_id/integrations/datadog"
	return rows{
		destroy("integration_set_jira", "PUT /projects/:project_id/integrations/jira", "Connect a project to Jira").
			shows(integrationView).
			common("username").
			takes("jira_issue_transition_automatic:bool"),
		read("integration_get_group_datadog", "GET "+datadog, "Get a group's Datadog settings").shows(integrationView).
			declares(""),
		destroy("integration_set_group_datadog", "PUT "+datadog, "Connect a group to Datadog").shows(integrationView),
		destroy("integration_delete_group_datadog", "DELETE "+datadog, "Disconnect a group from Datadog").declares(""),
	}
}
