// Package find ranks the catalog's actions for a query: BM25 over each action's
// id, summary, search words and parameters, then what the verb intends, how much
// of the action's own topic the query covers, and how commonly it is wanted.
package find

import (
	"cmp"
	"slices"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

const (
	rarest      = 4.5  // caps a term's rarity, so that one stray word does not outweigh the subject
	relatedness = 0.7  // of a related word, against the word itself
	verbWeight  = 0.45 // of the verb whose intent is counted anyway
	offTopic    = 0.45 // cost of a term in the id that the query lacks, by its rarity
	inOrder     = 0.7  // two terms that stand together in the summary as in the query
	candidates  = 60   // how many of the best by terms are looked at more closely
)

type scored struct {
	*doc
	text, total float64
}

// Search returns the best allowed actions, best first, and whether even the best matches poorly.
func Search(text string, limit int, allowed func(*catalog.Action) bool) (hits []*catalog.Action, weak bool) {
	x := theIndex()
	q := x.parse(text)
	scores, possible := x.termScores(q)
	var ranked []scored
	for i, score := range scores {
		if d := &x.docs[i]; score > 0 {
			ranked = append(ranked, scored{d, score, score + d.prior + agreement(q, d.intent)})
		}
	}
	byTotal := func(a, b scored) int {
		return cmp.Or(cmp.Compare(b.total, a.total), cmp.Compare(a.action.ID, b.action.ID))
	}
	slices.SortFunc(ranked, byTotal)
	var best []scored
	for _, s := range ranked {
		if len(best) < max(candidates, limit) && allowed(s.action) {
			s.total += x.fit(q, s.doc)
			best = append(best, s)
		}
	}
	slices.SortFunc(best, byTotal)
	for _, s := range best[:min(limit, len(best))] {
		hits = append(hits, s.action)
	}
	return hits, len(best) == 0 || best[0].text < min(0.4*possible, 6)
}

// termScores returns each action's BM25 score, and about what an action that matched every word would get.
func (x *index) termScores(q query) (scores []float64, possible float64) {
	scores = make([]float64, len(x.docs))
	best := make([]float64, len(x.docs))
	for i, term := range q.terms {
		// A sentence names its subject first, and its reasons and details later.
		emphasis := max(1-0.04*float64(i), 0.6)
		if term == q.verb {
			emphasis *= verbWeight
		}
		own := rarest
		if p := x.postings[term]; p != nil {
			own = x.rarity(p)
			x.match(best, p, own*emphasis)
		}
		for _, other := range x.related[term] {
			if p := x.postings[other]; p != nil && !slices.Contains(q.terms, other) {
				x.match(best, p, min(x.rarity(p), own+1)*emphasis*relatedness)
			}
		}
		for doc, score := range best {
			scores[doc] += score
		}
		clear(best)
		possible += own * emphasis
	}
	return scores, possible
}

func (x *index) match(best []float64, p *postings, rarity float64) {
	for i, doc := range p.docs {
		weight := float64(p.weights[i])
		best[doc] = max(best[doc], rarity*weight*(saturation+1)/(weight+saturation))
	}
}

// agreement scores what an action does against what the query wants done.
func agreement(q query, does intent) float64 {
	reads, wantsRead := does == list || does == read, q.intent == list || q.intent == read
	switch {
	case reads && (wantsRead || q.intent == unknown):
		score := 0.4
		if wantsRead {
			score = 2.5
		}
		if (does == list) == (q.plural || q.intent == list) {
			score += 0.8
		}
		return score
	case q.intent == unknown:
		return map[intent]float64{unknown: 0.5, remove: -1}[does]
	case does == q.intent:
		return 3
	case reads || wantsRead:
		return -1.5
	case does == unknown:
		return 1.5
	case does == remove || q.intent == remove:
		return -1
	}
	return 0.5
}

// fit prefers an action that is about nothing but what was asked, in the same order.
func (x *index) fit(q query, d *doc) (score float64) {
	for i, term := range d.topic {
		asked := slices.ContainsFunc(q.terms, func(t string) bool { return t == term || slices.Contains(x.related[t], term) })
		if !asked && !slices.Contains(d.topic[:i], term) {
			score -= offTopic * x.rarity(x.postings[term])
		}
	}
	for i := 1; i < len(q.terms); i++ {
		if at := slices.Index(d.summary, q.terms[i]); at > 0 && d.summary[at-1] == q.terms[i-1] {
			score += inOrder
		}
	}
	return score
}
