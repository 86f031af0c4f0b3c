package workflow

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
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

// projectPathOf returns the full path of a merge request's project, by which GraphQL finds it.
func projectPathOf(mr gjson.Result) string {
	path, _, _ := strings.Cut(mr.Get("references.full").Str, "!")
	return path
}

// inGraphQL returns the arguments that name a merge request in a mutation.
func inGraphQL(mr gjson.Result) jsonobj.Object {
	return jsonobj.Object{}.With("project_path", projectPathOf(mr)).With("iid", mr.Get("iid").String())
}

func ownUsername(ctx context.Context, c *engine.Call) (string, error) {
	me := c.Profile(ctx)
	if me.Username == "" {
		return "", cmp.Or(me.Err, errors.New("GitLab did not say who you are"))
	}
	return me.Username, nil
}

func parsed(object jsonobj.Object) gjson.Result { return gjson.ParseBytes(object.JSON()) }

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
	args := f.args(c)
	return engine.Once(c, "text of "+string(args.JSON()), func() (string, error) {
		if err := c.Allowed(catalog.Get("repository.file_get")); err != nil {
			return "", err
		}
		file, err := c.Get(ctx, "mr_review.stored_file", args)
		if err != nil {
			return "", err
		}
		content, err := base64.StdEncoding.DecodeString(file.Get("content").Str)
		return string(content), err
	})
}
