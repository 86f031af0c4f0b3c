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

func (c *Call) checkConfirmed(context.Context) error {
	if c.top {
		c.Confirmed = c.Confirmed || c.Args.Bool("confirm")
		c.quickActions = c.Args.Bool("quick_actions")
	}
	delete(c.Args, "confirm")
	risks := c.engine.rules.Risks(c.Action, c.Args)
	if risks == nil {
		return nil
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(append([]byte(c.Action.ID), c.Args.JSON()...)))
	if c.top && c.Approved == digest {
		c.Confirmed = true
	}
	switch {
	case c.Confirmed:
		return nil
	case !c.top:
		return fmt.Errorf(
			"the step %s needs the user's confirmation: once they approve, send the call again with confirm set to true",
			c.Action.ID,
		)
	}
	return &Unconfirmed{
		Question: fmt.Sprintf(
			"Confirm gitlab_%s/%s? %s\n%s: %s",
			c.Action.Domain,
			c.Action.Name,
			strings.Join(risks, " "),
			c.Action.Summary,
			c.shownArguments(),
		),
		Digest: digest,
	}
}

// shownArguments names the object and what is asked, on one line and without secrets.
func (c *Call) shownArguments() string {
	var shown []string
	for _, p := range slices.Concat(c.Action.Params(), c.Action.Options()) {
		if !c.Args.Has(p.Name) {
			continue
		}
		value := spelling.Quote(secret.MaskText(c.Args.String(p.Name), c.client.Secret()))
		if secret.IsName(p.Name) || p.Name == "value" || p.Element().Fields.Find("value") != nil {
			value = secret.Mask
		}
		shown = append(shown, p.Name+"="+value)
	}
	return strings.Join(shown, ", ")
}
