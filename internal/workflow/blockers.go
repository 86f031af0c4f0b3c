package workflow

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

type blocker struct{ cause, remedy string }

// blockers says what keeps a merge request from merging. GitLab's status names only the first check that fails.
func blockers(mr gjson.Result) []blocker {
	state := mr.Get("state").Str
	if state != "opened" && state != "" {
		return []blocker{{"it is " + state, "only an open merge request can be merged"}}
	}
	first := mr.Get("detailed_merge_status").Str
	statuses := []string{first}
	if mr.Get("draft").Bool() {
		statuses = append(statuses, "draft_status")
	}
	switch {
	case hasNoCommits(mr):
		statuses = slices.DeleteFunc(statuses, func(status string) bool {
			return status == "conflict" || status == "broken_status"
		})
		statuses = append(statuses, "commits_status")
	case mr.Get("has_conflicts").Bool():
		statuses = append(statuses, "conflict")
	}
	if mr.Get("blocking_discussions_resolved").Type == gjson.False {
		statuses = append(statuses, "discussions_not_resolved")
	}
	// Whether a failed pipeline blocks is a project setting, which shows only once the checks before it pass.
	settled := slices.Contains([]string{"", "mergeable", "ci_must_pass"}, first)
	if mr.Get("head_pipeline.status").Str == "failed" && !settled {
		statuses = append(statuses, "ci_failed")
	}
	var all []blocker
	for _, status := range statuses {
		if status != "" && status != "mergeable" && !slices.Contains(all, blockerOf(status)) {
			all = append(all, blockerOf(status))
		}
	}
	return all
}

// hasNoCommits tells a merge request with nothing to merge, for which GitLab also sets has_conflicts.
func hasNoCommits(mr gjson.Result) bool {
	count := mr.Get("changes_count")
	noFiles := count.Exists() && (count.Type == gjson.Null || count.String() == "0")
	base := mr.Get("diff_refs.base_sha").Str
	atBase := base != "" && base == mr.Get("diff_refs.head_sha").Str
	saysSo := mr.Get("detailed_merge_status").Str == "commits_status"
	return saysSo || atBase || noFiles && mr.Get("has_conflicts").Bool()
}

// trueConflicts keeps a merge request without commits from reading as one with conflicts.
func trueConflicts(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil || c.IsStep() || !reply.JSON.Get("has_conflicts").Bool() || !hasNoCommits(reply.JSON) {
		return reply, err
	}
	c.Notice("It has no commits to merge, or its source branch is gone.")
	reply.JSON = jsonobj.Of(reply.JSON).With("has_conflicts", false).Parsed()
	return reply, nil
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
		return blocker{"it is a draft", "merge_request.update with draft=false"}
	case "not_approved", "code_owners_approval":
		return blocker{"approvals are missing", "merge_request.approval_config shows which"}
	case "requested_changes":
		return blocker{"a reviewer requested changes", "merge_request.reviewers shows who"}
	case "conflict", "broken_status":
		return blocker{"it conflicts with the target branch", "merge_request.conflicts names the files"}
	case "need_rebase":
		return blocker{"it needs a rebase", "merge_request.rebase"}
	case "checking", "unchecked", "preparing", "approvals_syncing":
		return blocker{"GitLab has not finished checking it", "try again shortly"}
	case "commits_status":
		return blocker{"it has no commits, or its source branch is gone", "push to that branch"}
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

func causes(mr gjson.Result) []string {
	var all []string
	for _, b := range blockers(mr) {
		all = append(all, b.cause)
	}
	return all
}

// settledCauses asks the project whether a failed pipeline blocks, where GitLab's status leaves that open.
func settledCauses(ctx context.Context, c *engine.Call, mr gjson.Result) []string {
	all := causes(mr)
	at := slices.Index(all, blockerOf("ci_failed").cause)
	if at < 0 {
		return all
	}
	project, _ := c.Get(ctx, "project.get", c.Args.Pick("project_id")) // or else the cause says that it is open
	switch project.Get("only_allow_merge_if_pipeline_succeeds").Type {
	case gjson.True:
		all[at] = blockerOf("ci_must_pass").cause
	case gjson.False:
		c.Notice("The pipeline failed, but this project allows a merge without a passing one.")
		all = slices.Delete(all, at, at+1)
	default:
	}
	return all
}
