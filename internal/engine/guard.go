package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

func (s *step) checkAction(caller policy.Caller) error {
	if err := s.engine.rules.Check(s.Action, caller); err != nil {
		return err
	}
	if s.ReadOnly && s.Action.Effect != catalog.Read {
		return errors.New(s.Action.ID + " writes, and this tool is read-only. Use gitlab_execute_action.")
	}
	return nil
}

func (s *step) checkArguments(ctx context.Context) error {
	s.Probe()
	if err := s.checkCaller(ctx); err != nil {
		return err
	}
	if s.ReadOnly && (s.Args.Bool("reveal") || s.Args.Has("output_path")) {
		const remedy = "Use gitlab_execute_action"
		return errors.New("this tool is read-only: it neither reveals secrets nor saves files. " + remedy)
	}
	return s.checkNoMask()
}

// checkCaller waits for the probes only if the answer depends on them.
func (s *step) checkCaller(ctx context.Context) error {
	paid := s.dearestArgument()
	if paid == nil && !policy.DependsOnCaller(s.Action) {
		return nil
	}
	caller := s.Profile(ctx).Caller
	if err := s.checkAction(caller); err != nil {
		return err
	}
	if paid != nil && paid.Tier > caller.Tier && !caller.TierUnknown {
		const refusal = "%s: %s needs the %s tier, and this GitLab is on %s; leave it out"
		return fmt.Errorf(refusal, s.Action.ID, paid.Name, paid.Tier, caller.Tier)
	}
	return nil
}

// dearestArgument returns the given parameter that needs the highest paid tier, or nil.
func (s *step) dearestArgument() (paid *catalog.Param) {
	params := s.Action.Params()
	for i, p := range params {
		// 0 and false ask for nothing that a lower tier lacks, and some clients send them for every field.
		asks := s.Args.Has(p.Name) && !slices.Contains([]string{"0", `"0"`, "false"}, s.Args[p.Name])
		if p.Tier > catalog.Free && asks && (paid == nil || p.Tier > paid.Tier) {
			paid = &params[i]
		}
	}
	return paid
}

// checkNoMask refuses to write back text in which a secret was hidden.
func (s *step) checkNoMask() error {
	if !s.top || s.Action.Effect == catalog.Read {
		return nil
	}
	for name, value := range s.Args {
		if strings.Contains(value, secret.Mask) {
			const refusal = "%s: %s holds %s, which stands for a hidden secret; writing it would destroy " +
				"the real value. Leave the parameter out, or read the text again with reveal=true"
			return fmt.Errorf(refusal, s.Action.ID, name, secret.Mask)
		}
	}
	return nil
}

// inertArgs returns the arguments with the quick actions in their texts defused, unless the user let them run.
func (s *step) inertArgs() jsonobj.Object {
	if s.quickActions || s.Action.Effect == catalog.Read {
		return s.Args
	}
	defuse := policy.DefuseForAnyVersion
	profile := s.account.Known()
	if profile.Version != "" && profile.AtLeast(policy.MarkdownCommandsSince) {
		defuse = policy.Defuse
	}
	args := s.Args
	for name := range s.Args {
		if !s.Action.RunsQuickActions(name) {
			continue
		}
		inert, commands := defuse(args.String(name))
		if commands != nil {
			args = args.With(name, inert)
			s.notice("Quick actions in %s were made inert and did not run: %s. Use the matching action, "+
				"or quick_actions=true once the user confirms.", name, strings.Join(commands, ", "))
		}
	}
	return args
}
