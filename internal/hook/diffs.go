package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/patch"
)

// arrangeDiffs counts each file's lines and keeps generated files from crowding out what people wrote.
func arrangeDiffs(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil || c.IsStep() || c.Options().Fields != nil || !reply.JSON.IsArray() {
		return reply, err
	}
	var written, generated []json.RawMessage
	var counts, skipped []string
	size := 0
	for _, entry := range reply.JSON.Array() {
		file, path, diff := jsonobj.Of(entry), entry.Get("new_path").Str, entry.Get("diff").Str
		if diff != "" {
			added, removed := patch.File{Diff: diff}.Count()
			file, counts = file.With("added", added).
				With("removed", removed),
				append(
					counts,
					fmt.Sprintf("%q +%d -%d", path, added, removed),
				)
		}
		switch {
		case !entry.Get("generated_file").Bool() && !patch.LooksGenerated(path):
			written, size = append(written, file.JSON()), size+len(diff)
			continue
		case len(diff) > c.Budget()/16:
			delete(file, "diff")
			skipped = append(skipped, strconv.Quote(path))
		}
		generated = append(generated, file.JSON())
	}
	if skipped != nil {
		c.Notice(
			`The patches of generated files are left out: %s. fields=["new_path","diff"] shows every patch.`,
			strings.Join(skipped, ", "),
		)
	}
	if size > c.Budget()*3/4 && c.Options().Resume == nil {
		c.Notice("This page's files: %s.", strings.Join(counts, ", "))
	}
	if all := slices.Concat(written, generated); len(all) > 0 {
		reply.JSON = engine.ReplyOf(all).JSON
	}
	return reply, nil
}

// withheldDiffs says what GitLab's diff limits kept back, which would otherwise read as "no change".
func withheldDiffs(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	const (
		namesShown = 30
		fileLimit  = 1000 // GitLab's default
	)
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	diffs := reply.JSON
	if diffs.IsObject() {
		diffs = diffs.Get("diffs")
	}
	var withheld []string
	files := diffs.Array()
	for _, file := range files {
		if (file.Get("too_large").Bool() || file.Get("collapsed").Bool()) && file.Get("diff").Str == "" {
			withheld = append(withheld, strconv.Quote(file.Get("new_path").String()))
		}
	}
	if len(withheld) > namesShown {
		withheld = append(withheld[:namesShown], fmt.Sprintf("%d more", len(withheld)-namesShown))
	}
	if withheld != nil {
		c.Notice(
			"Incomplete: GitLab withheld the diff of %s as too large or collapsed. repository.file_get reads a file at either ref.",
			strings.Join(withheld, ", "),
		)
	}
	total, _ := strconv.Atoi(reply.Header.Get("X-Total"))
	if max(total, len(files)) >= fileLimit || reply.JSON.Get("compare_timeout").Bool() ||
		strings.HasSuffix(reply.JSON.Get("real_size").Str, "+") {
		c.Notice(
			"Possibly incomplete: the change reaches GitLab's diff limits, past which files are missing from every page.",
		)
	}
	return reply, nil
}
