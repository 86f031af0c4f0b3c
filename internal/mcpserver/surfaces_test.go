package mcpserver_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const execute, read, search = "gitlab_execute_action", "gitlab_read_action", "gitlab_find_action"

func TestDocumentedCalls(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		s := on("meta")
		s.protocol = protocol
		s.client.ElicitationHandler = answer("accept", nil, nil)
		c := s.connect(t)
		has(
			t,
			c.call("gitlab_issue", `{"action":"list","params":{"project_id":"my-group/my-project","per_page":20}}`),
			"pagination.per_page",
			"20",
		)
		created := c.call(
			"gitlab_issue",
			`{"action":"create","params":{"project_id":"my-group/my-project","title":"Update API documentation",
			"description":"The REST API docs are missing the new v2 endpoints",
			"labels":["documentation","api"],"assignee_ids":[42],"milestone_id":7}}`,
		)
		has(
			t,
			c.call("gitlab_issue",
				`{"action":"get","params":{"project_id":"42","issue_iid":`+created.Get("iid").Raw+`}}`),
			"title",
			"Update API documentation",
			"labels.#",
			"2",
			"assignees.#",
			"1",
		)
		has(
			t,
			c.call(
				"gitlab_merge_request",
				`{"action":"list","params":{"project_id":"my-group/my-project",
				"state":"opened","order_by":"updated_at","per_page":20}}`,
			),
			"merge_requests.#.state",
			`["opened","opened"]`,
		)
		const searchCode = `{"action":"code",` +
			`"params":{"query":"func handleWebhook","project_id":"my-group/my-project"}}`
		contains(t, c.call("gitlab_search", searchCode).Raw, "func handleWebhook")
		c.call("gitlab_branch", `{"action":"delete","params":{"project_id":"42","branch_name":"feature/old-branch"}}`)
		branches := c.call("gitlab_branch", `{"action":"list","params":{"project_id":"42"}}`)
		has(
			t,
			branches,
			`branches.#(name=="main").default`,
			"true",
			`branches.#(name=="feature/old-branch")`,
			"",
			"pagination.page",
			"1",
		)
		contains(t, branches.Get("next_steps").Raw, "branch.get", "branch.create", "branch.protect")
		has(t, c.call("gitlab_user", `{"action":"current"}`), "username", "demo-user")
		c.call("gitlab_server", `{"action":"status","params":{}}`)
	})
}

func TestOrbit(t *testing.T) {
	s := on("meta")
	s.tier, s.url = catalog.Premium, "https://gitlab.com" // in name only: the transport never leaves the process
	s.gitlab = sampleBut("/api/graphql",
		answering("application/json", `{"data":{"orbit":{"serviceStatus":{"status":"healthy"}}}}`))
	contains(t, s.connect(t).call("gitlab_orbit", `{"action":"status","params":{"response_format":"llm"}}`).Raw,
		"healthy")
	s.url = ""
	s.connect(t).refused("gitlab_orbit", `{"action":"status"}`, "GitLab.com only")
}

func TestListGroups(t *testing.T) {
	for _, surface := range []string{"dynamic", "meta", "individual"} {
		c := on(surface).connect(t)
		for name := range strings.FieldsSeq("parent_id search visibility include_subgroups first after") {
			if !c.tools().Get(`#(name=="list_groups").inputSchema.properties.` + name).Exists() {
				t.Errorf("%s: list_groups lacks %s", surface, name)
			}
		}
		top := c.call("list_groups", `{}`).Get(`groups.#(full_path=="my-group")`)
		children := c.call("list_groups", `{"parent_id":"`+top.Get("id").Raw+`"}`)
		has(
			t,
			children,
			`groups.#(full_path=="my-group/platform").parent_id`,
			top.Get("id").Raw,
			"page_info.has_next_page",
			"false",
		)
		has(t, c.call("list_groups", `{"group_id":"my-group","search":"platform"}`), "groups.0.full_path",
			"my-group/platform")
		first := c.call("list_groups", `{"parent_id":"my-group","include_subgroups":true,"first":1}`)
		after := `"after":` + first.Get("page_info.end_cursor").Raw
		second := c.call("list_groups", `{"parent_id":"my-group","include_subgroups":true,"first":1,`+after+`}`)
		if !second.Get("groups.0.id").Exists() || first.Get("groups.0.id").Raw == second.Get("groups.0.id").Raw {
			t.Errorf("%s: the second page is %s", surface, second)
		}
		has(t, c.call("list_groups", `{"visibility":"private"}`), `groups.#(visibility!="private")`, "")
		has(t, c.call("list_groups", `{"search":"no such group"}`), "groups.#", "0")
	}
}

func TestMetaToolCounts(t *testing.T) {
	for _, want := range []struct {
		tier  catalog.Tier
		url   string
		tools int
	}{
		{catalog.Free, "", 34},
		{catalog.Premium, "", 40},
		{catalog.Ultimate, "", 51},
		{catalog.Premium, "https://gitlab.com", 41},
		{catalog.Ultimate, "https://gitlab.com", 52},
	} {
		s := on("meta")
		s.tier = want.tier
		s.url = want.url
		c := s.connect(t)
		has(t, c.tools(), "#", fmt.Sprint(want.tools+1))
		has(t, c.resource("gitlab://tools"), "visible_tool_count", fmt.Sprint(want.tools+1))
	}
}

func TestScopesNarrowTheList(t *testing.T) {
	s := on("meta")
	s.detect, s.gitlab = true, sampleBut("/personal_access_tokens/self",
		answering("application/json", `{"scopes":["read_api"]}`))
	c := s.connect(t)
	has(t, c.tools(), `#(name=="gitlab_admin")`, "", `#(name=="gitlab_issue").annotations.readOnlyHint`, "true")
	c.refused("gitlab_admin", `{"action":"settings_get"}`, "admin_mode")
	c.refused("gitlab_issue", `{"action":"create","params":{"project_id":42,"title":"x"}}`, "read_api")
}

func TestEnvelope(t *testing.T) {
	c := on("meta").connect(t)
	for _, arguments := range []string{
		`{"action":"get","params":"{\"project_id\":42,\"issue_iid\":2}"}`,
		`{"action":"get","project_id":42,"issue_iid":2}`,
		`{"action":"get","params":{"project_id":42},"issue_iid":"2","project_id":"42","confirm":false}`,
		`{"action":"GET","params":null,"project":42,"iid":2}`,
		`{"action":"issue.get","params":{ },"project_id":42,"issue_iid":2}`,
		`"{\"action\":\"get\",\"params\":{\"project_id\":42,\"issue_iid\":2}}"`,
	} {
		has(t, c.call("gitlab_issue", arguments), "iid", "2")
	}
	has(t, c.call("gitlab_issue", `{"action":"close","params":{"project_id":42,"issue_iid":2}}`), "state", "closed")
	c.refused("gitlab_issue", `{"action":"explode"}`, `no action "explode"`, "list_all", "note_create")
	c.refused("gitlab_issue", `{}`, "action is required", "list_all")
	c.refused("gitlab_issue", `{"action":"branch.delete"}`, "delete of gitlab_branch")
	c.refused("gitlab_issue", `{"action":"get","params":{}}`, "project_id", "issue_iid")
	c.refused("gitlab_issue", `{"action":"list","params":{"project_id":42},"colour":"red"}`, "colour")
	c.refused("gitlab_issue", `{"action":"list","params":{"project_id":42},"project_id":43}`, "give it once")
	c.refused("gitlab_issue", `{"action":"list","params":"{project_id: 42"}`, "JSON object")
	c.refused("gitlab_vulnerability", `{"action":"list","params":{"project_id":42}}`, "ultimate")
	c.refused("gitlab_vulnerability", `{"action":"explode"}`, "ultimate")
	_, err := c.CallTool(t.Context(), &mcp.CallToolParams{Name: "gitlab_issue_get"})
	if err == nil ||
		!strings.Contains(err.Error(), "unknown tool") {
		t.Errorf("another surface's tool: %v", err)
	}
}

func TestSchemaModes(t *testing.T) {
	const create = `#(name=="gitlab_issue").inputSchema.oneOf.#(properties.action.const=="create").properties.params`
	const alias = `{"action":"get","params":{"project":42,"iid":2}}`
	s := on("meta")
	has(t, s.connect(t).tools(), create, "")
	s.Schema = "compact"
	c := s.connect(t)
	has(t, c.tools().Get(create), "properties.project_id", `{"type":"string"}`, "required", "", "properties.weight", "")
	c.call("gitlab_issue", alias)
	s.Schema = "full"
	s.tier = catalog.Premium
	c = s.connect(t)
	has(
		t,
		c.tools().Get(create),
		"required",
		`["title"]`,
		"additionalProperties",
		"false",
		"properties.weight.type",
		"integer",
	)
	c.refused("gitlab_issue", alias, "project")
}

func TestEverySchemaIsPlain(t *testing.T) {
	name := regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	var walk func(where string, schema gjson.Result)
	walk = func(where string, schema gjson.Result) {
		kind := schema.Get("type").Str
		switch {
		case !slices.Contains(strings.Fields("string integer number boolean array object"), kind):
			t.Errorf("%s has the type %s", where, schema.Get("type").Raw)
		case kind == "array":
			walk(where+"[]", schema.Get("items"))
		case kind == "object" && !schema.Get("properties").Exists() && !schema.Get("additionalProperties").Bool():
			t.Errorf("%s is not declared open", where)
		}
		for key := range schema.Map() {
			plain := strings.Fields("type properties required items enum const description additionalProperties")
			optedIn := strings.HasPrefix(where, "compact") || strings.HasPrefix(where, "full")
			if !slices.Contains(plain, key) && (key != "oneOf" || !optedIn) {
				t.Errorf("%s has %s", where, key)
			}
		}
		for _, branch := range schema.Get("oneOf").Array() {
			walk(where+"."+branch.Get("properties.action.const").Str, branch)
		}
		properties := schema.Get("properties").Map()
		for key, property := range properties {
			walk(where+"."+key, property)
			if !name.MatchString(key) {
				t.Errorf("%s: Anthropic's API refuses the property name %q", where, key)
			}
		}
		for _, required := range schema.Get("required").Array() {
			if !properties[required.Str].Exists() {
				t.Errorf("%s requires the missing %s", where, required)
			}
		}
	}
	for mode, surface := range map[string]string{
		"dynamic":    "dynamic",
		"individual": "individual",
		"opaque":     "meta",
		"compact":    "meta",
		"full":       "meta",
	} {
		s := on(surface)
		s.Schema = mode
		s.tier = catalog.Ultimate
		s.url = "https://gitlab.com"
		seen := map[string]bool{}
		longest := 40
		if surface == "individual" {
			longest = 64
		}
		for _, tool := range s.connect(t).tools().Array() {
			name := tool.Get("name").Str
			if len(name) > longest || seen[name] || tool.Get("description").Str == "" {
				t.Errorf("%s: %s is too long, listed twice or undescribed", mode, name)
			}
			seen[name] = true
			walk(mode+" "+name, tool.Get("inputSchema"))
		}
	}
}

func TestEveryToolNameLeadsToItsAction(t *testing.T) {
	s := on("individual")
	s.tier = catalog.Ultimate
	s.url = "https://gitlab.com"
	c := s.connect(t)
	for _, a := range catalog.All() {
		has(t, c.resource("gitlab://tools/"+a.Tool()), "aliases.0", a.ID, "usage.tool", a.Tool())
	}
	has(t, c.call("gitlab_issue_get", `{"project_id":"42","issue_iid":2}`), "iid", "2")
}

func TestTokenBudgets(t *testing.T) {
	cl100k := codec.NewCl100kBase()
	within := func(what, text string, limit int) {
		t.Helper()
		n, _ := cl100k.Count(text)
		t.Logf("%s: %d tokens", what, n)
		if n > limit {
			t.Errorf("%s takes %d tokens, over %d", what, n, limit)
		}
	}
	for surface, limit := range map[string]int{"dynamic": 885, "meta": 13900, "individual": 250} {
		w := on(surface).wire(t)
		instructions := w.hello.Get("result.instructions").Str
		list := w.request("tools/list", `{}`).Get("result")
		if surface == "individual" {
			limit *= int(list.Get("tools.#").Int())
		}
		within(fmt.Sprint(surface, ", ", list.Get("tools.#"), " tools"), list.Raw+instructions, limit)
	}
	s := on("dynamic")
	s.tier = catalog.Ultimate
	c := s.connect(t)
	for _, query := range []string{
		"list open merge requests in a project",
		"create project",
		"update group settings",
		"add webhook",
		"protect branch",
		"zebra xylophone issue",
	} {
		result, text := c.try(search, `{"query":"`+query+`"}`)
		within(query, text, 700)
		within(query+", structured", jsonobj.Encode(result.StructuredContent), 700)
	}
}

func TestDescriptionsNameRealActions(t *testing.T) {
	calls := regexp.MustCompile(`([a-z_]+\.[a-z_]+)(\([^)]*\))?`).
		FindAllStringSubmatch(on("dynamic").connect(t).tools().Get("#.description").Raw, -1)
	if len(calls) < 20 {
		t.Fatalf("only %d actions are named", len(calls))
	}
	for _, call := range calls {
		a := catalog.Get(call[1])
		if a == nil {
			t.Errorf("there is no %s", call[1])
			continue
		}
		for _, param := range regexp.MustCompile(`(\w+)(?:=\w+)?(\[\{.*?\}\])?`).FindAllStringSubmatch(call[2], -1) {
			p := cmp.Or(a.Params().Find(param[1]), a.Options().Find(param[1]))
			if p == nil {
				t.Errorf("%s has no %s", a.ID, param[1])
				continue
			}
			for _, field := range regexp.MustCompile(`\w+`).FindAllString(param[2], -1) {
				if p.Item.Fields.Find(field) == nil {
					t.Errorf("%s has no %s.%s", a.ID, p.Name, field)
				}
			}
		}
	}
}

func TestDynamicSurface(t *testing.T) {
	c := on("dynamic").connect(t)
	has(
		t,
		c.tools(),
		"#.name",
		`["gitlab_find_action","gitlab_read_action","gitlab_execute_action","list_groups"]`,
		"1.annotations.readOnlyHint",
		"true",
	)
	found := c.call(search, `{"query":"delete branch","limit":"3"}`)
	has(
		t,
		found,
		"count",
		"3",
		`results.#(id=="branch.delete").effect`,
		"destructive",
		`results.#(id=="branch.delete").required`,
		`["project_id","branch_name"]`,
	)
	has(t, c.call(search, `{"query":"issue.create"}`), "count", "1", "results.0.schema.properties.labels.type", "array")
	contains(t, c.call(search, `{"query":"zebra xylophone"}`).Get("note").Str, "Weak match", "merge_request")
	c.refused(search, `{"query":"`+strings.Repeat("x", 257)+`"}`, "256 characters")
	c.refused(search, `{"q":"issues"}`, "query and limit")
	c.refused(search, `{"query":"vulnerability.list"}`, "ultimate")
	has(t, c.call(read, `{"action":"issue.get","params":{"project_id":42,"issue_iid":2}}`), "iid", "2")
	c.refused(read, `{"action":"issue.close","params":{"project_id":42,"issue_iid":2},"confirm":true}`, "read-only")
	c.refused(execute, `{"params":{}}`, "action is required")
}

func TestExcludeTools(t *testing.T) {
	s := on("dynamic")
	s.rules.Exclude = []string{execute, "list_groups", "gitlab_wiki"}
	c := s.connect(t)
	has(t, c.tools(), "#.name", `["gitlab_find_action","gitlab_read_action"]`)
	c.refused(execute, `{"action":"user.current"}`, "EXCLUDE_TOOLS")
	c.refused(read, `{"action":"group.list_groups"}`, "EXCLUDE_TOOLS")
	has(t, c.call(search, `{"query":"wiki page"}`), `results.#(id%"wiki.*")`, "")
}

func TestManifest(t *testing.T) {
	s := on("meta")
	s.Minimal = true
	c := s.connect(t)
	manifest := c.resource("gitlab://tools")
	has(
		t,
		manifest,
		"surface",
		"meta",
		"uri_template",
		"gitlab://tools/{id}",
		"entry_count",
		manifest.Get("entries.#").Raw,
		"subscriptions",
		"",
		`visible_tools.#(name=="gitlab_merge_request")`,
		`{"name":"gitlab_merge_request","title":"Merge Request","detail_uri":"gitlab://tools/gitlab_merge_request",`+
			`"read_only":false,"destructive":true}`,
		`entries.#(id=="gitlab_discover_project").kind`,
		"visible_tool",
		`entries.#(id=="list_groups").kind`,
		"visible_tool",
	)
	has(
		t,
		manifest.Get(`entries.#(id=="gitlab_merge_request.create")`),
		"kind",
		"meta_action",
		"tool",
		"gitlab_merge_request",
		"action",
		"create",
		"domain",
		"merge_request",
		"destructive",
		"false",
		"required_params.0",
		`{"name":"project_id","type":"string|integer"}`,
	)
	for _, uri := range manifest.Get("[entries.#.detail_uri,visible_tools.#.detail_uri].@flatten").Array() {
		has(t, c.resource(uri.Str), "detail_uri", uri.Str, "input_schema.type", "object")
	}
	has(
		t,
		c.resource("gitlab://tools/merge_request.create"),
		"@this",
		c.resource("gitlab://tools/gitlab_merge_request.create").Raw,
		"call.confirm_location",
		"",
	)
	has(
		t,
		c.resource("gitlab://tools/gitlab_branch.delete"),
		"call.confirm_location",
		"params.confirm",
		"usage.arguments.action",
		"delete",
	)
	has(
		t,
		on("dynamic").connect(t).resource("gitlab://tools/branch.list"),
		"call.tool",
		execute,
		"related_actions.0",
		"branch.get",
	)
	if _, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "gitlab://tools/nothing"}); err == nil {
		t.Error("an unknown id has a detail")
	}
}

func TestImageResult(t *testing.T) {
	png, _ := base64.StdEncoding.DecodeString(
		"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==",
	)
	c := setup{gitlab: sampleBut("/raw", answering("image/png", string(png)))}.connect(t)
	result, text := c.try(execute,
		`{"action":"repository.file_raw","params":{"project_id":42,"file_path":"a.png","ref":"main"}}`)
	image, ok := result.Content[len(result.Content)-1].(*mcp.ImageContent)
	if !ok ||
		string(image.Data) != string(png) ||
		image.MIMEType != "image/png" {
		t.Errorf("no image: %s", text)
	}
	if result.StructuredContent != nil {
		t.Error("structured content would hide the image from some clients")
	}
}
