package hook_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// olderGitLab lacks Namespace.workItems, and has epic 3 (id 30) with the issues 7 and 8.
func olderGitLab(t *testing.T, version string) *graphQLServer {
	rules := policy.Rules{Yolo: true, Tier: new(catalog.Ultimate)}
	g := newGraphQL(t, rules, map[string]string{
		"listWorkItems": `{"errors":[{"message":"Field 'workItems' doesn't exist on type 'Namespace'"}]}`,
	})
	g.Reply("GET /metadata", http.StatusOK, fmt.Sprintf(`{"version":%q,"enterprise":true}`, version))
	g.Session = g.Server.Session(engine.Options{Rules: rules}) // one that has probed that version
	g.Reply("GET /groups/acme/epics/3", http.StatusOK, `{"id":30,"iid":3,"title":"Checkout"}`)
	g.Reply("GET /groups/acme/epics/3/issues", http.StatusOK,
		`[{"id":70,"epic_issue_id":700},{"id":80,"epic_issue_id":800}]`)
	for _, iid := range []int{7, 8, 9} {
		g.Reply(fmt.Sprint("GET /projects/acme%2Fshop/issues/", iid), http.StatusOK, fmt.Sprintf(`{"id":%d0}`, iid))
	}
	g.Fallback = gitlabtest.Answer(http.StatusOK, `{"issue":{"iid":7}}`)
	return g
}

func (g *graphQLServer) lastRequest() string {
	requests := g.Requests()
	last := requests[len(requests)-1]
	return strings.TrimSpace(last.Method + " " + last.Path + " " + last.Query.Encode() + last.Body)
}

func TestEpicsGoByRESTBeforeTheyWereWorkItems(t *testing.T) {
	const epic = `"group_id":"acme","epic_iid":3`
	const issue = epic + `,"project_id":"acme/shop","issue_iid":7`
	g := olderGitLab(t, "17.9.1-ee")
	for _, c := range []struct{ action, params, want string }{
		{"epic_get", epic, "GET /groups/acme/epics/3"},
		{
			"epic_create", `"group_id":"acme","title":"T","labels":["a","b"],"due_date":"2026-05-01","parent_iid":3`,
			`POST /groups/acme/epics {"due_date_fixed":"2026-05-01","due_date_is_fixed":true,"labels":"a,b",` +
				`"parent_id":30,"title":"T"}`,
		},
		{"epic_close", epic, `PUT /groups/acme/epics/3 {"state_event":"close"}`},
		{"epic_delete", epic, "DELETE /groups/acme/epics/3"},
		{"epic_issue_assign", issue, "POST /groups/acme/epics/3/issues/70"},
		{"epic_issue_remove", issue, "DELETE /groups/acme/epics/3/issues/700"},
		{
			"epic_issue_update", issue + `,"adjacent_iid":8,"relative_position":"before"`,
			`PUT /groups/acme/epics/3/issues/700 {"move_after_id":800}`,
		},
		{"epic_note_create", epic + `,"body":"/close"`, `POST /groups/acme/epics/30/notes {"body":"\\/close"}`},
		{"epic_note_get", epic + `,"note_id":5`, "GET /groups/acme/epics/30/notes/5"},
		{"epic_note_update", epic + `,"note_id":5,"body":"B"`, `PUT /groups/acme/epics/30/notes/5 {"body":"B"}`},
		{"epic_discussion_delete_note", epic + `,"note_id":5`, "DELETE /groups/acme/epics/30/notes/5"},
		{"epic_discussion_get", epic + `,"discussion_id":"ab"`, "GET /groups/acme/epics/30/discussions/ab"},
		{"epic_discussion_create", epic + `,"body":"B"`, `POST /groups/acme/epics/30/discussions {"body":"B"}`},
		{
			"epic_discussion_add_note", epic + `,"discussion_id":"ab","body":"B"`,
			`POST /groups/acme/epics/30/discussions/ab/notes {"body":"B"}`,
		},
		{"event_epic_label_list", epic, "GET /groups/acme/epics/30/resource_label_events"},
	} {
		g.Call("group."+c.action, "{"+c.params+"}")
		got := g.lastRequest()
		if got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.action, got, c.want)
		}
	}
	g.Refused("group.epic_update", "{"+epic+`,"weight":3}`, "weight needs GitLab 18.1")
	g.Refused("group.epic_issue_remove", "{"+epic+`,"project_id":"acme/shop","issue_iid":9}`, "not in that epic")
}

func TestEpicListsKeepTheirCursorsOnAnOlderGitLab(t *testing.T) {
	for _, version := range []string{"16.11.0-ee", ""} {
		g := olderGitLab(t, version)
		g.Reply("GET /groups/acme/epics", http.StatusOK, `[{"id":30,"iid":3,"labels":["a"]}]`, "X-Next-Page", "3")
		result := g.Call("group.epic_list", `{"group_id":"acme","sort":"updated_desc","first":1,"after":"offset:1"}`)
		g.equal(result.JSON.Get("[epics,page_info.end_cursor]"), `[[{"iid":3,"labels":["a"]}],"offset:2"]`)
		const want = "GET /groups/acme/epics include_descendant_groups=true&" +
			"order_by=updated_at&page=2&per_page=1&sort=desc"
		got := g.lastRequest()
		if got != want {
			t.Errorf("on %q sent %s", version, got)
		}
	}
}

func TestEpicFiltersThatRESTLacksAreAppliedHere(t *testing.T) {
	g := olderGitLab(t, "17.9.0-ee")
	g.Reply("GET /groups/acme/epics", http.StatusOK,
		`[{"id":1,"iid":1,"due_date":"2026-03-04"},{"id":2,"iid":2,"due_date":"2026-03-05"},{"id":3,"iid":3}]`)
	for filter, want := range map[string]string{`"iids":[1,3]`: "[1,3]", `"due_before":"2026-03-04"`: "[1]"} {
		g.equal(g.Call("group.epic_list", `{"group_id":"acme",`+filter+`}`).JSON.Get("epics.#.iid"), want)
	}
}

func TestEpicCommentsLeaveOutActivityOnAnOlderGitLab(t *testing.T) {
	g := olderGitLab(t, "17.9.0-ee")
	g.Reply("GET /groups/acme/epics/30/notes", http.StatusOK, `[{"id":1,"system":true},{"id":2}]`)
	g.equal(g.Call("group.epic_note_list", `{"group_id":"acme","epic_iid":3}`).JSON.Get("notes.#.id"), "[2]")
}

func TestWorkItemsAreListedAsIssuesOnAnOlderGitLab(t *testing.T) {
	g := olderGitLab(t, "17.9.0-ee")
	g.Reply("GET /projects/acme/issues", http.StatusNotFound, `{"message":"404 Project Not Found"}`)
	g.Reply("GET /groups/acme/issues", http.StatusOK, `[{"id":1,"iid":4,"issue_type":"task"}]`)
	result := g.Call("issue.work_item_list",
		`{"group_id":"acme","types":["task"],"sort":"title_asc","milestone":["M"]}`)
	g.equal(result.JSON.Get("work_items"), `[{"iid":4,"type":"task"}]`)
	const want = "GET /groups/acme/issues issue_type=task&milestone=M&order_by=title&page=1&per_page=20&sort=asc"
	got := g.lastRequest()
	if got != want {
		t.Errorf("sent %s", got)
	}
}

func TestAWorkItemIsFoundThroughItsProjectOnTheOldestGitLab(t *testing.T) {
	g := olderGitLab(t, "16.0.8")
	g.answers["getProjectWorkItem"] = `{"data":{"project":{"workItems":{"nodes":[{"iid":"4","title":"T"}]}}}}`
	g.equal(g.Call("issue.work_item_get", `{"project_id":"acme/shop","iid":4}`).JSON.Get("[iid,title]"), `[4,"T"]`)
}

func TestAnUnknownMinorFieldIsLeftOut(t *testing.T) {
	g := olderGitLab(t, "18.1.0-ee")
	g.answers["getWorkItem"] = `{"data":{"namespace":{"workItem":{"iid":"4"}}}}`
	g.answers["getWorkItem userDiscussionsCount"] = `{"errors":[
		{"message":"Field 'userDiscussionsCount' doesn't exist on type 'WorkItem'"},
		{"message":"No such type WorkItemWidgetStatus, so it can't be a fragment condition"},
		{"message":"Field 'title' doesn't exist on type 'Milestone'","path":["fragment workItem",
			"milestone","title"]}]}`
	result := g.Call("issue.work_item_get", `{"project_id":"acme/shop","iid":4}`)
	if !strings.Contains(result.Markdown, "user_discussions_count") {
		t.Errorf("the result does not say what it lacks: %s", result.Markdown)
	}
	query := g.last().Get("query").Str
	for part, want := range map[string]bool{
		"WidgetStatus":    false,
		"WidgetMilestone": false,
		"weight":          true,
		"iid title":       true,
	} {
		if strings.Contains(query, part) != want {
			t.Errorf("%s in %s", part, query)
		}
	}

	g.answers["getWorkItem userDiscussionsCount"] = `{"errors":[
		{"message":"Field 'workItem' doesn't exist on type 'Namespace'"}]}`
	g.Refused("issue.work_item_get", `{"project_id":"acme/shop","iid":4}`, "newer version")
	sent := g.Requests()
	if len(sent) != 1 {
		t.Errorf("the result itself was left out: %v", sent)
	}
}
