package hook

import (
	"strings"
	"testing"
)

func FuzzParseGitmodules(f *testing.F) {
	f.Add("[submodule \"a\"]\n\tpath = a ; b\n\turl = \"../a.git\"\n")
	f.Add("path=\n[\n[submodule\nurl=\"")
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range parseGitmodules(text) {
			if !strings.Contains(text, m.URL) || strings.Contains(m.Name+m.Path+m.URL, "\n") {
				t.Errorf("%q gave %+v", text, m)
			}
		}
	})
}
