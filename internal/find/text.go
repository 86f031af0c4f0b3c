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

// A class is a set of the word lists in vocabulary.txt, which says what each means.
type class uint32

const (
	list class = 1 << iota
	read
	create
	change
	remove
	act
	keywords  // as an intent: there is no verb
	statement // as an intent: a sentence without a request
	routine
	noun
	thing
	filler
	article
	boundary
	question
	aside
	rare
	counting
	ranking
	measuring
	grouping
	quantifier
	determiner
	preposition
	period
	relative
	indefinite
	making

	reading = list | read
	figures = counting | ranking | measuring | grouping
	intents = reading | create | change | remove | act
)

var classNames = [...]string{
	"list",
	"read",
	"create",
	"change",
	"remove",
	"act",
	"keywords",
	"statement",
	"routine",
	"noun",
	"thing",
	"filler",
	"article",
	"boundary",
	"question",
	"aside",
	"rare",
	"counting",
	"ranking",
	"measuring",
	"grouping",
	"quantifier",
	"determiner",
	"preposition",
	"period",
	"relative",
	"indefinite",
	"making",
}

// A term is all the words that have one stem.
type term struct {
	class    class
	postings []posting
	related  []*term
	rewrites []rewrite // those that start with it
}

func (t *term) is(c class) bool { return t != nil && t.class&c != 0 }

func (t *term) means(other *term) bool {
	return t != nil && (t == other || slices.Contains(t.related, other))
}

type rewrite struct{ from, to []*term }

// A vocabulary turns text into terms. It learns while indexing only: afterwards many read it at once.
type vocabulary struct {
	byWord, byStem map[string]*term
}

func loadVocabulary() vocabulary {
	v := vocabulary{make(map[string]*term, 2400), make(map[string]*term, 1700)}
	for line := range strings.Lines(vocabularyText) {
		at := strings.IndexAny(line, "#=~:")
		if at <= 0 {
			continue
		}
		if line[:at] == "apart" { // each is a term of its own, with its plural
			for word := range strings.FieldsSeq(line[at+1:]) {
				t := &term{}
				v.byWord[word], v.byWord[word+"s"] = t, t
			}
			continue
		}
		right := v.learnAll(nil, line[at+1:])
		if line[at] == ':' {
			for _, t := range right {
				t.class |= 1 << slices.Index(classNames[:], line[:at])
			}
			continue
		}
		for phrase := range strings.SplitSeq(line[:at], ",") {
			left := v.learnAll(nil, phrase)
			if line[at] == '=' {
				left[0].rewrites = append(left[0].rewrites, rewrite{left, right})
			} else {
				left[0].related = append(left[0].related, right...)
			}
		}
	}
	return v
}

func (v vocabulary) learn(word string) *term {
	t := v.byWord[word]
	if t == nil {
		stem := stemOf(strings.ToLower(word))
		t = v.byStem[stem]
		if t == nil {
			t = &term{}
			v.byStem[stem] = t
		}
		v.byWord[word] = t
	}
	return t
}

func (v vocabulary) learnAll(terms []*term, text string) []*term {
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		terms = append(terms, v.learn(word))
	}
	return terms
}

func stemOf(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

func isSeparator(r rune) bool { return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') }

// rewriteAt returns the longest rewrite that the terms start with; failing that, the first term as it is.
func rewriteAt(terms []*term) rewrite {
	best := rewrite{terms[:1], terms[:1]}
	for _, r := range terms[0].rewrites {
		if len(r.from) >= len(best.from) && len(r.from) <= len(terms) && slices.Equal(r.from, terms[:len(r.from)]) {
			best = r
		}
	}
	return best
}
