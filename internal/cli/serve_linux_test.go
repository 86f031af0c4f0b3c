package cli_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	ossignal "os/signal"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// Clients connect by pipes or sockets, and a listener such as inetd by one socket for both ways.
func TestEveryKindOfStdio(t *testing.T) {
	pair := func(t *testing.T, kind string) (servers, clients *os.File) {
		var fds [2]int
		var err error
		if strings.Contains(kind, "pipe") {
			err = unix.Pipe2(fds[:], unix.O_CLOEXEC)
		} else {
			fds, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		}
		if err != nil {
			t.Fatal(err)
		}
		servers, clients = os.NewFile(uintptr(fds[0]), kind), os.NewFile(uintptr(fds[1]), kind)
		t.Cleanup(func() { servers.Close(); clients.Close() })
		if err := unix.SetNonblock(fds[0], strings.HasPrefix(kind, "non-blocking")); err != nil {
			t.Fatal(err)
		}
		return servers, clients
	}
	for _, kind := range []string{"pipe", "non-blocking pipe", "socket", "shared socket"} {
		t.Run(kind, func(t *testing.T) {
			in, requests := pair(t, kind)
			out := in
			replies := requests
			if kind != "shared socket" {
				out, replies = pair(t, "socket")
			}
			server := exec.CommandContext(t.Context(), "gitlab-mcp", "--demo", "--tool-surface", "individual")
			server.Stdin, server.Stdout = in, out
			if err := server.Start(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = server.Wait() })
			in.Close()
			out.Close()
			lines := bufio.NewReader(replies)
			for _, step := range []struct{ request, want string }{
				{`"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{}}`, "serverInfo"},
				{`"tools/list"`, "gitlab_wiki_list"}, // more than a socket holds
				{`"tools/call","params":{"name":"gitlab_project_get","arguments":{"project_id":42}}`, "my-project"},
			} {
				fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":1,"method":%s}`+"\n", step.request)
				time.Sleep(100 * time.Millisecond) // the server finds its input empty and its output full
				reply, err := lines.ReadString('\n')
				if err != nil || !strings.Contains(reply, step.want) {
					t.Fatalf("%s: %v, %.200s", step.request, err, reply)
				}
			}
		})
	}
}

// However the server is told to end, a call in flight is cancelled, and answered if anyone can still read.
func TestAnOrderlyEnd(t *testing.T) {
	for name, signal := range map[string]os.Signal{
		"SIGTERM": unix.SIGTERM, "SIGINT": unix.SIGINT, "SIGHUP": unix.SIGHUP, "closed output": nil,
	} {
		t.Run(name, func(t *testing.T) {
			if signal != nil && ossignal.Ignored(signal) {
				t.Skip("the test inherited this signal as ignored, and so would the server")
			}
			started := make(chan bool, 1)
			gitlab := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !strings.Contains(r.URL.Path, "/issues/") {
					http.NotFound(w, r)
					return
				}
				started <- true
				<-r.Context().Done()
			}))
			defer gitlab.Close()
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			server := exec.CommandContext(ctx, "gitlab-mcp", "--gitlab-url", gitlab.URL)
			server.Env = []string{"GITLAB_TOKEN=glpat-api", "HOME=" + t.TempDir()}
			requests, _ := server.StdinPipe()
			replies, _ := server.StdoutPipe()
			if err := server.Start(); err != nil {
				t.Fatal(err)
			}
			fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}`)
			fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{`+
				`"name":"gitlab_read_action","arguments":{"action":"issue.get","project_id":1,"issue_iid":1}}}`)
			select {
			case <-started:
			case <-ctx.Done():
				t.Fatal("the call did not reach GitLab")
			}

			if signal == nil {
				replies.Close()
			} else {
				_ = server.Process.Signal(signal)
				written, _ := io.ReadAll(replies)
				if !strings.Contains(string(written), `"id":2,"result"`) {
					t.Errorf("the call has no reply in %s", written)
				}
			}
			if err := server.Wait(); err != nil {
				t.Errorf("the server ended with %v", err)
			}
		})
	}
}
