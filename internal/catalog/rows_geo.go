package catalog

func geoRows() rows {
	const site = "/geo_sites/:site_id"
	view := &View{Name: "site", Row: "id name url primary enabled current:flag", Detail: "*"}
	status := &View{
		Name:   "status",
		Plural: "statuses",
		Detail: "*",
		Row: `site_id=geo_node_id healthy health db_replication_lag_seconds project_repositories_synced_in_percentage
			project_repositories_failed_count version updated_at`,
	}
	return rows{
		read("list", "GET /geo_sites", "List the primary and secondary sites").shows(view).words("nodes replicas"),
		read("get", "GET "+site, "Get a Geo site's settings").shows(view),
		destroy("create", "POST /geo_sites", "Add a site that replicates the instance").shows(view),
		write("edit", "PUT "+site, "Change a Geo site's settings").shows(view).aka("update"),
		destroy("delete", "DELETE "+site, "Remove a site from Geo"),
		write("repair", "POST "+site+"/repair", "Mend a Geo site's OAuth sign-in").shows(status),
		read("list_status", "GET /geo_sites/status", "List every site's health and replication lag").shows(status).
			words("sync behind"),
		read("get_status", "GET "+site+"/status", "Get one site's replication progress in full").shows(status),
	}
}
