package mcpserver

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/library"
)

// subscribers tells each subscriber of changes by itself. The SDK's ResourceUpdated
// would tell everyone with the same URI, whatever their credential may see.
type subscribers struct {
	watcher library.Watcher
	send    mcp.MethodHandler
}

// A stream is one subscriptions/listen request. Its notifications follow its acknowledgement and repeat that one's id.
type stream struct {
	acknowledged chan struct{}
	meta         mcp.Meta
}

type streamKey struct{}

func subscribableURIs() (uris []string) {
	for _, r := range library.Resources() {
		if r.Subscribable {
			uris = append(uris, r.URI())
		}
	}
	return uris
}

func (b *subscribers) receiving(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if req, ok := req.(*mcp.SubscriptionsListenRequest); ok && req.Params.Notifications != nil {
			uris := &req.Params.Notifications.ResourceSubscriptions
			slices.Sort(*uris)
			*uris = slices.Compact(*uris)
			ctx, stop := context.WithCancel(
				context.WithValue(ctx, streamKey{}, &stream{acknowledged: make(chan struct{})}),
			)
			defer stop()
			return next(ctx, method, req)
		}
		return next(ctx, method, req)
	}
}

func (b *subscribers) sending(next mcp.MethodHandler) mcp.MethodHandler {
	b.send = next
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if ack, ok := req.GetParams().(*mcp.SubscriptionsAcknowledgedParams); ok {
			listening := ctx.Value(streamKey{}).(*stream)
			listening.meta = ack.Meta
			defer close(listening.acknowledged)
		}
		return next(ctx, method, req)
	}
}

// subscribe serves resources/subscribe, and each URI of subscriptions/listen.
func (b *subscribers) subscribe(ctx context.Context, req *mcp.SubscribeRequest) error {
	if listening, ok := ctx.Value(streamKey{}).(*stream); ok {
		return b.watch(ctx, req, listening)
	}
	client := peerOf(ctx).stdio
	if client == nil {
		return rpcError(jsonrpc.CodeInvalidRequest,
			"stateless HTTP keeps no session to notify; use subscriptions/listen (protocol %s)", modernVersion)
	}
	ctx, stop := context.WithCancel(context.WithValue(client.input, peerKey{}, peerOf(ctx)))
	if _, already := client.subscribed.LoadOrStore(req.Params.URI, stop); already {
		stop()
		return nil
	}
	always := &stream{acknowledged: make(chan struct{})}
	close(always.acknowledged)
	err := b.watch(ctx, req, always)
	if err != nil {
		client.unsubscribe(req.Params.URI)
	}
	return err
}

func unsubscribe(ctx context.Context, req *mcp.UnsubscribeRequest) error {
	client := peerOf(ctx).stdio
	if client != nil && ctx.Value(streamKey{}) == nil {
		client.unsubscribe(req.Params.URI)
	}
	return nil
}

func (t *stdio) unsubscribe(uri string) {
	if stop, ok := t.subscribed.LoadAndDelete(uri); ok {
		stop.(context.CancelFunc)()
	}
}

func (b *subscribers) watch(ctx context.Context, req *mcp.SubscribeRequest, to *stream) error {
	uri := req.Params.URI
	err := b.watcher.Watch(ctx, sessionOf(ctx), uri, func() {
		select {
		case <-ctx.Done():
		case <-to.acknowledged:
			_, _ = b.send(
				ctx,
				"notifications/resources/updated",
				&mcp.ServerRequest[*mcp.ResourceUpdatedNotificationParams]{
					Session: req.Session, Params: &mcp.ResourceUpdatedNotificationParams{Meta: to.meta, URI: uri},
				},
			)
		}
	})
	if err != nil {
		return resourceError(uri, err)
	}
	return nil
}
