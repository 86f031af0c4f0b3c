package hook_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestTheFirstNaturalCallAsksForWhatWasMeant(t *testing.T) {
	g := olderGitLab(t, "19.0.0-ee")
	g.Fallback = gitlabtest.Answer(http.StatusOK, `[{"id":1}]`)
	for _, c := range []struct{ action, params, query, says string }{
		{"project.list", `{}`, "membership=true", "membership=false"},
		{"project.list", `{"pagination":"keyset"}`, "membership=true&order_by=id&pagination=keyset", ""},
		{"project.list", `{"membership":false}`, "membership=false", ""},
		{"project.list", `{"search":"shop"}`, "search=shop", ""},
		{
			"group.projects", `{"group_id":9,"topic":"go"}`, "include_subgroups=true&topic%5B%5D=go",
			"Subgroups are included",
		},
		{"group.projects", `{"group_id":9,"include_subgroups":false}`, "include_subgroups=false", ""},
		{
			"group.group_milestone_list", `{"group_id":9,"containing_date":"2026-03-04"}`,
			"containing_date=2026-03-04", "",
		},
		{"environment.deployment_list", `{"project_id":1,"updated_after":"2026-03-04"}`, "order_by=updated_at", ""},
		{"environment.deployment_list", `{"project_id":1,` +
			`"finished_after":"2026-03-04"}`, "status=success", "successful"},
		{"admin.application_list", `{"page":2}`, "page=2", ""},
	} {
		result := g.Call(c.action, c.params)
		sent := g.lastRequest()
		if !strings.Contains(sent, c.query) || !strings.Contains(result.Markdown, c.says) {
			t.Errorf("%s %s sent %s and said %s", c.action, c.params, sent, result.Markdown)
		}
		if strings.Contains(sent, "membership=true") != strings.Contains(c.query, "membership=true") {
			t.Errorf("%s %s sent %s", c.action, c.params, sent)
		}
	}
}

func TestANewProjectGetsTheSettingsThatItsRouteIgnores(t *testing.T) {
	g := olderGitLab(t, "19.0.0-ee")
	g.Reply("POST /projects", http.StatusCreated, `{"id":5,"name":"shop","merge_trains_enabled":false}`)
	g.Reply("PUT /projects/5", http.StatusOK, `{"id":5,"name":"shop","merge_trains_enabled":true}`)
	const params = `{"name":"shop","merge_trains_enabled":true}`
	g.Call("project.create", params)
	got := g.lastRequest()
	if got != `PUT /projects/5 {"merge_trains_enabled":true}` {
		t.Errorf("sent %s", got)
	}
	g.Reply("PUT /projects/5", http.StatusForbidden, `{"message":"403 Forbidden"}`)
	text := g.Call("project.create", params).Markdown
	if !strings.Contains(text, "could not be set") {
		t.Errorf("the failure is not told: %s", text)
	}
}

func TestSettingsKeepTheirTypes(t *testing.T) {
	g := olderGitLab(t, "19.0.0-ee")
	g.Call("admin.settings_update", `{"silent_mode_enabled":"true","diff_max_files":"500","allow_possible_spam":false,
		"outbound_local_requests_whitelist":["a","b"],"default_branch_name":"1"}`)
	g.equal(g.last(), `{"allow_possible_spam":false,"default_branch_name":"1","diff_max_files":500,`+
		`"outbound_local_requests_whitelist":["a","b"],"silent_mode_enabled":true}`)
}
