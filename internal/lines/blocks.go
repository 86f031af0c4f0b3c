package lines

import "strings"

// maxBlockLines ends a block that is more likely a whole class or file than a function.
const maxBlockLines = 150

// blocks follows the lines that belong to a matching line by their indentation, in any language.
type blocks struct {
	left   int // blocks that may still be opened
	opener *Line
	length int
}

// include reports whether the next line of the text is part of a block that a match opened.
func (b *blocks) include(line Line) bool {
	if b.opener != nil && b.continues(line) {
		return true
	}
	b.opener = nil
	if line.Matches && b.left > 0 {
		b.opener = &line
		b.length = 0
	}
	return false
}

func (b *blocks) continues(line Line) bool {
	text := strings.TrimSpace(line.Text)
	depth := indentOf(line.Text) - indentOf(b.opener.Text)
	isInner := depth > 0 && text != "" || depth == 0 && text == "{"
	isClosing := depth == 0 && text != "" && (strings.ContainsAny(text[:1], ")]}") || text == "end")
	switch {
	case b.length == 0 && !isInner, b.length == maxBlockLines, !isInner && !isClosing && text != "":
		return false
	case b.length == 0:
		b.left--
	case isClosing && !strings.ContainsAny(text[len(text)-1:], "{:("): // unlike the end of a long signature
		b.opener = nil
	}
	b.length++
	return true
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }
