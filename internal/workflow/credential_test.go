package workflow_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

// The test's token has no known shape, so only knowing it can mask it.
var tokenStart = gitlabtest.Token[:12]

func TestASearchCannotSpellOutTheCredential(t *testing.T) {
	server := gitlabtest.New(t)
	coloured := gitlabtest.Token[:5] + "\x1b[0m" + gitlabtest.Token[5:]
	server.Reply("GET /projects/1/jobs/5/trace", http.StatusOK, "with "+gitlabtest.Token+"\nwith "+coloured+"\n")
	server.Reply("GET /projects/1/repository/files/env/raw", http.StatusOK, "with "+gitlabtest.Token+"\n")
	s := server.Session(engine.Options{})
	for _, call := range []struct{ action, params, miss string }{
		{"job.trace", `{"project_id":1,"job_id":5,"search":%q}`, "No line matches"},
		{"repository.file_get", `{"project_id":1,"file_path":"env","ref":"main","search":%q}`, "no such line"},
	} {
		shows(t, s.Call(call.action, fmt.Sprintf(call.params, tokenStart)), call.miss)
		shows(t, s.Call(call.action, fmt.Sprintf(call.params, "with")), "with "+secret.Mask, "Secrets are shown as")
	}
}

func TestACutDoesNotOpenTheCredential(t *testing.T) {
	server := gitlabtest.New(t)
	var text string
	server.Handle("GET /projects/1/repository/files/env/raw", func(w http.ResponseWriter, r *http.Request) {
		gitlabtest.Answer(http.StatusOK, text)(w, r)
	})
	server.Handle("GET /projects/1/search", func(w http.ResponseWriter, r *http.Request) {
		hit := jsonobj.Object{}.With("path", "env").With("startline", 1).With("data", text)
		gitlabtest.Answer(http.StatusOK, "["+string(hit.JSON())+"]")(w, r)
	})
	s := server.Session(engine.Options{})
	for _, padding := range []int{len(tokenStart), len(gitlabtest.Token) - 1} {
		text = "with" + strings.Repeat(" ", 996-padding) + gitlabtest.Token + " and more\n"
		hides(t, s.Call("repository.file_get", `{"project_id":1,"file_path":"env","ref":"main","search":"with"}`),
			tokenStart)
		hides(t, s.Call("search.code", `{"project_id":1,"query":"with"}`), tokenStart)
	}
}

func TestALongLabelOfATargetIsMaskedBeforeItIsCut(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("POST /projects/1/issues", http.StatusCreated, `{"iid":1}`)
	title := strings.Repeat("x ", 90) + gitlabtest.Token
	params := fmt.Sprintf(`{"project_id":1,"each":[{"title":"short"},{"title":%q}]}`, title)
	hides(t, server.Session(engine.Options{}).Call("issue.create", params), tokenStart)
}
