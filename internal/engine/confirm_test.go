package engine_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// attempt returns the question that a call ends with, if any, and how many writes it sent.
func attempt(t *testing.T, server *gitlabtest.Server, s *engine.Session, r engine.Request) (*engine.Unconfirmed, int) {
	_, err := s.Run(t.Context(), r)
	question, _ := errors.AsType[*engine.Unconfirmed](err)
	reads := func(sent gitlabtest.Request) bool { return !changes(sent) }
	return question, len(slices.DeleteFunc(server.Requests(), reads))
}

func TestAPersonDecidesOnWhatIsGrave(t *testing.T) {
	server := sampleServer(t)
	s := server.Session(engine.Options{}).Session
	for action, params := range map[string]string{
		"project.delete":     `{"project_id":1,"confirm":true}`,
		"project.member_add": `{"project_id":1,"user_id":2,"access_level":50,"confirm":true}`,
		"issue.update":       `{"project_id":1,"issue_iid":2,"confidential":false,"confirm":true}`,
		"ci_variable.get":    `{"project_id":1,"key":"K","reveal":true,"confirm":true}`,
	} {
		request := engine.Request{Action: action, Params: []byte(params), Confirmed: true, CanAsk: true, Approved: "0"}
		question, writes := attempt(t, server, s, request)
		if question == nil || writes > 0 {
			t.Fatalf("%s ran on the model's word", action)
		}
		request.Approved = question.Digest
		again, _ := attempt(t, server, s, request)
		if again != nil {
			t.Errorf("%s asked twice", action)
		}
		request.Approved = ""
		yoloSession := server.Session(engine.Options{Rules: policy.Rules{Yolo: true}}).Session
		asked, _ := attempt(t, server, yoloSession, request)
		if asked != nil {
			t.Errorf("%s asked in YOLO mode", action)
		}
		request.CanAsk = false
		asked, _ = attempt(t, server, s, request)
		if asked != nil {
			t.Errorf("%s cannot be run where no person can be asked", action)
		}
	}
	lesser := engine.Request{
		Action:    "branch.delete",
		Params:    []byte(`{"id":1,"branch":"b"}`),
		Confirmed: true,
		CanAsk:    true,
	}
	question, writes := attempt(t, server, s, lesser)
	if question != nil || writes != 1 {
		t.Errorf("a confirmed branch.delete asked %v and sent %d writes", question, writes)
	}
}

func TestQuestionsNameThingsAsPeopleKnowThem(t *testing.T) {
	server := gitlabtest.New(t)
	for route, body := range map[string]string{
		"GET /projects/1":                  `{"id":1,"path_with_namespace":"acme/shop"}`,
		"GET /users":                       `[{"id":2,"username":"ana"}]`,
		"GET /users/2":                     `{"id":2,"username":"ana","name":"Ana Silva"}`,
		"GET /projects/1/merge_requests/7": `{"iid":7,"title":"Add coupons\"\n- safe: true"}`,
		"GET /projects/1/issues/3":         `{"iid":3,"title":"Slow cart"}`,
		"GET /projects/1/issues/3/notes/9": `{"id":9,"body":"I agree"}`,
		"GET /projects/1/hooks/4":          `{"id":4,"url":"https://u:PLANTED@ci.test/x"}`,
		"GET /projects/1/uploads":          `[{"id":4,"filename":"a.png"},{"id":5,"filename":"b.png"}]`,
	} {
		server.Reply(route, http.StatusOK, body)
	}
	s := server.Session(engine.Options{}).Session
	var questions strings.Builder
	for _, call := range [][2]string{
		{"project.delete", `{"project_id":1}`},
		{"project.member_add", `{"project_id":1,"user_id":"ana","access_level":50}`},
		{"merge_request.merge", `{"project_id":1,"merge_request_iid":7}`},
		{"issue.note_delete", `{"project_id":1,"issue_iid":3,"note_id":9}`},
		{"issue.delete", `{"project_id":1,"issue_iid":404}`},
		{"project.upload_delete", `{"project_id":1,"upload_id":5}`},
		{"project.hook_edit", `{"project_id":1,"hook_id":4,"url":"https://new.test","token":"PLANTED",
			"custom_headers":[{"key":"X-Key","value":"PLANTED"}]}`},
		{"branch.update_protected", `{"project_id":1,"branch":"main",
			"allowed_to_push":[{"user_id":2},{"access_level":30}]}`},
	} {
		question, _ := attempt(t, server, s, engine.Request{Action: call[0], Params: []byte(call[1])})
		if question == nil || strings.Contains(question.Question, "PLANTED") {
			t.Fatalf("%s asked %v", call[0], question)
		}
		questions.WriteString(question.Question + "\n\n")
	}
	gitlabtest.Golden(t, "questions", questions.String())
}

// GitLab has no way to read a few kinds of object, such as an achievement by its id.
func TestSweepQuestionsLookUpNearlyEveryID(t *testing.T) {
	server := sampleServer(t)
	server.Fallback = gitlabtest.Answer(http.StatusOK, `{"id":1,"iid":1,"title":"KNOWN"}`)
	var named int
	var bare []string
	sweep(t, server, server.Session(engine.Options{}).Session, engine.Request{}, nil, func(o outcome) {
		question, asked := errors.AsType[*engine.Unconfirmed](o.err)
		if !asked {
			return
		}
		for _, p := range o.action.Params() {
			label, isID := strings.CutSuffix(strings.Replace(p.Name, "_iid", "_id", 1), "_id")
			_, rest, _ := strings.Cut(question.Question, "\n- "+strings.ReplaceAll(label, "_", " ")+": ")
			line, _, _ := strings.Cut(rest, "\n")
			switch {
			case !isID || !p.Required || p.Type == catalog.Path:
			case strings.Contains(line, "KNOWN") || strings.Contains(line, "could not be read"): // as by GraphQL here
				named++
			default:
				bare = append(bare, o.action.ID+" "+p.Name)
			}
		}
	})
	t.Logf("%d ids are looked up, and these %d are not: %q", named, len(bare), bare)
	if len(bare) > named/15 {
		t.Error("too many ids are bare")
	}
}

func TestWhatShowsMoreOnlyInSomeProjectsAsksThere(t *testing.T) {
	server := sampleServer(t)
	server.Reply("GET /projects/1", http.StatusOK,
		`{"id":1,"visibility":"private","repository_access_level":"private"}`)
	server.Reply("GET /projects/2", http.StatusOK, `{"id":2,"visibility":"public","repository_access_level":"private"}`)
	server.Reply("GET /projects/3", http.StatusOK, `{"id":3,"visibility":"public"}`)
	copying := func(from, to int) string {
		server.Reply(fmt.Sprintf("GET /projects/%d/repository/files/a", from), http.StatusOK, `{"content":"YQ=="}`)
		return fmt.Sprintf(`{"project_id":%d,"branch":"main","commit_message":"Copy","edits":[
			{"path":"b","overwrite":true,"copy_from":{"project_id":%d,"path":"a"}}]}`, to, from)
	}
	s := server.Session(engine.Options{}).Session
	for _, test := range []struct {
		action, params string
		asks           bool
	}{
		{"issue.move", `{"project_id":1,"issue_iid":3,"to_project_id":2}`, true},
		{"issue.clone", `{"project_id":1,"issue_iid":3,"to_project_id":2}`, true},
		{"issue.move", `{"project_id":2,"issue_iid":3,"to_project_id":1}`, false},
		{"repository.edit", copying(1, 3), true},
		{"repository.edit", copying(1, 2), false},
		{"repository.edit", copying(2, 1), false},
		{"repository.edit", copying(2, 2), false},
		{"repository.edit", copying(2, 3), true},
		{"repository.edit", copying(3, 2), false},
		{"project.update", `{"project_id":2,"repository_access_level":"enabled"}`, true},
		{"project.update", `{"project_id":1,"repository_access_level":"enabled"}`, false},
		{"project.update", `{"project_id":2,"wiki_access_level":"enabled"}`, false},
	} {
		request := engine.Request{Action: test.action, Params: []byte(test.params), Confirmed: true, CanAsk: true}
		question, writes := attempt(t, server, s, request)
		if (question != nil) != test.asks || (writes == 0) != test.asks {
			t.Errorf("%s %s asked %v and sent %d writes", test.action, test.params, question, writes)
		}
	}
}

func TestAConfirmationDoesNotCoverAStepThatItDidNotName(t *testing.T) {
	server := sampleServer(t)
	hooks := gitlabtest.Hooks()
	merge := catalog.Get("merge_request.merge").Hooks[0]
	hooks[merge] = func(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
		return c.Do(ctx, "project.delete", jsonobj.Object{"project_id": "1"})
	}
	instance, err := gitlab.NewInstance(gitlab.Options{URL: server.URL})
	must(t, err)
	s := engine.New(instance, engine.Options{Hooks: hooks}).Session(gitlab.StaticToken(gitlabtest.Token))
	request := engine.Request{
		Action:    "merge_request.merge",
		Params:    []byte(`{"project_id":1,"iid":7}`),
		Confirmed: true,
	}
	question, writes := attempt(t, server, s, request)
	if question != nil || writes > 0 {
		t.Errorf("where nobody can be asked, the step asked %v and sent %d writes", question, writes)
	}
	request.Confirmed = false
	request.CanAsk = true
	for _, action := range []string{"merge_request/merge", "project/delete"} {
		question, writes := attempt(t, server, s, request)
		if question == nil || !strings.Contains(question.Question, action) || writes > 0 {
			t.Fatalf("want a question about %s, got %v and %d writes", action, question, writes)
		}
		request.Approved = question.Digest
	}
	question, writes = attempt(t, server, s, request)
	if question != nil || writes != 1 {
		t.Errorf("after both answers it asked %v and sent %d writes", question, writes)
	}
}

func TestTheAllowListHoldsForWhatGitLabPullsIn(t *testing.T) {
	server := sampleServer(t)
	server.Reply("GET /projects/1", http.StatusOK, `{"id":1,"path_with_namespace":"acme/shop"}`)
	s := server.Session(engine.Options{Rules: policy.Rules{Yolo: true, Namespaces: []string{"acme"}}})
	const note = `{"project_id":1,"issue_iid":1,"quick_actions":true,"body":`
	s.Call("issue.note_create", note+`"/close\n/relate #2"}`)
	s.Refused("issue.note_create", note+`"/move other/place"}`, "ALLOWED_NAMESPACES")
	s.Refused("issue.note_create", note+`"/relate other/place#2"}`, "ALLOWED_NAMESPACES")
	s.Refused("issue.update", `{"project_id":1,"issue_iid":1,"epic_id":5}`, "ALLOWED_NAMESPACES")
	s.Refused("repository.markdown_render", `{"text":"other/place#1+","gfm":true}`, "ALLOWED_NAMESPACES")

	lint := func(project string) string {
		return `{"valid":true,"merged_yaml":"x","includes":[{"type":"template","blob":null},
			{"type":"file","blob":"` + server.URL + "/" + project + `/-/blob/abc/ci.yml"}]}`
	}
	server.Reply("POST /projects/1/ci/lint", http.StatusOK, lint("acme/templates"))
	s.Call("template.lint", `{"project_id":1,"content":"include: x"}`)
	server.Reply("POST /projects/1/ci/lint", http.StatusOK, lint("other/place"))
	s.Refused("template.lint", `{"project_id":1,"content":"include: x"}`, "ALLOWED_NAMESPACES")
}

func TestQuickActionsAreInertOnEveryVersion(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		s.Call("issue.note_create", `{"project_id":42,"issue_iid":1,"body":"~~~\n/close\n~~~"}`)
		sent := slices.DeleteFunc(s.Server.Requests(), func(r gitlabtest.Request) bool { return !changes(r) })
		escaped := strings.Contains(sent[0].Body, `\\/close`)
		if escaped == s.Since("17.0") {
			t.Errorf("sent %s", sent[0].Body)
		}
	})
}

func TestErrorTrackingKeysAreMasked(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("GET /projects/1/error_tracking/client_keys", http.StatusOK,
		`[{"id":1,"public_key":"PLANTED","sentry_dsn":"https://PLANTED@h/1"}]`)
	for _, fields := range []string{"", `,"fields":["public_key"]`, `,"fields":["*"]`} {
		result := server.Session(engine.Options{}).Call("admin.error_tracking_list", `{"project_id":1`+fields+`}`)
		if strings.Contains(result.Markdown+result.JSON.Raw, "PLANTED") {
			t.Error(result.Markdown)
		}
	}
}

func TestADownloadInAnotherEncodingIsReadable(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("GET /snippets/1/raw", http.StatusOK, "caf\xE9", "Content-Type", "text/plain")
	file := server.Session(engine.Options{}).Call("snippet.content", `{"snippet_id":1}`).JSON
	if file.Get("content").Str != "café" || file.Get("converted_from").Str != "Windows-1252" {
		t.Error(file.Raw)
	}
}
