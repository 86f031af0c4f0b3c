package demo

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	inPipeline = inProject + "/pipelines/{pipeline}"

	// The fields of lib/api/entities/ci/pipeline_basic.rb, and those that pipeline.rb adds.
	pipelineBasics  = "id iid project_id sha ref status source created_at updated_at web_url"
	pipelineDetails = "tag user yaml_errors coverage started_at finished_at duration"

	ciConfig      = ".gitlab-ci.yml"
	childSource   = "parent_pipeline"
	pipelineDelay = 2 * time.Second // from a push to its pipeline
)

func (g *GitLab) pipelineRoutes() {
	g.handle("GET "+inProject+"/pipelines", listPipelines)
	g.handle("POST "+inProject+"/pipeline", createPipeline)
	g.handle("GET "+inProject+"/pipelines/latest", latestPipeline)
	g.handle("GET "+inPipeline, func(c *call) any { return c.owner })
	g.handle("DELETE "+inPipeline, func(c *call) any {
		c.project.remove(".pipelines", "id", c.owner.str("id"))
		return nil
	})
	g.list(inPipeline+"/variables", func(c *call) []object { return c.owner.list(".variables") })
	g.handle("POST "+inPipeline+"/retry", func(c *call) any {
		for _, job := range currentJobs(c.owner) {
			status := job.str("status")
			if status == "failed" || status == "canceled" {
				c.retry(job)
			}
		}
		return withoutName(c.owner)
	})
	g.handle("POST "+inPipeline+"/cancel", func(c *call) any {
		c.status = http.StatusOK
		for _, job := range currentJobs(c.owner) {
			c.cancel(job)
		}
		return withoutName(c.owner)
	})
	g.jobRoutes()
	g.testReportRoutes()
	g.commitStatusRoutes()
}

// listPipelines has child pipelines only when they are asked for, from 17.0 (app/finders/ci/pipelines_finder.rb).
func listPipelines(c *call) any {
	pipelines := c.pipelines()
	if c.param("source") == childSource && c.since("17.0") {
		pipelines = reversed(c.project.list(".pipelines"))
	}
	if c.param("scope") == "finished" {
		pipelines = where(pipelines, func(p object) bool { return p.str("status") != "running" })
	}
	return each(c.page(pipelines), func(p object) object { return p.only(pipelineBasics) })
}

func createPipeline(c *call) any {
	c.require("ref")
	head := c.lookup(c.param("ref"))
	if _, configured := head.tree()[ciConfig]; !configured {
		problem := "Reference not found, or it has no CI configuration"
		panic(refuse(http.StatusBadRequest, object{"base": []string{problem}}))
	}
	pipeline := c.newPipeline(c.param("ref"), head, "api", jobPlan(""))
	pipeline[".variables"] = c.params.list("variables")
	return withoutName(pipeline)
}

// latestPipeline looks only at the ref's own name and newest commit, and is forbidden if it finds nothing
// (lib/api/ci/pipelines.rb, and Project#latest_pipeline).
func latestPipeline(c *call) any {
	ref := cmp.Or(c.param("ref"), c.project.str("default_branch"))
	head := c.lookup(ref)
	if head != nil {
		pipeline := c.pipelineAt(head.sha, ref)
		if pipeline != nil {
			return pipeline
		}
	}
	panic(refuse(http.StatusForbidden, "403 Forbidden"))
}

// withoutName is a pipeline as all but the routes that read one show it.
func withoutName(pipeline object) object {
	return pipeline.only(pipelineBasics + " " + pipelineDetails)
}

// pipelines returns the project's pipelines, newest first, without child pipelines.
func (c *call) pipelines() []object {
	return reversed(where(c.project.list(".pipelines"), func(p object) bool { return p.str("source") != childSource }))
}

// pipelineAt returns the newest pipeline of a commit on a ref, or nil.
func (c *call) pipelineAt(sha, ref string) object {
	return find(having(c.pipelines(), "sha", sha), "ref", ref)
}

func mergedResultRef(mr object) string { return "refs/merge-requests/" + mr.str("iid") + "/merge" }

// pipelinesOf returns a merge request's pipelines, newest first.
func (c *call) pipelinesOf(mr object) []object {
	refs := []string{mr.str("source_branch"), mergeRequestRef(mr), mergedResultRef(mr)}
	return where(c.pipelines(), func(pipeline object) bool { return slices.Contains(refs, pipeline.str("ref")) })
}

// headPipeline stays the previous commit's until the new one's exists: the REST entity shows the stored
// head_pipeline without comparing its commit (lib/api/entities/merge_request.rb).
func (c *call) headPipeline(mr object) object { return withoutName(first(c.pipelinesOf(mr))) }

// A duePipeline is one that a push has asked for.
type duePipeline struct {
	at      time.Time
	project object
	user    object
	branch  string
	head    *commit
}

// queuePipeline makes a push's pipeline a little later, as GitLab's background job does.
func (c *call) queuePipeline(branch string, head *commit) {
	if !c.seeded {
		c.newPipeline(branch, head, "push", jobPlan(""))
		return
	}
	due, _ := c.root[".due_pipelines"].([]duePipeline)
	next := duePipeline{at: c.now.Add(pipelineDelay), project: c.project, user: c.actor, branch: branch, head: head}
	c.root[".due_pipelines"] = append(due, next)
}

// runCI does what GitLab and its runners have done since the last request.
func (g *GitLab) runCI() {
	now := g.now
	actor := g.actor
	due, _ := g.root[".due_pipelines"].([]duePipeline)
	for len(due) > 0 && !due[0].at.After(now) {
		g.now = due[0].at
		g.actor = due[0].user
		c := g.newCall()
		c.project = due[0].project
		c.newPushPipeline(due[0].branch, due[0].head)
		due = due[1:]
		g.root[".due_pipelines"] = due
	}
	g.now = now
	g.actor = actor
	g.finishJobs()
}

// newPushPipeline stands in for workflow:rules: a configuration that names merge_request_event runs for the
// branch's open merge request, if it has one, and not for the branch.
func (c *call) newPushPipeline(branch string, head *commit) {
	mr := find(having(c.project.list(".merge_requests"), "state", "opened"), "source_branch", branch)
	switch {
	case strings.Contains(head.fields.str("message"), "[skip ci]"):
		c.newPipeline(branch, head, "push", nil)
	case mr != nil && strings.Contains(head.files[ciConfig], "merge_request_event"):
		c.newMergeRequestPipeline(mr)
	default:
		c.newPipeline(branch, head, "push", jobPlan(""))
	}
}

// newMergeRequestPipeline runs on the head, or with merged results on a commit that merges it into the target.
func (c *call) newMergeRequestPipeline(mr object) object {
	ref := mergeRequestRef(mr)
	head := headOf(mr)
	if c.project.is("merge_pipelines_enabled") {
		target := c.branchHead(mr.str("target_branch"))
		files, merges := apply(mergeBase(head, target), head, target)
		if merges {
			ref = mergedResultRef(mr)
			head = c.newCommit("Merge "+head.sha+" into "+target.sha, files, target, head)
		}
	}
	return c.newPipeline(ref, head, "merge_request_event", jobPlan(""))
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
	pipeline.set(object{
		"status":      live(func() any { return pipelineStatus(pipeline) }),
		"finished_at": live(func() any { return orNull(pipelineEnd(pipeline)) }),
		"updated_at":  live(func() any { return cmp.Or(pipelineEnd(pipeline), pipeline.str("created_at")) }),
		"duration":    live(func() any { return first(currentJobs(pipeline))["duration"] }),
	})
	for _, step := range plan {
		children := jobPlan(step.str("name"))
		if len(children) > 0 {
			c.trigger(pipeline, step, head, children)
		} else {
			c.startJob(pipeline, step, head)
		}
	}
	return pipeline
}

// trigger adds a trigger job, which mirrors its child pipeline.
func (c *call) trigger(pipeline, step object, head *commit, plan []object) {
	bridge := c.jobOf(pipeline, step, head)
	delete(bridge, "artifacts")
	child := c.newPipeline(pipeline.str("ref"), head, childSource, plan)
	bridge.set(child.only("status finished_at duration"))
	bridge["downstream_pipeline"] = child.only(pipelineBasics)
	pipeline.add(".bridges", bridge)
}

// statusesOf returns all that a pipeline has run or was told: jobs, trigger jobs and external statuses.
func statusesOf(pipeline object) []object {
	return slices.Concat(pipeline.list(".jobs"), pipeline.list(".bridges"), pipeline.list(".statuses"))
}

func pipelineStatus(pipeline object) string {
	all := statusesOf(pipeline)
	if len(all) == 0 {
		return "skipped"
	}
	deciding := where(all, func(job object) bool { return !job.is(".retried") && !job.is("allow_failure") })
	for _, status := range []string{"canceled", "running", "pending", "failed"} {
		if find(deciding, "status", status) != nil {
			return status
		}
	}
	return "success"
}

// pipelineEnd is "" until the pipeline has finished.
func pipelineEnd(pipeline object) string {
	status := pipelineStatus(pipeline)
	if status == "running" || status == "pending" {
		return ""
	}
	end := pipeline.str("created_at")
	for _, job := range statusesOf(pipeline) {
		end = max(end, job.str("finished_at"))
	}
	return end
}
