package joblog

import "bytes"

// How much a line sounds like the cause of a failure.
const (
	harmless  = -100 // reports a success, whatever else it says
	complaint = 2    // words that errors use, and other lines too
	located   = 5    // starts with file:line, or starts a diff
	failure   = 7    // labelled as an error
	fatal     = 9    // a failed test or a crash
)

// weigh judges a line by conventions that most tools share. It gets the line raw, cleaned and in lower case.
func weigh(raw, text, folded []byte) int {
	start := bytes.TrimLeft(folded, " \t")
	if hasPrefix(start, "ok ", "pass ", "pass:", "--- pass", "--- skip", "=== run", "# subtest", "✓", "✔", "√") ||
		bytes.HasSuffix(folded, []byte(". ok")) || bytes.Contains(text, []byte(" PASSED")) {
		return harmless
	}
	weight, signs, doubt := 0, 0, 0
	if hasPrefix(start, "not ok", "✕", "✗", "✖", "✘", "×", "●", "❌") {
		weight = fatal
	} else if isLocation(start) || hasPrefix(start, "@@ -") {
		weight = located
	}
	for from, to := 0, 0; from < len(folded); from = to + 1 {
		for to = from; to < len(folded) && isLetter(folded[to]); {
			to++
		}
		if to-from < 2 {
			continue
		}
		if w := weighWord(text, folded, from, to); w > 0 && counts(folded[:from], folded[to:]) {
			weight, signs = max(weight, w), signs+1
		} else if w < 0 && signs == 0 {
			doubt = -w
		}
	}
	if weight == 0 {
		return 0
	}
	if signs > 1 || bytes.Contains(raw, []byte("31m")) || bytes.Contains(raw, []byte("[31;")) { // red
		weight++
	}
	if stamp := bytes.TrimPrefix(
		start,
		[]byte("["),
	); len(stamp) > 4 && isDigit(stamp[0]) && isDigit(stamp[3]) ||
		hasPrefix(start, `{"`, "time=") {
		doubt += 2 // an application's own log, which reports errors that it survives
	}
	return weight - doubt
}

// weighWord is negative for a word that plays down the rest of its line.
func weighWord(text, folded []byte, from, to int) int {
	word, after := folded[from:to], folded[to:]
	shouted, labels := text[to-1] < 'a', hasPrefix(after, ":", "[", "!")
	switch string(word) {
	case "warning", "warn", "deprecated", "debug", "info", "note", "notice":
		return -4
	case "panicked", "traceback", "segmentation", "segfault", "oomkilled", "assertion":
		return fatal
	case "fail", "failed", "failure", "failures", "failing", "panic", "fatal", "killed", "aborted":
		if shouted || labels || text[from] < 'a' && len(after) == 0 {
			return fatal
		}
		return complaint + 2
	case "error", "err", "exception", "critical":
		if shouted || labels || from == 0 || hasPrefix(after, "  ") || bytes.HasSuffix(folded[:from], []byte(": ")) {
			return failure
		}
		return complaint
	case "cannot",
		"unable",
		"denied",
		"refused",
		"forbidden",
		"unauthorized",
		"undefined",
		"unresolved",
		"unexpected",
		"expected",
		"invalid",
		"missing",
		"unknown",
		"conflict",
		"timeout",
		"exceeded",
		"rejected",
		"mismatch",
		"errors",
		"violation",
		"unsupported":
		return complaint
	case "no", "not", "out", "could", "timed", "caused", "died":
		if hasPrefix(
			folded[from:],
			"no such",
			"no space",
			"no rule",
			"not found",
			"out of memory",
			"could not",
			"timed out",
			"caused by",
			"died at",
		) {
			return located
		}
	}
	if labels && (bytes.HasSuffix(text[:to], []byte("Error")) || bytes.HasSuffix(text[:to], []byte("Exception"))) {
		return failure + 1
	}
	return 0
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

// isLocation reports whether a line starts like src/cart.c:12.
func isLocation(text []byte) bool {
	file, rest, _ := bytes.Cut(text, []byte{':'})
	dot := bytes.LastIndexByte(file, '.')
	return len(rest) > 0 && isDigit(rest[0]) && dot > 0 && dot < len(file)-1 && isLetter(file[dot+1]) &&
		bytes.IndexByte(file, ' ') < 0
}
