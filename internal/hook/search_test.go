package hook_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestCodeSearchMarksTheLine(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	push(s, "main", "a.txt", "1\n2\n3\nthe Needle\n5\n", "b.md", "the needle\n")
	expect(t, s.Call("search.code", inProject(`"query":"\"the needle\" extension:txt"`)),
		"matches.#.line", "[4]", "matches.0.data", `"2- 2\n3- 3\n4: the Needle\n5- 5\n"`)
}

func TestCodeSearchGoesPastGitLabsCutoff(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		hits := func(count int) string { return strings.Repeat("needle\n\n\n\n\n\n", count) }
		push(s, "main", "a.txt", hits(150), "b.txt", "needle\nneedle\n", "c.txt", hits(100))
		expect(t, s.Call("search.code", inProject(`"query":"needle","per_page":100`)),
			"pagination.has_more", "true", "pagination.total_items", "")
		expect(t, s.Call("search.code", inProject(`"query":"needle","files_only":true`)),
			"files.#.path", `["a.txt","b.txt","c.txt"]`, "files.#.matches", "[150,2,100]")
		expect(t, s.Call("search.code", `{"group_id":"my-group","query":"needle","files_only":true}`),
			"files.#.matches", "[150,2,100]", "files.0.project", `"my-group/my-project"`)
		expect(t, s.Call("search.code", inProject(`"query":"needle","stats":"count"`)), "rows.0.count", "251")
	})
}

func TestAGroupIsSearchedWithoutAdvancedSearch(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		for _, project := range []int{42, 43} {
			s.Call("repository.file_create", fmt.Sprintf(
				`{"project_id":%d,"branch":"main","commit_message":"Add a needle","file_path":"a","content":"needle"}`,
				project,
			))
		}
		const both = `["my-group/my-project","my-group/platform/deploy-scripts"]`
		const search = `{"group_id":"my-group","query":"needle"}`
		expect(t, s.Call("search.code", search), "matches.#.project", both, "matches.#.line", "[1,1]")
		expect(t, s.Call("search.commits", search), "commits.#.project", both)
		s.Refused("search.code", `{"query":"needle"}`, "no advanced search", "group_id")

		s.Server.Reply("GET /projects/43/search", 403, `{"message":"403 Forbidden"}`)
		partial := s.Call("search.code", search)
		expectText(t, partial, "Incomplete", "my-group/platform/deploy-scripts")
		if !partial.Partial || partial.JSON.Get("matches.#").Int() != 1 {
			t.Errorf("got %s", partial.Markdown)
		}
		s.Server.Reply("GET /projects/42/search", 403, `{"message":"403 Forbidden"}`)
		s.Refused("search.code", search, "403")
	})
}

func TestAGroupSearchGoesOnAfterTheRateLimit(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	const search = `{"group_id":"my-group","query":"README","files_only":true`
	searched := make(chan struct{})
	s.Server.Handle("GET /projects/42/search", func(w http.ResponseWriter, r *http.Request) {
		s.GitLab.ServeHTTP(w, r)
		close(searched)
	})
	s.Server.Handle("GET /projects/43/search", func(w http.ResponseWriter, r *http.Request) {
		<-searched
		gitlabtest.Answer(429, `{"message":{"error":"Too many"}}`, "Retry-After", "60")(w, r)
	})
	const rest = "my-group/platform/deploy-scripts"
	expectText(t, s.Call("search.code", search+"}"), "1 of the 2 projects", "resume_at_project="+rest)

	s.Server.Handle("GET /projects/43/search", s.GitLab.ServeHTTP)
	expect(t, s.Call("search.code", search+`,"resume_at_project":"`+rest+`"}`), "files.0.project", `"`+rest+`"`)
}
