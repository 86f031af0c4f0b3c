package cli

import (
	"context"

	"github.com/gitlab-mcp/gitlab-mcp/internal/hosting"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcpserver"
)

func (a *app) serveHTTP(ctx context.Context) error {
	e, options := a.engine(), a.serverOptions()
	options.StateKey = []byte(a.config.HTTP.StateKey)
	hosted := hosting.Options{
		HTTP:    a.config.HTTP,
		Engine:  e,
		Server:  mcpserver.New(e, options),
		Monitor: a.monitor,
		Logger:  a.logger,
	}
	if a.config.Demo {
		hosted.Sample = e.Session(a.source)
	}
	host, err := hosting.New(hosted)
	if err != nil {
		return err
	}
	listener, err := host.Listen()
	if err != nil {
		return err
	}
	return host.Serve(ctx, listener)
}
