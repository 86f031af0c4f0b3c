package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/patch"
)

const (
	maxRestoredFiles = 30        // of one answer; each costs up to four requests
	maxRestoredBytes = 1 << 20   // of either version of a file
	maxPatchBytes    = 200 << 10 // GitLab's default, past which it shows no patch anywhere
	maxDiffFiles     = 1000      // GitLab's default, past which it leaves files out
	withheldNamed    = 30
)

// arrangeDiffs counts each file's lines and keeps generated files from crowding out what people wrote.
func arrangeDiffs(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil || c.IsStep() || c.Options().Fields != nil || !reply.JSON.IsArray() {
		return reply, err
	}
	var written, generated []json.RawMessage
	var counts, skipped []string
	writtenBytes := 0
	for _, entry := range reply.JSON.Array() {
		file := changeOf(entry)
		shown := jsonobj.Of(entry)
		if file.Diff != "" {
			added, removed := file.Count()
			shown.Set("added", added)
			shown.Set("removed", removed)
			counts = append(counts, fmt.Sprintf("%q +%d -%d", file.NewPath, added, removed))
		}
		if !file.generated {
			written = append(written, shown.JSON())
			writtenBytes += len(file.Diff)
			continue
		}
		if len(file.Diff) > c.Budget()/generatedShare {
			delete(shown, "diff")
			skipped = append(skipped, strconv.Quote(file.NewPath))
		}
		generated = append(generated, shown.JSON())
	}
	if skipped != nil {
		c.Notice(`The patches of generated files are left out: %s. fields=["new_path","diff"] shows every patch.`,
			strings.Join(skipped, ", "))
	}
	likelyCut := writtenBytes > c.Budget()*3/4
	if likelyCut && c.Options().Resume == nil {
		c.Notice("This page's files: %s.", strings.Join(counts, ", "))
	}
	all := slices.Concat(written, generated)
	if len(all) > 0 {
		reply.JSON = engine.ReplyOf(all).JSON
	}
	return reply, nil
}

// withheldDiffs puts back the patches that GitLab's limits emptied, which would otherwise read as "no change".
// A file whose patch cannot be had gets "withheld": true. It serves every route that answers with diffs.
func withheldDiffs(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil || c.IsStep() && c.Args.Has("version_id") {
		return reply, err
	}
	list := reply.JSON
	if list.IsObject() {
		list = list.Get("diffs")
	}
	entries := list.Array()
	total, _ := strconv.Atoi(reply.Header.Get("X-Total"))
	overflows := reply.JSON.Get("compare_timeout").Bool() || strings.HasSuffix(reply.JSON.Get("real_size").Str, "+")
	if overflows || max(total, len(entries)) >= maxDiffFiles {
		c.Notice("Possibly incomplete: the change reaches GitLab's diff limits, past which files are missing " +
			"from every page.")
	}
	if !slices.ContainsFunc(entries, mayLackPatch) {
		return reply, nil
	}
	restorePatches(ctx, c, reply.JSON, entries)
	if reply.JSON.IsObject() {
		reply.JSON = jsonobj.Of(reply.JSON).With("diffs", jsonobj.List(entries)).Parsed()
	} else {
		reply.JSON = jsonobj.List(entries)
	}
	return reply, nil
}

// mayLackPatch reports whether an empty patch may stand for a change. GitLab says which do only from 18.4.
func mayLackPatch(entry gjson.Result) bool {
	if entry.Get("diff").Raw != `""` {
		return false
	}
	return !entry.Get("collapsed").Exists() || lacksPatch(entry)
}

// lacksPatch is for an entry with an empty patch: it is false where an empty file, a move or a new mode explains it.
func lacksPatch(entry gjson.Result) bool {
	if entry.Get("collapsed").Bool() || entry.Get("too_large").Bool() {
		return true
	}
	sameMode := entry.Get("a_mode").Str == entry.Get("b_mode").Str
	return !entry.Get("collapsed").Exists() && statusOfChange(entry) == "" && sameMode
}

func withPatch(entry gjson.Result, diff string) gjson.Result {
	return jsonobj.Of(entry).Without("collapsed").With("diff", diff).Parsed()
}

// restorePatches changes entries in place.
func restorePatches(ctx context.Context, c *engine.Call, answer gjson.Result, entries []gjson.Result) {
	source, sourceErr := diffSourceOf(ctx, c, answer)
	var certain, doubtful []int
	for i, entry := range entries {
		stored := source.patches[entry.Get("new_path").Str]
		switch {
		case !mayLackPatch(entry):
		case stored != "":
			entries[i] = withPatch(entry, stored)
		case lacksPatch(entry):
			certain = append(certain, i)
		default:
			doubtful = append(doubtful, i)
		}
	}
	missing := slices.Concat(certain, doubtful)
	rebuilds := map[int]*engine.Task[string]{}
	for _, i := range missing {
		entry := entries[i]
		if sourceErr == nil && len(rebuilds) < maxRestoredFiles && !entry.Get("too_large").Bool() {
			rebuilds[i] = engine.Start(func() (string, error) { return source.rebuild(ctx, c, entry) })
		}
	}
	var withheld, unknown []string
	for _, i := range missing {
		entry := entries[i]
		diff := ""
		err := errors.New("not tried")
		if rebuilds[i] != nil {
			diff, err = rebuilds[i].Wait()
		}
		switch {
		case err == nil:
			entries[i] = withPatch(entry, diff)
		case lacksPatch(entry) || errors.Is(err, errPatchTooLarge):
			entries[i] = jsonobj.Of(entry).With("withheld", true).Parsed()
			withheld = append(withheld, entry.Get("new_path").Str)
		default:
			unknown = append(unknown, entry.Get("new_path").Str)
		}
	}
	if withheld != nil && !c.IsStep() { // a workflow knows which of the files matter
		c.Warn("Incomplete: GitLab withheld the diff of %s as too large. repository.file_get reads a file at "+
			"either ref.", someNames(withheld))
	}
	if unknown != nil {
		c.Notice("Possibly incomplete: this GitLab does not say whether it withheld a patch of %s, which came "+
			"without one.", someNames(unknown))
	}
}

func someNames(paths []string) string {
	var names []string
	for _, path := range paths[:min(len(paths), withheldNamed)] {
		names = append(names, strconv.Quote(path))
	}
	if len(paths) > withheldNamed {
		names = append(names, fmt.Sprintf("%d more", len(paths)-withheldNamed))
	}
	return strings.Join(names, ", ")
}

// A diffSource is where the missing patches of an answer can be had.
type diffSource struct {
	base, head string            // the two commits
	patches    map[string]string // by new path, where another route has them whole
}

func diffSourceOf(ctx context.Context, c *engine.Call, answer gjson.Result) (diffSource, error) {
	project := c.Args.Pick("project_id")
	from := c.Args.String("from")
	to := c.Args.String("to")
	switch {
	case c.Args.Has("version_id"):
		return diffSource{base: answer.Get("base_commit_sha").Str, head: answer.Get("head_commit_sha").Str}, nil
	case c.Args.Has("merge_request_iid"):
		key := "patches of " + string(mergeRequestOf(c).JSON())
		return engine.Once(c, key, func() (diffSource, error) { return latestVersionSource(ctx, c) })
	case c.Args.Has("sha"):
		commit, err := c.Get(ctx, "repository.commit_get", c.Args.Pick("project_id", "sha"))
		return diffSource{base: commit.Get("parent_ids.0").Str, head: commit.Get("id").Str}, err
	case c.Args.Has("from_project_id"):
		return diffSource{}, errors.New("the two commits are in different projects")
	case c.Args.Bool("straight"):
		return diffSource{base: from, head: to}, nil
	}
	base, err := c.Get(ctx, "repository.merge_base", project.With("refs", []string{from, to}))
	return diffSource{base: base.Get("id").Str, head: to}, err
}

// latestVersionSource reads the one route that collapses nothing (lib/api/entities/merge_request_diff_full.rb).
func latestVersionSource(ctx context.Context, c *engine.Call) (diffSource, error) {
	versions, err := c.Get(ctx, "mr_review.diff_versions_list", mergeRequestOf(c).With("per_page", 1))
	if err != nil {
		return diffSource{}, err
	}
	latest := versions.Get("0")
	source := diffSource{
		base:    latest.Get("base_commit_sha").Str,
		head:    latest.Get("head_commit_sha").Str,
		patches: map[string]string{},
	}
	args := c.Args.Pick("project_id", "merge_request_iid", "unidiff").With("version_id", latest.Get("id").Int())
	whole, _ := c.Get(ctx, "mr_review.diff_version_get", args) // without it, the patches are rebuilt
	for _, entry := range whole.Get("diffs").ForEach {
		source.patches[entry.Get("new_path").Str] = entry.Get("diff").Str
	}
	return source, nil
}

var errPatchTooLarge = errors.New("the patch is too large")

// rebuild works a patch out from the two versions of its file. It is empty if they are the same.
func (s diffSource) rebuild(ctx context.Context, c *engine.Call, entry gjson.Result) (string, error) {
	files := [2]fileAt{{entry.Get("old_path").Str, s.base}, {entry.Get("new_path").Str, s.head}}
	absent := [2]bool{entry.Get("new_file").Bool(), entry.Get("deleted_file").Bool()}
	var facts [2]gjson.Result
	var texts [2]string
	var err error
	for side, file := range files {
		if absent[side] {
			continue
		}
		facts[side], err = c.Get(ctx, "repository.file_metadata", file.args(c))
		if err != nil {
			return "", err
		}
	}
	oldBlob := facts[0].Get("blob_id").Str
	if oldBlob != "" && oldBlob == facts[1].Get("blob_id").Str {
		return "", nil
	}
	if max(facts[0].Get("size").Int(), facts[1].Get("size").Int()) > maxRestoredBytes {
		return "", errPatchTooLarge
	}
	for side, file := range files {
		if absent[side] || facts[side].Get("size").String() == "0" {
			continue
		}
		texts[side], err = file.text(ctx, c)
		if err != nil {
			return "", err
		}
	}
	diff := patch.Between(texts[0], texts[1])
	if len(diff) >= maxPatchBytes {
		return "", errPatchTooLarge
	}
	return diff, nil
}
