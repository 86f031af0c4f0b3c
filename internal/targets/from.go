package targets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

func (e *Each) takeFrom(given jsonobj.Object) error {
	e.From = cmp.Or(given.String("from"), given.String("action"))
	if e.From == "" {
		return errors.New(example)
	}
	params, err := bind.Parse(given["params"])
	if err != nil {
		return fmt.Errorf("each: %w", err)
	}
	// What stands beside params can only be meant for the list too.
	e.FromParams = given.Without("from", "action", "params").Merged(params)
	for _, name := range [...]string{"each", "plan", "reveal", "resume", "group_by", "stats"} {
		if !isUnset(e.FromParams.Get(name)) {
			return fmt.Errorf("the params of each choose the targets, with where, sort_by and top, and cannot have %s",
				name)
		}
		delete(e.FromParams, name)
	}
	e.FromParams = e.FromParams.Without("fields", "confirm")
	return nil
}

// List returns the action that From names, or nil. A name without a domain is one of the call's own domain.
func (e *Each) List() (*catalog.Action, []catalog.Setting) {
	list, preset := catalog.Lookup(e.From)
	if list == nil {
		return catalog.Lookup(e.Action.Domain + "." + e.From)
	}
	return list, preset
}

// ListParams returns the arguments of the list. It is of the call's own project, group, merge request
// and so on, unless it names another.
func (e *Each) ListParams(list *catalog.Action) jsonobj.Object {
	params := canonical(list, e.FromParams)
	gives := func(name string) bool { return params.String(name) != "" }
	if slices.ContainsFunc([]string{"url", "id", "project_id", "group_id"}, gives) {
		return params
	}
	for _, p := range list.Params() {
		if p.Required && p.IsID() && !gives(p.Name) && e.Shared.String(p.Name) != "" {
			params[p.Name] = e.Shared[p.Name]
		}
	}
	if e.hasURL() && list.Options().Find("url") != nil {
		params["url"] = e.Shared["url"]
	}
	return params
}

// hasURL reports whether the call names its place by a page of GitLab, unlike a hook's own url.
func (e *Each) hasURL() bool {
	return e.Shared.String("url") != "" && e.Action.Options().Find("url") != nil
}

// Of returns the target that an item of the list stands for.
func (e *Each) Of(source Source, item gjson.Result) (Target, error) {
	own := jsonobj.Object{}
	params := e.Action.Params()
	for i := range params {
		p := &params[i]
		var value gjson.Result
		switch {
		case e.has(p.Name) || e.hasAlternative(own, p) || source.isDetour(params, p, item):
		case isNeeded(e.Action, p):
			value = source.idFor(p, item)
		case e.Action.Effect == catalog.Read:
			value = source.filterFor(p, item)
		}
		if value.Type != gjson.Null {
			own[p.Name] = strings.Clone(value.Raw)
		}
	}
	if len(own) == 0 {
		return Target{}, fmt.Errorf("the items of %s supply none of the ids that %s still needs; "+
			"leave the target's own id out of the call, or take another list", source.Action.ID, e.Action.ID)
	}
	target := Target{Own: own, listed: true, project: strings.Clone(projectPathOf(item))}
	if isItself(own, item) {
		target.Label = strings.Clone(labelOf(item))
		target.Title = strings.Clone(cmp.Or(item.Get("title").Str, item.Get("name").Str))
		target.name = strings.Clone(nameOf(own, item))
	}
	e.addPlace(own, source, item)
	e.addScope(&target, source, item)
	return target, nil
}

// isItself reports whether the ids are the item's own, rather than those of something that it belongs to.
// A plan to delete the projects of some issues must not name the issues.
func isItself(ids jsonobj.Object, item gjson.Result) bool {
	for name, value := range ids {
		fields := []string{"id", "iid", "name", "full_path", "path"}
		if name == "project_id" || name == "full_path" {
			fields = []string{"path_with_namespace", "full_path"}
		}
		if slices.ContainsFunc(fields, func(field string) bool { return item.Get(field).Raw == value }) {
			return true
		}
	}
	return false
}

// hasAlternative reports whether the target is named already by another parameter, one of which is enough.
func (e *Each) hasAlternative(own jsonobj.Object, p *catalog.Param) bool {
	return slices.ContainsFunc(e.Action.AnyOf, func(set []string) bool {
		return slices.Contains(set, p.Name) && slices.ContainsFunc(set, own.Has)
	})
}

// addPlace says which project, merge request and so on an item is in: where the item says, or else the list.
func (e *Each) addPlace(own jsonobj.Object, source Source, item gjson.Result) {
	// An iid means nothing outside its own project, whichever the call names.
	numbered := slices.ContainsFunc(e.Action.Params(), func(p catalog.Param) bool {
		return strings.HasSuffix(p.Name, "_iid") && own.Has(p.Name)
	})
	project := projectOf(item)
	if numbered && project.Exists() && e.Action.Params().Find("project_id") != nil {
		own["project_id"] = strings.Clone(project.Raw)
	}
	if e.hasURL() {
		return
	}
	for _, p := range e.Action.Params() {
		if p.Required && p.IsID() && !own.Has(p.Name) && !e.has(p.Name) && source.Args.Has(p.Name) {
			own[p.Name] = source.Args[p.Name]
		}
	}
}

// addScope says which of the things of one name an item is: a variable's environment, or the ref of a file.
func (e *Each) addScope(target *Target, source Source, item gjson.Result) {
	own := target.Own
	params := e.Action.Params()
	filter := params.Find("filter")
	scope := item.Get("environment_scope")
	choosesScope := filter != nil && filter.Fields.Find("environment_scope") != nil
	if choosesScope && own.Has("key") && scope.Exists() && !e.has("filter") {
		own.Set("filter", jsonobj.Object{"environment_scope": scope.Raw}.JSON())
		target.Label = scopedKey(own.String("key"), scope.Str)
	}
	ref := cmp.Or(source.Args["ref"], item.Get("ref").Raw)
	if own.Has("file_path") && ref != "" && params.Find("ref") != nil && !own.Has("ref") && !e.has("ref") {
		own["ref"] = strings.Clone(ref)
	}
}
