package hook

import (
	"context"
	"maps"
	"net/http"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// serverStatus fails when GitLab does not answer or refuses the token, so that a script can test it.
func serverStatus(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	start := time.Now()
	metadata, err := c.Send(ctx)
	status := jsonobj.Object{}.With("response_time_ms", time.Since(start).Milliseconds()).
		With("gitlab_url", c.Instance().URL().String())
	profile := c.Profile(ctx)
	switch {
	case err == nil:
		fields := jsonobj.Of(metadata.JSON)
		maps.Copy(status, fields.Pick("version", "revision", "enterprise"))
	case profile.Anonymous && gitlab.StatusOf(err) == http.StatusUnauthorized:
		c.Notice("GitLab answers, but without a token only public projects can be read.")
	default:
		return nil, err
	}
	status.Set("status", "healthy")
	status.Set("authenticated", !profile.Anonymous)
	status.Set("username", profile.Username)
	status.Set("scopes", profile.Scopes)
	status.Set("token_expires_at", profile.ExpiresAt)
	if !profile.TierUnknown {
		status.Set("tier", profile.Tier.String())
	}
	if profile.Err != nil && !profile.Anonymous {
		status.Set("status", "degraded")
		status.Set("error", profile.Err.Error())
	}
	return engine.ReplyOf(status.JSON()), nil
}

func resolveRemote(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	project, err := bind.RemoteProject(c.Instance().URL(), c.Args.String("remote_url"))
	if err != nil {
		return nil, err
	}
	return c.Do(ctx, "project.get", jsonobj.Object{}.With("project_id", project))
}
