package render

import (
	"slices"
	"strconv"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// Paging says where a list stands among GitLab's pages. A number that GitLab did not give is 0, or nil for a total.
type Paging struct {
	Page, PerPage, PrevPage int
	Total, TotalPages       *int
	Next                    jsonobj.Object // what fetches the following page; nil on the last
	Guessed                 bool           // GitLab did not say that there is a next page, but this one is full
	Cursor                  bool           // a GraphQL connection
	EndCursor               string         // of a connection
	Asked                   jsonobj.Object // what fetched this page
	Starts                  []PageStart    // of the pages joined in this list, if max_items followed any
}

// PageStart is the index of a page's first item, and what fetches that page.
type PageStart struct {
	Index int
	Args  jsonobj.Object
}

// resumeAt counts from the page that holds the position, so that going on never fetches earlier pages again.
func (pg *Paging) resumeAt(at Position) jsonobj.Object {
	var start PageStart
	if pg != nil {
		start.Args = pg.Asked
		for _, s := range pg.Starts {
			if s.Index <= at.First() {
				start = s
			}
		}
	}
	at = slices.Clone(at)
	at[0].index -= start.Index
	return start.Args.With("resume", at.String())
}

// pagination returns the fields that tell a model whether and how a list goes on.
func (p *page) pagination() (fields []node) {
	add := func(name, value string) { fields = append(fields, leaf(literal, value, 0).named(name)) }
	pg := p.Paging
	if pg == nil {
		pg = &Paging{}
	}
	if pg.Page > 0 {
		add("page", strconv.Itoa(pg.Page))
	}
	if pg.PerPage > 0 {
		add("per_page", strconv.Itoa(pg.PerPage))
	}
	if pg.Total != nil {
		add("total_items", strconv.Itoa(*pg.Total))
	}
	if pg.TotalPages != nil {
		add("total_pages", strconv.Itoa(*pg.TotalPages))
	}
	byNumber := p.next.Has("page") && !p.cut
	if pg.Page > 1 || pg.Page > 0 && p.next != nil {
		if byNumber || p.next == nil {
			add("next_page", strconv.Itoa(p.next.Int("page")))
		}
		add("prev_page", strconv.Itoa(pg.PrevPage))
	} else if byNumber { // GitLab did not number this page
		add("next_page", strconv.Itoa(p.next.Int("page")))
	}
	add("has_more", strconv.FormatBool(p.next != nil))
	if p.next != nil && (!byNumber || len(p.next) > 1) {
		add("next_params", string(p.next.JSON()))
	}
	return fields
}

// pageInfo gives no cursor for a list that was cut, since that cursor would skip the items left out.
func (p *page) pageInfo() []node {
	cursor := leaf(literal, "null", 0)
	if p.Paging.EndCursor != "" && !p.cut {
		cursor = leaf(word, p.Paging.EndCursor, 0)
	}
	return []node{
		leaf(literal, strconv.FormatBool(p.next != nil), 0).named("has_next_page"),
		cursor.named("end_cursor"),
	}
}
