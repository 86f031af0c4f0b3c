//go:build shared

package scenario

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcptest"
)

// entity is what GitLab's description and the recorded traffic know of one kind of object.
type entity struct {
	fields   map[string]*entity
	recorded map[string]bool // the JSON types seen in traffic
}

func (e *entity) field(name string) *entity {
	if e.fields == nil {
		e.fields = map[string]*entity{}
	}
	if e.fields[name] == nil {
		e.fields[name] = &entity{}
	}
	return e.fields[name]
}

func (e *entity) describe(schema *openapi3.SchemaRef, depth int) {
	const deepest = 4
	if schema == nil || depth > deepest {
		return
	}
	e.describe(schema.Value.Items, depth)
	for name, property := range schema.Value.Properties {
		e.field(name).describe(property, depth+1)
	}
}

func (e *entity) record(value gjson.Result) {
	if e.recorded == nil {
		e.recorded = map[string]bool{}
	}
	switch {
	case value.IsArray():
		for _, item := range value.Array() {
			e.record(item)
		}
	case value.Type != gjson.Null:
		e.recorded[jsonType(value)] = true
	}
	if value.IsObject() {
		for name, field := range value.Map() {
			e.field(name).record(field)
		}
	}
}

func jsonType(value gjson.Result) string {
	if value.IsBool() {
		return "Boolean"
	}
	return value.Type.String()
}

// check reports the fields of value that the entity lacks, or has with another type.
func (e *entity) check(value gjson.Result, path string, report func(path, problem string)) {
	switch {
	case value.IsArray():
		for _, item := range value.Array() {
			e.check(item, path, report)
		}
	case value.Type == gjson.Null:
	case len(e.recorded) > 0 && !e.recorded[jsonType(value)]:
		report(path, "has the type "+jsonType(value))
	case value.IsObject() && len(e.fields) > 0: // nothing is known of an object without fields
		for name, field := range value.Map() {
			if e.fields[name] == nil {
				report(path+"."+name, "is not in GitLab's entity")
				continue
			}
			e.fields[name].check(field, path+"."+name, report)
		}
	}
}

var (
	placeholder  = regexp.MustCompile(`\{\w+\}|[:*]\w+`)
	optionalPart = regexp.MustCompile(`\([^)]*\)`)
)

// shape writes a route without the names of its placeholders.
func shape(route string) string {
	route = optionalPart.ReplaceAllString(strings.Replace(route, "/api/v4", "", 1), "")
	return placeholder.ReplaceAllString(route, "{}")
}

// corrections add an entity to the answers for which the description names a smaller one than the route presents,
// or shows a merged entity as a field.
var corrections = []struct{ routes, field, entity string }{
	{`/members(/all)?(/{})?$`, "", "UserBasic"},
	{`/deploy_keys(/{})?$`, "", "DeployKey"},
	{`^GET /projects$`, "", "ProjectWithAccess"},
	{`^GET .*/(projects|forks|contributed_projects|starred_projects)$`, "", "Project"},
	{`/related_merge_requests$`, "", "MergeRequest"},
	{`/(closes|related)_issues$`, "", "IssueBasic"},
	{`/discussions/{}/notes$`, "", "Note"},
	{`/todos?$`, "target", "Issue"},
	{`/todos?$`, "target", "MergeRequest"},
}

// knownEntities returns what each route answers with.
func knownEntities(t *testing.T) *entity {
	description, err := openapi3.NewLoader().LoadFromFile(gitlabtest.Shared(t, "gitlab/openapi.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	routes := &entity{}
	for path, item := range description.Paths.Map() {
		for method, operation := range item.Operations() {
			for status, response := range operation.Responses.Map() {
				content := response.Value.Content.Get("application/json")
				if content != nil && strings.HasPrefix(status, "2") {
					routes.field(shape(method+" "+path)).describe(content.Schema, 0)
				}
			}
		}
	}
	for _, correction := range corrections {
		for route, answer := range routes.fields {
			if !regexp.MustCompile(correction.routes).MatchString(route) {
				continue
			}
			if correction.field != "" {
				answer = answer.field(correction.field)
			}
			answer.describe(description.Components.Schemas["APIEntities"+correction.entity], 0)
		}
	}
	// lib/api/invitations.rb returns its service's result, not an entity.
	routes.field("POST /projects/{}/invitations").field("status")
	routes.field("POST /projects/{}/invitations").field("message")
	for _, e := range recordedTraffic(t) {
		if !e.failed() {
			routes.field(shape(string(e.action().Routes[0]))).record(e.Get("body"))
		}
	}
	return routes
}

// The sample must return no field that GitLab does not, or tests and benchmarks would pass on data that users lack.
func TestSampleHasGitLabsShapes(t *testing.T) {
	routes := knownEntities(t)
	var mu sync.Mutex
	problems := map[string]string{}
	checked := map[string]bool{}
	sample := hurried(demo.New())
	inspected := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		sample.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Bytes())

		route := routeOf(r, routes)
		isJSON := answer.Header().Get("Content-Type") == "application/json"
		if route == "" || !isJSON || answer.Code >= http.StatusMultipleChoices {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		checked[route] = true
		known := routes.fields[route]
		body := gjson.ParseBytes(answer.Body.Bytes())
		if strings.HasSuffix(route, "/languages") { // its keys are data, so any recorded one stands for all
			known = known.fields[slices.Min(slices.Collect(maps.Keys(known.fields)))]
			body = body.Get("@values")
		}
		known.check(body, route+" ", func(path, problem string) {
			problems[path] = problem
		})
	})
	instance := sampleTarget(t, inspected)
	t.Run("scenario", func(t *testing.T) { run(t, instance) })
	readSampleProject(t, instance.Instance)

	for _, path := range slices.Sorted(maps.Keys(problems)) {
		t.Errorf("%s %s", path, problems[path])
	}
	const leastRoutes = 120
	t.Logf("%d routes checked", len(checked))
	if len(checked) < leastRoutes {
		t.Errorf("only %d routes were checked", len(checked))
	}
}

// readSampleProject makes every read of the seeded project, which has objects that the scenario does not make.
func readSampleProject(t *testing.T, instance mcptest.Instance) {
	client := instance.Connect(t)
	known := params{
		"project_id": 42, "group_id": 10, "user_id": 1, "issue_iid": 1, "merge_request_iid": 1, "pipeline_id": 115,
		"job_id": 1037, "sha": "main", "tag_name": "v1.1.0", "environment_id": 1, "deployment_id": 1, "snippet_id": 1,
		"board_id": 1, "milestone_id": 7, "query": "webhook",
	}
	for _, action := range catalog.All() {
		call, complete := requiredParams(action, known)
		if action.Effect == catalog.Read && complete {
			client.Try(action.ID, call)
		}
	}
	client.Call("access.token_project_list", params{"project_id": "acme/platform/gateway"})
	client.Call("job.list_project", params{"project_id": "acme/shop"})
}

// routeOf returns the known route that fits a request best, or "".
func routeOf(r *http.Request, routes *entity) string {
	segments := strings.Split(r.Method+" "+strings.TrimPrefix(r.URL.EscapedPath(), "/api/v4"), "/")
	best := ""
	for route := range routes.fields {
		fits := slices.EqualFunc(strings.Split(route, "/"), segments, func(part, segment string) bool {
			return part == segment || part == "{}"
		})
		if fits && (best == "" || route < best) { // a word sorts before a placeholder
			best = route
		}
	}
	return best
}
