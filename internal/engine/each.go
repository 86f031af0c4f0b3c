package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// Status says what came of one target.
type Status string

// The statuses.
const (
	Done     Status = "done"
	Failed   Status = "failed"    // it was refused
	Unknown  Status = "unknown"   // its write may or may not have happened
	NotTried Status = "not_tried" // nothing of it was carried out, so it can be repeated
)

// Outcome is what came of one target. Err is nil for Done, except that safe mode leaves ErrPreview there.
type Outcome[T, R any] struct {
	Target T
	Value  R
	Status Status
	Err    error
}

// maxServerErrors is how many writes may meet a 5xx before the rest are held back.
const maxServerErrors = 2

// Each runs the work for every target, several at once, and returns an outcome for each in their order.
//
// Within an action that writes, the first target runs alone, so that the others do not race to create what they
// share, such as a label. Writes stop at a rate limit, a time-out or repeated 5xx: a target that has begun
// to write may finish, and the rest are NotTried. So are the targets left when the call is cancelled,
// reaches its bounds, or has its token rejected.
func Each[T, R any](
	ctx context.Context, c *Call, targets []T, work func(context.Context, T) (R, error),
) []Outcome[T, R] {
	lanes := make([][]int, len(targets))
	for i := range targets {
		lanes[i] = []int{i}
	}
	return runEach(ctx, c.step, targets, lanes, work)
}

// InOrder is Each for targets that must run one after another. A target that fails does not stop the next.
func InOrder[T, R any](
	ctx context.Context, c *Call, targets []T, work func(context.Context, T) (R, error),
) []Outcome[T, R] {
	lane := make([]int, len(targets))
	for i := range targets {
		lane[i] = i
	}
	return runEach(ctx, c.step, targets, [][]int{lane}, work)
}

// runEach takes the targets by their indexes in lanes. Those of one lane run in turn, and lanes run at once.
func runEach[T, R any](
	ctx context.Context, s *step, targets []T, lanes [][]int, work func(context.Context, T) (R, error),
) []Outcome[T, R] {
	outcomes := make([]Outcome[T, R], len(targets))
	all := &batch{tokenIsRejected: sync.OnceValue(func() bool { return s.tokenIsRejected(ctx) })}
	var progress sync.Mutex
	finished := 0
	runOne := func(i int) {
		outcomes[i] = runTarget(ctx, all, targets[i], work)
		progress.Lock()
		defer progress.Unlock()
		finished++
		if s.parent == nil {
			s.progress(float64(finished), float64(len(targets)), "targets")
		}
	}

	firstAlone := len(targets) > 0 && s.Action.Effect != catalog.Read
	if firstAlone {
		runOne(0)
	}
	var group errgroup.Group
	group.SetLimit(maxInFlight)
	for _, lane := range lanes {
		group.Go(func() error {
			for _, i := range lane {
				if i > 0 || !firstAlone {
					runOne(i)
				}
			}
			return nil
		})
	}
	_ = group.Wait() // failures are in the outcomes
	return outcomes
}

func runTarget[T, R any](
	ctx context.Context, all *batch, target T, work func(context.Context, T) (R, error),
) Outcome[T, R] {
	outcome := Outcome[T, R]{Target: target}
	own := &turn{batch: all, outer: turnOf(ctx)}
	if err := cmp.Or(ctx.Err(), own.refusal()); err != nil {
		outcome.Status = NotTried
		outcome.Err = fmt.Errorf("%w: %w", ErrNotSent, err)
		return outcome
	}
	ctx, held := sublease(context.WithValue(ctx, turnKey{}, own))
	defer held.release()
	outcome.Value, outcome.Err = recovering(func() (R, error) { return work(ctx, target) })
	rejected := gitlab.StatusOf(outcome.Err) == http.StatusUnauthorized && all.tokenIsRejected()
	if rejected {
		all.stopped.CompareAndSwap(nil, new(outcome.Err))
	}
	outcome.Status = statusOf(outcome.Err, own.wrote.Load(), rejected)
	return outcome
}

// tokenIsRejected tells a bad token from a missing right, for which GitLab may answer 401 too, as to an approval.
func (s *step) tokenIsRejected(ctx context.Context) bool {
	if s.client.Secret() == "" {
		return false
	}
	_, err := s.client.Do(ctx, &gitlab.Request{Method: http.MethodGet, Path: "/api/v4/user"})
	return gitlab.StatusOf(err) == http.StatusUnauthorized
}

func statusOf(err error, wrote, rejected bool) Status {
	heldBack := rejected || errors.Is(err, ErrNotSent) || errors.Is(err, context.Canceled) ||
		gitlab.StatusOf(err) == http.StatusTooManyRequests
	switch {
	case err == nil, errors.Is(err, ErrPreview):
		return Done
	case errors.Is(err, gitlab.ErrOutcomeUnknown):
		return Unknown
	case heldBack && !wrote:
		return NotTried
	}
	return Failed
}

// A batch is the targets of one Each, and knows when they must stop.
type batch struct {
	tokenIsRejected func() bool // asks GitLab once
	serverErrors    atomic.Int32
	stopped         atomic.Pointer[error]
}

func (b *batch) stop(cause string) {
	b.stopped.CompareAndSwap(nil, new(errors.New("the writes stopped because "+cause)))
}

// A turn is one target's part in its batch. It travels in the context to where requests leave; nil is none.
type turn struct {
	batch *batch
	outer *turn // of the Each that this one runs within
	wrote atomic.Bool
}

type turnKey struct{}

func turnOf(ctx context.Context) *turn {
	t, _ := ctx.Value(turnKey{}).(*turn)
	return t
}

// refusal returns why the target may send no request. One that has begun to write is not left half done.
func (t *turn) refusal() error {
	if t == nil || t.wrote.Load() {
		return nil
	}
	cause := t.batch.stopped.Load()
	if cause != nil {
		return *cause
	}
	return t.outer.refusal()
}

func (t *turn) record(e gitlab.Exchange) {
	if t == nil || !e.Writes {
		return
	}
	if e.MayHaveRun {
		t.wrote.Store(true)
	}
	switch {
	case e.Status == http.StatusTooManyRequests:
		t.batch.stop("GitLab's rate limit is reached; wait before the next call")
	case e.Status == 0:
		t.batch.stop("GitLab did not answer one")
	case e.Status >= http.StatusInternalServerError && t.batch.serverErrors.Add(1) >= maxServerErrors:
		t.batch.stop("GitLab failed on several")
	}
	t.outer.record(e)
}
