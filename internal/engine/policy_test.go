package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func TestTierAndScopeDetection(t *testing.T) {
	const enterprise = `{"enterprise":true}`
	for name, c := range map[string]struct {
		answers map[string]string
		want    policy.Caller
	}{
		"nothing readable":  {nil, policy.Caller{TierUnknown: true}},
		"community edition": {map[string]string{"/metadata": `{"enterprise":false}`}, policy.Caller{}},
		"no license":        {map[string]string{"/metadata": enterprise, "/license": `null`}, policy.Caller{}},
		"license": {
			map[string]string{"/license": `{"plan":"premium"}`, "/namespaces": `[{"plan":"ultimate"}]`},
			policy.Caller{Tier: catalog.Premium},
		},
		"expired license": {map[string]string{"/license": `{"plan":"ultimate","expired":true}`}, policy.Caller{}},
		"namespace plans": {
			map[string]string{"/namespaces": `[{"plan":"free"},{"plan":"ultimate_trial"},{}]`},
			policy.Caller{Tier: catalog.Ultimate},
		},
		"only free plans": {
			map[string]string{"/metadata": enterprise, "/namespaces": `[{"plan":"default"}]`},
			policy.Caller{TierUnknown: true},
		},
		"read_api": {
			map[string]string{"/personal_access_tokens/self": `{"scopes":["read_api"]}`},
			policy.Caller{TierUnknown: true, ReadOnlyToken: true, NoAdminMode: true},
		},
	} {
		server := gitlabtest.New(t)
		for path, body := range c.answers {
			server.Reply("GET "+path, 200, body)
		}
		s := server.Session(engine.Options{})
		got := s.Profile(t.Context()).Caller
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
		sent := server.Requests()
		if sent != nil {
			t.Errorf("%s: probed again: %v", name, sent)
		}
	}
}

func TestWithheldActionsNameTheCause(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("GET /metadata", 200, `{"enterprise":false}`)
	server.Reply("GET /personal_access_tokens/self", 400, `{}`)
	server.Reply("GET /oauth/token/info", 200, `{"scope":["read_api"]}`)
	s := server.Session(
		engine.Options{
			Rules: policy.Rules{Exclude: []string{"gitlab_wiki", "Tag.get_*", "issue.close", "runner.remove"}},
		},
	)
	s.Refused("merge_train.list_project", `{"project_id":1}`, "premium")
	s.Refused("issue.list", `{"project_id":1,"weight":3}`, "weight needs the premium tier")
	s.Refused("issue.create", `{"project_id":1,"title":"x"}`, "api scope")
	unlisted := s.Engine().Rules().CheckListed(catalog.Get("admin.settings_get"), s.Assumed())
	holds(t, fmt.Sprint(unlisted), "admin_mode")
	s.Refused("orbit.status", `{}`, "GitLab.com")
	for _, action := range []string{
		"wiki.list", "tag.get_signature", "issue.update", "issue.reopen", "runner.delete_registered",
		"search.graphql_query",
	} {
		s.Refused(action, `{}`, "excluded")
	}
	sent := server.Requests()
	if sent != nil {
		t.Errorf("sent %v", sent)
	}
	server.Reply("GET /projects/1/repository/branches", 200, `[{"name":"main"}]`)
	steps := s.Call("branch.list", `{"project_id":1}`).JSON.Get("next_steps").Raw
	if !strings.Contains(steps, "branch.get") ||
		strings.Contains(steps, "branch.create") {
		t.Errorf("next steps for a read-only token: %s", steps)
	}
}

func TestServesWhileProbesHang(t *testing.T) {
	server := gitlabtest.New(t)
	release := make(chan struct{})
	defer close(release)
	server.Fallback = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release })
	server.Reply("GET /projects/1/issues/2", 200, `{"iid":2}`)
	instance, err := gitlab.NewInstance(gitlab.Options{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	options := engine.Options{Hooks: gitlabtest.Hooks()}
	session := engine.New(instance, options).Session(gitlab.StaticToken(gitlabtest.Token))
	request := engine.Request{Action: "issue.get", Params: json.RawMessage(`{"project_id":1,"issue_iid":2}`)}
	result, err := session.Run(t.Context(), request)
	if err != nil || gjson.Get(result.Structured, "iid").Int() != 2 {
		t.Fatal(result, err)
	}
}

func TestConfirmationNamesTheObjectAndFitsOneCall(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	ask := func(action, params string) *engine.Unconfirmed {
		t.Helper()
		_, err := s.Try(action, params)
		question, ok := errors.AsType[*engine.Unconfirmed](err)
		if !ok {
			t.Fatalf("%s %s: %v", action, params, err)
		}
		return question
	}
	old := ask("branch.delete", `{"project_id":"42","branch_name":"old"}`)
	if !strings.HasPrefix(old.Question, "Confirm gitlab_branch/delete? This action may be irreversible.") ||
		!strings.Contains(old.Question, `branch name: "old"`) {
		t.Error(old.Question)
	}
	if ask("branch.delete", `{"id":42,"branch":"old","confirm":false}`).Digest != old.Digest ||
		ask("branch.delete", `{"id":42,"branch":"main"}`).Digest == old.Digest {
		t.Error("the digest must follow the arguments' meaning")
	}
	_ = ask("ci_variable.list", `{"project_id":1,"reveal":true}`)
	_ = ask("issue.note_create", `{"project_id":1,"issue_iid":1,"body":"/close","quick_actions":true}`)
	_ = ask("project.update", `{"project_id":1,"visibility":"Public"}`)
	sent := server.Requests()
	if slices.ContainsFunc(sent, changes) {
		t.Errorf("sent %v", sent)
	}
	_, err := s.Run(
		t.Context(),
		engine.Request{
			Action:   "ci_variable.list",
			Params:   json.RawMessage(`{"project_id":1,"reveal":true,"confirm":true}`),
			ReadOnly: true,
		},
	)
	if err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("the read-only tool revealed secrets: %v", err)
	}
}

func TestQuickActionsAreMadeInert(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	for body, want := range map[string]string{
		"ok\n/merge":                   "ok\n\\/merge",
		"\r/CLOSE":                     "\r\\/CLOSE",
		"/me\rrge\r\n/assign @x":       "\\/me\rrge\r\n\\/assign @x",
		"/usr/bin/env fails\n/tmp too": "",
		"  /close\n\n    /merge":       "  \\/close\n\n    /merge",
		"```sh\n/merge\n```\nfine":     "",
		"- a\n  ```\n  /x\n  ```":      "",
		"```\nx\n```\n/merge":          "```\nx\n```\n\\/merge",
		"- a\n  ```\n/merge\n```":      "- a\n  ```\n\\/merge\n```",
		">>>\n```\n>>>\n/merge\n```":   ">>>\n```\n>>>\n\\/merge\n```",
		"<div>\n```\n\n/merge\n```":    "<div>\n```\n\n\\/merge\n```",
	} {
		for action, param := range map[string]string{
			"mr_review.note_create":       "body",
			"merge_request.update":        "description",
			"mr_review.draft_note_create": "note",
		} {
			params, _ := json.Marshal(map[string]any{"project_id": 1, "iid": 1, param: body})
			result := s.Call(action, string(params))
			sent := gjson.Get(server.Requests()[0].Body, param).Str
			reported := strings.Contains(result.Markdown, "inert")
			if want == "" && (sent != body || reported) ||
				want != "" && (sent != want || !reported) {
				t.Errorf("%s %q: sent %q, reported %v", action, body, sent, reported)
			}
		}
	}
	s.Call("issue.note_create", `{"project_id":1,"iid":1,"body":"/close","quick_actions":true,"confirm":true}`)
	sent := server.Requests()[0].Body
	if sent != `{"body":"/close"}` {
		t.Errorf("a confirmed quick action was sent as %s", sent)
	}
}

func TestSafeModeShowsTheRequest(t *testing.T) {
	server, s := agreeable(t, engine.Options{Rules: policy.Rules{SafeMode: true}})
	request := s.Call("issue.create", `{"project_id":"a/b","title":"T","labels":["x","y"]}`).JSON.Get("requests.0")
	if request.Get("method").Str != "POST" || request.Get("url").Str != server.URL+"/api/v4/projects/a%2Fb/issues" ||
		request.Get("body.labels").Str != "x,y" {
		t.Error(request.Raw)
	}
}

func TestAllowedNamespaces(t *testing.T) {
	server, s := agreeable(t, engine.Options{Rules: policy.Rules{Yolo: true, Namespaces: []string{"Team/apps"}}})
	for id, path := range map[string]string{
		"1":                   "team/apps/web",
		"team%2Fapps%2Fweb":   "team/apps/web",
		"2":                   "team/apps-secret/web",
		"team%2Fapps%2Fmoved": "other/moved",
	} {
		server.Reply("GET /projects/"+id, 200, `{"id":1,"path_with_namespace":"`+path+`"}`)
	}
	server.Reply("GET /groups/team", 200, `{"id":5,"full_path":"team"}`)
	server.Reply("GET /groups/5", 200, `{"id":5,"full_path":"team"}`)
	server.Reply("GET /namespaces/7", 200, `{"id":7,"full_path":"other"}`)
	for _, c := range [][2]string{
		{"issue.get", `{"project_id":2,"issue_iid":1}`},
		{"issue.get", `{"url":"` + server.URL + `/other/web/-/issues/1"}`},
		{"issue.get", `{"project_id":"team/apps/moved","issue_iid":1}`},
		{"issue.list_group", `{"group_id":"team"}`},
		{"issue.move", `{"project_id":1,"issue_iid":1,"to_project_id":2}`},
		{"project.fork", `{"project_id":1,"namespace_id":7}`},
		{"project.fork", `{"project_id":1}`},
		{"project.create", `{"name":"x"}`},
		{"group.create", `{"name":"x","path":"x"}`},
		{"search.code", `{"query":"x"}`},
		{"search.graphql_query", `{"query":"{currentUser{id}}"}`},
		{"merge_request.review_context", `{"project_id":2,"merge_request_iid":1}`},
		{"runner.remove", `{"runner_id":1}`},
		{"user.create_runner", `{"project_id":1,"runner_type":"instance_type"}`},
		{"branch.protect", `{"project_id":1,"name":"x","allowed_to_push":[{"user_id":1},{"group_id":5}]}`},
	} {
		s.Refused(c[0], c[1], "ALLOWED_NAMESPACES")
		for _, r := range server.Requests() {
			if r.Method != http.MethodGet || strings.Count(r.Path, "/") != 2 {
				t.Errorf("%s %s sent %s", c[0], c[1], r)
			}
		}
	}
	s.Call("issue.create", `{"project_id":"team/apps/web","title":"x"}`)
	server.Reply("GET /projects/team%2Fapps%2Fnone", 404, `{"message":"404 Project Not Found"}`)
	s.Refused("project.get", `{"project_id":"team/apps/none"}`, "project.get failed", "Project Not Found")
	ours := `{"web_url":"` + server.URL + `/team/apps/web/-/issues/1"}`
	theirs := `{"web_url":"` + server.URL + `/other/web/-/issues/2"}`
	server.Reply("GET /projects/1/issues/1/links/1", 200, `{"source_issue":`+ours+`,"target_issue":`+theirs+`}`)
	s.Refused("issue.link_get", `{"project_id":1,"issue_iid":1,"issue_link_id":1}`, "ALLOWED_NAMESPACES")
	server.Reply("GET /projects/1/merge_requests/1/blocks", 200,
		`[{"id":1,"blocking_merge_request":`+theirs+`},{"id":2,"blocking_merge_request":`+ours+`}]`)
	got := s.Call("merge_request.dependencies_list", `{"project_id":1,"iid":1}`).JSON.Get("dependencies.#.id").Raw
	if got != "[2]" {
		t.Errorf("dependencies %s", got)
	}
	server.Reply(
		"GET /issues",
		200,
		`[{"iid":1,"web_url":"`+server.URL+`/team/apps/web/-/issues/1"},`+
			`{"iid":2,"web_url":"`+server.URL+`/other/web/-/issues/2"},{"iid":3}]`,
		"X-Total",
		"3",
	)
	result := s.Call("issue.list_all", `{"fields":["iid"]}`).JSON
	if result.Get("issues").Raw != `[{"iid":1}]` ||
		result.Get("pagination.total_items").Exists() {
		t.Error(result.Raw)
	}
}

func TestErrorsTeach(t *testing.T) {
	server := gitlabtest.New(t)
	s := server.Session(engine.Options{})
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{400, `{"message":{"title":["is too long"]}}`, "is too long"},
		{401, `{"message":"401 Unauthorized"}`, "expired"},
		{403, `{"message":"403 Forbidden"}`, "Developer"},
		{403, `{"error":"insufficient_scope","scope":"api"}`, "accepts: api"},
		{404, `{"message":"404 Project Not Found"}`, "project_id=g/old.name"},
		{404, `{"error":"404 Not Found"}`, "%2F"},
		{405, `{"message":"405 Method Not Allowed"}`, "project_id 81"},
		{409, `{"message":"taken"}`, "exists already"},
		{413, `{}`, "larger"},
		{429, `{}`, "rate limit"},
		{500, `{"message":"echo ` + gitlabtest.Token + `"}`, "check whether it took effect with issue.list"},
	} {
		server.Reply("GET /projects/g%2Fold%2Ename", 200, `{"id":81,"path_with_namespace":"g/new"}`)
		server.Reply("POST /projects/g%2Fold%2Ename/issues", c.status, c.body)
		_, err := s.Try("issue.create", `{"project_id":"g/old.name","title":"x"}`)
		if err == nil || !strings.Contains(err.Error(), c.want) ||
			strings.Contains(err.Error(), gitlabtest.Token) {
			t.Errorf("%d %s: %v", c.status, c.body, err)
		}
	}
}
