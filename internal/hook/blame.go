package hook

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	// lastLine stands for the end of a file, and still fits the integers of Git's server.
	lastLine = 1 << 30
	// maxTracedCommits is for how many commits a call finds the merge request, at one request each.
	maxTracedCommits = 24
)

type blamedRange struct {
	StartLine    int    `json:"start_line"`
	EndLine      int    `json:"end_line"`
	Commit       string `json:"commit"`
	Author       string `json:"author"`
	Date         string `json:"date"`
	Title        string `json:"title"`
	MergeRequest int64  `json:"merge_request_iid,omitempty"`
	Lines        string `json:"lines"`
}

// blame numbers GitLab's ranges, joins their lines into text, and finds the merge request of each.
func blame(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var wanted lineRange
	if err := c.Decode(&wanted); err != nil {
		return nil, err
	}
	if err := wanted.check(); err != nil {
		return nil, err
	}
	if wanted.Start > 1 || wanted.End > 0 {
		c.Args.Set("range", map[string]int{"start": max(wanted.Start, 1), "end": cmp.Or(wanted.End, lastLine)})
	}
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	ranges := []blamedRange{}
	var commits []string
	line := max(int(c.Args.Get("range").Get("start").Int()), 1)
	for _, group := range reply.JSON.Array() {
		commit := group.Get("commit")
		text := jsonobj.Of(group).Strings("lines")
		title, _, _ := strings.Cut(commit.Get("message").Str, "\n")
		ranges = append(ranges, blamedRange{
			StartLine: line,
			EndLine:   line + len(text) - 1,
			Commit:    commit.Get("id").Str,
			Author:    commit.Get("author_name").Str,
			Date:      commit.Get("authored_date").Str,
			Title:     title,
			Lines:     strings.Join(text, "\n"),
		})
		commits = append(commits, commit.Get("id").Str)
		line += len(text)
	}
	mergeRequests := mergeRequestsOf(ctx, c, commits)
	for i := range ranges {
		ranges[i].MergeRequest = mergeRequests[ranges[i].Commit]
	}
	return engine.ReplyOf(ranges), nil
}

// mergeRequestsOf returns the iid of the merge request that brought in each commit, where one did.
func mergeRequestsOf(ctx context.Context, c *engine.Call, commits []string) map[string]int64 {
	const id = "repository.commit_merge_requests"
	commits = slices.Compact(slices.Sorted(slices.Values(commits)))
	commits = slices.DeleteFunc(commits, func(sha string) bool { return sha == "" })
	if c.Allowed(catalog.Get(id)) != nil {
		return nil
	}
	if len(commits) > maxTracedCommits {
		c.Notice("Merge requests are named for up to %d commits. Ask for fewer lines, or use %s.", maxTracedCommits, id)
		return nil
	}
	outcomes := engine.Each(ctx, c, commits, func(ctx context.Context, sha string) (int64, error) {
		list, err := c.Get(ctx, id, c.Args.Pick("project_id").With("sha", sha))
		return firstToMerge(list.Array()).Get("iid").Int(), err
	})
	iids := map[string]int64{}
	for _, outcome := range outcomes {
		if outcome.Err != nil { // as for a token that may read only the repository
			c.Notice("Not every commit's merge request could be read; %s tells why.", id)
		}
		iids[outcome.Target] = outcome.Value
	}
	return iids
}

// firstToMerge picks, among those that hold a commit, the one that merged it first, or else an open one.
func firstToMerge(mergeRequests []gjson.Result) (first gjson.Result) {
	for _, mr := range mergeRequests {
		state := mr.Get("state").Str
		isEarlier := first.Get("state").Str != "merged" ||
			mr.Get("merged_at").Time().Before(first.Get("merged_at").Time())
		if state == "merged" && isEarlier || state == "opened" && !first.Exists() {
			first = mr
		}
	}
	return first
}
