package contract_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// A view shows nothing for a field that does not exist, so a misspelled one would go unnoticed. The answers that
// hooks make themselves are held against their views where those hooks are tested.
func TestViewsNameFieldsThatGitLabHas(t *testing.T) {
	const otherFields = "testdata/other_fields.txt"
	known := map[string]bool{catalog.Rest: true}
	addClientFields(known, reflect.TypeFor[gl.Client](), map[reflect.Type]bool{})
	for _, op := range catalog.Documents().Operations {
		addSelected(known, op.SelectionSet)
	}
	for _, fragment := range catalog.Documents().Fragments {
		addSelected(known, fragment.SelectionSet)
	}
	listed, err := os.ReadFile(otherFields)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		names, _, _ := strings.Cut(line, "#")
		for name := range strings.FieldsSeq(names) {
			known[name] = true
		}
	}
	for _, a := range catalog.All() {
		if a.View == nil || a.Hooks != nil {
			continue
		}
		for _, name := range keysOf(a.View) {
			if !known[name] {
				t.Errorf("%s shows %s: mend its spelling, or add it to %s", a.ID, name, otherFields)
				known[name] = true
			}
		}
	}
}

// addClientFields adds the JSON names of everything that GitLab's own client returns.
func addClientFields(names map[string]bool, t reflect.Type, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		addClientFields(names, t.Elem(), seen)
	case reflect.Interface:
		for method := range t.Methods() {
			for result := range method.Type.Outs() {
				addClientFields(names, result, seen)
			}
		}
	case reflect.Struct:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names[name] = true
			addClientFields(names, field.Type, seen)
		}
	}
}

func addSelected(names map[string]bool, set ast.SelectionSet) {
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			names[catalog.SnakeCase(s.Alias)] = true
			names["more_"+catalog.SnakeCase(s.Alias)] = true // the engine adds it to a connection that goes on
			addSelected(names, s.SelectionSet)
		case *ast.InlineFragment:
			addSelected(names, s.SelectionSet)
		}
	}
}

func keysOf(view *catalog.View) []string {
	var keys []string
	for _, field := range slices.Concat(view.Fields(false), view.Fields(true)) {
		keys = append(keys, slices.Concat(field.Paths...)...)
		if field.View != nil && field.View != view {
			keys = append(keys, keysOf(field.View)...)
		}
	}
	return keys
}
