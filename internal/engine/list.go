package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"maps"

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
	seen     map[uint64]struct{}
	maxTotal int
	shifted  bool // items moved between pages during this pass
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
	l.seen = map[uint64]struct{}{}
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
// the list is read again for the second.
func (l *list) all(ctx context.Context) iter.Seq2[page, error] {
	return func(yield func(page, error) bool) {
		for pass := range maxPasses {
			l.shifted = false
			before := len(l.seen)
			if !l.pass(ctx, pass > 0, yield) {
				return
			}
			if !l.shifted || l.hasAll() || pass > 0 && len(l.seen) == before {
				l.ended = true
				return
			}
		}
		yield(page{}, errShifting)
	}
}

// hasAll reports whether a list that shifted has lost nothing by it.
func (l *list) hasAll() bool {
	if l.maxTotal == 0 {
		return l.step.newestFirst() != "" // new items only push the others on
	}
	return len(l.seen) >= l.maxTotal
}

// newestFirst returns the time field by which the list descends, or "".
func (s *step) newestFirst() string {
	if s.Args.Has("order_by") || s.Args.Has("sort") || s.Args.Has("order") {
		return ""
	}
	return s.Action.NewestFirst
}

// A pendingPage has been asked for.
type pendingPage struct {
	*Task[*Reply]
	args jsonobj.Object
	held *lease
}

func (l *list) request(ctx context.Context, args jsonobj.Object) pendingPage {
	ctx, held := sublease(ctx)
	own := l.step.with(maps.Clone(args)) // hooks may change them
	return pendingPage{Task: Start(func() (*Reply, error) { return own.executeInline(ctx) }), args: args, held: held}
}

// pass reads from the first page to the last, and reports whether it got there.
func (l *list) pass(ctx context.Context, reread bool, yield func(page, error) bool) bool {
	ctx, cancel := context.WithCancel(ctx)
	queue := []pendingPage{l.request(ctx, l.first)}
	defer func() {
		cancel()
		for _, pending := range queue {
			pending.held.release()
		}
	}()

	var previous *Reply
	for index := range maxPages {
		current := queue[0]
		reply, err := current.Wait()
		if err == nil && previous != nil && reply.JSON.Raw == previous.JSON.Raw && reply.JSON.Get("0").Exists() {
			if previous.Paging.Guessed { // the route has no pages after all
				return true
			}
			err = errEndless
		}
		if err == nil && previous != nil && !reply.JSON.IsArray() {
			err = errNotAList
		}
		if err != nil {
			yield(page{}, err)
			return false
		}
		if !yield(
			page{Reply: reply, items: l.unseen(reply, previous, reread), args: current.args, reread: reread},
			nil,
		) {
			return false
		}
		if reply.Paging == nil || reply.Paging.Next == nil || reread && l.maxTotal > 0 && l.hasAll() {
			return true
		}
		current.held.release()
		queue = l.readAhead(ctx, queue[1:], current.args.Merged(reply.Paging.Next), reply.Paging, index)
		previous = reply
	}
	yield(page{}, errEndless)
	return false
}

// readAhead asks for the next page and, where pages have numbers, for those after it.
func (l *list) readAhead(
	ctx context.Context, queue []pendingPage, next jsonobj.Object, paging *render.Paging, index int,
) []pendingPage {
	if len(queue) > 0 && !maps.Equal(queue[0].args, next) { // a hook went by other pages than were foreseen
		for _, pending := range queue {
			pending.held.release()
		}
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

// unseen returns a page's new items, and notes the signs that the list has shifted.
func (l *list) unseen(reply, previous *Reply, reread bool) []gjson.Result {
	if !reply.JSON.IsArray() {
		return nil
	}
	total := totalOf(reply)
	l.maxTotal = max(l.maxTotal, total)
	numbered := previous != nil && previous.Paging.Next.Has("page")
	if numbered && total > 0 && totalOf(previous) > 0 && total != totalOf(previous) {
		l.shifted = true
	}
	var fresh []gjson.Result
	var keys []uint64
	for _, item := range reply.JSON.ForEach {
		key := l.keyOf(item)
		if _, seen := l.seen[key]; !seen {
			fresh = append(fresh, item)
			keys = append(keys, key)
		} else if numbered && !reread {
			l.shifted = true
		}
	}
	// Equal items within one page are the list's own doing, so they count as seen only now.
	for _, key := range keys {
		l.seen[key] = struct{}{}
	}
	if reread && len(fresh) > 0 && l.maxTotal == 0 {
		l.shifted = true
	}
	return fresh
}

func totalOf(reply *Reply) int {
	if reply.Paging == nil || reply.Paging.Total == nil {
		return 0
	}
	return *reply.Paging.Total
}

// keyOf tells an item from the others of its list, and stays the same when the item is edited.
func (l *list) keyOf(item gjson.Result) uint64 {
	id := item.Get("id")
	switch id.Type {
	case gjson.Number:
		return maphash.String(l.seed, id.Raw)
	case gjson.String: // a Git object, which may be at several paths and in several projects
		return maphash.String(l.seed, id.Raw+item.Get("path").Raw+item.Get("project_id").Raw)
	}
	return maphash.String(l.seed, item.Raw)
}
