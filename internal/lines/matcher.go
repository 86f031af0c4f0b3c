package lines

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// The bounds of a search.
const (
	maxSearchBytes  = 2000
	maxAlternatives = 20
)

// A Matcher finds plain text in any letter case.
type Matcher struct{ alternatives [][]byte }

// NewMatcher reads a search, in which | separates alternatives. Text with an empty one, such as "a || b",
// is taken as it stands.
func NewMatcher(search string) (*Matcher, error) {
	if len(search) > maxSearchBytes {
		return nil, fmt.Errorf("search takes at most %d bytes", maxSearchBytes)
	}
	search = strings.ReplaceAll(search, "\r\n", "\n")
	alternatives := strings.Split(search, "|")
	if len(alternatives) > 1 {
		for i := range alternatives {
			alternatives[i] = strings.TrimSpace(alternatives[i])
		}
	}
	if slices.Contains(alternatives, "") {
		return AnyOf(search), nil
	}
	if len(alternatives) > maxAlternatives {
		return nil, fmt.Errorf("search takes at most %d alternatives", maxAlternatives)
	}
	return AnyOf(alternatives...), nil
}

// AnyOf returns a matcher for texts that are taken as they stand.
func AnyOf(texts ...string) *Matcher {
	m := &Matcher{}
	for _, text := range texts {
		if text != "" {
			m.alternatives = append(m.alternatives, bytes.ToLower([]byte(text)))
		}
	}
	return m
}

// Index returns about where a match starts, or -1. The few letters whose cases differ in length shift it.
func (m *Matcher) Index(text []byte) int {
	lower := bytes.ToLower(text)
	for _, alternative := range m.alternatives {
		i := bytes.Index(lower, alternative)
		if i >= 0 {
			return min(i, len(text))
		}
	}
	return -1
}

// Count returns how often the search occurs in a text of any number of lines.
func (m *Matcher) Count(text []byte) int {
	lower := bytes.ReplaceAll(bytes.ToLower(text), []byte("\r\n"), []byte("\n"))
	count := 0
	for _, alternative := range m.alternatives {
		count += bytes.Count(lower, alternative)
	}
	return count
}
