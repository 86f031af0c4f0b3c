package joblog

import (
	"math"
	"slices"
)

const (
	recentLines   = 1024 // the latest lines are all candidates
	olderLines    = 1024 // and so are the best of those before them
	siftedLines   = 256  // more than those start a sifting
	maxCandidates = olderLines + recentLines + siftedLines
	smallLog      = 256 // lines

	endLines     = 5   // of a command
	contextWidth = 200 // bytes of a line that is no message
	quietLines   = 20  // without an alarm, after which the next is fresh
)

// A candidate is a line that a diagnosis may show.
type candidate struct {
	number   int
	text     []byte
	signs    signs
	position int      // among the log's lines of output
	follows  bool     // the candidate before it is the line before it, of the same command
	command  *command // whose output it is
	shape    uint64   // shared by lines that differ only in numbers and hashes
	kind     uint64   // shared by lines that begin with the same words
}

// width is how many bytes of the line are worth showing.
func (c candidate) width() int {
	if c.signs&messages != 0 {
		return lineWidth
	}
	return contextWidth
}

// A gatherer follows a log and holds a bounded number of candidates.
type gatherer struct {
	candidates []candidate
	commands   commandPool
	ranker     ranker

	verdict     Line     // the runner's
	command     *command // the one now running
	lastCommand *command // the script's last, which is the one that failed unless the script ignores failures
	phase       signs    // inSetup, inCleanup or neither
	position    int
	scriptEnd   int // the position of the script's last line

	previous  candidate // without its text
	indent    int       // of the previous line
	start     [4]byte   // of the previous line
	lastAlarm int       // its position, or 0 if this command has raised none
	folded    []byte
}

func (g *gatherer) read(number int, raw, text []byte) {
	switch {
	case len(text) == 0:
	case text[0] != '$' && (text[0] < 'A' || text[0] > 'Z'): // spares most lines the tests below
		g.add(number, raw, text)
	case hasPrefix(text, jobFailed):
		g.verdict = newLine(number, text, lineWidth)
	case hasPrefix(text, "Running with gitlab-runner", `Preparing the "`, "Getting source from Git"):
		g.phase = 1 << inSetup
		g.begin(number, text)
	case hasPrefix(text, `Executing "step_`, `Executing "build_`):
		g.phase = 0
		g.begin(number, text)
	case hasPrefix(text, "Running after_script", "Running after script", "Uploading artifacts for ",
		"Saving cache for ", "Cleaning up project directory", "Cleaning up file based"):
		g.phase = 1 << inCleanup
		g.begin(number, text)
	case hasPrefix(text, "$ "):
		g.begin(number, text)
	default:
		g.add(number, raw, text)
	}
}

// begin starts a command, or a step of the runner's own.
func (g *gatherer) begin(number int, text []byte) {
	g.endCommand()
	g.commands.release(g.command)
	g.command = g.commands.make(number, text)
	g.lastAlarm = 0
	if !g.phase.has(inCleanup) {
		g.commands.release(g.lastCommand)
		g.lastCommand = g.command.held()
	}
}

// endCommand judges the running command by how its output ends.
func (g *gatherer) endCommand() {
	const trouble = alarms | 1<<failWord | 1<<exitStatus | 1<<red
	g.markLatest(endsCommand, endLines)
	first := len(g.candidates)
	for first > 0 && g.candidates[first-1].command == g.command {
		first--
	}
	output := g.candidates[first:]
	troubled := func(c candidate) bool { return c.signs&trouble != 0 }
	if slices.ContainsFunc(output[max(0, len(output)-2*endLines):], troubled) {
		g.markLatest(inFailedCommand, len(output))
	}
}

// markLatest gives a sign to the running command's latest lines.
func (g *gatherer) markLatest(one sign, count int) {
	for i := max(0, len(g.candidates)-count); i < len(g.candidates); i++ {
		g.candidates[i].signs.set(one, g.candidates[i].command == g.command)
	}
}

func (g *gatherer) add(number int, raw, text []byte) {
	if len(g.candidates) == maxCandidates {
		g.sift()
	}
	g.position++
	if !g.phase.has(inCleanup) {
		g.scriptEnd = g.position
	}
	g.folded = lowerASCII(g.folded, text)
	next := candidate{
		number:   number,
		signs:    signsOf(raw, text, g.folded) | g.phase,
		position: g.position,
		follows:  g.position > 1 && g.previous.command == g.command,
		command:  g.command.held(),
	}
	next.shape, next.kind = fingerprints(g.folded)
	next.signs |= g.layout(number, text) | g.alarmSigns(next.signs)
	g.previous = next

	last := len(g.candidates)
	if last == smallLog { // growing by steps would leave several times as much garbage
		g.candidates = slices.Grow(g.candidates, maxCandidates-last)
	}
	g.candidates = slices.Grow(g.candidates, 1)[:last+1]
	next.text = g.candidates[last].text[:0] // the buffer of a line that was sifted out
	next.text = appendClipped(next.text, text, next.width())
	g.candidates[last] = next
}

// layout compares a line with the one before it.
func (g *gatherer) layout(number int, text []byte) (found signs) {
	indent := len(text) - len(unindented(text))
	var start [4]byte
	copy(start[:], text[indent:])
	found.set(afterBlank, number > g.previous.number+1)
	found.set(deeper, indent > g.indent)
	found.set(sameStart, start == g.start)
	g.indent = indent
	g.start = start
	return found
}

// alarmSigns tells a first error from those that it begets.
func (g *gatherer) alarmSigns(own signs) (found signs) {
	if own&alarms == 0 || own.has(stamped) {
		return 0
	}
	found.set(firstAlarm, g.lastAlarm == 0)
	found.set(freshAlarm, g.lastAlarm == 0 || g.position-g.lastAlarm > quietLines)
	g.lastAlarm = g.position
	return found
}

// sift drops all but the best of the lines that are no longer recent.
func (g *gatherer) sift() {
	older := len(g.candidates) - recentLines
	g.ranker.markRepeats(g.candidates[:older])
	g.ranker.markNames(g.candidates[:older])
	values := g.ranker.values(g.candidates[:older])
	least := threshold(values, olderLines)
	kept := 0
	dropped := false
	for i := range g.candidates {
		if i < older && values[i] <= least {
			g.commands.release(g.candidates[i].command)
			dropped = true
			continue
		}
		g.candidates[i].follows = g.candidates[i].follows && !dropped
		dropped = false
		g.candidates[kept], g.candidates[i] = g.candidates[i], g.candidates[kept]
		kept++
	}
	g.candidates = g.candidates[:kept]
}

// threshold returns a value that at most count of the values exceed, and nearly that many. Halving the range finds
// it sooner than sorting would.
func threshold(values []float64, count int) float64 {
	low, high := math.SmallestNonzeroFloat32, slices.Max(values)
	const halvings = 12
	for range halvings {
		middle := math.Sqrt(low * high)
		above := 0
		for _, value := range values {
			if value > middle {
				above++
			}
		}
		if above > count {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// finish adds the signs that only the log's end can tell.
func (g *gatherer) finish() {
	g.endCommand()
	g.ranker.markRepeats(g.candidates)
	g.ranker.markNames(g.candidates)
	for i := range g.candidates {
		c := &g.candidates[i]
		c.signs.set(lastTwentyOfLog, g.position-c.position < 20)
		if c.signs.has(inCleanup) {
			continue
		}
		if c.command == g.lastCommand {
			c.signs &^= 1 << inSetup // the job got no further
			c.signs.set(inLastCommand, true)
		}
		toEnd := g.scriptEnd - c.position
		c.signs.set(lastTen, toEnd < 10)
		c.signs.set(lastFifty, toEnd < 50)
		c.signs.set(lastThreeHundred, toEnd < 300)
		if c.signs.has(lastFifty) {
			c.signs &^= 1<<commonKind | 1<<routine // a list that ends the script is a report
		}
	}
}

// fingerprints hashes a line without what numbers and hashes are made of: all of it, and its beginning.
func fingerprints(folded []byte) (shape, kind uint64) {
	const kindLetters = 6
	const hashPrime = 31
	letters := 0
	for _, c := range folded {
		if c <= ' ' || isDigit(c) || c >= 'a' && c <= 'f' {
			continue
		}
		shape = shape*hashPrime + uint64(c)
		letters++
		if letters <= kindLetters {
			kind = shape
		}
	}
	return shape, kind
}
