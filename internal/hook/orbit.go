package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// orbitFormat gives response_format its effect where GitLab has no such argument: raw is the answer as it came,
// and llm the compact view.
func orbitFormat(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	raw := c.Args.String("response_format") == "raw"
	reply, err := c.Send(ctx)
	if err == nil {
		reply.AllFields = raw
	}
	return reply, err
}

// orbitQuery reads the formats other than raw as text, since they need not be JSON.
func orbitQuery(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	format := c.Args.String("response_format")
	if format == "" || format == "raw" {
		return c.Send(ctx)
	}
	reply, err := c.Do(ctx, "orbit.query_text", c.Args)
	if err != nil {
		return nil, err
	}
	defer reply.Stream.Close()
	text, err := gitlab.ReadAll(ctx, reply.Stream, reply.Length)
	if err != nil {
		return nil, err
	}
	if json.Valid(text) && gjson.ParseBytes(text).IsObject() {
		return &engine.Reply{Status: reply.Status, JSON: gjson.ParseBytes(text)}, nil
	}
	answer := engine.ReplyOf(struct {
		Result string `json:"result"`
	}{string(text)})
	answer.View = catalog.Get("orbit.query_text").View
	return answer, nil
}

// orbitSchema keeps the properties of the expanded nodes only: all of them would fill the budget.
func orbitSchema(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	expand := c.Args.Strings("expand")
	nodes := reply.JSON.Get("nodes").Array()
	for i, node := range nodes {
		names := func(name string) bool { return name == "*" || strings.EqualFold(name, node.Get("name").Str) }
		if !slices.ContainsFunc(expand, names) {
			nodes[i] = node.Get("{name,domain,description}")
		}
	}
	reply.JSON = jsonobj.Of(reply.JSON).With("nodes", jsonobj.List(nodes)).Parsed()
	return reply, nil
}

func orbitTools(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	tools, err := askOrbit(ctx, c, orbitCall{Method: "tools/list"}, "tools")
	if err != nil {
		return nil, err
	}
	return engine.ReplyOf(tools), nil
}

// orbitLanguage reads the description of Orbit's query command, which holds the language.
func orbitLanguage(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	call := orbitCall{
		Method: "tools/call",
		Params: json.RawMessage(`{"name":"list_commands","arguments":{"command_names":["query_graph"]}}`),
	}
	text, err := askOrbit(ctx, c, call, "content.0.text")
	if err != nil {
		return nil, err
	}
	return engine.ReplyOf(struct {
		Language string `json:"language"`
	}{text.String()}), nil
}

// An orbitCall is a JSON-RPC request to Orbit's own MCP endpoint.
type orbitCall struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params,omitempty"`
}

// askOrbit returns what is at the path in the call's result.
func askOrbit(ctx context.Context, c *engine.Call, call orbitCall, path string) (gjson.Result, error) {
	reply, err := c.Get(ctx, "orbit.rpc", jsonobj.From(call).With("jsonrpc", "2.0").With("id", 1))
	if err != nil {
		return gjson.Result{}, err
	}
	answer := reply.Get("result." + path)
	if !answer.Exists() || reply.Get("result.isError").Bool() {
		cause := reply.Get("[error.message,result.content.0.text].0").Str
		return gjson.Result{}, fmt.Errorf("the Orbit service gave no answer: %.500q", cause)
	}
	return answer, nil
}
