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
	counts map[string]int // by identity, which GitLab rate-limits; a credential's Session is renewed now and then
}

// Watch reads a resource once, which proves that the session may, and then calls changed
// whenever its content changes or it disappears, until ctx ends.
func (w *Watcher) Watch(ctx context.Context, s *engine.Session, uri string, changed func()) error {
	r, _ := resolve(uri)
	if r == nil {
		return ErrNotFound
	}
	if !r.Subscribable {
		return fmt.Errorf("the %s resource takes no subscriptions; gitlab://tools lists those that do", r.Name)
	}
	identity := s.Identity(ctx)
	if !w.acquire(identity) {
		return fmt.Errorf("this user already has %d subscriptions; end one first", MaxWatches)
	}
	first, err := fingerprint(ctx, s, uri)
	if err != nil {
		w.release(identity)
		return err
	}
	go func() {
		defer w.release(identity)
		poll(ctx, s, uri, first, changed)
	}()
	return nil
}

func poll(ctx context.Context, s *engine.Session, uri string, last [sha256.Size]byte, changed func()) {
	wait := MinPoll
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		current, err := fingerprint(ctx, s, uri)
		outage := err != nil && !errors.Is(err, ErrNotFound)
		if outage || current == last {
			wait = min(wait+wait/2, MaxPoll)
			continue
		}
		last = current
		wait = MinPoll
		changed()
	}
}

func (w *Watcher) acquire(identity string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.counts[identity] == MaxWatches {
		return false
	}
	if w.counts == nil {
		w.counts = map[string]int{}
	}
	w.counts[identity]++
	return true
}

func (w *Watcher) release(identity string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.counts[identity]--
	if w.counts[identity] == 0 {
		delete(w.counts, identity)
	}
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
