package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// A field is one value of an entry.
type field struct {
	path  []string
	value any // a string or a list of strings
}

// mergeJSON sets each value by itself, so that what the user added to our entry stays too.
func (c Client) mergeJSON(text, newline string, e Entry) (string, error) {
	text = withRoot(text, newline)
	servers, err := c.jsonServers(text)
	if err != nil {
		return "", err
	}
	old, registered := servers[e.Name]
	if registered {
		if err := e.checkOurs(old); err != nil {
			return "", err
		}
	}
	for _, f := range c.fields(e, old.Args) {
		text, err = setValue(text, newline, append([]string{c.section, e.Name}, f.path...), f.value)
		if err != nil {
			return "", err
		}
	}
	return text, nil
}

// fields spells an entry for the client, with the arguments that the user has given the command.
func (c Client) fields(e Entry, args []string) []field {
	var fields []field
	add := func(value any, path ...string) {
		if value != "" {
			fields = append(fields, field{path, value})
		}
	}
	if e.URL != "" {
		add(c.hostedType, "type")
		add(e.URL, c.urlKey)
		if e.BearerEnv != "" {
			add("Bearer "+fmt.Sprintf(c.reference, e.BearerEnv), "headers", "Authorization")
		}
		return fields
	}
	add(c.localType, "type")
	if c.commandList {
		add(append([]string{e.Command}, args...), "command")
	} else {
		add(e.Command, "command")
	}
	values := c.handover(e).values
	for _, name := range slices.Sorted(maps.Keys(values)) {
		add(values[name], c.envKey, name)
	}
	return fields
}

// withRoot adds an empty object to a text that has nothing but comments.
func withRoot(text, newline string) string {
	if _, err := hujson.Parse([]byte(text + newline + "{}")); err != nil {
		return text
	}
	return strings.TrimLeft(text+newline, "\r\n") + "{}" + newline
}

func (c Client) jsonServers(text string) (map[string]server, error) {
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	servers := map[string]server{}
	for name, entry := range plain(member(root, c.section)).ForEach {
		s := server{
			URL:      entry.Get(c.urlKey).Str,
			Env:      map[string]string{},
			Disabled: entry.Get("disabled").Bool() || entry.Get("enabled").Type == gjson.False,
		}
		for i, word := range slices.Concat(entry.Get("command").Array(), entry.Get("args").Array()) {
			if i == 0 {
				s.Command = word.Str
			} else {
				s.Args = append(s.Args, word.Str)
			}
		}
		for variable, value := range entry.Get(c.envKey).Map() {
			s.Env[variable] = value.String()
		}
		servers[name.Str] = s
	}
	return servers, nil
}

// plain returns a value, which may be nil, without its comments and spaces.
func plain(v *hujson.Value) gjson.Result {
	if v == nil {
		return gjson.Result{}
	}
	clone := v.Clone()
	clone.Minimize()
	return gjson.ParseBytes(clone.Pack())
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

// setValue splices one value into the text, in the file's own indentation.
func setValue(text, newline string, path []string, value any) (string, error) {
	at, err := parse(text)
	if err != nil {
		return "", err
	}
	unit := indentation(at)
	depth := 0
	for ; depth < len(path) && member(at, path[depth]) != nil; depth++ {
		at = member(at, path[depth])
	}
	nested := value
	for _, name := range slices.Backward(path[depth:]) {
		nested = map[string]any{name: nested}
	}
	encoded, _ := json.MarshalIndent(nested, strings.Repeat(unit, depth), unit)
	addition := strings.ReplaceAll(string(encoded), "\n", newline)
	object, isObject := at.Value.(*hujson.Object)
	switch {
	case depth == len(path) && jsonobj.Encode(plain(at).Value()) == jsonobj.Encode(value):
		return text, nil
	case depth == len(path), depth > 0 && at.Value.Kind() == 'n':
		return text[:at.StartOffset] + addition + text[at.EndOffset:], nil
	case !isObject:
		return "", fmt.Errorf("%s is not an object", cmp.Or(strings.Join(path[:depth], "."), "its top level"))
	}
	head := strings.TrimRight(text[:at.EndOffset-1], " \t\r\n")
	n := len(object.Members)
	if n > 0 && object.Members[n-1].Value.AfterExtra == nil { // no trailing comma
		end := object.Members[n-1].Value.EndOffset
		head = head[:end] + "," + head[end:]
	}
	return head + addition[1:] + text[at.EndOffset:], nil
}

// indentation returns what stands before the file's first member on its line, or two spaces.
func indentation(root *hujson.Value) string {
	const usual = "  "
	object, ok := root.Value.(*hujson.Object)
	if !ok || len(object.Members) == 0 {
		return usual
	}
	before := string(object.Members[0].Name.BeforeExtra)
	indent := before[strings.LastIndex(before, "\n")+1:]
	if indent == before || indent == "" || strings.Trim(indent, " \t") != "" {
		return usual
	}
	return indent
}
