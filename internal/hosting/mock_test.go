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

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver/authtest"
)

// mock is a GitLab whose answers tell whose token it saw.
// Tokens that end in user-N are good, as are those of its OAuth.
type mock struct {
	oauth         authtest.GitLab
	checks        atomic.Int64 // requests for GET /user
	rejectedCalls atomic.Int64 // requests for an issue that got 401
	down          atomic.Bool
	revoked       sync.Map // of tokens
	writes        sync.Map // path → *atomic.Int64
	traceparent   atomic.Value
	delay         time.Duration
	hold          chan struct{} // what is about issue 99 is answered when this closes
	holding       atomic.Int64
}

// A caller is what the mock makes of a token.
type caller struct {
	token, number, scope string
	good, oauth          bool
}

func (m *mock) callerOf(r *http.Request) caller {
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if grant, ok := m.oauth.Lookup(bearer); ok {
		return caller{token: bearer, number: grant.User, scope: grant.Scope, good: true, oauth: true}
	}
	c := caller{token: r.Header.Get("Private-Token") + bearer, scope: "api"}
	_, c.number, c.good = strings.Cut(c.token, "user-")
	if _, revoked := m.revoked.Load(c.token); revoked {
		c.good = false
	}
	if strings.HasPrefix(c.token, "reader") {
		c.scope = "read_api"
	}
	return c
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if m.oauth.Handles(r.URL.Path) {
		m.oauth.ServeHTTP(w, r)
		return
	}
	status, body := m.answer(r, m.callerOf(r))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

func (m *mock) answer(r *http.Request, c caller) (status int, body string) {
	path := strings.TrimPrefix(r.URL.Path, "/api/v4")
	if path == "/user" {
		m.checks.Add(1)
	}
	switch {
	case m.down.Load():
		return http.StatusBadGateway, `{}`
	case c.token == "mcp-only":
		return http.StatusForbidden, `{"error":"insufficient_scope","scope":"api read_api"}`
	case !c.good || strings.HasSuffix(path, "/approve"):
		if strings.Contains(path, "/issues") {
			m.rejectedCalls.Add(1)
		}
		return http.StatusUnauthorized, `{"message":"401 Unauthorized"}`
	case strings.HasPrefix(c.token, "granular") && !strings.Contains(path, "/issues"):
		return http.StatusForbidden, `{"error":"insufficient_granular_scope","error_description":"Access denied"}`
	case path == "/user":
		return http.StatusOK, fmt.Sprintf(`{"id":%s,"username":"owner%[1]s","state":"active"}`, c.number)
	case path == "/personal_access_tokens/self" && c.oauth:
		return http.StatusBadRequest, `{"message":"400 Bad request"}`
	case path == "/personal_access_tokens/self":
		return http.StatusOK, fmt.Sprintf(`{"active":true,"scopes":[%q]}`, c.scope)
	case path == "/oauth/token/info":
		return http.StatusOK, fmt.Sprintf(`{"scope":[%q]}`, c.scope)
	case path == "/metadata" || path == "/version":
		return http.StatusOK, `{"version":"18.11.0","revision":"0","enterprise":false}`
	case r.Method == http.MethodDelete:
		count, _ := m.writes.LoadOrStore(path, new(atomic.Int64))
		count.(*atomic.Int64).Add(1)
		time.Sleep(m.delay)
		return http.StatusNoContent, ""
	case path == "/projects":
		return http.StatusOK, `[{"path_with_namespace":"g/p","web_url":"https://code.example.com/g/p"}]`
	case strings.Contains(path, "/branches/"):
		return http.StatusOK, `{"name":"old"}`
	case strings.Contains(path, "/jobs/") && m.holding.Add(1) == 1:
		return http.StatusOK, `{"id":1,"status":"running"}`
	case strings.Contains(path, "/jobs/"):
		return http.StatusOK, `{"id":1,"status":"success"}`
	case strings.Contains(path, "/issues"):
		m.traceparent.Store(r.Header.Get("Traceparent"))
		if strings.HasSuffix(path, "/99") {
			m.holding.Add(1)
			<-m.hold
		}
		return http.StatusOK, fmt.Sprintf(issue, c.number, strings.Repeat("Steps to reproduce the fault. ", 20))
	}
	return http.StatusNotFound, `{"message":"404 Not Found"}`
}

const issue = `{"id":502,"iid":2,"project_id":42,"title":"Issue of owner%s.","description":%q,"state":"opened",
"created_at":"2026-01-02T03:04:05.000Z","updated_at":"2026-01-02T03:04:05.000Z","closed_at":null,
"labels":["bug"],"milestone":null,"assignees":[],
"author":{"id":1,"username":"reporter","name":"Reporter","state":"active","avatar_url":null,
"web_url":"https://gitlab.example.com/reporter"},
"user_notes_count":0,"confidential":false,"web_url":"https://gitlab.example.com/g/p/-/issues/2"}`

// toolCall is a call of an action; more is added to the request's params.
func toolCall(action, params, more string) string {
	const layout = `{"jsonrpc":"2.0","id":1,"method":"tools/call",` +
		`"params":{"name":"gitlab_execute_action","arguments":{"action":%q,"params":{"project_id":"42",%s}}%s}}`
	return fmt.Sprintf(layout, action, params, more)
}

func getIssue(iid int) string { return toolCall("issue.get", fmt.Sprint(`"issue_iid":`, iid), "") }

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize",` +
	`"params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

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

// send posts the body, or gets the address if there is none. Headers are name, value, name, value.
// Status 0 is no answer.
func send(address, token, body string, headers ...string) answer {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	req, _ := http.NewRequest(method, address, strings.NewReader(body))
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
		all := fmt.Sprint(a.header, a.body)
		if !strings.Contains(all, text) {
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
	more := `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	if state != "" {
		more += `,"requestState":"` + state + `",` +
			`"inputResponses":{"confirm":{"action":"accept","content":{"confirm":true}}}`
	}
	return send(address, token, toolCall("branch.delete", `"branch_name":"old"`, more),
		"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "gitlab_execute_action")
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
