package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

const (
	maxPages  = 500 // ends a list that never does
	maxPasses = 3   // over a list that keeps shifting
	// Without a total, the pages after the first are read this many at a time, and later ones maxInFlight.
	firstReadAhead = 4
)

var (
	errNotAList = errors.New("GitLab did not answer with a list")
	errEndless  = errors.New("GitLab's pages did not come to an end")
	errShifting = errors.New("the list kept changing while it was read, so items may be missing; try again")
)

// A list reads the pages of one list action. It is the only pager: page numbers, keyset paging and
// GraphQL cursors all come to it as a reply's Paging.Next.
type list struct {
	step     *step
	first    jsonobj.Object // the arguments of the first page
	size     int
	limit    int // items to yield; 0 is all
	expected int // items that the reader will probably take, past which nothing is read ahead; 0 is all

	seed     maphash.Seed
	seen     map[uint64]int // the last pass that met each item, counted from 1
	passes   int
	requests sync.WaitGroup
	maxTotal int
	shifted  bool // items moved between pages during this pass, so that some may have been passed over
	ended    bool // the last page was read
}

// A page is a reply with those of its items that no earlier page had.
type page struct {
	*Reply
	items  []gjson.Result
	args   jsonobj.Object
	reread bool // it comes from a further pass over a list that shifted
}

// list prepares to read up to limit items; 0 is all.
func (s *step) list(limit int) *list {
	l := &list{step: s, first: maps.Clone(s.Args), limit: limit, expected: limit}
	l.seed = maphash.MakeSeed()
	l.seen = map[uint64]int{}
	name := s.sizeParam()
	// The size stays as it is where the caller's page number depends on it.
	if name != "" && !l.first.Has(name) && l.first.Int("page") <= 1 {
		size := cmp.Or(s.Action.PageSize, maxPageSize)
		if limit > 0 && s.filters == nil {
			size = min(size, limit)
		}
		l.first.Set(name, size)
	}
	l.size = cmp.Or(l.first.Int(name), defaultPageSize)
	return l
}

// expect tells how many items the reader will probably take in all.
func (l *list) expect(items int) { l.expected = min(items, cmp.Or(l.limit, items)) }

// items yields each item once, up to the limit. An error comes last.
func (l *list) items(ctx context.Context) iter.Seq2[gjson.Result, error] {
	return func(yield func(gjson.Result, error) bool) {
		count := 0
		for page, err := range l.all(ctx) {
			if err == nil && !page.JSON.IsArray() {
				err = fmt.Errorf("%s: %w", l.step.Action.ID, errNotAList)
			}
			if err != nil {
				yield(gjson.Result{}, err)
				return
			}
			for _, item := range page.items {
				count++
				if !yield(item, nil) || count == l.limit {
					return
				}
			}
		}
	}
}

// all yields the pages in order. An error comes last. A first answer that is no list is yielded as it is.
//
// When items move between numbered pages, one comes twice and another not at all. The first is dropped, and
// the list is read again for the second. New items only push the others on, so they need no second pass.
func (l *list) all(ctx context.Context) iter.Seq2[page, error] {
	return func(yield func(page, error) bool) {
		for l.passes < maxPasses {
			l.passes++
			l.shifted = false
			before := len(l.seen)
			if !l.pass(ctx, yield) {
				return
			}
			if !l.shifted || l.hasAll() || l.rereads() && len(l.seen) == before {
				l.ended = true
				return
			}
		}
		yield(page{}, errShifting)
	}
}

func (l *list) rereads() bool { return l.passes > 1 }

// A pendingPage has been asked for.
type pendingPage struct {
	*Task[*Reply]
	args jsonobj.Object
	held *lease
}

func (l *list) request(ctx context.Context, args jsonobj.Object) pendingPage {
	ctx, held := sublease(ctx)
	own := l.step.with(maps.Clone(args)) // hooks may change them
	l.requests.Add(1)
	task := Start(func() (*Reply, error) {
		defer l.requests.Done()
		return own.executeInline(ctx)
	})
	return pendingPage{Task: task, args: args, held: held}
}

func discard(queue []pendingPage) {
	for _, pending := range queue {
		pending.held.release()
	}
}

// pass reads from the first page to the last, and reports whether it got there.
func (l *list) pass(ctx context.Context, yield func(page, error) bool) bool {
	ctx, cancel := context.WithCancel(ctx)
	queue := []pendingPage{l.request(ctx, l.first)}
	defer func() {
		cancel()
		discard(queue)
		l.requests.Wait() // or a page that nobody reads could still add a remark
	}()

	var previous *Reply
	for index := range maxPages {
		current := queue[0]
		reply, err := current.Wait()
		if err == nil && previous != nil {
			err = checkFollows(reply, previous)
		}
		if errors.Is(err, errEndless) && previous.Paging.Guessed { // the route has no pages after all
			return true
		}
		if err != nil {
			yield(page{}, err)
			return false
		}
		fresh, repeated := l.unseen(reply)
		moved := previous != nil && l.noteShift(reply, previous, repeated)
		if !yield(page{Reply: reply, items: fresh, args: current.args, reread: l.rereads()}, nil) {
			return false
		}
		if reply.Paging == nil || reply.Paging.Next == nil || l.rereads() && l.hasAll() {
			return true
		}
		current.held.release()
		next := current.args.Merged(reply.Paging.Next)
		if moved { // a page that was read ahead may be from before the move, and start too late
			discard(queue[1:])
			queue = []pendingPage{l.request(ctx, next)}
		} else {
			queue = l.readAhead(ctx, queue[1:], next, cmp.Or(reply.unfiltered, reply.Paging), index)
		}
		previous = reply
	}
	yield(page{}, errEndless)
	return false
}

// checkFollows fails if a reply cannot be the page after the previous one.
func checkFollows(reply, previous *Reply) error {
	switch {
	case !reply.JSON.IsArray():
		return errNotAList
	case reply.JSON.Raw == previous.JSON.Raw && reply.JSON.Get("0").Exists():
		return errEndless
	}
	return nil
}

// readAhead asks for the next page and, where pages have numbers, for those after it.
func (l *list) readAhead(
	ctx context.Context, queue []pendingPage, next jsonobj.Object, paging *render.Paging, index int,
) []pendingPage {
	if len(queue) > 0 && !maps.Equal(queue[0].args, next) { // a hook went by other pages than were foreseen
		discard(queue)
		queue = nil
	}
	if len(queue) == 0 {
		queue = append(queue, l.request(ctx, next))
	}
	if !paging.Next.Has("page") {
		return queue
	}
	window := maxInFlight
	switch {
	case paging.TotalPages != nil:
		window = min(window, *paging.TotalPages-next.Int("page")+1)
	case index == 0:
		window = firstReadAhead
	}
	if l.expected > 0 {
		window = min(window, (l.expected-len(l.seen)+l.size-1)/l.size)
	}
	for len(queue) < window {
		queue = append(queue, l.request(ctx, next.With("page", next.Int("page")+len(queue))))
	}
	return queue
}
