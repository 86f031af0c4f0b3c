package engine

import (
	"context"

	"github.com/gitlab-mcp/gitlab-mcp/internal/account"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// AssumeDotCom lets a test reach the actions of GitLab.com on loopback.
func (s *Session) AssumeDotCom() {
	s.account = account.NewProber(s.client, gitlab.StaticToken(s.client.Secret()), true, s.engine.rules.Tier)
	s.account.Profile(context.Background())
}
