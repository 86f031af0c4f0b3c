// Package account finds out who a credential is, what it may do, and which GitLab it is for.
package account

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/version"
)

// Profile is what the probes found out about a credential and its instance.
type Profile struct {
	policy.Caller
	Username  string
	UserID    int
	Version   string
	Scopes    []string // nil if they cannot be read
	ExpiresAt string
	Err       error // of GET /user
	// FineGrained is a token with single permissions in place of scopes. It may lack the one to read its own
	// user: then it is good, but Username is empty.
	FineGrained bool

	licensed bool // the tier is the license's, which beats any plan
}

// AtLeast reports whether the instance has the version, such as "17.11", or a newer one.
// An instance that did not tell its version counts as the newest.
func (p Profile) AtLeast(want string) bool { return version.AtLeast(p.Version, want) }

const ownToken = "/personal_access_tokens/self"

func (p *Profile) readUser(user gjson.Result, err error) {
	if LacksPermission(err) {
		p.FineGrained = true
		err = nil
	}
	p.Err = err
	p.Username = strings.Clone(user.Get("username").Str)
	p.UserID = cmp.Or(int(user.Get("id").Int()), p.UserID)
}

// LacksPermission reports whether GitLab refused a valid token for want of a fine-grained permission. The message
// names it (app/services/authz/tokens/authorize_granular_scopes_service.rb).
func LacksPermission(err error) bool {
	refusal, refused := errors.AsType[*gitlab.Error](err)
	return refused && refusal.Code == "insufficient_granular_scope"
}

func (p *Profile) readScopes(token gjson.Result, _ error) {
	for _, scope := range append(token.Get("scopes").Array(), token.Get("scope").Array()...) {
		p.Scopes = append(p.Scopes, strings.Clone(scope.Str))
	}
	p.ExpiresAt = strings.Clone(token.Get("expires_at").Str)
	p.UserID = cmp.Or(p.UserID, int(token.Get("user_id").Int()))
	switch {
	case slices.Contains(p.Scopes, "granular"): // its rights cannot be told from its scopes
		p.FineGrained = true
	case p.Scopes != nil:
		p.ReadOnlyToken = !slices.Contains(p.Scopes, "api")
		p.NoAdminMode = !slices.Contains(p.Scopes, "admin_mode")
	}
}

func (p *Profile) readMetadata(metadata gjson.Result, _ error) {
	p.Version = strings.Clone(metadata.Get("version").Str)
	if metadata.Get("enterprise").Type == gjson.False {
		p.TierUnknown = false
	}
}

// readLicense settles the tier: only an administrator gets an answer, and null means that there is no license.
func (p *Profile) readLicense(license gjson.Result, err error) {
	if err == nil && (license.Raw == "null" || license.Get("plan").Exists()) {
		p.licensed = true
		p.Tier = catalog.Free
		p.TierUnknown = false
		if !license.Get("expired").Bool() {
			p.Tier = tierOf(license.Get("plan").Str)
		}
	}
}

// readPlans can only raise the tier, and leaves it open: a user may belong to groups whose plans they cannot see.
func (p *Profile) readPlans(namespaces gjson.Result, _ error) {
	if p.licensed {
		return
	}
	for _, plan := range namespaces.Get("#.plan").Array() {
		p.Tier = max(p.Tier, tierOf(plan.Str))
	}
	if p.Tier == catalog.Ultimate {
		p.TierUnknown = false
	}
}

func tierOf(plan string) catalog.Tier {
	switch name, _, _ := strings.Cut(strings.ToLower(plan), "_"); name {
	case "ultimate", "gold", "opensource":
		return catalog.Ultimate
	case "premium", "silver", "starter", "bronze":
		return catalog.Premium
	}
	return catalog.Free
}
