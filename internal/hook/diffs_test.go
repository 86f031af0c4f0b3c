package hook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestALargeDiffNamesEveryFileAndSkipsTheGenerated(t *testing.T) {
	file := func(path string, lines int) string {
		return fmt.Sprintf(
			`{"new_path":%q,"diff":%q}`,
			path,
			fmt.Sprintf("@@ -0,0 +1,%d @@\n", lines)+strings.Repeat("+a line that someone added\n", lines),
		)
	}
	server := gitlabtest.New(t)
	server.Reply(
		"GET /projects/1/merge_requests/1/diffs",
		200,
		"["+file("yarn.lock", 1500)+","+file("a.go", 800)+","+file("b.go", 700)+"]",
	)
	s := server.Session(engine.Options{})
	first := s.Call("mr_review.changes_get", `{"project_id":1,"iid":1}`)
	if first.JSON.Get("diffs.#.new_path").Raw != `["a.go"]` ||
		!strings.Contains(first.Markdown, `"yarn.lock" +1500 -0, "a.go" +800 -0, "b.go" +700 -0`) {
		t.Errorf("%s\n%s", first.JSON.Get("diffs.#.new_path"), first.JSON.Get("notices"))
	}
	rest := s.Call(
		"mr_review.changes_get",
		`{"project_id":1,"iid":1,"resume":`+first.JSON.Get("pagination.next_params.resume").Raw+`}`,
	).JSON
	if rest.Get("diffs.0.added").Int() != 700 ||
		rest.Get("diffs.1").Raw != `{"new_path":"yarn.lock","added":1500,"removed":0}` {
		t.Errorf("%.200s", rest.Get("diffs.1").Raw)
	}
	if all := s.Call(
		"mr_review.changes_get",
		`{"project_id":1,"iid":1,"fields":["new_path","diff"]}`,
	).JSON; !all.Get("diffs.0.diff").
		Exists() {
		t.Errorf("%.200s", all.Raw)
	}
}
