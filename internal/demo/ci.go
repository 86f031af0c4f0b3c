package demo

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	inPipeline     = inProject + "/pipelines/{pipeline}"
	inJob          = inProject + "/jobs/{job}"
	pipelineBasics = "id iid project_id sha ref status source created_at updated_at web_url"
	jobTime        = 5 * time.Second // nothing is really run: a job ends this long after its start
)

func (g *GitLab) pipelineRoutes() {
	g.list(inProject+"/pipelines", func(c *call) []object {
		return each(c.pipelines(), func(p object) object { return p.only(pipelineBasics) })
	})
	g.handle("POST "+inProject+"/pipeline", func(c *call) any {
		c.require("ref")
		head := c.lookup(c.param("ref"))
		if _, ok := head.tree()[".gitlab-ci.yml"]; !ok {
			panic(
				refuse(
					http.StatusBadRequest,
					object{"base": []string{"Reference not found, or it has no CI configuration"}},
				),
			)
		}
		return c.newPipeline(c.param("ref"), head, "api", jobPlan("")).
			set(object{".variables": c.params.list("variables")})
	})
	g.handle("GET "+inProject+"/pipelines/latest", func(c *call) any {
		return must(c.pipelines(), "ref", cmp.Or(c.param("ref"), c.project.str("default_branch")), "Pipeline")
	})
	g.handle("GET "+inPipeline, func(c *call) any { return c.owner })
	g.handle("DELETE "+inPipeline, func(c *call) any {
		c.project.remove(".pipelines", "id", c.owner.str("id"))
		return nil
	})
	g.list(inPipeline+"/variables", func(c *call) []object { return c.owner.list(".variables") })
	for _, route := range []string{"/bridges", "/trigger_jobs"} {
		g.list(inPipeline+route, func(c *call) []object { return c.owner.list(".bridges") })
	}
	g.list(inPipeline+"/jobs", func(c *call) []object {
		return reversed(
			where(
				c.owner.list(".jobs"),
				func(job object) bool { return c.params.is("include_retried") || !job.is(".retried") },
			),
		)
	})
	g.handle("GET "+inPipeline+"/test_report", func(c *call) any { return testReport(c.owner) })
	g.handle("GET "+inPipeline+"/test_report_summary", func(c *call) any {
		report := testReport(c.owner)
		return object{
			"total": object{
				"time":    report["total_time"],
				"count":   report["total_count"],
				"success": report["success_count"],
				"failed":  report["failed_count"],
				"skipped": 0,
				"error":   0,
			},
			"test_suites": each(report.list("test_suites"), func(suite object) object {
				return suite.only("name total_time total_count success_count failed_count skipped_count error_count")
			}),
		}
	})
	g.handle("POST "+inPipeline+"/retry", func(c *call) any {
		for _, job := range currentJobs(c.owner) {
			if status := job.str("status"); status == "failed" || status == "canceled" {
				c.retry(job)
			}
		}
		return c.owner
	})
	g.handle("POST "+inPipeline+"/cancel", func(c *call) any {
		c.status = http.StatusOK
		for _, job := range currentJobs(c.owner) {
			c.cancel(job)
		}
		return c.owner
	})

	g.list(inProject+"/jobs", func(c *call) []object { return reversed(c.project.list(".jobs")) })
	g.handle("GET "+inJob, func(c *call) any { return c.owner })
	g.handle("GET "+inJob+"/trace", func(c *call) any { return download{"text/plain", trace(c.owner)} })
	g.handle(
		"POST "+inJob+"/play",
		func(*call) any { panic(refuse(http.StatusBadRequest, "400 Bad request - Unplayable Job")) },
	) // none is manual
	g.handle("POST "+inJob+"/cancel", func(c *call) any { return c.cancel(c.owner) })
	g.handle("POST "+inJob+"/retry", func(c *call) any {
		if c.owner.str("status") == "running" || c.owner.is(".retried") {
			panic(refuse(http.StatusForbidden, "403 Forbidden - Job is not retryable"))
		}
		return c.retry(c.owner)
	})
}

// pipelines returns the project's pipelines, newest first. As in GitLab, child pipelines are not among them.
func (c *call) pipelines() []object {
	return reversed(
		where(c.project.list(".pipelines"), func(p object) bool { return p.str("source") != "parent_pipeline" }),
	)
}

// jobPlan returns the jobs of data/jobs.json that belong to a trigger job's pipeline, or for "" to the main one.
func jobPlan(trigger string) []object { return having(sample().jobs, "child_of", trigger) }

func (c *call) newPipeline(ref string, head *commit, source string, plan []object) object {
	id := c.nextID("Pipeline")
	pipeline := c.project.add(".pipelines", object{
		"id":          id,
		"iid":         c.nextIID("pipelines"),
		"project_id":  c.project["id"],
		"sha":         head.sha,
		"ref":         ref,
		"source":      source,
		"tag":         false,
		"name":        nil,
		"user":        c.actor,
		"yaml_errors": nil,
		"coverage":    nil,
		"created_at":  c.timestamp(),
		"started_at":  c.timestamp(),
		"web_url":     c.link("pipelines", id),
	})
	finished := func() string {
		if pipeline.str("status") == "running" {
			return ""
		}
		return slices.Max(each(currentJobs(pipeline), func(job object) string { return job.str("finished_at") }))
	}
	pipeline.set(object{
		"status":      live(func() any { return pipelineStatus(pipeline) }),
		"finished_at": live(func() any { return orNull(finished()) }),
		"updated_at":  live(func() any { return cmp.Or(finished(), pipeline.str("created_at")) }),
		"duration":    live(func() any { return first(currentJobs(pipeline))["duration"] }),
	})
	for _, step := range plan {
		job := c.newJob(pipeline, step, head)
		if children := jobPlan(step.str("name")); len(children) > 0 {
			child := c.newPipeline(ref, head, "parent_pipeline", children)
			pipeline.add(
				".bridges",
				job.set(child.only("status finished_at duration")).
					set(object{"downstream_pipeline": child.only(pipelineBasics)}),
			)
		} else {
			c.project.add(".jobs", pipeline.add(".jobs", job))
		}
	}
	return pipeline
}

func (c *call) newJob(pipeline, step object, head *commit) object {
	id := c.nextID("Job")
	return object{
		"id":            id,
		"name":          step["name"],
		"stage":         step["stage"],
		"status":        "running",
		"allow_failure": step.is("allow_failure"),
		"ref":           pipeline["ref"],
		"tag":           false,
		"created_at":    c.timestamp(),
		"started_at":    c.timestamp(),
		"finished_at":   nil,
		"duration":      nil,
		"user":          c.actor,
		"commit":        head.fields,
		"artifacts":     []object{},
		"pipeline":      pipeline.only("id iid project_id sha ref status web_url"),
		"web_url":       c.link("jobs", id),
		".pipeline":     pipeline,
		".step":         step,
		".sha":          head.sha,
		".started":      c.now,
		".fails":        step.has("fails_on") && strings.Contains(head.files[step.str("file")], step.str("fails_on")),
	}
}

func (c *call) retry(job object) object {
	job[".retried"] = true
	pipeline := job.obj(".pipeline")
	return c.project.add(
		".jobs",
		pipeline.add(".jobs", c.newJob(pipeline, job.obj(".step"), c.commit(job.str(".sha")))),
	)
}

func (c *call) cancel(job object) object {
	if job.str("status") == "running" {
		job.set(object{"status": "canceled", "finished_at": c.timestamp()})
	}
	return job
}

func (g *GitLab) finishJobs() {
	for _, job := range having(gather(g.root.list(".projects"), ".jobs"), "status", "running") {
		if end := job[".started"].(time.Time).Add(jobTime); end.Before(g.now) {
			job.set(object{"status": "success", "finished_at": timestamp(end), "duration": jobTime.Seconds()})
			if job.is(".fails") {
				job.set(object{"status": "failed", "failure_reason": "script_failure"})
			}
		}
	}
}

func currentJobs(pipeline object) []object { return having(pipeline.list(".jobs"), ".retried", "") }

func pipelineStatus(pipeline object) string {
	jobs := having(append(currentJobs(pipeline), pipeline.list(".bridges")...), "allow_failure", "false")
	for _, status := range []string{"canceled", "running", "failed"} {
		if find(jobs, "status", status) != nil {
			return status
		}
	}
	return "success"
}

func testReport(pipeline object) object {
	totals := func(cases []object) object {
		failed := len(having(cases, "status", "failed"))
		return object{
			"total_time":    float64(len(cases)) / 100,
			"total_count":   len(cases),
			"success_count": len(cases) - failed,
			"failed_count":  failed,
			"skipped_count": 0,
			"error_count":   0,
		}
	}
	suites := []object{}
	for _, job := range currentJobs(pipeline) {
		cases := each(job.obj(".step").list("tests"), func(test object) object {
			result := object{
				"name":           test["name"],
				"classname":      "gitlab.example.com/my-group/my-project/webhook",
				"status":         "success",
				"execution_time": 0.01,
				"system_output":  nil,
			}
			if job.is(".fails") && test.has("failure") {
				result.set(object{"status": "failed", "system_output": test["failure"]})
			}
			return result
		})
		if len(cases) > 0 && job["duration"] != nil {
			suites = append(suites, totals(cases).set(object{"name": job["name"], "test_cases": cases}))
		}
	}
	return totals(gather(suites, "test_cases")).set(object{"test_suites": suites})
}

// trace prints a job's log as a runner does: its script's output between sections of set-up and clean-up.
func trace(job object) string {
	step, started := job.obj(".step"), job[".started"].(time.Time).Unix()
	var log strings.Builder
	section := func(name, title, body string) {
		fmt.Fprintf(
			&log,
			"section_start:%d:%s\r\x1b[0K\x1b[0K\x1b[36;1m%s\x1b[0;m\n%ssection_end:%[1]d:%[2]s\r\x1b[0K\n",
			started,
			name,
			title,
			body,
		)
	}
	command := func(line string) string { return "\x1b[32;1m$ " + line + "\x1b[0;m\n" }
	log.WriteString("\x1b[0KRunning with gitlab-runner 19.4.0 (sample data)\x1b[0;m\n\x1b[0K  on demo-runner\x1b[0;m\n")
	section(
		"prepare_executor",
		`Preparing the "docker" executor`,
		"Pulling docker image golang:1.26 ...\nDownloading  12%\rDownloading  61%\rDownloading 100%\n",
	)
	section(
		"get_sources",
		"Getting source from Git repository",
		fmt.Sprintf("\x1b[32;1mChecking out %.8s as detached HEAD (ref is %s)...\x1b[0;m\n", job[".sha"], job["ref"]),
	)
	if job["duration"] == nil {
		return log.String()
	}
	output, outcome := step.str("output"), "\x1b[32;1mJob succeeded\x1b[0;m\n"
	if job.is(".fails") {
		output, outcome = sample().texts[job.str("name")+".log"], "\x1b[31;1mERROR: Job failed: exit code 1\x1b[0;m\n"
	}
	section("step_script", `Executing "step_script" stage of the job script`, command(step.str("script"))+output)
	cleanup := []byte(command("rm -rv .cache/build"))
	for i := range 120 {
		cleanup = fmt.Appendf(cleanup, "removed '.cache/build/%02x/%.16s-d'\n", i, hash(i))
	}
	section("after_script", "Running after_script", string(cleanup))
	section("cleanup_file_variables", "Cleaning up project directory and file based variables", "")
	return log.String() + outcome
}
