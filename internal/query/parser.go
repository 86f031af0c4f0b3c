package query

import (
	"slices"
	"strings"
)

// A parser reads one part of a question into the query.
type parser struct {
	scanner
	query *Query
	env   Env
	depth int
	shows bool         // the paths that it reads are shown in the result
	tests []comparison // those with = or ~ so far
}

func (p *parser) readWhere() {
	p.shows = true
	p.take("where")
	p.query.where = p.disjunction()
	p.query.whereTests = p.tests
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
	if reversed, ok := p.valueInList(); ok {
		return reversed
	}
	return p.predicate(p.operand())
}

// valueInList reads 'bug' in labels, if that comes next.
func (p *parser) valueInList() (c condition, ok bool) {
	ahead := p.scanner
	start := ahead.position()
	text, quoted := ahead.quoted()
	if !quoted {
		text = ahead.takeWhile(func(r rune) bool { return isNameRune(r) || r == '@' })
	}
	negated := ahead.take("not")
	if !ahead.take("in") || ahead.take("(", "[") {
		return nil, false
	}
	p.scanner = ahead
	right := p.literalOf(text, quoted, start)
	return negateIf(negated, p.compare(p.operand(), equal, right)), true
}

// seesDifferenceInParentheses tells (merged_at - created_at) > 2d from a condition in parentheses.
func (p *parser) seesDifferenceInParentheses() bool {
	inside, opens := strings.CutPrefix(p.rest(), "(")
	inside, _, closes := strings.Cut(inside, ")")
	from, minus, subtracts := strings.Cut(inside, "-")
	isPath := func(text string) bool { return strings.TrimFunc(strings.TrimSpace(text), isPathRune) == "" }
	return opens && closes && subtracts && isPath(from) && isPath(minus)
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
		return negateIf(negated, p.like(left))
	case p.take("=~", "matches", "regexp", "rlike"):
		return negateIf(negated, p.regular(left))
	case p.take("startswith", "starts_with", "starts with"):
		return negateIf(negated, p.anchored(left, "^", ""))
	case p.take("endswith", "ends_with", "ends with"):
		return negateIf(negated, p.anchored(left, "", "$"))
	case p.take("has"):
		return negateIf(negated, p.comparison(left, equal))
	case p.take("between"):
		lowest := p.comparison(left, greaterOrEqual)
		p.expect("and")
		return negateIf(negated, allOf{lowest, p.comparison(left, lessOrEqual)})
	case p.take("contains", "includes", "~=", "~"):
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
	if op.orders() && right.null {
		p.failAt(start, "null has no order; write = null or != null")
	}
	if left.minus != nil && right.number == nil && right.duration == nil && !right.null {
		p.failAt(start, "a difference is compared with a number or a duration, such as 2d or 36h")
	}
	return p.compare(left, op, right)
}

// compare makes a comparison, and notes what the query must know of it.
func (p *parser) compare(left operand, op operator, right literal) comparison {
	c := comparison{left: left, operator: op, right: right.against(left, op)}
	if c.right.field != nil {
		p.query.optional = append(p.query.optional, c.right.field[0])
	}
	if !op.orders() {
		p.tests = append(p.tests, c)
	}
	return c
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
		text = p.dottedName()
	}
	read := parsePath(text)
	switch {
	case read == nil:
		p.failAt(start, "expected the name of a field")
		return nowPath
	case slices.Equal(read, nowPath):
		return nowPath
	case strings.HasPrefix(p.text[p.at:], "("):
		const remedy = "to look into a text or a list, write title ~ word or labels = bug"
		p.failAt(start, "there is no such function here; %s", remedy)
	}
	p.query.paths = append(p.query.paths, read)
	if p.shows && !slices.Contains(p.query.shown, read.String()) {
		p.query.shown = append(p.query.shown, read.String())
	}
	return read
}
