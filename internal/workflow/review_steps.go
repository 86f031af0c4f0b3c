package workflow

import (
	"cmp"
	"context"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/repofile"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// readList returns every item of a list. On an error it returns those that were read before it.
func readList(ctx context.Context, c *engine.Call, id string, args jsonobj.Object) ([]gjson.Result, error) {
	var items []gjson.Result
	for item, err := range c.Items(ctx, id, args) {
		if err != nil {
			return items, err
		}
		items = append(items, item)
	}
	return items, nil
}

func startList(ctx context.Context, c *engine.Call, id string, args jsonobj.Object) *engine.Task[[]gjson.Result] {
	return engine.Start(func() ([]gjson.Result, error) { return readList(ctx, c, id, args) })
}

func startGet(ctx context.Context, c *engine.Call, id string, args jsonobj.Object) *engine.Task[gjson.Result] {
	return engine.Start(func() (gjson.Result, error) { return c.Get(ctx, id, args) })
}

func readMergeRequest(ctx context.Context, c *engine.Call) (gjson.Result, error) {
	return c.Get(ctx, "merge_request.get", mergeRequestOf(c))
}

// forkID returns the project that has a merge request's source branch, or 0 if that is its own.
func forkID(mr gjson.Result) int64 {
	source := mr.Get("source_project_id").Int()
	if source == cmp.Or(mr.Get("project_id").Int(), mr.Get("target_project_id").Int()) {
		return 0
	}
	return source
}

// lostFork reports whether the project that had a merge request's source branch was deleted.
func lostFork(mr gjson.Result) bool { return mr.Get("source_project_id").Raw == "null" }

// projectPathOf returns the full path of a merge request's project, by which GraphQL finds it.
func projectPathOf(mr gjson.Result) string {
	return spelling.ProjectOf(mr.Get("references.full").Str)
}

// inGraphQL returns the arguments that name a merge request in a mutation.
func inGraphQL(ctx context.Context, c *engine.Call, mr gjson.Result) jsonobj.Object {
	path := projectPathOf(mr)
	if path == "" {
		project, _ := c.Get(ctx, "project.get", c.Args.Pick("project_id")) // or else the caller's name may do
		path = cmp.Or(project.Get("path_with_namespace").Str, c.Args.String("project_id"))
	}
	return jsonobj.Object{}.With("project_path", path).With("iid", mr.Get("iid").String())
}

func ownUsername(ctx context.Context, c *engine.Call) (string, error) {
	me := c.Profile(ctx)
	if me.Username == "" {
		return "", cmp.Or(me.Err, errors.New("GitLab did not say who you are"))
	}
	return me.Username, nil
}

// textsAt returns the texts at a path through a list, such as "reviewers.#.username".
func textsAt(value gjson.Result, path string) []string {
	var texts []string
	for _, item := range value.Get(path).Array() {
		texts = append(texts, item.String())
	}
	return texts
}

// idsOf returns the ids of a list of users.
func idsOf(users gjson.Result) []int64 {
	var ids []int64
	for _, user := range users.Array() {
		ids = append(ids, user.Get("id").Int())
	}
	return ids
}

// A fileAt is a file of the call's project at one commit.
type fileAt struct{ path, ref string }

func (f fileAt) args(c *engine.Call) jsonobj.Object {
	return c.Args.Pick("project_id").With("file_path", f.path).With("ref", f.ref)
}

// text reads the file as Git stores it, once for the whole call.
func (f fileAt) text(ctx context.Context, c *engine.Call) (string, error) {
	at := repofile.Place{Project: c.Args.String("project_id"), Path: f.path, Ref: f.ref}
	return engine.Once(c, "text of "+jsonobj.Encode(at), func() (string, error) {
		content, err := repofile.Stored(ctx, c, at)
		return string(content), err
	})
}
