package workflow

import (
	"errors"
	"fmt"
	"strings"
)

var (
	errTextRepeats = errors.New("old_text occurs more than once")
	errTextSpacing = errors.New("old_text differs from the present text in its spaces or tabs; read it again")
	errTextMissing = errors.New("old_text is not in the present text, which may have changed; read it again")
)

// replaceText replaces the one occurrence of old, or all. On an error it returns the content as it was.
// It tries the content's usual line ends first, so that they are kept however old was typed.
func replaceText(content, old, replacement string, all bool) (string, error) {
	asTyped := func(text string) string { return text }
	lf := strings.NewReplacer("\r\n", "\n").Replace
	crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace
	spellings := []func(string) string{lf, crlf, asTyped}
	if 2*strings.Count(content, "\r\n") > strings.Count(content, "\n") {
		spellings = []func(string) string{crlf, lf, asTyped}
	}
	lineAt := func(offset int) int { return 1 + strings.Count(content[:offset], "\n") }
	for _, spell := range spellings {
		first := strings.Index(content, spell(old))
		last := strings.LastIndex(content, spell(old))
		if first != last && !all {
			return content, fmt.Errorf("%w, first on line %d and last on line %d; add the text around it",
				errTextRepeats, lineAt(first), lineAt(last))
		}
		if first >= 0 {
			return strings.ReplaceAll(content, spell(old), spell(replacement)), nil
		}
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	if strings.Contains(squeeze(content), squeeze(old)) {
		return content, errTextSpacing
	}
	return content, errTextMissing
}
