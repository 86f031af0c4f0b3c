package query

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A parser reads one part of a question into the query.
type parser struct {
	scanner
	query *Query
	env   Env
	depth int
	shows bool // the paths that it reads are shown in the result
}

func (p *parser) readWhere() {
	p.shows = true
	p.take("where")
	p.query.where = p.disjunction()
}

// list reads terms that are separated by commas.
func (p *parser) list(limit int, readTerm func()) {
	for range limit {
		readTerm()
		if !p.take(",") || p.atEnd() {
			return
		}
	}
	p.fail("at most %d may be given", limit)
}

func (p *parser) disjunction() condition {
	parts := anyOf{p.conjunction()}
	for p.take("or", "||", "|") {
		parts = append(parts, p.conjunction())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return parts
}

func (p *parser) conjunction() condition {
	parts := allOf{p.unary()}
	for p.take("and", "&&", "&") {
		parts = append(parts, p.unary())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return parts
}

func (p *parser) unary() condition {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxDepth:
		p.fail("it is nested more than %d deep", maxDepth)
		return allOf{}
	case p.take("not", "!"):
		return negation{p.unary()}
	case p.seesDifferenceInParentheses():
		return p.predicate(p.operand())
	case p.take("("):
		inner := p.disjunction()
		p.expect(")")
		return inner
	}
	return p.predicate(p.operand())
}

// seesDifferenceInParentheses tells (merged_at - created_at) > 2d from a condition in parentheses.
func (p *parser) seesDifferenceInParentheses() bool {
	inside, opens := strings.CutPrefix(p.rest(), "(")
	inside, _, closes := strings.Cut(inside, ")")
	isOperand := strings.TrimFunc(
		inside,
		func(r rune) bool { return isNameRune(r) || strings.ContainsRune(" .-", r) },
	) == ""
	return opens && closes && isOperand && strings.Contains(inside, "-") && len(strings.Fields(inside)) <= len("a-b")
}

// predicate reads what follows an operand.
func (p *parser) predicate(left operand) condition {
	if p.take("is") {
		negated := p.take("not")
		return negateIf(negated, p.comparison(left, equal))
	}
	negated := p.take("not")
	switch {
	case p.take("in"):
		return negateIf(negated, p.membership(left))
	case p.take("like", "ilike"):
		return negateIf(negated, p.pattern(left))
	case p.take("between"):
		lowest := p.comparison(left, greaterOrEqual)
		p.expect("and")
		return negateIf(negated, allOf{lowest, p.comparison(left, lessOrEqual)})
	case p.take("contains", "includes", "=~", "~=", "~"):
		return negateIf(negated, p.comparison(left, contains))
	case negated:
		p.fail("expected in, like, between or contains")
	case p.take("!~"):
		return negation{p.comparison(left, contains)}
	case p.take("!==", "!=", "<>"):
		return negation{p.comparison(left, equal)}
	case p.take("===", "==", "="):
		return p.comparison(left, equal)
	case p.take("<="):
		return p.comparison(left, lessOrEqual)
	case p.take(">="):
		return p.comparison(left, greaterOrEqual)
	case p.take("<"):
		return p.comparison(left, less)
	case p.take(">"):
		return p.comparison(left, greater)
	}
	if _, ends := p.sees("and", "or", "&", "|", ")"); !ends && !p.atEnd() {
		p.fail("expected a comparison: =, !=, <, <=, >, >=, ~, !~ or in")
	}
	return truth{left}
}

func negateIf(negated bool, c condition) condition {
	if negated {
		return negation{c}
	}
	return c
}

func (p *parser) comparison(left operand, op operator) condition {
	start := p.position()
	right := p.literal()
	orders := op != equal && op != contains
	if orders && right.null {
		p.failAt(start, "null has no order; write = null or != null")
	}
	if left.minus != nil && right.number == nil && right.duration == nil && !right.null {
		p.failAt(start, "a difference is compared with a number or a duration, such as 2d or 36h")
	}
	return comparison{left: left, operator: op, right: right}
}

func (p *parser) membership(left operand) condition {
	closing := ")"
	if p.take("[") {
		closing = "]"
	} else {
		p.expect("(")
	}
	var choices anyOf
	p.list(MaxLength, func() { choices = append(choices, p.comparison(left, equal)) })
	p.expect(closing)
	return choices
}

// pattern reads SQL's LIKE, in which % stands for any text and _ for one character.
func (p *parser) pattern(left operand) condition {
	wildcards := strings.NewReplacer("%", ".*", "_", ".")
	text := strings.ToValidUTF8(p.literal().text, "")
	return likeness{left, regexp.MustCompile("(?is)^" + wildcards.Replace(regexp.QuoteMeta(text)) + "$")}
}

// operand reads a path, a difference of two, or the length of one.
func (p *parser) operand() operand {
	enclosed := p.take("(")
	start := p.position()
	o := operand{now: p.env.Now}
	switch {
	case p.take("len(", "length(", "size(", "count("):
		o.path = p.path()
		o.length = true
		p.expect(")")
	case p.take("lower(", "upper("): // text compares in any case anyway
		o.path = p.path()
		p.expect(")")
	default:
		o.path = p.path()
		if p.take("-") {
			o.minus = p.path()
		}
	}
	o.text = p.since(start)
	if enclosed {
		p.expect(")")
	}
	return o
}

// path reads a field's dotted name, or now.
func (p *parser) path() path {
	if p.take("now()") {
		return nowPath
	}
	start := p.position()
	text, quoted := p.quoted()
	if !quoted {
		text = p.takeWhile(func(r rune) bool { return isNameRune(r) || r == '.' })
	}
	read := parsePath(text)
	switch {
	case read == nil:
		p.failAt(start, "expected the name of a field")
		return nowPath
	case slices.Equal(read, nowPath):
		return nowPath
	case strings.HasPrefix(p.text[p.at:], "("):
		p.failAt(
			start,
			"there is no such function here; to look into a text or a list, write title ~ word or labels = bug",
		)
	}
	p.query.paths = append(p.query.paths, read)
	if p.shows && !slices.Contains(p.query.shown, read.String()) {
		p.query.shown = append(p.query.shown, read.String())
	}
	return read
}

// literal reads a value, and works out all that it could mean; the field that it meets decides.
func (p *parser) literal() literal {
	start := p.position()
	if p.take("[]") {
		return literal{null: true}
	}
	text, quoted := p.quoted()
	if !quoted {
		text = p.bare()
	}
	if !quoted && text == "" {
		p.failAt(start, "expected a value")
	}
	l := newLiteral(text, quoted, p.env)
	if strings.EqualFold(strings.TrimPrefix(text, "@"), "me") && p.env.Me != nil {
		me, err := p.env.Me()
		if err != nil && !quoted {
			p.failAt(start, "it is not known who you are: %v", err)
		}
		l.me = me
	}
	if l.field != nil {
		p.query.optional = append(p.query.optional, l.field[0])
	}
	return l
}

func (p *parser) readGroups() {
	p.list(maxKeys, func() {
		start := p.position()
		key := groupKey{operand: p.operand()}
		if p.take(":") {
			unitAt := p.position()
			key.unit = strings.ToLower(p.takeWhile(isNameRune))
			if bucketLayouts[key.unit] == "" {
				p.failAt(unitAt, "a time is grouped by :hour, :day, :week, :month or :year")
			}
		}
		key.name = p.since(start)
		p.query.groups = append(p.query.groups, key)
	})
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
		key := sortKey{column: len(p.query.order), descending: p.take("-")}
		p.take("+")
		if p.query.Aggregates() {
			key.column = p.column()
		} else {
			key.operand = p.operand()
		}
		p.take(":")
		if p.take("descending", "desc") {
			key.descending = true
		}
		p.take("ascending", "asc")
		p.query.order = append(p.query.order, key)
	})
}

// column reads the name of a key of group_by or of a statistic, however it is spaced.
func (p *parser) column() int {
	start := p.position()
	columns := p.query.columns()
	squeezed := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }
	found, end := -1, start
	for at := start + 1; at <= len(p.text); at++ {
		if at < len(p.text) && !strings.ContainsRune(" ,:", rune(p.text[at])) {
			continue
		}
		written := squeezed(p.text[start:at])
		if index := slices.IndexFunc(columns, func(name string) bool { return squeezed(name) == written }); index >= 0 {
			found, end = index, at
		}
	}
	if found < 0 {
		p.fail("the rows have only these keys: %s", strings.Join(columns, ", "))
	} else {
		p.at = end
	}
	return found
}
