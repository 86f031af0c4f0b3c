package workflow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/joblog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	maxFailedTests  = 20
	testOutputBytes = 512

	reportFrame = 1500 // bytes for the notices and next steps
	rowFrame    = 24   // bytes that Markdown may add to a row's JSON
)

type diagnosis struct {
	ID                  int64                `json:"id"`
	Status              string               `json:"status"`
	Ref                 string               `json:"ref"`
	SHA                 string               `json:"sha"`
	YAMLErrors          string               `json:"yaml_errors"`
	FailureReason       string               `json:"failure_reason"`
	WebURL              string               `json:"web_url"`
	DownstreamPipelines []downstreamPipeline `json:"downstream_pipelines"`
	FailedStatuses      []failedStatus       `json:"failed_statuses"`
	FailedJobs          []failedJob          `json:"failed_jobs"`
	AllowedFailures     []allowedFailure     `json:"allowed_failures"`
	FailedTests         []failedTest         `json:"failed_tests"`
}

type downstreamPipeline struct {
	ID         int64  `json:"id"`
	ProjectID  int64  `json:"project_id"`
	Status     string `json:"status"`
	YAMLErrors string `json:"yaml_errors,omitempty"`
	WebURL     string `json:"web_url"`
}

// A failedStatus was reported by another CI system.
type failedStatus struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	TargetURL   string `json:"target_url"`
}

type failedJob struct {
	ID                   int64           `json:"id"`
	Name                 string          `json:"name"`
	Stage                string          `json:"stage"`
	FailureReason        string          `json:"failure_reason,omitempty"`
	AllowFailure         bool            `json:"allow_failure,omitempty"`
	ProjectID            json.RawMessage `json:"project_id,omitempty"` // these two for a job downstream
	PipelineID           int             `json:"pipeline_id,omitempty"`
	DownstreamPipelineID int64           `json:"downstream_pipeline_id,omitempty"`
	Verdict              jobVerdict      `json:"verdict,omitempty"`
	Evidence             string          `json:"evidence,omitempty"`
	SameLogAs            int64           `json:"same_log_as,omitempty"`
	Log                  string          `json:"log,omitempty"`

	source  ciJob
	trigger bool
	excerpt *joblog.Excerpt // nil if its log was not read
}

func failedJobOf(job ciJob) failedJob {
	return failedJob{
		ID:                   job.id,
		Name:                 job.name,
		Stage:                job.stage,
		FailureReason:        job.failureReason,
		AllowFailure:         job.allowFailure,
		DownstreamPipelineID: job.downstream.Get("id").Int(),
		source:               job,
	}
}

type allowedFailure struct {
	ID        int64           `json:"id"`
	Name      string          `json:"name"`
	ProjectID json.RawMessage `json:"project_id,omitempty"`
}

type failedTest struct {
	Name      string `json:"name"`
	Classname string `json:"classname"`
	File      string `json:"file"`
	Output    string `json:"output"`
}

// findings are all that a diagnosis has read, before it is fitted to the result's size.
type findings struct {
	diagnosis
	root      *pipelineNode
	testCount int
	jobsLost  bool     // a list of jobs could not be read
	lostLogs  []string // the jobs whose logs could not be read
	logErr    error    // why the first could not
}

// add waits for all that was asked about a pipeline. The first is the root.
func (f *findings) add(c *engine.Call, node *pipelineNode) {
	name := "pipeline " + node.args.String("pipeline_id")
	pipeline, err := node.pipeline.Wait()
	if err != nil {
		c.Gap(fmt.Sprintf("downstream %s of project %s", name, node.args.String("project_id")), err)
		f.jobsLost = true
		return
	}
	f.addPipeline(node, pipeline)
	jobs, jobsErr := node.failed.Wait()
	c.Gap("the jobs of "+name, jobsErr)
	triggers, triggersErr := node.triggers.Wait()
	c.Gap("the trigger jobs of "+name, triggersErr)
	f.jobsLost = f.jobsLost || jobsErr != nil || triggersErr != nil
	for i, job := range slices.Concat(jobs, triggers) {
		if job.status == ciFailed {
			f.addJob(node, job, i >= len(jobs))
		}
	}
	if node.tests != nil {
		report, err := node.tests.Wait()
		c.Gap("the test report of "+name, err)
		f.addTests(report.Get("test_cases").Array())
	}
}

func (f *findings) addPipeline(node *pipelineNode, pipeline gjson.Result) {
	if f.root != nil {
		f.DownstreamPipelines = append(f.DownstreamPipelines, downstreamPipeline{
			ID:         pipeline.Get("id").Int(),
			ProjectID:  pipeline.Get("project_id").Int(),
			Status:     pipeline.Get("status").Str,
			YAMLErrors: pipeline.Get("yaml_errors").Str,
			WebURL:     pipeline.Get("web_url").Str,
		})
		return
	}
	f.root = node
	f.diagnosis = diagnosis{
		ID:            pipeline.Get("id").Int(),
		Status:        pipeline.Get("status").Str,
		Ref:           pipeline.Get("ref").Str,
		SHA:           pipeline.Get("sha").Str,
		YAMLErrors:    pipeline.Get("yaml_errors").Str,
		FailureReason: pipeline.Get("failure_reason").Str,
		WebURL:        pipeline.Get("web_url").Str,
	}
}

func (f *findings) addJob(node *pipelineNode, job ciJob, trigger bool) {
	row := failedJobOf(job)
	row.trigger = trigger
	if node != f.root {
		row.ProjectID = jsonobj.Raw(node.args.Get("project_id"))
		row.PipelineID = node.args.Int("pipeline_id")
	}
	if node.allows(job) {
		allowed := allowedFailure{ID: job.id, Name: job.name, ProjectID: row.ProjectID}
		f.AllowedFailures = append(f.AllowedFailures, allowed)
		return
	}
	reading := node.logs[job.id]
	if reading != nil {
		log, err := reading.Wait()
		if err == nil {
			row.excerpt = &log
		} else {
			f.lostLogs = append(f.lostLogs, strconv.FormatInt(job.id, 10))
			f.logErr = cmp.Or(f.logErr, err)
		}
	}
	f.FailedJobs = append(f.FailedJobs, row)
}

func (f *findings) addTests(cases []gjson.Result) {
	f.testCount += len(cases)
	for _, test := range cases[:min(len(cases), maxFailedTests-len(f.FailedTests))] {
		output := test.Get("system_output").String() + "\n" + test.Get("stack_trace").String()
		f.FailedTests = append(f.FailedTests, failedTest{
			Name:      test.Get("name").Str,
			Classname: test.Get("classname").Str,
			File:      test.Get("file").Str,
			Output:    excerpt(strings.TrimSpace(output), testOutputBytes),
		})
	}
}

// judge adds the verdicts, and the statuses of other CI systems.
func (f *findings) judge(c *engine.Call, evidence ciEvidence) {
	for i := range f.FailedJobs {
		job := &f.FailedJobs[i]
		job.Verdict, job.Evidence = evidence.verdictOn(job.source, job.PipelineID == 0)
	}
	jobs, _ := f.root.failed.Wait()
	triggers, _ := f.root.triggers.Wait()
	for _, status := range evidence.externalFailures(slices.Concat(jobs, triggers)) {
		if f.jobsLost && status.url == "" { // it may be a job that was not listed; those have no target_url
			continue
		}
		f.FailedStatuses = append(f.FailedStatuses,
			failedStatus{Name: status.name, Description: status.description, TargetURL: status.url})
	}
	switch {
	case len(f.FailedJobs) > 0:
	case len(f.FailedStatuses) > 0:
		c.Notice("Another CI system failed this pipeline; its log is at the status's target_url.")
	case f.jobsLost:
	case evidence.statusesErr != nil && f.Status == ciFailed && f.YAMLErrors == "":
		c.Gap("the statuses that other CI systems reported", evidence.statusesErr)
	default:
		c.Notice("No job that must pass was found to have failed.")
	}
}

func (f *findings) reply(c *engine.Call) *engine.Reply {
	c.Gap("the log of job "+strings.Join(f.lostLogs, ", "), f.logErr)
	f.mergeCauses()
	f.fit(c)
	reply := engine.ReplyOf(f.diagnosis)
	reply.NextSteps = stepsAfterVerdicts(f.FailedJobs)
	return reply
}

// mergeCauses keeps one log of each cause, and puts the jobs that have one first.
func (f *findings) mergeCauses() {
	first := map[string]*failedJob{}
	for i := range f.FailedJobs {
		job := &f.FailedJobs[i]
		if job.excerpt == nil || len(job.excerpt.Lines) == 0 {
			continue
		}
		cause := cmp.Or(job.excerpt.Cause, job.excerpt.String())
		earlier := first[cause]
		if earlier != nil {
			job.SameLogAs = earlier.ID
			job.excerpt = &joblog.Excerpt{}
		} else {
			first[cause] = job
		}
	}
	order := func(job failedJob) int {
		switch {
		case job.excerpt == nil:
			return 2
		case job.SameLogAs != 0:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(f.FailedJobs, func(a, b failedJob) int { return order(a) - order(b) })
}

// fit shares out the room. The jobs whose logs were read always stay, and their logs have first claim to half of
// the rest. Each list and each log gets an even share, and what one does not need goes to the others.
func (f *findings) fit(c *engine.Call) {
	read := slices.IndexFunc(f.FailedJobs, func(job failedJob) bool { return job.excerpt == nil })
	if read < 0 {
		read = len(f.FailedJobs)
	}
	explained, bare := f.FailedJobs[:read], f.FailedJobs[read:]
	logSizes := make([]int, read)
	logsSize := 0
	for i, job := range explained {
		logSizes[i] = job.excerpt.Size()
		logsSize += logSizes[i]
	}
	room := c.Budget() - reportFrame - cost(f.YAMLErrors) - sizeOfRows(explained)
	lists := fairShares(room-min(logsSize, room/2), []int{
		sizeOfRows(bare), sizeOfRows(f.FailedTests), sizeOfRows(f.AllowedFailures),
		sizeOfRows(f.DownstreamPipelines), sizeOfRows(f.FailedStatuses),
	})
	for _, share := range lists {
		room -= share
	}
	for i, share := range fairShares(room, logSizes) {
		explained[i].Log = explained[i].excerpt.Within(share).String()
	}

	shown := rowsWithin(bare, lists[0])
	f.FailedJobs = slices.Concat(explained, shown)
	sayMore(c, len(bare)-len(shown), "jobs failed: job.list with scope=failed lists them")
	f.FailedTests = rowsWithin(f.FailedTests, lists[1])
	sayMore(c, f.testCount-len(f.FailedTests), "tests failed: pipeline.test_report lists them")
	f.AllowedFailures = fitRows(c, f.AllowedFailures, lists[2], "jobs failed that may: job.list lists them")
	f.DownstreamPipelines = fitRows(c, f.DownstreamPipelines, lists[3], "pipelines downstream: see job.list_bridges")
	f.FailedStatuses = fitRows(c, f.FailedStatuses, lists[4], "statuses failed: see repository.commit_statuses")

	withoutLog := 0
	for _, job := range f.FailedJobs {
		empty := job.excerpt != nil && len(job.excerpt.Lines) == 0
		if job.Log == "" && !empty && !job.trigger {
			withoutLog++
		}
	}
	if withoutLog > 0 {
		c.Notice("%d failed jobs are shown without their logs: job.trace with diagnose=true explains each.", withoutLog)
	}
}

// fairShares divides the room evenly, and gives what one demand leaves over to the larger ones.
func fairShares(room int, demands []int) []int {
	order := make([]int, len(demands))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return demands[a] - demands[b] })
	shares := make([]int, len(demands))
	for served, i := range order {
		shares[i] = max(0, min(demands[i], room/(len(order)-served)))
		room -= shares[i]
	}
	return shares
}

func sizeOfRows[T any](rows []T) int {
	size := 0
	for _, row := range rows {
		size += len(jsonobj.Encode(row)) + rowFrame
	}
	return size
}

func rowsWithin[T any](rows []T, room int) []T {
	for i := range rows {
		room -= sizeOfRows(rows[i : i+1])
		if room < 0 {
			return rows[:i]
		}
	}
	return rows
}

func fitRows[T any](c *engine.Call, rows []T, room int, more string) []T {
	shown := rowsWithin(rows, room)
	sayMore(c, len(rows)-len(shown), more)
	return shown
}

func sayMore(c *engine.Call, count int, what string) {
	if count > 0 {
		c.Notice("%d more %s.", count, what)
	}
}
