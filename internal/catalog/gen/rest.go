package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

var (
	optionalPart = regexp.MustCompile(`\([^()]+\)`) // Grape's, such as (-/)
	placeholder  = regexp.MustCompile(`\{(\w+)\}`)
	// The description leaves many dates as plain strings.
	timeName = regexp.MustCompile(
		`(_at|(created|updated|finished|deployed|used|activity|expires)_(after|before))$|^(since|until)$`,
	)
)

// restFacts reads every operation, keyed by its route's shape.
func restFacts(file string) (factSet, error) {
	doc, err := openapi3.NewLoader().LoadFromFile(file)
	if err != nil {
		return nil, err
	}
	facts := factSet{}
	for _, template := range slices.Sorted(maps.Keys(doc.Paths.Map())) {
		path := optionalPart.ReplaceAllString(strings.TrimPrefix(template, "/api/v4"), "")
		for method, op := range doc.Paths.Value(template).Operations() {
			f := fact{path: pathParams(path, op), params: fieldList(inputs(op))}
			if _, err := catalog.ParseParams(f.path + " " + f.params); err != nil {
				return nil, fmt.Errorf("%s %s: %w", method, path, err)
			}
			facts[method+" "+placeholder.ReplaceAllString(path, "{}")] = f
		}
	}
	return facts, nil
}

func pathParams(path string, op *openapi3.Operation) string {
	var list []string
	for _, match := range placeholder.FindAllStringSubmatch(path, -1) {
		schema := openapi3.NewSchema()
		p := op.Parameters.GetByInAndName("path", match[1])
		if p != nil && p.Schema != nil {
			schema = p.Schema.Value
		}
		list = append(list, field(match[1], schema))
	}
	return strings.Join(list, " ")
}

// inputs gathers query and body parameters in one object: GitLab takes either
// in both places, and the method decides where we send them.
func inputs(op *openapi3.Operation) *openapi3.Schema {
	all := openapi3.NewObjectSchema()
	for _, ref := range op.Parameters {
		p := ref.Value
		if p.In == "query" {
			add(all, p.Name, p.Schema.Value, p.Required)
		}
	}
	if op.RequestBody != nil {
		for _, content := range op.RequestBody.Value.Content {
			for name, property := range content.Schema.Value.Properties {
				add(all, name, property.Value, slices.Contains(content.Schema.Value.Required, name))
			}
		}
	}
	return all
}

// add folds a bracketed name such as not[labels] into its parent.
func add(object *openapi3.Schema, name string, schema *openapi3.Schema, required bool) {
	if object.Properties == nil {
		object.Properties = openapi3.Schemas{}
	}
	if parent, child, nested := strings.Cut(name, "["); nested {
		if object.Properties[parent] == nil {
			object.WithProperty(parent, openapi3.NewObjectSchema())
		}
		into := object.Properties[parent].Value
		if into.Items != nil {
			into = into.Items.Value
			into.Type = &openapi3.Types{"object"}
		}
		add(into, strings.Replace(child, "]", "", 1), schema, required)
		return
	}
	object.WithProperty(name, schema)
	if required {
		object.Required = append(object.Required, name)
	}
}

// fieldList puts the required fields first.
func fieldList(object *openapi3.Schema) string {
	var required, optional []string
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		f := field(name, object.Properties[name].Value)
		if slices.Contains(object.Required, name) {
			required = append(required, f+"!")
		} else {
			optional = append(optional, f)
		}
	}
	return strings.Join(append(required, optional...), " ")
}

func field(name string, schema *openapi3.Schema) string {
	t := typeOf(name, schema)
	if t != "string" {
		return name + ":" + strings.TrimPrefix(t, "string")
	}
	return name
}

func typeOf(name string, s *openapi3.Schema) string {
	switch {
	case len(s.OneOf) > 0:
		return unionOf(name, s.OneOf)
	case s.Type.Is("array") && s.Items == nil:
		return "[string]"
	case s.Type.Is("array"):
		item := *s.Items.Value
		item.Enum = append(item.Enum, s.Enum...)
		return "[" + typeOf(name, &item) + "]"
	case s.Type.Is("object"):
		return "{" + fieldList(s) + "}"
	case s.Type.Is("integer"):
		return "int" + enumOf(s)
	case s.Type.Is("number"):
		return "number"
	case s.Type.Is("boolean"):
		return "bool"
	case s.Format == "binary":
		return "file"
	case len(s.Enum) > 0:
		return "string" + enumOf(s)
	case s.Format == "date", s.Format == "" && strings.HasSuffix(name, "_date"):
		return "date"
	case s.Format == "date-time", timeName.MatchString(name):
		return "time"
	}
	return "string"
}

// unionOf picks the one type that takes every member's values.
func unionOf(name string, members openapi3.SchemaRefs) string {
	var types []string
	for _, m := range members {
		types = append(types, typeOf(name, m.Value))
	}
	switch joined := strings.Join(types, " "); {
	case strings.Contains(joined, "{"):
		return "json"
	case strings.Contains(joined, "[int]"):
		return "[id]"
	case strings.Contains(joined, "["):
		return types[slices.IndexFunc(types, func(t string) bool { return t[0] == '[' })]
	case slices.Contains(types, "int"):
		return "id"
	}
	return "string"
}

func enumOf(s *openapi3.Schema) string {
	var values []string
	for _, v := range s.Enum {
		value := fmt.Sprint(v)
		if v != nil && value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	if values == nil {
		return ""
	}
	return "(" + strings.Join(values, "|") + ")"
}
