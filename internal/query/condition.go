package query

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/dates"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// A condition holds for an item or does not. It fails if a field's type does not fit.
type condition interface {
	holds(item gjson.Result) (bool, error)
}

type (
	allOf    []condition
	anyOf    []condition
	negation struct{ condition }

	// truth holds if the operand is true or not empty.
	truth struct{ operand }

	// A comparison holds if it does for any element of its left side.
	comparison struct {
		left     operand
		operator operator
		right    literal
	}

	likeness struct {
		left    operand
		pattern *regexp.Regexp
	}
)

type operator uint8

const (
	equal operator = iota
	contains
	less
	lessOrEqual
	greater
	greaterOrEqual
)

func (all allOf) holds(item gjson.Result) (bool, error) {
	for _, c := range all {
		holds, err := c.holds(item)
		if !holds || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (choices anyOf) holds(item gjson.Result) (bool, error) {
	for _, c := range choices {
		holds, err := c.holds(item)
		if holds || err != nil {
			return holds, err
		}
	}
	return false, nil
}

func (n negation) holds(item gjson.Result) (bool, error) {
	holds, err := n.condition.holds(item)
	return !holds, err
}

func (t truth) holds(item gjson.Result) (bool, error) {
	values, err := t.values(item)
	return slices.ContainsFunc(values, func(v value) bool {
		if v.kind == boolean || v.kind == number {
			return v.number != 0
		}
		return v.text != "" && v.text != "{}"
	}), err
}

func (l likeness) holds(item gjson.Result) (bool, error) {
	values, err := l.left.values(item)
	return slices.ContainsFunc(values, func(v value) bool { return l.pattern.MatchString(v.text) }), err
}

func (c comparison) holds(item gjson.Result) (bool, error) {
	values, err := c.left.values(item)
	if err != nil {
		return false, err
	}
	empty := !slices.ContainsFunc(values, func(v value) bool { return v.text != "" })
	if c.operator == equal && (c.right.null || c.right.none && empty) {
		return empty, nil
	}
	if c.comparesFields(item, values) {
		return c.holdsBetween(values, c.right.field.values(item)), nil
	}
	for _, v := range values {
		holds, err := c.holdsFor(v)
		if holds || err != nil {
			return holds, err
		}
	}
	return false, nil
}

// comparesFields reports whether the right side stands for another field of the item.
func (c comparison) comparesFields(item gjson.Result, left []value) bool {
	if c.right.field == nil || !item.Get(gjson.Escape(c.right.field[0])).Exists() {
		return false
	}
	return !c.right.oneWord || !slices.ContainsFunc(left, value.isPlainText)
}

// holdsBetween compares two fields of one item.
func (c comparison) holdsBetween(left, right []value) bool {
	return slices.ContainsFunc(left, func(a value) bool {
		return slices.ContainsFunc(right, func(b value) bool {
			if c.operator == contains {
				return containsFold(a.text, b.text)
			}
			return c.operator.accepts(compareValues(a, b))
		})
	})
}

func (c comparison) holdsFor(v value) (bool, error) {
	if c.operator == contains {
		return containsFold(v.text, c.right.text) || containsFold(v.object.Get("name").Str, c.right.text), nil
	}
	isNamed := v.kind == text || v.object.Exists() && (v.kind != number || c.right.number == nil)
	if c.operator == equal && isNamed {
		return c.right.names(v), nil
	}
	order, ok := c.order(v)
	if ok {
		return c.operator.accepts(order), nil
	}
	if c.right.none || c.operator == equal && v.kind == moment && c.right.names(v) {
		return c.right.names(v), nil
	}
	expected := map[kind]string{
		boolean: "true or false",
		number:  "a number",
		moment:  "a date, such as 2026-03-31 or -14d for 14 days ago",
		text:    "~ or =, since it is text",
	}
	return false, fmt.Errorf("%s holds values such as %s, which cannot be compared with %s; use %s",
		c.left.text, spelling.Quote(v.text), spelling.Quote(c.right.text), expected[v.kind])
}

// order says whether the value lies before, within or after the literal, if the two can be compared.
func (c comparison) order(v value) (order int, ok bool) {
	l := c.right
	n, isNumber := v.asNumber()
	switch {
	case v.kind == moment && l.span != nil:
		return orderInSpan(v.time, *l.span), true
	case v.kind == moment:
		return 0, false
	case v.kind == boolean && l.number == nil:
		truth, known := map[string]float64{"true": 1, "yes": 1, "false": 0, "no": 0}[strings.ToLower(l.text)]
		return cmp.Compare(n, truth), known
	case isNumber && l.number != nil:
		return cmp.Compare(n, *l.number), true
	case isNumber && l.duration != nil && c.left.minus != nil:
		return cmp.Compare(n, l.duration.Hours()), true
	case isNumber && l.duration != nil: // GitLab's durations are in seconds
		return cmp.Compare(n, l.duration.Seconds()), true
	}
	isText := l.number == nil && l.span == nil && l.duration == nil
	return compareValues(v, value{kind: text, text: l.text}), v.kind == text && isText
}

func orderInSpan(t time.Time, span dates.Span) int {
	switch {
	case t.Before(span.Start):
		return -1
	case t.After(span.End):
		return 1
	}
	return 0
}

func (op operator) orders() bool { return op != equal && op != contains }

func (op operator) accepts(order int) bool {
	switch op {
	case less:
		return order < 0
	case lessOrEqual:
		return order <= 0
	case greater:
		return order > 0
	case greaterOrEqual:
		return order >= 0
	}
	return order == 0
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
