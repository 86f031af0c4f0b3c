package joblog

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	jobFailed = "ERROR: Job failed" // the runner's last line

	// Shares of the best line's worth.
	negligible = 0.00002 // below it a line is not shown
	essential  = 0.02    // from it a message is part of the cause

	distinctive = 20 // bytes from which the same text is shown only once
	maxRepeats  = 3  // of a shorter one

	maxCauseLines = 100
)

// Budget bounds a diagnosis. Its tokens are estimated: mostly a tenth too many, and seldom a tenth too few.
type Budget struct{ Bytes, Tokens int }

// Diagnose returns the lines of a whole log that best explain why its job failed.
func Diagnose(log Log, budget Budget) (Excerpt, error) {
	r := reader{Log: log}
	defer r.release()
	excerpt := log.diagnose(r.lines(r.blocks(0)), budget)
	excerpt.Total = r.total
	return excerpt, r.err
}

func (l Log) diagnose(lines iter.Seq2[int, []byte], budget Budget) Excerpt {
	var g gatherer
	var text []byte
	for number, raw := range lines {
		text = l.clean(text, raw)
		g.read(number, raw, text)
	}
	g.finish()
	return g.choose(budget)
}

// choose takes the runner's verdict and the script's last command and line, and then what is worth most.
func (g *gatherer) choose(budget Budget) Excerpt {
	values := g.ranker.values(g.candidates)
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(values[b], values[a]), a-b) })

	chosen := selection{bytes: budget.Bytes, tokens: budget.Tokens, lines: map[int]Line{}, texts: map[string]int{}}
	chosen.take(&g.verdict)
	chosen.take(g.lastCommand.line())
	var ending string
	for _, c := range g.candidates {
		if c.position == g.scriptEnd {
			chosen.takeCandidate(c)
			ending = string(c.text)
		}
	}
	var cause []string
	for _, i := range order {
		c := g.candidates[i]
		worth := values[i] / values[order[0]]
		if worth < negligible {
			break
		}
		chosen.takeCandidate(c)
		isMessage := c.signs&(messages|1<<location) != 0 && !c.signs.has(tally)
		if worth >= essential && isMessage && len(cause) < maxCauseLines {
			cause = append(cause, string(c.text))
		}
	}
	if len(cause) == 0 && g.lastCommand != nil {
		cause = []string{g.lastCommand.line().Text, ending}
	}
	lines := slices.SortedFunc(maps.Values(chosen.lines), func(a, b Line) int { return a.Number - b.Number })
	return Excerpt{Lines: lines, Diagnosed: true, Cause: causeOf(cause, g.verdict.Text)}
}

// incidentals matches what differs between two runs of one failure: times, durations, versions, hashes and ids.
var incidentals = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d+(?:[.:-]\d+)+|\b(?:0x)?[0-9a-f]{7,}\b|\d{5,}|\d+ ?m?s\b`)
})

func causeOf(texts []string, verdict string) string {
	if len(texts) == 0 {
		return ""
	}
	texts = append(texts, verdict)
	for i, text := range texts {
		texts[i] = incidentals().ReplaceAllLiteralString(text, "#")
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), "\n")
}

// A selection is the lines chosen so far, and the room that is left.
type selection struct {
	bytes, tokens int
	lines         map[int]Line
	texts         map[string]int
}

// take adds a line if there is one and it fits, and reports whether the selection has it.
func (s *selection) take(line *Line) bool {
	if line == nil || line.Number == 0 {
		return false
	}
	if _, has := s.lines[line.Number]; has {
		return true
	}
	tokens := line.tokens()
	if tokens > s.tokens || line.bytes() > s.bytes {
		return false
	}
	s.tokens -= tokens
	s.bytes -= line.bytes()
	s.lines[line.Number] = Line{Number: line.Number, Text: line.Text, rank: len(s.lines)}
	return true
}

// takeCandidate adds a line with its command.
func (s *selection) takeCandidate(c candidate) {
	tooLong := len(c.text) > s.bytes || tokensOf(c.text) > s.tokens
	shown := s.texts[string(c.text)]
	if tooLong || shown >= maxRepeats || shown > 0 && len(c.text) >= distinctive {
		return
	}
	line := Line{Number: c.number, Text: strings.ToValidUTF8(string(c.text), replacement)}
	if s.take(&line) {
		s.texts[string(c.text)]++
		s.take(c.command.line())
	}
}
