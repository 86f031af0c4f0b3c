package hook

import (
	"context"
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

// changedSettings shows the settings that were given, out of the hundreds that GitLab answers with.
func changedSettings(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err == nil {
		names := slices.Concat([]string{"id"}, slices.Sorted(maps.Keys(c.Args)), c.Args.Strings("clear"))
		reply.View = &catalog.View{Name: "settings", Row: strings.Join(names, " ")}
	}
	return reply, err
}
