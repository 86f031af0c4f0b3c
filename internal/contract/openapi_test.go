//go:build shared

package contract

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// This file reads GitLab's description on its own, so that a fault in the generator cannot hide itself.

// An operation is what the description says of one route.
type operation struct {
	summary string
	path    []*openapi3.Schema // of each placeholder; nil where none is given
	inputs  map[string]input   // by name, such as labels or not[labels]
}

type input struct {
	schema   *openapi3.Schema
	inBody   bool
	required bool
}

var (
	placeholder = regexp.MustCompile(`\{(\w+)\}`)
	idOrPath    = regexp.MustCompile(`(project|namespace|group)(_id|_path)?$`)
	description struct {
		once       sync.Once
		operations map[string]*operation
		err        error
	}
)

// operations returns every operation by its route's shape.
func operations(t *testing.T) map[string]*operation {
	file := gitlabtest.Shared(t, "gitlab/openapi.yaml")
	description.once.Do(func() {
		var doc *openapi3.T
		doc, description.err = openapi3.NewLoader().LoadFromFile(file)
		if description.err != nil {
			return
		}
		description.operations = map[string]*operation{}
		for _, template := range slices.Sorted(maps.Keys(doc.Paths.Map())) {
			path := optionalPart.ReplaceAllString(strings.TrimPrefix(template, "/api/v4"), "")
			for method, op := range doc.Paths.Value(template).Operations() {
				description.operations[method+" "+placeholder.ReplaceAllString(path, "{}")] = operationOf(path, op)
			}
		}
	})
	if description.err != nil {
		t.Fatal(description.err)
	}
	return description.operations
}

func operationOf(path string, op *openapi3.Operation) *operation {
	o := &operation{summary: op.Summary, inputs: map[string]input{}}
	for _, match := range placeholder.FindAllStringSubmatch(path, -1) {
		var schema *openapi3.Schema
		p := op.Parameters.GetByInAndName("path", match[1])
		if p != nil && p.Schema != nil {
			schema = p.Schema.Value
		}
		o.path = append(o.path, schema)
	}
	for _, ref := range op.Parameters {
		p := ref.Value
		if p.In == "query" {
			o.inputs[p.Name] = input{schema: p.Schema.Value, required: p.Required}
		}
	}
	if op.RequestBody != nil {
		for _, content := range op.RequestBody.Value.Content {
			body := content.Schema.Value
			for name, property := range body.Properties {
				o.inputs[name] = input{
					schema:   property.Value,
					inBody:   true,
					required: slices.Contains(body.Required, name),
				}
			}
		}
	}
	return o
}

// A message is a recorded request, taken apart.
type message struct {
	method   string
	segments []string       // of the path below /api/v4, unescaped
	query    map[string]any // nested as Rails reads it; every leaf is text
	body     map[string]any // of JSON, or of a form, whose leaves are text
}

// text is a value from a path, query or form, where a number or a truth value is spelled out.
type text string

// corrections are the ways in which a row explicitly departs from the description, by GitLab's parameter names.
type corrections struct{ added, retyped, waived map[string]bool }

// correctionsOf compares a row with a bare row on the same routes.
func correctionsOf(a *catalog.Action) corrections {
	c := corrections{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	bare := bareParams(a, a.Routes...)
	sent := func(params catalog.Params, inPath bool, name string) *catalog.Param {
		i := slices.IndexFunc(params,
			func(p catalog.Param) bool { return !p.Local && p.InPath == inPath && p.WireName() == name })
		if i >= 0 {
			return &params[i]
		}
		return nil
	}
	for _, ours := range a.Params() {
		theirs := sent(bare, ours.InPath, ours.WireName())
		if theirs == nil {
			c.added[ours.WireName()] = !ours.Local || c.added[ours.WireName()]
		} else if !ours.Local {
			c.retyped[ours.WireName()] = signature(&ours) != signature(theirs)
		}
	}
	for _, theirs := range bare {
		ours := sent(a.Params(), theirs.InPath, theirs.Name)
		c.waived[theirs.Name] = theirs.Required && (ours == nil || !ours.Required)
	}
	for _, s := range a.Fixed {
		c.added[s.Name], c.waived[s.Name] = sent(bare, false, s.Name) == nil, false
	}
	for _, s := range a.Defaults {
		c.waived[s.Name] = false
	}
	return c
}

func bareParams(a *catalog.Action, routes ...catalog.Route) catalog.Params {
	return (&catalog.Action{Definition: catalog.Definition{Domain: a.Domain, Name: a.Name, Routes: routes}}).Params()
}

func signature(p *catalog.Param) string {
	parts := []any{strings.Replace(p.Type.String(), "text", "string", 1), p.Enum}
	if p.Item != nil {
		parts = append(parts, signature(p.Item))
	}
	for _, f := range p.Fields {
		parts = append(parts, f.Name, f.Required, signature(&f))
	}
	return fmt.Sprint(parts...)
}

// check reports how a request on that route breaks the description.
func (o *operation) check(route catalog.Route, m message, c corrections) error {
	var errs []error
	names := route.Placeholders()
	n := 0
	for i, segment := range strings.Split(route.Shape(), "/")[1:] {
		if segment == "{}" {
			schema := o.path[n]
			if schema != nil && !c.retyped[names[n]] {
				errs = append(errs, o.checkValue(names[n], schema, text(m.segments[i])))
			}
			n++
		}
	}
	for inBody, values := range map[bool]map[string]any{false: m.query, true: m.body} {
		for name, value := range values {
			in, described := o.inputs[name]
			switch {
			// The description gives HEAD a body, which it cannot have.
			case described && in.inBody && !inBody && m.method != "HEAD":
				errs = append(errs, fmt.Errorf("%s belongs in the body", name))
			case inBody && slices.Contains([]string{"GET", "HEAD", "DELETE"}, m.method):
				errs = append(errs, fmt.Errorf("%s belongs in the query", name))
			case !c.added[name] && !c.retyped[name]:
				errs = append(errs, o.checkValue(name, nil, value))
			}
		}
	}
	for name, in := range o.inputs {
		top, _, _ := strings.Cut(name, "[")
		_, inQuery := m.query[top]
		if _, inBody := m.body[top]; in.required && top == name && !inQuery && !inBody && !c.waived[name] {
			errs = append(errs, fmt.Errorf("%s is required", name))
		}
	}
	return errors.Join(errs...)
}

// checkValue holds a value to its schema, or to the one that the description gives under a name such as not[labels].
func (o *operation) checkValue(name string, schema *openapi3.Schema, value any) error {
	if in, described := o.inputs[name]; described && schema == nil {
		schema = in.schema
	}
	flattened := slices.ContainsFunc(slices.Collect(maps.Keys(o.inputs)),
		func(other string) bool { return strings.HasPrefix(other, name+"[") })
	if schema == nil && !flattened {
		return fmt.Errorf("%s is unknown", name)
	}
	if schema != nil && len(schema.OneOf) > 0 {
		// The members overlap, as 7 is an integer and a string, so any will do.
		if slices.ContainsFunc(
			schema.OneOf,
			func(member *openapi3.SchemaRef) bool { return o.checkValue(name, member.Value, value) == nil },
		) {
			return nil
		}
		return fmt.Errorf("%s: %v has none of the allowed types", name, value)
	}
	if schema == nil {
		schema = openapi3.NewObjectSchema()
	}
	var errs []error
	switch value := value.(type) {
	case []any:
		if !schema.Type.Is("array") {
			return fmt.Errorf("%s is no list", name)
		}
		for _, item := range value {
			if _, isObject := item.(map[string]any); isObject && flattened {
				errs = append(errs, o.checkValue(name, openapi3.NewObjectSchema(), item))
			} else if schema.Items != nil {
				errs = append(errs, o.checkValue(name, schema.Items.Value, item))
			}
		}
	case map[string]any:
		if !schema.Type.Permits("object") {
			return fmt.Errorf("%s is no object", name)
		}
		for key, field := range value {
			property := schema.Properties[key]
			if property != nil {
				errs = append(errs, o.checkValue(name+"["+key+"]", property.Value, field))
			} else if flattened || len(schema.Properties) > 0 {
				errs = append(errs, o.checkValue(name+"["+key+"]", nil, field))
			}
		}
		for _, key := range schema.Required {
			if _, given := value[key]; !given {
				errs = append(errs, fmt.Errorf("%s[%s] is required", name, key))
			}
		}
	default:
		errs = append(errs, checkScalar(name, schema, value))
	}
	return errors.Join(errs...)
}

func checkScalar(name string, schema *openapi3.Schema, value any) error {
	if spelled, isText := value.(text); isText {
		value = string(spelled)
		number, notNumber := strconv.ParseFloat(string(spelled), 64)
		truth, notTruth := strconv.ParseBool(string(spelled))
		if notNumber == nil && (schema.Type.Is("integer") || schema.Type.Is("number")) {
			value = number
		} else if notTruth == nil && schema.Type.Is("boolean") {
			value = truth
		}
	}
	// GitLab splits labels at commas, and reads a number where it expects an id or a path as text.
	_, isText := value.(string)
	if isText && schema.Type.Is("array") &&
		strings.HasSuffix(strings.TrimSuffix(name, "]"), "labels") {
		return nil
	}
	if _, isNumber := value.(float64); isNumber && schema.Type.Is("string") && idOrPath.MatchString(name) {
		value = fmt.Sprint(value)
	}
	// The patterns are in Ruby's syntax.
	err := schema.VisitJSON(value, openapi3.EnableFormatValidation(), openapi3.DisablePatternValidation())
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("%s: %#v: %s", name, value, reason)
	}
	return nil
}
