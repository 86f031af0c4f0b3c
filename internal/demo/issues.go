package demo

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

const (
	inIssue = inProject + "/issues/{issue}"

	plannerRole = 15 // the lowest that may set labels and assignees
)

func (g *GitLab) issueRoutes() {
	g.collect(collection{
		noun:        "Issue",
		keys:        "iid",
		required:    "title",
		newestFirst: true,
		saved:       saveIssuable,
		fields: `{"title":"", "description":null, "confidential":false, "due_date":null, "issue_type":"issue",
			"discussion_locked":null, "weight":null}`,
		created: func(c *call, issue object) {
			c.newIssuable(issue, "Issue", "issues", "#")
			issue.set(object{"type": "ISSUE", "subscribed": false})
		},
	}, inProject+"/issues")
	for _, owner := range []string{"", inGroup, inProject} {
		g.handle("GET "+owner+"/issues_statistics", func(c *call) any {
			issues := c.filter(gather(c.projects(), ".issues"))
			open := len(having(issues, "state", "opened"))
			counts := object{"all": len(issues), "opened": open, "closed": len(issues) - open}
			return object{"statistics": object{"counts": counts}}
		})
	}
	g.list(inIssue+"/closed_by", func(c *call) []object {
		return where(c.project.list(".merge_requests"), func(mr object) bool { return closes(mr, c.owner) })
	})
	g.list(inIssue+"/related_merge_requests", func(c *call) []object {
		related := where(c.project.list(".merge_requests"), func(mr object) bool { return refersTo(mr, c.owner) })
		return each(related, detailed)
	})
	g.issuableLists("issues")
	g.issuableLists("merge_requests")
	g.issuableRoutes(inIssue)
	g.issuableRoutes(inMR)
}

// issuableLists serves the lists of issues or merge requests that span projects.
func (g *GitLab) issuableLists(table string) {
	all := func(c *call) []object { return newestFirst(gather(c.projects(), "."+table)) }
	g.list(inGroup+"/"+table, all)
	g.list("/"+table, func(c *call) []object {
		c.signedIn()
		c.params["scope"] = cmp.Or(c.param("scope"), "created_by_me")
		return all(c)
	})
	for _, owner := range []string{inProject, inGroup} {
		g.list(owner+"/milestones/{milestone}/"+table, func(c *call) []object {
			own := where(all(c), func(o object) bool { return o.obj("milestone").num("id") == c.owner.num("id") })
			if table == "issues" {
				return each(own, basicIssue)
			}
			return own
		})
	}
}

// issuableRoutes serves what an issue and a merge request both have.
func (g *GitLab) issuableRoutes(issuable string) {
	g.list(issuable+"/participants", func(c *call) []object {
		authors := each(append(notesOf(c.owner), c.owner), func(o object) object { return o.obj("author") })
		involved := slices.Concat(c.owner.list("assignees"), c.owner.list("reviewers"), authors)
		return where(c.root.list(".users"), func(user object) bool {
			return find(involved, "id", user.str("id")) != nil
		})
	})
	g.handle("GET "+issuable+"/time_stats", func(c *call) any { return c.owner["time_stats"] })
	g.handle("POST "+issuable+"/todo", func(c *call) any { return c.todo(c.actor, "marked", c.owner) })
	g.handle("POST "+issuable+"/subscribe", func(c *call) any { return subscribe(c.owner, true) })
	g.handle("POST "+issuable+"/unsubscribe", func(c *call) any { return subscribe(c.owner, false) })
	for _, kind := range []string{"label", "milestone", "state"} {
		table := "resource_" + kind + "_events"
		g.handle("GET "+issuable+"/"+table, func(c *call) any { return c.cut(c.owner.list("." + table)) })
		g.handle("GET "+issuable+"/"+table+"/{key}", func(c *call) any {
			return must(c.owner.list("."+table), "id", c.path("key"), "Event")
		})
	}
	g.collect(collection{
		noun:     "Award Emoji",
		required: "name",
		fields:   `{"name":""}`,
		created: func(c *call, award object) {
			for _, other := range having(c.owner.list(".award_emoji"), "name", award.str("name")) {
				if other.obj("user").num("id") == c.actor.num("id") { // lib/api/award_emoji.rb
					panic(refuse(http.StatusNotFound, "404 Award Emoji Name has already been taken Not Found"))
				}
			}
			award.set(object{"user": c.actor, "awardable_id": c.owner["id"], "awardable_type": c.owner[".type"]})
		},
	}, issuable+"/award_emoji")
}

// basicIssue is lib/api/entities/issue_basic.rb, which the lists that hang off other objects show.
func basicIssue(issue object) object { return issue.without("references subscribed") }

func subscribe(o object, subscribed bool) object {
	if o.str(".type") == "MergeRequest" {
		return detailed(o.set(object{".subscribed": subscribed}))
	}
	return o.set(object{"subscribed": subscribed})
}

func newestFirst(items []object) []object {
	items = reversed(items)
	slices.SortStableFunc(items, func(a, b object) int {
		return strings.Compare(b.str("created_at"), a.str("created_at"))
	})
	return items
}

func (c *call) nextIID(table string) int { return c.nextID(c.link(table)) }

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
		"references": object{"short": short, "relative": short, "full": c.project.str("path_with_namespace") + short},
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

// roleOf returns a user's highest access level in the route's project, or 0.
func (c *call) roleOf(user object) int {
	return find(c.membersOf(c.project), "id", user.str("id")).num("access_level")
}

func saveIssuable(c *call, o object) {
	// What a guest may not set is dropped without a word (filter_params in app/services/issuable_base_service.rb).
	role := c.roleOf(c.actor)
	if role > 0 && role < plannerRole {
		for name := range strings.FieldsSeq("milestone_id assignee_id assignee_ids labels add_labels remove_labels") {
			delete(c.params, name)
		}
	}
	if c.params.has("milestone_id") {
		c.setMilestone(o)
	}
	c.assign(o, "assignee", "assigned")
	c.setLabels(o)
	switch c.param("state_event") + " " + o.str("state") {
	case "close opened":
		c.close(o)
	case "reopen closed":
		o.set(object{"closed_at": nil, "closed_by": nil})
		c.setState(o, "opened", "reopened")
		c.event("reopened", o)
	}
}

func (c *call) setMilestone(o object) {
	owners := append(c.projects(), c.root.list(".groups")...)
	before := o.obj("milestone")
	after := find(gather(owners, ".milestones"), "id", c.param("milestone_id"))
	o["milestone"] = after
	switch {
	case after.num("id") == before.num("id"):
	case after == nil:
		c.resourceEvent(o, "milestone", object{"action": "remove", "milestone": before})
	default:
		c.resourceEvent(o, "milestone", object{"action": "add", "milestone": after})
	}
}

func (c *call) setLabels(o object) {
	before := o.strs("labels")
	labels := before
	if c.params.has("labels") {
		labels = c.params.strs("labels")
	}
	labels = where(slices.Concat(labels, c.params.strs("add_labels")), func(name string) bool {
		return !slices.Contains(c.params.strs("remove_labels"), name)
	})
	slices.Sort(labels)
	labels = slices.Compact(labels)
	o["labels"] = labels
	record := func(action string, names, except []string) {
		for _, name := range names {
			if !slices.Contains(except, name) {
				label := c.findOrCreateLabel(name).only("id name color description text_color")
				c.resourceEvent(o, "label", object{"action": action, "label": label})
			}
		}
	}
	record("add", labels, before)
	record("remove", before, labels)
}

// findOrCreateLabel does as GitLab, which creates any label that it does not know.
func (c *call) findOrCreateLabel(name string) object {
	known := find(c.labels(), "name", name)
	if known != nil {
		return known
	}
	label := object{"id": c.nextID("Label"), "name": name, "color": "#6699cc", "description": nil}
	return c.project.add(".labels", c.newLabel(label))
}

func (c *call) resourceEvent(o object, kind string, fields object) {
	o.add(".resource_"+kind+"_events", fields.set(object{
		"id":            c.nextID("Resource Event"),
		"user":          c.actor,
		"created_at":    c.timestamp(),
		"resource_type": o[".type"],
		"resource_id":   o["id"],
	}))
}

// setState records the change as a state event, for which GitLab writes no system note.
func (c *call) setState(o object, state, event string) {
	o.set(object{"state": state, "updated_at": c.timestamp()})
	c.resourceEvent(o, "state", object{"state": event})
}

func (c *call) close(o object) {
	o.set(object{"closed_at": c.timestamp(), "closed_by": c.actor})
	c.setState(o, "closed", "closed")
	c.event("closed", o)
}

// assign sets the assignees or reviewers, gives the new ones a to-do and returns them. Like GitLab, it drops unknown
// ids and whoever cannot read the object (filter_assignees in app/services/issuable_base_service.rb).
func (c *call) assign(o object, role, reason string) (added []object) {
	if !c.params.has(role+"_ids") && !c.params.has(role+"_id") {
		return nil
	}
	ids := append(c.params.strs(role+"_ids"), c.param(role+"_id"))
	users := where(c.root.list(".users"), func(user object) bool {
		return slices.Contains(ids, user.str("id")) && c.canRead(user, o)
	})
	for _, user := range users {
		if find(o.list(role+"s"), "id", user.str("id")) != nil {
			continue
		}
		added = append(added, user)
		if user.num("id") != c.actor.num("id") {
			c.todo(user, reason, o)
		}
	}
	o[role+"s"] = users
	return added
}

func (c *call) canRead(user, o object) bool {
	return c.project.str("visibility") != "private" || user.num("id") == o.obj("author").num("id") || c.roleOf(user) > 0
}
