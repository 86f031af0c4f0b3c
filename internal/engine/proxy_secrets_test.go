package engine_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestAProxysSecretsAreMaskedInResults(t *testing.T) {
	const headers = "CF-Access-Client-Secret: first-hidden\nProxy-Authorization: Negotiate second-hidden\n" +
		"Cookie: a=third-hidden; b=fourth-hidden\nX-Gate: hidden0a1b2c3d4e5f\n" +
		"X-Forwarded-Host: gitlab01.example.com\nX-Stage: production"
	const kept = "Negotiate gitlab01.example.com production"
	server := gitlabtest.New(t)
	server.Reply("GET /projects/1/issues/1", http.StatusOK,
		`{"description":"first-hidden second-hidden third-hidden fourth-hidden hidden0a1b2c3d4e5f `+kept+`"}`)
	instance, err := gitlab.NewInstance(gitlab.Options{URL: server.URL, Headers: headers})
	if err != nil {
		t.Fatal(err)
	}
	session := engine.New(instance, engine.Options{Hooks: gitlabtest.Hooks()}).Session(nil)
	request := engine.Request{Action: "issue.get", Params: []byte(`{"project_id":1,"issue_iid":1}`)}
	result, err := session.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	for _, form := range []string{result.Markdown, result.Structured} {
		if strings.Contains(form, "hidden") || !strings.Contains(form, kept) {
			t.Error(form)
		}
	}
}
