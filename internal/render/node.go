package render

import (
	"slices"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

type kind uint8

const (
	absent  kind = iota
	literal      // a number, true, false or null
	word         // a string that fits on a line
	passage      // a text of any length, shown as a block
	object
	list
)

// A node is one value of a result, after the view and the masks; both forms are written from it.
type node struct {
	name     string
	text     string
	children []node
	size     int // about its bytes as JSON
	kind     kind
	style    catalog.Style
}

func leaf(k kind, text string, style catalog.Style) node {
	return node{kind: k, text: text, style: style, size: len(text) + 3}
}

func branch(k kind, children []node) node {
	n := node{kind: k, children: children, size: 3}
	for i := range children {
		n.size += children[i].size
	}
	return n
}

func (n node) named(name string) node {
	n.size += len(name) + 3
	n.name = name
	return n
}

// inline reports whether the node reads well inside one line or cell.
func (n *node) inline() bool {
	const longest = 400
	switch n.kind {
	case passage:
		return false
	case list:
		return n.blocks() == 0 &&
			(n.size <= longest/2 || !slices.ContainsFunc(n.children, func(c node) bool { return c.kind > word }))
	case object:
		return n.size <= longest && n.blocks() == 0
	}
	return true
}

// blocks counts the children that need lines of their own.
func (n *node) blocks() (count int) {
	for i := range n.children {
		if !n.children[i].inline() {
			count++
		}
	}
	return count
}
