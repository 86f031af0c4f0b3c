package hosting

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"net/http"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/gitlab-mcp/gitlab-mcp/internal/account"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const (
	maxUsers     = 20_000
	userTime     = 5 * time.Minute // before tier and scopes are detected anew
	maxRefused   = 10_000
	refusedTime  = time.Minute
	maxChecks    = 64              // new credentials being shown to GitLab at once
	checkTimeout = 2 * time.Minute // for a turn, since a whole company may arrive after a restart
	probePoll    = 100 * time.Millisecond
)

// A user is a credential that GitLab has accepted.
type user struct {
	*quota
	session *engine.Session
	token   string
	checked time.Time
	doubted atomic.Bool // GitLab has since answered 401
}

// A quota outlives the checks of its credential.
type quota struct {
	slots  chan struct{}
	queued atomic.Int32
	rate   *rate.Limiter // nil if off
}

// Token implements gitlab.TokenSource.
func (u *user) Token(context.Context) (string, error) { return u.token, nil }

// Renew implements gitlab.TokenSource: only the client can bring another token.
func (u *user) Renew(context.Context, string) (string, error) {
	u.doubted.Store(true)
	return u.token, nil
}

type tokenHash = [sha256.Size]byte

func hashOf(token string) tokenHash { return sha256.Sum256([]byte(token)) }

type pastRefusal struct {
	*refusal
	at time.Time
}

// users remembers what GitLab said of each credential. Refusals are kept apart, so that they evict nobody.
type users struct {
	opts    Options
	sample  *user
	known   *lru.Cache[tokenHash, *user]
	refused *lru.Cache[tokenHash, pastRefusal]
	flights singleflight.Group
	checks  chan struct{}
	guard   floodGuard
}

func newUsers(o Options) *users {
	us := &users{opts: o, checks: make(chan struct{}, maxChecks)}
	us.known, _ = lru.New[tokenHash, *user](maxUsers)
	us.refused, _ = lru.New[tokenHash, pastRefusal](maxRefused)
	us.guard.sources, _ = lru.New[string, *debt](maxRefused)
	if o.Sample != nil {
		us.sample = &user{quota: us.newQuota(), session: o.Sample}
	}
	return us
}

func (us *users) newQuota() *quota {
	q := &quota{slots: make(chan struct{}, maxUserCalls)}
	rps := us.opts.RateLimitRPS
	if rps > 0 {
		q.rate = rate.NewLimiter(rate.Limit(rps), cmp.Or(us.opts.RateLimitBurst, int(math.Ceil(rps))))
	}
	return q
}

// identify returns the user whose credential it is.
func (us *users) identify(c credential) (*user, *refusal) {
	if us.sample != nil {
		return us.sample, nil
	}
	u, refused := us.recall(c.token)
	if u != nil || refused != nil {
		return u, refused
	}
	found, err, _ := us.flights.Do(c.token, func() (any, error) {
		u, refused := us.check(c)
		if refused != nil {
			return nil, refused
		}
		return u, nil
	})
	u, _ = found.(*user)
	refused, _ = errors.AsType[*refusal](err)
	return u, refused
}

// recall returns what GitLab lately said of a token, or two nils.
func (us *users) recall(token string) (*user, *refusal) {
	hash := hashOf(token)
	u, isKnown := us.known.Get(hash)
	if isKnown && !u.doubted.Load() && time.Since(u.checked) < userTime {
		return u, nil
	}
	past, wasRefused := us.refused.Get(hash)
	if wasRefused && time.Since(past.at) < refusedTime {
		return nil, past.refusal
	}
	return nil, nil
}

// doubt has a token shown to GitLab again before its next use.
func (us *users) doubt(token string) {
	if u, ok := us.known.Peek(hashOf(token)); ok {
		u.doubted.Store(true)
	}
}

// check shows a credential to GitLab. One that was good before skips the queue and the flood guard.
func (us *users) check(c credential) (*user, *refusal) {
	u, refused := us.recall(c.token) // another check may have just ended
	if u != nil || refused != nil {
		return u, refused
	}
	before, wasGood := us.known.Peek(hashOf(c.token))
	if wasGood {
		return us.probe(c.token, before.quota)
	}
	if !acquire(context.Background(), us.checks, checkTimeout) {
		return nil, refuseWith(http.StatusServiceUnavailable, "too many new tokens are waiting for GitLab; try again")
	}
	defer func() { <-us.checks }()
	if c.issued {
		return us.probe(c.token, us.newQuota())
	}
	if !us.guard.allows(c.source) {
		return nil, refuseWith(http.StatusTooManyRequests,
			"too many bad tokens have arrived, so new ones must wait; try again")
	}
	u, refused = us.probe(c.token, us.newQuota())
	switch {
	case refused == nil:
		us.guard.charge(c.source, -1)
	case refused.status != http.StatusServiceUnavailable:
		us.guard.charge(c.source, 1)
	}
	return u, refused
}

// probe asks GitLab whose token it is, and remembers the answer.
func (us *users) probe(token string, q *quota) (*user, *refusal) {
	u := &user{quota: q, token: token, checked: time.Now()}
	u.session = us.opts.Full.Engine.Session(u)
	profile := u.session.Profile(context.Background())
	for errors.Is(profile.Err, account.ErrProbing) { // Profile gives up on a slow GitLab long before its probes do
		time.Sleep(probePoll)
		profile = u.session.Profile(context.Background())
	}
	hash := hashOf(token)
	refused := us.judge(profile.Err)
	if refused == nil {
		u.doubted.Store(false) // a probe for administrators may have met a 401
		us.known.Add(hash, u)
		return u, nil
	}
	if refused.status != http.StatusServiceUnavailable {
		us.known.Remove(hash)
		us.refused.Add(hash, pastRefusal{refused, time.Now()})
	}
	return nil, refused
}

const needsScope = "the token needs the api or read_api scope. " +
	"A client that registers itself with GitLab gets only the mcp scope, which GitLab's API refuses: " +
	"have the operator set GITLAB_MCP_OAUTH_CLIENT_ID, give the client the id of a pre-registered " +
	"OAuth application, or use a personal access token"

// judge turns GitLab's answer about a credential into ours.
func (us *users) judge(err error) *refusal {
	answer, answered := errors.AsType[*gitlab.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, gitlab.ErrAuthorizationTaken):
		return refuseWith(http.StatusForbidden, err.Error())
	case !answered || answer.Code == gitlab.CodeNotGitLab: // a proxy's refusal says nothing about the token
	case answer.Code == "insufficient_granular_scope": // a good fine-grained token that may not read its user
		return nil
	case answer.Status == http.StatusUnauthorized:
		return invalidToken("GitLab rejected the token: it is wrong, expired or revoked")
	case answer.Code == "insufficient_scope":
		return &refusal{status: http.StatusForbidden, code: answer.Code, text: needsScope}
	case answer.Status == http.StatusForbidden:
		return refuseWith(answer.Status, "GitLab refuses this credential: "+answer.Message)
	}
	us.opts.Logger.Warn("GitLab could not check a credential", "error", err)
	return refuseWith(http.StatusServiceUnavailable, "GitLab cannot be reached to check the token; try again")
}
