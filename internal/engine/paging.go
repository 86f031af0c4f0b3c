package engine

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// GitLab's page sizes.
const (
	defaultPageSize = 20
	maxPageSize     = 100
)

// pagingOf reads a REST answer's paging headers. Of a Link it takes only the
// cursor, so no URL from an answer is ever requested.
func (s *step) pagingOf(reply *Reply, sent url.Values) *render.Paging {
	header := reply.Header
	number := func(name string) int {
		n, _ := strconv.Atoi(header.Get(name))
		return n
	}
	paging := &render.Paging{Page: number("X-Page"), PerPage: number("X-Per-Page"), PrevPage: number("X-Prev-Page")}
	if header.Get("X-Total") != "" {
		paging.Total = new(number("X-Total"))
	}
	if header.Get("X-Total-Pages") != "" {
		paging.TotalPages = new(number("X-Total-Pages"))
	}
	paging.Next = cursorOf(nextLink(header), sent)
	silent := paging.Page == 0 && paging.Total == nil && header["Link"] == nil && header["X-Next-Page"] == nil
	switch {
	case paging.Next != nil:
	case number("X-Next-Page") > 0:
		paging.Next = jsonobj.Object{}.With("page", number("X-Next-Page"))
	case silent && s.isFullPage(reply.JSON, sent):
		// Some versions and proxies send no paging headers, so only a page that is not full proves the end.
		paging.Next = jsonobj.Object{}.With("page", max(s.Args.Int("page"), 1)+1)
		paging.Guessed = true
	}
	return paging
}

func (s *step) isFullPage(page gjson.Result, sent url.Values) bool {
	if !page.IsArray() || s.Action.Params().Find("page") == nil || sent.Get("pagination") == "keyset" {
		return false
	}
	return int(page.Get("#").Int()) == cmp.Or(s.Args.Int("per_page"), defaultPageSize)
}

// cursorOf returns the argument by which the next page's query differs from this one's.
func cursorOf(next, sent url.Values) jsonobj.Object {
	for _, name := range [...]string{"page_token", "cursor", "id_after", "id_before", "page"} {
		value := next.Get(name)
		if value == "" || value == sent.Get(name) {
			continue
		}
		number, err := strconv.Atoi(value)
		if err != nil || name == "page_token" || name == "cursor" {
			return jsonobj.Object{}.With(name, value)
		}
		return jsonobj.Object{}.With(name, number)
	}
	return nil
}

func nextLink(header http.Header) url.Values {
	for _, links := range header["Link"] {
		for link := range strings.SplitSeq(links, "<") {
			address, relation, _ := strings.Cut(link, ">")
			if strings.Contains(relation, `rel="next"`) {
				_, query, _ := strings.Cut(address, "?")
				values, _ := url.ParseQuery(query)
				return values
			}
		}
	}
	return nil
}

// pageArgs returns the arguments that say which page a call asks for. A result repeats
// them, so that it is right to go on from the first call and from the last alike.
func pageArgs(args jsonobj.Object) jsonobj.Object {
	return args.Pick("page", "per_page", "page_token", "cursor", "id_after", "id_before", "first", "after")
}

// sizeParam returns the parameter that sets the page size, or "" if the action has no pages.
func (s *step) sizeParam() string {
	for _, name := range [...]string{"per_page", "first"} {
		if s.Action.Params().Find(name) != nil {
			return name
		}
	}
	return ""
}

// limitPageSize holds a page to the size that the row says every version serves.
func (s *step) limitPageSize() {
	limit := s.Action.PageSize
	if limit > 0 && s.Args.Int(s.sizeParam()) > limit {
		s.Args.Set(s.sizeParam(), limit)
	}
}

// joinPages follows a surface's list up to max_items. It stops once the result is full, since more
// could not be shown; a page that fails later costs only itself.
func (s *step) joinPages(ctx context.Context) (*Reply, error) {
	wanted := s.options.MaxItems + s.options.Resume.First()
	pages := s.list(wanted)
	var joined *Reply
	count := 0
	for page, err := range pages.all(ctx) {
		if joined == nil && (err != nil || !page.JSON.IsArray()) {
			return page.Reply, err
		}
		if err != nil {
			s.warn("The list is incomplete: %v", err)
			break
		}
		paging := cmp.Or(page.Paging, &render.Paging{})
		if joined == nil {
			joined = &Reply{Status: page.Status, View: page.View, NextSteps: page.NextSteps, Paging: new(*paging)}
			joined.Paging.Asked = pageArgs(page.args)
			joined.list = render.NewList(s.source(page.Reply))
		}
		joined.Paging.Starts = append(joined.Paging.Starts, render.PageStart{Index: count, Args: pageArgs(page.args)})
		joined.Paging.EndCursor = paging.EndCursor
		joined.Paging.Next = nil
		if paging.Next != nil && !page.reread {
			joined.Paging.Next = pageArgs(page.args).Merged(paging.Next)
		}
		count += len(page.items)
		bytes := joined.list.Add(page.items)
		s.progress(float64(min(count, wanted)), float64(wanted), "items")
		if count >= wanted || bytes > s.budget() {
			break
		}
		pages.expect((s.budget()-bytes)*count/max(bytes, 1) + count + 1)
	}
	if pages.ended {
		joined.Paging.Next = nil
	}
	return joined, nil
}
