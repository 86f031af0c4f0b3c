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
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const mergeRequestRefs = "refs/merge-requests/"

// A pipelineChoice is the pipeline that a caller means by an id, a merge request or a ref.
type pipelineChoice struct {
	args     jsonobj.Object // project_id and pipeline_id; nil if no pipeline was found
	pipeline gjson.Result   // if finding it has read it
	target   string         // the merge request's target branch, if one led here

	// GitLab makes a pipeline some seconds after a push, or not at all. Until then the choice is stale.
	stale   bool
	subject string // whose newest commit has no pipeline
	head    string // that commit
}

// choosePipeline reads pipeline_id, merge_request_iid or ref, by default the default branch. With thorough it does
// not trust a merge request's sha, which lags behind a push too; that costs a round trip.
func choosePipeline(ctx context.Context, c *engine.Call, thorough bool) (pipelineChoice, error) {
	switch {
	case len(c.Args.Pick("pipeline_id", "merge_request_iid", "ref")) > 1:
		return pipelineChoice{}, errors.New("give only one of pipeline_id, merge_request_iid and ref")
	case c.Args.Has("pipeline_id"):
		return pipelineChoice{args: c.Args.Pick("project_id", "pipeline_id")}, nil
	case c.Args.Has("merge_request_iid"):
		mr, err := readMergeRequest(ctx, c)
		if err != nil {
			return pipelineChoice{}, err
		}
		head := mr.Get("sha").Str
		if thorough {
			head = cmp.Or(sourceBranchHead(ctx, c, mr), head)
		}
		if mr.Get("head_pipeline.id").Exists() {
			return mergeRequestPipeline(ctx, c, mr, head)
		}
		return pipelineFromList(ctx, c, mr, head)
	}
	latest, err := c.Get(ctx, "pipeline.latest", c.Args.Pick("project_id", "ref"))
	if headHasNoBranchPipeline(err) {
		return otherPipelineOfRef(ctx, c)
	}
	return chosen(c, latest, latest.Get("project_id").Int()), err
}

// existingPipeline is choosePipeline for a caller who does not wait: an earlier commit's will do, with a warning.
func existingPipeline(ctx context.Context, c *engine.Call) (pipelineChoice, error) {
	choice, err := choosePipeline(ctx, c, false)
	if err != nil {
		return choice, err
	}
	return choice, choice.settle(c)
}

func (p pipelineChoice) settle(c *engine.Call) error {
	if p.args == nil {
		return fmt.Errorf("no pipeline has run on %s, or none that you can see; just after a push, "+
			"pipeline.wait waits for it", p.subject)
	}
	if p.stale {
		c.Warn("Outdated: the newest commit of %s (%.8s) has no pipeline; this one ran on an earlier commit. "+
			"Just after a push, pipeline.wait waits for the new one.", p.subject, p.head)
	}
	return nil
}

// read returns the whole pipeline.
func (p pipelineChoice) read(ctx context.Context, c *engine.Call) (gjson.Result, error) {
	if p.pipeline.Exists() {
		return p.pipeline, nil
	}
	return c.Get(ctx, "pipeline.get", p.args)
}

func chosen(c *engine.Call, pipeline gjson.Result, ownProject int64) pipelineChoice {
	if !pipeline.Get("id").Exists() {
		return pipelineChoice{}
	}
	return pipelineChoice{args: pipelineArgs(c.Args, pipeline, ownProject), pipeline: pipeline}
}

// pipelineArgs addresses a pipeline, which may run in a fork or downstream. For the project that from names, whose
// id is ownProject, it keeps the caller's name, which policy has already checked.
func pipelineArgs(from jsonobj.Object, pipeline gjson.Result, ownProject int64) jsonobj.Object {
	args := from.Pick("project_id").With("pipeline_id", pipeline.Get("id").Int())
	project := pipeline.Get("project_id").Int()
	if project != 0 && project != ownProject {
		args.Set("project_id", project)
	}
	return args
}

// sourceBranchHead returns "" if the branch is gone or cannot be read.
func sourceBranchHead(ctx context.Context, c *engine.Call, mr gjson.Result) string {
	if mr.Get("state").Str != "opened" {
		return ""
	}
	args := c.Args.Pick("project_id").With("branch_name", mr.Get("source_branch").Str)
	if forkID(mr) != 0 {
		args.Set("project_id", forkID(mr))
	}
	branch, _ := c.Get(ctx, "branch.get", args)
	return branch.Get("commit.id").Str
}

func mergeRequestPipeline(ctx context.Context, c *engine.Call, mr gjson.Result, head string) (pipelineChoice, error) {
	choice := chosen(c, mr.Get("head_pipeline"), mr.Get("project_id").Int())
	choice.target = mr.Get("target_branch").Str
	choice.subject = "merge request !" + mr.Get("iid").String()
	choice.head = head
	current, err := ranFor(ctx, c, mr, head)
	choice.stale = !current
	return choice, err
}

// pipelineFromList is mergeRequestPipeline for a merge request without a head_pipeline.
func pipelineFromList(ctx context.Context, c *engine.Call, mr gjson.Result, head string) (pipelineChoice, error) {
	pipelines, _ := c.Get(ctx, "merge_request.pipelines", mergeRequestOf(c)) // or else there is none to be seen
	if pipelines.Get("0").Exists() {
		mr = jsonobj.Of(mr).With("head_pipeline", pipelines.Get("0")).Parsed()
	}
	choice, err := mergeRequestPipeline(ctx, c, mr, head)
	choice.pipeline = gjson.Result{} // a list has only part of it
	return choice, err
}

// ranFor reports whether a merge request's head_pipeline tested the commit. A pipeline for a merged result runs on
// a commit that has the head among its parents. One for a merge train may run on a squashed commit, but a push takes
// the merge request off its train.
func ranFor(ctx context.Context, c *engine.Call, mr gjson.Result, head string) (bool, error) {
	pipeline := mr.Get("head_pipeline")
	sha := pipeline.Get("sha").Str
	ref := pipeline.Get("ref").Str
	switch {
	case !pipeline.Get("id").Exists():
		return false, nil
	case sha == head:
		return true, nil
	case !isMergedResult(ref):
		return false, nil
	case strings.HasSuffix(ref, "/train"):
		return head == mr.Get("sha").Str, nil
	}
	project := pipelineArgs(c.Args, pipeline, mr.Get("project_id").Int()).Pick("project_id")
	key := "merged result " + project.String("project_id") + "@" + sha
	merged, err := engine.Once(c, key, func() (gjson.Result, error) {
		return c.Get(ctx, "repository.commit_get", project.With("sha", sha))
	})
	return slices.Contains(textsAt(merged, "parent_ids"), head), err
}

// isMergedResult tells the ref of a pipeline for a merge request together with its target, or on a merge train.
func isMergedResult(ref string) bool {
	return strings.HasPrefix(ref, mergeRequestRefs) && !strings.HasSuffix(ref, "/head")
}

// headHasNoBranchPipeline reads the answer of pipelines/latest, which looks only for a pipeline with the ref's name
// and its newest commit, and answers 403 without one (Project#latest_pipeline).
func headHasNoBranchPipeline(err error) bool { return isDenied(err) }

// otherPipelineOfRef finds the pipeline that the ref's merge request ran for it, or else the ref's newest.
func otherPipelineOfRef(ctx context.Context, c *engine.Call) (pipelineChoice, error) {
	project := c.Args.Pick("project_id")
	ref := c.Args.String("ref")
	if ref == "" {
		branch, err := c.DefaultBranch(ctx)
		if err != nil {
			return pipelineChoice{}, err
		}
		ref = branch
	}
	commit := startGet(ctx, c, "repository.commit_get", project.With("sha", ref))
	request := engine.Start(func() (gjson.Result, error) { return mergeRequestFrom(ctx, c, ref) })
	pipelines, err := c.Get(ctx, "pipeline.list", project.With("ref", ref).With("per_page", 1))
	head, headErr := commit.Wait()
	mr, _ := request.Wait() // a project may have its merge requests switched off
	if err != nil {
		return pipelineChoice{}, err
	}

	newest := pipelines.Get("0")
	choice := chosen(c, newest, newest.Get("project_id").Int())
	choice.pipeline = gjson.Result{} // a list has only part of it
	// Without a head, as for a deleted branch or a merge request's ref, the newest pipeline is the last word.
	gone := gitlab.StatusOf(headErr) == http.StatusNotFound
	choice.stale = !newest.Exists() || !gone && newest.Get("sha").Str != head.Get("id").Str
	if gone && !newest.Exists() && !mr.Exists() {
		return pipelineChoice{}, fmt.Errorf("no pipeline has run on %q, and there is no such branch or tag", ref)
	}
	if headErr != nil && !gone {
		return pipelineChoice{}, fmt.Errorf("could not find the newest commit of %q: %w", ref, headErr)
	}
	if mr.Get("head_pipeline.id").Int() > newest.Get("id").Int() {
		choice, err = mergeRequestPipeline(ctx, c, mr, cmp.Or(head.Get("id").Str, mr.Get("sha").Str))
	}
	choice.subject = fmt.Sprintf("%q", ref)
	choice.head = head.Get("id").Str
	return choice, err
}

// mergeRequestFrom returns the newest merge request from a branch of the project itself, if there is one.
func mergeRequestFrom(ctx context.Context, c *engine.Call, branch string) (gjson.Result, error) {
	project := c.Args.Pick("project_id")
	list, err := c.Get(ctx, "merge_request.list", project.With("source_branch", branch).With("state", "all"))
	for _, mr := range list.Array() {
		if forkID(mr) == 0 && !lostFork(mr) {
			return c.Get(ctx, "merge_request.get", project.With("merge_request_iid", mr.Get("iid").Int()))
		}
	}
	return gjson.Result{}, err
}

// latestPipeline looks further when the ref's newest commit has no pipeline under the ref's own name.
func latestPipeline(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if c.IsStep() || !headHasNoBranchPipeline(err) {
		return reply, err
	}
	choice, err := otherPipelineOfRef(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := choice.settle(c); err != nil {
		return nil, err
	}
	return c.Do(ctx, "pipeline.get", choice.args)
}
