// Package demo is a small stateful sample GitLab, for --demo and for end-to-end tests.
//
// It starts empty and plays data/history.txt, a list of ordinary API calls, so the
// sample data and later writes take the same path. Any token signs in as demo-user.
//
// Project 42, my-group/my-project, has issues 1 to 4 and merge requests 1 (open, with
// threads and the failed pipeline 115), 2 and 3 (merged between v1.0.0 and v1.1.0) and
// 4 (ready to merge). Project 43 is my-group/platform/deploy-scripts.
package demo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/version"
)

const (
	// URL is the address that the sample GitLab uses in its links.
	URL = "https://gitlab.example.com"
	// Token is a credential that it accepts.
	Token = "demo-token"

	maxBody = 16 << 20
)

// GitLab is one sample instance. It is safe for concurrent use.
type GitLab struct {
	mu     sync.Mutex
	mux    *http.ServeMux // nil until the first request
	root   object
	lastID map[string]int
	actor  object    // who makes the current request; nil is anonymous
	now    time.Time // when it is made
	clock  clock
	seeded bool

	version string // the release that it plays
}

// New returns an instance with the sample data, which is built on the first request.
func New() *GitLab { return Playing(Newest) }

// Newest is the latest release of GitLab that the sample plays.
const Newest = "19.4"

// Versions are the releases that tests run on, oldest first.
var Versions = []string{"16.11", "17.9", "18.3", Newest}

// Playing returns an instance that behaves as that release of GitLab, such as "17.9".
func Playing(release string) *GitLab { return &GitLab{version: release} }

// since reports whether the instance plays that release or a later one.
func (g *GitLab) since(release string) bool { return version.AtLeast(g.version, release) }

// ServeHTTP answers GitLab's REST and GraphQL requests.
func (g *GitLab) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	res, err := g.RoundTrip(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	defer res.Body.Close()
	maps.Copy(w.Header(), res.Header)
	w.WriteHeader(res.StatusCode)
	_, _ = io.Copy(w, res.Body)
}

// RoundTrip answers a request within the process.
func (g *GitLab) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	var err error
	if r.Body != nil {
		defer r.Body.Close()
		body, err = io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	}
	if err = cmp.Or(err, g.clock.travel(r.Context())); err != nil {
		return nil, err
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	if g.mux == nil {
		g.seed()
	}
	g.actor, g.now = nil, g.Now()
	if r.Header.Get("Authorization") != "" || r.Header.Get("Private-Token") != "" {
		g.actor = g.user("demo-user")
	}
	c := g.answer(r, body)
	if r.Method == http.MethodHead {
		c.out.Reset()
	}
	return &http.Response{
		Status: fmt.Sprint(c.status, " ", http.StatusText(c.status)), StatusCode: c.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: r,
		Header: c.header, Body: io.NopCloser(&c.out), ContentLength: int64(c.out.Len()),
	}, nil
}

func (g *GitLab) answer(r *http.Request, body []byte) *call {
	g.finishJobs()
	c := &call{GitLab: g, body: body, header: http.Header{}, status: http.StatusOK, owner: g.root}
	g.mux.ServeHTTP(c, r.Clone(r.Context()))
	return c
}

// A handler returns the answer: nil for no content, a download, or a value to send as JSON.
type handler func(c *call) any

type download struct{ mediaType, content string }

// handle serves a route below /api/v4, given as "METHOD /path".
func (g *GitLab) handle(route string, h handler) {
	g.mux.Handle(strings.Replace(route, " ", " /api/v4", 1), h)
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := w.(*call)
	c.request = r
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case refusal:
			c.status = failure.status
			c.send(failure.body)
		default:
			c.status = http.StatusInternalServerError
			c.send(object{"message": fmt.Sprint("500 Internal Server Error in the demo: ", failure)})
		}
	}()
	if r.Method != http.MethodGet && r.Method != http.MethodHead && r.URL.Path != "/api/graphql" {
		c.signedIn()
		if r.Method == http.MethodPost {
			c.status = http.StatusCreated
		}
	}
	c.readParams()
	c.resolvePath()
	c.send(h(c))
}

func (c *call) send(answer any) {
	switch answer := answer.(type) {
	case nil:
		c.status = http.StatusNoContent
	case download:
		c.header.Set("Content-Type", answer.mediaType)
		c.out.WriteString(answer.content)
	default:
		c.header.Set("Content-Type", "application/json")
		if err := json.NewEncoder(&c.out).Encode(answer); err != nil {
			panic(err)
		}
	}
}

// A refusal unwinds a handler; ServeHTTP turns it into the answer.
type refusal struct {
	status int
	body   object
}

func refuse(status int, message any) refusal { return refusal{status, object{"message": message}} }
func invalid(text string) refusal            { return refusal{http.StatusBadRequest, object{"error": text}} }
func notFound(noun string) refusal           { return refuse(http.StatusNotFound, "404 "+noun+" Not Found") }

func lacks(what string) refusal {
	return refuse(
		http.StatusNotImplemented,
		"The demo lacks "+what+": it holds sample data for everyday routes only. Connect a real GitLab to use it.",
	)
}

// call is one request and, as its http.ResponseWriter, the answer.
type call struct {
	*GitLab
	request *http.Request
	body    []byte
	params  object // from the query and the body alike, as in GitLab
	project object
	owner   object // the innermost object that the path names
	status  int
	header  http.Header
	out     bytes.Buffer
}

func (c *call) Header() http.Header         { return c.header }
func (c *call) WriteHeader(status int)      { c.status = status }
func (c *call) Write(b []byte) (int, error) { return c.out.Write(b) }
func (c *call) path(name string) string     { return c.request.PathValue(name) }
func (c *call) param(name string) string    { return c.params.str(name) }

func (c *call) signedIn() object {
	if c.actor == nil {
		panic(refuse(http.StatusUnauthorized, "401 Unauthorized"))
	}
	return c.actor
}

func (c *call) readParams() {
	if len(c.body) > maxBody {
		panic(refuse(http.StatusRequestEntityTooLarge, "413 Request Entity Too Large: the demo takes at most 16 MiB"))
	}
	c.params = object{}
	for name, values := range c.request.URL.Query() {
		c.params[strings.TrimSuffix(name, "[]")] = strings.Join(values, ",")
	}
	if len(c.body) > 0 && strings.HasPrefix(c.request.Header.Get("Content-Type"), "application/json") {
		var fields object
		if json.Unmarshal(c.body, &fields) != nil {
			panic(invalid("message body does not match declared format"))
		}
		maps.Copy(c.params, fields)
	}
}

// require refuses the call unless it has the space-separated parameters.
func (c *call) require(names string) {
	var missing []string
	for name := range strings.FieldsSeq(names) {
		if c.param(name) == "" {
			missing = append(missing, name+" is missing")
		}
	}
	if missing != nil {
		panic(invalid(strings.Join(missing, ", ")))
	}
}

// resolvePath looks up the objects that the route's wildcards name, outermost first.
func (c *call) resolvePath() {
	for _, w := range [...]struct{ wildcard, table, keys, noun string }{
		{"project", ".projects", "id path_with_namespace", "Project"},
		{"group", ".groups", "id full_path", "Group"},
		{"user", ".users", "id username", "User"},
		{"issue", ".issues", "iid", "Issue"},
		{"mr", ".merge_requests", "iid", "Merge Request"},
		{"milestone", ".milestones", "id", "Milestone"},
		{"pipeline", ".pipelines", "id", "Pipeline"},
		{"job", ".jobs", "id", "Job"},
		{"snippet", ".snippets", "id", "Snippet"},
		{"release", ".releases", "tag_name", "Release"},
	} {
		if value := c.path(w.wildcard); value != "" {
			c.owner = must(c.visible(c.owner.list(w.table)), w.keys, value, w.noun)
			if w.wildcard == "project" {
				c.project = c.owner
			}
		}
	}
}

// visible leaves out what an anonymous caller may not see.
func (g *GitLab) visible(items []object) []object {
	return where(items, func(o object) bool {
		return g.actor != nil || cmp.Or(o.str("visibility"), "public") == "public" && !o.is("confidential")
	})
}

func (g *GitLab) nextID(kind string) int {
	g.lastID[kind]++
	return g.lastID[kind]
}
