package workflow

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	maxWait         = time.Hour
	maxCreationWait = 2 * time.Minute // a pipeline that has not come by then was ruled out

	// A poll takes a few requests, and a call has 2,000. After the eager polls, the rest are spread over the wait.
	eagerPolls = 60
	laterPolls = 200

	notCreated = "not_created" // our status for the pipeline of a commit that has none
)

var finalStatuses = []string{ciSuccess, ciFailed, "canceled", "skipped", ciManual}

// A poller asks again and again, within the time that the caller gave.
type poller struct {
	call            *engine.Call
	start           time.Time
	limit, interval time.Duration
	polls           int
}

func newPoller(c *engine.Call) (*poller, error) {
	var in struct {
		Timeout  float64 `json:"timeout_seconds"`
		Interval float64 `json:"interval_seconds"`
	}
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	if in.Timeout < 0 || in.Timeout > maxWait.Seconds() || in.Interval < 1 {
		return nil, fmt.Errorf("timeout_seconds is between 0 and %.0f, and interval_seconds at least 1",
			maxWait.Seconds())
	}
	seconds := func(n float64) time.Duration { return time.Duration(min(n, maxWait.Seconds()) * float64(time.Second)) }
	return &poller{call: c, start: time.Now(), limit: seconds(in.Timeout), interval: seconds(in.Interval)}, nil
}

// until asks until the answer is done or the limit is reached. It sits out GitLab's failures; one that lasts to the
// end is an error, unless there is an earlier answer to fall back on.
func (p *poller) until(
	ctx context.Context,
	limit time.Duration,
	ask func() (state string, done bool, err error),
) error {
	answered := false
	for {
		state, done, err := ask()
		answered = answered || err == nil
		waited := time.Since(p.start)
		spent := errors.Is(err, engine.ErrNotSent) && !errors.Is(err, engine.ErrRateLimit) // the call's requests
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil && (done || waited >= limit):
			return nil
		case err == nil:
		case answered && (spent || waited >= limit && isOutage(err, answered)):
			p.call.Warn("Outdated: this is the last state that could be read: %v", err)
			return nil
		case waited >= limit || !isOutage(err, answered):
			return err
		default:
			state = "GitLab does not answer"
		}
		p.call.Progress(waited.Seconds(), p.limit.Seconds(), state)
		if err := p.call.Sleep(ctx, min(p.pause(), limit-waited)); err != nil {
			return err
		}
	}
}

func (p *poller) pause() time.Duration {
	p.polls++
	if p.polls < eagerPolls {
		return p.interval
	}
	return max(p.interval, p.limit/laterPolls)
}

// isOutage tells a failure that may pass. One without a status is the network's if the same request worked before.
func isOutage(err error, workedBefore bool) bool {
	status := gitlab.StatusOf(err)
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests ||
		errors.Is(err, engine.ErrRateLimit) || status == 0 && workedBefore
}

// untilFinal returns a job or pipeline once it has ended, needs a person, or time is up, with timed_out added.
func (p *poller) untilFinal(ctx context.Context, read func() (*engine.Reply, error)) (jsonobj.Object, error) {
	var latest gjson.Result
	err := p.until(ctx, p.limit, func() (string, bool, error) {
		reply, err := read()
		if err != nil {
			return "", false, err
		}
		latest = reply.JSON
		status := latest.Get("status").Str
		return status, status == "" || slices.Contains(finalStatuses, status), nil
	})
	status := latest.Get("status").Str
	timedOut := !slices.Contains(finalStatuses, status)
	switch {
	case err != nil:
		return nil, err
	case status == "":
		return nil, errors.New("GitLab's answer has no status to wait on")
	case timedOut:
		p.call.Notice("Still %s after %.0f seconds: call again, or raise timeout_seconds.",
			status, time.Since(p.start).Seconds())
	case status == ciManual:
		p.call.Notice("It waits for a person: job.play starts a manual job.")
	}
	return jsonobj.Of(latest).With("timed_out", timedOut), nil
}

func waitForJob(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	p, err := newPoller(c)
	if err != nil {
		return nil, err
	}
	job, err := p.untilFinal(ctx, func() (*engine.Reply, error) { return c.Send(ctx) })
	if err != nil {
		return nil, err
	}
	return engine.ReplyOf(job.JSON()), nil
}

// waitForPipeline first waits for the newest commit to have a pipeline: the previous commit's says nothing of it.
func waitForPipeline(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	p, err := newPoller(c)
	if err != nil {
		return nil, err
	}
	var choice pipelineChoice
	err = p.until(ctx, min(p.limit, maxCreationWait), func() (string, bool, error) {
		found, err := choosePipeline(ctx, c, true)
		if err == nil {
			choice = found
		}
		return "no pipeline yet", !found.stale, err
	})
	if err != nil {
		return nil, err
	}
	if choice.stale {
		return noPipelineCame(c, choice, time.Since(p.start)), nil
	}

	pipeline, err := p.untilFinal(ctx, func() (*engine.Reply, error) {
		if c.Args.Has("pipeline_id") {
			return c.Send(ctx)
		}
		return c.Do(ctx, "pipeline.get", choice.args)
	})
	if err != nil {
		return nil, err
	}
	if pipeline.String("status") == ciFailed {
		jobs, err := listJobs(ctx, c, "job.list", choice.args.With("scope", []string{ciFailed}))
		c.Gap("the failed jobs", err)
		rows := make([]failedJob, len(jobs))
		for i, job := range jobs {
			rows[i] = failedJobOf(job)
		}
		pipeline.Set("failed_jobs", rows)
	}
	reply := engine.ReplyOf(pipeline.JSON())
	if pipeline.String("status") == ciSuccess {
		reply.NextSteps = []engine.NextStep{} // there is nothing to diagnose
	}
	return reply, nil
}

func noPipelineCame(c *engine.Call, choice pipelineChoice, waited time.Duration) *engine.Reply {
	c.Warn("No pipeline came for the newest commit of %s in %.0f seconds. It may be late, or ruled out by "+
		"workflow:rules, [skip ci] or a missing CI configuration.", choice.subject, waited.Seconds())
	reply := engine.ReplyOf(jsonobj.From(struct {
		Status   string `json:"status"`
		SHA      string `json:"sha"`
		TimedOut bool   `json:"timed_out"`
	}{Status: notCreated, SHA: choice.head, TimedOut: true}).JSON())
	reply.NextSteps = []engine.NextStep{
		{Action: "pipeline.wait", To: "wait longer"},
		{Action: "pipeline.create", To: "start one, or learn why none can run"},
	}
	return reply
}
