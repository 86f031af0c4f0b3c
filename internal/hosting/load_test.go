//go:build hosted

package hosting_test

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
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

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver/authtest"
)

var (
	peersFile   = flag.String("peers", "", "JSON file with a list of other servers: name, command and call")
	credentials = flag.String("credentials", "1,1000,10000", "how many credentials each round uses")
	duration    = flag.Duration("duration", 5*time.Second, "of each round")
	connections = flag.Int("connections", 32, "calls at once")
)

// Opening sessions stops at these bounds, and the round goes on with the credentials that got in.
const (
	openingTime = time.Minute
	openingMiB  = 4000
)

// A contender is any MCP server that takes a token with each request.
type contender struct {
	Name    string
	Command string          // for a shell; serves MCP at 127.0.0.1:$PORT/mcp, for the GitLab at $URL
	Call    json.RawMessage // params of the tools/call that gets issue 2 of project 42

	signsIn bool // its users go through OAuth, and bring sealed tokens
}

func contenders(t testing.TB) []contender {
	command := "env GITLAB_URL=$URL " + build(t) + " --http --http-addr 127.0.0.1:$PORT"
	call := json.RawMessage(`{"name":"gitlab_execute_action",` +
		`"arguments":{"action":"issue.get","params":{"project_id":"42","issue_iid":2}}}`)
	all := []contender{
		{Name: "gitlab-mcp, sealed tokens", Command: command, Call: call, signsIn: true},
		{Name: "gitlab-mcp, access tokens", Command: command, Call: call},
	}
	if *peersFile == "" {
		return all
	}
	var peers []contender
	text, err := os.ReadFile(*peersFile)
	if err == nil {
		err = json.Unmarshal(text, &peers)
	}
	if err != nil {
		t.Fatal(err)
	}
	return append(all, peers...)
}

// BenchmarkLoad prints a table of this server beside its peers. Each round starts one of them anew.
func BenchmarkLoad(b *testing.B) {
	all := contenders(b)
	fmt.Println("| Server | Credentials | Got in | Calls/s | p50 ms | p99 ms | CPU µs/call | Failed | Peak MiB |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|")
	for count := range strings.SplitSeq(*credentials, ",") {
		n, _ := strconv.Atoi(count)
		for _, c := range all {
			measure(b, c, n)
		}
	}
}

// A round is one server under load.
type round struct {
	contender
	address string
	process *os.Process

	next, failed atomic.Int64
	firstFailure atomic.Pointer[string]

	mu    sync.Mutex
	users []loadUser
	times []time.Duration
}

type loadUser struct {
	headers string
	own     []byte // what only this user's answers hold
}

func measure(b *testing.B, c contender, n int) {
	r := &round{contender: c, address: freeAddress(b)}
	stop := r.start(b)
	defer stop()
	tokens := r.tokens(b, n)
	r.together(openingTime, func(c *connection) bool {
		i := int(r.next.Add(1))
		if i > n || r.peakMiB() > openingMiB {
			return false
		}
		r.openSession(c, i, tokens[i-1])
		return true
	})
	if len(r.users) == 0 {
		b.Fatalf("%s let nobody in: %s", c.Name, *r.firstFailure.Load())
	}
	r.together(time.Second, r.call) // warms up
	r.times = nil
	began := time.Now()
	cpuBefore := r.cpu()
	r.together(*duration, r.call)
	r.report(n, time.Since(began), r.cpu()-cpuBefore)
}

func (r *round) start(b *testing.B) (stop func()) {
	gitlab := &mock{}
	gitlab.oauth.RedirectURI = "http://" + r.address + "/oauth/callback"
	upstream := httptest.NewServer(gitlab)
	_, port, _ := net.SplitHostPort(r.address)
	cmd := exec.Command("sh", "-c", "exec "+r.Command)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.TempDir(), "URL=" + upstream.URL, "PORT=" + port}
	if r.signsIn {
		cmd.Env = append(cmd.Env, signInEnv("http://"+r.address)...)
	}
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	r.process = cmd.Process
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		upstream.Close()
	})
	b.Cleanup(stop)
	eventually(b, r.Name+" listens", func() bool { return send("http://"+r.address+"/health", "", "").status != 0 })
	return stop
}

// tokens returns those of the users 1 to n.
func (r *round) tokens(b *testing.B, n int) []string {
	tokens := make([]string, n)
	for i := range tokens {
		tokens[i] = fmt.Sprint("glpat-0123456789abcdef-user-", i+1)
		if r.signsIn {
			user := authtest.NewClient(b, "http://"+r.address, nil)
			user.User = strconv.Itoa(i + 1)
			tokens[i] = user.SignIn(nil).Get("access_token")
		}
	}
	return tokens
}

func (r *round) openSession(c *connection, user int, token string) {
	// Each user has an address of their own, as behind a proxy.
	headers := fmt.Sprintf("Authorization: Bearer %s\r\nX-Forwarded-For: 10.0.%d.%d\r\n", token, user/256, user%256)
	header, reply := c.post(headers, initialize)
	if !bytes.Contains(reply, []byte("protocolVersion")) {
		r.firstFailure.CompareAndSwap(nil, new(string(reply)))
		return
	}
	headers += "Mcp-Protocol-Version: 2025-11-25\r\n"
	session := header.Get("Mcp-Session-Id")
	if session != "" {
		headers += "Mcp-Session-Id: " + session + "\r\n"
	}
	c.post(headers, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.users = append(r.users, loadUser{headers, fmt.Appendf(nil, "Issue of owner%d.", user)})
}

func (r *round) call(c *connection) bool {
	id := r.next.Add(1)
	u := r.users[int(id)%len(r.users)]
	began := time.Now()
	_, reply := c.post(u.headers,
		fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`, id, r.Call))
	elapsed := time.Since(began)
	if !bytes.Contains(reply, u.own) {
		r.failed.Add(1)
		r.firstFailure.CompareAndSwap(nil, new(string(reply)))
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.times = append(r.times, elapsed)
	return true
}

func (r *round) report(n int, elapsed, cpu time.Duration) {
	slices.Sort(r.times)
	millis := func(percentile int) float64 {
		if len(r.times) == 0 {
			return 0
		}
		return r.times[len(r.times)*percentile/100].Seconds() * 1000
	}
	failures := strconv.FormatInt(r.failed.Load(), 10)
	first := *cmp.Or(r.firstFailure.Load(), new(""))
	if first != "" {
		failures += fmt.Sprintf(", the first %.100q", first)
	}
	rate := float64(len(r.times)) / elapsed.Seconds()
	cpuEach := cpu.Microseconds() / int64(max(len(r.times), 1))
	fmt.Printf("| %s | %d | %d | %.0f | %.1f | %.1f | %d | %s | %d |\n",
		r.Name, n, len(r.users), rate, millis(50), millis(99), cpuEach, failures, r.peakMiB())
}

// together repeats a step on each connection, until it returns false or the time is up.
func (r *round) together(limit time.Duration, step func(*connection) bool) {
	var all sync.WaitGroup
	deadline := time.Now().Add(limit)
	for range *connections {
		all.Go(func() {
			c := &connection{address: r.address}
			defer c.close()
			for more := true; more && time.Now().Before(deadline); {
				more = step(c)
			}
		})
	}
	all.Wait()
}

// cpu returns the processor time that the server has used, from the fields that proc(5) calls utime and stime.
func (r *round) cpu() time.Duration {
	const (
		tick  = 10 * time.Millisecond
		utime = 11 // counted from the field after the program's name
	)
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.process.Pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	user, _ := strconv.Atoi(fields[utime])
	system, _ := strconv.Atoi(fields[utime+1])
	return time.Duration(user+system) * tick
}

func (r *round) peakMiB() int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kib int
	_, _ = fmt.Sscan(peak, &kib)
	return kib / 1024
}

// connection is the least HTTP client that will do, since it shares the cores with the server.
type connection struct {
	address string
	conn    net.Conn
	in      *bufio.Reader
}

const requestLayout = "POST /mcp HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\n" +
	"Accept: application/json, text/event-stream\r\n%sContent-Length: %d\r\n\r\n%s"

func (c *connection) post(headers, body string) (http.Header, []byte) {
	if c.conn == nil {
		conn, err := net.Dial("tcp", c.address)
		if err != nil {
			return nil, []byte(err.Error())
		}
		c.conn = conn
		c.in = bufio.NewReader(conn)
	}
	_ = c.conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprintf(c.conn, requestLayout, c.address, headers, len(body), body)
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
