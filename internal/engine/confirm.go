package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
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

func (s *step) checkConfirmed(context.Context) error {
	if s.top {
		s.Confirmed = s.Confirmed || s.PreApproved || s.Args.Bool("confirm")
		s.quickActions = s.Args.Bool("quick_actions")
	}
	delete(s.Args, "confirm")
	risks := s.engine.rules.Risks(s.Action, s.Args)
	if risks == nil || s.undoes {
		return nil
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(append([]byte(s.Action.ID), s.Args.JSON()...)))
	if s.top && s.Approved == digest {
		s.Confirmed = true
	}
	switch {
	case s.Confirmed:
		return nil
	case !s.top:
		return fmt.Errorf(
			"the step %s needs the user's confirmation: once they approve, send the call again with confirm set to true",
			s.Action.ID,
		)
	}
	return &Unconfirmed{
		Question: fmt.Sprintf(
			"Confirm gitlab_%s/%s? %s\n%s: %s",
			s.Action.Domain,
			s.Action.Name,
			strings.Join(risks, " "),
			s.Action.Summary,
			s.shownArguments(),
		),
		Digest: digest,
	}
}

// shownArguments names the object and what is asked, on one line and without secrets.
func (s *step) shownArguments() string {
	var shown []string
	for _, p := range slices.Concat(s.Action.Params(), s.Action.Options()) {
		if !s.Args.Has(p.Name) {
			continue
		}
		value := spelling.Quote(secret.MaskText(s.Args.String(p.Name), s.client.Secret()))
		if secret.IsName(p.Name) || p.Name == "value" || p.Element().Fields.Find("value") != nil {
			value = secret.Mask
		}
		shown = append(shown, p.Name+"="+value)
	}
	return strings.Join(shown, ", ")
}
