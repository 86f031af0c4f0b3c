package mcpserver_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const (
	hello = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{"elicitation":{}},"clientInfo":{"name":"test","version":"1"}}}`
	getIssue = `{"name":"gitlab_execute_action",` +
		`"arguments":{"action":"issue.get","params":{"project_id":"42","issue_iid":2}}}`
	modernMeta = `"_meta":{"` + mcp.MetaKeyProtocolVersion + `":"` + modern + `",` +
		`"` + mcp.MetaKeyClientCapabilities + `":{"elicitation":{}}}`
)

// wire is a client that writes its own lines.
type wire struct {
	t     testing.TB
	in    *bufio.Reader
	out   io.WriteCloser
	hello gjson.Result
}

func (s setup) wire(t testing.TB) *wire {
	reader, writer := s.serve(t)
	w := &wire{t: t, in: bufio.NewReader(reader), out: writer}
	w.send(hello)
	w.hello = w.receive()
	return w
}

func (w *wire) send(line string) { fmt.Fprintln(w.out, line) }

func (w *wire) receive() gjson.Result {
	w.t.Helper()
	line, err := w.in.ReadString('\n')
	if err != nil || !gjson.Valid(line) {
		w.t.Fatalf("read %.200q: %v", line, err)
	}
	return gjson.Parse(line)
}

func message(id any, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":%q,"params":%s}`, id, method,
		strings.ReplaceAll(params, "\n", ""))
}

func (w *wire) request(method, params string) gjson.Result {
	w.t.Helper()
	w.send(message(1, method, params))
	return w.receive()
}

// pipe feeds the server all its input at once, as a shell would, and returns its messages.
func pipe(t testing.TB, s setup, lines ...string) gjson.Result {
	server, session := s.server(t)
	var out strings.Builder
	err := server.ServeStdio(t.Context(), session, strings.NewReader(strings.Join(lines, "\r\n")), &out)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		if !json.Valid([]byte(line)) {
			t.Fatalf("not JSON: %q", line)
		}
	}
	return gjson.Parse("[" + strings.ReplaceAll(strings.TrimSpace(out.String()), "\n", ",") + "]")
}

func TestABadLineCostsOneError(t *testing.T) {
	w := setup{}.wire(t)
	huge := `"` + strings.Repeat("x", 17<<20) + `"`
	deep := strings.Repeat("[", 1e6) + strings.Repeat("]", 1e6)
	for _, bad := range []struct{ line, id, text string }{
		{`hello`, "null", "not JSON"},
		{`{"jsonrpc":"2.0","id":7,"method":"ping"`, "7", "not JSON"},
		{`{"id":"a","method":"ping"}`, `"a"`, "JSON-RPC 2.0"},
		{`[{"jsonrpc":"2.0","id":7,"method":"ping"}]`, "null", "not one JSON-RPC"},
		{message(7, "tools/call", `{"name":5}`), "7", "name"},
		{message(7, "no/such", `{}`), "7", "not found"},
		{message(7, "tools/call", huge), "7", "16 MiB"},
		{`{"method":"tools/call","params":` + huge + `,"jsonrpc":"2.0","id":8}`, "8", "16 MiB"},
		{message(7, "tools/call", deep), "7", "max depth"},
	} {
		go w.send(bad.line)
		reply := w.receive()
		contains(t, reply.Get("error.message").Str, bad.text)
		if reply.Get("id").Raw != bad.id {
			t.Errorf("%.60s: the reply is %s", bad.line, reply)
		}
		has(t, w.request("tools/call", getIssue), "result.structuredContent.iid", "2")
	}
}

func TestRepliesAreWrittenBeforeExit(t *testing.T) {
	lines := []string{
		"\uFEFF" + hello,
		"",
		message(`"list"`, "tools/list", `{}`),
		message(`"ask"`, "tools/call", `{"name":"`+execute+`","arguments":`+deleteBranch+`}`),
	}
	for id := range 1000 {
		lines = append(lines, message(id+1, "tools/call", getIssue))
	}
	replies := pipe(t, setup{}, lines...)
	has(t, replies, "#(result.structuredContent.iid==2)#|#", "1000", `#(id=="list").result.tools.#`, "4")
	contains(t, replies.Get(`#(id=="ask").result.content.0.text`).Str, "nothing was changed")
}

func TestTheDynamicListDoesNotWaitAndCancellingEndsTheRequest(t *testing.T) {
	started := make(chan bool)
	ended := make(chan bool)
	c := setup{detect: true, gitlab: roundTripper(func(r *http.Request) (*http.Response, error) {
		if strings.Contains(r.URL.Path, "/issues/") {
			close(started)
			defer close(ended)
		}
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
		return nil, context.Canceled
	})}.connect(t)
	has(t, c.tools(), "#", "4")
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-started; cancel() }()
	_, err := c.CallTool(ctx,
		&mcp.CallToolParams{Name: read, Arguments: json.RawMessage(gjson.Get(getIssue, "arguments").Raw)})
	if err == nil {
		t.Error("a cancelled call succeeded")
	}
	<-ended
}

// hanging is a GitLab on which issue 2 takes until release closes. It counts the requests that wait.
func hanging(release <-chan bool, waiting *atomic.Int32) http.RoundTripper {
	return sampleBut("/issues/2", func(r *http.Request) (*http.Response, error) {
		waiting.Add(1)
		defer waiting.Add(-1)
		select {
		case <-release:
			return answering("application/json", `{"iid":2}`)(r)
		case <-r.Context().Done():
			return nil, r.Context().Err()
		}
	})
}

func TestCallsPastTheLimitWaitButCancellationsDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan bool)
		var waiting atomic.Int32
		w := setup{gitlab: hanging(release, &waiting)}.wire(t)
		began := time.Now()
		for id := range 261 {
			w.send(message(id, "tools/call", getIssue))
		}
		synctest.Wait()
		if waiting.Load() > 256 {
			t.Errorf("%d calls run at once", waiting.Load())
		}
		for id := 259; id > 0; id-- {
			w.send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
		}
		synctest.Wait()
		if waiting.Load() != 2 || time.Since(began) > 0 {
			t.Errorf("%d calls run after %v, want 2 at once", waiting.Load(), time.Since(began))
		}
		close(release)
		sum := w.receive().Get("id").Int() + w.receive().Get("id").Int()
		if sum != 260 {
			t.Errorf("the replies' ids add up to %d, want those of calls 0 and 260", sum)
		}
		has(t, w.request("ping", `{}`), "result", "{}")
	})
}

func TestLargeRequestsAreBoundedByTheirBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var waiting atomic.Int32
		release := make(chan bool)
		w := setup{gitlab: hanging(release, &waiting)}.wire(t)
		large := `{"padding":"` + strings.Repeat("x", 12<<20) + `",` + getIssue[1:]
		for id := range 8 {
			w.send(message(id, "tools/call", large))
		}
		refusal := w.receive()
		has(t, refusal, "id", "7")
		contains(t, refusal.Get("error.message").Str, "not started")
		synctest.Wait()
		if waiting.Load() != 2 {
			t.Errorf("%d calls of 12 MiB run at once, want 2", waiting.Load())
		}
		close(release)
		for range 7 {
			has(t, w.receive(), "result.structuredContent.iid", "2")
		}
	})
}

func TestStoppingCancelsCallsAndWritesTheirReplies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var waiting atomic.Int32
		server, session := setup{gitlab: hanging(nil, &waiting)}.server(t)
		stdin, client := io.Pipe()
		defer client.Close()
		go func() {
			fmt.Fprintln(client, hello)
			for id := range 300 {
				fmt.Fprintln(client, message(id, "tools/call", getIssue))
			}
		}()
		ctx, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		var out strings.Builder
		if err := server.ServeStdio(ctx, session, stdin, &out); err != nil {
			t.Fatal(err)
		}
		cancelled := strings.Count(out.String(), `"isError":true`)
		notStarted := strings.Count(out.String(), "did not start")
		if cancelled != 256 || notStarted != 44 || waiting.Load() != 0 {
			t.Errorf("%d cancelled, %d not started, %d still running", cancelled, notStarted, waiting.Load())
		}
	})
}

func TestInitializeAfterDiscover(t *testing.T) {
	reader, writer := setup{}.serve(t)
	w := &wire{t: t, in: bufio.NewReader(reader), out: writer}
	discovered := w.request("server/discover", `{`+modernMeta+`}`).Get("result")
	has(t, discovered, "supportedVersions.0", modern, "resultType", "complete", "ttlMs", "3600000")
	w.send(hello)
	has(t, w.receive(), "result.protocolVersion", legacy)
	yes := func(gjson.Result) string { return `{"action":"accept","content":{"confirm":true}}` }
	has(t, w.answering(legacy, deleteBranch, yes), "isError", "", "resultType", "", "content.#", "1")
}

func TestProgress(t *testing.T) {
	statuses := []string{"running", "success"}
	w := setup{gitlab: sampleBut("/jobs/1", func(r *http.Request) (*http.Response, error) {
		status := statuses[0]
		statuses = statuses[len(statuses)-1:]
		return answering("application/json", `{"id":1,"status":"`+status+`"}`)(r)
	})}.wire(t)
	has(
		t,
		w.request(
			"tools/call",
			`{"name":"`+read+`","arguments":{"action":"job.wait",`+
				`"params":{"project_id":42,"job_id":1,"interval_seconds":1}},"_meta":{"progressToken":"p"}}`,
		),
		"method",
		"notifications/progress",
		"params.progressToken",
		"p",
	)
	if !t.Failed() {
		has(t, w.receive(), "result.structuredContent.status", "success")
	}
}

func TestDefaultProject(t *testing.T) {
	s := setup{roots: []string{"file:///notes", "file:///my%20code"}}
	s.DefaultProject = func(dirs ...string) (project, origin string) {
		projects := map[string]string{"/my code,/notes": "my-group/my-project", ".": "my-group/platform/deploy-scripts"}
		return projects[strings.Join(slices.Sorted(slices.Values(dirs)), ",")], "the test"
	}
	has(t, s.connect(t).call(read, `{"action":"project.get"}`), "id", "42")
	s.protocol = modern
	has(t, s.connect(t).call(read, `{"action":"project.get"}`), "id", "43")
	s.DefaultProject = func(...string) (string, string) { panic("broken") }
	c := s.connect(t)
	c.refused(read, `{"action":"project.get"}`, "broken")
	has(t, c.call(read, `{"action":"project.get","params":{"project_id":42}}`), "id", "42")
}

func FuzzStdio(f *testing.F) {
	f.Add(message(1, "tools/call", getIssue))
	f.Add(
		message(`"a"`, "tools/call",
			`{"name":"gitlab_read_action","arguments":{"action":"user.current","params":"{}","x":[1]}}`),
	)
	f.Add(`{"id":"\u12","method":`)
	f.Fuzz(func(t *testing.T, line string) {
		replies := pipe(t, setup{gitlab: answering("application/json", `{}`)}, hello,
			line, message(`"the last"`, "ping", `{}`))
		if !replies.Get(`#(id=="the last")`).Exists() || strings.Contains(replies.Raw, "internal error") {
			t.Errorf("the session broke: %s", replies)
		}
	})
}

func BenchmarkCall(b *testing.B) {
	w := setup{gitlab: answering("application/json", `{"iid":2,"title":"An issue","state":"opened"}`)}.wire(b)
	line := []byte(message(1, "tools/call", getIssue) + "\n")
	b.ReportAllocs()
	for b.Loop() {
		_, _ = w.out.Write(line)
		_, _ = w.in.ReadSlice('\n')
	}
}
