package demo

import (
	"fmt"
	"strings"
	"time"
)

const (
	ciPeriod   = 60 * day // older pipelines have been cleaned up
	slowPeriod = 30 * day
	retryAfter = 25 * time.Minute
)

// shopJob is a job of acme/shop's pipeline, and how it tends to behave.
type shopJob struct {
	name, stage string
	needs       []string
	seconds     int
	slowerBy    int // percent, within slowPeriod
	flakes      int // percent of its runs
}

var shopPipeline = []shopJob{
	{name: "compile", stage: "build", seconds: 90},
	{name: "build-image", stage: "build", needs: []string{"compile"}, seconds: 180, slowerBy: 35},
	{name: "lint", stage: "test", seconds: 45},
	{name: "sast", stage: "test", seconds: 70},
	{name: "unit", stage: "test", needs: []string{"compile"}, seconds: 240, slowerBy: 60},
	{name: "integration", stage: "test", needs: []string{"compile"}, seconds: 300, flakes: 5},
	{name: "e2e-checkout", stage: "test", needs: []string{"build-image"}, seconds: 420, flakes: 12},
	{name: "e2e-search", stage: "test", needs: []string{"build-image"}, seconds: 200},
	{name: "docs", stage: "publish", seconds: 30},
	{name: "push-image", stage: "publish", needs: []string{"build-image"}, seconds: 40},
}

var shopFailures = map[string]string{
	"lint":         "internal/cart/store.go:12:2: ineffectual assignment to result (ineffassign)\n1 issues.\n",
	"unit":         "--- FAIL: TestTotal (0.00s)\n    total_test.go:31: got 1099, want 1100\nFAIL\n",
	"integration":  "--- FAIL: TestOrderIsStored (30.01s)\n    store_test.go:54: dial tcp: connection refused\nFAIL\n",
	"e2e-checkout": "Error: timed out after 30000ms waiting for the button \"Pay now\"\n1 failed, 41 passed\n",
}

func shopCIConfig() string {
	var config strings.Builder
	config.WriteString("stages: [build, test, publish]\n")
	for _, job := range shopPipeline {
		fmt.Fprintf(&config, "\n%s:\n  stage: %s\n", job.name, job.stage)
		fmt.Fprintf(&config, "  needs: [%s]\n  script: make %s\n", strings.Join(job.needs, ", "), job.name)
	}
	return config.String()
}

// brokenOnMain names the job that every commit of main failed at that time. It was mended later, so it is not flaky.
func brokenOnMain(ago time.Duration) string {
	if ago > 8*day && ago < 9*day {
		return "lint"
	}
	return ""
}

// planPipeline plans a pipeline for the branch's head of that moment. A flaky job passes when it is retried.
func (s *shop) planPipeline(ago time.Duration, user object, branch, failing string) {
	if ago > ciPeriod {
		return
	}
	var jobs, retries []pastJob
	for _, job := range shopPipeline {
		run := s.run(job, ago)
		switch {
		case job.name == failing:
			run.failure = "script_failure"
		case s.chance(job.flakes):
			run.failure = "script_failure"
			retries = append(retries, s.run(job, ago))
		case job.name == "sast" && ago > 20*day && s.chance(2):
			run.failure = "runner_system_failure"
			retries = append(retries, s.run(job, ago))
		}
		jobs = append(jobs, run)
	}
	s.plannedJobs += len(jobs) + len(retries)

	var pipeline object
	s.plan(ago, user, func() { pipeline = s.c.pastPipeline(branch, s.c.branchHead(branch), "push", jobs) })
	for _, retry := range retries {
		s.plan(ago-retryAfter, user, func() { s.c.pastRetry(pipeline, retry) })
	}
}

func (s *shop) run(job shopJob, ago time.Duration) pastJob {
	usual := time.Duration(job.seconds) * time.Second
	if ago < slowPeriod {
		usual += usual * time.Duration(job.slowerBy) / 100
	}
	return pastJob{
		name:       job.name,
		stage:      job.stage,
		needs:      job.needs,
		queued:     s.between(time.Second, 20*time.Second),
		duration:   s.between(usual*9/10, usual*11/10),
		failureLog: shopFailures[job.name],
	}
}

// planScans fills the project up to its number of jobs with scheduled pipelines of one job.
func (s *shop) planScans() {
	scans := shopJobs - s.plannedJobs
	for i := range scans {
		ago := 6*time.Hour + (ciPeriod-day)/time.Duration(scans)*time.Duration(i)
		job := s.run(shopJob{name: "dependency-scan", stage: "test", seconds: 60}, ago)
		s.plan(ago, s.owner, func() {
			s.c.pastPipeline("release/1.0", s.c.branchHead("release/1.0"), "schedule", []pastJob{job})
		})
	}
}
