package engine

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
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

// Session is the engine as one credential uses it.
type Session struct {
	engine *Engine
	tokens gitlab.TokenSource
	client *gitlab.Client
	probe  atomic.Pointer[probe]
}

// Profile is what the probes found out about a credential and its instance.
type Profile struct {
	policy.Caller
	Username  string
	UserID    int
	Version   string
	Scopes    []string // nil if they cannot be read
	ExpiresAt string
	Err       error // of GET /user

	licensed bool // the tier is the license's, which beats any plan
}

// A probe is one attempt at a profile, which grows as the answers come in.
type probe struct {
	began time.Time
	done  chan struct{}

	mu      sync.Mutex
	profile Profile
}

// Session returns a session for the credential; nil is anonymous. It does no I/O.
func (e *Engine) Session(tokens gitlab.TokenSource) *Session {
	return &Session{engine: e, tokens: tokens, client: e.instance.Client(tokens)}
}

// Engine returns the engine that the session belongs to.
func (s *Session) Engine() *Engine { return s.engine }

// Probe starts detecting tier and scopes, unless that has been done.
func (s *Session) Probe() {
	old := s.probe.Load()
	if old != nil && (s.known().Err == nil || time.Since(old.began) < probeRetry) {
		return
	}
	p := &probe{began: time.Now(), done: make(chan struct{}), profile: s.unprobed()}
	if s.probe.CompareAndSwap(old, p) {
		go s.detect(p)
	}
}

// Profile waits a bounded time for the probes, and returns what is known by then.
func (s *Session) Profile(ctx context.Context) Profile {
	s.Probe()
	s.await(ctx, probeWait-time.Since(s.probe.Load().began))
	return s.known()
}

// Assumed never waits: what the probes have not answered yet is taken to be allowed.
func (s *Session) Assumed() policy.Caller { return s.known().Caller }

func (s *Session) await(ctx context.Context, most time.Duration) (done bool) {
	p := s.probe.Load()
	select {
	case <-p.done:
		return true
	default:
	}
	select {
	case <-p.done:
		return true
	case <-time.After(min(most, probeWait-time.Since(p.began))):
	case <-ctx.Done():
	}
	return false
}

func (s *Session) known() Profile {
	p := s.probe.Load()
	if p == nil {
		return s.unprobed()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.profile
}

func (s *Session) unprobed() Profile {
	profile := Profile{Caller: policy.Caller{TierUnknown: true, DotCom: s.engine.instance.IsDotCom(), Anonymous: s.tokens == nil}, Err: ErrProbing}
	if forced := s.engine.rules.Tier; forced != nil {
		profile.Tier, profile.TierUnknown = *forced, false
	}
	return profile
}

// detect sends the probes together, so that they cost one round trip.
func (s *Session) detect(p *probe) {
	defer close(p.done)
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	learn := func(change func(*Profile)) {
		p.mu.Lock()
		defer p.mu.Unlock()
		change(&p.profile)
	}
	var token string
	var err error
	if s.tokens != nil {
		token, err = s.tokens.Token(ctx)
	}
	if token == "" {
		learn(func(profile *Profile) { profile.Anonymous, profile.Err = err == nil, err })
		return
	}

	var probes sync.WaitGroup
	ask := func(path string, query url.Values, read func(*Profile, gjson.Result, error)) {
		probes.Go(func() {
			answer, err := s.get(ctx, "/api/v4"+path, query)
			if path == ownToken && StatusOf(err) == http.StatusBadRequest { // an OAuth token
				answer, err = s.get(ctx, "/oauth/token/info", nil)
			}
			learn(func(profile *Profile) { read(profile, answer, err) })
		})
	}
	ask("/user", nil, (*Profile).readUser)
	ask(ownToken, nil, (*Profile).readScopes)
	ask("/metadata", nil, (*Profile).readMetadata)
	if s.engine.rules.Tier == nil {
		ask("/license", nil, (*Profile).readLicense)
		ask("/namespaces", url.Values{"per_page": {"100"}, "top_level_only": {"true"}}, (*Profile).readPlans)
	}
	probes.Wait()
}

const ownToken = "/personal_access_tokens/self"

func (p *Profile) readUser(user gjson.Result, err error) {
	p.Username, p.UserID, p.Err = strings.Clone(user.Get("username").Str), int(user.Get("id").Int()), err
}

func (p *Profile) readScopes(token gjson.Result, _ error) {
	for _, scope := range append(token.Get("scopes").Array(), token.Get("scope").Array()...) {
		p.Scopes = append(p.Scopes, strings.Clone(scope.Str))
	}
	p.ExpiresAt = strings.Clone(token.Get("expires_at").Str)
	// A fine-grained token's rights cannot be told from its scopes.
	if p.Scopes != nil && !slices.Contains(p.Scopes, "granular") {
		p.ReadOnlyToken, p.NoAdminMode = !slices.Contains(p.Scopes, "api"), !slices.Contains(p.Scopes, "admin_mode")
	}
}

func (p *Profile) readMetadata(metadata gjson.Result, _ error) {
	p.Version = strings.Clone(metadata.Get("version").Str)
	if metadata.Get("enterprise").Type == gjson.False {
		p.TierUnknown = false
	}
}

// readLicense settles the tier: only an administrator gets an answer, and null means that there is no license.
func (p *Profile) readLicense(license gjson.Result, err error) {
	if err == nil && (license.Raw == "null" || license.Get("plan").Exists()) {
		p.licensed, p.Tier, p.TierUnknown = true, catalog.Free, false
		if !license.Get("expired").Bool() {
			p.Tier = tierOf(license.Get("plan").Str)
		}
	}
}

// readPlans can only raise the tier: a user may be a member of paid groups whose plans they cannot see.
func (p *Profile) readPlans(namespaces gjson.Result, _ error) {
	for _, plan := range namespaces.Get("#.plan").Array() {
		if tier := tierOf(plan.Str); tier > p.Tier && !p.licensed {
			p.Tier, p.TierUnknown = tier, false
		}
	}
}

func tierOf(plan string) catalog.Tier {
	switch name, _, _ := strings.Cut(strings.ToLower(plan), "_"); name {
	case "ultimate", "gold", "opensource":
		return catalog.Ultimate
	case "premium", "silver", "starter", "bronze":
		return catalog.Premium
	}
	return catalog.Free
}
