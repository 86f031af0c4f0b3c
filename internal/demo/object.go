package demo

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"strings"
)

// object is an entity as the API shows it. Keys that start with a dot are
// not shown: they hold its children, such as ".issues", and private state.
type object map[string]any

// live is a field that is worked out whenever it is read.
type live func() any

func (f live) MarshalJSON() ([]byte, error)   { return appendJSON(nil, f), nil }
func (o object) MarshalJSON() ([]byte, error) { return appendObject(nil, o), nil }

func parse(text string) object {
	var o object
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		panic(err)
	}
	return o
}

func (o object) get(key string) any {
	if f, ok := o[key].(live); ok {
		return f()
	}
	return o[key]
}

func (o object) str(key string) string { return text(o.get(key)) }
func (o object) is(key string) bool    { return o.str(key) == "true" }

func (o object) has(key string) bool {
	_, ok := o[key]
	return ok
}

func (o object) num(key string) int {
	value := o.get(key)
	if n, ok := value.(int); ok {
		return n
	}
	n, _ := strconv.Atoi(text(value))
	return n
}

func (o object) obj(key string) object { return asObject(o.get(key)) }

func (o object) list(key string) []object {
	switch v := o.get(key).(type) {
	case []object:
		return v
	case []any:
		return each(v, asObject)
	}
	return []object{}
}

// strs reads a list, or a comma-separated string.
func (o object) strs(key string) []string {
	switch v := o.get(key).(type) {
	case []string:
		return v
	case []any:
		return each(v, text)
	}
	return each(strings.FieldsFunc(o.str(key), func(r rune) bool { return r == ',' }), strings.TrimSpace)
}

func (o object) set(fields object) object {
	maps.Copy(o, fields)
	return o
}

// with returns a copy that has these fields too.
func (o object) with(fields object) object {
	return make(object, len(o)+len(fields)).set(o).set(fields)
}

// only returns the space-separated fields, which keep following o.
func (o object) only(keys string) object {
	if o == nil {
		return nil
	}
	part := object{}
	for key := range strings.FieldsSeq(keys) {
		part[key] = live(func() any { return o.get(key) })
	}
	return part
}

// without returns a copy that lacks the space-separated fields.
func (o object) without(keys string) object {
	rest := maps.Clone(o)
	for key := range strings.FieldsSeq(keys) {
		delete(rest, key)
	}
	return rest
}

// same reports whether both are one object, not merely equal.
func (o object) same(other object) bool {
	return reflect.ValueOf(o).UnsafePointer() == reflect.ValueOf(other).UnsafePointer()
}

func (o object) add(table string, item object) object {
	o[table] = append(o.list(table), item)
	return item
}

func (o object) remove(table, key, value string) {
	o[table] = where(o.list(table), func(item object) bool { return item.str(key) != value })
}

// drop takes one item out of a table.
func (o object) drop(table string, item object) {
	o[table] = where(o.list(table), func(other object) bool { return !other.same(item) })
}

func asObject(v any) object {
	if m, ok := v.(map[string]any); ok {
		return m
	}
	o, _ := v.(object)
	return o
}

func text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	case bool:
		return strconv.FormatBool(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(v)
}

// orNull turns a zero value into JSON's null.
func orNull[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

func hash(parts ...any) string { return fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, parts...))) }

func slug(title string) string { return strings.Join(strings.Fields(title), "-") }
