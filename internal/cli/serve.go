package cli

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcpserver"
)

func (a *app) serve(ctx context.Context, _ []string) error {
	if a.config.HTTP.Enabled {
		return a.serveHTTP(ctx)
	}
	if isTerminal(a.in) {
		a.note(`gitlab-mcp: serving MCP on stdio, for a client to talk to. See "gitlab-mcp --help"; Ctrl-C quits.`)
	}
	in, undo := onOneThread(a.in, a.out)
	defer undo()
	e, options := a.engine(), a.serverOptions()
	options.ProjectOf = a.projectOf
	err := mcpserver.New(e, options).ServeStdio(ctx, e.Session(a.source), in, a.out)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func (a *app) serverOptions() mcpserver.Options {
	return mcpserver.Options{
		Surface: a.config.ToolSurface,
		Schema:  a.config.MetaParamSchema,
		Minimal: a.config.CapabilitySurface == "minimal",
		Demo:    a.config.Demo,
		Version: a.version,
		Logger:  a.logger,
	}
}

// projectOf returns the project of the checkout in dir, if it has a remote on the
// instance: origin's, or else the first. A remote never changes the instance.
func (a *app) projectOf(dir string) (project string) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	remotes, _ := exec.CommandContext(ctx, "git", "-C", dir, "remote", "-v").
		Output()
		// no git or no checkout means no project
	for line := range strings.Lines(string(remotes)) {
		fields := strings.Fields(line)
		if len(fields) < 3 || fields[2] != "(fetch)" ||
			!strings.Contains(fields[1], ":") { // a local folder is no project
			continue
		}
		if path, err := bind.RemoteProject(
			a.instance.URL(),
			fields[1],
		); err == nil &&
			(project == "" || fields[0] == "origin") {
			project = path
		}
	}
	return project
}
