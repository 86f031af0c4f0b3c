package bind

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// This file judges the arguments together, once each has its name and type.

func (b *binder) checkPaging() {
	if b.Args.Int("per_page") > maxPerPage {
		b.Args.Set("per_page", maxPerPage) // as GitLab does; the result shows the size
	}
	for _, name := range [...]string{"page", "per_page", "first", "max_items"} {
		if b.Args[name] == "0" { // from a client that fills every field
			delete(b.Args, name)
		}
	}
	b.checkCount("first", maxPerPage)
	b.checkCount("max_items", MaxItems)
}

// dropZeroIDs takes an optional id of 0, which no object has, as not given. In an update it is GitLab's
// way to take something off, and leaving it out of a transfer would choose another destination.
func (b *binder) dropZeroIDs() {
	if b.Action.Updates() || b.Action.Effect == catalog.Destructive {
		return
	}
	for name, value := range b.Args {
		isID := name == "iid" || strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_iid")
		p := b.param(name)
		if isID && p != nil && !p.Required && strings.Trim(value, `"`) == "0" {
			delete(b.Args, name)
		}
	}
}

func (b *binder) checkCount(name string, limit int64) {
	count := b.Args.Get(name)
	if count.Type == gjson.Number && (count.Int() < 1 || count.Int() > limit) {
		b.fail("%s must be from 1 to %d", name, limit)
	}
}

// checkClear gives the fields to clear their own names. An empty value never
// clears, because clients send one for every field that they mean to leave alone.
func (b *binder) checkClear() {
	if b.Action.Options().Find("clear") == nil {
		return
	}
	params := b.Action.Params()
	cleared := b.Args.Strings("clear")
	for i, name := range cleared {
		switch p := b.resolve(name); {
		case p == nil || p.Required || p.InPath || params.Find(p.Name) == nil:
			b.fail("clear names %s, which is not an optional parameter", spelling.Quote(name))
		case b.Args.Has(p.Name):
			b.fail("%s is both set and cleared", p.Name)
		default:
			cleared[i] = p.Name
		}
	}
	if cleared != nil {
		b.Args.Set("clear", cleared)
	}
	blank := slices.IndexFunc(b.blank, func(name string) bool {
		return params.Find(name) != nil && !slices.Contains(cleared, name)
	})
	if blank < 0 {
		return
	}
	const advice = "An empty value leaves a field as it is; to empty one, name it in clear, such as clear=[%q]"
	changes := slices.ContainsFunc(params, func(p catalog.Param) bool { return b.Args.Has(p.Name) && !p.InPath })
	if cleared == nil && !changes && b.problems == nil {
		b.fail("there is nothing to change. "+advice, b.blank[blank])
	}
	b.notice(advice+".", b.blank[blank])
}

// checkSelectors returns the arguments as they will be once the selectors are looked up, with 0 for those ids.
func (b *binder) checkSelectors() jsonobj.Object {
	given := b.Args
	for _, s := range b.Action.Selectors() {
		first := s.Params[0].Name
		used := b.Args.Has(first)
		for _, p := range s.Params[1:] {
			switch {
			case used && !b.Args.Has(p.Name):
				b.fail("%s needs %s", first, p.Name)
			case !used && b.Args.Has(s.For) && b.Action.Params().Find(p.Name) == nil:
				delete(b.Args, p.Name) // the id says all
			case !used && b.Args.Has(p.Name) && b.Action.Params().Find(p.Name) == nil:
				b.fail("%s needs %s", p.Name, first)
			}
		}
		if used && b.Args.Has(s.For) {
			b.fail("%s and %s name the same thing; give only one", s.For, first)
		}
		if used {
			given = given.With(s.For, 0)
		}
	}
	return given
}

func (b *binder) checkComplete(given jsonobj.Object) {
	var missing []string
	params := b.Action.Params()
	for i := range params {
		switch p := &params[i]; {
		case !p.Required || given.Has(p.Name) || TakesDefaultBranch(b.Action, p):
		case p.Type == catalog.File && given.Has("content_base64"):
		case p.Type == catalog.File:
			missing = append(missing, p.Name+" (a local path) or content_base64")
		default:
			missing = append(missing, b.withSelector(p.Name))
		}
	}
	isSet := func(name string) bool { return given.Has(name) || slices.Contains(given.Strings("clear"), name) }
	for _, set := range b.Action.AnyOf {
		if !slices.ContainsFunc(set, isSet) {
			missing = append(missing, "one of "+strings.Join(set, ", "))
		}
	}
	if missing == nil && b.problems == nil && len(b.Action.Routes) > 1 && routeFor(b.Action, given) == "" {
		var choices []string
		for _, route := range b.Action.Routes {
			choices = append(choices, strings.Join(route.Placeholders(), " and "))
		}
		missing = append(missing, strings.Join(choices, ", or "))
	}
	if missing != nil {
		b.fail("missing required: %s%s", strings.Join(missing, "; "), b.named)
	}
}

func (b *binder) withSelector(name string) string {
	for _, s := range b.Action.Selectors() {
		if s.For == name {
			return name + " (or " + strings.Join(namesOf(s.Params), " with ") + ")"
		}
	}
	return name
}

// checkRoute refuses what only another of the action's routes takes, since GitLab would ignore it without a word.
func (b *binder) checkRoute(given jsonobj.Object) {
	if len(b.Action.Routes) < 2 || b.problems != nil {
		return
	}
	chosen := routeFor(b.Action, given)
	for _, p := range b.Action.Params() {
		if !given.Has(p.Name) || given[p.Name] == "false" || chosen.Takes(&p) {
			continue
		}
		other := slices.IndexFunc(b.Action.Routes, func(r catalog.Route) bool { return r.Takes(&p) })
		switch {
		case other < 0:
		case p.InPath && b.Action.Effect == catalog.Read:
			b.notice("%s was not used, since this went by %s.", p.Name, strings.Join(chosen.Placeholders(), " and "))
		default:
			b.fail("%s works only where the ids given are exactly %v", p.Name, b.Action.Routes[other].Placeholders())
		}
	}
}

// TakesDefaultBranch reports whether the project's default branch stands in for the parameter when GitLab demands it.
func TakesDefaultBranch(a *catalog.Action, p *catalog.Param) bool {
	return p.Required && (p.Name == "ref" || p.Name == "ref_name") && a.Params().Find("project_id") != nil
}
