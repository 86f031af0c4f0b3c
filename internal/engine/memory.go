package engine

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

// maxHeld bounds the bytes of large answers that all calls hold together. Decoding and masking take
// a few times as much.
const maxHeld = 16 << 20

// collectBefore is the size of an allocation that is worth a garbage collection.
const collectBefore = 4 << 20

// A memoryPool makes large calls queue instead of adding up. The call that has been in it longest may always
// go on, so calls that each hold a part and want more cannot block one another for good.
type memoryPool struct {
	mu    sync.Mutex
	held  int64
	queue []*holder     // oldest first
	freed chan struct{} // closed when waiting calls should look again
}

// A holder is one call's place in the pool.
type holder struct{ leases int }

// A lease counts the bytes of a call, or of one of its pages or targets, until it is released.
type lease struct {
	pool   *memoryPool
	holder *holder
	bytes  int64
	queued bool
	ended  bool
}

type leaseKey struct{}

func (p *memoryPool) newLease() *lease { return &lease{pool: p, holder: &holder{}} }

func (p *memoryPool) isCrowded() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.queue) > 1
}

func withLease(ctx context.Context, l *lease) context.Context {
	return context.WithValue(ctx, leaseKey{}, l)
}

func leaseOf(ctx context.Context) *lease { return ctx.Value(leaseKey{}).(*lease) }

// sublease returns a context whose bytes can be released before the call ends.
func sublease(ctx context.Context) (context.Context, *lease) {
	whole := leaseOf(ctx)
	part := &lease{pool: whole.pool, holder: whole.holder}
	return withLease(ctx, part), part
}

// grow waits until the pool can afford the bytes.
func (l *lease) grow(ctx context.Context, bytes int64) error {
	for {
		freed := l.take(bytes)
		if freed == nil && bytes >= collectBefore && l.pool.isCrowded() {
			runtime.GC() // or what the calls before this one left behind would still count
		}
		if freed == nil {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// take counts the bytes, or returns what to wait for.
func (l *lease) take(bytes int64) <-chan struct{} {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if l.ended { // a page that was read ahead, and is being cancelled
		return nil
	}
	if !l.queued {
		l.queued = true
		l.holder.leases++
		if l.holder.leases == 1 {
			p.queue = append(p.queue, l.holder)
		}
	}
	if p.held+bytes <= maxHeld || p.queue[0] == l.holder {
		p.held += bytes
		l.bytes += bytes
		return nil
	}
	if p.freed == nil {
		p.freed = make(chan struct{})
	}
	return p.freed
}

func (l *lease) release() {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	counted := l.queued && !l.ended
	l.ended = true
	if !counted {
		return
	}
	p.held -= l.bytes
	l.holder.leases--
	if l.holder.leases == 0 {
		p.queue = slices.DeleteFunc(p.queue, func(h *holder) bool { return h == l.holder })
	}
	if p.freed != nil {
		close(p.freed)
		p.freed = nil
	}
}
