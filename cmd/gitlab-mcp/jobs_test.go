//go:build linux && shared

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tiktoken-go/tokenizer/codec"
	"golang.org/x/sync/errgroup"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// A plan is a job's calls, each a tool's name and its arguments. A round needs the answers of the one before.
type plan [][]string

var wholeJobs = []struct {
	name       string
	ours, peer plan
}{
	{"review", plan{{`gitlab_read_action "action":"merge_request.review_context","merge_request_iid":"1"`}}, plan{{
		`get_merge_request "merge_request_iid":"1"`, `list_merge_request_diffs "merge_request_iid":"1"`,
		`mr_discussions "merge_request_iid":"1"`, `get_merge_request_approval_state "merge_request_iid":"1"`,
	}}},
	{"diagnosis", plan{{`gitlab_read_action "action":"pipeline.diagnose","pipeline_id":"115"`}}, plan{
		{`get_pipeline "pipeline_id":"115"`, `list_pipeline_jobs "pipeline_id":"115","scope":"failed"`,
			`list_pipeline_trigger_jobs "pipeline_id":"115"`, `get_pipeline_test_report "pipeline_id":"115"`},
		{`get_pipeline_job_output "job_id":"1037"`, `list_pipeline_jobs "pipeline_id":"116","scope":"failed"`},
		{`get_pipeline_job_output "job_id":"1040"`},
	}},
}

// farGitLab is the demo, 100 ms away, with some routes answered from recordings.
func farGitLab(b *testing.B, recordings map[string]string) (url string) {
	mux := http.NewServeMux()
	mux.Handle("/", demo.New())
	noRules := gitlabtest.Answer(http.StatusOK, `{"rules":[]}`) // saves the peer a fallback
	mux.Handle("GET /api/v4/projects/42/merge_requests/1/approval_state", noRules)
	for route, file := range recordings {
		mux.HandleFunc("GET /api/v4/projects/42"+route, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFile(w, r, gitlabtest.Shared(b, "recorded/"+file))
		})
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(100 * time.Millisecond)
		mux.ServeHTTP(w, r)
	}))
	b.Cleanup(server.Close)
	return server.URL
}

// BenchmarkWholeJobs also does each job with @zereight/mcp-gitlab, if ZEREIGHT names that package's folder.
func BenchmarkWholeJobs(b *testing.B) {
	p := build(b)
	for _, data := range []struct {
		name       string
		recordings map[string]string
	}{{"demo", nil}, {"recorded", map[string]string{
		"/merge_requests/1": "merge_request.json", "/merge_requests/1/diffs": "diffs.json",
		"/merge_requests/1/discussions": "discussions.json", "/jobs/1037/trace": "trace.txt",
	}}} {
		url := farGitLab(b, data.recordings)
		for _, job := range wholeJobs {
			b.Run(fmt.Sprintf("%s/%s/ours", job.name, data.name), func(b *testing.B) {
				server := p.command()
				server.Env = append(server.Environ(), "GITLAB_URL="+url, "GITLAB_TOKEN="+demo.Token)
				job.ours.measure(b, server, 1)
			})
			for _, atOnce := range []int{1, 4} {
				b.Run(fmt.Sprintf("%s/%s/peer_%d_at_once", job.name, data.name, atOnce), func(b *testing.B) {
					if os.Getenv("ZEREIGHT") == "" {
						b.Skip("needs ZEREIGHT")
					}
					server := exec.Command("node", os.ExpandEnv("$ZEREIGHT/build/index.js"))
					server.Env = []string{
						"HOME=" + b.TempDir(),
						"GITLAB_API_URL=" + url + "/api/v4",
						"GITLAB_PERSONAL_ACCESS_TOKEN=" + demo.Token,
						"GITLAB_DISABLE_VERSION_CHECK=true",
						"GITLAB_TOOLSETS=all",
					}
					job.peer.measure(b, server, atOnce)
				})
			}
		}
	}
}

func (p plan) measure(b *testing.B, server *exec.Cmd, atOnce int) {
	client := mcp.NewClient(&mcp.Implementation{Name: "benchmark"}, nil)
	session, err := client.Connect(b.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		b.Fatal(err)
	}
	defer session.Close()
	results := p.run(b, session, atOnce) // also warms the server up
	for b.Loop() {
		p.run(b, session, atOnce)
	}
	var text, structured []byte
	for _, result := range results {
		shown := result.Content[0].(*mcp.TextContent).Text
		if result.IsError {
			b.Fatalf("%.400s", shown)
		}
		text = append(text, shown...)
		if result.StructuredContent != nil {
			data, _ := json.Marshal(result.StructuredContent)
			structured = append(structured, data...)
		}
	}
	b.ReportMetric(float64(len(results)), "calls")
	for unit, form := range map[string][]byte{"text-tokens": text, "structured-tokens": structured} {
		tokens, _ := codec.NewCl100kBase().Count(string(form))
		b.ReportMetric(float64(tokens), unit)
	}
}

func (p plan) run(b *testing.B, session *mcp.ClientSession, atOnce int) (all []*mcp.CallToolResult) {
	for _, round := range p {
		var calls errgroup.Group
		calls.SetLimit(atOnce)
		results := make([]*mcp.CallToolResult, len(round))
		for i, call := range round {
			calls.Go(func() (err error) {
				name, arguments, _ := strings.Cut(call, " ")
				encoded := json.RawMessage(`{"project_id":"42",` + arguments + "}")
				results[i], err = session.CallTool(b.Context(), &mcp.CallToolParams{Name: name, Arguments: encoded})
				return err
			})
		}
		if err := calls.Wait(); err != nil {
			b.Fatal(err)
		}
		all = append(all, results...)
	}
	return all
}
