package cli_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
)

// A busyServer is the program on stdio, in the middle of one call.
type busyServer struct {
	*exec.Cmd
	requests io.Closer
	replies  io.ReadCloser
}

// startBusy makes the call in a server that works in home, and returns once GitLab has signalled on reached.
func startBusy(t *testing.T, home, url, call string, reached <-chan bool, env ...string) busyServer {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "gitlab-mcp", "--gitlab-url", url, "--allowed-dirs", home)
	cmd.Dir = home
	cmd.Env = append([]string{"HOME=" + home}, env...)
	requests, _ := cmd.StdinPipe()
	replies, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}`)
	params := `{"name":"gitlab_execute_action","arguments":` + call + `}`
	fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":`+params+`}`)
	select {
	case <-reached:
	case <-ctx.Done():
		written, _ := io.ReadAll(replies)
		t.Fatalf("the call did not get that far: %s", written)
	}
	return busyServer{cmd, requests, replies}
}

// terminate sends SIGTERM and returns the text of the call's reply.
func (s busyServer) terminate(t *testing.T) string {
	_ = s.Process.Signal(unix.SIGTERM)
	written, _ := io.ReadAll(s.replies)
	if err := s.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
	return gjson.GetBytes(written, "..#(id==2).result.content.0.text").Str
}

func TestALoginSurvivesAnyEndDuringItsRefresh(t *testing.T) {
	const pause = 50 * time.Millisecond
	signals := func(signals ...os.Signal) func(busyServer) {
		return func(s busyServer) {
			for _, signal := range signals {
				_ = s.Process.Signal(signal)
				time.Sleep(pause)
			}
		}
	}
	for name, end := range map[string]func(busyServer){
		"SIGTERM twice": signals(unix.SIGTERM, unix.SIGTERM),
		"SIGINT thrice": signals(unix.SIGINT, unix.SIGINT, unix.SIGINT),
		"SIGHUP":        signals(unix.SIGHUP, unix.SIGTERM),
		"closed pipes": func(s busyServer) {
			s.replies.Close()
			s.requests.Close()
			time.Sleep(4 * pause)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			refreshing := make(chan bool, 1)
			ended := make(chan bool)
			gitlab := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				if r.URL.Path == "/oauth/token" {
					refreshing <- true
					<-ended
				}
				fmt.Fprint(w, `{"access_token":"new-access","refresh_token":"new-refresh","expires_in":7200}`)
			}))
			defer gitlab.Close()
			home := t.TempDir()
			store := filepath.Join(home, ".config", "gitlab-mcp", "credentials.json")
			const login = `{"token":"old","refresh_token":"old","client_id":"app","expiry":"2020-01-01T00:00:00Z"}`
			_ = os.MkdirAll(filepath.Dir(store), 0o700)
			_ = os.WriteFile(store, fmt.Appendf(nil, `{"version":1,"instances":{%q:%s}}`, gitlab.URL, login), 0o600)

			server := startBusy(t, home, gitlab.URL, `{"action":"user.current"}`, refreshing)
			end(server)
			close(ended)
			_ = server.Wait()
			stored, _ := os.ReadFile(store)
			if !strings.Contains(string(stored), "new-refresh") {
				t.Errorf("the store holds %s", stored)
			}
		})
	}
}

func TestAnEndDuringADownloadLeavesNoFile(t *testing.T) {
	home := t.TempDir()
	halfway := make(chan bool, 1)
	gitlab := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/artifacts") {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(make([]byte, 64<<10))
		for r.Context().Err() == nil {
			begun, _ := os.ReadDir(filepath.Join(home, "out"))
			if len(begun) > 0 && len(halfway) == 0 {
				halfway <- true
			}
			time.Sleep(10 * time.Millisecond)
		}
	}))
	defer gitlab.Close()
	const call = `{"action":"job.artifacts","params":{"project_id":1,"job_id":2,"output_path":"out/a.zip"}}`
	reply := startBusy(t, home, gitlab.URL, call, halfway, "GITLAB_TOKEN=glpat-api").terminate(t)
	left, _ := os.ReadDir(home)
	if len(left) > 0 || !strings.Contains(reply, "not written") {
		t.Errorf("%v is left, and the reply is %q", left, reply)
	}
}

func TestAnEndAmidWritesSaysWhatWasDone(t *testing.T) {
	for _, test := range []struct {
		action, params string
		wanted         []string
	}{
		{"issue.bulk_update", `"issue_iids":[1,2,3],"add_labels":["bug"]`, []string{"updated", "unknown"}},
		{"mr_review.submit", `"iid":1,"summary":"Fine","approve":true`, []string{"summary", "may have happened"}},
	} {
		call := fmt.Sprintf(`{"action":%q,"params":{"project_id":42,%s}}`, test.action, test.params)
		sample := demo.New()
		stuck := make(chan bool, 8)
		var writes atomic.Int32
		gitlab := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet || r.URL.Path == "/api/graphql" || writes.Add(1) == 1 {
				sample.ServeHTTP(w, r)
				return
			}
			_, _ = io.Copy(io.Discard, r.Body)
			stuck <- true
			<-r.Context().Done()
		}))
		reply := startBusy(t, t.TempDir(), gitlab.URL, call, stuck, "GITLAB_TOKEN="+demo.Token).terminate(t)
		for _, word := range test.wanted {
			if !strings.Contains(strings.ToLower(reply), word) {
				t.Errorf("%q is not in the reply: %s", word, reply)
			}
		}
		gitlab.Close()
	}
}
