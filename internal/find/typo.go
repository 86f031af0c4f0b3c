package find

import (
	"cmp"
	"strings"
)

const maxWord = 24

// lookUp returns a word's term, or guesses at the known word that it misspells or, in a terse query, abbreviates.
func (v vocabulary) lookUp(word string, terse bool) (t *term) {
	if len(word) > maxWord {
		return &term{}
	}
	t = cmp.Or(v.byWord[word], v.byStem[stemOf(word)])
	if t != nil || len(word) < 4 || len(word) == 4 && !terse {
		return cmp.Or(t, &term{})
	}
	allowed := 1 + len(word)/8
	t = &term{}
	fewest := allowed + 1
	nearest := ""
	for known, other := range v.byWord {
		edits := allowed + 1
		switch longer := len(known) - len(word); {
		case known[0] != word[0] || len(known) > maxWord || longer < -allowed:
		case longer > allowed:
			if terse && (strings.HasPrefix(known, word) || consonants(known) == consonants(word)) {
				edits = allowed
			}
		// A short word with one letter changed is more often another word than a slip.
		case len(word) > 5 || longer != 0 || strings.Trim(word, known) == "":
			edits = typos(word, known)
		}
		if edits <= allowed &&
			cmp.Or(edits-fewest, len(t.postings)-len(other.postings), strings.Compare(known, nearest)) < 0 {
			t = other
			fewest = edits
			nearest = known
		}
	}
	return t
}

// consonants is what remains of a word that is abbreviated as subgrps or brnch are.
func consonants(word string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("aeiou", r) {
			return -1
		}
		return r
	}, word)
}

// typos counts the edits between two words, a swap of neighbours being one.
func typos(a, b string) int {
	var before, previous, current [maxWord + 1]int
	for j := range len(b) + 1 {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		current[0] = i
		for j := 1; j <= len(b); j++ {
			replaced := previous[j-1]
			if a[i-1] != b[j-1] {
				replaced++
			}
			current[j] = min(replaced, previous[j]+1, current[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				current[j] = min(current[j], before[j-2]+1)
			}
		}
		before = previous
		previous = current
	}
	return previous[len(b)]
}
