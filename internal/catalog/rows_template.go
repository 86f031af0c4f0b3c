package catalog

import "slices"

func templateRows() rows {
	const lint = "/projects/:project_id/ci/lint"
	const templates = "/projects/:project_id/templates/:type"
	view := &View{
		Name:   "template",
		Row:    "key name",
		Detail: "description conditions permissions limitations content:code",
	}
	verdict := &View{
		Name:   "lint",
		Row:    "valid errors warnings includes.location jobs:job",
		Nested: map[string]*View{"job": {Name: "job", Row: "name stage when allow_failure:flag tag_list environment"}},
	}
	const merged = `fields: ["merged_yaml"] shows the configuration with its includes expanded.`
	family := func(name string, path Route, kind string) rows {
		return rows{
			read(name+"_list", "GET /templates/"+path, "List GitLab's built-in "+kind+" templates").shows(view),
			read(name+"_get", "GET /templates/"+path+"/:key", "Get the text of a built-in "+kind+" template").
				shows(view),
		}
	}
	builtIn := anywhere(
		family("ci_yml", "gitlab_ci_ymls", ".gitlab-ci.yml"),
		family("dockerfile", "dockerfiles", "Dockerfile"),
		family("gitignore", "gitignores", ".gitignore"),
		family("license", "licenses", "license"),
	)
	return slices.Concat(builtIn, rows{
		read("lint", "POST "+lint, "Validate CI/CD YAML that you pass in").
			shows(verdict).
			is(FullScope|Everyday).
			common("dry_run include_jobs").
			accepts("content=yaml").
			hint(merged).
			ignores("ref", onlyWith("dry_run=true")).
			words("valid errors check syntax pipeline config paste content before works"),
		read("lint_project", "GET "+lint, "Validate a project's committed .gitlab-ci.yml").
			shows(verdict).
			is(Everyday).
			without("ref sha").
			accepts("content_ref=ref,sha,branch").
			common("content_ref dry_run include_jobs").
			hint(merged).
			paramSince("16.5", "content_ref").
			paramSince("16.10", "content_ref", sentAs("sha")).
			paramSince("16.10", "dry_run_ref", sentAs("ref")).
			ignores("dry_run_ref", onlyWith("dry_run=true")).
			via("simulated_ref").
			words("valid errors check syntax pipeline config yaml merged expanded"),
		read("project_template_list", "GET "+templates, "List a project's issue, merge request or file templates").
			shows(view).
			accepts("type=template_type").
			words("description"),
		read("project_template_get", "GET "+templates+"/:key", "Get the text of one of a project's templates").
			shows(view).
			accepts("type=template_type").
			without("project"),
	})
}
