package engine_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

const (
	unauthorized = `{"message":"401 Unauthorized"}`
	thirtyIIDs   = `[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30]`
)

func TestARevokedTokenStopsABatch(t *testing.T) {
	const mostRequests = 10 // the first target, those in flight, and the check of the token
	for _, action := range []string{"issue.get", "issue.subscribe"} {
		server, s := agreeable(t, unattended)
		server.Fallback = gitlabtest.Answer(http.StatusUnauthorized, unauthorized)
		params := `{"project_id":1,"issue_iid":` + thirtyIIDs + `}`
		_, err := s.Try(action, params)
		sent := len(server.Requests())
		if gitlab.StatusOf(err) != http.StatusUnauthorized || sent > mostRequests {
			t.Errorf("%s sent %d requests: %v", action, sent, err)
		}

		// The token ends after the first target, also where that one does not run alone.
		served := make(chan struct{})
		first := func(w http.ResponseWriter, r *http.Request) {
			close(served)
			gitlabtest.Answer(http.StatusOK, `{"iid":1}`)(w, r)
		}
		server.Handle("GET /projects/1/issues/1", first)
		server.Handle("POST /projects/1/issues/1/subscribe", first)
		server.Handle("GET /user", func(w http.ResponseWriter, r *http.Request) {
			<-served
			gitlabtest.Answer(http.StatusUnauthorized, unauthorized)(w, r)
		})
		result := s.Call(action, params)
		left := result.JSON.Get("outcomes.done").Int() + result.JSON.Get("outcomes.not_tried.#").Int()
		if left != 30 || !strings.Contains(result.Markdown, "401") {
			t.Errorf("%s: %s", action, result.Markdown)
		}
	}
}

func TestAMissingRightToApproveStopsNoBatch(t *testing.T) {
	server, s := agreeable(t, unattended)
	server.Reply("POST /projects/1/merge_requests/1/unapprove", http.StatusUnauthorized, unauthorized)
	result := s.Call("merge_request.unapprove", `{"project_id":1,"merge_request_iid":`+thirtyIIDs+`}`)
	if result.JSON.Get("outcomes.done").Int() != 29 || result.JSON.Get("outcomes.failed.#").Int() != 1 {
		t.Error(result.Markdown)
	}
}

func TestNotTriedSaysWhenItIsMasked(t *testing.T) {
	const remark = "put the real value"
	server, s := agreeable(t, unattended)
	server.Fallback = gitlabtest.Answer(http.StatusTooManyRequests, `{}`, "Retry-After", "60")
	masked := s.Call("ci_variable.create", `{"project_id":1,"each":[{"key":"A","value":"a"},{"key":"B","value":"b"}]}`)
	if !strings.Contains(masked.Markdown, remark) || !strings.Contains(masked.Structured, remark) {
		t.Error(masked.Markdown)
	}
	plain := s.Call("issue.create", `{"project_id":1,"each":[{"title":"A"},{"title":"B"}]}`)
	if strings.Contains(plain.Markdown, remark) {
		t.Error(plain.Markdown)
	}
}
