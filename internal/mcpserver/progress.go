package mcpserver

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const progressInterval = 100 * time.Millisecond

// progress tells a client how far its call has come: only forwards, not too often, and never after the result.
type progress struct {
	session *mcp.ServerSession
	token   any

	mu       sync.Mutex
	reported time.Time
	done     float64
	ended    bool
}

func (p *progress) report(ctx context.Context, done, total float64, message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	backwards := !p.reported.IsZero() && done <= p.done
	tooSoon := done != total && time.Since(p.reported) < progressInterval
	if p.ended || backwards || tooSoon {
		return
	}
	p.reported = time.Now()
	p.done = done
	_ = p.session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
		ProgressToken: p.token,
		Progress:      done,
		Total:         max(total, 0),
		Message:       message,
	})
}

func (p *progress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = true
}
