// Package policy decides whether a caller may do something. It does no I/O.
package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// Rules are the operator's settings.
type Rules struct {
	ReadOnly     bool
	SafeMode     bool
	Yolo         bool
	IgnoreScopes bool
	Tier         *catalog.Tier // nil: detect
	Exclude      []string      // tool names, action ids and globs of either
	Namespaces   []string      // group and project paths; none allows all

	excluded func() map[string]bool
}

// Caller is what is known of a credential and its instance.
type Caller struct {
	Tier          catalog.Tier
	TierUnknown   bool // Tier is a floor: tool lists keep to it, but higher tiers are left for GitLab to decide
	DotCom        bool
	Anonymous     bool
	ReadOnlyToken bool
	NoAdminMode   bool // tool lists leave out administration; GitLab needs the scope only with Admin Mode on
}

// Prepared returns the rules ready to answer quickly; the work is done on first use.
func (r Rules) Prepared() *Rules {
	r.excluded = sync.OnceValue(r.exclusions)
	return &r
}

// Check returns the cause for which the action is withheld, or nil.
func (r *Rules) Check(a *catalog.Action, c Caller) error {
	writes := a.Effect != catalog.Read
	var cause string
	switch {
	case r.excludes(a):
		cause = "the operator has excluded it (GITLAB_MCP_EXCLUDE_TOOLS)"
	case writes && r.ReadOnly:
		cause = "it writes, and the server is read-only (GITLAB_MCP_READ_ONLY, or the address /mcp/readonly)"
	case a.Is(catalog.DotCom) && !c.DotCom:
		cause = "it exists on GitLab.com only"
	case a.Tier > c.Tier && !c.TierUnknown:
		cause = fmt.Sprintf("it needs the %s tier, and this GitLab is on %s (GITLAB_MCP_TIER overrides that)", a.Tier,
			c.Tier)
	case c.Anonymous && (writes || a.Is(catalog.AdminMode|catalog.FullScope)):
		cause = "there is no token, so the server is read-only; set GITLAB_TOKEN or run gitlab-mcp login"
	case r.IgnoreScopes:
	case c.ReadOnlyToken && (writes && !a.Is(catalog.AnyScope) || a.Is(catalog.FullScope)):
		cause = "it needs a token with the api scope, and this one is read-only (read_api)"
	}
	if cause == "" {
		return nil
	}
	return withheld(a, cause)
}

// CheckListed is Check for a surface that offers only the tools that it lists.
func (r *Rules) CheckListed(a *catalog.Action, c Caller) error {
	if err := r.Check(a, c); err != nil {
		return err
	}
	if r.lacksAdminMode(a, c) {
		return withheld(a, "it is listed only for a token with the admin_mode scope")
	}
	return nil
}

func (r *Rules) lacksAdminMode(a *catalog.Action, c Caller) bool {
	return c.NoAdminMode && a.Is(catalog.AdminMode) && !r.IgnoreScopes
}

func withheld(a *catalog.Action, cause string) error {
	return errors.New(a.ID + " is not available: " + cause + ".")
}

// Lists reports whether tool lists show the action.
func (r *Rules) Lists(a *catalog.Action, c Caller) bool {
	return a.Tier <= c.Tier && r.CheckListed(a, c) == nil
}

// DependsOnCaller reports whether Check needs a probed Caller to judge the action.
func DependsOnCaller(a *catalog.Action) bool {
	return a.Effect != catalog.Read || a.Tier > catalog.Free || a.Is(catalog.AdminMode|catalog.FullScope)
}

// ExcludesTool reports whether a pattern names the tool itself.
func (r *Rules) ExcludesTool(name string) bool {
	return slices.ContainsFunc(r.Exclude, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), name)
		return matched
	})
}

func (r *Rules) excludes(a *catalog.Action) bool {
	switch {
	case len(r.Exclude) == 0:
		return false
	case r.excluded == nil:
		return r.exclusions()[a.ID]
	}
	return r.excluded()[a.ID]
}

// exclusions closes the ways round the patterns: aliases, a second row for the same write, and raw GraphQL.
func (r *Rules) exclusions() map[string]bool {
	excluded := map[string]bool{}
	for _, pattern := range r.Exclude {
		a, _ := catalog.Lookup(pattern)
		if a != nil {
			excluded[a.ID] = true
		}
	}
	all := catalog.All()
	writes := map[string]*catalog.Action{}
	for _, a := range all {
		names := []string{a.ID, a.Domain, a.Tool(), "gitlab_" + a.Domain, "gitlab_" + a.ID}
		excluded[a.ID] = excluded[a.ID] || slices.ContainsFunc(names, r.ExcludesTool)
		switch {
		case !excluded[a.ID]:
		case a.Effect == catalog.Read:
			excluded["search.graphql_query"] = true
		case len(a.Routes) > 0:
			writes[a.Routes[0].Shape()] = a
		}
	}
	for _, a := range all {
		if len(a.Routes) > 0 && a.Effect != catalog.Read {
			twin := writes[a.Routes[0].Shape()]
			excluded[a.ID] = excluded[a.ID] || twin != nil && len(twin.Params()) == len(a.Params())
		}
	}
	return excluded
}

// Allows reports whether a group, a project or a page of either is inside the allowed namespaces.
func (r *Rules) Allows(fullPath string) bool {
	fullPath = strings.ToLower(fullPath) + "/"
	return len(r.Namespaces) == 0 || slices.ContainsFunc(r.Namespaces, func(namespace string) bool {
		return strings.HasPrefix(fullPath, strings.ToLower(strings.Trim(namespace, "/"))+"/")
	})
}
