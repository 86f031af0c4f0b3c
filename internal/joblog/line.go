package joblog

import (
	"bytes"
	"strings"
	"unicode/utf8"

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

// newLine keeps about width bytes of a text: both ends, or what surrounds the first of the wanted words.
func newLine(number int, cleaned []byte, width int, wanted ...[]byte) Line {
	text := string(cleaned)
	if len(text) > width {
		text = secret.MaskText(text) // first, since a secret that is cut may no longer look like one
	}
	if len(text) > width {
		head := text[:width/2]
		rest := text[len(text)-width/2:]
		match := offsetOfAny(text, wanted)
		if match > width/4 && match < len(text)-width/2 {
			rest = strings.TrimRightFunc(text[match-width/8:match+width/2], inWord) + cutMark
		}
		// Whole words only: the caller's own credential is masked later, and has no shape to go by.
		text = strings.TrimRightFunc(head, inWord) + cutMark + strings.TrimLeftFunc(rest, inWord)
	}
	return Line{Number: number, Text: strings.ToValidUTF8(text, replacement)}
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
		if at := bytes.Index(text, word); at >= 0 {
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

// tokens estimates what a line costs a model. A token is a run of characters of one class, up to that class's span.
func (l Line) tokens() int {
	const numberAndEnd = 4
	tokens := numberAndEnd
	run, before := 0, byte(0)
	for _, c := range []byte(l.Text) {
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
	return max(tokens, len(l.Text)/maxBytesPerToken)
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
