package demo

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// projectFields are the settings that can be written. A paid one, such as approvals_before_merge, is not among
// them: without its licence GitLab answers 200 and leaves it out (ee/lib/ee/api/helpers/projects_helpers.rb).
const projectFields = `{"name":"", "description":null, "visibility":"private", "default_branch":"main", "topics":[],
	"merge_method":"merge", "squash_option":"default_off", "remove_source_branch_after_merge":true,
	"only_allow_merge_if_pipeline_succeeds":false, "only_allow_merge_if_all_discussions_are_resolved":false,
	"allow_merge_on_skipped_pipeline":null, "merge_commit_template":null, "squash_commit_template":null,
	"merge_pipelines_enabled":false, "merge_trains_enabled":false, "autoclose_referenced_issues":true,
	"ci_config_path":null, "build_timeout":3600, "lfs_enabled":true, "request_access_enabled":true,
	"issues_access_level":"enabled", "merge_requests_access_level":"enabled", "wiki_access_level":"enabled",
	"builds_access_level":"enabled", "snippets_access_level":"enabled", "repository_access_level":"enabled",
	"forking_access_level":"enabled"}`

// simpleProject is what simple=true leaves: lib/api/entities/basic_project_details.rb.
const simpleProject = `id description name name_with_namespace path path_with_namespace created_at default_branch
	topics ssh_url_to_repo http_url_to_repo web_url forks_count avatar_url star_count last_activity_at namespace`

// featureSwitches are the older names of a project's features, each with the access level that it stands for.
var featureSwitches = [...]struct{ name, level string }{
	{"issues_enabled", "issues_access_level"},
	{"merge_requests_enabled", "merge_requests_access_level"},
	{"wiki_enabled", "wiki_access_level"},
	{"jobs_enabled", "builds_access_level"},
	{"snippets_enabled", "snippets_access_level"},
}

func projectCollection() collection {
	return collection{
		noun:        "Project",
		keys:        "id path_with_namespace",
		unique:      "path_with_namespace",
		fields:      projectFields,
		newestFirst: true,
		created:     newProject,
		saved:       saveProject,
		inList:      listedProject,
		inRead:      withPermissions,
		deleted:     func(c *call, _ object) any { return c.accepted() },
	}
}

func (g *GitLab) projectRoutes() {
	g.collect(projectCollection(), "/projects")
	g.projectList(inGroup+"/projects", func(c *call) []object {
		return where(c.projects(), func(project object) bool {
			return c.params.is("include_subgroups") || project.obj("namespace").str("full_path") == c.owner["full_path"]
		})
	})
	g.projectList("/users/{user}/projects", func(c *call) []object {
		return below(c.projects(), "path_with_namespace", object{"full_path": c.owner["username"]})
	})
	g.projectList("/users/{user}/contributed_projects", contributedProjects)
	g.projectList("/users/{user}/starred_projects", func(c *call) []object {
		return where(c.projects(), func(project object) bool { return project.starredBy(c.owner) })
	})
	g.projectList(inProject+"/forks", func(c *call) []object { return c.project.list(".forks") })
	g.handle("POST "+inProject+"/fork", fork)
	g.handle("POST "+inProject+"/archive", func(c *call) any { return c.project.set(object{"archived": true}) })
	g.handle("POST "+inProject+"/unarchive", func(c *call) any { return c.project.set(object{"archived": false}) })
	g.handle("POST "+inProject+"/star", func(c *call) any { return c.star(true) })
	g.handle("POST "+inProject+"/unstar", func(c *call) any { return c.star(false) })
}

func (g *GitLab) projectList(route string, projects func(c *call) []object) {
	g.handle("GET "+route, func(c *call) any {
		return each(c.page(projects(c)), func(project object) object { return listedProject(c, project) })
	})
}

func listedProject(c *call, project object) object {
	if c.params.is("simple") {
		return project.only(simpleProject)
	}
	if c.request.URL.Path == "/api/v4/projects" { // the other lists leave out the caller's role
		return withPermissions(c, project)
	}
	return project
}

// withPermissions adds the caller's own role in the project, and the highest in the groups above it.
func withPermissions(c *call, project object) object {
	access := func(members []object) object {
		level := 0
		for _, member := range having(members, "id", c.actor.str("id")) {
			level = max(level, member.num("access_level"))
		}
		if level == 0 {
			return nil
		}
		return object{"access_level": level, "notification_level": 3}
	}
	return project.with(object{"permissions": object{
		"project_access": access(project.list(".members")),
		"group_access":   access(gather(c.ancestors(project), ".members")),
	}})
}

// projects returns those that the route covers: one, a group's, or all.
func (c *call) projects() []object {
	if c.project != nil {
		return []object{c.project}
	}
	all := slices.Clip(c.visible(c.root.list(".projects")))
	if c.path("group") == "" {
		return all
	}
	return below(all, "path_with_namespace", must(c.root.list(".groups"), "id full_path", c.path("group"), "Group"))
}

// contributedProjects are those with an event of the user in the last year: app/finders/contributed_projects_finder.rb.
func contributedProjects(c *call) []object {
	recent := notBefore("created_at", c.now.AddDate(-1, 0, 0))
	return where(c.projects(), func(project object) bool {
		return slices.ContainsFunc(having(project.list(".events"), "author_id", c.owner.str("id")), recent)
	})
}

func (o object) starredBy(user object) bool {
	return slices.ContainsFunc(o.list(".starrers"), user.same)
}

func (c *call) star(wanted bool) object {
	switch {
	case c.project.starredBy(c.actor) == wanted:
		panic(refuse(http.StatusNotModified, "304 Not Modified"))
	case wanted:
		c.project.add(".starrers", c.actor)
		return c.project.set(object{"star_count": c.project.num("star_count") + 1})
	}
	c.project.drop(".starrers", c.actor)
	return c.project.set(object{"star_count": c.project.num("star_count") - 1})
}

func newProject(c *call, project object) {
	name := cmp.Or(c.param("name"), c.param("path"))
	if name == "" {
		panic(invalid("name, path are missing, at least one parameter must be provided"))
	}
	namespace := must(c.namespaces(), "id full_path", cmp.Or(c.param("namespace_id"), c.actor.str("id")), "Namespace")
	repo := &repository{branches: map[string]*commit{}}
	project.set(object{
		".repository":       repo,
		"name":              name,
		"namespace":         namespace,
		"archived":          false,
		"star_count":        0,
		"creator_id":        c.actor["id"],
		"last_activity_at":  c.timestamp(),
		"avatar_url":        nil,
		"empty_repo":        live(func() any { return len(repo.branches) == 0 }),
		"forks_count":       live(func() any { return len(project.list(".forks")) }),
		"open_issues_count": live(func() any { return len(having(project.list(".issues"), "state", "opened")) }),
	})
	c.placeProject(project, cmp.Or(c.param("path"), slug(strings.ToLower(name))))
	if namespace.str("kind") == "user" {
		project.add(".members", c.newMember(c.actor, ownerAccess))
	}
	if c.params.is("initialize_with_readme") {
		c.project = project
		files := map[string]string{"README.md": "# " + name + "\n"}
		c.push(project.str("default_branch"), c.newCommit("Initial commit", files))
	}
}

// placeProject gives a project its path, and the addresses that follow from it.
func (c *call) placeProject(project object, path string) {
	full := project.obj("namespace").str("full_path") + "/" + path
	if find(c.root.list(".projects"), "path_with_namespace", full) != nil {
		panic(refuse(http.StatusBadRequest, object{"path": []string{"has already been taken"}}))
	}
	project.set(object{
		".old_path":           project["path_with_namespace"],
		"path":                path,
		"path_with_namespace": full,
		"web_url":             URL + "/" + full,
		"http_url_to_repo":    URL + "/" + full + ".git",
		"ssh_url_to_repo":     "git@gitlab.example.com:" + full + ".git",
	})
}

func saveProject(c *call, project object) {
	path := cmp.Or(c.param("path"), project.str("path"))
	if path != project.str("path") {
		c.placeProject(project, path)
	}
	project["name_with_namespace"] = project.obj("namespace").str("name") + " / " + project.str("name")
	project["topics"] = project.strs("topics")
	for _, feature := range featureSwitches {
		switch c.param(feature.name) {
		case "true":
			project[feature.level] = "enabled"
		case "false":
			project[feature.level] = "disabled"
		}
		project[feature.name] = project.str(feature.level) != "disabled"
	}
}

// followMovedProject answers a request for a project's former path as lib/api/helpers.rb does.
func (c *call) followMovedProject() {
	path := c.path("project")
	if c.routeEndsWith("/api/v4/projects/{key}") {
		path = c.path("key")
	}
	if !strings.Contains(path, "/") {
		return
	}
	moved := find(c.visible(c.root.list(".projects")), "path_with_namespace .old_path", path)
	if moved == nil || moved.str("path_with_namespace") == path {
		return
	}
	if c.request.Method != http.MethodGet {
		panic(refuse(http.StatusMethodNotAllowed, "Non GET methods are not allowed for moved projects"))
	}
	location := c.origin() + strings.Replace(c.request.URL.RequestURI(), url.PathEscape(path), moved.str("id"), 1)
	c.header.Set("Location", location)
	panic(refuse(http.StatusMovedPermanently, "This resource has been moved permanently to "+location))
}

// fork copies a project's branches and tags. GitLab does that in the background; here it is done at once.
func fork(c *call) any {
	source := c.project
	target := cmp.Or(c.param("namespace_id"), c.param("namespace_path"), c.param("namespace"), c.actor.str("id"))
	namespace := must(c.namespaces(), "id full_path", target, "Target Namespace")
	path := cmp.Or(c.param("path"), source.str("path"))
	if find(c.root.list(".projects"), "path_with_namespace", namespace.str("full_path")+"/"+path) != nil {
		taken := []string{"has already been taken"}
		panic(refuse(http.StatusConflict, object{"name": taken, "path": taken}))
	}
	creation := c.newCall()
	creation.params = object{
		"namespace_id":   namespace.str("full_path"),
		"path":           path,
		"name":           cmp.Or(c.param("name"), source.str("name")),
		"description":    orNull(cmp.Or(c.param("description"), source.str("description"))),
		"visibility":     cmp.Or(c.param("visibility"), source.str("visibility")),
		"default_branch": source["default_branch"],
	}
	copied := projectCollection().create(creation, ".projects")
	repositoryOf(copied).commits = slices.Clone(repositoryOf(source).commits)
	maps.Copy(repositoryOf(copied).branches, repositoryOf(source).branches)
	return source.add(".forks", copied.set(object{
		".tags":               slices.Clone(source.list(".tags")),
		"forked_from_project": source.only(simpleProject),
		"import_status":       "finished",
	}))
}
