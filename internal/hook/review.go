package hook

import (
	"context"
	"maps"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// approvalState adds who approved: without rules, GitLab's own answer names nobody.
func approvalState(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	approvals, err := c.Do(ctx, "merge_request.approval_config", c.Args.Pick("project_id", "merge_request_iid"))
	if err != nil {
		c.Gap("who approved outside these rules", err)
		return reply, nil
	}
	state := jsonobj.Of(reply.JSON)
	maps.Copy(state, jsonobj.Of(approvals.JSON).Pick("approved", "approved_by", "approvals_left"))
	return engine.ReplyOf(state.JSON()), nil
}

// emojiName takes :thumbsup: as people type it in a comment.
func emojiName(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	c.Args.Set("name", strings.Trim(c.Args.String("name"), ": "))
	return c.Send(ctx)
}
