package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

const (
	linkField    = "web_url"
	targetField  = "target"
	sectionLevel = 2 // of the headings below the title
)

// A writer builds Markdown in which no value can end the cell, line or quotation that holds it.
type writer struct{ strings.Builder }

// markdown puts all that qualifies the answer before it: some clients drop the end of a long result.
func (p *page) markdown() string {
	const roomForRemarks = 512
	var w writer
	w.Grow(p.root.size + roomForRemarks)
	if p.root.kind == list {
		fmt.Fprintf(&w, "# %s (%d)\n", p.View.ListName(), len(p.root.children))
	} else {
		w.put("# ", p.View.Name, "\n")
	}
	for _, remark := range p.remarks {
		w.WriteString("Note: ")
		w.text(remark, false)
		w.WriteString("\n\n")
	}
	if p.next != nil && (p.root.kind == list || !p.cut) {
		w.WriteString("More")
		if p.Paging != nil && p.Paging.Total != nil {
			fmt.Fprintf(&w, " (%d in all)", *p.Paging.Total)
		}
		w.put(": repeat the call with ", settings(p.next), "\n\n")
	}
	if p.summary != nil {
		w.object(&node{children: withShortEmpty(p.summary)}, sectionLevel)
		if p.root.kind == list && slices.ContainsFunc(p.summary, func(n node) bool { return !n.inline() }) {
			w.put("## ", p.View.ListName(), "\n") // or they would seem part of the summary's last section
		}
	}
	root := plainCells(p.root, p.Fields)
	if p.Fields != nil {
		root = withTextCells(withUsernames(root, p.Fields))
	}
	switch {
	case p.KnownTargets && len(p.Warnings) == 0 && faredAlike(root.children):
		w.sharedCells(columnsOf(root.children), targetField)
	case p.KnownTargets && len(p.Warnings) == 0 && p.Fields == nil && onlyEchoes(root.children, p.Also):
		w.sharedCells(columnsOf(root.children), targetField)
		w.WriteString("No answer differs from what was asked.\n")
	case p.Targets != nil && hasSections(root.children):
		w.targetSections(root.children)
	default:
		w.block(&root, sectionLevel)
	}
	if p.NextSteps != nil {
		w.WriteString("\nNext steps:\n")
		for _, step := range p.NextSteps {
			w.put("- ", step, "\n")
		}
	}
	return w.String()
}

// faredAlike reports whether many rows differ in nothing but their target.
func faredAlike(rows []node) bool {
	if len(rows) < minRowsToShare || rows[0].blocks() > 0 {
		return false
	}
	return !slices.ContainsFunc(columnsOf(rows), func(c column) bool { return c.name != targetField && !c.isUniform() })
}

// onlyEchoes reports whether a long receipt differs from row to row only in the fields that the writes set.
// Those have been compared with the requests, so listing them tells the reader nothing.
func onlyEchoes(rows []node, set []string) bool {
	const manyRows = 20
	if len(rows) < manyRows || hasSections(rows) {
		return false
	}
	return !slices.ContainsFunc(columnsOf(rows), func(c column) bool {
		return c.name != targetField && !c.isUniform() && !slices.Contains(set, c.name)
	})
}

func (w *writer) put(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

func (w *writer) object(n *node, level int) {
	for i := range n.children {
		field := &n.children[i]
		if field.inline() {
			w.WriteString("- ")
			w.pair(field)
			w.WriteString("\n")
		}
	}
	w.blocks(n, level, true)
}

// blocks writes the fields that need lines of their own. An item's only block needs no label.
func (w *writer) blocks(n *node, level int, labelled bool) {
	labelled = labelled || n.blocks() > 1
	for i := range n.children {
		field := &n.children[i]
		if field.inline() {
			continue
		}
		if labelled {
			w.heading(level)
			w.text(field.name, false)
			if field.kind == passage && field.style != catalog.Code && field.style != catalog.Diff {
				w.WriteString(" (quoted content)")
			}
			w.WriteString("\n")
		}
		w.block(field, level+1)
	}
}

func (w *writer) block(n *node, level int) {
	switch n.kind {
	case passage:
		w.passage(n)
	case list:
		w.list(n, level)
	default:
		w.object(n, level)
	}
}

func (w *writer) heading(level int) { w.put("######"[:min(level, 6)], " ") }

func (w *writer) list(n *node, level int) {
	if !slices.ContainsFunc(n.children, func(item node) bool { return item.kind != object || item.blocks() > 0 }) {
		w.table(n.children)
		return
	}
	for i := range n.children {
		switch item := &n.children[i]; {
		case item.kind == object:
			w.heading(level)
			w.pairs(item, " · ")
			w.WriteString("\n")
			w.blocks(item, level, false)
		case item.inline():
			w.WriteString("- item: ")
			w.value(item)
			w.WriteString("\n")
		default:
			w.block(item, level)
			w.WriteString("\n")
		}
	}
}

func (w *writer) pair(field *node) {
	w.text(field.name, true)
	w.WriteString(": ")
	w.value(field)
}

func (w *writer) pairs(n *node, separator string) {
	before := ""
	for i := range n.children {
		field := &n.children[i]
		if field.inline() {
			w.WriteString(before)
			w.pair(field)
			before = separator
		}
	}
}

func (w *writer) value(n *node) {
	switch n.kind {
	case object:
		w.WriteString("{")
		w.pairs(n, ", ")
		w.WriteString("}")
	case list:
		for i := range n.children {
			if i > 0 {
				w.WriteString(", ")
			}
			w.value(&n.children[i])
		}
	default:
		w.text(n.text, false)
	}
}
