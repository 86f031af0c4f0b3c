package cli

import (
	"context"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hosting"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcpserver"
)

func (a *app) serveHTTP(ctx context.Context) error {
	options := hosting.Options{
		HTTP:     a.config.HTTP,
		Full:     a.endpoint(a.config.Rules.ReadOnly),
		ReadOnly: a.endpoint(true),
		Monitor:  a.monitor,
		Logger:   a.logger,
	}
	if !a.config.HTTP.OAuthOffline {
		options.Internet = authserver.Internet()
	}
	if a.config.Demo {
		options.Sample = options.Full.Engine.Session(a.source)
	}
	host, err := hosting.New(options)
	if err != nil {
		return err
	}
	listener, err := host.Listen()
	if err != nil {
		return err
	}
	return host.Serve(ctx, listener)
}

func (a *app) endpoint(readOnly bool) hosting.Endpoint {
	engineOptions := a.engineOptions()
	engineOptions.Rules.ReadOnly = readOnly
	e := engine.New(a.instance, engineOptions)
	serverOptions := a.serverOptions()
	serverOptions.StateKey = []byte(a.config.HTTP.StateKey)
	return hosting.Endpoint{Engine: e, Server: mcpserver.New(e, serverOptions)}
}
