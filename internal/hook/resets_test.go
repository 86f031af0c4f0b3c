package hook_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func unaskedSession(server *gitlabtest.Server) *gitlabtest.Session {
	return server.Session(engine.Options{Rules: policy.Rules{Yolo: true, Tier: new(catalog.Ultimate)}})
}

func lastBody(server *gitlabtest.Server) string {
	sent := server.Requests()
	return sent[len(sent)-1].Body
}

// Each of these routes declares a default, which an update without the parameter writes.
func TestAnUpdateKeepsWhatItDoesNotName(t *testing.T) {
	for _, c := range []struct{ action, path, params, stored, want string }{
		{"project.cluster_update", "/projects/1/clusters/2", `"project_id":1,"cluster_id":2,"name":"b"`,
			`{"namespace_per_environment":false}`, `{"name":"b","namespace_per_environment":false}`},
		{"admin.cluster_update", "/admin/clusters/2", `"cluster_id":2,"name":"b"`,
			`{"namespace_per_environment":false}`, `{"name":"b","namespace_per_environment":false}`},
		{"group.protected_env_update", "/groups/1/protected_environments/production",
			`"group_id":1,"name":"production","deploy_access_levels":[{"user_id":3}]`, `{"required_approval_count":2}`,
			`{"deploy_access_levels":[{"user_id":3}],"required_approval_count":2}`},
		{"release.link_update", "/projects/1/releases/v1/assets/links/2",
			`"project_id":1,"tag_name":"v1","link_id":2,"name":"b"`,
			`{"name":"a","link_type":"package"}`, `{"link_type":"package","name":"b"}`},
		// That route also refuses a change with neither name nor url.
		{"release.link_update", "/projects/1/releases/v1/assets/links/2",
			`"project_id":1,"tag_name":"v1","link_id":2,"link_type":"image"`,
			`{"name":"a","link_type":"package"}`, `{"link_type":"image","name":"a"}`},
	} {
		server := gitlabtest.New(t)
		server.Reply("GET "+c.path, http.StatusOK, c.stored)
		server.Reply("PUT "+c.path, http.StatusOK, c.want)
		unaskedSession(server).Call(c.action, "{"+c.params+"}")
		got := lastBody(server)
		if got != c.want {
			t.Errorf("%s sent %s, want %s", c.action, got, c.want)
		}
	}
}

// doc/api/personal_access_tokens.md: without expires_at, the new token lasts a week.
func TestARotatedTokenLastsAsLongAsTheOldOneWould(t *testing.T) {
	inDays := func(days int) string { return time.Now().AddDate(0, 0, days).Format(time.DateOnly) }
	later := fmt.Sprintf(`{"expires_at":%q}`, inDays(200))
	for _, c := range []struct{ version, action, params, path, stored, want string }{
		{"18.0.0", "access.token_project_rotate", `{"project_id":1,"token_id":2}`,
			"/projects/1/access_tokens/2", later, later},
		{"18.0.0", "access.token_personal_rotate", `{"token_id":2}`, "/personal_access_tokens/2", later, later},
		{"18.0.0", "access.token_group_rotate_self", `{"group_id":1}`, "/personal_access_tokens/self", later, later},
		{"18.0.0", "access.token_personal_rotate", `{"token_id":2}`, "/personal_access_tokens/2",
			fmt.Sprintf(`{"expires_at":%q}`, inDays(2)), ""},
		{"18.0.0", "access.token_personal_rotate", `{"token_id":2}`, "/personal_access_tokens/2",
			`{"expires_at":null}`, ""},
		{"16.5.0", "access.token_personal_rotate", `{"token_id":2}`, "/personal_access_tokens/2", later, ""},
	} {
		server := gitlabtest.New(t)
		server.Reply("GET /metadata", http.StatusOK, fmt.Sprintf(`{"version":%q}`, c.version))
		session := unaskedSession(server)
		server.Reply("GET "+c.path, http.StatusOK, c.stored)
		server.Fallback = gitlabtest.Answer(http.StatusOK, `{"id":3}`)
		session.Call(c.action, c.params)
		got := strings.TrimPrefix(lastBody(server), "{}")
		if got != c.want {
			t.Errorf("%s of %s on %s sent %s", c.action, c.stored, c.version, got)
		}
	}
}

// reset_token and reset_custom_headers in app/models/concerns/web_hooks/hook.rb
func TestAWebhooksNewURLSaysWhatItErased(t *testing.T) {
	const (
		path   = "/projects/1/hooks/2"
		stored = `{"id":2,"url":"https://a.example","custom_headers":[{"key":"X-Team"}]}`
		edit   = `{"project_id":1,"hook_id":2,`
	)
	server := gitlabtest.New(t)
	session := unaskedSession(server)
	server.Reply("GET "+path, http.StatusOK, stored)
	server.Reply("PUT "+path, http.StatusOK, `{"id":2,"url":"https://b.example","custom_headers":[]}`)
	text := session.Call("project.hook_edit", edit+`"url":"https://b.example"}`).Markdown
	if !strings.Contains(text, "X-Team") || !strings.Contains(text, "secret token") {
		t.Errorf("got %s", text)
	}

	server.Requests()
	session.Call("project.hook_edit",
		edit+`"url":"https://b.example","token":"t","custom_headers":[{"key":"X-Team","value":"v"}]}`)
	sent := server.Requests()
	if len(sent) != 3 || !strings.Contains(sent[2].Body, "X-Team") {
		t.Errorf("the headers were not set again: %v", sent)
	}

	server.Reply("PUT "+path, http.StatusOK, stored)
	text = session.Call("project.hook_edit", edit+`"url":"https://a.example"}`).Markdown
	if strings.Contains(text, "secret token") {
		t.Errorf("got %s", text)
	}
}

// lib/api/entities/notification_setting.rb shows the events, and GitLab heeds them, only at the custom level.
func TestNotificationEventsWithoutTheCustomLevelAreNotCalledDone(t *testing.T) {
	for level, warns := range map[string]bool{"global": true, "custom": false} {
		server := gitlabtest.New(t)
		server.Reply("PUT /projects/1/notification_settings", http.StatusOK, `{"level":"`+level+`"}`)
		text := unaskedSession(server).Call("user.notification_project_update", `{"project_id":1,"new_issue":true}`)
		if strings.Contains(text.Markdown, "level=custom") != warns {
			t.Errorf("at %s: %s", level, text.Markdown)
		}
	}
}
