package render

import (
	"slices"
	"unsafe"

	"github.com/tidwall/gjson"
)

// Results are not embedded in HTML, and an escaped < costs a model several tokens.
func init() { gjson.SetEscapeHTML(false) }

func (p *page) json() string {
	fields := slices.Clip(p.root.children)
	if p.root.kind == list {
		fields = []node{p.root.named(p.View.ListName())}
	}
	if p.Paging != nil && p.Paging.Cursor {
		fields = append(fields, branch(object, p.pageInfo()).named("page_info"))
	}
	if p.root.kind == list && p.Sent == nil || p.next != nil {
		fields = append(fields, branch(object, p.pagination()).named("pagination"))
	}
	for _, lines := range [...]struct {
		name  string
		texts []string
	}{{"notices", p.notices}, {"next_steps", p.NextSteps}} {
		var items []node
		for _, text := range lines.texts {
			items = append(items, leaf(word, text, 0))
		}
		if items != nil {
			fields = append(fields, branch(list, items).named(lines.name))
		}
	}
	all := branch(object, fields)
	out := appendJSON(make([]byte, 0, all.size+all.size/8), &all)
	return unsafe.String(unsafe.SliceData(out), len(out)) // out is never written again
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
