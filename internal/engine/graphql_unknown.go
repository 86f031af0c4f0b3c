package engine

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// GraphQL refuses a whole document for one field that the instance lacks. This file takes such fields out.

var (
	unknownSelection = regexp.MustCompile(`^Field '(\w+)' doesn't exist on type|^No such type (\w+)`)
	graphQLName      = regexp.MustCompile(`\w+`)
	graphQLVariable  = regexp.MustCompile(`\$\w+`)
)

// essentialFields are those without which an answer cannot be read or acted on.
var essentialFields = []string{"id", "iid", "errors", "nodes", "pageInfo", "hasNextPage", "endCursor"}

// An unknown is a field or a fragment's type that the instance lacks.
type unknown struct {
	name   string
	parent string // as GitLab's error path spells it; empty if the error has no path
}

// A trimmer cuts the unknowns out of a document.
type trimmer struct {
	doc      *ast.QueryDocument
	unknowns []unknown
	spread   map[string]bool // the fragments met so far, and whether anything is left of them
	removed  []string        // what a caller would miss
	changed  bool
}

// withoutUnknown returns the request without what GitLab's errors call unknown, and the names of what it left out.
// It returns nil if an error is about anything else, or if the result at root or an argument would be lost.
func withoutUnknown(request *gitlab.Request, errs gjson.Result, root string) (*gitlab.Request, []string) {
	essential := slices.Concat(essentialFields, graphQLName.FindAllString(root, -1))
	unknowns := unknownsIn(errs)
	if unknowns == nil ||
		slices.ContainsFunc(unknowns, func(u unknown) bool { return slices.Contains(essential, u.name) }) {
		return nil, nil
	}
	body := gjson.ParseBytes(request.JSON)
	doc, err := parser.ParseQuery(&ast.Source{Input: body.Get("query").Str})
	if err != nil {
		return nil, nil
	}
	t := &trimmer{doc: doc, unknowns: unknowns, spread: map[string]bool{}}
	op := doc.Operations[0]
	op.SelectionSet = t.trim(op.SelectionSet, string(op.Operation)+" "+op.Name)
	doc.Fragments = slices.DeleteFunc(doc.Fragments, func(f *ast.FragmentDefinition) bool { return !t.spread[f.Name] })
	if !t.changed || op.SelectionSet == nil {
		return nil, nil
	}

	variables := jsonobj.Of(body.Get("variables"))
	for _, name := range unusedVariables(doc) {
		if name != catalog.Paid {
			return nil, nil
		}
		delete(variables, name)
		op.VariableDefinitions = slices.DeleteFunc(op.VariableDefinitions, func(v *ast.VariableDefinition) bool {
			return v.Variable == name
		})
	}
	trimmed := bind.GraphQLRequest(formatDocument(doc), op.Name, variables.JSON())
	trimmed.Writes = request.Writes
	return trimmed, t.removed
}

// unknownsIn returns nil unless the errors are about unknown selections, and what follows from those.
func unknownsIn(errs gjson.Result) []unknown {
	var unknowns []unknown
	for _, e := range errs.Array() {
		message := e.Get("message").Str
		match := unknownSelection.FindStringSubmatch(message)
		if match == nil && strings.HasSuffix(message, "but not used") {
			continue
		}
		if match == nil {
			return nil
		}
		found := unknown{name: match[1] + match[2]}
		path := e.Get("path").Array()
		if len(path) > 1 {
			found.parent = path[len(path)-2].Str
		}
		unknowns = append(unknowns, found)
	}
	return unknowns
}

func (t *trimmer) trim(set ast.SelectionSet, parent string) ast.SelectionSet {
	var kept ast.SelectionSet
	for _, selection := range set {
		if t.keeps(selection, parent) {
			kept = append(kept, selection)
		}
	}
	return kept
}

// keeps trims a selection, and reports whether anything is left of it.
func (t *trimmer) keeps(selection ast.Selection, parent string) bool {
	switch s := selection.(type) {
	case *ast.Field:
		if t.removes(s.Name, parent, s.Directives) {
			return false
		}
		leaf := len(s.SelectionSet) == 0
		s.SelectionSet = t.trim(s.SelectionSet, s.Alias)
		return leaf || s.SelectionSet != nil
	case *ast.InlineFragment:
		if t.removes(s.TypeCondition, parent, s.Directives) {
			return false
		}
		s.SelectionSet = t.trim(s.SelectionSet, "... on "+s.TypeCondition)
		return s.SelectionSet != nil
	case *ast.FragmentSpread:
		if _, met := t.spread[s.Name]; !met {
			fragment := t.doc.Fragments.ForName(s.Name)
			fragment.SelectionSet = t.trim(fragment.SelectionSet, "fragment "+s.Name)
			t.spread[s.Name] = fragment.SelectionSet != nil
		}
		return t.spread[s.Name]
	}
	return true
}

// removes reports whether the selection is unknown. One with a directive is asked for only in case the instance
// is a paid one, so nobody misses it.
func (t *trimmer) removes(name, parent string, directives ast.DirectiveList) bool {
	if !slices.Contains(t.unknowns, unknown{name, parent}) && !slices.Contains(t.unknowns, unknown{name: name}) {
		return false
	}
	t.changed = true
	shown := catalog.SnakeCase(strings.TrimPrefix(name, "WorkItemWidget"))
	if len(directives) == 0 && !slices.Contains(t.removed, shown) {
		t.removed = append(t.removed, shown)
	}
	return true
}

// unusedVariables returns those that occur only where they are declared.
func unusedVariables(doc *ast.QueryDocument) []string {
	uses := map[string]int{}
	for _, variable := range graphQLVariable.FindAllString(formatDocument(doc), -1) {
		uses[variable[len("$"):]]++
	}
	var unused []string
	for name, count := range uses {
		if count == 1 {
			unused = append(unused, name)
		}
	}
	return unused
}

func formatDocument(doc *ast.QueryDocument) string {
	var text strings.Builder
	formatter.NewFormatter(&text, formatter.WithIndent(""), formatter.WithCompacted()).FormatQueryDocument(doc)
	return strings.Join(strings.Fields(text.String()), " ")
}
