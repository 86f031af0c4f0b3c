package hook_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// lib/api/users.rb drops these for all but administrators and auditors, who get a wider entity.
func TestAUserFilterForAdministratorsIsNotDroppedSilently(t *testing.T) {
	server := gitlabtest.New(t)
	session := unaskedSession(server)
	for _, params := range []string{`{"admins":true}`, `{"two_factor":"disabled"}`, `{"created_after":"2026-01-01"}`} {
		server.Reply("GET /users", http.StatusOK, `[{"id":1,"username":"ana","is_admin":false}]`)
		session.Call("user.list", params)
		server.Reply("GET /users", http.StatusOK, `[{"id":1,"username":"ana"}]`)
		session.Refused("user.list", params, "only for administrators")
	}
	session.Call("user.list", `{"admins":false,"search":"ana"}`)
	text := session.Call("user.list", `{"order_by":"name"}`).Markdown
	if !strings.Contains(text, "sort_by") {
		t.Errorf("got %s", text)
	}
}

// verify_statistics_order_by_projects! and verify_project_filters! in lib/api/projects.rb
func TestProjectsBySizeAreNotTheNewestInstead(t *testing.T) {
	server := gitlabtest.New(t)
	session := unaskedSession(server)
	server.Reply("GET /projects", http.StatusOK, `[{"id":1}]`)
	server.Reply("GET /user", http.StatusOK, `{"id":1,"is_admin":true}`)
	session.Call("project.list", `{"order_by":"storage_size"}`)
	server.Reply("GET /user", http.StatusOK, `{"id":1}`)
	session.Refused("project.list", `{"order_by":"storage_size"}`, "-statistics.storage_size")
	session.Refused("project.list", `{"repository_storage":"default"}`, "only for administrators")
}

// paginate_first_page_via_gitaly in lib/gitlab/pagination/gitaly_keyset_pager.rb gives all matches of a search on
// the first page, under the headers of the unsearched list. Older versions always name a second page.
func TestTheFirstPageOfBranchesOrTagsHasItsTrueTotal(t *testing.T) {
	for action, path := range map[string]string{"branch.list": "branches", "tag.list": "tags"} {
		for _, c := range []struct {
			params       string
			items        int
			header, want string
			more         bool
		}{
			{`,"search":"fix"`, 3, "250", "3", false},
			{`,"search":"fix"`, 30, "250", "30", false},
			{`,"search":"fix"`, 20, "250", "", true},
			{"", 3, "3", "3", false},
			{"", 20, "250", "250", true},
		} {
			var items []string
			for i := range c.items {
				items = append(items, fmt.Sprintf(`{"name":"fix-%d"}`, i))
			}
			server := gitlabtest.New(t)
			server.Reply("GET /projects/1/repository/"+path, http.StatusOK, "["+strings.Join(items, ",")+"]",
				"X-Page", "1", "X-Per-Page", "20", "X-Next-Page", "2", "X-Total", c.header)
			got := unaskedSession(server).Call(action, `{"project_id":1`+c.params+`}`).JSON.Get("pagination")
			if got.Get("total_items").String() != c.want || got.Get("has_more").Bool() != c.more {
				t.Errorf("%s%s with %d items: %s", action, c.params, c.items, got)
			}
		}
	}
}

// by_sha in app/finders/ci/pipelines_finder.rb compares whole SHAs.
func TestPipelinesAreFoundByAShortSHA(t *testing.T) {
	full := "abc1234" + strings.Repeat("0", 33)
	server := gitlabtest.New(t)
	session := unaskedSession(server)
	server.Reply("GET /projects/1/repository/commits/abc1234", http.StatusOK, `{"id":"`+full+`"}`)
	server.Reply("GET /projects/1/pipelines", http.StatusOK, `[]`)
	for sha, requests := range map[string]int{"abc1234": 2, full: 1} {
		session.Call("pipeline.list", `{"project_id":1,"sha":"`+sha+`"}`)
		sent := server.Requests()
		if len(sent) != requests || sent[requests-1].Query.Get("sha") != full {
			t.Errorf("sent %v", sent)
		}
	}
}

// lib/api/lint.rb simulates on the default branch unless dry_run_ref says otherwise.
func TestALintOfABranchIsSimulatedOnThatBranch(t *testing.T) {
	server := gitlabtest.New(t)
	session := unaskedSession(server)
	server.Reply("GET /projects/1/ci/lint", http.StatusOK, `{"valid":true}`)
	for ref, want := range map[string]string{"fix": "fix", "abc1234def": ""} {
		session.Call("template.lint_project", `{"project_id":1,"dry_run":true,"content_ref":"`+ref+`"}`)
		got := server.Requests()[0].Query.Get("dry_run_ref")
		if got != want {
			t.Errorf("%s was simulated on %q", ref, got)
		}
	}
}

// app/services/releases/create_service.rb uses ref only to make a tag that does not exist.
func TestAReleaseIsNotMadeOfAnotherCommitThanItsRef(t *testing.T) {
	const params = `{"project_id":1,"tag_name":"v1","ref":"main"}`
	server := gitlabtest.New(t)
	session := unaskedSession(server)
	server.Reply("POST /projects/1/releases", http.StatusCreated, `{"tag_name":"v1"}`)
	server.Reply("GET /projects/1/repository/commits/main", http.StatusOK, `{"id":"bbb"}`)
	session.Call("release.create", params)
	server.Reply("GET /projects/1/repository/tags/v1", http.StatusOK, `{"commit":{"id":"bbb"}}`)
	session.Call("release.create", params)

	server.Requests()
	server.Reply("GET /projects/1/repository/tags/v1", http.StatusOK, `{"commit":{"id":"aaa"}}`)
	session.Refused("release.create", params, "aaa", "bbb")
	for _, sent := range server.Requests() {
		if sent.Method != http.MethodGet {
			t.Errorf("sent %s", sent)
		}
	}
}

// No history note dates these, but an instance that knows one has it in every answer.
func TestASettingThatTheAnswerLacksIsNotCalledDone(t *testing.T) {
	for _, c := range []struct{ action, params, field string }{
		{"project.hook_add", `{"project_id":1,"url":"https://a.example","milestone_events":true}`, "milestone_events"},
		{"group.hook_edit", `{"group_id":1,"hook_id":2,"emoji_events":true}`, "emoji_events"},
		{
			"project.hook_edit", `{"project_id":1,"hook_id":2,"custom_webhook_template":"true"}`,
			"custom_webhook_template",
		},
		{"environment.update", `{"project_id":1,"environment_id":2,"description":"true"}`, "description"},
	} {
		for answer, warns := range map[string]bool{`{"id":2}`: true, `{"id":2,"` + c.field + `":true}`: false} {
			server := gitlabtest.New(t)
			session := unaskedSession(server)
			server.Fallback = gitlabtest.Answer(http.StatusOK, answer)
			text := session.Call(c.action, c.params).Markdown
			if strings.Contains(text, "does not know "+c.field) != warns {
				t.Errorf("%s answered with %s: %s", c.action, answer, text)
			}
		}
	}
}

// app/finders/users_finder.rb applies these only if they are true.
func TestAUserFilterThatIsFalseMeansTheOpposite(t *testing.T) {
	server := gitlabtest.New(t)
	session := unaskedSession(server)
	server.Reply("GET /users", http.StatusOK,
		`[{"id":1,"state":"active"},{"id":2,"state":"ldap_blocked"},{"id":3,"state":"deactivated"}]`)
	for params, want := range map[string]string{
		`{"active":false}`:  "[2,3]",
		`{"blocked":false}`: "[1,3]",
		`{"active":false,"blocked":false,"external":false,"exclude_active":false,"exclude_external":false}`: "[1,2,3]",
	} {
		result := session.Call("user.list", params)
		if result.JSON.Get("users.#.id").Raw != want {
			t.Errorf("%s: %s", params, result.Structured)
		}
	}
	server.Requests()
	session.Call("user.list", `{"external":false}`)
	request := server.Requests()[0].String()
	if !strings.Contains(request, "exclude_external=true") {
		t.Errorf("sent %s", request)
	}
}
