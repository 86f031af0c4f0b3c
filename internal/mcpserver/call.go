package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hook"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// callTool turns a call of any surface's tool into a request to the engine.
func (s *Server) callTool(ctx context.Context, c *toolCall) (*render.Result, error) {
	if s.rules.ExcludesTool(c.name) {
		return nil, fmt.Errorf("%s is not available: the operator has excluded it (GITLAB_MCP_EXCLUDE_TOOLS)", c.name)
	}
	arguments, err := object("arguments", c.arguments)
	if err != nil {
		return nil, err
	}
	dynamic := s.opts.Surface == describe.Dynamic
	switch {
	case dynamic && c.name == describe.FindTool:
		return s.find(ctx, arguments)
	case dynamic && (c.name == describe.ExecuteTool || c.name == describe.ReadTool):
		req, err := openEnvelope(arguments)
		if err != nil {
			return nil, err
		}
		if req.Action == "" {
			return nil, errors.New(
				`action is required: an id such as "issue.get", which ` + describe.FindTool + ` finds`,
			)
		}
		req.ReadOnly = c.name == describe.ReadTool
		return s.run(ctx, c, req)
	}
	if domain := s.dispatcher(c.name); domain != nil {
		req, err := openEnvelope(arguments)
		if err != nil {
			return nil, err
		}
		if req.Action, err = s.actionIn(ctx, domain, req.Action); err != nil {
			return nil, err
		}
		req.NoAliases = s.opts.Schema == "full"
		return s.run(ctx, c, req)
	}
	if a, _ := catalog.Lookup(c.name); a != nil && a.Tool() == c.name && s.hasOwnTool(a) {
		return s.run(ctx, c, engine.Request{Action: a.ID, Params: json.RawMessage(arguments.Raw)})
	}
	return nil, rpcError(
		jsonrpc.CodeInvalidParams,
		"unknown tool %.80q; tools/list names those of the %s surface",
		c.name,
		s.opts.Surface,
	)
}

// dispatcher returns the domain of a meta-tool, or nil.
func (s *Server) dispatcher(tool string) *catalog.Domain {
	name, ok := strings.CutPrefix(tool, "gitlab_")
	if d := catalog.DomainNamed(name); ok && d != nil && !d.Direct && s.opts.Surface == describe.Meta {
		return d
	}
	return nil
}

// actionIn returns the id of a meta-tool's action, spelled as given so that an alias keeps its arguments.
func (s *Server) actionIn(ctx context.Context, domain *catalog.Domain, name string) (string, error) {
	problem := fmt.Sprintf("gitlab_%s has no action %.80q.", domain.Name, name)
	if name == "" {
		problem = "action is required."
	}
	for _, id := range []string{domain.Name + "." + name, name} {
		if a, _ := catalog.Lookup(id); a != nil && a.Domain == domain.Name {
			return id, nil
		} else if a != nil {
			problem += fmt.Sprintf(" It is %s of %s.", a.Name, describe.CallOf(a, describe.Meta).Tool)
			break
		}
	}
	caller := sessionOf(ctx).Profile(ctx).Caller
	listed := s.listed(domain.Actions(), caller)
	if len(listed) == 0 {
		return "", errors.Join(errors.New(problem), s.rules.Check(domain.Actions()[0], caller))
	}
	return "", fmt.Errorf("%s Valid actions: %s", problem, strings.Join(namesOf(listed), ", "))
}

// openEnvelope reads {action, params, confirm}. Any other name joins the parameters, where binding judges it.
func openEnvelope(arguments gjson.Result) (req engine.Request, err error) {
	var params gjson.Result
	var beside [][2]gjson.Result
	arguments.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "action":
			req.Action = value.String()
		case "params":
			params = value
		case "confirm":
			req.Confirmed = value.Bool()
		default:
			beside = append(beside, [2]gjson.Result{key, value})
		}
		return true
	})
	if params, err = object("params", params); err != nil {
		return req, err
	}
	if req.Params = json.RawMessage(params.Raw); beside == nil {
		return req, nil
	}
	inside := params.Map()
	req.Params = req.Params[:strings.LastIndexByte(params.Raw, '}')]
	for _, member := range beside {
		name, value := member[0], member[1]
		if other, twice := inside[name.Str]; twice {
			if value.Type != gjson.Null && other.String() != value.String() {
				return req, fmt.Errorf(
					"%.80q has one value inside params and another beside it; give it once",
					name.Str,
				)
			}
			continue
		}
		if len(inside) > 0 {
			req.Params = append(req.Params, ',')
		}
		req.Params, inside[name.Str] = append(req.Params, name.Raw+":"+value.Raw...), value
	}
	req.Params = append(req.Params, '}')
	return req, nil
}

// object returns a JSON object that may have been left out or sent as text.
func object(name string, value gjson.Result) (gjson.Result, error) {
	if value.Type == gjson.String && json.Valid([]byte(value.Str)) {
		value = gjson.Parse(value.Str)
	}
	switch {
	case value.IsObject():
		return value, nil
	case value.Type == gjson.Null || value.Type == gjson.String && strings.TrimSpace(value.Str) == "" || value.Raw == "[]":
		return gjson.Parse("{}"), nil
	}
	return value, fmt.Errorf(
		`%s must be a JSON object, such as {"project_id": "group/project"}, not %.80s`,
		name,
		value.Raw,
	)
}

// run sends a request through the engine, and asks the user if the engine wants that.
func (s *Server) run(ctx context.Context, c *toolCall, req engine.Request) (*render.Result, error) {
	p := peerOf(ctx)
	if isID(c.progressToken) {
		req.Progress = c.progress
	}
	if p.stdio != nil && s.opts.ProjectOf != nil {
		req.DefaultProject = func() string { return p.stdio.project(ctx, s.opts.ProjectOf) }
	}
	canAsk := c.canAsk(p)
	if canAsk {
		ctx = hook.WithAsker(ctx, func(form hook.Form) (gjson.Result, error) { return s.fillIn(ctx, c, form) })
	}
	result, err := p.session.Run(ctx, req)
	unconfirmed, ok := errors.AsType[*engine.Unconfirmed](err)
	if !ok || !canAsk {
		return result, err
	}
	if err := s.confirm(ctx, c, unconfirmed); err != nil {
		return nil, err
	}
	req.Confirmed = true
	return p.session.Run(ctx, req)
}
