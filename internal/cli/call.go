package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

func (a *app) callCommand() *cobra.Command {
	var asJSON, yes bool
	cmd := &cobra.Command{
		Use:   "call ID [name=value ...]",
		Short: "Run one action",
		Long:  "Run one action. A list is a,b or a repeated name; an object is JSON. A read without\nproject_id uses the project of the checkout that you are in.",
		Example: `  gitlab-mcp call issue.list project_id=group/project state=opened
  gitlab-mcp call merge_request.get url=https://gitlab.com/group/project/-/merge_requests/7 --json`,
		Args:              needs("an action's id; \"gitlab-mcp find WORDS\" searches for one"),
		ValidArgsFunction: completeCall,
		RunE: a.run(func(ctx context.Context, args []string) error {
			params, err := parseParams(args[1:])
			if err != nil {
				return err
			}
			result, err := a.call(ctx, engine.Request{Action: args[0], Params: params, PreApproved: yes})
			if err != nil {
				return err
			}
			if result.Image != nil {
				a.note("gitlab-mcp: the image is not shown; add output_path=FILE to save it")
			}
			if asJSON {
				return a.printJSON(json.RawMessage(result.Structured))
			}
			if isTerminal(a.out) {
				return printAligned(a.out, result.Markdown)
			}
			a.print("%s", strings.TrimRight(result.Markdown, "\n"))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the structured result")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "confirm a destructive action without asking")
	return cmd
}

func needs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("%s needs %s", cmd.Name(), what)
		}
		return nil
	}
}

func (a *app) call(ctx context.Context, request engine.Request) (*render.Result, error) {
	session, bar := a.engine().Session(a.source), &progressBar{out: a.errOut}
	defer bar.clear()
	request.DefaultProject = func() (project, origin string) { return a.defaultProject(".") }
	if isTerminal(a.errOut) {
		request.Progress = bar.draw
	}
	result, err := session.Run(ctx, request)
	unconfirmed, ok := errors.AsType[*engine.Unconfirmed](err)
	if !ok {
		return result, err
	}
	if !isTerminal(a.in) {
		return nil, fmt.Errorf(
			"%s\nNothing was done: there is no terminal to ask on. Add --yes to confirm",
			unconfirmed.Question,
		)
	}
	answer, _ := a.ask(ctx, unconfirmed.Question+" [y/N] ", false)
	if request.Confirmed = strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"); !request.Confirmed {
		return nil, errors.New("not confirmed; nothing was done")
	}
	return session.Run(ctx, request)
}

// parseParams keeps every value as text; binding knows the types.
func parseParams(args []string) (json.RawMessage, error) {
	if len(args) == 1 && strings.HasPrefix(args[0], "{") {
		return json.RawMessage(args[0]), nil
	}
	params := map[string]any{}
	for _, arg := range args {
		isReference := !strings.Contains(arg, "=") && strings.Contains(arg, "/") && strings.ContainsAny(arg, "#!")
		if isReference || strings.HasPrefix(arg, "https://") || strings.HasPrefix(arg, "http://") {
			arg = "url=" + arg
		}
		name, value, ok := strings.Cut(arg, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("%q is not name=value; put a value that has spaces in quotes", arg)
		}
		switch earlier := params[name].(type) {
		case string:
			params[name] = []string{earlier, value}
		case []string:
			params[name] = append(earlier, value)
		default:
			params[name] = value
		}
	}
	return json.Marshal(params)
}
