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

// Quote shows a caller's text in a message: on one line, and not at any length.
func Quote(text string) string {
	const most = 80
	if len(text) > most {
		return fmt.Sprintf("%.*q…", most, text)
	}
	return fmt.Sprintf("%q", text)
}

// Nearest returns up to limit names that are spelled like the word or share a part with it, closest first.
func Nearest(word string, names []string, limit int) []string {
	word = catalog.SnakeCase(word[:min(len(word), 80)])
	parts := strings.Split(word, "_")
	distances := map[string]int{}
	for _, name := range names {
		snake := catalog.SnakeCase(name)
		distance, shared := levenshtein.ComputeDistance(word, snake), 0
		for part := range strings.SplitSeq(snake, "_") {
			if len(part) > 2 && slices.Contains(parts, part) {
				shared += len(part)
			}
		}
		if shared > 0 || distance <= max(2, len(word)/3) {
			distances[name] = 2*distance - shared
		}
	}
	near := slices.SortedFunc(
		maps.Keys(distances),
		func(x, y string) int { return cmp.Or(distances[x]-distances[y], strings.Compare(x, y)) },
	)
	return near[:min(len(near), limit)]
}
