package mcpserver

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// clientCallID is an argument that n8n adds to every call for its own use.
const clientCallID = "toolCallId"

// readArguments returns the object that the model passed to a tool.
func readArguments(raw json.RawMessage) (gjson.Result, error) {
	arguments, err := object("arguments", gjson.ParseBytes(raw))
	if err != nil || !arguments.Get(clientCallID).Exists() {
		return arguments, err
	}
	return jsonobj.Of(arguments).Without(clientCallID).Parsed(), nil
}

// openEnvelope reads {action, params, confirm}. Any other name joins the parameters, where binding judges it.
func openEnvelope(arguments gjson.Result) (engine.Request, error) {
	members := jsonobj.Of(arguments)
	req := engine.Request{Action: members.String("action"), Confirmed: members.Get("confirm").Bool()}
	params, err := object("params", members.Get("params"))
	if err != nil {
		return req, err
	}
	beside := members.Without("action", "params", "confirm")
	if len(beside) == 0 {
		req.Params = json.RawMessage(params.Raw)
		return req, nil
	}

	inside := jsonobj.Of(params)
	for name := range beside {
		if inside.Has(name) && beside.Get(name).Type != gjson.Null && inside.String(name) != beside.String(name) {
			return req, fmt.Errorf("%.80q has one value inside params and another beside it; give it once", name)
		}
	}
	req.Params = beside.Merged(inside).JSON()
	return req, nil
}

// object returns a JSON object that may have been left out or sent as text.
func object(name string, value gjson.Result) (gjson.Result, error) {
	if value.Type == gjson.String && json.Valid([]byte(value.Str)) {
		value = gjson.Parse(value.Str)
	}
	blank := value.Type == gjson.String && strings.TrimSpace(value.Str) == ""
	switch {
	case value.IsObject():
		return value, nil
	case value.Type == gjson.Null, blank, value.Raw == "[]":
		return gjson.Parse("{}"), nil
	}
	const format = `%s must be a JSON object, such as {"project_id": "group/project"}, not %.80s`
	return value, fmt.Errorf(format, name, value.Raw)
}
