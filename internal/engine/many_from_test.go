package engine_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

var unattended = engine.Options{Rules: policy.Rules{Yolo: true}}

func sentLines(server *gitlabtest.Server) string {
	var lines []string
	for _, request := range server.Requests() {
		lines = append(lines, strings.TrimSpace(request.String()+" "+request.Body))
	}
	return strings.Join(lines, "\n")
}

func TestAnItemSuppliesItsOwnIDs(t *testing.T) {
	for _, c := range []struct {
		action, params string
		route, items   string
		want           string
	}{
		{
			"release.delete", `{"project_id":1,"each":{"from":"release.list"}}`,
			"releases", `[{"name":"Spring","tag_name":"v2"}]`, "DELETE /projects/1/releases/v2",
		},
		{
			"ci_variable.delete", `{"project_id":1,"each":{"from":"ci_variable.list"}}`,
			"variables", `[{"key":"A","environment_scope":"*"},{"key":"A","environment_scope":"live"}]`, "=live",
		},
		{
			"repository.file_get", `{"project_id":1,"each":{"from":"repository.tree","params":{"ref":"next"}}}`,
			"repository/tree", `[{"id":"a","path":"a","type":"blob"}]`, "files/a?ref=next",
		},
		{
			"issue.list", `{"each":{"from":"project.milestone_list","params":{"project_id":1}}}`,
			"milestones", `[{"id":5,"project_id":1,"title":"Spring"}]`, "issues?milestone=Spring",
		},
		{
			"pipeline.diagnose", `{"project_id":1,"each":"merge_request.list"}`,
			"merge_requests", `[{"iid":7,"project_id":1,"pipeline":{"id":3}}]`, "GET /projects/1/merge_requests/7",
		},
		{
			"pipeline.list", `{"project_id":1,"each":"repository.commit_list"}`,
			"repository/commits", `[{"id":"` + strings.Repeat("a", 40) + `"}]`, "&sha=aaaa",
		},
		{
			"repository.commit_list", `{"project_id":1,"each":"branch.list"}`,
			"repository/branches", `[{"name":"next"}]`, "ref_name=next",
		},
		{
			"issue.note_delete", `{"project_id":1,"issue_iid":7,"each":{"from":"note_list"}}`,
			"issues/7/notes", `[{"id":3}]`, "DELETE /projects/1/issues/7/notes/3",
		},
		{
			"issue.note_delete", `{"url":"a/b#7","each":{"from":"issue.note_list","params":{"group_by":"","each":[]}}}`,
			"issues/7/notes", `[{"id":3}]`, "DELETE /projects/a%2Fb/issues/7/notes/3",
		},
	} {
		server, s := agreeable(t, unattended)
		server.Reply("GET /projects/1/"+c.route, http.StatusOK, c.items)
		server.Reply("GET /projects/a%2Fb/"+c.route, http.StatusOK, c.items)
		_, err := s.Try(c.action, c.params)
		sent := sentLines(server)
		if !strings.Contains(sent, c.want) {
			t.Errorf("%s %s: %v\n%s", c.action, c.params, err, sent)
		}
	}
}

func TestAPlanNamesItemsAsPeopleDo(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Reply("GET /projects/1/labels", http.StatusOK, `[{"id":8,"name":"bug"},{"id":9,"name":"docs"}]`)
	server.Reply("GET /projects/1/pipelines", http.StatusOK, `[{"id":70,"project_id":1}]`)
	server.Reply("GET /projects/1/variables", http.StatusOK,
		`[{"key":"A","environment_scope":"*"},{"key":"A","environment_scope":"live"}]`)
	for _, c := range [][3]string{
		{"ci_variable.delete", "ci_variable.list", `["A","A (live)"]`},
		{"project.label_delete", "project.label_list", `["bug (8)","docs (9)"]`},
		{"pipeline.delete", "pipeline.list", `["70"]`},
	} {
		plan := s.Call(c[0], `{"each":{"from":"`+c[1]+`","params":{"project_id":1}}}`).JSON
		got := plan.Get("targets").Raw
		if got != c[2] {
			t.Errorf("%s names %s", c[0], got)
		}
	}
}

func TestAPageSizeNeverDropsTargetsInSilence(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Handle(issuesRoute, newShelf(250).ServeHTTP)
	const closing = `{"project_id":1,"state_event":"close","each":{"from":"issue.list","params":`
	plan := s.Call("issue.update", closing+`{"per_page":100}}}`).JSON
	if plan.Get("count").Int() != 250 {
		t.Errorf("the largest page size left %s targets", plan.Get("count"))
	}
	for _, first := range []string{`{"per_page":20}`, `{"max_items":20}`} {
		plan := s.Call("issue.update", closing+first+`}}`).JSON
		if plan.Get("count").Int() != 20 || !strings.Contains(plan.Get("notices").Raw, "only the first 20") {
			t.Errorf("%s: %s", first, plan.Get("[count,notices]"))
		}
	}
}

func TestAListThatKeepsGrowingAtTheFrontLosesNothing(t *testing.T) {
	for _, totals := range []bool{true, false} {
		server, s := agreeable(t, engine.Options{})
		list := newShelf(950)
		list.totals = totals
		list.after = func(served int) { list.ids = slices.Insert(list.ids, 0, 5000+served) }
		server.Handle("GET /projects/1/pipelines", func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("page") == "2" { // so that later pages overtake it
				time.Sleep(20 * time.Millisecond)
			}
			list.ServeHTTP(w, r)
		})
		result := s.Call("pipeline.list", `{"project_id":1,"where":"id < 5000","stats":"count"}`)
		if result.JSON.Get("rows.0.count").Int() != 950 || result.Partial {
			t.Errorf("totals %t: %s", totals, result.Structured)
		}
	}
}

func TestAScanStopsEarlyOnlyIfThePageBearsOutItsOrder(t *testing.T) {
	const recent, old = `"created_at":"2026-03-02T00:00:00Z"`, `"created_at":"2020-01-01T00:00:00Z"`
	for items, want := range map[string]string{
		`[{"id":1,` + recent + `},{"id":2,` + old + `},{"id":3,` + old + `}]`:    `[1,1]`,
		`[{"id":1,` + recent + `},{"id":2,` + old + `},{"id":3,` + recent + `}]`: `[3,2]`, // one was imported
	} {
		server, s := agreeable(t, engine.Options{})
		server.Reply("GET /projects/1/pipelines", http.StatusOK, items)
		result := s.Call("pipeline.list", `{"project_id":1,"where":"created_at > 2026-01-01"}`).JSON
		got := result.Get("[scan.scanned,scan.matched]").Raw
		if got != want {
			t.Errorf("%s gave %s", items, got)
		}
	}
}

func TestAListWithoutHeadersNamesItsNextPageInBothForms(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	list := newShelf(50)
	list.silent = true
	server.Handle(issuesRoute, list.ServeHTTP)
	paging := s.Call("issue.list", `{"project_id":1}`).JSON.Get("pagination")
	if paging.Get("next_page").Int() != 2 {
		t.Error(paging)
	}
}

func TestACountForEachTargetTakesItsTotal(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Fallback = newShelf(950)
	result := s.Call("issue.list", `{"project_id":[1,2],"group_by":"target"}`).JSON
	const want = `[{"target":"1","count":950},{"target":"2","count":950}]`
	sent := len(server.Requests())
	if result.Get("rows").Raw != want || sent != 2 {
		t.Errorf("%d requests gave %s", sent, result.Raw)
	}
}

func TestCommitsToOneBranchRunInTurn(t *testing.T) {
	server, s := agreeable(t, unattended)
	var inFlight atomic.Int32
	server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer inFlight.Add(-1)
		if inFlight.Add(1) > 1 {
			gitlabtest.Answer(http.StatusBadRequest, `{"message":"Could not update refs/heads/main"}`)(w, r)
			return
		}
		time.Sleep(10 * time.Millisecond)
		gitlabtest.Answer(http.StatusCreated, `{}`)(w, r)
	})
	result := s.Call("repository.file_create",
		`{"project_id":1,"branch":"main","commit_message":"m","content":"x","file_path":["a","b","c","d"]}`)
	if result.JSON.Get("outcomes.done").Int() != 4 {
		t.Error(result.Structured)
	}
}

func TestAClientMayFillEveryOptionalField(t *testing.T) {
	for _, c := range [][3]string{
		{"issue.list", `{"project_id":1,"max_items":0,"author_id":0,"assignee_id":0}`, "GET /projects/1/issues"},
		{"issue.list", `{"project_id":1,"each":{"from":"","params":{}},"stats":false}`, "GET /projects/1/issues"},
		{"issue.list", `{"project_id":1,"each":false,"plan":null}`, "GET /projects/1/issues"},
		{
			"issue.get", `{"project_id":1,"each":[{"issue_iid":2,"project_id":"","fields":[]}]}`,
			"GET /projects/1/issues/2",
		},
		{"issue.create", `{"project_id":1,"title":"t","milestone_id":0}`, `POST /projects/1/issues {"title":"t"}`},
		// In an update, 0 is GitLab's own way to take something off.
		{
			"issue.update", `{"project_id":1,"issue_iid":2,"milestone_id":0}`,
			`PUT /projects/1/issues/2 {"milestone_id":0}`,
		},
	} {
		server, s := agreeable(t, engine.Options{})
		_, err := s.Try(c[0], c[1])
		sent := sentLines(server)
		if sent != c[2] {
			t.Errorf("%s %s: %v\n%s", c[0], c[1], err, sent)
		}
	}
}

func TestAZeroAsksForNoPaidFeature(t *testing.T) {
	server := gitlabtest.Sample(t, demo.Newest).Server
	server.Reply("GET /license", http.StatusOK, `{"plan":"free"}`)
	s := server.Session(engine.Options{})
	s.Refused("issue.update", `{"project_id":42,"issue_iid":1,"title":"t","weight":1}`, "needs the premium tier")
	s.Call("issue.update", `{"project_id":42,"issue_iid":1,"title":"t","weight":0}`)
}

func TestAMisspeltOptionIsNeverDropped(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	for _, name := range []string{"stat", "wheres", "tops", "eachs", "Each", "sorts_by"} {
		s.Refused("issue.list", `{"project_id":1,"`+name+`":"1"}`, "unknown parameter")
	}
	s.Refused("issue.update", `{"project_id":1,"issue_iid":1,"title":"t","plans":"a"}`, "unknown parameter")
	sent := sentLines(server)
	if sent != "" {
		t.Error(sent)
	}
	server.Handle(issuesRoute, newShelf(3).ServeHTTP)
	for _, order := range []string{`"sort_by[]":"-iid"`, `"sort_by":"iid","sort":"desc"`} {
		iids := s.Call("issue.list", `{"project_id":1,`+order+`}`).JSON.Get("issues.#.iid")
		if iids.Raw != "[3,2,1]" {
			t.Errorf("%s gave %s", order, iids)
		}
	}
}
