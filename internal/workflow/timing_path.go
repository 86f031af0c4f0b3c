package workflow

import (
	"slices"
	"time"
)

// A pathStep is a job that the next one on the critical path waited for. Its times are in seconds.
type pathStep struct {
	Name    string `json:"name"`
	Waited  int    `json:"waited,omitempty"` // before it was queued: for a person, a delay or a resource group
	Queued  *int   `json:"queued,omitempty"`
	Seconds int    `json:"seconds"`
	Retry   bool   `json:"retry,omitempty"`
}

func (j ciJob) queuedAt() time.Time {
	return j.started.Add(-time.Duration(j.queued * float64(time.Second)))
}

func endedJobs(jobs []ciJob) []ciJob {
	unended := func(job ciJob) bool { return !job.ended() }
	return slices.DeleteFunc(slices.Clone(jobs), unended)
}

func byEnd(a, b ciJob) int { return a.finished.Compare(b.finished) }

// spanOf returns the seconds from the first job's queueing to the last one's end, if any has ended.
func spanOf(jobs []ciJob) []float64 {
	ended := endedJobs(jobs)
	if len(ended) == 0 {
		return nil
	}
	first := slices.MinFunc(ended, func(a, b ciJob) int { return a.queuedAt().Compare(b.queuedAt()) })
	return []float64{slices.MaxFunc(ended, byEnd).finished.Sub(first.queuedAt()).Seconds()}
}

// criticalPath walks back from the job that ended last. GitLab's REST API does not tell a job's needs, but it queues
// a job when the last of them ends, so the times do.
func criticalPath(attempts []ciJob) []pathStep {
	const handOver = 10 * time.Second // a shorter gap is GitLab's own processing
	ended := endedJobs(attempts)
	slices.SortStableFunc(ended, byEnd)
	var path []pathStep
	for at := len(ended) - 1; at >= 0; {
		job := ended[at]
		step := pathStep{Name: job.name, Seconds: *rounded(job.duration)}
		if job.queueKnown {
			step.Queued = rounded(job.queued)
		}
		at = awaited(job, ended[:at])
		if at >= 0 {
			step.Retry = ended[at].name == job.name
			gap := job.queuedAt().Sub(ended[at].finished)
			if gap > handOver {
				step.Waited = *rounded(gap.Seconds())
			}
		}
		path = append(path, step)
	}
	slices.Reverse(path)
	return path
}

// awaited returns which of the earlier jobs, in the order of their ends, a job waited for, or -1. A retry waits for
// its own last attempt.
func awaited(job ciJob, earlier []ciJob) int {
	const rounding = 10 * time.Millisecond
	last := -1
	for i, other := range slices.Backward(earlier) {
		if other.name == job.name {
			return i
		}
		if last < 0 && !other.finished.After(job.queuedAt().Add(rounding)) {
			last = i
		}
	}
	return last
}
