package contract

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func verdict(a *catalog.Action, args string) string {
	risk := new(policy.Rules).RiskOf(a, jsonobj.Of(gjson.Parse(args)))
	switch {
	case risk.IsGrave():
		return "grave"
	case len(risk) > 0:
		return "confirm"
	}
	return "plain"
}

func TestRiskFollowsTheArguments(t *testing.T) {
	const cases = `
		grave project.delete {}
		grave group.transfer {}
		grave user.delete {}
		grave project.member_add {}
		grave group.group_member_edit {}
		grave access.token_project_rotate {}
		grave project.hook_add {}
		grave project.mirror_add {}
		grave ci_variable.list {"reveal":true}
		grave issue.update {"confidential":false}
		grave issue.update {"clear":["confidential"]}
		grave group.epic_update {"confidential":false}
		grave ci_variable.update {"masked":false}
		grave ci_variable.group_update {"protected":false}
		grave project.fork {"visibility":"public"}
		grave project.update {"pages_access_level":"public"}
		grave project.import_from_file {"override_params":{"visibility":"Public"}}
		grave project.hook_edit {"confidential_note_events":true}
		grave group.service_account_update {"email":"a@b.test"}
		grave issue.note_create {"body":"/move a/b","quick_actions":true}
		confirm issue.note_create {"body":"/close","quick_actions":true}
		confirm branch.delete {}
		confirm merge_request.merge {}
		confirm project.member_delete {}
		confirm project.update {"only_allow_merge_if_pipeline_succeeds":false}
		confirm project.update {"container_expiration_policy_attributes":{"enabled":true}}
		confirm group.update {"clear":["ip_restriction_ranges"]}
		confirm repository.commit_create {"force":true}
		confirm merge_request.rebase {}
		plain issue.emoji_issue_delete {}
		plain repository.commit_create {"force":false}
		plain issue.create {"confidential":false}
		plain issue.update {"confidential":true}
		plain ci_variable.create {"masked":false,"protected":false}
		plain ci_variable.update {"masked":true}
		plain project.fork {"visibility":"private"}
		plain project.update {"description":"x","visibility":"private","issues_access_level":"disabled"}
		plain project.import_from_file {"override_params":{"visibility":"private"}}
		plain merge_request.approve {}`
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		got := verdict(catalog.Get(words[1]), words[2])
		if got != words[0] {
			t.Errorf("%s %s is %s, want %s", words[1], words[2], got, words[0])
		}
	}
}

// The conventions go by route and parameter; this goes by name, so that each checks the other.
func TestHandingOutAccessIsGrave(t *testing.T) {
	grants := regexp.MustCompile(`(member_(add|edit|import|share)|hook_add|mirror_add|key_(add|enable)|` +
		`(token|pat|trigger)_(\w+_)?(create|rotate)|add_(ssh|gpg)_key|share_with_group|invite_(project|group))` +
		`(_(project|group|self|for_user|instance))?$`)
	for _, a := range catalog.All() {
		if grants.MatchString(a.Name) && a.Effect != catalog.Read && verdict(a, "{}") != "grave" {
			t.Errorf("%s hands out access, but is not grave", a.ID)
		}
		if a.Is(catalog.ShowsSecret) && a.Effect == catalog.Destructive && verdict(a, "{}") != "grave" {
			t.Errorf("%s issues a credential, but is not grave", a.ID)
		}
	}
}

func TestEveryWayToMakeSomethingPublicIsGrave(t *testing.T) {
	for _, a := range everyRow() {
		for _, p := range a.Params() {
			opens := a.Effect != catalog.Read && slices.Contains(p.Enum, "public")
			if opens && verdict(a, `{"`+p.Name+`":"public"}`) != "grave" {
				t.Errorf("%s takes %s=public without a person", a.ID, p.Name)
			}
		}
	}
}

// The file lists each write that needs confirmation, and when, so that any change to that is reviewed.
func TestRisksAreAsReviewed(t *testing.T) {
	harms := [...]string{"irreversible", "weakens", "discloses", "grants", "exports", "removes", "grave"}
	var lines strings.Builder
	for _, a := range catalog.All() {
		var risks []string
		for _, risk := range a.Risks() {
			if risk != (catalog.Risk{}) || a.Effect != catalog.Destructive {
				risks = append(risks, strings.TrimSuffix(harms[risk.Harm]+":"+risk.When, ":"))
			}
		}
		if risks != nil {
			lines.WriteString(a.ID + " " + strings.Join(risks, " ") + "\n")
		}
	}
	gitlabtest.Golden(t, "risks", lines.String())
}
