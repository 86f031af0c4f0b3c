package workflow_test

// These tests take away routes and fields that an answer can do without.

import (
	"strings"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func without(server *gitlabtest.Server, routes ...string) {
	for _, route := range routes {
		server.Reply(route, 404, `{"message":"404 Not Found"}`)
	}
}

func TestChangesAreRequestedWithoutGraphQL(t *testing.T) {
	mr := sampleMR{gitlabtest.Sample(t, "17.9"), 1}
	without(mr.Server, "POST /api/graphql")
	has(t, mr.call("mr_review.submit", `"request_changes":true`).JSON, "posted.0.what", "request for changes")
	shows(t, mr.call("merge_request.reviewers", ""), "requested_changes")

	without(mr.Server, "GET "+mr.route("/reviewers"))
	shows(t, mr.call("mr_review.submit", `"request_changes":true`), "Incomplete: could not read whether")
}

func TestAReviewIsRequestedWithoutReferences(t *testing.T) {
	mr := sampleMR{gitlabtest.Sample(t, demo.Newest), 1}
	mr.Server.Reply("GET "+mr.route(""), 200, `{"iid":1,"state":"opened","reviewers":[{"id":1,"username":"me"}]}`)
	has(t, mr.call("merge_request.request_review", "").JSON, "asked.0", "me")
}

func TestAMissingPartDoesNotBlameTheIDs(t *testing.T) {
	mr := sampleMR{gitlabtest.Sample(t, demo.Newest), 1}
	without(mr.Server, "GET "+mr.route("/approvals"))
	result := mr.call(review, "")
	shows(t, result, "Incomplete: could not read the approvals", "404")
	hides(t, result, "Check project_id")
}

func TestATimelineHasPushesWithoutVersions(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	mr := openMergeRequest(s, "a.txt", "a")
	commitFiles(s, workBranch, "a.txt", "b")
	mr.call("mr_review.note_create", `"body":"Pushed."`)
	without(s.Server, "GET "+mr.route("/versions"))
	result := mr.call("merge_request.timeline", "")
	has(t, result.JSON, "pushes", "1")
	hides(t, result, "Incomplete")
}

func TestTimingNeedsOnlyTheJobsStartsAndEnds(t *testing.T) {
	server := failedPipeline(t, nil, nil)
	without(server, "GET /projects/1/pipelines/20/bridges")
	server.Reply("GET /projects/1/pipelines/20/jobs", 200, `[{"id":1,"name":"build","status":"success",
		"started_at":"2026-01-01T00:00:00Z","finished_at":"2026-01-01T00:01:30Z"}]`)
	result := server.Session(engine.Options{}).
		Call("pipeline.timing", `{"project_id":1,"pipeline_id":20,"compare_with":20}`)
	has(t, result.JSON, "jobs.0.seconds", "90", "jobs.0.queued", "", "critical_path.0.queued", "")
	shows(t, result, "Incomplete: could not read the trigger jobs")
}

func TestFlakinessIsFoundInAnyPeriod(t *testing.T) {
	server := gitlabtest.New(t)
	run := func(id int, name, status string, daysAgo int) obj {
		created := time.Now().AddDate(0, 0, -daysAgo)
		return obj{"id": id, "name": name, "status": status, "created_at": created, "pipeline": obj{"sha": "a"}}
	}
	server.Handle("GET /projects/1/jobs", paged([]obj{
		run(6, "stopped", "success", 1), run(5, "stopped", "canceled", 1),
		run(4, "recent", "success", 2), run(3, "recent", "failed", 2),
		run(2, "old", "success", 20), run(1, "old", "failed", 20),
	}, false))
	s := server.Session(engine.Options{})
	for period, want := range map[string]string{
		``:                               `["recent"]`,
		`,"days":30`:                     `["old","recent"]`,
		`,"since":"-30d","until":"-10d"`: `["old"]`,
	} {
		has(t, s.Call("pipeline.flaky_jobs", `{"project_id":1`+period+`}`).JSON, "jobs.#.name", want)
	}
	s.Refused("pipeline.flaky_jobs", `{"project_id":1,"until":"-20d"}`, "until is before")
	s.Refused("pipeline.flaky_jobs", `{"project_id":1,"days":3,"since":"-20d"}`, "not both")
	has(t, s.Call("pipeline.timing", `{"project_id":1,"days":15}`).JSON, "jobs.#(name==old).status", "absent")
}

func TestAnotherCISystemsFailureNeedsOnlyItsLink(t *testing.T) {
	server := failedPipeline(t, nil, nil)
	server.Reply("GET /projects/1/repository/commits/beef/statuses", 200,
		`[{"id":5,"name":"jenkins","status":"failed","target_url":"https://ci.example.com/7"}]`)
	s := server.Session(engine.Options{})
	has(t, s.Call("pipeline.diagnose", failedPipelineArgs).JSON, "failed_statuses.0.name", "jenkins")
	without(server, "GET /projects/1/pipelines/20/bridges")
	has(t, s.Call("pipeline.diagnose", failedPipelineArgs).JSON, "failed_statuses.0.name", "jenkins")
}

func TestAMergeRequestsPipelineIsFoundInItsList(t *testing.T) {
	server := failedPipeline(t, nil, nil)
	server.Reply("GET "+mrPath, 200, `{"iid":7,"project_id":1,"state":"merged","sha":"beef"}`)
	server.Reply("GET "+mrPath+"/pipelines", 200, `[{"id":20,"sha":"beef"},{"id":19,"sha":"01d"}]`)
	for _, action := range []string{"pipeline.diagnose", "pipeline.wait"} {
		result := server.Session(engine.Options{}).Call(action, onMR(""))
		has(t, result.JSON, "id", "20", "status", "failed")
		hides(t, result, "Outdated")
	}
}

func TestNotesStartAtTheLastTagWithoutItsHistory(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	want := sampleCall(s, "release.notes", "").JSON.Get("from").Str
	without(s.Server, "GET "+sampleProject+"/repository/commits/HEAD")
	has(t, sampleCall(s, "release.notes", "").JSON, "from", want)
	without(s.Server, "GET "+sampleProject+"/repository/merge_base")
	result := sampleCall(s, "release.notes", "")
	has(t, result.JSON, "from", want)
	shows(t, result, "Incomplete: could not read whether "+want)
}

func TestLinesAreReadWithoutTheRawRoute(t *testing.T) {
	server := gitlabtest.New(t)
	const file = "GET /projects/1/repository/files/a"
	without(server, file+"/raw")
	server.Reply(file, 200, `{"file_path":"a","content":"b25lCnR3bwo="}`)
	s := server.Session(engine.Options{})
	has(t, s.Call("repository.file_get", `{"project_id":1,"file_path":"a","tail":1}`).JSON, "content", "2: two\n")

	without(server, file)
	server.Reply("GET /projects/1/repository/tree", 200, `[{"path":"a/b","type":"blob"}]`)
	shows(t, s.Call("repository.file_get", `{"project_id":1,"file_path":"a"}`), "a is a folder")
}

func TestAConflictIsToldWithoutItsFiles(t *testing.T) {
	server, s := withMR(t)
	server.Reply("GET "+mrPath, 200, strings.Replace(openMR, "{", `{"has_conflicts":true,`, 1))
	without(server, "GET /projects/1/repository/compare")
	result := s.Call("merge_request.conflicts", onMR(""))
	has(t, result.JSON, "has_conflicts", "true")
	shows(t, result, "Incomplete: could not read which files conflict")
}

func TestALinePastTheDiffIsCheckedAsFarAsTheFileCanBeRead(t *testing.T) {
	server, s := withMR(t, changed("a", 2))
	const file = "GET /projects/1/repository/files/a"
	without(server, file)
	server.Reply(file+"/raw", 200, numberedLines(9))
	server.Reply("POST "+mrPath+"/discussions", 201, `{"id":"d"}`)
	s.Refused("mr_review.discussion_create", onMR(`"path":"a","line":10,"body":"Hm."`), "has 9 lines")

	server.Reply(file, 403, `{"message":"403 Forbidden"}`)
	result := s.Call("mr_review.discussion_create", onMR(`"path":"a","line":9,"body":"Hm."`))
	has(t, result.JSON, "id", "d")
	shows(t, result, "Incomplete: could not read whether a has a line 9")
}

func TestPipelinesAreListedWithoutApprovals(t *testing.T) {
	mr := sampleMR{gitlabtest.Sample(t, demo.Newest), 1}
	without(mr.Server, "POST /api/graphql", "GET "+mr.route("/approvals"))
	result := sampleCall(mr.Demo, "merge_request.list", `"pipeline_status":"failed"`)
	has(t, result.JSON, "merge_requests.#.iid", "[1]")
	hides(t, result, "Incomplete")
	shows(t, sampleCall(mr.Demo, "merge_request.list", `"fields":["iid","approved_by"]`), "Incomplete")
	mr.Refused("merge_request.list", inSample(`"approved":"no"`), "who approved !1")
}

func TestMentionedIssuesAreFoundByTheirNumbers(t *testing.T) {
	mr := sampleMR{gitlabtest.Sample(t, demo.Newest), 1}
	mr.call("merge_request.update", `"description":"See #2."`)
	without(mr.Server, "GET "+mr.route("/related_issues"))
	result := mr.call(review, "")
	has(t, result.JSON, "issues.#.reference", `["#2"]`)
	hides(t, result, "Incomplete")
}

func TestOnlyANullSourceProjectIsAForkThatIsGone(t *testing.T) {
	const edit = `"commit_message":"Add","edits":[{"path":"new.txt","content":"a"}]`
	const open = `{"iid":1,"state":"opened","source_branch":"feature/retry-delivery"`
	mr := sampleMR{gitlabtest.Sample(t, demo.Newest), 1}
	mr.Server.Reply("GET "+mr.route(""), 200, open+`,"source_project_id":null}`)
	mr.Refused("repository.edit", mr.args(edit), "is gone")
	mr.Server.Reply("GET "+mr.route(""), 200, open+`}`)
	has(t, mr.call("repository.edit", edit).JSON, "branch", "feature/retry-delivery", "source_project_id", "")
}
