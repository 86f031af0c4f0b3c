package render

import (
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// minRowsToShare is where saying a value once, above the table, begins to save room.
const minRowsToShare = 3

// From so many rows on, texts of at most one such line are cheaper as cells than as quotations under headings.
const (
	minRowsForTextCells = 10
	longestTextCell     = 120
)

// withTextCells makes cells of a list's texts, if that lets the whole list be a table.
func withTextCells(items node) node {
	if items.kind != list || len(items.children) < minRowsForTextCells {
		return items
	}
	rows := slices.Clone(items.children)
	for i := range rows {
		rows[i].children = slices.Clone(rows[i].children)
		for j := range rows[i].children {
			field := &rows[i].children[j]
			isLine := len(field.text) <= longestTextCell && !strings.ContainsAny(field.text, "\r\n")
			if field.kind == passage && field.style == catalog.Prose && isLine {
				field.kind = word
			}
		}
		if rows[i].kind != object || rows[i].blocks() > 0 {
			return items
		}
	}
	items.children = rows
	return items
}

// A column holds one field of every row; a row that lacks it has nil.
type column struct {
	name  string
	cells []*node
}

// table says once, above it, what all rows have in common, and puts each row's link on its title.
func (w *writer) table(rows []node) {
	columns := columnsOf(rows)
	title := titleColumn(columns)
	var links []*node
	at := indexOfColumn(columns, linkField)
	if at >= 0 && title != linkField {
		links = columns[at].cells
		columns = slices.Delete(columns, at, at+1)
	}
	if len(rows) >= minRowsToShare {
		columns = w.sharedCells(columns, title)
	}
	if len(columns) == 0 {
		return
	}
	w.WriteString("\n|")
	for _, c := range columns {
		w.text(c.name, false)
		w.WriteString("|")
	}
	w.put("\n|", strings.Repeat("-|", len(columns)), "\n")
	for row := range rows {
		w.WriteString("|")
		for _, c := range columns {
			switch cell := c.cells[row]; {
			case c.name == title && links != nil && links[row] != nil:
				w.link(cell, links[row].text)
			case cell != nil:
				w.value(cell)
			}
			w.WriteString("|")
		}
		w.WriteString("\n")
	}
	w.WriteString("\n")
}

// sharedCells writes the columns that are the same in every row, and returns the others.
func (w *writer) sharedCells(columns []column, title string) (varied []column) {
	before := "All have "
	for _, c := range columns {
		if c.name == title || !c.isUniform() {
			varied = append(varied, c)
			continue
		}
		w.WriteString(before)
		w.pair(c.cells[0])
		before = " · "
	}
	if len(varied) < len(columns) {
		w.WriteString("\n")
	}
	return varied
}

func (c column) isUniform() bool {
	return !slices.ContainsFunc(c.cells, func(cell *node) bool { return cell == nil || !same(*cell, *c.cells[0]) })
}

func indexOfColumn(columns []column, name string) int {
	return slices.IndexFunc(columns, func(c column) bool { return c.name == name })
}

// columnsOf keeps the view's order although any row may lack any field.
func columnsOf(rows []node) (columns []column) {
	for row := range rows {
		at := 0
		for i := range rows[row].children {
			field := &rows[row].children[i]
			if at >= len(columns) || columns[at].name != field.name {
				found := indexOfColumn(columns, field.name)
				if found >= 0 {
					at = found
				} else {
					columns = slices.Insert(columns, at, column{field.name, make([]*node, len(rows))})
				}
			}
			columns[at].cells[row] = field
			at++
		}
	}
	return columns
}

func titleColumn(columns []column) string {
	for _, name := range [...]string{"title", "name", "username"} {
		if indexOfColumn(columns, name) >= 0 {
			return name
		}
	}
	if len(columns) == 0 {
		return ""
	}
	return columns[0].name
}

func same(a, b node) bool {
	return a.text == b.text && a.name == b.name && slices.EqualFunc(a.children, b.children, same)
}
