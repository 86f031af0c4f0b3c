package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// callCommand is run by way of route, as DOMAIN VERB is.
func (a *app) callCommand() *cobra.Command {
	return &cobra.Command{
		Use:   callName + " ID [name=value ...]",
		Short: "Run an action by its id",
		Long: "Run one action. A list is a,b or a repeated name; an object is JSON. A read without project_id uses " +
			"the project of the checkout that you are in.",
		Example: `  gitlab-mcp call issue.list project_id=group/project state=opened
  gitlab-mcp call merge_request.get 'group/project!7' --json`,
		ValidArgsFunction: completeCall,
	}
}

func needs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("%s needs %s", cmd.Name(), what)
		}
		return nil
	}
}

// runAction runs "call ID ..." or "DOMAIN VERB ...". Before the verb, a setting's flag is always the setting.
func (a *app) runAction(cmd *cobra.Command, before, args []string) error {
	inv := &invocation{isCall: cmd.Name() == callName}
	words, early, late := a.splitName(args, inv.isCall)
	count, err := nameOfAction(words)
	if err != nil {
		return err
	}
	if count == 0 {
		inv.help = slices.Contains(args, "--help") || slices.Contains(args, "-h")
		return a.withoutAction(cmd, inv, words)
	}
	inv.id = idOf(words[:count])
	inv.action = lookupWords(words[:count]...)
	p := &parser{invocation: inv, settings: a.settings, settingsFirst: true}
	if err := p.parse(slices.Concat(before, early)); err != nil {
		return err
	}
	p.settingsFirst = inv.isCall
	if err := p.parse(slices.Concat(words[count:], late)); err != nil {
		return err
	}
	if inv.help {
		a.printActionHelp(inv.action)
		return nil
	}
	if err := inv.placePositional(); err != nil {
		return err
	}

	if err := a.connectInCheckout(cmd.Context()); err != nil {
		return err
	}
	return a.perform(cmd.Context(), inv)
}

// splitName returns the words that may name an action, and the arguments before the last of them and after it.
func (a *app) splitName(args []string, isCall bool) (words, early, late []string) {
	for len(args) > 0 && (words == nil || !isCall) && args[0] != "--" {
		count, err := nameOfAction(words)
		at := a.firstWord(args)
		if (count > 0 || err != nil) && at > 0 {
			break
		}
		early = append(early, args[:at]...)
		words = append(words, args[at:min(at+1, len(args))]...)
		args = args[min(at+1, len(args)):]
	}
	return words, early, args
}

// withoutAction answers words that name no action: with help if they begin some, or else with the nearest.
func (a *app) withoutAction(cmd *cobra.Command, inv *invocation, words []string) error {
	switch {
	case inv.isCall && words == nil && inv.help:
		a.printHelp(cmd, nil)
		return nil
	case inv.isCall && words == nil:
		return errors.New(`call needs an action's id; "gitlab-mcp find WORDS" searches for one`)
	case inv.isCall:
		return unknownAction(words[0])
	}
	verbs := verbsAfter(words)
	if verbs == nil {
		return unknownCommand(cmd.Root(), words)
	}
	a.printVerbs(words, verbs)
	return nil
}

func unknownAction(id string) error {
	var ids []string
	for _, action := range catalog.All() {
		ids = append(ids, action.ID)
	}
	message := "there is no action " + spelling.Quote(id) + "."
	near := spelling.Nearest(id, ids, suggestions)
	if near != nil {
		message += " The nearest: " + strings.Join(near, ", ") + "."
	}
	return errors.New(message + ` "gitlab-mcp find WORDS" searches for one`)
}

// perform runs an action and prints its result.
func (a *app) perform(ctx context.Context, inv *invocation) error {
	filter, err := compileFilter(inv.jq) // before anything is written, so that a typing error loses no result
	if err != nil {
		return err
	}
	params, err := a.paramsOf(ctx, inv)
	if err != nil {
		return err
	}
	waits := inv.action.Params().Find("timeout_seconds") != nil && !inv.writes()
	if waits && !inv.has("timeout_seconds") && (inv.exitStatus || isTerminal(a.out)) {
		params.Set("timeout_seconds", longestWait) // the usual one suits clients that give up after a minute
	}
	session := a.engine().Session(a.source)
	if err := a.takeFromCheckout(ctx, session, inv, params); err != nil {
		return inv.reworded(err)
	}

	out := &output{app: a, inv: inv, filter: filter}
	request := engine.Request{
		Action:         inv.id,
		Params:         params.JSON(),
		PreApproved:    inv.yes,
		CanAsk:         isTerminal(a.in) && inv.stdinReaders() == 0,
		Form:           render.StructuredOnly,
		Whole:          !a.config.IsSet("MAX_RESULT_BYTES"),
		NoNextSteps:    !inv.isCall || isTerminal(a.out),
		DefaultProject: func() (project, origin string) { return a.defaultProject(".") },
	}
	if out.isMarkdown() {
		request.Form = render.Both
		out.isRaw = !inv.isCall && request.Whole && !inv.has("output_path")
	}
	if out.isRaw {
		request.Sink = a.printed
	}
	answer, err := a.fetchConfirmed(ctx, session, inv, request)
	if err != nil {
		return a.explainFailure(inv, err)
	}
	defer answer.Close()
	budget := a.config.MaxResultBytes
	if request.Whole {
		budget = wholeSize
	}
	return out.show(ctx, answer.Document, answer.Render(budget))
}

const (
	wholeSize   = 1 << 30 // bytes; more than any call can fetch
	longestWait = 3600    // seconds
)

// fetchConfirmed puts each question of a call to the user. Nothing but a yes is one.
func (a *app) fetchConfirmed(
	ctx context.Context, session *engine.Session, inv *invocation, request engine.Request,
) (*engine.Answer, error) {
	for {
		bar := newProgressBar(a.errOut)
		if isTerminal(a.errOut) {
			request.Progress = bar.draw
		}
		answer, err := session.Fetch(ctx, request)
		bar.clear()
		unconfirmed, asks := errors.AsType[*engine.Unconfirmed](err)
		if !asks {
			return answer, inv.reworded(err)
		}
		question := forPerson(unconfirmed.Question)
		if !request.CanAsk {
			return nil, errors.New(
				question + "\nNothing was done: there is no terminal to ask on. Add --yes to confirm",
			)
		}
		reply, _ := a.ask(ctx, question+"\nGo ahead? [y/N] ")
		if !strings.EqualFold(reply, "y") && !strings.EqualFold(reply, "yes") {
			return nil, errors.New("not confirmed; nothing was done")
		}
		request.Approved = unconfirmed.Digest
	}
}
