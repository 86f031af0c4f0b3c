package workflow_test

import (
	"fmt"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const changesGet = "mr_review.changes_get"

func TestALargeDiffNamesEveryFileAndSkipsTheGenerated(t *testing.T) {
	server, s := withMR(t)
	files := []obj{changed("yarn.lock", 1500), changed("a.go", 700), changed("b.go", 600)}
	server.Reply("GET "+mrPath+"/diffs", 200, jsonobj.Encode(files))
	first := s.Call(changesGet, onMR(""))
	has(t, first.JSON, "diffs.#.new_path", `["a.go"]`)
	shows(t, first, `"yarn.lock" +1500 -0, "a.go" +700 -0, "b.go" +600 -0`)

	rest := s.Call(changesGet, onMR(`"resume":`+first.JSON.Get("pagination.next_params.resume").Raw))
	has(t, rest.JSON, "diffs.0.added", "600", "diffs.1.added", "1500", "diffs.1.diff", "")
	has(t, s.Call(changesGet, onMR(`"fields":["new_path","diff"]`)).JSON, "diffs.0.new_path", "yarn.lock")
}

func TestWithheldDiffsAreNamed(t *testing.T) {
	server, s := withMR(t)
	const diffs = `[{"new_path":"big.sql","diff":"","too_large":true},
		{"new_path":"folded.js","diff":"","collapsed":true},
		{"new_path":"a.go","diff":"@@ -1 +1 @@\n-a\n+b\n"}]`
	server.Reply("GET "+mrPath+"/diffs", 200, diffs, "X-Total", "1000")
	shows(t, s.Call(changesGet, onMR("")), `withheld the diff of "big.sql", "folded.js" as`, "diff limits", "-a\n+b\n")

	server.Reply("GET /projects/1/repository/compare", 200, `{"compare_timeout":true,"diffs":`+diffs+`}`)
	shows(t, s.Call("repository.compare", `{"project_id":1,"from":"a","to":"b"}`), "Incomplete", "diff limits")

	server.Reply("GET "+mrPath+"/diffs", 200, `[{"new_path":"moved","diff":"","renamed_file":true,"collapsed":false}]`)
	has(t, s.Call(changesGet, onMR("")).JSON, "notices", "")
}

func TestAMovedFileIsNotTakenForAWithheldOne(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		sampleCall(s, "repository.edit", `"branch":"move","start_branch":"main","commit_message":"Move",
			"create_merge_request":true,"edits":[{"path":"config.yml","move_to":"settings.yml"}]`)
		result := sampleMR{s, 5}.call(review, "")
		has(t, result.JSON, "files.0.status", "renamed from config.yml")
		hides(t, result, "ncomplete")
	})
}

func TestUnresolvedThreadsAreFoundOnEveryPage(t *testing.T) {
	server, s := withMR(t)
	var threads []obj
	for i := range 130 {
		note := obj{"body": "Why?", "resolvable": i > 9, "resolved": i > 9 && i < 129}
		threads = append(threads, obj{"id": fmt.Sprint("t", i), "notes": []obj{note}})
	}
	server.Handle("GET "+mrPath+"/discussions", paged(threads, false))
	result := s.Call("mr_review.discussion_list", onMR(`"unresolved":true`))
	has(t, result.JSON, "discussions.#.id", `["t129"]`, "pagination.has_more", "false")
	shows(t, result, "1 of all 130", "Why?")
}
