package catalog

import (
	"strings"
	"sync"
)

// View says which fields of an entity a result shows. A field is written
//
//	path          such as title or milestone.title; it is shown under its first key
//	name=path     under another name; a|b takes the first path that has a value
//	path:style    see Style
//	path:name     a nested object or list, shown by the Row of Nested[name]
//
// A path through a list applies to each item. Null and empty values are left
// out, and a user or label object is folded to its name.
type View struct {
	Name   string           // such as merge_request
	Plural string           // the key of a list; Name + "s" if empty
	Row    string           // the fields of a list item or a write's receipt; empty means all
	Detail string           // a single object's further fields; a name replaces the Row's, * adds the rest
	Alone  string           // those fields that the object leaves out when it is one row among many
	Home   string           // the path of the URL or full path that tells an item's namespace; two for a link
	Nested map[string]*View // views that fields refer to

	once        sync.Once
	row, detail []Field
}

// Style is how a field's value is shown.
type Style uint8

// The styles, with their spelling after the colon.
const (
	Plain  Style = iota
	Flag         // flag: only when true or not zero
	Off          // off: only when neither true nor "enabled"
	Day          // day: a timestamp cut to its date
	Role         // role: an access level by its name
	Prose        // prose: what people wrote, shown as a quotation
	Code         // code: repository content, shown in a fence and never altered
	Diff         // diff: as code
	Log          // log: program output, shown in a fence with secrets masked
	Secret       // secret: masked, although its name does not give it away
)

var styleNames = map[string]Style{
	"flag":   Flag,
	"off":    Off,
	"day":    Day,
	"role":   Role,
	"prose":  Prose,
	"code":   Code,
	"diff":   Diff,
	"log":    Log,
	"secret": Secret,
}

// Field is one parsed field of a view.
type Field struct {
	Name  string
	Paths [][]string
	Style Style
	View  *View
	// Always shows the field even when it is null or empty, as a receipt must after a write emptied it.
	Always bool
}

// Rest is the name of the field that stands for all fields not listed.
const Rest = "*"

// ListName returns the key under which a list of these is shown.
func (v *View) ListName() string {
	if v.Plural != "" {
		return v.Plural
	}
	return v.Name + "s"
}

// Fields returns the fields of a single object when detailed, else those of a list item.
func (v *View) Fields(detailed bool) []Field {
	v.once.Do(func() {
		v.row = v.parse(v.Row)
		v.detail = v.parse(v.Row + " " + v.Detail)
	})
	if detailed {
		return v.detail
	}
	return v.row
}

func (v *View) parse(list string) (fields []Field) {
	if v.Row == "" {
		list += " " + Rest
	}
	places := map[string]int{}
	for spec := range strings.FieldsSeq(list) {
		spec, style, styled := strings.Cut(spec, ":")
		name, paths, renamed := strings.Cut(spec, "=")
		if !renamed {
			paths = spec
			name = spec[:strings.IndexAny(spec+".", ".|")]
		}
		f := Field{Name: name, Style: styleNames[style], View: v.Nested[style]}
		if styled && f.Style == Plain && f.View == nil {
			panic("view " + v.Name + " has no style or nested view named " + style)
		}
		for path := range strings.SplitSeq(paths, "|") {
			f.Paths = append(f.Paths, strings.Split(path, "."))
		}
		if i, repeated := places[name]; repeated {
			fields[i] = f
			continue
		}
		places[name] = len(fields)
		fields = append(fields, f)
	}
	return fields
}
