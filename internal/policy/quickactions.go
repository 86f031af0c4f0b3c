package policy

import (
	"slices"
	"strings"
)

// MarkdownCommandsSince is a version from which GitLab surely finds quick actions with its Markdown
// parser. Before, it used a regular expression that knows less (lib/gitlab/quick_actions/extractor.rb).
const MarkdownCommandsSince = "17.0"

const (
	byteOrderMark = "\uFEFF"
	codeIndent    = 4 // spaces that make a line code
	maxCommands   = 20
	maxCommand    = 40
)

// Defuse makes each quick action in a text inert with a backslash, which Markdown does not show,
// and returns the commands that it found. It spares fenced code where GitLab surely does too.
func Defuse(text string) (inert string, commands []string) { return defuse(text, false) }

// DefuseForAnyVersion is Defuse for an instance that may be older than MarkdownCommandsSince.
func DefuseForAnyVersion(text string) (inert string, commands []string) { return defuse(text, true) }

func defuse(text string, old bool) (inert string, commands []string) {
	if !strings.Contains(text, "/") {
		return text, nil
	}
	lines := strings.Split(text, "\n")
	seen := strings.Split(strings.ReplaceAll(text, "\r", ""), "\n") // GitLab drops these first, wherever they are
	var oldCode []bool
	if old {
		oldCode = codeForExpression(seen)
	}
	seen[0] = strings.TrimPrefix(seen[0], byteOrderMark) // as the Markdown parser does
	code := codeForMarkdown(seen)
	for i, line := range seen {
		spared := code[i] && (!old || oldCode[i] || !strings.HasPrefix(line, "/"))
		command := commandOf(line)
		if spared || command == "" {
			continue
		}
		lines[i] = strings.Replace(lines[i], "/", `\/`, 1)
		if !slices.Contains(commands, command) && len(commands) < maxCommands {
			commands = append(commands, command)
		}
	}
	return strings.Join(lines, "\n"), commands
}

// folders start paths. Any other word may be a command in a newer GitLab.
var folders = []string{
	"api", "app", "bin", "boot", "builds", "dev", "etc", "home", "lib", "mnt", "opt", "proc", "root", "sbin", "srv",
	"sys", "tmp", "usr", "var",
}

// commandOf returns the /command that starts a line, in lower case, or nothing.
func commandOf(line string) string {
	// Ruby folds ſ and ß to ASCII when it ignores case, and takes \f and \v as space.
	const letters = "abcdefghijklmnopqrstuvwxyz_0123456789ſß\f\v"
	if indentOf(line) < codeIndent {
		line = strings.TrimLeft(line, " ")
	}
	if !strings.HasPrefix(line, "/") {
		return ""
	}
	end := strings.IndexAny(line, " \t\n")
	if end >= 0 {
		line = line[:end]
	}
	word := strings.ToLower(line)
	name := word[1:]
	if name == "" || strings.Trim(name, letters) != "" || slices.Contains(folders, name) {
		return ""
	}
	return word[:min(len(word), maxCommand)]
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
