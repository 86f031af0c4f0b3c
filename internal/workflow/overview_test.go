package workflow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func TestInbox(t *testing.T) {
	server, s := onDemo(t)
	result := s.Call("user.inbox", `{}`)
	for _, list := range []string{"review_requests", "my_merge_requests", "assigned_issues", "todos"} {
		if !result.JSON.Get(list + ".0.title").Exists() {
			t.Errorf("no %s in %s", list, result.Structured)
		}
	}
	hides(
		t,
		server.Session(engine.Options{Rules: policy.Rules{Namespaces: []string{"elsewhere"}}}).Call("user.inbox", `{}`),
		"my-group",
		"Incomplete",
	)

	server.Reply("GET /todos", 403, `{}`)
	server.Reply("GET /merge_requests", 200,
		`[{"title":"T","state":"opened","draft":true,"detailed_merge_status":"need_rebase"}]`, "X-Next-Page", "2")
	shows(t, s.Call("user.inbox", `{}`), "could not read todos",
		"it needs a rebase, it is a draft", "There are more my")
}

func TestBulkUpdate(t *testing.T) {
	server, s := onDemo(t)
	result := s.Call("issue.bulk_update",
		`{"project_id":42,"issue_iids":[999,1,"#2",1],"add_labels":"triaged","assignee_ids":["demo-reviewer"]}`)
	gitlabtest.Golden(t, "bulk_update", result.Markdown)
	has(t, result.JSON, "issues.#.outcome", `["failed","updated","updated"]`, "updated", "2")
	has(
		t,
		s.Call("issue.list", `{"project_id":42,"labels":"triaged","assignee_username":"demo-reviewer"}`).JSON,
		"issues.#",
		"2",
	)
	has(
		t,
		s.Call("issue.bulk_update", `{"project_id":42,"issue_iids":[1],"clear":["assignee_ids"]}`).JSON,
		"updated",
		"1",
		"issues.0.assignees",
		"",
	)
	s.Refused("issue.bulk_update",
		`{"project_id":42,"issue_iids":[998,999],"state_event":"close"}`, "all 2 updates failed", "404")

	server.Requests()
	var many []string
	for i := range 101 {
		many = append(many, fmt.Sprint(i+1))
	}
	s.Refused("issue.bulk_update", `{"project_id":42,"issue_iids":[`+strings.Join(many, ",")+`],"state_event":"close"}`,
		"at most 100")
	s.Refused("issue.bulk_update", `{"project_id":42,"issue_iids":[1]}`, "a change")
	wantNoWrite(t, server)
}
