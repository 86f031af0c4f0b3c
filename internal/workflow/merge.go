package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// merge sends the caller's request once, and turns a refusal into its cause and the next step.
func merge(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if c.Args.Bool("auto_merge") { // an older GitLab knows only the other name, and would merge at once
		c.Args.Set("merge_when_pipeline_succeeds", true)
	}
	reply, err := c.Send(ctx)
	refusal, _ := errors.AsType[*gitlab.Error](err)
	if refusal == nil || refusal.Code == gitlab.CodeNotGitLab ||
		!slices.Contains([]int{400, 401, 405, 406, 409, 422}, refusal.Status) {
		return reply, err
	}
	mr := do(ctx, c, "merge_request.get", mergeRequestOf(c))
	if mr.err != nil {
		return nil, err
	}
	reviewed, head := c.Args.String("sha"), mr.Get("sha").Str
	var reasons []string
	switch {
	case refusal.Status == http.StatusUnauthorized:
		reasons = []string{
			fmt.Sprintf(
				"the token is good, but you may not merge into %s (ask someone who may)",
				mr.Get("target_branch").Str,
			),
		}
	case reviewed != "" && reviewed != head && mr.Get("state").Str == "opened":
		reasons = []string{stale(reviewed, head).Error()}
	case reviewed == "" && strings.Contains(strings.ToLower(refusal.Message), "sha"):
		reasons = []string{
			fmt.Sprintf("this project needs sha, the head commit that you reviewed (it is now %s)", head),
		}
	default:
		for _, b := range blockers(mr.Result) {
			reasons = append(reasons, fmt.Sprintf("%s (%s)", b.cause, b.remedy))
		}
	}
	cause := cmp.Or(
		strings.Join(reasons, "; "),
		mr.Get("merge_error").Str,
		"GitLab names no blocker now (check the arguments, or try again)",
	)
	return nil, fmt.Errorf("not merged: %s. %w", cause, refusal)
}

func stale(reviewed, head string) error {
	if strings.HasPrefix(head, reviewed) {
		return fmt.Errorf("sha must be given in full: %s", head)
	}
	return fmt.Errorf(
		"the head is now %s, not the reviewed %s (review what changed first: merge_request.review_context with since_sha=%[2]s)",
		head,
		reviewed,
	)
}

type blocker struct{ cause, remedy string }

// blockers says what keeps a merge request from merging. GitLab's status names only the first check that fails.
func blockers(mr gjson.Result) (all []blocker) {
	if state := mr.Get("state").Str; state != "opened" && state != "" {
		return []blocker{{"it is " + state, "only an open merge request can be merged"}}
	}
	statuses := []string{mr.Get("detailed_merge_status").Str}
	for _, implied := range []struct {
		status string
		holds  bool
	}{
		{"draft_status", mr.Get("draft").Bool()},
		{"conflict", mr.Get("has_conflicts").Bool()},
		{"discussions_not_resolved", mr.Get("blocking_discussions_resolved").Type == gjson.False},
	} {
		if implied.holds && implied.status != statuses[0] {
			statuses = append(statuses, implied.status)
		}
	}
	// Whether a failed pipeline blocks is a project setting, which shows only once the checks before it pass.
	if mr.Get("head_pipeline.status").Str == "failed" &&
		!slices.Contains([]string{"", "mergeable", "ci_must_pass"}, statuses[0]) {
		statuses = append(statuses, "ci_failed")
	}
	for _, status := range statuses {
		if status != "" && status != "mergeable" {
			all = append(all, blockerOf(status))
		}
	}
	return all
}

func blockerOf(status string) blocker {
	switch status {
	case "ci_still_running":
		return blocker{"the pipeline is still running", "auto_merge=true merges when it passes; or pipeline.wait"}
	case "ci_must_pass":
		return blocker{"the pipeline has not passed", "pipeline.diagnose says why"}
	case "ci_failed":
		return blocker{"the pipeline failed (which blocks only if the project says so)", "pipeline.diagnose says why"}
	case "discussions_not_resolved":
		return blocker{"threads are unresolved", "merge_request.review_context lists them"}
	case "draft_status":
		return blocker{"it is a draft", "merge_request.update with a title that lacks Draft:"}
	case "not_approved", "code_owners_approval":
		return blocker{"approvals are missing", "merge_request.approval_config shows which"}
	case "requested_changes":
		return blocker{"a reviewer requested changes", "merge_request.reviewers shows who"}
	case "conflict", "broken_status":
		return blocker{"it conflicts with the target branch", "resolve the conflicts and push"}
	case "need_rebase":
		return blocker{"it needs a rebase", "merge_request.rebase"}
	case "checking", "unchecked", "preparing", "approvals_syncing":
		return blocker{"GitLab has not finished checking it", "try again shortly"}
	case "commits_status":
		return blocker{"the source branch is gone or has no commits", "push to it"}
	case "merge_request_blocked", "blocked_status":
		return blocker{"it depends on another merge request", "merge that one first"}
	case "status_checks_must_pass", "external_status_checks":
		return blocker{"external status checks have not passed", "wait for them, or retry them"}
	case "merge_time":
		return blocker{"its merge_after time has not come", "auto_merge=true merges then"}
	case "jira_association_missing", "title_regex":
		return blocker{"its title breaks a project rule: " + status, "merge_request.update"}
	}
	return blocker{"a check fails: " + strings.ReplaceAll(status, "_", " "), "the merge request's page has the details"}
}

func causes(mr gjson.Result) (all []string) {
	for _, b := range blockers(mr) {
		all = append(all, b.cause)
	}
	return all
}
