package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

// An object is an answer in the making. The row's view picks from it, so whole API objects may go in.
type object map[string]any

func objectOf(found gjson.Result) object {
	o := object{}
	for key, value := range found.ForEach {
		o[key.Str] = raw(value)
	}
	return o
}

func raw(found gjson.Result) json.RawMessage {
	if !found.Exists() {
		return nil
	}
	return json.RawMessage(strings.Clone(found.Raw)) // or it would hold on to its whole page
}

// together runs independent steps at once.
func together(steps ...func()) {
	var tasks []*engine.Task[bool]
	for _, step := range steps {
		tasks = append(tasks, engine.Start(func() (bool, error) { step(); return true, nil }))
	}
	for _, task := range tasks {
		if _, err := task.Wait(); err != nil {
			panic(err) // here the engine can recover it
		}
	}
}

// A part is the outcome of one step.
type part struct {
	gjson.Result
	more bool
	err  error
}

func do(ctx context.Context, c *engine.Call, id string, args jsonobj.Object) part {
	reply, err := c.Do(ctx, id, args)
	if err != nil {
		return part{err: err}
	}
	return part{Result: reply.JSON, more: reply.Paging != nil && reply.Paging.Next != nil}
}

// from returns the step that fills the part.
func (p *part) from(ctx context.Context, c *engine.Call, id string, args jsonobj.Object) func() {
	return func() { *p = do(ctx, c, id, args) }
}

// walk visits a list's items in order.
func walk(ctx context.Context, c *engine.Call, id string, args jsonobj.Object, visit func(item gjson.Result)) error {
	for item, err := range c.Items(ctx, id, args) {
		if err != nil {
			return err
		}
		visit(item)
	}
	return nil
}

// refused reports whether a write failed, rather than being held back by safe mode.
func refused(err error) bool { return err != nil && !errors.Is(err, engine.ErrPreview) }

func mergeRequestOf(c *engine.Call) jsonobj.Object {
	return c.Args.Pick("project_id", "merge_request_iid")
}

// cost is about how many bytes a text takes in either form of a result.
func cost(text string) int {
	size := len(text)
	for _, escaped := range []string{"\n", "\r", "\t", `"`, `\`} {
		size += strings.Count(text, escaped)
	}
	return size + strings.Count(text, "\n")
}

// beginning cuts a text to about limit bytes, at the end of a line if there is one.
func beginning(text string, limit int) string {
	if cost(text) <= limit {
		return text
	}
	text = text[:max(0, limit)*len(text)/cost(text)]
	if end := strings.LastIndexByte(text, '\n'); end > len(text)/2 {
		text = text[:end+1]
	}
	return strings.ToValidUTF8(text, "") + "[cut]"
}

// excerpt is beginning for what may hold a secret, which must be masked while it is whole.
func excerpt(text string, limit int) string { return beginning(secret.MaskText(text), limit) }
