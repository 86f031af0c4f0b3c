package cli_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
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
			out, replies := in, requests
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
				{`"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`, "serverInfo"},
				{`"tools/list"`, "gitlab_wiki_list"}, // more than a socket holds
				{`"tools/call","params":{"name":"gitlab_project_get","arguments":{"project_id":42}}`, "my-group/my-project"},
			} {
				fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":1,"method":%s}`+"\n", step.request)
				time.Sleep(100 * time.Millisecond) // the server finds its input empty and its output full
				if reply, err := lines.ReadString('\n'); err != nil || !strings.Contains(reply, step.want) {
					t.Fatalf("%s: %v, %.200s", step.request, err, reply)
				}
			}
		})
	}
}
