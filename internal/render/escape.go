package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// text writes a value inside a line. It escapes only what would end a cell,
// make a link or image or open HTML, so that names can be copied as they stand.
func (w *writer) text(s string, allBrackets bool) {
	copied := 0
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c > ']' && c < '|' || c >= ' ' && c < '<' || c > '<' && c < '[' {
			continue
		}
		var next byte
		if i+1 < len(s) {
			next = s[i+1]
		}
		r, width := utf8.DecodeRuneInString(s[i:])
		var escaped string
		switch {
		case c == '|',
			c == '\\' && !isLetter(next),
			c == '<' && next != ' ' && next != '=',
			c == '[' && (allBrackets || i > 0 && s[i-1] == '!'),
			c == ']' && (allBrackets || next == '(' || next == '['):
			escaped = `\` + s[i:i+1]
		case c == '\n' || c == '\r' || c == '\t':
			escaped = " "
		case isInvisible(r, s[:i]):
			escaped = fmt.Sprintf(`\u{%X}`, r)
		}
		if escaped != "" {
			w.put(s[copied:i], escaped)
			copied = i + width
		}
		i += width - 1
	}
	w.WriteString(s[copied:])
}

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

func (w *writer) link(title *node, address string) {
	w.WriteString("[")
	if title == nil || title.kind > word {
		w.WriteString("link")
	} else {
		w.text(title.text, true)
	}
	w.WriteString("](")
	copied := 0
	for i := range len(address) {
		c := address[i]
		if c <= ' ' || c >= unicode.MaxASCII || strings.IndexByte("()<>|\\`", c) >= 0 {
			fmt.Fprintf(w, "%s%%%02X", address[copied:i], c)
			copied = i + 1
		}
	}
	w.put(address[copied:], ")")
}

// passage writes a text unaltered, so that it can be written back: code in a
// fence, and prose in a quotation, with a fence inside if it has live markup.
func (w *writer) passage(n *node) {
	text := strings.TrimSuffix(n.text, "\n") + "\n"
	switch n.style {
	case catalog.Diff:
		w.put(fenceFor(text), "diff\n", text, fenceFor(text), "\n")
	case catalog.Code, catalog.Log:
		w.put(fenceFor(text), "\n", text, fenceFor(text), "\n")
	default:
		if hasLiveMarkup(text) {
			text = fenceFor(text) + "\n" + text + fenceFor(text) + "\n"
		}
		w.quote(text)
	}
}

// quote marks every line, by any of the line ends that Markdown knows.
func (w *writer) quote(text string) {
	for text != "" {
		end := strings.IndexAny(text, "\r\n") + 1
		if strings.HasPrefix(text[end-1:], "\r\n") {
			end++
		}
		w.put("> ", text[:end])
		text = text[end:]
	}
}

func fenceFor(text string) string {
	fence := "```"
	for at := strings.Index(text, fence); at >= 0; at = strings.Index(text, fence) {
		run := len(text[at:]) - len(strings.TrimLeft(text[at:], "`"))
		fence = strings.Repeat("`", run+1)
		text = text[at+run:]
	}
	return fence
}

// hasLiveMarkup reports whether Markdown could make a heading, an image, a link definition or HTML of the text.
func hasLiveMarkup(text string) bool {
	for _, markup := range [...]string{"![", "]:", "<", "# ", "#\t", "#\r", "#\n"} {
		if strings.Contains(text, markup) {
			return true
		}
	}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.Trim(line, " \t>")
		if line != "" && strings.Trim(line, "=-") == "" {
			return true
		}
	}
	return false
}

// hidesText reports whether a model would read something in the text that a person would not see.
func hidesText(text string, code bool) bool {
	if !code && strings.Contains(text, "<!--") {
		return true
	}
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c >= ' ' && c < unicode.MaxASCII || c == '\n' || c == '\t' || c == '\r' || code && c < ' ' {
			continue
		}
		r, width := utf8.DecodeRuneInString(text[i:])
		if isInvisible(r, text[:i]) && (i > 0 || r != '\ufeff') {
			return true
		}
		i += width - 1
	}
	return false
}

const (
	firstJoiningScript     = '\u0600'     // Arabic
	firstVariationSelector = '\U000E0100' // of the supplement, which can carry hidden text
	lastVariationSelector  = '\U000E01EF'
)

// isInvisible spares the joiners that emoji and some scripts are spelled with.
func isInvisible(r rune, before string) bool {
	if r == '\u200c' || r == '\u200d' {
		previous, _ := utf8.DecodeLastRuneInString(before)
		return previous < firstJoiningScript || unicode.Is(unicode.Cf, previous) || before == ""
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point) ||
		r >= firstVariationSelector && r <= lastVariationSelector
}
