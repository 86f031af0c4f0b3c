package workflow_test

import (
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

const review = "merge_request.review_context"

func TestLargeDiffIsListedAndCutAtFiles(t *testing.T) {
	_, s := withMR(t, changed("package-lock.json", 1000), changed("a.go", 400), changed("long.go", 1500),
		changed("b.go", 400), changed("c.go", 400))
	first := s.Call(review, onMR(""))
	has(t, first.JSON, "files.0.path", "a.go", "added", "3700", "sha", head, "approved_by.0", "reviewer")
	shows(t, first, "400+\tif a < b", "long.go +1500 -0 long", "package-lock.json +1000 -0 long generated",
		"c.go +400 -0", "start_file=")
	hides(t, first, "resume", `\u003c`)
	shows(t, s.Call(review, onMR(`"paths":["long.go"]`)), "\n1+\tif a", "resume=")
	has(t, s.Call(review, onMR(`"paths":["./c.go","b.*"]`)).JSON, "files.#.path", `["b.go","c.go"]`)
}

func manyFiles(count, lines int) (files []obj) {
	for i := range count {
		files = append(files, changed(fmt.Sprintf("services/part%03d/internal/handler_%04d.go", i/10, i), lines))
	}
	return files
}

func TestEveryPatchOfAThousandFilesCanBeReached(t *testing.T) {
	_, s := withMR(t, manyFiles(1000, 5)...)
	result := s.Call(review, onMR(""))
	named := strings.Count(result.Markdown, "handler_")
	if named != 1000 {
		t.Errorf("%d files are named", named)
	}
	seen := map[string]int{}
	next := regexp.MustCompile(`repeat with start_file=(\d+)`)
	for {
		hides(t, result, "resume")
		for _, path := range result.JSON.Get("files.#.path").Array() {
			seen[path.Str]++
		}
		match := next.FindStringSubmatch(result.Markdown)
		if match == nil {
			break
		}
		result = s.Call(review, onMR(`"start_file":`+match[1]))
	}
	for _, file := range manyFiles(1000, 0) {
		path := file["new_path"].(string)
		if seen[path] != 1 {
			t.Fatalf("%s was shown %d times", path, seen[path])
		}
	}
	shows(t, s.Call(review, onMR(`"names_only":true,"start_file":901`)), "handler_0900.go +5 -0",
		"handler_0999.go +5 -0")
}

func TestNamesThatDoNotFitCanBeReached(t *testing.T) {
	server, _ := withMR(t, manyFiles(1000, 1)...)
	s := server.Session(engine.Options{MaxResultBytes: 8000})
	named := 0
	params := ""
	next := regexp.MustCompile(`names_only=true and start_file=(\d+)`)
	for {
		result := s.Call(review, onMR(params))
		hides(t, result, "resume")
		named += strings.Count(result.Markdown, "handler_")
		match := next.FindStringSubmatch(result.Markdown)
		if match == nil {
			break
		}
		params = `"names_only":true,"start_file":` + match[1]
	}
	if named != 1000 {
		t.Errorf("%d files were named", named)
	}
}

func TestWithheldFilesAreNamed(t *testing.T) {
	server, s := withMR(t, changed("a.go", 1),
		obj{"old_path": "big.sql", "new_path": "big.sql", "diff": "", "too_large": true},
		obj{"old_path": "x.go", "new_path": "x.go", "diff": "", "collapsed": true})
	server.Reply("GET "+mrPath, 200, strings.Replace(openMR, `"changes_count":"2"`, `"changes_count":"1000+"`, 1))
	shows(t, s.Call(review, onMR("")), "Incomplete: 1000+", "big.sql too large", "x.go too large",
		"repository.file_get")
	server.Reply("POST "+mrPath+"/discussions", 201, `{"id":"d"}`)
	hides(t, s.Call("mr_review.submit", onMR(`"comments":[{"path":"a.go","new_line":1,"side":"RIGHT","body":"x"}]`)),
		"Incomplete")
}

func TestUnresolvedThreadOnTheLastPage(t *testing.T) {
	server, s := withMR(t, changed("a.go", 1))
	var threads []obj
	for i := range 130 {
		threads = append(threads,
			obj{"id": fmt.Sprint("t", i), "notes": []obj{{"body": "why?", "resolvable": true, "resolved": i < 129}}})
	}
	server.Handle("GET "+mrPath+"/discussions", paged(threads, false))
	has(t, s.Call(review, onMR("")).JSON, "unresolved_threads.#.id", `["t129"]`)

	for _, thread := range threads {
		thread["notes"] = []obj{{"body": strings.Repeat("long words\n", 300), "resolvable": true}}
	}
	server.Handle("GET "+mrPath+"/discussions", paged(threads[:40], false))
	result := s.Call(review, onMR(""))
	has(t, result.JSON, "unresolved_threads.#", "40", "files.#", "1")
	shows(t, result, "Long comments are cut")
}

func TestReviewSurvivesAFailedPart(t *testing.T) {
	server, s := withMR(t, changed("a.go", 1))
	server.Reply("GET "+mrPath+"/discussions", 500, `{}`)
	result := s.Call(review, onMR(""))
	has(t, result.JSON, "files.0.path", "a.go", "unresolved_count", "")
	shows(t, result, "Incomplete: could not read all threads")
}

var renamed = obj{
	"old_path":     "old.go",
	"new_path":     "a.go",
	"renamed_file": true,
	"diff":         "@@ -10,3 +10,4 @@\n a\n+b\n c\n d\n",
}

// withRenamedFile serves a merge request whose one file has 13 lines.
func withRenamedFile(t *testing.T) (*gitlabtest.Server, *gitlabtest.Session) {
	server, _ := withMR(t, renamed)
	content := base64.StdEncoding.EncodeToString([]byte(numberedLines(13)))
	server.Reply("GET /projects/1/repository/files/a%2Ego", 200, `{"content":"`+content+`"}`)
	server.Reply("GET "+mrPath+"/draft_notes/1", 200, `{"id":1,"note":"kept"}`)
	server.Reply("GET /metadata", 200, `{"version":"19.4.0"}`)
	return server, server.Session(engine.Options{})
}

func TestCommentPositions(t *testing.T) {
	server, s := withRenamedFile(t)
	server.Reply("POST "+mrPath+"/discussions", 201, `{"id":"d1"}`)
	server.Reply("POST "+mrPath+"/draft_notes", 201, `{"id":1}`)
	server.Reply("PUT "+mrPath+"/draft_notes/1", 200, `{"id":1}`)
	sent := func(action, params string) gjson.Result {
		s.Call("mr_review."+action, onMR(params))
		return gjson.Parse(writes(server)[0].Body)
	}
	has(t, sent("discussion_create", `"path":"a.go","line":11,"body":"x"`), "position.new_line", "11",
		"position.old_line", "", "position.head_sha", head, "path", "")
	has(t, sent("draft_note_create", `"path":"old.go","line":12,"body":"x"`), "note", "x", "position.old_line", "11",
		"position.new_line", "12", "position.old_path", "old.go", "position.new_path", "a.go")
	has(t, sent("draft_note_update", `"draft_note_id":1,"path":"a.go","line":10,"side":"old"`), "note", "kept",
		"position.new_line", "10")
	code := fmt.Sprintf("%x", sha1.Sum([]byte("a.go")))
	fenced := jsonobj.Encode("```\n/close")
	has(t, sent("discussion_create", `"path":"a.go","start_line":11,"line":13,"body":"x","suggestion":`+fenced),
		"position.line_range.start.line_code", code+"_11_11", "position.line_range.end.line_code", code+"_12_13",
		"body", "x\n\n````suggestion:-2+0\n```\n/close\n````")
	has(t, sent("discussion_create", `"path":"a.go","line":11,"suggestion":""`), "body", "```suggestion:-0+0\n```")
	has(t, sent("discussion_create", `"path":"a.go","line":11,"body":"x","suggestion":""`), "body", "x")
	has(t, sent("discussion_create", `"body":"general","suggestion":"","path":"","line":0`), "body", "general",
		"position", "")

	s.Refused("mr_review.discussion_create", onMR(`"path":"a.go","line":14,"body":"x"`), "has 13 lines")
	s.Refused("mr_review.discussion_create", onMR(`"path":"b.go","line":11,"body":"x"`),
		"not among the changed files: a.go")
	s.Refused("mr_review.discussion_create", onMR(`"line":11,"body":"x"`), "need path")
	s.Refused("mr_review.draft_note_create",
		onMR(`"note":"x","position":{"position_type":"text","base_sha":"b","start_sha":"s",
			"head_sha":"`+head+`","new_path":"a.go","new_line":12}`),
		"old_line 11")
	wantNoWrite(t, server)
}

const threeComments = `"comments":[{"path":"a.go","line":10,"body":"one"},{"path":"a.go","line":%d,"body":"two"},
	{"path":"a.go","line":12,"body":"three"}]`

func TestSubmitChecksEverythingFirst(t *testing.T) {
	server, s := withRenamedFile(t)
	s.Refused("mr_review.submit", onMR(fmt.Sprintf(threeComments, 99)), "nothing was posted", "comment 2 (a.go:99)",
		"has 13 lines")
	s.Refused("mr_review.submit", onMR(fmt.Sprintf(threeComments, 11)+`,"sha":"0ld"`), "nothing was posted",
		"since_sha=0ld")
	s.Refused("mr_review.submit", onMR(`"comments":[{"path":"a.go","line":10,"side":"old","suggestion":"x"}]`),
		"new side")
	s.Refused("mr_review.submit", onMR(`"approve":false`), "give comments")
	wantNoWrite(t, server)
}

func TestSubmitStopsAtAFailedWriteAndSaysWhatWasPosted(t *testing.T) {
	server, s := withRenamedFile(t)
	server.Handle("POST "+mrPath+"/discussions", func(w http.ResponseWriter, r *http.Request) {
		server.Reply("POST "+mrPath+"/discussions", 500, `{}`)
		gitlabtest.Answer(201, `{"id":"d1"}`)(w, r)
	})
	s.Refused("mr_review.submit", onMR(fmt.Sprintf(threeComments, 11)+`,"approve":true`),
		"stopped at comment 2", "may ", "again: comment 1 (a.go:10) as d1.", "Not tried: comment 3 (a.go:12), approval")
	sent := writes(server)
	if len(sent) != 2 {
		t.Errorf("sent %v", sent)
	}
}

func TestSubmitInSafeModePreviewsEveryWrite(t *testing.T) {
	server, _ := withMR(t, renamed)
	result := server.Session(engine.Options{Rules: policy.Rules{SafeMode: true}}).
		Call("mr_review.submit", onMR(fmt.Sprintf(threeComments, 11)+`,"summary":"ok\n/merge","approve":true`))
	has(t, result.JSON, "requests.#", "5", "requests.4.body.sha", head)
	shows(t, result, "made inert")
	wantNoWrite(t, server)
}

func TestMergeExplainsARefusalAndNeverRetries(t *testing.T) {
	server, s := withMR(t)
	for _, c := range []struct {
		status                      int
		message, state, params, why string
	}{
		{400, "SHA must be provided when merging", "", "", "it is now " + head},
		{409, "SHA does not match HEAD of source branch", "", `"sha":"0ld",`, "since_sha=0ld"},
		{409, "SHA does not match HEAD of source branch", "", `"sha":"beef",`, "in full"},
		{401, "Unauthorized", "", "", "may not merge into main"},
		{405, "Method Not Allowed", "ci_still_running", "", "still running (auto_merge=true"},
		{406, "Branch cannot be merged", "conflict", "", "conflicts with the target"},
		{422, "Branch cannot be merged", "some_new_check", `"sha":"` + head + `",`, "some new check"},
	} {
		server.Reply("GET "+mrPath, 200, `{"detailed_merge_status":"`+c.state+`",`+openMR[1:])
		server.Reply("PUT "+mrPath+"/merge", c.status, `{"message":"`+c.message+`"}`)
		s.Refused("merge_request.merge", onMR(c.params+`"confirm":true`), "not merged", c.why)
		sent := writes(server)
		if len(sent) != 1 {
			t.Fatalf("%d: sent %v", c.status, sent)
		}
		has(t, gjson.Parse(sent[0].Body), "sha", gjson.Get("{"+c.params+"}", "sha").Str)
	}
	s.Refused("merge_request.merge", onMR(""), "confirm")
	wantNoWrite(t, server)
}

func TestReviewOnTheDemo(t *testing.T) {
	_, s := onDemo(t)
	const mr = `{"project_id":42,"merge_request_iid":1`
	context := s.Call(review, mr+"}")
	shows(t, context, "This also sleeps after the last attempt")
	hides(t, context, "It is maxAttempts now", "Incomplete")
	path := context.JSON.Get("unresolved_threads.0.path").Str
	sha := context.JSON.Get("sha").Str
	line := context.JSON.Get("unresolved_threads.0.line").Int()

	s.Call("mr_review.draft_note_create", mr+`,"note":"an older draft"}`)
	posted := s.Call("mr_review.submit",
		fmt.Sprintf(`%s,"sha":%q,"summary":"Close.","comments":[{"path":%q,"start_line":%d,"line":%d,
			"body":"Simpler:","suggestion":"return nil"}]}`, mr, sha, path, line-1, line))
	has(t, posted.JSON, "posted.#", "2")
	again := s.Call(review, mr+"}")
	shows(t, again, "suggestion:-1+0", posted.JSON.Get("posted.0.id").Str)
	hides(t, again, "an older draft")

	s.Call("repository.edit",
		`{"project_id":42,"branch":"feature/retry-delivery","commit_message":"Add notes",
			"edits":[{"path":"NOTES","content":"x\n"}]}`)
	has(t, s.Call(review, mr+`,"since_sha":"`+sha+`"}`).JSON, "files.#.path", `["NOTES"]`)
	s.Refused("merge_request.merge", mr+`,"confirm":true,"sha":"`+sha+`"}`, "since_sha="+sha)
	sha = s.Call(review, `{"project_id":42,"merge_request_iid":4}`).JSON.Get("sha").Str
	has(t, s.Call("merge_request.merge", `{"project_id":42,"merge_request_iid":4,"confirm":true,"sha":"`+sha+`"}`).JSON,
		"state", "merged")
}

func BenchmarkReviewContext(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count, "files"), func(b *testing.B) {
			server, s := withMR(b, manyFiles(count, 50)...)
			b.ReportAllocs()
			for b.Loop() {
				s.Call(review, onMR(""))
				server.Requests()
			}
		})
	}
}
