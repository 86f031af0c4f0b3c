//go:build shared

package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func TestEveryRowKeepsToTheDescription(t *testing.T) {
	described := operations(t)
	server, session := recorder(t)
	calls := 0
	requests := 0
	for _, a := range catalog.All() {
		// A composed action's steps are rows themselves, and GitLab.com's own actions are refused on loopback.
		if len(a.Routes) == 0 || a.Routes[0].IsGraphQL() || a.Is(catalog.DotCom) {
			continue
		}
		for _, all := range []bool{false, true} {
			for _, call := range callsOf(a, all) {
				_, err := session.Try(a.ID, string(call.args.JSON()))
				sent := server.Requests()
				if err != nil {
					t.Errorf("%s %s: %v", a.ID, call.args.JSON(), err)
				} else if err := checkCall(described, call, sent); err != nil {
					t.Errorf("%s (all parameters: %t): %v", a.ID, all, err)
				}
				calls++
				requests += len(sent)
			}
		}
	}
	t.Logf("%d calls sent %d requests", calls, requests)
	if calls < 2400 {
		t.Errorf("only %d calls were made", calls)
	}
}

func TestAWrongRequestIsCaught(t *testing.T) {
	described := operations(t)
	asJSON := http.Header{"Content-Type": {"application/json"}}
	for _, wrong := range []struct{ action, request, body, want string }{
		{"issue.create", "POST /projects/1/issues", `{"title":"a"}`, ""},
		{"issue.create", "POST /projects/1/isues", `{"title":"a"}`, "no row has the route"},
		{"issue.create", "PATCH /projects/1/issues", `{"title":"a"}`, "no row has the route"},
		{"issue.create", "GET /projects/1/issues", ``, "never sent"},
		{"issue.create", "POST /projects/1/issues", `{"description":"a"}`, "title is required"},
		{"issue.create", "POST /projects/1/issues", `{"title":"a","colour":"red"}`, "colour is unknown"},
		{"issue.create", "POST /projects/1/issues", `{"title":"a","confidential":"maybe"}`, "confidential"},
		{"issue.create", "POST /projects/1/issues", `{"title":["a"]}`, "title is no list"},
		{"issue.create", "POST /projects/1/issues?title=a", ``, "title belongs in the body"},
		{"environment.list", "GET /projects/1/environments", `{"name":"a"}`, "name belongs in the query"},
		{"environment.list", "GET /projects/1/environments?states=gone", ``, "states"},
		{"environment.list", "GET /projects/1/environments?page=two", ``, "page"},
		{"environment.get", "GET /projects/1/environments/staging", ``, "environment_id"},
		{"ci_variable.update", "PUT /projects/1/variables/A", `{"filter":{"scope":"a"}}`, "filter[scope] is unknown"},
		{
			"environment.protected_protect", "POST /projects/1/protected_environments",
			`{"name":"a","deploy_access_levels":[{"access_level":7}]}`, "access_level",
		},
		{"package.download", "GET /projects/1/packages/generic/a/1/b?colour=red", ``, "colour is unknown"},
	} {
		method, target, _ := strings.Cut(wrong.request, " ")
		address, _ := url.Parse(target)
		request := gitlabtest.Request{
			Method: method,
			Path:   address.Path,
			Query:  address.Query(),
			Header: asJSON,
			Body:   wrong.body,
		}
		err := checkCall(described, call{action: catalog.Get(wrong.action)}, []gitlabtest.Request{request})
		if (err == nil) != (wrong.want == "") || !strings.Contains(fmt.Sprint(err), wrong.want) {
			t.Errorf("%s %s: got %v, want %q", wrong.request, wrong.body, err, wrong.want)
		}
	}
}

// recorder returns a GitLab that accepts everything, and a session with no rule in the way.
func recorder(t *testing.T) (*gitlabtest.Server, *gitlabtest.Session) {
	dir := t.TempDir()
	t.Chdir(dir)
	server := gitlabtest.New(t)
	server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		readAsList := strings.HasSuffix(r.URL.Path, "/discussions") || strings.HasSuffix(r.URL.Path, "/diff")
		if r.Method == http.MethodGet && readAsList {
			gitlabtest.Answer(http.StatusOK, "[]")(w, r)
			return
		}
		gitlabtest.SampleAnswer(w, r)
	})
	server.Reply("GET /user", http.StatusOK, `{"id":1,"username":"sample","is_admin":true}`)
	server.Reply("GET /projects/1/jobs/1", http.StatusOK, `{"id":1,"status":"success"}`)
	server.Reply("GET /projects/1/pipelines/1", http.StatusOK, `{"id":1,"status":"success"}`)
	rules := policy.Rules{Yolo: true, IgnoreScopes: true, Tier: new(catalog.Ultimate)}
	return server, server.Session(engine.Options{Rules: rules, AllowedDirs: []string{dir}})
}

type call struct {
	action *catalog.Action
	args   jsonobj.Object
}

// sentArgs are sample arguments without the optional ones that only a hook reads: no description has those, and
// many exclude each other.
func sentArgs(a *catalog.Action, all bool) jsonobj.Object {
	least := gitlabtest.SampleArgs(a, false)
	args := gitlabtest.SampleArgs(a, all)
	for _, p := range a.Params() {
		switch {
		case p.Local && !least.Has(p.Name) && p.Name != "content_base64" && p.Name != "filename":
			delete(args, p.Name)
		case strings.HasSuffix(p.Name, "discussion_id") && args.Has(p.Name):
			args.Set(p.Name, strings.Repeat("a", 40)) // a shorter one is looked up
		}
	}
	return args
}

// callsOf returns one call for each of a row's variants, or for each of its routes with that route's parameters.
func callsOf(a *catalog.Action, all bool) (calls []call) {
	if a.Variant != "" {
		for _, variant := range a.Variants() {
			calls = append(calls, call{a, sentArgs(a.For(variant), all).With(a.Variant, variant)})
		}
		return calls
	}
	if len(a.Routes) == 1 || !all {
		return apart(a, sentArgs(a, all))
	}
	for _, route := range a.Routes {
		args := sentArgs(a, all)
		anyRoute := bareParams(a, a.Routes...)
		thisRoute := bareParams(a, route)
		for _, p := range a.Params() {
			if anyRoute.Find(p.WireName()) != nil && thisRoute.Find(p.WireName()) == nil {
				delete(args, p.Name)
			}
		}
		calls = append(calls, call{a, args})
	}
	return calls
}

// apart gives a call of its own to each parameter that the row allows only with or without another.
func apart(a *catalog.Action, args jsonobj.Object) (calls []call) {
	for _, added := range a.Additions() {
		depends := added.StandIn.Remedy == catalog.OnlyWith || added.StandIn.Remedy == catalog.NotWith
		if depends && added.Value == "" && args.Has(added.Name) {
			calls = append(calls, call{a, sentArgs(a, false).Merged(args.Pick(added.Name))})
			args = args.Without(added.Name)
		}
	}
	return append(calls, call{a, args})
}

// checkCall holds every request of a call to the description, those of its hooks too.
func checkCall(described map[string]*operation, c call, sent []gitlabtest.Request) error {
	var errs []error
	own := false
	for _, request := range sent {
		if request.Path == "/api/graphql" {
			continue
		}
		m, err := messageOf(request)
		if err != nil {
			return fmt.Errorf("%s: %w", request, err)
		}
		a, route := rowFor(c.action, m)
		if a == nil {
			return fmt.Errorf("no row has the route of %s", request)
		}
		own = own || a == c.action
		if err := checkMessage(described, a, route, m); err != nil {
			errs = append(errs, fmt.Errorf("%s %s: %w", request.Method, request.Path, err))
		}
	}
	if !own {
		errs = append(errs, fmt.Errorf("%s was never sent, only %v", c.action.Routes, sent))
	}
	return errors.Join(errs...)
}

func checkMessage(described map[string]*operation, a *catalog.Action, route catalog.Route, m message) error {
	if a.Variant != "" {
		route = catalog.Route(strings.Replace(string(route), ":"+a.Variant, m.segments[len(m.segments)-1], 1))
	}
	op := described[route.Shape()]
	if op == nil && !a.Undescribed {
		return fmt.Errorf("GitLab has no %s", route)
	} else if op == nil {
		op = &operation{path: make([]*openapi3.Schema, len(route.Placeholders()))}
	}
	return op.check(route, m, correctionsOf(a))
}

// rowFor finds the row that made a request: the one called, or else the one whose route fits most closely.
func rowFor(called *catalog.Action, m message) (best *catalog.Action, route catalog.Route) {
	for _, a := range append([]*catalog.Action{called}, everyRow()...) {
		for _, r := range a.Routes {
			if fits(r, m) && (best == nil || len(r.Placeholders()) < len(route.Placeholders())) {
				best = a
				route = r
			}
		}
		if best == called {
			break
		}
	}
	return best, route
}

func fits(route catalog.Route, m message) bool {
	return route.Method() == m.method &&
		slices.EqualFunc(strings.Split(route.Shape(), "/")[1:], m.segments,
			func(want, got string) bool { return want == "{}" || want == got })
}

func messageOf(r gitlabtest.Request) (message, error) {
	m := message{method: r.Method, query: nest(r.Query)}
	for segment := range strings.SplitSeq(r.Path[1:], "/") {
		segment, _ = url.PathUnescape(segment)
		m.segments = append(m.segments, segment)
	}
	switch kind, options, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case kind == "application/json" && r.Body != "":
		return m, json.Unmarshal([]byte(r.Body), &m.body)
	case kind == "multipart/form-data":
		form, err := multipart.NewReader(strings.NewReader(r.Body), options["boundary"]).ReadForm(1 << 20)
		if err != nil {
			return m, err
		}
		for name, files := range form.File {
			form.Value[name] = []string{files[0].Filename}
		}
		m.body = nest(form.Value)
	}
	return m, nil
}

// nest reads names such as a[]=1, a[b]=1 and a[][b]=1 as Rails does, for lists of one item.
func nest(values url.Values) map[string]any {
	var put func(into any, keys []string, value text) any
	put = func(into any, keys []string, value text) any {
		switch list, _ := into.([]any); {
		case len(keys) == 0:
			return value
		case keys[0] == "":
			return []any{put(append(list, nil)[0], keys[1:], value)}
		}
		object, exists := into.(map[string]any)
		if !exists {
			object = map[string]any{}
		}
		object[keys[0]] = put(object[keys[0]], keys[1:], value)
		return object
	}
	root := map[string]any{}
	for name := range values {
		put(root, strings.Split(strings.ReplaceAll(name, "]", ""), "["), text(values.Get(name)))
	}
	return root
}
