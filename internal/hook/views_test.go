package hook_test

import (
	"net/http"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// Each answer has ordinary fields too, since one that has none of its view's fields is shown whole.
func TestViewsShowWhatTheirActionIsFor(t *testing.T) {
	server := gitlabtest.New(t)
	s := server.Session(engine.Options{})
	for _, c := range []struct{ action, params, fields, path, want string }{
		{"project.get", `{"project_id":1}`, `"issues_access_level":"disabled"`, "issues_access_level", `"disabled"`},
		{"project.get", `{"project_id":1}`, `"lfs_enabled":false`, "lfs_enabled", "false"},
		{"project.get", `{"project_id":1}`, `"wiki_access_level":"enabled"`, "wiki_access_level", ""},
		{"project.hook_list", `{"project_id":1}`, `"releases_events":true`, "hooks.0.releases_events", "true"},
		{"project.hook_list", `{"project_id":1}`, `"job_events":false`, "hooks.0.job_events", ""},
		{"admin.system_hook_list", `{}`, `"repository_update_events":true`, "hooks.0.repository_update_events", "true"},
		{"group.credential_list_ssh_keys", `{"group_id":9}`, `"user_id":4`, "keys.0.user_id", "4"},
	} {
		answer := `{"id":1,"title":"T","url":"https://example.com",` + c.fields + `}`
		if c.action != "project.get" {
			answer = "[" + answer + "]"
		}
		server.Fallback = gitlabtest.Answer(http.StatusOK, answer)
		got := s.Call(c.action, c.params).JSON.Get(c.path).Raw
		if got != c.want {
			t.Errorf("%s shows %q for %s", c.action, got, c.fields)
		}
	}
}

// GitLab pages this route although its description has no page.
func TestTheSecondPageOfParticipantsCanBeHad(t *testing.T) {
	server := gitlabtest.New(t)
	server.Handle("GET /projects/1/merge_requests/7/participants", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("page") == "2" {
			gitlabtest.Answer(http.StatusOK, `[{"id":2,"username":"second"}]`, "X-Page", "2")(w, r)
			return
		}
		gitlabtest.Answer(http.StatusOK, `[{"id":1,"username":"first"}]`, "X-Page", "1", "X-Next-Page", "2")(w, r)
	})
	s := server.Session(engine.Options{})
	first := s.Call("merge_request.participants", `{"project_id":1,"merge_request_iid":7}`)
	page := first.JSON.Get("pagination.next_page").Raw
	second := s.Call("merge_request.participants", `{"project_id":1,"merge_request_iid":7,"page":`+page+`}`)
	if second.JSON.Get("@values.0.0.username").Str != "second" {
		t.Error(second.Structured)
	}
}
