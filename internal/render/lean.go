package render

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// This file shortens the Markdown form where it would say one thing many times. JSON keeps everything.

// withUsernames shows the people in the fields that the caller named by their usernames.
func withUsernames(n node, fields []string) node {
	n.children = slices.Clone(n.children)
	for i, inner := range n.children {
		if n.kind == list {
			n.children[i] = withUsernames(inner, fields)
			continue
		}
		asksInside := slices.ContainsFunc(fields, func(f string) bool { return strings.HasPrefix(f, inner.name+".") })
		if slices.Contains(fields, inner.name) && !asksInside {
			n.children[i] = foldPeople(inner)
		}
	}
	return n
}

func foldPeople(n node) node {
	if n.kind != object && n.kind != list {
		return n
	}
	// A member or an integration's settings have a username too, but more to say.
	at := n.indexOf("username")
	if at >= 0 && n.indexOf("name") >= 0 && n.indexOf("access_level") < 0 {
		return leaf(word, n.children[at].text, catalog.Plain).named(n.name)
	}
	children := make([]node, len(n.children))
	for i, inner := range n.children {
		children[i] = foldPeople(inner)
	}
	return branch(n.kind, children).named(n.name)
}

func (n node) indexOf(name string) int {
	return slices.IndexFunc(n.children, func(c node) bool { return c.name == name })
}

// hasSections reports whether many rows need headings in place of a table.
func hasSections(rows []node) bool {
	return len(rows) >= minRowsToShare && slices.ContainsFunc(rows, func(row node) bool { return row.blocks() > 0 })
}

// targetSections says once what all rows have in common, and writes no text again that an earlier row has.
func (w *writer) targetSections(rows []node) {
	cells := slices.DeleteFunc(
		columnsOf(rows),
		func(c column) bool { return c.cells[0] == nil || !c.cells[0].inline() },
	)
	varied := w.sharedCells(cells, targetField)
	isShared := func(n node) bool { return indexOfColumn(cells, n.name) >= 0 && indexOfColumn(varied, n.name) < 0 }
	firstWith := map[string]*node{}
	for _, row := range rows {
		target := &row.children[0]
		row.children = slices.DeleteFunc(slices.Clone(row.children), isShared)
		w.heading(sectionLevel)
		w.pairs(&row, " · ")
		w.WriteString("\n")

		var texts writer
		texts.blocks(&row, sectionLevel, false)
		earlier := firstWith[texts.String()]
		// A target with several rows does not name one text.
		if earlier != nil && texts.Len() > len(sameTextAs)+len(earlier.text) && isOnlyRow(rows, earlier.text) {
			w.WriteString(sameTextAs)
			w.value(earlier)
			w.WriteString("\n")
			continue
		}
		firstWith[texts.String()] = target
		w.WriteString(texts.String())
	}
}

const sameTextAs = "Same text as "

func isOnlyRow(rows []node, target string) bool {
	count := 0
	for i := range rows {
		if rows[i].children[0].text == target {
			count++
		}
	}
	return count == 1
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+)([!#]\d+)$`) })

// withShortEmpty names a project once in a long run of its issues or merge requests that had no rows.
func withShortEmpty(nodes []node) []node {
	const many = 10
	nodes = slices.Clone(nodes)
	for i, n := range nodes {
		switch {
		case n.kind == object:
			nodes[i].children = withShortEmpty(n.children)
		case n.name == "empty" && len(n.children) >= many:
			nodes[i].children = shortReferences(n.children)
		}
	}
	return nodes
}

func shortReferences(targets []node) []node {
	targets = slices.Clone(targets)
	project := ""
	for i := range targets {
		parts := reference().FindStringSubmatch(targets[i].text)
		switch {
		case parts == nil:
			project = ""
		case parts[1] == project:
			targets[i].text = parts[2]
		default:
			project = parts[1]
		}
	}
	return targets
}
