package catalog

import (
	"embed"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

//go:embed graphql/*.graphql
var documentFiles embed.FS

// Paid is the variable that includes the fields which GitLab's Community Edition lacks.
const Paid = "paid"

// Documents returns the operations and fragments of the graphql folder, parsed on first use.
//
// An operation's variables are its action's parameters, except Paid and those named
// *_gid or *_gids, which a hook looks up. A variable that is not given and has no default
// is pruned with whatever uses it, so a row may make a non-null one optional. Results
// come in snake_case with numeric ids; a look-up keeps a global id by the alias gid.
var Documents = sync.OnceValue(func() *ast.QueryDocument {
	all := &ast.QueryDocument{}
	files, _ := documentFiles.ReadDir("graphql")
	for _, file := range files {
		text, _ := documentFiles.ReadFile("graphql/" + file.Name())
		doc, err := parser.ParseQuery(&ast.Source{Name: file.Name(), Input: string(text)})
		if err != nil {
			panic(err) // generation reads every document, so no fault is shipped
		}
		all.Operations = append(all.Operations, doc.Operations...)
		all.Fragments = append(all.Fragments, doc.Fragments...)
	}
	return all
})
