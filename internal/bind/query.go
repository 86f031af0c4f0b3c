package bind

import (
	"errors"
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// GitLab's own limits.
const (
	maxQueryLength = 10_000
	maxQueryDepth  = 20
)

// CheckQuery accepts a caller's GraphQL document if it holds queries only. It returns
// every field that is selected, which tells what the keys of the answer stand for.
func CheckQuery(document, operation string) ([]*ast.Field, error) {
	if len(document) > maxQueryLength {
		return nil, fmt.Errorf("the query has %d bytes; the limit is %d", len(document), maxQueryLength)
	}
	doc, err := parser.ParseQuery(&ast.Source{Name: "query", Input: document})
	if err != nil {
		return nil, fmt.Errorf("the query is not valid GraphQL: %w", err)
	}
	var sets []ast.SelectionSet
	for _, op := range doc.Operations {
		if op.Operation != ast.Query {
			return nil, fmt.Errorf("only queries are run, and this document has a %s; find the action for that change",
				op.Operation)
		}
		sets = append(sets, op.SelectionSet)
	}
	if doc.Operations.ForName(operation) == nil {
		return nil, errors.New("the document needs exactly one query, or operation_name must name one of its queries")
	}
	for _, fragment := range doc.Fragments {
		sets = append(sets, fragment.SelectionSet)
	}
	var fields []*ast.Field
	for depth := 0; len(sets) > 0; depth++ {
		if depth == maxQueryDepth {
			return nil, fmt.Errorf("the query nests deeper than the limit of %d levels", maxQueryDepth)
		}
		var inner []ast.SelectionSet
		for _, set := range sets {
			for _, selection := range set {
				switch s := selection.(type) {
				case *ast.Field:
					fields = append(fields, s)
					if s.SelectionSet != nil {
						inner = append(inner, s.SelectionSet)
					}
				case *ast.InlineFragment:
					inner = append(inner, s.SelectionSet)
				}
			}
		}
		sets = inner
	}
	return fields, nil
}
