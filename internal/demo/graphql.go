package demo

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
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
		"currentUser": resolver(func(object) any { return c.actor.only("name username") }),
	}
	root.set(c.reviewFields())
	return object{"data": q.project(root, operation.SelectionSet, 0)}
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
	if depth > 20 {
		panic(queryError("Query has depth above the maximum of 20"))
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

func (c *call) groupNode(group object) object {
	if group == nil {
		return nil
	}
	return object{
		"__typename":  "Group",
		"id":          "gid://gitlab/Group/" + group.str("id"),
		"name":        group["name"],
		"path":        group["path"],
		"fullName":    group["full_name"],
		"fullPath":    group["full_path"],
		"description": group["description"],
		"visibility":  group["visibility"],
		"webUrl":      group["web_url"],
		"parent": resolver(
			func(object) any { return c.groupNode(find(c.root.list(".groups"), "id", group.str("parent_id"))) },
		),
	}
}

func (c *call) groupConnection(args object) any {
	groups := c.visible(c.root.list(".groups"))
	if path := args.str("parentPath"); path != "" {
		parent := find(groups, "full_path", path)
		if parent == nil {
			panic(queryError("Could not find parent group with path " + path))
		}
		if groups = below(groups, "full_path", parent); !args.is("includeSubgroups") {
			groups = having(groups, "parent_id", parent.str("id"))
		}
	}
	groups = where(groups, func(group object) bool {
		return (!args.is("topLevelOnly") || group["parent_id"] == nil) &&
			cmp.Or(args.str("visibilityLevel"), group.str("visibility")) == group.str("visibility") &&
			(args["ids"] == nil || slices.Contains(args.strs("ids"), c.groupNode(group).str("id"))) &&
			mentions(object{"name": group["name"], "path": group["full_path"]}, args.str("search"))
	})
	slices.SortStableFunc(groups, func(a, b object) int { return strings.Compare(a.str("name"), b.str("name")) })
	cursors := each(groups, func(group object) string {
		return base64.RawURLEncoding.EncodeToString([]byte(`{"id":"` + group.str("id") + `"}`))
	})
	start := slices.Index(cursors, args.str("after")) + 1
	if start == 0 && args.str("after") != "" {
		panic(queryError("Please provide a valid cursor"))
	}
	end := min(start+min(cmp.Or(max(args.num("first"), 0), 100), 100), len(groups))
	info := object{"hasNextPage": end < len(groups), "hasPreviousPage": start > 0, "startCursor": nil, "endCursor": nil}
	if end > start {
		info.set(object{"startCursor": cursors[start], "endCursor": cursors[end-1]})
	}
	return object{"count": len(groups), "nodes": each(groups[start:end], c.groupNode), "pageInfo": info}
}
