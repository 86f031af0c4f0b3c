package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const (
	maxBackportTargets = 10
	maxBackportCommits = 100
)

type backportResult struct {
	IID       int64      `json:"iid"`
	Commits   []string   `json:"commits"`
	Backports []backport `json:"backports"`
}

// A backport is what came of one target branch.
type backport struct {
	TargetBranch string `json:"target_branch"`
	Outcome      string `json:"outcome"`
	Branch       string `json:"branch"`
	IID          int64  `json:"iid,omitempty"`
	WebURL       string `json:"web_url"`
}

// backportMergeRequest makes a branch, cherry-picks and opens a merge request for each target branch.
func backportMergeRequest(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var targets []string
	for _, target := range c.Args.Strings("target_branches") {
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 || len(targets) > maxBackportTargets {
		return nil, fmt.Errorf("give 1 to %d target_branches", maxBackportTargets)
	}
	if err := c.Allowed(catalog.Get("branch.delete")); err != nil {
		return nil, fmt.Errorf("a backport must be able to delete its own branch after a conflict: %w", err)
	}
	mr, err := readMergeRequest(ctx, c)
	if err != nil {
		return nil, err
	}
	own := mr.Get("target_branch").Str
	if slices.Contains(targets, own) {
		return nil, fmt.Errorf("%s is the merge request's own target; name the other branches", own)
	}
	commits, err := commitsToBackport(ctx, c, mr)
	if err != nil {
		return nil, err
	}
	if mr.Get("state").Str != "merged" {
		c.Notice("The merge request is not merged, so its present commits were taken.")
	}
	outcomes := engine.InOrder(ctx, c, targets, func(ctx context.Context, target string) (backport, error) {
		return backportTo(ctx, c, mr, commits, target)
	})
	result := backportResult{IID: mr.Get("iid").Int()}
	for _, sha := range commits {
		result.Commits = append(result.Commits, fmt.Sprintf("%.8s", sha))
	}
	var errs []error
	for _, outcome := range outcomes {
		made := outcome.Value
		if outcome.Status != engine.Done {
			made = backport{Outcome: string(outcome.Status)}
			errs = append(errs, fmt.Errorf("no backport to %s: %w", outcome.Target, outcome.Err))
		}
		made.TargetBranch = outcome.Target
		result.Backports = append(result.Backports, made)
	}
	if len(errs) == len(targets) {
		return nil, errors.Join(errs...)
	}
	for _, err := range errs {
		c.Warn("Incomplete: %s.", strings.NewReplacer(".\n", ". ", "\n", ". ").Replace(err.Error()))
	}
	return engine.ReplyOf(result), nil
}

// commitsToBackport returns the one commit that holds a merged change, or else the single commits, oldest first.
func commitsToBackport(ctx context.Context, c *engine.Call, mr gjson.Result) ([]string, error) {
	whole := cmp.Or(mr.Get("squash_commit_sha").Str, mr.Get("merge_commit_sha").Str)
	if whole != "" {
		return []string{whole}, nil
	}
	commits, err := readList(ctx, c, "merge_request.commits", mergeRequestOf(c).With("max_items", maxBackportCommits+1))
	if err != nil {
		return nil, err
	}
	if len(commits) == 0 || len(commits) > maxBackportCommits {
		return nil, fmt.Errorf("a backport takes a merge request with 1 to %d commits", maxBackportCommits)
	}
	var shas []string
	for _, commit := range slices.Backward(commits) {
		// A merge would carry the other branch's changes along. Older versions list no parents here.
		isMerge := commit.Get("parent_ids.#").Int() > 1 ||
			commit.Get("parent_ids.#").Int() == 0 && strings.HasPrefix(commit.Get("title").Str, "Merge ")
		if isMerge {
			c.Notice("The merge commit %.8s was left out.", commit.Get("id").Str)
			continue
		}
		shas = append(shas, commit.Get("id").Str)
	}
	return shas, nil
}

func backportTo(
	ctx context.Context, c *engine.Call, mr gjson.Result, commits []string, target string,
) (backport, error) {
	project := c.Args.Pick("project_id")
	branch := fmt.Sprintf("backport-%d-to-%s", mr.Get("iid").Int(), strings.ReplaceAll(target, "/", "-"))
	if _, err := c.Do(ctx, "branch.create", project.With("branch", branch).With("ref", target)); refused(err) {
		return backport{}, fmt.Errorf("the branch %s could not be made: %w", branch, err)
	}
	// abandon deletes the branch, and adds to the cause what is left.
	abandon := func(cause error) error {
		if err := c.Undo(ctx, "branch.delete", project.With("branch_name", branch)); err != nil {
			return errors.Join(cause, fmt.Errorf("the branch %s is left behind: %w", branch, err))
		}
		if cause == nil {
			return nil
		}
		return fmt.Errorf("%w\nNothing was left behind", cause)
	}
	picked, err := cherryPickAll(ctx, c, commits, branch)
	if err != nil {
		return backport{}, abandon(err)
	}
	if picked == 0 {
		return backport{Outcome: "has the change already"}, abandon(nil)
	}
	args := c.Args.Pick("project_id", "labels", "reviewer_ids", "draft").
		With("source_branch", branch).
		With("target_branch", target).
		With("title", backportTitle(mr, target)).
		With("description", fmt.Sprintf("Backport of !%d.", mr.Get("iid").Int())).
		With("remove_source_branch", true)
	opened, err := c.Get(ctx, "merge_request.create", args)
	switch {
	case errors.Is(err, gitlab.ErrOutcomeUnknown):
		return backport{}, fmt.Errorf("the branch %s is ready, but may lack its merge request: %w", branch, err)
	case refused(err):
		return backport{}, abandon(err)
	}
	return backport{
		Outcome: "opened",
		Branch:  branch,
		IID:     opened.Get("iid").Int(),
		WebURL:  opened.Get("web_url").Str,
	}, nil
}

func backportTitle(mr gjson.Result, target string) string {
	const maxTitleLength = 255 // GitLab's, in characters
	title := []rune("[" + target + "] " + withoutDraftMark(mr.Get("title").Str))
	return string(title[:min(len(title), maxTitleLength-len("Draft: "))])
}

// cherryPickAll returns how many of the commits changed the branch.
func cherryPickAll(ctx context.Context, c *engine.Call, commits []string, branch string) (picked int, err error) {
	onto := c.Args.Pick("project_id").With("branch", branch)
	for _, sha := range commits {
		_, err := c.Do(ctx, "repository.commit_cherry_pick", onto.With("sha", sha))
		refusal, _ := errors.AsType[*gitlab.Error](err)
		switch {
		case !refused(err):
			picked++
		case refusal != nil && refusal.Code == "empty": // the branch has this change already
		case refusal != nil && refusal.Code == "conflict":
			return 0, fmt.Errorf("commit %.8s conflicts with that branch; port it with repository.edit, or in git", sha)
		default:
			return 0, fmt.Errorf("commit %.8s was not cherry-picked: %w", sha, err)
		}
	}
	return picked, nil
}
