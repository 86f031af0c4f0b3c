package find

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// How much a term counts in each field, before BM25's saturation.
const (
	inID      = 2.0
	inSummary = 1.5
	inWords   = 1.5
	inParams  = 0.15

	saturation = 1.2
)

type index struct {
	*vocabulary
	docs     []doc
	postings map[string]*postings
	words    []spelling // what a typo may stand for
}

// A doc is what ranking knows of an action beyond its terms.
type doc struct {
	action  *catalog.Action
	topic   []string // the terms of its id that a query for it would be expected to hold
	summary []string
	intent  intent
	prior   float64
}

type postings struct {
	docs    []uint16
	weights []float32
	strong  int // the documents that have the term outside their parameters
}

var theIndex = sync.OnceValue(func() *index {
	all := catalog.All()
	x := &index{vocabulary: loadVocabulary(), docs: make([]doc, len(all)), postings: make(map[string]*postings, 2048)}
	var stems []string
	terms := func(text string) []string {
		stems = x.stemAll(stems[:0], text, x.learn)
		return slices.DeleteFunc(x.rewritten(make([]string, 0, len(stems)), stems), isFiller)
	}
	for i, a := range all {
		d := doc{action: a, topic: terms(a.ID), summary: terms(a.Summary), prior: priorOf(a)}
		x.add(i, d.topic, inID)
		x.add(i, d.summary, inSummary)
		words := a.Words
		for _, alias := range a.Aliases {
			words += " " + alias.Name
		}
		x.add(i, terms(words), inWords)
		d.intent = x.intentOf(a, terms(a.Name))
		d.topic = slices.DeleteFunc(d.topic, isRoutine)
		x.docs[i] = d
	}
	for word, stem := range x.stems {
		x.words = append(x.words, spelling{word, stem, lettersOf(word)})
	}
	slices.SortFunc(x.words, func(a, b spelling) int { return strings.Compare(a.word, b.word) })
	x.addParams()
	return x
})

// add counts a term once in each field.
func (x *index) add(doc int, terms []string, weight float32) {
	for i, term := range terms {
		if slices.Contains(terms[:i], term) {
			continue
		}
		p := x.postingsOf(term)
		if last := len(p.docs) - 1; last >= 0 && int(p.docs[last]) == doc {
			p.weights[last] += weight
			continue
		}
		p.docs, p.weights, p.strong = append(p.docs, uint16(doc)), append(p.weights, weight), p.strong+1
	}
}

func (x *index) postingsOf(term string) *postings {
	p := x.postings[term]
	if p == nil {
		p = &postings{}
		x.postings[term] = p
	}
	return p
}

// addParams appends to each term's postings, so an action may stand there twice; its better weight counts.
func (x *index) addParams() {
	byWord := make(map[string]*postings, 2048)
	for i, d := range x.docs {
		for word := range strings.FieldsFuncSeq(d.action.ParamText(), isSeparator) {
			p, seen := byWord[word]
			if !seen {
				p = x.postingsOf(x.learn(strings.ToLower(word)))
				byWord[word] = p
			}
			if last := len(p.docs) - 1; last < p.strong || int(p.docs[last]) != i {
				p.docs, p.weights = append(p.docs, uint16(i)), append(p.weights, inParams)
			}
		}
	}
}

// rarity is BM25's inverse document frequency, over the fields that say what an action is for.
func (x *index) rarity(p *postings) float64 {
	n := float64(p.strong)
	if n == 0 {
		n = float64(len(p.docs))
	}
	return min(math.Log(1+(float64(len(x.docs))-n+0.5)/(n+0.5)), rarest)
}

// isRoutine reports whether a term of an id only says which of the usual operations it is.
func isRoutine(term string) bool {
	switch term {
	case "list", "get", "creat", "add", "updat", "edit", "set", "delet", "remov", "project", "repositori", "review", "access", "admin", "templat", "ci":
		return true
	}
	return false
}

func (x *index) intentOf(a *catalog.Action, name []string) intent {
	if a.Effect == catalog.Read {
		if strings.HasPrefix(a.Summary, "List") || strings.HasPrefix(a.Summary, "Search") || strings.HasPrefix(a.Summary, "Browse") {
			return list
		}
		return read
	}
	for _, term := range slices.Backward(name) {
		if i := x.intents[term]; i > read && isRoutine(term) {
			return i
		}
	}
	if len(a.Routes) > 0 && a.Routes[0].Method() == "DELETE" {
		return remove
	}
	verb, _, _ := strings.Cut(strings.ToLower(a.Summary), " ")
	if i := x.intents[x.learn(verb)]; i > read {
		return i
	}
	return unknown
}

// priorOf prefers everyday to rare, a project to a group to the instance, and free to paid.
func priorOf(a *catalog.Action) (prior float64) {
	if a.Is(catalog.Everyday) {
		prior += 1.3
	}
	if a.Is(catalog.AdminMode) || a.Domain == "interactive" {
		prior -= 0.6
	}
	if len(a.Routes) == 0 || strings.HasPrefix(a.Routes[0].Path(), "/projects") {
		prior += 0.5
	} else if strings.HasPrefix(a.Routes[0].Path(), "/groups") {
		prior += 0.1
	}
	return prior - 0.15*float64(a.Tier)
}
