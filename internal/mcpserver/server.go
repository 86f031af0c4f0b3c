// Package mcpserver offers the catalog over the Model Context Protocol, on stdio and on HTTP.
package mcpserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"net/http"
	"runtime/debug"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// Options are the server's settings; the zero of each is its default.
type Options struct {
	Surface   string // dynamic, meta or individual
	Schema    string // of a meta-tool's params: opaque, compact or full
	Minimal   bool   // no prompts, and no resources but gitlab://tools
	Demo      bool   // the data is a sample, and the model is told so
	Version   string
	Logger    *slog.Logger
	StateKey  []byte                  // signs questions to the user; random if empty
	ProjectOf func(dir string) string // the project checked out in a folder, or ""; used on stdio only
}

// Server serves any number of credentials at once and keeps nothing about them.
type Server struct {
	opts  Options
	rules *policy.Rules
	sdk   *mcp.Server
	http  *mcp.StreamableHTTPHandler
	lists sync.Map // policy.Caller → func() json.RawMessage
}

const serverName = "gitlab-mcp"

// New returns a server for the engine's sessions.
func New(e *engine.Engine, opts Options) *Server {
	opts.Surface, opts.Logger = cmp.Or(
		opts.Surface,
		describe.Dynamic,
	), cmp.Or(
		opts.Logger,
		slog.New(slog.DiscardHandler),
	)
	if len(opts.StateKey) == 0 {
		opts.StateKey = []byte(rand.Text())
	}
	s := &Server{opts: opts, rules: e.Rules()}
	sdkOptions := &mcp.ServerOptions{
		Instructions: instructions(opts),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	}
	listeners := &subscribers{}
	if !opts.Minimal {
		sdkOptions.Capabilities.Prompts, sdkOptions.CompletionHandler = &mcp.PromptCapabilities{}, complete
		sdkOptions.SubscribeHandler, sdkOptions.UnsubscribeHandler = listeners.subscribe, unsubscribe
	}
	s.sdk = mcp.NewServer(&mcp.Implementation{Name: serverName, Version: opts.Version}, sdkOptions)
	if !opts.Minimal {
		s.sdk.AddSendingMiddleware(listeners.sending)
		s.sdk.AddReceivingMiddleware(s.serveResources, s.servePrompts, listeners.receiving)
	}
	s.sdk.AddReceivingMiddleware(s.receive)
	s.addManifest()
	s.http = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.sdk }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: -1,
		DisableLocalhostProtection: true, // package hosting checks Host, and knows the public URL
	})
	return s
}

// A peer is the other end of a request.
type peer struct {
	session *engine.Session
	stdio   *stdio // nil on HTTP
}

type peerKey struct{}

func peerOf(ctx context.Context) peer { return ctx.Value(peerKey{}).(peer) }

// sessionOf returns the credential of the request that any handler is serving.
func sessionOf(ctx context.Context) *engine.Session { return peerOf(ctx).session }

// receive answers for the tools, which are not registered with the SDK: it would parse every schema at start-up.
func (s *Server) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		defer s.recoverInto(&err)
		switch req := req.(type) {
		case *mcp.ServerRequest[*mcp.InitializeParams]:
			// The SDK would agree on an older version, yet go on treating the client as a modern one.
			req.Params.ProtocolVersion = min(req.Params.ProtocolVersion, lastLegacyVersion)
		case *mcp.ListToolsRequest:
			list := &toolList{Tools: s.renderedTools(ctx)}
			if req.ProtocolVersion() >= modernVersion {
				list.ResultType, list.Cacheable = "complete", &mcp.Cacheable{CacheScope: "private"}
			}
			return list, nil
		case *mcp.CallToolRequest:
			params, err := json.Marshal(req.Params)
			if err != nil {
				return nil, err
			}
			call := newToolCall(gjson.ParseBytes(params), func(params []byte) {
				var progress mcp.ProgressNotificationParams
				if json.Unmarshal(params, &progress) == nil {
					_ = req.Session.NotifyProgress(ctx, &progress)
				}
			})
			body, err := s.appendAnswer(ctx, nil, call)
			if err != nil {
				return nil, err
			}
			return &rawResult{body: body}, nil
		}
		return next(ctx, method, req)
	}
}

// recoverInto makes a panic cost one error.
func (s *Server) recoverInto(err *error) {
	if cause := recover(); cause != nil {
		s.opts.Logger.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
		*err = rpcError(jsonrpc.CodeInternalError, "internal error; the server's log has the details")
	}
}

type toolList struct {
	mcp.ResultBase
	*mcp.Cacheable
	ResultType string          `json:"resultType,omitempty"`
	Tools      json.RawMessage `json:"tools"`
}

type rawResult struct {
	mcp.ResultBase
	body []byte
}

func (r *rawResult) MarshalJSON() ([]byte, error) { return r.body, nil }
