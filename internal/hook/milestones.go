package hook

import (
	"context"
	"fmt"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// findMilestone looks up the id that GitLab's routes want from the iid or title that people know.
func findMilestone(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	list, filter := "project.milestone_list", c.Args.Pick("project_id", "group_id")
	if c.Action.Domain == "group" {
		list = "group.group_milestone_list"
	}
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
	found, err := c.Do(ctx, list, filter)
	if err != nil {
		return nil, err
	}
	wanted := c.Args.String("milestone_" + field)
	for _, milestone := range found.JSON.Array() {
		if milestone.Get(field).String() != wanted {
			continue
		}
		for _, other := range [...]string{"id", "title"} {
			if name := "milestone_" + other; c.Args.Has(name) &&
				!strings.EqualFold(c.Args.String(name), milestone.Get(other).String()) {
				return nil, fmt.Errorf(
					"%s: milestone_%s and %s name different milestones; give only one",
					c.Action.ID,
					field,
					name,
				)
			}
		}
		c.Args.Set("milestone_id", milestone.Get("id").Int())
		return c.Send(ctx)
	}
	return nil, fmt.Errorf(
		"%s: this %s has no milestone of its own with the %s %s; %s with include_ancestors shows its own and those of the groups above",
		c.Action.ID,
		c.Action.Domain,
		field,
		spelling.Quote(wanted),
		list,
	)
}
