package cli

// This file finds the action that a command line names. Actions are no cobra commands: only the one that is
// typed gets one, so that their number costs nothing at start-up.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

const (
	callName     = "call"
	maxNameWords = 5 // as in "mr emoji mr note list"
	suggestions  = 3
)

// shortDomains are the names that help and messages use in place of the catalog's.
var shortDomains = map[string]string{"merge_request": "mr"}

// usualVerbs are what other command lines call our verbs.
var usualVerbs = map[string]string{"view": "get", "show": "get", "ls": "list", "edit": "update", "new": "create"}

// route gives the root a command for the action that the arguments name, if any, and returns those for cobra.
func (a *app) route(root *cobra.Command, args []string) []string {
	var request []string
	if len(args) > 1 && (args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd) {
		request = args[:1]
		args = args[1:]
	}
	at := a.firstWord(args)
	if at == len(args) || request != nil && at == len(args)-1 {
		return append(append([]string{}, request...), args...) // cobra takes nil for the process's arguments
	}
	word := args[at]
	before := args[:at]
	after := args[at+1:]
	if word == "help" && len(after) > 0 && request == nil {
		return a.route(root, slices.Concat(before, after, []string{"--help"}))
	}
	isOwn := func(cmd *cobra.Command) bool { return cmd.Name() == word }
	own := slices.IndexFunc(root.Commands(), isOwn)
	if word != callName && (own >= 0 || word == "help" || word == "completion") {
		return slices.Concat(request, args)
	}

	cmd := &cobra.Command{Use: "action", ValidArgsFunction: a.completeAction}
	if word == callName {
		cmd = root.Commands()[own]
	} else {
		root.AddCommand(cmd)
		after = args[at:]
	}
	cmd.DisableFlagParsing = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.runAction(cmd, before, args) }
	return slices.Concat(request, []string{cmd.Name()}, after)
}

// firstWord returns the index of the first argument that is neither a flag nor a flag's value.
func (a *app) firstWord(args []string) int {
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			return i
		}
		name, _, hasValue := splitFlag(args[i])
		setting := a.settings.Lookup(name)
		own := ownFlag(name)
		takesValue := setting != nil && setting.NoOptDefVal == "" || own != nil && own.value != "" ||
			shortParams[name] != "" || name == "project" || name == "group"
		if takesValue && !hasValue {
			i++
		}
	}
	return len(args)
}

// lookupWords is catalog.Lookup for the words of a command.
func lookupWords(words ...string) *catalog.Action {
	action, _ := catalog.Lookup(idOf(words))
	return action
}

// idOf joins words to an id that the engine knows, if there is one. It keeps an alias, which may preset arguments.
func idOf(words []string) string {
	id := strings.Join(words, " ")
	action, _ := catalog.Lookup(id)
	if action != nil || len(words) < 2 {
		return id
	}
	last := len(words) - 1
	return strings.Join(words[:last], " ") + " " + cmp.Or(usualVerbs[words[last]], words[last])
}

// nameOfAction returns how many of the words name an action, or 0. In "branch delete merged" the last word could
// be a part of the name or a value, and only between two reads is that worth a guess.
func nameOfAction(words []string) (count int, err error) {
	var found *catalog.Action
	for n := 1; n <= min(len(words), maxNameWords); n++ {
		if n > 1 && strings.ContainsAny(words[n-1], "./: ") { // an id may have these, but a verb does not
			break
		}
		action := lookupWords(words[:n]...)
		domain := catalog.DomainNamed(catalog.SnakeCase(words[0]))
		switch {
		case action == nil, n == 1 && domain != nil && !domain.Direct:
			continue
		case found != nil && takesWord(found) && (found.Effect != catalog.Read || action.Effect != catalog.Read):
			return 0, fmt.Errorf("%q could mean two things; write %q, or %q", strings.Join(words[:n], " "),
				commandOf(action), commandOf(found)+" -- "+strings.Join(words[count:n], " "))
		}
		found = action
		count = n
	}
	return count, nil
}

// takesWord reports whether a plain word could be the action's first value.
func takesWord(action *catalog.Action) bool {
	slots := positionalParams(action)
	if len(slots) > 1 && slots[0].Name == "project_id" {
		slots = slots[1:]
	}
	return len(slots) > 0 && (slots[0].Type != catalog.Int || slots[0].Names != catalog.NoEntity)
}

// commandOf spells an action as it is typed.
func commandOf(action *catalog.Action) string {
	return domainWord(action.Domain) + " " + dashed(action.Name)
}

func domainWord(domain string) string { return cmp.Or(shortDomains[domain], dashed(domain)) }

func dashed(name string) string { return strings.ReplaceAll(name, "_", "-") }

// A verb is the rest of an action's name, after the words that were typed.
type verb struct {
	name   string
	action *catalog.Action
}

// verbsAfter returns what can follow the words: a domain's actions, or those of "mr note" or "label".
func verbsAfter(words []string) []verb {
	var verbs []verb
	for _, action := range catalog.All() {
		for rest, more := action.Name, true; more; _, rest, more = strings.Cut(rest, "_") {
			named, preset := catalog.Lookup(strings.Join(words, "_") + "_" + rest)
			if named == action && preset == nil {
				verbs = append(verbs, verb{dashed(rest), action})
				break
			}
		}
	}
	return verbs
}

// unknownCommand names the nearest commands to words that name none.
func unknownCommand(root *cobra.Command, words []string) error {
	var known []string
	typed := words[0]
	see := "gitlab-mcp --help"
	verbs := verbsAfter(words[:1])
	switch {
	case verbs != nil && len(words) > 1:
		typed = words[0] + " " + words[1]
		see = "gitlab-mcp " + words[0] + " --help"
		for _, v := range verbs {
			known = append(known, words[0]+" "+v.name)
		}
	default:
		for _, cmd := range listedCommands(root) {
			known = append(known, cmd.Name())
		}
		for _, domain := range catalog.Domains() {
			known = append(known, domainWord(domain.Name))
		}
	}
	message := "there is no command " + spelling.Quote(typed) + "."
	near := spelling.Nearest(typed, known, suggestions)
	if near != nil {
		message += " Did you mean " + strings.Join(near, ", ") + "?"
	}
	return fmt.Errorf("%s\n%q lists them, and \"gitlab-mcp find WORDS\" searches them", message, see)
}
