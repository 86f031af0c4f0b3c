// Package describe tells a caller how to call an action: its JSON Schema, its detail and its search hit.
package describe

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// Schema is the part of JSON Schema that every client takes: one plain type for each value, and no references.
type Schema struct {
	Type        string          `json:"type,omitempty"`
	Const       string          `json:"const,omitempty"`
	Enum        []any           `json:"enum,omitempty"` // strings or json.Numbers
	Items       *Schema         `json:"items,omitempty"`
	Properties  Properties      `json:"properties,omitzero"`
	Required    []string        `json:"required,omitzero"`
	Open        *bool           `json:"additionalProperties,omitempty"`
	OneOf       []*Schema       `json:"oneOf,omitempty"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
}

// Properties are the members of an object. They keep their order, in which the most useful come first.
type Properties []Property

// Property is a named member of an object.
type Property struct {
	Name   string
	Schema *Schema
}

// MarshalJSON writes the properties as an object.
func (properties Properties) MarshalJSON() ([]byte, error) {
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	object.WriteByte('{')
	for i, property := range properties {
		if i > 0 {
			object.WriteByte(',')
		}
		_ = encoder.Encode(property.Name) // a string can always be encoded
		object.WriteByte(':')
		if err := encoder.Encode(property.Schema); err != nil {
			return nil, err
		}
	}
	object.WriteByte('}')
	return object.Bytes(), nil
}

// Strings returns texts as the values of an enum.
func Strings(texts []string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return values
}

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
	Validated bool // a client may refuse calls by it, so it forbids no other way to name the objects
}

// SchemaOf returns the schema of an action's parameters.
func SchemaOf(a *catalog.Action, style Style) *Schema {
	params := a.Params()
	if !style.NoOptions {
		params = slices.Concat(params, a.Options())
	}
	schema := style.object(params)
	if style.Validated && !style.NoOptions {
		allowAlternatives(a, schema, style.Closed)
	}
	switch {
	case a.Variant != "":
		schema.Open = new(true)
	case style.Closed:
		schema.Open = new(false)
	}
	return schema
}

// eachInBrief describes each where it stands in every tool. Clients refuse a property of two types,
// so the list or the object is asked for as text.
const eachInBrief = "JSON: [params] or {from,params}"

// allowAlternatives lets url, each or a selector stand in for ids.
// Clients refuse anyOf at the root, so the ids are asked for in words, by Identification.
func allowAlternatives(a *catalog.Action, schema *Schema, closed bool) {
	ids := replaceableIDs(a)
	schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return slices.Contains(ids, name) })
	if len(schema.Required) == 0 {
		schema.Required = nil
	}
	if closed {
		schema.Description = Identification(a)
	}
}

// replaceableIDs returns the required parameters that a URL, a target or a selector can supply.
func replaceableIDs(a *catalog.Action) (names []string) {
	inURLs := []string{"file_path", "path", "artifact_path", "filename", "branch", "ref_name", "from", "to"}
	for _, p := range a.Params() {
		if isRequired(&p) && (p.IsID() || slices.Contains(inURLs, p.Name)) {
			names = append(names, p.Name)
		}
	}
	return names
}

// Identification names the ids that a validated schema does not require, or returns "" if there are none.
func Identification(a *catalog.Action) string {
	ids := replaceableIDs(a)
	if ids == nil {
		return ""
	}
	if a.Options().Find("url") == nil {
		return "Needs " + strings.Join(ids, ", ") + ", or each."
	}
	return "Needs " + strings.Join(ids, ", ") + ", or url or each."
}

func explainedSchema(a *catalog.Action, tier catalog.Tier) json.RawMessage {
	return json.RawMessage(jsonobj.Encode(SchemaOf(a, Style{Tier: tier, Depth: Explained})))
}

// FormSchema returns the schema of a form for the user, with the given values filled in.
func FormSchema(fields catalog.Params, given jsonobj.Object) *Schema {
	form := &Schema{Type: "object", Properties: Properties{}, Required: []string{}}
	for _, p := range fields {
		field := Style{}.value(&p, catalog.Explain(&p))
		field.Title = Title(p.Name)
		if given.Has(p.Name) {
			field.Default = json.RawMessage(given[p.Name])
		} else if p.Required {
			form.Required = append(form.Required, p.Name)
		}
		form.Properties = append(form.Properties, Property{p.Name, field})
	}
	return form
}

func (s Style) object(params catalog.Params) *Schema {
	schema := &Schema{Type: "object", Properties: make(Properties, 0, len(params))}
	for i := range params {
		p := &params[i]
		if p.Tier > s.Tier {
			continue
		}
		schema.Properties = append(schema.Properties, Property{p.Name, s.value(p, s.explain(p))})
		if isRequired(p) && s.Depth > Bare {
			schema.Required = append(schema.Required, p.Name)
		}
	}
	return schema
}

// isRequired leaves a file out, because content_base64 can stand in for it.
func isRequired(p *catalog.Param) bool { return p.Required && p.Type != catalog.File }

func (s Style) explain(p *catalog.Param) string {
	// A model may never see the server's instructions, so it must learn here when to confirm.
	essential := p.Required || p.Common || p.Name == "confirm"
	if s.Depth == Explained || s.Depth == Brief && essential {
		return catalog.Explain(p)
	}
	if s.Depth == Brief && p.Name == "each" {
		return eachInBrief
	}
	return ""
}

func (s Style) value(p *catalog.Param, meaning string) *Schema {
	schema := &Schema{Type: jsonType(p)}
	switch {
	case p.Type == catalog.Array:
		schema.Items = s.value(p.Item, "")
	case p.Type == catalog.Object && p.Fields == nil:
		schema.Open = new(true)
	case p.Type == catalog.Object:
		schema = s.object(p.Fields)
	case p.Enum != nil && schema.Type == "string":
		schema.Enum = Strings(p.Enum)
	case p.Enum != nil && s.Depth == Bare:
		for _, number := range p.Enum {
			schema.Enum = append(schema.Enum, json.Number(number))
		}
	case p.Enum != nil:
		// Gemini takes enums of strings only.
		meaning = joinSentences(meaning, "One of "+strings.Join(p.Enum, ", "))
	case meaning == "" && s.Depth > Bare:
		meaning = formatOf(p.Type)
	}
	schema.Description = meaning
	return schema
}

// joinSentences joins a sentence without its full stop, which may be empty, to the next.
func joinSentences(first, second string) string {
	if first == "" {
		return second
	}
	return first + ". " + second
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
