package library

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// A watched resource is read again after MinPoll. The wait grows by half while
// nothing changes, up to MaxPoll. One user watches at most MaxWatches at once.
const (
	MinPoll    = 2 * time.Second
	MaxPoll    = time.Minute
	MaxWatches = 20
)

// Watcher polls resources for changes. The zero value is ready to use.
type Watcher struct {
	mu     sync.Mutex
	counts map[int]int // by user, whom GitLab rate-limits; a credential's Session is renewed now and then
}

// Watch reads a resource once, which proves that the session may, and then calls changed
// whenever its content changes or it disappears, until ctx ends.
func (w *Watcher) Watch(ctx context.Context, s *engine.Session, uri string, changed func()) error {
	user := s.Profile(ctx).UserID
	switch r, _ := resolve(uri); {
	case r == nil:
		return ErrNotFound
	case !r.Subscribable:
		return fmt.Errorf("the %s resource takes no subscriptions; gitlab://tools lists those that do", r.Name)
	case !w.count(user, 1):
		return fmt.Errorf("this user already has %d subscriptions; end one first", MaxWatches)
	}
	last, err := fingerprint(ctx, s, uri)
	if err != nil {
		w.count(user, -1)
		return err
	}
	go func() {
		defer w.count(user, -1)
		for wait := MinPoll; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			now, err := fingerprint(ctx, s, uri)
			if now == last || err != nil && !errors.Is(err, ErrNotFound) { // an outage is no change
				wait = min(wait+wait/2, MaxPoll)
				continue
			}
			last, wait = now, MinPoll
			changed()
		}
	}()
	return nil
}

func (w *Watcher) count(user, change int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.counts == nil {
		w.counts = map[int]int{}
	}
	switch n := w.counts[user] + change; {
	case n > MaxWatches:
		return false
	case n == 0:
		delete(w.counts, user)
	default:
		w.counts[user] = n
	}
	return true
}

// fingerprint covers all of a resource, since a change may lie past the size at which a read is cut.
func fingerprint(ctx context.Context, s *engine.Session, uri string) (sum [sha256.Size]byte, err error) {
	r, vars := resolve(uri)
	request := r.request(vars)
	request.Whole = true
	request.NoNextSteps = true
	answer, err := s.Fetch(ctx, request)
	if gitlab.StatusOf(err) == http.StatusNotFound {
		return sum, fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	if err != nil {
		return sum, err
	}
	defer answer.Close()
	if len(answer.Warnings) > 0 && answer.Paging != nil {
		return sum, errors.New(answer.Warnings[0]) // half a list is no change
	}
	return answer.Fingerprint(), nil
}
