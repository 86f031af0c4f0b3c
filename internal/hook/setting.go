package hook

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// variableScope takes environment_scope where GitLab wants filter[environment_scope].
func variableScope(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if c.Args.Has("environment_scope") {
		c.Args.Set("filter", c.Args.Pick("environment_scope").JSON())
	}
	return c.Send(ctx)
}

// groupVariableScope serves a GitLab that ignores the filter and takes any variable with the key. That is the right
// one if no other has the key.
func groupVariableScope(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	const filtersSince = "16.9"
	wanted := c.Args.Get("filter").Get("environment_scope")
	if !wanted.Exists() || c.Profile(ctx).AtLeast(filtersSince) {
		return c.Send(ctx)
	}
	byKey, err := engine.Once(c, "variables of "+c.Args.String("group_id"), func() (map[string][]string, error) {
		return scopesByKey(ctx, c)
	})
	if err != nil {
		return nil, err
	}
	scopes := byKey[c.Args.String("key")]
	switch {
	case !slices.Contains(scopes, wanted.Str):
		return nil, fmt.Errorf("%s: the group has no variable with that key for the environment %q",
			c.Action.ID, wanted.Str)
	case len(scopes) > 1:
		return nil, fmt.Errorf("%s: several variables have that key, and choosing among them needs GitLab %s or "+
			"later. Nothing was changed; use the group's CI/CD settings in GitLab", c.Action.ID, filtersSince)
	}
	delete(c.Args, "filter")
	return c.Send(ctx)
}

// scopesByKey returns the environments for which the call's group has each of its variables.
func scopesByKey(ctx context.Context, c *engine.Call) (map[string][]string, error) {
	scopes := map[string][]string{}
	for variable, err := range c.Items(ctx, "ci_variable.group_list", c.Args.Pick("group_id")) {
		if err != nil {
			return nil, err
		}
		key := strings.Clone(variable.Get("key").Str)
		scopes[key] = append(scopes[key], strings.Clone(variable.Get("environment_scope").Str))
	}
	return scopes, nil
}

// changedSettings shows the settings that were given, out of the hundreds that GitLab answers with.
func changedSettings(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err == nil {
		names := slices.Concat([]string{"id"}, slices.Sorted(maps.Keys(c.Args)), c.Args.Strings("clear"))
		reply.View = &catalog.View{Name: "settings", Row: strings.Join(names, " ")}
	}
	return reply, err
}
