package workflow

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/patch"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

type newCommit struct {
	ShortID string `json:"short_id"`
	Title   string `json:"title"`
	Author  string `json:"author"`
}

// namesLastReview takes last_review however it is spelled.
func namesLastReview(since string) bool {
	words := strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(since))
	return words == "lastreview" || words == "mylastreview"
}

// readDiffSince reads what changed after the commit that since_sha names.
func readDiffSince(ctx context.Context, c *engine.Call, files *changes, reads reviewReads) (reviewedDiff, error) {
	diff := reviewedDiff{files: files, since: files.SinceSHA}
	versions, versionsErr := readList(ctx, c, "mr_review.diff_versions_list", mergeRequestOf(c))
	mr, err := reads.mr.Wait()
	if err != nil {
		return diff, err
	}
	if namesLastReview(diff.since) {
		reviewed, err := lastReviewTime(ctx, c, reads.threads)
		if err = cmp.Or(err, versionsErr); err != nil {
			return diff, fmt.Errorf("your last review could not be found: %w", err)
		}
		if reviewed.IsZero() || len(versions) == 0 {
			c.Warn("You have not commented on this merge request or given a verdict, so this is its whole diff.")
			return readWholeDiff(ctx, c, files, reads)
		}
		diff.since = versionAt(versions, reviewed).Get("head_commit_sha").Str
	}
	head := mr.Get("sha").Str
	if diff.since == head {
		c.Notice("Nothing was pushed after since_sha.")
		return diff, nil
	}
	args := c.Args.Pick("project_id").With("from", diff.since).With("to", head).With("straight", true)
	comparison, err := c.Get(ctx, "repository.compare", args)
	if gitlab.StatusOf(err) == http.StatusNotFound {
		return diff, fmt.Errorf("since_sha %s is no commit of this project: give last_review, or a head_commit_sha "+
			"of mr_review.diff_versions_list. %w", spelling.Quote(diff.since), err)
	}
	if err != nil {
		return diff, err
	}
	own := ownChangesSince(ctx, c, versions, diff.since)
	for _, entry := range comparison.Get("diffs").ForEach {
		if own == nil || own.paths[entry.Get("new_path").Str] {
			files.add(entry)
		}
	}
	for _, commit := range comparison.Get("commits").ForEach {
		if own == nil || own.commits[commit.Get("id").Str] {
			next := newCommit{commit.Get("short_id").Str, commit.Get("title").Str, commit.Get("author_name").Str}
			diff.commits = append(diff.commits, next)
		}
	}
	earlier := len(diff.commits) - maxNewCommits
	if earlier > 0 {
		c.Notice("%d earlier new commits are left out: merge_request.commits has all.", earlier)
		diff.commits = diff.commits[earlier:]
	}
	c.Notice("Files are compared with since_sha, so removed lines have its numbers.")
	return diff, nil
}

// lastReviewTime returns when the caller last gave a verdict or started a thread, or the zero time.
// A reply does not show that its writer saw the latest push, so it counts only where there is nothing else.
func lastReviewTime(ctx context.Context, c *engine.Call, read *engine.Task[[]gjson.Result]) (time.Time, error) {
	me, err := ownUsername(ctx, c)
	if err != nil {
		return time.Time{}, err
	}
	threads, err := read.Wait()
	var reviewed, replied time.Time
	for _, thread := range threads {
		for i, note := range thread.Get("notes").Array() {
			system := note.Get("system").Bool()
			if note.Get("author.username").Str != me || system && verdictOf(note) == "" {
				continue
			}
			latest := &reviewed
			if i > 0 {
				latest = &replied
			}
			at := note.Get("created_at").Time()
			if at.After(*latest) {
				*latest = at
			}
		}
	}
	if reviewed.IsZero() {
		return replied, err
	}
	return reviewed, err
}

// The system notes by which GitLab records a verdict (app/services/system_notes/merge_requests_service.rb).
const (
	approvedNote         = "approved this merge request"
	unapprovedNote       = "unapproved this merge request"
	requestedChangesNote = "requested changes"
	reviewedNoteBody     = "left review comments"
)

func verdictOf(systemNote gjson.Result) string {
	body := systemNote.Get("body").Str
	if slices.Contains([]string{approvedNote, requestedChangesNote, reviewedNoteBody}, body) {
		return body
	}
	return ""
}

// versionAt returns the version that was the latest at a time. GitLab lists the newest first.
func versionAt(versions []gjson.Result, at time.Time) gjson.Result {
	for _, version := range versions {
		if !version.Get("created_at").Time().After(at) {
			return version
		}
	}
	return versions[len(versions)-1]
}

// ownChanges tells the merge request's work from what a rebase brought in from the target branch.
type ownChanges struct{ paths, commits map[string]bool }

// ownChangesSince returns nil where nothing came in from the target branch, or where that cannot be told.
func ownChangesSince(ctx context.Context, c *engine.Call, versions []gjson.Result, since string) *ownChanges {
	const unsure = "If the branch was rebased meanwhile, the target branch's changes are among these."
	i := slices.IndexFunc(versions, func(version gjson.Result) bool {
		return strings.HasPrefix(version.Get("head_commit_sha").Str, since)
	})
	if i < 0 {
		c.Notice(unsure)
		return nil
	}
	if versions[i].Get("base_commit_sha").Str == versions[0].Get("base_commit_sha").Str {
		return nil
	}
	start := func(version gjson.Result) *engine.Task[gjson.Result] {
		return startGet(ctx, c, "mr_review.diff_version_get", mergeRequestOf(c).With("version_id", version.Get("id")))
	}
	readBefore := start(versions[i])
	readNow := start(versions[0])
	before, beforeErr := readBefore.Wait()
	now, nowErr := readNow.Wait()
	if beforeErr != nil || nowErr != nil {
		c.Notice(unsure)
		return nil
	}
	own := &ownChanges{paths: map[string]bool{}, commits: map[string]bool{}}
	earlier := map[string]patch.File{}
	for _, entry := range before.Get("diffs").ForEach {
		file := changeOf(entry).File
		earlier[file.NewPath] = file
		own.paths[file.NewPath] = true
		own.paths[file.OldPath] = true
	}
	for _, entry := range now.Get("diffs").ForEach {
		file := changeOf(entry).File
		// Without lines to compare, as in a binary file, it counts as changed.
		own.paths[file.NewPath] = file.Edits() == nil || !patch.SameChange(earlier[file.NewPath], file)
	}
	for _, id := range textsAt(now, "commits.#.id") {
		own.commits[id] = true
	}
	c.Notice("The branch has taken in newer commits of its target. Files that only those changed are left out; " +
		"the others may show their lines too.")
	return own
}
