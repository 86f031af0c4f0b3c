package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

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
			return fmt.Errorf(
				"%s: %s needs the %s tier, and this GitLab is on %s; leave it out",
				c.Action.ID,
				paid.Name,
				paid.Tier,
				caller.Tier,
			)
		}
	}
	if c.ReadOnly && (c.Args.Bool("reveal") || c.Args.Has("output_path")) {
		return errors.New(
			"this tool is read-only: it neither reveals secrets nor saves files. Use gitlab_execute_action",
		)
	}
	if c.top && c.Action.Effect != catalog.Read {
		for name, value := range c.Args {
			if strings.Contains(value, secret.Mask) {
				return fmt.Errorf(
					"%s: %s holds %s, which stands for a hidden secret; writing it would destroy the real value. "+
						"Leave the parameter out, or read the text again with reveal=true",
					c.Action.ID,
					name,
					secret.Mask,
				)
			}
		}
	}
	return nil
}

// inertArgs returns the arguments with the quick actions in their texts defused, unless the user let them run.
func (c *Call) inertArgs() jsonobj.Object {
	args := c.Args
	for name := range c.Args {
		if c.quickActions || !c.Action.RunsQuickActions(name) {
			continue
		}
		if inert, commands := policy.Defuse(args.String(name)); commands != nil {
			args = args.With(name, inert)
			c.Notice(
				"Quick actions in %s were made inert and did not run: %s. Use the matching action, or quick_actions=true once the user confirms.",
				name,
				strings.Join(commands, ", "),
			)
		}
	}
	return args
}
