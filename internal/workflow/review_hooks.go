package workflow

import (
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// reviewHooks are the workflows about merge requests and issues.
func reviewHooks() map[catalog.Hook]engine.Hook {
	return map[catalog.Hook]engine.Hook{
		"review_context": reviewContext,
		"place_comment":  placeComment,
		"submit_review":  submitReview,
		"merge":          merge,
		"inbox":          inbox,
	}
}
