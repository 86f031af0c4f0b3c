package demo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
)

const (
	inProject = "/projects/{project}"
	inGroup   = "/groups/{group}"
)

// call is one request and, as its http.ResponseWriter, the answer.
type call struct {
	*GitLab
	request *http.Request
	body    []byte
	params  object // from the query and the body alike, as in GitLab
	project object
	owner   object // the innermost object that the path names

	status   int
	header   http.Header
	out      bytes.Buffer
	returned any // in place of out, while the large group is generated
}

func (g *GitLab) newCall() *call {
	return &call{GitLab: g, params: object{}, owner: g.root, status: http.StatusOK, header: http.Header{}}
}

func (c *call) Header() http.Header         { return c.header }
func (c *call) WriteHeader(status int)      { c.status = status }
func (c *call) Write(b []byte) (int, error) { return c.out.Write(b) }
func (c *call) path(name string) string     { return c.request.PathValue(name) }
func (c *call) param(name string) string    { return c.params.str(name) }

// A handler returns the answer: nil for no content, a download, or a value to send as JSON.
// It refuses by panicking with a refusal.
type handler func(c *call) any

type download struct{ mediaType, content string }

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := w.(*call)
	c.request = r
	defer c.sendRefusal()
	if !c.reads() {
		c.signedIn()
		if r.Method == http.MethodPost {
			c.status = http.StatusCreated
		}
	}
	c.readParams()
	c.ignoreNewerParams()
	c.resolvePath()
	c.send(h(c))
}

// reads reports whether the request is open to anonymous callers.
func (c *call) reads() bool {
	r := c.request
	return r.Method == http.MethodGet || r.Method == http.MethodHead || r.URL.Path == "/api/graphql"
}

func (c *call) send(answer any) {
	if c.generating {
		c.returned = answer
		return
	}
	switch answer := answer.(type) {
	case nil:
		c.status = http.StatusNoContent
	case download:
		c.header.Set("Content-Type", answer.mediaType)
		c.out.WriteString(answer.content)
	default:
		c.header.Set("Content-Type", "application/json")
		c.scratch = appendJSON(c.scratch[:0], answer)
		c.out.Write(c.scratch)
	}
}

func (c *call) sendRefusal() {
	switch failure := recover().(type) {
	case nil:
	case refusal:
		c.status = failure.status
		c.send(failure.body)
	default:
		c.status = http.StatusInternalServerError
		c.send(object{"message": fmt.Sprint("500 Internal Server Error in the demo: ", failure)})
	}
}

// A refusal unwinds a handler and becomes the answer.
type refusal struct {
	status int
	body   object
}

func refuse(status int, message any) refusal { return refusal{status, object{"message": message}} }
func invalid(text string) refusal            { return refusal{http.StatusBadRequest, object{"error": text}} }
func notFound(noun string) refusal           { return refuse(http.StatusNotFound, "404 "+noun+" Not Found") }

// noSuchRoute is the answer to a route that the release, or its edition, does not have.
func noSuchRoute() refusal { return refusal{http.StatusNotFound, object{"error": "404 Not Found"}} }

func lacks(what string) refusal {
	const advice = ": it holds sample data for everyday routes only. Connect a real GitLab to use it."
	return refuse(http.StatusNotImplemented, "The demo lacks "+what+advice)
}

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
	for name, values := range c.request.URL.Query() {
		c.params[strings.TrimSuffix(name, "[]")] = strings.Join(values, ",")
	}
	if len(c.body) == 0 || !strings.HasPrefix(c.request.Header.Get("Content-Type"), "application/json") {
		return
	}
	var fields object
	if json.Unmarshal(c.body, &fields) != nil {
		panic(invalid("message body does not match declared format"))
	}
	maps.Copy(c.params, fields)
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

// wildcards are the parts of a route that name an object, outermost first.
var wildcards = [...]struct{ name, table, keys, noun string }{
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
}

// resolvePath looks up the objects that the route's wildcards name.
func (c *call) resolvePath() {
	c.followMovedProject()
	for _, wildcard := range wildcards {
		value := c.path(wildcard.name)
		if value == "" {
			continue
		}
		c.owner = must(c.visible(c.owner.list(wildcard.table)), wildcard.keys, value, wildcard.noun)
		if wildcard.name == "project" {
			c.project = c.owner
		}
	}
}

// origin returns the scheme and host at which the caller reached the instance.
func (c *call) origin() string {
	return cmp.Or(c.request.URL.Scheme, "http") + "://" + cmp.Or(c.request.URL.Host, c.request.Host)
}

// link returns the address of a page of the route's project or group.
func (c *call) link(page ...any) string {
	owner := c.project
	if owner == nil {
		owner = c.owner
	}
	return cmp.Or(owner.str("web_url"), URL) + "/-/" + strings.Join(each(page, text), "/")
}
