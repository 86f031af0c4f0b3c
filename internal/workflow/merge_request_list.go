package workflow

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// maxFilteredHere is how many merge requests are searched for a filter that GitLab lacks.
const maxFilteredHere = 2000

type listInput struct {
	Scope          string `json:"scope"`
	PipelineStatus string `json:"pipeline_status"`
	Approved       string `json:"approved"`
	WithPipeline   bool   `json:"with_pipeline"`
}

// listMergeRequests adds what GitLab's lists lack, the pipeline and the approvers, when the caller asks about them.
func listMergeRequests(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var in listInput
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	if in.Scope == "reviews_for_me" && !c.Args.Has("reviewer_id") && !c.Args.Has("reviewer_username") {
		me, err := ownUsername(ctx, c)
		if err != nil {
			return nil, err
		}
		// Older versions refuse that scope, and this means the same on all.
		c.Args.Set("scope", "all")
		c.Args.Set("reviewer_username", me)
	}
	if in.PipelineStatus != "" || in.Approved != "" {
		return filterMergeRequests(ctx, c, in)
	}
	reply, err := c.Send(ctx)
	if err != nil || !reply.JSON.IsArray() {
		return reply, err
	}
	summaryFields := []string{"pipeline", "head_pipeline", "pipeline_status", "approved_by"}
	asked := in.WithPipeline || slices.ContainsFunc(summaryFields, c.Options().Mentions)
	if !asked && !slices.ContainsFunc(reply.JSON.Array(), mayBeEmpty) {
		return reply, nil
	}
	page := reply.JSON.Array()
	if err := summarize(ctx, c, page, asked); err != nil && asked {
		return nil, fmt.Errorf("the merge requests' pipelines and approvers could not be read: %w", err)
	}
	reply.JSON = jsonobj.List(page)
	return reply, nil
}

// mayBeEmpty reports whether has_conflicts may only mean that there are no commits, which a list does not show.
func mayBeEmpty(mr gjson.Result) bool {
	status := mr.Get("detailed_merge_status").Str
	return mr.Get("has_conflicts").Bool() && (status == "draft_status" || status == "commits_status")
}

// filterMergeRequests answers with the matches of all pages at once.
func filterMergeRequests(ctx context.Context, c *engine.Call, in listInput) (*engine.Reply, error) {
	args := c.Args.Without("pipeline_status", "approved", "page", "per_page", "view")
	args.Set("with_pipeline", true)
	args.Set("max_items", maxFilteredHere)
	var matches []gjson.Result
	scanned := 0
	for mr, err := range c.Items(ctx, c.Action.ID, args) {
		if err != nil && scanned == 0 {
			return nil, err
		}
		if err != nil {
			c.Gap("all merge requests", err)
			break
		}
		if in.Approved != "" && !mr.Get("approved_by").Exists() {
			return nil, fmt.Errorf("approved cannot be applied: GitLab does not show who approved !%s", mr.Get("iid"))
		}
		scanned++
		if in.matches(mr) {
			matches = append(matches, jsonobj.Clone(mr))
		}
	}
	if scanned == maxFilteredHere {
		c.Warn("Incomplete: only the first %d merge requests were searched; narrow by state or date.", scanned)
	}
	c.Notice("%d of %d merge requests match.", len(matches), scanned)
	return engine.ReplyOf(jsonobj.List(matches)), nil
}

func (in listInput) matches(mr gjson.Result) bool {
	status := cmp.Or(mr.Get("pipeline_status").Str, "none")
	approved := mr.Get("approved_by.#").Int() > 0
	return (in.PipelineStatus == "" || in.PipelineStatus == status) &&
		(in.Approved == "" || (in.Approved == "yes") == approved)
}

// A mergeRequestSummary is what a list's item lacks.
type mergeRequestSummary struct {
	pipeline   *listedPipeline
	outdated   bool
	approvedBy []string
	empty      bool

	approversHidden bool
}

type listedPipeline struct {
	ID     int64  `json:"id"`
	Status string `json:"status"`
}

// summarize changes a page in place, with one request for each project in it.
// Unless all is set, it only puts right has_conflicts where that is in doubt.
func summarize(ctx context.Context, c *engine.Call, page []gjson.Result, all bool) error {
	byProject := map[int64][]int{}
	for i, mr := range page {
		if all || mayBeEmpty(mr) {
			project := mr.Get("project_id").Int()
			byProject[project] = append(byProject[project], i)
		}
	}
	work := func(ctx context.Context, indexes []int) (struct{}, error) {
		var own []gjson.Result
		for _, i := range indexes {
			own = append(own, page[i])
		}
		summaries, err := readSummaries(ctx, c, own)
		for n, summary := range summaries {
			page[indexes[n]] = summary.addTo(own[n], all)
		}
		return struct{}{}, err
	}
	var err error
	for _, outcome := range engine.Each(ctx, c, slices.Collect(maps.Values(byProject)), work) {
		err = cmp.Or(err, outcome.Err)
	}
	return err
}

func (s mergeRequestSummary) addTo(mr gjson.Result, all bool) gjson.Result {
	fields := jsonobj.Of(mr)
	if s.empty {
		fields.Set("has_conflicts", false)
	}
	if all {
		// Callers guess at each of these names.
		fields.Set("pipeline", s.pipeline)
		fields.Set("head_pipeline", s.pipeline)
		fields.Set("pipeline_status", nil)
		fields.Set("pipeline_outdated", s.outdated)
	}
	if all && !s.approversHidden {
		fields.Set("approved_by", append([]string{}, s.approvedBy...))
	}
	if all && s.pipeline != nil {
		fields.Set("pipeline_status", s.pipeline.Status)
	}
	return fields.Parsed()
}

// readSummaries returns one summary for each merge request of a project. Where GraphQL is closed to the token
// or has no answer, it reads them singly.
func readSummaries(ctx context.Context, c *engine.Call, mrs []gjson.Result) ([]mergeRequestSummary, error) {
	iids := textsAt(jsonobj.List(mrs), "#.iid")
	args := jsonobj.Object{}.With("project_path", projectPathOf(mrs[0])).With("iids", iids)
	nodes, _ := c.Get(ctx, "merge_request.summaries", args)
	byIID := map[string]gjson.Result{}
	for _, node := range nodes.Array() {
		byIID[node.Get("iid").String()] = node
	}
	outcomes := engine.Each(ctx, c, mrs, func(ctx context.Context, mr gjson.Result) (mergeRequestSummary, error) {
		if node, found := byIID[mr.Get("iid").String()]; found {
			return summaryOfNode(node, mr), nil
		}
		return readSummary(ctx, c, mr)
	})
	var summaries []mergeRequestSummary
	for _, outcome := range outcomes {
		if outcome.Err != nil {
			return nil, outcome.Err
		}
		summaries = append(summaries, outcome.Value)
	}
	return summaries, nil
}

func summaryOfNode(node, mr gjson.Result) mergeRequestSummary {
	summary := mergeRequestSummary{
		approvedBy: textsAt(node, "approved_by.#.username"),
		empty:      node.Get("commit_count").Raw == "0" || hasNoCommits(mr),
	}
	pipeline := node.Get("head_pipeline")
	if pipeline.IsObject() {
		summary.pipeline = &listedPipeline{pipeline.Get("id").Int(), strings.ToLower(pipeline.Get("status").Str)}
		onMergedResult := strings.HasPrefix(pipeline.Get("merge_request_event_type").Str, "MERGE")
		summary.outdated = !onMergedResult && pipeline.Get("sha").Str != mr.Get("sha").Str
	}
	return summary
}

func readSummary(ctx context.Context, c *engine.Call, listed gjson.Result) (mergeRequestSummary, error) {
	args := jsonobj.Object{}.With("project_id", listed.Get("project_id")).With("merge_request_iid", listed.Get("iid"))
	readApprovals := startGet(ctx, c, "merge_request.approval_config", args)
	mr, err := c.Get(ctx, "merge_request.get", args)
	approvals, approvalsErr := readApprovals.Wait()
	summary := mergeRequestSummary{
		approvedBy: textsAt(approvals, "approved_by.#.user.username"),
		empty:      hasNoCommits(mr),
	}
	pipeline := mr.Get("head_pipeline")
	if pipeline.IsObject() {
		summary.pipeline = &listedPipeline{pipeline.Get("id").Int(), pipeline.Get("status").Str}
		summary.outdated = !isMergedResult(pipeline.Get("ref").Str) && pipeline.Get("sha").Str != mr.Get("sha").Str
	}
	summary.approversHidden = isDenied(approvalsErr)
	if !summary.approversHidden {
		return summary, cmp.Or(err, approvalsErr)
	}
	if c.Options().Mentions("approved_by") {
		c.Gap("who approved !"+listed.Get("iid").String(), approvalsErr)
	}
	return summary, err
}
