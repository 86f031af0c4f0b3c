package workflow_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	failingBranch = `"project_id":42,"ref":"feature/retry-delivery"`
	failingMR     = `"project_id":42,"merge_request_iid":1`
)

// pushFile commits a file to the branch of the sample's merge request 1, and returns the commit.
func pushFile(s *gitlabtest.Demo, action, path, content string) string {
	const form = `{"project_id":42,"branch":"feature/retry-delivery","commit_message":"Change",` +
		`"actions":[{"action":%q,"file_path":%q,"content":%q}]}`
	return s.Call("repository.commit_create", fmt.Sprintf(form, action, path, content)).JSON.Get("id").Str
}

// waitWhile runs a wait, and calls pause whenever it is about to sleep.
func waitWhile(t *testing.T, s *gitlabtest.Session, action, params string, pause func()) jsonobj.Object {
	t.Helper()
	result, err := s.Run(t.Context(), engine.Request{
		Action:   action,
		Params:   []byte(`{"interval_seconds":1,` + params + `}`),
		Progress: func(_, _ float64, _ string) { pause() },
	})
	if err != nil {
		t.Fatal(err)
	}
	return jsonobj.Of(gjson.Parse(result.Structured))
}

func TestResultsOfTheCIWorkflows(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	for name, call := range map[string][2]string{
		"pipeline_diagnose": {"pipeline.diagnose", failingMR},
		"pipeline_wait":     {"pipeline.wait", failingMR},
		"pipeline_compare":  {"pipeline.timing", failingMR + `,"compare_to":111`},
		"job_wait":          {"job.wait", `"project_id":42,"job_id":1037`},
		"job_trace":         {"job.trace", `"project_id":42,"job_id":1037`},
	} {
		gitlabtest.Golden(t, name, s.Call(call[0], "{"+call[1]+"}").Markdown)
	}
}

func TestThePreviousCommitsPipelineIsNotTheHeads(t *testing.T) {
	t.Parallel()
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		t.Parallel()
		s.GitLab.Freeze()
		head := pushFile(s, "create", "a.txt", "a")
		for _, which := range []string{failingMR, failingBranch} {
			impatient := s.Call("pipeline.wait", `{"timeout_seconds":0,`+which+`}`)
			has(t, impatient.JSON, "status", "not_created", "sha", head, "id", "")
			shows(t, impatient, "No pipeline came")
			shows(t, s.Call("pipeline.diagnose", "{"+which+"}"), "Outdated", "earlier commit")
		}
		shows(t, s.Call("pipeline.latest", "{"+failingBranch+"}"), "Outdated")
		waited := waitWhile(t, s.Session, "pipeline.wait", failingMR, func() { s.GitLab.Advance(time.Minute) })
		if waited.String("sha") != head || waited.String("status") != "failed" {
			t.Errorf("waited for %s", waited.JSON())
		}
	})
}

func TestAWaitDoesNotTrustAMergeRequestThatLags(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("GET "+mrPath, 200, `{"iid":7,"project_id":1,"state":"opened","sha":"01d","source_branch":"b",
		"head_pipeline":{"id":9,"sha":"01d","status":"success"}}`)
	server.Reply("GET /projects/1/repository/branches/b", 200, `{"commit":{"id":"beef"}}`)
	result := server.Session(engine.Options{}).Call("pipeline.wait", onMR(`"timeout_seconds":0`))
	has(t, result.JSON, "status", "not_created", "sha", "beef")
}

func TestARefLeadsToItsMergeRequestsPipeline(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		for _, kind := range []string{"head", "merge"} {
			// The sample says that it is on Free, so the setting goes past the catalog.
			setting := fmt.Sprint("/api/v4/projects/42?merge_pipelines_enabled=", kind == "merge")
			request := httptest.NewRequest(http.MethodPut, setting, nil)
			request.Header.Set("Private-Token", demo.Token)
			s.GitLab.ServeHTTP(httptest.NewRecorder(), request)
			pushFile(s, "update", ".gitlab-ci.yml", "# for a merge_request_event, on its "+kind+"\n")
			s.GitLab.Advance(time.Minute)
			for _, action := range []string{"pipeline.diagnose", "pipeline.wait", "pipeline.latest"} {
				result := s.Call(action, "{"+failingBranch+"}")
				has(t, result.JSON, "ref", "refs/merge-requests/1/"+kind, "status", "failed")
				hides(t, result, "Outdated")
			}
		}
		id := s.Call("pipeline.latest", "{"+failingBranch+"}").JSON.Get("id").Raw
		byID := s.Call("pipeline.diagnose", `{"project_id":42,"pipeline_id":`+id+`}`)
		has(t, byID.JSON, "failed_jobs.0.verdict", "new")
	})
}

func TestAnotherCISystemsFailureIsNamed(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		head := s.Call("repository.commit_get", `{"project_id":43,"sha":"main"}`).JSON.Get("id").Str
		for _, report := range [][2]string{{"sonar", "failed"}, {"sonar", "success"}, {"jenkins", "failed"}} {
			const form = `{"project_id":43,"sha":%q,"name":%q,"state":%q,"target_url":"https://ci.example.com/7"}`
			s.Call("repository.commit_status_set", fmt.Sprintf(form, head, report[0], report[1]))
		}
		result := s.Call("pipeline.diagnose", `{"project_id":43}`)
		has(t, result.JSON, "failed_statuses.#.name", `["jenkins"]`)
		shows(t, result, "https://ci.example.com/7")
		hides(t, result, "No job")
	})
}

func TestAWaitThatEndsInAnOutageSaysSo(t *testing.T) {
	t.Parallel()
	const route = "GET /projects/1/pipelines/5"
	server := gitlabtest.New(t)
	server.Handle(route, func(w http.ResponseWriter, r *http.Request) {
		server.Reply(route, 502, `Bad Gateway`)
		gitlabtest.Answer(200, `{"id":5,"status":"running"}`)(w, r)
	})
	result := server.Session(engine.Options{}).
		Call("pipeline.wait", `{"project_id":1,"pipeline_id":5,"timeout_seconds":1}`)
	has(t, result.JSON, "status", "running", "timed_out", "true")
	shows(t, result, "Outdated", "502")
}

// failedPipeline serves pipeline 20 of branch b with those failed jobs, whose ids count from 100.
func failedPipeline(t *testing.T, names []string, logOf func(name string) string) *gitlabtest.Server {
	server := gitlabtest.New(t)
	const pipeline = "GET /projects/1/pipelines/20"
	var jobs []obj
	for i, name := range names {
		job := obj{"id": 100 + i, "name": name, "stage": "test", "status": "failed", "failure_reason": "script_failure"}
		if name == "unlucky" {
			job["failure_reason"] = "runner_system_failure"
		}
		jobs = append(jobs, job)
		route := fmt.Sprintf("GET /projects/1/jobs/%d/trace", 100+i)
		server.Handle(route, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, "$ make\n%sERROR: Job failed: exit code 1\n", logOf(name))
		})
	}
	server.Reply(pipeline, 200, `{"id":20,"project_id":1,"status":"failed","ref":"b","sha":"beef"}`)
	server.Handle(pipeline+"/jobs", paged(jobs, true))
	server.Reply(pipeline+"/bridges", 200, `[]`)
	server.Reply(pipeline+"/test_report_summary", 200, `{}`)
	return server
}

const failedPipelineArgs = `{"project_id":1,"pipeline_id":20}`

func TestManyFailedJobsLeaveRoomForEachCause(t *testing.T) {
	var names []string
	for i := range 120 {
		names = append(names, fmt.Sprintf("rspec %d/120", i+1))
	}
	names = append(names, "lint")
	logOf := func(name string) string {
		var log strings.Builder
		for line := range 200 {
			fmt.Fprintf(&log, "error: %s broke at place %d\n", name, line)
		}
		return log.String()
	}
	server := failedPipeline(t, names, logOf)
	for _, size := range []int{engine.DefaultBudget, 12_000} {
		result := server.Session(engine.Options{MaxResultBytes: size}).Call("pipeline.diagnose", failedPipelineArgs)
		shows(t, result, "error: rspec 1/120 broke at place 0", "error: rspec 15/120 broke", "error: lint broke")
		hides(t, result, "resume")
		if len(result.Structured) < size*2/3 {
			t.Errorf("%d of %d bytes are used", len(result.Structured), size)
		}
	}
}

func TestOneCauseIsShownOnce(t *testing.T) {
	logOf := func(name string) string {
		if name == "lint" {
			return "cart.go:3:1: error: unused import\n"
		}
		return fmt.Sprintf("running on %s\nerror: no database after 1.%ds\n", name, len(name))
	}
	server := failedPipeline(t, []string{"linux", "windows", "lint"}, logOf)
	result := server.Session(engine.Options{}).Call("pipeline.diagnose", failedPipelineArgs)
	has(t, result.JSON, "failed_jobs.#.id", "[100,102,101]", "failed_jobs.2.same_log_as", "100",
		"failed_jobs.2.log", "")
	hides(t, result, "verdict", "Incomplete")
}

func withEvidence(server *gitlabtest.Server, wrap func(http.HandlerFunc) http.HandlerFunc) {
	failure := `{"id":%d,"name":%q,"status":"failed","pipeline":{"id":%[1]d,"status":%[3]q}}`
	for route, body := range map[string]string{
		"": `{"id":1,"default_branch":"main"}`,
		"/pipelines": `[{"id":21,"ref":"main","status":"success"},{"id":19,"ref":"main","status":"canceled"},
			{"id":18,"ref":"main","status":"failed"}]`,
		"/pipelines/18/jobs": `[{"id":80,"name":"mine","status":"success","ref":"main","pipeline":{"id":18}},
			{"id":81,"name":"theirs","status":"failed","ref":"main","pipeline":{"id":18}},
			{"id":82,"name":"shaky","status":"success","ref":"main","pipeline":{"id":18}}]`,
		"/repository/commits/beef/statuses": `[{"id":90,"name":"moody","status":"success","pipeline_id":17}]`,
		"/jobs": "[" + strings.Join([]string{
			fmt.Sprintf(failure, 1, "shaky", "success"), fmt.Sprintf(failure, 2, "shaky", "success"),
			fmt.Sprintf(failure, 3, "mine", "success"), fmt.Sprintf(failure, 4, "mine", "failed"),
		}, ",") + "]",
	} {
		server.Handle("GET /projects/1"+route, wrap(gitlabtest.Answer(200, body)))
	}
}

func TestEachVerdictHasItsEvidence(t *testing.T) {
	names := []string{"mine", "theirs", "moody", "shaky", "unlucky", "unheard-of"}
	server := failedPipeline(t, names, func(name string) string { return "error: " + name + "\n" })
	withEvidence(server, func(h http.HandlerFunc) http.HandlerFunc { return h })
	result := server.Session(engine.Options{}).Call("pipeline.diagnose", failedPipelineArgs)
	has(t, result.JSON, "failed_jobs.#.verdict", `["new","failing_on_target","flaky","flaky","runner"]`)
	gitlabtest.Golden(t, "pipeline_verdicts", result.Markdown)
}

// The log is held back until all the evidence has been asked for, so none of it can depend on the log. No answer
// of the second round trip is given before that either, so none depends on another.
func TestEvidenceAddsNoRoundTrip(t *testing.T) {
	var secondTrip sync.WaitGroup
	secondTrip.Add(3)
	var late atomic.Bool
	meet := func() {
		secondTrip.Done()
		met := make(chan struct{})
		go func() { secondTrip.Wait(); close(met) }()
		select {
		case <-met:
		case <-time.After(10 * time.Second):
			late.Store(true)
		}
	}
	server := failedPipeline(t, []string{"mine"}, func(string) string { meet(); return "error: mine\n" })
	withEvidence(server, func(h http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/18/jobs") || strings.HasSuffix(r.URL.Path, "/statuses") {
				meet()
			}
			h(w, r)
		}
	})
	result := server.Session(engine.Options{}).Call("pipeline.diagnose", failedPipelineArgs)
	has(t, result.JSON, "failed_jobs.0.verdict", "new")
	requests := server.Requests()
	if late.Load() || len(requests) != 10 {
		t.Errorf("late: %t, after %v", late.Load(), requests)
	}
}

func TestFlakyAndSlowJobsOfALargeProject(t *testing.T) {
	t.Parallel()
	s := gitlabtest.Sample(t, demo.Newest)
	s.GitLab.Freeze()
	flaky := s.Call("pipeline.flaky_jobs", `{"project_id":"acme/shop"}`)
	has(t, flaky.JSON, "jobs.#.name", `["e2e-checkout","integration"]`) // lint was broken, and then mended
	requests := len(s.Server.Requests())
	if requests > 35 {
		t.Errorf("two weeks took %d requests", requests)
	}
	slower := s.Call("pipeline.timing", `{"project_id":"acme/shop","since":"-30d"}`)
	has(t, slower.JSON, "jobs.#(change_percent>25)#.name", `["unit","build-image"]`)
	one := s.Call("pipeline.timing", `{"project_id":"acme/shop"}`)
	has(t, one.JSON, "critical_path.#.name", `["compile","build-image","e2e-checkout"]`)
	gitlabtest.Golden(t, "pipeline_timing", one.Markdown)
	s.Refused("pipeline.timing", `{"project_id":"acme/shop","since":"-30d","pipeline_id":5}`, "two periods")
	s.Refused("pipeline.flaky_jobs", `{"project_id":"acme/shop","since":"2999-01-01"}`, "future")
	s.Refused("pipeline.timing", `{"project_id":"acme/shop","compare_to":5}`, "compare_to")
}

func TestFlakinessIsCountedByCommit(t *testing.T) {
	server := gitlabtest.New(t)
	var jobs []obj
	for i, run := range strings.Fields("e2e:c:success e2e:b:success e2e:b:failed e2e:b:failed e2e:a:failed " +
		"lint:b:success lint:a:failed old:a:success old:a:failed") {
		parts := strings.Split(run, ":")
		created := time.Now().Add(-time.Hour)
		if parts[0] == "old" {
			created = created.AddDate(0, 0, -15)
		}
		jobs = append(jobs, obj{
			"id": 50 - i, "name": parts[0], "commit": obj{"id": parts[1]}, "status": parts[2], "duration": 90,
			"created_at": created, "web_url": fmt.Sprint("https://gitlab.example.com/a/b/-/jobs/", 50-i),
		})
	}
	server.Handle("GET /projects/1/jobs", paged(jobs, false))
	s := server.Session(engine.Options{})
	gitlabtest.Golden(t, "pipeline_flaky_jobs", s.Call("pipeline.flaky_jobs", `{"project_id":1}`).Markdown)

	server.Handle("GET /projects/1/jobs", func(w http.ResponseWriter, r *http.Request) {
		page := r.FormValue("page")
		if page != "" && page != "1" {
			gitlabtest.Answer(403, `{"message":"403 Forbidden"}`)(w, r)
			return
		}
		gitlabtest.Answer(200, jsonobj.Encode(jobs[:5]), "X-Next-Page", "2")(w, r)
	})
	shows(t, s.Call("pipeline.flaky_jobs", `{"project_id":1}`), "Incomplete", "e2e")
}

func TestTheCriticalPathFollowsRetriesAndWaits(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	var jobs []obj
	add := func(name string, queuedAt, queued, seconds int) {
		at := func(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }
		jobs = append(jobs, obj{
			"id": len(jobs) + 1, "name": name, "status": "success", "queued_duration": queued, "duration": seconds,
			"started_at": at(queuedAt + queued), "finished_at": at(queuedAt + queued + seconds),
		})
	}
	add("build", 0, 5, 55)
	add("docs", 0, 5, 85) // ends while test is queued, which so did not wait for it
	add("test", 61, 39, 100)
	add("test", 500, 0, 100)
	add("deploy", 601, 1, 8)
	server := failedPipeline(t, nil, nil)
	server.Handle("GET /projects/1/pipelines/20/jobs", paged(jobs, true))
	result := server.Session(engine.Options{}).
		Call("pipeline.timing", `{"project_id":1,"pipeline_id":20,"compare_to":20}`)
	has(t, result.JSON, "critical_path.#.name", `["build","test","test","deploy"]`, "seconds", "610",
		"critical_path.2.waited", "300", "critical_path.2.retry", "true", "critical_path.1.queued", "39")
}

func TestAWaitOnANewMergeRequestSaysThatNoPipelineCame(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("GET /projects/1/merge_requests/7", 200,
		`{"iid":7,"project_id":1,"state":"opened","sha":"beef","source_branch":"b","head_pipeline":null}`)
	server.Reply("GET /projects/1/repository/branches/b", 200, `{"commit":{"id":"beef"}}`)
	s := server.Session(engine.Options{})
	result := s.Call("pipeline.wait", `{"project_id":1,"merge_request_iid":7,"timeout_seconds":0}`)
	has(t, result.JSON, "status", "not_created", "sha", "beef")
}
