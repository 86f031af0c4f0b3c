package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/account"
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
	text := secret.MaskText(err.Error(), s.client.Secrets()...)
	text = secret.Shorten(text, s.engine.Budget())
	if text == err.Error() {
		return err
	}
	return &failure{text, err}
}

// explain adds to GitLab's message the likely cause and what to try. Where no advice fits the message, it gives none.
func (s *step) explain(ctx context.Context, err error) error {
	var advice string
	refusal, refused := errors.AsType[*gitlab.Error](err)
	switch {
	case errors.Is(err, ErrNotSent):
	case errors.Is(err, gitlab.ErrOutcomeUnknown):
		advice = "Before you send it again, check whether it took effect" + s.howToCheck() + "."
	case refused && refusal.Code != gitlab.CodeNotGitLab: // which names its own cause, and is not about the object
		advice = cmp.Or(s.movedProject(ctx, refusal), s.adviceOnToken(refusal), s.adviceOn(refusal))
	}
	text := s.Action.ID + " failed: " + strings.TrimSuffix(err.Error(), ".") + ".\n" + advice
	return &failure{strings.TrimSpace(text), err}
}

// says reports whether GitLab's message holds one of the phrases, which are in lower case.
func says(refusal *gitlab.Error, phrases ...string) bool {
	message := strings.ToLower(refusal.Message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// subjectOf returns what a message says beside its status, in lower case: "file" for 404 File Not Found.
func subjectOf(refusal *gitlab.Error) string {
	message := strings.TrimPrefix(strings.ToLower(refusal.Message), fmt.Sprint(refusal.Status))
	message = strings.Replace(message, strings.ToLower(http.StatusText(refusal.Status)), "", 1)
	return strings.Trim(message, " -:.")
}

func (s *step) adviceOnToken(refusal *gitlab.Error) string {
	status := refusal.Status
	hidden := status == http.StatusNotFound && slices.Contains([]string{"", "project", "group"}, subjectOf(refusal))
	switch {
	case account.LacksPermission(refusal) && says(refusal, "permissions"):
		return "The token lacks the permission that the message names; your role is not the cause. " +
			"Use a fine-grained token that has it for this project, group or user."
	case account.LacksPermission(refusal):
		return "A fine-grained token cannot do this; use one with the api scope."
	case refusal.Code == "insufficient_scope":
		return "The token lacks a scope; GitLab accepts: " + cmp.Or(refusal.Scope, "api") + ". " +
			"A token that has only the mcp scope cannot use the API: " +
			"sign in through a pre-registered application with api or read_api."
	case s.Assumed().Anonymous && (status == http.StatusUnauthorized || status == http.StatusForbidden || hidden):
		return "There is no token, so only public data can be read. " +
			"Check the ids, or set GITLAB_TOKEN or run gitlab-mcp login."
	case status != http.StatusUnauthorized:
		return ""
	case s.Action.Is(catalog.RefusesWith401) && s.Action.Effect != catalog.Read && refusal.Code != "invalid_token":
		return "GitLab answers 401 here when your role or the approval rules do not allow it. " +
			"If other calls fail too, the token has expired or been revoked."
	}
	return s.howToRenew()
}

func (s *step) howToRenew() string {
	const problem = " is wrong, expired or revoked, or is for another instance. "
	switch origin := s.account.TokenOrigin(); origin {
	case "":
		return "The token" + problem + "Renew it; gitlab-mcp doctor checks it."
	case "glab":
		return "The login of glab" + problem + "Run glab auth login, or gitlab-mcp login for one that renews itself."
	default:
		return "The token from " + origin + problem + "Renew it; gitlab-mcp doctor checks it."
	}
}

func (s *step) adviceOn(refusal *gitlab.Error) string {
	switch status := refusal.Status; {
	case isLocked(refusal):
		return "Something else is changing the object, and this changed nothing. Try again in a few seconds."
	case says(refusal, "award emoji") && says(refusal, "already been taken"):
		return "You have reacted with this emoji already, so there is nothing to do."
	case status == http.StatusForbidden:
		return s.adviceOnForbidden(refusal)
	case status == http.StatusNotFound:
		return s.adviceOnMissing(refusal)
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		return s.adviceOnInvalid(refusal)
	case status == http.StatusConflict && says(refusal, "already", "taken"):
		return "It exists already. Read or update that one."
	case status == http.StatusConflict && says(refusal, "does not match", "changed"),
		status == http.StatusPreconditionFailed:
		return "It changed since you read it. Read it again before you retry."
	case says(refusal, "maximum allowed offset"): // lib/api/helpers/pagination_strategies.rb
		return "Page numbers reach no further. Narrow the list, reverse its sort, or start over with pagination=keyset."
	case says(refusal, "keyset pagination is not"):
		return "GitLab cannot page this order by keyset. Repeat the call without pagination, or with order_by=id."
	case status == http.StatusMethodNotAllowed || status == http.StatusNotAcceptable:
		return "The object's present state does not allow this. Read it to see why."
	case status == http.StatusRequestEntityTooLarge:
		return "The content is larger than GitLab or its proxy allows."
	case status == http.StatusTooManyRequests:
		return "GitLab's rate limit is reached. Wait before the next call."
	case status == http.StatusRequestTimeout:
		return "GitLab gave up on the query. Narrow it to a project, a group or a range of dates."
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return "The fault is on GitLab's side. Try again later, or ask for less at once."
	}
	return ""
}

func (s *step) adviceOnForbidden(refusal *gitlab.Error) string {
	bare := subjectOf(refusal) == ""
	switch {
	case says(refusal, "admin mode"), bare && s.Action.Is(catalog.AdminMode) && s.Assumed().NoAdminMode:
		return "This usually takes an administrator. Where Admin Mode is on, the token needs the admin_mode scope too."
	case bare && s.Action.Tier > s.Assumed().Tier:
		return s.adviceOnTier()
	case bare:
		return "Your role is too low (" + likelyRole(s.Action) + "), the feature is switched off, " +
			"or the object is protected or archived."
	case says(refusal, "not allowed to push"):
		return "The branch is protected, or your role is below Developer. Use another branch and a merge request."
	}
	return ""
}

func (s *step) adviceOnTier() string {
	return fmt.Sprintf("This needs the %s tier, which this instance or namespace may lack. "+
		"Otherwise check the ids and your role.", s.Action.Tier)
}

func (s *step) adviceOnMissing(refusal *gitlab.Error) string {
	subject := subjectOf(refusal)
	check := "Either it does not exist or the token cannot see it. Check " + cmp.Or(s.target(), "the ids")
	switch {
	case subject == "project" || subject == "group" || subject == "namespace":
		return check + ": a " + subject + " is named by its full path or numeric id."
	case subject == "file" || subject == "tree":
		return "The project exists, but has nothing at this path in this ref. " +
			"A path starts at the repository's root, and case matters; repository.tree lists the files."
	case slices.Contains([]string{"branch", "tag", "ref", "reference", "commit"}, subject):
		return "The project exists, but has no such branch, tag or commit; branch.list and tag.list show its refs."
	case subject == "" && s.Action.Tier > s.Assumed().Tier:
		return s.adviceOnTier()
	case refusal.Code == "404 Not Found":
		return "GitLab does not know this route: it may need a newer version or a higher tier, " +
			"or a proxy in front of it decodes %2F."
	case strings.Contains(check, "_iid="):
		return check + ": an iid is the number shown in its URL."
	}
	return check + "."
}

func (s *step) adviceOnInvalid(refusal *gitlab.Error) string {
	namesParameter := slices.ContainsFunc(s.Action.Params(), func(p catalog.Param) bool {
		return says(refusal, p.WireName()+":", p.WireName()+" is ", p.WireName()+" does not have")
	})
	switch {
	case says(refusal, "cannot cherry-pick", "cannot revert"):
		return "Nothing was written. The change conflicts with the branch, or is in it already; " +
			"a conflict must be resolved by hand."
	case says(refusal, "when you are on a branch"):
		return "There is no such branch. Give start_branch to create it from another, or see branch.list."
	case lacksSourceBranch(refusal):
		return "Push the branch to this project first; branch.list shows those that it has."
	case says(refusal, "already been taken", "already exists"):
		return "It exists already. Read or update that one, or choose another name."
	case namesParameter || refusal.Code != "": // Grape reports bad parameters under the key error
		return "Mend what the message names; gitlab://tools/" + s.Action.ID + " describes the parameters."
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

// movedProject explains a request to a project's old path. GitLab redirects only a GET, so even a HEAD gets 405.
func (s *step) movedProject(ctx context.Context, refusal *gitlab.Error) string {
	old := s.Args.Get("project_id").Str
	redirected := refusal.Status >= http.StatusMultipleChoices && refusal.Status < http.StatusBadRequest
	if old == "" || refusal.Status != http.StatusMethodNotAllowed && !redirected {
		return ""
	}
	project, err := s.lookup(ctx, s.projectRoute(), nil)
	path := project.Get("path_with_namespace").Str
	if err != nil || path == "" || strings.EqualFold(path, old) {
		return ""
	}
	return fmt.Sprintf("The project has moved to %s. Nothing was written; repeat the call with project_id %s.",
		path, project.Get("id").Raw)
}

// howToCheck names the read whose route is closest to the write's.
func (s *step) howToCheck() string {
	var best *catalog.Action
	for _, a := range catalog.DomainNamed(s.Action.Domain).Actions() {
		if a.Effect != catalog.Read || len(a.Routes) == 0 {
			continue
		}
		path := a.Routes[0].Path()
		closer := best == nil || len(path) > len(best.Routes[0].Path())
		if closer && strings.HasPrefix(s.Action.Routes[0].Path(), path) && s.engine.rules.Check(a, s.Assumed()) == nil {
			best = a
		}
	}
	if best == nil {
		return " by reading the object"
	}
	return " with " + best.ID
}
