package hosting

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"net/http"
	"strings"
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
	maxUsers      = 20_000
	userTime      = 5 * time.Minute // before tier and scopes are detected anew
	maxRefused    = 10_000
	refusedTime   = time.Minute
	maxChecks     = 64              // new credentials being shown to GitLab at once
	checkPatience = 2 * time.Minute // for a turn, since a whole company may arrive after a restart
	maxToken      = 4096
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

// users remembers what GitLab said of each credential. Refusals are kept apart, so that they evict nobody.
type users struct {
	opts    Options
	sample  *user
	known   *lru.Cache[tokenHash, *user]
	refused *lru.Cache[tokenHash, *refusal]
	flights singleflight.Group
	checks  chan struct{}
	guard   floodGuard
}

func newUsers(o Options) *users {
	us := &users{opts: o, checks: make(chan struct{}, maxChecks)}
	us.known, _ = lru.New[tokenHash, *user](maxUsers)
	us.refused, _ = lru.New[tokenHash, *refusal](maxRefused)
	us.guard.sources, _ = lru.New[string, *debt](maxRefused)
	if o.Sample != nil {
		us.sample = &user{quota: us.newQuota(), session: o.Sample}
	}
	return us
}

func (us *users) newQuota() *quota {
	q := &quota{slots: make(chan struct{}, maxUserCalls)}
	if rps := us.opts.RateLimitRPS; rps > 0 {
		q.rate = rate.NewLimiter(rate.Limit(rps), cmp.Or(us.opts.RateLimitBurst, int(math.Ceil(rps))))
	}
	return q
}

// identify returns the user whose credential the request brings.
func (us *users) identify(r *http.Request) (*user, *refusal) {
	if us.sample != nil {
		return us.sample, nil
	}
	token := r.Header.Get("Private-Token")
	if scheme, bearer, _ := strings.Cut(
		r.Header.Get("Authorization"),
		" ",
	); token == "" &&
		strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(bearer)
	}
	if token == "" {
		return nil, &refusal{
			status: http.StatusUnauthorized,
			text:   "send a GitLab token as Authorization: Bearer, or as PRIVATE-TOKEN",
		}
	}
	if len(token) > maxToken || strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return nil, &refusal{
			status: http.StatusUnauthorized,
			code:   "invalid_token",
			text:   "this is not a GitLab token; check the client's header",
		}
	}
	hash := sha256.Sum256([]byte(token))
	u, refused := us.recall(hash)
	if u == nil && refused == nil {
		found, err, _ := us.flights.Do(token, func() (any, error) { return us.check(hash, token, sourceOf(r)) })
		u, _ = found.(*user)
		refused, _ = errors.AsType[*refusal](err)
	}
	return u, refused
}

func (us *users) recall(hash tokenHash) (*user, *refusal) {
	if u, ok := us.known.Get(hash); ok && !u.doubted.Load() && time.Since(u.checked) < userTime {
		return u, nil
	}
	if refused, ok := us.refused.Get(hash); ok && time.Since(refused.at) < refusedTime {
		return nil, refused
	}
	return nil, nil
}

// check shows a credential to GitLab. One that was good before skips the queue and the flood guard.
func (us *users) check(hash tokenHash, token, source string) (*user, error) {
	if u, refused := us.recall(hash); refused != nil {
		return nil, refused
	} else if u != nil {
		return u, nil
	}
	u := &user{token: token, checked: time.Now()}
	before, known := us.known.Peek(hash)
	if known {
		u.quota = before.quota
	} else {
		if !acquire(context.Background(), us.checks, checkPatience) {
			return nil, &refusal{
				status: http.StatusServiceUnavailable,
				text:   "too many new credentials are waiting for GitLab; try again",
			}
		}
		defer func() { <-us.checks }()
		if !us.guard.allows(source) {
			return nil, &refusal{
				status: http.StatusTooManyRequests,
				text:   "too many bad tokens have arrived, so new ones must wait; try again",
			}
		}
		u.quota = us.newQuota()
	}
	u.session = us.opts.Engine.Session(u)
	// Profile gives up on a slow GitLab long before its probes do.
	for errors.Is(u.session.Profile(context.Background()).Err, account.ErrProbing) {
		time.Sleep(100 * time.Millisecond)
	}
	refused := us.judge(u.session.Profile(context.Background()).Err)
	switch {
	case refused == nil:
		u.doubted.Store(false) // a probe for administrators may have met a 401
		us.known.Add(hash, u)
		if !known {
			us.guard.charge(source, -1)
		}
		return u, nil
	case refused.status != http.StatusServiceUnavailable:
		refused.at = time.Now()
		us.known.Remove(hash)
		us.refused.Add(hash, refused)
		if !known {
			us.guard.charge(source, 1)
		}
	}
	return nil, refused
}

// judge turns GitLab's answer about a credential into ours.
func (us *users) judge(err error) *refusal {
	answer, answered := errors.AsType[*gitlab.Error](err)
	switch {
	case err == nil:
		return nil
	case answered && answer.Status == http.StatusUnauthorized:
		return &refusal{
			status: answer.Status,
			code:   "invalid_token",
			text:   "GitLab rejected the token: it is wrong, expired or revoked",
		}
	case answered && answer.Code == "insufficient_scope":
		return &refusal{
			status: http.StatusForbidden,
			code:   answer.Code,
			text: "the token needs the api or read_api scope. " +
				"A client that registers itself with GitLab gets only the mcp scope, which GitLab's API refuses: " +
				"give the client the id of a pre-registered OAuth application, or use a personal access token",
		}
	case answered && answer.Status == http.StatusForbidden:
		return &refusal{status: answer.Status, text: "GitLab refuses this credential: " + answer.Message}
	}
	us.opts.Logger.Warn("GitLab could not check a credential", "error", err)
	return &refusal{
		status: http.StatusServiceUnavailable,
		text:   "GitLab cannot be reached to check the token; try again",
	}
}
