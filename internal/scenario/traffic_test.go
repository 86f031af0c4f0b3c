//go:build shared

package scenario

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcptest"
)

// exchange is one recorded request to a real GitLab, its answer, and the action that stands for it.
type exchange struct {
	name string
	gjson.Result
}

func recordedTraffic(t *testing.T) []exchange {
	files, _ := filepath.Glob(filepath.Join(gitlabtest.Shared(t, "traffic"), "*.jsonl"))
	var exchanges []exchange
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range slices.Collect(strings.Lines(string(content))) {
			recorded := gjson.Parse(line)
			name := fmt.Sprintf("%s:%d:%s", recorded.Get("source"), i+1, recorded.Get("action"))
			exchanges = append(exchanges, exchange{name, recorded})
		}
	}
	const published = 298
	if len(exchanges) < published {
		t.Fatalf("only %d exchanges in %v", len(exchanges), files)
	}
	return exchanges
}

func (e exchange) action() *catalog.Action { return catalog.Get(e.Get("action").Str) }
func (e exchange) failed() bool            { return e.Get("status").Int() >= http.StatusBadRequest }

func (e exchange) is(r gitlabtest.Request) bool {
	recorded, _ := url.PathUnescape(e.Get("path").Str)
	sent, _ := url.PathUnescape(r.Path)
	return r.Method == e.Get("method").Str && sent == recorded
}

func (e exchange) answer(w http.ResponseWriter) {
	for name, value := range e.Get("headers").Map() {
		w.Header().Set(name, value.String())
	}
	w.WriteHeader(int(e.Get("status").Int()))
	body := e.Get("body")
	switch body.Type {
	case gjson.Null:
	case gjson.String:
		fmt.Fprint(w, body.Str)
	default:
		fmt.Fprint(w, body.Raw)
	}
}

// strayParams are those that other clients sent to routes that do not take them. GitLab ignores them; we refuse them.
var strayParams = map[string]string{
	"environment.deployment_list": "with_stats",
	"job.list_project":            "with_stats sort",
	"merge_request.commits":       "with_stats sort",
	"merge_request.list":          "with_stats",
	"mr_review.note_create":       "line_type note",
	"mr_review.note_list":         "with_stats system",
	"pipeline.list":               "with_stats",
	"project.hook_add":            "wiki_events",
}

// params returns the recorded parameters that the route takes.
func (e exchange) params() params {
	call, _ := e.Get("params").Value().(params)
	for name := range strings.FieldsSeq(strayParams[e.action().ID]) {
		delete(call, name)
	}
	for name, value := range call {
		if value == "" && e.Get("method").Str == http.MethodPut { // we empty a field only when clear names it
			delete(call, name)
			call["clear"] = name
		}
	}
	if !e.action().IsList() {
		delete(call, "per_page")
		delete(call, "page")
	}
	return call
}

// replayer answers the exchange at hand. An action's other reads get a recorded answer of the same route, if any.
type replayer struct {
	all []exchange

	mu      sync.Mutex
	current exchange
	matched []gitlabtest.Request
}

func (p *replayer) play(e exchange) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current = e
	p.matched = nil
}

func (p *replayer) sent() []gitlabtest.Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.matched
}

func (p *replayer) serve(w http.ResponseWriter, r *http.Request, request gitlabtest.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current.is(request) {
		p.matched = append(p.matched, request)
		p.current.answer(w)
		return
	}
	if p.current.Get("status").Int() == http.StatusNotFound && p.current.Get("method").Str == http.MethodGet {
		p.current.answer(w) // what is missing is missing on every route
		return
	}
	for _, other := range p.all {
		route := other.action().Routes[0]
		if r.Method == http.MethodGet && !other.failed() && routePattern(route).MatchString("GET "+request.Path) {
			other.answer(w)
			return
		}
	}
	if strings.HasPrefix(request.Path, "/namespaces/") { // a fork's target is looked up, and no client recorded that
		gitlabtest.Answer(http.StatusOK, `{"id":1,"full_path":"user62"}`)(w, r)
		return
	}
	gitlabtest.Answer(http.StatusNotFound, `{"message":"404 Not Found"}`)(w, r)
}

var routePatterns = map[catalog.Route]*regexp.Regexp{}

func routePattern(route catalog.Route) *regexp.Regexp {
	if routePatterns[route] == nil {
		pattern := regexp.MustCompile(`[:*]\w+`).ReplaceAllString(string(route), `[^/]+`)
		routePatterns[route] = regexp.MustCompile("^" + pattern + "$")
	}
	return routePatterns[route]
}

// Each action must make the recorded request, and make sense of the real answer.
func TestTrafficReplays(t *testing.T) {
	gitlab := &replayer{all: recordedTraffic(t)}
	client := mcptest.Loopback(t, gitlabtest.Recorded(gitlab.serve)).
		Connect(t, "--yolo-mode", "--tier=ultimate", "--ignore-scopes", "--max-result-bytes=1000000")
	client.Try("user.current", nil) // settles what the program asks once

	for _, e := range gitlab.all {
		t.Run(e.name, func(t *testing.T) {
			gitlab.play(e)
			result := client.In(t).Try(e.action().ID, e.params())
			sent := gitlab.sent()
			if len(sent) == 0 {
				t.Fatalf("%s %s was not sent: %s", e.Get("method"), e.Get("path"), result.Text)
			}
			e.checkRequest(t, sent[len(sent)-1])
			switch {
			case result.Failed != e.failed():
				t.Errorf("GitLab answered %s, and the result is: %s", e.Get("status"), result.Text)
			case e.failed():
				e.checkFailure(t, result)
			default:
				e.checkFacts(t, result)
			}
		})
	}
}

// checkRequest wants each recorded parameter that was given to be sent, in the query or the body.
func (e exchange) checkRequest(t *testing.T, request gitlabtest.Request) {
	given := e.params()
	for _, place := range []string{"query", "request_body"} {
		for name := range e.Get(place).Map() {
			renamed := name == "namespace" && gjson.Get(request.Body, "namespace_id").Exists()
			sent := renamed || request.Query.Has(name) || request.Query.Has(name+"[]") ||
				gjson.Get(request.Body, name).Exists()
			if given[name] != nil && given[name] != "" && !sent {
				t.Errorf("%s was not sent in %s %s", name, request, request.Body)
			}
		}
	}
}

func (e exchange) checkFailure(t *testing.T, result mcptest.Result) {
	message := e.Get("body.message")
	for message.IsObject() || message.IsArray() {
		message = gjson.Get(message.Raw, "@values.0")
	}
	gist, _, _ := strings.Cut(strings.TrimPrefix(message.String(), e.Get("status").String()+" "), "\n")
	if !strings.Contains(result.Text, gist) {
		t.Errorf("the failure lacks GitLab's message %q: %s", gist, result.Text)
	}
}

// checkFacts wants both forms to name each object of the answer, by the first identifying field that it has.
func (e exchange) checkFacts(t *testing.T, result mcptest.Result) {
	text := strings.ReplaceAll(result.Text, `\`, "")
	identity := "[iid,path_with_namespace,username,tag_name,short_id,new_path,file_path,name,id].0"
	switch {
	case e.action().Domain == "runner":
		identity = "id"
	case e.action().ID == "merge_request.approval_config":
		identity = "approved_by.0.user.username"
	}
	for _, item := range e.Get("body").Array() {
		name := item.Get(identity).String()
		if item.Get("system").Bool() {
			continue // activity is left out of comments
		}
		if !strings.Contains(text, name) || !strings.Contains(result.JSON.Raw, name) {
			t.Errorf("a form lacks %s:\n%.600s\n%.600s", name, result.Text, result.JSON.Raw)
		}
	}
}
