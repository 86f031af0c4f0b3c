package find

import (
	"cmp"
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
	plural     bool // of the head
	fresh      bool // the head is yet to be made, as in "open an issue"
	dated      bool
	named      *catalog.Action // the action whose id or alias the query is
	oneWord    bool

	cues           class   // the classes of its words
	asks           bool    // it wants to know something, so a write cannot be the answer
	tallies        bool    // it wants a figure about a list, or its top
	keys           []*term // what the figure is grouped by
	acrossProjects bool
	numerous       *term // what a number counts, as in "12 threads"
	bare           bool  // it only names a way to ask, as "per author" or "bulk" do
}

func (x *index) parse(text string) query {
	text = strings.TrimSpace(text)
	q := query{oneWord: !strings.Contains(text, " ")}
	q.named, _ = catalog.Lookup(text)
	words := x.wordsOf(text)
	x.markSetting(words)
	q.bare = q.named == nil && x.isBare(words)
	if q.bare {
		words = append(x.wordsOf(subjectFor(words)), words...)
	}
	for _, w := range words {
		q.cues |= w.class
		q.dated = q.dated || w.role == moment
		q.acrossProjects = q.acrossProjects || w.role == spread
	}

	q.numerous = numerousIn(words)

	verb := x.readIntent(&q, words, strings.HasSuffix(text, "?"))
	if q.tallies {
		q.keys = markKeys(words)
	}
	if q.intent&change != 0 {
		x.readDelivery(words[verb+1:])
	}
	markAbsent(words)
	head := headOf(words[verb+1:])
	if head == nil && verb > 0 { // as in an id: issue create
		head = headOf(words[:verb])
	}
	if q.tallies && (head == nil || !head.is(thing)) { // as in "total weight of the issues"
		head = cmp.Or(firstPluralThing(words), head)
	}
	if head != nil {
		q.head = head.term
		lead := leadOf(words, head)
		sought := q.tallies || lead.spelled == "which" && head.is(thing)
		q.plural = head.plural() || sought && !head.identified
		q.fresh = q.intent&create != 0 && (lead.is(indefinite) || q.verb.is(making))
		head.weight *= headWeight
	}
	if q.fresh { // "open an issue" is no read
		q.intent &^= reading
	}
	if q.intent == keywords && q.plural && head.is(thing) &&
		slices.ContainsFunc(words, word.participle) { // "closed issues"
		q.intent = list
	}
	if q.intent == keywords && !q.plural && len(words) > shortQuery+1 {
		q.intent = statement
	}
	q.keep(words)
	x.implyActivity(&q, words)
	return q
}

// isBare reports whether the words ask for a figure or for many targets, but not of what.
func (x *index) isBare(words []word) bool {
	const cues = figures | quantifier
	keyFollows := false
	for _, w := range words {
		if !keyFollows && !w.is(cues|filler|boundary|question) && (w.term != x.project || len(words) == 1) {
			return false
		}
		keyFollows = w.is(grouping) || w.spelled == "by"
	}
	return slices.ContainsFunc(words, func(w word) bool { return w.is(cues) })
}

// subjectFor gives a bare query something everyday to be about, so that it finds an action to show the way on.
func subjectFor(words []word) string {
	if slices.ContainsFunc(words, func(w word) bool { return w.is(thing) && w.is(routine) }) {
		return "" // it has projects
	}
	if slices.ContainsFunc(words, func(w word) bool { return w.is(figures) }) {
		return "issues"
	}
	return "update merge requests"
}

// readIntent sets what the query wants done, and returns the place of its verb, or -1.
func (x *index) readIntent(q *query, words []word, questionMark bool) (verb int) {
	q.intent, verb = x.intentIn(words)
	if verb >= 0 {
		q.verb = words[verb].term
		words[verb].weight *= verbWeight
		if q.verb.is(routine) {
			words[verb].weight = routineWeight
		}
	}
	if questionMark && (q.intent == keywords || q.intent&reading != 0) {
		q.intent = cmp.Or(q.intent&reading, read)
	}
	q.tallies = q.cues&figures != 0 && (q.intent == keywords || q.intent&reading != 0)
	if q.tallies {
		q.intent = list
	}
	// "Have CI run at night" opens as a question does.
	orders := !questionMark && len(words) > 0 && words[0].spelled == "have"
	q.asks = q.intent&^reading == 0 && q.named == nil && !orders
	return verb
}

// implyActivity reads a question about a time, and about no kind of thing, as one about what happened then.
func (x *index) implyActivity(q *query, words []word) {
	specific := slices.ContainsFunc(words, func(w word) bool {
		return w.term == x.activity || w.is(thing) && w.term != x.project && w.term != x.user
	})
	if q.asks && q.dated && !specific && !q.tallies {
		q.words = append(q.words, word{term: x.activity, weight: 1})
	}
}

// keep takes each term once, with its final weight.
func (q *query) keep(words []word) {
	emphasis := 1.0
	secondTask := false    // as in "create a project and add its members"
	quotesContent := false // as in "open an issue asking for a wiki"
	for i, w := range words {
		if q.fresh && i > 0 && words[i-1].spelled == "and" && w.is(intents) && !w.inflected() {
			secondTask = true
		}
		quotesContent = quotesContent || q.fresh && w.is(aside) && w.participle()
		switch {
		case quotesContent:
			emphasis = contentWeight
		case secondTask:
			emphasis = asideWeight
		case w.starts:
			emphasis = 1
		}
		w.weight *= emphasis * roleWeights[w.role]
		seen := slices.IndexFunc(q.words, func(seen word) bool { return seen.term == w.term })
		switch {
		case w.is(filler | boundary):
			q.fillers = append(q.fillers, w.term)
		case seen >= 0:
			q.words[seen].identified = q.words[seen].identified || w.identified
			q.words[seen].role = min(q.words[seen].role, w.role)
			q.words[seen].weight = max(q.words[seen].weight, w.weight)
		default:
			q.words = append(q.words, w)
		}
		// A name, a filter or a reason says little about the action, up to the end of its clause.
		if w.is(aside) {
			emphasis = asideWeight
		}
	}
}

// headOf finds the word that the first noun phrase is about, as "issues" in "the open issues labelled bug".
func headOf(words []word) (head *word) {
	for i, w := range words {
		if head != nil &&
			(head.plural() || w.starts || w.is(boundary|question|aside) || w.participle() || w.spelled == value) {
			break
		}
		if head != nil && head.is(thing) && !head.is(routine) && listsFields(words[i:]) {
			break
		}
		if canBeHead(w) && (head == nil || w.spelled != "details" && w.spelled != "info") {
			head = &words[i]
		}
	}
	return head
}

func canBeHead(w word) bool {
	adverb := strings.HasSuffix(w.spelled, "ly") && !w.is(intents)
	return w.role == topic && !w.is(filler|boundary|question|counting|quantifier) && w.postings != nil && !adverb
}

// listsFields reports whether the words open with more nouns than one phrase holds,
// as they do after "create issue" in "create issue title labels due date".
func listsFields(words []word) bool {
	const longestPhrase = 3
	return len(words) > longestPhrase && !slices.ContainsFunc(words[:longestPhrase+1], func(w word) bool {
		return w.is(filler | boundary)
	})
}

// numerousIn returns the first plural thing that follows a number, if there is one.
func numerousIn(words []word) *term {
	const longestPhrase = 3
	for i, w := range words {
		if w.spelled != value {
			continue
		}
		counted := firstPluralThing(words[i+1 : min(i+1+longestPhrase, len(words))])
		if counted != nil {
			return counted.term
		}
	}
	return nil
}

func firstPluralThing(words []word) *word {
	for i, w := range words {
		if w.is(thing) && w.plural() && (w.role == topic || w.role == key) {
			return &words[i]
		}
	}
	return nil
}

// leadOf returns the article or question word that opens the noun phrase of the head, if there is one.
func leadOf(words []word, head *word) (lead word) {
	for i := range words {
		if &words[i] == head {
			break
		}
		if words[i].is(filler|boundary) && words[i].spelled != value {
			lead = words[i]
		}
	}
	return lead
}

// intentIn goes by the verb that opens a clause.
// Other verbs tend to describe the object, as in "issues that I created".
func (x *index) intentIn(words []word) (intent class, verb int) {
	opening := true
	for i, w := range words {
		opening = opening || w.starts || len(words) <= shortQuery
		rest := words[i+1:]
		switch {
		case w.starts && w.is(question), w.starts && w.is(preposition) && len(rest) > 0 && rest[0].is(question):
			return read, -1
		case w.role == summing:
			return keywords, -1
		case !opening, w.is(filler | boundary):
		case x.isVerb(w, rest) && (i == 0 || !words[i-1].is(article) || w.spelled == "new"):
			return w.class & intents, i
		case w.starts && w.is(counting):
			return keywords, -1
		case len(words) > shortQuery && isUnknownVerb(w, rest):
			return act, i
		default:
			opening = false
		}
	}
	return keywords, -1
}

// isUnknownVerb goes by a word's place alone, as in "convert this to a draft".
func isUnknownVerb(w word, rest []word) bool {
	hasObject := len(rest) > 0 && rest[0].is(filler) && rest[0].spelled != "s"
	return w.starts && hasObject && !w.is(thing) && !w.inflected()
}

// isVerb tells "open an issue" from "open issues", and "trigger pipeline" from "trigger token".
func (x *index) isVerb(w word, rest []word) bool {
	switch {
	case !w.is(intents) || w.inflected():
		return false
	case !w.is(noun):
		return true
	case len(rest) == 0 || rest[0].spelled == "s":
		return false
	case w.identified && w.is(thing) && (len(rest) < 2 || rest[1].is(filler|boundary)):
		return false
	case rest[0].is(filler | boundary):
		return true
	}
	return (!w.is(thing) || rest[0].identified) && !rest[0].plural() &&
		!x.isCompound(w.term, rest[0].term)
}

// isCompound reports whether two words are one noun, which they are if some summary has them so.
func (x *index) isCompound(first, second *term) bool {
	return slices.ContainsFunc(first.postings, func(p posting) bool {
		object := x.docs[p.doc].summary[1:]
		at := slices.Index(object, first)
		return at >= 0 && at+1 < len(object) && object[at+1] == second
	})
}
