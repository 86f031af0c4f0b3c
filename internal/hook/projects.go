package hook

import (
	"context"
	"slices"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// projectScopes are the filters by which a caller says which projects to look among.
var projectScopes = []string{
	"membership", "owned", "starred", "min_access_level", "search", "topic", "topic_id", "visibility", "imported",
	"custom_attributes", "repository_storage", "include_hidden", "include_pending_delete",
	"repository_checksum_failed", "wiki_checksum_failed",
}

// ownProjects keeps a list that names no scope from being every public project of the instance.
func ownProjects(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if c.Args.String("pagination") == "keyset" && !c.Args.Has("order_by") {
		c.Args.Set("order_by", "id") // the only order that GitLab pages that way
	}
	if slices.ContainsFunc(projectScopes, c.Args.Has) {
		return c.Send(ctx)
	}
	c.Args.Set("membership", true)
	reply, err := c.Send(ctx)
	// Asking only now spares every other call the wait for the probes.
	if err == nil && !reply.JSON.Get("0").Exists() && c.Profile(ctx).Anonymous {
		delete(c.Args, "membership")
		return c.Send(ctx)
	}
	c.Notice("These are the projects that you are a member of; membership=false lists all that you can see.")
	return reply, err
}

func withSubgroups(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("include_subgroups") {
		c.Args.Set("include_subgroups", true)
		c.Notice("Subgroups are included; include_subgroups=false leaves them out.")
	}
	return c.Send(ctx)
}

// projectSettings sets in a second request what GitLab's route for a new project has ignored.
func projectSettings(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	created, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	ignored := jsonobj.Object{}
	for _, p := range catalog.SettingsAfterCreation() {
		if c.Args.Has(p.Name) && created.JSON.Get(p.Name).String() != c.Args.String(p.Name) {
			ignored[p.Name] = c.Args[p.Name]
		}
	}
	if len(ignored) == 0 || !created.JSON.Get("id").Exists() {
		return created, nil
	}
	updated, err := c.Do(ctx, "project.update", ignored.With("project_id", created.JSON.Get("id")))
	if err != nil {
		c.Warn("The project was created, but %s could not be set: %v", ignored.JSON(), err)
		return created, nil
	}
	return updated, nil
}

// deploymentOrder adds the order and status without which GitLab refuses a filter by time.
func deploymentOrder(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	finished := c.Args.Has("finished_after") || c.Args.Has("finished_before")
	updated := c.Args.Has("updated_after") || c.Args.Has("updated_before")
	if finished && !c.Args.Has("status") {
		c.Args.Set("status", "success")
		c.Notice("GitLab filters only successful deployments by when they finished; updated_after takes every status.")
	}
	switch {
	case c.Args.Has("order_by"):
	case finished:
		c.Args.Set("order_by", "finished_at")
	case updated:
		c.Args.Set("order_by", "updated_at")
	}
	return c.Send(ctx)
}
