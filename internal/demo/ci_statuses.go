package demo

import (
	"cmp"
	"net/http"
	"slices"
)

// commitStatusRoutes follow lib/api/commit_statuses.rb. A pipeline's own jobs are statuses too.
func (g *GitLab) commitStatusRoutes() {
	g.list(inRepository+"/commits/{sha}/statuses", func(c *call) []object {
		c.commit(c.path("sha"))
		var statuses []object
		for _, pipeline := range having(c.pipelines(), "sha", c.path("sha")) { // a branch's name finds none
			for _, status := range statusesOf(pipeline) {
				if c.params.is("all") || !status.is(".retried") {
					statuses = append(statuses, commitStatus(pipeline, status))
				}
			}
		}
		slices.SortFunc(statuses, func(a, b object) int { return a.num("id") - b.num("id") })
		return statuses
	})
	g.handle("POST "+inProject+"/statuses/{sha}", reportStatus)
}

// reportStatus adds another CI system's status to the commit's pipeline, or to a new one that has no jobs.
func reportStatus(c *call) any {
	c.require("state")
	head := c.commit(c.path("sha"))
	ref := cmp.Or(c.param("ref"), c.branchWith(head))
	if ref == "" {
		panic(refuse(http.StatusNotFound, "404 References for commit Not Found"))
	}
	pipeline := c.pipelineAt(head.sha, ref)
	if pipeline == nil {
		pipeline = c.newPipeline(ref, head, "external", nil)
	}
	name := cmp.Or(c.param("name"), c.param("context"), "default")
	for _, earlier := range having(pipeline.list(".statuses"), "name", name) {
		earlier[".retried"] = true
	}
	status := pipeline.add(".statuses", object{
		"id":            c.nextID("Job"),
		"name":          name,
		"status":        c.param("state"),
		"allow_failure": false,
		"target_url":    orNull(c.param("target_url")),
		"description":   orNull(c.param("description")),
		"created_at":    c.timestamp(),
		"user":          c.actor,
	})
	return commitStatus(pipeline, status)
}

// branchWith returns the first branch that holds a commit, or "".
func (c *call) branchWith(k *commit) string {
	branches := c.repository().branches
	for _, name := range sortedKeys(branches) {
		if slices.Contains(branches[name].history(), k) {
			return name
		}
	}
	return ""
}

func commitStatus(pipeline, status object) object {
	shown := status.only("id name status allow_failure target_url description created_at started_at finished_at")
	return shown.set(object{
		"sha":         pipeline["sha"],
		"ref":         pipeline["ref"],
		"pipeline_id": pipeline["id"],
		"author":      status["user"],
	})
}
