package catalog

const (
	projectSearch  = "GET /projects/:project_id/search"
	groupSearch    = "GET /groups/:group_id/search"
	instanceSearch = "GET /search"

	// The parameters that only some scopes use.
	issueSearchParams = " state confidential type"
	codeSearchParams  = " regex num_context_lines exclude_forks"
)

var searchMatchView = &View{
	Name:   "match",
	Plural: "matches",
	Row:    "project project_id group_id path ref line start_line=startline data:code",
}

// searchScope makes a row search one scope. GitLab's own fields parameter, which knows only "title", would hide ours.
func searchScope(scope, unused string) func(*Action) *Action {
	return func(a *Action) *Action {
		return a.fixed("scope="+scope).
			rename("search=query").
			accepts("query=q").
			without("fields"+unused).
			paramSince("18.7", "include_archived") // lib/api/search.rb
	}
}

// searchRow searches a project, a group or the instance.
func searchRow(name, scope, summary, unused string) *Action {
	return read(name, projectSearch, summary).
		or(groupSearch).
		or(instanceSearch).
		with(searchScope(scope, unused)).
		common("project_id group_id")
}

// projectByProject is for the scopes that only advanced search has beyond one project.
func projectByProject(a *Action) *Action { return a.via("search_projects").local("resume_at_project") }

func searchRows() rows {
	const (
		plain      = issueSearchParams + codeSearchParams
		everywhere = "Without project_id or group_id it needs advanced search (Premium)."
	)
	return rows{
		searchRow("code", "blobs", "Search the code of a project, a group or everywhere", issueSearchParams).
			shows(searchMatchView).
			is(Everyday).
			local("files_only:bool").
			common("ref files_only").
			aka("blobs").
			via("files_only").
			via("mark_matches").
			with(projectByProject).
			via("past_cutoff").
			via("known_ref").
			paramSince("18.9", "regex exclude_forks"). // ee/lib/ee/api/search.rb
			paramSince("18.11", "num_context_lines").
			hint("The query takes filename:, path: and extension:. " + everywhere).
			then("repository.file_get").
			words("grep text string function class defined used called usage references occurrences mention " +
				"source files codebase contain import where todo occurrences-of search-codebase which-files " +
				"files-containing"),
		searchRow("issues", "issues", "Search issues by their text", codeSearchParams+" ref").
			shows(issueAnywhereView).
			is(Everyday).
			common("state").
			then("issue.get").
			words("duplicates similar existing already reported mention keyword already-reported find-issue-about"),
		searchRow("merge_requests", "merge_requests", "Search merge requests by their text",
			codeSearchParams+" ref confidential type").
			shows(mergeRequestAnywhereView).
			is(Everyday).
			common("state").
			then("merge_request.get").
			words("mention keyword find-mr-about"),
		searchRow("commits", "commits", "Search commit messages", plain).
			shows(&View{Name: "commit", Row: "project project_id " + commitView.Row, Home: "web_url"}).
			with(projectByProject).
			via("known_ref").
			hint(everywhere).
			then("repository.commit_get").
			words("mention"),
		searchRow("milestones", "milestones", "Search milestones by their text", plain+" ref").
			shows(&View{Name: "milestone", Row: "id iid project_id title state due_date web_url", Home: "web_url"}),
		searchRow("notes", "notes", "Search comments", plain+" ref").
			shows(&View{
				Name: "note",
				//nolint:misspell // GitLab's spelling
				Row: "id project project_id noteable_type noteable_iid author created_at:day body:prose",
			}).
			with(projectByProject).
			hint(everywhere).
			words("mention"),
		searchRow("users", "users", "Search people by name or username", plain+" ref").
			shows(&View{Name: "user", Row: "id username name state web_url"}).
			is(Anywhere).
			words("find lookup"),
		searchRow("wiki", "wiki_blobs", "Search wiki pages", plain).
			shows(searchMatchView).
			via("mark_matches").
			with(projectByProject).
			via("past_cutoff").
			hint(everywhere).
			then("wiki.get").
			words("documentation mention"),
		read("projects", groupSearch, "Search projects by name or description").
			or(instanceSearch).
			with(searchScope("projects", plain)).
			shows(&View{
				Name: "project",
				Row:  "id path_with_namespace description default_branch last_activity_at:day web_url",
				Home: "path_with_namespace",
			}).
			common("group_id").
			words("named called repo-name find-project-about"),
		read("snippets", instanceSearch, "Search snippets by title").
			with(searchScope("snippet_titles", plain)).
			shows(snippetView).
			words("gists"),
		read("code_semantic", projectSearch+"/semantic", "Search a project's code by meaning").
			tier(Premium).
			since("18.11").
			rename("q=query").
			common("directory_path limit").
			words("natural language duo embeddings concept logic handles"),
		read("glql", "POST /glql", "Run a GitLab Query Language (GLQL) query").
			rename("glql_yaml=query").
			since("18.7"). // doc/api/glql.md
			root("data").
			hint(`Such as: project = "acme/shop" AND state = opened AND assignee = currentUser(). ` +
				"For the next page, pass pageInfo.endCursor as after.").
			words("embedded view"),
		graphQLQueryRow(),
	}
}
