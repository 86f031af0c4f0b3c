package hook_test

import (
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

func TestApprovalStateNamesApproversWithoutRules(t *testing.T) {
	server := gitlabtest.New(t)
	session := server.Session(engine.Options{Rules: policy.Rules{Tier: new(catalog.Premium)}})
	server.Reply("GET "+mrRoute+"/approval_state", 200, `{"rules":[]}`)
	expectText(t, session.Call("merge_request.approval_state", mrParams+`}`), "Incomplete")
	server.Reply("GET "+mrRoute+"/approvals", 200,
		`{"approved":true,"approved_by":[{"user":{"username":"demo-reviewer","name":"Demo Reviewer"}}]}`)
	state := session.Call("merge_request.approval_state", mrParams+`}`)
	expect(t, state, "approved_by", `["demo-reviewer"]`, "approved", "true")
}

func TestCancelAutoMergeReadsTheOutcome(t *testing.T) {
	server, session := connect(t)
	const route = "POST " + mrRoute + "/cancel_merge_when_pipeline_succeeds"
	server.Reply(route, 201, `{"status":"success"}`)
	expect(t, session.Call("merge_request.cancel_auto_merge", mrParams+`}`), "status", `"success"`)
	server.Reply(route, 201, `{"status":"error","message":"Cannot cancel","http_status":406}`)
	session.Refused("merge_request.cancel_auto_merge", mrParams+`}`, "Cannot cancel")
}

func TestEmojiMayKeepItsColons(t *testing.T) {
	server, session := connect(t)
	server.Reply("POST "+mrRoute+"/award_emoji", 201, `{"id":3}`)
	session.Call("merge_request.emoji_mr_create", mrParams+`,"name":":tada:"}`)
	body := server.Requests()[0].Body
	if gjson.Get(body, "name").Str != "tada" {
		t.Errorf("sent %s", body)
	}
}
