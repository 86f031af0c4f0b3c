package demo

import (
	"context"
	"sync"
	"time"
)

// clock is an instance's own time, which tests can stop and move, and its distance from its callers.
type clock struct {
	mu      sync.Mutex
	ahead   time.Duration
	stopped time.Time // zero while it runs
	latency time.Duration
}

// Now returns the time on the instance's clock.
func (g *GitLab) Now() time.Time {
	g.clock.mu.Lock()
	defer g.clock.mu.Unlock()
	if g.clock.stopped.IsZero() {
		return time.Now().Add(g.clock.ahead)
	}
	return g.clock.stopped.Add(g.clock.ahead)
}

// Advance moves the instance's clock forward, so that what takes time there, such as a job, ends without a wait.
// The sample's history ends at the time of the first request.
func (g *GitLab) Advance(d time.Duration) {
	g.clock.mu.Lock()
	defer g.clock.mu.Unlock()
	g.clock.ahead += d
}

// Freeze stops the instance's clock. From then on only Advance moves it.
func (g *GitLab) Freeze() {
	g.clock.mu.Lock()
	defer g.clock.mu.Unlock()
	g.clock.stopped = time.Now()
}

// SetLatency makes every request take at least that long. Concurrent requests wait side by side.
func (g *GitLab) SetLatency(d time.Duration) {
	g.clock.mu.Lock()
	defer g.clock.mu.Unlock()
	g.clock.latency = d
}

// travel waits out the latency of one request.
func (k *clock) travel(ctx context.Context) error {
	k.mu.Lock()
	latency := k.latency
	k.mu.Unlock()
	if latency > 0 {
		select {
		case <-time.After(latency):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (g *GitLab) timestamp() string { return timestamp(g.now) }

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }
