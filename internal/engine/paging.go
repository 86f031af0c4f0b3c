package engine

import (
	"context"
	"errors"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

const (
	fullPage = 100
	maxPages = 500 // ends a list that never does
)

// pagingOf reads a REST answer's paging headers. Of a Link it takes only the
// cursor, so no URL from an answer is ever requested.
func pagingOf(header http.Header, sent url.Values) *render.Paging {
	number := func(name string) int {
		n, _ := strconv.Atoi(header.Get(name))
		return n
	}
	pg := &render.Paging{Page: number("X-Page"), PerPage: number("X-Per-Page"), PrevPage: number("X-Prev-Page")}
	if header.Get("X-Total") != "" {
		pg.Total = new(number("X-Total"))
	}
	if header.Get("X-Total-Pages") != "" {
		pg.TotalPages = new(number("X-Total-Pages"))
	}
	link := nextLink(header)
	for _, name := range [...]string{"page_token", "cursor", "id_after", "id_before", "page"} {
		if value := link.Get(name); value != "" && value != sent.Get(name) && pg.Next == nil {
			if n, err := strconv.Atoi(value); err == nil && name != "page_token" && name != "cursor" {
				pg.Next = jsonobj.Object{}.With(name, n)
			} else {
				pg.Next = jsonobj.Object{}.With(name, value)
			}
		}
	}
	if next := number("X-Next-Page"); next > 0 && pg.Next == nil {
		pg.Next = jsonobj.Object{}.With("page", next)
	}
	return pg
}

func nextLink(header http.Header) url.Values {
	for _, links := range header["Link"] {
		for link := range strings.SplitSeq(links, "<") {
			if address, relation, _ := strings.Cut(link, ">"); strings.Contains(relation, `rel="next"`) {
				_, query, _ := strings.Cut(address, "?")
				values, _ := url.ParseQuery(query)
				return values
			}
		}
	}
	return nil
}

// Pages runs a list action as a step and yields each page in turn, so that none need be kept.
func (c *Call) Pages(ctx context.Context, id string, args jsonobj.Object) iter.Seq2[*Reply, error] {
	return func(yield func(*Reply, error) bool) {
		step, err := c.step(ctx, id, args)
		if err != nil {
			yield(nil, err)
			return
		}
		step.setPageSize(fullPage)
		step.pages(ctx)(yield)
	}
}

// setPageSize leaves the size alone where the caller's page number depends on it.
func (c *Call) setPageSize(size int) {
	for _, name := range [...]string{"per_page", "first"} {
		if c.Action.Params().Find(name) != nil && !c.Args.Has(name) && c.Args.Int("page") <= 1 {
			c.Args.Set(name, size)
			return
		}
	}
}

// pageArgs returns what says which page the call asks for. A result repeats
// them, so that it is right to go on from the first call and from the last alike.
func (c *Call) pageArgs() jsonobj.Object {
	return c.Args.Pick("page", "per_page", "page_token", "cursor", "id_after", "id_before", "first", "after")
}

func (c *Call) pages(ctx context.Context) iter.Seq2[*Reply, error] {
	return func(yield func(*Reply, error) bool) {
		args := c.Args
		for range maxPages {
			page := *c
			page.Args = maps.Clone(args) // hooks may change them
			reply, err := page.Send(ctx)
			if !yield(reply, err) || err != nil || reply.Paging == nil || reply.Paging.Next == nil {
				return
			}
			following := args.Merged(reply.Paging.Next)
			if maps.Equal(following, args) {
				break
			}
			args = following
		}
		c.Notice("The list of %s is incomplete: GitLab's pages did not come to an end.", c.Action.ID)
	}
}

// sendAll follows pages up to max_items. For a surface it stops once the
// result is full, since more could not be shown; a page that fails later costs only itself.
func (c *Call) sendAll(ctx context.Context) (*Reply, error) {
	wanted := c.Args.Int("max_items")
	if wanted == 0 || c.Action.Options().Find("max_items") == nil {
		return c.Send(ctx)
	}
	wanted += c.resume.First()
	c.setPageSize(min(wanted, fullPage))
	asked := c.pageArgs()
	var joined *Reply
	var items []gjson.Result
	var starts []render.PageStart
	count, bytes := 0, 0
	for reply, err := range c.pages(ctx) {
		if joined == nil && (err != nil || !reply.JSON.IsArray() || reply.Paging == nil) {
			return reply, err
		}
		if err == nil && !reply.JSON.IsArray() {
			err = errors.New("GitLab did not answer with a list")
		}
		if err != nil && (!c.top || ctx.Err() != nil) {
			return nil, err
		}
		if err != nil {
			c.Notice("The list is incomplete, because a later page failed: %v", err)
			break
		}
		if joined == nil {
			joined = &Reply{Status: reply.Status, Header: reply.Header, View: reply.View, Paging: new(*reply.Paging)}
			if c.top {
				joined.list = render.NewList(c.doc(reply))
			}
		}
		page := reply.JSON.Array()
		if count += len(page); c.top {
			bytes = joined.list.Add(reply.JSON)
		} else {
			items = append(items, page...)
		}
		c.Progress(float64(min(count, wanted)), float64(wanted), "items")
		if joined.Paging.Next, joined.Paging.EndCursor = nil, reply.Paging.EndCursor; reply.Paging.Next != nil {
			joined.Paging.Next = asked.Merged(reply.Paging.Next)
			starts = append(starts, render.PageStart{Index: count, Args: joined.Paging.Next})
		}
		if count >= wanted || bytes > c.Budget() {
			break
		}
	}
	joined.JSON, joined.Paging.Starts = jsonobj.List(items), starts
	return joined, nil
}
