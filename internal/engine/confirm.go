package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// Unconfirmed stops a call that the user has yet to agree to; nothing has been written.
// Ask, and on a yes run the call again with Request.Approved set to the Digest.
type Unconfirmed struct {
	Question string
	Digest   string // of the action and its arguments, once names are looked up: an answer holds for these alone
}

func (u *Unconfirmed) Error() string {
	return "Not run: this needs the user's confirmation. Ask them:\n" + u.Question +
		"\nOnly after the user explicitly approves, send the same call again with confirm set to true."
}

// confirmation is what a run remembers for its steps.
type confirmation struct {
	agreed policy.Risk // what was confirmed for the surface's call
}

// checkConfirmed stops a call or a step whose risk nobody has agreed to. The model's word
// is enough unless the risk is grave and a person can be asked.
func (s *step) checkConfirmed(ctx context.Context) error {
	if s.parent == nil {
		s.Confirmed = s.Confirmed || s.Args.Bool("confirm")
		s.quickActions = s.Args.Bool("quick_actions")
	}
	delete(s.Args, "confirm")
	if s.PreApproved || s.undoes {
		return nil
	}
	risk := s.risk(ctx)
	if s.agreed.Covers(risk) {
		return nil
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(append([]byte(s.Action.ID), s.Args.JSON()...)))
	byPerson := slices.Contains(strings.Fields(s.Approved), digest)
	unspent := len(s.agreed) == 0 // a confirm that answered the call's own question says nothing of a step
	byModel := s.Confirmed && unspent && (!risk.IsGrave() || !s.CanAsk)
	switch {
	case (byPerson || byModel) && s.parent == nil:
		s.agreed = risk
		return nil
	case byPerson || byModel:
		return nil
	case s.parent == nil:
		return &Unconfirmed{s.question(ctx, risk), digest}
	case s.wrote.Load() || !unspent && !s.CanAsk: // to run the call again would repeat a write, or end here again
		return fmt.Errorf("the step %s was not run, because no confirmation named it. %s Run it as a call of its own",
			s.Action.ID, risk)
	}
	return &Unconfirmed{s.question(ctx, risk), strings.TrimSpace(s.Approved + " " + digest)}
}

func (s *step) question(ctx context.Context, risk policy.Risk) string {
	head := fmt.Sprintf("Confirm gitlab_%s/%s? %s\n%s", s.Action.Domain, s.Action.Name, risk, s.Action.Summary)
	return strings.Join(append([]string{head}, s.describeArguments(ctx)...), "\n- ")
}

// risk adds, to what the arguments show, what only GitLab's present state can.
func (s *step) risk(ctx context.Context) policy.Risk {
	rules := s.engine.rules
	risk := rules.RiskOf(s.Action, s.Args)
	if rules.Yolo || rules.SafeMode || s.Action.Effect == catalog.Read {
		return risk
	}
	sendsItself := len(s.Action.Routes) > 0 // or else its steps are judged
	if s.copiesFromNarrowerProject(ctx) || sendsItself && (s.copiesToWiderProject(ctx) || s.opensFeature(ctx)) {
		risk = risk.With(policy.ReasonOf(catalog.Discloses))
	}
	return risk
}

// visibilities are in order of their reach.
var visibilities = []string{"private", "internal", "public"}

// project reads a project for a risk. If GitLab denies it, the write will fail too, and
// the result is empty. After any other failure it is not known, and the worst is assumed.
func (s *step) project(ctx context.Context, id string) (project gjson.Result, known bool) {
	project, err := s.lookup(ctx, "/projects/"+bind.Escape(id), nil)
	return project, err == nil || gitlab.StatusOf(err) == http.StatusNotFound
}

func reachOf(project gjson.Result) int {
	return max(slices.Index(visibilities, project.Get("visibility").Str), 0)
}

// copiesToWiderProject reports whether an item is moved or copied to where more people can read it.
func (s *step) copiesToWiderProject(ctx context.Context) bool {
	if !s.Args.Has("to_project_id") {
		return false
	}
	target, known := s.project(ctx, s.Args.String("to_project_id"))
	if !known || reachOf(target) == 0 {
		return !known
	}
	source, _ := s.project(ctx, s.Args.String("project_id"))
	return reachOf(target) > reachOf(source)
}

// copiesFromNarrowerProject reports whether an edit copies a file to where more people can read it.
func (s *step) copiesFromNarrowerProject(ctx context.Context) bool {
	codeReach := func(project gjson.Result) int {
		if project.Get("repository_access_level").Str == "private" {
			return 0
		}
		return reachOf(project)
	}
	own := s.Args.String("project_id")
	for _, id := range s.Args.Get("edits").Get("#.copy_from.project_id").Array() {
		if id.String() == "" || id.String() == own {
			continue
		}
		target, known := s.project(ctx, own)
		if !known || codeReach(target) == 0 {
			return !known
		}
		source, _ := s.project(ctx, id.String())
		if codeReach(target) > codeReach(source) {
			return true
		}
	}
	return false
}

// opensFeature reports whether a part of a project that only members see, such as
// its repository, is opened to everyone who can see the project.
func (s *step) opensFeature(ctx context.Context) bool {
	if !s.Action.Updates() || !s.Args.Has("project_id") {
		return false
	}
	for name := range s.Args {
		if !strings.HasSuffix(name, "_access_level") || s.Args.String(name) != "enabled" {
			continue
		}
		project, known := s.project(ctx, s.Args.String("project_id"))
		if !known || reachOf(project) > 0 && project.Get(name).Str == "private" {
			return true
		}
	}
	return false
}
