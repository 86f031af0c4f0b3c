package workflow

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/dates"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

const (
	maxFlakyJobs = 20
	defaultDays  = 14
)

// A ciPeriod is the stretch of a project's jobs that a caller asks about.
type ciPeriod struct {
	Since time.Time
	Until time.Time // zero for the present
	Ref   string
}

func periodOf(c *engine.Call) (ciPeriod, error) {
	now := time.Now()
	days := cmp.Or(c.Args.Int("days"), defaultDays)
	period := ciPeriod{Since: now.AddDate(0, 0, -days), Ref: c.Args.String("ref")}
	if c.Args.Has("since") {
		since, err := dates.Parse(c.Args.String("since"), now)
		if err != nil {
			return period, err
		}
		period.Since = since.Start
	}
	if c.Args.Has("until") {
		until, err := dates.Parse(c.Args.String("until"), now)
		if err != nil {
			return period, err
		}
		period.Until = until.End
	}
	switch {
	case c.Args.Has("since") && c.Args.Int("days") != 0:
		return period, errors.New("give since or days, but not both")
	case period.Since.After(now):
		return period, errors.New("the period starts in the future; since=-30d or days=30 means 30 days ago")
	case !period.Until.IsZero() && period.Until.Before(period.Since):
		return period, errors.New("until is before the period's start; give an earlier since")
	}
	return period, nil
}

// covers leaves Since to the scan, which may go further back.
func (p ciPeriod) covers(job ciJob) bool {
	return (p.Ref == "" || job.ref == p.Ref) && (p.Until.IsZero() || !job.created.After(p.Until))
}

type flakyResult struct {
	Since       string     `json:"since"`
	JobsScanned int        `json:"jobs_scanned"`
	Jobs        []flakyJob `json:"jobs"`
}

type flakyJob struct {
	Name           string  `json:"name"`
	FlakyCommits   int     `json:"flaky_commits"`
	Commits        int     `json:"commits"` // that it ran on
	RatePercent    float64 `json:"rate_percent"`
	MinutesLost    float64 `json:"minutes_lost"`    // in the failed runs on flaky commits
	RunnerFailures int     `json:"runner_failures"` // among those
	LastFailure    string  `json:"last_failure"`

	lastID int64
}

// commitRuns is how one job did on one commit.
type commitRuns struct {
	passed         bool
	lostSeconds    float64
	runnerFailures int
	lastID         int64 // of its failures; 0 if it had none
	lastURL        string
}

func (r *commitRuns) add(job ciJob) {
	if job.status == ciSuccess {
		r.passed = true
		return
	}
	r.lostSeconds += job.duration
	if slices.Contains(brokenRunnerReasons, job.failureReason) {
		r.runnerFailures++
	}
	if job.id > r.lastID {
		r.lastID = job.id
		r.lastURL = job.url
	}
}

// flakyJobs finds the jobs that both failed and passed on one commit. One that a later commit mended did not.
func flakyJobs(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	period, err := periodOf(c)
	if err != nil {
		return nil, err
	}
	result := flakyResult{Since: period.Since.UTC().Format(time.DateOnly)}
	byName := map[string]map[string]commitRuns{}
	err = scanJobs(ctx, c, period.Since, func(job ciJob) {
		if !period.covers(job) || job.sha == "" {
			return
		}
		result.JobsScanned++
		if byName[job.name] == nil {
			byName[job.name] = map[string]commitRuns{}
		}
		runs := byName[job.name][job.sha]
		runs.add(job)
		byName[job.name][job.sha] = runs
	})
	if err != nil {
		return nil, err
	}

	for name, commits := range byName {
		job := flakinessOf(name, commits)
		if job.FlakyCommits > 0 {
			result.Jobs = append(result.Jobs, job)
		}
	}
	slices.SortFunc(result.Jobs, func(a, b flakyJob) int {
		return cmp.Or(
			b.FlakyCommits-a.FlakyCommits,
			cmp.Compare(b.MinutesLost, a.MinutesLost),
			cmp.Compare(a.Name, b.Name),
		)
	})
	if len(result.Jobs) == 0 {
		c.Notice("None of the jobs that were read both failed and passed on one commit.")
	}
	sayMore(c, len(result.Jobs)-maxFlakyJobs, "jobs were flaky, none on more commits than these")
	result.Jobs = result.Jobs[:min(len(result.Jobs), maxFlakyJobs)]
	return engine.ReplyOf(result), nil
}

func flakinessOf(name string, commits map[string]commitRuns) flakyJob {
	job := flakyJob{Name: name, Commits: len(commits)}
	lostSeconds := 0.0
	for _, runs := range commits {
		if !runs.passed || runs.lastID == 0 {
			continue
		}
		job.FlakyCommits++
		job.RunnerFailures += runs.runnerFailures
		lostSeconds += runs.lostSeconds
		if runs.lastID > job.lastID {
			job.lastID = runs.lastID
			job.LastFailure = runs.lastURL
		}
	}
	job.RatePercent = toTenths(100 * float64(job.FlakyCommits) / float64(job.Commits))
	job.MinutesLost = toTenths(lostSeconds / time.Minute.Seconds())
	return job
}

func toTenths(x float64) float64 { return math.Round(x*10) / 10 }
