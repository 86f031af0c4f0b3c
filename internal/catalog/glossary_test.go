package catalog

import (
	"slices"
	"strings"
	"testing"
)

func TestGlossaryNamesOnlyRealParameters(t *testing.T) {
	known := map[string]bool{}
	var note func(Params)
	note = func(params Params) {
		for _, p := range params {
			known[p.Name], known[p.Name+":"+p.Type.String()] = true, true
			known["local."+p.Name] = known["local."+p.Name] || p.Local
			note(p.Fields)
			if p.Item != nil {
				note(p.Item.Fields)
			}
		}
	}
	for _, a := range All() {
		note(slices.Concat(a.Params(), a.Options()))
	}
	for name := range glossary() {
		if !known[name] {
			t.Errorf("no action takes %s", name)
		}
	}
}

func TestExplainTellsNamesakesApart(t *testing.T) {
	for _, c := range []struct{ action, param, want string }{
		{"vulnerability.list", "after", "end_cursor"},
		{"user.contribution_events", "after", ""},
		{"project.hook_add", "url", ""},
		{"user.get", "user_id", "Username"},
		{"job.trace", "tail", "last lines"},
	} {
		got := Explain(Get(c.action).Params().Find(c.param))
		if !strings.Contains(got, c.want) ||
			c.want == "" && got != "" {
			t.Errorf("%s of %s: %q", c.param, c.action, got)
		}
	}
}
