package workflow_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

const leaked = "glpat-" + "Zq7Zq7Zq7Zq7Zq7Zq7Zq"

// withLog serves a log in which the error comes before one line of 1 MB and 300 lines of clean-up.
func withLog(t testing.TB, megabytes int, dirs ...string) *gitlabtest.Session {
	line := fmt.Sprintf("%-63s\n", "\x1b[32mfetching\x1b[0m 10%\r 60%\rfetched")
	megabyte := []byte(strings.Repeat(line, 1<<20/len(line)))
	ending := "section_start:1:step_script\r\x1b[0K$ make\nusing " + leaked +
		"\nmain.c:3:5: error: totl undeclared\n" +
		strings.Repeat("blob ", 200000) + "\n" + strings.Repeat("removed a file\n", 300) +
		"\x1b[31;1mERROR: Job failed: exit code 2\n\x1b[0;m\n"
	server := gitlabtest.New(t)
	server.Handle("GET /projects/1/jobs/5/trace", func(w http.ResponseWriter, _ *http.Request) {
		for range megabytes {
			_, _ = w.Write(megabyte)
		}
		_, _ = io.WriteString(w, ending)
	})
	return server.Session(engine.Options{AllowedDirs: dirs})
}

func TestTraceOfALargeLog(t *testing.T) {
	dir := t.TempDir()
	s := withLog(t, 20, dir)
	const cause = "327683 main.c:3:5: error: totl undeclared"
	for _, params := range []string{
		``, `,"diagnose":true`, `,"search":"UNDECLARED"`, `,"start_line":327680,"end_line":327684`, `,"tail":310`,
	} {
		result := s.Call("job.trace", `{"project_id":1,"job_id":5`+params+`}`)
		shows(t, result, cause)
		hides(t, result, "\x1b", "section_start", "60%", "Zq7", "resume")
		if len(result.Markdown) > 10000 {
			t.Errorf("%s gave %d bytes", params, len(result.Markdown))
		}
	}
	shows(t, s.Call("job.trace", `{"project_id":1,"job_id":5,"tail":2}`), "327985 ERROR: Job failed",
		"327983 earlier lines")
	shows(t, s.Call("job.trace", `{"project_id":1,"job_id":5,"start_line":1}`), "\n1 fetched\n",
		"repeat with start_line=")
	shows(t, s.Call("job.trace", `{"project_id":1,"job_id":5,"search":"glpat-Zq"}`), "No line matches")
	s.Refused("job.trace", `{"project_id":1,"job_id":5,"start_line":9,"end_line":3}`, "end_line")
	saved := s.Call("job.trace", fmt.Sprintf(`{"project_id":1,"job_id":5,"output_path":%q}`, filepath.Join(dir, "log")))
	if saved.JSON.Get("size").Int() < 20<<20 {
		t.Errorf("saved %s", saved.Structured)
	}
}

func TestAProxysPageIsNoLog(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("GET /projects/1/jobs/5/trace", 200, "<html>Sign in</html>", "Content-Type", "text/html")
	server.Session(engine.Options{}).Refused("job.trace", `{"project_id":1,"job_id":5}`, "in front of GitLab")
}

func BenchmarkTrace(b *testing.B) {
	for _, megabytes := range []int{20, 200} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			s := withLog(b, megabytes)
			b.ReportAllocs()
			for b.Loop() {
				s.Call("job.trace", `{"project_id":1,"job_id":5}`)
			}
		})
	}
}

func TestDiagnoseOnTheDemo(t *testing.T) {
	_, s := onDemo(t)
	result := s.Call("pipeline.diagnose", `{"project_id":42,"merge_request_iid":1}`)
	has(t, result.JSON, "status", "failed", "allowed_failures.#", "1", "failed_tests.#", "1",
		"downstream_pipelines.#", "1")
	shows(t, result, "--- FAIL", "ERROR: Job failed")
	hides(t, result, "removed '.cache", "Incomplete")
	for _, params := range []string{`"pipeline_id":` + result.JSON.Get("id").Raw, `"ref":"feature/retry-delivery"`} {
		has(t, s.Call("pipeline.diagnose", `{"project_id":42,`+params+`}`).JSON, "failed_jobs",
			result.JSON.Get("failed_jobs").Raw)
	}
	shows(t, s.Call("job.trace", `{"project_id":42,"job_id":`+result.JSON.Get(`failed_jobs.0.id`).Raw+`}`), "FAIL")
	waited := s.Call("pipeline.wait", `{"project_id":42,"pipeline_id":`+result.JSON.Get("id").Raw+`}`)
	has(t, waited.JSON, "status", "failed", "failed_jobs.#(allow_failure==true)#|#", "1")
}

func TestDiagnoseAcrossProjects(t *testing.T) {
	server := gitlabtest.New(t)
	for id, path := range map[int]string{1: "ours/app", 2: "theirs/deploy"} {
		base := fmt.Sprintf("GET /projects/%d", id)
		server.Reply(base, 200,
			fmt.Sprintf(`{"id":%d,"path_with_namespace":%q,"web_url":"%s/%[2]s"}`, id, path, server.URL))
		base += fmt.Sprintf("/pipelines/%d0", id)
		server.Reply(base, 200,
			fmt.Sprintf(`{"id":%d0,"project_id":%[1]d,"status":"failed","yaml_errors":"bad key %[1]d"}`, id))
		server.Reply(base+"/jobs", 200, fmt.Sprintf(`[{"id":%d00,"name":"job","status":"failed"}]`, id))
		server.Reply(base+"/test_report_summary", 200, `{}`)
		// Each triggers the other, and neither trigger mirrors the failure.
		const trigger = `[{"id":9,"status":"success",
			"downstream_pipeline":{"id":%d0,"project_id":%[1]d,"status":"failed"}}]`
		server.Reply(base+"/bridges", 200, fmt.Sprintf(trigger, 3-id))
	}
	server.Reply("GET /projects/2/jobs/200/trace", 200, "fatal: no cluster\n")
	const params = `{"project_id":1,"pipeline_id":10}`

	result := server.Session(engine.Options{}).Call("pipeline.diagnose", params)
	has(t, result.JSON, "failed_jobs.#.id", "[200,100]", "failed_jobs.0.project_id", "2", "yaml_errors",
		"bad key 1", "downstream_pipelines.0.yaml_errors", "bad key 2")
	shows(t, result, "fatal: no cluster", "could not read the log of job 100")

	result = server.Session(engine.Options{Rules: policy.Rules{Namespaces: []string{"ours"}}}).
		Call("pipeline.diagnose", params)
	shows(t, result, "could not read downstream pipeline 20")
	hides(t, result, "no cluster", "bad key 2")
}

func TestDiagnoseReadsTheTestReportWithoutItsSummary(t *testing.T) {
	server := gitlabtest.New(t)
	const pipeline = "GET /projects/1/pipelines/2"
	server.Reply(pipeline, 200, `{"id":2,"status":"failed"}`)
	server.Reply(pipeline+"/test_report", 200,
		`{"test_suites":[{"test_cases":[{"status":"failed","name":"TestSum"}]}]}`)
	result := server.Session(engine.Options{}).Call("pipeline.diagnose", `{"project_id":1,"pipeline_id":2}`)
	has(t, result.JSON, "failed_tests.0.name", "TestSum")
	hides(t, result, "could not read the test report")
}

func TestWait(t *testing.T) {
	server := gitlabtest.New(t)
	s := server.Session(engine.Options{})
	const route = "GET /projects/1/jobs/5"
	wait := func(ctx context.Context, progress func()) (string, error) {
		result, err := s.Run(ctx, engine.Request{
			Action:   "job.wait",
			Params:   []byte(`{"project_id":1,"job_id":5,"interval_seconds":1}`),
			Progress: func(_, _ float64, _ string) { progress() },
		})
		if err != nil {
			return "", err
		}
		return result.Structured, nil
	}
	server.Reply(route, 200, `{"id":5,"status":"running"}`)
	has(t, s.Call("job.wait", `{"project_id":1,"job_id":5,"timeout_seconds":0.01}`).JSON, "timed_out", "true",
		"status", "running")
	s.Refused("job.wait", `{"project_id":1,"job_id":5,"timeout_seconds":9999}`, "3600")

	ctx, cancel := context.WithCancel(t.Context())
	if _, err := wait(ctx, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled wait gave %v", err)
	}
	got, err := wait(t.Context(), func() { server.Reply(route, 200, `{"id":5,"status":"success"}`) })
	if !strings.Contains(got, "success") || strings.Contains(got, "timed_out") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWaitFindsThePipeline(t *testing.T) {
	_, s := onDemo(t)
	has(t, s.Call("pipeline.wait", `{"project_id":42,"merge_request_iid":1}`).JSON, "id", "115", "status", "failed")
	has(t, s.Call("pipeline.wait", `{"project_id":42,"ref":"main"}`).JSON, "ref", "main", "status", "success")
}
