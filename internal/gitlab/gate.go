package gitlab

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"
)

// A Gate bounds the requests that are made with one context.
type Gate interface {
	// Enter waits until a request may leave, or says why it may not. Every attempt enters anew.
	Enter(ctx context.Context) error
	// Leave is called once for each Enter that succeeded, when the answer has been read or its stream closed.
	Leave(ctx context.Context, e Exchange)
	// Hold waits until the process can afford to keep that many more bytes of an answer.
	Hold(ctx context.Context, bytes int64) error
}

// Exchange is what a Gate learns of one attempt.
type Exchange struct {
	Status     int // 0 if there was no answer
	Header     http.Header
	RetryAfter time.Duration
	Writes     bool
	MayHaveRun bool // GitLab carried it out, or it is not known that it did not
}

type gateKey struct{}

// WithGate returns a context whose requests pass the gate.
func WithGate(ctx context.Context, gate Gate) context.Context {
	return context.WithValue(ctx, gateKey{}, gate)
}

func gateOf(ctx context.Context) Gate {
	if gate, ok := ctx.Value(gateKey{}).(Gate); ok {
		return gate
	}
	return openGate{}
}

// openGate lets everything through, for requests that belong to no call.
type openGate struct{}

func (openGate) Enter(context.Context) error       { return nil }
func (openGate) Leave(context.Context, Exchange)   {}
func (openGate) Hold(context.Context, int64) error { return nil }

// gatedAttempt sends a request once, inside the context's gate.
func (i *Instance) gatedAttempt(ctx context.Context, r *Request, token string) (*Response, *failure) {
	gate := gateOf(ctx)
	if err := gate.Enter(ctx); err != nil {
		return nil, &failure{err: err, notExecuted: true}
	}
	response, failed := i.attempt(ctx, r, token)
	if failed != nil {
		e := Exchange{Status: StatusOf(failed.err), Writes: r.Writes, MayHaveRun: !failed.notExecuted}
		if failed.retryable {
			e.RetryAfter = failed.wait
		}
		gate.Leave(ctx, e)
		return nil, failed
	}
	e := Exchange{Status: response.Status, Header: response.Header, Writes: r.Writes, MayHaveRun: true}
	if response.Stream == nil {
		gate.Leave(ctx, e)
		return response, nil
	}
	response.Stream = &gatedStream{ReadCloser: response.Stream, leave: sync.OnceFunc(func() { gate.Leave(ctx, e) })}
	return response, nil
}

// A gatedStream counts as in flight until it is closed.
type gatedStream struct {
	io.ReadCloser
	leave func()
}

func (s *gatedStream) Close() error {
	defer s.leave()
	return s.ReadCloser.Close()
}

// WriteTo keeps the large reads of the stream within.
func (s *gatedStream) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, s.ReadCloser) }
