package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// Unconfirmed stops a call that the user has yet to agree to. Ask, then run it again as confirmed.
type Unconfirmed struct {
	Question string
	Digest   string // of the action and its arguments: an answer holds for these alone
}

func (u *Unconfirmed) Error() string {
	return "Not run: this needs the user's confirmation. Ask them:\n" + u.Question +
		"\nOnly after the user explicitly approves, send the same call again with confirm set to true."
}

func (c *Call) checkAction(caller policy.Caller) error {
	if err := c.engine.rules.Check(c.Action, caller); err != nil {
		return err
	}
	if c.ReadOnly && c.Action.Effect != catalog.Read {
		return errors.New(c.Action.ID + " writes, and this tool is read-only. Use gitlab_execute_action.")
	}
	return nil
}

// checkArguments waits for the probes only if the answer depends on them.
func (c *Call) checkArguments(ctx context.Context) error {
	c.Probe()
	var paid *catalog.Param
	params := c.Action.Params()
	for i := range params {
		if p := &params[i]; p.Tier > catalog.Free && c.Args.Has(p.Name) && (paid == nil || p.Tier > paid.Tier) {
			paid = p
		}
	}
	if paid != nil || policy.DependsOnCaller(c.Action) {
		caller := c.Profile(ctx).Caller
		if err := c.checkAction(caller); err != nil {
			return err
		}
		if paid != nil && paid.Tier > caller.Tier && !caller.TierUnknown {
			return fmt.Errorf("%s: %s needs the %s tier, and this GitLab is on %s; leave it out", c.Action.ID, paid.Name, paid.Tier, caller.Tier)
		}
	}
	if c.ReadOnly && (c.Args.Bool("reveal") || c.Args.Has("output_path")) {
		return errors.New("this tool is read-only: it neither reveals secrets nor saves files. Use gitlab_execute_action")
	}
	if c.top && c.Action.Effect != catalog.Read {
		for name, value := range c.Args {
			if strings.Contains(value, render.Mask) {
				return fmt.Errorf("%s: %s holds %s, which stands for a hidden secret; writing it would destroy the real value. "+
					"Leave the parameter out, or read the text again with reveal=true", c.Action.ID, name, render.Mask)
			}
		}
	}
	return nil
}

func (c *Call) checkConfirmed(context.Context) error {
	if c.top {
		c.Confirmed = c.Confirmed || c.Args.Bool("confirm")
		c.quickActions = c.Args.Bool("quick_actions")
	}
	delete(c.Args, "confirm")
	risks := c.engine.rules.Risks(c.Action, c.Args)
	switch {
	case risks == nil || c.Confirmed:
		return nil
	case !c.top:
		return fmt.Errorf("the step %s needs the user's confirmation: once they approve, send the call again with confirm set to true", c.Action.ID)
	}
	return &Unconfirmed{
		Question: fmt.Sprintf("Confirm gitlab_%s/%s? %s\n%s: %s", c.Action.Domain, c.Action.Name, strings.Join(risks, " "), c.Action.Summary, c.shownArguments()),
		Digest:   fmt.Sprintf("%x", sha256.Sum256(append([]byte(c.Action.ID), c.Args.JSON()...))),
	}
}

// shownArguments names the object and what is asked, on one line and without secrets.
func (c *Call) shownArguments() string {
	var shown []string
	for _, p := range slices.Concat(c.Action.Params(), c.Action.Options()) {
		if !c.Args.Has(p.Name) {
			continue
		}
		value := bind.Quote(render.MaskText(c.Args.String(p.Name), c.client.Secret()))
		if render.IsSecretName(p.Name) || p.Name == "value" || p.Element().Fields.Find("value") != nil {
			value = render.Mask
		}
		shown = append(shown, p.Name+"="+value)
	}
	return strings.Join(shown, ", ")
}

// inertArgs returns the arguments with the quick actions in their texts defused, unless the user let them run.
func (c *Call) inertArgs() bind.Args {
	args := c.Args
	for name := range c.Args {
		if c.quickActions || !c.Action.RunsQuickActions(name) {
			continue
		}
		if inert, commands := policy.Defuse(args.String(name)); commands != nil {
			args = args.With(name, inert)
			c.Notice("Quick actions in %s were made inert and did not run: %s. Use the matching action, or quick_actions=true once the user confirms.",
				name, strings.Join(commands, ", "))
		}
	}
	return args
}
