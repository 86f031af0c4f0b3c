package hook

import (
	"context"
	"net/http"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/version"
)

type connectionStatus struct {
	Status         string   `json:"status"`
	GitLabURL      string   `json:"gitlab_url"`
	Version        string   `json:"version,omitempty"`
	Revision       string   `json:"revision,omitempty"`
	Enterprise     *bool    `json:"enterprise,omitempty"`
	Tier           string   `json:"tier,omitempty"`
	Authenticated  bool     `json:"authenticated"`
	Username       string   `json:"username,omitempty"`
	Scopes         []string `json:"scopes,omitempty"`
	TokenExpiresAt string   `json:"token_expires_at,omitempty"`
	ResponseTimeMS int64    `json:"response_time_ms"`
	Error          string   `json:"error,omitempty"`
}

// serverStatus fails when GitLab does not answer or refuses the token, so that a script can test it.
func serverStatus(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	start := time.Now()
	metadata, err := c.Send(ctx)
	elapsed := time.Since(start)
	profile := c.Profile(ctx)
	status := connectionStatus{
		Status:         "healthy",
		GitLabURL:      c.Instance().URL().String(),
		Authenticated:  !profile.Anonymous,
		Username:       profile.Username,
		Scopes:         profile.Scopes,
		TokenExpiresAt: profile.ExpiresAt,
		ResponseTimeMS: elapsed.Milliseconds(),
	}
	switch {
	case err == nil:
		status.Version = metadata.JSON.Get("version").Str
		status.Revision = metadata.JSON.Get("revision").Str
		enterprise := metadata.JSON.Get("enterprise")
		if enterprise.IsBool() {
			status.Enterprise = new(enterprise.Bool())
		}
	case profile.Anonymous && gitlab.StatusOf(err) == http.StatusUnauthorized:
		c.Notice("GitLab answers, but without a token only public projects can be read.")
	default:
		return nil, err
	}
	if !version.AtLeast(status.Version, version.Minimum) {
		c.Notice("This GitLab is older than %s, the oldest that is supported.", version.Minimum)
	}
	if !profile.TierUnknown {
		status.Tier = profile.Tier.String()
	}
	if profile.Err != nil && !profile.Anonymous {
		status.Status = "degraded"
		status.Error = profile.Err.Error()
	}
	return engine.ReplyOf(status), nil
}

func resolveRemote(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	project, err := bind.RemoteProject(c.Instance().URL(), c.Canonical(ctx, c.Args.String("remote_url")))
	if err != nil {
		return nil, err
	}
	return c.Do(ctx, "project.get", jsonobj.Object{}.With("project_id", project))
}
