package demo

import (
	"cmp"
	"slices"
)

func (g *GitLab) planningRoutes() {
	g.collect(collection{
		noun:      "Label",
		keys:      "id name",
		unique:    "name",
		required:  "name color",
		fields:    `{"name":"", "color":"", "description":null, "priority":null}`,
		created:   func(c *call, label object) { c.newLabel(label) },
		saved:     func(c *call, label object) { label["name"] = cmp.Or(c.param("new_name"), label.str("name")) },
		listed:    (*call).labels,
		inherited: true,
	}, inProject+"/labels", inGroup+"/labels")
	g.collect(collection{
		noun:        "Milestone",
		unique:      "title",
		required:    "title",
		newestFirst: true,
		fields:      `{"title":"", "description":null, "due_date":null, "start_date":null}`,
		created: func(c *call, milestone object) {
			iid, owner := c.nextIID("milestones"), "project_id"
			if c.project == nil {
				owner = "group_id"
			}
			milestone.set(
				object{
					"iid":     iid,
					owner:     c.owner["id"],
					"state":   "active",
					"expired": false,
					"web_url": c.link("milestones", iid),
				},
			)
		},
		saved: func(c *call, milestone object) {
			milestone["state"] = cmp.Or(
				map[string]string{"close": "closed", "activate": "active"}[c.param("state_event")],
				milestone.str("state"),
			)
		},
	}, inProject+"/milestones", inGroup+"/milestones")
}

// labels returns the owner's labels and, for a project, its group's.
func (c *call) labels() []object {
	group := find(c.root.list(".groups"), "id", c.project.obj("namespace").str("id"))
	return slices.Concat(c.owner.list(".labels"), group.list(".labels"))
}

func (c *call) newLabel(label object) object {
	count := func(table, state string) live {
		return func() any {
			return len(where(having(gather(c.projects(), table), "state", state), func(o object) bool {
				return slices.Contains(o.strs("labels"), label.str("name"))
			}))
		}
	}
	return label.set(object{
		"text_color":        "#FFFFFF",
		"subscribed":        false,
		"is_project_label":  c.project != nil,
		"open_issues_count": count(".issues", "opened"),
		"closed_issues_count": count(
			".issues",
			"closed",
		),
		"open_merge_requests_count": count(".merge_requests", "opened"),
	})
}
