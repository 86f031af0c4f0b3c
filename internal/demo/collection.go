package demo

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
)

// collection describes a table of objects with the usual five routes.
type collection struct {
	noun        string
	keys        string // the fields that address an item; "id" if empty
	unique      string // the field that no two items share
	required    string
	fields      string // JSON: what callers may write, with the defaults
	newestFirst bool
	inherited   bool                       // all that is listed can be read singly too
	created     func(c *call, item object) // adds the other fields of a new item
	saved       func(c *call, item object) // follows every create and update
	listed      func(c *call) []object     // replaces the table as the source of the list
}

// collect serves a collection on each route. Its table is named after the route's last word.
func (g *GitLab) collect(k collection, routes ...string) {
	for _, route := range routes {
		table := "." + path.Base(route)
		item := func(c *call) object {
			return must(c.visible(c.owner.list(table)), cmp.Or(k.keys, "id"), c.path("key"), k.noun)
		}
		g.handle("GET "+route, func(c *call) any {
			switch {
			case k.listed != nil:
				return c.page(k.listed(c))
			case k.newestFirst:
				return c.page(reversed(c.owner.list(table)))
			}
			return c.page(c.owner.list(table))
		})
		g.handle("POST "+route, func(c *call) any { return k.create(c, table) })
		g.handle("GET "+route+"/{key}", func(c *call) any {
			if k.inherited {
				return must(k.listed(c), k.keys, c.path("key"), k.noun)
			}
			return item(c)
		})
		g.handle("PUT "+route+"/{key}", func(c *call) any { return k.update(c, item(c)) })
		g.handle("DELETE "+route+"/{key}", func(c *call) any {
			c.owner.remove(table, "id", item(c).str("id"))
			return nil
		})
	}
}

func (k collection) create(c *call, table string) object {
	c.require(k.required)
	item := parse(k.fields)
	k.write(c, item)
	item.set(object{"id": c.nextID(k.noun), "created_at": c.timestamp()})
	if !c.seeded && c.params.has("id") {
		item["id"], c.lastID[k.noun] = c.params.num("id"), c.params.num("id")
	}
	if k.created != nil {
		k.created(c, item)
	}
	if k.unique != "" && find(c.owner.list(table), k.unique, item.str(k.unique)) != nil {
		panic(refuse(http.StatusConflict, k.noun+" already exists"))
	}
	if k.saved != nil {
		k.saved(c, item)
	}
	return c.owner.add(table, item)
}

func (k collection) update(c *call, item object) object {
	before := maps.Clone(item)
	defer func() { item.set(before) }() // undoes an update that is refused midway
	k.write(c, item)
	if k.saved != nil {
		k.saved(c, item)
	}
	before = nil
	return item
}

func (k collection) write(c *call, item object) {
	for name := range parse(k.fields) {
		if c.params.has(name) {
			item[name] = c.params[name]
		}
	}
	item["updated_at"] = c.timestamp()
}

// list serves a list that is worked out for each request.
func (g *GitLab) list(route string, items func(c *call) []object) {
	g.handle("GET "+route, func(c *call) any { return c.page(items(c)) })
}

// filter keeps the items that pass the query's filters.
func (c *call) filter(items []object) []object {
	return where(c.visible(items), func(o object) bool {
		for name := range c.params {
			filter, negated := strings.CutPrefix(name, "not[")
			if c.matches(o, strings.TrimSuffix(filter, "]"), c.params.strs(name)) == negated {
				return false
			}
		}
		return true
	})
}

// page filters and sorts items as the query asks, and cuts out one page.
func (c *call) page(items []object) []object {
	items = c.filter(items)
	if by, order := c.param("order_by"), c.param("sort"); by != "" || order == "asc" || order == "desc" {
		by = cmp.Or(by, "created_at")
		slices.SortStableFunc(items, func(a, b object) int {
			return cmp.Or(a.num(by)-b.num(by), strings.Compare(a.str(by), b.str(by)), a.num("id")-b.num("id"))
		})
		if order != "asc" {
			slices.Reverse(items)
		}
	}
	return c.cut(items)
}

// cut returns the page that the query asks for, and sets the paging headers.
func (c *call) cut(items []object) []object {
	size := min(cmp.Or(max(c.params.num("per_page"), 0), 20), 100)
	last := max((len(items)+size-1)/size, 1)
	page := min(max(c.params.num("page"), 1), 1<<20)
	for name, n := range map[string]int{"X-Page": page, "X-Per-Page": size, "X-Total": len(items), "X-Total-Pages": last} {
		c.header.Set(name, strconv.Itoa(n))
	}
	var links []string
	for i, rel := range []string{"prev", "next", "first", "last"} {
		to := []int{page - 1, page + 1, 1, last}[i]
		if to < 1 || to > last {
			to = 0
		} else {
			query := c.request.URL.Query()
			query.Set("page", strconv.Itoa(to))
			links = append(
				links,
				fmt.Sprintf("<%s%s?%s>; rel=%q", URL, c.request.URL.EscapedPath(), query.Encode(), rel),
			)
		}
		if i < 2 {
			c.header.Set("X-"+rel+"-Page", text(orNull(to)))
		}
	}
	c.header.Set("Link", strings.Join(links, ", "))
	return items[min((page-1)*size, len(items)):min(page*size, len(items))]
}

// matches applies one filter. A parameter that is no filter on such objects lets all pass.
func (c *call) matches(o object, name string, values []string) bool {
	if len(values) == 0 {
		return true
	}
	value := values[0]
	field, attribute, _ := strings.Cut(name, "_")
	switch name {
	case "search", "query":
		return mentions(o, strings.Join(values, ","))
	case "labels":
		return includes(o.strs("labels"), values)
	case "milestone":
		return includes(
			where([]string{o.obj("milestone").str("title")}, func(s string) bool { return s != "" }),
			values,
		)
	case "iids":
		return slices.Contains(values, o.str("iid"))
	case "author_id", "author_username":
		return o.obj(field).str(attribute) == value
	case "assignee_id", "assignee_username", "reviewer_id", "reviewer_username":
		return includes(each(o.list(field+"s"), func(u object) string { return u.str(attribute) }), values)
	case "created_after", "updated_after", "merged_after", "deployed_after":
		return o.str(field+"_at") >= value
	case "created_before", "updated_before", "merged_before":
		return o.str(field+"_at") != "" && o.str(field+"_at") <= value
	case "since", "after":
		return o.str("created_at") >= value
	case "until", "before":
		return o.str("created_at") <= value
	case "wip", "draft":
		return o.is("draft") == (value == "yes" || value == "true")
	case "top_level_only":
		return value != "true" || o.get("parent_id") == nil
	case "scope":
		return c.inScope(o, values)
	case "state", "status", "ref", "sha", "source", "source_branch", "target_branch", "visibility",
		"name", "title", "username", "confidential", "archived", "issue_type", "project_id":
		return !o.has(name) || value == "all" || strings.EqualFold(o.str(name), strings.Join(values, ","))
	}
	return true
}

func (c *call) inScope(o object, scopes []string) bool {
	me := []string{c.actor.str("id")}
	switch strings.ReplaceAll(scopes[0], "-", "_") {
	case "all", "branches", "finished":
		return true
	case "created_by_me":
		return c.matches(o, "author_id", me)
	case "assigned_to_me":
		return c.matches(o, "assignee_id", me)
	case "reviews_for_me":
		return c.matches(o, "reviewer_id", me)
	}
	return slices.Contains(scopes, o.str("status"))
}

// includes reports whether have holds all of want, which may also be None or Any.
func includes(have, want []string) bool {
	switch strings.ToLower(want[0]) {
	case "none":
		return len(have) == 0
	case "any":
		return len(have) > 0
	}
	return !slices.ContainsFunc(want, func(w string) bool { return !slices.Contains(have, w) })
}

// mentions reports whether the object's names and texts hold every word of a search.
func mentions(o object, search string) bool {
	fields := strings.Fields("title name path path_with_namespace username description body message")
	all := strings.ToLower(strings.Join(each(fields, o.str), "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(search)), func(word string) bool {
		return !strings.Contains(all, strings.Trim(word, `^$"`))
	})
}
