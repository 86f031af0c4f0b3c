package joblog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

// The bounds of a Query.
const (
	maxContext      = 20
	maxAlternatives = 32
	maxSearchLength = 2000
)

// Query says which lines of a log are wanted.
type Query struct {
	From, To int    // 0 leaves an end open
	Search   string // plain text in any letter case, with | between alternatives
	Context  int    // lines around each match
}

// Check says what is wrong with a query. Within its bounds, a search takes time in proportion to the log.
func (q Query) Check() error {
	switch {
	case min(q.From, q.To) < 0 || q.To > 0 && q.To < q.From:
		return errors.New("lines count from 1, and end_line cannot be before start_line; tail gives the last lines")
	case q.Context < 0 || q.Context > maxContext:
		return fmt.Errorf("context is at most %d lines", maxContext)
	case strings.Count(q.Search, "|") >= maxAlternatives || utf8.RuneCountInString(q.Search) > maxSearchLength:
		return fmt.Errorf("search takes at most %d alternatives and %d characters", maxAlternatives, maxSearchLength)
	}
	return nil
}

// Select returns the lines that a checked query asks for, as far as they fit in budget bytes. It reads no further
// than it must.
func Select(log Log, q Query, budget int) (Excerpt, error) {
	r := reader{Log: log}
	defer r.release()
	last := cmp.Or(q.To, math.MaxInt)
	count := max(1, last-max(q.From, 1)+1)
	width := max(lineWidth, min(lineEnd, budget/2)/count) // few lines are shown more fully
	search := matcher{wanted: bytes.FieldsFunc(fold(nil, []byte(q.Search)), func(c rune) bool { return c == '|' })}

	var excerpt Excerpt
	var text []byte
	before := history{limit: q.Context}
	after := 0 // lines still due to the last match
	for number, raw := range r.lines(r.blocks(q.From)) {
		if number > last {
			return excerpt, r.err
		}
		text = log.clean(text, raw)
		if number < q.From || len(text) == 0 {
			continue
		}
		excerpt.Shortened = r.shortened
		switch {
		case search.matches(text):
			after = q.Context
		case after > 0:
			after--
		default:
			before.add(number, text)
			continue
		}
		for _, line := range append(before.drain(), newLine(number, text, width, search.wanted...)) {
			budget -= line.size()
			if budget < 0 && len(excerpt.Lines) > 0 {
				excerpt.Next = line.Number
				return excerpt, r.err
			}
			excerpt.Lines = append(excerpt.Lines, line)
		}
	}
	excerpt.Total = r.total
	return excerpt, r.err
}

type matcher struct {
	wanted [][]byte // folded; with none, every line matches
	folded []byte
}

func (m *matcher) matches(text []byte) bool {
	if len(m.wanted) == 0 {
		return true
	}
	m.folded = fold(m.folded, text)
	if indexAny(m.folded, m.wanted) < 0 {
		return false
	}
	// A match inside a secret does not count, or a search could spell the secret out.
	m.folded = fold(m.folded, []byte(secret.MaskText(string(text))))
	return indexAny(m.folded, m.wanted) >= 0
}

// history holds the latest lines in buffers that it reuses.
type history struct {
	limit, count int
	numbers      [maxContext]int
	texts        [maxContext][]byte
}

func (h *history) add(number int, text []byte) {
	i := h.count % maxContext
	h.numbers[i] = number
	h.texts[i] = append(h.texts[i][:0], text...)
	h.count++
}

// drain returns the lines and forgets them.
func (h *history) drain() (lines []Line) {
	for n := max(0, h.count-min(h.limit, maxContext)); n < h.count; n++ {
		lines = append(lines, newLine(h.numbers[n%maxContext], h.texts[n%maxContext], lineWidth))
	}
	h.count = 0
	return lines
}
