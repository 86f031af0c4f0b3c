package catalog_test

import (
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// FuzzParseParams holds the reader of the notation to its writer.
func FuzzParseParams(f *testing.F) {
	f.Add(`title! n:int(1|2) s:(a b|c) l:[{path! line:int m:[[text]]}]! o:{} g:gid<Issue>`)
	f.Fuzz(func(t *testing.T, list string) {
		params, err := catalog.ParseParams(list)
		if err != nil {
			return
		}
		again, err := catalog.ParseParams(params.String())
		if err != nil || again.String() != params.String() {
			t.Errorf("%q was written as %q and read as %q, %v", list, params, again, err)
		}
	})
}
