//go:build hosted

package hosting_test

import (
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const nginxConfig = `
daemon off; pid nginx.pid; error_log stderr crit; worker_rlimit_nofile 8192;
events { worker_connections 4096; }
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  upstream mcp { server %s max_fails=0; server %s max_fails=0; keepalive 64; }
  server {
    listen %s backlog=4096;
    location / {
      proxy_pass http://mcp;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
      proxy_set_header Host mcp.example.com;
      proxy_set_header X-Forwarded-For $remote_addr;
      proxy_buffering off;
      add_header X-Replica $upstream_addr;
    }
  }
}`

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// run starts a server and returns the function that stops it gently.
func run(t *testing.T, address string, env []string, command ...string) func() error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = env
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop := sync.OnceValue(func() error { _ = cmd.Process.Signal(syscall.SIGTERM); return cmd.Wait() })
	t.Cleanup(func() { _ = stop() })
	eventually(t, command[0]+" serves", func() bool { return send("http://"+address+"/health", "", "").status == 200 })
	return stop
}

func TestReplicasBehindNginx(t *testing.T) {
	dir, gitlab := t.TempDir(), &mock{delay: 20 * time.Millisecond}
	binary := filepath.Join(dir, "gitlab-mcp")
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/gitlab-mcp").CombinedOutput(); err != nil {
		t.Fatal(string(out))
	}
	upstream := httptest.NewServer(gitlab)
	t.Cleanup(upstream.Close)
	replica := func(address string) func() error {
		return run(
			t,
			address,
			[]string{"GITLAB_URL=" + upstream.URL, "GITLAB_MCP_STATE_KEY=the same key on both replicas of this test"},
			binary,
			"--http",
			"--http-addr",
			address,
			"--public-url",
			"http://mcp.example.com",
		)
	}
	one, two, front := freeAddress(t), freeAddress(t), freeAddress(t)
	stop := replica(one)
	replica(two)
	if err := os.WriteFile(
		filepath.Join(dir, "nginx.conf"),
		fmt.Appendf(nil, nginxConfig, one, two, front),
		0o600,
	); err != nil {
		t.Fatal(err)
	}
	run(t, front, nil, "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	address := "http://" + front + "/mcp"

	t.Run("each of 1,000 credentials gets its own data", func(t *testing.T) { crowd(t, address, 1000) })

	t.Run("a confirmation finishes on the other replica", func(t *testing.T) {
		asked := deleteAsking(address, "user-1", "").is(t, 200, "input_required")
		done := deleteAsking(address, "user-1", asked.get("result.requestState")).is(t, 200, `"resultType":"complete"`)
		if _, deleted := gitlab.writes.Load(
			"/projects/42/repository/branches/old",
		); !deleted ||
			asked.header.Get("X-Replica") == done.header.Get("X-Replica") {
			t.Errorf(
				"asked on %s, finished on %s, deleted: %t",
				asked.header.Get("X-Replica"),
				done.header.Get("X-Replica"),
				deleted,
			)
		}
	})

	t.Run("a restart under load loses no accepted call", func(*testing.T) {
		var calls, refused atomic.Int64
		var over atomic.Bool
		var load sync.WaitGroup
		defer load.Wait()
		defer over.Store(true)
		for user := range 32 {
			load.Go(func() {
				for !over.Load() {
					branch := fmt.Sprint("b", calls.Add(1))
					a := send(
						address,
						fmt.Sprint("user-", user+1),
						toolCall(
							`{"action":"branch.delete","confirm":true,"params":{"project_id":"42","branch_name":"`+branch+`"}}`,
							"",
						),
					)
					count, sent := gitlab.writes.Load("/projects/42/repository/branches/" + branch)
					if a.status == 502 && !sent { // the kernel had queued the connection when the listener closed
						refused.Add(1)
					} else if a.status != 200 || a.get("result.isError") != "" || !sent || count.(*atomic.Int64).Load() != 1 {
						t.Errorf("%s, sent to GitLab %t: %d %.200s", branch, sent, a.status, a.body)
					}
				}
			})
		}
		eventually(t, "the load has begun", func() bool { return calls.Load() > 500 })
		if err := stop(); err != nil {
			t.Errorf("the replica exited with %v", err)
		}
		replica(one)
		restarted := calls.Load()
		eventually(t, "the load has gone on", func() bool { return calls.Load() > restarted+500 })
		if t.Logf("%d calls, %d never accepted", calls.Load(), refused.Load()); refused.Load() > 32 {
			t.Error("the proxy did not turn to the other replica")
		}
	})
}
