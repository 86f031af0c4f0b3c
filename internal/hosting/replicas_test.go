//go:build hosted

package hosting_test

import (
	"fmt"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver/authtest"
)

// nginx runs as one process and changes no user, which a user namespace would not allow.
const nginxConfig = `
daemon off; master_process off; user root; pid nginx.pid; error_log stderr crit; worker_rlimit_nofile 8192;
events { worker_connections 4096; }
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  upstream mcp { server %s max_fails=0; server %s max_fails=0; keepalive 64; }
  server {
    listen %s;
    location / {
      proxy_pass http://mcp;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
      proxy_set_header Host $http_host;
      proxy_set_header X-Forwarded-For $remote_addr;
      proxy_buffering off;
      proxy_buffer_size 8k;
      add_header X-Replica $upstream_addr always;
    }
  }
}`

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func build(t testing.TB) string {
	binary := filepath.Join(t.TempDir(), "gitlab-mcp")
	out, err := exec.Command("go", "build", "-o", binary, "../../cmd/gitlab-mcp").CombinedOutput()
	if err != nil {
		t.Fatal(string(out))
	}
	return binary
}

// run starts a server and returns the function that stops it gently.
func run(t *testing.T, address string, env []string, command ...string) func(os.Signal) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = env
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	wait := sync.OnceValue(cmd.Wait)
	stop := func(signal os.Signal) error {
		_ = cmd.Process.Signal(signal)
		return wait()
	}
	t.Cleanup(func() { _ = stop(syscall.SIGTERM) })
	eventually(t, command[0]+" serves", func() bool { return send("http://"+address+"/health", "", "").status != 0 })
	return stop
}

// A cluster is two replicas of the program that sign users in, behind nginx.
type cluster struct {
	root   string // nginx's address
	gitlab *mock
	stop   func(os.Signal) error // ends the first replica
	start  func()                // starts it again
}

// startCluster serves https if it is given a file with a certificate and its key.
func startCluster(t *testing.T, certificateFile string) *cluster {
	dir := t.TempDir()
	binary := build(t)
	front := freeAddress(t)
	c := &cluster{root: "http://" + front, gitlab: &mock{delay: 20 * time.Millisecond}}
	listen := front + " backlog=4096"
	if certificateFile != "" {
		c.root = "https://" + front
		listen += fmt.Sprintf(" ssl; ssl_certificate %s; ssl_certificate_key %[1]s", certificateFile)
	}
	c.gitlab.oauth.RedirectURI = c.root + "/oauth/callback"
	upstream := httptest.NewServer(c.gitlab)
	t.Cleanup(upstream.Close)
	env := append(signInEnv(c.root), "GITLAB_URL="+upstream.URL)

	one := freeAddress(t)
	c.start = func() { c.stop = run(t, one, env, binary, "--http", "--http-addr", one) }
	c.start()
	two := freeAddress(t)
	run(t, two, env, binary, "--http", "--http-addr", two)
	err := os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, one, two, listen), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	run(t, front, nil, "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	return c
}

func signInEnv(publicURL string) []string {
	return []string{
		"GITLAB_MCP_PUBLIC_URL=" + publicURL,
		"GITLAB_MCP_STATE_KEY=" + authtest.Key,
		"GITLAB_MCP_OAUTH_CLIENT_ID=" + authtest.ApplicationID,
		"GITLAB_MCP_OAUTH_CLIENT_SECRET=" + authtest.ApplicationSecret,
	}
}

func TestReplicasBehindNginx(t *testing.T) {
	c := startCluster(t, "")
	t.Run("each step of signing in is on another replica", c.signInAcrossReplicas)
	t.Run("each of 1,000 credentials gets its own data", func(t *testing.T) { crowd(t, c.root+"/mcp", 1000) })
	t.Run("a confirmation finishes on the other replica", c.confirmAcrossReplicas)
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		t.Run("a restart under load loses no accepted call: "+signal.String(), func(*testing.T) {
			c.restartUnderLoad(t, signal) // the new replica must outlive the subtest
		})
	}
}

func (c *cluster) signInAcrossReplicas(t *testing.T) {
	user := authtest.NewClient(t, c.root, nil)
	first := user.SignIn(url.Values{"state": {strings.Repeat("s", 2048)}})
	second := user.Refresh(first.Get("refresh_token"), nil)
	call := send(c.root+"/mcp", second.Get("access_token"), getIssue(2)).is(t, 200, "owner1")
	user.Answers = append(user.Answers, authtest.Answer{Header: call.header})
	user.Revoke(second.Get("refresh_token"))
	send(c.root+"/mcp", second.Get("access_token"), getIssue(2)).is(t, 401, "invalid_token")

	var replicas []string
	for _, step := range user.Answers {
		replica := step.Header.Get("X-Replica")
		if replica != "" {
			replicas = append(replicas, replica)
		}
	}
	const steps = 8 // register, authorize, consent, callback, token, refresh, call, revoke
	if len(slices.Compact(slices.Clone(replicas))) != steps {
		t.Errorf("the steps were served by %v", replicas)
	}
}

func (c *cluster) confirmAcrossReplicas(t *testing.T) {
	asked := deleteAsking(c.root+"/mcp", "user-1", "").is(t, 200, "input_required")
	done := deleteAsking(c.root+"/mcp", "user-1", asked.get("result.requestState")).is(t, 200, `"complete"`)
	if asked.header.Get("X-Replica") == done.header.Get("X-Replica") {
		t.Error("both were served by one replica")
	}
	if c.deletions("old") != 1 {
		t.Error("the branch was not deleted once")
	}
}

func (c *cluster) deletions(branch string) int64 {
	count, sent := c.gitlab.writes.Load("/projects/42/repository/branches/" + branch)
	if !sent {
		return 0
	}
	return count.(*atomic.Int64).Load()
}

func (c *cluster) restartUnderLoad(t *testing.T, signal os.Signal) {
	const users = 32
	var calls, refused atomic.Int64
	var over atomic.Bool
	var load sync.WaitGroup
	defer load.Wait()
	defer over.Store(true)
	deleteOne := func(token string) {
		branch := fmt.Sprint(signal, calls.Add(1))
		a := send(c.root+"/mcp", token, toolCall("branch.delete", `"confirm":true,"branch_name":"`+branch+`"`, ""))
		switch deletions := c.deletions(branch); {
		case a.status == 502 && deletions == 0: // the kernel had queued the connection when the listener closed
			refused.Add(1)
		case a.status != 200 || a.get("result.isError") != "" || deletions != 1:
			t.Errorf("%s, deleted %d times: %d %.200s", branch, deletions, a.status, a.body)
		}
	}
	for user := range users {
		load.Go(func() {
			for !over.Load() {
				deleteOne(fmt.Sprint("user-", user+1))
			}
		})
	}
	eventually(t, "the load has begun", func() bool { return calls.Load() > 500 })
	if err := c.stop(signal); err != nil {
		t.Errorf("the replica exited with %v", err)
	}
	c.start()
	restarted := calls.Load()
	eventually(t, "the load has gone on", func() bool { return calls.Load() > restarted+500 })
	t.Logf("%d calls, %d never accepted", calls.Load(), refused.Load())
	if refused.Load() > users {
		t.Error("the proxy did not turn to the other replica")
	}
}

// TestRealClientsSignIn is run by .ci/hosting-sign-in, which installs the clients and takes the network away.
func TestRealClientsSignIn(t *testing.T) {
	script := os.Getenv("SIGN_IN_SCRIPT")
	if script == "" {
		t.Skip("run .ci/hosting-sign-in")
	}
	_, certificateFile := certificate(t)
	plain := startCluster(t, "")
	secure := startCluster(t, certificateFile)
	for name, c := range map[string]*cluster{"page": secure, "codex": plain, "opencode": plain} {
		t.Run(name, func(t *testing.T) {
			out, err := exec.Command("node", script, name, c.root).CombinedOutput()
			if err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
