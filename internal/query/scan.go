package query

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// maxGroups bounds the rows that group_by keeps, since an item counts under each combination of its lists.
const maxGroups = 50_000

// A sortKey is one term of sort_by.
type sortKey struct {
	operand    operand // of an item
	column     int     // its place among an item's sort values, or among a row's keys
	descending bool
}

// foremost returns the one of an item's values that sorts first.
func (k sortKey) foremost(values []value) value {
	switch {
	case len(values) == 0:
		return value{kind: null}
	case k.descending:
		return slices.MaxFunc(values, compareValues)
	}
	return slices.MinFunc(values, compareValues)
}

// compare puts nulls last in either direction.
func (q *Query) compare(a, b []value) int {
	for _, key := range q.order {
		x, y := a[key.column], b[key.column]
		order := compareValues(x, y)
		if key.descending && x.kind != null && y.kind != null {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

// Scan is a question being answered. Of the items that match, it keeps a T, and only for as many as can be shown.
type Scan[T any] struct {
	Scanned, Matched int
	InHours          bool // a figure is made of differences of times

	query   *Query
	keep    int
	items   []kept[T]
	groups  map[string]*group
	reached map[string]bool // by path
	missing map[string]bool

	sightings []sighting // by the query's whereTests
}

type kept[T any] struct {
	keys    []value
	source  int
	arrival int
	payload T
}

type group struct {
	keys    []value
	tallies []tally
}

// NewScan starts a scan that keeps at most so many items.
func NewScan[T any](q *Query, keep int) *Scan[T] {
	s := &Scan[T]{query: q, keep: min(keep, cmp.Or(q.top, keep))}
	s.groups = map[string]*group{}
	s.reached = map[string]bool{}
	s.missing = map[string]bool{}
	s.sightings = make([]sighting, len(q.whereTests))
	if q.Totals() {
		s.groups[""] = &group{tallies: make([]tally, len(q.stats))}
	}
	return s
}

// Add takes a masked item. Where sort_by leaves the order open, items follow their source, a number
// for the list that they come from, and then their arrival. The payload is made only if the item is kept.
func (s *Scan[T]) Add(item gjson.Result, source int, payload func() T) error {
	s.Scanned++
	s.notePaths(item)
	if s.Matched == 0 {
		s.noteValues(item)
	}
	matches, err := s.query.Matches(item)
	if !matches || err != nil {
		return err
	}
	s.Matched++
	if s.query.Aggregates() {
		return s.addToGroups(item)
	}
	candidate := kept[T]{source: source, arrival: s.Scanned}
	for _, key := range s.query.order {
		values, err := key.operand.values(item)
		if err != nil {
			return fmt.Errorf("sort_by: %w", err)
		}
		candidate.keys = append(candidate.keys, key.foremost(values).kept())
	}
	place, _ := slices.BinarySearchFunc(s.items, candidate, s.compareItems)
	if place < s.keep {
		candidate.payload = payload()
		s.items = slices.Insert(s.items[:min(len(s.items), s.keep-1)], place, candidate)
	}
	return nil
}

func (s *Scan[T]) compareItems(a, b kept[T]) int {
	return cmp.Or(s.query.compare(a.keys, b.keys), a.source-b.source, a.arrival-b.arrival)
}

// Count takes a whole list by its length, for a question that CountsAll. The item stands for all of them.
func (s *Scan[T]) Count(item gjson.Result, total int) error {
	s.Scanned += total
	s.Matched += total
	groups, err := s.groupsOf(item)
	for _, g := range groups {
		g.tallies[0].count += total
	}
	return err
}

// IsFull reports whether further items of one list could not change the answer.
func (s *Scan[T]) IsFull() bool {
	q := s.query
	return q.top > 0 && s.Matched >= q.top && q.order == nil && !q.Aggregates()
}

func (s *Scan[T]) addToGroups(item gjson.Result) error {
	s.InHours = s.InHours || slices.ContainsFunc(s.query.stats, func(stat statistic) bool {
		return stat.operand.subtractsTimes(item)
	})
	groups, err := s.groupsOf(item)
	for _, g := range groups {
		for i := range s.query.stats {
			if err := s.query.stats[i].add(&g.tallies[i], item); err != nil {
				return fmt.Errorf("stats: %w", err)
			}
		}
	}
	return err
}

// groupsOf returns the groups that an item counts in: one for each combination of its values.
func (s *Scan[T]) groupsOf(item gjson.Result) ([]*group, error) {
	combinations := [][]value{nil}
	for i := range s.query.groups {
		values, err := s.query.groups[i].groupsOf(item)
		if err != nil {
			return nil, fmt.Errorf("group_by: %w", err)
		}
		if len(combinations)*len(values) > maxGroups || len(s.groups) > maxGroups {
			return nil, fmt.Errorf("group_by makes more than %d rows; group by fewer fields", maxGroups)
		}
		var longer [][]value
		for _, combination := range combinations {
			for _, v := range values {
				longer = append(longer, append(slices.Clip(combination), v))
			}
		}
		combinations = longer
	}
	groups := make([]*group, len(combinations))
	for i, keys := range combinations {
		groups[i] = s.groupOf(keys)
	}
	return groups, nil
}

func (s *Scan[T]) groupOf(keys []value) *group {
	var id []byte
	for _, key := range keys {
		id = strconv.AppendQuote(append(id, byte(key.kind)), key.text)
	}
	g := s.groups[string(id)]
	if g == nil {
		g = &group{tallies: make([]tally, len(s.query.stats))}
		for _, key := range keys {
			g.keys = append(g.keys, key.kept())
		}
		s.groups[string(id)] = g
	}
	return g
}

// Items returns what was kept, in order.
func (s *Scan[T]) Items() []T {
	payloads := make([]T, len(s.items))
	for i, item := range s.items {
		payloads[i] = item.payload
	}
	return payloads
}

// Rows returns the figures as JSON objects in order, and how many there were before top.
func (s *Scan[T]) Rows() (rows []gjson.Result, all int) {
	var table [][]value
	for _, g := range s.groups {
		row := slices.Clone(g.keys)
		for i := range s.query.stats {
			row = append(row, s.query.stats[i].result(&g.tallies[i]))
		}
		table = append(table, row)
	}
	slices.SortFunc(table, func(a, b []value) int {
		byText := func(x, y value) int { return cmp.Or(compareValues(x, y), strings.Compare(x.text, y.text)) }
		return cmp.Or(s.query.compare(a, b), slices.CompareFunc(a, b, byText))
	})
	columns := s.query.columns()
	for _, row := range table[:min(len(table), cmp.Or(s.query.top, len(table)))] {
		members := make([]string, len(row))
		for i, cell := range row {
			members[i] = jsonobj.Encode(columns[i]) + ":" + cell.json()
		}
		rows = append(rows, gjson.Parse("{"+strings.Join(members, ",")+"}"))
	}
	return rows, len(table)
}

func (s *Scan[T]) notePaths(item gjson.Result) {
	for _, p := range s.query.paths {
		name := p.String()
		if s.reached[name] {
			continue
		}
		var t trail
		p.walk(item, &t)
		s.reached[name] = t.reached
		s.missing[name] = s.missing[name] || t.missing
	}
}

// Unknown returns the paths that no item so far has.
// One that only nulls and empty lists stood before is not among them.
func (s *Scan[T]) Unknown() (paths []string) {
	for _, p := range s.query.paths {
		name := p.String()
		if s.missing[name] && !s.reached[name] && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	return paths
}
