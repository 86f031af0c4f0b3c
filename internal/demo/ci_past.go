package demo

import "time"

// pastJob is a job that has already run, as the large group's history needs it.
type pastJob struct {
	name, stage      string
	needs            []string // it is queued when these, which come before it, have ended
	queued, duration time.Duration
	failure          string // GitLab's failure_reason; "" if it passed
	failureLog       string // what its script prints if it fails
}

// pastPipeline records a pipeline that is created now, with the outcome of its jobs.
func (c *call) pastPipeline(ref string, head *commit, source string, jobs []pastJob) object {
	pipeline := c.newPipeline(ref, head, source, nil)
	ends := map[string]time.Time{}
	last := c.now
	for _, job := range jobs {
		ready := c.now
		for _, need := range job.needs {
			if ends[need].After(ready) {
				ready = ends[need]
			}
		}
		ends[job.name] = c.addPastJob(pipeline, head, job, ready)
		if ends[job.name].After(last) {
			last = ends[job.name]
		}
	}
	return pipeline.set(object{"duration": int(last.Sub(c.now).Seconds())})
}

// pastRetry records that a job of a past pipeline is retried now.
func (c *call) pastRetry(pipeline object, job pastJob) {
	find(currentJobs(pipeline), "name", job.name)[".retried"] = true
	c.addPastJob(pipeline, c.commit(pipeline.str("sha")), job, c.now)
}

// addPastJob returns when the job ended.
func (c *call) addPastJob(pipeline object, head *commit, past pastJob, ready time.Time) time.Time {
	started := ready.Add(past.queued)
	ended := started.Add(past.duration)
	step := object{
		"name":        past.name,
		"stage":       past.stage,
		"needs":       past.needs,
		"script":      "make " + past.name,
		"failure_log": past.failureLog,
	}
	job := c.jobOf(pipeline, step, head).set(object{
		"status":          "success",
		"started_at":      timestamp(started),
		"finished_at":     timestamp(ended),
		"duration":        past.duration.Seconds(),
		"queued_duration": past.queued.Seconds(),
		".started":        started,
	})
	if past.failure != "" {
		job.set(object{"status": "failed", "failure_reason": past.failure, ".fails": true})
	}
	c.project.add(".jobs", pipeline.add(".jobs", job))
	return ended
}
