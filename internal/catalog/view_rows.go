package catalog

import (
	"strings"
	"slices"
)

// Listed returns the view with another name for its list.
func (v *View) Listed(name string) *View {
	return &View{Name: v.Name, Plural: name, Row: v.Row, Detail: v.Detail, Nested: v.Nested}
}

// AsRow returns a view whose list items show what a single object does.
func (v *View) AsRow() *View {
	if v.Row == "" {
		return &View{Name: v.Name, Row: v.Detail + " " + Rest, Nested: v.Nested}
	}
	return &View{Name: v.Name, Row: v.Row + " " + v.Detail, Nested: v.Nested}
}

// Only returns a view whose list items show just those of its fields; a single object's stay as they are.
func (v *View) Only(names ...string) *View {
	whole := v.AsRow().Row
	row := []string{"ok"} // no answer has it, but an empty row would show every field
	for spec := range strings.FieldsSeq(whole) {
		name := spec[:strings.IndexAny(spec+".", "=.:|")]
		if slices.Contains(names, name) {
			row = append(row, spec)
		}
		if name == Rest {
			row = append(row, names...)
		}
	}
	return &View{Name: v.Name, Row: strings.Join(row, " "), Detail: whole, Nested: v.Nested}
}
