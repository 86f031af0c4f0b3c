// Package patch reads a file's unified diff: it numbers the lines, and says where on them a comment goes.
package patch

import (
	"iter"
	"strconv"
	"strings"
)

// File is one changed file of a merge request or a comparison.
type File struct {
	OldPath, NewPath string
	Diff             string
}

// Kind is the character that starts a line of a diff.
type Kind byte

// The kinds of line.
const (
	Context Kind = ' '
	Added   Kind = '+'
	Removed Kind = '-'
	Header  Kind = '@'  // starts a hunk
	Remark  Kind = '\\' // says that a file has no final newline
)

// Line is one line of a diff. As in GitLab, it has both numbers: on the side that lacks it, that of the next line.
type Line struct {
	Kind     Kind
	Old, New int
	Text     string // with the kind's character
}

// Lines yields the lines from the first hunk on.
func (f File) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var line Line
		for text := range strings.Lines(f.Diff) {
			if line.Kind == 0 && !strings.HasPrefix(text, "@@ -") {
				continue
			}
			if line.isOn(Old) {
				line.Old++
			}
			if line.isOn(New) {
				line.New++
			}
			line.Kind = Kind(text[0])
			line.Text = strings.TrimSuffix(text, "\n")
			switch line.Kind {
			case Header:
				line.Old = numberAfter(text, " -")
				line.New = numberAfter(text, " +")
			case Added, Removed, Remark:
			default:
				line.Kind = Context
			}
			if !yield(line) {
				return
			}
		}
	}
}

func numberAfter(header, sign string) int {
	_, rest, _ := strings.Cut(header, sign)
	number, _ := strconv.Atoi(rest[:strings.IndexAny(rest+" ", ", ")])
	return number
}

// Count returns how many lines the diff adds and removes.
func (f File) Count() (added, removed int) {
	for line := range f.Lines() {
		switch line.Kind {
		case Added:
			added++
		case Removed:
			removed++
		}
	}
	return added, removed
}

// Numbered returns the diff with each line after the number by which a comment addresses it:
// the old file's for a removed line, else the new file's.
func (f File) Numbered() string {
	text := make([]byte, 0, len(f.Diff)+len(f.Diff)/4)
	for line := range f.Lines() {
		text = line.appendNumbered(text)
	}
	return string(text)
}

func (l Line) appendNumbered(text []byte) []byte {
	switch l.Kind {
	case Header: // the numbers make its ranges needless, but not the name of the enclosing function
		_, enclosing, _ := strings.Cut(l.Text, " @@")
		l.Text = "@@" + enclosing
	case Removed:
		text = strconv.AppendInt(text, int64(l.Old), 10)
	case Added, Context:
		text = strconv.AppendInt(text, int64(l.New), 10)
	}
	text = append(text, l.Text...)
	return append(text, '\n')
}
