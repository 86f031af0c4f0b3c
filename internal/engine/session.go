package engine

import (
	"context"

	"github.com/gitlab-mcp/gitlab-mcp/internal/account"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// Session is the engine as one credential uses it.
type Session struct {
	engine  *Engine
	client  *gitlab.Client
	account *account.Prober
	labels  *knownLabels
}

// Session returns a session for the credential; nil is anonymous. It does no I/O.
func (e *Engine) Session(tokens gitlab.TokenSource) *Session {
	client := e.instance.Client(tokens)
	prober := account.NewProber(client, tokens, e.instance.IsDotCom(), e.rules.Tier)
	return &Session{engine: e, client: client, account: prober, labels: &knownLabels{}}
}

// Engine returns the engine that the session belongs to.
func (s *Session) Engine() *Engine { return s.engine }

// Probe starts detecting tier and scopes, unless that has been done.
func (s *Session) Probe() { s.account.Start() }

// Profile waits a bounded time for the probes, and returns what is known by then.
func (s *Session) Profile(ctx context.Context) account.Profile { return s.account.Profile(ctx) }

// Assumed never waits: what the probes have not answered yet is taken to be allowed.
func (s *Session) Assumed() policy.Caller { return s.account.Known().Caller }
