// Package demo is a stateful sample GitLab, for --demo and for end-to-end tests.
//
// It starts empty and plays data/history.txt, a list of ordinary API calls, so the
// sample data and later writes take the same path. Any token signs in as demo-user.
//
// Project 42, my-group/my-project, has issues 1 to 4 and merge requests 1 (open, with
// threads and the failed pipeline 115), 2 and 3 (merged between v1.0.0 and v1.1.0) and
// 4 (ready to merge). Project 43 is my-group/platform/deploy-scripts.
//
// The large group acme is generated when a request first names it; see large.go.
//
// A path in a comment that starts with app/, lib/, ee/ or doc/ is in GitLab's own repository.
package demo

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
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
	// Newest is the latest release of GitLab that the sample plays.
	Newest = "19.4"

	maxBody = 16 << 20
)

// Versions are the releases that tests run on, oldest first.
var Versions = []string{"16.11", "17.9", "18.3", Newest}

// GitLab is one sample instance. It is safe for concurrent use.
type GitLab struct {
	version string // the release that it plays
	clock   clock

	mu      sync.Mutex
	mux     *http.ServeMux // nil until the first request
	root    object
	commits commitGraph
	lastID  map[string]int
	scratch []byte // answers are encoded here, which saves growing a buffer for each

	seeded     bool // the history has been played
	generating bool // the large group is being made
	generated  bool

	// The current request:
	actor      object    // who makes it; nil is anonymous
	now        time.Time // when it is made
	showsLarge bool      // whether its lists include the large group
}

// New returns an instance of the newest release. Its data is built on the first request.
func New() *GitLab { return Playing(Newest) }

// Playing returns an instance that behaves as that release of GitLab, such as "17.9".
func Playing(release string) *GitLab { return &GitLab{version: release} }

// since reports whether the instance plays that release or a later one.
func (g *GitLab) since(release string) bool { return version.AtLeast(g.version, release) }

// ServeHTTP answers GitLab's REST and GraphQL requests.
func (g *GitLab) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	response, err := g.RoundTrip(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = io.Copy(w, response.Body)
}

// RoundTrip answers a request within the process.
func (g *GitLab) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	var err error
	if r.Body != nil {
		defer r.Body.Close()
		body, err = io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	}
	err = cmp.Or(err, g.clock.travel(r.Context()))
	if err != nil {
		return nil, err
	}
	c := g.serve(r, body)
	if r.Method == http.MethodHead {
		c.out.Reset()
	}
	return &http.Response{
		Status:        fmt.Sprint(c.status, " ", http.StatusText(c.status)),
		StatusCode:    c.status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Request:       r,
		Header:        c.header,
		Body:          io.NopCloser(&c.out),
		ContentLength: int64(c.out.Len()),
	}, nil
}

// serve answers a caller from outside, after building the data that the request needs.
func (g *GitLab) serve(r *http.Request, body []byte) *call {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.mux == nil {
		g.seed()
	}
	g.showsLarge = namesLargeGroup(r, body)
	if g.showsLarge && !g.generated {
		g.generateLargeGroup()
	}
	g.showsLarge = g.showsLarge || g.generated && listsOwnWork(r)
	g.now = g.Now()
	g.actor = nil
	if r.Header.Get("Authorization") != "" || r.Header.Get("Private-Token") != "" {
		g.actor = g.user("demo-user")
	}
	return g.answer(r, body)
}

// listsOwnWork reports whether a request asks what waits for the caller. Whoever has been in the large group
// would take an answer without it for the whole.
func listsOwnWork(r *http.Request) bool {
	return slices.Contains([]string{"/api/v4/merge_requests", "/api/v4/issues", "/api/v4/todos"}, r.URL.Path)
}

func (g *GitLab) answer(r *http.Request, body []byte) *call {
	g.runCI()
	c := g.newCall()
	c.body = body
	g.mux.ServeHTTP(c, r.Clone(r.Context()))
	return c
}

// handle serves a route below /api/v4, given as "METHOD /path".
func (g *GitLab) handle(route string, h handler) {
	g.mux.Handle(strings.Replace(route, " ", " /api/v4", 1), h)
}

// visible leaves out what the current request may not see. The result may share its array with items.
func (g *GitLab) visible(items []object) []object {
	if g.generated && !g.showsLarge {
		items = where(items, func(o object) bool { return !o.has(".generated") })
	}
	if g.actor != nil {
		return items
	}
	return where(items, func(o object) bool {
		return cmp.Or(o.str("visibility"), "public") == "public" && !o.is("confidential")
	})
}

func (g *GitLab) nextID(kind string) int {
	g.lastID[kind]++
	return g.lastID[kind]
}
