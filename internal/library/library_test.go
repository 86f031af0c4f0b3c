package library

import (
	"net/url"
	"regexp"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// Any text is safe to resolve, and comes back unchanged from an escaped variable.
func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"", "a/b/issue/1", "100%25.txt", "{x} $ref=y", "42/file/main//"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		resolve(Scheme + "project/" + text)
		if text == "" || len(text) > 400 {
			return
		}
		escaped := url.PathEscape(text)
		r, vars := resolve(Scheme + "project/" + escaped + "/file/main/" + escaped)
		if r == nil || vars["project_id"] != text || vars["path"] != text {
			t.Errorf("%q gave %v", text, vars)
		}
	})
}

func TestNamedActionsExist(t *testing.T) {
	var texts []string
	for _, p := range Prompts() {
		texts = append(append(texts, p.instruction), p.Actions()...)
	}
	for _, r := range Resources() {
		guide, _ := guides.ReadFile(r.path + ".md")
		texts = append(texts, r.Action(), string(guide))
	}
	for _, src := range sources {
		texts = append(texts, src.call.action())
	}
	id := regexp.MustCompile(`\b[a-z_]{3,}\.[a-z_]{3,}\b`)
	for _, text := range texts {
		for _, name := range id.FindAllString(text, -1) {
			a, _ := catalog.Lookup(name)
			if a == nil {
				t.Errorf("there is no action %s", name)
			}
		}
	}
}
