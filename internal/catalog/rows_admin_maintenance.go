package catalog

func maintenanceRows() rows {
	const batched = "/admin/batched_background_migrations"
	const records = "/admin/data_management/:model_name"
	migration := &View{Name: "migration"}
	record := &View{Name: "record"}
	return rows{
		write("settings_update", "PUT /application/settings", "Change the instance's settings").
			via("changed_settings").
			confirmIf(`signup_enabled allow_local_requests_from_web_hooks_and_services
				allow_local_requests_from_system_hooks`).
			takes(settingTypes).
			words(`configuration application signup registration maintenance-mode rate-limit default restrict allow
				users`),
		write("feature_set", "POST /features/:name", "Turn one of GitLab's own feature flags on or off").
			takes("value!").
			hint("value is true, false or a percentage.").
			words("enable disable"),
		destroy("feature_delete", "DELETE /features/:name", "Return one of GitLab's own feature flags to its default"),
		customAttribute(Read, "list", "GET", "", "List a user's, group's or project's custom attributes").is(List),
		customAttribute(Read, "get", "GET", "/:key", "Get one custom attribute's value"),
		customAttribute(Write, "set", "PUT", "/:key", "Set a custom attribute on a user, group or project").
			words("metadata"),
		customAttribute(Destructive, "delete", "DELETE", "/:key", "Remove a custom attribute"),

		destroy("sidekiq_queue_clear", "DELETE /admin/sidekiq/queues/:queue_name",
			"Drop matching background jobs from a queue").
			common("worker_class user project"),
		read("db_migration_list_pending", "GET /admin/migrations/pending",
			"List database migrations that have not run").
			shows(migration),
		destroy("db_migration_mark", "POST /admin/migrations/:version/mark",
			"Skip a database migration by marking it done").
			since("16.2"),
		read("background_migration_list", "GET "+batched, "List batched background migrations with their progress").
			shows(migration).
			is(List).
			words("upgrade finished"),
		read("background_migration_get", "GET "+batched+"/:migration_id", "Get one background migration's progress").
			shows(migration),
		write("background_migration_pause", "PUT "+batched+"/:migration_id/pause",
			"Put a background migration on hold").
			shows(migration),
		write("background_migration_resume", "PUT "+batched+"/:migration_id/resume",
			"Continue a paused background migration").
			shows(migration),
		read("data_record_list", "GET "+records, "List a data model's records with their checksums").shows(record).
			tier(Premium).
			words("geo verification"),
		read("data_record_get", "GET "+records+"/:record_identifier", "Get one record's checksum state").shows(record).
			tier(Premium),
		write("data_record_checksum", "PUT "+records+"/:record_identifier/checksum",
			"Compute one record's checksum again").
			shows(record).
			tier(Premium),
		write("data_record_checksum_all", "PUT "+records+"/checksum",
			"Compute the checksums of a model's records again").
			tier(Premium),
	}
}

// customAttribute acts on whichever owner is named. An attribute is a key beside a value, yet no secret.
func customAttribute(effect Effect, verb string, method, tail Route, summary string) *Action {
	on := func(owner Route) Route { return method + " " + owner + "/custom_attributes" + tail }
	return row(effect, "custom_attr_"+verb, on("/projects/:project_id"), summary).
		or(on("/groups/:group_id")).
		or(on("/users/:user_id")).
		anyOf("user_id group_id project_id").
		shows(&View{Name: "attribute"}).
		is(PlainValues)
}

func searchIndexRows() rows {
	const indexed = "/admin/zoekt/shards/:node_id/indexed_namespaces"
	const connections = "/admin/active_context/connections"
	migration := &View{Name: "migration"}
	namespace := &View{Name: "namespace"}
	return onTier(Premium, rows{
		read("search_migration_list", "GET /admin/search/migrations",
			"List the migrations of the advanced search index").
			shows(migration).
			is(List).
			since("16.1").
			words("elasticsearch"),
		read("search_migration_get", "GET /admin/search/migrations/:migration_id",
			"Get one search index migration by version or name").
			shows(migration).
			since("16.1"),
		read("zoekt_node_list", "GET /admin/zoekt/shards", "List the nodes of exact code search").
			shows(&View{Name: "node"}).
			is(List),
		read("zoekt_namespace_list", "GET "+indexed, "List the namespaces that a Zoekt node indexes").
			shows(namespace).
			is(List),
		write("zoekt_namespace_add", "PUT "+indexed+"/:namespace_id", "Index a namespace for exact code search").
			takes("namespace_id:int"),
		write("zoekt_namespace_update", "PATCH /admin/zoekt/namespaces/:namespace_id",
			"Set how many Zoekt replicas a namespace has"),
		destroy("zoekt_namespace_remove", "DELETE "+indexed+"/:namespace_id", "Drop a namespace from a Zoekt node"),
		write("zoekt_project_index", "PUT /admin/zoekt/projects/:project_id/index",
			"Index a project again for exact code search").
			words("reindex"),
		read("semantic_connection_list", "GET "+connections, "List the vector stores of semantic search").
			is(List).
			words("active context"),
		write("semantic_connection_activate", "PUT "+connections+"/activate",
			"Switch semantic search to a vector store"),
		destroy("semantic_connection_deactivate", "PUT "+connections+"/deactivate",
			"Retire a vector store and drop its data"),
		write("semantic_collection_update", "PUT /admin/active_context/collections/:collection_id",
			"Tune the queues of a semantic search collection"),
		write("semantic_namespace_update", "PUT /admin/active_context/code/enabled_namespaces",
			"Mark a namespace pending or ready for semantic indexing"),
		read("knowledge_graph_namespace_list", "GET /admin/knowledge_graph/namespaces",
			"List the namespaces in the knowledge graph").
			shows(namespace).
			is(List),
		write("knowledge_graph_namespace_enable", "PUT /admin/knowledge_graph/namespaces/:namespace_id",
			"Add a namespace to the knowledge graph"),
		destroy("knowledge_graph_namespace_disable", "DELETE /admin/knowledge_graph/namespaces/:namespace_id",
			"Take a namespace out of the knowledge graph"),
	})
}
