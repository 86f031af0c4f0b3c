package demo

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// object is an entity as the API shows it. Keys that start with a dot are
// not shown: they hold its children, such as ".issues", and private state.
type object map[string]any

// live is a field that is worked out whenever it is read.
type live func() any

func (f live) MarshalJSON() ([]byte, error) { return json.Marshal(f()) }

func (o object) MarshalJSON() ([]byte, error) {
	shown := maps.Clone(map[string]any(o))
	maps.DeleteFunc(shown, func(key string, _ any) bool { return strings.HasPrefix(key, ".") })
	return json.Marshal(shown)
}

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
	n, _ := strconv.Atoi(o.str(key))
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

func (o object) with(fields object) object { return object{}.set(o).set(fields) }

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

func (o object) add(table string, item object) object {
	o[table] = append(o.list(table), item)
	return item
}

func (o object) remove(table, key, value string) {
	o[table] = where(o.list(table), func(item object) bool { return item.str(key) != value })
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

func each[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, items...), func(item T) bool { return !keep(item) })
}

func having(items []object, key, value string) []object {
	return where(items, func(o object) bool { return o.str(key) == value })
}

func gather(owners []object, table string) []object {
	all := []object{}
	for _, owner := range owners {
		all = append(all, owner.list(table)...)
	}
	return all
}

func reversed[T any](items []T) []T {
	out := append([]T{}, items...)
	slices.Reverse(out)
	return out
}

func first(items []object) object {
	if len(items) == 0 {
		return nil
	}
	return items[0]
}

// find returns the first item that has value under one of the space-separated keys, or nil.
func find(items []object, keys, value string) object {
	for key := range strings.FieldsSeq(keys) {
		if o := first(having(items, key, value)); o != nil {
			return o
		}
	}
	return nil
}

func must(items []object, keys, value, noun string) object {
	o := find(items, keys, value)
	if o == nil {
		panic(notFound(noun))
	}
	return o
}
