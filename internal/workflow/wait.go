package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

const maxWaitSeconds = 3600

// findPipeline waits for a merge request's or a ref's pipeline by its id, and in the project where it runs.
func findPipeline(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("merge_request_iid") && !c.Args.Has("ref") {
		return c.Send(ctx)
	}
	root, err := rootRun(ctx, c)
	if err != nil {
		return nil, err
	}
	maps.Copy(root.args, c.Args.Pick("timeout_seconds", "interval_seconds"))
	return c.Do(ctx, c.Action.ID, root.args)
}

// wait asks for a job or pipeline until it ends, needs a person, or time is up.
func wait(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	limit, interval := c.Args.Get("timeout_seconds").Float(), c.Args.Get("interval_seconds").Float()
	if limit < 0 || limit > maxWaitSeconds || interval < 1 {
		return nil, fmt.Errorf("timeout_seconds is between 0 and %d, and interval_seconds at least 1", maxWaitSeconds)
	}
	for start := time.Now(); ; {
		reply, err := c.Send(ctx)
		if err != nil {
			return nil, err
		}
		status, waited := reply.JSON.Get("status").Str, time.Since(start).Seconds()
		ended := slices.Contains([]string{"success", "failed", "canceled", "skipped", "manual", ""}, status)
		if ended || waited >= limit {
			answer := objectOf(reply.JSON)
			answer["timed_out"] = !ended
			switch {
			case !ended:
				c.Notice("Still %s after %.0f seconds: call again, or raise timeout_seconds.", status, waited)
			case status == "manual":
				c.Notice("It waits for a person: job.play starts a manual job.")
			case status == "failed" && c.Args.Has("pipeline_id"):
				jobs := do(
					ctx,
					c,
					"job.list",
					c.Args.Pick("project_id", "pipeline_id").With("scope", []string{"failed"}).With("per_page", 100),
				)
				c.Gap("the failed jobs", jobs.err)
				answer["failed_jobs"] = raw(jobs.Result)
			}
			return engine.ReplyOf(answer), nil
		}
		c.Progress(waited, limit, status)
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Duration(min(interval, limit-waited) * float64(time.Second))):
		}
	}
}
