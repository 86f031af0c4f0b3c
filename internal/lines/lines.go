// Package lines picks lines from a source file of any size, in the memory that the picked lines take.
// Unlike a job's log, a file is shown as it is: with its blank lines, and without masks.
package lines

import (
	"cmp"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
)

const (
	// SearchWidth is how many bytes of a line a search shows.
	SearchWidth = 1000
	// numberCost is about what a line's number, mark and end take in either form of a result.
	numberCost = 12
)

// Line is one line, without its end.
type Line struct {
	Number  int
	Text    string
	Matches bool
	Clipped bool // it was too long to keep whole
}

func (l Line) size() int { return len(l.Text) + numberCost }

// Query says which lines are wanted.
type Query struct {
	From, To int      // 0 leaves an end open
	Search   *Matcher // nil for every line
	Context  int      // lines on each side of a match
	Blocks   int      // so many matches also get the indented block that they open
	Tail     int      // the last lines, in place of all the above
	CountAll bool     // read to the end, for the total
}

// Excerpt is the lines that a query picked.
type Excerpt struct {
	Lines     []Line
	Total     int  // of the text, or -1 if it was not read to its end
	Full      bool // further lines were wanted, but did not fit
	Converted bool // a line was not UTF-8, and was read as Windows-1252
}

// Select returns the lines that a query asks for, as far as they fit in limit bytes. It reads no further than it must.
func Select(source io.Reader, q Query, limit int) (Excerpt, error) {
	width := limit
	if q.Search != nil {
		width = SearchWidth
	}
	r := newReader(source, width, q.Search)
	pick := r.pick
	if q.Tail > 0 {
		pick = r.tail
	}
	excerpt, err := pick(q, limit)
	if err == nil && q.CountAll {
		err = r.skipTo(math.MaxInt)
	}
	if err != nil {
		return Excerpt{}, err
	}
	excerpt.Converted = r.converted
	excerpt.Total = -1
	ended, _ := r.ended()
	if ended { // what fails after the last wanted line costs only the total
		excerpt.Total = r.count
	}
	return excerpt, nil
}

func (r *reader) pick(q Query, limit int) (Excerpt, error) {
	if err := r.skipTo(q.From - 1); err != nil {
		return Excerpt{}, err
	}
	var excerpt Excerpt
	var before []Line // the context of a match that may come
	size := 0
	showUntil := 0
	blocks := blocks{left: q.Blocks}
	for r.count < cmp.Or(q.To, math.MaxInt) {
		line, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return Excerpt{}, err
		}
		if line.Matches {
			showUntil = line.Number + q.Context
		}
		if blocks.include(line) {
			showUntil = max(showUntil, line.Number)
		}
		before = append(before, line)
		if q.Search != nil && line.Number > showUntil {
			before = before[max(len(before)-q.Context, 0):]
			continue
		}
		for _, wanted := range before {
			size += wanted.size()
			if size > limit && len(excerpt.Lines) > 0 {
				excerpt.Full = true
				return excerpt, nil
			}
			excerpt.Lines = append(excerpt.Lines, wanted)
		}
		before = before[:0]
	}
	return excerpt, nil
}

func (r *reader) tail(q Query, limit int) (Excerpt, error) {
	var kept []Line
	size := 0
	for {
		line, err := r.next()
		if errors.Is(err, io.EOF) {
			return Excerpt{Lines: kept, Full: len(kept) < min(q.Tail, r.count)}, nil
		}
		if err != nil {
			return Excerpt{}, err
		}
		kept = append(kept, line)
		size += line.size()
		for len(kept) > q.Tail || size > limit && len(kept) > 1 {
			size -= kept[0].size()
			kept = kept[1:]
		}
	}
}

// Fitting returns the first lines that fit in limit bytes, and at least one.
func Fitting(all []Line, limit int) []Line {
	size := 0
	for i, line := range all {
		size += line.size()
		if size > limit && i > 0 {
			return all[:i]
		}
	}
	return all
}

// Numbered writes lines as grep -n does: "12: text". If some match, the others are "11- text", and "--" is a gap.
func Numbered(all []Line, searched bool) string {
	var text strings.Builder
	for i, line := range all {
		if i > 0 && line.Number != all[i-1].Number+1 {
			text.WriteString("--\n")
		}
		text.WriteString(strconv.Itoa(line.Number))
		if searched && !line.Matches {
			text.WriteByte('-')
		} else {
			text.WriteByte(':')
		}
		if line.Text != "" {
			text.WriteString(" " + line.Text)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
