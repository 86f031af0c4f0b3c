//go:build soak

package workflow_test

import (
	"net/http"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// These tests wait for seconds on the real clock.

func TestAWaitSitsOutAnOutage(t *testing.T) {
	t.Parallel()
	const route = "GET /projects/1/pipelines/5"
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	// Each answers a whole poll, with all its retries, and the polls are a second apart.
	polls := []http.HandlerFunc{
		gitlabtest.Answer(502, `Bad Gateway`),
		gitlabtest.Answer(502, `<html>GitLab is not responding</html>`, "Content-Type", "text/html"),
		hangUp,
		gitlabtest.Answer(503, `{"message":"Maintenance"}`),
		gitlabtest.Answer(429, `Retry later`, "Retry-After", "0"),
		gitlabtest.Answer(500, `{"message":"500 Internal Server Error"}`),
		gitlabtest.Answer(200, `{"id":5,"status":"success"}`),
	}
	server := gitlabtest.New(t)
	server.Reply(route, 200, `{"id":5,"status":"running"}`)
	pauses := 0
	waited := waitWhile(t, server.Session(engine.Options{}), "pipeline.wait", `"project_id":1,"pipeline_id":5`, func() {
		server.Handle(route, polls[min(pauses, len(polls)-1)])
		pauses++
	})
	if waited.String("status") != "success" || pauses != len(polls) {
		t.Errorf("after %d pauses: %s", pauses, waited.JSON())
	}
	server.Reply(route, 404, `{"message":"404 Not found"}`)
	server.Session(engine.Options{}).Refused("pipeline.wait", `{"project_id":1,"pipeline_id":5}`, "404")
}

func TestAWaitOutlastsALongRateLimit(t *testing.T) {
	t.Parallel()
	const route = "GET /projects/1/pipelines/5"
	server := gitlabtest.New(t)
	server.Reply(route, 200, `{"id":5,"status":"running"}`)
	pauses := 0
	const args = `"project_id":1,"pipeline_id":5,"timeout_seconds":5`
	waited := waitWhile(t, server.Session(engine.Options{}), "pipeline.wait", args, func() {
		server.Reply(route, 429, `Retry later`, "Retry-After", "60")
		pauses++
	})
	sent := server.Requests()
	if waited.String("status") != "running" || pauses < 3 || len(sent) != 2 {
		t.Errorf("after %d pauses and %v: %s", pauses, sent, waited.JSON())
	}
}
