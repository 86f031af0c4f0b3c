package demo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultPageSize = 20
	maxPageSize     = 100
	maxPage         = 1 << 20
	maxCounted      = 10_000 // longer lists have no total: lib/gitlab/pagination/offset_pagination.rb
)

// list serves a list that is worked out for each request.
func (g *GitLab) list(route string, items func(c *call) []object) {
	g.handle("GET "+route, func(c *call) any { return c.page(items(c)) })
}

// page filters and sorts items as the query asks, and cuts out one page.
func (c *call) page(items []object) []object {
	matches := c.sorted(c.filter(items))
	// lib/gitlab/pagination/gitaly_keyset_pager.rb: the first page of a search for refs has all the matches,
	// under the headers of all refs.
	isRefs := c.routeEndsWith("/repository/branches") || c.routeEndsWith("/repository/tags")
	if isRefs && c.param("search") != "" && c.params.num("page") <= 1 {
		c.cut(items)
		return matches
	}
	return c.cut(matches)
}

func (c *call) sorted(items []object) []object {
	by := c.param("order_by")
	direction := c.param("sort")
	if by == "" && direction != "asc" && direction != "desc" {
		return items
	}
	by = cmp.Or(by, "created_at")
	type keyed struct {
		item       object
		text       string
		number, id int
	}
	rows := each(items, func(item object) keyed {
		row := keyed{item: item, id: item.num("id")}
		if s, ok := item.get(by).(string); ok {
			row.text = s
		} else {
			row.number = item.num(by)
		}
		return row
	})
	slices.SortStableFunc(rows, func(a, b keyed) int {
		return cmp.Or(a.number-b.number, strings.Compare(a.text, b.text), a.id-b.id)
	})
	if direction != "asc" {
		slices.Reverse(rows)
	}
	return each(rows, func(row keyed) object { return row.item })
}

// cut returns the page that the query asks for, and sets the paging headers.
func (c *call) cut(items []object) []object {
	size := min(cmp.Or(max(c.params.num("per_page"), 0), defaultPageSize), maxPageSize)
	page := min(max(c.params.num("page"), 1), maxPage)
	last := max((len(items)+size-1)/size, 1)
	shown := items[min((page-1)*size, len(items)):min(page*size, len(items))]

	// lib/api/commits.rb cannot count, and promises another page after each full one.
	// lib/api/ci/jobs.rb does not count either.
	isCommits := c.routeEndsWith("/repository/commits")
	counted := len(items) <= maxCounted && !isCommits && !c.routeEndsWith(inProject+"/jobs")
	hasNext := page < last || isCommits && len(shown) == size

	c.header.Set("X-Page", strconv.Itoa(page))
	c.header.Set("X-Per-Page", strconv.Itoa(size))
	c.header.Set("X-Prev-Page", "")
	c.header.Set("X-Next-Page", "")
	var links []string
	if page > 1 {
		c.header.Set("X-Prev-Page", strconv.Itoa(page-1))
		links = append(links, c.pageLink("prev", page-1))
	}
	if hasNext {
		c.header.Set("X-Next-Page", strconv.Itoa(page+1))
		links = append(links, c.pageLink("next", page+1))
	}
	links = append(links, c.pageLink("first", 1))
	if counted {
		c.header.Set("X-Total", strconv.Itoa(len(items)))
		c.header.Set("X-Total-Pages", strconv.Itoa(last))
		links = append(links, c.pageLink("last", last))
	}
	c.header.Set("Link", strings.Join(links, ", "))
	return shown
}

func (c *call) pageLink(relation string, page int) string {
	query := c.request.URL.Query()
	query.Set("page", strconv.Itoa(page))
	return fmt.Sprintf("<%s%s?%s>; rel=%q", c.origin(), c.request.URL.EscapedPath(), query.Encode(), relation)
}

func (c *call) routeEndsWith(suffix string) bool { return strings.HasSuffix(c.request.Pattern, suffix) }
