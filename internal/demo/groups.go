package demo

import (
	"net/http"
	"slices"
	"strings"
)

func (g *GitLab) groupRoutes() {
	g.collect(collection{
		noun:     "Group",
		keys:     "id full_path",
		unique:   "full_path",
		required: "name path",
		lacks:    "updated_at",
		fields: `{"name":"", "description":"", "visibility":"private", "archived":false,
			"request_access_enabled":true, "project_creation_level":"developer"}`,
		created: newGroup,
		deleted: func(c *call, group object) any {
			for _, project := range below(c.root.list(".projects"), "path_with_namespace", group) {
				c.root.drop(".projects", project)
			}
			for _, subgroup := range below(c.root.list(".groups"), "full_path", group) {
				c.root.drop(".groups", subgroup)
			}
			return c.accepted()
		},
	}, "/groups")
	g.list(inGroup+"/subgroups", func(c *call) []object {
		return having(c.root.list(".groups"), "parent_id", c.owner.str("id"))
	})
	g.list(inGroup+"/descendant_groups", func(c *call) []object {
		return below(c.root.list(".groups"), "full_path", c.owner)
	})
	g.list("/namespaces", (*call).namespaces)
	g.handle("GET /namespaces/{key}", func(c *call) any {
		return must(c.namespaces(), "id full_path", c.path("key"), "Namespace")
	})
}

func newGroup(c *call, group object) {
	path := c.param("path")
	name := c.param("name")
	group.set(object{"path": path, "parent_id": nil, "avatar_url": nil})
	if c.param("parent_id") != "" {
		parent := must(c.root.list(".groups"), "id", c.param("parent_id"), "Group")
		path = parent.str("full_path") + "/" + path
		name = parent.str("full_name") + " / " + name
		group["parent_id"] = parent["id"]
	}
	group.set(object{"full_path": path, "full_name": name, "web_url": URL + "/groups/" + path})
	group.add(".members", c.newMember(c.actor, ownerAccess))
}

// accepted is the answer to deleting a group or project, which GitLab does in the background.
func (c *call) accepted() object {
	c.status = http.StatusAccepted
	return object{"message": "202 Accepted"}
}

// namespaces returns the caller's own namespace, then the groups.
func (c *call) namespaces() []object {
	username := c.signedIn()["username"]
	namespaces := []object{{
		"id":        c.actor["id"],
		"name":      c.actor["name"],
		"path":      username,
		"kind":      "user",
		"full_path": username,
		"parent_id": nil,
		"web_url":   c.actor["web_url"],
	}}
	for _, group := range c.visible(c.root.list(".groups")) {
		namespace := group.only("id name path full_path parent_id avatar_url web_url")
		namespaces = append(namespaces, namespace.set(object{"kind": "group"}))
	}
	return namespaces
}

// below keeps the items that lie in a group or its subgroups.
func below(items []object, pathKey string, group object) []object {
	prefix := group.str("full_path") + "/"
	return where(items, func(o object) bool { return strings.HasPrefix(o.str(pathKey), prefix) })
}

// ancestors returns the groups above a project or group, nearest first.
func (g *GitLab) ancestors(o object) []object {
	path := o.str("path_with_namespace") + o.str("full_path")
	above := where(g.root.list(".groups"), func(group object) bool {
		return strings.HasPrefix(path, group.str("full_path")+"/")
	})
	slices.Reverse(above)
	return above
}
