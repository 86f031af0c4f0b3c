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

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// mergeSettings reads the project, once for the whole call. A token that may not read it gets an empty result.
func mergeSettings(ctx context.Context, c *engine.Call) (gjson.Result, error) {
	args := c.Args.Pick("project_id")
	return engine.Once(c, "settings of "+args.String("project_id"), func() (gjson.Result, error) {
		project, err := c.Get(ctx, "project.get", args)
		if err == nil || isDenied(err) {
			return project, nil
		}
		return project, fmt.Errorf("not merged: the project's merge settings could not be read: %w", err)
	})
}

// honourSquash makes squash hold. The routes for merging can only turn it on, and a project's rule overrides them.
func honourSquash(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("squash") {
		return c.Send(ctx)
	}
	squash := c.Args.Bool("squash")
	project, err := mergeSettings(ctx, c)
	if err != nil {
		return nil, err
	}
	rule := project.Get("squash_option").Str
	if rule == "always" && !squash || rule == "never" && squash {
		return nil, fmt.Errorf("not merged: this project's squash_option is %s, so squash=%t cannot hold; "+
			"leave it out", rule, squash)
	}
	if squash {
		return c.Send(ctx)
	}
	return sendUnsquashed(ctx, c)
}

func sendUnsquashed(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	squashes := func(mr gjson.Result) bool { return mr.Get("squash").Bool() || mr.Get("squash_on_merge").Bool() }
	mr, err := readMergeRequest(ctx, c)
	if err != nil {
		return nil, err
	}
	if !squashes(mr) {
		return c.Send(ctx)
	}
	updated, err := c.Get(ctx, "merge_request.update", mergeRequestOf(c).With("squash", false))
	if refused(err) {
		return nil, fmt.Errorf("not merged: squashing could not be turned off: %w", err)
	}
	var reply *engine.Reply
	if squashes(updated) {
		err = errors.New("not merged: a rule of the project or its target branch demands squashing; leave out squash")
	} else {
		reply, err = c.Send(ctx)
	}
	if !refused(err) || !mr.Get("squash").Bool() {
		return reply, err
	}
	if _, undoErr := c.Do(ctx, "merge_request.update", mergeRequestOf(c).With("squash", true)); undoErr != nil {
		return nil, fmt.Errorf("%w\nSquashing was turned off for this merge request, and is still off", err)
	}
	return nil, err
}

// merge sends the caller's request once, and turns a refusal into its cause and the next step.
func merge(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	train, err := needsTrain(ctx, c)
	if err != nil {
		return nil, err
	}
	if c.Args.Bool("auto_merge") { // an older GitLab knows only the other name, and would merge at once
		c.Args.Set("merge_when_pipeline_succeeds", true)
	}
	var reply *engine.Reply
	if train {
		reply, err = joinTrain(ctx, c)
	} else {
		reply, err = c.Send(ctx)
	}
	if err != nil {
		return nil, explainUnmerged(ctx, c, err)
	}
	switch {
	case train:
		c.Notice("Not merged yet: this project uses a merge train, and it is queued for that. " +
			"skip_merge_train=true merges at once.")
	case reply.JSON.Get("state").Str != "opened":
	case reply.JSON.Get("merge_when_pipeline_succeeds").Bool():
		c.Notice("Not merged yet: GitLab merges it when its checks pass.")
	default:
		cause := cmp.Or(reply.JSON.Get("merge_error").Str, "it names no cause; merge_request.get shows its status")
		return nil, fmt.Errorf("not merged: GitLab took the request, but the merge request is still open: %s", cause)
	}
	return reply, nil
}

// needsTrain reports whether the project merges by a train, which GitLab's route for merging would skip.
func needsTrain(ctx context.Context, c *engine.Call) (bool, error) {
	if c.Args.Bool("skip_merge_train") {
		return false, nil
	}
	project, err := mergeSettings(ctx, c)
	return project.Get("merge_trains_enabled").Bool() && project.Get("merge_pipelines_enabled").Type != gjson.False, err
}

// joinTrain answers with the merge request, as merging would.
func joinTrain(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if c.Args.Has("merge_commit_message") || c.Args.Has("squash_commit_message") {
		return nil, errors.New("not merged: this project uses a merge train, which takes no commit message. " +
			"Leave it out, or merge at once with skip_merge_train=true")
	}
	if err := c.Allowed(catalog.Get("merge_train.add")); err != nil {
		return nil, fmt.Errorf("not merged: this project uses a merge train, which only skip_merge_train=true "+
			"skips: %w", err)
	}
	if c.Args.Has("should_remove_source_branch") {
		args := mergeRequestOf(c).With("remove_source_branch", c.Args.Bool("should_remove_source_branch"))
		if _, err := c.Do(ctx, "merge_request.update", args); refused(err) {
			return nil, err
		}
	}
	args := c.Args.Pick("project_id", "merge_request_iid", "sha")
	if c.Args.Bool("squash") { // honourSquash has seen to false
		args.Set("squash", true)
	}
	if c.Args.Bool("merge_when_pipeline_succeeds") {
		args.Set("when_pipeline_succeeds", true) // every version knows this name
	}
	if _, err := c.Do(ctx, "merge_train.add", args); err != nil {
		return nil, err
	}
	reply, err := c.Do(ctx, "merge_request.get", mergeRequestOf(c))
	if err != nil {
		c.Gap("the merge request's new state", err)
		return engine.ReplyOf(jsonobj.Object{}.With("iid", c.Args.Get("merge_request_iid")).JSON()), nil
	}
	return reply, nil
}

// mergeRefusals are the statuses with which one version or another says that a merge request cannot be merged.
var mergeRefusals = []int{
	http.StatusBadRequest, http.StatusUnauthorized, http.StatusMethodNotAllowed,
	http.StatusNotAcceptable, http.StatusConflict, http.StatusUnprocessableEntity,
}

func explainUnmerged(ctx context.Context, c *engine.Call, err error) error {
	refusal, _ := errors.AsType[*gitlab.Error](err)
	if refusal == nil || refusal.Code == gitlab.CodeNotGitLab || !slices.Contains(mergeRefusals, refusal.Status) {
		return err
	}
	mr, readErr := readMergeRequest(ctx, c)
	if readErr != nil {
		return err
	}
	reviewed := c.Args.String("sha")
	head := mr.Get("sha").Str
	var reasons []string
	switch {
	case refusal.Status == http.StatusUnauthorized:
		target := mr.Get("target_branch").Str
		reasons = append(reasons, "the token is good, but you may not merge into "+target+" (ask someone who may)")
	case reviewed != "" && reviewed != head && mr.Get("state").Str == "opened":
		reasons = append(reasons, stale(reviewed, head).Error())
	case reviewed == "" && strings.Contains(strings.ToLower(refusal.Message), "sha"):
		reasons = append(reasons, "this project needs sha, the head commit that you reviewed (it is now "+head+")")
	default:
		for _, b := range blockers(mr) {
			reasons = append(reasons, fmt.Sprintf("%s (%s)", b.cause, b.remedy))
		}
	}
	const noBlocker = "GitLab names no blocker now (check the arguments, or try again)"
	cause := cmp.Or(strings.Join(reasons, "; "), mr.Get("merge_error").Str, noBlocker)
	return fmt.Errorf("not merged: %s. %w", cause, refusal)
}

func stale(reviewed, head string) error {
	if strings.HasPrefix(head, reviewed) {
		return fmt.Errorf("sha must be given in full: %s", head)
	}
	return fmt.Errorf("the head is now %s, not the reviewed %s (review what changed first: "+
		"merge_request.review_context with since_sha=%[2]s)", head, reviewed)
}
