package engine_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// A shelf is a list in pages that a test can change between requests.
type shelf struct {
	mu       sync.Mutex
	ids      []int
	totals   bool
	silent   bool             // no paging headers at all
	after    func(served int) // runs under the lock after each request
	served   int
	failFrom int // the first page that fails
}

func newShelf(items int) *shelf {
	s := &shelf{totals: true}
	for id := range items {
		s.ids = append(s.ids, id+1)
	}
	return s
}

func (s *shelf) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	page, _ := strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
	size, _ := strconv.Atoi(cmp.Or(r.FormValue("per_page"), "20"))
	if s.failFrom > 0 && page >= s.failFrom {
		gitlabtest.Answer(http.StatusBadGateway, `{"message":"down"}`)(w, r)
		return
	}
	var items []string
	for _, id := range s.ids[min((page-1)*size, len(s.ids)):min(page*size, len(s.ids))] {
		items = append(items, fmt.Sprintf(`{"id":%d,"iid":%[1]d,"title":"issue %[1]d"}`, id))
	}
	if !s.silent {
		w.Header().Set("X-Page", strconv.Itoa(page))
	}
	if !s.silent && page*size < len(s.ids) {
		w.Header().Set("X-Next-Page", strconv.Itoa(page+1))
	}
	if !s.silent && s.totals {
		w.Header().Set("X-Total", strconv.Itoa(len(s.ids)))
		w.Header().Set("X-Total-Pages", strconv.Itoa((len(s.ids)+size-1)/size))
	}
	gitlabtest.Answer(http.StatusOK, "["+strings.Join(items, ",")+"]")(w, r)
	s.served++
	if s.after != nil {
		s.after(s.served)
	}
}

const (
	issuesRoute = "GET /projects/1/issues"
	tallyIssues = `{"project_id":1,"order_by":"updated_at","stats":"count(id), distinct(id)"}`
)

func TestAListThatShiftsYieldsEachItemOnce(t *testing.T) {
	changes := map[string]struct {
		change func(ids []int) []int
		totals bool
		want   int
	}{
		"one moves to the end":            {func(ids []int) []int { return append(ids[1:], ids[0]) }, true, 350},
		"one moves to the end, no totals": {func(ids []int) []int { return append(ids[1:], ids[0]) }, false, 350},
		"one moves to the front": {
			func(ids []int) []int { return slices.Concat(ids[349:], ids[:349]) },
			true,
			350,
		},
		"one moves to the front, no totals": {
			func(ids []int) []int { return slices.Concat(ids[349:], ids[:349]) },
			false,
			350,
		},
		"one that was read leaves the list":   {func(ids []int) []int { return ids[1:] }, true, 350},
		"one that was unread leaves the list": {func(ids []int) []int { return ids[:349] }, true, 349},
		"one is added":                        {func(ids []int) []int { return slices.Insert(ids, 0, 999) }, true, 350},
	}
	for name, c := range changes {
		server, s := agreeable(t, engine.Options{})
		list := newShelf(350)
		list.totals = c.totals
		list.after = func(served int) {
			if served == 1 {
				list.ids = c.change(list.ids)
			}
		}
		server.Handle(issuesRoute, list.ServeHTTP)
		result := s.Call("issue.list", tallyIssues)
		want := fmt.Sprintf(`{"count(id)":%d,"distinct(id)":%[1]d}`, c.want)
		if result.JSON.Get("rows.0").Raw != want || result.Partial {
			t.Errorf("%s: %s", name, result.Structured)
		}
	}
}

func TestAFullPageWithoutHeadersIsNotTheEnd(t *testing.T) {
	for _, items := range []int{99, 100, 250, 300} {
		server, s := agreeable(t, engine.Options{})
		list := newShelf(items)
		list.silent = true
		server.Handle(issuesRoute, list.ServeHTTP)
		result := s.Call("issue.list", tallyIssues)
		if result.JSON.Get("scan.scanned").Int() != int64(items) || result.Partial {
			t.Errorf("%d items: %s", items, result.Structured)
		}
	}
}

func TestAFailedPageIsNeverTakenForTheEnd(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	list := newShelf(350)
	list.failFrom = 3
	server.Handle(issuesRoute, list.ServeHTTP)

	result := s.Call("issue.list", tallyIssues)
	const warning = "Incomplete: this covers only the first 200 items"
	if !strings.HasPrefix(result.Structured, `{"notices":["`+warning) || result.JSON.Get("scan.complete").Bool() {
		t.Error(result.Structured)
	}
	if !strings.HasPrefix(result.Markdown, "# rows (1)\nNote: "+warning) || !result.Partial {
		t.Error(result.Markdown)
	}
	result = s.Call("issue.list", `{"project_id":1,"max_items":350,"fields":"iid"}`)
	if result.JSON.Get("issues.#").Int() != 200 || result.JSON.Get("pagination.next_page").Int() != 3 ||
		!result.Partial {
		t.Error(result.JSON.Get("[notices,pagination]"))
	}
}

func TestAQuestionSpendsNoNeedlessRequest(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Handle(issuesRoute, newShelf(5000).ServeHTTP)
	count := s.Call("issue.list", `{"project_id":1,"stats":"count"}`).JSON.Get("rows.0.count").Int()
	if count != 5000 {
		t.Errorf("counted %d", count)
	}
	s.Refused("issue.list", `{"project_id":1,"where":"titel ~ x"}`, `no item has the field "titel"`, "title")
	s.Refused("issue.list", `{"project_id":1,"where":"title ~"}`, "expected a value")
	s.Call("issue.list", `{"project_id":1,"where":"iid > 3","top":5}`)
	sent := server.Requests()
	if len(sent) != 3 {
		t.Errorf("sent %v", sent)
	}
}

func TestALongAnswerToAQuestionGoesOnWithResume(t *testing.T) {
	const budget = 2000
	server, s := agreeable(t, engine.Options{MaxResultBytes: budget})
	server.Handle(issuesRoute, newShelf(300).ServeHTTP)
	var seen []int64
	walk(
		t,
		s,
		"issue.list",
		`{"project_id":1,"where":"iid > 50","sort_by":"-iid"}`,
		true,
		budget,
		func(part gjson.Result) {
			for _, iid := range part.Get("issues.#.iid").Array() {
				seen = append(seen, -iid.Int())
			}
		},
	)
	if len(seen) != 250 || !slices.IsSorted(seen) || len(slices.Compact(seen)) != 250 {
		t.Errorf("saw %v", seen)
	}
}

func TestResumeNamesWhatItContinues(t *testing.T) {
	server, s := agreeable(t, engine.Options{MaxResultBytes: 3000})
	text := strings.Repeat("a line of the description\n", 150)
	serve := func(labels, description string) {
		issue := `{"iid":2,"labels":` + labels + `,"description":` + jsonobj.Encode(description) + `}`
		server.Reply("GET /projects/1/issues/2", http.StatusOK, issue)
	}
	serve(`["bug"]`, text)
	first := s.Call("issue.get", `{"project_id":1,"issue_iid":2}`)
	again := `{"project_id":1,"issue_iid":2,"resume":` + first.JSON.Get("pagination.next_params.resume").Raw + `}`

	serve(`[]`, text)
	rest := s.Call("issue.get", again)
	if first.JSON.Get("description").Str+rest.JSON.Get("description").Str != text {
		t.Errorf("after a label was lost, the rest is %s", rest.Structured)
	}
	serve(`["bug"]`, "A new first line\n"+text)
	s.Refused("issue.get", again, "has changed", "start again")
}

func TestResumeFindsItsItemWhenEarlierOnesHaveGone(t *testing.T) {
	server, s := agreeable(t, engine.Options{MaxResultBytes: 1500})
	list := newShelf(100)
	server.Handle(issuesRoute, list.ServeHTTP)
	first := s.Call("issue.list", `{"project_id":1,"per_page":100}`).JSON
	shown := int(first.Get("issues.#").Int())
	again := `{"project_id":1,"per_page":100,"resume":` + first.Get("pagination.next_params.resume").Raw + `}`

	list.ids = list.ids[5:]
	next := s.Call("issue.list", again).JSON.Get("issues.0.iid").Int()
	if next != int64(shown+1) {
		t.Errorf("after %d came %d", shown, next)
	}
	list.ids = append(slices.DeleteFunc(list.ids, func(id int) bool { return id == shown+1 }), shown+1)
	s.Refused("issue.list", again, "has changed")
}

func TestAFilteredListReadsNoPagePastItsLast(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Handle("GET /projects/1/milestones", newShelf(152).ServeHTTP)
	s.Call("project.milestone_list", `{"project_id":1,"start_date":"2026-01-01","stats":"count"}`)
	sent := sentLines(server)
	if strings.Count(sent, "/milestones") != 2 {
		t.Error(sent)
	}
}

func TestABranchThatIsPushedToBetweenPagesCountsOnce(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Handle("GET /projects/1/repository/branches", func(w http.ResponseWriter, r *http.Request) {
		page := cmp.Or(r.FormValue("page"), "1")
		branches := fmt.Sprintf(`[{"name":"busy","commit":{"id":"%s"}},{"name":"b%[1]s","commit":{}}]`, page)
		next := map[string]string{"1": "2"}[page]
		gitlabtest.Answer(http.StatusOK, branches, "X-Page", page, "X-Next-Page", next)(w, r)
	})
	result := s.Call("branch.list", `{"project_id":1,"stats":"count"}`)
	if result.JSON.Get("rows.0.count").Int() != 3 {
		t.Error(result.Structured)
	}
}

func TestManyShortTextsThatWereAskedForMakeATable(t *testing.T) {
	for text, table := range map[string]bool{`a | b`: true, `a\nb`: false} {
		server, s := agreeable(t, engine.Options{})
		items := strings.Repeat(`{"iid":1,"description":"short"},`, 10) + `{"iid":2,"description":"` + text + `"}`
		server.Reply(issuesRoute, http.StatusOK, "["+items+"]")
		result := s.Call("issue.list", `{"project_id":1,"fields":"iid,description"}`)
		if strings.Contains(result.Markdown, "|iid|description|") != table ||
			strings.Contains(result.Markdown, "a | b") {
			t.Error(result.Markdown)
		}
	}
}

func TestAQuestionKnowsAnItemsProjectAndARulesRole(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Reply("GET /groups/1/issues", http.StatusOK,
		`[{"id":1,"references":{"full":"a/b#1"}},{"id":2,"references":{"full":"a/c#1"}}]`)
	server.Reply("GET /projects/1/protected_branches", http.StatusOK,
		`[{"id":1,"name":"main","push_access_levels":[{"id":7,"access_level":40}]}]`)
	for _, c := range [][3]string{
		{"issue.list_group", `{"group_id":1,"group_by":"project"}`, `{"project":"a/c","count":1}`},
		{"issue.list_group", `{"group_id":1,"where":"project = a/b"}`, `{"scan":{"scanned":2,"matched":1`},
		{"branch.list_protected", `{"project_id":1,"where":"push_access_levels = maintainer"}`, `"matched":1`},
	} {
		result := s.Call(c[0], c[1])
		if !strings.Contains(result.Structured, c[2]) {
			t.Errorf("%s: %s", c[1], result.Structured)
		}
	}
}

func TestJobsAreFilteredByRefWhereGitLabIgnoresIt(t *testing.T) {
	server := gitlabtest.Sample(t, "16.11").Server
	server.Reply("GET /projects/42/jobs", http.StatusOK, `[{"id":2,"ref":"main"},{"id":1,"ref":"next"}]`)
	result := server.Session(engine.Options{}).Call("job.list_project", `{"project_id":42,"ref":"next"}`)
	ids := result.JSON.Get("jobs.#.id").Raw
	if ids != "[1]" {
		t.Error(ids)
	}
}
