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
	spellings := []func(string) string{withLF, withCRLF, asTyped}
	if prefersCRLF(content) {
		spellings = []func(string) string{withCRLF, withLF, asTyped}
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

// lineEndsOf returns the function that gives a text the line ends that most of the content has.
func lineEndsOf(content string) func(string) string {
	if prefersCRLF(content) {
		return withCRLF
	}
	return withLF
}

func prefersCRLF(content string) bool {
	return 2*strings.Count(content, "\r\n") > strings.Count(content, "\n")
}

func withLF(text string) string   { return strings.ReplaceAll(text, "\r\n", "\n") }
func withCRLF(text string) string { return strings.ReplaceAll(withLF(text), "\n", "\r\n") }
