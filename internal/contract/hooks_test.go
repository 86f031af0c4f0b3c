package contract_test

import (
	"slices"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestRowsAndHooksNameEachOther(t *testing.T) {
	hooks := gitlabtest.Hooks()
	unused := gitlabtest.Hooks()
	for _, d := range catalog.Domains() {
		for _, a := range slices.Concat(d.Actions(), d.Steps()) {
			for _, name := range a.Hooks {
				delete(unused, name)
				if hooks[name] == nil {
					t.Errorf("%s names the hook %s, which does not exist", a.ID, name)
				}
			}
		}
	}
	for name := range unused {
		t.Errorf("no row names the hook %s", name)
	}
}
