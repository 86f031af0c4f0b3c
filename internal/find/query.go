package find

import (
	"math/bits"
	"slices"
	"strings"
)

const maxWord = 24

// A query is what the caller's words ask for.
type query struct {
	terms  []string
	intent intent
	verb   string // the term that told the intent
	plural bool
}

type spelling struct {
	word, stem string
	letters    uint32
}

func (x *index) parse(text string) query {
	var q query
	stems := x.stemAll(nil, withoutValues(text), x.correct)
	if len(stems) == 0 {
		return q
	}
	terms := x.rewritten(nil, stems)
	q.intent, q.verb = x.intentIn(terms, strings.HasSuffix(strings.TrimSpace(text), "?"))
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
		stem := x.stems[word]
		q.plural = q.plural || stem != word && strings.HasSuffix(word, "s") && !isFiller(stem) && stem != "" || word == "mrs" || word == "prs"
	}
	for _, term := range terms {
		if !isFiller(term) && !slices.Contains(q.terms, term) {
			q.terms = append(q.terms, term)
		}
	}
	return q
}

// withoutValues drops what the action would be called with, keeping only what kind of thing a reference names.
func withoutValues(text string) string {
	words := strings.Fields(text)
	quote := byte(0)
	for i, word := range words {
		bare := strings.TrimRight(word, ".,;:?!)")
		if quote == 0 && i > 0 && strings.IndexByte("\"'`", word[0]) >= 0 {
			quote = word[0]
		}
		sign := strings.LastIndexAny(bare, "#!")
		switch {
		case quote != 0:
			words[i] = ""
			if len(bare) > 1 && bare[len(bare)-1] == quote {
				quote = 0
			}
		case sign >= 0 && isNumber(bare[sign+1:]):
			words[i] = map[byte]string{'#': "", '!': "mr"}[bare[sign]]
		case isNumber(strings.TrimPrefix(bare, "v")), strings.HasPrefix(word, "@"), strings.Contains(bare, "="),
			strings.Contains(bare, "/") && !strings.EqualFold(bare, "ci/cd"), strings.Contains(bare, "_") && bare == strings.ToUpper(bare):
			words[i] = ""
		}
	}
	return strings.Join(words, " ")
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789.") == "" }

// intentIn goes by how the query starts: later verbs tend to describe the object, as in "issues that I created".
func (x *index) intentIn(terms []string, question bool) (intent, string) {
	for i, term := range terms {
		asks := slices.Contains([]string{"what", "which", "who", "whi", "when", "where", "is", "are", "doe", "did", "has", "have", "was", "ani"}, term)
		switch told := x.intents[term]; {
		case asks && i == 0:
			return read, ""
		case told != unknown && !x.isNounHere(terms, i):
			return told, term
		case !isFiller(term) && term != "like" && term != "help" && term != "go" && term != "ahead":
			if last := terms[len(terms)-1]; isRoutine(last) && x.intents[last] != unknown {
				return x.intents[last], last // as in an id: issue create
			}
			if question {
				return read, ""
			}
			return unknown, ""
		}
	}
	return unknown, ""
}

// isNounHere tells "open issues" from "open an issue", and "file history" from "file a bug".
func (x *index) isNounHere(terms []string, i int) bool {
	if !slices.Contains([]string{"open", "file", "issu", "log", "draft", "schedul", "record", "close"}, terms[i]) {
		return false
	}
	return i+1 == len(terms) || !isFiller(terms[i+1]) && terms[i+1] != "new" && terms[i] != "close"
}

// correct returns a word's stem, or that of the known word that it misspells or abbreviates.
func (x *index) correct(word string) string {
	if stem, known := x.stems[word]; known {
		return stem
	}
	stem := stemOf(word[:min(len(word), maxWord)])
	if x.postings[stem] != nil || x.related[stem] != nil || x.intents[stem] != unknown || isFiller(stem) || len(word) < 4 || len(word) > maxWord {
		return stem
	}
	allowed, letters := 1+len(word)/8, lettersOf(word)
	fewest, commonest := allowed+1, 0
	for _, s := range x.words {
		edits := allowed + 1
		switch longer := len(s.word) - len(word); {
		case s.word[0] != word[0]:
		case longer > allowed && strings.HasPrefix(s.word, word):
			edits = allowed
		case longer >= -allowed && longer <= allowed && len(s.word) <= maxWord && bits.OnesCount32(letters^s.letters) <= 2*allowed:
			// A short word with one letter changed is more often another word than a slip.
			if len(word) > 5 || longer != 0 || letters == s.letters {
				edits = typos(word, s.word)
			}
		}
		uses := 1
		if p := x.postings[s.stem]; edits <= allowed && p != nil {
			uses += p.strong
		}
		if edits < fewest || edits == fewest && edits <= allowed && uses > commonest {
			stem, fewest, commonest = s.stem, edits, uses
		}
	}
	return stem
}

func lettersOf(word string) (set uint32) {
	for i := range len(word) {
		set |= 1 << (word[i] & 31)
	}
	return set
}
