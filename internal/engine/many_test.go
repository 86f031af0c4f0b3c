package engine_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// onSample returns a session on the sample GitLab under default rules.
func onSample(t *testing.T) (*gitlabtest.Server, *gitlabtest.Session) {
	server := gitlabtest.Sample(t, demo.Newest).Server
	return server, server.Session(engine.Options{})
}

func writesIn(requests []gitlabtest.Request) []gitlabtest.Request {
	return slices.DeleteFunc(requests, func(r gitlabtest.Request) bool {
		return r.Method == http.MethodGet || r.Method == http.MethodHead
	})
}

func withParam(t *testing.T, params, name string, value any) string {
	t.Helper()
	args, err := bind.Parse(params)
	must(t, err)
	return string(args.With(name, value).JSON())
}

func TestEachTakesTargetsAsModelsWriteThem(t *testing.T) {
	_, s := onSample(t)
	const project = `"project_id":"my-group/my-project"`
	for _, params := range []string{
		`{` + project + `,"issue_iid":[1,2]}`,
		`{` + project + `,"iid":"1,2"}`,
		`{` + project + `,"each":[{"issue_iid":1},{"iid":"#2"},{"issue_iid":1}]}`,
		`{` + project + `,"each":"[1, 2]"}`,
		`{` + project + `,"each":[{"issue_iid":[1,2]}]}`,
		`{"project_id":43,"each":["my-group/my-project#1","my-group/my-project#2"]}`,
		`{` + project + `,"each":{"from":"issue.list","params":{"where":"iid < 3","sort_by":"iid"}}}`,
		`{"each":{"from":"issue.list_group","group_id":"my-group","where":"iid < 3 and project_id = 42",` +
			`"sort_by":"iid"}}`,
	} {
		result := s.Call("issue.get", params).JSON
		const want = `[["my-group/my-project#1","my-group/my-project#2"],[1,2],{"done":2}]`
		got := result.Get("[rows.#.target,rows.#.iid,outcomes]").Raw
		if got != want {
			t.Errorf("%s gave %s", params, got)
		}
	}
}

func TestBadTargetsSendNoWrite(t *testing.T) {
	server, s := onSample(t)
	const closing = `{"project_id":42,"state_event":"close",`
	for params, want := range map[string]string{
		closing + `"each":[1,{"issue_iid":2,"titel":"x"}]}`: `target 2 of each: issue.update: ` +
			`unknown parameter`,
		closing + `"each":[{"issue_iid":1,"confirm":true}]}`:                    "holds for the whole call",
		closing + `"each":[{"each":[1]}]}`:                                      "holds for the whole call",
		closing + `"each":[]}`:                                                  "empty list",
		closing + `"each":` + numbers(1001) + `}`:                               "at most 1000 targets",
		closing + `"each":{"from":"issue.list"},"where":"iid = 1"}`:             "only inside each",
		closing + `"each":{"from":"issue.create","params":{"title":"x"}}}`:      "must be an action that lists",
		closing + `"each":{"from":"merge_request.list"}}`:                       "supply none of the ids",
		closing + `"each":{"from":"issue.list","params":{"where":"stat = 1"}}}`: `no item has the field "stat"`,
		closing + `"issue_iid":1,"each":{"from":"issue.list"}}`:                 "supply none of the ids",
		closing + `"issue_iid":1,"plan":"abc"}`:                                 "plan goes with the each",
		`{"project_id":[42,43],"issue_iid":[1,2],"state_event":"close"}`:        "both lists",
	} {
		s.Refused("issue.update", params, want)
	}
	writes := writesIn(server.Requests())
	if len(writes) > 0 {
		t.Errorf("sent %v", writes)
	}
}

func TestAPlanRunsExactlyItsTargets(t *testing.T) {
	server, s := onSample(t)
	const params = `{"project_id":42,"state_event":"close","confirm":true,
		"each":{"from":"issue.list","params":{"state":"opened"}}}`
	first := s.Call("issue.update", params)
	if !first.Partial || first.JSON.Get("targets.0").Str == "" || len(writesIn(server.Requests())) > 0 {
		t.Fatal(first.Structured)
	}

	s.Call("issue.create", `{"project_id":42,"title":"Opened after the plan"}`)
	server.Requests()
	second := s.Call("issue.update", withParam(t, params, "plan", first.JSON.Get("plan")))
	count := second.JSON.Get("targets.#").Int()
	if count != first.JSON.Get("targets.#").Int()+1 || len(writesIn(server.Requests())) > 0 {
		t.Fatal(second.Structured)
	}

	otherChange := withParam(t, withParam(t, params, "title", "x"), "plan", second.JSON.Get("plan"))
	result := s.Call("issue.update", otherChange)
	if !result.JSON.Get("plan").Exists() {
		t.Fatalf("a plan covered another change: %s", result.Structured)
	}
	applied := s.Call("issue.update", withParam(t, params, "plan", second.JSON.Get("plan")))
	if applied.Partial || applied.JSON.Get("outcomes.done").Int() != count {
		t.Error(applied.Structured)
	}
	open := s.Call("issue.list", `{"project_id":42,"state":"opened"}`).JSON.Get("issues.#").Int()
	if open != 0 {
		t.Errorf("%d are still open", open)
	}
}

func TestAPersonIsAskedOnceAboutAllTargets(t *testing.T) {
	server, s := onSample(t)
	request := engine.Request{
		Action:    "issue.delete",
		Params:    []byte(`{"project_id":42,"issue_iid":[1,2]}`),
		Confirmed: true,
		CanAsk:    true,
	}
	_, err := s.Run(t.Context(), request)
	question, asked := errors.AsType[*engine.Unconfirmed](err)
	if !asked {
		t.Fatal(err)
	}
	for _, want := range []string{"for 2 targets", "my-group/my-project", "Document the event format"} {
		if !strings.Contains(question.Question, want) {
			t.Errorf("the question lacks %q: %s", want, question.Question)
		}
	}

	byModel := request
	byModel.Params = []byte(withParam(t, string(request.Params), "plan", question.Digest))
	if _, err := s.Run(t.Context(), byModel); !errors.As(err, &question) || len(writesIn(server.Requests())) > 0 {
		t.Fatalf("the model's plan stood in for the person: %v", err)
	}
	request.Approved = question.Digest
	result, err := s.Run(t.Context(), request)
	if err != nil || result.Partial || len(writesIn(server.Requests())) != 2 {
		t.Errorf("%v: %+v", err, result)
	}
}

func TestAPlanNamesWhatItWouldChange(t *testing.T) {
	_, s := onSample(t)
	plan := s.Call("project.delete", `{"each":{"from":"issue.list","params":{"project_id":42}}}`).JSON
	targets := plan.Get("targets").Raw
	if targets != `["my-group/my-project"]` {
		t.Errorf("the plan to delete the issues' project names %s", targets)
	}
}

func TestSafeModeReturnsThePlan(t *testing.T) {
	server := gitlabtest.Sample(t, demo.Newest).Server
	s := server.Session(engine.Options{Rules: policy.Rules{SafeMode: true, Yolo: true}})
	result := s.Call("issue.delete", `{"project_id":42,"issue_iid":[1,2]}`).JSON
	if result.Get("[safe_mode,targets]").Raw != `[true,["42#1","42#2"]]` || len(writesIn(server.Requests())) > 0 {
		t.Error(result.Raw)
	}
}

func TestWritesStopAndEveryTargetHasAnOutcome(t *testing.T) {
	const targets, accepted, maxInFlight = 100, 10, 8
	for _, status := range []int{http.StatusTooManyRequests, http.StatusBadGateway} {
		for _, action := range []string{"issue.update", "issue.bulk_update"} {
			server, s := agreeable(t, engine.Options{})
			var sent atomic.Int64
			server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if sent.Add(1) > accepted {
					gitlabtest.Answer(status, `{"message":"no"}`)(w, r)
					return
				}
				gitlabtest.Answer(http.StatusOK, `{"iid":`+path.Base(r.URL.Path)+`,"state":"closed"}`)(w, r)
			})
			name := map[string]string{"issue.update": "issue_iid", "issue.bulk_update": "issue_iids"}[action]
			result := s.Call(action, `{"project_id":"a/b","state_event":"close","`+name+`":`+numbers(targets)+`}`)
			counts := result.JSON.Get("[updated,unknown,not_tried.#," +
				"outcomes.done,outcomes.unknown.#.targets|@flatten|#,outcomes.not_tried.#]")
			accounted := 0
			for _, count := range counts.Array() {
				accounted += int(count.Int())
			}
			if sent.Load() > accepted+maxInFlight+1 || accounted != targets || !result.Partial {
				t.Errorf(
					"%s, %d: %d writes, outcomes %s: %.900s",
					action,
					status,
					sent.Load(),
					counts,
					result.Structured,
				)
			}
		}
	}
}

func TestNotTriedCanBePassedBack(t *testing.T) {
	server, s := onSample(t)
	server.Reply("POST /projects/42/issues/2/notes", http.StatusTooManyRequests, `{"message":"slow down"}`)
	const params = `{"project_id":42,"issue_iid":2,"each":[{"body":"one"},{"body":"two"},{"body":"three"}]}`
	left := s.Call("issue.note_create", params).JSON.Get("outcomes.not_tried")

	server.Handle("POST /projects/42/issues/2/notes", nil)
	s.Call("issue.note_create", withParam(t, params, "each", left))
	notes := s.Call("issue.note_list", `{"project_id":42,"issue_iid":2,"where":"len(body) < 6","sort_by":"id"}`)
	got := notes.JSON.Get("notes.#.body").Raw
	if got != `["one","two","three"]` {
		t.Errorf("the comments are %s", got)
	}
}

func TestOutcomesNameEachErrorOnceAndAreNeverCut(t *testing.T) {
	server, s := agreeable(t, engine.Options{MaxResultBytes: 3000})
	server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch project, _ := strconv.Atoi(path.Base(path.Dir(r.URL.Path))); project % 10 {
		case 0:
			gitlabtest.Answer(http.StatusNotFound, `{"message":"404 Project Not Found"}`)(w, r)
		case 1:
			gitlabtest.Answer(http.StatusOK, `[]`)(w, r)
		default:
			gitlabtest.Answer(http.StatusOK, `[{"id":1,"name":"main"}]`)(w, r)
		}
	})
	result := s.Call("branch.list_protected", `{"project_id":`+numbers(200)+`}`)
	outcomes := result.JSON.Get("outcomes.[done,empty.#,failed.#,failed.0.targets.#]").Raw
	if outcomes != "[160,20,1,20]" || !result.Cut || len(result.Structured) > 3000 {
		t.Errorf("%s in %s", outcomes, result.Structured)
	}
	s.Refused("branch.list_protected", `{"project_id":[10,20]}`, "All 2 targets failed", "404")
}

func TestACancelledCallSaysWhatItHadDone(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	server.Handle("POST /projects/1/issues", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		title := gjson.GetBytes(body, "title")
		if title.Str != "second" {
			gitlabtest.Answer(http.StatusCreated, `{"iid":1,"title":`+title.Raw+`}`)(w, r)
			return
		}
		cancel()
		<-r.Context().Done()
	})
	params := `{"project_id":1,"each":[{"title":"first"},{"title":"second"},{"title":"third"}]}`
	result, err := s.Run(ctx, engine.Request{Action: "issue.create", Params: []byte(params)})
	must(t, err)
	got := gjson.Get(result.Structured, "outcomes.[done,unknown.0.targets,not_tried]").Raw
	if got != `[1,["second"],[{"title":"third"}]]` {
		t.Error(result.Structured)
	}
}

func TestARemarkNamesTheTargetsThatItIsAbout(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Handle("GET /projects/1/issues", newShelf(101).ServeHTTP)
	server.Handle("GET /projects/2/issues", newShelf(3).ServeHTTP)
	result := s.Call("issue.list", `{"project_id":[1,2]}`)
	notice := result.JSON.Get("notices.0").Str
	if !strings.HasSuffix(notice, "max_items raises that. (For 1.)") {
		t.Error(notice)
	}
}
