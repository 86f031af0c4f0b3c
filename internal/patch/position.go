package patch

import (
	"crypto/sha1"
	"errors"
	"fmt"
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

// End is the first or last line of a Range. It has no line numbers, which GitLab refuses there before 18.6.
type End struct {
	Code string `json:"line_code"`
	Side Side   `json:"type"` // New for an added line, else Old
}

// Position returns the place of a comment on lines start to end of one side.
// A start of 0 means one line, and an end of 0 the whole file.
// Lines outside the hunks count as unchanged, so the caller checks that the file has those past LastShown.
func (f File) Position(side Side, start, end int) (Position, error) {
	p := Position{Type: "file", OldPath: f.OldPath, NewPath: f.NewPath}
	switch {
	case start < 0 || end < 0:
		return p, errors.New("lines are counted from 1")
	case start > end:
		return p, fmt.Errorf("start_line %d needs a line at or after it, where the comment ends", start)
	case end == 0:
		return p, nil
	}
	last := f.find(side, end)
	p.Type = "text"
	p.Numbers = last.numbers()
	if start != 0 && start != end {
		p.Range = &Range{Start: f.end(f.find(side, start)), End: f.end(last)}
	}
	return p, nil
}

// LastShown returns the highest line number of one side in the diff, or 0.
func (f File) LastShown(side Side) int {
	last := 0
	for line := range f.Lines() {
		if line.isOn(side) {
			last = line.number(side)
		}
	}
	return last
}

// Around returns the numbered lines of the diff from before lines above a line to after lines below it,
// as far as its hunk goes. It is empty if the diff does not show that line.
func (f File) Around(side Side, number, before, after int) string {
	var lines []Line
	target := -1
	for line := range f.Lines() {
		if target >= 0 && (line.Kind == Header || len(lines) > target+after) {
			break
		}
		switch {
		case line.Kind == Header:
			lines = lines[:0]
			continue
		case line.isOn(side) && line.number(side) == number:
			target = len(lines)
		}
		lines = append(lines, line)
	}
	if target < 0 {
		return ""
	}
	var text []byte
	for _, line := range lines[max(target-before, 0):] {
		text = line.appendNumbered(text)
	}
	return string(text)
}

func (f File) find(side Side, number int) Line {
	for line := range f.Lines() {
		if line.isOn(side) && line.number(side) == number {
			return line
		}
	}
	growth := 0 // of the file, above the line
	for _, edit := range f.Edits() {
		if side == Old && edit.OldStart > number || side == New && edit.NewStart > number {
			break
		}
		growth += edit.NewCount - edit.OldCount
	}
	if side == Old {
		return Line{Kind: Context, Old: number, New: number + growth}
	}
	return Line{Kind: Context, Old: number - growth, New: number}
}

func (f File) end(line Line) End {
	end := End{Code: fmt.Sprintf("%x_%d_%d", sha1.Sum([]byte(f.NewPath)), line.Old, line.New), Side: Old}
	if line.Kind == Added {
		end.Side = New
	}
	return end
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
