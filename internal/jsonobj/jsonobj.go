// Package jsonobj holds JSON objects whose values stay JSON text, such as a call's members.
package jsonobj

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/tidwall/gjson"
)

// Object maps each member's name to its value as JSON text.
type Object map[string]string

// Has reports whether the member was given.
func (o Object) Has(name string) bool { return o[name] != "" }

// Get returns the member; one that was not given reads as the zero of every type.
func (o Object) Get(name string) gjson.Result { return gjson.Parse(o[name]) }

// String returns the member as text.
func (o Object) String(name string) string { return o.Get(name).String() }

// Int returns the member as a whole number.
func (o Object) Int(name string) int { return int(o.Get(name).Int()) }

// Bool reports whether the member is true.
func (o Object) Bool(name string) bool { return o[name] == "true" }

// Strings returns a list member's items as text.
func (o Object) Strings(name string) []string {
	var items []string
	for _, item := range o.Get(name).Array() {
		items = append(items, item.String())
	}
	return items
}

// Set stores a value that encoding/json can write.
func (o Object) Set(name string, value any) { o[name] = Encode(value) }

// With returns a copy with one more member.
func (o Object) With(name string, value any) Object {
	more := make(Object, len(o)+1)
	maps.Copy(more, o)
	more.Set(name, value)
	return more
}

// Pick returns a copy with only the named members.
func (o Object) Pick(names ...string) Object {
	picked := make(Object, len(names))
	for _, name := range names {
		if o.Has(name) {
			picked[name] = o[name]
		}
	}
	return picked
}

// JSON returns the members as an object with sorted keys.
func (o Object) JSON() json.RawMessage {
	raw := make(map[string]json.RawMessage, len(o))
	for name, value := range o {
		raw[name] = json.RawMessage(value)
	}
	return json.RawMessage(Encode(raw))
}

// Encode returns a value of our own making as JSON text.
func Encode(value any) string {
	if found, ok := value.(gjson.Result); ok {
		return found.Raw
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // an escaped < costs a model several tokens
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// Parsed returns the object in the form in which GitLab's answers are read.
func (o Object) Parsed() gjson.Result { return gjson.ParseBytes(o.JSON()) }

// Merged returns a copy with more members, which replace those of the same name.
func (o Object) Merged(more Object) Object {
	all := make(Object, len(o)+len(more))
	maps.Copy(all, o)
	maps.Copy(all, more)
	return all
}

// Without returns a copy that lacks the named members.
func (o Object) Without(names ...string) Object {
	rest := o.Merged(nil)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

// Of opens a JSON object for changes, leaving its values as they are.
func Of(object gjson.Result) Object {
	members := Object{}
	for name, value := range object.Map() {
		members[name] = value.Raw
	}
	return members
}

// List joins JSON values into a list.
func List(items []gjson.Result) gjson.Result {
	raws := make([]string, len(items))
	for i, item := range items {
		raws[i] = item.Raw
	}
	return gjson.Parse("[" + strings.Join(raws, ",") + "]")
}

// From returns a struct's fields, by their JSON tags, as an object.
func From(value any) Object { return Of(gjson.Parse(Encode(value))) }

// Clone returns a value that no longer holds on to the answer that it is part of.
func Clone(value gjson.Result) gjson.Result { return gjson.Parse(strings.Clone(value.Raw)) }

// Raw returns a part of an answer for a field of a struct; nil if it does not exist.
func Raw(value gjson.Result) json.RawMessage {
	if !value.Exists() {
		return nil
	}
	return json.RawMessage(value.Raw)
}
