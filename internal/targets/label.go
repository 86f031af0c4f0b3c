package targets

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// labelOf names an item of a list as people do, or returns "".
func labelOf(item gjson.Result) string {
	for _, path := range [...]string{"references.full", "path_with_namespace", "full_path", "username", "short_id"} {
		label := item.Get(path)
		if label.Type == gjson.String {
			return label.Str
		}
	}
	return ""
}

// nameOf returns what people call an item that the ids give by its number, or "".
func nameOf(ids jsonobj.Object, item gjson.Result) string {
	id := item.Get("id")
	if id.Type != gjson.Number || !slices.Contains(slices.Collect(maps.Values(ids)), id.Raw) {
		return ""
	}
	return cmp.Or(item.Get("name").Str, item.Get("title").Str)
}

// scopedKey names a variable, with its environment unless it is for all.
func scopedKey(key, scope string) string {
	if scope == "*" {
		return key
	}
	return key + " (" + scope + ")"
}

// projectPathOf returns the path of the project that an item is in, if the item tells it.
func projectPathOf(item gjson.Result) string {
	return cmp.Or(spelling.ProjectOf(item.Get("references.full").Str), item.Get("project.path_with_namespace").Str)
}

// signs stand between a project and a number in a reference.
var signs = map[string]string{"issue_iid": "#", "work_item_iid": "#", "merge_request_iid": "!", "epic_iid": "&"}

// Label names each target that has no label yet by the ids that set it apart. bound has their checked arguments.
func Label(a *catalog.Action, all []Target, bound []jsonobj.Object, credentials []string) {
	varies := func(name string) bool {
		if len(all) == 1 {
			return slices.ContainsFunc(slices.Collect(maps.Keys(all[0].Own)), func(spelled string) bool {
				p := bind.ParamNamed(a, spelled)
				return p == nil || p.Name == name || p.Name == "url"
			})
		}
		return slices.ContainsFunc(bound, func(args jsonobj.Object) bool { return args[name] != bound[0][name] })
	}
	var ids, names []string
	for _, p := range a.Params() {
		switch {
		case !varies(p.Name):
		case p.IsID() && (isNeeded(a, &p) || a.Effect == catalog.Read):
			ids = append(ids, p.Name)
		case slices.Contains([]string{"title", "name", "key", "email", "branch", "source_branch"}, p.Name):
			names = append(names, p.Name)
		}
	}
	if ids == nil {
		ids = names[:min(len(names), 1)]
	}
	if len(all) == 1 && all[0].listed && len(ids) > 1 { // its list has said where it is
		ids = ids[len(ids)-1:]
	}
	for i := range all {
		all[i].Label = cmp.Or(all[i].Label, all[i].labelFrom(ids, bound[i], credentials), "item "+strconv.Itoa(i+1))
	}
}

func (t Target) labelFrom(ids []string, args jsonobj.Object, credentials []string) string {
	const maxLength = 200
	if t.project != "" && t.Own.Has("project_id") {
		args = args.With("project_id", t.project)
	}
	var words []string
	for _, name := range ids {
		word := args.String(name)
		sign := signs[name]
		if sign != "" && word != "" {
			owner := cmp.Or(args.String("project_id"), args.String("group_id"), args.String("full_path"))
			words = slices.DeleteFunc(words, func(word string) bool { return word == owner })
			word = owner + sign + word
		}
		if word != "" {
			words = append(words, word)
		}
	}
	last := len(words) - 1
	if t.name != "" && last >= 0 {
		words[last] = t.name + " (" + words[last] + ")"
	}
	label := secret.MaskText(strings.Join(words, " "), credentials...) // while a secret is still whole
	return strings.ToValidUTF8(label[:min(len(label), maxLength)], "")
}
