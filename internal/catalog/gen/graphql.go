package main

import (
	_ "embed"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

//go:embed newer.graphql
var newerSchema string

var (
	setByHook = regexp.MustCompile(`_gids?$|^` + catalog.Paid + `$`)
	gidModel  = regexp.MustCompile(`gid://gitlab/([\w:]+)/`)
	scalars   = map[string]string{
		"Int":     "int",
		"Float":   "number",
		"Boolean": "bool",
		"Date":    "date",
		"Time":    "time",
		"JSON":    "json",
	}
)

// graphQLFacts validates every document, and returns each operation's variables as its parameters.
func graphQLFacts(file string) (factSet, error) {
	schema, err := loadSchema(file)
	if err != nil {
		return nil, err
	}
	problems := validator.ValidateWithRules(schema, catalog.Documents(), nil)
	if len(problems) > 0 {
		return nil, problems
	}
	facts := factSet{}
	for _, op := range catalog.Documents().Operations {
		var list []string
		for _, v := range publicVariables(op) {
			list = append(list, input(schema, catalog.SnakeCase(v.Variable), v.Type, v.DefaultValue))
		}
		facts["GQL "+op.Name] = fact{params: strings.Join(list, " ")}
	}
	return facts, nil
}

func publicVariables(op *ast.OperationDefinition) ast.VariableDefinitionList {
	return slices.DeleteFunc(slices.Clone(op.VariableDefinitions), func(v *ast.VariableDefinition) bool {
		return setByHook.MatchString(v.Variable)
	})
}

func loadSchema(file string) (*ast.Schema, error) {
	text, err := os.ReadFile(file) //nolint:gosec // the developer names the file
	if err != nil {
		return nil, err
	}
	// GitLab's file declares the built-in types itself.
	doc, err := parser.ParseSchemas(&ast.Source{Name: file, Input: string(text), BuiltIn: true},
		&ast.Source{Name: "newer.graphql", Input: newerSchema})
	if err != nil {
		return nil, err
	}
	for _, extension := range doc.Extensions {
		extension.Fields = slices.DeleteFunc(extension.Fields, func(f *ast.FieldDefinition) bool {
			old := doc.Definitions.ForName(extension.Name).Fields.ForName(f.Name)
			if old != nil {
				old.Arguments = append(old.Arguments, f.Arguments...)
			}
			return old != nil
		})
	}
	return validator.ValidateSchemaDocument(doc)
}

func input(schema *ast.Schema, name string, t *ast.Type, fallback *ast.Value) string {
	kind := inputType(schema, name, t)
	if kind != "string" {
		name += ":" + kind
	}
	if t.NonNull && fallback == nil {
		name += "!"
	}
	return name
}

func inputType(schema *ast.Schema, name string, t *ast.Type) string {
	if t.Elem != nil {
		return "[" + inputType(schema, name, t.Elem) + "]"
	}
	var parts []string
	switch def := schema.Types[t.NamedType]; {
	case def.Kind == ast.Enum:
		for _, value := range def.EnumValues {
			if !retired(value.Directives) {
				parts = append(parts, value.Name)
			}
		}
		return "(" + strings.Join(parts, "|") + ")"
	case def.Kind == ast.InputObject:
		for _, f := range def.Fields {
			if !retired(f.Directives) {
				parts = append(parts, input(schema, catalog.SnakeCase(f.Name), f.Type, f.DefaultValue))
			}
		}
		return "{" + strings.Join(parts, " ") + "}"
	case strings.HasSuffix(name, "iid"), strings.HasSuffix(name, "iids"):
		return "int"
	case def.Name == "ID" && slices.Contains([]string{"project_id", "group_id", "parent_path", "full_path"}, name):
		return "path"
	case gidModel.MatchString(def.Description):
		return "gid<" + gidModel.FindStringSubmatch(def.Description)[1] + ">"
	case scalars[def.Name] != "":
		return scalars[def.Name]
	}
	return "string"
}

// retired tells what is deprecated from what is experimental, which GitLab marks the same way.
func retired(directives ast.DirectiveList) bool {
	d := directives.ForName("deprecated")
	return d != nil && !strings.Contains(d.Arguments.ForName("reason").Value.Raw, "Experiment")
}
