package workflow_test

import (
	"net/http"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func edits(list string) string {
	return `{"project_id":42,"branch":"work","commit_message":"Edit","edits":[` + list + `]}`
}

func withFiles(t *testing.T) (*gitlabtest.Server, *gitlabtest.Session) {
	server, s := onDemo(t)
	s.Call(
		"repository.edit",
		`{"start_branch":"main",`+edits(`{"path":"dos.txt","content":"one\r\ntwo\r\nthree\r\n"},{"path":"unix.txt","content":"aaa\nb\nb\n\tc"},
		{"path":"empty","content":""},{"path":"image.bin","content":"AP8NCg==","encoding":"base64"}`)[1:],
	)
	server.Requests()
	return server, s
}

func file(s *gitlabtest.Session, path string) gjson.Result {
	return s.Call("repository.file_raw", `{"project_id":42,"ref":"work","file_path":"`+path+`"}`).JSON
}

func TestEditsComposeInOneCommit(t *testing.T) {
	server, s := withFiles(t)
	s.Call(
		"repository.edit",
		edits(`{"path":"dos.txt","old_text":"one\ntwo","new_text":"1\n2"},{"path":"dos.txt","move_to":"docs/dos.txt"},
		{"path":"docs/dos.txt","old_text":"three","new_text":"3\n4"},{"path":"unix.txt","old_text":"b\n","new_text":"","replace_all":true},
		{"path":"empty","delete":true},{"path":"image.bin","move_to":"empty"},{"path":"new","content":"x"},{"path":"new","old_text":"x","new_text":"y"}`),
	)
	if sent := writes(server); len(sent) != 1 {
		t.Errorf("sent %v", sent)
	}
	has(t, file(s, "docs/dos.txt"), "content", "1\r\n2\r\n3\r\n4\r\n")
	has(t, file(s, "unix.txt"), "content", "aaa\n\tc")
	has(t, file(s, "empty"), "content_base64", "AP8NCg==")
	has(t, file(s, "new"), "content", "y")
	s.Refused("repository.file_get", `{"project_id":42,"ref":"work","file_path":"dos.txt"}`, "404")

	s.Call("repository.edit", edits(`{"path":"new","move_to":"blank","old_text":"y","new_text":""}`))
	has(t, file(s, "blank"), "size", "0")
}

func TestAnEditThatDoesNotApplyWritesNothing(t *testing.T) {
	server, s := withFiles(t)
	for edit, why := range map[string]string{
		`{"path":"unix.txt","old_text":"b","new_text":"x"}`:       "first on line 2 and last on line 3",
		`{"path":"unix.txt","old_text":"aa","new_text":"x"}`:      "more than once",
		`{"path":"unix.txt","old_text":"z","new_text":"x"}`:       "not in the file",
		`{"path":"unix.txt","old_text":"    c","new_text":"x"}`:   "spaces or tabs",
		`{"path":"unix.txt","old_text":"aaa"}`:                    "old_text and new_text",
		`{"path":"unix.txt","content":"x"}`:                       "exists",
		`{"path":"unix.txt","move_to":"dos.txt"}`:                 "exists",
		`{"path":"image.bin","old_text":"\n","new_text":"x"}`:     "not UTF-8",
		`{"path":"absent","delete":true}`:                         "no such file",
		`{"path":"unix.txt","delete":true,"move_to":"other.txt"}`: "or delete=true",
	} {
		s.Refused("repository.edit", edits(`{"path":"fine","content":"x"},`+edit), "nothing was written: edit 2", why)
	}
	wantNoWrite(t, server)
}

func TestAFileChangedMeanwhileIsNotOverwritten(t *testing.T) {
	server, s := withFiles(t)
	const commits = "POST /projects/42/repository/commits"
	server.Handle(commits, func(w http.ResponseWriter, r *http.Request) {
		server.Handle(commits, server.Fallback.ServeHTTP)
		if _, err := s.Try(
			"repository.edit",
			edits(`{"path":"unix.txt","old_text":"c","new_text":"theirs"}`),
		); err != nil {
			t.Error(err)
		}
		server.Fallback.ServeHTTP(w, r)
	})
	s.Refused("repository.edit", edits(`{"path":"unix.txt","old_text":"aaa","new_text":"ours"}`), "changed")
	has(t, file(s, "unix.txt"), "content", "aaa\nb\nb\n\ttheirs")
}

func TestEditOpensAMergeRequest(t *testing.T) {
	server, s := onDemo(t)
	params := func(path string) string {
		return `{"create_merge_request":true,` + edits(`{"path":"` + path + `","content":"x"}`)[1:]
	}
	has(
		t,
		server.Session(engine.Options{Rules: policy.Rules{SafeMode: true}}).Call("repository.edit", params("a")).JSON,
		"requests.0.body.start_branch",
		"main",
		"requests.1.body.target_branch",
		"main",
	)
	wantNoWrite(t, server)
	has(t, s.Call("repository.edit", params("a")).JSON, "merge_request.title", "Edit", "branch", "work")
	shows(t, s.Call("repository.edit", params("b")), "The commit was made, so do not repeat it")
}
