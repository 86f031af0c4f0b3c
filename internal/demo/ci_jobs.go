package demo

import (
	"net/http"
	"strings"
	"time"
)

const (
	inJob   = inProject + "/jobs/{job}"
	jobTime = 5 * time.Second // nothing is really run: a job ends this long after its start
)

func (g *GitLab) jobRoutes() {
	// app/finders/ci/jobs_finder.rb: newest first, and of a retried job only the last attempt.
	g.list(inPipeline+"/jobs", func(c *call) []object {
		if c.params.is("include_retried") {
			return reversed(c.owner.list(".jobs"))
		}
		return reversed(currentJobs(c.owner))
	})
	g.list(inPipeline+"/bridges", func(c *call) []object { return reversed(c.owner.list(".bridges")) })
	g.list(inPipeline+"/trigger_jobs", func(c *call) []object {
		c.routeSince("19.2")
		return reversed(c.owner.list(".bridges"))
	})
	// lib/api/ci/jobs.rb: every attempt, and those of child pipelines too.
	g.list(inProject+"/jobs", func(c *call) []object { return reversed(c.project.list(".jobs")) })
	g.handle("GET "+inJob, func(c *call) any { return c.owner })
	g.handle("GET "+inJob+"/trace", func(c *call) any { return download{"text/plain", jobLog(c.owner)} })
	g.handle("POST "+inJob+"/play", func(*call) any {
		panic(refuse(http.StatusBadRequest, "400 Bad request - Unplayable Job")) // none is manual
	})
	g.handle("POST "+inJob+"/cancel", func(c *call) any { return c.cancel(c.owner) })
	g.handle("POST "+inJob+"/retry", func(c *call) any {
		if c.owner.str("status") == "running" || c.owner.is(".retried") {
			panic(refuse(http.StatusForbidden, "403 Forbidden - Job is not retryable"))
		}
		return c.retry(c.owner)
	})
}

// jobOf returns a job that has just started, and that nothing knows of yet.
func (c *call) jobOf(pipeline, step object, head *commit) object {
	id := c.nextID("Job")
	return object{
		"id":              id,
		"name":            step["name"],
		"stage":           step["stage"],
		"status":          "running",
		"allow_failure":   step.is("allow_failure"),
		"ref":             pipeline["ref"],
		"tag":             false,
		"created_at":      c.timestamp(),
		"started_at":      c.timestamp(),
		"finished_at":     nil,
		"duration":        nil,
		"queued_duration": 0,
		"user":            c.actor,
		"commit":          head.fields,
		"artifacts":       []object{},
		"pipeline":        pipeline.only("id iid project_id sha ref status web_url"),
		"web_url":         c.link("jobs", id),
		".pipeline":       pipeline,
		".step":           step,
		".sha":            head.sha,
		".started":        c.now,
		".fails":          step.has("fails_on") && strings.Contains(head.files[step.str("file")], step.str("fails_on")),
	}
}

func (c *call) startJob(pipeline, step object, head *commit) object {
	job := c.jobOf(pipeline, step, head)
	pipeline.add(".jobs", job)
	c.project.add(".jobs", job)
	return c.root.add(".running_jobs", job)
}

func (c *call) retry(job object) object {
	job[".retried"] = true
	return c.startJob(job.obj(".pipeline"), job.obj(".step"), c.commit(job.str(".sha")))
}

func (c *call) cancel(job object) object {
	if job.str("status") == "running" {
		job.set(object{"status": "canceled", "finished_at": c.timestamp()})
	}
	return job
}

func (g *GitLab) finishJobs() {
	running := having(g.root.list(".running_jobs"), "status", "running")
	g.root[".running_jobs"] = running
	for _, job := range running {
		end := job[".started"].(time.Time).Add(jobTime)
		if !end.Before(g.now) {
			continue
		}
		job.set(object{"status": "success", "finished_at": timestamp(end), "duration": jobTime.Seconds()})
		if job.is(".fails") {
			job.set(object{"status": "failed", "failure_reason": "script_failure"})
		}
	}
}

func currentJobs(pipeline object) []object { return having(pipeline.list(".jobs"), ".retried", "") }
