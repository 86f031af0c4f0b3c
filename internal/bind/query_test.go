package bind

import (
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

func FuzzCheckQuery(f *testing.F) {
	for _, seed := range []string{
		"{a}", "query A{x} mutation B{y}", ",mutation{y}", "query mutation{x}", "{...f} fragment f on Q{a: b{...f}}",
	} {
		f.Add(seed, "")
	}
	f.Fuzz(func(t *testing.T, document, operation string) {
		if _, err := CheckQuery(document, operation); err != nil {
			return
		}
		doc, _ := parser.ParseQuery(&ast.Source{Input: document})
		for _, op := range doc.Operations {
			if op.Operation != ast.Query {
				t.Errorf("a %s was accepted in %q", op.Operation, document)
			}
		}
	})
}
