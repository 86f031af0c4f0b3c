//go:build soak

package scenario

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
)

// example is a call in a code block of the manual: a command, or an action with its parameters in JSON.
type example struct {
	page   string
	line   int
	words  []string        // of a command, after the program's name
	action *catalog.Action // nil for a command that only the command line has
	params params
	fails  bool // the command's comment starts with "fails"
}

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	namedAction = regexp.MustCompile("`(\\w+\\.\\w+)`")
)

// manualExamples returns the examples of the README and the manual, with their links pointing at instanceURL.
func manualExamples(t *testing.T, instanceURL string) []example {
	pages, _ := filepath.Glob("../../docs/*.md")
	var examples []example
	for _, page := range append(pages, "../../README.md", "../../SKILL.md") {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		text := strings.ReplaceAll(string(content), demo.URL, instanceURL)
		for _, match := range codeBlock.FindAllStringSubmatchIndex(text, -1) {
			before := text[:match[4]]
			block := text[match[4]:match[5]]
			var found []example
			switch text[match[2]:match[3]] {
			case "sh":
				found = commandExamples(block)
			case "console":
				found = commandExamples(typedLines(block))
			case "json":
				found = jsonExamples(block, lastAction(before))
			}
			for _, e := range found {
				e.page = page
				e.line += strings.Count(before, "\n") + 1
				examples = append(examples, e)
			}
		}
	}
	return examples
}

// lastAction returns the action that the paragraph before a block names first, or nil.
func lastAction(before string) *catalog.Action {
	paragraphs := strings.Split(before, "\n\n")
	for _, name := range namedAction.FindAllStringSubmatch(paragraphs[max(len(paragraphs)-2, 0)], -1) {
		action := catalog.Get(name[1])
		if action != nil {
			return action
		}
	}
	return nil
}

// jsonExamples takes each {"action", "params"}, and each object with a project_id as parameters of the action named.
func jsonExamples(block string, named *catalog.Action) []example {
	var examples []example
	decoder := json.NewDecoder(strings.NewReader(block))
	for {
		var object params
		if decoder.Decode(&object) != nil {
			return examples
		}
		line := strings.Count(block[:decoder.InputOffset()], "\n")
		id, _ := object["action"].(string)
		given, _ := object["params"].(params)
		switch {
		case id != "" && catalog.Get(id) == nil:
			examples = append(examples, example{line: line, words: []string{"call", id}})
		case id != "":
			examples = append(examples, example{line: line, action: catalog.Get(id), params: given})
		case named != nil && object["project_id"] != nil:
			examples = append(examples, example{line: line, action: named, params: object})
		}
	}
}

// typedLines blanks what a console block shows as output.
func typedLines(block string) string {
	var typed strings.Builder
	continued := false
	for line := range strings.Lines(block) {
		command, prompted := strings.CutPrefix(line, "$ ")
		if !prompted && !continued {
			command = "\n"
		}
		continued = strings.HasSuffix(command, "\\\n")
		typed.WriteString(command)
	}
	return typed.String()
}

// otherCommands are not calls: they serve, or change the machine. So does a command of flags alone.
var otherCommands = []string{"login", "logout", "setup", "completion", "doctor", "--http"}

var shellOperators = []string{"|", ">", "&&", "||"}

func among(words []string) func(string) bool {
	return func(word string) bool { return slices.Contains(words, word) }
}

func commandExamples(block string) []example {
	var examples []example
	for _, command := range shellCommands(strings.ReplaceAll(block, "go run ./cmd/gitlab-mcp", "gitlab-mcp")) {
		if command.words[0] != "gitlab-mcp" {
			continue
		}
		words := slices.DeleteFunc(command.words[1:], func(word string) bool { return word == "--demo" })
		end := slices.IndexFunc(words, among(shellOperators))
		if end >= 0 {
			words = words[:end]
		}
		isCall := slices.ContainsFunc(words, func(word string) bool { return !strings.HasPrefix(word, "-") })
		if !isCall || slices.ContainsFunc(words, among(otherCommands)) {
			continue
		}
		e := example{line: command.line, words: words, fails: strings.HasPrefix(command.comment, "fails")}
		if len(words) > 1 && words[0] == "call" {
			e.action, e.params = toolForm(words[1], words[2:])
		}
		examples = append(examples, e)
	}
	return examples
}

// toolForm turns the words of "call" into a tool's parameters. It gives up on what only the command line can do.
func toolForm(id string, words []string) (*catalog.Action, params) {
	given := params{}
	for _, word := range words {
		name, value, isPair := strings.Cut(word, "=")
		switch {
		case word == "--json" || word == "--yes":
		case strings.HasPrefix(word, "-") || strings.HasPrefix(value, "@"):
			return nil, nil
		case json.Unmarshal([]byte(word), &given) == nil:
		case !isPair || strings.Contains(name, "/"):
			given["url"] = word
		case given[name] != nil:
			given[name] = given[name].(string) + "," + value
		default:
			given[name] = value
		}
	}
	return catalog.Get(id), given
}

type shellCommand struct {
	line    int
	words   []string
	comment string
}

var shellToken = regexp.MustCompile(`\\\n|\n|#[^\n]*|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\[^\n]|[^\s'"\\])+`)

var shellQuoted = regexp.MustCompile(`'[^']*'|"(?:\\.|[^"\\])*"|\\.`)

// shellCommands splits a block as a shell does, without expanding anything.
func shellCommands(block string) []shellCommand {
	var commands []shellCommand
	var current shellCommand
	for _, span := range shellToken.FindAllStringIndex(block+"\n", -1) {
		token := (block + "\n")[span[0]:span[1]]
		switch {
		case token == "\\\n":
		case token == "\n":
			if current.words != nil {
				commands = append(commands, current)
			}
			current = shellCommand{}
		case token[0] == '#':
			current.comment = strings.TrimSpace(token[1:])
		default:
			if current.words == nil {
				current.line = strings.Count(block[:span[0]], "\n")
			}
			current.words = append(current.words, shellQuoted.ReplaceAllStringFunc(token, unquote))
		}
	}
	return commands
}

func unquote(quoted string) string {
	switch quoted[0] {
	case '\\':
		return quoted[1:]
	case '"':
		return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(quoted[1 : len(quoted)-1])
	}
	return quoted[1 : len(quoted)-1]
}
