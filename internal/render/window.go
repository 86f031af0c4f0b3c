package render

import (
	"strings"
	"unicode/utf8"
)

// leastRoom is what a result shows however small the budget, so that resuming always gets on.
const leastRoom = 64

// window returns what fits in the room from the resume position on, and where the rest starts, or nil.
func (d *Document) window(room, budget int) (node, Position) {
	const repeatedShare = 4 // the fields that each part repeats take at most this part of the budget
	root := d.root
	var beyond Position
	end := d.Resume.First() + d.MaxItems
	if root.kind == list && d.MaxItems > 0 && end < len(root.children) {
		beyond = Position{markOf(&root, end)}
		root = branch(list, root.children[:end])
	}
	c := cutter{room: room, small: budget / repeatedShare}
	shown, rest := c.fit(root, d.Resume)
	if rest == nil {
		rest = beyond
	}
	return shown, rest
}

// shortField is the size in bytes up to which a list or object counts among the short fields.
const shortField = 200

type cutter struct {
	room  int
	small int // an object repeats its short fields in each part if together they take no more than this
}

func (c *cutter) fit(n node, from Position) (node, Position) {
	switch {
	case len(from) == 0 && n.size <= c.room, n.kind < passage:
		c.room -= n.size
		return n, nil
	case n.kind == passage:
		return c.fitText(n, from.First())
	}
	repeated := c.shortFields(n)
	var kept []node
	var rest Position
	advanced := false
	for i, child := range n.children {
		switch {
		case repeated != nil && repeated[i]:
			kept = append(kept, child)
		case i < from.First() || rest != nil:
		case advanced && child.size > c.room && (n.kind == list || child.kind < passage || c.room < c.small):
			rest = Position{markOf(&n, i)}
		default:
			shown, inner := c.fit(child, from.within(i))
			kept = append(kept, shown)
			advanced = true
			if inner != nil {
				rest = append(Position{markOf(&n, i)}, inner...)
			}
		}
	}
	shown := branch(n.kind, kept)
	if n.name != "" {
		shown = shown.named(n.name)
	}
	return shown, rest
}

// shortFields reserves room for the fields that say which object a part belongs to.
func (c *cutter) shortFields(n node) []bool {
	if n.kind != object {
		return nil
	}
	short := make([]bool, len(n.children))
	total := 0
	for i := range n.children {
		child := &n.children[i]
		if child.kind < passage || child.kind > passage && child.size < shortField {
			short[i] = true
			total += child.size
		}
	}
	if total > c.small {
		return nil
	}
	c.room -= total
	return short
}

// fitText cuts after a line, or inside one that is longer than the room.
func (c *cutter) fitText(n node, offset int) (node, Position) {
	offset = min(offset, len(n.text))
	text := n.text[offset:]
	var rest Position
	end := max(c.room, leastRoom)
	if end < len(text) {
		line := strings.LastIndexByte(text[:end], '\n')
		if line >= 0 {
			end = line + 1
		}
		for back := 0; back < utf8.UTFMax && !utf8.RuneStart(text[end]) && end > 1; back++ {
			end--
		}
		text = text[:end]
		rest = Position{markOf(&n, offset+end)}
	}
	shown := leaf(passage, text, n.style).named(n.name)
	c.room -= shown.size
	return shown, rest
}
