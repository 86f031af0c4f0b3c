package workflow

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// isHeadPipeline reports whether a merge request's head_pipeline ran for its head commit.
// A pipeline for a merged result runs on a commit that has the head among its parents.
func isHeadPipeline(ctx context.Context, c *engine.Call, mr gjson.Result) (bool, error) {
	pipeline := mr.Get("head_pipeline")
	head := mr.Get("sha").Str
	if pipeline.Get("sha").Str == head {
		return true, nil
	}
	if !strings.HasPrefix(pipeline.Get("ref").Str, "refs/merge-requests/") {
		return false, nil
	}
	commit, err := c.Get(ctx, "repository.commit_get", c.Args.Pick("project_id").With("sha", pipeline.Get("sha").Str))
	return slices.Contains(textsAt(commit, "parent_ids"), head), err
}
