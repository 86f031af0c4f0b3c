package patch

import (
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// An Edit is a run of changed lines. Where it has no line on a side, its start there is the line that follows it.
type Edit struct {
	OldStart, OldCount int
	NewStart, NewCount int
	Added              string // the text of the new lines
}

// Edits returns the runs of changed lines, in order.
func (f File) Edits() []Edit {
	var (
		edits   []Edit
		current Edit
		added   strings.Builder
	)
	// finish ends the current run, and starts an empty one at the given lines.
	finish := func(oldLine, newLine int) {
		if current.OldCount+current.NewCount > 0 {
			current.Added = added.String()
			edits = append(edits, current)
			added.Reset()
		}
		current = Edit{OldStart: oldLine, NewStart: newLine}
	}
	for line := range f.Lines() {
		switch line.Kind {
		case Header:
			finish(firstLine(line.Text, " -"), firstLine(line.Text, " +"))
		case Context:
			finish(current.OldStart+current.OldCount+1, current.NewStart+current.NewCount+1)
		case Removed:
			current.OldCount++
		case Added:
			current.NewCount++
			added.WriteString(line.Text[1:] + "\n")
		}
	}
	finish(0, 0)
	return edits
}

// firstLine returns where a hunk starts on one side. For a side without lines, git names the line before it.
func firstLine(header, sign string) int {
	_, rest, _ := strings.Cut(header, sign)
	span, _, _ := strings.Cut(rest, " ")
	if strings.HasSuffix(span, ",0") {
		return numberAfter(header, sign) + 1
	}
	return numberAfter(header, sign)
}

// A Span is a range of lines, both ends included.
type Span struct{ First, Last int }

// Conflicts returns where two diffs of the same file cannot both be applied, as lines of ours after its change.
// As in git, edits conflict when they overlap or touch, unless they are the same edit.
func Conflicts(ours, theirs File) []Span {
	var spans []Span
	others := theirs.Edits()
	for _, edit := range ours.Edits() {
		for len(others) > 0 && others[0].oldEnd() < edit.OldStart {
			others = others[1:]
		}
		if len(others) == 0 {
			break
		}
		other := others[0]
		same := other.OldStart == edit.OldStart && other.OldCount == edit.OldCount && other.Added == edit.Added
		if other.OldStart <= edit.oldEnd() && !same {
			spans = append(spans, Span{edit.NewStart, edit.NewStart + max(edit.NewCount-1, 0)})
		}
	}
	return spans
}

// oldEnd is the first old line after the edit.
func (e Edit) oldEnd() int { return e.OldStart + e.OldCount }

// SameChange reports whether two diffs remove and add the same lines, wherever in the file those are.
func SameChange(a, b File) bool { return a.changedLines() == b.changedLines() }

func (f File) changedLines() string {
	var text strings.Builder
	for line := range f.Lines() {
		if line.Kind == Added || line.Kind == Removed {
			text.WriteString(line.Text + "\n")
		}
	}
	return text.String()
}

func (s Span) String() string {
	if s.First == s.Last {
		return strconv.Itoa(s.First)
	}
	return strconv.Itoa(s.First) + "-" + strconv.Itoa(s.Last)
}

// HunksAt returns, numbered, the hunks in which the spans of new lines start. The spans are in order.
func (f File) HunksAt(spans []Span) string {
	var text, hunk []byte
	wanted := false
	finish := func() {
		if wanted {
			text = append(text, hunk...)
		}
		hunk = hunk[:0]
		wanted = false
	}
	for line := range f.Lines() {
		if line.Kind == Header {
			finish()
		}
		hunk = line.appendNumbered(hunk)
		for len(spans) > 0 && line.Kind != Header && spans[0].First <= line.New {
			spans = spans[1:]
			wanted = true
		}
	}
	finish()
	return string(text)
}

// Between returns the diff of two versions of a file, in the form that GitLab gives.
func Between(before, after string) string {
	if before != after && strings.ContainsRune(before+after, 0) {
		return "Binary files differ\n"
	}
	text := string(diff.Diff("a", []byte(before), "b", []byte(after)))
	_, hunks, found := strings.Cut(text, "\n@@ -")
	if !found {
		return ""
	}
	return "@@ -" + hunks
}
