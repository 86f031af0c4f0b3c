package find

import (
	"cmp"
	"slices"
	"strings"
)

// fit looks closely at one candidate: it prefers an action that is about nothing
// but what was asked, and says it as the query does.
func (q *query) fit(d *doc) float64 {
	score := q.structure(d) - q.excess(d)
	if slices.ContainsFunc(d.phrases, q.says) {
		score += wholePhrase
	}
	return score
}

// structure compares the query's verb, object and identified things with the action's.
func (q *query) structure(d *doc) (score float64) {
	first := cmp.Or(q.verb, q.words[0].term)
	if d.intent&reading == 0 && !first.is(routine) {
		score += when(first.means(d.summary[0]), sameVerb)
	}
	for _, w := range q.words {
		score += when(w.identified && slices.ContainsFunc(d.given, w.means), takesIt)
	}
	if q.head.means(d.object) || q.head == d.summary[0] {
		score += sameObject + when(q.head.is(routine), sameProject)
	}
	if q.plural && q.head.means(d.items) {
		score += listsThem + when(q.tallies, talliesThem)
	}
	score += when(q.fresh && d.intent&create != 0 && q.head == d.object, makesIt)
	score += when(d.basic && q.isAbout(d.domain[0]), basicAction)
	score += when(q.asks && !q.plural && !q.dated && q.namesFieldOf(d), showsIt)
	score += when(q.cues&counting != 0 && d.summary[0].is(counting), countsThem)
	return score + when(q.acrossProjects && d.anyProject, spansProjects)
}

// excess is the cost of what the action is about and the query is not.
func (q *query) excess(d *doc) (cost float64) {
	for _, t := range d.domain {
		if q.lacks(t) && !t.is(routine) && !slices.Contains(d.name, t) {
			cost += otherDomain + when(t.is(thing|rare), otherThing)
		}
	}
	for _, t := range d.name {
		cost += when(q.lacks(t) && (!t.is(routine) || !t.is(intents)), otherWord+when(t.is(thing|rare), otherThing))
	}
	for _, t := range d.given {
		cost += when(q.lacks(t) || q.hasAsKey(t), ungiven+when(q.tallies || q.asks && q.dated, ungivenForMany))
	}
	if q.head.is(thing) && d.takes(q.head) {
		cost += when(q.asks && q.plural, takesOne) + when(q.fresh, takesOld)
	}
	if q.plural && q.head.is(thing) && d.items != nil && !q.head.means(d.items) {
		cost += when(q.asks || q.bare, listsOthers+when(q.head.is(routine), sameProject))
	}
	return cost + when(d.object != nil && q.lacks(d.object), otherObject)
}

// isAbout reports whether the thing is the query's head, or one that it identifies.
func (q *query) isAbout(t *term) bool {
	return q.head == t || slices.ContainsFunc(q.words, func(w word) bool { return w.term == t && w.identified })
}

// namesFieldOf reports whether the query has a field of the one thing that the action gets,
// as in "the labels on issue 7".
func (q *query) namesFieldOf(d *doc) bool {
	if !d.basic || d.intent != read || d.action.View == nil || q.lacks(d.domain[0]) {
		return false
	}
	shown := d.action.View.Row + " " + d.action.View.Detail
	return slices.ContainsFunc(q.words, func(w word) bool {
		return w.term != d.domain[0] && w.role == topic && !w.is(routine) && hasWord(shown, w.spelled)
	})
}

func hasWord(text, wanted string) bool {
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if word == wanted {
			return true
		}
	}
	return false
}

// lacks reports whether the query has neither the term nor a word related to it.
func (q *query) lacks(t *term) bool {
	return !t.is(filler|boundary) && !slices.ContainsFunc(q.words, func(w word) bool { return w.means(t) })
}

// hasAsKey reports whether the query only groups or filters by the thing, so names none in particular.
func (q *query) hasAsKey(t *term) bool {
	return slices.ContainsFunc(q.words, func(w word) bool { return w.term == t && w.role == key })
}

// says reports whether the query holds the whole phrase, in any order.
// Any verb of its intent will do for a routine one.
func (q *query) says(phrase []*term) bool {
	return !slices.ContainsFunc(phrase, func(t *term) bool {
		if t.is(filler | boundary) {
			return !slices.Contains(q.fillers, t)
		}
		return q.lacks(t) && (!t.is(routine) || !t.is(q.intent))
	})
}

// takes reports whether the action must be called with such a thing.
func (d *doc) takes(t *term) bool { return t == d.project || slices.Contains(d.given, t) }
