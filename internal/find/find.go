// Package find ranks the catalog's actions for a query: BM25 over each action's
// id, summary, search words and parameters, then what the verb intends, how much
// of the action's own topic the query covers, and how commonly it is wanted.
package find

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

const (
	candidates = 80 // how many of the best by terms are looked at more closely
	fewActions = 10 // a word that fewer have is looked for in parameters too
	shortQuery = 4  // a longer query is read as a sentence
)

type scored struct {
	*doc
	total float64
}

// Search returns the best allowed actions, best first, and whether even the best matches poorly.
func Search(text string, limit int, allowed func(*catalog.Action) bool) (hits []*catalog.Action, weak bool) {
	x := theIndex()
	q := x.parse(text)
	best, possible := x.rank(q, max(candidates, limit), allowed)
	for _, s := range best[:min(limit, len(best))] {
		hits = append(hits, s.action)
	}
	return hits, len(best) == 0 || best[0].total < min(possible, weakScore)
}

func (x *index) rank(q query, limit int, allowed func(*catalog.Action) bool) (best []scored, possible float64) {
	scores, possible := x.termScores(q)
	ranked := make([]scored, 0, 512)
	for i, score := range scores {
		d := &x.docs[i]
		if score > 0 {
			score += d.prior + agreement(q, d)
			score += when(d.action == q.named, byName+when(q.oneWord, byID))
			ranked = append(ranked, scored{d, score})
		}
	}
	byTotal := func(a, b scored) int { return cmp.Compare(b.total, a.total) }
	slices.SortFunc(ranked, byTotal)
	best = ranked[:0]
	for _, s := range ranked {
		if len(best) < limit && allowed(s.action) {
			s.total += q.fit(s.doc)
			best = append(best, s)
		}
	}
	slices.SortStableFunc(best, byTotal)
	// "Verify the domain" sounds like a read, but names a write.
	if q.asks && len(best) > 0 && !slices.Contains(best[0].name, q.verb) {
		leadWithRead(best)
	}
	return best, possible
}

// leadWithRead moves the best read to the front.
func leadWithRead(best []scored) {
	at := slices.IndexFunc(best, func(s scored) bool { return s.action.Effect == catalog.Read })
	if at > 0 {
		first := best[at]
		copy(best[1:], best[:at])
		best[0] = first
	}
}

// termScores returns each action's BM25 score, and about what an action that matched every word would get.
func (x *index) termScores(q query) (scores []float64, possible float64) {
	scores = make([]float64, len(x.docs))
	best := make([]float64, len(x.docs))
	match := func(postings []posting, worth float64) {
		for _, p := range postings {
			best[p.doc] = max(best[p.doc], worth*p.fields.strength())
		}
	}
	for _, w := range q.words {
		own := x.worth(w.term)
		match(w.postings, own*w.weight)
		if len(w.postings) < fewActions {
			params := x.inParameters(w.spelled)
			match(params, min(own, x.rarity(params))*w.weight)
		}
		for _, other := range w.related {
			if w.role != moment && !slices.ContainsFunc(q.words, func(w word) bool { return w.term == other }) {
				match(other.postings, min(x.worth(other), own+1)*w.weight*relatedness)
			}
		}
		for doc, score := range best {
			scores[doc] += score
		}
		clear(best)
		possible += own * w.weight
	}
	return scores, possible
}

// worth is a term's rarity, and more for a thing: many actions are about issues, yet the word decides.
func (x *index) worth(t *term) float64 {
	return x.rarity(t.postings) + when(t.is(thing) && !t.is(routine), thingBonus)
}

// strength is BM25's saturated term frequency, where each field counts once, by its weight.
func (f field) strength() float64 {
	weight := when(f&inID != 0, idWeight) + when(f&inSummary != 0, summaryWeight) + when(f&inWords != 0, wordsWeight) +
		when(f&inPhrase != 0, phraseWeight) + when(f&inParams != 0, paramsWeight)
	return weight * (saturation + 1) / (weight + saturation)
}

func when(holds bool, score float64) float64 {
	if holds {
		return score
	}
	return 0
}

// agreement scores what an action does against what the query wants done.
func agreement(q query, d *doc) float64 {
	intent := d.intent
	if q.tallies && d.items != nil {
		intent = list
	}
	does := bits.TrailingZeros32(uint32(intent))
	score := math.Inf(-1)
	for wants := range agreements {
		if q.intent&(1<<wants) != 0 {
			score = max(score, agreements[wants][does])
		}
	}
	if q.intent&(intents&^reading) == 0 {
		score += when(q.plural && intent == list, bothMany) + when(!q.plural && intent == read, bothOne)
	}
	return score
}
