package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// The bounds of one call, however its steps nest.
const (
	maxInFlight = 8
	maxRequests = 2000
	maxDuration = 10 * time.Minute // no request leaves after this; one that is under way may finish
	maxPause    = 10 * time.Second // for a rate limit; a longer one ends the call with what it has
)

// A call leaves a part of the user's rate limit for what they do next.
const (
	smallCall    = 16 // requests; so few may dip into the reserve
	reserveShare = 10 // the reserve is this part of the limit,
	maxReserve   = 50 // but no more than this
)

// ErrNotSent is wrapped in the error of a request that the call's bounds kept from leaving.
var ErrNotSent = errors.New("not sent")

// ErrRateLimit goes with ErrNotSent where the cause will pass, so that a call that waits anyway can go on.
var ErrRateLimit = errors.New("GitLab's rate limit is reached or nearly so")

// undoKey marks the context of a clean-up, which the request budget and the deadline let through.
type undoKey struct{}

// A limiter is the gate that every request of one call passes.
type limiter struct {
	slots   chan struct{}
	changed atomic.Bool // GitLab has carried out a write, or may have

	mu          sync.Mutex
	deadline    time.Time
	sent        int
	inFlight    int
	pausedUntil time.Time // from Retry-After
	quota       *quota    // nil unless GitLab has told it
}

// A quota is what the RateLimit headers last said, less the requests that have left since.
type quota struct {
	limit, remaining int
	reset            time.Time
}

func newLimiter(now time.Time) *limiter {
	return &limiter{slots: make(chan struct{}, maxInFlight), deadline: now.Add(maxDuration)}
}

// extend starts the deadline anew from that time.
func (l *limiter) extend(from time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.deadline = from.Add(maxDuration)
}

// Enter implements gitlab.Gate.
func (l *limiter) Enter(ctx context.Context) error {
	select {
	case l.slots <- struct{}{}:
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", ErrNotSent, ctx.Err())
	}
	err := l.awaitTurn(ctx)
	if err != nil {
		<-l.slots
		return fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	return nil
}

func (l *limiter) awaitTurn(ctx context.Context) error {
	for {
		if err := cmp.Or(ctx.Err(), turnOf(ctx).refusal()); err != nil {
			return err
		}
		pause, err := l.admit(time.Now(), ctx.Value(undoKey{}) != nil)
		if err != nil || pause == 0 {
			return err
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// admit counts a request as sent, or says how long it must wait first.
func (l *limiter) admit(now time.Time, undoes bool) (pause time.Duration, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.quota != nil && !now.Before(l.quota.reset) {
		l.quota = nil
	}
	pause = max(l.pausedUntil.Sub(now), 0)
	switch {
	case undoes:
	case l.sent >= maxRequests:
		return 0, fmt.Errorf("one call may send %d requests to GitLab; narrow it", maxRequests)
	case now.After(l.deadline):
		return 0, fmt.Errorf("one call may take %.0f minutes; narrow it", maxDuration.Minutes())
	case l.quota != nil && l.quota.remaining <= l.reserve():
		pause = max(pause, l.quota.reset.Sub(now))
	}
	if pause > maxPause {
		return 0, fmt.Errorf("%w; wait %s", ErrRateLimit, pause.Round(time.Second))
	}
	if pause > 0 {
		return pause, nil
	}
	l.sent++
	l.inFlight++
	if l.quota != nil {
		l.quota.remaining--
	}
	return 0, nil
}

func (l *limiter) reserve() int {
	if l.sent < smallCall {
		return 1
	}
	return max(min(l.quota.limit/reserveShare, maxReserve), 1)
}

// Leave implements gitlab.Gate.
func (l *limiter) Leave(ctx context.Context, e gitlab.Exchange) {
	if e.Writes && e.MayHaveRun {
		l.changed.Store(true)
	}
	turnOf(ctx).record(e)
	l.learn(e, time.Now())
	<-l.slots
}

func (l *limiter) learn(e gitlab.Exchange, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight--
	until := now.Add(e.RetryAfter)
	if e.RetryAfter > 0 && until.After(l.pausedUntil) {
		l.pausedUntil = until
	}
	told := quotaOf(e.Header, now)
	if told == nil {
		return
	}
	told.remaining -= l.inFlight
	// Answers overtake each other, so within one period only a lower figure is news.
	if l.quota == nil || told.remaining < l.quota.remaining {
		l.quota = told
	}
}

func quotaOf(header http.Header, now time.Time) *quota {
	const usualPeriod = time.Minute
	text := header.Get("Ratelimit-Remaining")
	if text == "" {
		return nil
	}
	remaining, err := strconv.Atoi(text)
	if err != nil {
		return nil
	}
	told := &quota{remaining: remaining, reset: now.Add(usualPeriod)}
	told.limit, _ = strconv.Atoi(header.Get("Ratelimit-Limit"))
	reset, err := strconv.ParseInt(header.Get("Ratelimit-Reset"), 10, 64)
	if err != nil {
		return told
	}
	theirNow, err := http.ParseTime(header.Get("Date")) // their clock may differ from ours
	if err != nil {
		theirNow = now
	}
	told.reset = now.Add(time.Unix(reset, 0).Sub(theirNow))
	return told
}

// Hold implements gitlab.Gate.
func (l *limiter) Hold(ctx context.Context, bytes int64) error { return leaseOf(ctx).grow(ctx, bytes) }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
