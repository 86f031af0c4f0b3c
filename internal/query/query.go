// Package query answers questions about a list: where, sort_by, top, group_by and stats. It sees
// each item once, as masked JSON, and keeps only what the answer needs. It does no I/O.
package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// The limits of a question.
const (
	MaxLength = 2000 // characters in each of its parts
	maxDepth  = 32   // of parentheses and negations
	maxKeys   = 4    // in group_by
	maxTerms  = 20   // in stats, and in sort_by
)

// Spec is a question as the caller wrote it. The lists are separated by commas.
type Spec struct {
	Where, SortBy, GroupBy, Stats string
	Top                           int
	Descending                    bool // for the terms of SortBy that give no direction
}

// Env is what the words of a question stand for.
type Env struct {
	Now       time.Time
	Me        func() (username string, err error)
	Constants map[string]int // names that compare with numbers, such as the roles
}

// Query is a checked question. It is safe for concurrent use.
type Query struct {
	where  condition // nil takes every item
	groups []groupKey
	stats  []statistic
	order  []sortKey
	top    int

	descending bool
	whereTests []comparison // those of where with = or ~

	paths    []path   // every field that it reads
	shown    []string // those that it filters or sorts on
	optional []string // bare values that stand for a field if the item has one of that name
}

// Compile checks a question. An error points at the place and shows a right example.
func Compile(spec Spec, env Env) (*Query, error) {
	if spec.Top < 0 {
		return nil, errors.New("top must be a number of rows, such as 10")
	}
	q := &Query{top: spec.Top, descending: spec.Descending}
	if spec.GroupBy != "" && spec.Stats == "" {
		spec.Stats = "count"
	}
	parts := []struct {
		name, text, example string
		read                func(*parser)
	}{
		{"where", spec.Where, `state = opened and updated_at < -14d and title ~ "crash"`, (*parser).readWhere},
		{"group_by", spec.GroupBy, "author, merged_at:week", (*parser).readGroups},
		{"stats", spec.Stats, "count, count(status = failed), median(merged_at - created_at)", (*parser).readStats},
		{"sort_by", spec.SortBy, "duration desc, name", (*parser).readOrder},
	}
	for _, part := range parts {
		if strings.TrimSpace(part.text) == "" {
			continue
		}
		if utf8.RuneCountInString(part.text) > MaxLength {
			return nil, fmt.Errorf("%s has more than %d characters", part.name, MaxLength)
		}
		p := &parser{scanner: newScanner(part.text), query: q, env: env}
		part.read(p)
		if !p.atEnd() {
			p.fail("did not expect this")
		}
		if p.err != nil {
			return nil, fmt.Errorf("%s: %w\nA right example: %s", part.name, p.err, part.example)
		}
	}
	if q.Aggregates() && q.order == nil {
		q.order = []sortKey{{column: len(q.groups), descending: true}}
	}
	return q, nil
}

// Totals reports whether the answer is one row of figures over all items.
func (q *Query) Totals() bool { return q.Aggregates() && q.groups == nil }

// Aggregates reports whether the answer is rows of figures rather than items.
func (q *Query) Aggregates() bool { return q.stats != nil }

// CountsAll reports whether a list's length is the whole answer, given the fields that all of its items have alike.
func (q *Query) CountsAll(alike ...string) bool {
	differs := func(p path) bool { return !slices.Contains(alike, p.String()) }
	return q.where == nil && len(q.stats) == 1 && q.stats[0].countsAll() && !slices.ContainsFunc(q.paths, differs)
}

// Keys returns the top-level fields that an item is read for.
func (q *Query) Keys() []string {
	keys := slices.Clone(q.optional)
	for _, p := range q.paths {
		keys = append(keys, p[0])
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Shown returns the paths that items are filtered or sorted on, which a list shows beside its usual fields.
func (q *Query) Shown() []string { return q.shown }

// Matches reports whether the item passes where. It fails if a field's type does not fit its comparison.
func (q *Query) Matches(item gjson.Result) (bool, error) {
	if q.where == nil {
		return true, nil
	}
	holds, err := q.where.holds(item)
	if err != nil {
		return false, fmt.Errorf("where: %w", err)
	}
	return holds, nil
}

// Relevant returns how many items of a page can matter, in a list that descends by the time field. If that is not
// all, no later page matters either. A page that belies the order, as after an import, counts in full.
func (q *Query) Relevant(field string, page []gjson.Result) int {
	earliest := earliestOf(q.where, field)
	if earliest.IsZero() || len(page) == 0 {
		return len(page)
	}
	timeOf := func(item gjson.Result) value { return valueOf(item.Get(gjson.Escape(field))) }
	isPast := func(item gjson.Result) bool {
		own := timeOf(item)
		return own.kind == moment && own.time.Before(earliest)
	}
	end := len(page)
	if timeOf(page[0]).time.Before(timeOf(page[end-1]).time) {
		return end
	}
	for end > 0 && isPast(page[end-1]) {
		end--
	}
	return end
}

// earliestOf returns a time before which the condition cannot hold, or zero.
func earliestOf(c condition, field string) (earliest time.Time) {
	switch c := c.(type) {
	case allOf:
		for _, part := range c {
			bound := earliestOf(part, field)
			if bound.After(earliest) {
				earliest = bound
			}
		}
	case comparison:
		bounds := c.operator == greater || c.operator == greaterOrEqual || c.operator == equal
		if bounds && c.left.isField(field) && c.right.span != nil && c.right.field == nil {
			earliest = c.right.span.Start
		}
	}
	return earliest
}
