package find

import (
	"slices"
	"strings"
)

// This file tells the setting of a task from the task: when and where it happens, and how its answer is summed up.

// A role is what a word is for in its sentence, if not to say which action is wanted.
type role uint8

const (
	topic   role = iota
	moment       // "last week"
	place        // "in the shop repo"
	name         // "shop" in that
	spread       // "in all our projects"
	summing      // "most", "median"
	key          // "author" in "per author"
)

// roleWeights has what a word counts in each role.
var roleWeights = [...]float64{
	topic:   1,
	moment:  momentWeight,
	place:   placeWeight,
	name:    nameWeight,
	spread:  spreadWeight,
	summing: summingWeight,
	key:     keyWeight,
}

// markSetting gives each word its role.
func (x *index) markSetting(words []word) {
	for i := range words {
		switch w := &words[i]; {
		case x.groupsBy(words, i):
			w.term = x.per
			w.role = summing
		case w.is(period):
			markMoment(words, i)
		case w.term == x.project || w.term == x.group:
			x.markPlace(words, i)
		case w.is(ranking|measuring|grouping) && !w.is(filler|boundary):
			w.role = summing
		}
	}
}

// groupsBy reports whether the word stands for "per", as in "group by" and "for each label".
func (x *index) groupsBy(words []word, at int) bool {
	if at+1 == len(words) {
		return false
	}
	next := words[at+1]
	if at == 0 {
		return words[at].term == x.group && next.spelled == "by"
	}
	ofSomething := next.term != x.project && !next.is(filler|boundary)
	return words[at].spelled == "each" && words[at-1].spelled == "for" && ofSomething
}

// markMoment marks a period with the words that lead up to it. "Every night" is a schedule, not a moment.
func markMoment(words []word, at int) {
	start := at
	for start > 0 && (words[start-1].is(relative) || words[start-1].spelled == value) {
		start--
	}
	if start > 0 && words[start-1].is(quantifier) {
		return
	}
	for i := start; i <= at; i++ {
		words[i].role = moment
	}
}

// markPlace looks at the phrase that ends in "project" or "group". It may hold a name, and be where the task happens.
func (x *index) markPlace(words []word, at int) {
	noun := &words[at]
	if at+1 < len(words) && !noun.plural() {
		next := words[at+1]
		if !next.starts && !next.is(filler|boundary) && (next.is(thing) || x.isCompound(noun.term, next.term)) {
			return // as in "the project access token"
		}
	}
	lead, start := phraseBefore(words, at)
	if lead < start && words[lead].is(preposition) { // across
		lead++
	}
	located := lead > 0 && words[lead-1].is(preposition) && x.hasTopic(words[:lead-1])
	quantified := slices.ContainsFunc(words[lead:start], func(w word) bool { return w.is(quantifier) })
	many := noun.term == x.project && (quantified || noun.plural())
	if located && (many || lead > 1 && words[lead-2].role == spread) {
		for i := lead - 1; i <= at; i++ {
			words[i].role = spread
		}
		return
	}
	if located && noun.term == x.project {
		noun.role = place
	}
	definite := lead < start && words[start-1].is(article) && !words[start-1].is(indefinite)
	if !definite || noun.plural() || start == at || x.isCompound(words[at-1].term, noun.term) {
		return
	}
	for i := start; i < at; i++ {
		if located || !words[i].participle() || strings.HasSuffix(words[i].spelled, "ing") {
			words[i].role = name
		}
	}
}

// phraseBefore finds where the noun's phrase begins, and where its articles and quantifiers end.
func phraseBefore(words []word, noun int) (lead, start int) {
	const longestName = 3
	start = noun
	for start > 0 && noun-start < longestName && !words[start-1].is(filler|boundary|quantifier|determiner) {
		start--
	}
	for lead = start; lead > 0; lead-- {
		w := words[lead-1]
		partitive := w.spelled == "of" && lead > 1 && words[lead-2].is(quantifier) // "all of our"
		if !w.is(article|quantifier|determiner) && w.spelled != value && !partitive {
			break
		}
	}
	return lead, start
}

// hasTopic reports whether the words are about something other than projects and groups.
func (x *index) hasTopic(words []word) bool {
	return slices.ContainsFunc(words, func(w word) bool {
		return !w.is(filler|boundary|routine|question|quantifier) && w.term != x.group
	})
}

// markAbsent marks what the items lack, as in "issues without a milestone". It is a filter, not their home.
func markAbsent(words []word) {
	itemsNamed := false
	lacking := false
	for i, w := range words {
		switch {
		case w.spelled == "no" || w.spelled == "without":
			lacking = itemsNamed
		case w.is(filler):
		case lacking:
			words[i].role = key
			lacking = false
		default:
			itemsNamed = itemsNamed || w.is(thing) && w.plural()
		}
	}
}

// markKeys marks what a figure is grouped or ranked by: the word after "per",
// or after "most" once the items are named.
func markKeys(words []word) (keys []*term) {
	itemsNamed := false
	for i := range words {
		w := &words[i]
		if w.role == spread || w.role == place || w.is(filler|boundary|question) || i == 0 {
			itemsNamed = itemsNamed || i == 0 && w.is(thing)
			continue
		}
		before := words[i-1]
		groups := before.is(grouping) || before.spelled == "by" || before.spelled == "each"
		if groups && !w.is(quantifier) {
			keys = append(keys, w.term)
		}
		if groups && !w.is(quantifier) && itemsNamed || before.is(ranking) && itemsNamed && w.is(thing) {
			w.role = key
		}
		itemsNamed = itemsNamed || w.is(thing) && w.role == topic
	}
	return keys
}

// readDelivery reads a change that ends in a new merge request, as in "bump it and open a PR", as a change to files.
// The merge request only carries it.
func (x *index) readDelivery(words []word) {
	at := slices.IndexFunc(words, func(w word) bool { return w.term == x.mr })
	start := at
	for start > 0 && words[start-1].is(indefinite|create) {
		start--
	}
	if start == at || start == 0 || !slices.Contains([]string{"and", "then", "with", "via"}, words[start-1].spelled) {
		return
	}
	for i := start; i <= at; i++ {
		words[i].term = x.file
		words[i].spelled = "file"
	}
}
