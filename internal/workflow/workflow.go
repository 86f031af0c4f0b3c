// Package workflow does whole jobs in one call. Each is made of catalog actions
// that run through the engine, so policy holds for every step.
package workflow

import (
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// All returns the workflows under the names by which rows refer to them.
func All() map[catalog.Hook]engine.Hook {
	return map[catalog.Hook]engine.Hook{
		"job_trace":      trace,
		"find_pipeline":  findPipeline,
		"wait":           wait,
		"diagnose":       diagnose,
		"review_context": reviewContext,
		"place_comment":  placeComment,
		"submit_review":  submitReview,
		"merge":          merge,
		"edit_files":     editFiles,
		"release_notes":  releaseNotes,
		"bulk_update":    bulkUpdate,
		"inbox":          inbox,
	}
}
