package workflow

import (
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// ciHooks are the workflows about pipelines and jobs.
func ciHooks() map[catalog.Hook]engine.Hook {
	return map[catalog.Hook]engine.Hook{
		"job_trace":     trace,
		"find_pipeline": findPipeline,
		"wait":          wait,
		"diagnose":      diagnose,
	}
}
