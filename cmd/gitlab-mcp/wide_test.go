//go:build linux

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// sizedGitLab makes up its answers. A project's id is its size: of a list in items, of a log or file in MB.
func sizedGitLab() http.Handler {
	prose := strings.Repeat(`A sentence of a long description, with a [link](https://example.com/a) in it.\n`, 50)
	patch := `@@ -1,30 +1,30 @@\n` + strings.Repeat(`-\tx := old(a, b)\n+\tx := renewed(a, b)\n \treturn x\n`, 15)
	megabyte := bytes.Repeat(
		[]byte("\x1b[32;1mINFO\x1b[0m compiled module 4711 of the application in 12ms\n"),
		1<<20/62,
	)
	mux := http.NewServeMux()
	list := func(route, item string) {
		mux.HandleFunc("GET /api/v4/projects/{size}"+route, func(w http.ResponseWriter, r *http.Request) {
			total, _ := strconv.Atoi(r.PathValue("size"))
			page, _ := strconv.Atoi(r.URL.Query().Get("page"))
			page = max(page, 1)
			var items []string
			for i := (page - 1) * 100; i < min(page*100, total); i++ {
				items = append(items, strings.ReplaceAll(item, "NN", strconv.Itoa(i+1)))
			}
			headers := []string{"X-Total-Pages", strconv.Itoa((total + 99) / 100)}
			if page*100 < total {
				headers = append(headers, "X-Next-Page", strconv.Itoa(page+1))
			}
			gitlabtest.Answer(200, "["+strings.Join(items, ",")+"]", headers...)(w, r)
		})
	}
	issue := `{"iid":NN,"title":"Issue NN","state":"opened","author":{"username":"u","name":"U"},"labels":["a"],"web_url":"https://example.com/NN","description":"` + prose + `"}`
	list("/issues", issue)
	list("/issues/1/notes", `{"id":NN,"author":{"username":"u","name":"U"},"body":"`+prose+`"}`)
	list("/merge_requests/1/diffs", `{"old_path":"src/fNN.go","new_path":"src/fNN.go","diff":"`+patch+`"}`)
	stream := func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.PathValue("size"))
		for range size {
			_, _ = w.Write(megabyte)
		}
		_, _ = io.WriteString(w, "main.go:7: undefined: x\nERROR: Job failed: exit code 1\n")
	}
	mux.HandleFunc("GET /api/v4/projects/{size}/jobs/1/trace", stream)
	mux.HandleFunc("GET /api/v4/projects/{size}/jobs/1/artifacts", stream)
	mux.HandleFunc("POST /api/v4/projects/{size}/uploads", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		gitlabtest.Answer(201, `{"id":1}`)(w, r)
	})
	mux.Handle("GET /api/v4/projects/{size}/merge_requests/1/discussions", gitlabtest.Answer(200, `[]`))
	mux.Handle("/", gitlabtest.Answer(200, strings.ReplaceAll(issue, "NN", "1")))
	return mux
}

// A program is the built binary, talking to a sizedGitLab.
type program struct {
	path string
	env  []string
}

func build(b *testing.B) program {
	server := httptest.NewServer(sizedGitLab())
	b.Cleanup(server.Close)
	dir := b.TempDir()
	p := program{
		filepath.Join(dir, "gitlab-mcp"),
		[]string{"HOME=" + dir, "GITLAB_URL=" + server.URL, "GITLAB_TOKEN=" + gitlabtest.Token, "GITLAB_MCP_TIER=free"},
	}
	compile := exec.Command("go", "build", "-o", p.path)
	compile.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := compile.CombinedOutput(); err != nil {
		b.Fatal(err, string(out))
	}
	return p
}

func (p program) command(flags ...string) *exec.Cmd {
	cmd := exec.Command(p.path, flags...)
	cmd.Env = p.env
	return cmd
}

// serve starts a server. request fails the benchmark on an error, and stop reports the peak memory.
func (p program) serve(b *testing.B, flags ...string) (request func(method, params string), stop func()) {
	cmd := p.command(flags...)
	in, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	replies := bufio.NewReaderSize(stdout, 64<<10)
	exchange := func(message string) ([]byte, error) {
		_, _ = io.WriteString(in, message+"\n")
		return replies.ReadBytes('\n')
	}
	if len(flags) > 0 && flags[0] == "--http" {
		address := ""
		for log := bufio.NewScanner(stderr); address == "" && log.Scan(); {
			address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(log.Text())
		}
		exchange = func(message string) ([]byte, error) { return post(address, message) }
	}
	request = func(method, params string) {
		reply, err := exchange(`{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + `}`)
		if err != nil || !bytes.Contains(reply[:min(len(reply), 40)], []byte(`"result"`)) ||
			bytes.Contains(reply, []byte(`"isError":true`)) {
			b.Fatalf("%v %.400s", err, reply)
		}
	}
	request(
		"initialize",
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"benchmark","version":"1"}}`,
	)
	return request, func() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		var kib float64
		_, _ = fmt.Sscan(peak, &kib)
		b.ReportMetric(kib/1024, "peak-MiB")
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}

func post(address, message string) ([]byte, error) {
	r, _ := http.NewRequest(http.MethodPost, "http://"+address+"/mcp", strings.NewReader(message))
	r.Header = http.Header{
		"Content-Type":  {"application/json"},
		"Accept":        {"application/json, text/event-stream"},
		"Private-Token": {gitlabtest.Token},
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

var interfaces = []struct{ name, flags string }{
	{"dynamic", ""},
	{"meta", "--tool-surface meta"},
	{"compact", "--tool-surface meta --meta-param-schema compact"},
	{"full", "--tool-surface meta --meta-param-schema full"},
	{"individual", "--tool-surface individual"},
	{"http", "--http --http-addr 127.0.0.1:0"},
}

func toolCall(flags, action, params string) string {
	domain, name, _ := strings.Cut(action, ".")
	switch {
	case strings.Contains(flags, "meta"):
		return fmt.Sprintf(`{"name":"gitlab_%s","arguments":{"action":%q,"params":%s}}`, domain, name, params)
	case strings.Contains(flags, "individual"):
		return fmt.Sprintf(`{"name":"gitlab_%s_%s","arguments":%s}`, domain, name, params)
	}
	return fmt.Sprintf(`{"name":"gitlab_execute_action","arguments":{"action":%q,"params":%s}}`, action, params)
}

func BenchmarkStartToToolList(b *testing.B) {
	p := build(b)
	for _, i := range interfaces {
		b.Run(i.name, func(b *testing.B) {
			for b.Loop() {
				request, stop := p.serve(b, strings.Fields(i.flags)...)
				request("tools/list", "{}")
				b.StopTimer()
				stop()
				b.StartTimer()
			}
		})
	}
}

// BenchmarkFirstSearch includes building the catalog and the index.
func BenchmarkFirstSearch(b *testing.B) {
	p := build(b)
	for b.Loop() {
		b.StopTimer()
		request, stop := p.serve(b)
		request("tools/list", "{}")
		b.StartTimer()
		request(
			"tools/call",
			`{"name":"gitlab_find_action","arguments":{"query":"list open merge requests in a project"}}`,
		)
		b.StopTimer()
		stop()
		b.StartTimer()
	}
}

// BenchmarkActions runs each kind of work through each interface, at its usual size and at ten times that.
func BenchmarkActions(b *testing.B) {
	p, dir := build(b), b.TempDir()
	for _, work := range []struct {
		name, action, params, flags string
		size                        int
	}{
		{"issues", "issue.list", `"per_page":100`, "", 10},
		{"notes", "issue.note_list", `"issue_iid":1,"per_page":100`, "", 10},
		{"max_items", "issue.list", `"max_items":SIZE`, "--max-result-bytes 4000000", 1000},
		{"review", "merge_request.review_context", `"merge_request_iid":1`, "", 100},
		{"log", "job.trace", `"job_id":1`, "", 20},
		{"log_search", "job.trace", `"job_id":1,"search":"undefined"`, "", 20},
		{"log_diagnosis", "job.trace", `"job_id":1,"diagnose":true`, "", 20},
		{"download", "job.artifacts", `"job_id":1,"overwrite":true,"output_path":"DIR/out"`, "--allowed-dirs " + dir, 100},
		{"upload", "project.upload", `"file":"DIR/inSIZE"`, "--allowed-dirs " + dir, 100},
	} {
		for _, size := range []int{work.size, 10 * work.size} {
			params := strings.NewReplacer("SIZE", strconv.Itoa(size), "DIR", dir).
				Replace(`{"project_id":SIZE,` + work.params + `}`)
			if file := gjson.Get(
				params,
				"file",
			).Str; file != "" &&
				(os.WriteFile(file, nil, 0o600) != nil || os.Truncate(file, int64(size)<<20) != nil) {
				b.Fatal("cannot make", file)
			}
			for _, i := range interfaces {
				if i.name == "http" && strings.Contains(params, dir) {
					continue // it has no local files
				}
				b.Run(fmt.Sprintf("%s/%d/%s", work.name, size, i.name), func(b *testing.B) {
					request, stop := p.serve(b, strings.Fields(i.flags+" "+work.flags)...)
					defer stop()
					for b.Loop() {
						request("tools/call", toolCall(i.flags, work.action, params))
					}
				})
			}
			b.Run(fmt.Sprintf("%s/%d/command", work.name, size), func(b *testing.B) {
				for b.Loop() {
					if out, err := p.command(append(strings.Fields(work.flags), "call", work.action, params)...).
						CombinedOutput(); err != nil {
						b.Fatalf("%v %.400s", err, out)
					}
				}
			})
		}
	}
}

func BenchmarkResourcesAndPrompts(b *testing.B) {
	p := build(b)
	for _, work := range []struct {
		name, method, params string
		size                 int
	}{
		{"resource", "resources/read", `{"uri":"gitlab://project/%d/issues"}`, 10},
		{"prompt", "prompts/get", `{"name":"review_mr","arguments":{"project_id":"%d","merge_request_iid":"1"}}`, 100},
	} {
		for _, size := range []int{work.size, 10 * work.size} {
			for _, i := range []int{0, len(interfaces) - 1} {
				b.Run(fmt.Sprintf("%s/%d/%s", work.name, size, interfaces[i].name), func(b *testing.B) {
					request, stop := p.serve(b, strings.Fields(interfaces[i].flags)...)
					defer stop()
					for b.Loop() {
						request(work.method, fmt.Sprintf(work.params, size))
					}
				})
			}
		}
	}
}
