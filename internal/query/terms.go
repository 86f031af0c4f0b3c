package query

import (
	"cmp"
	"slices"
	"strings"
)

// This file reads the terms of group_by, stats and sort_by.

func (p *parser) readGroups() {
	p.list(maxKeys, func() {
		start := p.position()
		key := p.groupKey()
		key.name = p.since(start)
		p.query.groups = append(p.query.groups, key)
	})
}

// groupKey reads an operand, and the period of a time as merged_at:month or month(merged_at).
func (p *parser) groupKey() groupKey {
	for unit := range bucketLayouts {
		if p.take(unit + "(") {
			key := groupKey{operand: p.operand(), unit: unit}
			p.expect(")")
			return key
		}
	}
	key := groupKey{operand: p.operand()}
	if p.take(":") {
		unitAt := p.position()
		key.unit = strings.ToLower(p.takeWhile(isNameRune))
		if bucketLayouts[key.unit] == "" {
			p.failAt(unitAt, "a time is grouped by :hour, :day, :week, :month or :year")
		}
	}
	return key
}

func (p *parser) readStats() {
	p.list(maxTerms, func() {
		start := p.position()
		stat := p.statistic()
		stat.name = p.since(start)
		if p.take("as") {
			stat.name = cmp.Or(p.takeWhile(isNameRune), stat.name)
		}
		p.query.stats = append(p.query.stats, stat)
	})
}

func (p *parser) statistic() statistic {
	start := p.position()
	stat, known := statisticNamed(strings.ToLower(p.takeWhile(isNameRune)))
	if !known {
		p.failAt(start, "expected count, sum, avg, median, p90, min, max or distinct")
	}
	if stat.function == count && !p.take("(") {
		return stat
	}
	if stat.function != count {
		p.expect("(")
	} else if p.take("distinct") {
		stat.function = distinct
	}
	_, empty := p.sees(")")
	switch {
	case stat.function != count:
		stat.operand = p.operand()
	case !empty && !p.take("*", "1"):
		stat.condition = p.disjunction()
	}
	p.expect(")")
	return stat
}

func (p *parser) readOrder() {
	p.shows = true
	p.list(maxTerms, func() {
		key := sortKey{column: len(p.query.order), descending: p.query.descending}
		if p.take("-") {
			key.descending = true
		} else if p.take("+") {
			key.descending = false
		}
		if p.query.Aggregates() {
			key.column = p.column()
		} else {
			key.operand = p.operand()
		}
		p.take(":")
		if p.take("descending", "desc") {
			key.descending = true
		} else if p.take("ascending", "asc") {
			key.descending = false
		}
		p.query.order = append(p.query.order, key)
	})
}

// column reads the name of a key of group_by or of a statistic, however it is spaced.
func (p *parser) column() int {
	start := p.position()
	columns := p.query.columns()
	found := -1
	end := start
	for at := start + 1; at <= len(p.text); at++ {
		if at < len(p.text) && !strings.ContainsRune(" ,:", rune(p.text[at])) {
			continue
		}
		written := squeezed(p.text[start:at])
		index := slices.IndexFunc(columns, func(name string) bool { return squeezed(name) == written })
		if index >= 0 {
			found = index
			end = at
		}
	}
	if found < 0 {
		p.fail("the rows have only these keys: %s", strings.Join(columns, ", "))
	} else {
		p.at = end
	}
	return found
}

// squeezed gives a column's name one spelling, in which COUNT(*) is count.
func squeezed(name string) string {
	return strings.TrimSuffix(strings.ToLower(strings.Join(strings.Fields(name), "")), "(*)")
}
