package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// A jobVerdict says whose fault a failure is.
type jobVerdict string

const (
	newFailure    jobVerdict = "new"
	targetFailure jobVerdict = "failing_on_target"
	flakyFailure  jobVerdict = "flaky"
	runnerFailure jobVerdict = "runner"
)

const (
	evidenceGrace   = 2 * time.Second // how long a diagnosis that is otherwise done waits for evidence
	evidencePage    = 100
	maxEvidenceJobs = 1000
	minRetryPasses  = 2
)

// Failure reasons that no change to the code causes (app/models/concerns/enums/ci/commit_status.rb).
var (
	brokenRunnerReasons  = []string{"runner_system_failure", "api_failure", "scheduler_failure", "job_router_failure"}
	missingRunnerReasons = []string{"no_matching_runner", "runner_unsupported", "stuck_or_timeout_failure"}
)

// ciEvidence is what other runs say about a pipeline's failures. A part that could not be read is empty, and
// supports no verdict.
type ciEvidence struct {
	pipelineID int64
	ref        string

	statuses    []ciJob // all that ran on the same commit, retried or not
	statusesErr error
	failures    []ciJob // the project's latest
	baseline    []ciJob // the jobs of the target branch's last finished pipeline before this one
}

// A ciInquiry gathers evidence in the two round trips that listing jobs and reading their logs take anyway.
type ciInquiry struct {
	cancel                       context.CancelFunc
	root                         *pipelineNode
	statuses, failures, baseline *engine.Task[[]ciJob]
}

func startInquiry(ctx context.Context, c *engine.Call, root *pipelineNode, target string) *ciInquiry {
	project := root.args.Pick("project_id")
	optional, cancel := context.WithCancel(ctx)
	return &ciInquiry{
		cancel: cancel,
		root:   root,
		statuses: engine.Start(func() ([]ciJob, error) {
			pipeline, err := root.pipeline.Wait()
			if err != nil || pipeline.Get("sha").Str == "" || pipeline.Get("status").Str == ciSuccess {
				return nil, err
			}
			args := project.With("sha", pipeline.Get("sha").Str).With("all", true)
			if len(root.blocking()) == 0 {
				return listJobs(ctx, c, "repository.commit_statuses", args) // they may be the whole answer
			}
			return listJobs(optional, c, "repository.commit_statuses", args.With("max_items", maxEvidenceJobs))
		}),
		failures: engine.Start(func() ([]ciJob, error) {
			args := project.With("scope", []string{ciFailed}).With("max_items", evidencePage)
			return listJobs(optional, c, "job.list_project", args)
		}),
		baseline: engine.Start(func() ([]ciJob, error) { return baselineJobs(optional, c, root, target) }),
	}
}

// stop ends the requests that are still under way.
func (q *ciInquiry) stop() {
	q.cancel()
	for _, task := range []*engine.Task[[]ciJob]{q.statuses, q.failures, q.baseline} {
		_, _ = task.Wait()
	}
}

func (q *ciInquiry) conclude() ciEvidence {
	timer := time.AfterFunc(evidenceGrace, q.cancel)
	defer timer.Stop()
	pipeline, _ := q.root.pipeline.Wait()
	evidence := ciEvidence{pipelineID: pipeline.Get("id").Int(), ref: pipeline.Get("ref").Str}
	evidence.statuses, evidence.statusesErr = q.statuses.Wait()
	if evidence.statusesErr != nil {
		evidence.statuses = nil // the latest of a name may be missing
	}
	if len(q.root.blocking()) > 0 {
		evidence.failures, _ = q.failures.Wait()
		evidence.baseline, _ = q.baseline.Wait()
	}
	return evidence
}

// baselineJobs returns the jobs of the target branch as they stood when the pipeline was made. Without a merge
// request the target is the default branch.
func baselineJobs(ctx context.Context, c *engine.Call, root *pipelineNode, target string) ([]ciJob, error) {
	project := c.Args.Pick("project_id")
	finished := project.With("scope", "finished").With("per_page", evidencePage)
	if target != "" {
		finished.Set("ref", target)
	}
	listing := startGet(ctx, c, "pipeline.list", finished)
	guess := target
	if guess == "" {
		guess, _ = c.DefaultBranch(ctx)
	}
	recent, listErr := listing.Wait()
	pipeline, err := root.pipeline.Wait()
	err = cmp.Or(err, listErr)
	if err != nil || guess == "" || len(root.blocking()) == 0 {
		return nil, err
	}

	jobsOn := func(branch string) ([]ciJob, error) {
		earlier := earlierPipeline(recent, branch, pipeline)
		if !earlier.Exists() && target == "" {
			onBranch, _ := c.Get(ctx, "pipeline.list", finished.With("ref", branch))
			earlier = earlierPipeline(onBranch, branch, pipeline)
		}
		if !earlier.Exists() {
			return nil, nil
		}
		args := project.With("pipeline_id", earlier.Get("id").Int()).With("max_items", maxEvidenceJobs)
		return listJobs(ctx, c, "job.list", args)
	}
	rest, ofMergeRequest := strings.CutPrefix(pipeline.Get("ref").Str, mergeRequestRefs)
	if target != "" || !ofMergeRequest {
		return jobsOn(guess)
	}
	// The guess is checked while it is followed, since it is mostly right.
	guessed := engine.Start(func() ([]ciJob, error) { return jobsOn(guess) })
	iid, _, _ := strings.Cut(rest, "/")
	mr, mrErr := c.Get(ctx, "merge_request.get", project.With("merge_request_iid", iid))
	jobs, err := guessed.Wait()
	switch {
	case mrErr != nil:
		return nil, mrErr
	case mr.Get("target_branch").Str != guess:
		return jobsOn(mr.Get("target_branch").Str)
	}
	return jobs, err
}

// earlierPipeline picks from a list, newest first, the branch's last comparable pipeline before the given one.
func earlierPipeline(list gjson.Result, branch string, pipeline gjson.Result) gjson.Result {
	for _, other := range list.Array() {
		status := other.Get("status").Str
		decided := status == ciSuccess || status == ciFailed
		if decided && other.Get("ref").Str == branch && isComparable(other, pipeline) {
			return other
		}
	}
	return gjson.Result{}
}

// isComparable reports whether a pipeline came before another, and is likely to have the same jobs.
func isComparable(earlier, pipeline gjson.Result) bool {
	source := earlier.Get("source").Str
	alike := source == pipeline.Get("source").Str || source != "schedule" && source != "external"
	return alike && earlier.Get("id").Int() < pipeline.Get("id").Int()
}

// verdictOn returns no verdict without evidence. Other runs speak only of the root pipeline's jobs.
func (e ciEvidence) verdictOn(job ciJob, inRoot bool) (verdict jobVerdict, evidence string) {
	if slices.Contains(brokenRunnerReasons, job.failureReason) ||
		slices.Contains(missingRunnerReasons, job.failureReason) {
		return runnerFailure, "GitLab reports " + job.failureReason
	}
	if !inRoot {
		return "", ""
	}
	failedHere := 0
	for _, run := range namedLike(job, e.statuses) {
		if run.status == ciSuccess {
			return flakyFailure, fmt.Sprintf("job %d passed on the same commit", run.id)
		}
		if run.status == ciFailed {
			failedHere++
		}
	}
	var before ciJob
	runs := namedLike(job, e.baseline)
	if len(runs) > 0 {
		before = runs[0]
	}
	if before.status == ciFailed {
		return targetFailure, fmt.Sprintf("job %d failed on %s before, in pipeline %d",
			before.id, before.ref, before.pipelineID)
	}
	passes, failures := e.retryRecord(job)
	if failedHere <= 1 && passes >= minRetryPasses && 2*passes >= failures {
		return flakyFailure, fmt.Sprintf("it passed on a retry after %d of its last %d failures", passes, failures)
	}
	if before.status == ciSuccess {
		return newFailure, fmt.Sprintf("job %d passed on %s before, in pipeline %d",
			before.id, before.ref, before.pipelineID)
	}
	return "", ""
}

// retryRecord counts a job's failures in other pipelines. Where it had to pass and its pipeline is green, a retry
// passed.
func (e ciEvidence) retryRecord(job ciJob) (passes, failures int) {
	for _, run := range namedLike(job, e.failures) {
		if run.status != ciFailed || run.allowFailure || run.pipelineID == e.pipelineID {
			continue
		}
		failures++
		if run.pipelineStatus == ciSuccess {
			passes++
		}
	}
	return passes, failures
}

func namedLike(job ciJob, runs []ciJob) []ciJob {
	var named []ciJob
	for _, run := range runs {
		if run.name == job.name {
			named = append(named, run)
		}
	}
	return named
}

// externalFailures returns the pipeline's statuses whose latest report is a failure, and that are none of its jobs.
func (e ciEvidence) externalFailures(jobs []ciJob) []ciJob {
	newestFirst := func(a, b ciJob) int { return cmp.Compare(b.id, a.id) }
	seen := map[string]bool{}
	for _, job := range jobs {
		seen[job.name] = true
	}
	var failed []ciJob
	for _, status := range slices.SortedFunc(slices.Values(e.statuses), newestFirst) {
		own := status.pipelineID == e.pipelineID || status.pipelineID == 0 && cmp.Or(status.ref, e.ref) == e.ref
		if !own || seen[status.name] {
			continue
		}
		seen[status.name] = true
		if status.status == ciFailed && !status.allowFailure {
			failed = append(failed, status)
		}
	}
	return failed
}

// stepsAfterVerdicts suggests what fits each kind of verdict. A retry is suggested only where it may help.
func stepsAfterVerdicts(jobs []failedJob) []engine.NextStep {
	steps := []engine.NextStep{}
	suggest := func(action, to string) {
		if !slices.ContainsFunc(steps, func(step engine.NextStep) bool { return step.Action == action }) {
			steps = append(steps, engine.NextStep{Action: action, To: to})
		}
	}
	for _, job := range jobs {
		switch {
		case job.Verdict == newFailure:
			suggest("repository.edit", "mend the cause; a retry is unlikely to help")
		case job.Verdict == targetFailure:
			suggest("pipeline.diagnose", "see whether the target branch (as ref) has the same cause, or is mended")
		case slices.Contains(missingRunnerReasons, job.FailureReason):
			suggest("runner.list_project", "see whether a runner with the job's tags is online")
		case job.Verdict != "":
			suggest("job.retry", fmt.Sprint("run job ", job.ID, " again"))
		}
	}
	if len(jobs) > 0 {
		suggest("job.trace", "read more of a log")
	}
	return steps
}
