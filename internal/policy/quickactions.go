package policy

import (
	"slices"
	"strings"
)

// Defuse makes each quick action in a text inert with a backslash, which
// Markdown does not show, and returns the commands that it found.
//
// GitLab runs any line that starts with /command in a top-level paragraph. We
// spare only fenced code, and only while no construct has been seen that could
// make GitLab end a fence elsewhere than we do.
func Defuse(text string) (inert string, commands []string) {
	if !strings.Contains(text, "/") {
		return text, nil
	}
	lines := strings.SplitAfter(text, "\n")
	trusted := true
	for i := 0; i < len(lines); i++ {
		line := plainLine(lines[i])
		if fence := fenceOf(line); fence != "" && trusted {
			if end := fenceEnd(lines, i, fence); end > 0 {
				i = end
				continue
			}
			trusted = false
		}
		if opensBlock(line, i == 0) {
			trusted = false
		}
		if command := commandOf(line); command != "" {
			lines[i] = strings.Replace(lines[i], "/", `\/`, 1)
			if !slices.Contains(commands, command) && len(commands) < 20 {
				commands = append(commands, command)
			}
		}
	}
	return strings.Join(lines, ""), commands
}

// plainLine drops carriage returns wherever they are, as GitLab does first.
func plainLine(line string) string {
	return strings.TrimRight(strings.ReplaceAll(line, "\r", ""), " \t\n")
}

func fenceOf(line string) string {
	marks := strings.TrimLeft(line, " ")
	for _, mark := range [...]string{"`", "~"} {
		info := strings.TrimLeft(marks, mark)
		if n := len(marks) - len(info); n >= 3 && (mark == "~" || !strings.Contains(info, "`")) {
			return line[:len(line)-len(info)]
		}
	}
	return ""
}

// fenceEnd returns the line that closes the fence, or 0 if that is in doubt. An
// indented fence may be in a list item, which the first line indented less ends.
func fenceEnd(lines []string, start int, fence string) int {
	marks := strings.TrimLeft(fence, " ")
	indent := fence[:len(fence)-len(marks)]
	for i := start + 1; i < len(lines); i++ {
		line := plainLine(lines[i])
		inner := strings.TrimLeft(line, " \t")
		closes := strings.HasPrefix(inner, marks) && strings.Trim(inner, marks[:1]) == ""
		switch {
		case line != "" && !strings.HasPrefix(line, indent):
			return 0
		case closes && (line == indent+inner || indent == "" && len(line)-len(inner) < 4 && !strings.Contains(line, "\t")):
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

// opensBlock reports whether a line may open HTML, maths, front matter or a multi-line quote.
func opensBlock(line string, first bool) bool {
	inner := strings.TrimLeft(line, " \t")
	frontMatter := first &&
		(strings.HasPrefix(inner, "---") || strings.HasPrefix(inner, "+++") || strings.HasPrefix(inner, ";;;"))
	return frontMatter || strings.HasPrefix(inner, "<") || strings.HasPrefix(inner, ">>>") ||
		strings.HasPrefix(inner, "$$")
}

func commandOf(line string) string {
	if !strings.HasPrefix(line, "    ") { // indented less, it is still a paragraph
		line = strings.TrimLeft(line, " ")
	}
	word, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(line), "\t", " "), " ")
	name, slashed := strings.CutPrefix(word, "/")
	// Ruby folds these two letters to ASCII when it ignores case.
	if !slashed || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_0123456789ſß\f\v") != "" ||
		strings.ContainsAny(name, "/.-") {
		return ""
	}
	// Any other word may be a command in a newer GitLab.
	folders := []string{
		"api",
		"app",
		"bin",
		"boot",
		"builds",
		"dev",
		"etc",
		"home",
		"lib",
		"mnt",
		"opt",
		"proc",
		"root",
		"sbin",
		"srv",
		"sys",
		"tmp",
		"usr",
		"var",
	}
	if slices.Contains(folders, name) {
		return ""
	}
	return word[:min(len(word), 40)]
}
