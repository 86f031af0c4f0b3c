package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/targets"
)

const (
	planLength   = 12  // hexadecimal digits; a model copies them
	namedTargets = 200 // in a question to a person
)

var planView = &catalog.View{Name: "plan"}

// takePlan moves plan out of the loose arguments.
func takePlan(a *catalog.Action, loose jsonobj.Object) string {
	if a.Params().Find("plan") != nil {
		return ""
	}
	plan := loose.Get("plan")
	delete(loose, "plan")
	if plan.Type == gjson.False { // from a client that fills every field
		return ""
	}
	return strings.ToLower(strings.Trim(plan.String(), `"' `))
}

// plan stands between resolving the targets of a call and running it. It returns the plan as a reply, or a
// question for a person as an error, unless the call may go on.
//
// A write needs a plan if a list chose its targets, which nobody has seen yet, or if it would need
// confirmation for any one of them.
func (s *step) plan(ctx context.Context, each *targets.Each, all []*target, given string) (*Reply, error) {
	ready := slices.DeleteFunc(slices.Clone(all), func(t *target) bool { return t.err != nil })
	if len(ready) == 0 {
		return nil, nil
	}
	risk := riskOfAll(ctx, ready)
	s.quickActions = ready[0].step.Args.Bool("quick_actions")
	id := planOf(each, ready)
	rules := s.engine.rules
	needed := len(risk) > 0 || s.writes && (each.From != "" || s.Action.Effect == catalog.Destructive)
	switch {
	case !needed && given == "":
	case rules.SafeMode && s.writes:
		s.notice("Nothing was sent, because the server is in safe mode (GITLAB_MCP_SAFE_MODE).")
		return s.planReply(id, all), nil
	case slices.Contains(strings.Fields(s.Approved), id):
	case given != "" && given != id:
		s.warn("Nothing was sent, because the targets or the arguments are no longer those of that plan. "+
			"Show the user these, and if they approve, repeat the call with plan=%q.", id)
		return s.planReply(id, all), nil
	case rules.Yolo || s.PreApproved || !needed:
	case s.CanAsk:
		return nil, &Unconfirmed{Question: s.planQuestion(ctx, risk, ready), Digest: id}
	case given == "":
		s.warn("%s Show the user these targets, and if they approve, repeat the call with plan=%q.",
			strings.TrimSpace("Nothing was sent yet. "+risk.String()), id)
		return s.planReply(id, all), nil
	}
	s.agreed = risk
	return nil, nil
}

func riskOfAll(ctx context.Context, all []*target) (risk policy.Risk) {
	tasks := make([]*Task[policy.Risk], len(all))
	for i, t := range all {
		tasks[i] = Start(func() (policy.Risk, error) { return t.step.risk(ctx), nil })
	}
	for _, own := range resultsOf(tasks) { // after a panic, the target's own turn finds its risk not agreed to
		risk = risk.With(own...)
	}
	return risk
}

// planOf is a checksum of the action, the arguments and the targets in any order. It takes the arguments
// as they were given, since a relative time binds to another instant in each call.
func planOf(each *targets.Each, all []*target) string {
	sums := make([]string, len(all))
	for i, t := range all {
		args := each.ArgsOf(t.Target).Without("confirm", "fields")
		sums[i] = fmt.Sprintf("%x", sha256.Sum256(append([]byte(t.step.target()), args.JSON()...)))
	}
	slices.Sort(sums)
	sum := sha256.Sum256([]byte(each.Action.ID + strings.Join(sums, "")))
	return hex.EncodeToString(sum[:])[:planLength]
}

// planReply has the targets in its summary, since a plan must not be cut.
func (s *step) planReply(id string, all []*target) *Reply {
	var head struct {
		SafeMode bool          `json:"safe_mode,omitempty"`
		Targets  []string      `json:"targets"`
		Failed   []sharedError `json:"left_out,omitempty"`
	}
	head.SafeMode = s.engine.rules.SafeMode
	for _, t := range all {
		if t.err != nil {
			head.Failed = withError(head.Failed, t, t.err)
		} else {
			head.Targets = append(head.Targets, t.Label)
		}
	}
	reply := ReplyOf(jsonobj.Object{}.With("count", len(head.Targets)).With("plan", id).JSON())
	reply.View = planView
	reply.table = &table{summary: jsonobj.Encode(head)}
	return reply
}

// planQuestion names the change, the count and the targets.
func (s *step) planQuestion(ctx context.Context, risk policy.Risk, all []*target) string {
	count := fmt.Sprintf("%d targets", len(all))
	if len(all) == 1 {
		count = "1 target"
	}
	head := fmt.Sprintf("Confirm gitlab_%s/%s for %s? %s", s.Action.Domain, s.Action.Name, count, risk)
	lines := []string{strings.TrimSpace(head), s.Action.Summary}
	shared := all[0].step.with(all[0].step.Args.Pick(slices.Collect(maps.Keys(s.Args))...).Without("confirm"))
	for _, argument := range shared.describeArguments(ctx) {
		lines = append(lines, "- "+argument)
	}
	lines = append(lines, "Targets:")
	named := all[:min(len(all), namedTargets)]
	tasks := make([]*Task[string], len(named))
	for i, t := range named {
		tasks[i] = Start(func() (string, error) { return t.describe(ctx, lines), nil })
	}
	var described []string
	for i, description := range resultsOf(tasks) {
		described = append(described, "- "+cmp.Or(description, named[i].step.label))
	}
	if len(all) > len(named) {
		described = append(described, fmt.Sprintf("- and %d more", len(all)-len(named)))
	}
	return strings.Join(append(lines, described...), "\n")
}

// describe names a target as a person knows it, with whatever is asked of it alone.
func (t *target) describe(ctx context.Context, shared []string) string {
	if t.Title != "" && strings.Contains(t.Label, t.Title) {
		return t.step.quote(t.Label)
	}
	if t.Title != "" { // from a list, which gives ids only
		return t.step.quote(t.Label) + " " + t.step.quote(t.Title)
	}
	lines := t.step.with(t.step.Args.Without("confirm")).describeArguments(ctx)
	own := slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(shared, "- "+line) })
	return strings.Join(own, "; ")
}
