package jobs_test

import (
	"flag"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jobs"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcptest"
)

var release = flag.String("release", demo.Newest, "the version of GitLab that the sample plays")

const latency = 100 * time.Millisecond

// What the jobs may cost.
const (
	callsForJob    = 3
	ciJobs         = 3 // the last ones
	callsForCIJob  = 2
	tokensForCIJob = 1500
	callsForAll    = 70
	tokensForAll   = 20_000
)

// attempt is one job, ready to be done on a newly started server.
type attempt struct {
	t      testing.TB
	do     func() jobs.Answer
	meter  *jobs.Meter
	task   jobs.Task
	gitlab *jobs.GitLab
}

func prepare(t testing.TB, gitlab *jobs.GitLab, job jobs.Job) attempt {
	task := job.Pose(gitlab)
	client := mcptest.Loopback(t, gitlab).Connect(t)
	m := newModel(t, client, task.Given)
	do := func() jobs.Answer { return scripts[job.Name](m) }
	return attempt{t: t, do: do, meter: m.meter, task: task, gitlab: gitlab}
}

func (a attempt) check(answer jobs.Answer) {
	a.t.Helper()
	if err := a.task.Check(answer); err != nil {
		a.t.Errorf("%s\n%.1500v", a.task.Question, err)
	}
}

// samples hands out one sample for all the jobs that only read, and a fresh one for each of the others.
type samples struct{ unchanged *jobs.GitLab }

func (s *samples) of(job jobs.Job) *jobs.GitLab {
	if job.Writes {
		return jobs.NewGitLab(*release)
	}
	if s.unchanged == nil {
		s.unchanged = jobs.NewGitLab(*release)
	}
	return s.unchanged
}

func TestJobs(t *testing.T) {
	var sample samples
	var total jobs.Cost
	all := jobs.All()
	for i, job := range all {
		t.Run(job.Name, func(t *testing.T) {
			a := prepare(t, sample.of(job), job)
			if a.task.Check(jobs.Answer{}) == nil {
				t.Fatal("the check passes before the job is done")
			}
			a.check(a.do())
			cost := a.meter.Cost()
			total.Add(cost)
			t.Logf("%+v", cost)
			isCI := i >= len(all)-ciJobs
			if cost.Calls > callsForJob || isCI && (cost.Calls > callsForCIJob || cost.Tokens > tokensForCIJob) {
				t.Errorf("the job costs too much: %+v", cost)
			}
		})
	}
	t.Logf("all: %+v", total)
	if total.Calls > callsForAll || total.Tokens > tokensForAll {
		t.Errorf("the jobs cost more than %d calls or %d tokens", callsForAll, tokensForAll)
	}
}

// BenchmarkJobs times each job from its first call to its last, on a server that has not been used yet.
func BenchmarkJobs(b *testing.B) {
	var sample samples
	for _, job := range jobs.All() {
		b.Run(job.Name, func(b *testing.B) {
			measure(b, func() attempt { return prepare(b, sample.of(job), job) })
		})
	}
}

func measure(b *testing.B, next func() attempt) {
	var cost jobs.Cost
	for b.Loop() {
		b.StopTimer()
		a := next()
		a.gitlab.SetLatency(latency)
		b.StartTimer()
		answer := a.do()
		b.StopTimer()
		a.gitlab.SetLatency(0)
		a.check(answer)
		cost = a.meter.Cost()
		b.StartTimer()
	}
	b.ReportMetric(float64(cost.Calls), "calls")
	b.ReportMetric(float64(cost.Tokens), "tokens")
	b.ReportMetric(float64(cost.Typed), "typed-tokens")
}

// BenchmarkScans times two single calls on a running server.
func BenchmarkScans(b *testing.B) {
	gitlab := jobs.NewGitLab(*release)
	client := mcptest.Loopback(b, gitlab).Connect(b)
	client.Call("user.current", nil)
	gitlab.SetLatency(latency)
	for _, scan := range []struct {
		name, action string
		params       params
		field, want  string
	}{
		{
			name:   "5000 commits grouped",
			action: "repository.commit_list",
			params: params{"project_id": jobs.Shop, "group_by": "author_name"},
			field:  "scan.scanned",
			want:   "5000",
		},
		{
			name:   "80 projects audited",
			action: "branch.list_protected",
			params: params{"each": projectsOf(jobs.Group), "where": "allow_force_push"},
			field:  "outcomes.[done,empty.#]",
			want:   "[77,3]",
		},
	} {
		b.Run(scan.name, func(b *testing.B) {
			for b.Loop() {
				result := client.In(b).Call(scan.action, scan.params)
				if result.Get(scan.field) != scan.want {
					b.Fatalf("%s is not %s: %s", scan.field, scan.want, result.JSON.Raw)
				}
			}
		})
	}
}
