package contract_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// clientFields lists the JSON names in GitLab's own client, which takes long to compile.
const clientFields = "testdata/client_fields.txt"

// A view shows nothing for a field that does not exist, so a misspelled one would go unnoticed. The answers that
// hooks make themselves are held against their views where those hooks are tested.
func TestViewsNameFieldsThatGitLabHas(t *testing.T) {
	const otherFields = "testdata/other_fields.txt"
	known := map[string]bool{catalog.Rest: true}
	snapshot, err := os.ReadFile(clientFields)
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.Lines(string(snapshot)) {
		known[strings.TrimSpace(name)] = true
	}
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
