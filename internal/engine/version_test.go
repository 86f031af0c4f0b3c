package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// instanceOf returns a GitLab that reports the version, or none if it is empty.
func instanceOf(t *testing.T, version string) (*gitlabtest.Server, *gitlabtest.Session) {
	server := gitlabtest.New(t)
	server.Reply("GET /metadata", http.StatusOK, fmt.Sprintf(`{"version":%q,"enterprise":true}`, version))
	return server, server.Session(engine.Options{Rules: policy.Rules{Yolo: true, Tier: new(catalog.Ultimate)}})
}

func TestATooNewParameterIsTranslated(t *testing.T) {
	for _, c := range []struct{ version, action, params, want string }{
		{"16.4.2-ee", "project.update", `{"project_id":1,"emails_enabled":false}`, `{"emails_disabled":true}`},
		{"16.5.0", "project.update", `{"project_id":1,"emails_enabled":false}`, `{"emails_enabled":false}`},
		{"", "project.update", `{"project_id":1,"emails_enabled":false}`, `{"emails_enabled":false}`},
		{"17.9.0", "project.list", `{"active":true,"owned":true}`, "archived=false&owned=true"},
		{"17.1.0", "access.token_project_list", `{"project_id":1,"state":"active"}`, ""},
		{"16.0.0", "project.milestone_list", `{"project_id":1,` +
			`"include_ancestors":true}`, "include_parent_milestones=true"},
	} {
		server, session := instanceOf(t, c.version)
		server.Fallback = gitlabtest.Answer(http.StatusOK, `[]`)
		session.Call(c.action, c.params)
		sent := server.Requests()[0]
		got := sent.Body + sent.Query.Encode()
		if got != c.want {
			t.Errorf("%s %s on %q sent %s, want %s", c.action, c.params, c.version, got, c.want)
		}
	}
}

func TestAMemberIsAddedByIDWhereUsernameIsUnknown(t *testing.T) {
	server, session := instanceOf(t, "16.11.0")
	server.Reply("GET /users", http.StatusOK, `[{"id":7,"username":"ana"}]`)
	server.Reply("POST /projects/1/members", http.StatusCreated, `{"id":7,"access_level":30}`)
	session.Call("project.member_add", `{"project_id":1,"username":"ana","access_level":"developer"}`)
	sent := server.Requests()
	got := sent[len(sent)-1].Body
	if got != `{"access_level":30,"user_id":7}` {
		t.Errorf("sent %s", got)
	}
}

func TestWhatHasNoStandInIsRefusedWithItsVersion(t *testing.T) {
	server, session := instanceOf(t, "16.1.5")
	session.Refused(
		"ci_variable.create",
		`{"project_id":1,"key":"K","value":"v","masked_and_hidden":true,"description":"d"}`,
		"masked_and_hidden=true needs GitLab 17.4",
		"description needs GitLab 16.2",
		"16.1.5",
	)
	session.Refused("ci_variable.update", `{"project_id":1,"key":"K","clear":["description"]}`, "needs GitLab 16.2")
	session.Refused("project.hook_resend_event", `{"project_id":1,"hook_id":2,"hook_event_id":3}`, "needs GitLab 17.4")
	session.Refused("project.list", `{"active":true,"archived":true}`, "only one")
	sent := server.Requests()
	if len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
}

func TestATooNewFilterIsAppliedHere(t *testing.T) {
	const tokens = `[{"id":1,"name":"Deploy bot","expires_at":"2026-03-01"},{"id":2,"name":"R&D <me>",` +
		`"expires_at":"2026-09-01"}]`
	for _, version := range []string{"17.9.0", ""} {
		server, session := instanceOf(t, version)
		server.Reply("GET /projects/1/access_tokens", http.StatusOK, tokens)
		for params, want := range map[string]string{
			`"expires_before":"2026-04-01"`:                 "[1]",
			`"expires_after":"2026-04-01"`:                  "[2]",
			`"search":"deploy"`:                             "[1]",
			`"search":"R&D <"`:                              "[2]",
			`"search":"me"`:                                 "[2]",
			`"revoked":true`:                                "[]",
			`"search":"\" or id > 0 or name = \"","page":1`: "[]",
		} {
			result := session.Call("access.token_project_list", `{"project_id":1,`+params+`}`)
			got := result.JSON.Get("tokens.#.id").Raw
			if got != want {
				t.Errorf("%s on %q: got %s, want %s", params, version, got, want)
			}
		}
		for _, sent := range server.Requests() {
			query := sent.Query.Encode()
			if strings.Contains(query, "expires") || strings.Contains(query, "search") {
				t.Errorf("sent %s", query)
			}
		}
	}
}

func TestAFilterAppliedHereStillNarrowsAtGitLab(t *testing.T) {
	server, session := instanceOf(t, "18.2.0")
	server.Reply("GET /projects/1/merge_requests", http.StatusOK,
		`[{"id":1,"iid":1,"merged_at":"2026-03-05T10:00:00Z"},{"id":2,"iid":2,"merged_at":"2026-03-01T10:00:00Z"}]`)
	result := session.Call("merge_request.list", `{"project_id":1,"merged_after":"2026-03-04"}`)
	query := server.Requests()[0].Query
	narrowed := strings.HasPrefix(query.Get("updated_after"), "2026-03-04") && !query.Has("merged_after")
	if !narrowed || result.JSON.Get("merge_requests.#.iid").Raw != "[1]" {
		t.Errorf("sent %v and got %s", query, result.Structured)
	}
}

func TestAFieldThatTheInstanceLacksIsNotTakenForEmpty(t *testing.T) {
	server, session := instanceOf(t, "17.3.1")
	server.Reply("GET /projects/1/variables", http.StatusOK, `[{"key":"K"}]`)
	for params, warns := range map[string]bool{
		`{"project_id":1}`:                           false,
		`{"project_id":1,"fields":["key","hidden"]}`: true,
	} {
		text := session.Call("ci_variable.list", params).Markdown
		if strings.Contains(text, "does not report hidden; that takes 17.4") != warns {
			t.Errorf("%s: %s", params, text)
		}
	}
}

func TestAMissingRouteNamesItsVersion(t *testing.T) {
	for version, want := range map[string]string{"17.2.0": "this instance is 17.2.0", "": "also needs GitLab 17.3"} {
		server, session := instanceOf(t, version)
		server.Fallback = gitlabtest.Answer(http.StatusNotFound, `{"error":"404 Not Found"}`)
		session.Refused("project.hook_events", `{"project_id":1,"hook_id":2}`, "17.3", want)
	}
}

func TestOnlyACallThatUsesSomethingNewWaitsForTheVersion(t *testing.T) {
	server := gitlabtest.New(t)
	answered := make(chan struct{})
	defer close(answered)
	server.Handle("GET /metadata", func(http.ResponseWriter, *http.Request) { <-answered })
	server.Fallback = gitlabtest.Answer(http.StatusOK, `[]`)
	instance, err := gitlab.NewInstance(gitlab.Options{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	defer instance.HTTPClient().CloseIdleConnections()
	session := engine.New(instance, engine.Options{}).Session(gitlab.StaticToken(gitlabtest.Token))
	// A call that waited would meet this deadline long before the probes' own.
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	for action, params := range map[string]string{
		"project.label_list":  `{"project_id":1}`,
		"project.hook_events": `{"project_id":1,"hook_id":2}`,
	} {
		if _, err := session.Run(ctx, engine.Request{Action: action, Params: []byte(params)}); err != nil {
			t.Errorf("%s: %v", action, err)
		}
	}
}

func TestAnOldGitLabTakesAGroupVariableWhoseKeyIsUnique(t *testing.T) {
	server, session := instanceOf(t, "16.8.0")
	server.Fallback = gitlabtest.Answer(http.StatusOK, `{"key":"A"}`)
	server.Reply("GET /groups/1/variables", http.StatusOK, `[{"key":"A","environment_scope":"*"},
		{"key":"B","environment_scope":"live"},
		{"key":"C","environment_scope":"live"},{"key":"C","environment_scope":"*"}]`)
	result := session.Call("ci_variable.group_update",
		`{"group_id":1,"raw":true,"each":{"from":"ci_variable.group_list"}}`)
	sent := sentLines(server)
	if result.JSON.Get("outcomes.done").Int() != 2 || !strings.Contains(result.Markdown, "GitLab 16.9") ||
		strings.Contains(sent, "variables/C") || strings.Contains(sent, "filter") {
		t.Errorf("%s\n%s", result.Markdown, sent)
	}
	session.Refused("ci_variable.group_delete",
		`{"group_id":1,"key":"A","environment_scope":"live","confirm":true}`, "no variable")
	sent = sentLines(server)
	if strings.Contains(sent, "DELETE") {
		t.Error(sent)
	}
}
