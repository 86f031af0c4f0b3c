package cli

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcpserver"
)

const checkoutTimeout = 5 * time.Second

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

// defaultProject returns the project of a read that names none, and words for where it came from.
func (a *app) defaultProject(dirs ...string) (project, origin string) {
	for _, dir := range dirs {
		if project := a.projectOf(dir); project != "" {
			return project, "the checkout's git remote"
		}
	}
	return a.config.DefaultProject, "the setting GITLAB_MCP_DEFAULT_PROJECT"
}

// projectOf returns the project of the checkout in dir, if it has a remote on the
// instance: origin's, or else the first. A remote never changes the instance.
func (a *app) projectOf(dir string) string {
	ctx, cancel := context.WithTimeout(context.Background(), checkoutTimeout)
	defer cancel()
	remotes := remoteURLs(ctx, dir)
	for _, remote := range remotes {
		if project, err := bind.RemoteProject(a.instance.URL(), remote); err == nil {
			return project
		}
	}
	// The instance may have another name for SSH or for the public, which takes a request to learn.
	client := a.instance.Client(a.source)
	for _, remote := range remotes {
		if project, err := bind.RemoteProject(a.instance.URL(), client.Canonical(ctx, remote)); err == nil {
			return project
		}
	}
	return ""
}

// remoteURLs returns where the checkout in dir fetches from, origin first. Without git or a checkout there are none.
func remoteURLs(ctx context.Context, dir string) []string {
	listing, _ := exec.CommandContext(ctx, "git", "-C", dir, "remote", "-v").Output()
	var urls []string
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line) // name, URL, direction
		switch {
		case len(fields) < 3 || fields[2] != "(fetch)":
		case !strings.Contains(fields[1], ":"): // a local folder is no project
		case fields[0] == "origin":
			urls = slices.Insert(urls, 0, fields[1])
		default:
			urls = append(urls, fields[1])
		}
	}
	return urls
}
