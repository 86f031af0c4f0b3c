package find

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

//go:embed vocabulary.txt
var vocabularyText string

// intent is what a query or an action does, whatever it does it to.
type intent uint8

const (
	unknown intent = iota
	list
	read
	create
	change
	remove
)

var intentNames = [...]string{list: "list", read: "read", create: "create", change: "change", remove: "remove"}

// A vocabulary turns text into terms: stems, with other spellings and phrases rewritten.
type vocabulary struct {
	stems    map[string]string    // of every word met while indexing
	rewrites map[string][]rewrite // by first stem
	related  map[string][]string
	intents  map[string]intent
}

type rewrite struct{ from, to []string }

func loadVocabulary() *vocabulary {
	v := &vocabulary{make(map[string]string, 4096), map[string][]rewrite{}, map[string][]string{}, map[string]intent{}}
	for line := range strings.Lines(vocabularyText) {
		at := strings.IndexAny(line, "#=~:")
		if at <= 0 {
			continue
		}
		right := v.stemAll(nil, line[at+1:], v.learn)
		if line[at] == ':' {
			for _, verb := range right {
				v.intents[verb] = intent(slices.Index(intentNames[:], line[:at]))
			}
			continue
		}
		for phrase := range strings.SplitSeq(line[:at], ",") {
			if left := v.stemAll(nil, phrase, v.learn); line[at] == '=' {
				v.rewrites[left[0]] = append(v.rewrites[left[0]], rewrite{left, right})
			} else {
				v.related[left[0]] = append(v.related[left[0]], right...)
			}
		}
	}
	return v
}

// learn is for indexing only: afterwards the vocabulary is read by many at once.
func (v *vocabulary) learn(word string) string {
	stem, known := v.stems[word]
	if !known {
		stem = stemOf(word)
		v.stems[word] = stem
	}
	return stem
}

func stemOf(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

func (v *vocabulary) stemAll(stems []string, text string, stem func(word string) string) []string {
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		stems = append(stems, stem(strings.ToLower(word)))
	}
	return stems
}

func isSeparator(r rune) bool { return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') }

// rewritten appends the stems to terms, each phrase of the vocabulary in its one spelling.
func (v *vocabulary) rewritten(terms, stems []string) []string {
	for len(stems) > 0 {
		best := rewrite{stems[:1], stems[:1]}
		for _, r := range v.rewrites[stems[0]] {
			if len(r.from) >= len(best.from) && len(r.from) <= len(stems) && slices.Equal(r.from, stems[:len(r.from)]) {
				best = r
			}
		}
		terms, stems = append(terms, best.to...), stems[len(best.from):]
	}
	return terms
}

// isFiller reports whether a stem says nothing about which action is meant.
func isFiller(stem string) bool {
	switch stem {
	case "a", "an", "the", "of", "in", "on", "to", "for", "and", "or", "is", "are", "was", "were", "be", "been", "it", "this", "that", "these", "those",
		"with", "from", "by", "at", "as", "into", "s", "t", "do", "doe", "did", "can", "could", "would", "should", "will", "pleas", "you", "we", "us", "our",
		"what", "which", "how", "when", "where", "there", "has", "have", "had", "want", "need", "so", "if", "just", "some", "ani", "about", "their", "them",
		"they", "his", "her", "up", "out", "now", "gitlab", "but", "not", "no", "than", "then", "also", "am", "i", "d", "ve", "ll", "m", "me", "veri", "still":
		return true
	}
	return false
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
		before, previous = previous, current
	}
	return previous[len(b)]
}
