package hook_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func TestServerStatus(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("GET /metadata", 200, `{"version":"19.1.0","enterprise":false}`)
	server.Reply("GET /user", 200, `{"id":2,"username":"demo-user"}`)
	session := server.Session(engine.Options{})
	expect(
		t,
		session.Call("server.status", `{}`),
		"status",
		`"healthy"`,
		"gitlab_version",
		`"19.1.0"`,
		"username",
		`"demo-user"`,
		"tier",
		`"free"`,
		"authenticated",
		"true",
	)

	anonymous := session.Engine().Session(nil)
	server.Reply("GET /metadata", 401, `{"message":"401 Unauthorized"}`)
	session.Refused("server.health_check", `{}`, "401")
	result, err := anonymous.Run(t.Context(), engine.Request{Action: "server.health_check"})
	if err != nil || !strings.Contains(result.Structured, `"authenticated":false`) {
		t.Errorf("without a token: %v, %v", result, err)
	}
}

func TestRemotesResolveToTheirProject(t *testing.T) {
	server, session := connect(t)
	server.Reply("GET /projects/acme%2Fsub%2Fapp", 200, `{"id":4,"path_with_namespace":"acme/sub/app"}`)
	for _, remote := range []string{
		server.URL + "/acme/sub/app.git", strings.Replace(server.URL, "//", "//oauth2:hunter2@", 1) + "/acme/sub/app/",
		"git@127.0.0.1:acme/sub/app.git", "ssh://git@127.0.0.1:2222/acme/sub/app.git", "acme/sub/app",
	} {
		expect(t, session.Call("discover_project.resolve", `{"remote_url":"`+remote+`"}`), "id", "4")
	}
	server.Requests()
	_, err := session.Try("discover_project.resolve",
		`{"remote_url":"https://oauth2:hunter2@example.com/acme/sub/app.git"}`)
	sent := server.Requests()
	asked := slices.ContainsFunc(sent, func(r gitlabtest.Request) bool { return strings.Contains(r.Path, "acme") })
	if err == nil || strings.Contains(err.Error(), "hunter2") || asked {
		t.Errorf("another host: %v, sent %v", err, sent)
	}
	confined := server.Session(engine.Options{Rules: policy.Rules{Namespaces: []string{"other"}}})
	confined.Refused("discover_project.resolve", `{"remote_url":"acme/sub/app"}`, "ALLOWED_NAMESPACES")
}
