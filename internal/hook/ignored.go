package hook

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// These hooks serve requests that GitLab answers with success while it ignores or misreads a part of them.

// userFilters fails where GitLab has dropped a filter that is for administrators and auditors (lib/api/users.rb).
// They are also the only callers whose answer says who is an administrator.
func userFilters(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil || !reply.JSON.Get("0").Exists() || reply.JSON.Get("0.is_admin").Exists() {
		return reply, err
	}
	for _, name := range []string{
		"admins", "auditors", "created_after", "created_before", "two_factor", "without_projects",
	} {
		if c.Args.Has(name) && c.Args.Get(name).Type != gjson.False {
			return nil, forAdministrators(c, name)
		}
	}
	if c.Args.Has("order_by") || c.Args.Has("sort") {
		c.Warn("GitLab applies order_by and sort only for administrators; sort_by sorts the list here.")
	}
	return reply, nil
}

// projectStorage refuses what GitLab drops for all but administrators (lib/api/projects.rb).
func projectStorage(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	order := c.Args.String("order_by")
	bySize := strings.HasSuffix(order, "_size")
	if !bySize && !c.Args.Has("repository_storage") {
		return c.Send(ctx)
	}
	user, err := c.Get(ctx, "user.current", nil)
	switch {
	case err != nil:
		c.Gap("whether you are an administrator, for whom alone GitLab orders by size or filters by storage", err)
	case user.Get("is_admin").Bool():
	case bySize:
		return nil, fmt.Errorf(`%w; give statistics=true and sort_by=["-statistics.%s"] instead`,
			forAdministrators(c, "order_by="+order), order)
	default:
		return nil, forAdministrators(c, "repository_storage")
	}
	return c.Send(ctx)
}

func forAdministrators(c *engine.Call, param string) error {
	return fmt.Errorf("%s: GitLab applies %s only for administrators, and ignores it for you", c.Action.ID, param)
}

// repeating serves a write whose answer always repeats the parameters with these endings, if the instance knows
// them. It is for those that no history note dates.
func repeating(endings ...string) engine.Hook {
	return func(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
		reply, err := c.Send(ctx)
		if err != nil || !reply.JSON.Get("id").Exists() {
			return reply, err
		}
		var unknown []string
		for _, p := range c.Action.Params() {
			repeated := slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(p.Name, end) })
			set := c.Args.Has(p.Name) && c.Args.Get(p.Name).Type != gjson.False
			if repeated && set && !reply.JSON.Get(p.Name).Exists() {
				unknown = append(unknown, p.Name)
			}
		}
		if unknown != nil {
			c.Warn("This instance does not know %s, and saved only the rest. That takes a newer version or a "+
				"higher tier.", strings.Join(unknown, ", "))
		}
		return reply, nil
	}
}

// firstRefPage corrects the headers that GitLab makes up for the first page of branches or tags. They count all
// refs, although a search has all its matches on that page, and older versions always name a second page
// (lib/gitlab/pagination/gitaly_keyset_pager.rb).
func firstRefPage(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil || reply.Paging == nil || reply.Paging.Page != 1 || reply.Paging.PerPage == 0 {
		return reply, err
	}
	paging := reply.Paging
	count := int(reply.JSON.Get("#").Int())
	switch {
	case count != paging.PerPage:
		paging.Total = &count
		paging.TotalPages = new(1)
		paging.Next = nil
	case slices.ContainsFunc([]string{"search", "regex"}, c.Args.Has):
		paging.Total = nil
		paging.TotalPages = nil
	}
	return reply, nil
}

// The lengths of a commit's id, as people shorten it and as SHA-1 gives it.
const (
	shortestSHA = 7
	wholeSHA    = 40
)

// wholeCommitID spells out a short SHA, which GitLab's filter would find in no pipeline.
func wholeCommitID(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("sha") || len(c.Args.String("sha")) >= wholeSHA {
		return c.Send(ctx)
	}
	commit, err := c.Get(ctx, "repository.commit_get", c.Args.Pick("project_id", "sha"))
	if err != nil {
		return nil, err
	}
	c.Args.Set("sha", commit.Get("id").Str)
	return c.Send(ctx)
}

// releaseRef refuses a ref that GitLab would ignore, because the tag exists at another commit.
func releaseRef(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("ref") {
		return c.Send(ctx)
	}
	tag, err := c.Get(ctx, "tag.get", c.Args.Pick("project_id", "tag_name"))
	if gitlab.StatusOf(err) == http.StatusNotFound {
		return c.Send(ctx)
	}
	if err != nil {
		return nil, err
	}
	ref := c.Args.String("ref")
	commit, err := c.Get(ctx, "repository.commit_get", c.Args.Pick("project_id").With("sha", ref))
	if err != nil {
		return nil, err
	}
	tagged := tag.Get("commit.id").Str
	if tagged != commit.Get("id").Str {
		return nil, fmt.Errorf("%s: the tag exists already, at %.8s, but %s is at %.8s. Nothing was created; "+
			"leave out ref to release the tag as it is, or choose another tag_name",
			c.Action.ID, tagged, spelling.Quote(ref), commit.Get("id").Str)
	}
	return c.Send(ctx)
}

// simulatedRef has a branch's configuration simulated on that branch, and not on the default one (lib/api/lint.rb).
func simulatedRef(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Bool("dry_run") || !c.Args.Has("content_ref") || c.Args.Has("dry_run_ref") {
		return c.Send(ctx)
	}
	ref := c.Args.String("content_ref")
	if len(ref) >= shortestSHA && strings.Trim(ref, "0123456789abcdef") == "" {
		c.Notice("A commit's configuration is simulated on the default branch; dry_run_ref names another.")
		return c.Send(ctx)
	}
	// As a step, so that the pipeline gives the parameter the name that this version knows.
	return c.Do(ctx, c.Action.ID, c.Args.With("dry_run_ref", ref))
}
