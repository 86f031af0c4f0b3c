// Package hook holds the special cases that rows name: what one route needs beyond its row.
package hook

import (
	"maps"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

type table = map[catalog.Hook]engine.Hook

// All returns every hook by the name that rows use.
func All() map[catalog.Hook]engine.Hook {
	all := table{}
	for _, topic := range []table{
		graphQLHooks(),
		interactiveHooks(),
		milestoneHooks(),
		// one table for each file
		registryHooks(),
		settingHooks(),
		fileHooks(), instanceHooks(), pipelineHooks(), reviewHooks(), submoduleHooks(),
	} {
		maps.Copy(all, topic)
	}
	return all
}
