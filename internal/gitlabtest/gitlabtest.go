// Package gitlabtest gives tests a GitLab on loopback that records what it is sent, and an engine session against it.
package gitlabtest

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hook"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
	"github.com/gitlab-mcp/gitlab-mcp/internal/workflow"
)

// Token is the credential of every test session.
const Token = "test-credential-0123456789"

// Request is what the server was sent.
type Request struct {
	Method string
	Path   string // escaped, without /api/v4
	Query  url.Values
	Header http.Header
	Body   string
}

func (r Request) String() string {
	return strings.TrimSuffix(r.Method+" "+r.Path+"?"+r.Query.Encode(), "?")
}

// Server answers the routes that a test gives it, and 404 to the rest.
type Server struct {
	*httptest.Server
	// Fallback, if set, answers the routes that were not given.
	Fallback http.Handler

	t        testing.TB
	mu       sync.Mutex
	routes   map[string]http.HandlerFunc
	requests []Request
}

// New starts a server that lives as long as the test.
func New(t testing.TB) *Server {
	s := &Server{t: t, routes: map[string]http.HandlerFunc{}}
	s.Server = httptest.NewServer(Recorded(s.serve))
	t.Cleanup(s.Close)
	return s
}

// Handle answers a route such as "GET /projects/a%2Fb/issues" or "POST /api/graphql", whatever its query.
func (s *Server) Handle(route string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[route] = handler
}

// Reply answers a route with a fixed JSON body, and headers as name, value, name, value.
func (s *Server) Reply(route string, status int, body string, headers ...string) {
	s.Handle(route, Answer(status, body, headers...))
}

// Answer returns a handler that sends a fixed JSON body.
func Answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Recorded returns a handler that also gets each request as a Server records it.
func Recorded(handler func(http.ResponseWriter, *http.Request, Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		path := strings.TrimPrefix(r.URL.EscapedPath(), "/api/v4")
		handler(w, r, Request{r.Method, path, r.URL.Query(), r.Header, string(body)})
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, request Request) {
	s.mu.Lock()
	s.requests = append(s.requests, request)
	handler := s.routes[request.Method+" "+request.Path]
	s.mu.Unlock()
	switch {
	case handler != nil:
		handler(w, r)
	case s.Fallback != nil:
		s.Fallback.ServeHTTP(w, r)
	default:
		Answer(http.StatusNotFound, `{"message":"404 Not Found"}`)(w, r)
	}
}

// Requests returns what was sent since the last call, and forgets it.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// Session returns a session with every hook. Its probes are done, and not among the Requests.
func (s *Server) Session(options engine.Options) *Session {
	s.t.Helper()
	instance, err := gitlab.NewInstance(gitlab.Options{URL: s.URL, Backoff: time.Millisecond})
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(instance.HTTPClient().CloseIdleConnections)
	options.Hooks = Hooks()
	options.Inspect = func(view *catalog.View, answer any) { checkShape(s.t, view, reflect.TypeOf(answer)) }
	session := engine.New(instance, options).Session(gitlab.StaticToken(Token))
	session.Profile(s.t.Context())
	s.Requests()
	return &Session{session, s.t}
}

// Hooks returns the hooks and workflows that the program has.
func Hooks() map[catalog.Hook]engine.Hook {
	hooks := hook.All()
	maps.Copy(hooks, workflow.All())
	return hooks
}

// Session runs actions for a test.
type Session struct {
	*engine.Session
	t testing.TB
}

// Result is a result with its JSON form ready to query.
type Result struct {
	*render.Result
	JSON gjson.Result
}

// Try runs an action with parameters in JSON.
func (s *Session) Try(action, params string) (Result, error) {
	result, err := s.Run(s.t.Context(), engine.Request{Action: action, Params: json.RawMessage(params)})
	if err != nil {
		return Result{}, err
	}
	if !json.Valid([]byte(result.Structured)) {
		s.t.Errorf("%s: the structured result is not JSON: %s", action, result.Structured)
	}
	return Result{result, gjson.Parse(result.Structured)}, nil
}

// Call runs an action that must succeed.
func (s *Session) Call(action, params string) Result {
	s.t.Helper()
	result, err := s.Try(action, params)
	if err != nil {
		s.t.Fatalf("%s %s: %v", action, params, err)
	}
	return result
}

// Refused runs an action that must fail with each of the texts in its message.
func (s *Session) Refused(action, params string, texts ...string) {
	s.t.Helper()
	result, err := s.Try(action, params)
	if err == nil {
		s.t.Fatalf("%s %s succeeded: %s", action, params, result.Structured)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			s.t.Errorf("%s %s: the error lacks %q: %v", action, params, text, err)
		}
	}
}

// Shared returns the path of a file in the reference folder beside the repository, for tests tagged shared.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir, _ := os.Getwd()
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	path := filepath.Join(dir, "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}
