package catalog

func dependencyRows() rows {
	const export = "/dependency_list_exports/:export_id"
	view := &View{
		Name:   "dependency",
		Plural: "dependencies",
		Row:    "name version package_manager file=dependency_file_path licenses.name vulnerabilities:found",
		Nested: map[string]*View{"found": {Name: "vulnerability", Row: "id name severity"}},
	}
	exportView := &View{Name: "export", Row: "id has_finished"}
	return rows{
		read("list", "GET /projects/:project_id/dependencies", "List the libraries that a project depends on").
			shows(view).
			common("package_manager").
			words("sbom licenses components third-party packages uses license version dependency-graph"),
		read("vulnerabilities", "GET /occurrences/vulnerabilities",
			"List the vulnerabilities of one occurrence of a dependency").
			shows(&View{Name: "vulnerability", Plural: "vulnerabilities"}).
			rename("id=occurrence_id"),
		write("export_create", "POST /pipelines/:pipeline_id/dependency_list_exports",
			"Start exporting a pipeline's SBOM").
			shows(exportView).
			defaults("export_type=sbom").
			then("export_get").
			words("cyclonedx bill of materials software"),
		write("export_create_project", "POST /projects/:project_id/dependency_list_exports",
			"Start exporting a project's dependencies").
			shows(exportView).
			takes("export_type:(dependency_list|csv|cyclonedx_1_6_json)").
			common("export_type").
			then("export_get").
			words("sbom"),
		write("export_create_group", "POST /groups/:group_id/dependency_list_exports",
			"Start exporting a group's dependencies").
			shows(exportView).
			takes("export_type:(json_array|csv)").
			common("export_type").
			then("export_get"),
		read("export_get", "GET "+export, "Check whether a dependency export has finished").shows(exportView).
			then("export_download"),
		read("export_download", "GET "+export+"/download", "Download a finished dependency export").is(Download).
			words("sbom"),
	}
}
