package screen

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const ellipsis = "…"

// Printable spells out the characters that would steer a terminal, and turns CRLF into LF.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// oneLine is Printable for text that must stay in its cell.
func oneLine(text string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(Printable(text))
}

// Width returns how many columns a line of printable text takes.
func Width(text string) int {
	columns := 0
	for _, r := range text {
		columns += runeWidth(r)
	}
	return columns
}

func runeWidth(r rune) int {
	const emojiSelector = '\ufe0f' // widens the narrow sign before it
	switch kind := width.LookupRune(r).Kind(); {
	case r < unicode.MaxASCII || r == emojiSelector:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// Clip shortens a line to that many columns, and marks the cut.
func Clip(text string, columns int) string {
	if Width(text) <= columns {
		return text
	}
	return strings.TrimRight(head(text, columns-1), " ") + ellipsis
}

// head returns the start of a line that fits the columns.
func head(text string, columns int) string {
	for i, r := range text {
		columns -= runeWidth(r)
		if columns < 0 {
			return text[:i]
		}
	}
	return text
}

func padding(text string, columns int) string {
	return strings.Repeat(" ", max(columns-Width(text), 0))
}

// Wrap breaks printable text at spaces, and keeps each line's indentation. A longer word, such as an address,
// stays whole so that it can be copied. Without a width nothing is broken.
func Wrap(text string, columns int) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		content := strings.TrimLeft(paragraph, " \t")
		if columns <= 0 || Width(paragraph) <= columns {
			lines = append(lines, paragraph)
			continue
		}
		indent := paragraph[:len(paragraph)-len(content)]
		for _, line := range fill(strings.Split(content, " "), " ", columns-Width(indent)) {
			lines = append(lines, indent+line)
		}
	}
	return lines
}

// fill puts as many parts on each line as fit.
func fill(parts []string, separator string, columns int) []string {
	var lines []string
	start := 0
	used := 0
	for i, part := range parts {
		if i > start && used+Width(part) > columns {
			lines = append(lines, strings.Join(parts[start:i], separator))
			start = i
			used = 0
		}
		used += Width(part) + Width(separator)
	}
	return append(lines, strings.Join(parts[start:], separator))
}

// Columns lays out terms with their meanings beside them, which are wrapped to the width if there is one.
func Columns(rows [][2]string, indent string, columns int) string {
	const longestTerm, leastMeaning = 34, 20
	termWidth := 0
	for _, row := range rows {
		if Width(row[0]) <= longestTerm {
			termWidth = max(termWidth, Width(row[0]))
		}
	}
	margin := indent + strings.Repeat(" ", termWidth) + gap
	if columns > 0 {
		columns = max(columns-len(margin), leastMeaning)
	}
	var lines []string
	for _, row := range rows {
		term := row[0]
		meaning := row[1]
		start := indent + term + padding(term, termWidth) + gap
		if Width(term) > termWidth && columns > 0 && meaning != "" {
			lines = append(lines, indent+term)
			start = margin
		}
		for _, line := range Wrap(meaning, columns) {
			lines = append(lines, strings.TrimRight(start+line, " "))
			start = margin
		}
	}
	return strings.Join(lines, "\n")
}
