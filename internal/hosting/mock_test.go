package hosting_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// mock is a GitLab whose answers tell whose token it saw. Tokens that end in user-N are good.
type mock struct {
	checks          atomic.Int64 // requests for GET /user
	rejectedCalls   atomic.Int64 // requests for an issue that got 401
	down            atomic.Bool
	revoked, writes sync.Map // writes: path → *atomic.Int64
	delay           time.Duration
	hold            chan struct{} // issue 99 is answered when this closes
	holding         atomic.Int64
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(r.URL.Path, "/api/v4")
	if path == "/user" {
		m.checks.Add(1)
	}
	token := r.Header.Get("Private-Token") + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	_, number, good := strings.Cut(token, "user-")
	_, revoked := m.revoked.Load(token)
	answer := func(status int, format string, a ...any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprintf(w, format, a...)
	}
	switch {
	case m.down.Load():
		answer(http.StatusBadGateway, `{}`)
	case token == "mcp-only":
		answer(http.StatusForbidden, `{"error":"insufficient_scope","scope":"api read_api"}`)
	case !good || revoked || strings.HasSuffix(path, "/approve"):
		if strings.Contains(path, "/issues") {
			m.rejectedCalls.Add(1)
		}
		answer(http.StatusUnauthorized, `{"message":"401 Unauthorized"}`)
	case path == "/user":
		answer(http.StatusOK, `{"id":%s,"username":"owner%[1]s","state":"active"}`, number)
	case path == "/personal_access_tokens/self" && strings.HasPrefix(token, "reader"):
		answer(http.StatusOK, `{"active":true,"scopes":["read_api"]}`)
	case path == "/personal_access_tokens/self":
		answer(http.StatusOK, `{"active":true,"scopes":["api"]}`)
	case path == "/metadata" || path == "/version":
		answer(http.StatusOK, `{"version":"18.11.0","revision":"0","enterprise":false}`)
	case r.Method == http.MethodDelete:
		count, _ := m.writes.LoadOrStore(path, new(atomic.Int64))
		count.(*atomic.Int64).Add(1)
		time.Sleep(m.delay)
		w.WriteHeader(http.StatusNoContent)
	case strings.Contains(path, "/jobs/"):
		answer(
			http.StatusOK,
			`{"id":1,"status":%q}`,
			map[bool]string{true: "running", false: "success"}[m.holding.Add(1) == 1],
		)
	case strings.Contains(path, "/issues"):
		if strings.HasSuffix(path, "/99") {
			m.holding.Add(1)
			<-m.hold
		}
		answer(http.StatusOK, issue, number, strings.Repeat("Steps to reproduce the fault. ", 20))
	default:
		answer(http.StatusNotFound, `{"message":"404 Not Found"}`)
	}
}

const issue = `{"id":502,"iid":2,"project_id":42,"title":"Issue of owner%s.","description":%q,"state":"opened",
"created_at":"2026-01-02T03:04:05.000Z","updated_at":"2026-01-02T03:04:05.000Z","closed_at":null,"labels":["bug"],"milestone":null,"assignees":[],
"author":{"id":1,"username":"reporter","name":"Reporter","state":"active","avatar_url":null,"web_url":"https://gitlab.example.com/reporter"},
"user_notes_count":0,"confidential":false,"web_url":"https://gitlab.example.com/g/p/-/issues/2"}`

func toolCall(arguments, more string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"gitlab_execute_action","arguments":` + arguments + more + `}}`
}

func getIssue(iid int) string {
	return toolCall(fmt.Sprintf(`{"action":"issue.get","params":{"project_id":"42","issue_iid":%d}}`, iid), "")
}

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

type answer struct {
	status int
	header http.Header
	body   string
}

func (a answer) get(path string) string { return gjson.Get(a.body, path).String() }

var client = &http.Client{
	Transport: &http.Transport{MaxConnsPerHost: 1000, MaxIdleConnsPerHost: 1000},
	Timeout:   time.Minute,
}

// send posts the body, or gets the address if there is none. Headers are name, value, name, value. Status 0 is no answer.
func send(address, token, body string, headers ...string) answer {
	req, _ := http.NewRequest(
		map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""],
		address,
		strings.NewReader(body),
	)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	response, err := client.Do(req)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(text)}
}

func (a answer) is(t *testing.T, status int, texts ...string) answer {
	t.Helper()
	if a.status != status {
		t.Errorf("status %d, want %d: %.300s", a.status, status, a.body)
	}
	for _, text := range texts {
		if all := fmt.Sprint(a.header, a.body); !strings.Contains(all, text) {
			t.Errorf("%q is missing from %.900s", text, all)
		}
	}
	return a
}

// crowd calls with n credentials at once, all with the same JSON-RPC id, and checks that each gets its own data.
func crowd(t *testing.T, address string, n int) {
	var all sync.WaitGroup
	for i := 1; i <= n; i++ {
		all.Go(func() {
			send(address, fmt.Sprint("user-", i), getIssue(2)).is(t, http.StatusOK, fmt.Sprintf("Issue of owner%d.", i))
		})
	}
	all.Wait()
}

// deleteAsking deletes a branch as a modern client that can ask the user, and accepts if it has a state.
func deleteAsking(address, token, state string) answer {
	more := `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	if state != "" {
		more += `,"requestState":"` + state + `","inputResponses":{"confirm":{"action":"accept"}}`
	}
	return send(
		address,
		token,
		toolCall(`{"action":"branch.delete","params":{"project_id":"42","branch_name":"old"}}`, more),
		"Mcp-Protocol-Version",
		"2026-07-28",
		"Mcp-Method",
		"tools/call",
		"Mcp-Name",
		"gitlab_execute_action",
	)
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
