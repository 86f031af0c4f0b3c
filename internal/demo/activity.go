package demo

import (
	"cmp"
	"slices"
	"strings"
)

// event records what the caller did to a target, which may be nil.
func (c *call) event(action string, target object) object {
	c.project["last_activity_at"] = c.timestamp()
	return c.project.add(".events", object{
		"id":              c.nextID("Event"),
		"project_id":      c.project["id"],
		"action_name":     action,
		"created_at":      c.timestamp(),
		"target_id":       target["id"],
		"target_iid":      target["iid"],
		"target_type":     target[".type"],
		"target_title":    target["title"],
		"author":          c.actor,
		"author_id":       c.actor["id"],
		"author_username": c.actor["username"],
	})
}

func (c *call) todo(user object, reason string, target object) object {
	return user.add(".todos", object{
		"id": c.nextID(
			"Todo",
		),
		"state":       "pending",
		"action_name": reason,
		"author":      c.actor,
		"created_at":  c.timestamp(),
		"updated_at":  c.timestamp(),
		"project":     c.project.only("id name name_with_namespace path path_with_namespace"),
		"body":        target["title"],
		"target_type": target[".type"],
		"target":      target,
		"target_url":  target["web_url"],
	})
}

func (g *GitLab) activityRoutes() {
	events := func(c *call, author object) []object {
		kind := strings.ReplaceAll(c.param("target_type"), "_", "")
		action := cmp.Or(
			map[string]string{"created": "opened", "merged": "accepted"}[c.param("action")],
			c.param("action"),
		)
		return where(newestFirst(gather(c.projects(), ".events")), func(e object) bool {
			return (author == nil || e.num("author_id") == author.num("id")) &&
				(kind == "" || strings.EqualFold(e.str("target_type"), kind)) && strings.HasPrefix(e.str("action_name"), action)
		})
	}
	g.list("/events", func(c *call) []object { return events(c, c.signedIn()) })
	g.list("/users/{user}/events", func(c *call) []object { return events(c, c.owner) })
	g.list(inProject+"/events", func(c *call) []object { return events(c, nil) })

	g.list("/todos", func(c *call) []object {
		c.params["state"] = cmp.Or(c.param("state"), "pending")
		return where(reversed(c.signedIn().list(".todos")), func(todo object) bool {
			return slices.Contains([]string{"", todo.str("action_name")}, c.param("action")) &&
				slices.Contains([]string{"", todo.str("target_type")}, c.param("type")) &&
				slices.Contains([]string{"", todo.obj("project").str("id")}, c.param("project_id"))
		})
	})
	g.handle("POST /todos/{key}/mark_as_done", func(c *call) any {
		return must(c.actor.list(".todos"), "id", c.path("key"), "Todo").set(object{"state": "done"})
	})
	g.handle("POST /todos/mark_as_done", func(c *call) any {
		for _, todo := range c.actor.list(".todos") {
			todo["state"] = "done"
		}
		return nil
	})
}
