package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// A toolCall is one tools/call request.
type toolCall struct {
	*mcp.CallToolRequest
	peer   peer
	modern bool // it is of modernVersion or later
	form   render.Form
}

// callTool answers tools/call. Its error is a protocol error; a call that fails has a result that says why.
func (s *Server) callTool(ctx context.Context, req *mcp.CallToolRequest) (mcp.Result, error) {
	call := &toolCall{CallToolRequest: req, peer: peerOf(ctx), modern: isModern(req.Params.Meta)}
	call.form = s.formFor(call.clientName())

	if parent, ok := req.Params.Meta["traceparent"].(string); ok {
		state, _ := req.Params.Meta["tracestate"].(string)
		ctx = gitlab.WithTrace(ctx, parent, state)
	}

	result, err := s.route(ctx, call)
	if protocolError, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return nil, protocolError
	}
	if question, ok := errors.AsType[*inputRequired](err); ok {
		return question.result(), nil
	}
	// A client answers a challenge by sending the call again.
	repeatable := !errors.Is(err, engine.ErrAfterWrite)
	if call.peer.http != nil && repeatable && gitlab.StatusOf(err) == http.StatusUnauthorized {
		call.peer.http.withholdIfRejected()
	}

	var out *toolResult
	if err != nil {
		out = failure(err)
	} else {
		out = success(result, call.form)
	}
	if call.modern {
		out.ResultType = resultComplete
	}
	return out, nil
}

// isModern goes by the request alone, since initialize may ask for a version that it cannot get.
func isModern(meta mcp.Meta) bool {
	version, _ := meta[mcp.MetaKeyProtocolVersion].(string)
	return version >= modernVersion
}

// clientName falls back on the User-Agent, because stateless HTTP does not remember initialize.
func (c *toolCall) clientName() string {
	client := c.ClientInfo()
	if client != nil {
		return client.Name
	}
	if c.peer.http != nil {
		return c.peer.http.userAgent
	}
	return ""
}

// route turns a call of any surface's tool into a request to the engine.
func (s *Server) route(ctx context.Context, call *toolCall) (*render.Result, error) {
	name := call.Params.Name
	if s.rules.ExcludesTool(name) {
		return nil, fmt.Errorf("%s is not available: the operator has excluded it (GITLAB_MCP_EXCLUDE_TOOLS)", name)
	}
	arguments, err := readArguments(call.Params.Arguments)
	if err != nil {
		return nil, err
	}

	dynamic := s.opts.Surface == describe.Dynamic
	domain := s.dispatcher(name)
	var req engine.Request
	switch {
	case dynamic && name == describe.FindTool:
		return s.find(ctx, arguments, call.form)
	case dynamic && (name == describe.ExecuteTool || name == describe.ReadTool):
		req, err = openEnvelope(arguments)
		if err == nil && req.Action == "" {
			err = fmt.Errorf(`action is required: an id such as "issue.get", which %s finds`, describe.FindTool)
		}
		req.ReadOnly = name == describe.ReadTool
	case domain != nil:
		req, err = openEnvelope(arguments)
		if err == nil {
			req.Action, err = s.actionIn(ctx, domain, req.Action)
		}
		req.NoAliases = s.opts.Schema == "full"
	default:
		req.Action, err = s.actionOfTool(name)
		req.Params = json.RawMessage(arguments.Raw)
	}
	if err == nil && !dynamic {
		err = s.checkListed(ctx, req.Action)
	}
	if err != nil {
		return nil, err
	}
	return s.run(ctx, call, req)
}

// checkListed refuses what a surface's list leaves out although the engine would let GitLab decide.
func (s *Server) checkListed(ctx context.Context, id string) error {
	action, _ := catalog.Lookup(id)
	if !action.Is(catalog.AdminMode) {
		return nil // so the call need not wait for the probes
	}
	return s.rules.CheckListed(action, sessionOf(ctx).Profile(ctx).Caller)
}

// dispatcher returns the domain of a meta-tool, or nil.
func (s *Server) dispatcher(tool string) *catalog.Domain {
	name, ok := strings.CutPrefix(tool, "gitlab_")
	if !ok || s.opts.Surface != describe.Meta {
		return nil
	}
	domain := catalog.DomainNamed(name)
	if domain == nil || domain.Direct {
		return nil
	}
	return domain
}

// actionOfTool returns the id of the action that has this tool to itself.
func (s *Server) actionOfTool(name string) (string, error) {
	action, _ := catalog.Lookup(name)
	if action == nil || action.Tool() != name || !s.hasOwnTool(action) {
		const format = "unknown tool %.80q; tools/list names those of the %s surface"
		return "", rpcError(jsonrpc.CodeInvalidParams, format, name, s.opts.Surface)
	}
	return action.ID, nil
}

// actionIn returns the id of a meta-tool's action, spelled as given so that an alias keeps its arguments.
func (s *Server) actionIn(ctx context.Context, domain *catalog.Domain, name string) (string, error) {
	problem := fmt.Sprintf("gitlab_%s has no action %.80q.", domain.Name, name)
	if name == "" {
		problem = "action is required."
	}
	for _, id := range []string{domain.Name + "." + name, name} {
		action, _ := catalog.Lookup(id)
		if action == nil {
			continue
		}
		if action.Domain == domain.Name {
			return id, nil
		}
		problem += fmt.Sprintf(" It is %s of %s.", action.Name, describe.CallOf(action, describe.Meta).Tool)
		break
	}
	caller := sessionOf(ctx).Profile(ctx).Caller
	listed := s.listed(domain.Actions(), caller)
	if len(listed) == 0 {
		return "", errors.Join(errors.New(problem), s.rules.CheckListed(domain.Actions()[0], caller))
	}
	return "", fmt.Errorf("%s Valid actions: %s", problem, strings.Join(namesOf(listed), ", "))
}

// run sends a request through the engine, with what the client offers: progress, a checkout and a person to ask.
func (s *Server) run(ctx context.Context, call *toolCall, req engine.Request) (*render.Result, error) {
	req.Form = call.form
	req.DefaultProject = func() (project, origin string) { return s.defaultProject(ctx) }
	token := call.Params.GetProgressToken()
	if token != nil {
		reporter := &progress{session: call.Session, token: token}
		defer reporter.end()
		req.Progress = func(done, total float64, message string) { reporter.report(ctx, done, total, message) }
	}
	if !call.canAsk() {
		return call.peer.session.Run(ctx, req)
	}
	conversation := &dialog{call: call, signer: s.signer}
	return conversation.run(ctx, req)
}
