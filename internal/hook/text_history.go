package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/lines"
	"github.com/gitlab-mcp/gitlab-mcp/internal/repofile"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

// GitLab has nothing like git log -S. So the text is counted in versions of the file, and where two
// counts differ, the commits between them are halved until the one that changed it is found.
const (
	firstVersions   = 48   // read at even distances; of a shorter history, all are read
	maxVersionsRead = 400  // in all
	maxHistory      = 5000 // commits
	maxVersionBytes = 8 << 20
	maxHistoryFiles = 5 // that a search of the code may name
	maxHistoryDepth = 8 // of merges and renames that are followed
	absentFile      = -1
)

// A textChange is a commit that changed how often the text occurs in a file.
type textChange struct {
	commit        gjson.Result
	path          string
	before, after int
}

// A textSearch follows one text through the history of a project's files.
type textSearch struct {
	call    *engine.Call
	matcher *lines.Matcher
	read    int // versions so far
}

// textHistory lists the commits that added or removed a text, newest first.
func textHistory(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("search") {
		return c.Send(ctx)
	}
	if c.Args.Bool("all") {
		return nil, errors.New("search follows one ref, so it does not go with all; give ref_name")
	}
	matcher, err := lines.NewMatcher(c.Args.String("search"))
	if err != nil {
		return nil, err
	}
	search := &textSearch{call: c, matcher: matcher}
	reply, err := pageOf(c, "changes", func() ([]gjson.Result, error) { return search.rows(ctx) })
	if err != nil {
		return nil, err
	}
	reply.View = catalog.TextChangeView
	return reply, nil
}

func (s *textSearch) rows(ctx context.Context) ([]gjson.Result, error) {
	c := s.call
	paths, err := s.paths(ctx)
	if err != nil {
		return nil, err
	}
	var changes []textChange
	for _, path := range paths {
		found, err := s.changesIn(ctx, c.Args.String("ref_name"), path, 0)
		if err != nil {
			return nil, err
		}
		changes = append(changes, found...)
	}
	author := strings.ToLower(c.Args.String("author"))
	changes = slices.DeleteFunc(changes, func(change textChange) bool {
		signature := change.commit.Get("author_name").Str + " <" + change.commit.Get("author_email").Str + ">"
		return !strings.Contains(strings.ToLower(signature), author)
	})
	slices.SortStableFunc(changes, func(a, b textChange) int {
		return b.commit.Get("committed_date").Time().Compare(a.commit.Get("committed_date").Time())
	})
	var commits []string
	for _, change := range changes {
		commits = append(commits, change.commit.Get("id").Str)
	}
	mergeRequests := mergeRequestsOf(ctx, c, commits)
	var rows []gjson.Result
	for i, change := range changes {
		facts := jsonobj.Object{}.With("path", change.path).With("change", "added").With("occurrences", change.after)
		if change.after < change.before {
			facts.Set("change", "removed")
		}
		iid := mergeRequests[commits[i]]
		if iid != 0 {
			facts.Set("merge_request_iid", iid)
		}
		rows = append(rows, changed(change.commit, facts))
	}
	return rows, nil
}

// paths returns the file that the caller named, or else those that hold the text now.
func (s *textSearch) paths(ctx context.Context) ([]string, error) {
	c := s.call
	if c.Args.Has("path") {
		return []string{c.Args.String("path")}, nil
	}
	args := c.Args.Pick("project_id").With("query", c.Args.String("search")).With("files_only", true)
	if c.Args.Has("ref_name") {
		args.Set("ref", c.Args.String("ref_name"))
	}
	files, err := c.Get(ctx, "search.code", args)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, path := range files.Get("#.path").Array() {
		paths = append(paths, path.Str)
	}
	switch {
	case len(paths) == 0:
		return nil, errors.New("no file holds this text now; give the path of one that did")
	case len(paths) > maxHistoryFiles:
		return nil, fmt.Errorf("%d files hold this text, such as %s; give the path of one",
			len(paths), strings.Join(paths[:maxHistoryFiles], ", "))
	}
	c.Notice("No path was given, so only the files that hold the text now were followed.")
	return paths, nil
}

// changesIn searches a ref or a range. Along first parents, each version of a file follows from the one before.
func (s *textSearch) changesIn(ctx context.Context, ref, path string, depth int) ([]textChange, error) {
	c := s.call
	args := c.Args.Pick("project_id", "until").With("path", path).With("first_parent", true)
	if depth == 0 {
		args = args.Merged(c.Args.Pick("since"))
	}
	if ref != "" {
		args.Set("ref_name", ref)
	}
	commits, more, err := collect(c.Items(ctx, "repository.commit_list", args), maxHistory)
	if err != nil || len(commits) == 0 && (depth > 0 || args.Has("since") || args.Has("until")) {
		return nil, err
	}
	if more {
		c.Warn("Only the last %d commits of %s were searched; until reaches those before.", maxHistory, path)
	}
	var versions []string
	for _, commit := range commits {
		versions = append(versions, commit.Get("id").Str)
	}
	if len(commits) > 0 {
		versions = append(versions, commits[len(commits)-1].Get("parent_ids.0").Str)
	}
	counts, err := s.bisect(ctx, path, versions)
	if err != nil {
		return nil, err
	}
	existed := slices.ContainsFunc(counts, func(count *int) bool { return count != nil && *count != absentFile })
	if depth == 0 && !existed {
		return nil, fmt.Errorf("no commit of this ref has a file %s; search needs a file's path, not a folder's",
			spelling.Quote(path))
	}
	var changes []textChange
	for i, commit := range commits {
		if counts[i] == nil || counts[i+1] == nil || *counts[i] == *counts[i+1] {
			continue
		}
		change := textChange{commit: commit, path: path, before: *counts[i+1], after: *counts[i]}
		found, err := s.trace(ctx, change, depth)
		if err != nil {
			return nil, err
		}
		changes = append(changes, found...)
	}
	return changes, nil
}

// bisect counts the text in enough versions to have both sides of each change. It leaves the others nil.
func (s *textSearch) bisect(ctx context.Context, path string, versions []string) ([]*int, error) {
	counts := make([]*int, len(versions))
	stride := max((len(versions)+firstVersions-1)/firstVersions, 1)
	var wanted []int
	for i := range versions {
		if i%stride == 0 || i == len(versions)-1 {
			wanted = append(wanted, i)
		}
	}
	if stride > 1 {
		s.call.Notice("%s has %d commits, and not every version was read: "+
			"text that came and went within %d of them can be missed. since and until narrow the search.",
			path, len(versions)-1, stride)
	}
	for len(wanted) > 0 {
		room := maxVersionsRead - s.read
		if len(wanted) > room {
			s.call.Warn("Incomplete: the text changed too often to find every commit. Narrow it with since and until.")
			wanted = wanted[:max(room, 0)]
		}
		s.read += len(wanted)
		outcomes := engine.Each(ctx, s.call, wanted, func(ctx context.Context, i int) (int, error) {
			return s.count(ctx, path, versions[i])
		})
		for _, outcome := range outcomes {
			if outcome.Err != nil {
				return nil, outcome.Err
			}
			counts[outcome.Target] = &outcome.Value
		}
		if len(wanted) > 0 {
			wanted = midpoints(counts)
		}
	}
	return counts, nil
}

// midpoints returns the middle of each run of unread versions whose two ends differ.
func midpoints(counts []*int) (middles []int) {
	previous := -1
	for i, count := range counts {
		if count == nil {
			continue
		}
		if previous >= 0 && i-previous > 1 && *counts[previous] != *count {
			middles = append(middles, (previous+i)/2)
		}
		previous = i
	}
	return middles
}

// count returns how often the file holds the text at a commit; "" is the time before the first.
func (s *textSearch) count(ctx context.Context, path, commit string) (int, error) {
	if commit == "" {
		return absentFile, nil
	}
	at := repofile.Place{Project: s.call.Args.String("project_id"), Path: path, Ref: commit}
	file, err := repofile.Stream(ctx, s.call, at)
	if repofile.IsMissing(err) {
		return absentFile, nil
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()
	data, err := file.Bytes(ctx, maxVersionBytes)
	if err != nil {
		return 0, err
	}
	text, convertedFrom, _ := transfer.Text(data)
	if convertedFrom != "" {
		data = []byte(text)
	}
	return s.matcher.Count(s.call.Masker().Bytes(data)), nil
}

// trace returns what is behind a change: the commits of a merged branch, those before a rename, or just itself.
func (s *textSearch) trace(ctx context.Context, change textChange, depth int) ([]textChange, error) {
	parents := change.commit.Get("parent_ids").Array()
	canFollow := depth < maxHistoryDepth && len(parents) > 0
	if canFollow && len(parents) > 1 {
		merged, err := s.changesIn(ctx, parents[0].Str+".."+parents[1].Str, change.path, depth+1)
		if err != nil || len(merged) > 0 {
			return merged, err
		}
	}
	var earlier []textChange
	if canFollow && change.before == absentFile {
		oldPath, err := s.renamedFrom(ctx, change)
		if err == nil && oldPath != "" {
			change.before, err = s.count(ctx, oldPath, parents[0].Str)
		}
		if err == nil && oldPath != "" {
			earlier, err = s.changesIn(ctx, parents[0].Str, oldPath, depth+1)
		}
		if err != nil {
			return nil, err
		}
	}
	change.before = max(change.before, 0)
	change.after = max(change.after, 0)
	if change.before == change.after {
		return earlier, nil
	}
	return append([]textChange{change}, earlier...), nil
}

// renamedFrom returns the path that the file had before the commit, or "" if the commit made it.
func (s *textSearch) renamedFrom(ctx context.Context, change textChange) (string, error) {
	args := s.call.Args.Pick("project_id").With("sha", change.commit.Get("id").Str)
	for file, err := range s.call.Items(ctx, "repository.stored_commit_diff", args) {
		if err != nil {
			return "", err
		}
		if file.Get("new_path").Str == change.path && file.Get("renamed_file").Bool() {
			return strings.Clone(file.Get("old_path").Str), nil
		}
	}
	return "", nil
}
