package render

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// chosen shows the fields that the caller asked for: GitLab's own, or those that the view names.
func (p *projector) chosen(v gjson.Result) node {
	if p.matched == nil {
		p.matched = map[string]bool{catalog.Rest: true}
		for key := range v.ForEach {
			p.offered = append(p.offered, key.Str)
		}
	}
	if slices.Contains(p.Fields, catalog.Rest) {
		for _, path := range p.Fields {
			p.matched[path] = true
		}
		return p.generic(member{value: v}, catalog.Plain)
	}
	n := p.pick(member{value: v}, p.Fields, "")
	for _, f := range p.View.Fields(true) {
		if slices.Contains(p.Fields, f.Name) && !child(v, f.Name).Exists() {
			p.matched[f.Name] = true
			n = branch(object, append(n.children, p.viewed(v, []catalog.Field{f}).children...))
		}
	}
	return n
}

// pick keeps the nesting of the dotted paths, and applies them to each item of a list.
func (p *projector) pick(m member, paths []string, prefix string) node {
	if m.value.IsArray() && p.depth <= maxDepth {
		p.depth++
		defer func() { p.depth-- }()
		return p.each(m.value, func(v gjson.Result) node { return p.pick(member{m.key, v, m.parent}, paths, prefix) })
	}
	if !m.value.IsObject() || p.styleOf(m.key) == catalog.Secret {
		for _, path := range paths {
			p.matched[prefix+path] = true
		}
		return p.generic(m, p.styleOf(m.key))
	}
	var children []node
	for name, value := range m.value.ForEach {
		key := name.Str
		var deeper []string
		for _, path := range paths {
			if rest, ok := strings.CutPrefix(path, key+"."); ok {
				deeper = append(deeper, rest)
			}
		}
		if deeper == nil && !slices.Contains(paths, key) {
			continue
		}
		field := member{key, value, m.value.Raw}
		if slices.Contains(paths, key) || slices.Contains(deeper, catalog.Rest) {
			p.matched[prefix+key] = true
			for _, path := range deeper {
				p.matched[prefix+key+"."+path] = true
			}
			children = p.appendMember(children, field)
		} else {
			children = append(children, p.pick(field, deeper, prefix+key+".").named(key))
		}
	}
	return branch(object, children)
}

// styleOf returns the style that the view gives a key at any depth, so that
// secrets stay masked and file contents whole on paths that the view does not take.
func (p *projector) styleOf(key string) catalog.Style {
	if p.styles == nil {
		p.styles = map[string]catalog.Style{}
		p.learnStyles(p.View, 0)
	}
	return p.styles[key]
}

func (p *projector) learnStyles(v *catalog.View, depth int) {
	for _, f := range v.Fields(true) {
		if f.View != nil && depth < 4 {
			p.learnStyles(f.View, depth+1)
		}
		for _, path := range f.Paths {
			if key := path[len(path)-1]; f.Style >= catalog.Prose {
				p.styles[key] = max(p.styles[key], f.Style)
			}
		}
	}
}
