package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

const (
	maxSuggestions = 3
	maxOffered     = 60 // keys that a notice lists when none is near
)

// A choice is the caller's fields as a tree of keys, so that an item is read once however many they are.
type choice struct {
	key, path string
	order     int  // of the first field that leads through it
	whole     bool // a field ends here
	below     []*choice
	byKey     map[string]*choice

	found   bool     // some item has it
	offered []string // the keys that the first object here had
}

func newChoice(fields []string) *choice {
	root := &choice{}
	for order, field := range fields {
		at := root
		for key := range strings.SplitSeq(field, ".") {
			if key == catalog.Rest {
				break
			}
			at = at.add(key, order)
		}
		at.whole = true
	}
	return root
}

func (c *choice) add(key string, order int) *choice {
	if c.byKey == nil {
		c.byKey = map[string]*choice{}
	}
	if c.byKey[key] == nil {
		c.byKey[key] = &choice{key: key, path: c.pathTo(key), order: order}
		c.below = append(c.below, c.byKey[key])
	}
	return c.byKey[key]
}

func (c *choice) pathTo(key string) string {
	if c.path == "" {
		return key
	}
	return c.path + "." + key
}

// chosen shows the fields that the caller asked for: GitLab's own, or those that the view names.
func (p *projector) chosen(v gjson.Result) node {
	if p.choice.whole {
		return p.generic(member{value: v}, catalog.Plain)
	}
	return p.pickMembers(v, p.choice)
}

// pick keeps the nesting of the dotted paths, and applies them to each item of a list.
func (p *projector) pick(m member, c *choice) node {
	c.found = true
	style := p.styleOf(m.key)
	switch {
	case c.whole || style == catalog.Secret || p.depth > maxDepth:
		return p.generic(m, style)
	case m.value.IsObject():
		return p.pickMembers(m.value, c)
	case m.value.IsArray():
		p.depth++
		defer func() { p.depth-- }()
		return p.each(m.value, func(v gjson.Result) node { return p.pick(member{m.key, v, m.parent}, c) })
	}
	return p.generic(m, style) // null, or a name that stands for the object, as a label's does
}

func (p *projector) pickMembers(v gjson.Result, c *choice) node {
	first := c.offered == nil
	values := make(map[string]gjson.Result, len(c.below))
	for key, raw := range v.ForEachRaw {
		if first {
			c.offered = append(c.offered, strings.Clone(key))
		}
		if c.byKey[key] != nil {
			values[key] = gjson.Parse(raw)
		}
	}
	children := make([]node, 0, len(c.below))
	for _, wanted := range c.below {
		var n node
		if value, has := values[wanted.key]; has {
			n = p.pick(member{wanted.key, value, v.Raw}, wanted)
		} else if c == p.choice {
			n = p.pickByViewName(v, wanted)
		}
		if n.kind != absent {
			children = append(children, n.named(wanted.key))
		}
	}
	return branch(object, children)
}

// pickByViewName finds a field under the name that the view gives it, such as reference for references.full.
func (p *projector) pickByViewName(v gjson.Result, c *choice) node {
	fields := p.View.Fields(true)
	at := slices.IndexFunc(fields, func(f catalog.Field) bool { return f.Name == c.key })
	if at < 0 {
		return node{}
	}
	if c.whole {
		shown := p.viewed(v, fields[at:at+1]).children
		if len(shown) == 0 {
			return node{}
		}
		c.found = true
		return shown[0]
	}
	for _, path := range fields[at].Paths {
		m := member{value: v}
		for _, key := range path {
			m = member{key, child(m.value, key), m.value.Raw}
		}
		if m.value.Exists() {
			return p.pick(m, c)
		}
	}
	return node{}
}

// unmatched returns a notice for each field that no item has. Below a value that is always empty, that is unknown.
func (c *choice) unmatched() (notices []string) {
	if c.offered == nil {
		return nil
	}
	for _, wanted := range c.below {
		if wanted.found {
			notices = append(notices, wanted.unmatched()...)
			continue
		}
		near := spelling.Nearest(wanted.key, c.offered, maxSuggestions)
		if near == nil {
			near = slices.Clone(c.offered[:min(len(c.offered), maxOffered)])
		}
		for i, key := range near {
			near[i] = c.pathTo(key)
		}
		notices = append(notices,
			"There is no field "+spelling.Quote(wanted.path)+" in this answer; try "+strings.Join(near, ", ")+".")
	}
	return notices
}

// plainCells gives each of the caller's dotted fields a cell of its own, in the order given. It is for the Markdown
// form; JSON keeps GitLab's nesting.
func plainCells(root node, fields []string) node {
	if !slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(field, ".") }) {
		return root
	}
	return newChoice(fields).flattened(root, "")
}

type cell struct {
	node
	order int
}

// flattened names the cells of each object in n by their paths without the prefix.
func (c *choice) flattened(n node, prefix string) node {
	if c.whole || n.kind != list && n.kind != object {
		return n
	}
	children := make([]node, 0, len(n.children))
	if n.kind == list {
		for _, item := range n.children {
			children = append(children, c.flattened(item, prefix))
		}
		return branch(list, children)
	}
	cells := c.cells(n, prefix)
	slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(a.order, b.order) })
	for _, cell := range cells {
		children = append(children, cell.node)
	}
	return branch(object, children)
}

func (c *choice) cells(parent node, prefix string) (cells []cell) {
	for _, n := range parent.children {
		wanted := c.byKey[n.name]
		switch {
		case wanted == nil:
			cells = append(cells, cell{node: n})
		case wanted.whole:
			cells = append(cells, wanted.cell(n, prefix))
		case n.kind == object:
			cells = append(cells, wanted.cells(n, prefix)...)
		case n.kind == list && len(wanted.ends()) > 1: // each item's fields stay together
			cells = append(cells, wanted.cell(wanted.flattened(n, wanted.path+"."), prefix))
		case n.kind == list:
			end := wanted.ends()[0]
			cells = append(cells, end.cell(branch(list, wanted.values(n)), prefix))
		default:
			for _, end := range wanted.ends() {
				cells = append(cells, end.cell(n, prefix))
			}
		}
	}
	return cells
}

func (c *choice) cell(n node, prefix string) cell {
	n.name = strings.TrimPrefix(c.path, prefix)
	return cell{n, c.order}
}

// ends returns the choices at which the fields through this one end.
func (c *choice) ends() (ends []*choice) {
	if c.whole {
		return []*choice{c}
	}
	for _, next := range c.below {
		ends = append(ends, next.ends()...)
	}
	return ends
}

// values gathers what the only field through this choice has in each item of a list.
func (c *choice) values(n node) (values []node) {
	if c.whole || n.kind != list && n.kind != object {
		return []node{n}
	}
	next := c
	if n.kind == object {
		next = c.below[0]
	}
	for _, inner := range n.children {
		values = append(values, next.values(inner)...)
	}
	return values
}

// child takes the key as it is, where gjson's Get would read it as a query.
func child(object gjson.Result, name string) gjson.Result {
	if !object.IsObject() {
		return gjson.Result{}
	}
	return object.Get(gjson.Escape(name))
}
