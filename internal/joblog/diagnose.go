package joblog

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"maps"
	"slices"
)

const (
	verdict  = "ERROR: Job failed"
	maxClues = 64
)

// DiagnosisBudget keeps an excerpt under 1,400 tokens.
const DiagnosisBudget = 3600

// Diagnose returns the lines of a whole log that best explain why its job failed, within budget bytes.
func Diagnose(log io.Reader, budget int) (Excerpt, error) {
	r := reader{source: log}
	defer r.release()
	lines := diagnose(r.lines(r.blocks(0)), budget)
	return Excerpt{Lines: lines, Total: r.total, Diagnosed: true}, r.err
}

// A clue is a line that sounds like trouble, with the lines that belong to it.
type clue struct {
	Line
	weight  int
	command Line // whose output it is
	around  []Line
	message *message
}

// A message is what lines share that differ only in their numbers and hashes.
type message struct{ count, kept, command int }

// An inquiry follows a log. A script stops at the command that fails, so what the last
// command said counts most, and what the runner says while cleaning up counts least.
type inquiry struct {
	clues            []*clue
	open             *clue // takes the lines that follow it
	patience         int   // how many more lines it takes that are neither indented nor a diff's
	messages         map[uint64]*message
	command, verdict Line
	cleaningUp       bool
	before, ending   history // the latest lines of the log, and of the script
}

func diagnose(lines iter.Seq2[int, []byte], budget int) []Line {
	q := inquiry{messages: map[uint64]*message{}, before: history{limit: 4}, ending: history{limit: 10}}
	var text, folded []byte
	for number, raw := range lines {
		if text = clean(text, raw); len(text) == 0 {
			continue
		}
		switch {
		case hasPrefix(text, verdict):
			q.verdict, q.open = newLine(number, text, lineWidth), nil
		case hasPrefix(text, "Running after_script", "Running after script", "Uploading artifacts for ", "Saving cache for ", "Cleaning up project directory", "Cleaning up file based"):
			q.cleaningUp, q.open = true, nil
		case hasPrefix(text, "Running with gitlab-runner", "Preparing the \"", "Getting source from Git", "Executing \"step_", "Executing \"build_"),
			hasPrefix(text, "$ ") && !q.cleaningUp:
			q.command, q.cleaningUp, q.open, q.before.count, q.ending.count = newLine(
				number,
				text,
				lineWidth,
			), false, nil, 0, 0
		default:
			folded = lower(folded, text)
			q.read(number, text, weigh(raw, text, folded))
		}
	}
	return q.conclude(budget)
}

func (q *inquiry) read(number int, text []byte, weight int) {
	if q.cleaningUp {
		weight -= failure - 1
	} else if weight != harmless {
		q.ending.add(number, text)
	}
	if weight == harmless {
		q.open, q.before.count = nil, 0
		return
	}
	if q.open != nil && !hasPrefix(text, " ", "\t", "+", "-") {
		q.patience--
	}
	if q.open != nil && q.patience >= 0 && len(q.open.around) < 20 {
		q.open.around = append(q.open.around, newLine(number, text, lineWidth))
	}
	if weight > 0 {
		q.note(number, text, weight)
	}
	q.before.add(number, text)
}

// note keeps a clue, unless its command has already said the same three times.
func (q *inquiry) note(number int, text []byte, weight int) {
	var key uint64
	for _, c := range text {
		if !isDigit(c) && (c < 'a' || c > 'f') {
			key = key*31 + uint64(c)
		}
	}
	if len(q.messages) > 4096 {
		clear(q.messages)
	}
	m := q.messages[key]
	if m == nil {
		m = new(message)
		q.messages[key] = m
	}
	if m.count++; m.command != q.command.Number {
		m.command, m.kept = q.command.Number, 0
	}
	if m.kept++; m.kept > 3 {
		return
	}
	if len(q.clues) == 2*maxClues {
		q.sortClues(number)
		q.clues = q.clues[:maxClues]
	}
	c := &clue{
		Line:    newLine(number, text, lineWidth),
		weight:  weight - m.kept + 1,
		command: q.command,
		around:  q.before.lines(),
		message: m,
	}
	q.clues = append(q.clues, c)
	if q.open == nil || q.patience < 0 || weight >= q.open.weight || len(q.open.around) >= 20 {
		q.open, q.patience = c, 3
	}
}

func (q *inquiry) rank(c *clue, end int) int {
	rank := c.weight
	if c.command.Number == q.command.Number {
		rank += 3
	}
	if c.Number <= end && c.Number > end-40 {
		rank += 2
	}
	if c.message.count > 10 && c.weight < fatal { // chatter
		rank -= 7
	}
	return rank
}

// sortClues puts the best first. Among equals that is the later command, and in it the earlier line, as one error begets the next.
func (q *inquiry) sortClues(end int) {
	slices.SortFunc(q.clues, func(a, b *clue) int {
		return cmp.Or(q.rank(b, end)-q.rank(a, end), b.command.Number-a.command.Number, a.Number-b.Number)
	})
}

func (q *inquiry) conclude(budget int) []Line {
	chosen := map[int]Line{}
	take := func(lines ...Line) {
		for _, line := range lines {
			if _, has := chosen[line.Number]; !has && line.Number > 0 && line.size() <= budget {
				chosen[line.Number], budget = line, budget-line.size()
			}
		}
	}
	ending, end := q.ending.lines(), q.command.Number
	if len(ending) > 0 {
		end = ending[len(ending)-1].Number
	}
	q.sortClues(end)
	take(q.verdict, q.command)
	take(ending[max(0, len(ending)-2):]...)
	var clues []*clue
	shown := map[*message]int{}
	for _, c := range q.clues {
		if shown[c.message]++; shown[c.message] <= 3 && q.rank(c, end) >= max(complaint, q.rank(q.clues[0], end)-6) {
			clues = append(clues, c)
		}
	}
	// The best few come with their surroundings, then as many others as fit, bare at first.
	for i, c := range clues {
		if take(c.Line, c.command); i < 3 && q.rank(c, end) >= q.rank(clues[0], end)-3 {
			take(c.around...)
		}
	}
	take(ending...)
	for _, c := range clues {
		if q.rank(c, end) >= q.rank(clues[0], end)-3 {
			take(c.around...)
		}
	}
	return slices.SortedFunc(maps.Values(chosen), func(a, b Line) int { return a.Number - b.Number })
}

func hasPrefix(text []byte, prefixes ...string) bool {
	for _, p := range prefixes {
		if len(text) >= len(p) && text[0] == p[0] &&
			bytes.HasPrefix(text, []byte(p)) { // the first byte spares most lines the call
			return true
		}
	}
	return false
}
