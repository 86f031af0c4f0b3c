package hook

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// unresolvedThreads reads every page, as GitLab has no such filter.
func unresolvedThreads(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Bool("unresolved") {
		return c.Send(ctx)
	}
	var open []gjson.Result
	total := 0
	for thread, err := range c.Items(ctx, c.Action.ID, c.Args.Pick(c.Action.Routes[0].Placeholders()...)) {
		if err != nil {
			return nil, err
		}
		total++
		if slices.ContainsFunc(thread.Get("notes").Array(), unresolved) {
			open = append(open, thread)
		}
	}
	c.Notice("Unresolved: %d of all %d threads.", len(open), total)
	return engine.ReplyOf(jsonobj.List(open)), nil
}

func unresolved(note gjson.Result) bool {
	return note.Get("resolvable").Bool() && !note.Get("resolved").Bool()
}

// approvalState adds who approved: without rules, GitLab's own answer names nobody.
func approvalState(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	approvals, err := c.Do(ctx, "merge_request.approval_config", c.Args.Pick("project_id", "merge_request_iid"))
	if err != nil {
		c.Notice("Approvals outside these rules are unknown: %v", err)
		return reply, nil
	}
	state := jsonobj.Of(reply.JSON)
	maps.Copy(state, jsonobj.Of(approvals.JSON).Pick("approved", "approved_by", "approvals_left"))
	return engine.ReplyOf(state.JSON()), nil
}

// cancelAutoMerge reads the outcome from the body: GitLab answers 201 to a refusal too.
func cancelAutoMerge(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err == nil && reply.JSON.Get("status").Str == "error" {
		return nil, fmt.Errorf(
			"nothing was canceled, perhaps because auto-merge was not set; GitLab says %q",
			reply.JSON.Get("message").String(),
		)
	}
	return reply, err
}

// emojiName takes :thumbsup: as people type it in a comment.
func emojiName(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	c.Args.Set("name", strings.Trim(c.Args.String("name"), ": "))
	return c.Send(ctx)
}
