package bind

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// Wildcard returns GitLab's spelling of the filters None and Any, or "" for the name of a person.
func Wildcard(name string) string {
	switch strings.ToLower(name) {
	case "none":
		return "None"
	case "any":
		return "Any"
	}
	return ""
}

// moveWildcards gives assignee_username=none to assignee_id, since GitLab would look for a user of that name.
func (b *binder) moveWildcards() {
	if b.Action.Effect != catalog.Read {
		return
	}
	for _, role := range [...]string{"assignee", "reviewer"} {
		byName := role + "_username"
		byID := role + "_id"
		names := b.Args.Strings(byName)
		if len(names) != 1 || Wildcard(names[0]) == "" || b.Args.Has(byID) || b.Action.Params().Find(byID) == nil {
			continue
		}
		b.Args.Set(byID, Wildcard(names[0]))
		delete(b.Args, byName)
	}
}

// settleScope keeps a list across all projects from quietly holding only what the caller wrote, as it
// does by default (optional_scope_param in lib/api/helpers/merge_requests_helpers.rb, and lib/api/issues.rb).
func (b *binder) settleScope() {
	params := b.Action.Params()
	scope := params.Find("scope")
	if scope == nil || !slices.Contains(scope.Enum, "created_by_me") || b.Args.Has(scope.Name) {
		return
	}
	if slices.ContainsFunc(params, func(p catalog.Param) bool { return p.InPath }) {
		return
	}
	if slices.ContainsFunc(params, b.filtersByPerson) {
		b.Args[scope.Name] = jsonobj.Encode("all")
		return
	}
	b.notice("These are only those that you created. For others, filter by a person or set scope.")
}

func (b *binder) filtersByPerson(p catalog.Param) bool {
	if p.Names != catalog.User && p.Person == catalog.NoPerson && p.Name != "my_reaction_emoji" {
		return false
	}
	isSomeone := func(value gjson.Result) bool { return Wildcard(value.Str) == "" }
	return slices.ContainsFunc(b.Args.Get(p.Name).Array(), isSomeone)
}
