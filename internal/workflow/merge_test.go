package workflow_test

import (
	"fmt"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func TestSquashFalseHolds(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		mr := openMergeRequest(s, "a.txt", "a\n")
		mr.call("merge_request.update", `"squash":true,"draft":true`)
		s.Refused("merge_request.merge", mr.args(`"squash":false`), "it is a draft")
		has(t, mr.call("merge_request.get", "").JSON, "squash", "true")

		mr.call("merge_request.update", `"draft":false`)
		sampleCall(s, "project.update", `"squash_option":"always"`)
		s.Refused("merge_request.merge", mr.args(`"squash":false`), "squash_option is always")

		sampleCall(s, "project.update", `"squash_option":"default_on"`)
		has(t, mr.call("merge_request.merge", `"squash":false`).JSON, "state", "merged", "squash_commit_sha", "")
	})
}

func TestAMergeTrainIsNotSkipped(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		s.Session = s.Server.Session(engine.Options{Rules: policy.Rules{Yolo: true, Tier: new(catalog.Premium)}})
		sampleCall(s, "project.update", `"merge_trains_enabled":true,"merge_pipelines_enabled":true`)
		mr := sampleMR{s, 4}
		s.Refused("merge_request.merge", mr.args(`"merge_commit_message":"x"`), "merge train")
		queued := mr.call("merge_request.merge", "")
		has(t, queued.JSON, "state", "opened", "auto_merge", "true")
		shows(t, queued, "Not merged yet")
		has(t, sampleCall(s, "merge_train.list_project", "").JSON, "merge_trains.#.merge_request_iid", "[4]")
		has(t, mr.call("merge_request.merge", `"skip_merge_train":true`).JSON, "state", "merged")
	})
}

func TestAnEmptyDraftHasNoCommitsRatherThanConflicts(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		sampleCall(s, "branch.create", `"branch":"empty","ref":"main"`)
		opened := sampleCall(s, "merge_request.create",
			`"source_branch":"empty","target_branch":"main","title":"Draft: x"`)
		mr := sampleMR{s, opened.JSON.Get("iid").Int()}
		for _, result := range []gitlabtest.Result{mr.call(review, ""), mr.call("merge_request.get", "")} {
			shows(t, result, "no commits")
			hides(t, result, "conflicts")
		}
		hides(t, sampleCall(s, "merge_request.list", ""), "conflicts")
		hides(t, s.Call("user.inbox", "{}"), "conflicts")
	})
}

func TestConflictsNamesTheFilesAndLines(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		commitFiles(s, "main", "a.txt", numberedLines(40), "b.txt", numberedLines(40))
		mr := openMergeRequest(s, "a.txt", numberedLines(40, 5, 30), "b.txt", numberedLines(40, 5), "c.txt", "ours\n")
		has(t, mr.call("merge_request.conflicts", "").JSON, "has_conflicts", "false", "files", "")

		commitFiles(s, "main", "a.txt", numberedLines(40, 31), "b.txt", numberedLines(40, 30), "c.txt", "theirs\n")
		result := mr.call("merge_request.conflicts", "")
		has(t, result.JSON, "has_conflicts", "true", "files.#.path", `["a.txt","c.txt"]`, "files.0.lines", "30")
		gitlabtest.Golden(t, "conflicts", result.Markdown)
		has(t, sampleCall(s, "merge_request.list", "").JSON, "merge_requests.0.has_conflicts", "true")
	})
}

func TestBackport(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		commitFiles(s, "main", "a.txt", "old\n")
		commitFiles(s, "stable/1", "other.txt", "x\n")
		commitFiles(s, "stable/2", "a.txt", "different\n")
		commitFiles(s, "stable/3", "a.txt", "new\n")
		mr := openMergeRequest(s, "a.txt", "new\n")
		mr.call("merge_request.merge", "")

		result := mr.call("merge_request.backport", `"target_branches":["stable/1","stable/2","stable/3","missing"]`)
		has(t, result.JSON, "backports.#.outcome", `["opened","failed","has the change already","failed"]`)
		shows(t, result, "Incomplete: no backport to stable/2", "conflicts with that branch")
		branches := sampleCall(s, "branch.list", `"search":"backport"`)
		has(t, branches.JSON, "branches.#.name", `["backport-5-to-stable-1"]`)
		backported := sampleMR{s, result.JSON.Get("backports.0.iid").Int()}
		has(t, backported.call(review, "").JSON, "target_branch", "stable/1", "files.#.path", `["a.txt"]`)

		// A branch that was there before is not this call's to delete.
		s.Refused("merge_request.backport", mr.args(`"target_branch":"stable/1"`), "already exists")
		sampleCall(s, "branch.get", `"branch_name":"backport-5-to-stable-1"`)
	})
}

func TestBackportOfAnOpenMergeRequestTakesItsCommitsInOrder(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	commitFiles(s, "stable", "other.txt", "x\n")
	mr := openMergeRequest(s, "a.txt", "one\n")
	commitFiles(s, workBranch, "a.txt", "two\n")
	safe := s.Server.Session(engine.Options{Rules: policy.Rules{SafeMode: true}})
	has(t, safe.Call("merge_request.backport", mr.args(`"target_branches":["stable"]`)).JSON, "requests.#", "4")
	wantNoWrite(t, s.Server)

	gitlabtest.Golden(t, "backport", mr.call("merge_request.backport", `"target_branches":["stable"]`).Markdown)
	file := sampleCall(s, "repository.file_get", `"file_path":"a.txt","ref":"backport-5-to-stable"`)
	has(t, file.JSON, "content", "two\n")
}

func TestTimelineAddsUpWhomItWaitedFor(t *testing.T) {
	server, s := withMR(t)
	day := func(n int) string { return fmt.Sprintf("2026-03-%02dT10:00:00Z", n) }
	note := func(n int, who, body string, system bool) obj {
		return obj{"id": n, "created_at": day(n), "author": obj{"username": who}, "body": body, "system": system}
	}
	reply := func(route string, value any) { server.Reply("GET "+mrPath+route, 200, jsonobj.Encode(value)) }
	reply("", obj{
		"iid": 7, "title": "Slow", "state": "merged", "author": obj{"username": "author"},
		"created_at": day(1), "merged_at": day(21), "merge_user": obj{"username": "reviewer"},
	})
	reply("/notes", []obj{
		note(19, "reviewer", "approved this merge request", true),
		note(14, "author", "added 1 commit\n\n<ul></ul>", true),
		note(11, "reviewer", "Why?", false),
		note(3, "author", "marked this merge request as **ready**", true),
	})
	reply("/versions", []obj{
		{"id": 2, "created_at": day(14), "head_commit_sha": head},
		{"id": 1, "created_at": day(1)},
	})
	reply("/pipelines", []obj{
		{"id": 2, "status": "success", "created_at": day(16), "updated_at": day(16)},
		{"id": 1, "status": "failed", "created_at": day(14), "updated_at": day(15)},
	})
	reply("/resource_state_events", []obj{{"id": 1, "state": "merged", "created_at": day(21)}})
	result := s.Call("merge_request.timeline", onMR(""))
	has(t, result.JSON, "total", "20d", "first_review_after", "10d", "time_spent.#.time", `["12d","3d","2d","2d","1d"]`)
	gitlabtest.Golden(t, "timeline", result.Markdown)

	server.Reply("GET "+mrPath+"/notes", 403, `{}`)
	partial := s.Call("merge_request.timeline", onMR(""))
	shows(t, partial, "Incomplete")
	hides(t, partial, "waiting for review")
}

func TestTimelineOnEveryVersion(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		result := sampleMR{s, 1}.call("merge_request.timeline", "")
		has(t, result.JSON, "time_spent.0.phase", "waiting for the author", "pushes", "1")
		hides(t, result, "Incomplete")
	})
}
