//go:build shared

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// schemaServer answers any valid document with made-up data of the right shape, and fails the test on any other.
type schemaServer struct {
	t         *testing.T
	schema    *ast.Schema
	operation string // the last one
	variables map[string]any
}

func (s *schemaServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Query     string
		Variables map[string]any
	}
	decoder := json.NewDecoder(r.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&body); err != nil {
		s.t.Error(err)
		return
	}
	doc, err := parser.ParseQuery(&ast.Source{Input: body.Query})
	if err != nil {
		s.t.Errorf("%v in %s", err, body.Query)
		return
	}
	errs := validator.ValidateWithRules(s.schema, doc, nil)
	if len(errs) > 0 {
		s.t.Errorf("%v in %s", errs, body.Query)
		return
	}
	op := doc.Operations[0]
	s.operation = op.Name
	s.variables = map[string]any{}
	for name, value := range body.Variables {
		s.variables[catalog.SnakeCase(name)] = value
	}
	if len(body.Variables) != len(op.VariableDefinitions) {
		s.t.Errorf("%s declares %d variables and sends %v", op.Name, len(op.VariableDefinitions), body.Variables)
	}
	for _, v := range op.VariableDefinitions {
		s.check(op.Name+" $"+v.Variable, v.Type, body.Variables[v.Variable])
	}
	// GitLab counts each field, and at most doubles that in a page of 100. Its limit is 200 without a token.
	fields := countFields(op.SelectionSet)
	if 2*fields > 200 || len(body.Query) > 10_000 {
		s.t.Errorf("%s has %d fields and %d characters", op.Name, fields, len(body.Query))
	}
	root := s.schema.Query
	if op.Operation == ast.Mutation {
		root = s.schema.Mutation
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"data": s.object(root, op.SelectionSet, map[string]any{})})
}

// check is as strict as GitLab: no number for a string, and a global id of the right model.
func (s *schemaServer) check(where string, t *ast.Type, value any) {
	def := s.schema.Types[t.Name()]
	text, isText := value.(string)
	_, isNumber := value.(json.Number)
	list, isList := value.([]any)
	object, isObject := value.(map[string]any)
	ok := true
	switch {
	case value == nil:
		ok = !t.NonNull
	case t.Elem != nil && !isList:
		s.check(where, t.Elem, value)
	case t.Elem != nil:
		for _, item := range list {
			s.check(where, t.Elem, item)
		}
	case def.Kind == ast.InputObject:
		ok = isObject
		for name := range object {
			ok = ok && def.Fields.ForName(name) != nil
		}
		for _, f := range def.Fields {
			s.check(where+"."+f.Name, f.Type, object[f.Name])
		}
	case def.Kind == ast.Enum:
		ok = def.EnumValues.ForName(text) != nil
	case def.Name == "NoteableID":
		ok = strings.HasPrefix(text, "gid://gitlab/WorkItem/")
	case gidModel.MatchString(def.Description) &&
		!strings.HasSuffix(where, "status_gid") && !strings.HasSuffix(where, "label_gids"):
		ok = strings.HasPrefix(text, gidModel.FindString(def.Description))
	case def.Name == "Int":
		ok = isNumber
	case def.Name == "Boolean":
		_, ok = value.(bool)
	case def.Name != "JSON":
		ok = isText
	}
	if !ok {
		s.t.Errorf("%s: %#v is no %s", where, value, t)
	}
}

func countFields(set ast.SelectionSet) (n int) {
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			n += 1 + countFields(s.SelectionSet)
		case *ast.InlineFragment:
			n += countFields(s.SelectionSet)
		case *ast.FragmentSpread:
			n += countFields(s.Definition.SelectionSet)
		}
	}
	return n
}

func (s *schemaServer) object(def *ast.Definition, set ast.SelectionSet, into map[string]any) map[string]any {
	applies := func(condition string) bool {
		return slices.Contains(s.schema.GetPossibleTypes(s.schema.Types[condition]), def)
	}
	for _, selection := range set {
		switch f := selection.(type) {
		case *ast.InlineFragment:
			if applies(f.TypeCondition) {
				s.object(def, f.SelectionSet, into)
			}
		case *ast.FragmentSpread:
			if applies(f.Definition.TypeCondition) {
				s.object(def, f.Definition.SelectionSet, into)
			}
		case *ast.Field:
			value := s.value(def, f, f.Definition.Type)
			if earlier, ok := into[f.Alias].([]any); ok {
				value = slices.Concat(earlier, value.([]any))
			}
			into[f.Alias] = value
		}
	}
	return into
}

func (s *schemaServer) value(parent *ast.Definition, f *ast.Field, t *ast.Type) any {
	def := s.schema.Types[t.Name()]
	switch {
	case f.Name == "errors":
		return []any{}
	case f.Name == "parent" && parent.Name == "Group", f.Name == "quickActionsStatus":
		return nil
	case t.Elem != nil && def.IsAbstractType():
		var all []any
		for _, kind := range s.schema.GetPossibleTypes(def) {
			all = append(all, s.object(kind, f.SelectionSet, map[string]any{}))
		}
		return all
	case t.Elem != nil:
		return []any{s.value(parent, f, t.Elem)}
	case def.IsCompositeType():
		return s.object(s.schema.GetPossibleTypes(def)[0], f.SelectionSet, map[string]any{})
	case def.Kind == ast.Enum:
		return def.EnumValues[0].Name
	case f.Name == "id" && gidModel.MatchString(def.Description):
		return gidModel.FindString(def.Description) + "7"
	case f.Name == "id":
		return "gid://gitlab/" + parent.Name + "/7"
	case f.Name == "iid":
		return "7"
	case f.Name == "url", f.Name == "webUrl":
		return "https://gitlab.example/groups/acme/-/epics/7"
	case def.Name == "Int":
		return 7
	case def.Name == "Boolean":
		return false
	}
	return "Epic" // as a type's name it passes for an epic, and as a label or status it can be asked for
}

func sample(p *catalog.Param, all bool) any {
	switch {
	case p.Enum != nil:
		return p.Enum[0]
	case p.Type == catalog.Array:
		return []any{sample(p.Item, all)}
	case p.Type == catalog.Object:
		return samples(p.Fields, all)
	case p.Type == catalog.Path:
		return "acme"
	case p.Type == catalog.JSON:
		return map[string]any{"someKey": 1}
	case p.Type == catalog.Bool:
		return true
	case p.Type == catalog.Date, p.Type == catalog.Time:
		return "2026-03-04"
	case p.Type != catalog.String, p.Name == "discussion_id":
		return 7
	}
	return "Epic"
}

func samples(params catalog.Params, all bool) map[string]any {
	args := map[string]any{}
	for _, p := range params {
		if all || p.Required {
			args[p.Name] = sample(&p, all)
		}
	}
	return args
}

func TestEveryGraphQLRowSendsWhatTheSchemaAllows(t *testing.T) {
	schema, err := loadSchema(gitlabtest.Shared(t, "gitlab/schema.graphql"))
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range catalog.All() {
		if len(a.Routes) == 0 || !a.Routes[0].IsGraphQL() {
			continue
		}
		for _, all := range []bool{false, true} {
			t.Run(fmt.Sprint(a.ID, " all=", all), func(t *testing.T) {
				args := samples(a.Params(), all)
				for _, names := range a.AnyOf {
					args[names[0]] = sample(a.Params().Find(names[0]), all)
				}
				server := &schemaServer{t: t, schema: schema}
				if a.Is(catalog.DotCom) { // the engine would refuse it for a server on loopback
					request := bind.GraphQL(a, jsonobj.Object{}.With("full_path", "acme"))
					server.ServeHTTP(httptest.NewRecorder(),
						httptest.NewRequest(request.Method, request.Path, bytes.NewReader(request.JSON)))
					return
				}
				if a.ID == "issue.work_item_create" {
					args["type"] = "Epic"
				}
				gitlab := gitlabtest.New(t)
				gitlab.Handle("POST /api/graphql", server.ServeHTTP)
				for _, route := range []string{"GET /groups/7", "GET /projects/7"} {
					gitlab.Reply(route, http.StatusOK, `{"id":7,"full_path":"acme"}`)
				}
				session := gitlab.Session(engine.Options{Rules: policy.Rules{Yolo: true, Tier: new(catalog.Ultimate)}})
				result := session.Call(a.ID, jsonobj.Encode(args))
				if server.operation != a.Routes[0].Path() {
					t.Errorf("the last operation was %q", server.operation)
				}
				for _, p := range a.Params() {
					if _, given := args[p.Name]; given && !p.Local && server.variables[p.WireName()] == nil {
						t.Errorf("%s was not sent: %v", p.Name, server.variables)
					}
				}
				if strings.Contains(result.Structured, `"nodes":{`) || strings.Contains(result.Structured, "gid://") {
					t.Errorf("GraphQL's shape shows in %s", result.Structured)
				}
			})
		}
	}
}
