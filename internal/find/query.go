package find

import (
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// A query is what the caller's words ask for.
type query struct {
	words      []word // each term once, without fillers
	fillers    []*term
	intent     class
	verb, head *term
	plural     bool            // of the head
	named      *catalog.Action // the action whose id or alias the query is
	oneWord    bool
}

func (x *index) parse(text string) query {
	words := x.wordsOf(text)
	var q query
	q.named, _ = catalog.Lookup(text)
	q.oneWord = !strings.Contains(strings.TrimSpace(text), " ")
	var verb int
	if q.intent, verb = x.intentIn(words); verb >= 0 {
		q.verb = words[verb].term
		if words[verb].weight *= verbWeight; q.verb.is(routine) {
			words[verb].weight = routineWeight
		}
	} else if q.intent == keywords && strings.HasSuffix(strings.TrimSpace(text), "?") {
		q.intent = read
	}
	head := headOf(words[verb+1:])
	if head == nil && verb > 0 { // as in an id: issue create
		head = headOf(words[:verb])
	}
	if head != nil {
		q.head, q.plural = head.term, head.plural()
		head.weight *= headWeight
	}
	if q.intent == keywords && !q.plural && len(words) > shortQuery+1 {
		q.intent = statement
	}
	// A name, a filter or a reason says little about the action, up to the end of its clause.
	emphasis := 1.0
	for _, w := range words {
		if w.starts {
			emphasis = 1
		}
		if w.is(filler | boundary) {
			q.fillers = append(q.fillers, w.term)
		} else if seen := slices.IndexFunc(q.words, func(seen word) bool { return seen.term == w.term }); seen >= 0 {
			q.words[seen].identified = q.words[seen].identified || w.identified
		} else {
			w.weight *= emphasis
			q.words = append(q.words, w)
		}
		if w.is(aside) {
			emphasis = asideWeight
		}
	}
	return q
}

// headOf finds the word that the first noun phrase is about, as "issues" in "the open issues labelled bug".
func headOf(words []word) (head *word) {
	for i, w := range words {
		if head != nil &&
			(head.plural() || w.starts || w.is(boundary|question|aside) || w.participle() || w.spelled == value) {
			break
		}
		if !w.is(filler|boundary|question) && w.postings != nil &&
			(head == nil || w.spelled != "details" && w.spelled != "info") {
			head = &words[i]
		}
	}
	return head
}

// intentIn goes by the verb that opens a clause: other verbs tend to describe the object, as in "issues that I created".
func (x *index) intentIn(words []word) (intent class, verb int) {
	opening := true
	for i, w := range words {
		opening = opening || w.starts || len(words) <= shortQuery
		rest := words[i+1:]
		switch {
		case w.starts && w.is(question):
			return read, -1
		case !opening, w.is(filler | boundary):
		case x.isVerb(w, rest) && (i == 0 || !words[i-1].is(article) || w.spelled == "new"):
			return w.class & intents, i
		case w.starts && len(words) > shortQuery && len(rest) > 0 && rest[0].is(filler) && rest[0].spelled != "s" && !w.is(thing) && !w.inflected():
			return act, i // an unknown verb, as in "convert this to a draft"
		default:
			opening = false
		}
	}
	return keywords, -1
}

// isVerb tells "open an issue" from "open issues", and "trigger pipeline" from "trigger token".
func (x *index) isVerb(w word, rest []word) bool {
	switch {
	case !w.is(intents) || w.inflected():
		return false
	case !w.is(noun):
		return true
	case len(rest) == 0 || rest[0].spelled == "s" || w.identified && w.is(thing) && (len(rest) < 2 || rest[1].is(filler|boundary)):
		return false
	case rest[0].is(filler | boundary):
		return true
	}
	// The two words are one noun if some summary has them so.
	return (!w.is(thing) || rest[0].identified) && !rest[0].plural() &&
		!slices.ContainsFunc(w.postings, func(p posting) bool {
			object := x.docs[p.doc].summary[1:]
			at := slices.Index(object, w.term)
			return at >= 0 && at+1 < len(object) && object[at+1] == rest[0].term
		})
}
