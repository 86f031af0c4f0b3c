package catalog

func ciCatalogRows() rows {
	resource := &View{
		Name: "resource", Home: "full_path",
		Row:    "full_path description star_count usage verification_level latest_released_at:day",
		Detail: "name topics recent_versions=recent.name versions:version",
		Nested: map[string]*View{"version": {Name: "version"}},
	}
	return rows{
		read("list", "GQL listCatalogResources", "Search the CI/CD Catalog").
			root("ciCatalogResources").
			shows(resource).
			common("search").
			then("get").
			words("reusable pipeline components actions marketplace templates published"),
		read("get", "GQL getCatalogResource", "Get a catalog project's components and their inputs").
			root("ciCatalogResource").
			shows(resource).
			accepts("project_id=full_path").
			common("version").
			words("include versions readme"),
	}
}
