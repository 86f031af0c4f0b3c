package joblog

import (
	"bytes"
	"math/bits"
)

// A sign is something about a line that bears on whether it explains a failure. Signs are conventions that many
// tools share, never the words of one project.
type sign uint

const (
	// What a line says.
	passed      sign = iota // a test or step went well or was skipped, whatever else the line says
	failedTest              // FAIL, not ok, ✗
	crash                   // panic, traceback, killed
	errorLabel              // error:, [error], ERROR
	exception               // KeyError:
	failWord                // "failed" in a sentence
	errorWord               // "error" in a sentence
	complaint               // cannot, denied, no such
	expectation             // expected, actual, assert
	warning
	remark     // info, debug, note
	tally      // 3 failed, 12 passed
	exitStatus // a tool passes on another's failure
	progress   // starts like "Compiling"

	// How it looks.
	location // names a line of a file
	frame    // of a stack trace
	pointer  // ^~~ under a piece of source
	diff
	numbered // starts like "1)"
	banner   // a rule, with or without a title
	stamped  // starts with a time, as an application's own log does
	indented
	red
	green

	// Where it stands.
	afterBlank
	deeper    // indented further than the line before
	sameStart // begins as the line before does
	inSetup   // before the job's script
	inCleanup // after it
	inLastCommand
	inFailedCommand // one whose last lines speak of failure
	endsCommand     // among a command's last lines
	lastTen         // lines of the script
	lastFifty
	lastThreeHundred
	lastTwentyOfLog // whatever step wrote them
	namesFailure    // holds the name of a test that is reported as failed elsewhere
	firstAlarm      // of its command
	freshAlarm      // the first for a while
	repeated        // an earlier line differs only in numbers
	chatter         // several earlier lines do
	commonKind      // many earlier lines begin with its first words
	routine         // so do many lines anywhere, and it raises no alarm
	rareKind        // hardly any other does

	signCount
)

// signs is a set of signs.
type signs uint64

const (
	alarms signs = 1<<failedTest | 1<<crash | 1<<errorLabel | 1<<exception
	// messages say what is wrong.
	messages = alarms | 1<<failWord | 1<<complaint | 1<<expectation
)

func (s signs) has(one sign) bool { return s&(1<<one) != 0 }

// set adds a sign if it holds.
func (s *signs) set(one sign, holds bool) {
	if holds {
		*s |= 1 << one
	}
}

func (s signs) all(yield func(sign) bool) {
	for s != 0 && yield(sign(bits.TrailingZeros64(uint64(s)))) {
		s &= s - 1
	}
}

// signsOf finds the signs that a line has by itself. It gets the line raw, cleaned, and with ASCII in lower case.
func signsOf(raw, text, folded []byte) signs {
	start := unindented(folded)
	found := wordSigns(text, folded) | colours(raw)
	found.set(indented, len(start) < len(folded))
	found.set(location, namesLine(start))
	found.set(pointer, bytes.HasSuffix(start, []byte("^")) || bytes.HasSuffix(start, []byte("~~")))
	found.set(passed, bytes.HasSuffix(start, []byte(". ok")))
	if len(start) > 0 {
		found |= openingSigns(text, start, found.has(location))
	}
	if found.has(passed) {
		const wording = 1<<location - 1
		return found&^wording | 1<<passed
	}
	return found
}

// openingSigns reads how a line begins. Only the openings with its first byte are tried, for speed.
func openingSigns(text, start []byte, located bool) (found signs) {
	switch start[0] {
	case 'a', 'f':
		found.set(frame, located && hasPrefix(start, "at ", "from ", `file "`))
	case 'd':
		found.set(diff, hasPrefix(start, "diff "))
	case 'e':
		found.set(failedTest, hasPrefix(text, "E  "))
	case 'm':
		found.set(exitStatus, hasPrefix(start, "make") && bytes.Contains(start, []byte("] error ")))
	case 'n':
		found.set(failedTest, hasPrefix(start, "not ok"))
	case 'o', 'p', 's', 'x':
		found.set(passed, hasPrefix(start, "ok ", "ok\t", "pass ", "pass:", "skip", "xfail"))
	case 't', '{':
		found.set(stamped, hasPrefix(start, "time=", `{"`))
	default:
		if !isLetter(start[0]) {
			return markSigns(start)
		}
	}
	return found
}

// markSigns reads a line that begins with a digit or a symbol.
func markSigns(start []byte) (found signs) {
	found.set(passed, hasPrefix(start, "=== run", "# subtest", "[+]", "✓", "✔", "√"))
	found.set(failedTest, hasPrefix(start, "✕", "✗", "✖", "✘", "×", "●", "❌", "[-]"))
	found.set(banner, hasPrefix(start, "====", "----", "____", "****", "####", "━━"))
	found.set(diff, hasPrefix(start, "+", "-", "@@ ") && !found.has(banner))
	found.set(frame, len(start) > 2 && start[0] == '#' && isDigit(start[1]))
	found.set(numbered, isDigit(start[0]) && hasPrefix(bytes.TrimLeft(start, "0123456789"), ")", ". "))
	stamp := bytes.TrimPrefix(start, []byte("["))
	found.set(stamped, len(stamp) > 4 && isDigit(stamp[0]) && isDigit(stamp[1]) && isDigit(stamp[3]))
	return found
}

func unindented(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

func colours(raw []byte) (found signs) {
	if bytes.IndexByte(raw, escape) < 0 {
		return 0
	}
	found.set(red, bytes.Contains(raw, []byte("31m")) || bytes.Contains(raw, []byte("[31;")) ||
		bytes.Contains(raw, []byte("91m")))
	found.set(green, bytes.Contains(raw, []byte("32m")) || bytes.Contains(raw, []byte("[32;")))
	return found
}

func wordSigns(text, folded []byte) (found signs) {
	first := true
	for from, to := 0, 0; from < len(folded); from = to + 1 {
		to = from
		for to < len(folded) && isLetter(folded[to]) {
			to++
		}
		if to-from < 2 {
			continue
		}
		found.set(progress, first && bytes.HasSuffix(folded[from:to], []byte("ing")) && folded[from] != 'w')
		first = false
		meaning := signOfWord(text, folded, from, to)
		if meaning == signCount || !counts(folded[:from], folded[to:]) {
			continue
		}
		playedDown := found.has(warning) && alarms.has(meaning)
		found.set(meaning, !playedDown)
	}
	return found
}

// signOfWord returns signCount for a word that means nothing.
func signOfWord(text, folded []byte, from, to int) sign {
	before, after := folded[:from], folded[to:]
	next := byte(0)
	if len(after) > 0 {
		next = after[0]
	}
	shouted := text[to-1] < 'a'
	counted := from > 1 && before[from-1] == ' ' && isDigit(before[from-2]) && next != ':'
	labels := shouted || next == ':' || next == '[' || next == ']' || next == '!'
	switch string(folded[from:to]) {
	case "pass", "skip", "skipped", "xfail", "xfailed", "xpass":
		if shouted {
			return passed
		}
	case "warning", "warn", "deprecated":
		return warning
	case "debug", "info", "note", "notice":
		return remark
	case "panicked", "traceback", "segmentation", "segfault", "oomkilled", "panic", "fatal", "killed", "aborted":
		return crash
	case "fail", "failed", "failure", "failures", "failing":
		if labels || text[from] < 'a' && len(after) == 0 {
			return failedTest
		}
		if counted {
			return tally
		}
		return failWord
	case "error", "err", "errors", "exception", "critical":
		if labels || from == 0 || hasPrefix(after, "  ") || bytes.HasSuffix(before, []byte(": ")) {
			return errorLabel
		}
		if counted {
			return tally
		}
		return errorWord
	case "passed":
		if shouted {
			return passed
		}
		if counted {
			return tally
		}
	case "passing", "tests", "examples", "problem", "problems":
		if counted {
			return tally
		}
	case "expected", "actual", "got", "want", "received", "assert", "assertion", "asserting", "should":
		return expectation
	case "cannot", "unable", "denied", "refused", "forbidden", "unauthorized", "undefined", "unresolved",
		"unexpected", "invalid", "illegal", "missing", "unknown", "unrecognized", "conflict", "timeout", "exceeded",
		"rejected", "mismatch", "violation", "unsupported", "incompatible", "incorrect", "wrong", "bad", "must":
		return complaint
	case "no", "not", "out", "could", "couldn", "can", "does", "doesn", "did", "is", "timed", "caused", "died", "too":
		if hasPrefix(folded[from:], "no such", "no space", "no rule", "not found", "not defined", "out of memory",
			"could not", "couldn't", "can't", "does not", "doesn't", "did not", "is not", "timed out", "caused by",
			"died at", "too ") {
			return complaint
		}
	case "exit", "exited", "returned":
		if hasPrefix(after, " code", " status", " with", " non-zero") && !bytes.HasSuffix(after, []byte(" 0")) {
			return exitStatus
		}
	case "line", "lines":
		if len(after) > 1 && after[0] == ' ' && isDigit(after[1]) {
			return location
		}
	}
	if labels && (bytes.HasSuffix(text[:to], []byte("Error")) || bytes.HasSuffix(text[:to], []byte("Exception"))) {
		return exception
	}
	return signCount
}

// counts rules out a word that is part of a name (http-errors, error.go) or that reports none (0 failed, errors: 0).
func counts(before, after []byte) bool {
	inName := len(before) > 0 && bytes.IndexByte([]byte("-_/"), before[len(before)-1]) >= 0 ||
		len(after) > 1 && bytes.IndexByte([]byte("-_/.@"), after[0]) >= 0 && after[1] > ' '
	none := string(before) == "0 " || bytes.HasSuffix(before, []byte(" 0 ")) ||
		bytes.HasSuffix(before, []byte("no ")) ||
		hasPrefix(after, ": 0", "=0", " 0", ": nil", "=nil", ": <nil>", `":null`)
	return !inName && !none
}

// namesLine reports whether a text holds something like cart.c:12 or Cart.cs(12,5).
func namesLine(text []byte) bool {
	const longestExtension = 5
	for i := 2; i < len(text)-1; i++ {
		if text[i] != ':' && text[i] != '(' || !isDigit(text[i+1]) {
			continue
		}
		name := i
		for name > 0 && isLetter(text[name-1]) {
			name--
		}
		if name > 0 && name < i && i-name <= longestExtension && text[name-1] == '.' {
			return true
		}
	}
	return false
}

func hasPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		// The first byte spares most lines the comparison.
		if len(text) >= len(prefix) && text[0] == prefix[0] && string(text[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}
