package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	maxLine     = 16 << 20
	maxInFlight = 256
	// A request beyond maxInFlight waits this long. Longer would hold up the answers and cancellations behind it.
	slotPatience = 2 * time.Second
)

var errCancelled = errors.New("cancelled by the client")

// stdio is the SDK's transport and connection. The SDK's own ends the
// session at the first bad line, and drops the replies in flight at the end of input.
type stdio struct {
	server   *Server
	session  *mcp.ServerSession
	stop     context.CancelCauseFunc
	incoming chan jsonrpc.Message
	turn     chan struct{}   // to read
	input    context.Context // done at the end of input
	endInput context.CancelFunc

	subscribed sync.Map // URI of a resources/subscribe → context.CancelFunc

	writing sync.Mutex
	out     io.Writer

	slots    chan struct{}
	mu       sync.Mutex
	inFlight map[jsonrpc.ID]context.CancelCauseFunc // nil for the SDK's requests
	pending  sync.WaitGroup
}

// ServeStdio serves one client until its input ends and every reply is written, or until ctx ends.
func (s *Server) ServeStdio(ctx context.Context, session *engine.Session, in io.Reader, out io.Writer) (err error) {
	session.Probe()
	t := &stdio{
		server: s, out: out, incoming: make(chan jsonrpc.Message), turn: make(chan struct{}),
		slots: make(chan struct{}, maxInFlight), inFlight: map[jsonrpc.ID]context.CancelCauseFunc{},
	}
	outer := ctx
	ctx, t.stop = context.WithCancelCause(context.WithValue(ctx, peerKey{}, peer{session, t}))
	t.input, t.endInput = context.WithCancel(ctx)
	if t.session, err = s.sdk.Connect(ctx, connector{t, ctx.Done()}, nil); err != nil {
		return err
	}
	go t.read(ctx, bufio.NewReaderSize(in, 16<<10))
	<-ctx.Done()
	_ = t.session.Wait()
	if err := context.Cause(ctx); outer.Err() == nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// read takes lines until one is a tool call. It runs that itself and leaves the reading to another goroutine,
// so that the call does not wait for a thread to wake. Then it waits for its next turn, with its stack already grown.
func (t *stdio) read(ctx context.Context, in *bufio.Reader) {
	var err error
	for err == nil && ctx.Err() == nil {
		var line []byte
		if line, err = in.ReadSlice('\n'); errors.Is(err, bufio.ErrBufferFull) {
			line, err = t.readLongLine(in, bytes.Clone(line))
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) == 0 {
			continue
		}
		if run := t.accept(ctx, line); run != nil {
			select {
			case t.turn <- struct{}{}:
			default:
				go t.read(ctx, in)
			}
			run()
			select {
			case <-t.turn:
			case <-t.input.Done():
				return
			}
		}
	}
	t.endInput()
	t.pending.Wait()
	t.stop(err)
}

// readLongLine refuses and skips a line over the limit.
func (t *stdio) readLongLine(in *bufio.Reader, line []byte) ([]byte, error) {
	var tail []byte
	for {
		more, err := in.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, more...)
		}
		tail = append(tail[max(len(tail)-64, 0):], more[max(len(more)-64, 0):]...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) <= maxLine {
			return line, err
		}
		// Some clients write the id last.
		id := gjson.GetBytes(line[:1024], "id")
		if at := bytes.LastIndex(tail, []byte(`"id":`)); !id.Exists() && at >= 0 {
			id = gjson.ParseBytes(tail[at+len(`"id":`):])
		}
		t.refuse(
			id,
			jsonrpc.CodeInvalidRequest,
			"the message is longer than %d MiB; pass a large file by its path",
			maxLine>>20,
		)
		return nil, err
	}
}

// accept deals with a line, except that it returns a tool call for the caller to run.
func (t *stdio) accept(ctx context.Context, line []byte) (run func()) {
	if !json.Valid(line) {
		t.refuse(
			gjson.GetBytes(line, "id"),
			jsonrpc.CodeParseError,
			"the line is not JSON: %v",
			json.Unmarshal(line, new(struct{})),
		)
		return nil
	}
	id, call := directCall(string(line), func(params []byte) { t.send(progressMessage(params)) })
	if call != nil && (call.isModern() || t.session.InitializeParams() != nil) {
		return t.prepare(ctx, id, call)
	}
	message, err := jsonrpc.DecodeMessage(bytes.Clone(line))
	if err != nil {
		t.refuse(id, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message: %.200s", err.Error())
		return nil
	}
	if req, ok := message.(*jsonrpc.Request); ok {
		if req.Method == "notifications/cancelled" {
			t.cancel(gjson.GetBytes(req.Params, "requestId"))
		}
		// A subscription is answered only when it ends, so nothing waits for it.
		if req.IsCall() && req.Method != "subscriptions/listen" && !t.admit(id, req.ID, nil) {
			return nil
		}
	}
	select {
	case t.incoming <- message:
	case <-ctx.Done():
	}
	return nil
}

func (t *stdio) prepare(ctx context.Context, id gjson.Result, call *toolCall) (run func()) {
	key := keyOf(id)
	ctx, cancel := context.WithCancelCause(ctx)
	if !t.admit(id, key, cancel) {
		cancel(nil)
		return nil
	}
	send := func(response []byte, _ error) {
		defer cancel(nil)
		if errors.Is(context.Cause(ctx), errCancelled) {
			response = nil
		}
		t.finish(key, response)
	}
	return func() { t.server.reply(ctx, id, call, send) }
}

func keyOf(id gjson.Result) jsonrpc.ID {
	key, _ := jsonrpc.MakeID(id.Value())
	return key
}

// admit counts a request as in flight, or refuses it.
func (t *stdio) admit(id gjson.Result, key jsonrpc.ID, cancel context.CancelCauseFunc) bool {
	select {
	case t.slots <- struct{}{}:
	case <-time.After(slotPatience):
		t.refuse(
			id,
			jsonrpc.CodeInternalError,
			"%d requests are in flight already; send this one again when some have ended",
			maxInFlight,
		)
		return false
	}
	t.mu.Lock()
	_, used := t.inFlight[key]
	if !used {
		t.inFlight[key] = cancel
		t.pending.Add(1)
	}
	t.mu.Unlock()
	if used {
		<-t.slots
		t.refuse(id, jsonrpc.CodeInvalidRequest, "a request with this id is still in flight")
	}
	return !used
}

// finish frees the id before it writes the response, if any, since the client may use the id again at once.
func (t *stdio) finish(id jsonrpc.ID, response []byte) {
	t.mu.Lock()
	_, counted := t.inFlight[id]
	delete(t.inFlight, id)
	t.mu.Unlock()
	if response != nil {
		t.send(response)
	}
	if counted {
		<-t.slots
		t.pending.Done()
	}
}

func (t *stdio) cancel(id gjson.Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if cancel := t.inFlight[keyOf(id)]; cancel != nil {
		cancel(errCancelled)
	}
}

func (t *stdio) refuse(id gjson.Result, code int64, format string, a ...any) {
	t.send(errorMessage(id, rpcError(code, format, a...)))
}

func (t *stdio) send(message []byte) {
	t.writing.Lock()
	defer t.writing.Unlock()
	if _, err := t.out.Write(append(message, '\n')); err != nil {
		t.stop(fmt.Errorf("writing to the client: %w", err))
	}
}

// connector shows the SDK its part of the traffic.
type connector struct {
	*stdio
	done <-chan struct{}
}

func (c connector) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c connector) SessionID() string                               { return "" }
func (c connector) Close() error                                    { c.stop(io.EOF); return nil }

func (c connector) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.done:
		return nil, io.EOF
	}
}

func (c connector) Write(_ context.Context, message jsonrpc.Message) error {
	response, isResponse := message.(*jsonrpc.Response)
	if isResponse && response.Error == nil {
		// EncodeMessage would scan a large list once more.
		c.finish(
			response.ID,
			fmt.Appendf(
				nil,
				`{"jsonrpc":"2.0","id":%s,"result":%s}`,
				jsonobj.Encode(response.ID.Raw()),
				response.Result,
			),
		)
		return nil
	}
	data, err := jsonrpc.EncodeMessage(message)
	if isResponse {
		c.finish(response.ID, data)
	} else if err == nil {
		c.send(data)
	}
	return err
}
