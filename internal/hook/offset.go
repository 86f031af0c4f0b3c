package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// Where REST stands in for GraphQL, a caller still pages with first and after. The cursor counts items rather than
// pages, so that it stays right when first changes between two calls.

const (
	offsetCursor = "offset:" // GitLab's own cursors are base64
	defaultFirst = 20
)

// An offsetPage is the REST page that holds the items after a cursor.
type offsetPage struct{ offset, size int }

func offsetPageOf(args jsonobj.Object) (offsetPage, error) {
	after := cmp.Or(args.String("after"), offsetCursor+"0")
	digits, isOffset := strings.CutPrefix(after, offsetCursor)
	offset, err := strconv.ParseUint(digits, 10, 31)
	if !isOffset || err != nil {
		return offsetPage{}, errors.New(
			"after is not a cursor of this list: repeat the filters that gave it, or start again without it")
	}
	return offsetPage{offset: int(offset), size: cmp.Or(args.Int("first"), defaultFirst)}, nil
}

func (p offsetPage) number() int { return p.offset/p.size + 1 }

// withCursor drops the items before the cursor from the page, and gives it the cursor of the next.
func (p offsetPage) withCursor(page *engine.Reply) *engine.Reply {
	items := page.JSON.Array()
	paging := &render.Paging{Cursor: true}
	if page.Paging != nil && page.Paging.Next != nil {
		paging.EndCursor = fmt.Sprint(offsetCursor, p.number()*p.size)
		paging.Next = jsonobj.Object{}.With("after", paging.EndCursor)
	}
	rest := items[min(p.offset%p.size, len(items)):]
	return &engine.Reply{Status: page.Status, JSON: jsonobj.List(rest), Paging: paging}
}

func offsetPages(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	page, err := offsetPageOf(c.Args)
	if err != nil {
		return nil, err
	}
	c.Args.Set("page_number", page.number())
	c.Args.Set("first", page.size)
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	return page.withCursor(reply), nil
}
