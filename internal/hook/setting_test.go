package hook_test

import (
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestAVariableIsChosenByItsEnvironment(t *testing.T) {
	server := gitlabtest.New(t)
	server.Fallback = gitlabtest.Answer(200, `{"key":"A","value":"b"}`)
	session := server.Session(engine.Options{})
	for action, params := range map[string]string{
		"ci_variable.get":          `{"project_id":1,"key":"A","environment_scope":"review/*"}`,
		"ci_variable.delete":       `{"project_id":1,"key":"A","environment_scope":"review/*","confirm":true}`,
		"ci_variable.group_delete": `{"group_id":1,"key":"A","filter":{"environment_scope":"review/*"},"confirm":true}`,
	} {
		session.Call(action, params)
		sent := server.Requests()
		if len(sent) != 1 ||
			sent[0].Query.Encode() != "filter%5Benvironment_scope%5D=review%2F%2A" {
			t.Errorf("%s sent %v", action, sent)
		}
	}
}

func TestChangingSettingsShowsOnlyThoseGiven(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("PUT /application/settings", 200, `{"id":1,"gravatar_enabled":false,"signup_enabled":true}`)
	r := server.Session(engine.Options{}).Call("admin.settings_update", `{"gravatar_enabled":false}`)
	if r.JSON.Get("gravatar_enabled").Raw != "false" || r.JSON.Get("signup_enabled").Exists() {
		t.Errorf("got %s", r.Structured)
	}
}
