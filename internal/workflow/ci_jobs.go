package workflow

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// maxScannedJobs bounds a look at a project's history to 300 requests.
const maxScannedJobs = 30_000

// A ciJob is what the workflows need of a job, a trigger job or an external status. It holds nothing of its page.
type ciJob struct {
	id, pipelineID             int64
	name, stage, status        string
	failureReason              string
	ref, sha                   string
	url                        string
	description                string // of an external status
	pipelineStatus             string
	allowFailure, queueKnown   bool
	created, started, finished time.Time
	queued, duration           float64      // seconds
	downstream                 gjson.Result // the pipeline that it triggered
}

func ciJobOf(item gjson.Result) (job ciJob) {
	text := func(value gjson.Result) string { return strings.Clone(value.Str) }
	for key, value := range item.ForEach {
		switch key.Str {
		case "id":
			job.id = value.Int()
		case "name":
			job.name = text(value)
		case "stage":
			job.stage = text(value)
		case "status":
			job.status = text(value)
		case "failure_reason":
			job.failureReason = text(value)
		case "ref":
			job.ref = text(value)
		case "web_url", "target_url":
			job.url = text(value)
		case "description":
			job.description = text(value)
		case "allow_failure":
			job.allowFailure = value.Bool()
		case "created_at":
			job.created = value.Time()
		case "started_at":
			job.started = value.Time()
		case "finished_at":
			job.finished = value.Time()
		case "queued_duration":
			job.queued = value.Float()
			job.queueKnown = value.Type == gjson.Number
		case "duration":
			job.duration = value.Float()
		case "pipeline_id":
			job.pipelineID = value.Int()
		case "pipeline":
			job.pipelineID = value.Get("id").Int()
			job.pipelineStatus = text(value.Get("status"))
		case "commit":
			job.sha = text(value.Get("id"))
		case "downstream_pipeline":
			job.downstream = jsonobj.Clone(value)
		}
	}
	if job.sha == "" {
		job.sha = text(item.Get("pipeline.sha"))
	}
	if job.duration == 0 && job.ended() {
		job.duration = job.finished.Sub(job.started).Seconds()
	}
	job.created = cmp.Or(job.created, job.started)
	return job
}

func (j ciJob) ended() bool { return !j.started.IsZero() && !j.finished.IsZero() }

// listJobs returns what it could read, with the error that ended the list early.
func listJobs(ctx context.Context, c *engine.Call, id string, args jsonobj.Object) ([]ciJob, error) {
	var jobs []ciJob
	for item, err := range c.Items(ctx, id, args) {
		if err != nil {
			return jobs, err
		}
		jobs = append(jobs, ciJobOf(item))
	}
	return jobs, nil
}

// scanJobs visits the project's jobs that passed or failed, newest first, back to a time. If it cannot get that far
// it warns, and it fails if it could read nothing.
func scanJobs(ctx context.Context, c *engine.Call, since time.Time, visit func(ciJob)) error {
	args := c.Args.Pick("project_id").With("scope", []string{ciSuccess, ciFailed})
	scanned := 0
	var reached string
	for item, err := range c.Items(ctx, "job.list_project", args) {
		if err != nil && scanned == 0 {
			return err
		}
		if err != nil {
			c.Gap("the jobs before "+reached, err)
			break
		}
		job := ciJobOf(item)
		if job.created.Before(since) {
			break
		}
		if scanned == maxScannedJobs {
			c.Warn("Incomplete: only the newest %d jobs were read, back to %s. Give a later since.", scanned, reached)
			break
		}
		scanned++
		reached = job.created.Format(time.DateOnly)
		if job.status == ciSuccess || job.status == ciFailed {
			visit(job)
		}
	}
	return nil
}
