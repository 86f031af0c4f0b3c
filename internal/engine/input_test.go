package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func holds(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		want, lacks := strings.CutPrefix(want, "!")
		if strings.Contains(text, want) == lacks {
			t.Errorf("%q present: %v, in %s", want, lacks, text)
		}
	}
}

func TestPeopleInEveryKindOfParameter(t *testing.T) {
	server := gitlabtest.New(t)
	server.Fallback = gitlabtest.Answer(200, `[{"id":1}]`)
	server.Reply("GET /user", 200, `{"id":3,"username":"self","name":"My Name"}`)
	server.Reply("GET /users", 200, `[{"id":8,"username":"ana","name":"Ana B"}]`)
	s := server.Session(yolo)
	for _, c := range [][3]string{
		{"issue.list", `"assignee_username":"me"`, "assignee_username[]=self"},
		{"issue.list", `"author":"Ana B"`, "author_username=ana"},
		{"issue.list", `"not":{"author_id":"@ana","assignee_username":"@me"}`, "[]=self&not[author_id]=8"},
		{"pipeline.list", `"username":"me"`, "username=self"},
		{"repository.commit_list", `"author":"me"`, "author=My Name"},
		{"repository.commit_list", `"author":"@example.com"`, "author=@example.com"},
		{"branch.protect", `"name":"x","allowed_to_merge":[{"user_id":"ana"}]`, `[{"user_id":8}]`},
	} {
		s.Call(c[0], `{"project_id":1,`+c[1]+`}`)
		holds(t, lastSent(t, server), c[2])
	}
	server.Reply("GET /users", 200, `[]`)
	server.Reply("GET /projects/1/issues", 200, `[]`)
	holds(t, s.Call("issue.list", `{"project_id":1,"author":"anna"}`).Markdown, `No user has the username "anna"`)
}

func TestLookupsRunAtOnce(t *testing.T) {
	server, s := agreeable(t, yolo)
	var waiting sync.WaitGroup
	waiting.Add(7)
	all := make(chan struct{})
	go func() {
		waiting.Wait()
		close(all)
	}()
	together := func(w http.ResponseWriter, r *http.Request) {
		waiting.Done()
		select {
		case <-all:
			fmt.Fprintf(w, `[{"id":5,"username":%q,"title":"v1"}]`, r.URL.Query().Get("username"))
		case <-time.After(10 * time.Second):
			w.WriteHeader(http.StatusBadRequest)
		}
	}
	for _, route := range []string{"/users", "/projects/1/milestones", "/projects/1/labels"} {
		server.Handle("GET "+route, together)
	}
	s.Call("issue.update", `{"project_id":1,"iid":1,"assignees":"a,b,c,d,e","milestone":"v1","add_labels":"x"}`)
	for _, request := range server.Requests() {
		if strings.HasSuffix(request.Path, "milestones") {
			holds(t, request.String(), "include_parent_milestones=true", "!include_ancestors")
		}
	}
}

func TestProjectByItsBareName(t *testing.T) {
	server, s := agreeable(t, yolo)
	server.Reply("GET /projects", 200, `[{"id":1,"name":"Shop","path_with_namespace":"a/shop"},
		{"id":2,"path_with_namespace":"a/web"},{"id":3,"path_with_namespace":"b/web"}]`)
	holds(t, s.Call("issue.get", `{"project_id":"shop","iid":1}`).Markdown, "taken for a/shop")
	holds(t, lastSent(t, server), "GET /projects/a%2Fshop/issues/1")
	s.Refused("issue.get", `{"project_id":"web","iid":1}`, "a/web", "b/web")
	s.Refused("issue.create", `{"project_id":"shop","title":"x"}`, "a/shop")
	holds(t, lastSent(t, server), "GET /projects?")

	fenced := server.Session(engine.Options{Rules: policy.Rules{Namespaces: []string{"b"}}})
	_, err := fenced.Try("issue.get", `{"project_id":"shop","iid":1}`)
	holds(t, fmt.Sprint(err), "not a project's full path", "!a/shop")
}

func TestMergeRequestByItsBranch(t *testing.T) {
	server, s := agreeable(t, yolo)
	const call = `{"project_id":1,"source_branch":"fix"}`
	server.Reply("GET /projects/1/merge_requests", 200, `[{"iid":4,"state":"closed"},{"iid":7,"state":"opened"}]`)
	s.Call("merge_request.close", call)
	holds(t, lastSent(t, server), `PUT /projects/1/merge_requests/7 {"state_event":"close"}`)
	server.Reply("GET /projects/1/merge_requests", 200, `[{"iid":4,"state":"closed"},{"iid":7,"state":"merged"}]`)
	s.Refused("merge_request.get", call, "!4", "!7")
	server.Reply("GET /projects/1/merge_requests", 200, `[]`)
	s.Refused("merge_request.get", call, "no merge request")
	s.Refused("merge_request.get", `{"project_id":1,"source_branch":"refs/heads/fix"}`, `branch "fix"`)
}

func TestNoneInAnUpdateIsNotTakenForAName(t *testing.T) {
	server, s := agreeable(t, yolo)
	for _, param := range []string{`"assignee_ids":["None"]`, `"assignee":"none"`, `"milestone":"none"`} {
		s.Refused("issue.update", `{"project_id":1,"issue_iid":1,`+param+`}`, "name it in clear")
	}
	if sent := server.Requests(); len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
}

func TestJobByItsName(t *testing.T) {
	server, s := agreeable(t, yolo)
	server.Handle("GET /projects/1/pipelines/5/jobs", func(w http.ResponseWriter, r *http.Request) {
		jobs := `{"id":8,"name":"lint"},{"id":9,"name":"lint"}`
		if r.URL.Query().Get("page") == "1" {
			jobs = strings.Repeat(`{"id":1,"name":"test"},`, 99) + `{"id":2,"name":"build"}`
		}
		fmt.Fprint(w, "["+jobs+"]")
	})
	s.Call("job.retry", `{"project_id":1,"pipeline_id":5,"job_name":"lint"}`)
	holds(t, lastSent(t, server), "POST /projects/1/jobs/9/retry")
	s.Refused("job.get", `{"project_id":1,"pipeline_id":5,"job_name":"lnt"}`, `["lint"]`)
}

func TestReceiptSaysFirstWhatWasDropped(t *testing.T) {
	server, s := agreeable(t, yolo)
	server.Reply("GET /users", 200, `[{"id":8,"username":"ana"}]`)
	server.Reply("PUT /projects/1/issues/2", 200, `{"iid":2,"title":"T","assignees":[],"confidential":false}`)
	result := s.Call("issue.update", `{"project_id":1,"iid":2,"assignees":"ana","confidential":false}`)
	before, _, _ := strings.Cut(result.Markdown, "iid")
	holds(t, before, `assignees lacks "ana"`)
	holds(t, result.Structured, `"assignees":null`, `"confidential":false`)

	server.Reply("PUT /projects/1", 200, `{"id":1,"issues_access_level":"disabled"}`)
	result = s.Call("project.update", `{"project_id":1,"issues_access_level":"disabled"}`)
	holds(t, result.Structured, `"issues_access_level":"disabled"`, "!did not apply")
}

func TestErrorInsideASuccess(t *testing.T) {
	server, s := agreeable(t, yolo)
	server.Reply("POST /projects/1/members", 201, `{"status":"error","message":{"ana":"Access level is too low"}}`)
	s.Refused("project.member_add", `{"project_id":1,"user_id":5,"access_level":10}`, "Access level is too low")
	server.Reply("GET /projects/1/pipelines/2", 200, `{"id":2,"status":"error"}`)
	s.Call("pipeline.get", `{"project_id":1,"pipeline_id":2}`)
}

func TestNewLabel(t *testing.T) {
	server, s := agreeable(t, yolo)
	server.Reply("GET /projects/1/labels", 200, `[{"name":"bug"},{"name":"docs"}]`)
	server.Reply("PUT /projects/1/issues/2", 200, `{"iid":2,"labels":["bugg","docs"]}`)
	result := s.Call("issue.update", `{"project_id":1,"iid":2,"add_labels":"bugg,docs"}`)
	holds(t, result.Markdown, `"bugg" is new`, `nearest existing label is "bug"`, `!"docs" is new`)
	server.Requests()
	s.Call("issue.update", `{"project_id":1,"iid":2,"add_labels":"docs"}`)
	sent := server.Requests()
	if len(sent) != 1 {
		t.Errorf("a label that is known cost a request: %v", sent)
	}
}

func TestRetryWhereGitLabDidNothing(t *testing.T) {
	for status, body := range map[int]string{
		409: `{"message":"409 Conflict: Resource lock"}`,
		400: `{"message":{"source_branch":["does not exist"]}}`,
	} {
		server, s := agreeable(t, yolo)
		var attempts atomic.Int32
		server.Handle("POST /projects/1/merge_requests", func(w http.ResponseWriter, r *http.Request) {
			if attempts.Add(1) == 1 {
				gitlabtest.Answer(status, body)(w, r)
				return
			}
			gitlabtest.Answer(201, `{"iid":7}`)(w, r)
		})
		result := s.Call("merge_request.create", `{"project_id":1,"source_branch":"a","target_branch":"b","title":"x"}`)
		if result.JSON.Get("iid").Int() != 7 || attempts.Load() != 2 {
			t.Errorf("%d: %s after %d attempts", status, result.Structured, attempts.Load())
		}
	}
}

const lacksPermission = `{"error":"insufficient_granular_scope","error_description":"Access denied: This operation ` +
	`requires a fine-grained personal access token with the following user permissions: [User: Read]."}`

func TestAdviceFitsTheMessage(t *testing.T) {
	server, s := agreeable(t, yolo)
	for _, c := range []struct {
		status             int
		body, want, unwant string
	}{
		{404, `{"message":"404 File Not Found"}`, "repository.tree", "full path"},
		{404, `{"message":"404 Award Emoji Name has already been taken Not Found"}`, "nothing to do", "cannot see"},
		{400, `{"message":"Sorry, we cannot cherry-pick this commit automatically."}`, "conflicts", "Mend"},
		{400, `{"message":"You can only create or edit files when you are on a branch"}`, "start_branch", "Mend"},
		{400, `{"message":"Failed to merge"}`, "Failed to merge", "Mend"},
		{401, `{"error":"invalid_token","error_description":"Token is expired."}`, "Renew", "role"},
		{403, `{"message":"403 Forbidden - Source branch does not exist"}`, "Source branch", "role"},
		{403, lacksPermission, "User: Read", "too low"},
	} {
		server.Reply("POST /projects/1/merge_requests/2/unapprove", c.status, c.body)
		_, err := s.Try("merge_request.unapprove", `{"project_id":1,"iid":2}`)
		holds(t, fmt.Sprint(err), c.want, "!"+c.unwant)
	}
}

func TestEditInAMovedProject(t *testing.T) {
	server := gitlabtest.New(t)
	server.Fallback = gitlabtest.Answer(http.StatusMethodNotAllowed, "")
	server.Reply("GET /projects/a%2Fold", 200, `{"id":81,"path_with_namespace":"a/new","default_branch":"main"}`)
	server.Session(yolo).Refused("repository.edit",
		`{"project_id":"a/old","branch":"main","commit_message":"m","edits":[{"path":"f","content":"x"}]}`, "a/new")
}

func TestGitLabDecidesWhatWeOnlyGuess(t *testing.T) {
	server := gitlabtest.New(t)
	server.Fallback = gitlabtest.Answer(200, `{"id":1}`)
	server.Reply("GET /user", 403, lacksPermission)
	server.Reply("GET /personal_access_tokens/self", 200, `{"scopes":["api"]}`)
	server.Reply("GET /namespaces", 200, `[{"plan":"premium"}]`)
	s := server.Session(yolo)
	profile := s.Profile(t.Context())
	if profile.Err != nil || !profile.FineGrained {
		t.Errorf("a token that may not read its user: %+v", profile)
	}
	s.Call("admin.settings_get", `{}`)
	s.Call("issue.list", `{"project_id":1,"health_status":"at_risk"}`)
}

func TestWhatWasAskedForIsShown(t *testing.T) {
	server, s := agreeable(t, yolo)
	server.Reply("GET /projects", 200,
		`[{"namespace":{"path":"a"},"id":1,"star_count":0,"statistics":{"storage_size":77}}]`)
	result := s.Call("project.list", `{"order_by":"star_count","statistics":true}`)
	holds(t, result.Structured, `"star_count":0`, `"storage_size":77`)
	result = s.Call("project.list", `{"fields":["star_count","namespace.path","id"]}`)
	holds(t, result.Markdown, "|star_count|namespace.path|id|", "|0|a|1|")
}
