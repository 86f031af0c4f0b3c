// Package spelling quotes what a caller typed, and finds the names that they may have meant.
package spelling

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

const (
	maxLength     = 80 // of a word that is quoted or compared
	minSharedPart = 3  // letters; shorter parts, such as id, say nothing
	minTypos      = 2  // that any word may have
	lettersByTypo = 3  // a longer word may have one in this many letters
)

// Quote shows a caller's text in a message: on one line, and not at any length.
func Quote(text string) string {
	if len(text) > maxLength {
		return fmt.Sprintf("%.*q…", maxLength, text)
	}
	return fmt.Sprintf("%q", text)
}

// Nearest returns up to limit names that are spelled like the word or share a part with it, closest first.
func Nearest(word string, names []string, limit int) []string {
	word = catalog.SnakeCase(word[:min(len(word), maxLength)])
	parts := strings.Split(word, "_")
	distances := map[string]int{}
	for _, name := range names {
		snake := catalog.SnakeCase(name)
		distance := levenshtein.ComputeDistance(word, snake)
		shared := 0
		for part := range strings.SplitSeq(snake, "_") {
			if len(part) >= minSharedPart && slices.Contains(parts, part) {
				shared += len(part)
			}
		}
		if shared > 0 || distance <= max(minTypos, len(word)/lettersByTypo) {
			distances[name] = 2*distance - shared
		}
	}
	near := slices.SortedFunc(maps.Keys(distances), func(x, y string) int {
		return cmp.Or(distances[x]-distances[y], strings.Compare(x, y))
	})
	return near[:min(len(near), limit)]
}
