package catalog

import "slices"

func searchRows() rows {
	const (
		project, group, instance = "GET /projects/:project_id/search", "GET /groups/:group_id/search", "GET /search"

		ofIssues = " state confidential type"
		ofCode   = " regex num_context_lines exclude_forks"
		advanced = "Beyond one project it needs advanced search (Premium)."
	)
	// GitLab's own fields parameter, which knows only "title", would hide ours.
	scoped := func(a *Action, scope, unused string) *Action {
		return a.fixed("scope=" + scope).rename("search=query").accepts("query=q").without("fields" + unused)
	}
	search := func(name, scope, summary, unused string) *Action {
		return scoped(read(name, project, summary).or(group).or(instance), scope, unused).common("project_id group_id")
	}
	matches := &View{
		Name:   "match",
		Plural: "matches",
		Row:    "project_id group_id path ref start_line=startline data:code",
	}
	return slices.Concat(rows{
		search(
			"code",
			"blobs",
			"Search the code of a project, a group or everywhere",
			ofIssues,
		).shows(matches).
			is(Everyday).
			common("ref").
			aka("blobs").
			words("grep text string function class defined used called usage references occurrences mention source files codebase contain import where todo occurrences-of search-codebase").
			hint("The query takes filename:, path: and extension:. " + advanced).
			then("repository.file_get"),
		search(
			"issues",
			"issues",
			"Search issues by their text",
			ofCode+" ref",
		).shows(issueAnywhereView).
			is(Everyday).
			common("state").
			words("duplicates similar existing already reported mention keyword already-reported").
			then("issue.get"),
		search(
			"merge_requests",
			"merge_requests",
			"Search merge requests by their text",
			ofCode+" ref confidential type",
		).shows(mergeRequestAnywhereView).
			is(Everyday).
			common("state").
			words("mention keyword").
			then("merge_request.get"),
		search(
			"commits",
			"commits",
			"Search commit messages",
			ofIssues+ofCode,
		).hint(advanced).
			then("repository.commit_get").
			shows(&View{Name: "commit", Row: "project_id " + commitView.Row, Home: "web_url"}).
			words("mention"),
		search("milestones", "milestones", "Search milestones by their text", ofIssues+ofCode+" ref").
			shows(&View{Name: "milestone", Row: "id iid project_id title state due_date web_url", Home: "web_url"}),
		search("notes", "notes", "Search comments", ofIssues+ofCode+" ref").hint(advanced).
			shows(&View{Name: "note", Row: "id project_id noteable_type noteable_iid author created_at:day body:prose"}).
			words("mention"), //nolint:misspell // GitLab's spelling
		search(
			"users",
			"users",
			"Search people by name or username",
			ofIssues+ofCode+" ref",
		).shows(&View{Name: "user", Row: "id username name state web_url"}).
			is(Anywhere).
			words("find lookup"),
		search(
			"wiki",
			"wiki_blobs",
			"Search wiki pages",
			ofIssues+ofCode,
		).shows(matches).
			hint(advanced).
			words("documentation mention").
			then("wiki.get"),
		scoped(
			read("projects", group, "Search projects by name or description").or(instance),
			"projects",
			ofIssues+ofCode,
		).common("group_id").
			words("named called repo-name").
			shows(&View{Name: "project", Row: "id path_with_namespace description default_branch last_activity_at:day web_url", Home: "path_with_namespace"}),
		scoped(
			read("snippets", instance, "Search snippets by title"),
			"snippet_titles",
			ofIssues+ofCode,
		).shows(snippetView).
			words("gists"),
		read("code_semantic", project+"/semantic", "Search a project's code by meaning").
			tier(Premium).
			rename("q=query").
			common("directory_path limit").
			words("natural language duo embeddings concept logic handles"),
		read("glql", "POST /glql", "Run a GitLab Query Language (GLQL) query").
			rename("glql_yaml=query").
			root("data").
			words("embedded view").
			hint(`Such as: project = "acme/shop" AND state = opened AND assignee = currentUser(). For the next page, pass pageInfo.endCursor as after.`),
		graphQLQueryRow(),
	})
}
