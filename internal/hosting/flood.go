package hosting

import (
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// sourceOf tells clients apart for the flood guard. A forged header gains no more than the guard's overall limit.
func sourceOf(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	forwarded := r.Header.Get("X-Forwarded-For")
	return host + " " + net.ParseIP(strings.TrimSpace(forwarded[strings.LastIndexByte(forwarded, ',')+1:])).String()
}

// A floodGuard stops showing new tokens to GitLab once too many were bad, from one source or overall.
// Each good token makes up for a bad one, so a crowd with a few stale tokens is not stopped.
type floodGuard struct {
	mu      sync.Mutex
	overall debt
	sources *lru.Cache[string, *debt]
}

const (
	sourceDebt, sourceForgiven   = 20, 0.5 // bad tokens, and how many are forgiven each second
	overallDebt, overallForgiven = 100, 5
)

type debt struct {
	owed float64
	at   time.Time
}

func (d *debt) add(n, forgivenPerSecond float64) float64 {
	d.owed, d.at = max(max(d.owed-time.Since(d.at).Seconds()*forgivenPerSecond, 0)+n, 0), time.Now()
	return d.owed
}

func (g *floodGuard) allows(source string) bool { return g.charge(source, 0) }

// charge counts bad tokens, or good ones below zero, and reports whether the source is within the limits.
func (g *floodGuard) charge(source string, bad float64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	own, ok := g.sources.Get(source)
	if !ok {
		if own = new(debt); bad > 0 {
			g.sources.Add(source, own)
		}
	}
	overall := g.overall.add(bad, overallForgiven)
	return own.add(bad, sourceForgiven) < sourceDebt && overall < overallDebt
}
