package render

import (
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// maxNestedViews ends the walk over views that refer to each other.
const maxNestedViews = 4

// shownFields returns the view's fields together with those of Doc.Also.
func (p *projector) shownFields(single bool) []catalog.Field {
	// A receipt is as short as a list's row, unless it holds a credential that cannot be had again.
	fields := p.View.Fields(single && p.Sent == nil || p.Sent != nil && p.Reveal)
	if p.exact || len(p.Also) == 0 {
		return fields
	}
	fields = slices.Clone(fields)
	takesRest := wants(fields, catalog.Rest)
	for _, path := range p.Also {
		keys := strings.Split(path, ".")
		if p.Sent != nil && indexOfField(p.View.Fields(true), keys[:1]) >= 0 { // the view knows how to show it
			keys = keys[:1]
		}
		at := indexOfField(fields, keys)
		if at < 0 && takesRest {
			continue
		}
		if at < 0 {
			at = len(fields)
			fields = append(fields, p.fieldAt(keys))
		}
		if fields[at].Style == catalog.Flag || fields[at].Style == catalog.Off { // the usual value is an answer too
			fields[at].Style = catalog.Plain
		}
		fields[at].Always = p.Sent != nil
	}
	return fields
}

// indexOfField finds the field that shows a path, by its name or by its source.
func indexOfField(fields []catalog.Field, keys []string) int {
	if len(keys) > 1 && keys[len(keys)-1] == "username" { // a user is folded to it
		keys = keys[:len(keys)-1]
	}
	name := strings.Join(keys, ".")
	return slices.IndexFunc(fields, func(f catalog.Field) bool {
		return f.Name == name || slices.ContainsFunc(f.Paths, func(p []string) bool { return slices.Equal(p, keys) })
	})
}

// fieldAt shows a path as the view of a single object would, or else plainly.
func (p *projector) fieldAt(keys []string) catalog.Field {
	detail := p.View.Fields(true)
	at := indexOfField(detail, keys)
	if at >= 0 {
		return detail[at]
	}
	field := catalog.Field{Name: strings.Join(keys, "."), Paths: [][]string{keys}}
	for _, key := range keys {
		field.Style = max(field.Style, p.styleOf(key))
	}
	if strings.HasSuffix(field.Name, "access_level") {
		field.Style = max(field.Style, catalog.Role)
	}
	return field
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
		if f.View != nil && depth < maxNestedViews {
			p.learnStyles(f.View, depth+1)
		}
		for _, path := range f.Paths {
			key := path[len(path)-1]
			if f.Style >= catalog.Prose {
				p.styles[key] = max(p.styles[key], f.Style)
			}
		}
	}
}
