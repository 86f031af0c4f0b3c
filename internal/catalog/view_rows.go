package catalog

import (
	"slices"
	"strings"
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
	row := slices.DeleteFunc(strings.Fields(v.Row+" "+v.Detail), func(spec string) bool {
		return slices.Contains(strings.Fields(v.Alone), spec)
	})
	return &View{Name: v.Name, Row: strings.Join(row, " "), Nested: v.Nested}
}

// Only returns a view whose list items show just those of its fields, and of a nested object its iid.
// A single object's fields stay as they are.
func (v *View) Only(names ...string) *View {
	whole := v.AsRow().Row
	row := []string{"ok"} // no answer has it, but an empty row would show every field
	for spec := range strings.FieldsSeq(whole) {
		name := spec[:strings.IndexAny(spec+".", "=.:|")]
		_, style, _ := strings.Cut(spec, ":")
		switch {
		case name == Rest:
			row = append(row, names...)
		case !slices.Contains(names, name):
		case v.Nested[style] != nil:
			row = append(row, name+"_iid="+name+".iid")
		default:
			row = append(row, spec)
		}
	}
	return &View{Name: v.Name, Row: strings.Join(row, " "), Detail: whole, Nested: v.Nested}
}
