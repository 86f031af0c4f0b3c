package hook_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// graphQLServer answers by operation name; the part of a key after a space must occur in the request.
type graphQLServer struct {
	*gitlabtest.Server
	*gitlabtest.Session
	t       *testing.T
	answers map[string]string
}

func newGraphQL(t *testing.T, rules policy.Rules, answers map[string]string) *graphQLServer {
	g := &graphQLServer{Server: gitlabtest.New(t), t: t, answers: answers}
	g.Handle("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		operation := gjson.GetBytes(body, "operationName").Str
		answer := g.answers[operation]
		for key, special := range g.answers {
			name, text, ok := strings.Cut(key, " ")
			if ok && name == operation &&
				strings.Contains(string(body), text) {
				answer = special
			}
		}
		gitlabtest.Answer(http.StatusOK, answer)(w, r)
	})
	g.Session = g.Server.Session(engine.Options{Rules: rules})
	return g
}

// last returns the body of the last request, and forgets them all.
func (g *graphQLServer) last() gjson.Result {
	requests := g.Requests()
	return gjson.Parse(requests[len(requests)-1].Body)
}

func (g *graphQLServer) equal(got gjson.Result, want string) {
	g.t.Helper()
	if got.Raw != want {
		g.t.Errorf("got  %s\nwant %s", got.Raw, want)
	}
}

func (g *graphQLServer) wroteNothing() {
	g.t.Helper()
	for _, r := range g.Requests() {
		if strings.HasPrefix(gjson.Get(r.Body, "query").Str, "mutation") {
			g.t.Errorf("a mutation was sent: %s", r.Body)
		}
	}
}

const groupsPage = `{"data":{"groups":{"pageInfo":{"hasNextPage":true,"endCursor":"abc"},"nodes":[
	{"id":"gid://gitlab/Group/12","fullPath":"acme/web","name":"Web","description":"Sites",
			"visibility":"private","webUrl":"https://h/groups/acme/web","parent":{"id":"gid://gitlab/Group/3"}}]}}}`

func TestListGroupsSendsOnlyWhatIsUsed(t *testing.T) {
	g := newGraphQL(t, policy.Rules{}, map[string]string{"listGroups": groupsPage})
	g.Reply("GET /groups/3", http.StatusOK, `{"id":3,"full_path":"acme"}`)
	for params, want := range map[string]string{
		`{}`:                         `{"allAvailable":false,"first":20,"topLevelOnly":true}`,
		`{"search":"web"}`:           `{"allAvailable":false,"first":20,"search":"web","topLevelOnly":false}`,
		`{"include_subgroups":true}`: `{"allAvailable":false,"first":20,"topLevelOnly":false}`,
		`{"group_id":3,"include_subgroups":false,"first":5,"after":"x"}`: `{"after":"x","first":5,` +
			`"parentPath":"acme"}`,
		`{"parent_id":"acme","include_subgroups":true,"visibility":"Private"}`: `{"first":20,` +
			`"includeSubgroups":true,"parentPath":"acme","visibilityLevel":"private"}`,
	} {
		result := g.Call("list_groups", params)
		g.equal(
			result.JSON.Get("groups"),
			`[{"id":12,"full_path":"acme/web","name":"Web","description":"Sites","visibility":"private",`+
				`"parent_id":3,"web_url":"https://h/groups/acme/web"}]`,
		)
		g.equal(result.JSON.Get("page_info"), `{"has_next_page":true,"end_cursor":"abc"}`)
		sent := g.last()
		g.equal(sent.Get("variables"), want)
		for _, argument := range []string{"visibilityLevel", "includeSubgroups"} {
			if strings.Contains(sent.Get("query").Str, argument) != strings.Contains(want, argument) {
				t.Errorf("%s: %s in %s", params, argument, sent.Get("query"))
			}
		}
	}
	g.Refused("list_groups", `{"first":101}`, "1 to 100")
}

func TestListGroupsPagesThroughRESTOnAnOlderGitLab(t *testing.T) {
	g := newGraphQL(
		t,
		policy.Rules{},
		map[string]string{
			"listGroups": `{"errors":[{"message":"Field 'groups' doesn't accept argument 'includeSubgroups'"}]}`,
		},
	)
	g.Handle("GET /groups/acme/descendant_groups", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		var groups []string
		for id := (page-1)*size + 1; id <= min(page*size, 7); id++ {
			groups = append(
				groups,
				fmt.Sprintf(`{"id":%d,"parent_id":9,"visibility":%q}`, id,
					map[bool]string{true: "public", false: "private"}[id == 4]),
			)
		}
		if page*size < 7 {
			w.Header().Set("X-Next-Page", strconv.Itoa(page+1))
		}
		gitlabtest.Answer(http.StatusOK, "["+strings.Join(groups, ",")+"]")(w, r)
	})
	const filters = `{"parent_id":"acme","include_subgroups":true,"visibility":"private",`
	var ids, after string
	for _, size := range []int{2, 3, 3, 5} {
		result := g.Call("list_groups", fmt.Sprintf(filters+`"first":%d,"after":%q}`, size, after))
		ids += result.JSON.Get("groups.#.id").Raw
		after = result.JSON.Get("page_info.end_cursor").Str
	}
	if ids != "[1,2][3][5,6][7]" || after != "" {
		t.Errorf("the pages were %s, then %q", ids, after)
	}
	g.equal(g.Call("list_groups", filters+`"first":2,"max_items":50}`).JSON.Get("[groups.#.id,groups.0.parent_id]"),
		"[[1,2,3,5,6,7],9]")
	g.Refused("list_groups", filters+`"after":"abc"}`, "not a cursor")
}

func TestGraphQLFailuresAreNoEmptySuccesses(t *testing.T) {
	for _, c := range []struct{ action, answer, want string }{
		{"get", `{"data":{"vulnerability":null}}`, "vulnerability_id=5"},
		{"get", `{"data":{"vulnerability":{"title":"x"}},` +
			`"errors":[{"message":"Internal server error"}]}`, "Internal server error"},
		{"get", `{"errors":[{"message":"Field 'vulnerability' doesn't exist on type 'Query'"}]}`, "newer version"},
		{"get", `{}`, "neither data nor errors"},
		{"confirm", `{"data":{"vulnerabilityConfirm":{"vulnerability":null,` +
			`"errors":["Already confirmed"]}}}`, "Already confirmed"},
		{"confirm", `{"data":{"vulnerabilityConfirm":null}}`, "found nothing"},
		{"confirm", `{"data":{"vulnerabilityConfirm":null},` +
			`"errors":[{"message":"It does not exist or you don't have permission"}]}`, "ultimate tier"},
	} {
		g := newGraphQL(t, policy.Rules{}, map[string]string{c.action + "Vulnerability": c.answer})
		g.Refused("vulnerability."+c.action, `{"id":5}`, c.want)
	}
	g := newGraphQL(t, policy.Rules{}, map[string]string{
		"confirmVulnerability": `{"data":{"vulnerabilityConfirm":{"vulnerability":{"state":"CONFIRMED"},` +
			`"errors":[]}},"errors":[{"message":"Timeout on location"}]}`,
	})
	result := g.Call("vulnerability.confirm", `{"id":5}`)
	if !strings.Contains(result.Markdown, "The write succeeded") {
		t.Error(result.Markdown)
	}
}

func located(id, kind, more string) string {
	return `{"data":{"namespace":{"workItem":{"gid":"gid://gitlab/WorkItem/` + id +
		`","webUrl":"https://h/groups/acme/-/work_items/5","workItemType":{"name":"` + kind +
		`"},"widgets":[{}` + more + `]}}}}`
}

func TestWorkItemsAreFoundByPathAndIID(t *testing.T) {
	const item = `{"data":{"namespace":{"workItem":{"iid":"5","widgets":[{},{"labels":{"nodes":[{"title":"bug"}]}},` +
		`{"children":{"nodes":[null,{"iid":"6"}],"pageInfo":{"hasNextPage":true}}}]}}}}`
	g := newGraphQL(
		t,
		policy.Rules{},
		map[string]string{
			"getWorkItem":        item,
			"getWorkItem Weight": `{"errors":[{"message":"No such type WorkItemWidgetWeight"}]}`,
		},
	)
	g.Reply("GET /projects/8", http.StatusOK, `{"id":8,"path_with_namespace":"g/p"}`)
	for params, path := range map[string]string{
		`{"url":"` + g.URL + `/groups/g/-/epics/5"}`:      "g",
		`{"url":"` + g.URL + `/groups/g/-/work_items/5"}`: "g",
		`{"url":"` + g.URL + `/g/p/-/work_items/5"}`:      "g/p",
		`{"project_id":8,"issue_iid":"#5"}`:               "g/p",
	} {
		g.equal(g.Call("issue.work_item_get", params).JSON.Get("[iid,labels,children.#.iid,more_children]"),
			`[5,["bug"],[6],true]`)
		g.equal(g.last().Get("variables.{full_path,work_item_iid}"), `{"full_path":"`+path+`","work_item_iid":"5"}`)
	}
	g.Call("group.epic_get", `{"full_path":"g","iid":5}`)
	g.equal(g.last().Get("variables.{full_path,work_item_iid}"), `{"full_path":"g","work_item_iid":"5"}`)
}

func TestWorkItemFieldsAreTakenByName(t *testing.T) {
	g := newGraphQL(t, policy.Rules{}, map[string]string{
		"locateWorkItem": located("50", "Epic",
			`,{"labels":{"nodes":[{"gid":"L/1","name":"old"},{"gid":"L/2","name":"kept"}]}}`),
		`locateWorkItem :"9"`: located("90", "Epic", ""),
		"listWorkItemTypes": `{"data":{"namespace":{"workItemTypes":{"nodes":[{"id":"T/1","gid":"T/1",` +
			`"name":"Issue"},{"id":"T/7","gid":"T/7","name":"Key Result"}]}}}}`,
		"searchLabels": `{"data":{"project":null,"group":{"labels":{"nodes":[{"gid":"L/4",` +
			`"name":"bugfix"},{"gid":"L/3","name":"Bug"}]}}}}`,
		"createWorkItem": `{"data":{"workItemCreate":{"workItem":{"iid":"6"},"errors":[]}}}`,
		"updateWorkItem": `{"data":{"workItemUpdate":{"workItem":{"iid":"5"},"errors":[]}}}`,
		"updateWorkItem iterationWidget": `{"errors":[{"message":"Following widget keys are not supported by Epic ` +
			`type: [:iteration_widget]"}],"data":{"workItemUpdate":null}}`,
	})
	g.Call("issue.work_item_create",
		`{"project_id":"g/p","title":"t","type":"KEY_RESULT","labels":"bug","parent_iid":9,"description":"ok\n/close"}`)
	sent := g.last()
	g.equal(sent.Get("variables.[type_gid,label_gids,parent_gid]"), `["T/7",["L/3"],"gid://gitlab/WorkItem/90"]`)
	query := sent.Get("query").Str
	if strings.Contains(query, "weightWidget") ||
		strings.Contains(sent.Get("variables.description").Str, "\n/close") {
		t.Errorf("sent %s", sent.Raw)
	}
	g.Call(
		"group.epic_update",
		`{"group_id":"acme","epic_iid":5,"labels":["kept","bug"],"clear":["parent_iid","due_date","assignee_ids",`+
			`"description"]}`,
	)
	g.equal(
		g.last().Get("variables"),
		`{"add_label_gids":["L/3"],"assignee_ids":[],"description":"","due_date":null,"parent_gid":null,`+
			`"remove_label_gids":["L/1"],"work_item_gid":"gid://gitlab/WorkItem/50"}`,
	)
	g.Refused("issue.work_item_create", `{"full_path":"g/p","title":"t","type":"Story"}`, "Key Result")
	g.Refused("issue.work_item_update", `{"full_path":"acme","iid":5,"add_labels":["bugs"]}`, "bugfix")
	g.wroteNothing()
	g.Refused("issue.work_item_update", `{"group_id":"acme","epic_iid":5,"iteration_id":3}`, "iteration_widget",
		"does not have that field")
}

func TestAnIDCannotReachBeyondTheNamedNamespace(t *testing.T) {
	g := newGraphQL(t, policy.Rules{Yolo: true, Namespaces: []string{"acme"}}, map[string]string{
		"locateWorkItem":          located("50", "Epic", ""),
		"locateWorkItem acme/app": located("60", "Issue", `,{"parent":{"gid":"gid://gitlab/WorkItem/51"}}`),
		"getNote":                 `{"data":{"note":{"url":"https://h/other/groups/acme/-/work_items/5#note_1"}}}`,
		"getNote Note/2":          `{"data":{"note":{"url":"https://h/groups/acme/-/epics/5#note_2"}}}`,
		"listWorkItemDiscussions": `{"data":{"namespace":{"workItem":{"widgets":[{},` +
			`{"discussions":{"nodes":[{"id":"gid://gitlab/Discussion/ab12"}]}}]}}}}`,
		"listCustomEmoji": `{"data":{"group":{"customEmoji":{"nodes":[{"id":"gid://gitlab/CustomEmoji/2"}]}}}}`,
		"listSecurityCategories": `{"data":{"group":{"parent":null,` +
			`"securityCategories":[{"id":"gid://gitlab/Security::Category/2"}]}}}`,
		"getWorkItem": `{"data":{"namespace":{"workItem":{"widgets":[
			{"parent":{"title":"hush","namespace":{"fullPath":"other"}}},
			{"linkedItems":{"nodes":[{"workItem":{"title":"hush","namespace":{"fullPath":"other"}}},
			{"workItem":{"title":"ours","namespace":{"fullPath":"acme/app"}}}]}}]}}}}`,
		"deleteNote":        `{"data":{"destroyNote":{"errors":[]}}}`,
		"deleteCustomEmoji": `{"data":{"destroyCustomEmoji":{"errors":[]}}}`,
		"createNote":        `{"data":{"createNote":{"note":{"id":"gid://gitlab/Note/3"},"errors":[]}}}`,
		"updateWorkItem":    `{"data":{"workItemUpdate":{"workItem":{"iid":"5"},"errors":[]}}}`,
	})
	for _, route := range []string{"/groups/acme", "/groups/3", "/namespaces/acme"} {
		g.Reply("GET "+route, http.StatusOK, `{"id":3,"full_path":"acme"}`)
	}
	g.Reply("GET /projects/acme%2Fapp", http.StatusOK, `{"id":4,"path_with_namespace":"acme/app"}`)
	const epic = `{"group_id":"acme","epic_iid":5,`
	g.Refused("group.epic_note_get", epic+`"note_id":1}`, "not on that epic")
	g.Refused("group.epic_note_update", epic+`"note_id":1,"body":"x"}`, "not on that epic")
	g.Refused("group.epic_discussion_delete_note", epic+`"note_id":1}`, "not on that epic")
	g.Refused("group.epic_discussion_add_note", epic+`"discussion_id":"cd34","body":"x"}`, "not on that epic")
	g.Refused("group.epic_issue_remove", epic+`"project_id":"acme/app","issue_iid":1}`, "not in that epic")
	g.Refused("group.epic_update", epic+`"parent_iid":1,"parent_path":"other/team"}`, "outside")
	g.Refused("custom_emoji.delete", `{"group_id":"acme","emoji_id":1}`, "has no emoji_id 1")
	g.Refused("custom_emoji.delete", `{"emoji_id":2}`, "not tied")
	g.Refused("security_category.update", `{"group_id":"acme","category_id":1,"name":"x"}`, "no category 1")
	g.Refused("search.graphql_query", `{"query":"{a}"}`, "limited to acme")
	g.wroteNothing()

	result := g.Call("group.epic_get", epic+`"fields":["*"]}`)
	if strings.Contains(result.Structured, "hush") ||
		!strings.Contains(result.Structured, "ours") {
		t.Errorf("the relatives are %s", result.Structured)
	}
	g.Call("group.epic_note_delete", epic+`"note_id":2}`)
	g.Call("group.epic_update", epic+`"title":"t"}`)
	g.Call("custom_emoji.delete", `{"group_id":"acme","emoji_id":2}`)
	g.Call("group.epic_discussion_add_note", epic+`"discussion_id":"ab12","body":"x"}`)
	g.equal(g.last().Get("variables"),
		`{"body":"x","discussion_id":"gid://gitlab/Discussion/ab12","work_item_gid":"gid://gitlab/WorkItem/50"}`)
}

func TestRawGraphQLRunsQueriesOnly(t *testing.T) {
	const data = `{"users":{"nodes":[{"id":"gid://gitlab/User/1","username":"demo-reviewer","bio":null,` +
		`"avatarUrl":"a"}]}}`
	g := newGraphQL(t, policy.Rules{ReadOnly: true, Tier: new(catalog.Free)},
		map[string]string{"": `{"data":` + data + `}`, "mutation": `{"data":{"x":1}}`})
	for query, want := range map[string]string{
		"query A{x} mutation B{y}": "only queries", ",mutation{y}": "only queries", "subscription{y}": "only queries",
		"query A{x} query B{y}": "operation_name", "fragment f on Q{x}": "exactly one", "{x": "not valid GraphQL",
		strings.Repeat("{a", 21) + strings.Repeat("}", 21): "20 levels", strings.Repeat("{a", 9000): "limit is 10000",
	} {
		g.Refused("search.graphql_query", fmt.Sprintf(`{"query":%q}`, query), want)
	}
	sent := g.Requests()
	if sent != nil {
		t.Errorf("sent %v", sent)
	}
	g.equal(g.Call("search.graphql_query", `{"query":"query mutation{x}","variables":{"n":1}}`).JSON.Get("{users}"),
		data)
	g.equal(g.last().Get("variables"), `{"n":1}`)
}

func TestRawGraphQLMasksWhatAliasesHide(t *testing.T) {
	const query = `{"query":"{p: project{t: runnersToken vars{nodes{...f ... on V{value}}}}} fragment f on V{name: ` +
		`value}"`
	g := newGraphQL(t, policy.Rules{},
		map[string]string{"": `{"data":{"p":{"t":"hush1","vars":{"nodes":[{"name":"hush2","value":"hush3"}]}}}}`})
	for _, more := range []string{"", `,"fields":["p.t","p.vars.nodes.name"]`} {
		result := g.Call("search.graphql_query", query+more+"}")
		if strings.Contains(result.Markdown+result.Structured, "hush") {
			t.Errorf("a secret shows in %s", result.Structured)
		}
	}
	g.Refused("search.graphql_query", query+`,"reveal":true}`, "confirmation")
	result := g.Call("search.graphql_query", query+`,"reveal":true,"confirm":true}`)
	if strings.Count(result.Structured, "hush") != 3 {
		t.Errorf("revealed %s", result.Structured)
	}
}
