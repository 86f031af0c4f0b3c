package find

import "slices"

// A Wish is what a query asks for beyond an action: a figure about a list, or many targets.
type Wish struct {
	Counts   bool // how many
	Groups   bool // per author
	Ranks    bool // most, oldest
	Measures bool // median, total
	Many     bool // all, every, in bulk
	Projects bool // in many projects
	Bare     bool // it names nothing else, as "how many" alone

	index *index
	query query
}

// WishOf reads a query for what an example of a call should show.
func WishOf(text string) Wish {
	x := theIndex()
	q := x.parse(text)
	return Wish{
		Counts:   q.cues&(counting|grouping) != 0,
		Groups:   q.tallies && (q.cues&grouping != 0 || q.keys != nil),
		Ranks:    q.cues&ranking != 0,
		Measures: q.cues&measuring != 0,
		Many:     q.cues&quantifier != 0,
		Projects: q.acrossProjects || q.head == x.project && q.cues&quantifier != 0 && !q.tallies,
		Bare:     q.bare,
		index:    x,
		query:    q,
	}
}

// Mentions reports whether the query has the word, in any of its forms.
func (w Wish) Mentions(spelled string) bool {
	t := w.index.lookUp(spelled, false)
	return slices.ContainsFunc(w.query.words, func(own word) bool { return own.term == t })
}

// GroupsBy reports whether the query has the word after per, by or each, or asks which of them has the most.
func (w Wish) GroupsBy(spelled string) bool {
	t := w.index.lookUp(spelled, false)
	return slices.Contains(w.query.keys, t)
}

// IsAboutMany reports whether the query is about several such things.
func (w Wish) IsAboutMany(spelled string) bool {
	t := w.index.lookUp(spelled, false)
	return w.query.plural && w.query.head.means(t) || w.query.numerous == t
}
