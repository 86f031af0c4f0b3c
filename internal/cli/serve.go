package cli

import (
	"context"
	"os"

	"github.com/gitlab-mcp/gitlab-mcp/internal/mcpserver"
)

func (a *app) serve(ctx context.Context, _ []string) error {
	if a.config.HTTP.Enabled {
		return a.serveHTTP(ctx)
	}
	if isTerminal(a.in) {
		a.note(`gitlab-mcp: serving MCP on stdio, for a client to talk to. See "gitlab-mcp --help"; Ctrl-C quits.`)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if out, ok := a.out.(*os.File); ok {
		go onHangUp(out, stop)
	}

	e := a.engine()
	return mcpserver.New(e, a.serverOptions()).ServeStdio(ctx, e.Session(a.source), a.in, a.out)
}

func (a *app) serverOptions() mcpserver.Options {
	return mcpserver.Options{
		Surface:        a.config.ToolSurface,
		Schema:         a.config.MetaParamSchema,
		ResultForm:     a.config.ResultForm,
		Minimal:        a.config.CapabilitySurface == "minimal",
		Demo:           a.config.Demo,
		Version:        a.version,
		DefaultProject: a.defaultProject,
		Logger:         a.logger,
	}
}
