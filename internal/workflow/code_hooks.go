package workflow

import (
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// codeHooks are the workflows about a repository's files and history.
func codeHooks() map[catalog.Hook]engine.Hook {
	return map[catalog.Hook]engine.Hook{
		"edit_files":    editFiles,
		"release_notes": releaseNotes,
	}
}
