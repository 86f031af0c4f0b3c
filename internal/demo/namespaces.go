package demo

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

const (
	inProject = "/projects/{project}"
	inGroup   = "/groups/{group}"
)

func (g *GitLab) user(idOrName string) object {
	return must(g.root.list(".users"), "id username", idOrName, "User")
}

func (g *GitLab) userRoutes() {
	for id, role := range []string{1: "User", 2: "Reviewer", 3: "Maintainer", 42: "Developer"} {
		if role != "" {
			name := "demo-" + strings.ToLower(role)
			g.root.add(
				".users",
				object{
					"id":         id,
					"username":   name,
					"name":       "Demo " + role,
					"state":      "active",
					"locked":     false,
					"avatar_url": nil,
					"web_url":    URL + "/" + name,
				},
			)
		}
	}
	joined := g.timestamp()
	profile := func(user object) object {
		return user.with(
			object{
				"bio":          "A sample account of the demo.",
				"bot":          false,
				"created_at":   joined,
				"public_email": email(user),
			},
		)
	}
	g.list("/users", func(c *call) []object { return c.root.list(".users") })
	g.handle("GET /users/{user}", func(c *call) any { return profile(c.owner) })
	g.handle("GET /user", func(c *call) any {
		return profile(
			c.signedIn(),
		).set(object{"email": email(c.actor), "can_create_group": true, "can_create_project": true, "two_factor_enabled": false})
	})
	for _, route := range []string{"GET /version", "GET /metadata"} {
		g.handle(route, func(c *call) any {
			c.signedIn()
			return object{
				"version":    g.version + ".0-demo",
				"revision":   "sample-data",
				"enterprise": false,
				"kas":        object{"enabled": false},
			}
		})
	}
	g.handle("GET /personal_access_tokens/self", func(c *call) any {
		return object{
			"id":         1,
			"name":       "demo (sample data)",
			"user_id":    c.signedIn()["id"],
			"scopes":     []string{"api", "admin_mode"},
			"active":     true,
			"revoked":    false,
			"created_at": joined,
			"expires_at": c.now.AddDate(1, 0, 0).Format("2006-01-02"),
		}
	})
	g.handle("GET /license", func(*call) any { panic(refusal{http.StatusNotFound, object{"error": "404 Not Found"}}) })
}

func email(user object) string { return user.str("username") + "@example.com" }

func (g *GitLab) groupRoutes() {
	g.collect(collection{
		noun:     "Group",
		keys:     "id full_path",
		unique:   "full_path",
		required: "name path",
		fields:   `{"name":"", "description":"", "visibility":"private", "archived":false, "request_access_enabled":true, "project_creation_level":"developer"}`,
		created: func(c *call, group object) {
			path, name := c.param("path"), c.param("name")
			group.set(object{"path": path, "parent_id": nil, "avatar_url": nil, "kind": "group"})
			if id := c.param("parent_id"); id != "" {
				parent := must(c.root.list(".groups"), "id", id, "Group")
				path, name, group["parent_id"] = parent.str(
					"full_path",
				)+"/"+path, parent.str(
					"full_name",
				)+" / "+name, parent["id"]
			}
			group.set(object{"full_path": path, "full_name": name, "web_url": URL + "/groups/" + path})
			group.add(
				".members",
				c.actor.with(object{"access_level": 50, "expires_at": nil, "created_at": c.timestamp()}),
			)
		},
	}, "/groups")
	g.list(
		inGroup+"/subgroups",
		func(c *call) []object { return having(c.root.list(".groups"), "parent_id", c.owner.str("id")) },
	)
	g.list(
		inGroup+"/descendant_groups",
		func(c *call) []object { return below(c.root.list(".groups"), "full_path", c.owner) },
	)
	g.list("/namespaces", func(c *call) []object { return c.namespaces() })
	g.handle(
		"GET /namespaces/{key}",
		func(c *call) any { return must(c.namespaces(), "id full_path", c.path("key"), "Namespace") },
	)

	members := collection{
		noun: "Member", unique: "id", required: "access_level", fields: `{"access_level":30, "expires_at":null}`,
		created: func(c *call, member object) { member.set(c.user(cmp.Or(c.param("user_id"), c.param("username")))) },
	}
	for _, owner := range []string{inProject, inGroup} {
		g.collect(members, owner+"/members")
		g.list(owner+"/members/all", (*call).allMembers)
		g.handle(
			"GET "+owner+"/members/all/{key}",
			func(c *call) any { return must(c.allMembers(), "id", c.path("key"), "Member") },
		)
	}
	g.list(inProject+"/users", func(c *call) []object {
		return each(c.allMembers(), func(member object) object { return c.user(member.str("id")) })
	})
}

// namespaces returns the caller's own namespace, then the groups.
func (c *call) namespaces() []object {
	name := c.signedIn()["username"]
	own := object{
		"id":        1,
		"name":      c.actor["name"],
		"path":      name,
		"kind":      "user",
		"full_path": name,
		"parent_id": nil,
		"web_url":   c.actor["web_url"],
	}
	return append([]object{own}, each(c.root.list(".groups"), func(group object) object {
		return group.only("id name path kind full_path parent_id avatar_url web_url")
	})...)
}

func below(items []object, pathKey string, group object) []object {
	return where(items, func(o object) bool { return strings.HasPrefix(o.str(pathKey), group.str("full_path")+"/") })
}

// allMembers returns the owner's members and those that it inherits.
func (c *call) allMembers() []object {
	members := slices.Clone(c.owner.list(".members"))
	path := c.owner.str("path_with_namespace") + c.owner.str("full_path")
	parents := where(
		c.root.list(".groups"),
		func(group object) bool { return strings.HasPrefix(path, group.str("full_path")+"/") },
	)
	for _, member := range gather(parents, ".members") {
		if find(members, "id", member.str("id")) == nil {
			members = append(members, member)
		}
	}
	return members
}

// projects returns those that the route covers: one, a group's, or all.
func (c *call) projects() []object {
	all := c.visible(c.root.list(".projects"))
	switch {
	case c.project != nil:
		return []object{c.project}
	case c.path("group") != "":
		return below(all, "path_with_namespace", must(c.root.list(".groups"), "id full_path", c.path("group"), "Group"))
	}
	return all
}

func (g *GitLab) projectRoutes() {
	g.collect(collection{
		noun:        "Project",
		keys:        "id path_with_namespace",
		unique:      "path_with_namespace",
		newestFirst: true,
		created:     newProject,
		fields: `{"name":"", "description":null, "visibility":"private", "default_branch":"main", "topics":[], "merge_method":"merge",
			"squash_option":"default_off", "only_allow_merge_if_pipeline_succeeds":false, "only_allow_merge_if_all_discussions_are_resolved":false,
			"remove_source_branch_after_merge":true, "issues_enabled":true, "merge_requests_enabled":true, "wiki_enabled":true, "jobs_enabled":true}`,
	}, "/projects")
	g.list(inGroup+"/projects", func(c *call) []object {
		return where(c.projects(), func(p object) bool {
			return c.params.is("include_subgroups") || p.obj("namespace").num("id") == c.owner.num("id")
		})
	})
	g.list("/users/{user}/projects", func(c *call) []object {
		return below(c.projects(), "path_with_namespace", object{"full_path": c.owner["username"]})
	})
	for verb, change := range map[string]object{"archive": {"archived": true}, "unarchive": {"archived": false}, "star": {"star_count": 1}, "unstar": {"star_count": 0}} {
		g.handle("POST "+inProject+"/"+verb, func(c *call) any { return c.project.set(change) })
	}
}

func newProject(c *call, project object) {
	name := cmp.Or(c.param("name"), c.param("path"))
	if name == "" {
		panic(invalid("name, path are missing, at least one parameter must be provided"))
	}
	namespace := must(c.namespaces(), "id", cmp.Or(c.param("namespace_id"), "1"), "Namespace")
	path := cmp.Or(c.param("path"), slug(strings.ToLower(name)))
	full := namespace.str("full_path") + "/" + path
	repo := &repository{branches: map[string]*commit{}}
	project.set(object{
		".repository":         repo,
		"name":                name,
		"path":                path,
		"path_with_namespace": full,
		"name_with_namespace": namespace.str("name") + " / " + name,
		"namespace":           namespace,
		"web_url":             URL + "/" + full,
		"http_url_to_repo":    URL + "/" + full + ".git",
		"ssh_url_to_repo":     "git@gitlab.example.com:" + full + ".git",
		"archived":            false,
		"star_count":          0,
		"forks_count":         0,
		"creator_id":          c.actor["id"],
		"last_activity_at":    c.timestamp(),
		"avatar_url":          nil,
		"permissions": object{
			"project_access": nil,
			"group_access":   object{"access_level": 50, "notification_level": 3},
		},
		"empty_repo":        live(func() any { return len(repo.branches) == 0 }),
		"open_issues_count": live(func() any { return len(having(project.list(".issues"), "state", "opened")) }),
	})
	if c.params.is("initialize_with_readme") {
		c.project = project
		c.push(
			project.str("default_branch"),
			c.newCommit("Initial commit", map[string]string{"README.md": "# " + name + "\n"}),
		)
	}
}

func slug(title string) string { return strings.Join(strings.Fields(title), "-") }

// link returns the address of a page of the route's project or group.
func (c *call) link(page ...any) string {
	owner := c.project
	if owner == nil {
		owner = c.owner
	}
	return cmp.Or(owner.str("web_url"), URL) + "/-/" + strings.Join(each(page, text), "/")
}
