package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	maxTimedJobs      = 25
	usualPipelines    = 7 // whose median a pipeline is compared with
	minUsualPipelines = 3 // of its own ref; with fewer, the default branch's are taken
	minEarlierPeriod  = 7 * 24 * time.Hour
)

// timingResult has all times in seconds. A field that ends in _before is of what it is compared with.
type timingResult struct {
	ID            int64      `json:"id,omitempty"`
	Status        string     `json:"status,omitempty"`
	Ref           string     `json:"ref,omitempty"`
	WebURL        string     `json:"web_url,omitempty"`
	Since         string     `json:"since,omitempty"`
	ComparedWith  string     `json:"compared_with,omitempty"`
	Seconds       *int       `json:"seconds,omitempty"` // from the first job's queueing to the last one's end
	SecondsBefore *int       `json:"seconds_before,omitempty"`
	CriticalPath  []pathStep `json:"critical_path,omitempty"`
	Jobs          []timedJob `json:"jobs"`
}

type timedJob struct {
	Name          string `json:"name"`
	Seconds       *int   `json:"seconds,omitempty"`
	SecondsBefore *int   `json:"seconds_before,omitempty"`
	Change        *int   `json:"change,omitempty"`
	ChangePercent *int   `json:"change_percent,omitempty"`
	Queued        *int   `json:"queued,omitempty"`
	QueuedBefore  *int   `json:"queued_before,omitempty"`
	Runs          int    `json:"runs,omitempty"`
	Status        string `json:"status,omitempty"` // both statuses are left out if both passed
	StatusBefore  string `json:"status_before,omitempty"`
}

// timing says where a pipeline's time went and what got slower, or with since, which jobs got slower in a period.
func timing(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	measure := timePipeline
	if c.Args.Has("since") || c.Args.Has("days") {
		measure = timePeriod
	}
	result, err := measure(ctx, c)
	if err != nil {
		return nil, err
	}
	result.Jobs = mostTelling(c, result.Jobs)
	return engine.ReplyOf(result), nil
}

// timePeriod compares the passed runs of a period with those of the period before it.
func timePeriod(ctx context.Context, c *engine.Call) (timingResult, error) {
	if len(c.Args.Pick("pipeline_id", "merge_request_iid", "compare_to")) > 0 {
		return timingResult{}, errors.New("since compares two periods, so it takes no pipeline: give since and " +
			"perhaps ref, or leave since out")
	}
	period, err := periodOf(c)
	if err != nil {
		return timingResult{}, err
	}
	earliest := period.Since.Add(-max(time.Since(period.Since), minEarlierPeriod))
	now, before := jobTimes{}, jobTimes{}
	err = scanJobs(ctx, c, earliest, func(job ciJob) {
		switch {
		case job.status != ciSuccess || !period.covers(job):
		case job.created.Before(period.Since):
			before.add(job)
		default:
			now.add(job)
		}
	})
	if len(now) == 0 && err == nil {
		c.Notice("No job that was read passed in that period.")
	}
	jobs := compareTimes(now, before)
	for i := range jobs {
		jobs[i].Runs = len(now[jobs[i].Name].durations)
	}
	return timingResult{
		Ref:          period.Ref,
		Since:        period.Since.UTC().Format(time.DateOnly),
		ComparedWith: "the period before, from " + earliest.UTC().Format(time.DateOnly) + "; medians of passed runs",
		Jobs:         jobs,
	}, err
}

func timePipeline(ctx context.Context, c *engine.Call) (timingResult, error) {
	choice, err := existingPipeline(ctx, c)
	if err != nil {
		return timingResult{}, err
	}
	own := engine.Start(func() ([]ciJob, error) { return allAttempts(ctx, c, choice.args) })
	reading := engine.Start(func() (gjson.Result, error) { return choice.read(ctx, c) })
	others, comparedWith, othersErr := pipelinesToCompare(ctx, c, reading)
	pipeline, pipelineErr := reading.Wait()
	attempts, err := own.Wait()
	err = cmp.Or(pipelineErr, err, othersErr)
	if err != nil {
		return timingResult{}, err
	}

	now, before := jobTimes{}, jobTimes{}
	now.addLatest(attempts)
	var spans []float64
	for _, other := range others {
		before.addLatest(other)
		spans = append(spans, spanOf(other)...)
	}
	status := pipeline.Get("status").Str
	if !slices.Contains(finalStatuses, status) {
		c.Notice("The pipeline is still %s, so these are the times of the jobs that have ended.", status)
	}
	return timingResult{
		ID:            pipeline.Get("id").Int(),
		Status:        status,
		Ref:           pipeline.Get("ref").Str,
		WebURL:        pipeline.Get("web_url").Str,
		ComparedWith:  comparedWith,
		Seconds:       medianSeconds(spanOf(attempts)),
		SecondsBefore: medianSeconds(spans),
		CriticalPath:  criticalPath(attempts),
		Jobs:          compareTimes(now, before),
	}, nil
}

// allAttempts returns a pipeline's jobs, also those that were retried, and its trigger jobs.
func allAttempts(ctx context.Context, c *engine.Call, pipeline jsonobj.Object) ([]ciJob, error) {
	listing := engine.Start(func() ([]ciJob, error) { return listJobs(ctx, c, "job.list_bridges", pipeline) })
	jobs, err := listJobs(ctx, c, "job.list", pipeline.With("include_retried", true))
	triggers, triggersErr := listing.Wait()
	if err != nil {
		return nil, err
	}
	c.Gap("the trigger jobs", triggersErr)
	return append(jobs, triggers...), nil
}

// pipelinesToCompare returns the jobs of the pipeline in compare_to, or else of the usual ones, and what they are.
func pipelinesToCompare(
	ctx context.Context, c *engine.Call, own *engine.Task[gjson.Result],
) (jobs [][]ciJob, what string, err error) {
	project := c.Args.Pick("project_id")
	if c.Args.Has("compare_to") {
		what = "pipeline " + c.Args.String("compare_to")
		other, err := allAttempts(ctx, c, project.With("pipeline_id", c.Args.Int("compare_to")))
		if err != nil {
			return nil, "", fmt.Errorf("could not read %s, given as compare_to: %w", what, err)
		}
		return [][]ciJob{other}, what, nil
	}
	pipeline, err := own.Wait()
	if err != nil {
		return nil, "", err
	}
	ids, ref, err := usualPipelineIDs(ctx, c, pipeline)
	c.Gap("the earlier pipelines", err)
	read := func(ctx context.Context, id int64) ([]ciJob, error) {
		return allAttempts(ctx, c, project.With("pipeline_id", id))
	}
	for _, outcome := range engine.Each(ctx, c, ids, read) {
		c.Gap(fmt.Sprint("the jobs of pipeline ", outcome.Target), outcome.Err)
		if outcome.Err == nil {
			jobs = append(jobs, outcome.Value)
		}
	}
	if len(jobs) > 0 {
		what = fmt.Sprintf("the median of the %d passed pipelines of %s before it", len(jobs), ref)
	} else if err == nil && len(ids) == 0 {
		c.Notice("No recent pipeline passed before it; compare_to names one to compare with.")
	}
	return jobs, what, nil
}

// usualPipelineIDs returns the passed pipelines before one: of its ref, or if those are few, of the default branch.
func usualPipelineIDs(ctx context.Context, c *engine.Call, pipeline gjson.Result) ([]int64, string, error) {
	passedOn := func(ref string) ([]int64, error) {
		args := c.Args.Pick("project_id").With("ref", ref).With("status", ciSuccess).With("per_page", evidencePage)
		created := pipeline.Get("created_at")
		if created.Exists() {
			args.Set("updated_before", created.Str)
		}
		list, err := c.Get(ctx, "pipeline.list", args)
		var ids []int64
		for _, other := range list.Array() {
			if isComparable(other, pipeline) && len(ids) < usualPipelines {
				ids = append(ids, other.Get("id").Int())
			}
		}
		return ids, err
	}
	ref := pipeline.Get("ref").Str
	ids, err := passedOn(ref)
	if err != nil || len(ids) >= minUsualPipelines {
		return ids, ref, err
	}
	branch, err := c.DefaultBranch(ctx)
	if err != nil || branch == ref {
		return ids, ref, err
	}
	onBranch, err := passedOn(branch)
	if len(onBranch) <= len(ids) {
		return ids, ref, err
	}
	return onBranch, branch, nil
}

// jobTimes collects runs by the job's name.
type jobTimes map[string]runTimes

type runTimes struct {
	durations, queues []float64
	status            string
}

func (t jobTimes) add(job ciJob) {
	times := t[job.name]
	if job.ended() {
		times.durations = append(times.durations, job.duration)
	}
	if job.ended() && job.queueKnown {
		times.queues = append(times.queues, job.queued)
	}
	times.status = cmp.Or(times.status, job.status)
	t[job.name] = times
}

// addLatest adds each job of a pipeline by its last attempt.
func (t jobTimes) addLatest(attempts []ciJob) {
	latest := map[string]ciJob{}
	for _, job := range attempts {
		if job.id > latest[job.name].id {
			latest[job.name] = job
		}
	}
	for _, job := range latest {
		t.add(job)
	}
}

// compareTimes has a row for each job of either side.
func compareTimes(now, before jobTimes) []timedJob {
	const absent = "absent"
	var rows []timedJob
	add := func(name string) {
		row := timedJob{
			Name:          name,
			Seconds:       medianSeconds(now[name].durations),
			SecondsBefore: medianSeconds(before[name].durations),
			Queued:        medianSeconds(now[name].queues),
			QueuedBefore:  medianSeconds(before[name].queues),
			Status:        cmp.Or(now[name].status, absent),
		}
		if len(before) > 0 {
			row.StatusBefore = cmp.Or(before[name].status, absent)
		}
		if row.Status == ciSuccess && cmp.Or(row.StatusBefore, ciSuccess) == ciSuccess {
			row.Status = ""
			row.StatusBefore = ""
		}
		if row.Seconds != nil && row.SecondsBefore != nil {
			row.Change = new(*row.Seconds - *row.SecondsBefore)
		}
		if row.Change != nil && *row.SecondsBefore > 0 {
			row.ChangePercent = rounded(100 * float64(*row.Change) / float64(*row.SecondsBefore))
		}
		rows = append(rows, row)
	}
	for name := range now {
		add(name)
	}
	for name := range before {
		if _, both := now[name]; !both {
			add(name)
		}
	}
	return rows
}

// growth is how many seconds a job adds, also if only one side has it.
func (j timedJob) growth() int {
	return *cmp.Or(j.Seconds, new(0)) - *cmp.Or(j.SecondsBefore, new(0))
}

// mostTelling keeps the jobs that newly failed or changed most, and puts first what got slower.
func mostTelling(c *engine.Call, jobs []timedJob) []timedJob {
	weight := func(job timedJob) int {
		if (job.Status == ciFailed) != (job.StatusBefore == ciFailed) {
			return math.MaxInt
		}
		return max(job.growth(), -job.growth())
	}
	slices.SortFunc(jobs, func(a, b timedJob) int {
		return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a.Name, b.Name))
	})
	sayMore(c, len(jobs)-maxTimedJobs, "jobs changed less, or took less; job.list has a pipeline's times")
	jobs = jobs[:min(len(jobs), maxTimedJobs)]
	slices.SortStableFunc(jobs, func(a, b timedJob) int { return b.growth() - a.growth() })
	return jobs
}

// medianSeconds returns nil for no values.
func medianSeconds(values []float64) *int {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	return rounded((values[len(values)/2] + values[(len(values)-1)/2]) / 2)
}

func rounded(x float64) *int { return new(int(math.Round(x))) }
