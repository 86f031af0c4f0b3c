package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

const maxAtOnce = 8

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

// together runs independent steps at once, under a bound.
func together(steps ...func()) {
	var group errgroup.Group
	group.SetLimit(maxAtOnce)
	for _, step := range steps {
		group.Go(func() (err error) {
			defer func() {
				if fault := recover(); fault != nil {
					err = fmt.Errorf("%v", fault)
				}
			}()
			step()
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err) // here the engine can recover it
	}
}

// A part is the outcome of one step.
type part struct {
	gjson.Result
	pages int // of a list that has more, if GitLab said
	more  bool
	err   error
}

func do(ctx context.Context, c *engine.Call, id string, args jsonobj.Object) part {
	reply, err := c.Do(ctx, id, args)
	if err != nil {
		return part{err: err}
	}
	p := part{Result: reply.JSON, more: reply.Paging != nil && reply.Paging.Next != nil}
	if p.more && reply.Paging.TotalPages != nil {
		p.pages = *reply.Paging.TotalPages
	}
	return p
}

// from returns the step that fills the part.
func (p *part) from(ctx context.Context, c *engine.Call, id string, args jsonobj.Object) func() {
	return func() { *p = do(ctx, c, id, args) }
}

// walk visits a list's items in order. Once it knows how many pages there are, it asks for several at a time.
func walk(ctx context.Context, c *engine.Call, id string, args jsonobj.Object, visit func(item gjson.Result)) error {
	const maxPages = 100
	args = args.With("per_page", 100)
	for next, last := 1, 1; next <= last; {
		if next > maxPages {
			return fmt.Errorf("only the first %d pages of %s were read", maxPages, id)
		}
		pages := make([]part, min(last-next+1, maxAtOnce))
		var steps []func()
		for i := range pages {
			steps, next = append(steps, pages[i].from(ctx, c, id, args.With("page", next))), next+1
		}
		together(steps...)
		for _, page := range pages {
			if page.err != nil {
				return page.err
			}
			if !page.IsArray() {
				return fmt.Errorf("%s did not answer with a list", id)
			}
			for _, item := range page.ForEach {
				visit(item)
			}
		}
		if final := pages[len(pages)-1]; final.more {
			last = max(next, final.pages)
		}
	}
	return nil
}

// noteGap names a part of the answer that could not be had.
func noteGap(c *engine.Call, what string, err error) {
	if err != nil {
		c.Notice("Incomplete: could not read %s: %v", what, err)
	}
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
