package bind

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// Parse splits a call's parameters by name. They may be an object, that object
// inside a JSON string, or nothing.
func Parse(params string) (jsonobj.Object, error) {
	if len(params) > MaxBytes {
		return nil, fmt.Errorf("the parameters take %d bytes and the limit is %d; "+
			"upload large content from a local file", len(params), MaxBytes)
	}
	if strings.TrimSpace(params) == "" {
		return jsonobj.Object{}, nil
	}
	value, err := parseJSON(params)
	if err == nil && value.Type == gjson.String && !isBlank(value) {
		value, err = parseJSON(value.Str)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("params %w", err)
	case isBlank(value):
		return jsonobj.Object{}, nil
	case !value.IsObject():
		return nil, errors.New(`params must be an object, such as {"project_id": "group/project"}`)
	}
	return members(value)
}

func members(object gjson.Result) (jsonobj.Object, error) {
	found := jsonobj.Object{}
	for name, value := range object.ForEach {
		old, repeated := found[name.Str]
		switch {
		case len(name.Str) > maxWordBytes:
			return nil, fmt.Errorf("a name has %d bytes, and the limit is %d", len(name.Str), maxWordBytes)
		case repeated && old != value.Raw:
			return nil, fmt.Errorf("%s is given twice, with different values", spelling.Quote(name.Str))
		case !repeated && len(found) == maxNames:
			return nil, fmt.Errorf("more than %d parameters are given", maxNames)
		}
		found[name.Str] = value.Raw
	}
	return found, nil
}

func parseJSON(text string) (gjson.Result, error) {
	if nesting(text) > MaxNesting {
		return gjson.Result{}, fmt.Errorf("is nested more than %d deep", MaxNesting)
	}
	if !gjson.Valid(text) {
		return gjson.Result{}, fmt.Errorf("is not valid JSON%s: %s", whereInvalid(text), spelling.Quote(text))
	}
	return gjson.Parse(strings.TrimSpace(text)), nil
}

// whereInvalid names the line and the syntaxErr, which a quote of a long text's start would not show.
func whereInvalid(text string) string {
	syntaxErr, found := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !found {
		return ""
	}
	return fmt.Sprintf(" (line %d: %v)", 1+strings.Count(text[:min(int(syntaxErr.Offset), len(text))], "\n"), syntaxErr)
}

func nesting(text string) (deepest int) {
	var depth int
	var inString bool
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	return deepest
}

// isBlank reports whether a value is one that clients fill unused fields with.
func isBlank(v gjson.Result) bool {
	switch v.Type {
	case gjson.Null:
		return true
	case gjson.String:
		return v.Str == ""
	case gjson.JSON:
		return strings.Trim(v.Raw, "[]{} \t\r\n") == ""
	}
	return false
}
