package workflow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/patch"
)

const maxConflictPatchBytes = 2000 // of each side of one file

type conflictsResult struct {
	IID          int64             `json:"iid"`
	HasConflicts *bool             `json:"has_conflicts"` // nil where neither GitLab nor the diffs can tell
	SourceBranch string            `json:"source_branch"`
	TargetBranch string            `json:"target_branch"`
	WebURL       string            `json:"web_url"`
	Files        []conflictingFile `json:"files"`
}

type conflictingFile struct {
	Path     string `json:"path"`
	Conflict string `json:"conflict"`
	Lines    string `json:"lines"` // in the source branch's file
	Source   string `json:"source,omitempty"`
	Target   string `json:"target,omitempty"`
}

// conflicts compares what each branch did after their merge base. GitLab's API says only whether there is a conflict.
func conflicts(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	mr, err := readMergeRequest(ctx, c)
	if err != nil {
		return nil, err
	}
	result := conflictsResult{
		IID:          mr.Get("iid").Int(),
		HasConflicts: new(false),
		SourceBranch: mr.Get("source_branch").Str,
		TargetBranch: mr.Get("target_branch").Str,
		WebURL:       mr.Get("web_url").Str,
	}
	flagged := mr.Get("has_conflicts").Bool()
	checked := mr.Get("merge_status").Str == "can_be_merged" || mr.Get("detailed_merge_status").Str == "mergeable"
	switch {
	case mr.Get("state").Str == "merged":
		c.Notice("It is merged.")
		return engine.ReplyOf(result), nil
	case hasNoCommits(mr):
		c.Notice("It has no commits to merge, or its source branch is gone.")
		return engine.ReplyOf(result), nil
	case !flagged && checked:
		return engine.ReplyOf(result), nil
	case mr.Get("diff_refs.base_sha").Str == "":
		return nil, errors.New("GitLab is still preparing the diff; try again shortly")
	}
	both, err := compareBranches(ctx, c, mr)
	switch {
	case err != nil && !flagged:
		return nil, err
	case err != nil:
		c.Gap("which files conflict", err)
		result.HasConflicts = new(true)
	case len(both.certain) > 0:
		result.Files = slices.Concat(both.certain, both.undecided)
		result.HasConflicts = new(true)
	case flagged:
		c.Notice("GitLab reports a conflict, but no changed lines overlap. These are the files that both branches " +
			"changed; only a local merge can say more.")
		result.Files = slices.Concat(both.undecided, both.apart)
		result.HasConflicts = new(true)
	case len(both.undecided) > 0:
		c.Notice("GitLab has not finished checking, and the patches of these files cannot be compared.")
		result.Files = both.undecided
		result.HasConflicts = nil
	}
	fitConflicts(c, result.Files)
	return engine.ReplyOf(result), nil
}

// changedOnBothSides holds the files that both branches changed.
type changedOnBothSides struct {
	certain   []conflictingFile
	undecided []conflictingFile // their patches cannot be compared
	apart     []conflictingFile // their changes do not touch
}

func compareBranches(ctx context.Context, c *engine.Call, mr gjson.Result) (changedOnBothSides, error) {
	var both changedOnBothSides
	args := c.Args.Pick("project_id").
		With("from", mr.Get("diff_refs.base_sha").Str).
		With("to", mr.Get("target_branch").Str).
		With("straight", true)
	readTarget := startGet(ctx, c, "repository.compare", args)
	own, ownErr := readList(ctx, c, "mr_review.changes_get", mergeRequestOf(c))
	target, err := readTarget.Wait()
	if err = cmp.Or(ownErr, err); err != nil {
		return both, err
	}
	theirs := map[string]change{}
	for _, entry := range target.Get("diffs").ForEach {
		file := changeOf(entry)
		theirs[file.OldPath] = file
	}
	for _, entry := range own {
		ours := changeOf(entry)
		other, changed := theirs[ours.OldPath]
		if !changed {
			continue
		}
		file := conflictingFile{Path: ours.NewPath}
		spans := patch.Conflicts(ours.File, other.File)
		file.Conflict = conflictOf(ours, other, spans)
		switch {
		case file.Conflict != "":
			file.describe(ours, other, spans)
			both.certain = append(both.certain, file)
		case ours.status == "deleted" && other.status == "deleted":
		case hidesLines(ours) || hidesLines(other):
			file.Conflict = "possible: both changed it, and it is binary or too large to compare"
			both.undecided = append(both.undecided, file)
		default:
			file.Conflict = "possible: both changed it"
			both.apart = append(both.apart, file)
		}
	}
	return both, nil
}

func hidesLines(f change) bool { return f.withheld || f.Diff != "" && f.Edits() == nil }

// conflictOf says how two changes to one file conflict, or nothing.
func conflictOf(ours, theirs change, spans []patch.Span) string {
	switch {
	case ours.status == "deleted" && theirs.status == "deleted":
		return ""
	case ours.status == "deleted":
		return "deleted in the source, changed in the target"
	case theirs.status == "deleted":
		return "changed in the source, deleted in the target"
	case ours.status == "renamed" && theirs.status == "renamed" && ours.NewPath != theirs.NewPath:
		return "the target renamed it to " + theirs.NewPath
	case len(spans) == 0:
		return ""
	case ours.status == "new":
		return "both added it"
	}
	return "both changed the same lines"
}

// describe adds each side's lines, where both still have the file.
func (f *conflictingFile) describe(ours, theirs change, spans []patch.Span) {
	if ours.status == "deleted" || theirs.status == "deleted" {
		return
	}
	var lines []string
	for _, span := range spans {
		lines = append(lines, span.String())
	}
	f.Lines = beginning(strings.Join(lines, ", "), maxCodeBytes)
	f.Source = beginning(ours.HunksAt(spans), maxConflictPatchBytes)
	f.Target = beginning(theirs.HunksAt(patch.Conflicts(theirs.File, ours.File)), maxConflictPatchBytes)
}

// fitConflicts drops patches, from the last file up, until every file can be named.
func fitConflicts(c *engine.Call, files []conflictingFile) {
	size := reviewOverhead
	for _, f := range files {
		size += fileOverhead + len(f.Path) + len(f.Lines) + cost(f.Source) + cost(f.Target)
	}
	for i := len(files) - 1; i >= 0 && size > c.Budget(); i-- {
		size -= cost(files[i].Source) + cost(files[i].Target)
		files[i].Source = ""
		files[i].Target = ""
		c.Notice("The last patches are left out: merge_request.review_context with paths has the source's.")
	}
}
