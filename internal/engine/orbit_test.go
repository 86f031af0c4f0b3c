//go:build soak

package engine_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestOrbit(t *testing.T) {
	const graphQL, rpc = "POST /api/graphql", "POST /orbit/mcp"
	const schema = `{"data":{"orbit":{"schema":{"nodes":{"nodes":[
		{"name":"User","domain":{"name":"core"},"properties":{"nodes":[{"name":"id","dataType":"int64"}]}},
		{"name":"Project","domain":{"name":"core"},"properties":{"nodes":[{"name":"id","dataType":"int64"}]}}]},
		"edges":{"nodes":[{"name":"MEMBER_OF","endpoints":{"nodes":[{"source":{"name":"User"},
			"target":{"name":"Project"}}]}}]}}}}}`
	for _, c := range []struct{ action, params, route, answer, sentPath, sent, path, want string }{
		{
			"status", `{"response_format":"llm"}`, graphQL,
			`{"data":{"orbit":{"serviceStatus":{"state":"HEALTHY"}}}}`, "variables", `{}`, "state", `"HEALTHY"`,
		},
		{
			"schema", `{"expand":["user"]}`, graphQL, schema, "variables", `{}`,
			"[nodes.#.properties.0.data_type,edges.0.endpoints.0.target]", `[["int64"],"Project"]`,
		},
		{
			"graph_status", `{"group_id":"acme"}`, graphQL, `{"data":{"project":null,` +
				`"group":{"orbit":{"indexing":{"projects":{"totalKnown":3}}}}}}`,
			"variables", `{"full_path":"acme"}`, "projects.total_known", "3",
		},
		{
			"tools", `{}`, rpc, `{"result":{"tools":[{"name":"list_commands"}]}}`, "[jsonrpc,method]",
			`["2.0","tools/list"]`, "tools.0.name", `"list_commands"`,
		},
		{
			"dsl", `{}`, rpc, `{"result":{"content":[{"text":"MATCH"}]}}`, "params.arguments.command_names",
			`["query_graph"]`, "language", `"MATCH"`,
		},
		{
			"query", `{"query":"MATCH (p) RETURN p"}`, "POST /orbit/query", `{"row_count":2}`, "query",
			`"MATCH (p) RETURN p"`, "row_count", "2",
		},
	} {
		t.Run(c.action, func(t *testing.T) {
			server := gitlabtest.New(t)
			server.Reply(c.route, http.StatusOK, c.answer)
			session := server.Session(engine.Options{})
			session.Refused("orbit."+c.action, c.params, "GitLab.com only")
			session.AssumeDotCom()
			server.Requests()
			result := session.Call("orbit."+c.action, c.params)
			if result.JSON.Get(c.path).Raw != c.want {
				t.Errorf("%s is not %s in %s", c.path, c.want, result.Structured)
			}
			body := server.Requests()[0].Body
			if gjson.Get(body, c.sentPath).Raw != c.sent {
				t.Errorf("%s is not %s in %s", c.sentPath, c.sent, body)
			}
			if c.route == rpc {
				server.Reply(rpc, http.StatusOK, `{"error":{"message":"Orbit is off"}}`)
				session.Refused("orbit."+c.action, c.params, "Orbit is off")
			}
		})
	}
}

func TestOrbitsResponseFormatHasItsEffect(t *testing.T) {
	const route = "POST /orbit/query"
	server := gitlabtest.New(t)
	session := server.Session(engine.Options{})
	session.AssumeDotCom()
	for answer, want := range map[string]string{
		"@nodes\nProject(1)":  "@nodes\nProject(1)",
		`{"result":"@nodes"}`: "@nodes",
	} {
		server.Reply(route, http.StatusOK, answer, "Content-Type", "text/plain")
		result := session.Call("orbit.query", `{"query":"MATCH (p) RETURN p","response_format":"llm"}`)
		sent := server.Requests()
		query := sent[slices.IndexFunc(sent, func(r gitlabtest.Request) bool { return r.Method == http.MethodPost })]
		format := gjson.Get(query.Body, "response_format").Str
		got := result.JSON.Get("result").Str
		if got != want || format != "llm" {
			t.Errorf("asked for %q and got %q", format, got)
		}
	}
	server.Reply("POST /api/graphql", http.StatusOK,
		`{"data":{"orbit":{"serviceStatus":{"state":"UP","version":null}}}}`)
	for format, want := range map[string]bool{"raw": true, "llm": false} {
		result := session.Call("orbit.status", `{"response_format":"`+format+`"}`)
		if result.JSON.Get("version").Exists() != want {
			t.Errorf("%s gave %s", format, result.Structured)
		}
	}
}
