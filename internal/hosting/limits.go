package hosting

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const (
	maxBody      = 4 << 20
	smallBody    = 32 << 10
	maxCalls     = 4096             // in flight, for all users together
	maxUserCalls = 32               // in flight for one credential; more wait their turn
	maxUserQueue = 1024             // in flight, waiting or subscribed for one credential
	queueTimeout = 30 * time.Second // for one of maxCalls
	slowClient   = 30 * time.Second // to send a body, or to take a part of the answer
)

// serveMCP answers a request, or says why not.
func (h *Host) serveMCP(w http.ResponseWriter, r *http.Request, at authserver.Resource) *refusal {
	u, endpoint, refused := h.admit(r, at)
	if refused != nil {
		return refused
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return refuseWith(http.StatusMethodNotAllowed, "this server keeps no sessions; POST each message")
	}
	queued := u.queued.Add(1)
	defer u.queued.Add(-1)
	if queued > maxUserQueue || u.rate != nil && !u.rate.Allow() {
		return refuseWith(http.StatusTooManyRequests, "too many calls with this credential; slow down")
	}
	body, refused := u.awaitTurn(w, r)
	if refused != nil {
		return refused
	}
	releaseUserSlot := sync.OnceFunc(func() { <-u.slots })
	defer releaseUserSlot()

	ctx := gitlab.WithTrace(r.Context(), r.Header.Get("Traceparent"), r.Header.Get("Tracestate"))
	session := u.session.On(endpoint.Engine)
	if gjson.GetBytes(body, "method").Str == "subscriptions/listen" {
		// A subscription lasts for hours, so it holds no slot and does not hold up a restart.
		releaseUserSlot()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stop := context.AfterFunc(h.streams, cancel)
		defer stop()
		endpoint.Server.ServePost(deadlineWriter{w, r}, r.WithContext(ctx), body, session, nil)
		return nil
	}
	if !acquire(ctx, h.slots, queueTimeout) {
		return refuseWith(http.StatusServiceUnavailable, "the server is full; try again")
	}
	defer func() { <-h.slots }()
	// GitLab also answers 401 to a good token that lacks a permission, so the token is checked anew.
	isRejected := func() bool {
		_, _, again := h.admit(r, at)
		if again != nil && again.status == http.StatusUnauthorized {
			refused = again
		}
		return refused != nil
	}
	endpoint.Server.ServePost(deadlineWriter{w, r}, r.WithContext(ctx), body, session, isRejected)
	return refused
}

// awaitTurn takes one of the user's slots and returns the request's body. A call waits for as long as its client does.
// That a client has left shows only once its body is read, so a small one is read first. A large one stays out of
// memory until its turn.
func (u *user) awaitTurn(w http.ResponseWriter, r *http.Request) ([]byte, *refusal) {
	read := sync.OnceValues(func() ([]byte, *refusal) { return readBody(w, r) })
	if r.ContentLength >= 0 && r.ContentLength <= smallBody {
		_, refused := read()
		if refused != nil {
			return nil, refused
		}
	}
	select {
	case u.slots <- struct{}{}:
	case <-r.Context().Done():
		return nil, refuseWith(http.StatusRequestTimeout, "the client left before the call's turn")
	}
	body, refused := read()
	if refused != nil {
		<-u.slots
	}
	return body, refused
}

// acquire takes a slot, waiting for a while if none is free.
func acquire(ctx context.Context, slots chan struct{}, timeout time.Duration) bool {
	select {
	case slots <- struct{}{}:
		return true
	default:
	}
	select {
	case slots <- struct{}{}:
		return true
	case <-ctx.Done():
	case <-time.After(timeout):
	}
	return false
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, *refusal) {
	if r.ContentLength != 0 {
		// The time spent in the queue was not the client's.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(slowClient))
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	_, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case isTooLarge:
		return nil, refuseWith(http.StatusRequestEntityTooLarge, "the body is larger than 4 MiB")
	case err != nil:
		return nil, refuseWith(http.StatusRequestTimeout, "the body did not arrive whole within "+slowClient.String())
	}
	return body, nil
}

// deadlineWriter gives up on a client that stops reading. One deadline for the whole answer would end long calls.
type deadlineWriter struct {
	http.ResponseWriter
	r *http.Request
}

func (w deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w deadlineWriter) Write(data []byte) (int, error) {
	control := http.NewResponseController(w.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(slowClient))
	if w.r.ProtoMajor > 1 {
		// On HTTP/2 a deadline ends the stream even while nothing is being written.
		defer control.SetWriteDeadline(time.Time{}) //nolint:errcheck
	}
	return w.ResponseWriter.Write(data)
}
