package joblog

import (
	"hash/maphash"
	"iter"
	"math"
	"slices"
)

const (
	chatterLines = 4  // of one shape
	commonLines  = 30 // of one kind
	rareLines    = 2
	maxMentions  = 8 // a word that is used more often is no test's name
)

// A ranker says what each candidate is worth. It reuses its memory from call to call.
type ranker struct {
	shapes, kinds counter
	effects       map[signs]effect
	hearts, worth []float64
	names         map[uint64]mentions // by the hash of a name
}

// markRepeats adds the signs that come from comparing lines.
func (r *ranker) markRepeats(candidates []candidate) {
	r.shapes.reset(len(candidates))
	r.kinds.reset(len(candidates))
	for i := range candidates {
		c := &candidates[i]
		ofShape := r.shapes.add(c.shape)
		c.signs.set(repeated, ofShape > 1)
		c.signs.set(chatter, ofShape > chatterLines)
		c.signs.set(commonKind, r.kinds.add(c.kind) > commonLines)
	}
	for i := range candidates {
		c := &candidates[i]
		ofKind := r.kinds.counts[r.kinds.slotOf[i]]
		c.signs.set(routine, ofKind > commonLines && c.signs&alarms == 0)
		c.signs.set(rareKind, ofKind <= rareLines)
	}
}

// A counter counts fingerprints with one look-up each.
type counter struct {
	slots  map[uint64]int
	counts []int // by slot
	slotOf []int // of each fingerprint that was added
}

func (c *counter) reset(size int) {
	if c.slots == nil {
		c.slots = map[uint64]int{}
	}
	clear(c.slots)
	c.counts = c.counts[:0]
	c.slotOf = slices.Grow(c.slotOf[:0], size)
}

// add returns how often the fingerprint has been added.
func (c *counter) add(fingerprint uint64) int {
	slot, known := c.slots[fingerprint]
	if !known {
		slot = len(c.counts)
		c.slots[fingerprint] = slot
		c.counts = append(c.counts, 0)
	}
	c.slotOf = append(c.slotOf, slot)
	c.counts[slot]++
	return c.counts[slot]
}

// markNames finds the lines that name a failed test. The list of failures says which tests matter, and the reason
// stands under the same name elsewhere.
func (r *ranker) markNames(candidates []candidate) {
	const maxNames = 500
	if r.names == nil {
		r.names = map[uint64]mentions{}
	}
	clear(r.names)
	seed := maphash.MakeSeed()
	for _, c := range candidates {
		if c.signs.has(failedTest) && len(r.names) < maxNames {
			for name := range namesIn(c.text) {
				r.names[maphash.Bytes(seed, name)] = mentions{}
			}
		}
	}
	if len(r.names) == 0 {
		return
	}
	for i, c := range candidates {
		for name := range namesIn(c.text) {
			key := maphash.Bytes(seed, name)
			if found, failed := r.names[key]; failed {
				r.names[key] = found.with(i)
			}
		}
	}
	for _, found := range r.names {
		if found.count > maxMentions || found.lines[0] == found.lines[found.count-1] {
			continue
		}
		for _, i := range found.lines[:found.count] {
			candidates[i].signs.set(namesFailure, true)
		}
	}
}

// mentions are the candidates in which a name stands.
type mentions struct {
	lines [maxMentions]int
	count int
}

func (m mentions) with(line int) mentions {
	if m.count < maxMentions {
		m.lines[m.count] = line
	}
	m.count++
	return m
}

// namesIn yields the words that are long enough to be one test's name.
func namesIn(text []byte) iter.Seq[[]byte] {
	const shortest = 12
	return func(yield func([]byte) bool) {
		from := 0
		for to := 0; to <= len(text); to++ {
			if to < len(text) && inWord(rune(text[to])) {
				continue
			}
			if to-from >= shortest && isLetter(text[from]) && !yield(text[from:to]) {
				return
			}
			from = to + 1
		}
	}
}

// values returns each candidate's worth, which is valid until the next call. A line has some worth as the possible
// heart of the cause, and hands a share of it on to the lines below and above, which hand on a share in turn. So
// what ranks high is a block: an error with its heading, its source lines and the top of its stack.
func (r *ranker) values(candidates []candidate) []float64 {
	r.hearts = slices.Grow(r.hearts[:0], len(candidates))[:len(candidates)]
	r.worth = slices.Grow(r.worth[:0], len(candidates))[:len(candidates)]
	handed := 0.0
	for i := range candidates {
		effect := r.effectOf(candidates[i].signs)
		if !candidates[i].follows {
			handed = 0 // nothing crosses a gap or a command
		}
		r.hearts[i] = effect.heart
		handed = effect.heart + handed*effect.below
		r.worth[i] = handed
	}
	handed = 0
	for i := len(candidates) - 2; i >= 0; i-- {
		effect := r.effectOf(candidates[i].signs&^layoutSigns | candidates[i+1].signs&layoutSigns)
		handed = (handed + r.hearts[i+1]) * effect.above
		if !candidates[i+1].follows {
			handed = 0
		}
		r.worth[i] += handed
	}
	return r.worth
}

// An effect is what a set of signs comes to: a line's own worth, and the shares that it is handed.
type effect struct{ heart, below, above float64 }

// effectOf remembers its answers, since a log has few different sets of signs.
func (r *ranker) effectOf(set signs) effect {
	const maxRemembered = 1 << 12
	if known, ok := r.effects[set]; ok {
		return known
	}
	if r.effects == nil || len(r.effects) == maxRemembered {
		r.effects = map[signs]effect{}
	}
	heart := 0.0
	below := belowBias
	above := aboveBias
	for one := range set.all {
		heart += weights[one].heart
		below += weights[one].below
		above += weights[one].above
	}
	r.effects[set] = effect{heart: math.Exp(heart), below: share(below), above: share(above)}
	return r.effects[set]
}

// layoutSigns describe the step from the line before, whichever way it is taken.
const layoutSigns signs = 1<<afterBlank | 1<<deeper | 1<<sameStart

func share(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }
