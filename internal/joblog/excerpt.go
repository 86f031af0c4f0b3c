package joblog

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

// Excerpt is part of a log. Lines that are blank once cleaned are left out.
type Excerpt struct {
	Lines     []Line
	Total     int  // lines in the log, or 0 if it was not read to its end
	Next      int  // the first wanted line that did not fit, or 0
	Diagnosed bool // Lines explain a failure, and are not one run
	Shortened bool // a very long line was read at its ends only
}

// String returns the lines, each after its number.
func (e Excerpt) String() string {
	var text []byte
	for _, line := range e.Lines {
		text = append(strconv.AppendInt(text, int64(line.Number), 10), ' ')
		text = append(append(text, line.Text...), '\n')
	}
	return string(text)
}

// Tail returns a log's last count lines, as far as they fit in budget bytes. With explain,
// a failed job's log gives the lines near its end that explain the failure instead.
func Tail(log io.Reader, count, budget int, explain bool) (Excerpt, error) {
	r := reader{source: log}
	defer r.release()
	r.blocks(math.MaxInt)(nil) // reads to the end, yielding nothing
	var lines []Line
	var text []byte
	// Blank lines and continuations do not count, hence the margin.
	near := slices.DeleteFunc(slices.Clone(r.recent), func(b block) bool { return (r.total-b.last)/8 > count })
	for number, raw := range r.lines(slices.Values(near)) {
		if text = clean(text, raw); len(text) > 0 {
			lines = append(lines, newLine(number, text, lineWidth))
		}
	}
	first, left := len(lines), budget
	for ; first > max(0, len(lines)-count); first-- {
		if left -= lines[first-1].size(); left < 0 {
			break
		}
	}
	failed := slices.ContainsFunc(
		lines[max(0, len(lines)-3):],
		func(l Line) bool { return strings.HasPrefix(l.Text, verdict) },
	)
	if explain && failed && first > 0 {
		return Excerpt{
			Lines:     diagnose(r.lines(slices.Values(r.recent)), budget),
			Total:     r.total,
			Diagnosed: true,
		}, r.err
	}
	return Excerpt{Lines: lines[first:], Total: r.total}, r.err
}

// Query says which lines of a log are wanted.
type Query struct {
	From, To int    // 0 leaves an end open
	Search   string // plain text in any letter case, with | between alternatives
	Context  int    // lines around each match
}

// Select returns the lines that a query asks for, as far as they fit in budget bytes. It reads no further than it must.
func Select(log io.Reader, q Query, budget int) (Excerpt, error) {
	r := reader{source: log}
	defer r.release()
	to := cmp.Or(q.To, math.MaxInt)
	width := max(lineWidth, min(lineEnd, budget/2)/max(1, to-max(q.From, 1)+1))
	wanted := strings.FieldsFunc(string(lower(nil, []byte(q.Search))), func(c rune) bool { return c == '|' })
	var e Excerpt
	var text, folded []byte
	before, after := history{limit: q.Context}, 0
	for number, raw := range r.lines(r.blocks(q.From)) {
		if number > to {
			return e, r.err
		}
		if text = clean(text, raw); number < q.From || len(text) == 0 {
			continue
		}
		e.Shortened, folded = r.shortened, lower(folded, text)
		// A match inside a secret does not count, or a search could spell the secret out.
		if len(wanted) == 0 ||
			indexAny(folded, wanted) >= 0 &&
				indexAny(lower(folded, []byte(secret.MaskText(string(text)))), wanted) >= 0 {
			after = q.Context
		} else if after--; after < 0 {
			before.add(number, text)
			continue
		}
		for _, line := range append(before.lines(), newLine(number, text, width, wanted...)) {
			if budget -= line.size(); budget < 0 && len(e.Lines) > 0 {
				e.Next = line.Number
				return e, r.err
			}
			e.Lines = append(e.Lines, line)
		}
		before.count = 0
	}
	e.Total = r.total
	return e, r.err
}

// history holds the latest lines in buffers that it reuses.
type history struct {
	limit, count int
	numbers      [MaxContext]int
	texts        [MaxContext][]byte
}

// MaxContext is the most lines that a search shows on each side of a match.
const MaxContext = 20

func (h *history) add(number int, text []byte) {
	i := h.count % MaxContext
	h.numbers[i], h.texts[i] = number, append(h.texts[i][:0], text...)
	h.count++
}

func (h *history) lines() (lines []Line) {
	for n := max(0, h.count-min(h.limit, MaxContext)); n < h.count; n++ {
		lines = append(lines, newLine(h.numbers[n%MaxContext], h.texts[n%MaxContext], lineWidth))
	}
	return lines
}
