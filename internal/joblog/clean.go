package joblog

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

const (
	escape       = 0x1b
	lowerCaseBit = 0x20
)

// clean writes over buffer what a terminal would leave of a raw line, less the credentials.
func (l Log) clean(buffer, raw []byte) []byte {
	text := buffer[:0]
	for part := range bytes.SplitSeq(raw, []byte{'\r'}) {
		start := len(text)
		text = appendPlain(text, part)
		written := visible(text[start:])
		if len(written) > 0 {
			start = 0 // it overwrites what stood before the carriage return
		}
		text = append(text[:start], written...)
	}
	if isKeyLine(text) {
		return append(text[:0], secret.Mask...)
	}
	return l.Masker.Bytes(text)
}

// appendPlain appends part without its escape sequences.
func appendPlain(text, part []byte) []byte {
	for {
		plain, rest, found := bytes.Cut(part, []byte{escape})
		text = append(text, plain...)
		if !found {
			return text
		}
		part = skipSequence(rest)
	}
}

// visible drops, in place, the runner's section markers, trailing space and NUL bytes. Those pad a line, or
// stand between the letters that a Windows program writes in UTF-16.
func visible(text []byte) []byte {
	if bytes.IndexByte(text, 0) >= 0 {
		text = slices.DeleteFunc(text, func(c byte) bool { return c == 0 })
	}
	if bytes.IndexByte(text, '_') >= 0 {
		text, _, _ = bytes.Cut(text, []byte("section_start:"))
		text, _, _ = bytes.Cut(text, []byte("section_end:"))
	}
	return bytes.TrimRightFunc(text, unicode.IsSpace)
}

// isKeyLine knows a full line of a PEM or OpenSSH key by itself, since a range or a search can leave out the header
// that masking goes by.
func isKeyLine(text []byte) bool {
	const pemWidth, opensshWidth = 64, 70
	if len(text) != pemWidth && len(text) != opensshWidth {
		return false
	}
	notBase64 := func(c byte) bool { return !isLetter(c) && !isDigit(c) && c != '+' && c != '/' }
	return !slices.ContainsFunc(text, notBase64) && bytes.ContainsAny(text, "GHIJKLMNOPQRSTUVWXYZ")
}

// skipSequence passes over the rest of a terminal's escape sequence.
func skipSequence(text []byte) []byte {
	if len(text) == 0 {
		return nil
	}
	switch text[0] {
	case '[': // parameters, up to a final letter
		end := slices.IndexFunc(text[1:], func(c byte) bool { return c >= '@' })
		if end < 0 {
			return nil
		}
		return text[end+2:]
	case ']': // a title or link, up to a bell or the next escape
		end := bytes.IndexAny(text, "\a\x1b")
		if end < 0 {
			return nil
		}
		return bytes.TrimPrefix(text[end:], []byte{'\a'})
	case '(': // a character set
		return text[min(2, len(text)):]
	}
	return text[1:]
}

// lowerASCII writes text over buffer with its ASCII letters in lower case, so that offsets hold.
func lowerASCII(buffer, text []byte) []byte {
	buffer = append(buffer[:0], text...)
	for i, c := range buffer {
		if c >= 'A' && c <= 'Z' {
			buffer[i] = c | lowerCaseBit
		}
	}
	return buffer
}

// fold writes text over buffer with the letters of every script in one case.
func fold(buffer, text []byte) []byte {
	if !slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf }) {
		return lowerASCII(buffer, text)
	}
	buffer = buffer[:0]
	for _, c := range string(text) {
		buffer = utf8.AppendRune(buffer, unicode.ToLower(unicode.ToUpper(c))) // by way of Σ, ς and σ are one
	}
	return buffer
}
