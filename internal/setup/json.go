package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// mergeJSON sets each value by itself, so that what the user added to our entry stays too.
func (c Client) mergeJSON(text, newline string, e Entry) (string, error) {
	if _, err := hujson.Parse([]byte(text + newline + "{}")); err == nil { // empty, or only comments
		text = strings.TrimLeft(text+newline, "\r\n") + "{}" + newline
	}
	root, err := parse(text)
	if err != nil {
		return "", err
	}
	if entry := member(member(root, c.section), e.Name); entry != nil {
		if err := e.checkOurs(stringOf(member(entry, "command"))); err != nil {
			return "", err
		}
	}
	set := func(value string, path ...string) {
		if err == nil {
			text, err = setString(text, newline, append([]string{c.section, e.Name}, path...), value)
		}
	}
	if c.typed {
		set("stdio", "type")
	}
	set(e.Command, "command")
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		set(e.Env[name], "env", name)
	}
	return text, err
}

func parse(text string) (*hujson.Value, error) {
	root, err := hujson.Parse([]byte(text + "\n")) // a last comment needs its line end
	if err != nil {
		return nil, fmt.Errorf("it is not JSON in UTF-8: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return &root, nil
}

// member returns the last member of that name, which is the one that clients read.
func member(v *hujson.Value, name string) (found *hujson.Value) {
	if v == nil {
		return nil
	}
	if object, ok := v.Value.(*hujson.Object); ok {
		for i := range object.Members {
			if stringOf(&object.Members[i].Name) == name {
				found = &object.Members[i].Value
			}
		}
	}
	return found
}

func stringOf(v *hujson.Value) string {
	if v == nil || v.Value.Kind() != '"' {
		return ""
	}
	return v.Value.(hujson.Literal).String()
}

// setString splices one value into the text, in the file's own indentation.
func setString(text, newline string, path []string, value string) (string, error) {
	at, err := parse(text)
	if err != nil {
		return "", err
	}
	unit, depth := indentation(at), 0
	for ; depth < len(path) && member(at, path[depth]) != nil; depth++ {
		at = member(at, path[depth])
	}
	var nested any = value
	for _, name := range slices.Backward(path[depth:]) {
		nested = map[string]any{name: nested}
	}
	encoded, _ := json.MarshalIndent(nested, strings.Repeat(unit, depth), unit)
	addition := strings.ReplaceAll(string(encoded), "\n", newline)
	object, isObject := at.Value.(*hujson.Object)
	switch {
	case depth == len(path) && stringOf(at) == value:
		return text, nil
	case depth == len(path), depth > 0 && at.Value.Kind() == 'n':
		return text[:at.StartOffset] + addition + text[at.EndOffset:], nil
	case !isObject:
		return "", fmt.Errorf("%s is not an object", cmp.Or(strings.Join(path[:depth], "."), "its top level"))
	}
	head := strings.TrimRight(text[:at.EndOffset-1], " \t\r\n")
	if n := len(object.Members); n > 0 && object.Members[n-1].Value.AfterExtra == nil { // no trailing comma
		end := object.Members[n-1].Value.EndOffset
		head = head[:end] + "," + head[end:]
	}
	return head + addition[1:] + text[at.EndOffset:], nil
}

func indentation(root *hujson.Value) string {
	if object, ok := root.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		before := string(object.Members[0].Name.BeforeExtra)
		if line := before[strings.LastIndex(before, "\n")+1:]; line != before && line != "" &&
			strings.Trim(line, " \t") == "" {
			return line
		}
	}
	return "  "
}
