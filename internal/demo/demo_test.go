package demo_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
)

const project = "/v4/projects/42"

type client struct {
	testing.TB
	gitlab *demo.GitLab
	token  string
	header http.Header // of the last answer
}

func newClient(t testing.TB) *client { return &client{TB: t, gitlab: demo.New(), token: demo.Token} }

// do sends "METHOD /path body" and returns the answer, which must have the status.
func (c *client) do(status int, request string) string {
	c.Helper()
	method, rest, _ := strings.Cut(request, " ")
	path, body, _ := strings.Cut(rest, " ")
	r := httptest.NewRequest(method, demo.URL+"/api"+path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Private-Token", c.token)
	res, err := c.gitlab.RoundTrip(r)
	if err != nil {
		c.Fatal(err)
	}
	defer res.Body.Close()
	answer, _ := io.ReadAll(res.Body)
	if res.StatusCode != status {
		c.Fatalf("%s: got %d %s, want %d", request, res.StatusCode, answer, status)
	}
	c.header = res.Header
	return string(answer)
}

func (c *client) get(path, field string) string {
	c.Helper()
	return gjson.Get(c.do(http.StatusOK, "GET "+path), field).String()
}

func (c *client) want(path, field, want string) {
	c.Helper()
	got := c.get(path, field)
	if got != want {
		c.Errorf("%s of %s = %s, want %s", field, path, got, want)
	}
}

func TestReads(t *testing.T) {
	c := newClient(t)
	for _, tt := range [][3]string{
		{"/v4/projects/my-group%2Fmy-project", "id", "42"},
		{"/v4/groups/my-group%2Fplatform/subgroups", "#.full_path", `["my-group/platform/tools"]`},
		{"/v4/groups?top_level_only=true", "#.path", `["my-group","my-org"]`},
		{"/v4/groups/10/projects?include_subgroups=true", "#.id", "[42,43]"},
		{"/v4/projects/43/members/all", "#.id", "[1,3,2]"},
		{project + "/issues?state=opened&labels=bug", "#.iid", "[1]"},
		{project + "/issues?not[labels]=bug&sort=asc", "#.iid", "[2,4]"},
		{project + "/issues?assignee_id=None", "#.iid", "[4]"},
		{project + "/issues?milestone=v1.2&search=LOST", "#.iid", "[1]"},
		{
			"/v4/issues?scope=assigned_to_me&state=opened",
			"#.references.full",
			`["my-group/platform/deploy-scripts#1","my-group/my-project#2"]`,
		},
		{"/v4/merge_requests?scope=all&reviewer_username=demo-user", "#.iid", "[1]"},
		{
			project + "/merge_requests?state=opened&order_by=updated_at",
			"#.detailed_merge_status",
			`["discussions_not_resolved","mergeable"]`,
		},
		{project + "/merge_requests/1/discussions", "#.notes.0.resolved", "[true,false]"},
		{project + "/merge_requests/1/versions", "#.real_size", `["4","1"]`},
		{project + "/merge_requests/1", "head_pipeline.[id,status]", `[115,"failed"]`},
		{
			project + "/pipelines/115/jobs?scope[]=failed",
			"#.[name,allow_failure]",
			`[["lint",true],["unit-tests",false]]`,
		},
		{project + "/pipelines/115/bridges", "#.downstream_pipeline.status", `["failed"]`},
		{project + "/pipelines/115/test_report", "failed_count", "1"},
		{project + "/repository/files/docs%2Flogo%2Epng?ref=main", "file_name", "logo.png"},
		{
			project + "/repository/files/main.go/blame?ref=main",
			"#.commit.author_name",
			`["Demo Maintainer","Demo Developer","Demo Maintainer"]`,
		},
		{project + "/repository/tree?path=webhook", "#.name", `["deliver.go","handler.go"]`},
		{project + "/repository/compare?from=v1.0.0&to=v1.1.0", "diffs.#.new_path", `["main.go","webhook/handler.go"]`},
		{project + "/repository/branches/feature%2Fold-branch", "merged", "true"},
		{project + "/search?scope=blobs&search=func+handleWebhook", "#.path", `["webhook/handler.go"]`},
		{"/v4/todos?action=review_requested", "#.target.iid", "[1]"},
	} {
		c.want(tt[0], tt[1], tt[2])
	}
	_, upload, _ := strings.Cut(c.get(project+"/issues/1", "description"), "](")
	image := c.do(200, "GET "+project+strings.TrimSuffix(upload, ")"))
	if !strings.HasPrefix(image, "\x89PNG") {
		t.Errorf("the issue's screenshot is %q", image)
	}
}

func TestPaging(t *testing.T) {
	c := newClient(t)
	c.want(project+"/issues?per_page=3", "#.iid", "[4,3,2]")
	h := c.header
	if h.Get("X-Total") != "4" || h.Get("X-Next-Page") != "2" ||
		!strings.Contains(h.Get("Link"), `page=2&per_page=3>; rel="next"`) {
		t.Errorf("first page: %v", h)
	}
	c.want(project+"/issues?per_page=3&page=2", "#.iid", "[1]")
	if c.header.Get("X-Next-Page") != "" {
		t.Errorf("last page: %v", c.header)
	}
}

func TestRefusals(t *testing.T) {
	c := newClient(t)
	c.do(404, "GET /v4/projects/nothing")
	c.do(400, "POST "+project+"/issues {}")
	c.do(409, "POST "+project+`/labels {"name":"bug", "color":"red"}`)
	c.do(405, "PUT "+project+"/merge_requests/1/merge")
	c.do(409, "PUT "+project+`/merge_requests/4/merge {"sha":"0000000"}`)
	c.do(404, "PUT "+project+`/merge_requests/4 {"title":"Changed", "target_branch":"nothing"}`)
	c.want(project+"/merge_requests/4", "target_branch", "main")
	answer := c.do(501, "GET /v4/geo_sites")
	if !strings.Contains(answer, "demo lacks GET /api/v4/geo_sites") {
		t.Error(answer)
	}
	c.token = ""
	c.do(401, "GET /v4/user")
	c.do(401, "DELETE "+project+"/issues/1")
	c.want("/v4/projects", "#.id", "[42]")
}

func TestFromFixToMerge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t)
		const file = project + "/repository/files/webhook%2Fdeliver.go"
		const mr = project + "/merge_requests/1"
		broken := c.do(200, "GET "+file+"/raw?ref=feature/retry-delivery")
		fixed := strings.Replace(broken, "<= maxAttempts", "< maxAttempts", 1)
		const body = `{"branch":"feature/retry-delivery", "commit_message":"Fix", "content":%q, "last_commit_id":%q}`
		update := "PUT " + file + " " + fmt.Sprintf(body, fixed, c.header.Get("X-Gitlab-Last-Commit-Id"))
		c.do(200, update)
		c.do(400, update)
		c.want(mr+"/versions", "#", "3")
		c.want(mr, "head_pipeline.id", "115")
		time.Sleep(3 * time.Second)
		c.want(mr, "head_pipeline.status", "running")

		pipeline := project + "/pipelines/" + c.get(mr, "head_pipeline.id")
		c.do(200, "POST "+pipeline+"/cancel")
		c.want(pipeline, "status", "canceled")
		c.do(201, "POST "+pipeline+"/retry")
		time.Sleep(time.Minute)
		c.want(pipeline+"/jobs", `#(name=="unit-tests").status`, "success")

		c.do(200, "PUT "+mr+"/discussions/"+c.get(mr+"/discussions", "#(notes.0.resolved==false).id")+"?resolved=true")
		c.do(200, "PUT "+mr+"/merge")
		c.want(project+"/issues/1", "state", "closed")
		got := c.do(200, "GET "+file+"/raw?ref=main")
		if got != fixed {
			t.Errorf("main has %s", got)
		}
	})
}

func TestPositions(t *testing.T) {
	c := newClient(t)
	const mr = project + "/merge_requests/1"
	position := func(lines string) string {
		const paths = `"position_type":"text", "old_path":"webhook/deliver.go", "new_path":"webhook/deliver.go"`
		return `"position":{` + paths + "," + lines + "," + strings.TrimPrefix(c.get(mr, "diff_refs"), "{")
	}
	for lines, status := range map[string]int{
		`"new_line":7`: 201, `"old_line":17`: 201, `"old_line":7, "new_line":8`: 201,
		`"new_line":8`: 400, `"old_line":7, "new_line":7`: 400, `"new_line":700`: 400,
	} {
		notes := len(c.all(mr + "/notes"))
		c.do(status, "POST "+mr+`/discussions {"body":"x", `+position(lines)+"}")
		c.do(201, "POST "+mr+`/draft_notes {"note":"x", `+position(lines)+"}")
		c.do(204, "POST "+mr+"/draft_notes/bulk_publish")
		if status == http.StatusCreated {
			notes += 2
		}
		c.want(mr+"/notes", "#", strconv.Itoa(notes))
	}
}

func TestGraphQL(t *testing.T) {
	c := newClient(t)
	ask := func(query, variables string) gjson.Result {
		return gjson.Parse(c.do(200, fmt.Sprintf(`POST /graphql {"query":%q, "variables":%s}`, query, variables)))
	}
	const query = `query($after: String) {
			list: groups(parentPath: "my-org", includeSubgroups: true, first: 2, after: $after) {
				nodes { ...G } pageInfo { endCursor }
			}
		}
		fragment G on Group { path parent { id } }`
	cursor := ask(query, "{}").Get("data.list.pageInfo.endCursor").Str
	secondPage := ask(query, `{"after":"`+cursor+`"}`).Get("data.list.nodes").Raw
	if secondPage != `[{"parent":{"id":"gid://gitlab/Group/13"},"path":"security"}]` {
		t.Errorf("second page: %s", secondPage)
	}
	byPath := ask(`{ a: group(fullPath: "my-group") { name } b: group(fullPath: "x") { name } }`, "{}").Get("data").Raw
	if byPath != `{"a":{"name":"My Group"},"b":null}` {
		t.Errorf("groups by path: %s", byPath)
	}
}

// Git must turn the old file into the new one with the demo's diff.
func TestDiffsApply(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		c := newClient(t)
		dir := t.TempDir()
		var before, after string
		for range random.IntN(40) {
			line := strconv.Itoa(random.IntN(8)) + "\n"
			before += strings.Repeat(line, min(random.IntN(10), 1))
			after += strings.Repeat(line, min(random.IntN(10), 1))
		}
		after += []string{"end", "end\n"}[random.IntN(2)]
		const write = `%s /v4/projects/43/repository/files/f {%s, "commit_message":"Write", "content":%q}`
		c.do(201, fmt.Sprintf(write, "POST", `"branch":"main"`, before))
		c.do(200, fmt.Sprintf(write, "PUT", `"branch":"b", "start_branch":"main"`, after))
		c.do(201, `POST /v4/projects/43/merge_requests {"source_branch":"b", "target_branch":"main", "title":"Change"}`)
		patch := c.do(200, "GET /v4/projects/43/merge_requests/1/raw_diffs")
		if err := os.WriteFile(filepath.Join(dir, "f"), []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		git := exec.Command("git", "-c", "core.autocrlf=false", "apply")
		git.Dir = dir
		git.Stdin = strings.NewReader(patch)
		out, err := git.CombinedOutput()
		got, _ := os.ReadFile(filepath.Join(dir, "f"))
		if err != nil || string(got) != after {
			t.Fatalf("%v %s: got %q, want %q from\n%s", err, out, got, after, patch)
		}
	}
}
