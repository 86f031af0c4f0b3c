package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// confirmParam is taken by every action, so that confirming needlessly is no fault.
var confirmParam = catalog.Param{Name: "confirm", Type: catalog.Bool, Local: true}

func (b *binder) param(name string) *catalog.Param {
	p := b.Action.Params().Find(name)
	if p != nil {
		return p
	}
	if name == confirmParam.Name {
		return &confirmParam
	}
	p = b.Action.Options().Find(name)
	if p != nil {
		return p
	}
	for _, s := range b.Action.Selectors() {
		p := s.Params.Find(name)
		if p != nil {
			return p
		}
	}
	return nil
}

// ParamNamed returns the parameter or option that a caller's name means, or nil. The names id and iid
// mean none, since they fill whatever is missing.
func ParamNamed(a *catalog.Action, name string) *catalog.Param {
	b := binder{Bound: Bound{Action: a}}
	return b.resolve(name)
}

// resolve finds the parameter that a name means: itself, a row's alias, or an obvious guess.
func (b *binder) resolve(name string) *catalog.Param {
	p := b.param(name)
	if p != nil || b.NoAliases {
		return p
	}
	p = b.guess(catalog.SnakeCase(strings.TrimSuffix(name, "[]")))
	if p != nil && IsStageOption(b.Action, p.Name) {
		return nil
	}
	return p
}

// IsStageOption reports whether the name is an option of questions or of each. The pipeline takes those
// before binding, so one that is found only here would have no effect.
func IsStageOption(a *catalog.Action, name string) bool {
	options := []string{"where", "sort_by", "top", "group_by", "stats", "each", "plan"}
	return slices.Contains(options, name) && a.Params().Find(name) == nil
}

func (b *binder) guess(name string) *catalog.Param {
	p := b.param(name)
	if p != nil {
		return p
	}
	params := b.Action.Params()
	for i := range params {
		if slices.Contains(params[i].Aliases, name) {
			return &params[i]
		}
	}
	for _, guess := range guesses(name) {
		p := b.param(guess)
		if p != nil {
			return p
		}
	}
	// A placeholder may be named with more words or fewer: deploy_key_id for key_id, and name for branch_name.
	for i, p := range slices.Backward(params) {
		if p.InPath && p.Names == catalog.NoEntity && !isVague(name) &&
			(strings.HasSuffix(name, "_"+p.Name) || strings.HasSuffix(p.Name, "_"+name)) {
			return &params[i]
		}
	}
	return b.selectorMeantBy(name)
}

// selectorMeantBy comes last, so that a row's own parameters keep their guesses.
func (b *binder) selectorMeantBy(name string) *catalog.Param {
	for _, s := range b.Action.Selectors() {
		first := &s.Params[0]
		if strings.HasSuffix(first.Name, "_"+name) {
			return first
		}
	}
	return nil
}

// guesses lists what a name may stand for, likeliest first.
func guesses(name string) []string {
	one := strings.TrimSuffix(name, "s")
	one = strings.TrimSuffix(strings.TrimSuffix(one, "_username"), "_title")
	derived := []string{
		strings.TrimSuffix(strings.TrimSuffix(name, "_ref"), "_lines"),
		one + "_ids",
		one + "_iid",
		one + "_id",
		name + "_name",
		name + "s",
	}
	switch name {
	case "mr", "mr_iid", "mr_id", "merge_request_id", "pr", "pull_number", "pr_number":
		return []string{"merge_request_iid"}
	case "issue_id", "issue_number":
		return []string{"issue_iid"}
	case "repo", "repository", "project_path":
		return []string{"project_id"}
	case "group_path":
		return []string{"group_id"}
	case "full_path":
		return []string{"project_id", "group_id"}
	case "milestone_title":
		return []string{"milestone", "milestone_id"}
	case "include_comments", "with_comments":
		return []string{"comments"}
	case "thread_id", "note_id":
		return []string{"discussion_id"}
	case "old_string", "new_string":
		return []string{name[:len("old_")] + "text"}
	case "new_line":
		return []string{"line"}
	case "file_name":
		return []string{"filename"}
	case "username":
		return []string{"user_id"}
	case "branch", "branch_name", "ref", "ref_name":
		return []string{"branch_name", "branch", "ref", "ref_name"}
	case "path", "file", "filename", "filepath", "file_path":
		return []string{"file_path", "path"}
	case "search", "query", "q":
		return []string{"query", "search"}
	case "body", "text", "comment", "note", "content":
		return []string{"body", "note", "description"}
	case "message":
		return []string{"commit_message", "body"}
	case "commit", "commit_sha", "commit_id":
		return []string{"sha"}
	case "limit", "page_size", "per_page":
		return []string{"per_page", "first"}
	case "cursor":
		return []string{"after", "page_token"}
	case "title", "name":
		return []string{"title", "name"}
	case "role":
		return []string{"access_level", "group_access"}
	case "state", "status":
		return []string{"state", "state_event", "status", "scope"}
	case "web_url", "link", "reference":
		return []string{"url"}
	}
	return derived
}

// asGitLabNames reads {id, group_id} as GitLab does where our placeholder took
// the name of one of its parameters. Our way, the two groups would change places.
func (b *binder) asGitLabNames(loose jsonobj.Object) jsonobj.Object {
	for _, p := range b.Action.Params() {
		if p.Wire != "group_id" || b.NoAliases || !loose.Has(p.Wire) {
			continue
		}
		if !isBlank(loose.Get("id")) && isBlank(loose.Get(p.Name)) {
			loose = loose.With(p.Name, loose.Get(p.Wire)).Without(p.Wire)
		}
	}
	return loose
}

func isVague(name string) bool {
	name = strings.ToLower(name)
	return name == "id" || name == "iid" || name == "number"
}

// meantBy returns the first identifier still missing that id, iid or number can stand for.
func (b *binder) meantBy(name string) *catalog.Param {
	params := b.Action.Params()
	var given *catalog.Param
	for i := range params {
		p := &params[i]
		fits := strings.HasSuffix(p.Name, "_iid") ||
			strings.EqualFold(name, "id") && (strings.HasSuffix(p.Name, "_id") || p.Type == catalog.Path)
		switch {
		case !fits || !p.Required && !p.InPath && !p.Local:
		case !b.Args.Has(p.Name):
			return p
		default:
			given = p
		}
	}
	return given
}

// foldBrackets turns not[labels] and not.labels into a field of not.
func foldBrackets(loose jsonobj.Object) jsonobj.Object {
	var moved []string
	parents := map[string]jsonobj.Object{}
	for name, value := range loose {
		at := strings.IndexAny(name, "[.")
		if at <= 0 || name[at:] == "[]" {
			continue
		}
		parent := name[:at]
		if loose.Has(parent) && !strings.HasPrefix(loose[parent], "{") {
			continue
		}
		if parents[parent] == nil {
			fields, err := members(loose.Get(parent))
			if err != nil {
				return loose // taking the parent reports it
			}
			parents[parent] = fields.Without("")
		}
		parents[parent][strings.Trim(name[at:], "[].")] = value
		moved = append(moved, name)
	}
	if moved == nil {
		return loose
	}
	folded := loose.Without(moved...)
	for parent, fields := range parents {
		folded[parent] = string(fields.JSON())
	}
	return folded
}

func unknown(name string, known ...catalog.Params) string {
	const suggestions = 3
	message := "unknown parameter " + spelling.Quote(name)
	near := spelling.Nearest(name, namesOf(slices.Concat(known...)), suggestions)
	if near != nil {
		message += "; the nearest: " + strings.Join(near, ", ")
	}
	return message
}

// usage lists an action's parameters, briefly if there are many.
func usage(a *catalog.Action) string {
	const maxListed = 30
	var required, optional, rare []string
	for _, p := range a.Params() {
		switch {
		case p.Required:
			required = append(required, p.Name)
		case p.Common:
			optional = append(optional, p.Name)
		default:
			rare = append(rare, p.Name)
		}
	}
	optional = append(optional, rare...)
	if len(optional) > maxListed {
		optional = append(optional[:maxListed], "more in gitlab://tools/"+a.ID)
	}
	list := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
	return "Required: " + list(required) + ". Optional: " + list(optional) + "."
}
