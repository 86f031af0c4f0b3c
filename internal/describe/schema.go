// Package describe tells a caller how to call an action: its JSON Schema, its detail and its search hit.
package describe

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// Depth is how much a schema says beside names, types and enum values.
type Depth uint8

// The depths, shortest first.
const (
	Bare      Depth = iota // nothing more
	Brief                  // what is required, and the meaning of required and common parameters
	Explained              // the meaning of every parameter
)

// Style says how a schema is written.
type Style struct {
	Tier      catalog.Tier // parameters above it are left out
	Depth     Depth
	Closed    bool // other names, aliases included, are invalid
	NoOptions bool // the pipeline's options are left out
}

// AppendSchema appends the JSON Schema of an action's parameters. It has one
// plain type for each property and no references, since some clients refuse anything else.
func AppendSchema(b []byte, a *catalog.Action, style Style) []byte {
	options := a.Options()
	if style.NoOptions {
		options = nil
	}
	b = style.appendFields(append(b, `{"type":"object"`...), a.Params(), options)
	switch {
	case a.Variant != "":
		b = append(b, `,"additionalProperties":true`...)
	case style.Closed:
		b = append(b, `,"additionalProperties":false`...)
	}
	return append(b, '}')
}

func (s Style) appendFields(b []byte, lists ...catalog.Params) []byte {
	var required []string
	b = append(b, `,"properties":{`...)
	for _, params := range lists {
		for i := range params {
			p := &params[i]
			if p.Tier > s.Tier {
				continue
			}
			if b[len(b)-1] != '{' {
				b = append(b, ',')
			}
			b = s.appendParam(append(AppendString(b, p.Name), ':'), p, s.explain(p))
			if isRequired(p) && s.Depth > Bare {
				required = append(required, p.Name)
			}
		}
	}
	if b = append(b, '}'); required != nil {
		b = AppendStrings(append(b, `,"required":`...), required)
	}
	return b
}

// isRequired leaves a file out, because content_base64 can stand in for it.
func isRequired(p *catalog.Param) bool { return p.Required && p.Type != catalog.File }

func (s Style) explain(p *catalog.Param) string {
	if s.Depth == Explained || s.Depth == Brief && (p.Required || p.Common) {
		return catalog.Explain(p)
	}
	return ""
}

func (s Style) appendParam(b []byte, p *catalog.Param, meaning string) []byte {
	b = AppendString(append(b, `{"type":`...), jsonType(p))
	switch {
	case p.Type == catalog.Array:
		b = s.appendParam(append(b, `,"items":`...), p.Item, "")
	case p.Type == catalog.Object && p.Fields == nil:
		b = append(b, `,"additionalProperties":true`...)
	case p.Type == catalog.Object:
		b = s.appendFields(b, p.Fields)
	case p.Enum != nil && jsonType(p) == "string":
		b = AppendStrings(append(b, `,"enum":`...), p.Enum)
	case p.Enum != nil && s.Depth == Bare:
		b = append(b, `,"enum":[`+strings.Join(p.Enum, ",")+"]"...)
	case p.Enum != nil:
		// Gemini takes enums of strings only.
		meaning = strings.TrimPrefix(meaning+". One of "+strings.Join(p.Enum, ", "), ". ")
	case meaning == "" && s.Depth > Bare:
		meaning = formatOf(p.Type)
	}
	if meaning != "" {
		b = AppendString(append(b, `,"description":`...), meaning)
	}
	return append(b, '}')
}

func formatOf(t catalog.Type) string {
	switch t {
	case catalog.Date:
		return "YYYY-MM-DD"
	case catalog.Time:
		return "ISO 8601"
	case catalog.File:
		return "Local path"
	}
	return ""
}

func jsonType(p *catalog.Param) string {
	switch p.Type {
	case catalog.Int:
		return "integer"
	case catalog.Bool:
		return "boolean"
	case catalog.Number, catalog.Array, catalog.Object:
		return p.Type.String()
	}
	return "string"
}

// AppendString appends text as a JSON string; bytes that are not UTF-8 become U+FFFD.
func AppendString(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text)
	return b
}

// AppendStrings appends a JSON array of strings.
func AppendStrings(b []byte, texts []string) []byte {
	b = append(b, '[')
	for i, text := range texts {
		if i > 0 {
			b = append(b, ',')
		}
		b = AppendString(b, text)
	}
	return append(b, ']')
}

// FormSchema returns the schema of a form for the user, with the given values filled in.
func FormSchema(fields catalog.Params, given jsonobj.Object) []byte {
	var required []string
	b := []byte(`{"type":"object","properties":{`)
	for _, p := range fields {
		b = Style{}.appendParam(append(AppendString(b, p.Name), ':'), &p, catalog.Explain(&p))
		b = AppendString(append(b[:len(b)-1], `,"title":`...), Title(p.Name))
		if given.Has(p.Name) {
			b = append(b, `,"default":`+given[p.Name]...)
		} else if p.Required {
			required = append(required, p.Name)
		}
		b = append(b, "},"...)
	}
	return append(AppendStrings(append(b[:len(b)-1], `},"required":`...), required), '}')
}
