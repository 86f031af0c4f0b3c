package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// findMilestone looks up the id that GitLab's routes want from the iid or title that people know.
func findMilestone(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	owner := "project"
	list := "project.milestone_list"
	if c.Args.Has("group_id") {
		owner = "group"
		list = "group.group_milestone_list"
	}
	filter := c.Args.Pick("project_id", "group_id")
	field := "iid"
	switch {
	case c.Args.Has("milestone_iid"):
		filter.Set("iids", []int{c.Args.Int("milestone_iid")})
	case c.Args.Has("milestone_title"):
		field = "title"
		filter.Set("title", c.Args.String("milestone_title"))
	case c.Args.Has("milestone_id"):
		return c.Send(ctx)
	default: // clear satisfies a row's anyOf, but names no milestone
		return nil, fmt.Errorf("%s: missing required: one of milestone_iid, milestone_title, milestone_id", c.Action.ID)
	}
	found, err := c.Get(ctx, list, filter)
	if err != nil {
		return nil, err
	}
	wanted := c.Args.String("milestone_" + field)
	milestones := found.Array()
	i := slices.IndexFunc(milestones,
		func(milestone gjson.Result) bool { return milestone.Get(field).String() == wanted })
	if i < 0 {
		return nil, fmt.Errorf("%s: this %s has no milestone of its own with the %s %s; "+
			"%s with include_ancestors shows its own and those of the groups above",
			c.Action.ID, owner, field, spelling.Quote(wanted), list)
	}
	for _, other := range [...]string{"id", "title"} {
		name := "milestone_" + other
		if c.Args.Has(name) && !strings.EqualFold(c.Args.String(name), milestones[i].Get(other).String()) {
			return nil, fmt.Errorf("%s: milestone_%s and %s name different milestones; give only one",
				c.Action.ID, field, name)
		}
	}
	c.Args.Set("milestone_id", milestones[i].Get("id").Int())
	return c.Send(ctx)
}
