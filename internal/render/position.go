package render

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// Position is a place in a document: a mark for the item or field at each level, and last for the offset
// if it is in a text. It is the value of resume.
type Position []mark

// A mark names what it points at, so that it is found again when other things have come or gone.
type mark struct {
	index  int
	self   uint32 // the identity of the field or item, or the checksum of the whole text
	before uint32 // the identity of the item before it in a list
}

// fromStart is the value of resume that takes back an earlier one.
const fromStart = "0"

// Checksums are short, since a model copies them.
const (
	checksumBase = 36
	checksumMask = 1<<25 - 1
)

var errChanged = errors.New("what resume points into has changed since the result that gave it, or is from " +
	"another call; start again without resume, and do not join the new parts to the old")

// ParsePosition reads the value of resume.
func ParsePosition(text string) (Position, error) {
	text = strings.Trim(text, `"' `)
	switch text {
	case "":
		return nil, nil
	case fromStart:
		return Position{}, nil
	}
	var at Position
	for part := range strings.SplitSeq(text, ":") {
		m, ok := parseMark(part)
		if !ok {
			return nil, fmt.Errorf("resume must be a value that an earlier result gave, not %s", spelling.Quote(text))
		}
		at = append(at, m)
	}
	return at, nil
}

func parseMark(text string) (m mark, ok bool) {
	indexText, rest, _ := strings.Cut(text, "-")
	selfText, beforeText, _ := strings.Cut(rest, "-")
	index, indexErr := strconv.ParseUint(indexText, 10, 31)
	self, selfErr := strconv.ParseUint(selfText, checksumBase, 32)
	before, beforeErr := strconv.ParseUint(cmp.Or(beforeText, "0"), checksumBase, 32)
	m = mark{index: int(index), self: uint32(self), before: uint32(before)}
	return m, cmp.Or(indexErr, selfErr, beforeErr) == nil
}

func (at Position) String() string {
	parts := make([]string, len(at))
	for i, m := range at {
		parts[i] = strconv.Itoa(m.index) + "-" + strconv.FormatUint(uint64(m.self), checksumBase)
		if m.before != 0 {
			parts[i] += "-" + strconv.FormatUint(uint64(m.before), checksumBase)
		}
	}
	return strings.Join(parts, ":")
}

// First returns the index at the top level.
func (at Position) First() int {
	if len(at) == 0 {
		return 0
	}
	return at[0].index
}

// within returns the position inside a child: its start, unless the position is in it.
func (at Position) within(index int) Position {
	if len(at) == 0 || at[0].index != index {
		return nil
	}
	return at[1:]
}

// markOf points at a child of a list or object, or at an offset in a text.
func markOf(n *node, index int) mark {
	if n.kind == passage {
		return mark{index: index, self: checksum(n.text)}
	}
	m := mark{index: index, self: identity(&n.children[index])}
	if n.kind == list && index > 0 {
		m.before = identity(&n.children[index-1])
	}
	return m
}

// find returns the position with the indexes that its marks have now.
func (at Position) find(n *node) (Position, error) {
	found := slices.Clone(at)
	for i := range found {
		m := &found[i]
		if n.kind == passage && i == len(found)-1 && m.self == checksum(n.text) {
			break
		}
		m.index = m.indexIn(n)
		if m.index < 0 {
			return nil, errChanged
		}
		n = &n.children[m.index]
	}
	return found, nil
}

// indexIn returns where the marked child is now, or -1.
func (m mark) indexIn(n *node) int {
	if m.index < len(n.children) && identity(&n.children[m.index]) == m.self {
		return m.index
	}
	index := slices.IndexFunc(n.children, func(child node) bool { return identity(&child) == m.self })
	// An item that has itself moved back would make the result skip those that it passed.
	if n.kind == list && index > m.index && markOf(n, index).before != m.before {
		return -1
	}
	return index
}

// identity tells a field by its name and an item by its ids, or by all that it holds if it has none.
func identity(n *node) uint32 {
	if n.name != "" {
		return checksum(n.name)
	}
	var ids strings.Builder
	for i := range n.children {
		switch field := &n.children[i]; field.name {
		case targetField, "id", "iid", "project_id", "name", "path", "new_path":
			ids.WriteString(field.text + "\n")
		}
	}
	if ids.Len() == 0 {
		return checksum(string(appendJSON(nil, n)))
	}
	return checksum(ids.String())
}

func checksum(text string) uint32 {
	sum := crc32.NewIEEE()
	// The limit makes Copy go piece by piece, where it would otherwise copy a long text whole.
	_, _ = io.Copy(sum, io.LimitReader(strings.NewReader(text), int64(len(text))))
	return sum.Sum32() & checksumMask
}
