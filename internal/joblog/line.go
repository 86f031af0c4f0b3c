package joblog

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

const (
	cutMark     = " […] "
	replacement = "\uFFFD"
	lineWidth   = 400

	maxBytesPerToken = 5
)

// Line is one cleaned line of a log.
type Line struct {
	Number int
	Text   string
	rank   int // in a diagnosis, from 0 for the line that matters most
}

func newLine(number int, cleaned []byte, width int, wanted ...[]byte) Line {
	text := appendClipped(nil, cleaned, width, wanted...)
	return Line{Number: number, Text: strings.ToValidUTF8(string(text), replacement)}
}

// appendClipped keeps about width bytes of a text: both ends, or what surrounds the first of the wanted words.
func appendClipped(kept, cleaned []byte, width int, wanted ...[]byte) []byte {
	if len(cleaned) <= width {
		return append(kept, cleaned...)
	}
	// A copy of every long line would be as much garbage as the log is large.
	text := unsafe.String(&cleaned[0], len(cleaned)) //nolint:gosec // nothing keeps it past this function
	text = secret.MaskText(text)                     // first, since a secret that is cut may no longer look like one
	if len(text) <= width {
		return append(kept, text...)
	}
	// Whole words only: a part of a hash or a path would mislead.
	kept = slices.Grow(kept, width+len(cutMark))
	kept = append(kept, strings.TrimRightFunc(text[:width/2], inWord)...)
	kept = append(kept, cutMark...)
	match := offsetOfAny(text, wanted)
	if match > width/4 && match < len(text)-width/2 {
		kept = append(kept, strings.TrimFunc(text[match-width/8:match+width/2], inWord)...)
		return append(kept, cutMark...)
	}
	return append(kept, strings.TrimLeftFunc(text[len(text)-width/2:], inWord)...)
}

// offsetOfAny returns where a text first has one of the folded words, or -1.
func offsetOfAny(text string, wanted [][]byte) int {
	if len(wanted) == 0 {
		return -1
	}
	folded := fold(nil, []byte(text))
	at := indexAny(folded, wanted)
	if at < 0 {
		return -1
	}
	characters := utf8.RuneCount(folded[:at]) // folding keeps their number, but not their lengths
	for offset := range text {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return -1
}

func indexAny(text []byte, wanted [][]byte) int {
	for _, word := range wanted {
		at := bytes.Index(text, word)
		if at >= 0 {
			return at
		}
	}
	return -1
}

// bytes is the most that a line takes in either form of a result.
func (l Line) bytes() int {
	const numberAndEnd = 10
	return len(l.Text) + numberAndEnd + strings.Count(l.Text, `"`) + strings.Count(l.Text, `\`) +
		strings.Count(l.Text, "\t")
}

// size is what a line takes of a budget: its bytes, or three for each token if that is more, as it is for hashes.
func (l Line) size() int { return max(l.bytes(), 3*l.tokens()) }

func (l Line) tokens() int { return tokensOf([]byte(l.Text)) }

// tokensOf estimates what a line costs a model. A token is a run of characters of one class, up to that class's span.
func tokensOf(text []byte) int {
	const numberAndEnd = 4
	tokens := numberAndEnd
	run := 0
	before := byte(0)
	for _, c := range text {
		class, span := classOf(c)
		continues := class == before && run < span
		startsWord := class == 'a' && run == 1 && before != '0'
		followsSpace := before == ' ' && run == 1 && class != '0'
		run++
		if !continues && !startsWord && !followsSpace {
			tokens++
			run = 1
		}
		before = class
	}
	return max(tokens, len(text)/maxBytesPerToken)
}

func classOf(c byte) (class byte, span int) {
	switch {
	case c >= 'a' && c <= 'z':
		return 'a', 8
	case isLetter(c):
		return 'A', 4
	case isDigit(c):
		return '0', 3
	case c == ' ':
		return c, 40
	case c < utf8.RuneSelf:
		return c, 12
	}
	return c, 4
}

func inWord(c rune) bool {
	return c < utf8.RuneSelf && (isLetter(byte(c)) || isDigit(byte(c)) || c == '-' || c == '_')
}

func isLetter(c byte) bool { return c|lowerCaseBit >= 'a' && c|lowerCaseBit <= 'z' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
