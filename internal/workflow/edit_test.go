package workflow_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

const editAction = "repository.edit"

func edits(list string, more ...string) string {
	return inSample(`"branch":"work","commit_message":"Edit","edits":[%s],%s`, list, strings.Join(more, ","))
}

func binaryFile(path, data string) string {
	return fmt.Sprintf(`{"path":%q,"content":%q,"encoding":"base64"}`, path,
		base64.StdEncoding.EncodeToString([]byte(data)))
}

func addFiles(s *gitlabtest.Demo) *gitlabtest.Demo {
	s.Call(editAction, edits(`{"path":"dos.txt","content":"one\r\ntwo\r\nthree\r\n"},
		{"path":"unix.txt","content":"aaa\nb\nb\n\tc"}, {"path":"empty","content":""},`+
		binaryFile("image.bin", "\x00\xff\r\n"), `"start_branch":"main"`))
	s.Server.Requests()
	return s
}

// wantBytes checks what Git holds for a file of the branch work, or with lfs what that stands for.
func wantBytes(t *testing.T, s *gitlabtest.Demo, path, query, want string) {
	t.Helper()
	address := demo.URL + "/api/v4/projects/42/repository/files/" + url.PathEscape(path) + "/raw?ref=work"
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address+query, nil)
	request.Header.Set("Private-Token", demo.Token)
	response, err := s.GitLab.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	got, _ := io.ReadAll(response.Body)
	isPointer := query == "&lfs=false" // of which only the start is given
	if !strings.HasPrefix(string(got), want) || !isPointer && len(got) != len(want) {
		t.Errorf("%s is %q, want %q", path, got, want)
	}
}

func TestEditsComposeInOneCommit(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		addFiles(s).Call(editAction, edits(`
			{"path":"dos.txt","old_text":"one\ntwo","new_text":"1\n2"}, {"path":"dos.txt","move_to":"docs/dos.txt"},
			{"path":"docs/dos.txt","old_text":"three","new_text":"3\n4"}, {"path":"docs/dos.txt","append":"5\n"},
			{"path":"unix.txt","old_text":"b\n","new_text":"","replace_all":true}, {"path":"unix.txt","append":"d\n"},
			{"path":"image.bin","move_to":"empty","overwrite":true}, {"path":"go.mod","delete":true},
			{"path":"main.go","content":"anew","overwrite":true},
			{"path":"new","content":"x"}, {"path":"new","old_text":"x","new_text":"y"}`))
		sent := writes(s.Server)
		if len(sent) != 1 {
			t.Errorf("sent %v", sent)
		}
		wantBytes(t, s, "docs/dos.txt", "", "1\r\n2\r\n3\r\n4\r\n5\r\n")
		wantBytes(t, s, "unix.txt", "", "aaa\n\tc\nd\n")
		wantBytes(t, s, "empty", "", "\x00\xff\r\n")
		wantBytes(t, s, "main.go", "", "anew")
		wantBytes(t, s, "new", "", "y")
		s.Refused("repository.file_get", inSample(`"ref":"work","file_path":"dos.txt"`), "404")
		s.Refused("repository.file_get", inSample(`"ref":"work","file_path":"go.mod"`), "404")

		s.Call(editAction, edits(`{"path":"new","move_to":"blank","old_text":"y","new_text":""}`))
		wantBytes(t, s, "blank", "", "")
	})
}

func TestAnEditThatDoesNotApplyWritesNothing(t *testing.T) {
	s := addFiles(gitlabtest.Sample(t, demo.Newest))
	for edit, why := range map[string]string{
		`{"path":"unix.txt","old_text":"b","new_text":"x"}`:       "first on line 2 and last on line 3",
		`{"path":"unix.txt","old_text":"aa","new_text":"x"}`:      "more than once",
		`{"path":"unix.txt","old_text":"z","new_text":"x"}`:       "not in the file",
		`{"path":"unix.txt","old_text":"    c","new_text":"x"}`:   "spaces or tabs",
		`{"path":"unix.txt","old_text":"aaa"}`:                    "old_text and new_text",
		`{"path":"unix.txt","content":"x"}`:                       "overwrite=true",
		`{"path":"unix.txt","copy_from":{"path":"dos.txt"}}`:      "overwrite=true",
		`{"path":"unix.txt","move_to":"dos.txt"}`:                 "exists",
		`{"path":"image.bin","old_text":"\n","new_text":"x"}`:     "not UTF-8",
		`{"path":"image.bin","append":"x"}`:                       "not UTF-8",
		`{"path":"absent","delete":true}`:                         "no such file",
		`{"path":"absent","append":"x"}`:                          "no such file",
		`{"path":"a","content":"!","encoding":"base64"}`:          "content is not",
		`{"path":"unix.txt","delete":true,"move_to":"other.txt"}`: "or delete=true",
	} {
		s.Refused(editAction, edits(`{"path":"fine","content":"x"},`+edit), "nothing was written: edit 2", why)
	}
	s.Refused(editAction, edits(`{"path":"a","copy_from":{"path":"absent"}}`), "nothing was written: copy_from absent")
	wantNoWrite(t, s.Server)
}

func TestReplaceAllThatMultipliesIsRefusedEarly(t *testing.T) {
	s := addFiles(gitlabtest.Sample(t, demo.Newest))
	multiply := fmt.Sprintf(`{"path":"unix.txt","old_text":"a","new_text":%q,"replace_all":true},`,
		strings.Repeat("a", 1000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s.Refused(editAction, edits(strings.TrimSuffix(strings.Repeat(multiply, 4), ",")), "nothing was written",
		"would add more")
	runtime.ReadMemStats(&after)
	allocated := (after.TotalAlloc - before.TotalAlloc) >> 20
	if allocated > 32 {
		t.Errorf("the refusal allocated %d MiB", allocated)
	}
	wantNoWrite(t, s.Server)
}

func TestAFileChangedMeanwhileIsNotOverwritten(t *testing.T) {
	for _, edit := range []string{
		`{"path":"unix.txt","old_text":"aaa","new_text":"ours"}`,
		`{"path":"unix.txt","append":"ours"}`,
		`{"path":"unix.txt","content":"ours","overwrite":true}`,
		`{"path":"dos.txt","move_to":"unix.txt","overwrite":true}`,
	} {
		s := addFiles(gitlabtest.Sample(t, demo.Newest))
		const commits = "POST /projects/42/repository/commits"
		s.Server.Handle(commits, func(w http.ResponseWriter, r *http.Request) {
			s.Server.Handle(commits, s.GitLab.ServeHTTP)
			_, err := s.Try(editAction, edits(`{"path":"unix.txt","old_text":"c","new_text":"theirs"}`))
			if err != nil {
				t.Error(err)
			}
			s.GitLab.ServeHTTP(w, r)
		})
		s.Refused(editAction, edits(edit), "changed")
		wantBytes(t, s, "unix.txt", "", "aaa\nb\nb\n\ttheirs")
	}
}

func TestAnEditKeepsAFilesEncoding(t *testing.T) {
	s := addFiles(gitlabtest.Sample(t, demo.Newest))
	s.Call(
		editAction,
		edits(binaryFile("little", "\xff\xfea\x00\xe9\x00")+","+binaryFile("big", "\xfe\xff\x00a\x00\xe9")+
			","+binaryFile("western", "a caf\xe9")),
	)
	s.Refused(editAction, edits(`{"path":"western","old_text":"a ","new_text":"中"}`), "nothing was written",
		"Windows-1252")
	s.Call(editAction,
		edits(`{"path":"little","old_text":"a","new_text":"中"},{"path":"big","old_text":"é","new_text":"b"},
		{"path":"western","old_text":"a ","new_text":"€"},{"path":"copy","copy_from":{"path":"western"}}`))
	wantBytes(t, s, "little", "", "\xff\xfe\x2d\x4e\xe9\x00")
	wantBytes(t, s, "big", "", "\xfe\xff\x00a\x00b")
	wantBytes(t, s, "western", "", "\x80caf\xe9")
	wantBytes(t, s, "copy", "", "a caf\xe9")
}

func TestAnEditedLFSFileStaysInLFS(t *testing.T) {
	s := addFiles(gitlabtest.Sample(t, demo.Newest))
	s.Call(editAction, edits(`{"path":".gitattributes","content":"*.csv filter=lfs -text\n"}`))
	s.Call(editAction, edits(`{"path":"a.csv","content":"size 1\n"},{"path":"b.csv","content":"old"}`))
	s.Call(editAction, edits(`{"path":"a.csv","old_text":"size","new_text":"count"},
		{"path":"b.csv","content":"new","overwrite":true},{"path":"plain.txt","copy_from":{"path":"a.csv"}}`))
	for path, content := range map[string]string{"a.csv": "count 1\n", "b.csv": "new"} {
		wantBytes(t, s, path, "&lfs=true", content)
		wantBytes(t, s, path, "&lfs=false", "version https://git-lfs")
	}
	wantBytes(t, s, "plain.txt", "", "size 1\n")
}

func TestCopyFromAnotherProject(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		addFiles(s).Call("repository.file_create",
			`{"project_id":43,"branch":"main","commit_message":"Add","file_path":"spec.yml",`+
				`"content":"name: theirs\n"}`)
		s.Call(editAction, edits(`{"path":"spec.yml","copy_from":{"project_id":"my-group/platform/deploy-scripts"}},
			{"path":"spec.yml","old_text":"theirs","new_text":"ours"},
			{"path":"unix.txt","copy_from":{"project_id":43,"path":"spec.yml","ref":"main"},"overwrite":true}`))
		wantBytes(t, s, "spec.yml", "", "name: ours\n")
		wantBytes(t, s, "unix.txt", "", "name: theirs\n")

		confined := s.Server.Session(engine.Options{Rules: policy.Rules{Namespaces: []string{"my-group/my-project"}}})
		s.Server.Requests()
		confined.Refused(editAction, edits(`{"path":"b","copy_from":{"project_id":43,"path":"spec.yml"}}`), "copy_from")
		wantNoWrite(t, s.Server)
	})
}

func TestEditOpensAMergeRequest(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	adding := func(path string) string {
		return edits(`{"path":"`+path+`","content":"x"}`, `"create_merge_request":true`)
	}
	preview := s.Server.Session(engine.Options{Rules: policy.Rules{SafeMode: true}}).Call(editAction, adding("a"))
	has(t, preview.JSON, "requests.0.body.start_branch", "main", "requests.1.body.target_branch", "main")
	wantNoWrite(t, s.Server)

	opened := s.Call(editAction, adding("a"))
	gitlabtest.Golden(t, "edit", withoutCommitID(opened))
	has(t, s.Call(editAction, adding("b")).JSON, "merge_request.iid", opened.JSON.Get("merge_request.iid").Raw)

	s.Server.Reply("POST /projects/42/merge_requests", 403, `{"message":"403 Forbidden"}`)
	stopped := s.Call(editAction, adding("c"))
	shows(t, stopped, "The commit was made, so do not repeat it")
	if !stopped.Partial {
		t.Error("a missing merge request counts as done")
	}
}

// withoutCommitID hides an id that depends on how many commits the sample has.
func withoutCommitID(result gitlabtest.Result) string {
	return strings.ReplaceAll(result.Markdown, result.JSON.Get("id").Str, "<sha>")
}

func TestEditOfAMergeRequest(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		fork := s.Call("project.fork", inSample("")).JSON.Get("id").Raw
		s.Call(editAction, `{"project_id":`+fork+`,"branch":"work","start_branch":"main","commit_message":"Add",
			"edits":[{"path":"a","content":"typo"}]}`)
		opened := s.Call("merge_request.create",
			`{"project_id":`+fork+`,"target_project_id":42,"source_branch":"work","target_branch":"main","title":"T"}`)
		mr := sampleMR{s, opened.JSON.Get("iid").Int()}
		const fix = `"commit_message":"Fix","edits":[{"path":"a","old_text":"typo","new_text":"right"}]`

		s.Refused(editAction, mr.args(`"branch":"other",`+fix), "nothing was written", "branch is work")
		s.Refused(editAction, inSample(`"merge_request_iid":2,`+fix), "nothing was written", "is merged")
		fixed := mr.call(editAction, fix).JSON
		has(t, fixed, "branch", "work", "source_project_id", fork)
		has(t, mr.call("merge_request.get", `"fields":["sha"]`).JSON, "sha", fixed.Get("id").Str)
		s.Refused("branch.get", inSample(`"branch_name":"work"`), "404")

		s.Server.Reply("POST /projects/"+fork+"/repository/commits", 403, `{"message":"403 Forbidden"}`)
		s.Refused(editAction, mr.args(`"commit_message":"Add","edits":[{"path":"b","content":""}]`),
			"allow_collaboration")
	})
}

func TestEditInAMovedProject(t *testing.T) {
	s := addFiles(gitlabtest.Sample(t, demo.Newest))
	s.Call("project.update", inSample(`"path":"renamed"`))
	for _, edit := range []string{`{"path":"empty","delete":true}`, `{"path":"empty","append":"x"}`} {
		params := strings.Replace(edits(edit), "42", `"my-group/my-project"`, 1)
		s.Refused(editAction, params, "moved to my-group/renamed")
	}
}

func TestEditInManyProjectsHasShortRows(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	result := s.Call(editAction, `{"project_id":[42,43],"branch":"work","commit_message":"Add",
		"create_merge_request":true,"edits":[{"path":"a","content":"x"}]}`)
	gitlabtest.Golden(t, "edit_each", result.Markdown)
	has(t, result.JSON, "rows.#.merge_request", "[5,1]")

	onMergeRequests := s.Call(editAction, `{"commit_message":"More","edits":[{"path":"a","append":"y"}],
		"each":{"from":"merge_request.list_group","params":{"group_id":"my-group","source_branch":"work"}}}`)
	has(t, onMergeRequests.JSON, "outcomes.done", "2")
}
