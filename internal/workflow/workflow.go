// Package workflow does whole jobs in one call. Each is made of catalog actions
// that run through the engine, so policy holds for every step.
package workflow

import (
	"maps"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// All returns the workflows under the names by which rows refer to them.
func All() map[catalog.Hook]engine.Hook {
	all := map[catalog.Hook]engine.Hook{"bulk_update": bulkUpdate}
	maps.Copy(all, ciHooks())
	maps.Copy(all, reviewHooks())
	maps.Copy(all, codeHooks())
	return all
}
