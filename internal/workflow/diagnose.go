package workflow

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/joblog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	maxPipelines = 30
	maxLogs      = 16
)

// A pipelineNode is one pipeline of the tree under diagnosis.
type pipelineNode struct {
	args    jsonobj.Object // project_id and pipeline_id
	allowed bool           // its trigger may fail

	// The first round trip.
	pipeline, summary *engine.Task[gjson.Result]
	failed, triggers  *engine.Task[[]ciJob]

	// The second.
	logs  map[int64]*engine.Task[joblog.Excerpt] // by job
	tests *engine.Task[gjson.Result]             // nil if none failed
}

// diagnose explains a pipeline's failure. It goes down the tree a level for each round trip, reading one level's
// logs while it lists the next. The evidence for verdicts is gathered beside that.
func diagnose(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	choice, err := existingPipeline(ctx, c)
	if err != nil {
		return nil, err
	}
	root := startNode(ctx, c, choice, false)
	inquiry := startInquiry(ctx, c, root, choice.target)
	defer inquiry.stop()
	if _, err := root.pipeline.Wait(); err != nil {
		return nil, err
	}

	nodes := []*pipelineNode{root}
	logsLeft := maxLogs
	for i := 0; i < len(nodes); i++ {
		logsLeft -= nodes[i].startReading(ctx, c, logsLeft)
		nodes = nodes[i].appendChildren(ctx, c, nodes)
	}
	var found findings
	for _, node := range nodes {
		found.add(c, node)
	}
	found.judge(c, inquiry.conclude())
	return found.reply(c), nil
}

func startNode(ctx context.Context, c *engine.Call, choice pipelineChoice, allowed bool) *pipelineNode {
	args := choice.args
	return &pipelineNode{
		args:     args,
		allowed:  allowed,
		pipeline: engine.Start(func() (gjson.Result, error) { return choice.read(ctx, c) }),
		failed: engine.Start(func() ([]ciJob, error) {
			jobs, err := listJobs(ctx, c, "job.list", args.With("scope", []string{ciFailed}))
			jobs = slices.DeleteFunc(jobs, func(job ciJob) bool { return job.status != ciFailed })
			slices.SortFunc(jobs, func(a, b ciJob) int { return cmp.Compare(a.id, b.id) }) // earlier stages first
			return jobs, err
		}),
		triggers: engine.Start(func() ([]ciJob, error) { return listJobs(ctx, c, "job.list_bridges", args) }),
		summary:  startGet(ctx, c, "pipeline.test_report_summary", args),
	}
}

func (n *pipelineNode) allows(job ciJob) bool { return n.allowed || job.allowFailure }

// blocking returns the failed jobs that had to pass.
func (n *pipelineNode) blocking() []ciJob {
	jobs, _ := n.failed.Wait()
	return slices.DeleteFunc(slices.Clone(jobs), n.allows)
}

// startReading asks for the test report and for at most maxCount logs, and returns for how many.
func (n *pipelineNode) startReading(ctx context.Context, c *engine.Call, maxCount int) int {
	jobs := variedFirst(n.blocking())
	triggers, _ := n.triggers.Wait()
	if slices.ContainsFunc(triggers, hasTroubleDownstream) {
		maxCount -= maxCount / 4 // the rest is kept for the pipelines below
	}
	n.logs = map[int64]*engine.Task[joblog.Excerpt]{}
	for _, job := range jobs[:min(len(jobs), maxCount)] {
		n.logs[job.id] = engine.Start(func() (joblog.Excerpt, error) {
			return explainJob(ctx, c, n.args.Pick("project_id"), job.id)
		})
	}
	summary, err := n.summary.Wait()
	if err != nil || summary.Get("total.failed").Int()+summary.Get("total.error").Int() > 0 {
		n.tests = startGet(ctx, c, "pipeline.test_report", n.args)
	}
	return len(n.logs)
}

// variantSuffix matches what parallel and parallel:matrix add to a job's name, and any other number at its end.
var variantSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:? *\[.*\]$|[\d\s:/_.-]+$`) })

// variedFirst takes one job of each family before a second of any, so that 100 shards do not hide another failure.
func variedFirst(jobs []ciJob) []ciJob {
	seen := map[string]int{}
	turn := map[int64]int{}
	for _, job := range jobs {
		family := job.stage + "\n" + variantSuffix().ReplaceAllString(job.name, "")
		turn[job.id] = seen[family]
		seen[family]++
	}
	slices.SortStableFunc(jobs, func(a, b ciJob) int { return turn[a.id] - turn[b.id] })
	return jobs
}

// hasTroubleDownstream goes by the downstream pipeline's status, since a trigger job need not mirror it.
func hasTroubleDownstream(trigger ciJob) bool {
	status := trigger.downstream.Get("status").Str
	return status == ciFailed || status == ciRunning
}

// appendChildren starts on the node's troubled downstream pipelines that are not among the nodes yet.
func (n *pipelineNode) appendChildren(ctx context.Context, c *engine.Call, nodes []*pipelineNode) []*pipelineNode {
	pipeline, _ := n.pipeline.Wait()
	triggers, _ := n.triggers.Wait()
	for _, trigger := range triggers {
		args := pipelineArgs(n.args, trigger.downstream, pipeline.Get("project_id").Int())
		known := func(other *pipelineNode) bool { return other.args["pipeline_id"] == args["pipeline_id"] }
		if !hasTroubleDownstream(trigger) || slices.ContainsFunc(nodes, known) {
			continue
		}
		if len(nodes) == maxPipelines {
			c.Warn("Incomplete: downstream pipeline %s and others were not read; diagnose it on its own.",
				args.String("pipeline_id"))
			break
		}
		nodes = append(nodes, startNode(ctx, c, pipelineChoice{args: args}, n.allows(trigger)))
	}
	return nodes
}
