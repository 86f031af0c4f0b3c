package workflow_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

func TestEveryFileIsReadOnEveryVersion(t *testing.T) {
	var files []string
	for i := range 65 {
		files = append(files, fmt.Sprintf("many/%02d.txt", i), fmt.Sprintln(i))
	}
	for _, release := range append([]string{"17.11"}, demo.Versions...) {
		mr := openMergeRequest(gitlabtest.Sample(t, release), files...)
		has(t, mr.call(review, "").JSON, "files_count", "65")
		has(t, mr.call("mr_review.changes_get", `"per_page":100,"max_items":100`).JSON, "diffs.#", "65")
		mr.call("mr_review.discussion_create", `"path":"many/64.txt","line":1,"body":"The last file."`)
	}
}

func TestEmptiedPatchesAreRestored(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		commitFiles(s, "main", "edited.txt", numberedLines(10))
		mr := openMergeRequest(s, "big.txt", numberedLines(5200), "edited.txt", numberedLines(10, 4), "empty.txt", "")
		result := mr.call(review, "")
		has(t, result.JSON, "added", "5201", "removed", "1")
		hides(t, result, "ncomplete", "withheld")
		mr.call("mr_review.discussion_create", `"path":"edited.txt","line":4,"body":"After 5,000 lines."`)

		const patches = `"fields":["diffs.new_path","diffs.diff"]`
		compared := sampleCall(s, "repository.compare", `"from":"main","to":%q,`+patches, workBranch)
		shows(t, compared, "+line 1\n")
		hides(t, compared, "ncomplete")
		since := mr.call(review, `"since_sha":%q,"names_only":true`, commitOf(s, "main"))
		has(t, since.JSON, "added", "5201")
	})
}

func commitOf(s *gitlabtest.Demo, ref string) string {
	return sampleCall(s, "repository.commit_get", `"sha":%q`, ref).JSON.Get("id").Str
}

func TestAPatchThatCannotBeHadIsNamedOnEveryRoute(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		mr := openMergeRequest(s, "huge.txt", numberedLines(30000))
		for _, result := range []gitlabtest.Result{
			mr.call(review, ""),
			mr.call("mr_review.changes_get", ""),
			sampleCall(s, "repository.commit_diff", `"sha":%q`, workBranch),
			sampleCall(s, "repository.compare", `"from":"main","to":%q`, workBranch),
		} {
			shows(t, result, `Incomplete: GitLab withheld the diff of "huge.txt"`)
			hides(t, result, "+0 -0")
		}
	})
}

func TestCommentsOnRangesAndUnchangedLines(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		commitFiles(s, "main", "a.txt", numberedLines(300))
		mr := openMergeRequest(s, "a.txt", strings.Replace(numberedLines(300), "line 21\n", "added\nline 21\n", 1))
		const create = "mr_review.discussion_create"
		sent := func(action, more string) gjson.Result {
			s.Server.Requests()
			mr.call(action, `"path":"a.txt",%s`, more)
			return gjson.Parse(writes(s.Server)[0].Body)
		}
		has(t, sent(create, `"line":60,"body":"x"`), "position.old_line", "59", "position.new_line", "60")
		for _, action := range []string{create, "mr_review.draft_note_create"} {
			has(t, sent(action, `"start_line":21,"line":23,"body":"x"`), "position.line_range.start.type", "new")
		}
		long := sent(create, `"start_line":21,"line":169,"suggestion":"short"`)
		has(t, long, "position.new_line", "121", "body", "```suggestion:-100+48\nshort\n```")

		s.Refused(create, mr.args(`"path":"a.txt","line":302,"body":"x"`), "has 301 lines")
		s.Refused(create, mr.args(`"path":"a.txt","start_line":1,"line":202,"suggestion":"x"`), "at most 201 lines")
		wantNoWrite(t, s.Server)

		sha := commitOf(s, workBranch)
		onCommit := sent(create, fmt.Sprintf(`"line":21,"body":"x","commit_id":%q`, sha[:8]))
		has(t, onCommit, "commit_id", sha, "position.head_sha", sha)
	})
}

func TestAnUpdatedDraftKeepsItsLineAndText(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		mr := openMergeRequest(s, "a.txt", numberedLines(9))
		draft := mr.call("mr_review.draft_note_create", `"path":"a.txt","start_line":2,"line":3,"note":"old"`)
		id := draft.JSON.Get("id").Int()
		has(t, mr.call("mr_review.draft_note_update", `"draft_note_id":%d,"note":"new"`, id).JSON, "line", "3")
		mr.call("mr_review.draft_note_update", `"draft_note_id":%d,"path":"a.txt","line":5`, id)
		has(t, mr.call("mr_review.draft_note_get", `"draft_note_id":%d`, id).JSON, "line", "5", "note", "new")
	})
}

func TestTheOldPipelineIsMarkedOutdated(t *testing.T) {
	server, s := withMR(t, changed("a.go", 1))
	server.Reply("GET "+mrPath, 200, `{"head_pipeline":{"id":9,"status":"success","sha":"01d","ref":"b"},`+openMR[1:])
	result := s.Call(review, onMR(""))
	has(t, result.JSON, "pipeline_outdated", "true")
	shows(t, result, "The pipeline is outdated")
}

func TestSinceSHA(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		mr := openMergeRequest(s, "a.txt", numberedLines(9))
		s.Refused(review, mr.args(`"since_sha":"0123456789abcdef"`), "is no commit")
		shows(t, mr.call(review, `"since_sha":"last_review"`), "whole diff", "a.txt")

		s.GitLab.Advance(time.Minute)
		thread := mr.call("mr_review.discussion_create", `"path":"a.txt","line":2,"body":"Why?"`).JSON.Get("id").Str
		shows(t, mr.call(review, `"since_sha":"last_review"`), "Nothing was pushed")
		commitFiles(s, workBranch, "b.txt", "b\n")
		s.GitLab.Advance(time.Minute)
		mr.call("mr_review.discussion_reply", `"discussion_id":%q,"body":"Thanks."`, thread)
		has(t, mr.call(review, `"since_sha":"Last review"`).JSON, "files.#.path", `["b.txt"]`, "new_commits.#", "1")
	})
}

func TestSinceSHALeavesOutWhatARebaseBroughtIn(t *testing.T) {
	server, s := withMR(t)
	server.Reply("GET "+mrPath+"/versions", 200, `[{"id":2,"head_commit_sha":"`+head+`","base_commit_sha":"b2"},
		{"id":1,"head_commit_sha":"01d","base_commit_sha":"b1"}]`)
	diffs := func(files ...obj) string { return jsonobj.Encode(obj{"diffs": files}) }
	server.Reply("GET "+mrPath+"/versions/1", 200, diffs(changed("same.go", 1), changed("own.go", 1)))
	server.Reply("GET "+mrPath+"/versions/2", 200, diffs(changed("same.go", 1), changed("own.go", 2)))
	server.Reply("GET /projects/1/repository/compare", 200,
		diffs(changed("same.go", 3), changed("own.go", 1), changed("target.go", 1)))
	has(t, s.Call(review, onMR(`"since_sha":"01d"`)).JSON, "files.#.path", `["own.go"]`)
}

func TestThreadsComeWithTheirCode(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		mr := openMergeRequest(s, "a.txt", numberedLines(30))
		mr.call("mr_review.submit",
			`"comments":[{"path":"a.txt","line":5,"body":"A"},{"path":"a.txt","line":20,"body":"B"}]`)
		commitFiles(s, workBranch, "a.txt", "first\n"+numberedLines(30, 5))
		listed := mr.call("mr_review.discussion_list", `"unresolved":true`)
		has(t, listed.JSON, "discussions.0.outdated", "true", "discussions.1.outdated", "")
		shows(t, listed, "\n5 line 5\n", "\n21 line 20\n")
		context := mr.call(review, "").JSON.Get("unresolved_threads")
		has(t, context, "0.outdated", "true", "1.line", "21")
		code := context.Get("#.code").String()
		if !strings.Contains(code, "5 line 5") || !strings.Contains(code, "21+line 20") {
			t.Errorf("the threads' code is %s", code)
		}
	})
}

func TestAThreadHasSeveralNames(t *testing.T) {
	mr := openMergeRequest(gitlabtest.Sample(t, demo.Newest), "a.txt", "a\n")
	thread := mr.call("mr_review.discussion_create", `"body":"Why?"`).JSON
	id := thread.Get("id").Str
	note := thread.Get("notes.0.id").String()
	link := fmt.Sprintf("%s/my-group/my-project/-/merge_requests/%d#note_%s", demo.URL, mr.iid, note)
	for _, name := range []string{id, strings.ToUpper(id[:8]), note, "#note_" + note, link} {
		has(t, mr.call("mr_review.discussion_get", `"discussion_id":%q`, name).JSON, "id", id)
	}
	mr.Refused("mr_review.discussion_reply", mr.args(`"discussion_id":"ffffff","body":"x"`), "neither")

	reply := mr.call("mr_review.discussion_reply", `"discussion_id":%q,"body":"Done.","resolve":true`, id[:8])
	has(t, reply.JSON, "resolved", "true")
	has(t, mr.call(review, "").JSON, "unresolved_count", "0")

	mr.Server.Reply("PUT "+mr.route("/discussions/"+id), 403, `{}`)
	mr.Refused("mr_review.discussion_reply", mr.args(`"discussion_id":%q,"body":"x","resolve":true`, id),
		"the reply was posted as note", "not resolved")
}

func TestResolvingWhilePagingMissesNoThread(t *testing.T) {
	const count = 250
	mr := openMergeRequest(gitlabtest.Sample(t, demo.Newest), "a.txt", "a\n")
	for range count {
		mr.call("mr_review.discussion_create", `"body":%q`, strings.Repeat("word ", 60))
	}
	seen := map[string]int{}
	pagesRead := 0
	calls := 0
	for next := "{}"; next != ""; calls++ {
		mr.Server.Requests()
		args := jsonobj.Of(gjson.Parse(mr.args(`"unresolved":true`))).Merged(jsonobj.Of(gjson.Parse(next)))
		result := mr.Call("mr_review.discussion_list", string(args.JSON())).JSON
		for _, request := range mr.Server.Requests() {
			pagesRead += strings.Count(request.Path, "/discussions")
		}
		for _, id := range result.Get("discussions.#.id").Array() {
			seen[id.Str]++
			mr.call("mr_review.discussion_resolve", `"discussion_id":%q`, id.Str)
		}
		next = result.Get("pagination.next_params").Raw
	}
	if len(seen) != count || slices.Max(slices.Collect(maps.Values(seen))) != 1 {
		t.Errorf("%d of %d threads were shown", len(seen), count)
	}
	// Each call after the first reads again only the page on which the one before it ended.
	allowed := 3 + calls - 1
	if calls < 2 || pagesRead > allowed {
		t.Errorf("%d calls read %d pages", calls, pagesRead)
	}
}

func TestVerdicts(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		mr := openMergeRequest(s, "a.txt", "a\n")
		mr.call("merge_request.approve", "")
		shows(t, mr.call("mr_review.submit", `"summary":"Still fine.","approve":true`), "approved it already")

		mr.call("mr_review.submit", `"summary":"On second thought.","request_changes":true`)
		has(t, mr.call("merge_request.reviewers", "").JSON, "reviewers.#.state", `["requested_changes"]`)
		shows(t, mr.call("merge_request.unapprove", ""), "had not approved")

		asked := mr.call("merge_request.request_review", `"reviewers":["me","@demo-reviewer"]`)
		has(t, asked.JSON, "asked", `["demo-user","demo-reviewer"]`)
		has(t, mr.call("merge_request.reviewers", "").JSON, "reviewers.#.state", `["unreviewed","unreviewed"]`)
		s.Refused("mr_review.submit", mr.args(`"approve":true,"request_changes":true`), "not both")
	})
}

func TestACancelledReviewSaysWhatWasPosted(t *testing.T) {
	server, s := withMR(t, renamed)
	ctx, cancel := context.WithCancel(t.Context())
	server.Handle("POST "+mrPath+"/discussions", func(w http.ResponseWriter, r *http.Request) {
		server.Handle("POST "+mrPath+"/discussions", func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})
		gitlabtest.Answer(201, `{"id":"d1"}`)(w, r)
	})
	params := json.RawMessage(onMR(fmt.Sprintf(threeComments, 11)))
	_, err := s.Run(ctx, engine.Request{Action: "mr_review.submit", Params: params})
	for _, want := range []string{"comment 1 (a.go:10) as d1", "may have been posted", "Not tried: comment 3"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error lacks %q: %v", want, err)
		}
	}
}

func TestAForkAndTheLinkedIssuesAreNamed(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		fork := sampleCall(s, "project.fork", "").JSON.Get("id").Int()
		s.Call("repository.edit", fmt.Sprintf(`{"project_id":%d,"branch":"fix","start_branch":"main",
			"commit_message":"Fix","edits":[{"path":"fix.txt","content":"x\n"}]}`, fork))
		opened := s.Call("merge_request.create", fmt.Sprintf(`{"project_id":%d,"target_project_id":42,"title":"Fix",
			"source_branch":"fix","target_branch":"main","description":"Closes #2. See #4."}`, fork))
		result := sampleMR{s, opened.JSON.Get("iid").Int()}.call(review, "").JSON
		has(t, result, "source_project", "demo-user/my-project", "issues.0.reference", "#2", "issues.0.closes", "true")
		has(t, result, "issues.1.reference", "#4", "issues.1.closes", "")
	})
}

func TestGoingOnNoticesAPush(t *testing.T) {
	_, s := withMR(t, manyFiles(200, 20)...)
	shows(t, s.Call(review, onMR("")), " and sha=beef0000")
	s.Call(review, onMR(`"start_file":50,"sha":"beef0000"`))
	s.Refused(review, onMR(`"start_file":50,"sha":"01d00000"`), "has changed")
}

func TestDraftsThatStayUnpublishedAreNamed(t *testing.T) {
	server, s := withMR(t)
	server.Reply("POST "+mrPath+"/draft_notes/bulk_publish", 204, "")
	server.Reply("GET "+mrPath+"/draft_notes", 200, `[{"id":31}]`)
	shows(t, s.Call("mr_review.draft_note_publish_all", onMR("")), "did not publish the drafts 31")
}
