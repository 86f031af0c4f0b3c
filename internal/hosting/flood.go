package hosting

import (
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// How many bad tokens may be owed, and how many are forgiven each second.
const (
	sourceDebt      = 20
	sourceForgiven  = 0.5
	overallDebt     = 100
	overallForgiven = 5
)

// sourceOf tells clients apart for the flood guard. A forged header gains no more than the guard's overall limit.
func sourceOf(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	forwarded := r.Header.Get("X-Forwarded-For")
	last := forwarded[strings.LastIndexByte(forwarded, ',')+1:]
	return host + " " + net.ParseIP(strings.TrimSpace(last)).String()
}

// A floodGuard stops showing new tokens to GitLab once too many were bad, from one source or overall.
// Each good token makes up for a bad one, so a crowd with a few stale tokens is not stopped.
type floodGuard struct {
	mu      sync.Mutex
	overall debt
	sources *lru.Cache[string, *debt]
}

type debt struct {
	owed float64
	at   time.Time
}

func (d *debt) add(n, forgivenPerSecond float64) float64 {
	forgiven := time.Since(d.at).Seconds() * forgivenPerSecond
	remaining := max(d.owed-forgiven, 0)
	d.owed = max(remaining+n, 0)
	d.at = time.Now()
	return d.owed
}

func (g *floodGuard) allows(source string) bool { return g.charge(source, 0) }

// charge counts bad tokens, or good ones below zero, and reports whether the source is within the limits.
func (g *floodGuard) charge(source string, bad float64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	own, isKnown := g.sources.Get(source)
	if !isKnown {
		own = new(debt)
	}
	if !isKnown && bad > 0 {
		g.sources.Add(source, own)
	}
	owedBySource := own.add(bad, sourceForgiven)
	owedOverall := g.overall.add(bad, overallForgiven)
	return owedBySource < sourceDebt && owedOverall < overallDebt
}
