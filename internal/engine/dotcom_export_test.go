//go:build soak

package engine

import (
	"context"

	"github.com/gitlab-mcp/gitlab-mcp/internal/account"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// AssumeDotCom lets a test reach the actions of GitLab.com on loopback.
// It has a build tag because a test file in this package makes every package above it compile twice.
func (s *Session) AssumeDotCom() {
	s.account = account.NewProber(s.client, gitlab.StaticToken(s.client.Secret()), true, s.engine.rules.Tier)
	s.account.Profile(context.Background())
}
