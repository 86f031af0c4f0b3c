package hook

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

func listGroups(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	deep := c.Args.Bool("include_subgroups")
	if !c.Args.Has("parent_id") {
		// Whoever searches by name rarely knows how deep the group lies.
		deep = deep || c.Args.Has("search") && !c.Args.Has("include_subgroups")
		c.Args.Set("top_level_only", !deep)
		c.Args.Set("all_available", false) // else every public group of the instance
	}
	if !deep || !c.Args.Has("parent_id") {
		delete(c.Args, "include_subgroups")
	}
	if !strings.HasPrefix(c.Args.String("after"), offsetCursor) {
		reply, err := c.Send(ctx)
		if !errors.Is(err, engine.ErrNotInSchema) {
			return reply, err
		}
	}
	return listGroupsByREST(ctx, c)
}

// listGroupsByREST serves an instance whose GraphQL lacks one of the filters.
func listGroupsByREST(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	page, err := offsetPageOf(c.Args)
	if err != nil {
		return nil, err
	}
	step := "group.rest_groups"
	if c.Args.Has("include_subgroups") {
		step = "group.rest_descendants"
	}
	args := c.Args.Pick("search", "visibility", "top_level_only")
	args.Set("all_available", c.Args.Has("parent_id"))
	args.Set("per_page", page.size)
	args.Set("page", page.number())
	if c.Args.Has("parent_id") {
		args["group_id"] = c.Args["parent_id"]
	}
	reply, err := c.Do(ctx, step, args)
	if err != nil {
		return nil, err
	}
	reply = page.withCursor(reply)
	visibility := c.Args.String("visibility")
	if visibility != "" { // the older routes ignore it
		reply.JSON = jsonobj.List(slices.DeleteFunc(reply.JSON.Array(), func(group gjson.Result) bool {
			return group.Get("visibility").Str != visibility
		}))
	}
	return reply, nil
}
