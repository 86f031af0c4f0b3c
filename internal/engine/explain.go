package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

// A failure is an error in the words that the caller gets.
type failure struct {
	text  string
	cause error
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.cause }

// masked keeps secrets out of an error that quotes GitLab or the caller, and bounds its length.
func (s *Session) masked(err error) error {
	text := secret.MaskText(err.Error(), s.client.Secret())
	if most := s.engine.Budget(); len(text) > most {
		text = strings.ToValidUTF8(text[:most-len("…")], "") + "…"
	}
	if text == err.Error() {
		return err
	}
	return &failure{text, err}
}

// explain adds to GitLab's message the likely cause and what to try.
func (s *step) explain(ctx context.Context, err error) error {
	advice := ""
	if refusal, ok := errors.AsType[*gitlab.Error](err); errors.Is(err, gitlab.ErrOutcomeUnknown) {
		advice = "Before you send it again, check whether it took effect" + s.howToCheck() + "."
	} else if ok {
		advice = s.adviceOn(ctx, refusal)
	}
	return &failure{
		strings.TrimSpace(s.Action.ID + " failed: " + strings.TrimSuffix(err.Error(), ".") + ".\n" + advice),
		err,
	}
}

func (s *step) adviceOn(ctx context.Context, refusal *gitlab.Error) string {
	a, caller := s.Action, s.Assumed()
	if moved := s.movedProject(ctx, refusal); moved != "" {
		return moved
	}
	switch status := refusal.Status; {
	case refusal.Code == gitlab.CodeNotGitLab: // the message names the cause, and the status is not about the object
		return ""
	case refusal.Code == "insufficient_scope":
		return fmt.Sprintf(
			"The token lacks a scope; GitLab accepts: %s. A token that has only the mcp scope cannot use the API: "+
				"sign in through a pre-registered application with api or read_api.",
			cmp.Or(refusal.Scope, "api"),
		)
	case caller.Anonymous && (status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound):
		return "There is no token, so only public data can be read. Check the ids, or set GITLAB_TOKEN or run gitlab-mcp login."
	case status == http.StatusUnauthorized && a.Domain == "merge_request" && a.Effect != catalog.Read:
		return "GitLab answers 401 here when your role or the approval rules do not allow it. If other calls fail too, the token has expired or been revoked."
	case status == http.StatusUnauthorized:
		return "The token is wrong, expired or revoked, or is for another instance. Renew it; gitlab-mcp doctor checks it."
	case a.Tier > caller.Tier && (status == http.StatusForbidden || status == http.StatusNotFound):
		return fmt.Sprintf(
			"This needs the %s tier, which this instance or namespace may lack. Otherwise check the ids and your role.",
			a.Tier,
		)
	case status == http.StatusForbidden:
		return "Your role is too low (" + likelyRole(
			a,
		) + "), the feature is switched off, or the object is protected or archived."
	case status == http.StatusNotFound && refusal.Code == "404 Not Found":
		return "GitLab does not know this route: it may need a newer version or a higher tier, or a proxy in front of it decodes %2F."
	case status == http.StatusNotFound:
		return "Either it does not exist or the token cannot see it. Check " + cmp.Or(s.target(), "the ids") +
			": a project is its full path or numeric id, and an iid is the number shown in its URL."
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		return "Mend what the message names; gitlab://tools/" + a.ID + " describes the parameters."
	case status == http.StatusConflict || status == http.StatusPreconditionFailed:
		return "It exists already, or it changed since you read it. Read it again before you retry."
	case status == http.StatusMethodNotAllowed || status == http.StatusNotAcceptable:
		return "The object's present state does not allow this. Read it to see why."
	case status == http.StatusRequestEntityTooLarge:
		return "The content is larger than GitLab or its proxy allows."
	case status == http.StatusTooManyRequests:
		return "GitLab's rate limit is reached. Wait before the next call."
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return "The fault is on GitLab's side. Try again later, or ask for less at once."
	}
	return ""
}

func likelyRole(a *catalog.Action) string {
	switch {
	case a.Is(catalog.AdminMode):
		return "this usually takes an administrator"
	case a.Effect == catalog.Destructive:
		return "this usually takes Maintainer or Owner"
	case a.Effect == catalog.Write:
		return "this usually takes Developer, or Maintainer for settings"
	}
	return "this usually takes Reporter, or Maintainer for settings"
}

// movedProject explains a write to a project's old path, which GitLab redirects for reads only.
func (s *step) movedProject(ctx context.Context, refusal *gitlab.Error) string {
	old := s.Args.Get("project_id").Str
	if old == "" || s.Action.Effect == catalog.Read ||
		refusal.Status != http.StatusMethodNotAllowed && refusal.Status/100 != 3 {
		return ""
	}
	project, err := s.lookup(ctx, "/projects/"+bind.Escape(old), nil)
	path := project.Get("path_with_namespace").Str
	if err != nil || path == "" || strings.EqualFold(path, old) {
		return ""
	}
	return fmt.Sprintf(
		"The project has moved to %s. Nothing was written; repeat the call with project_id %s.",
		path,
		project.Get("id").Raw,
	)
}

// howToCheck names the read whose route is closest to the write's.
func (s *step) howToCheck() string {
	var best *catalog.Action
	for _, a := range catalog.DomainNamed(s.Action.Domain).Actions() {
		if a.Effect != catalog.Read || len(a.Routes) == 0 ||
			!strings.HasPrefix(s.Action.Routes[0].Path(), a.Routes[0].Path()) {
			continue
		}
		if (best == nil || len(a.Routes[0].Path()) > len(best.Routes[0].Path())) &&
			s.engine.rules.Check(a, s.Assumed()) == nil {
			best = a
		}
	}
	if best == nil {
		return " by reading the object"
	}
	return " with " + best.ID
}
