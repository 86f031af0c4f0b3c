package find

import (
	"cmp"
	"slices"
)

// fit looks closely at one candidate: it prefers an action that is about nothing but what was asked, and says it as the query does.
func (q *query) fit(d *doc) float64 {
	score := q.structure(d) - q.excess(d) + when(q.named == d.action, byName)
	if slices.ContainsFunc(d.phrases, q.says) {
		score += wholePhrase
	}
	return score
}

// structure compares the query's verb, object and identified things with the action's.
func (q *query) structure(d *doc) (score float64) {
	if first := cmp.Or(q.verb, q.words[0].term); d.intent&reading == 0 && !first.is(routine) {
		score += when(first.means(d.summary[0]), sameVerb)
	}
	if q.verb != nil && !q.verb.is(routine) && q.intent&d.intent == 0 {
		score += when(q.verb.fieldsIn(d.number)&(inID|inSummary|inWords) != 0, statedVerb)
	}
	if q.head.means(d.object) || q.head == d.summary[0] {
		score += sameObject + when(q.head.is(thing), sameThing)
	} else if q.head.is(thing) && d.object.is(thing) {
		score -= otherHead
	}
	for _, w := range q.words {
		if w.identified {
			score += when(slices.ContainsFunc(d.given, w.means), takesIt) - when(d.intent&(list|create) != 0 && w.means(d.object), notOne)
		}
	}
	return score
}

// excess is the cost of what the action is about and the query is not.
func (q *query) excess(d *doc) (cost float64) {
	for _, t := range d.domain {
		cost += when(q.lacks(t) && !t.is(routine) && !slices.Contains(d.name, t), otherDomain+when(t.is(thing), otherThingDomain)+when(t.is(rare), otherRare))
	}
	for _, t := range d.name {
		cost += when(q.lacks(t) && !(t.is(routine) && t.is(intents)), otherWord+when(t.is(thing), otherThing)+when(t.is(rare), otherRare))
	}
	for _, t := range d.summary[1:] {
		cost += when(t.is(thing) && !t.is(routine) && q.lacks(t), unaskedThing)
	}
	for _, t := range d.given {
		cost += when(q.lacks(t), ungiven)
	}
	return cost + when(d.object != nil && q.lacks(d.object), otherObject)
}

// lacks reports whether the query has neither the term nor a word related to it.
func (q *query) lacks(t *term) bool {
	return !t.is(filler|boundary) && !slices.ContainsFunc(q.words, func(w word) bool { return w.means(t) })
}

// says reports whether the query holds the whole phrase, in any order. Any verb of its intent will do for a routine one.
func (q *query) says(phrase []*term) bool {
	return !slices.ContainsFunc(phrase, func(t *term) bool {
		if t.is(filler | boundary) {
			return !slices.Contains(q.fillers, t)
		}
		return q.lacks(t) && !(t.is(routine) && t.is(q.intent))
	})
}
