package joblog

import (
	"slices"
	"strconv"
	"strings"
)

// Excerpt is part of a log. Lines that are blank once cleaned are left out.
type Excerpt struct {
	Lines     []Line
	Total     int    // lines in the log, or 0 if it was not read to its end
	Next      int    // the first wanted line that did not fit, or 0
	Diagnosed bool   // Lines explain a failure, and are not one run
	Cause     string // equal for diagnoses of one failure, and empty if the log tells nothing; not for display
	Shortened bool   // a very long line was read at its ends only
}

// String returns the lines, each after its number.
func (e Excerpt) String() string {
	var text []byte
	for _, line := range e.Lines {
		text = strconv.AppendInt(text, int64(line.Number), 10)
		text = append(text, ' ')
		text = append(text, line.Text...)
		text = append(text, '\n')
	}
	return string(text)
}

// Size is the most bytes that the lines take in either form of a result.
func (e Excerpt) Size() int {
	size := 0
	for _, line := range e.Lines {
		size += line.bytes()
	}
	return size
}

// Within returns a diagnosis with only those of its best lines that fit in budget bytes.
func (e Excerpt) Within(budget int) Excerpt {
	var kept []Line
	for _, line := range slices.SortedFunc(slices.Values(e.Lines), func(a, b Line) int { return a.rank - b.rank }) {
		if line.bytes() <= budget {
			kept = append(kept, line)
			budget -= line.bytes()
		}
	}
	slices.SortFunc(kept, func(a, b Line) int { return a.Number - b.Number })
	e.Lines = kept
	return e
}

// Tail returns a log's last count lines, as far as they fit in budget bytes.
func Tail(log Log, count, budget int) (Excerpt, error) {
	r := reader{Log: log}
	defer r.release()
	r.skipToEnd()
	lines, _ := r.tail(count, budget)
	return Excerpt{Lines: lines, Total: r.total}, r.err
}

// Ending shows how a log ends: by its last lines or, if the job failed, by the lines near the end that explain
// why. It is much quicker than Diagnose on a large log.
func Ending(log Log, budget Budget) (Excerpt, error) {
	const (
		endingLines  = 50
		endingBytes  = 3600
		verdictLines = 3 // the runner's verdict is among the last
	)
	r := reader{Log: log}
	defer r.release()
	r.skipToEnd()
	lines, whole := r.tail(endingLines, min(budget.Bytes, endingBytes))
	isVerdict := func(line Line) bool { return strings.HasPrefix(line.Text, jobFailed) }
	excerpt := Excerpt{Lines: lines}
	if !whole && slices.ContainsFunc(lines[max(0, len(lines)-verdictLines):], isVerdict) {
		excerpt = log.diagnose(r.lines(slices.Values(r.recent)), budget)
	}
	excerpt.Total = r.total
	return excerpt, r.err
}

// tail returns the last lines that were read, and whether they are all that the reader has.
func (r *reader) tail(count, budget int) (lines []Line, whole bool) {
	const margin = 8 // blank lines and continuations do not count
	tooEarly := func(b block) bool { return (r.total-b.last)/margin > count }
	near := slices.DeleteFunc(slices.Clone(r.recent), tooEarly)
	var text []byte
	for number, raw := range r.lines(slices.Values(near)) {
		text = r.clean(text, raw)
		if len(text) > 0 {
			lines = append(lines, newLine(number, text, lineWidth))
		}
	}
	first := len(lines)
	for first > max(0, len(lines)-count) && lines[first-1].size() <= budget {
		first--
		budget -= lines[first].size()
	}
	return lines[first:], first == 0
}
