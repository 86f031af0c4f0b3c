// Package jobs defines 29 jobs that people set an assistant, on the sample GitLab's large group.
//
// A job knows its question and how to check an answer, and nothing of any MCP server. The true answer is worked
// out here, in plain Go from the sample's raw API. This program's scripts for the jobs are in the package's tests.
package jobs

import (
	"fmt"
	"math"
	"slices"
)

// The places that the jobs are about.
const (
	Group    = "acme"
	Shop     = "acme/shop"
	Platform = "acme/platform"
	Services = "acme/services"
)

// Job is one kind of request.
type Job struct {
	Name   string
	Writes bool // it changes the sample, so the next job needs a fresh one
	// Pose reads the sample before the job is done.
	Pose func(g *GitLab) Task
}

// Task is a job as it is put to an assistant.
type Task struct {
	Question string
	// Given holds the ids and dates of the question that differ from run to run.
	Given map[string]string
	// Check returns what is wrong with the answer or, for a job that writes, with the sample afterwards.
	Check func(Answer) error
}

// Answer is what a script has read from its tools' results. Each job says which field it wants.
type Answer struct {
	Facts  []string // in any order; Fact writes those that pair a name with a value
	Number float64
	Text   string
}

// Fact pairs a name with a value.
func Fact(name string, value any) string { return fmt.Sprint(name, "=", value) }

// All returns the jobs. The last three are about CI.
func All() []Job {
	return []Job{
		{Name: "commits of one person", Pose: commitsOfPerson},
		{Name: "commits of the project", Pose: commitsOfProject},
		{Name: "most starred contribution", Pose: mostStarred},
		{Name: "issues for each label", Pose: issuesByLabel},
		{Name: "commits for each person", Pose: commitsByPerson},
		{Name: "most changed file", Pose: mostChangedFile},
		{Name: "median time to merge", Pose: timeToMerge},
		{Name: "weight for each assignee", Pose: weightByAssignee},
		{Name: "failed merge requests", Pose: failedMergeRequests},
		{Name: "protected branches", Pose: forcePushes},
		{Name: "expiring tokens", Pose: expiringTokens},
		{Name: "search 80 projects", Pose: projectsWithText},
		{Name: "files with a text", Pose: filesWithText},
		{Name: "add five people", Pose: addPeople, Writes: true},
		{Name: "fork 12 projects", Pose: forkProjects, Writes: true},
		{Name: "close 46 merge requests", Pose: closeMergeRequests, Writes: true},
		{Name: "delete old branches", Pose: deleteOldBranches, Writes: true},
		{Name: "triage 200 issues", Pose: triage, Writes: true},
		{Name: "edit 50 projects", Pose: editServices, Writes: true},
		{Name: "answer 12 threads", Pose: answerThreads, Writes: true},
		{Name: "changes since my review", Pose: changesSinceReview},
		{Name: "why so long", Pose: whySoLong},
		{Name: "backport", Pose: backport, Writes: true},
		{Name: "read one function", Pose: readFunction},
		{Name: "commit that added a text", Pose: commitThatAdded},
		{Name: "copy a file", Pose: copyFile, Writes: true},
		{Name: "flaky jobs", Pose: flakyJobs},
		{Name: "slower jobs", Pose: slowerJobs},
		{Name: "compare two pipelines", Pose: comparePipelines},
	}
}

func wantFacts(truth ...string) func(Answer) error {
	return func(answer Answer) error { return same(answer.Facts, truth) }
}

func wantNumber(truth, tolerance float64) func(Answer) error {
	return func(answer Answer) error {
		if truth == 0 || math.Abs(answer.Number-truth) > tolerance {
			return fmt.Errorf("got %v, want %v", answer.Number, truth)
		}
		return nil
	}
}

// same compares two sets. An empty truth is an error, for any lazy answer would match it.
func same(got, truth []string) error {
	got = slices.Sorted(slices.Values(got))
	truth = slices.Sorted(slices.Values(truth))
	if len(truth) == 0 || !slices.Equal(got, truth) {
		return fmt.Errorf("got %q, want %q", got, truth)
	}
	return nil
}

// Facts pairs each name with its count.
func Facts(counts map[string]int) []string {
	var all []string
	for name, count := range counts {
		all = append(all, Fact(name, count))
	}
	return all
}

// Highest returns the names with the highest value.
func Highest(values map[string]int) []string {
	var names []string
	best := math.MinInt
	for name, value := range values {
		if value > best {
			best = value
			names = nil
		}
		if value == best {
			names = append(names, name)
		}
	}
	return names
}

// Median returns the middle value, or 0 if there is none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
