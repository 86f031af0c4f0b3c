package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// offsetCursor begins the cursors of pages that came from REST; GitLab's own are base64.
const offsetCursor = "offset:"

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
	after := c.Args.String("after")
	if !strings.HasPrefix(after, offsetCursor) {
		reply, err := c.Send(ctx)
		if !errors.Is(err, engine.ErrNotInSchema) {
			return reply, err
		}
	}
	offset, err := strconv.ParseUint(strings.TrimPrefix(after, offsetCursor), 10, 31)
	if after != "" && err != nil {
		return nil, errors.New(
			"after is not a cursor of this list: repeat the filters that gave it, or start again without it",
		)
	}
	return listGroupsByREST(ctx, c, int(offset))
}

// listGroupsByREST serves an instance whose GraphQL lacks one of the filters.
func listGroupsByREST(ctx context.Context, c *engine.Call, offset int) (*engine.Reply, error) {
	size := cmp.Or(c.Args.Int("first"), 20)
	step := "group.rest_groups"
	if c.Args.Has("include_subgroups") {
		step = "group.rest_descendants"
	}
	args := c.Args.Pick("search", "visibility", "top_level_only").
		With("all_available", c.Args.Has("parent_id")).
		With("per_page", size).
		With("page", offset/size+1)
	if c.Args.Has("parent_id") {
		args["group_id"] = c.Args["parent_id"]
	}
	page, err := c.Do(ctx, step, args)
	if err != nil {
		return nil, err
	}
	var groups []gjson.Result
	for i, group := range page.JSON.Array() {
		// The older routes ignore visibility, and the page's size may have changed since the cursor was made.
		if i >= offset%size &&
			(!c.Args.Has("visibility") || group.Get("visibility").Str == c.Args.String("visibility")) {
			groups = append(groups, group)
		}
	}
	paging := &render.Paging{Cursor: true}
	if page.Paging.Next != nil {
		paging.EndCursor = fmt.Sprint(offsetCursor, (offset/size+1)*size)
		paging.Next = jsonobj.Object{}.With("after", paging.EndCursor)
	}
	return &engine.Reply{Status: page.Status, JSON: jsonobj.List(groups), Paging: paging}, nil
}
