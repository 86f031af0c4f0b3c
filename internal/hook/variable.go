package hook

import (
	"context"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

func variableHooks() table { return table{"variable_scope": variableScope} }

// variableScope takes environment_scope where GitLab wants filter[environment_scope].
func variableScope(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if c.Args.Has("environment_scope") {
		c.Args.Set("filter", c.Args.Pick("environment_scope").JSON())
	}
	return c.Send(ctx)
}
