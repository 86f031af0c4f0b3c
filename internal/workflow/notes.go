package workflow

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

const otherGroup = "Other"

// releaseNotes finds the merge requests whose commits lie between two refs, by one list rather than a request for each commit.
func releaseNotes(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	compared := do(ctx, c, "repository.compare", c.Args.Pick("project_id", "from", "to"))
	if compared.err != nil {
		return nil, compared.err
	}
	commits := map[string]bool{}
	var earliest time.Time
	for _, commit := range compared.Get("commits").ForEach {
		if date := commit.Get("committed_date").Time(); len(commits) == 0 || date.Before(earliest) {
			earliest = date
		}
		commits[commit.Get("id").Str] = true
	}
	order, groups, count := c.Args.Strings("labels"), map[string][]object{}, 0
	if len(commits) > 0 {
		// A commit's date comes from its author's clock, hence the day to spare.
		args := c.Args.Pick("project_id").
			With("state", "merged").
			With("order_by", "updated_at").
			With("sort", "asc").
			With("updated_after", earliest.AddDate(0, 0, -1).UTC())
		c.Gap("all merge requests", walk(ctx, c, "merge_request.list", args, func(mr gjson.Result) {
			if commits[cmp.Or(mr.Get("merge_commit_sha").Str, mr.Get("squash_commit_sha").Str, mr.Get("sha").Str)] {
				group := groupOf(mr, order)
				groups[group], count = append(groups[group], objectOf(mr)), count+1
			}
		}))
	}
	rank := func(label string) int {
		return cmp.Or(slices.Index(order, label)+1, map[bool]int{true: len(order) + 1}[label == otherGroup])
	}
	var sections []object
	for _, label := range slices.SortedFunc(maps.Keys(groups), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) }) {
		sections = append(sections, object{"label": label, "merge_requests": groups[label]})
	}
	if count == 0 {
		c.Notice(
			"No merge request was merged between these refs. from is the older one; repository.compare lists the commits.",
		)
	}
	return engine.ReplyOf(object{
		"from": c.Args.String("from"), "to": c.Args.String("to"), "web_url": compared.Get("web_url").Str,
		"commits_count": len(commits), "merge_requests_count": count, "groups": sections,
	}), nil
}

// groupOf picks one label: the first of the caller's that applies, or else the merge request's type label or its first.
func groupOf(mr gjson.Result, wanted []string) string {
	var labels []string
	for _, label := range mr.Get("labels").Array() {
		labels = append(labels, cmp.Or(label.Get("name").Str, label.Str))
	}
	if len(wanted) == 0 {
		wanted = append(
			slices.DeleteFunc(
				slices.Clone(labels),
				func(label string) bool { return !strings.HasPrefix(label, "type::") },
			),
			labels...)
	}
	for _, group := range wanted {
		if slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, group) }) {
			return group
		}
	}
	return otherGroup
}
