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
		lacks:     "created_at updated_at",
		fields:    `{"name":"", "color":"", "description":null}`,
		inherited: true,
		created:   func(c *call, label object) { c.newLabel(label) },
		saved:     saveLabel,
		listed:    (*call).labels,
		inList: func(c *call, label object) object {
			if c.params.is("with_counts") {
				return label
			}
			return label.without("open_issues_count closed_issues_count open_merge_requests_count")
		},
	}, inProject+"/labels", inGroup+"/labels")
	g.collect(collection{
		noun:     "Milestone",
		unique:   "title",
		required: "title",
		fields:   `{"title":"", "description":null, "due_date":null, "start_date":null}`,
		created:  newMilestone,
		saved:    saveMilestone,
		listed:   listedMilestones,
	}, inProject+"/milestones", inGroup+"/milestones")
}

// labels returns those of the route's project or group, and of the groups above it.
func (c *call) labels() []object {
	owner := c.project
	if owner == nil {
		owner = c.owner
	}
	return slices.Concat(owner.list(".labels"), gather(c.ancestors(owner), ".labels"))
}

func (c *call) newLabel(label object) object {
	count := func(table, state string) live {
		return func() any {
			return len(where(having(gather(c.projects(), table), "state", state), func(o object) bool {
				return slices.Contains(o.strs("labels"), label.str("name"))
			}))
		}
	}
	if c.project != nil {
		label.set(object{"is_project_label": true, "priority": nil})
	}
	return label.set(object{
		"text_color":                "#FFFFFF",
		"subscribed":                false,
		"open_issues_count":         count(".issues", "opened"),
		"closed_issues_count":       count(".issues", "closed"),
		"open_merge_requests_count": count(".merge_requests", "opened"),
	})
}

func saveLabel(c *call, label object) {
	label["name"] = cmp.Or(c.param("new_name"), label.str("name"))
	if c.project != nil && c.params.has("priority") {
		label["priority"] = c.params["priority"]
	}
}

func newMilestone(c *call, milestone object) {
	ownerKey := "project_id"
	if c.project == nil {
		ownerKey = "group_id"
	}
	iid := c.nextIID("milestones")
	milestone.set(object{
		"iid":     iid,
		ownerKey:  c.owner["id"],
		"state":   "active",
		"web_url": c.link("milestones", iid),
		"expired": live(func() any {
			due := milestone.str("due_date")
			return due != "" && due < date(c.now)
		}),
	})
}

func saveMilestone(c *call, milestone object) {
	switch c.param("state_event") {
	case "close":
		milestone["state"] = "closed"
	case "activate":
		milestone["state"] = "active"
	}
}

// listedMilestones has those of the groups above only on request, under either of two names that exclude each
// other. It then ignores iids. See lib/api/milestone_responses.rb.
func listedMilestones(c *call) []object {
	if c.params.has("include_ancestors") && c.params.has("include_parent_milestones") {
		panic(invalid("include_parent_milestones, include_ancestors are mutually exclusive"))
	}
	milestones := reversed(c.owner.list(".milestones"))
	if !c.params.is("include_ancestors") && !c.params.is("include_parent_milestones") {
		return milestones
	}
	delete(c.params, "iids")
	return append(milestones, reversed(gather(c.ancestors(c.owner), ".milestones"))...)
}
