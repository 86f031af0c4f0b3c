package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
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
	const usualLimit = 5
	var asJSON bool
	var limit uint16
	cmd := &cobra.Command{
		Use:               "find WORDS",
		Short:             "Search the actions",
		Example:           "  gitlab-mcp find why did the pipeline fail",
		Args:              needs("words to search for"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.run(func(_ context.Context, args []string) error {
			return a.find(strings.Join(args, " "), max(int(limit), 1), asJSON)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each action's parameters")
	cmd.Flags().Uint16VarP(&limit, "limit", "n", usualLimit, "show `N` actions")
	return cmd
}

type findResult struct {
	Count   int            `json:"count"`
	Query   string         `json:"query"`
	Results []describe.Hit `json:"results"`
}

func (a *app) find(query string, limit int, asJSON bool) error {
	tier, allowed := a.offered()
	hits, weak := describe.Search(query, limit, tier, allowed)
	if asJSON {
		return a.printJSON(findResult{Count: len(hits), Query: query, Results: hits})
	}
	if len(hits) == 0 {
		return fmt.Errorf(`no action matches %q; name the object and what to do, as in "list merge requests"`, query)
	}
	if weak {
		a.note("gitlab-mcp: nothing matches well; these are the nearest")
	}
	rows := make([][2]string, len(hits))
	for i, hit := range hits {
		rows[i] = [2]string{hit.ID, strings.TrimSuffix(hit.Effect+", "+hit.Tier, ", ") + ": " + hit.Summary}
		if isTerminal(a.out) {
			rows[i][0] = commandOf(catalog.Get(hit.ID))
		}
	}
	a.printColumns("", rows)
	for _, hit := range hits {
		example := hit.Example
		if example != nil { // it has no quote of its own
			params := jsonobj.Encode(example.Params)
			fmt.Fprintf(a.out, "\nExample:\n  gitlab-mcp call %s '%s'\n", example.Action, params)
		}
	}
	return nil
}

func (a *app) describeCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "describe ID",
		Short:             "Show an action and its parameters, as tools and call take them",
		Example:           "  gitlab-mcp describe issue.create",
		Args:              needs("an action's id"),
		ValidArgsFunction: completeCall,
		RunE: a.run(func(_ context.Context, args []string) error {
			action := lookupWords(args...)
			if action == nil {
				return unknownAction(strings.Join(args, " "))
			}
			tier, allowed := a.offered()
			detail := describe.DetailOf(action, describe.Dynamic, tier, allowed)
			if asJSON {
				return a.printJSON(detail)
			}
			a.printDetail(action, detail)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with the parameters' schema")
	return cmd
}

func (a *app) printDetail(action *catalog.Action, detail describe.Detail) {
	a.print("%s (%s, %s)", action.ID, action.Effect, action.Tier)
	a.say("%s", strings.TrimSpace(action.Summary+"\n"+detail.Hint))
	if detail.Needs != nil {
		a.say("Needs: %s", strings.Join(detail.Needs, "; "))
	}
	a.print("")
	a.printColumns(indent, schemaRows(gjson.ParseBytes(detail.Schema), action.Params(), ""))
	if detail.Related != nil {
		a.say("\nSee also: %s", strings.Join(detail.Related, ", "))
	}
}

// schemaRows lists an object's properties, each with its own below it. The schema does not require what has a
// default, so the parameters say that at the top.
func schemaRows(schema gjson.Result, params catalog.Params, margin string) (rows [][2]string) {
	required := schema.Get("required").Array()
	for name, property := range schema.Get("properties").ForEach {
		kind := property.Get("type").Str
		element := property
		items := property.Get("items")
		if items.Exists() {
			kind = items.Get("type").Str + " list"
			element = items
		}
		own := params.Find(name.Str)
		isListed := slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str })
		if isListed || own != nil && own.Required {
			kind += ", required"
		}
		var values []string
		for _, value := range element.Get("enum").Array() {
			values = append(values, value.String())
		}
		remarks := []string{kind, strings.Join(values, "|"), property.Get("description").Str}
		remarks = slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" })
		rows = append(rows, [2]string{margin + name.Str, strings.Join(remarks, "; ")})
		rows = append(rows, schemaRows(element, nil, margin+indent)...)
	}
	return rows
}
