package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// orbitSchema keeps the properties of the expanded nodes only: all of them would fill the budget.
func orbitSchema(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	schema, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	expand := c.Args.Strings("expand")
	var nodes []string
	for _, node := range schema.JSON.Get("nodes").Array() {
		if !slices.ContainsFunc(
			expand,
			func(name string) bool { return name == "*" || strings.EqualFold(name, node.Get("name").Str) },
		) {
			node = node.Get("{name,domain,description}")
		}
		nodes = append(nodes, node.Raw)
	}
	return engine.ReplyOf(
		jsonobj.Object{"nodes": "[" + strings.Join(nodes, ",") + "]"}.With("edges", schema.JSON.Get("edges")).JSON(),
	), nil
}

func orbitTools(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	tools, err := askOrbit(ctx, c, jsonobj.Object{"method": `"tools/list"`}, "tools")
	if err != nil {
		return nil, err
	}
	return engine.ReplyOf(tools), nil
}

// orbitLanguage reads the description of Orbit's query command, which holds the language.
func orbitLanguage(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	text, err := askOrbit(
		ctx,
		c,
		jsonobj.Object{
			"method": `"tools/call"`,
			"params": `{"name":"list_commands","arguments":{"command_names":["query_graph"]}}`,
		},
		"content.0.text",
	)
	if err != nil {
		return nil, err
	}
	return engine.ReplyOf(jsonobj.Object{"language": text.Raw}.JSON()), nil
}

func askOrbit(ctx context.Context, c *engine.Call, call jsonobj.Object, path string) (gjson.Result, error) {
	reply, err := c.Do(ctx, "orbit.rpc", call.With("jsonrpc", "2.0").With("id", 1))
	if err != nil {
		return gjson.Result{}, err
	}
	answer := reply.JSON.Get("result." + path)
	if !answer.Exists() || reply.JSON.Get("result.isError").Bool() {
		return answer, fmt.Errorf(
			"the Orbit service gave no answer: %.500q",
			reply.JSON.Get("[error.message,result.content.0.text].0").Str,
		)
	}
	return answer, nil
}
