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
	"slices"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// A program is the built binary, talking to a sizedGitLab.
type program struct {
	path string
	env  []string
}

func build(b *testing.B) program {
	gitlab := httptest.NewServer(sizedGitLab())
	b.Cleanup(gitlab.Close)
	dir := b.TempDir()
	p := program{
		path: filepath.Join(dir, "gitlab-mcp"),
		env: []string{
			"HOME=" + dir,
			"GITLAB_URL=" + gitlab.URL,
			"GITLAB_TOKEN=" + gitlabtest.Token,
			"GITLAB_MCP_TIER=free",
		},
	}
	compile := exec.Command("go", "build", "-o", p.path)
	compile.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := compile.CombinedOutput()
	if err != nil {
		b.Fatal(err, string(output))
	}
	return p
}

func (p program) command(flags ...string) *exec.Cmd {
	cmd := exec.Command(p.path, flags...)
	cmd.Env = p.env
	return cmd
}

// A server is a running program, spoken to in plain JSON-RPC so that no client's cost is measured.
type server struct {
	b        *testing.B
	cmd      *exec.Cmd
	exchange func(message string) ([]byte, error)
}

func (p program) serve(b *testing.B, flags ...string) server {
	s := server{b: b, cmd: p.command(flags...)}
	stdin, _ := s.cmd.StdinPipe()
	stdout, _ := s.cmd.StdoutPipe()
	stderr, _ := s.cmd.StderrPipe()
	if err := s.cmd.Start(); err != nil {
		b.Fatal(err)
	}
	replies := bufio.NewReaderSize(stdout, 64<<10)
	s.exchange = func(message string) ([]byte, error) {
		_, _ = io.WriteString(stdin, message+"\n")
		return replies.ReadBytes('\n')
	}
	if slices.Contains(flags, "--http") {
		address := listeningAddress(stderr)
		s.exchange = func(message string) ([]byte, error) { return post(address, message) }
	}
	const client = `{"name":"benchmark","version":"1"}`
	s.request("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":`+client+`}`)
	return s
}

func listeningAddress(log io.Reader) string {
	lines := bufio.NewScanner(log)
	address := ""
	for address == "" && lines.Scan() {
		address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text())
	}
	return address
}

// request returns the reply, and fails the benchmark on an error.
func (s server) request(method, params string) []byte {
	reply, err := s.exchange(`{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + `}`)
	const envelope = 40 // bytes before the result
	isResult := bytes.Contains(reply[:min(len(reply), envelope)], []byte(`"result"`))
	if err != nil || !isResult || bytes.Contains(reply, []byte(`"isError":true`)) {
		s.b.Fatalf("%v %.400s", err, reply)
	}
	return reply
}

// stop ends the program and reports its peak memory.
func (s server) stop() {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, _ = fmt.Sscan(peak, &kib)
	s.b.ReportMetric(kib/1024, "peak-MiB")
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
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
