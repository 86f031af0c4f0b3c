package demo

import (
	"cmp"
	"slices"
	"strings"
)

const inIssue = inProject + "/issues/{issue}"

func (g *GitLab) issueRoutes() {
	g.collect(collection{
		noun:        "Issue",
		keys:        "iid",
		required:    "title",
		newestFirst: true,
		saved:       saveIssuable,
		fields:      `{"title":"", "description":null, "confidential":false, "due_date":null, "issue_type":"issue", "discussion_locked":null}`,
		created: func(c *call, issue object) {
			c.newIssuable(issue, "Issue", "issues", "#")
			issue["type"] = "ISSUE"
		},
	}, inProject+"/issues")
	for _, table := range []string{"issues", "merge_requests"} {
		all := func(c *call) []object { return newestFirst(gather(c.projects(), "."+table)) }
		g.list(inGroup+"/"+table, all)
		g.list("/"+table, func(c *call) []object {
			c.signedIn()
			c.params["scope"] = cmp.Or(c.param("scope"), "created_by_me")
			return all(c)
		})
		for _, owner := range []string{inProject, inGroup} {
			g.list(owner+"/milestones/{milestone}/"+table, func(c *call) []object {
				return where(all(c), func(o object) bool { return o.obj("milestone").num("id") == c.owner.num("id") })
			})
		}
	}
	for _, owner := range []string{"", inGroup, inProject} {
		g.handle("GET "+owner+"/issues_statistics", func(c *call) any {
			issues := c.filter(gather(c.projects(), ".issues"))
			open := len(having(issues, "state", "opened"))
			return object{
				"statistics": object{
					"counts": object{"all": len(issues), "opened": open, "closed": len(issues) - open},
				},
			}
		})
	}
	for _, route := range []string{"/closed_by", "/related_merge_requests"} {
		g.list(inIssue+route, func(c *call) []object {
			return where(c.project.list(".merge_requests"), func(mr object) bool { return closes(mr, c.owner) })
		})
	}
	for _, issuable := range []string{inIssue, inMR} {
		g.list(issuable+"/participants", func(c *call) []object {
			involved := slices.Concat(c.owner.list("assignees"), c.owner.list("reviewers"),
				each(append(notesOf(c.owner), c.owner), func(o object) object { return o.obj("author") }))
			return where(
				c.root.list(".users"),
				func(user object) bool { return find(involved, "id", user.str("id")) != nil },
			)
		})
		g.handle("GET "+issuable+"/time_stats", func(c *call) any { return c.owner["time_stats"] })
		g.handle("POST "+issuable+"/todo", func(c *call) any { return c.todo(c.actor, "marked", c.owner) })
		for _, verb := range []string{"subscribe", "unsubscribe"} {
			g.handle(
				"POST "+issuable+"/"+verb,
				func(c *call) any { return c.owner.set(object{"subscribed": verb == "subscribe"}) },
			)
		}
		g.collect(collection{
			noun: "Award Emoji", required: "name", fields: `{"name":""}`,
			created: func(c *call, award object) {
				award.set(object{"user": c.actor, "awardable_id": c.owner["id"], "awardable_type": c.owner[".type"]})
			},
		}, issuable+"/award_emoji")
	}
}

func newestFirst(items []object) []object {
	items = reversed(items)
	slices.SortStableFunc(
		items,
		func(a, b object) int { return strings.Compare(b.str("created_at"), a.str("created_at")) },
	)
	return items
}

func (c *call) nextIID(table string) int {
	return c.nextID(c.link(table))
}

// newIssuable adds the fields that issues and merge requests share.
func (c *call) newIssuable(o object, kind, page, sigil string) {
	iid := c.nextIID(page)
	short := sigil + text(iid)
	o.set(object{
		".type":      kind,
		"iid":        iid,
		"project_id": c.project["id"],
		"state":      "opened",
		"author":     c.actor,
		"web_url":    c.link(page, iid),
		"labels":     []string{},
		"assignees":  []object{},
		"milestone":  nil,
		"closed_at":  nil,
		"closed_by":  nil,
		"downvotes":  0,
		"subscribed": false,
		"references": object{
			"short":    short,
			"relative": short,
			"full":     c.project.str("path_with_namespace") + short,
		},
		"time_stats": object{
			"time_estimate":          0,
			"total_time_spent":       0,
			"human_time_estimate":    nil,
			"human_total_time_spent": nil,
		},
		"assignee":         live(func() any { return first(o.list("assignees")) }),
		"upvotes":          live(func() any { return len(having(o.list(".award_emoji"), "name", "thumbsup")) }),
		"user_notes_count": live(func() any { return len(having(notesOf(o), "system", "false")) }),
	})
	c.event("opened", o)
}

func saveIssuable(c *call, o object) {
	if c.params.has("milestone_id") {
		o["milestone"] = find(
			gather(append(c.projects(), c.root.list(".groups")...), ".milestones"),
			"id",
			c.param("milestone_id"),
		)
	}
	c.assign(o, "assignee", "assigned")
	labels := o.strs("labels")
	if c.params.has("labels") {
		labels = c.params.strs("labels")
	}
	labels = where(slices.Concat(labels, c.params.strs("add_labels")), func(name string) bool {
		return !slices.Contains(c.params.strs("remove_labels"), name)
	})
	slices.Sort(labels)
	o["labels"] = slices.Compact(labels)
	for _, name := range o.strs("labels") {
		if find(c.labels(), "name", name) == nil { // GitLab creates any label that it does not know
			c.project.add(
				".labels",
				c.newLabel(object{"id": c.nextID("Label"), "name": name, "color": "#6699cc", "description": nil}),
			)
		}
	}
	switch event := c.param("state_event"); {
	case event == "close" && o.str("state") == "opened":
		c.close(o)
	case event == "reopen" && o.str("state") == "closed":
		o.set(object{"state": "opened", "closed_at": nil, "closed_by": nil})
		c.event("reopened", o)
	}
}

func (c *call) close(o object) {
	o.set(object{"state": "closed", "closed_at": c.timestamp(), "updated_at": c.timestamp(), "closed_by": c.actor})
	c.event("closed", o)
}

// assign sets the assignees or reviewers, and gives the new ones a to-do. Like GitLab, it ignores unknown ids.
func (c *call) assign(o object, role, reason string) {
	if !c.params.has(role+"_ids") && !c.params.has(role+"_id") {
		return
	}
	ids := append(c.params.strs(role+"_ids"), c.param(role+"_id"))
	users := where(c.root.list(".users"), func(user object) bool { return slices.Contains(ids, user.str("id")) })
	for _, user := range users {
		if user.num("id") != c.actor.num("id") && find(o.list(role+"s"), "id", user.str("id")) == nil {
			c.todo(user, reason, o)
		}
	}
	o[role+"s"] = users
}
