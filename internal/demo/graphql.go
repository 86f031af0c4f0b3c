package demo

import (
	"net/http"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// A resolver is a GraphQL field that takes arguments or leads to other objects.
type resolver func(args object) any

func graphQL(c *call) any {
	document, err := parser.ParseQuery(&ast.Source{Input: c.param("query")})
	if err != nil {
		panic(queryError(err.Error()))
	}
	operation := document.Operations.ForName(c.param("operationName"))
	if operation == nil {
		panic(queryError("An operation name is required"))
	}
	c.refuseNewerArguments(operation.SelectionSet)
	variables := object{}
	for _, definition := range operation.VariableDefinitions {
		variables[definition.Variable], _ = definition.DefaultValue.Value(nil)
	}
	q := query{document.Fragments, variables.set(c.params.obj("variables"))}
	root := object{
		"groups": resolver(c.groupConnection),
		"group": resolver(func(args object) any {
			return c.groupNode(find(c.visible(c.root.list(".groups")), "full_path", args.str("fullPath")))
		}),
		"namespace": resolver(c.namespaceNode),
		"project": resolver(func(args object) any {
			return c.projectNode(find(c.visible(c.root.list(".projects")), "path_with_namespace", args.str("fullPath")))
		}),
		"currentUser": resolver(c.currentUserNode),
	}
	root.set(c.reviewFields())
	root.set(c.mutations())
	return object{"data": q.project(root, operation.SelectionSet, 0)}
}

// newerArguments are those of root fields that came after the oldest release played.
var newerArguments = []struct{ field, arguments, since string }{
	// app/graphql/resolvers/groups_resolver.rb began with search alone. The first release is an estimate.
	{"groups", "ids topLevelOnly parentPath allAvailable", "18.0"},
	{"groups", "includeSubgroups visibilityLevel", "19.4"},
}

// refuseNewerArguments fails the whole query before any of it runs, as GitLab's validation does.
func (c *call) refuseNewerArguments(selections ast.SelectionSet) {
	for _, selection := range selections {
		field, ok := selection.(*ast.Field)
		if !ok {
			continue
		}
		for _, newer := range newerArguments {
			if newer.field != field.Name || c.since(newer.since) {
				continue
			}
			for name := range strings.FieldsSeq(newer.arguments) {
				if field.Arguments.ForName(name) != nil {
					panic(queryError("Field '" + field.Name + "' doesn't accept argument '" + name + "'"))
				}
			}
		}
	}
}

func queryError(message string) refusal {
	return refusal{http.StatusOK, object{"errors": []object{{"message": message}}}}
}

type query struct {
	fragments ast.FragmentDefinitionList
	variables object
}

// project shapes a value as a selection set asks.
func (q query) project(value any, selections ast.SelectionSet, depth int) any {
	const maxDepth = 20
	if depth > maxDepth {
		panic(queryError("Query has depth above the maximum of " + text(maxDepth)))
	}
	if list, ok := value.([]object); ok {
		return each(list, func(o object) any { return q.project(o, selections, depth) })
	}
	node := asObject(value)
	if node == nil {
		return value
	}
	out := object{}
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			out[s.Alias] = q.project(q.field(node, s), s.SelectionSet, depth+1)
		case *ast.InlineFragment:
			out.set(asObject(q.project(node, s.SelectionSet, depth+1)))
		case *ast.FragmentSpread:
			fragment := q.fragments.ForName(s.Name)
			if fragment == nil {
				panic(queryError("Fragment " + s.Name + " was used, but not defined"))
			}
			out.set(asObject(q.project(node, fragment.SelectionSet, depth+1)))
		}
	}
	return out
}

func (q query) field(node object, field *ast.Field) any {
	if !node.has(field.Name) {
		panic(lacks("the GraphQL field " + field.Name))
	}
	resolve, ok := node[field.Name].(resolver)
	if !ok {
		return node[field.Name]
	}
	args := object{}
	for _, argument := range field.Arguments {
		args[argument.Name], _ = argument.Value.Value(q.variables)
	}
	return resolve(args)
}
