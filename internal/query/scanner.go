package query

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// A scanner reads an expression from left to right. After the first error it is at the end and reads nothing.
type scanner struct {
	text string
	at   int
	err  error
}

var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'", "\u00a0", " ", "−", "-")

func newScanner(text string) scanner {
	// Typographic quotes inside plain ones are part of a value.
	if !strings.ContainsAny(text, `"'`) {
		text = straightQuotes.Replace(text)
	}
	return scanner{text: unwrapped(strings.TrimRight(text, "; \t\r\n"))}
}

// unwrapped takes off the quotes that a shell would have taken off a whole comparison.
func unwrapped(text string) string {
	whole := scanner{text: text}
	inside, quoted := whole.quoted()
	if quoted && whole.err == nil && whole.atEnd() && strings.ContainsAny(inside, " =<>~") {
		return inside
	}
	return text
}

// fail records the first error, with the text from where it lies.
func (s *scanner) fail(format string, a ...any) {
	if s.err != nil {
		return
	}
	place := "at the end of " + spelling.Quote(s.text)
	if !s.atEnd() {
		column := utf8.RuneCountInString(s.text[:s.at]) + 1
		place = fmt.Sprintf("at character %d, %s", column, spelling.Quote(s.rest()))
	}
	s.err = fmt.Errorf("%s: %s", place, fmt.Sprintf(format, a...))
	s.at = len(s.text)
}

// failAt is fail for a place that has been passed.
func (s *scanner) failAt(at int, format string, a ...any) {
	if s.err == nil {
		s.at = at
		s.fail(format, a...)
	}
}

// rest skips white space and returns what is left.
func (s *scanner) rest() string {
	rest := strings.TrimLeftFunc(s.text[s.at:], unicode.IsSpace)
	s.at = len(s.text) - len(rest)
	return rest
}

func (s *scanner) atEnd() bool { return s.rest() == "" }

// position returns where the next token starts.
func (s *scanner) position() int { return len(s.text) - len(s.rest()) }

// since returns the text that was read from a position on.
func (s *scanner) since(start int) string { return strings.TrimSpace(s.text[start:s.at]) }

// sees reports whether one of the signs or words comes next, in any letter case, and returns its length.
func (s *scanner) sees(tokens ...string) (length int, ok bool) {
	rest := s.rest()
	for _, token := range tokens {
		if len(rest) < len(token) || !strings.EqualFold(rest[:len(token)], token) {
			continue
		}
		after, _ := utf8.DecodeRuneInString(rest[len(token):])
		wordGoesOn := isNameRune(after) || after == '.' || after == '-' || after == '/' || after == ':'
		if !isNameRune(rune(token[len(token)-1])) || !wordGoesOn {
			return len(token), true
		}
	}
	return 0, false
}

// take reads one of the signs or words if it comes next.
func (s *scanner) take(tokens ...string) bool {
	length, ok := s.sees(tokens...)
	s.at += length
	return ok
}

func (s *scanner) expect(token string) {
	if !s.take(token) {
		s.fail("expected %s", token)
	}
}

// takeWhile reads the characters that pass the test.
func (s *scanner) takeWhile(test func(rune) bool) string {
	rest := s.rest()
	length := len(rest) - len(strings.TrimLeftFunc(rest, test))
	s.at += length
	return rest[:length]
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isPathRune(r rune) bool { return isNameRune(r) || r == '.' }

// dottedName reads a path, in which labels[0] is labels.0, and labels[] or labels[*] is just labels.
func (s *scanner) dottedName() string {
	var name strings.Builder
	name.WriteString(s.takeWhile(isPathRune))
	for strings.HasPrefix(s.text[s.at:], "[") {
		s.take("[*", "[")
		index := s.takeWhile(unicode.IsDigit)
		if index != "" {
			name.WriteString("." + index)
		}
		s.expect("]")
		if strings.HasPrefix(s.text[s.at:], ".") {
			name.WriteString(s.takeWhile(isPathRune))
		}
	}
	return name.String()
}

// quoted reads a text in quotes, in which a quote is escaped by a backslash or by doubling it.
func (s *scanner) quoted() (text string, ok bool) {
	rest := s.rest()
	if rest == "" || !strings.ContainsRune("\"'`", rune(rest[0])) {
		return "", false
	}
	quote := rest[0]
	var content strings.Builder
	for i := 1; i < len(rest); i++ {
		c := rest[i]
		escapes := c == '\\' || c == quote
		switch {
		case escapes && i+1 < len(rest) && (rest[i+1] == quote || rest[i+1] == c):
			i++
			c = rest[i]
		case c == quote:
			s.at += i + 1
			return content.String(), true
		}
		content.WriteByte(c)
	}
	s.fail("the quote is not closed")
	return "", true
}

// bare reads a value without quotes: words up to the next and, or, comma or bracket.
func (s *scanner) bare() string {
	start := s.position()
	for {
		if _, ends := s.sees("and", "or", "order by", "group by", "limit"); ends && s.at > start {
			break
		}
		if s.take("now()") {
			continue
		}
		if s.takeWhile(isBareRune) == "" {
			break
		}
	}
	return s.since(start)
}

func isBareRune(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune(`()[],=<>!~&|`, r) }
