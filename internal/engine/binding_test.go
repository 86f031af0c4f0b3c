package engine_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

var yolo = engine.Options{Rules: policy.Rules{Yolo: true}}

// agreeable returns a GitLab that answers every request with an object.
func agreeable(t testing.TB, options engine.Options) (*gitlabtest.Server, *gitlabtest.Session) {
	server := gitlabtest.New(t)
	server.Fallback = gitlabtest.Answer(http.StatusOK, `{"id":1}`)
	return server, server.Session(options)
}

func lastSent(t *testing.T, server *gitlabtest.Server) string {
	t.Helper()
	requests := server.Requests()
	if len(requests) == 0 {
		t.Fatal("nothing was sent")
	}
	last := requests[len(requests)-1]
	query, _ := url.QueryUnescape(last.Query.Encode())
	return strings.TrimSpace(strings.TrimSuffix(last.Method+" "+last.Path+"?"+query, "?") + " " + last.Body)
}

func TestInputAsModelsSendIt(t *testing.T) {
	server, s := agreeable(t, yolo)
	server.Reply("GET /users", 200, `[{"id":8,"username":"demo-user","name":"Demo User"},{"id":6,"username":"2027"}]`)
	server.Reply("GET /user", 200, `{"id":3}`)
	server.Reply("GET /projects/1/milestones", 200,
		`[{"id":70,"title":"1.0"},{"id":71,"title":"1.0.1"},{"id":72,"title":"2027"}]`)
	server.Reply("GET /projects/1", 200, `{"id":1,"default_branch":"trunk"}`)
	server.Reply("GET /projects/x%2Fy", 200, `{"id":9,"path_with_namespace":"x/y"}`)
	server.Reply("GET /projects/a%2Fb/repository/branches", 200, `[{"name":"feature/login"}]`)
	const issue7 = "GET /projects/a%2Fb/issues/7"
	for _, c := range [][3]string{
		{"project.get", `{"project_id":"a/b/c"}`, "GET /projects/a%2Fb%2Fc"},
		{"project.get", `{"project_id":"a%2Fb%2Fc"}`, "GET /projects/a%2Fb%2Fc"},
		{"project.get", `{"project_id":12345678}`, "GET /projects/12345678"},
		{"project.get", `{"id":" 'g/old.name/' "}`, "GET /projects/g%2Fold%2Ename"},
		{"project.get", `{"project_id":"git@127.0.0.1:a/b.git"}`, "GET /projects/a%2Fb"},
		{
			"repository.file_blame",
			`{"project":1,"path":"d/100%25.txt","ref":"v"}`,
			"GET /projects/1/repository/files/d%2F100%2525%2Etxt/blame?ref=v",
		},
		{"issue.get", `{"project_id":"a/b","issue_iid":"7"}`, issue7},
		{"issue.get", `{"project_id":"a/b","issue_iid":7.0}`, issue7},
		{"Issue.Get", `{"projectId":"a/b","iid":"#7"}`, issue7},
		{"gitlab_issue_get", `{"id":"a/b","iid":7}`, issue7},
		{"issues.get", `"{\"project_id\":\"a/b\",\"issue_iid\":7}"`, issue7},
		{"issue.get", `{"url":"a/b#7"}`, issue7},
		{"issue.get", `{"issue_iid":"a/b#7"}`, issue7},
		{"issue.get", `{"url":"$URL/a/b/-/work_items/7#note_3","project_id":"A/b"}`, issue7},
		{"issue.get", `{"url":"$URL/a/b/issues/7/"}`, issue7},
		{"issue.note_get", `{"url":"$URL/a/b/-/issues/7#note_3"}`, issue7 + "/notes/3"},
		{"mr.get", `{"project":"a/b","mr_iid":"!7"}`, "GET /projects/a%2Fb/merge_requests/7"},
		{
			"merge_request.get",
			`{"url":"$URL/a/b/-/merge_requests/7/diffs?commit_id=1"}`,
			"GET /projects/a%2Fb/merge_requests/7",
		},
		{"job.get", `{"url":"$URL/a/b/-/jobs/5"}`, "GET /projects/a%2Fb/jobs/5"},
		{"label.list", `{"project":1}`, "GET /projects/1/labels"},
		{"job.list", `{"url":"$URL/a/b/-/pipelines/5/failures"}`, "GET /projects/a%2Fb/pipelines/5/jobs"},
		{"release.get", `{"url":"$URL/a/b/-/releases/v1.0%2Frc"}`, "GET /projects/a%2Fb/releases/v1%2E0%2Frc"},
		{"group.members", `{"url":"$URL/groups/g/h/-/group_members"}`, "GET /groups/g%2Fh/members/all"},
		{
			"branch.get",
			`{"url":"$URL/a/b/-/tree/feature/login"}`,
			"GET /projects/a%2Fb/repository/branches/feature%2Flogin",
		},
		{
			"repository.file_blame",
			`{"url":"$URL/a/b/-/blob/feature/login/d/a b.go"}`,
			"GET /projects/a%2Fb/repository/files/d%2Fa%20b%2Ego/blame?ref=feature/login",
		},
		{
			"repository.compare",
			`{"url":"$URL/a/b/-/compare/v1.0...main"}`,
			"GET /projects/a%2Fb/repository/compare?from=v1.0&to=main",
		},
		{"issue.list", `{"project_id":1,"labels":["a","b"]}`, "GET /projects/1/issues?labels=a,b"},
		{"issue.list", `{"project_id":1,"labels":"a, b"}`, "GET /projects/1/issues?labels=a,b"},
		{"issue.list", `{"project_id":1,"labels":"[\"a\",\"b\"]"}`, "GET /projects/1/issues?labels=a,b"},
		{"issue.list", `{"project_id":1,"labels":"['a', 'b']"}`, "GET /projects/1/issues?labels=a,b"},
		{
			"issue.list",
			`{"project_id":1,"state":null,"milestone":"","assignee_id":5,"assignee_username":[]}`,
			"GET /projects/1/issues?assignee_id=5",
		},
		{
			"issue.list",
			`{"project_id":1,"state":"Open","not[labels]":"x,y","assignee_id":"none"}`,
			"GET /projects/1/issues?assignee_id=None&not[labels]=x,y&state=opened",
		},
		{
			"issue.list",
			`{"project_id":1,"created_after":"March 5th, 2026 2:30 pm +01:00"}`,
			"GET /projects/1/issues?created_after=2026-03-05T14:30:00+01:00",
		},
		{
			"job.list_project",
			`{"project_id":1,"scope":["failed","canceled"]}`,
			"GET /projects/1/jobs?scope[]=failed&scope[]=canceled",
		},
		{"issue.close", `{"project_id":1,"iid":2}`, `PUT /projects/1/issues/2 {"state_event":"close"}`},
		{
			"issue.update",
			`{"project_id":1,"iid":2,"state":"closed","description":"","labels":[],"due_date":"31.03.2026"}`,
			`PUT /projects/1/issues/2 {"due_date":"2026-03-31","state_event":"close"}`,
		},
		{
			"issue.update",
			`{"project_id":1,"iid":2,"clear":"labels,assignees,milestone"}`,
			`PUT /projects/1/issues/2 {"assignee_ids":[],"labels":"","milestone_id":0}`,
		},
		{
			"issue.update",
			`{"project_id":1,"iid":2,"assignees":["@Demo-User","me",4],"milestone":"1.0"}`,
			`PUT /projects/1/issues/2 {"assignee_ids":[8,3,4],"milestone_id":70}`,
		},
		{"issue.update", `{"project_id":1,"iid":2,"milestone":"2027"}`, `PUT /projects/1/issues/2 {"milestone_id":72}`},
		{
			"issue.move",
			`{"project_id":1,"iid":2,"to_project_id":"x/y"}`,
			`POST /projects/1/issues/2/move {"to_project_id":9}`,
		},
		{
			"issue.create",
			`{"project_id":1,"title":1.10,"description":"{\"a\":1}","confidential":"False"}`,
			`POST /projects/1/issues {"confidential":false,"description":"{\"a\":1}","title":"1.10"}`,
		},
		{
			"project.member_edit",
			`{"project_id":1,"username":"demo-user","role":"Maintainer"}`,
			`PUT /projects/1/members/8 {"access_level":40}`,
		},
		{
			"issue.update",
			`{"project_id":1,"iid":2,"add_labels":"~bug, ~\"to do\""}`,
			`PUT /projects/1/issues/2 {"add_labels":"bug,to do"}`,
		},
		{"wiki.get", `{"url":"$URL/a/b/-/wikis/dir/home/edit"}`, "GET /projects/a%2Fb/wikis/dir%2Fhome"},
		{"project.member_delete", `{"project_id":1,"username":"2027"}`, "DELETE /projects/1/members/6"},
		{"group.transfer", `{"id":1,"group_id":2}`, `POST /groups/1/transfer {"group_id":2}`},
		{
			"group.share_with_group",
			`{"id":1,"group_id":2,"group_access":30}`,
			`POST /groups/1/share {"group_access":30,"group_id":2}`,
		},
		{"branch.get", `{"full_path":"a/b","name":"x"}`, "GET /projects/a%2Fb/repository/branches/x"},
		{"access.deploy_key_get", `{"project_id":1,"deploy_key_id":3}`, "GET /projects/1/deploy_keys/3"},
		{"issue.link_delete", `{"project_id":1,"iid":2,"link_id":3}`, "DELETE /projects/1/issues/2/links/3"},
		{
			"issue.list",
			`{"project_id":1,"milestone_title":"1.0","order_by":"updated","page":0,"per_page":0}`,
			"GET /projects/1/issues?milestone=1.0&order_by=updated_at",
		},
		{
			"pipeline.schedule_get",
			`{"url":"$URL/a/b/-/pipeline_schedules/3/edit"}`,
			"GET /projects/a%2Fb/pipeline_schedules/3",
		},
		{
			"repository.file_raw",
			`{"project_id":1,"path":"./.ci/a"}`,
			"GET /projects/1/repository/files/%2Eci%2Fa/raw?lfs=true&ref=HEAD",
		},
		{"repository.commit_list", `{"project_id":1,"path":"/a"}`, "GET /projects/1/repository/commits?path=a"},
		{"repository.commit_list", `{"project_id":1,"path":"."}`, "GET /projects/1/repository/commits"},
		{
			"branch.create",
			`{"project_id":1,"branch":"x"}`,
			`POST /projects/1/repository/branches {"branch":"x","ref":"trunk"}`,
		},
		{
			"pipeline.create",
			`{"project_id":1,"branch":"x","variables":{"A":1}}`,
			`POST /projects/1/pipeline {"ref":"x","variables":[{"key":"A","value":"1"}]}`,
		},
	} {
		params := strings.ReplaceAll(c[1], "$URL", server.URL)
		if _, err := s.Try(c[0], params); err != nil {
			t.Errorf("%s %s: %v", c[0], c[1], err)
			continue
		}
		sent := lastSent(t, server)
		if !strings.EqualFold(sent, c[2]) {
			t.Errorf("%s %s\n sent %s\n want %s", c[0], c[1], sent, c[2])
		}
	}
}

func TestBadInputIsNamedAndNothingIsSent(t *testing.T) {
	server, s := agreeable(t, yolo)
	for _, c := range [][3]string{
		{"issue.lst", `{}`, "issue.list"},
		{"issue.get", `{"project_id":1}`, "missing required: issue_iid"},
		{"issue.get", `{"project_id":1,"issue_iid":"7x"}`, "whole number"},
		{"issue.get", `{"project_id":1,"issue_iid":7.5}`, "whole number"},
		{"issue.get", `{"project_id":1,"issue_iid":7,"iid":8}`, "twice"},
		{"issue.get", `{"project_id":1,"issue_iid":7,"sudo":"root"}`, `unknown parameter "sudo"`},
		{"issue.get", `[1]`, "must be an object"},
		{"issue.get", `"{\"project_id\":"`, "not valid JSON"},
		{"issue.get", "{\n\"project_id\": 1,\n}", "line 3: invalid character '}'"},
		{"issue.get", `{"a":` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + `}`, "nested more than"},
		{"issue.get", `{"url":"https://elsewhere.example/a/b/-/issues/7"}`, "elsewhere.example"},
		{"issue.get", `{"url":"a/b!7"}`, "the URL gives merge_request_iid"},
		{"issue.delete", `{"url":"$URL/a/b/-/issues/7#note_3"}`, "note_id"},
		{"project.delete", `{"url":"$URL/a/b/-/issues/7"}`, "issue_iid"},
		{"project.delete", `{"url":"$URL/a/b/-/tree/old"}`, "ref"},
		{"project.delete", `{"url":"$URL/a/b/-/hooks"}`, "page of the project"},
		{"issue.list", `{"project_id":1,"lables":"a"}`, "nearest: labels"},
		{"issue.list", `{"project_id":1,"state":"done"}`, "opened, closed, all"},
		{"issue.list", `{"project_id":1,"created_after":"01/02/2026"}`, "2026-02-01 or 2026-01-02"},
		{"issue.list", `{"project_id":1,"max_items":1e6}`, "1 to 10000"},
		{"issue.update", `{"project_id":1,"issue_iid":1,"description":""}`, `clear=["description"]`},
		{"issue.update", `{"project_id":1,"issue_iid":1,"description":"a [masked:secret]"}`, "destroy the real value"},
		{"issue.create", `{"project_id":1,"title":"x","labels":"[\"a\",\"b\""}`, "broken"},
		{
			"search.code",
			`{"group_id":1,"query":"x","ref":"old"}`,
			"ref works only where the ids given are exactly [project_id]",
		},
		{"admin.custom_attr_delete", `{"project_id":1,"user_id":2,"key":"k"}`, "user_id works only"},
		{"job.get", `{"project_id":1,"job_id":"1/../../variables"}`, "job_id"},
		{"branch.get", `{"project_id":1,"branch":".."}`, `".." segment`},
		{"project.get", `{"project_id":"%2E%2E"}`, `".." segment`},
	} {
		s.Refused(c[0], strings.ReplaceAll(c[1], "$URL", server.URL), c[2])
		// A URL on another host makes the server ask GitLab for its own names.
		sent := slices.DeleteFunc(server.Requests(), func(r gitlabtest.Request) bool { return r.Query.Has("simple") })
		if len(sent) > 0 {
			t.Errorf("%s %s sent %v", c[0], c[1], sent)
		}
	}
}

func TestAmbiguousNameListsCandidates(t *testing.T) {
	server, s := agreeable(t, yolo)
	server.Reply("GET /users", 200,
		`[{"id":1,"username":"reviewer-1","name":"Reviewer"},{"id":2,"username":"reviewer-2","name":"Reviewer"}]`)
	s.Refused("issue.update", `{"project_id":1,"issue_iid":1,"assignees":"Reviewer"}`, "reviewer-1", "reviewer-2")
	sent := lastSent(t, server)
	if !strings.HasPrefix(sent, "GET ") {
		t.Errorf("sent %s", sent)
	}
}

func TestAnyStringStaysInsideItsSegment(t *testing.T) {
	server, s := agreeable(t, yolo)
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{
		"/",
		"..",
		".",
		"%2F",
		"%2e",
		"%",
		"?",
		"#",
		"&",
		" ",
		"\\",
		"\n",
		"\x00",
		"é",
		"a",
		"1",
		";",
		"+",
		":",
		"@",
		"//",
		"*",
	}
	sent := 0
	for _, a := range catalog.All() {
		if len(a.Routes) != 1 || a.Routes[0].IsGraphQL() || a.Hooks != nil || a.Variant != "" {
			continue
		}
		for _, name := range a.Routes[0].Placeholders() {
			value := ""
			for range 1 + random.IntN(5) {
				value += pieces[random.IntN(len(pieces))]
			}
			_, _ = s.Try(a.ID, string(gitlabtest.SampleArgs(a, false).With(name, value).JSON()))
			for _, r := range server.Requests() {
				if r.Method == a.Routes[0].Method() && !isLookup(r, a) {
					sent++
					problem := escapes(r.Path, a.Routes[0])
					if problem != "" {
						t.Errorf("%s with %s=%q sent %s: %s", a.ID, name, value, r.Path, problem)
					}
				}
			}
		}
	}
	if sent < 300 {
		t.Errorf("only %d requests were checked", sent)
	}
}

func isLookup(r gitlabtest.Request, a *catalog.Action) bool {
	return r.Query.Has("username") || r.Query.Has("membership") ||
		r.Query.Has("search") && a.Params().Find("query") == nil ||
		strings.Count(r.Path, "/") == 2 && strings.Count(a.Routes[0].Path(), "/") > 2
}

func escapes(path string, route catalog.Route) string {
	got := strings.Split(path, "/")
	want := strings.Split(route.Path(), "/")
	for _, segment := range got {
		plain, _ := url.PathUnescape(segment)
		if plain == "." || plain == ".." {
			return "a dot segment"
		}
	}
	for i, segment := range want {
		switch {
		case strings.HasPrefix(segment, "*"):
			return ""
		case len(got) != len(want) && !strings.Contains(route.Path(), "*"),
			!strings.HasPrefix(segment, ":") && got[i] != segment:
			return fmt.Sprintf("not the route %s", route)
		}
	}
	return ""
}

func TestBindingNeverPanics(t *testing.T) {
	_, s := agreeable(t, engine.Options{Rules: policy.Rules{SafeMode: true}})
	random := rand.New(rand.NewPCG(3, 4))
	values := []string{
		`null`,
		`""`,
		`" "`,
		`0`,
		`-1`,
		`1e400`,
		`true`,
		`[]`,
		`[[1]]`,
		`[null]`,
		`{}`,
		`{"a":{}}`,
		`[{"a":1}]`,
		`"["`,
		`"{"`,
		`"#"`,
		`"a/b!"`,
		`"http://"`,
		`"gid://"`,
		`"\ud800"`,
	}
	for _, a := range catalog.All() {
		for _, p := range append(a.Options(), a.Params()...) {
			if random.IntN(4) > 0 {
				continue
			}
			args := gitlabtest.SampleArgs(a, false).With(p.Name, json.RawMessage(values[random.IntN(len(values))]))
			_, err := s.Try(a.ID, string(args.JSON()))
			if err != nil && strings.Contains(err.Error(), "inside the server") {
				t.Errorf("%s %s: %v", a.ID, args.JSON(), err)
			}
		}
	}
}
