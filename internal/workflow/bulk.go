package workflow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const maxBulkIssues = 100

// bulkUpdate makes one change to several issues, and reports on each.
func bulkUpdate(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var iids []int64
	for _, iid := range c.Args.Get("issue_iids").Array() {
		if !slices.Contains(iids, iid.Int()) {
			iids = append(iids, iid.Int())
		}
		if len(iids) > maxBulkIssues {
			return nil, fmt.Errorf("one call updates at most %d issues", maxBulkIssues)
		}
	}
	change := maps.Clone(c.Args)
	for _, own := range []string{"issue_iids", "url", "fields"} {
		delete(change, own)
	}
	if len(change) < 2 || len(iids) == 0 {
		return nil, errors.New(
			"give issue_iids and a change, such as add_labels, assignee_ids, milestone_id or state_event",
		)
	}
	outcomes, steps := make([]part, len(iids)), []func(){}
	for i, iid := range iids {
		steps = append(steps, outcomes[i].from(ctx, c, "issue.update", change.With("issue_iid", iid)))
	}
	steps[0]() // alone, so that the others do not race to create a new label
	together(steps[1:]...)

	var issues []object
	failed := 0
	for i, outcome := range outcomes {
		issue := objectOf(outcome.Result)
		if issue["iid"], issue["outcome"] = iids[i], "updated"; refused(outcome.err) {
			issue["outcome"], issue["error"], failed = "failed", outcome.err.Error(), failed+1
		}
		issues = append(issues, issue)
	}
	if failed == len(iids) &&
		!slices.ContainsFunc(
			outcomes,
			func(p part) bool { return gitlab.StatusOf(p.err) != gitlab.StatusOf(outcomes[0].err) },
		) {
		return nil, fmt.Errorf("all %d updates failed alike; issue %d: %w", failed, iids[0], outcomes[0].err)
	}
	return engine.ReplyOf(object{"updated": len(iids) - failed, "failed": failed, "issues": issues}), nil
}
