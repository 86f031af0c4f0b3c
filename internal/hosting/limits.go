package hosting

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxBody       = 4 << 20
	maxCalls      = 4096 // in flight, for all users together
	maxUserCalls  = 32   // in flight for one credential; more wait their turn
	maxUserQueue  = 1024 // in flight, waiting or subscribed for one credential
	queuePatience = 30 * time.Second
	slowClient    = 30 * time.Second // to send a body, or to take a part of the answer
)

// serveMCP admits a request, or says why not.
func (h *Host) serveMCP(w http.ResponseWriter, r *http.Request) *refusal {
	u, refused := h.users.identify(r)
	if refused != nil {
		return refused
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return &refusal{status: http.StatusMethodNotAllowed, text: "this server keeps no sessions; POST each message"}
	}
	defer u.queued.Add(-1)
	if u.queued.Add(1) > maxUserQueue || u.rate != nil && !u.rate.Allow() {
		return &refusal{status: http.StatusTooManyRequests, text: "too many calls with this credential; slow down"}
	}
	if !acquire(r.Context(), u.slots, queuePatience) {
		return &refusal{
			status: http.StatusTooManyRequests,
			text:   fmt.Sprintf("%d calls with this credential are still running", maxUserCalls),
		}
	}
	body, refused := readBody(w, r)
	if refused == nil && gjson.GetBytes(body, "method").Str == "subscriptions/listen" {
		// A subscription lasts for hours, so it holds no slot and does not hold up a restart.
		<-u.slots
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(h.streams, cancel)()
		h.Server.ServePost(impatient{w, r}, r.WithContext(ctx), body, u.session, nil)
		return nil
	}
	defer func() { <-u.slots }()
	if refused != nil {
		return refused
	}
	if !acquire(r.Context(), h.slots, queuePatience) {
		return &refusal{status: http.StatusServiceUnavailable, text: "the server is full; try again"}
	}
	defer func() { <-h.slots }()
	// GitLab also answers 401 to a good token that lacks a permission, so the token is checked anew.
	h.Server.ServePost(impatient{w, r}, r, body, u.session, func() bool {
		if _, again := h.users.identify(r); again != nil && again.status == http.StatusUnauthorized {
			refused = again
		}
		return refused != nil
	})
	return refused
}

// acquire takes a slot, waiting for a while if none is free.
func acquire(ctx context.Context, slots chan struct{}, patience time.Duration) bool {
	select {
	case slots <- struct{}{}:
		return true
	default:
	}
	select {
	case slots <- struct{}{}:
		return true
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return false
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, *refusal) {
	if r.ContentLength != 0 {
		// The time spent in the queue was not the client's.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(slowClient))
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, &refusal{
			status: http.StatusRequestEntityTooLarge,
			text:   fmt.Sprintf("the body is larger than %d MiB", maxBody>>20),
		}
	} else if err != nil {
		return nil, &refusal{
			status: http.StatusRequestTimeout,
			text:   fmt.Sprintf("the body did not arrive whole within %v", slowClient),
		}
	}
	return body, nil
}

// impatient gives up on a client that stops reading. A deadline for the whole answer would end long calls too.
type impatient struct {
	http.ResponseWriter
	r *http.Request
}

func (w impatient) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w impatient) Write(data []byte) (int, error) {
	control := http.NewResponseController(w.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(slowClient))
	if w.r.ProtoMajor > 1 {
		// On HTTP/2 a deadline ends the stream even while nothing is being written.
		defer control.SetWriteDeadline(time.Time{}) //nolint:errcheck
	}
	return w.ResponseWriter.Write(data)
}
