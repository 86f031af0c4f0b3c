package hook_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

const (
	mrRoute  = "/projects/1/merge_requests/7"
	mrParams = `{"project_id":1,"merge_request_iid":7`
)

func TestUnresolvedThreadsAreFoundOnEveryPage(t *testing.T) {
	server, session := connect(t)
	server.Handle("GET "+mrRoute+"/discussions", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		var threads []string
		from := (max(page, 1) - 1) * 100
		for i := from; i < min(from+100, 130); i++ {
			threads = append(
				threads,
				fmt.Sprintf(
					`{"id":"t%d","notes":[{"id":1,"body":"Why?","resolvable":%t,"resolved":%t,"position":{"new_path":"a.go","new_line":4}}]}`,
					i,
					i > 9,
					i > 9 && i < 129,
				),
			)
		}
		if from == 0 {
			w.Header().Set("X-Next-Page", "2")
		}
		gitlabtest.Answer(200, "["+strings.Join(threads, ",")+"]")(w, r)
	})
	result := session.Call("mr_review.discussion_list", mrParams+`,"unresolved":true}`)
	expect(t, result, "discussions.#.id", `["t129"]`, "discussions.0.notes.0.line", "4", "pagination.has_more", "false")
	expectText(t, result, "1 of all 130", "a.go", "Why?")
	expect(t, session.Call("mr_review.discussion_list", mrParams+`}`), "pagination.has_more", "true")
}

func TestWithheldDiffsAreNamed(t *testing.T) {
	server, session := connect(t)
	const diffs = `[{"new_path":"big.sql","diff":"","too_large":true},{"new_path":"folded.js","diff":"","collapsed":true},{"new_path":"a.go","diff":"@@ -1 +1 @@\n-a\n+b\n"}]`
	server.Reply("GET "+mrRoute+"/diffs", 200, diffs, "X-Total", "1000")
	result := session.Call("mr_review.changes_get", mrParams+`}`)
	notices := result.JSON.Get("notices").String()
	if !strings.Contains(notices, "big.sql") || !strings.Contains(notices, "folded.js") ||
		strings.Contains(notices, "a.go") ||
		!strings.Contains(result.Markdown, "-a\n+b\n") {
		t.Errorf("got %s\n%s", notices, result.Markdown)
	}
	expectText(t, result, "Incomplete", "diff limits")

	server.Reply("GET /projects/1/repository/compare", 200, `{"compare_timeout":true,"diffs":`+diffs+`}`)
	expectText(
		t,
		session.Call("repository.compare", `{"project_id":1,"from":"a","to":"b"}`),
		"Incomplete",
		"diff limits",
	)

	server.Reply("GET "+mrRoute+"/diffs", 200, `[{"new_path":"moved","diff":"","renamed_file":true}]`)
	expect(t, session.Call("mr_review.changes_get", mrParams+`}`), "notices", "")
}

func TestApprovalStateNamesApproversWithoutRules(t *testing.T) {
	server := gitlabtest.New(t)
	session := server.Session(engine.Options{Rules: policy.Rules{Tier: new(catalog.Premium)}})
	server.Reply("GET "+mrRoute+"/approval_state", 200, `{"rules":[]}`)
	expectText(t, session.Call("merge_request.approval_state", mrParams+`}`), "unknown")
	server.Reply(
		"GET "+mrRoute+"/approvals",
		200,
		`{"approved":true,"approved_by":[{"user":{"username":"demo-reviewer","name":"Demo Reviewer"}}]}`,
	)
	expect(
		t,
		session.Call("merge_request.approval_state", mrParams+`}`),
		"approved_by",
		`["demo-reviewer"]`,
		"approved",
		"true",
	)
}

func TestCancelAutoMergeReadsTheOutcome(t *testing.T) {
	server, session := connect(t)
	const route = "POST " + mrRoute + "/cancel_merge_when_pipeline_succeeds"
	server.Reply(route, 201, `{"status":"success"}`)
	expect(t, session.Call("merge_request.cancel_auto_merge", mrParams+`}`), "status", `"success"`)
	server.Reply(route, 201, `{"status":"error","message":"Cannot cancel","http_status":406}`)
	session.Refused("merge_request.cancel_auto_merge", mrParams+`}`, "nothing was canceled", "Cannot cancel")
}

func TestEmojiMayKeepItsColons(t *testing.T) {
	server, session := connect(t)
	server.Reply("POST "+mrRoute+"/award_emoji", 201, `{"id":3}`)
	session.Call("merge_request.emoji_mr_create", mrParams+`,"name":":tada:"}`)
	if body := server.Requests()[0].Body; gjson.Get(body, "name").Str != "tada" {
		t.Errorf("sent %s", body)
	}
}
