package query

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// A path leads to a field, through each element of any list on the way.
type path []string

// nowPath stands for the present, as in now - created_at.
var nowPath = path{"now"}

// parsePath returns nil for what cannot be a path.
func parsePath(text string) path {
	var p path
	for name := range strings.SplitSeq(strings.TrimPrefix(text, "."), ".") {
		if name == "" {
			return nil
		}
		p = append(p, catalog.SnakeCase(name))
	}
	return p
}

func (p path) String() string { return strings.Join(p, ".") }

// What a walk down a path has met.
type trail struct {
	fields  []gjson.Result // at its end, without nulls
	reached bool           // the last field is there, if only as null or an empty list
	missing bool           // an object on the way lacks the next field
}

func (p path) walk(from gjson.Result, t *trail) {
	switch {
	case from.IsArray():
		t.reached = t.reached || len(p) == 0
		p.walkList(from, t)
	case len(p) == 0:
		t.reached = true
		if from.Type != gjson.Null {
			t.fields = append(t.fields, from)
		}
	case from.IsObject():
		next := from.Get(gjson.Escape(p[0]))
		if next.Exists() {
			p[1:].walk(next, t)
		} else {
			t.missing = true
		}
	case from.Type == gjson.String && len(p) == 1 && slices.Contains([]string{"name", "title", "username"}, p[0]):
		p[1:].walk(from, t) // labels.name, where GitLab sends the names alone
	case from.Type != gjson.Null:
		t.missing = true
	}
}

func (p path) walkList(list gjson.Result, t *trail) {
	if len(p) == 1 && (p[0] == "length" || p[0] == "size") && !list.Get("0."+p[0]).Exists() {
		path{}.walk(list.Get("#"), t)
		return
	}
	if len(p) > 0 && strings.Trim(p[0], "0123456789") == "" {
		p[1:].walk(list.Get(p[0]), t)
		return
	}
	for _, element := range list.ForEach {
		p.walk(element, t)
	}
}

// values returns what an item has at the path, without nulls.
func (p path) values(item gjson.Result) []value {
	var t trail
	p.walk(item, &t)
	values := make([]value, len(t.fields))
	for i, field := range t.fields {
		values[i] = valueOf(field)
	}
	return values
}

// An operand is a path, the difference of two, or the number of values at one.
type operand struct {
	text   string // as it was written
	path   path
	minus  path
	length bool
	now    time.Time
}

func (o operand) isField(name string) bool {
	return o.minus == nil && !o.length && len(o.path) == 1 && o.path[0] == name
}

func (o operand) valuesAt(p path, item gjson.Result) []value {
	if slices.Equal(p, nowPath) {
		return []value{{kind: moment, time: o.now}}
	}
	return p.values(item)
}

func (o operand) subtractsTimes(item gjson.Result) bool {
	isTime := func(v value) bool { return v.kind == moment }
	return o.minus != nil && slices.ContainsFunc(o.valuesAt(o.minus, item), isTime)
}

// values returns what the operand is for an item, without nulls. A difference of times is in hours.
func (o operand) values(item gjson.Result) ([]value, error) {
	values := o.valuesAt(o.path, item)
	if o.length {
		return []value{numberValue(float64(o.lengthOf(item, values)))}, nil
	}
	if o.minus == nil {
		return values, nil
	}
	subtracted := o.valuesAt(o.minus, item)
	if len(values) == 0 || len(subtracted) == 0 {
		return nil, nil
	}
	a, b := values[0], subtracted[0]
	if a.kind == moment && b.kind == moment {
		return []value{numberValue(a.time.Sub(b.time).Hours())}, nil
	}
	aNumber, aIsNumber := a.asNumber()
	bNumber, bIsNumber := b.asNumber()
	if !aIsNumber || !bIsNumber {
		return nil, fmt.Errorf("%s needs two times or two numbers, but meets %s and %s",
			o.text, spelling.Quote(a.text), spelling.Quote(b.text))
	}
	return []value{numberValue(aNumber - bNumber)}, nil
}

// lengthOf counts a text's characters, or a list's elements.
func (o operand) lengthOf(item gjson.Result, values []value) int {
	field := item.Get(o.path.String())
	if field.Type == gjson.String {
		return utf8.RuneCountInString(field.Str)
	}
	return len(values)
}
