package account

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

const (
	probeWait    = 3 * time.Second  // how long a call waits for the probes before it goes on without them
	probeTimeout = 20 * time.Second // how long they may go on
	probeRetry   = 30 * time.Second // how soon probes that failed are tried again
)

// ErrProbing is a Profile's error while GitLab has yet to answer.
var ErrProbing = errors.New("GitLab has not answered yet")

// Prober detects one credential's profile in the background. It is safe for concurrent use.
type Prober struct {
	client     *gitlab.Client
	tokens     gitlab.TokenSource
	unprobed   Profile
	tierForced bool
	probe      atomic.Pointer[probe]
}

// A probe is one attempt at a profile, which grows as the answers come in.
type probe struct {
	began time.Time
	done  chan struct{}

	mu      sync.Mutex
	profile Profile
}

func (p *probe) update(change func(*Profile)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.profile)
}

// NewProber does no I/O. Nil tokens are an anonymous caller's; a tier that is not nil replaces detection.
func NewProber(client *gitlab.Client, tokens gitlab.TokenSource, dotCom bool, tier *catalog.Tier) *Prober {
	caller := policy.Caller{TierUnknown: tier == nil, DotCom: dotCom, Anonymous: tokens == nil}
	if tier != nil {
		caller.Tier = *tier
	}
	return &Prober{
		client:     client,
		tokens:     tokens,
		unprobed:   Profile{Caller: caller, Err: ErrProbing},
		tierForced: tier != nil,
	}
}

// TokenOrigin says where the credential was found, such as "glab", or "" if its source does not tell.
func (p *Prober) TokenOrigin() string {
	if source, tells := p.tokens.(interface{ Origin() string }); tells {
		return source.Origin()
	}
	return ""
}

// Start begins detecting tier and scopes, unless that has been done.
func (p *Prober) Start() {
	old := p.probe.Load()
	if old != nil && (p.Known().Err == nil || time.Since(old.began) < probeRetry) {
		return
	}
	attempt := &probe{began: time.Now(), done: make(chan struct{}), profile: p.unprobed}
	if p.probe.CompareAndSwap(old, attempt) {
		go p.detect(attempt)
	}
}

// Profile waits a bounded time for the probes, and returns what is known by then.
func (p *Prober) Profile(ctx context.Context) Profile {
	p.Await(ctx, probeWait)
	return p.Known()
}

// Await starts the probes, and reports whether they ended within the time-out.
func (p *Prober) Await(ctx context.Context, timeout time.Duration) bool {
	p.Start()
	attempt := p.probe.Load()
	select {
	case <-attempt.done:
		return true
	default:
	}
	select {
	case <-attempt.done:
		return true
	case <-time.After(min(timeout, probeWait-time.Since(attempt.began))):
	case <-ctx.Done():
	}
	return false
}

// Known never waits: what the probes have not answered yet is taken to be allowed.
func (p *Prober) Known() Profile {
	attempt := p.probe.Load()
	if attempt == nil {
		return p.unprobed
	}
	attempt.mu.Lock()
	defer attempt.mu.Unlock()
	return attempt.profile
}

// detect sends the probes together, so that they cost one round trip.
func (p *Prober) detect(attempt *probe) {
	defer close(attempt.done)
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	var token string
	var err error
	if p.tokens != nil {
		token, err = p.tokens.Token(ctx)
	}
	if token == "" {
		attempt.update(func(profile *Profile) {
			profile.Anonymous = err == nil
			profile.Err = err
		})
		return
	}

	var probes sync.WaitGroup
	ask := func(path string, query url.Values, read func(*Profile, gjson.Result, error)) {
		probes.Go(func() {
			answer, err := p.client.Get(ctx, "/api/v4"+path, query)
			if path == ownToken && gitlab.StatusOf(err) == http.StatusBadRequest { // an OAuth token
				answer, err = p.client.Get(ctx, "/oauth/token/info", nil)
			}
			attempt.update(func(profile *Profile) { read(profile, answer, err) })
		})
	}
	ask("/user", nil, (*Profile).readUser)
	ask(ownToken, nil, (*Profile).readScopes)
	ask("/metadata", nil, (*Profile).readMetadata)
	if !p.tierForced {
		ask("/license", nil, (*Profile).readLicense)
		ask("/namespaces", url.Values{"per_page": {"100"}, "top_level_only": {"true"}}, (*Profile).readPlans)
	}
	probes.Wait()
}
