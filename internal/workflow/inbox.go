package workflow

import (
	"cmp"
	"context"
	"errors"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// inbox lists what waits for the caller, across projects.
func inbox(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	page := jsonobj.Object{}.With("per_page", c.Args.Int("limit"))
	open := page.With("state", "opened").With("order_by", "updated_at")
	var reviews, mine, issues, todos part
	together(
		func() {
			me := c.Profile(ctx)
			if reviews.err = cmp.Or(me.Err, errors.New("GitLab did not say who you are")); me.Username != "" {
				reviews = do(
					ctx,
					c,
					"merge_request.list_global",
					open.With("scope", "all").With("reviewer_username", me.Username),
				)
			}
		},
		mine.from(ctx, c, "merge_request.list_global", open.With("scope", "created_by_me")),
		issues.from(ctx, c, "issue.list_all", open.With("scope", "assigned_to_me")),
		todos.from(ctx, c, "user.todo_list", page),
	)
	if reviews.err != nil && mine.err != nil && issues.err != nil && todos.err != nil {
		return nil, mine.err
	}
	answer, counts := object{}, object{}
	for _, list := range []struct {
		name, rest string
		part
	}{
		{"review_requests", "merge_request.list_global with scope=all and reviewer_username", reviews},
		{"my_merge_requests", "merge_request.list_global", mine},
		{"assigned_issues", "issue.list_all with scope=assigned_to_me", issues},
		{"todos", "user.todo_list", todos},
	} {
		var items []object
		for _, item := range list.Array() {
			entry := objectOf(item)
			entry["blockers"] = causes(item) // only the view of the caller's own merge requests shows them
			items = append(items, entry)
		}
		if c.Gap(list.name, list.err); list.err == nil {
			answer[list.name], counts[list.name] = items, len(items)
		}
		if list.more {
			c.Notice("There are more %s: raise limit, or use %s.", list.name, list.rest)
		}
	}
	answer["shown"] = counts
	return engine.ReplyOf(answer), nil
}
