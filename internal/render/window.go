package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// Position is a place in a document: the index of an item or field at each level, and last a byte offset if it is in a text.
type Position []int

// ParsePosition reads the value of resume.
func ParsePosition(text string) (at Position, err error) {
	for _, part := range strings.FieldsFunc(text, func(r rune) bool { return r == ':' }) {
		n, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			return nil, fmt.Errorf("resume must be a value that an earlier result gave, not %s", spelling.Quote(text))
		}
		at = append(at, int(n))
	}
	return at, nil
}

func (at Position) String() string {
	parts := make([]string, len(at))
	for i, n := range at {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, ":")
}

// First returns the index at the top level.
func (at Position) First() int {
	if len(at) == 0 {
		return 0
	}
	return at[0]
}

// within returns the position inside a child: its start, unless the position is in it.
func (at Position) within(index int) Position {
	if len(at) == 0 || at[0] != index {
		return nil
	}
	return at[1:]
}

// leastRoom is what a result shows however small the budget, so that resuming always gets on.
const leastRoom = 64

// window returns what fits in the room from the resume position on, and where the rest starts, or nil.
func (d *Doc) window(root node, room int) (node, Position) {
	var beyond Position
	if end := d.Resume.First() + d.MaxItems; root.kind == list && d.MaxItems > 0 && end < len(root.children) {
		root, beyond = branch(list, root.children[:end]), Position{end}
	}
	c := cutter{room: room, small: d.Budget / 4}
	shown, rest := c.fit(root, d.Resume)
	if rest == nil {
		rest = beyond
	}
	return shown, rest
}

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
			rest = Position{i}
		default:
			shown, inner := c.fit(child, from.within(i))
			kept, advanced = append(kept, shown), true
			if inner != nil {
				rest = append(Position{i}, inner...)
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
	short, total := make([]bool, len(n.children)), 0
	for i := range n.children {
		if child := &n.children[i]; child.kind < passage || child.kind > passage && child.size < 200 {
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
	if end := max(c.room, leastRoom); end < len(text) {
		if line := strings.LastIndexByte(text[:end], '\n'); line >= 0 {
			end = line + 1
		}
		for back := 0; back < utf8.UTFMax && !utf8.RuneStart(text[end]) && end > 1; back++ {
			end--
		}
		text, rest = text[:end], Position{offset + end}
	}
	shown := leaf(passage, text, n.style).named(n.name)
	c.room -= shown.size
	return shown, rest
}
