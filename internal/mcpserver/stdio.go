package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	// outputBuffer holds most replies whole, so that each takes one system call.
	outputBuffer = 64 << 10
	// cleanUpTimeout is how long cancelled calls may take to clean up and reply, as when nobody reads the replies.
	cleanUpTimeout = 15 * time.Second
)

// stdio is a transport and its connection. The SDK's own ends the session at the first
// bad line, runs any number of calls at once, and drops their replies at the end of input.
type stdio struct {
	session *mcp.ServerSession

	serving context.Context // ends when the server must stop
	stop    context.CancelCauseFunc
	input   context.Context // ends with the input, or with serving

	incoming chan jsonrpc.Message
	requests *requestQueue

	writing sync.Mutex
	out     *bufio.Writer

	subscribed sync.Map // URI of a resources/subscribe → context.CancelFunc
}

// ServeStdio serves one client until its input ends and every request is answered. If ctx ends or the output
// closes first, the calls in flight are cancelled, and ServeStdio waits for them to say what they had done.
func (s *Server) ServeStdio(ctx context.Context, session *engine.Session, in io.Reader, out io.Writer) error {
	session.Probe()
	t := &stdio{
		incoming: make(chan jsonrpc.Message),
		requests: newRequestQueue(),
		out:      bufio.NewWriterSize(out, outputBuffer),
	}
	t.serving, t.stop = context.WithCancelCause(ctx)
	defer t.stop(nil)
	input, endInput := context.WithCancelCause(t.serving)
	defer endInput(nil)
	t.input = input

	ctx = context.WithValue(context.WithoutCancel(ctx), peerKey{}, peer{session: session, serving: t.serving, stdio: t})
	var err error
	t.session, err = s.sdk.Connect(ctx, t, nil)
	if err != nil {
		return err
	}
	go func() { endInput(t.readMessages(in)) }()
	return t.wait()
}

// wait returns when the session has ended, with the cause if that was a failure.
func (t *stdio) wait() error {
	ended := make(chan struct{})
	go func() {
		_ = t.session.Wait() // its error is the io.EOF of Read
		close(ended)
	}()
	select {
	case <-ended:
	case <-t.serving.Done():
	}
	select {
	case <-ended:
	case <-time.After(cleanUpTimeout):
		return fmt.Errorf("calls were still running %v after they were cancelled", cleanUpTimeout)
	}
	for _, cause := range []error{context.Cause(t.serving), context.Cause(t.input)} {
		if failure, ok := errors.AsType[streamError](cause); ok && !clientLeft(failure) {
			return failure
		}
	}
	return nil
}

// A streamError is why the input or the output ended.
type streamError struct{ error }

func (e streamError) Unwrap() error { return e.error }

func clientLeft(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) ||
		errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET)
}

// readMessages hands each message to Read, and answers each bad line with one error.
func (t *stdio) readMessages(in io.Reader) error {
	lines := bufio.NewReader(in)
	for {
		line, err := readLine(lines)
		message, refusal := line.decode()
		switch {
		case refusal != nil:
			t.refuse(line.id(), refusal)
		case message != nil:
			select {
			case t.incoming <- message:
				// The next read blocks this thread, so the message would wait for another one to wake.
				runtime.Gosched()
			case <-t.serving.Done():
				return nil
			}
		}
		if err != nil {
			return streamError{fmt.Errorf("reading from the client: %w", err)}
		}
	}
}

func (t *stdio) Connect(context.Context) (mcp.Connection, error) { return t, nil }

func (t *stdio) SessionID() string { return "" }

func (t *stdio) Close() error {
	t.stop(nil)
	return nil
}

// Read gives the SDK its next message. A request past the limit waits in the queue while
// reading goes on, so cancellations and the user's answers are never held up.
func (t *stdio) Read(context.Context) (jsonrpc.Message, error) {
	inputEnded := t.input.Done()
	for {
		request := t.requests.next()
		if request != nil {
			return request, nil
		}
		if inputEnded == nil && t.requests.isIdle() {
			return nil, io.EOF // only now, because the SDK writes nothing after it
		}

		select {
		case <-t.requests.finished:
		case <-inputEnded:
			inputEnded = nil
		case message := <-t.incoming:
			if !t.holdBack(message) {
				return message, nil
			}
		}
	}
}

// holdBack queues or refuses a request. It returns false for a message that the SDK should see at once.
func (t *stdio) holdBack(message jsonrpc.Message) bool {
	request, ok := message.(*jsonrpc.Request)
	if !ok {
		return false
	}
	if request.Method == "notifications/cancelled" {
		t.requests.cancel(cancelledID(request))
	}
	// A subscription is answered only when it ends, so nothing waits for it.
	if !request.IsCall() || request.Method == "subscriptions/listen" {
		return false
	}
	refusal := t.requests.add(request)
	if refusal != nil {
		t.refuse(request.ID.Raw(), refusal)
	}
	return true
}

// Write never reports a failure of the output: the SDK would stop calling it, and Read counts the responses.
func (t *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		t.respond(response)
		return nil
	}
	return t.send(message)
}

func (t *stdio) respond(response *jsonrpc.Response) {
	// The id is free before the response is written, since the client may use it again at once.
	cancelled, done := t.requests.finish(response.ID)
	defer done()
	switch {
	case cancelled:
	case response.Error != nil:
		_ = t.send(response) // an error can always be encoded
	default:
		// jsonrpc.EncodeMessage would validate and copy the result, which the SDK has just encoded.
		t.writeLine(`{"jsonrpc":"2.0","id":%s,"result":%s}`, jsonobj.Encode(response.ID.Raw()), response.Result)
	}
}

func (t *stdio) send(message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	t.writeLine("%s", data)
	return nil
}

// refuse answers what the SDK will not see. Unlike the SDK, it writes an unknown id as null.
func (t *stdio) refuse(id any, refusal *jsonrpc.Error) {
	response, _ := json.Marshal(struct {
		Version string         `json:"jsonrpc"`
		ID      any            `json:"id"`
		Error   *jsonrpc.Error `json:"error"`
	}{"2.0", id, refusal})
	t.writeLine("%s", response)
}

func (t *stdio) writeLine(format string, a ...any) {
	t.writing.Lock()
	defer t.writing.Unlock()
	fmt.Fprintf(t.out, format, a...)
	_ = t.out.WriteByte('\n') // Flush reports the first failure
	if err := t.out.Flush(); err != nil {
		t.stop(streamError{fmt.Errorf("writing to the client: %w", err)})
	}
}
