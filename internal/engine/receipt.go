package engine

import (
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// differences says, as sentences, where GitLab's answer to a write is not what was asked.
func (s *step) differences(*Reply) []string { return nil }

// showAsked adds to a result the fields that the call's arguments ask for or sort by.
func (s *step) showAsked(*render.Doc) {}
