package bind

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// GraphQL builds the request of a row whose route is an operation. The document is cut
// down to the variables that are given, so an older GitLab never sees what it lacks unless it is used.
func GraphQL(a *catalog.Action, args jsonobj.Object) *gitlab.Request {
	op := *Operation(a)
	variables := jsonobj.Object{}
	var given ast.VariableDefinitionList
	for _, v := range op.VariableDefinitions {
		value := variable(a, args, v)
		if value != "" {
			variables[v.Variable] = value
			given = append(given, v)
		}
	}
	op.VariableDefinitions = given
	p := pruner{given: variables}
	op.SelectionSet = p.selections(op.SelectionSet)
	var text strings.Builder
	formatter.NewFormatter(&text, formatter.WithIndent(""), formatter.WithCompacted()).
		FormatQueryDocument(&ast.QueryDocument{Operations: ast.OperationList{&op}, Fragments: p.fragments})
	request := GraphQLRequest(strings.Join(strings.Fields(text.String()), " "), op.Name, variables.JSON())
	request.Writes = op.Operation == ast.Mutation
	return request
}

// Operation returns the operation that a row's route names.
func Operation(a *catalog.Action) *ast.OperationDefinition {
	return catalog.Documents().Operations.ForName(a.Routes[0].Path())
}

// GraphQLRequest wraps a document, the operation in it to run, and its variables.
func GraphQLRequest(document, operation string, variables json.RawMessage) *gitlab.Request {
	body := jsonobj.Object{"query": jsonobj.Encode(document), "variables": cmp.Or(string(variables), "{}")}
	if operation != "" {
		body.Set("operationName", operation)
	}
	return &gitlab.Request{Method: "POST", Path: "/api/graphql", JSON: body.JSON()}
}

// variable returns a variable's value as JSON text, or "" if it has none.
func variable(a *catalog.Action, args jsonobj.Object, v *ast.VariableDefinition) string {
	name := catalog.SnakeCase(v.Variable)
	for _, fixed := range a.Fixed {
		if fixed.Name == name {
			return jsonobj.Encode(fixed.Value)
		}
	}
	p := &catalog.Param{Name: name, Type: catalog.JSON} // what a hook sets is sent as it is
	i := slices.IndexFunc(a.Params(), func(p catalog.Param) bool { return p.WireName() == name })
	if i >= 0 {
		p = &a.Params()[i]
	}
	switch cleared := slices.Contains(args.Strings("clear"), p.Name); {
	case cleared && v.Type.Elem != nil:
		return "[]"
	case cleared && v.Type.NamedType == "String":
		return `""`
	case cleared:
		return "null"
	case args.Has(p.Name):
		return graphQLValue(p, args.Get(p.Name), v.Type.Name() == "String" || v.Type.Name() == "ID")
	case v.DefaultValue != nil:
		fallback, _ := v.DefaultValue.Value(nil)
		return jsonobj.Encode(fallback)
	}
	return ""
}

func graphQLValue(p *catalog.Param, value gjson.Result, asText bool) string {
	switch {
	case p.Type == catalog.Array:
		var items []string
		for _, item := range value.Array() {
			items = append(items, graphQLValue(p.Item, item, asText))
		}
		return "[" + strings.Join(items, ",") + "]"
	case p.Type == catalog.Object:
		fields := jsonobj.Object{}
		for _, field := range p.Fields {
			item := value.Get(field.Name)
			if item.Exists() {
				fields[camelCase(field.Name)] = graphQLValue(&field, item, strings.HasSuffix(field.Name, "iid"))
			}
		}
		return string(fields.JSON())
	case p.Model != "":
		return jsonobj.Encode(GlobalID(p.Model, value.String()))
	case asText && value.Type == gjson.Number:
		return jsonobj.Encode(value.Raw)
	}
	return value.Raw
}

// GlobalID returns GraphQL's name for an object. Whatever model the id claims to be of, it gets this one.
func GlobalID(model, id string) string {
	return "gid://gitlab/" + model + "/" + id[strings.LastIndexByte(id, '/')+1:]
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// A pruner copies the parts of a document whose variables are all given.
type pruner struct {
	given     jsonobj.Object
	fragments ast.FragmentDefinitionList // those that are still spread
}

func (p *pruner) selections(set ast.SelectionSet) (kept ast.SelectionSet) {
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			if p.includes(s.Directives) {
				field := *s
				field.Arguments = p.arguments(s.Arguments)
				field.SelectionSet = p.selections(s.SelectionSet)
				kept = append(kept, &field)
			}
		case *ast.InlineFragment:
			if p.includes(s.Directives) {
				fragment := *s
				fragment.SelectionSet = p.selections(s.SelectionSet)
				kept = append(kept, &fragment)
			}
		case *ast.FragmentSpread:
			if p.fragments.ForName(s.Name) == nil {
				fragment := *catalog.Documents().Fragments.ForName(s.Name)
				fragment.SelectionSet = p.selections(fragment.SelectionSet)
				p.fragments = append(p.fragments, &fragment)
			}
			kept = append(kept, s)
		}
	}
	return kept
}

func (p *pruner) includes(directives ast.DirectiveList) bool {
	return len(directives) == 0 || p.arguments(directives[0].Arguments) != nil
}

func (p *pruner) arguments(all ast.ArgumentList) (kept ast.ArgumentList) {
	for _, argument := range all {
		value := p.value(argument.Value)
		if value != nil {
			kept = append(kept, &ast.Argument{Name: argument.Name, Value: value})
		}
	}
	return kept
}

// value returns nil for a variable that is not given, and for an object or list that has nothing left.
func (p *pruner) value(v *ast.Value) *ast.Value {
	if v.Kind == ast.Variable && !p.given.Has(v.Raw) {
		return nil
	}
	kept := &ast.Value{Kind: v.Kind, Raw: v.Raw}
	for _, child := range v.Children {
		value := p.value(child.Value)
		if value != nil {
			kept.Children = append(kept.Children, &ast.ChildValue{Name: child.Name, Value: value})
		}
	}
	if len(v.Children) > 0 && kept.Children == nil {
		return nil
	}
	return kept
}
