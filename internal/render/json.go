package render

import (
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// Results are not embedded in HTML, and an escaped < costs a model several tokens.
func init() { gjson.SetEscapeHTML(false) }

func (p *page) json() string {
	var fields []node
	if p.urgent {
		fields = appendLines(fields, "notices", p.remarks)
	}
	fields = append(fields, p.summary...)
	if p.root.kind == list {
		fields = append(fields, p.root.named(p.View.ListName()))
	} else {
		fields = append(fields, p.root.children...)
	}
	if p.Paging != nil && p.Paging.Cursor {
		fields = append(fields, branch(object, p.pageInfo()).named("page_info"))
	}
	// A summary says by itself whether its rows are all there is.
	if p.root.kind == list && p.Sent == nil && p.summary == nil || p.next != nil {
		fields = append(fields, branch(object, p.pagination()).named("pagination"))
	}
	if !p.urgent {
		fields = appendLines(fields, "notices", p.remarks)
	}
	all := branch(object, appendLines(fields, "next_steps", p.NextSteps))
	return string(appendJSON(make([]byte, 0, all.size+all.size/8), &all))
}

func appendLines(fields []node, name string, lines []string) []node {
	if len(lines) == 0 {
		return fields
	}
	items := make([]node, len(lines))
	for i, line := range lines {
		items[i] = leaf(word, line, catalog.Plain)
	}
	return append(fields, branch(list, items).named(name))
}

func appendJSON(out []byte, n *node) []byte {
	switch n.kind {
	case literal:
		return append(out, n.text...)
	case word, passage:
		return gjson.AppendJSONString(out, n.text)
	}
	brackets := "[]"
	if n.kind == object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == object {
			out = append(gjson.AppendJSONString(out, n.children[i].name), ':')
		}
		out = appendJSON(out, &n.children[i])
	}
	return append(out, brackets[1])
}
