//go:build hosted

package hosting_test

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	server = flag.String(
		"server",
		"",
		"shell command that serves MCP at 127.0.0.1:$PORT/mcp, for the GitLab at $URL",
	)
	call = flag.String(
		"call",
		`{"name":"gitlab_execute_action","arguments":{"action":"issue.get","params":{"project_id":"42","issue_iid":2}}}`,
		"params of the tools/call that gets issue 2 of project 42",
	)
	credentials = flag.String("credentials", "1,1000,10000", "how many credentials each round uses")
	duration    = flag.Duration("duration", 5*time.Second, "of each round")
	connections = flag.Int("connections", 32, "calls at once")
)

// Signing in stops at these bounds, and the round goes on with the credentials that got in.
const signInTime, signInMiB = time.Minute, 4000

// TestLoad measures any MCP server that takes a token with each request. Each round starts it anew.
func TestLoad(t *testing.T) {
	if *server == "" {
		t.Skip("needs -server")
	}
	fmt.Println(
		"| Credentials | Signed in | Calls/s | p50 ms | p99 ms | Failed | Peak RSS MiB |\n|---|---|---|---|---|---|---|",
	)
	for count := range strings.SplitSeq(*credentials, ",") {
		n, _ := strconv.Atoi(count)
		t.Run(count, func(t *testing.T) { round(t, n) })
	}
}

func round(t *testing.T, n int) {
	gitlab := httptest.NewServer(&mock{})
	t.Cleanup(gitlab.Close)
	address := freeAddress(t)
	cmd := exec.Command("sh", "-c", "exec "+*server)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + t.TempDir(),
		"URL=" + gitlab.URL,
		"PORT=" + strings.Split(address, ":")[1],
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	eventually(t, "the server listens", func() bool { return send("http://"+address+"/health", "", "").status != 0 })

	var (
		mu           sync.Mutex
		users        []signedIn
		times        []time.Duration
		next, failed atomic.Int64
		complain     sync.Once
	)
	fail := func(what string, reply []byte) {
		complain.Do(func() { fmt.Printf("first failure, %s: %.300s\n", what, reply) })
	}
	together(address, signInTime, func(c *connection) bool {
		i := int(next.Add(1))
		if i > n || peakMiB(cmd) > signInMiB {
			return false
		}
		// Each user has an address of their own, as behind a proxy.
		u := signedIn{
			fmt.Sprintf(
				"Authorization: Bearer glpat-0123456789abcdef-user-%d\r\nX-Forwarded-For: 10.0.%d.%d\r\n",
				i,
				i>>8,
				i&255,
			),
			fmt.Appendf(nil, "Issue of owner%d.", i),
		}
		header, reply := c.post(u.headers, initialize)
		if !bytes.Contains(reply, []byte("protocolVersion")) {
			fail("signing in", reply)
			return true
		}
		if u.headers += "Mcp-Protocol-Version: 2025-11-25\r\n"; header.Get("Mcp-Session-Id") != "" {
			u.headers += "Mcp-Session-Id: " + header.Get("Mcp-Session-Id") + "\r\n"
		}
		c.post(u.headers, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		mu.Lock()
		defer mu.Unlock()
		users = append(users, u)
		return true
	})
	if len(users) == 0 {
		t.Fatal("nobody could sign in")
	}
	oneCall := func(c *connection) bool {
		id, began := next.Add(1), time.Now()
		u := users[int(id)%len(users)]
		if _, reply := c.post(
			u.headers,
			fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`, id, *call),
		); !bytes.Contains(
			reply,
			u.own,
		) {
			failed.Add(1)
			fail("calling", reply)
			return true
		}
		elapsed := time.Since(began)
		mu.Lock()
		defer mu.Unlock()
		times = append(times, elapsed)
		return true
	}
	together(address, time.Second, oneCall) // warms up
	times = nil
	began := time.Now()
	together(address, *duration, oneCall)
	if slices.Sort(times); len(times) == 0 {
		t.Fatal("no call succeeded")
	}
	millis := func(percent int) float64 { return times[len(times)*percent/100].Seconds() * 1000 }
	fmt.Printf(
		"| %d | %d | %.0f | %.1f | %.1f | %d | %d |\n",
		n,
		len(users),
		float64(len(times))/time.Since(began).Seconds(),
		millis(50),
		millis(99),
		failed.Load(),
		peakMiB(cmd),
	)
}

type signedIn struct {
	headers string
	own     []byte // what only this user's answers hold
}

func together(address string, most time.Duration, step func(*connection) bool) {
	var all sync.WaitGroup
	deadline := time.Now().Add(most)
	for range *connections {
		all.Go(func() {
			c := &connection{address: address}
			defer c.close()
			for more := true; more && time.Now().Before(deadline); {
				more = step(c)
			}
		})
	}
	all.Wait()
}

// connection is the least HTTP client that will do, since it shares the cores with the server.
type connection struct {
	address string
	conn    net.Conn
	in      *bufio.Reader
}

func (c *connection) post(headers, body string) (http.Header, []byte) {
	if c.conn == nil {
		conn, err := net.Dial("tcp", c.address)
		if err != nil {
			return nil, []byte(err.Error())
		}
		c.conn, c.in = conn, bufio.NewReader(conn)
	}
	_ = c.conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprintf(
		c.conn,
		"POST /mcp HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\n%sContent-Length: %d\r\n\r\n%s",
		c.address,
		headers,
		len(body),
		body,
	)
	response, err := http.ReadResponse(c.in, nil)
	if err != nil {
		c.close()
		return nil, []byte(err.Error())
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.Close {
		c.close()
	}
	return response.Header, reply
}

func (c *connection) close() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

func peakMiB(cmd *exec.Cmd) (mib int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(peak, &mib)
	return mib / 1024
}
