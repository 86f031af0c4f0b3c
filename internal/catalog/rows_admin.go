package catalog

import "slices"

func adminRows() rows {
	return slices.Concat(
		anywhere(instanceRows(), licenseRows(), noticeRows(), diagnosticRows()),
		systemHookRows(),
		importRows(),
		infrastructureRows(),
		monitoringRows(),
		maintenanceRows(),
		searchIndexRows(),
		terraformStateReadRows(),
	)
}

func instanceRows() rows {
	application := &View{Name: "application"}
	return rows{
		read("metadata_get", "GET /metadata", "Get GitLab's version and edition").
			words("gitlab-version running enterprise community revision gitlab-edition"),
		read("app_statistics_get", "GET /application/statistics",
			"Count the instance's users, projects, issues and more").
			words("totals server many"),
		read("settings_get", "GET /application/settings", "Get the instance's settings").
			hint("There are hundreds: name those you need in fields.").
			words("configuration application signup instance-settings"),
		read("appearance_get", "GET /application/appearance", "Get the instance's branding and banners"),
		write("appearance_update", "PUT /application/appearance", "Change the instance's branding and banners").
			words("logo title login-page favicon header footer"),
		read("plan_limits_get", "GET /application/plan_limits", "Get a plan's size and count limits").words("quota"),
		write("plan_limits_change", "PUT /application/plan_limits", "Change a plan's size and count limits").
			takes("cargo_max_file_size:int").
			takes("service_desk_outbound_emails_per_day:int service_desk_outbound_emails_per_hour:int").
			words("quota maximum increase"),
		read("application_list", "GET /applications", "List the instance's OAuth applications").
			shows(application).
			paged().
			words("clients"),
		destroy("application_create", "POST /applications", "Register an OAuth application and get its secret").
			shows(application).
			is(ShowsSecret).
			words("client sso redirect"),
		destroy("application_renew_secret", "POST /applications/:application_id/renew-secret",
			"Replace an OAuth application's secret").
			shows(application).
			is(ShowsSecret).
			since("16.11").
			words("rotate"),
		destroy("application_delete", "DELETE /applications/:application_id", "Remove an OAuth application"),
		// Its gates look like variables.
		read("feature_list", "GET /features", "List GitLab's own feature flags that are set").is(PlainValues | List),
		read("feature_list_definitions", "GET /features/definitions", "List all feature flags that GitLab defines").
			shows(&View{Name: "definition", Row: "name type milestone default_enabled"}).
			is(List),
		read("ldap_group_list", "GET /ldap/:provider/groups", "Search the groups in LDAP").or("GET /ldap/groups").
			tier(Premium).
			common("search").
			paged(),
		read("web_commit_key_get", "GET /web_commits/public_key", "Get the public key that signs web commits").
			since("17.4"),
		write("organization_create", "POST /organizations", "Create an organization above top-level groups").
			since("17.5"),
	}
}

func licenseRows() rows {
	license := &View{Name: "license"}
	return rows{
		read("license_get", "GET /license/:license_id", "Get the license's plan, seats and expiry").or("GET /license").
			shows(license).
			words("subscription current expire renewal tier details"),
		read("license_list", "GET /licenses", "List all licenses added to the instance").
			shows(license).
			tier(Premium).
			paged(),
		write("license_add", "POST /license", "Activate a license key").shows(license).words("install upload-license"),
		destroy("license_delete", "DELETE /license/:license_id", "Remove a license from the instance"),
		write("license_refresh_billable_users", "PUT /license/:license_id/refresh_billable_users",
			"Recount a license's billable users").
			tier(Premium).
			words("seats"),
		read("license_usage_export", "GET /license/usage_export", "Download the history of seat usage as CSV").
			tier(Premium).
			is(Download).
			fixed("format=csv").
			words("report"),
	}
}

// noticeRows are what every user of the instance sees: broadcast messages and topics.
func noticeRows() rows {
	const (
		messages = "/broadcast_messages"
		message  = "/broadcast_messages/:message_id"
		topic    = "/topics/:topic_id"
	)
	messageView := &View{
		Name:   "broadcast_message",
		Row:    "id message:prose broadcast_type active starts_at ends_at",
		Detail: "*",
	}
	topicView := &View{Name: "topic", Row: "id name title total_projects_count", Detail: "description:prose"}
	return rows{
		read("broadcast_message_list", "GET "+messages, "List the instance's announcements").shows(messageView).
			words("banner active current"),
		read("broadcast_message_get", "GET "+message, "Get one announcement").shows(messageView),
		write("broadcast_message_create", "POST "+messages, "Show an announcement to all users").shows(messageView).
			common("starts_at ends_at broadcast_type").
			paramSince("17.6", "theme").
			words("banner maintenance everyone notice downtime warn tell announce"),
		write("broadcast_message_update", "PUT "+message, "Change an announcement").shows(messageView).
			common("message ends_at").
			paramSince("17.6", "theme"),
		destroy("broadcast_message_delete", "DELETE "+message, "Take down an announcement").words("banner maintenance"),
		read("topic_list", "GET /topics", "List or search project topics").shows(topicView).common("search"),
		read("topic_get", "GET "+topic, "Get one project topic").shows(topicView),
		write("topic_create", "POST /topics", "Define a new project topic").shows(topicView),
		write("topic_update", "PUT "+topic, "Rename or describe a project topic").shows(topicView),
		destroy("topic_delete", "DELETE "+topic, "Remove a topic from the instance"),
		destroy("topic_merge", "POST /topics/merge", "Fold one topic into another").shows(topicView).
			words("combine duplicate"),
	}
}

func diagnosticRows() rows {
	table := &View{Name: "table"}
	return rows{
		read("sidekiq_queue_metrics", "GET /sidekiq/queue_metrics", "Get the backlog and latency of background queues").
			words("backed-up"),
		read("sidekiq_process_metrics", "GET /sidekiq/process_metrics", "List the processes that run background jobs"),
		read("sidekiq_job_stats", "GET /sidekiq/job_stats", "Count processed, failed and waiting background jobs").
			words("totals"),
		read("sidekiq_compound_metrics", "GET /sidekiq/compound_metrics",
			"Get Sidekiq's queues, processes and counts together"),
		read("usage_data_service_ping", "GET /usage_data/service_ping", "Get the latest Service Ping report").
			since("16.9").
			words("telemetry payload"),
		read("usage_data_metric_definitions", "GET /usage_data/metric_definitions",
			"Download the definitions of usage metrics as YAML").
			is(Download),
		read("usage_data_non_sql_metrics", "GET /usage_data/non_sql_metrics", "Get the usage metrics that need no SQL"),
		read("usage_data_queries", "GET /usage_data/queries", "Get the SQL behind the usage metrics"),
		write("usage_data_track_event", "POST /usage_data/track_event", "Record one usage event").since("16.2"),
		write("usage_data_track_events", "POST /usage_data/track_events", "Record several usage events").since("17.3"),
		read("db_table_list", "GET /databases/:database_name/dictionary/tables",
			"List a database's tables with their size class").
			shows(table).
			is(List),
		read("db_table_get", "GET /admin/databases/:database_name/dictionary/tables/:table_name",
			"Get the features that own a database table").
			shows(table),
	}
}

func systemHookRows() rows {
	const hook = "/hooks/:hook_id"
	view := hookView
	return rows{
		read("system_hook_list", "GET /hooks", "List the instance-wide webhooks").shows(view),
		read("system_hook_get", "GET "+hook, "Get one instance-wide webhook").shows(view),
		destroy("system_hook_add", "POST /hooks", "Send the instance's events to a URL").shows(view).
			paramSince("17.1", "name description").
			words("webhook create global"),
		write("system_hook_edit", "PUT "+hook, "Change an instance-wide webhook").shows(view).
			paramSince("17.1", "name description").
			via("webhook_secrets"),
		write("system_hook_test", "POST "+hook, "Fire an instance-wide webhook with sample data"),
		destroy("system_hook_delete", "DELETE "+hook, "Remove an instance-wide webhook"),
		destroy("system_hook_set_url_variable", "PUT "+hook+"/url_variables/:key",
			"Set a masked part of a system hook's URL"),
		destroy("system_hook_delete_url_variable", "DELETE "+hook+"/url_variables/:key",
			"Remove a masked part of a system hook's URL"),
		write("system_hook_set_custom_header", "PUT "+hook+"/custom_headers/:key",
			"Set a header that a system hook sends"),
		destroy("system_hook_delete_custom_header", "DELETE "+hook+"/custom_headers/:key",
			"Remove a header that a system hook sends"),
	}
}

func importRows() rows {
	const migration = "/bulk_imports/:import_id"
	view := &View{Name: "import", Row: "id status source_url has_failures:flag created_at updated_at"}
	entity := &View{
		Name:   "entity",
		Plural: "entities",
		Row:    "id bulk_import_id status entity_type source_full_path destination_full_path has_failures:flag",
		Detail: "*",
	}
	return rows{
		write("bulk_import_start", "POST /bulk_imports", "Migrate groups or projects from another GitLab").shows(view).
			words("direct transfer copy old server instance"),
		read("bulk_import_list", "GET /bulk_imports", "List migrations from other GitLab instances").shows(view).
			words("direct-transfer"),
		read("bulk_import_get", "GET "+migration, "Get a migration's status").shows(view).words("progress import"),
		write("bulk_import_cancel", "POST "+migration+"/cancel", "Stop a running migration").
			shows(view).
			since("17.1").
			words("abort direct-transfer"),
		read("bulk_import_entity_list", "GET "+migration+"/entities", "List the groups and projects being migrated").
			or("GET /bulk_imports/entities").
			shows(entity).
			common("import_id status"),
		read("bulk_import_entity_get", "GET "+migration+"/entities/:entity_id",
			"Get one group's or project's migration progress").
			shows(entity),
		read("bulk_import_entity_failures", "GET "+migration+"/entities/:entity_id/failures",
			"List what failed to migrate").
			paged().
			since("16.6").
			words("direct-transfer errors migration wrong"),
		destroy("offline_export_start", "POST /offline_exports", "Export groups or projects to an S3 bucket").
			words("air-gapped"),
		read("offline_export_list", "GET /offline_exports", "List exports to S3 buckets"),
		read("offline_export_get", "GET /offline_exports/:export_id", "Get the status of an export to S3"),
		write("offline_import_start", "POST /offline_imports", "Import groups or projects from an S3 bucket").
			shows(view).
			words("air-gapped"),
		write("import_github", "POST /import/github", "Import a repository from GitHub").common("new_name").
			paramSince("16.5", "timeout_strategy").
			words("migrate move"),
		write("import_cancel_github", "POST /import/github/cancel", "Stop a running import from GitHub"),
		write("import_gists", "POST /import/github/gists", "Import your GitHub gists as snippets"),
		write("import_bitbucket", "POST /import/bitbucket", "Import a repository from Bitbucket Cloud").
			common("bitbucket_email bitbucket_api_token").
			since("17.0").
			words("migrate"),
		write("import_bitbucket_server", "POST /import/bitbucket_server", "Import a repository from Bitbucket Server").
			naming(Namespace, "new_namespace"),
	}
}

func infrastructureRows() rows {
	const (
		agents = "/projects/:project_id/cluster_agents"
		agent  = "/projects/:project_id/cluster_agents/:agent_id"
		files  = "/projects/:project_id/secure_files"
		file   = "/projects/:project_id/secure_files/:secure_file_id"
		state  = "/projects/:project_id/terraform/state/:name"
		// These files hold secrets that no mask would find, so they go to disk and never into a result.
		toDisk = "output_path!"
	)
	agentView := &View{
		Name: "agent",
		Row:  "id name config_project.path_with_namespace is_receptive:flag created_at:day",
	}
	token := &View{Name: "token"}
	address := &View{Name: "url_configuration"}
	secureFile := &View{Name: "secure_file"}
	return slices.Concat(clusterRows("cluster_", "/admin/clusters", "/add", "the instance"), onTier(Ultimate, rows{
		read("cluster_agent_url_list", "GET "+agent+"/url_configurations", "List the addresses of a receptive agent").
			shows(address).
			paged().
			since("17.4"),
		read("cluster_agent_url_get", "GET "+agent+"/url_configurations/:url_configuration_id",
			"Get one address of a receptive agent").
			shows(address).
			since("17.4"),
		destroy("cluster_agent_url_create", "POST "+agent+"/url_configurations",
			"Make GitLab connect to an agent at a URL").
			shows(address).
			since("17.4"),
		destroy("cluster_agent_url_delete", "DELETE "+agent+"/url_configurations/:url_configuration_id",
			"Remove an address of a receptive agent").
			since("17.4"),
	}), rows{
		read("cluster_discover", "GET /discover-cert-based-clusters",
			"Find the certificate-based clusters anywhere under a group").
			since("17.9"),
		read("cluster_agent_list", "GET "+agents, "List a project's Kubernetes agents").shows(agentView).
			words("k8s connected"),
		read("cluster_agent_get", "GET "+agent, "Get one Kubernetes agent").shows(agentView),
		write("cluster_agent_register", "POST "+agents, "Add a Kubernetes agent to a project").
			shows(agentView).
			then("cluster_agent_token_create").
			words("k8s connect install"),
		destroy("cluster_agent_delete", "DELETE "+agent, "Remove a Kubernetes agent"),
		read("cluster_agent_token_list", "GET "+agent+"/tokens", "List a Kubernetes agent's tokens").shows(token),
		read("cluster_agent_token_get", "GET "+agent+"/tokens/:token_id", "Get when an agent's token was last used").
			shows(token),
		destroy("cluster_agent_token_create", "POST "+agent+"/tokens", "Issue a token for a Kubernetes agent").
			shows(token).
			is(ShowsSecret),
		destroy("cluster_agent_token_revoke", "DELETE "+agent+"/tokens/:token_id", "Revoke a Kubernetes agent's token"),

		read("secure_file_list", "GET "+files, "List a project's secure files for CI").shows(secureFile).
			words("keystore certificate provisioning-profile"),
		read("secure_file_get", "GET "+file, "Get a secure file's checksum and expiry").shows(secureFile),
		read("secure_file_download", "GET "+file+"/download", "Save a secure file to disk").is(Download).local(toDisk),
		write("secure_file_create", "POST "+files, "Upload a secure file for CI jobs").shows(secureFile).
			words("keystore certificate provisioning-profile signing store"),
		destroy("secure_file_delete", "DELETE "+file, "Remove a secure file"),

		read("terraform_state_download", "GET "+state+"/versions/:serial", "Save a Terraform state to disk").
			or("GET " + state).
			is(Download).
			without("ID").
			local(toDisk).
			common("serial").
			words("opentofu tfstate"),
		// GitLab demands all of Terraform's lock record, but keeps only its ID.
		write("terraform_state_lock", "POST "+state+"/lock", "Lock a Terraform state against changes").
			defaults("ID=gitlab-mcp").
			fixed("Operation=manual Info=manual Who=gitlab-mcp Version=none Created=now Path=none"),
		destroy("terraform_state_unlock", "DELETE "+state+"/lock", "Release a Terraform state's lock").
			words("force opentofu stuck free"),
		destroy("terraform_state_delete", "DELETE "+state, "Delete a Terraform state with all its versions"),
		destroy("terraform_version_delete", "DELETE "+state+"/versions/:serial",
			"Delete one version of a Terraform state").
			takes("serial:int"),
		read("terraform_protection_rule_list", "GET /projects/:project_id/terraform/state_protection_rules",
			"List who may write each Terraform state").
			shows(&View{Name: "rule"}).
			paged().
			since("18.11"),
		destroy("dependency_proxy_delete", "DELETE /groups/:group_id/dependency_proxy/cache",
			"Purge a group's dependency proxy cache").
			words("clear docker flush"),
	})
}

// clusterRows are the certificate-based Kubernetes clusters of the instance, a group or a project.
func clusterRows(prefix string, all, adding Route, owner string) rows {
	view := &View{
		Name:   "cluster",
		Row:    "id name enabled environment_scope domain api_url=platform_kubernetes.api_url",
		Detail: "managed namespace_per_environment provider_type created_at management_project.path_with_namespace",
	}
	return rows{
		read(prefix+"list", "GET "+all, "List the certificate-based Kubernetes clusters of "+owner).paged().shows(view),
		read(prefix+"get", "GET "+all+"/:cluster_id", "Get one certificate-based cluster of "+owner).shows(view),
		destroy(prefix+"add", "POST "+all+adding, "Connect a Kubernetes cluster to "+owner+" by certificate").
			shows(view),
		write(prefix+"update", "PUT "+all+"/:cluster_id", "Change a certificate-based cluster of "+owner).shows(view).
			confirmIf("platform_kubernetes_attributes").
			via("keep_namespaces"),
		destroy(prefix+"delete", "DELETE "+all+"/:cluster_id", "Disconnect a certificate-based cluster from "+owner),
	}
}

func monitoringRows() rows {
	const images = "/projects/:project_id/alert_management_alerts/:alert_iid/metric_images"
	const tracking = "/projects/:project_id/error_tracking"
	image := &View{Name: "metric_image"}
	key := &View{Name: "client_key"}
	return rows{
		read("alert_metric_image_list", "GET "+images, "List the charts attached to an alert").shows(image).paged(),
		write("alert_metric_image_upload", "POST "+images, "Attach a chart to an alert").shows(image),
		write("alert_metric_image_update", "PUT "+images+"/:metric_image_id", "Change the link on an alert's chart").
			shows(image),
		destroy("alert_metric_image_delete", "DELETE "+images+"/:metric_image_id", "Remove a chart from an alert"),
		read("error_tracking_get_settings", "GET "+tracking+"/settings", "Get how a project tracks errors").
			words("sentry"),
		write("error_tracking_create_settings", "PUT "+tracking+"/settings", "Set up error tracking for a project").
			words("sentry enable"),
		write("error_tracking_update_settings", "PATCH "+tracking+"/settings",
			"Turn a project's error tracking on or off").
			words("sentry enable disable"),
		read("error_tracking_list", "GET "+tracking+"/client_keys", "List the keys that report a project's errors").
			shows(key).
			paged().
			words("sentry dsn"),
		destroy("error_tracking_create", "POST "+tracking+"/client_keys", "Issue a key for reporting errors").
			shows(key).
			is(ShowsSecret).
			words("sentry dsn"),
		destroy("error_tracking_delete", "DELETE "+tracking+"/client_keys/:key_id",
			"Revoke a key for reporting errors"),
	}
}
