package jobs

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"
)

func flakyJobs(g *GitLab) Task {
	type run struct{ name, sha, status string }
	seen := map[run]bool{}
	for _, job := range g.all(project(Shop) + "/jobs") {
		if g.age(job, "created_at") < 14*day {
			seen[run{job.Get("name").Str, job.Get("commit.id").Str, job.Get("status").Str}] = true
		}
	}
	flaky := map[string]bool{}
	for r := range seen {
		if r.status == "failed" && seen[run{r.name, r.sha, "success"}] {
			flaky[r.name] = true
		}
	}
	return Task{
		Question: "Which jobs of acme/shop were flaky in the last two weeks? (Facts: names)",
		Check:    wantFacts(slices.Collect(maps.Keys(flaky))...),
	}
}

func slowerJobs(g *GitLab) Task {
	recent := map[string][]float64{}
	earlier := map[string][]float64{}
	for _, job := range having(g.all(project(Shop)+"/jobs"), "status", "success") {
		period := earlier
		if g.age(job, "created_at") < 30*day {
			period = recent
		}
		name := job.Get("name").Str
		period[name] = append(period[name], job.Get("duration").Float())
	}
	var slower []string
	for name := range earlier {
		if Median(recent[name]) > 1.2*Median(earlier[name]) {
			slower = append(slower, name)
		}
	}
	return Task{
		Question: "Which jobs of acme/shop were over a fifth slower in the last 30 days than before? (Facts: names)",
		Check:    wantFacts(slower...),
	}
}

func comparePipelines(g *GitLab) Task {
	passed := g.all(project(Shop) + "/pipelines?ref=main&status=success")
	isOld := func(pipeline gjson.Result) bool { return g.age(pipeline, "created_at") > 40*day }
	older := slices.IndexFunc(passed, isOld)
	newID := passed[0].Get("id").String()
	oldID := passed[older].Get("id").String()
	lost := map[string]int{}
	for id, sign := range map[string]int{newID: 1, oldID: -1} {
		for _, job := range g.all(project(Shop) + "/pipelines/" + id + "/jobs") {
			lost[job.Get("name").Str] += sign * int(job.Get("duration").Int())
		}
	}
	name := Highest(lost)[0]
	return Task{
		Question: "Why is pipeline " + newID + " of acme/shop slower than " + oldID + "? " +
			"(Facts: name=seconds of the job that lost most)",
		Given: map[string]string{"new": newID, "old": oldID},
		Check: wantFacts(Fact(name, lost[name])),
	}
}
