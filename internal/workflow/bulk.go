package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const maxBulkIssues = 100

type bulkResult struct {
	Updated  int         `json:"updated"`
	Failed   int         `json:"failed"`
	Unknown  int         `json:"unknown"`
	NotTried []int       `json:"not_tried"`
	Issues   []bulkIssue `json:"issues"`
}

type bulkIssue struct {
	IID       int             `json:"iid"`
	Outcome   string          `json:"outcome"`
	State     string          `json:"state"`
	Labels    json.RawMessage `json:"labels"`
	Assignees json.RawMessage `json:"assignees"`
	Error     string          `json:"error"`
}

// bulkUpdate makes one change to several issues, and reports on each.
func bulkUpdate(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	iids, err := bulkTargets(c)
	if err != nil {
		return nil, err
	}
	change := c.Args.Without("issue_iids")
	if len(change.Without("project_id")) == 0 {
		return nil, errors.New("give a change, such as add_labels, assignee_ids, milestone_id or state_event")
	}
	outcomes := engine.Each(ctx, c, iids, func(ctx context.Context, iid int) (gjson.Result, error) {
		return c.Get(ctx, "issue.update", change.With("issue_iid", iid))
	})

	var result bulkResult
	for _, outcome := range outcomes {
		result.add(outcome)
	}
	if result.Failed == len(iids) && failedAlike(outcomes) {
		return nil, fmt.Errorf("all %d updates failed alike; issue %d: %w", len(iids), iids[0], outcomes[0].Err)
	}
	if result.Updated < len(iids) {
		c.Warn("Only %d of %d issues are known to be updated.", result.Updated, len(iids))
	}
	return engine.ReplyOf(result), nil
}

func bulkTargets(c *engine.Call) ([]int, error) {
	var input struct {
		IIDs []int `json:"issue_iids"`
	}
	if err := c.Decode(&input); err != nil {
		return nil, err
	}
	var iids []int
	for _, iid := range input.IIDs {
		if !slices.Contains(iids, iid) {
			iids = append(iids, iid)
		}
		if len(iids) > maxBulkIssues {
			return nil, fmt.Errorf("one call updates at most %d issues; issue.update with each takes more",
				maxBulkIssues)
		}
	}
	return iids, nil
}

func (r *bulkResult) add(outcome engine.Outcome[int, gjson.Result]) {
	issue := bulkIssue{
		IID:       outcome.Target,
		Outcome:   string(outcome.Status),
		State:     outcome.Value.Get("state").Str,
		Labels:    jsonobj.Raw(outcome.Value.Get("labels")),
		Assignees: jsonobj.Raw(outcome.Value.Get("assignees")),
	}
	switch outcome.Status {
	case engine.Done:
		issue.Outcome = "updated"
		r.Updated++
	case engine.Failed:
		r.Failed++
	case engine.Unknown:
		r.Unknown++
	case engine.NotTried:
		r.NotTried = append(r.NotTried, outcome.Target)
	}
	// One sentence says why all the rest were not tried.
	if outcome.Status != engine.Done && (outcome.Status != engine.NotTried || len(r.NotTried) == 1) {
		issue.Error = strings.Join(strings.Fields(outcome.Err.Error()), " ")
	}
	r.Issues = append(r.Issues, issue)
}

func failedAlike(outcomes []engine.Outcome[int, gjson.Result]) bool {
	first := gitlab.StatusOf(outcomes[0].Err)
	return !slices.ContainsFunc(outcomes, func(o engine.Outcome[int, gjson.Result]) bool {
		return gitlab.StatusOf(o.Err) != first
	})
}
