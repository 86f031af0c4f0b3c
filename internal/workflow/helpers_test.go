package workflow_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	mrPath = "/projects/1/merge_requests/7"
	head   = "beef000000000000000000000000000000000000"
	openMR = `{"iid":7,"project_id":1,"title":"T","state":"opened","sha":"` + head + `",
		"target_branch":"main","changes_count":"2",
		"diff_refs":{"base_sha":"b","start_sha":"s","head_sha":"` + head + `"}}`
)

type obj = map[string]any

// onMR adds the merge request's ids to further parameters.
func onMR(more string) string {
	return strings.Replace(`{"project_id":1,"merge_request_iid":7,`+more+`}`, ",}", "}", 1)
}

func onDemo(t testing.TB) (*gitlabtest.Server, *gitlabtest.Session) {
	server := gitlabtest.New(t)
	server.Fallback = demo.New()
	return server, server.Session(engine.Options{})
}

func withMR(t testing.TB, files ...obj) (*gitlabtest.Server, *gitlabtest.Session) {
	server := gitlabtest.New(t)
	server.Reply("GET "+mrPath, 200, openMR)
	server.Reply("GET "+mrPath+"/approvals", 200,
		`{"approved_by":[{"user":{"id":2,"username":"reviewer","name":"Reviewer"}}]}`)
	server.Reply("GET "+mrPath+"/discussions", 200, `[]`)
	server.Handle("GET "+mrPath+"/diffs", paged(files, true))
	return server, server.Session(engine.Options{})
}

// paged serves 30 items a page, whatever is asked.
func paged(items []obj, totals bool) http.HandlerFunc {
	pages := []string{}
	for page := range slices.Chunk(items, 30) {
		pages = append(pages, jsonobj.Encode(page))
	}
	return func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
		if page < len(pages) {
			w.Header().Set("X-Next-Page", fmt.Sprint(page+1))
		}
		if totals {
			w.Header().Set("X-Total-Pages", fmt.Sprint(len(pages)))
		}
		gitlabtest.Answer(200, append(slices.Clip(pages), "[]")[min(page-1, len(pages))])(w, r)
	}
}

func changed(path string, lines int) obj {
	diff := fmt.Sprintf("@@ -1,0 +1,%d @@\n", lines) + strings.Repeat("+\tif a < b { call(\"text\") }\n", lines)
	return obj{"old_path": path, "new_path": path, "diff": diff}
}

func writes(server *gitlabtest.Server) []gitlabtest.Request {
	return slices.DeleteFunc(server.Requests(),
		func(r gitlabtest.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead })
}

func wantNoWrite(t *testing.T, server *gitlabtest.Server) {
	t.Helper()
	sent := writes(server)
	if len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
}

// has checks values by their paths, given as path, value, path, value.
func has(t testing.TB, document gjson.Result, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		got := document.Get(pair[0]).String()
		if got != pair[1] {
			t.Errorf("%s is %q, want %q, in %.3000s", pair[0], got, pair[1], document.Raw)
		}
	}
}

func shows(t testing.TB, result gitlabtest.Result, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(result.Markdown, text) {
			t.Errorf("%q is not in:\n%.4000s", text, result.Markdown)
		}
	}
}

func hides(t testing.TB, result gitlabtest.Result, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(result.Markdown+result.Structured, text) {
			t.Errorf("%q is in:\n%.4000s", text, result.Markdown)
		}
	}
}
