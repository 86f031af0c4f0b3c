package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/find"
)

// offered returns the tier and the actions that the settings allow, without asking GitLab.
func (a *app) offered() (catalog.Tier, func(*catalog.Action) bool) {
	e := a.engine()
	caller := e.Session(a.source).Assumed()
	tier := caller.Tier
	if caller.TierUnknown {
		tier = catalog.Ultimate
	}
	return tier, func(action *catalog.Action) bool { return e.Rules().Check(action, caller) == nil }
}

func (a *app) findCommand() *cobra.Command {
	var (
		asJSON bool
		limit  uint16
	)
	cmd := &cobra.Command{
		Use:               "find WORDS",
		Short:             "Search the actions",
		Example:           "  gitlab-mcp find why did the pipeline fail",
		Args:              needs("words to search for"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.run(func(_ context.Context, args []string) error {
			query, hits := strings.Join(args, " "), []describe.Hit{}
			tier, allowed := a.offered()
			actions, weak := find.Search(query, max(int(limit), 1), allowed)
			for _, action := range actions {
				hits = append(hits, describe.HitOf(action, tier))
			}
			if asJSON {
				return a.printJSON(map[string]any{"query": query, "count": len(hits), "results": hits})
			}
			if len(hits) == 0 {
				return fmt.Errorf(
					"no action matches %q; name the object and what to do, as in \"list merge requests\"",
					query,
				)
			}
			if weak {
				a.note("gitlab-mcp: nothing matches well; these are the nearest")
			}
			table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
			for _, hit := range hits {
				fmt.Fprintf(
					table,
					"%s\t%s\t%s\n",
					hit.ID,
					strings.TrimSuffix(hit.Effect+", "+hit.Tier, ", "),
					hit.Summary,
				)
			}
			return table.Flush()
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each action's parameters")
	cmd.Flags().Uint16VarP(&limit, "limit", "n", 5, "how many actions to show")
	return cmd
}

func (a *app) describeCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "describe ID",
		Short:             "Show an action and its parameters",
		Example:           "  gitlab-mcp describe issue.create",
		Args:              needs("an action's id"),
		ValidArgsFunction: completeCall,
		RunE: a.run(func(_ context.Context, args []string) error {
			id := strings.Join(args, " ")
			tier, allowed := a.offered()
			action, _ := catalog.Lookup(id)
			if action == nil {
				return fmt.Errorf(
					"no action %q; \"gitlab-mcp find %s\" searches for it",
					id,
					strings.ReplaceAll(catalog.SnakeCase(id), "_", " "),
				)
			}
			detail := describe.DetailOf(action, describe.Dynamic, tier, allowed)
			if asJSON {
				return a.printJSON(detail)
			}
			return a.printDetail(action, detail)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with the parameters' schema")
	return cmd
}

func (a *app) printDetail(action *catalog.Action, detail describe.Detail) error {
	a.print(
		"%s (%s, %s)\n%s\n",
		action.ID,
		action.Effect,
		action.Tier,
		strings.TrimSpace(action.Summary+"\n"+detail.Hint),
	)
	var rows strings.Builder
	table := tabwriter.NewWriter(&rows, 0, 0, 2, ' ', 0)
	var list func(schema gjson.Result, indent string)
	list = func(schema gjson.Result, indent string) {
		for name, p := range schema.Get("properties").ForEach {
			kind, remarks := p.Get("type").Str, []string{p.Get("description").Str}
			if items := p.Get("items"); items.Exists() {
				kind, p = items.Get("type").Str+" list", items
			}
			if own := action.Params().
				Find(name.Str); indent == "" && own != nil && own.Required ||
				schema.Get(`required.#(=="`+name.Str+`")`).Exists() {
				kind += ", required"
			}
			for _, value := range p.Get("enum").Array() {
				remarks = append(remarks, value.String())
			}
			fmt.Fprintf(
				table,
				"  %s%s\t%s\t%s\n",
				indent,
				name.Str,
				kind,
				strings.TrimSpace(strings.Join(remarks[1:], "|")+" "+remarks[0]),
			)
			list(p, indent+"  ")
		}
	}
	list(gjson.ParseBytes(detail.Schema), "")
	err := table.Flush()
	for row := range strings.Lines(rows.String()) {
		a.print("%s", strings.TrimRight(row, " \n"))
	}
	if detail.Related != nil {
		a.print("\nSee also: %s", strings.Join(detail.Related, ", "))
	}
	return err
}

// completeCall offers action ids, then the action's parameters, then their values.
func completeCall(_ *cobra.Command, args []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
	directive := cobra.ShellCompDirectiveNoFileComp
	if len(args) == 0 {
		for _, action := range catalog.All() {
			choices = append(choices, action.ID+"\t"+action.Summary)
		}
	} else if action, _ := catalog.Lookup(args[0]); action != nil {
		name, _, named := strings.Cut(typed, "=")
		for _, p := range action.Params() {
			if !named {
				choices, directive = append(choices, p.Name+"="), directive|cobra.ShellCompDirectiveNoSpace
			} else if p.Name == name {
				for _, value := range p.Element().Enum {
					choices = append(choices, name+"="+value)
				}
			}
		}
	}
	return slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, typed) }), directive
}
