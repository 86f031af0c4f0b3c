package cli

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

func parsed(t *testing.T, action *catalog.Action, args ...string) *invocation {
	a := &app{}
	a.rootCommand()
	inv := &invocation{action: action}
	if err := (&parser{invocation: inv, settings: a.settings}).parse(args); err != nil {
		t.Fatalf("%s %q: %v", action.ID, args, err)
	}
	return inv
}

// What help shows must be what the parser takes, whichever settings and other flags share a name or its start.
func TestEveryActionAndParameterCanBeTyped(t *testing.T) {
	commands := (&app{}).rootCommand().Commands()
	for _, action := range catalog.All() {
		words := strings.Fields(commandOf(action))
		count, err := nameOfAction(words)
		if err != nil || count == 0 || lookupWords(words[:count]...) != action {
			t.Errorf("%q does not name %s: %v", words, action.ID, err)
		}
		for _, cmd := range commands {
			if cmd.Name() == words[0] {
				t.Errorf("the command %s hides %s", cmd.Name(), action.ID)
			}
		}
		for _, p := range slices.Concat(action.Params(), action.Options()) {
			inv := parsed(t, action, flagOf(p.Name), "true")
			if len(inv.args) != 1 || inv.args[0].fromFile || bind.ParamNamed(action, inv.args[0].name).Name != p.Name {
				t.Errorf("%s: %s gives %+v", action.ID, flagOf(p.Name), inv.args)
			}
		}
	}
}

func TestPositionalValues(t *testing.T) {
	for line, want := range map[string]string{
		"issue.get 7":                       "issue_iid=7",
		"issue.get a/b 7":                   "project_id=a/b issue_iid=7",
		"issue.get a/b#7":                   "url=a/b#7",
		"issue.get https://h/a/b 7":         "url=https://h/a/b issue_iid=7",
		"issue.delete 7 8":                  "refused",
		"issue.list 42":                     "project_id=42",
		"issue.create -p x {a}":             "project_id=x title={a}",
		"issue.create a/b":                  "title=a/b",
		"issue.create -p x https://h/y":     "project_id=x title=https://h/y",
		"issue.note_create a/b#7 @ana":      "url=a/b#7 body=@ana",
		"issue.note_create 7 x=y":           "issue_iid=7 body=x=y",
		"merge_request.get a/b":             "project_id=a/b",
		"pipeline.wait 9":                   "pipeline_id=9",
		"repository.file_get src/a.go":      "file_path=src/a.go",
		"repository.file_get a/b src/a.go":  "project_id=a/b file_path=src/a.go",
		"branch.create a/b fix/x":           "project_id=a/b branch_name=fix/x",
		"branch.delete -p a/b -- --merged":  "project_id=a/b branch_name=--merged",
		"issue.list --no-confidential -n 5": "confidential=false max_items=5",
		"issue.list --created-after -7d":    "created_after=-7d",
		"issue.list --sort-by -weight":      "sort_by=-weight",
	} {
		words := strings.Fields(line)
		inv := parsed(t, catalog.Get(words[0]), words[1:]...)
		got := []string{"refused"}
		if inv.placePositional() == nil {
			got = nil
			for _, arg := range inv.args {
				got = append(got, arg.name+"="+arg.value)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gives %q, want %s", line, got, want)
		}
	}
}

func FuzzValuesSurviveTheCommandLine(f *testing.F) {
	f.Add("a=b \"c\"\r\n\u009b\u202e")
	f.Add("@/etc/passwd")
	f.Fuzz(func(t *testing.T, value string) {
		var out strings.Builder
		a := &app{terminal: newTerminal(nil, &out, nil)}
		params, err := a.paramsOf(t.Context(), parsed(t, catalog.Get("issue.create"), "--title="+value))
		if err != nil && !utf8.ValidString(value) {
			return
		}
		_ = a.printJSON(params.JSON())
		var got struct{ Title string }
		err = json.Unmarshal([]byte(out.String()), &got)
		if err != nil || got.Title != value || strings.ContainsAny(out.String(), "\x1b\r\u009b") {
			t.Errorf("%q became %q, %v", value, &out, err)
		}
	})
}
