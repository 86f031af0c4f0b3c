package workflow_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

func TestAPartialEditIsWrittenRightAfterItsOneRead(t *testing.T) {
	mr := sampleMR{gitlabtest.Sample(t, demo.Newest), 1}
	mr.Server.Requests()
	mr.call("merge_request.update", `"append":"More.","add_reviewers":[3],"draft":true`)
	sent := mr.Server.Requests()
	if len(sent) != 2 {
		t.Errorf("sent %v", sent)
	}
}

// contested serves a text that another person changes to theirs while the first write is refused.
func contested(t *testing.T, path, field, theirs string, refusal http.HandlerFunc) *gitlabtest.Server {
	server := gitlabtest.New(t)
	holding := func(text string) string { return jsonobj.Encode(obj{field: text}) }
	server.Reply("GET "+path, 200, holding("one two"))
	server.Handle("PUT "+path, func(w http.ResponseWriter, r *http.Request) {
		server.Reply("GET "+path, 200, holding(theirs))
		server.Reply("PUT "+path, 200, `{"iid":7}`)
		refusal(w, r)
	})
	return server
}

func TestARefusedEditIsNotSentAgainOverAnothersChange(t *testing.T) {
	const edit = `{"project_id":1,"old_text":"one","new_text":"1",`
	for name, refusal := range map[string]http.HandlerFunc{
		"lock":       gitlabtest.Answer(409, `{"message":"409 Conflict: Resource lock"}`),
		"rate limit": gitlabtest.Answer(429, `{"message":"Retry later"}`, "Retry-After", "0"),
	} {
		for _, test := range []struct{ action, id, path, field string }{
			{"issue.update", `"issue_iid":7}`, "/projects/1/issues/7", "description"},
			{"merge_request.update", `"merge_request_iid":7}`, mrPath, "description"},
			{"wiki.update", `"slug":"a"}`, "/projects/1/wikis/a", "content"},
		} {
			t.Run(name+" "+test.action, func(t *testing.T) {
				t.Parallel()
				server := contested(t, test.path, test.field, "one two three", refusal)
				server.Session(engine.Options{}).Call(test.action, edit+test.id)
				sent := writes(server)
				if len(sent) != 2 || !strings.Contains(sent[1].Body, "1 two three") {
					t.Errorf("sent %v", sent)
				}

				server = contested(t, test.path, test.field, "uno two", refusal)
				server.Session(engine.Options{}).Refused(test.action, edit+test.id, "nothing was changed")
				sent = writes(server)
				if len(sent) != 1 {
					t.Errorf("sent %v", sent)
				}
			})
		}
	}
}

func TestAppendedTextTakesTheLineEndsOfTheRest(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	sampleCall(s, "wiki.create", `"title":"page","content":"a\r\nb"`)
	sampleCall(s, "wiki.update", `"slug":"page","append":"c\nd"`)
	has(t, sampleCall(s, "wiki.get", `"slug":"page"`).JSON, "content", "a\r\nb\r\n\r\nc\r\nd")
}

func TestParametersAsAModelGuessesThem(t *testing.T) {
	mr := sampleMR{gitlabtest.Sample(t, demo.Newest), 1}
	has(t, mr.call("mr_review.discussion_reply", `"note_id":505,"body":"Done."`).JSON, "body", "Done.")
	shows(t, mr.call("merge_request.get", `"include_comments":true`), "Nearly there")
	shows(t, mr.call("merge_request.update", `"add_reviewer_ids":["demo-maintainer"]`), "demo-maintainer")
	shows(t, mr.call(review, `"since":"last_review"`), "merge_request")

	mr.call("repository.edit", `"commit_message":"Change","overwrite":true,"edits":[
		{"path":"config.yml","content":"a\n"},{"path":"config.yml","append":true,"content":"b\n"}]`)
	file := sampleCall(mr.Demo, "repository.file_get", `"file_path":"config.yml","ref":"feature/retry-delivery"`)
	has(t, file.JSON, "content", "a\nb\n")
}
