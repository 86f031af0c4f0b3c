package demo

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"strings"
)

// collection describes a table of objects with the usual five routes.
type collection struct {
	noun        string
	keys        string // the fields that address an item; "id" if empty
	unique      string // the field that no two items share
	required    string
	fields      string // JSON: what callers may write, with the defaults
	lacks       string // those of id, created_at and updated_at that GitLab's entity does not have
	newestFirst bool
	inherited   bool // all that is listed can be read singly too

	created func(c *call, item object)        // adds the other fields of a new item
	saved   func(c *call, item object)        // follows every create and update
	deleted func(c *call, item object) any    // follows a removal, and returns the answer
	listed  func(c *call) []object            // replaces the table as the source of the list
	inList  func(c *call, item object) object // the smaller entity that a list shows
	inRead  func(c *call, item object) object // the larger entity that a single read shows
}

// collect serves a collection on each route. Its table is named after the route's last word.
func (g *GitLab) collect(k collection, routes ...string) {
	for _, route := range routes {
		table := "." + path.Base(route)
		g.handle("GET "+route, func(c *call) any { return k.list(c, table) })
		g.handle("POST "+route, func(c *call) any { return k.create(c, table) })
		g.handle("GET "+route+"/{key}", func(c *call) any { return k.get(c, table) })
		g.handle("PUT "+route+"/{key}", func(c *call) any { return k.update(c, k.item(c, table)) })
		g.handle("DELETE "+route+"/{key}", func(c *call) any { return k.delete(c, table) })
	}
}

// item returns the one that the route names.
func (k collection) item(c *call, table string) object {
	return must(c.visible(c.owner.list(table)), cmp.Or(k.keys, "id"), c.path("key"), k.noun)
}

func (k collection) get(c *call, table string) object {
	if k.inherited {
		return must(k.listed(c), k.keys, c.path("key"), k.noun)
	}
	if k.inRead != nil {
		return k.inRead(c, k.item(c, table))
	}
	return k.item(c, table)
}

func (k collection) list(c *call, table string) []object {
	items := c.owner.list(table)
	switch {
	case k.listed != nil:
		items = k.listed(c)
	case k.newestFirst:
		items = reversed(items)
	}
	items = c.page(items)
	if k.inList == nil {
		return items
	}
	return each(items, func(item object) object { return k.inList(c, item) })
}

func (k collection) create(c *call, table string) object {
	c.require(k.required)
	item := parse(k.fields)
	k.write(c, item)
	item.set(object{"id": c.nextID(k.noun), "created_at": c.timestamp()})
	if !c.seeded && c.params.has("id") { // the history chooses some ids
		item["id"] = c.params.num("id")
		c.lastID[k.noun] = c.params.num("id")
	}
	if k.created != nil {
		k.created(c, item)
	}
	if k.unique != "" && find(c.owner.list(table), k.unique, item.str(k.unique)) != nil {
		panic(refuse(http.StatusConflict, k.noun+" already exists"))
	}
	k.save(c, item)
	return c.owner.add(table, item)
}

func (k collection) update(c *call, item object) object {
	before := maps.Clone(item)
	defer func() { item.set(before) }() // undoes an update that is refused midway
	k.write(c, item)
	k.save(c, item)
	before = nil
	return item
}

func (k collection) delete(c *call, table string) any {
	item := k.item(c, table)
	c.owner.drop(table, item)
	if k.deleted == nil {
		return nil
	}
	return k.deleted(c, item)
}

// write takes the parameters that are fields. Like GitLab, it ignores the others without a word.
func (k collection) write(c *call, item object) {
	for name := range parse(k.fields) {
		if c.params.has(name) {
			item[name] = c.params[name]
		}
	}
	item["updated_at"] = c.timestamp()
}

func (k collection) save(c *call, item object) {
	if k.saved != nil {
		k.saved(c, item)
	}
	for name := range strings.FieldsSeq(k.lacks) {
		delete(item, name)
	}
}
