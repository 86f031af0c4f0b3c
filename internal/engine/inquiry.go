package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/query"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// An inquiry answers one question from the items of one list, or of each target's.
type inquiry struct {
	query  *query.Query
	keys   []string
	listed int // rows in one result

	mu       sync.Mutex
	scan     *query.Scan[row]
	view     *catalog.View
	sample   gjson.Result // an item, for the names of its fields
	err      error        // the question does not fit the items
	complete bool
	kept     int  // bytes of large items
	passed   bool // the scan reached items that are too old to match

	set  []string       // the fields that the targets' writes set
	sent jsonobj.Object // their arguments
}

// A row is an item that the answer shows: raw, since the result masks it like any other.
type row struct {
	target string
	item   gjson.Result
}

// newInquiry keeps one item more than is listed, which is where resume goes on.
func newInquiry(q *query.Query, listed int, resume render.Position) *inquiry {
	scan := query.NewScan[row](q, resume.First()+listed+1)
	return &inquiry{query: q, keys: q.Keys(), listed: listed, scan: scan, complete: true}
}

// A feed is one list whose items go into an inquiry.
type feed struct {
	step   *step
	limit  int    // items to read
	index  int    // among the targets
	target string // empty if the list is the call's only one
}

// read adds a list's items, and returns how many it had. If the limit left some out, it fails with errMore.
func (in *inquiry) read(ctx context.Context, f feed) (count int, err error) {
	s := f.step
	s.options.queried = in.keys
	pages := s.list(f.limit)
	for page, err := range pages.all(ctx) {
		if err == nil && !page.JSON.IsArray() {
			if err := in.readObject(f, page.Reply); err != nil {
				return 0, err
			}
			return 1, nil
		}
		if err != nil {
			in.markIncomplete()
			return count, err
		}
		total := totalOf(page.Paging)
		if count == 0 && total > 0 && f.limit == maxScanned && in.countsAll(f) {
			return total, in.addTotal(f, total)
		}
		items := page.items[:min(len(page.items), f.limit-count)]
		enough, err := in.add(f, page.Reply, items)
		count += len(items)
		if s.parent == nil {
			s.progress(float64(count), float64(total), "items")
		}
		more := len(items) < len(page.items) || page.Paging != nil && page.Paging.Next != nil
		switch {
		case err != nil || enough:
			return count, err
		case more && f.target == "" && in.scan.IsFull():
			in.markIncomplete()
			return count, nil
		case more && count == f.limit:
			in.markIncomplete()
			return count, errMore{f.limit}
		}
	}
	return count, nil
}

// countsAll reports whether the list's length is all that the question needs of it.
func (in *inquiry) countsAll(f feed) bool {
	if f.target == "" {
		return in.query.CountsAll()
	}
	return in.query.CountsAll("target")
}

func (in *inquiry) addTotal(f feed, total int) error {
	item := jsonobj.Object{}.With("target", f.step.label).JSON()
	in.mu.Lock()
	defer in.mu.Unlock()
	in.err = cmp.Or(in.err, in.scan.Count(gjson.ParseBytes(item), total))
	return in.err
}

// errMore says that a list goes on past what was to be read of it.
type errMore struct{ limit int }

func (e errMore) Error() string {
	if e.limit < maxScanned {
		return fmt.Sprintf("the list goes on past %d items; max_items raises that", e.limit)
	}
	const remedy = "narrow the list with its own filters, such as a date"
	return fmt.Sprintf("a question reads at most %d items; %s", e.limit, remedy)
}

// readObject takes a target's single object for its row.
func (in *inquiry) readObject(f feed, reply *Reply) error {
	if f.target == "" {
		return fmt.Errorf("%s answers with one object; where, sort_by, top, group_by and stats are for lists, "+
			"and for the rows of each", f.step.Action.ID)
	}
	object := *reply
	if !object.JSON.Exists() {
		object.JSON = gjson.Parse("{}")
	}
	object.View = rowView(f.step, reply)
	_, err := in.add(f, &object, []gjson.Result{object.JSON})
	return err
}

func (in *inquiry) markIncomplete() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.complete = false
}

// add masks items and gives them to the question. It reports whether the list's order proves that no later one matters.
func (in *inquiry) add(f feed, reply *Reply, items []gjson.Result) (enough bool, err error) {
	source := f.step.source(reply)
	masker := render.NewMasker(source, in.keys)
	masked := make([]gjson.Result, len(items))
	for i, item := range items {
		masked[i] = masker.Mask(item, f.target)
	}

	in.mu.Lock()
	defer in.mu.Unlock()
	in.view = cmp.Or(in.view, source.View)
	if f.step.writes {
		in.set = slices.Compact(slices.Sorted(slices.Values(append(in.set, setFields(f.step, source.Also)...))))
		in.sent = in.sent.Merged(source.Sent)
	}
	relevant := in.query.Relevant(f.step.newestFirst(), masked)
	in.passed = in.passed || relevant < len(items)
	for i, item := range items[:relevant] {
		if in.err != nil {
			return false, in.err
		}
		if !in.sample.Exists() {
			in.sample = jsonobj.Clone(item)
		}
		in.err = in.scan.Add(masked[i], f.index, func() row { return in.keep(f, item) })
	}
	if in.err == nil && in.scan.Scanned >= sampleItems {
		in.err = in.unknownPath(f.step.Action, false)
	}
	return relevant < len(items), in.err
}

// keep copies an item out of its page. Large ones, such as files, are kept only as far as there is room.
func (in *inquiry) keep(f feed, item gjson.Result) row {
	if len(item.Raw) > largeItem {
		in.kept += len(item.Raw)
	}
	if len(item.Raw) > largeItem && in.kept > maxKept {
		f.step.warn("Incomplete: the rows marked too_large are left out; ask for each of them alone.")
		return row{f.target, gjson.Parse(`{"too_large":true}`)}
	}
	return row{f.target, jsonobj.Clone(item)}
}

// failure returns why the question does not fit the items so far, or nil.
func (in *inquiry) failure() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.err
}

// setFields returns what a target's row shows of the fields that its write set. Of something new it shows
// only those that all targets share, which are said once.
func setFields(target *step, set []string) []string {
	if target.Action.Updates() {
		return set
	}
	return slices.DeleteFunc(slices.Clone(set), func(path string) bool { return !target.parent.Args.Has(path) })
}
