package cli

// This file rewords the engine's messages, which are written for a model that calls tools, for whoever types commands.

import (
	"regexp"
	"strings"
	"sync"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// Patterns are compiled on first use, since the server never needs them.
var (
	// messagePart matches what may need another spelling, and quoted text, which is people's own and stays.
	messagePart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`\b[a-z_]+=(?:"[^"\s]*"|\[[^\]]*\]|[^\s,;]*[^\s,;.])|"(?:[^"\\\n]|\\.)*"|[\w./:@=-]*\w`,
		)
	})
	paramList = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^Required: .*\. Optional: .*$`)
	})
	nearestNames = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`unknown parameter "([^"]*)"(; the nearest: [\w, ]+)?|missing required: [^.\n]+`)
	})
	questionHead = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Confirm gitlab_(\w+)/(\w+)`) })
)

func (inv *invocation) writes() bool { return inv.action.Effect != catalog.Read }

// spell writes a parameter with its value as this invocation would have it.
func (inv *invocation) spell(name, value string) string {
	if inv.isCall {
		return name + "=" + value
	}
	if value == "true" {
		return flagOf(name)
	}
	return flagOf(name) + " " + value
}

// flagOf spells a parameter as help does.
func flagOf(name string) string {
	if name == "project_id" || name == "group_id" {
		name = strings.TrimSuffix(name, "_id")
	}
	return "--" + dashed(name)
}

func (inv *invocation) takes(name string) bool {
	return inv.action.Params().Find(name) != nil || inv.action.Options().Find(name) != nil
}

// reword spells the actions and parameters in a message as commands and flags.
func (inv *invocation) reword(message string) string {
	terminalWords := strings.NewReplacer(
		"Show the user these targets, and if they approve, repeat",
		"To apply this to these targets, repeat",
		"Show the user these, and if they approve, repeat",
		"To apply this to these instead, repeat",
		"No project_id was given, so this is",
		"Using",
		"the server is in safe mode",
		"safe mode is on",
		"this server works with",
		"this command works with",
		"repeat the call",
		"repeat the command",
		"once the user confirms",
		"once you confirm",
		"50 by default, at most 3600",
		"At most 3600, which is the default in a terminal or with --exit-status; else 50",
		"call again",
		"run it again",
		"The user can allow it",
		"You can allow it",
	)
	message = terminalWords.Replace(message)
	if !inv.isCall {
		usage := "Usage: " + usageLine(inv.action) + "; --help lists the flags."
		message = paramList().ReplaceAllLiteralString(message, usage)
		message = nearestNames().ReplaceAllStringFunc(message, inv.rewordNames)
	}
	return messagePart().ReplaceAllStringFunc(message, inv.rewordPart)
}

// rewordNames rewords a phrase in which even a plain word such as title is a parameter.
func (inv *invocation) rewordNames(phrase string) string {
	head, names, _ := strings.Cut(phrase, ": ")
	if unknown, ok := strings.CutPrefix(head, `unknown parameter "`); ok {
		name, rest, _ := strings.Cut(unknown, `"`)
		head = "unknown flag --" + dashed(name) + rest
	}
	if names == "" {
		return head
	}
	return head + ": " + messagePart().ReplaceAllStringFunc(names, func(name string) string {
		if inv.takes(name) {
			return flagOf(name)
		}
		return name
	})
}

func (inv *invocation) rewordPart(part string) string {
	if id, ok := strings.CutPrefix(part, "gitlab://tools/"); ok && catalog.Get(id) != nil {
		return `"gitlab-mcp ` + commandOf(catalog.Get(id)) + ` --help"`
	}
	name, value, isPair := strings.Cut(part, "=")
	switch action := catalog.Get(part); {
	case inv.isCall:
	case action != nil:
		return `"` + commandOf(action) + `"`
	case isPair && inv.takes(name):
		return inv.spell(name, strings.Trim(value, `"[]`))
	case strings.Contains(part, "_") && inv.takes(part):
		return flagOf(part)
	}
	return part
}

// rewordRemarks rewords the notes that head a result in Markdown. Those of call stay as a tool would give them.
func (inv *invocation) rewordRemarks(markdown string) string {
	if inv.isCall {
		return markdown
	}
	lines := strings.Split(markdown, "\n")
	for i := 1; i < len(lines); i++ {
		switch line := lines[i]; {
		case strings.HasPrefix(line, "Note: "), strings.HasPrefix(line, "More"):
			lines[i] = inv.reword(line)
		case line != "":
			return strings.Join(lines, "\n")
		}
	}
	return strings.Join(lines, "\n")
}

// A rewordedError keeps its cause for errors.Is.
type rewordedError struct {
	text  string
	cause error
}

func (e *rewordedError) Error() string { return e.text }
func (e *rewordedError) Unwrap() error { return e.cause }

func (inv *invocation) reworded(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if !inv.writes() { // after another fault, binding does not look for the default project
		text = strings.Replace(text, "\nmissing required: project_id.\n", "\n", 1)
	}
	if rest, ok := strings.CutPrefix(text, inv.action.ID+": "); ok && !inv.isCall {
		return &rewordedError{commandOf(inv.action) + ": " + inv.reword(rest), err}
	}
	return &rewordedError{inv.reword(text), err}
}

// forPerson names a question's action as a command. The rest holds the user's own values, and stays.
func forPerson(question string) string {
	match := questionHead().FindStringSubmatch(question)
	if match == nil {
		return question
	}
	return "Confirm " + domainWord(match[1]) + " " + dashed(match[2]) + question[len(match[0]):]
}
