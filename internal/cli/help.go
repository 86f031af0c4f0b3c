package cli

// Help is printed by hand: cobra's templates need text/template, which makes the linker keep every method
// of every package.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/screen"
)

const (
	indent       = "  "
	settingsNote = `Settings such as --gitlab-url apply too; "gitlab-mcp settings" lists them.`
)

func (a *app) printHelp(cmd *cobra.Command, _ []string) {
	if !cmd.HasParent() {
		a.printRootHelp(cmd)
		return
	}
	a.printWrapped("", cmp.Or(cmd.Long, cmd.Short+"."))
	a.print("\nUsage:\n  %s", cmd.UseLine())
	if cmd.HasExample() {
		a.print("\nExamples:\n%s", cmd.Example)
	}
	if cmd.HasSubCommands() {
		a.printSection("Commands", commandRows(cmd))
	}
	if cmd.Name() == callName {
		a.printSection("Flags", ownFlagRows(func(string) bool { return true }))
	} else {
		a.printSection("Flags", flagRows(cmd.LocalFlags()))
	}
	a.print("\n%s", settingsNote)
}

func (a *app) printRootHelp(root *cobra.Command) {
	a.print("An MCP server and a command line for GitLab.")
	a.printSection("Usage", [][2]string{
		{"gitlab-mcp", "Serve MCP on stdio, or with --http"},
		{"gitlab-mcp DOMAIN VERB [ID] ...", "Run an action, as in: mr list --state opened"},
		{"gitlab-mcp DOMAIN [VERB] --help", "List the verbs, or the flags of one"},
	})
	a.printSection("Commands", commandRows(root))
	var domains, settings []string
	for _, domain := range catalog.Domains() {
		domains = append(domains, domainWord(domain.Name))
	}
	slices.Sort(domains)
	a.settings.VisitAll(func(f *pflag.Flag) { settings = append(settings, "--"+f.Name) })
	a.print("\nDomains:")
	a.printWrapped(indent, strings.Join(domains, " "))
	a.print("\nSettings, which \"gitlab-mcp settings\" explains:")
	a.printWrapped(indent, strings.Join(settings, " "))
	a.print(`
To begin:
  gitlab-mcp --demo mr list -p my-group/my-project
  gitlab-mcp login
  gitlab-mcp setup claude-code`)
}

func (a *app) settingsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "settings",
		Short: "List the settings that every command takes",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			a.printWrapped("", `The token comes from GITLAB_TOKEN or from "login". Each flag is also a variable: `+
				"--gitlab-url is GITLAB_URL, --read-only is GITLAB_MCP_READ_ONLY, and so on.")
			a.printSection("Settings", flagRows(a.settings))
		},
	}
}

func (a *app) helpWidth() int { return cmp.Or(widthOf(a.out), usualWidth) }

func (a *app) printWrapped(indent, text string) {
	a.print("%s", strings.Join(screen.Wrap(indent+text, a.helpWidth()), "\n"))
}

func (a *app) printSection(title string, rows [][2]string) {
	if len(rows) > 0 {
		a.print("\n%s:", title)
		a.printColumns(indent, rows)
	}
}

func listedCommands(parent *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(parent.Commands()), func(cmd *cobra.Command) bool {
		return cmd.Hidden || cmd.Short == "" || cmd.Name() == "help"
	})
}

func commandRows(parent *cobra.Command) (rows [][2]string) {
	for _, cmd := range listedCommands(parent) {
		rows = append(rows, [2]string{cmd.Name(), cmd.Short})
	}
	return rows
}

func flagRows(flags *pflag.FlagSet) (rows [][2]string) {
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		if f.NoOptDefVal != "" {
			value = ""
		}
		if f.DefValue != "" && f.DefValue != "false" {
			usage += " (default " + f.DefValue + ")"
		}
		usage = strings.ToUpper(usage[:1]) + usage[1:]
		rows = append(rows, [2]string{flagTerm(f.Name, f.Shorthand, strings.ToUpper(value)), usage})
	})
	return rows
}

func ownFlagRows(applies func(name string) bool) (rows [][2]string) {
	for _, f := range ownFlags {
		if applies(f.name) {
			rows = append(rows, [2]string{flagTerm(f.name, f.short, f.value), f.usage})
		}
	}
	return rows
}

func flagTerm(name, short, value string) string {
	term := strings.TrimSpace("--" + name + " " + value)
	if short != "" {
		return "-" + short + ", " + term
	}
	return term
}

// printVerbs lists a domain's actions. The everyday ones come last, where they stay on the screen.
func (a *app) printVerbs(words []string, verbs []verb) {
	var everyday, others [][2]string
	for _, v := range verbs {
		row := [2]string{v.name, v.action.Summary}
		if v.action.Tier != catalog.Free {
			row[1] += " (" + v.action.Tier.String() + ")"
		}
		if v.action.Is(catalog.Everyday) {
			everyday = append(everyday, row)
		} else {
			others = append(others, row)
		}
	}
	command := "gitlab-mcp " + strings.Join(words, " ")
	a.print("Usage:\n  %s VERB [ID] [flags]", command)
	a.printSection("Verbs", others)
	a.printSection("Everyday verbs", everyday)
	a.print("\n%q shows the flags of one.", command+" VERB --help")
}

// usageLine shows the values that an action takes without a name.
func usageLine(action *catalog.Action) string {
	words := []string{"gitlab-mcp", commandOf(action)}
	for _, p := range positionalParams(action) {
		name := strings.ToUpper(p.Name)
		if p.Names == catalog.Project || p.Names == catalog.Group {
			name = strings.TrimSuffix(name, "_ID")
		}
		hasDefault := bind.TakesDefaultBranch(action, p) || action.Effect == catalog.Read &&
			slices.Contains([]string{"project_id", "merge_request_iid", "pipeline_id"}, p.Name)
		if !p.Required || hasDefault {
			name = "[" + name + "]"
		}
		words = append(words, name)
	}
	return strings.Join(words, " ")
}

func (a *app) printActionHelp(action *catalog.Action) {
	inv := &invocation{action: action}
	a.printWrapped("", action.Summary+". "+inv.reword(action.Hint))
	a.print("\nUsage:\n  %s [flags]\n", usageLine(action))
	facts := []string{"Action " + action.ID, action.Effect.String(), action.Tier.String() + " tier"}
	a.printWrapped("", strings.Join(facts, ", ")+".")
	for _, set := range action.AnyOf {
		a.printWrapped("", "It needs one of --"+dashed(strings.Join(set, ", --"))+".")
	}
	needs := action.Needs()
	if needs != nil {
		a.printWrapped("", "Needs: "+inv.reword(strings.Join(needs, "; "))+".")
	}

	var main, more [][2]string
	for _, p := range action.Params() {
		if p.Required || p.Common {
			main = append(main, inv.paramRow(&p))
		} else {
			more = append(more, inv.paramRow(&p))
		}
	}
	a.printSection("Flags", main)
	a.printSection("More flags", more)
	a.printSection("General flags", inv.generalRows())
	a.print("")
	a.printWrapped("", "--NAME-file FILE reads any flag's value from a file, or from stdin if FILE is -. "+settingsNote)
}

func (inv *invocation) generalRows() (rows [][2]string) {
	action := inv.action
	for _, p := range action.Options() {
		switch p.Name {
		case "confirm", "resume": // --yes does the one, and nothing is cut for the other
		case "max_items":
			rows = append(rows, [2]string{"-n, --limit N", "Follow pages up to this many items"})
		case "each":
			rows = append(rows, [2]string{"--each ACTION", "Run for every item that ACTION lists, whose flags follow " +
				"as --each-NAME; or for each object of a JSON list"})
		case "plan":
			rows = append(rows, [2]string{"--plan ID", "Apply the plan that the same command printed"})
		default:
			rows = append(rows, inv.paramRow(&p))
		}
	}
	return append(rows, ownFlagRows(func(name string) bool {
		switch name {
		case "yes":
			return inv.writes()
		case "exit-status":
			return action.View != nil && (action.View.Name == "pipeline" || action.View.Name == "job")
		}
		return name != "help"
	})...)
}

func (inv *invocation) paramRow(p *catalog.Param) [2]string {
	term := flagTerm(dashed(p.Name), "", placeholder(p))
	if p.Name == "project_id" {
		term = flagTerm("project", "p", "PATH")
	}
	if p.Name == "group_id" {
		term = flagTerm("group", "g", "PATH")
	}
	var remarks []string
	meaning := catalog.Explain(p)
	if meaning != "" {
		remarks = append(remarks, strings.ReplaceAll(inv.reword(meaning), `["*"]`, `'*'`))
	}
	if p.Name == "project_id" {
		remarks = append(remarks, `"." is the checkout's`)
	}
	values := p.Element().Enum
	if values != nil && !isSwitch(p) {
		remarks = append(remarks, strings.Join(values, ", "))
	}
	fields := p.Element().Fields
	if fields != nil {
		var names []string
		for _, field := range fields {
			names = append(names, field.Name)
		}
		remarks = append(remarks, "with "+strings.Join(names, ", "))
	}
	if p.Tier > inv.action.Tier {
		remarks = append(remarks, p.Tier.String()+" tier")
	}
	return [2]string{term, strings.Join(remarks, "; ")}
}

// placeholder is what help calls a parameter's value.
func placeholder(p *catalog.Param) string {
	switch element := p.Element(); {
	case isSwitch(p):
		return ""
	case element.Type == catalog.Object || element.Type == catalog.JSON:
		return "JSON"
	case p.Type == catalog.Array:
		return "A,B"
	case p.Names == catalog.User || p.Person != catalog.NoPerson:
		return "USER"
	case p.Names != catalog.NoEntity || p.Enum != nil:
		return "NAME"
	case p.Type == catalog.Int || p.Type == catalog.Number:
		return "N"
	case p.Type == catalog.Date || p.Type == catalog.Time:
		return "DATE"
	case p.Type == catalog.File:
		return "FILE"
	}
	return "TEXT"
}
