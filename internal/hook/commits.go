package hook

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/patch"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

func checkBase64(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if err := validContent(c.Args); err != nil {
		return nil, err
	}
	return c.Send(ctx)
}

// validContent refuses broken base64, of which GitLab would commit whatever it can decode.
func validContent(file jsonobj.Object) error {
	if file.String("encoding") != "base64" {
		return nil
	}
	_, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(file.String("content"), "=\r\n"))
	if err != nil {
		return fmt.Errorf("encoding is base64, but content is not: %w", err)
	}
	return nil
}

// commitActions keeps a commit from emptying a file by accident: GitLab takes
// an empty content on a move, or a missing one on an update, as the new content.
func commitActions(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var actions []json.RawMessage
	for i, item := range c.Args.Get("actions").Array() {
		action := jsonobj.Of(item)
		err := validContent(action)
		switch kind := action.String("action"); {
		case kind == "update" && !action.Has("content"):
			err = errors.New("an update needs the file's whole new content")
		case kind == "move" && !action.Has("previous_path"):
			err = errors.New("a move needs previous_path")
		case kind != "create" && kind != "update" && action.String("content") == "":
			delete(action, "content")
		}
		if err != nil {
			return nil, fmt.Errorf("actions[%d] (%s): %w", i, action.String("file_path"), err)
		}
		actions = append(actions, action.JSON())
	}
	if actions != nil {
		c.Args.Set("actions", actions)
	}
	return c.Send(ctx)
}

// knownRef fails where a list is empty only because its ref does not exist, which GitLab does not tell.
func knownRef(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil || !isEmptyList(c, reply) || !c.Args.Has("project_id") {
		return reply, err
	}
	refs := cmp.Or(c.Args.String("ref_name"), c.Args.String("ref"))
	for ref := range strings.SplitSeq(strings.Replace(refs, "...", "..", 1), "..") {
		if ref == "" {
			continue
		}
		_, err := c.Do(ctx, "repository.commit_get", c.Args.Pick("project_id").With("sha", ref).With("stats", false))
		refusal, refused := errors.AsType[*gitlab.Error](err)
		if refused && refusal.Status == http.StatusNotFound && strings.Contains(refusal.Message, "Commit") {
			return nil, fmt.Errorf("%s: the project has no branch, tag or commit %s; "+
				"branch.list and tag.list show its refs", c.Action.ID, spelling.Quote(ref))
		}
	}
	return reply, nil
}

// mostCommitsFirst turns GitLab's order, which starts with the fewest commits (lib/api/repositories.rb).
func mostCommitsFirst(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("sort") && cmp.Or(c.Args.String("order_by"), "commits") == "commits" {
		c.Args.Set("order_by", "commits")
		c.Args.Set("sort", "desc")
	}
	return c.Send(ctx)
}

// archiveRef says in the ref itself whether it is a branch or a tag, where GitLab would ignore ref_type.
func archiveRef(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("ref_type") || c.Profile(ctx).AtLeast("19.4") {
		return c.Send(ctx)
	}
	ref := c.Args.String("sha")
	if ref != "" && !strings.HasPrefix(ref, "refs/") {
		c.Args.Set("sha", "refs/"+c.Args.String("ref_type")+"/"+ref)
	}
	delete(c.Args, "ref_type")
	return c.Send(ctx)
}

type comparedFile struct {
	Path    string `json:"path"`
	Added   *int   `json:"added,omitempty"`
	Removed *int   `json:"removed,omitempty"`
}

// compareOverview counts a comparison, and names its files first if commits and patches may not all fit.
func compareOverview(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	const rowSize = 250 // about what a commit, or a patch's heading, takes in a result
	reply, err := c.Send(ctx)
	if err != nil || c.IsStep() || !reply.JSON.IsObject() {
		return reply, err
	}
	commits := int(reply.JSON.Get("commits.#").Int())
	size := commits * rowSize
	var files []comparedFile
	for _, entry := range reply.JSON.Get("diffs").ForEach {
		file := comparedFile{Path: entry.Get("new_path").Str}
		diff := entry.Get("diff").Str
		if diff != "" {
			added, removed := patch.File{Diff: diff}.Count()
			file.Added = &added
			file.Removed = &removed
		}
		files = append(files, file)
		size += rowSize + len(diff)
	}
	overview := jsonobj.Object{}.With("commits_count", commits).With("files_count", len(files))
	if size > c.Budget()/2 {
		overview.Set("files", files)
	}
	reply.JSON = changed(reply.JSON, overview)
	return reply, nil
}
