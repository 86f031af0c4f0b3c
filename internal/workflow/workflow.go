// Package workflow holds the actions that are made of several others. Each
// step goes through the engine, so policy holds for it.
package workflow

import (
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// All returns every workflow by the name that its row uses.
func All() map[catalog.Hook]engine.Hook {
	return map[catalog.Hook]engine.Hook{}
}
