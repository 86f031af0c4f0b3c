// Package find ranks the catalog's actions for a query.
package find

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// Search returns the best allowed actions, best first, and whether even the best matches poorly.
func Search(query string, limit int, allowed func(*catalog.Action) bool) (hits []*catalog.Action, weak bool) {
	words := strings.Fields(strings.ToLower(query))
	scores := map[*catalog.Action]int{}
	for _, a := range catalog.All() {
		text := strings.ToLower(a.Summary + " " + a.Words)
		score := 0
		for _, word := range words {
			if strings.Contains(a.ID, word) {
				score += 3
			} else if strings.Contains(text, word) {
				score += 2
			}
		}
		if score > 0 && allowed(a) {
			if a.Is(catalog.Everyday) {
				score++
			}
			hits, scores[a] = append(hits, a), score
		}
	}
	slices.SortStableFunc(hits, func(a, b *catalog.Action) int { return cmp.Compare(scores[b], scores[a]) })
	return hits[:min(limit, len(hits))], len(hits) == 0 || scores[hits[0]] <= len(words)
}
