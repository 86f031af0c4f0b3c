//go:build shared

package scenario

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcptest"
)

func recording(t *testing.T, file string) string {
	content, err := os.ReadFile(gitlabtest.Shared(t, "recorded/"+file))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// recordedGitLab answers routes below a project with recorded bodies, and all others with 404.
func recordedGitLab(t *testing.T, bodies map[string]string) *mcptest.Client {
	mux := http.NewServeMux()
	mux.Handle("/", gitlabtest.Answer(http.StatusNotFound, `{"message":"404 Not Found"}`))
	for route, body := range bodies {
		mux.HandleFunc("GET /api/v4/projects/{project}"+route, func(w http.ResponseWriter, r *http.Request) {
			switch page := r.URL.Query().Get("page"); {
			case !gjson.Valid(body):
				http.ServeContent(w, r, "job.txt", time.Time{}, strings.NewReader(body))
			case page == "" || page == "1":
				gitlabtest.Answer(http.StatusOK, body, "X-Page", "1", "X-Total-Pages", "1")(w, r)
			default:
				gitlabtest.Answer(http.StatusOK, "[]")(w, r)
			}
		})
	}
	return mcptest.Loopback(t, mux).Connect(t, "--tier=free", "--ignore-scopes")
}

func inBothForms(t *testing.T, result mcptest.Result, facts ...gjson.Result) {
	t.Helper()
	text := strings.ReplaceAll(result.Text, `\`, "")
	for _, fact := range facts {
		if fact.String() == "" {
			t.Error("the recording lacks a fact that the test looks for")
		}
		if !strings.Contains(text, fact.String()) || !strings.Contains(result.JSON.Raw, fact.String()) {
			t.Errorf("a form lacks %s", fact)
		}
	}
	if t.Failed() || testing.Verbose() {
		t.Logf("%.6000s", result.Text)
	}
}

func TestReviewContextOnRecordings(t *testing.T) {
	mr := gjson.Parse(recording(t, "merge_request.json"))
	diffs := gjson.Parse(recording(t, "diffs.json"))
	threads := gjson.Parse(recording(t, "discussions.json"))
	client := recordedGitLab(t, map[string]string{
		"/merge_requests/{iid}":             mr.Raw,
		"/merge_requests/{iid}/diffs":       diffs.Raw,
		"/merge_requests/{iid}/discussions": threads.Raw,
		"/merge_requests/{iid}/approvals":   recordedBody(t, "merge_request.approval_config"),
	})
	named := params{"project_id": 1, "merge_request_iid": mr.Get("iid").Int()}
	result := client.Call("merge_request.review_context", named)

	facts := mr.Get("[title,sha,source_branch,author.username,head_pipeline.id]").Array()
	facts = append(facts, diffs.Get("#.new_path").Array()...)
	for _, thread := range threads.Array() {
		if thread.Get("notes.0.resolvable").Bool() && !thread.Get("notes.0.resolved").Bool() {
			facts = append(facts, thread.Get("notes.0.author.username"))
		}
	}
	inBothForms(t, result, facts...)
}

// The recordings are of three different runs, and hold no failed pipeline. So its status alone is changed.
func TestDiagnoseOnRecordings(t *testing.T) {
	pipeline := gjson.Parse(strings.ReplaceAll(recording(t, "pipeline.json"), `"success"`, `"failed"`))
	jobs := gjson.Parse(recording(t, "jobs.json"))
	client := recordedGitLab(t, map[string]string{
		"/pipelines/{id}":         pipeline.Raw,
		"/pipelines/{id}/jobs":    jobs.Raw,
		"/pipelines/{id}/bridges": "[]",
		"/jobs/{id}/trace":        recording(t, "trace.txt"),
	})
	result := client.Call("pipeline.diagnose", params{"project_id": 1, "pipeline_id": pipeline.Get("id").Int()})
	facts := append(pipeline.Get("[id,status]").Array(), jobs.Get("[0.id,0.name,0.failure_reason]").Array()...)
	inBothForms(t, result, append(facts, gjson.Parse(`"ERROR: No files to upload"`))...)
	for _, noise := range []string{"\x1b", "section_start"} {
		if strings.Contains(result.Text, noise) {
			t.Errorf("the log still has %q", noise)
		}
	}
}

// recordedBody returns the first answer to an action in the recorded traffic.
func recordedBody(t *testing.T, action string) string {
	for _, e := range recordedTraffic(t) {
		if e.action().ID == action {
			return e.Get("body").Raw
		}
	}
	t.Fatalf("no exchange of %s is recorded", action)
	return ""
}
