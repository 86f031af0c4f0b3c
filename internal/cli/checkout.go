package cli

// This file takes from the git checkout what a command leaves out: the instance, the project, the branch.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/credential"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

const (
	checkoutTimeout = 5 * time.Second
	thisProject     = "." // in place of a project: the checkout's, also for a write
)

// connectInCheckout lets a remote choose among the instances that the user has logged in to.
func (a *app) connectInCheckout(ctx context.Context) error {
	if err := a.load(); err != nil {
		return err
	}
	// A remote can be anyone's, so it never decides where a secret from the settings goes.
	c := a.config
	isFixed := c.Demo || c.Token != "" ||
		slices.ContainsFunc([]string{"GITLAB_URL", "TOKEN_FILE", "TOKEN_COMMAND", "HEADERS", "CLIENT_CERT"}, c.IsSet)
	if isFixed {
		return a.connect()
	}
	instance := loggedInRemote(ctx)
	if instance != "" && instance != c.GitLab.URL {
		c.GitLab.URL = instance
		a.note("Using %s, from the checkout's git remote and your login.", instance)
	}
	return a.connect()
}

func loggedInRemote(ctx context.Context) string {
	instances := credential.StoredInstances()
	if instances == nil {
		return ""
	}
	for _, remote := range remoteURLs(ctx, ".") {
		for _, instance := range instances {
			if _, err := bind.RemoteProject(instance, remote); err == nil {
				return instance.String()
			}
		}
	}
	return ""
}

// defaultProject returns the project of a read that names none, and words for where it came from.
func (a *app) defaultProject(dirs ...string) (project, origin string) {
	for _, dir := range dirs {
		project := a.projectOf(dir)
		if project != "" {
			return project, "the checkout's git remote"
		}
	}
	return a.config.DefaultProject, "the setting GITLAB_MCP_DEFAULT_PROJECT"
}

// projectOf returns the project of the checkout in dir, if it has a remote on the instance.
func (a *app) projectOf(dir string) string {
	ctx, cancel := context.WithTimeout(context.Background(), checkoutTimeout)
	defer cancel()
	remotes := remoteURLs(ctx, dir)
	for _, remote := range remotes {
		project, err := bind.RemoteProject(a.instance.URL(), remote)
		if err == nil {
			return project
		}
	}
	// The instance may have another name for SSH or for the public, which takes a request to learn.
	client := a.instance.Client(a.source)
	for _, remote := range remotes {
		project, err := bind.RemoteProject(a.instance.URL(), client.Canonical(ctx, remote))
		if err == nil {
			return project
		}
	}
	return ""
}

// git returns what a command prints, which is nothing without git or a checkout.
func git(ctx context.Context, dir string, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, checkoutTimeout)
	defer cancel()
	printed, _ := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).Output()
	return strings.TrimSpace(string(printed))
}

// remoteURLs returns where the checkout in dir fetches from, origin first.
func remoteURLs(ctx context.Context, dir string) []string {
	var urls []string
	for line := range strings.Lines(git(ctx, dir, "remote", "-v")) {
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

// takeFromCheckout fills in the project that "." stands for, and the current branch's merge request or pipeline
// for a read of the checkout's project that names none.
func (a *app) takeFromCheckout(ctx context.Context, s *engine.Session, inv *invocation, params jsonobj.Object) error {
	given := map[string]bool{}
	for name := range params {
		p := bind.ParamNamed(inv.action, name)
		switch {
		case p == nil: // id or iid, or a name that will be refused
			given["url"] = true
		case p.Name == "project_id" && params.String(name) == thisProject:
			project := a.projectOf(".")
			if project == "" {
				return fmt.Errorf("%q is the checkout's project, but no git remote here is on %s",
					thisProject, a.instance.URL())
			}
			params.Set(name, project)
		default:
			given[p.Name] = true
		}
	}
	name := branchFills(inv.action, given)
	if name == "" {
		return nil
	}
	branch := git(ctx, ".", "symbolic-ref", "--quiet", "--short", "HEAD")
	if branch == "" {
		return nil
	}
	project := a.projectOf(".")
	if project == "" {
		return nil
	}
	params.Set("project_id", project)
	if name == "pipeline_id" {
		return a.takePipeline(ctx, s, branch, params)
	}
	params.Set(name, branch)
	a.note("Using the current branch, %s, of %s.", branch, project)
	return nil
}

// branchFills returns the parameter that the current branch can supply to a call with the given ones, or "".
func branchFills(action *catalog.Action, given map[string]bool) string {
	names := []string{"project_id", "url", "each", "merge_request_iid", "source_branch", "pipeline_id", "job_id", "ref"}
	if action.Effect != catalog.Read || slices.ContainsFunc(names, func(name string) bool { return given[name] }) {
		return ""
	}
	params := action.Params()
	requires := func(name string) bool { return params.Find(name) != nil && params.Find(name).Required }
	showsPipeline := action.View != nil && action.View.Name == "pipeline" && !action.IsList()
	choosesPipeline := params.Find("pipeline_id") != nil && params.Find("pipeline_id").Local &&
		!given["since"] && !given["days"] // a period is about the whole project
	switch {
	case requires("merge_request_iid") && action.Options().Find("source_branch") != nil:
		return "source_branch"
	case requires("pipeline_id") || given["job_name"]:
		return "pipeline_id"
	case (showsPipeline || choosesPipeline) && params.Find("ref") != nil:
		return "ref"
	}
	return ""
}

// takePipeline asks as a wait of no time does, since that knows the pipelines of merge requests too.
func (a *app) takePipeline(ctx context.Context, s *engine.Session, branch string, params jsonobj.Object) error {
	query := params.Pick("project_id").With("ref", branch).With("timeout_seconds", 0)
	request := engine.Request{
		Action:      "pipeline.wait",
		Params:      query.JSON(),
		Form:        render.StructuredOnly,
		NoNextSteps: true,
	}
	result, err := s.Run(ctx, request)
	if err != nil {
		return fmt.Errorf("no pipeline was named, and that of the current branch, %s, was not found: %w", branch, err)
	}
	pipeline := gjson.Parse(result.Structured)
	if pipeline.Get("id").Int() == 0 {
		return fmt.Errorf("no pipeline was named, and the current branch, %s, has none for its last commit", branch)
	}
	params["pipeline_id"] = pipeline.Get("id").Raw
	a.note("Using pipeline %s of the current branch, %s, of %s.", params["pipeline_id"], branch,
		query.String("project_id"))
	id := pipeline.Get("project_id")
	if id.Int() != 0 { // a fork's merge request runs it elsewhere
		params["project_id"] = id.Raw
	}
	return nil
}

// explainFailure tells a write that lacks its project how to take the checkout's.
func (a *app) explainFailure(inv *invocation, err error) error {
	cause := cmp.Or(errors.Unwrap(err), err)
	if !inv.writes() || !strings.Contains(cause.Error(), "missing required: project_id") {
		return err
	}
	project := a.projectOf(".")
	if project == "" {
		return err
	}
	remedy := "-p " + thisProject
	if inv.isCall {
		remedy = inv.spell("project_id", thisProject)
	}
	return fmt.Errorf("%w\nA write always names its project. For this checkout's, %s, add %q", err, project, remedy)
}
