package patch

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"strings"
)

// Side is the version of a file in which a line number counts.
type Side string

// The sides.
const (
	Old Side = "old"
	New Side = "new"
)

// Position is a place in a diff, as GitLab's API takes it, less the commits.
type Position struct {
	Type    string `json:"position_type"`
	OldPath string `json:"old_path"`
	NewPath string `json:"new_path"`
	Numbers
	Range *Range `json:"line_range,omitempty"`
}

// Numbers has a line's number on each side that has the line.
type Numbers struct {
	Old int `json:"old_line,omitempty"`
	New int `json:"new_line,omitempty"`
}

// Range is the span of a comment on several lines.
type Range struct {
	Start End `json:"start"`
	End   End `json:"end"`
}

// End is the first or last line of a Range.
type End struct {
	Code string `json:"line_code"`
	Side Side   `json:"type,omitempty"` // none for an unchanged line
	Numbers
}

// Position returns the place of a comment on lines start to end of one side.
// A start of 0 means one line, and an end of 0 the whole file.
func (f File) Position(side Side, start, end int) (Position, error) {
	p := Position{Type: "file", OldPath: f.OldPath, NewPath: f.NewPath}
	if start > end {
		return p, fmt.Errorf("start_line %d needs a line at or after it, where the comment ends", start)
	}
	if end == 0 {
		return p, nil
	}
	last, err := f.find(side, end)
	p.Type, p.Numbers = "text", last.numbers()
	if err != nil || start == 0 || start == end {
		return p, err
	}
	first, err := f.find(side, start)
	p.Range = &Range{f.end(first), f.end(last)}
	return p, err
}

func (f File) find(side Side, number int) (Line, error) {
	for line := range f.Lines() {
		if line.isOn(side) && line.number(side) == number {
			return line, nil
		}
	}
	return Line{}, fmt.Errorf(
		"%s line %d of %s is not in the diff; a comment can go on new lines %s, or with side \"old\" on old lines %s",
		side,
		number,
		f.NewPath,
		f.spans(New),
		f.spans(Old),
	)
}

// spans lists the lines of one side that the diff shows.
func (f File) spans(side Side) string {
	var spans []string
	first, last := 0, -1
	for line := range f.Lines() {
		if !line.isOn(side) {
			continue
		}
		if line.number(side) != last+1 || spans == nil {
			first, spans = line.number(side), append(spans, "")
		}
		last = line.number(side)
		spans[len(spans)-1] = fmt.Sprintf("%d-%d", first, last)
	}
	return cmp.Or(strings.Join(spans, ", "), "(none)")
}

func (f File) end(line Line) End {
	code := fmt.Sprintf("%x_%d_%d", sha1.Sum([]byte(f.NewPath)), line.Old, line.New)
	return End{code, map[Kind]Side{Added: New, Removed: Old}[line.Kind], line.numbers()}
}

func (l Line) isOn(side Side) bool {
	return l.Kind == Context || l.Kind == Added && side == New || l.Kind == Removed && side == Old
}

func (l Line) number(side Side) int {
	if side == Old {
		return l.Old
	}
	return l.New
}

func (l Line) numbers() (n Numbers) {
	if l.isOn(Old) {
		n.Old = l.Old
	}
	if l.isOn(New) {
		n.New = l.New
	}
	return n
}
