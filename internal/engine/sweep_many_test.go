package engine_test

// These sweeps hold the list questions and each to the masks and the policy.

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// listWithSecrets returns items that differ only in the secrets given.
func listWithSecrets(secrets ...string) string {
	const fields = `"token":"@","key":"K","value":"@","import_url":"https://u:@@h/r.git","title":"glpat-` + `@abcdefgh"`
	const item = `{"id":#,"iid":#,` + fields + `,"variables":[{` + fields + `}],"properties":{` + fields + `}}`
	items := make([]string, len(secrets))
	for i, secret := range secrets {
		items[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "@@", secret+"@", "@", secret).Replace(item)
	}
	return "[" + strings.Join(items, ",") + "]"
}

// If two lists that differ only in their secrets give the same answer, the answer tells nothing of them.
func TestSweepNoQuestionTellsAMaskedValue(t *testing.T) {
	worlds := []string{listWithSecrets("AAA", "AAA", "ZZZZZ"), listWithSecrets("7", "5", "BBB")}
	var questions []jsonobj.Object
	for _, path := range []string{"token", "value", "import_url", "title", "variables.value", "properties.token"} {
		stats := fmt.Sprintf(`count(%s > "M"), distinct(%[1]s)`, path)
		questions = append(questions,
			jsonobj.Object{}.With("where", fmt.Sprintf(`%s ~ "AAA" or %[1]s = 7`, path)),
			jsonobj.Object{}.With("sort_by", "-"+path).With("top", 1),
			jsonobj.Object{}.With("group_by", path).With("stats", stats),
		)
	}
	server := sampleServer(t)
	s := server.Session(yolo)
	answered := 0
	for i, a := range catalog.All() {
		if a.Options().Find("where") == nil || a.Is(catalog.PlainValues) {
			continue
		}
		// Each list gets a sixth of the questions, which keeps the sweep quick.
		for _, question := range questions[i%6*3:][:3] {
			params := string(gitlabtest.SampleArgs(a, false).Merged(question).JSON())
			var answers []string
			for _, world := range worlds {
				server.Fallback = gitlabtest.Answer(http.StatusOK, world)
				result, err := s.Run(t.Context(), engine.Request{Action: a.ID, Params: []byte(params)})
				if err == nil {
					answered++
					answers = append(answers, result.Markdown+result.Structured)
				}
				answers = append(answers, fmt.Sprint(err))
			}
			if !slices.Equal(answers[:len(answers)/2], answers[len(answers)/2:]) {
				t.Errorf("%s %s tells the secrets apart: %.600q", a.ID, params, answers)
			}
		}
		server.Requests()
	}
	if answered < 1000 {
		t.Errorf("only %d questions were answered", answered)
	}
}

func TestTargetsCannotBeChosenByAMaskedValue(t *testing.T) {
	server := gitlabtest.New(t)
	server.Fallback = gitlabtest.Answer(http.StatusOK, `[{"key":"A","value":"PLANTED"},{"key":"B","value":"other"}]`)
	s := server.Session(engine.Options{})
	const from = `{"project_id":1,"each":{"from":"ci_variable.list","params":{"project_id":1,"where":%q}}}`
	for where, want := range map[string]int{`value ~ "PLANT"`: 0, `value !~ "PLANT"`: 2} {
		plan := s.Call("ci_variable.delete", fmt.Sprintf(from, where))
		if int(plan.JSON.Get("targets.#").Int()) != want {
			t.Errorf("%s chose %s", where, plan.Structured)
		}
	}
	const revealing = `{"project_id":1,"each":{"from":"ci_variable.list","params":{"reveal":true}}}`
	s.Refused("ci_variable.get", revealing, "reveal")
}

// asEach gives an action's sample arguments as the only target of each, and with its project from a list.
func asEach(a *catalog.Action) (calls []jsonobj.Object) {
	args := gitlabtest.SampleArgs(a, false)
	if a.Options().Find("each") == nil || len(args) == 0 || a.Params().Find("timeout_seconds") != nil {
		return nil
	}
	calls = append(calls, jsonobj.Object{"each": "[" + string(args.JSON()) + "]"})
	if args.Has("project_id") {
		from := jsonobj.Object{"each": `{"from":"group.projects","params":{"group_id":"inside"}}`}
		calls = append(calls, args.Without("project_id").Merged(from))
	}
	return calls
}

// sweepEach runs every action through each. Its list is allowed, but names a project that lies outside.
func sweepEach(t *testing.T, rules policy.Rules, request engine.Request, check func(outcome)) {
	t.Helper()
	server := sampleServer(t)
	server.Reply("GET /groups/inside", http.StatusOK, `{"id":9,"full_path":"inside"}`)
	server.Reply("GET /groups/inside/projects", http.StatusOK,
		`[{"id":1,"path_with_namespace":"inside/moved","web_url":"`+server.URL+`/inside/moved"}]`)
	server.Reply("GET /projects/inside%2Fmoved", http.StatusOK, `{"id":1,"path_with_namespace":"outside/app"}`)
	s := server.Session(engine.Options{Rules: rules}).Session
	calls := 0
	for _, a := range catalog.All() {
		for _, args := range asEach(a) {
			calls++
			request.Action = a.ID
			request.Params = args.JSON()
			_, err := s.Run(t.Context(), request)
			if strings.Contains(fmt.Sprint(err), "inside the server") {
				t.Errorf("%s: %v", a.ID, err)
			}
			check(outcome{action: a, err: err, text: string(request.Params), sent: server.Requests()})
		}
	}
	if calls < 1500 {
		t.Errorf("only %d calls took each", calls)
	}
}

func TestSweepEachWritesNothingWhenForbidden(t *testing.T) {
	for name, test := range map[string]struct {
		rules   policy.Rules
		request engine.Request
	}{
		"read-only":     {policy.Rules{ReadOnly: true, Yolo: true}, engine.Request{}},
		"safe mode":     {policy.Rules{SafeMode: true}, engine.Request{PreApproved: true}},
		"the read tool": {policy.Rules{Yolo: true}, engine.Request{ReadOnly: true}},
		"excluded":      {policy.Rules{Yolo: true, Exclude: []string{"*"}}, engine.Request{}},
		"allow-list":    {policy.Rules{Yolo: true, Namespaces: []string{"inside"}}, engine.Request{}},
	} {
		sweepEach(t, test.rules, test.request, func(o outcome) {
			limited := test.rules.Namespaces != nil
			for _, r := range o.sent {
				within := strings.HasPrefix(r.Path, "/projects/") && strings.Count(r.Path, "/") > 2
				if limited && within || changes(r) && (!limited || !o.action.Is(catalog.Anywhere)) {
					t.Errorf("%s: %s %s sent %s", name, o.action.ID, o.text, r)
				}
			}
		})
	}
}

func TestSweepTheModelsWordRunsNoRiskyEach(t *testing.T) {
	for _, canAsk := range []bool{false, true} {
		asked := 0
		written := 0
		sweepEach(t, policy.Rules{}, engine.Request{Confirmed: true, CanAsk: canAsk}, func(o outcome) {
			if _, unconfirmed := errors.AsType[*engine.Unconfirmed](o.err); unconfirmed {
				asked++
			}
			if !slices.ContainsFunc(o.sent, changes) {
				return
			}
			written++
			if o.action.Effect == catalog.Destructive || strings.Contains(o.text, `"from":"group.projects"`) {
				t.Errorf("%s %s wrote without a plan", o.action.ID, o.text)
			}
		})
		if written < 200 || canAsk && asked < 400 {
			t.Errorf("only %d plain writes ran, and %d calls asked", written, asked)
		}
	}
}

func TestEachHoldsItsListToThePolicy(t *testing.T) {
	server := sampleServer(t)
	s := server.Session(engine.Options{Rules: policy.Rules{Yolo: true, Exclude: []string{"ci_variable.list"}}})
	s.Refused("ci_variable.get", `{"project_id":1,"each":{"from":"ci_variable.list"}}`, "excluded")
	s.Refused("project.get", `{"each":{"from":"project.delete","params":{"project_id":1}}}`, "writes")
	sent := server.Requests()
	if sent != nil {
		t.Errorf("sent %v", sent)
	}
}
