package catalog

func projectAliasRows() rows {
	view := &View{Name: "alias", Plural: "aliases"}
	return rows{
		read("list", "GET /project_aliases", "List the other names under which projects can be cloned").shows(view),
		read("get", "GET /project_aliases/:name", "Get the project behind an alias").shows(view),
		write("create", "POST /project_aliases", "Give a project another name for cloning").shows(view),
		destroy("delete", "DELETE /project_aliases/:name", "Remove a project's alias"),
	}
}
