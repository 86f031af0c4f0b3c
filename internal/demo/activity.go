package demo

import (
	"cmp"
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
	todo := object{
		"id":          c.nextID("Todo"),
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
	}
	if c.generating { // the inbox stays the small sample's
		return todo
	}
	return user.add(".todos", todo)
}

func (g *GitLab) activityRoutes() {
	g.list("/events", func(c *call) []object { return c.events(c.signedIn()) })
	g.list("/users/{user}/events", func(c *call) []object { return c.events(c.owner) })
	g.list(inProject+"/events", func(c *call) []object { return c.events(nil) })
	g.list("/todos", todos)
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

// events returns those of one author or, for nil, of all.
func (c *call) events(author object) []object {
	kind := strings.ReplaceAll(c.param("target_type"), "_", "")
	shownAs := map[string]string{"created": "opened", "merged": "accepted"}
	action := cmp.Or(shownAs[c.param("action")], c.param("action"))
	return newestFirst(where(gather(c.projects(), ".events"), func(event object) bool {
		return (author == nil || event.num("author_id") == author.num("id")) &&
			(kind == "" || strings.EqualFold(event.str("target_type"), kind)) &&
			strings.HasPrefix(event.str("action_name"), action)
	}))
}

func todos(c *call) []object {
	c.params["state"] = cmp.Or(c.param("state"), "pending")
	fits := func(param, value string) bool { return c.param(param) == "" || c.param(param) == value }
	return where(reversed(c.signedIn().list(".todos")), func(todo object) bool {
		return fits("action", todo.str("action_name")) &&
			fits("type", todo.str("target_type")) &&
			fits("project_id", todo.obj("project").str("id"))
	})
}
