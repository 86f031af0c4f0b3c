package joblog

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

const (
	escape    = 0x1b
	cutMark   = " […] "
	lineWidth = 400
)

// Line is one cleaned line of a log.
type Line struct {
	Number int
	Text   string
}

// clean writes over buffer what a terminal would leave of a raw line.
func clean(buffer, raw []byte) []byte {
	text := buffer[:0]
	for part := range bytes.SplitSeq(raw, []byte{'\r'}) {
		start := len(text)
		for found := true; found; {
			var plain []byte
			plain, part, found = bytes.Cut(part, []byte{escape})
			text, part = append(text, plain...), skipSequence(part)
		}
		written := text[start:]
		if bytes.IndexByte(written, '_') >= 0 {
			written, _, _ = bytes.Cut(written, []byte("section_start:"))
			written, _, _ = bytes.Cut(written, []byte("section_end:"))
		}
		if written = bytes.TrimRightFunc(written, unicode.IsSpace); len(written) > 0 {
			start = 0 // it overwrites what stood before the carriage return
		}
		text = append(text[:start], written...)
	}
	if isKeyLine(text) {
		return append(text[:0], secret.Mask...)
	}
	return text
}

// isKeyLine knows a full line of a PEM or OpenSSH key by itself, since a range or a search can leave out the header that masking goes by.
func isKeyLine(text []byte) bool {
	notBase64 := func(c rune) bool { return c >= 0x80 || !isLetter(byte(c)) && !isDigit(byte(c)) && c != '+' && c != '/' }
	return (len(text) == 64 || len(text) == 70) && !bytes.ContainsFunc(text, notBase64) &&
		bytes.ContainsAny(text, "GHIJKLMNOPQRSTUVWXYZ")
}

// skipSequence passes over the rest of a terminal's escape sequence.
func skipSequence(text []byte) []byte {
	for i, c := range text {
		switch text[0] {
		case '[':
			if i == 0 || c < '@' {
				continue
			}
		case ']': // a title or link, up to a bell or the next escape
			if c == escape {
				return text[i:]
			} else if c != '\a' {
				continue
			}
		case '(':
			if i == 0 {
				continue
			}
		}
		return text[i+1:]
	}
	return nil
}

// newLine keeps about width bytes of a text: both ends, or what surrounds the first of the wanted words.
func newLine(number int, cleaned []byte, width int, wanted ...string) Line {
	text := string(cleaned)
	if len(text) > width {
		text = secret.MaskText(text) // first, since a secret that is cut may no longer look like one
	}
	if len(text) > width {
		head, rest := text[:width/2], text[len(text)-width/2:]
		if at := indexAny(lower(nil, []byte(text)), wanted); at > width/4 && at < len(text)-width/2 {
			rest = strings.TrimRightFunc(text[at-width/8:at+width/2], inWord) + cutMark
		}
		// Whole words only: the caller's own credential is masked later, and has no shape to go by.
		text = strings.TrimRightFunc(head, inWord) + cutMark + strings.TrimLeftFunc(rest, inWord)
	}
	return Line{number, strings.ToValidUTF8(text, "\uFFFD")}
}

// size is what a line takes of a budget: its bytes, or three for each token if that is more, as it is for hashes.
func (l Line) size() int {
	tokens, run, before := 4, 0, byte(0)
	for _, c := range []byte(l.Text) {
		kind, span := c, 4
		if isLetter(c) {
			kind, span = 'A'|c&0x20, 6
		} else if isDigit(c) {
			kind, span = '0', 3
		}
		joins := kind == before && run < span || kind == 'a' && run == 1 && before != '0' ||
			before == ' ' && run == 1 && kind != '0'
		if run++; !joins {
			tokens, run = tokens+1, 1
		}
		before = kind
	}
	return max(len(l.Text)+10, 3*tokens)
}

func inWord(c rune) bool {
	return c < 0x80 && (isLetter(byte(c)) || isDigit(byte(c)) || c == '-' || c == '_')
}
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

// lower writes text over buffer with its ASCII letters in lower case, so that offsets hold.
func lower(buffer, text []byte) []byte {
	buffer = append(buffer[:0], text...)
	for i, c := range buffer {
		if c-'A' < 26 {
			buffer[i] = c | 0x20
		}
	}
	return buffer
}

func indexAny(text []byte, wanted []string) int {
	for _, word := range wanted {
		if at := bytes.Index(text, []byte(word)); at >= 0 {
			return at
		}
	}
	return -1
}
