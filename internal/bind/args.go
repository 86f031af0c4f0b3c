// Package bind turns loose arguments into checked ones, and those into a request. It does no I/O.
package bind

import (
	"encoding/json"
	"maps"

	"github.com/tidwall/gjson"
)

// Args are an action's arguments by name, each as JSON text.
type Args map[string]string

// Has reports whether the argument was given.
func (a Args) Has(name string) bool { return a[name] != "" }

// Get returns the argument; one that was not given reads as the zero of every type.
func (a Args) Get(name string) gjson.Result { return gjson.Parse(a[name]) }

// String returns the argument as text.
func (a Args) String(name string) string { return a.Get(name).String() }

// Int returns the argument as a whole number.
func (a Args) Int(name string) int { return int(a.Get(name).Int()) }

// Bool reports whether the argument is true.
func (a Args) Bool(name string) bool { return a[name] == "true" }

// Strings returns a list argument's items as text.
func (a Args) Strings(name string) []string {
	var items []string
	for _, item := range a.Get(name).Array() {
		items = append(items, item.String())
	}
	return items
}

// Set stores a value that encoding/json can write.
func (a Args) Set(name string, value any) { a[name] = Encode(value) }

// With returns a copy with one more argument.
func (a Args) With(name string, value any) Args {
	more := make(Args, len(a)+1)
	maps.Copy(more, a)
	more.Set(name, value)
	return more
}

// Pick returns a copy with only the named arguments.
func (a Args) Pick(names ...string) Args {
	picked := make(Args, len(names))
	for _, name := range names {
		if a.Has(name) {
			picked[name] = a[name]
		}
	}
	return picked
}

// JSON returns the arguments as an object with sorted keys.
func (a Args) JSON() json.RawMessage {
	raw := make(map[string]json.RawMessage, len(a))
	for name, value := range a {
		raw[name] = json.RawMessage(value)
	}
	return json.RawMessage(Encode(raw))
}

// Encode returns a value of our own making as JSON text.
func Encode(value any) string {
	if found, ok := value.(gjson.Result); ok {
		return found.Raw
	}
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Merged returns a copy with more arguments, which replace those of the same name.
func (a Args) Merged(more Args) Args {
	all := make(Args, len(a)+len(more))
	maps.Copy(all, a)
	maps.Copy(all, more)
	return all
}
