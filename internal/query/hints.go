package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// maxHinted is how many values a field may have for a hint to list them.
const maxHinted = 8

// A sighting is what one comparison of where has met while nothing has matched.
type sighting struct {
	held   bool
	values []string // up to one more than maxHinted
}

// noteValues remembers the texts that where compares with, until an item matches.
func (s *Scan[T]) noteValues(item gjson.Result) {
	for i, test := range s.query.whereTests {
		seen := &s.sightings[i]
		if test.operator != equal || test.right.null || seen.held || len(seen.values) > maxHinted {
			continue
		}
		// Matches reports a comparison that does not fit.
		seen.held, _ = test.holds(item)
		values, _ := test.left.values(item)
		for _, v := range values[:min(len(values), maxHinted+1)] {
			quoted := spelling.Quote(v.text)
			if v.kind == text && !slices.Contains(seen.values, quoted) {
				seen.values = append(seen.values, quoted)
			}
		}
	}
}

// Hints returns the signs that a question does not say what its author meant: a pattern that was taken as plain text,
// an order by a field that is always empty and, if nothing matched, a value that a field with few values never has.
func (s *Scan[T]) Hints() (hints []string) {
	const maxHints = 3
	for i, test := range s.query.whereTests {
		seen := s.sightings[i]
		written := spelling.Quote(test.right.text)
		switch {
		case test.right.text != "*" && looksLikePattern(test.right.text):
			hints = append(hints, written+" was taken as plain text; for a pattern, use =~ with a regular expression.")
		case s.Matched == 0 && !seen.held && len(seen.values) > 0 && len(seen.values) <= maxHinted:
			values := strings.Join(seen.values, ", ")
			hints = append(hints,
				fmt.Sprintf("No item has %s = %s; its values are %s.", test.left.text, written, values))
		}
	}
	if len(s.items) > 1 && s.query.order != nil && s.items[0].keys[0].kind == null { // nulls are last
		hints = append(
			hints,
			fmt.Sprintf("No item has a value for %s, so it orders nothing.", s.query.order[0].operand.text),
		)
	}
	return hints[:min(len(hints), maxHints)]
}
