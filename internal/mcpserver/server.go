// Package mcpserver offers the catalog over the Model Context Protocol, on stdio and on HTTP.
// Every request goes through the SDK's dispatch.
package mcpserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

const (
	serverName = "gitlab-mcp"

	// modernVersion is the first protocol version without initialize. It asks the user by input request.
	modernVersion = "2026-07-28"

	// A client may keep a list for this long. Only a restart with other settings changes a fixed list;
	// the others follow the caller's tier and scopes.
	fixedListLifetime  = time.Hour
	callerListLifetime = 5 * time.Minute
)

// Options are the server's settings; the zero of each is its default.
type Options struct {
	Surface    string // dynamic, meta or individual
	Schema     string // of a meta-tool's params: opaque, compact or full
	ResultForm string // auto, both, text or structured
	Minimal    bool   // no prompts, and no resources but gitlab://tools
	Demo       bool   // the data is a sample, and the model is told so
	Version    string
	Logger     *slog.Logger
	StateKey   []byte // signs questions to the user; random if empty

	// DefaultProject chooses the project of a read that names none, given the client's folders; HTTP has none.
	DefaultProject func(dirs ...string) (project, origin string)
}

// Server serves any number of credentials at once.
type Server struct {
	opts      Options
	rules     *policy.Rules
	sdk       *mcp.Server
	signer    *signer
	plain     *mcp.StreamableHTTPHandler // answers in JSON
	streaming *mcp.StreamableHTTPHandler // answers in events, which can carry progress
	lists     sync.Map                   // policy.Caller → func() json.RawMessage

	interrupted context.Context
	interrupt   context.CancelFunc
}

// New returns a server for the engine's sessions.
func New(e *engine.Engine, opts Options) *Server {
	opts.Surface = cmp.Or(opts.Surface, describe.Dynamic)
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	if len(opts.StateKey) == 0 {
		opts.StateKey = []byte(rand.Text())
	}
	s := &Server{opts: opts, rules: e.Rules(), signer: newSigner(opts.StateKey)}
	s.interrupted, s.interrupt = context.WithCancel(context.Background())
	sdkOptions := &mcp.ServerOptions{
		Instructions: instructions(opts, e.Instance().URL().Host),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{}},
		SetCacheable: setCacheable,
	}
	listeners := &subscribers{}
	if !opts.Minimal {
		sdkOptions.Capabilities.Prompts = &mcp.PromptCapabilities{}
		sdkOptions.CompletionHandler = complete
		sdkOptions.SubscribeHandler = listeners.subscribe
		sdkOptions.UnsubscribeHandler = unsubscribe
	}
	s.sdk = mcp.NewServer(&mcp.Implementation{Name: serverName, Version: opts.Version}, sdkOptions)
	if !opts.Minimal {
		s.sdk.AddSendingMiddleware(listeners.sending)
		s.sdk.AddReceivingMiddleware(s.serveResources, s.servePrompts, listeners.receiving)
	}
	s.sdk.AddReceivingMiddleware(s.receive)
	s.addManifest()
	s.plain = s.httpHandler(true)
	s.streaming = s.httpHandler(false)
	return s
}

// A peer is the other end of a request.
type peer struct {
	session *engine.Session
	serving context.Context // ends when its requests are to be cancelled
	stdio   *stdio          // nil on HTTP
	http    *httpReply      // nil on stdio
}

type peerKey struct{}

func peerOf(ctx context.Context) peer { return ctx.Value(peerKey{}).(peer) }

// sessionOf returns the credential of the request that any handler is serving.
func sessionOf(ctx context.Context) *engine.Session { return peerOf(ctx).session }

var errNotStarted = rpcError(jsonrpc.CodeInternalError, "the server is stopping, and did not start this request")

// receive is the outermost middleware. It answers for the tools, which are not registered
// with the SDK because it would parse every schema at start-up.
func (s *Server) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		defer s.recoverInto(&err)

		// The SDK can cancel a request only by ending the session, and then it drops the reply.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		serving := peerOf(ctx).serving
		if serving.Err() != nil {
			return nil, errNotStarted
		}
		release := context.AfterFunc(serving, cancel)
		defer release()

		switch req := req.(type) {
		case *mcp.CallToolRequest:
			return s.callTool(ctx, req)
		case *mcp.ListToolsRequest:
			return s.listTools(ctx, req), nil
		case *mcp.ServerRequest[*mcp.DiscoverParams]:
			// A client that tires of waiting for this reply sends initialize. The SDK would refuse that
			// as a duplicate if it had noted a version here; the next request names one anyway.
			req.Params.Meta[mcp.MetaKeyProtocolVersion] = ""
		}
		return next(ctx, method, req)
	}
}

// recoverInto makes a panic cost one error.
func (s *Server) recoverInto(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	s.opts.Logger.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
	*err = rpcError(jsonrpc.CodeInternalError, "internal error; the server's log has the details")
}

// setCacheable gives a lifetime to the results that the SDK builds. All but a resource's content are fixed lists.
func setCacheable(_ context.Context, req mcp.Request, c *mcp.Cacheable) {
	lifetime := fixedListLifetime
	if _, isContent := req.(*mcp.ReadResourceRequest); isContent {
		lifetime = 0
	}
	*c = *privateFor(lifetime)
}

// privateFor lets the caller, but no shared cache, keep a result.
func privateFor(lifetime time.Duration) *mcp.Cacheable {
	return &mcp.Cacheable{CacheScope: "private", TTLMs: int(lifetime.Milliseconds())}
}

func rpcError(code int64, format string, a ...any) *jsonrpc.Error {
	return &jsonrpc.Error{Code: code, Message: fmt.Sprintf(format, a...)}
}
