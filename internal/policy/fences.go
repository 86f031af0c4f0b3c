package policy

// This file tells which lines GitLab surely takes for fenced code. Where it could end
// a fence elsewhere than we do, no later line counts as code.

import (
	"slices"
	"strings"
)

// codeForMarkdown follows CommonMark, as far as that takes no knowledge of lists and quotes.
func codeForMarkdown(lines []string) []bool {
	code := make([]bool, len(lines))
	var open []string // the ends that blocks which may have begun are waiting for
	for i := 0; i < len(lines); i++ {
		line := strings.TrimRight(lines[i], " \t")
		fence := fenceOf(line)
		switch {
		case fence != "" && len(open) > 0:
			return code
		case fence != "":
			end := fenceEnd(lines, i, fence)
			if end == 0 {
				return code
			}
			for ; i < end; i++ {
				code[i] = true
			}
		case len(open) == 0 && strings.HasPrefix(line, "<!--"): // surely a comment, so a fence in it is none
			for i < len(lines) && !strings.Contains(lines[i], "-->") {
				i++
			}
		default:
			open = blocksAfter(line, i == 0, open)
		}
	}
	return code
}

// Ends of blocks, beside the texts that end HTML.
const (
	atBlankLine = ""
	atPair      = "\n" // followed by the mark that a line must repeat
	never       = "\r" // no line holds it
)

// blocksAfter returns the ends that are awaited after a line.
func blocksAfter(line string, first bool, open []string) []string {
	inner := strings.TrimLeft(line, " \t")
	if slices.Contains(open, atPair+line) && len(open) == 1 {
		return nil
	}
	var begun []string
	switch {
	case strings.HasPrefix(inner, "<"):
		begun = append(begun, htmlEnd(inner))
	case line == ">>>" && len(open) == 0, line == "$$" && len(open) == 0, first && isFrontMatter(line):
		begun = append(begun, atPair+line)
	case strings.HasPrefix(inner, ">>>"), strings.HasPrefix(inner, "$$") && !strings.HasSuffix(inner[2:], "$$"),
		first && isFrontMatter(inner[:min(len(inner), 3)]):
		begun = append(begun, never)
	}
	for _, end := range begun {
		if !slices.Contains(open, end) {
			open = append(open, end)
		}
	}
	return slices.DeleteFunc(open, func(end string) bool {
		if end == atBlankLine {
			return line == ""
		}
		return strings.Contains(strings.ToLower(line), end)
	})
}

func isFrontMatter(line string) bool { return line == "---" || line == "+++" || line == ";;;" }

// htmlEnd returns what ends the HTML block that a line may begin.
func htmlEnd(line string) string {
	line = strings.ToLower(line)
	for _, tag := range [...]string{"pre", "script", "style", "textarea"} {
		rest, found := strings.CutPrefix(line, "<"+tag)
		if found && (rest == "" || strings.ContainsAny(rest[:1], " \t>")) {
			return "</" + tag + ">"
		}
		if found {
			return never // parsers differ
		}
	}
	switch {
	case strings.HasPrefix(line, "<!--"):
		return "-->"
	case strings.HasPrefix(line, "<?"):
		return "?>"
	case strings.HasPrefix(line, "<![cdata["):
		return "]]>"
	case strings.HasPrefix(line, "<!"):
		return ">"
	}
	return atBlankLine
}

// fenceOf returns the indent and marks with which a line opens a fence, or nothing.
func fenceOf(line string) string {
	const shortest = 3
	marks := strings.TrimLeft(line, " ")
	for _, mark := range [...]string{"`", "~"} {
		info := strings.TrimLeft(marks, mark)
		if len(marks)-len(info) >= shortest && (mark == "~" || !strings.Contains(info, "`")) {
			return line[:len(line)-len(info)]
		}
	}
	return ""
}

// fenceEnd returns the line that closes the fence, or 0 if that is in doubt. An
// indented fence may be in a list item, which the first line indented less ends.
func fenceEnd(lines []string, start int, fence string) int {
	marks := strings.TrimLeft(fence, " ")
	indent := fence[:indentOf(fence)]
	for i := start + 1; i < len(lines); i++ {
		line := strings.TrimRight(lines[i], " \t")
		inner := strings.TrimLeft(line, " \t")
		closes := strings.HasPrefix(inner, marks) && strings.Trim(inner, marks[:1]) == ""
		slightlyIndented := indent == "" && indentOf(line) < codeIndent && !strings.Contains(line, "\t")
		switch {
		case line != "" && !strings.HasPrefix(line, indent):
			return 0
		case closes && (line == indent+inner || slightlyIndented):
			return i
		case closes && indent != "":
			return 0
		}
	}
	if indent == "" {
		return len(lines)
	}
	return 0
}

// codeForExpression follows the older extractor. For it a fence is three backticks at the start of a line, up to a
// line of just those; and inline code, HTML and >>> quotes may each run over lines and end inside a fence.
func codeForExpression(lines []string) []bool {
	const fence = "```"
	code := make([]bool, len(lines))
	inBlock := false // HTML or a quote may have begun
	mayEndBlock := func(line string) bool { return strings.HasPrefix(line, "</") || line == ">>>" }
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if !strings.HasPrefix(line, fence) {
			inBlock = inBlock || strings.HasPrefix(line, "<") || strings.HasPrefix(line, ">>>")
			openTag := strings.HasPrefix(line, "</") && !strings.HasSuffix(line, ">")
			if openTag || leavesInlineCodeOpen(line) {
				return code
			}
			continue
		}
		length := slices.Index(lines[i+1:], fence)
		if length < 0 || length == 0 && line == fence { // an empty fence does not end there
			return code
		}
		for end := i + 1 + length; i < end; i++ {
			if inBlock && mayEndBlock(lines[i]) {
				return code
			}
			code[i] = true
		}
	}
	return code
}

// leavesInlineCodeOpen pairs backticks as the older extractor does: with at least one character between them.
func leavesInlineCodeOpen(line string) bool {
	for {
		_, rest, opened := strings.Cut(line, "`")
		if !opened {
			return false
		}
		_, after, closed := strings.Cut(rest[min(1, len(rest)):], "`")
		if !closed {
			return true
		}
		line = after
	}
}
