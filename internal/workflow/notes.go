package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	otherGroup      = "Other"
	typeLabelPrefix = "type::"

	maxTagsListed      = 1000
	maxTagsTried       = 40 // each costs a request
	maxUntaggedCommits = 10_000
	clockSkew          = 24 * time.Hour // a commit's date comes from its author's clock
)

type notesInput struct {
	From   string   `json:"from"`
	To     string   `json:"to"`
	Labels []string `json:"labels"`
}

type notesResult struct {
	From               string       `json:"from"`
	To                 string       `json:"to"`
	CommitsCount       int          `json:"commits_count"`
	MergeRequestsCount *int         `json:"merge_requests_count,omitempty"` // unknown if their list broke off
	WebURL             string       `json:"web_url"`
	Groups             []notesGroup `json:"groups"`
}

type notesGroup struct {
	Label         string       `json:"label"`
	MergeRequests []notesEntry `json:"merge_requests"`
}

type notesEntry struct {
	IID    int64  `json:"iid"`
	Title  string `json:"title"`
	Author string `json:"author"`
	WebURL string `json:"web_url"`

	group    string
	mergedAt time.Time
}

// A commitRange is the commits that a release adds.
type commitRange struct {
	ids      map[string]bool
	earliest time.Time
	webURL   string
}

func (r *commitRange) add(commit gjson.Result) {
	date := commit.Get("committed_date").Time()
	if len(r.ids) == 0 || date.Before(r.earliest) {
		r.earliest = date
	}
	r.ids[strings.Clone(commit.Get("id").Str)] = true
}

// releaseNotes finds the merge requests whose commits lie between two refs, by one list rather than
// a request for each commit.
func releaseNotes(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var in notesInput
	err := c.Decode(&in)
	if err == nil && in.From == "" {
		in.From, err = lastTag(ctx, c, in.To)
	}
	if err != nil {
		return nil, err
	}
	commits, err := commitsBetween(ctx, c, in.From, in.To)
	if err != nil {
		return nil, err
	}
	entries, err := mergedWithin(ctx, c, commits, in.Labels)
	if err != nil && len(entries) == 0 {
		return nil, err
	}
	c.Gap("all merge requests", err)

	result := notesResult{From: in.From, To: in.To, CommitsCount: len(commits.ids), WebURL: commits.webURL}
	result.Groups = groupEntries(entries, in.Labels)
	if err == nil {
		result.MergeRequestsCount = new(len(entries))
	}
	if len(entries) == 0 {
		c.Notice("No merge request was merged between these refs. from is the older one; " +
			"repository.compare lists the commits.")
	}
	return engine.ReplyOf(result), nil
}

// lastTag returns the tag that a ref's history reached last, or "" if it has none. A tag does not follow itself.
func lastTag(ctx context.Context, c *engine.Call, to string) (string, error) {
	project := c.Args.Pick("project_id")
	readHead := startGet(ctx, c, "repository.commit_get", project.With("sha", to).With("stats", false))
	tags, err := readTags(ctx, c)
	head, _ := readHead.Wait() // it only spares requests; a ref that does not exist fails further on
	if err != nil {
		return "", err
	}
	dateOf := func(tag gjson.Result) time.Time { return tag.Get("commit.committed_date").Time() }
	own := slices.IndexFunc(tags, func(tag gjson.Result) bool {
		return tag.Get("name").Str == strings.TrimPrefix(to, "refs/tags/")
	})
	if own >= 0 {
		head = tags[own].Get("commit")
	}
	headID := cmp.Or(head.Get("id").Str, to)
	tags = slices.DeleteFunc(tags, func(tag gjson.Result) bool {
		later := head.Get("committed_date").Exists() && dateOf(tag).After(head.Get("committed_date").Time())
		return later || own >= 0 && tag.Get("commit.id").Str == headID
	})
	slices.SortStableFunc(tags, func(a, b gjson.Result) int { return dateOf(b).Compare(dateOf(a)) })
	for i, tag := range tags {
		if i == maxTagsTried {
			return "", fmt.Errorf("none of the last %d tags is in the history of %s; give from", maxTagsTried, to)
		}
		name := tag.Get("name").Str
		reached, err := isAncestor(ctx, c, tag.Get("commit.id").Str, headID)
		switch {
		case gitlab.StatusOf(err) == http.StatusNotFound:
			c.Gap("whether "+name+" is in the history of "+to, err)
		case err != nil:
			return "", err
		case !reached:
			continue
		}
		c.Notice("No from was given, so this starts at the last tag, %s.", name)
		return name, nil
	}
	c.Notice("No tag comes before %s, so this starts at the first commit.", to)
	return "", nil
}

func isAncestor(ctx context.Context, c *engine.Call, commit, ref string) (bool, error) {
	base, err := c.Get(ctx, "repository.merge_base", c.Args.Pick("project_id").With("refs", []string{commit, ref}))
	refusal, _ := errors.AsType[*gitlab.Error](err)
	if refusal != nil && strings.Contains(refusal.Message, "Merge Base") { // they have no common history
		return false, nil
	}
	return base.Get("id").Str == commit, err
}

// readTags returns the newest tags, as many as can matter.
func readTags(ctx context.Context, c *engine.Call) (tags []gjson.Result, err error) {
	const enough = 100 // unless the notes are for an older tag, which has to be among them
	to := c.Args.String("to")
	sinceTo := 0
	args := c.Args.Pick("project_id").With("order_by", "updated").With("max_items", maxTagsListed)
	for tag, err := range c.Items(ctx, "tag.list", args) {
		if err != nil {
			return nil, err
		}
		tags = append(tags, jsonobj.Clone(tag))
		if sinceTo > 0 || to == "HEAD" || tag.Get("name").Str == to {
			sinceTo++
		}
		if sinceTo == enough {
			break
		}
	}
	return tags, nil
}

func commitsBetween(ctx context.Context, c *engine.Call, from, to string) (commitRange, error) {
	commits := commitRange{ids: map[string]bool{}}
	project := c.Args.Pick("project_id")
	if from != "" {
		compared, err := c.Get(ctx, "repository.stored_comparison", project.With("from", from).With("to", to))
		if gitlab.StatusOf(err) == http.StatusNotFound {
			err = fmt.Errorf("%s and %s could not be compared: %w", from, to, err)
		}
		for _, commit := range compared.Get("commits").ForEach {
			commits.add(commit)
		}
		commits.webURL = compared.Get("web_url").Str
		return commits, err
	}
	for commit, err := range c.Items(ctx, "repository.commit_list", project.With("ref_name", to)) {
		if len(commits.ids) == maxUntaggedCommits {
			err = errors.New("the history has no tag and is too long to take whole; give from")
		}
		if err != nil {
			return commits, err
		}
		commits.add(commit)
	}
	return commits, nil
}

// mergedWithin returns the merge requests that made the commits. With an error it returns those found before.
func mergedWithin(ctx context.Context, c *engine.Call, commits commitRange, labels []string) ([]notesEntry, error) {
	if len(commits.ids) == 0 {
		return nil, nil
	}
	// In order of creation, a merge request keeps its place when it is updated.
	args := c.Args.Pick("project_id").
		With("state", "merged").
		With("order_by", "created_at").
		With("sort", "asc").
		With("updated_after", commits.earliest.Add(-clockSkew).UTC())
	var entries []notesEntry
	for mr, err := range c.Items(ctx, "merge_request.list", args) {
		if err != nil {
			return entries, err
		}
		if !commits.ids[cmp.Or(mr.Get("merge_commit_sha").Str, mr.Get("squash_commit_sha").Str, mr.Get("sha").Str)] {
			continue
		}
		entries = append(entries, notesEntry{
			IID:      mr.Get("iid").Int(),
			Title:    strings.Clone(mr.Get("title").Str),
			Author:   strings.Clone(mr.Get("author.username").Str),
			WebURL:   strings.Clone(mr.Get("web_url").Str),
			group:    strings.Clone(groupOf(mr, labels)),
			mergedAt: mr.Get("merged_at").Time(),
		})
	}
	return entries, nil
}

// groupEntries orders the groups as the caller's labels are, or else by name, with the rest last.
func groupEntries(entries []notesEntry, labels []string) (groups []notesGroup) {
	rank := func(label string) int {
		if label == otherGroup {
			return len(labels)
		}
		return slices.Index(labels, label)
	}
	slices.SortStableFunc(entries, func(a, b notesEntry) int {
		return cmp.Or(rank(a.group)-rank(b.group), cmp.Compare(a.group, b.group), a.mergedAt.Compare(b.mergedAt))
	})
	for i, entry := range entries {
		if i == 0 || entry.group != entries[i-1].group {
			groups = append(groups, notesGroup{Label: entry.group})
		}
		last := &groups[len(groups)-1]
		last.MergeRequests = append(last.MergeRequests, entry)
	}
	return groups
}

// groupOf picks one label: the first of the caller's that applies, or else the merge request's type label or its first.
func groupOf(mr gjson.Result, wanted []string) string {
	var labels []string
	for _, label := range mr.Get("labels").Array() {
		labels = append(labels, cmp.Or(label.Get("name").Str, label.Str))
	}
	if len(wanted) == 0 && len(labels) > 0 {
		typed := slices.IndexFunc(labels, func(label string) bool { return strings.HasPrefix(label, typeLabelPrefix) })
		return labels[max(typed, 0)]
	}
	for _, group := range wanted {
		if slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, group) }) {
			return group
		}
	}
	return otherGroup
}
