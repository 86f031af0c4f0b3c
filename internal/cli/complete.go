package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

const noFiles = cobra.ShellCompDirectiveNoFileComp

func startingWith(typed string, choices []string) []string {
	return slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, typed) })
}

// completeDomains adds the domains to the commands that cobra offers.
func completeDomains(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var choices []string
	for _, domain := range catalog.Domains() {
		choices = append(choices, domainWord(domain.Name)+"\t"+domain.Summary)
	}
	return startingWith(typed, choices), noFiles
}

// completeAction offers a domain's verbs, then the action's flags, then their values.
func (a *app) completeAction(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var choices []string
	words, _, _ := a.splitName(args, false)
	count, _ := nameOfAction(words)
	if count == 0 {
		for _, v := range verbsAfter(words) {
			choices = append(choices, v.name+"\t"+v.action.Summary)
		}
		return startingWith(typed, choices), noFiles
	}
	action := lookupWords(words[:count]...)
	previous := args[len(args)-1]
	if strings.HasPrefix(typed, "--") && strings.Contains(typed, "=") {
		previous, typed, _ = strings.Cut(typed, "=") // the shells complete what follows the sign
	}
	if strings.HasPrefix(typed, "-") {
		return startingWith(typed, flagChoices(action)), noFiles
	}
	if !isFlag(previous) {
		return nil, noFiles
	}
	name, _, _ := splitFlag(previous)
	p := bind.ParamNamed(action, underscored(name))
	if p == nil || p.Type == catalog.File || p.Name == "output_path" {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return startingWith(typed, slices.Clone(p.Element().Enum)), noFiles
}

// flagChoices leaves the settings to cobra.
func flagChoices(action *catalog.Action) []string {
	var choices []string
	for _, p := range slices.Concat(action.Params(), action.Options()) {
		choices = append(choices, strings.TrimSpace("--"+dashed(p.Name)+"\t"+catalog.Explain(&p)))
	}
	if action.Options().Find("max_items") != nil {
		choices = append(choices, "--limit\tFollow pages up to this many items")
	}
	return append(choices, ownFlagChoices()...)
}

func ownFlagChoices() (choices []string) {
	for _, f := range ownFlags {
		choices = append(choices, "--"+f.name+"\t"+f.usage)
	}
	return choices
}

// completeCall offers action ids, then the action's parameters, then their values.
func completeCall(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var choices []string
	if strings.HasPrefix(typed, "-") {
		return startingWith(typed, ownFlagChoices()), noFiles
	}
	args = slices.DeleteFunc(args, isFlag)
	if len(args) == 0 {
		for _, action := range catalog.All() {
			choices = append(choices, action.ID+"\t"+action.Summary)
		}
		return startingWith(typed, choices), noFiles
	}
	action := lookupWords(args[0])
	if action == nil {
		return nil, noFiles
	}
	name, _, isNamed := strings.Cut(typed, "=")
	if !isNamed {
		for _, p := range slices.Concat(action.Params(), action.Options()) {
			choices = append(choices, p.Name+"=")
		}
		return startingWith(typed, choices), noFiles | cobra.ShellCompDirectiveNoSpace
	}
	p := action.Params().Find(name)
	if p != nil {
		for _, value := range p.Element().Enum {
			choices = append(choices, name+"="+value)
		}
	}
	return startingWith(typed, choices), noFiles
}
