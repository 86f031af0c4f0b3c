package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// GraphQL finds an object by its id alone, so a call that also names a
// namespace could pass the allow-list with one and change another.

// listedIn sends the call only if the namespace, where one is given, lists the object.
func listedIn(list, namespace, id string) engine.Hook {
	return func(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
		if !c.Args.Has(namespace) {
			return c.Send(ctx)
		}
		for item, err := range c.Items(ctx, list, c.Args.Pick(namespace)) {
			if err != nil {
				return nil, err
			}
			if hasID(item, c.Args.String(id)) {
				return c.Send(ctx)
			}
		}
		return nil, fmt.Errorf("%s has no %s %s; %s shows what it has", c.Args[namespace], id, c.Args[id], list)
	}
}

func holds(list gjson.Result, id string) bool {
	return slices.ContainsFunc(list.Array(), func(item gjson.Result) bool { return hasID(item, id) })
}

func hasID(item gjson.Result, id string) bool {
	return bind.GlobalID("", item.Get("id").String()) == bind.GlobalID("", id)
}

func categoryOfGroup(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	group, err := c.Do(ctx, "security_category.owner", c.Args.Pick("group_id"))
	switch {
	case err != nil:
		return nil, err
	case group.JSON.Get("parent.id").Exists():
		return nil, errors.New("security categories belong to a top-level group; give that as group_id")
	case c.Args.Has("category_id") && !holds(group.JSON.Get("security_categories"), c.Args.String("category_id")):
		return nil, fmt.Errorf("that group has no category %s; security_category.list shows those it has",
			c.Args["category_id"])
	}
	return c.Send(ctx)
}

// attributeTargets joins projects and groups in the one list that GitLab takes.
func attributeTargets(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var targets []string
	for _, id := range c.Args.Strings("project_ids") {
		targets = append(targets, bind.GlobalID("Project", id))
	}
	for _, id := range c.Args.Strings("group_ids") {
		targets = append(targets, bind.GlobalID("Group", id))
	}
	c.Args.Set("target_gids", targets)
	return c.Send(ctx)
}
