package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	maxPipelines   = 30
	maxLogs        = 16
	maxFailedTests = 20
)

// A run is one pipeline of the tree under diagnosis.
type run struct {
	args                jsonobj.Object // project_id and pipeline_id
	allowed             bool           // its trigger may fail
	pipeline, summary   part
	jobs, bridges       []gjson.Result
	jobsErr, bridgesErr error
	tests               part
	logs                []part // by job
}

// diagnose explains a pipeline's failure. It goes down the tree a level
// for each round trip, reading one level's logs while it lists the next.
func diagnose(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	root, err := rootRun(ctx, c)
	if err != nil {
		return nil, err
	}
	runs, logsLeft := []*run{root}, maxLogs
	for steps, listed := root.listing(ctx, c), 0; len(steps) > 0; {
		together(steps...)
		if root.pipeline.err != nil {
			return nil, root.pipeline.err
		}
		level := runs[listed:]
		steps, listed = nil, len(runs)
		for _, r := range level {
			steps = append(steps, r.reading(ctx, c, &logsLeft)...)
			for _, child := range r.failedChildren() {
				if len(runs) == maxPipelines {
					c.Notice(
						"Incomplete: downstream pipeline %s and others were not read; diagnose it on its own.",
						child.args.String("pipeline_id"),
					)
					break
				}
				if !slices.ContainsFunc(
					runs,
					func(r *run) bool { return r.args["pipeline_id"] == child.args["pipeline_id"] },
				) {
					runs, steps = append(runs, child), append(steps, child.listing(ctx, c)...)
				}
			}
		}
	}
	return engine.ReplyOf(report(c, runs)), nil
}

func rootRun(ctx context.Context, c *engine.Call) (*run, error) {
	r := &run{args: c.Args.Pick("project_id", "pipeline_id")}
	switch {
	case len(c.Args.Pick("pipeline_id", "merge_request_iid", "ref")) > 1:
		return nil, errors.New("give only one of pipeline_id, merge_request_iid and ref")
	case c.Args.Has("pipeline_id"):
		return r, nil
	case c.Args.Has("merge_request_iid"):
		mr := do(ctx, c, "merge_request.get", mergeRequestOf(c))
		if r.pipeline = mr; mr.err == nil && !mr.Get("head_pipeline.id").Exists() {
			return nil, errors.New(
				"the merge request's last commit has no pipeline that you can see: merge_request.pipelines lists earlier ones",
			)
		}
		r.pipeline.Result = mr.Get("head_pipeline")
		r.args = r.locate(r.pipeline.Result, mr.Get("project_id")) // a fork's pipeline runs in the fork
	default:
		r.pipeline = do(ctx, c, "pipeline.latest", c.Args.Pick("project_id", "ref"))
		r.args.Set("pipeline_id", r.pipeline.Get("id").Int())
	}
	return r, r.pipeline.err
}

// locate addresses another pipeline. In its own project it keeps the caller's name for it, which policy has already checked.
func (r *run) locate(pipeline, ownProject gjson.Result) jsonobj.Object {
	args := r.args.With("pipeline_id", pipeline.Get("id").Int())
	if project := pipeline.Get("project_id").Int(); project != 0 && project != ownProject.Int() {
		args.Set("project_id", project)
	}
	return args
}

func (r *run) listing(ctx context.Context, c *engine.Call) []func() {
	steps := []func(){
		func() {
			r.jobsErr = walk(ctx, c, "job.list", r.args.With("scope", []string{"failed"}), func(job gjson.Result) {
				if job.Get("status").Str == "failed" {
					r.jobs = append(r.jobs, job)
				}
			})
		},
		func() {
			r.bridgesErr = walk(
				ctx,
				c,
				"job.list_bridges",
				r.args,
				func(bridge gjson.Result) { r.bridges = append(r.bridges, bridge) },
			)
		},
		r.summary.from(ctx, c, "pipeline.test_report_summary", r.args),
	}
	if !r.pipeline.Exists() {
		steps = append(steps, r.pipeline.from(ctx, c, "pipeline.get", r.args))
	}
	return steps
}

func (r *run) reading(ctx context.Context, c *engine.Call, logsLeft *int) (steps []func()) {
	r.logs = make([]part, len(r.jobs))
	for i, job := range r.jobs {
		if !r.allows(job) && *logsLeft > 0 {
			*logsLeft--
			steps = append(
				steps,
				r.logs[i].from(
					ctx,
					c,
					"job.trace",
					r.args.Pick("project_id").With("job_id", job.Get("id").Int()).With("diagnose", true),
				),
			)
		}
	}
	if r.summary.err != nil || r.summary.Get("total.failed").Int()+r.summary.Get("total.error").Int() > 0 {
		steps = append(steps, r.tests.from(ctx, c, "pipeline.test_report", r.args))
	}
	return steps
}

func (r *run) allows(job gjson.Result) bool { return r.allowed || job.Get("allow_failure").Bool() }

// failedChildren goes by the downstream pipeline's status, since a trigger job need not mirror it.
func (r *run) failedChildren() (children []*run) {
	for _, bridge := range r.bridges {
		child := bridge.Get("downstream_pipeline")
		if status := child.Get("status").Str; status == "failed" || status == "running" {
			children = append(
				children,
				&run{args: r.locate(child, r.pipeline.Get("project_id")), allowed: r.allows(bridge)},
			)
		}
	}
	return children
}

func report(c *engine.Call, runs []*run) object {
	var failed, allowed, tests, downstream []object
	var logs []string
	testCount, room := 0, c.Budget()*7/8-1000
	for i, r := range runs {
		name := "pipeline " + r.args.String("pipeline_id")
		if r.pipeline.err != nil {
			c.Gap(fmt.Sprintf("downstream %s of project %s", name, r.args.String("project_id")), r.pipeline.err)
			continue
		}
		c.Gap("the jobs of "+name, r.jobsErr)
		c.Gap("the trigger jobs of "+name, r.bridgesErr)
		c.Gap("the test report of "+name, r.tests.err)
		if i > 0 {
			downstream, room = append(downstream, objectOf(r.pipeline.Result)), room-250
		}
		triggers := slices.DeleteFunc(
			r.bridges,
			func(bridge gjson.Result) bool { return bridge.Get("status").Str != "failed" },
		)
		for j, job := range slices.Concat(r.jobs, triggers) {
			entry, log := objectOf(job), part{}
			if j < len(r.logs) {
				log = r.logs[j]
				c.Gap("the log of job "+job.Get("id").String(), log.err)
			}
			if i > 0 {
				entry["in"] = r.args.JSON()
			}
			if room -= 250; r.allows(job) {
				allowed = append(allowed, entry)
			} else {
				failed, logs = append(failed, entry), append(logs, log.Get("log").Str)
			}
		}
		for _, test := range r.tests.Get("test_cases").Array() {
			if testCount++; testCount <= maxFailedTests {
				entry, output := objectOf(
					test,
				), excerpt(
					test.Get("system_output").String()+"\n"+test.Get("stack_trace").String(),
					c.Budget()/64,
				)
				entry["output"], room = output, room-200-cost(output)
				tests = append(tests, entry)
			}
		}
	}
	shown := 0
	for i, log := range logs {
		if first := slices.Index(logs, log); log != "" && cost(log) <= room && first == i {
			failed[i]["log"], room, shown = log, room-cost(log), shown+1
		} else if log != "" && first < i {
			failed[i]["same_log_as"], shown = failed[first]["id"], shown+1
		} else if failed[i]["downstream_pipeline"] != nil {
			shown++ // a trigger job has none
		}
	}
	switch {
	case shown < len(failed):
		c.Notice(
			"%d failed jobs are shown without their logs: job.trace with diagnose=true explains each.",
			len(failed)-shown,
		)
	case len(failed) == 0 && runs[0].jobsErr == nil:
		c.Notice("No job that must pass was found to have failed.")
	}
	if testCount > len(tests) {
		c.Notice("%d more tests failed: pipeline.test_report lists them.", testCount-len(tests))
	}
	answer := objectOf(runs[0].pipeline.Result)
	answer["failed_jobs"], answer["allowed_failures"], answer["failed_tests"], answer["downstream_pipelines"] = failed, allowed, tests, downstream
	return answer
}
