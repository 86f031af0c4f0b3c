package hook_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func TestLatestPipelineLooksBehindAHeadWithoutOne(t *testing.T) {
	server, session := connect(t)
	server.Reply("GET /projects/1/pipelines/latest", 200, `{"id":9}`)
	expect(t, session.Call("pipeline.latest", `{"project_id":1}`), "id", "9", "notices", "")

	server.Reply("GET /projects/1/pipelines/latest", 403, `{"message":"403 Forbidden"}`)
	server.Reply("GET /projects/1", 200, `{"id":1,"default_branch":"trunk"}`)
	server.Reply("GET /projects/1/pipelines", 200, `[]`)
	session.Refused("pipeline.latest", `{"project_id":1}`, `no pipeline has run on "trunk"`)

	server.Reply("GET /projects/1/repository/commits/main", 200, `{"id":"beef"}`)
	server.Reply("GET /projects/1/pipelines", 200, `[{"id":8,"sha":"01d"}]`)
	server.Reply("GET /projects/1/pipelines/8", 200, `{"id":8,"status":"failed"}`)
	result := session.Call("pipeline.latest", `{"project_id":1,"ref":"main"}`)
	expect(t, result, "id", "8")
	expectText(t, result, "earlier commit")
}

func TestReportKeepsTheFailedCases(t *testing.T) {
	server, session := connect(t)
	const report = `{"total_count":3,"test_suites":[{"name":"unit","test_cases":[{"status":"success","name":"a"},
		{"status":"failed","name":"b","system_output":"want 1"},{"status":"error","name":"c"}]}]}`
	server.Reply("GET /projects/1/pipelines/8/test_report", 200, report)
	result := session.Call("pipeline.test_report", `{"project_id":1,"pipeline_id":8}`)
	expect(t, result, "test_cases.#.name", `["b","c"]`, "test_cases.0.suite", `"unit"`, "total_count", "3")
	expectText(t, result, "want 1", "left out (1)")
	expect(t, session.Call("pipeline.test_report", `{"project_id":1,"pipeline_id":8,"status":"success"}`),
		"test_cases.#.name", `["a"]`)
}

func TestReleaseLinksReportEachOutcome(t *testing.T) {
	server, session := connect(t)
	server.Handle("POST /projects/1/releases/v1/assets/links", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if strings.Contains(string(body), "old") {
			gitlabtest.Answer(400, `{"message":"Name has already been taken"}`)(w, r)
			return
		}
		gitlabtest.Answer(201, `{"id":5}`)(w, r)
	})
	const (
		release = `{"project_id":1,"tag_name":"v1","links":[`
		old     = `{"name":"old","url":"https://example.com/1"}`
		fresh   = `{"name":"new","url":"https://example.com/2"}`
	)
	result := session.Call("release.link_create_batch", release+old+","+fresh+"]}")
	expect(t, result, "links.#.name", `["old","new"]`, "links.1.id", "5", "links.1.error", "")
	expectText(t, result, "already been taken", "1 of 2 links failed")
	session.Refused("release.link_create_batch", release+old+"]}", "already been taken")

	safe := server.Session(engine.Options{Rules: policy.Rules{SafeMode: true}})
	expect(t, safe.Call("release.link_create_batch", release+old+","+fresh+"]}"), "requests.#", "2")
	sent := server.Requests()
	if sent != nil {
		t.Errorf("safe mode sent %v", sent)
	}
}

func TestLatestReleaseFollowsThePermalink(t *testing.T) {
	server, session := connect(t)
	server.Reply("GET /projects/1/releases/permalink/latest", 302, "", "Location", "/api/v4/projects/1/releases/v2")
	server.Reply("GET /projects/1/releases/v2", 200, `{"tag_name":"v2"}`)
	expect(t, session.Call("release.get_latest", `{"project_id":1}`), "tag_name", `"v2"`)
}
