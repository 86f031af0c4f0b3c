package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// This file is the vocabulary in which rows are written. A list of names is
// separated by spaces; a list of parameters is in the notation of ParseParams.

type rows = []*Action

func read(name string, route Route, summary string) *Action { return row(Read, name, route, summary) }

func write(name string, route Route, summary string) *Action { return row(Write, name, route, summary) }

func destroy(name string, route Route, summary string) *Action {
	return row(Destructive, name, route, summary)
}

// composed is the route of an action whose hook runs other actions.
const composed Route = ""

// row and correct are not inlined: a copy in every row would add 0.8 MB to the program.
//
//go:noinline
func row(effect Effect, name string, route Route, summary string) *Action {
	a := &Action{Definition: Definition{Name: name, Summary: summary, Effect: effect}}
	if route != composed {
		a.Routes = []Route{route}
	}
	return a
}

// onTier puts a whole family on a tier.
func onTier(tier Tier, family rows) rows {
	for _, a := range family {
		a.Tier = max(a.Tier, tier)
	}
	return family
}

// steps joins families that serve hooks, or stand in for other rows.
func steps(families ...rows) rows {
	all := slices.Concat(families...)
	for _, a := range all {
		a.is(Step)
	}
	return all
}

// addedIn says from which version all routes of a family exist.
func addedIn(version string, family rows) rows {
	for _, a := range family {
		a.since(version)
	}
	return family
}

func (a *Action) shows(v *View) *Action      { a.View = v; return a }
func (a *Action) tier(t Tier) *Action        { a.Tier = t; return a }
func (a *Action) is(t Trait) *Action         { a.traits |= t; return a }
func (a *Action) words(words string) *Action { a.Words = words; return a }
func (a *Action) hint(hint string) *Action   { a.Hint = hint; return a }
func (a *Action) root(path string) *Action   { a.Root = path; return a }
func (a *Action) via(h Hook) *Action         { a.Hooks = append(a.Hooks, h); return a }
func (a *Action) or(r Route) *Action         { a.Routes = append(a.Routes, r); return a }

// paged is for a list that GitLab pages although its description does not say so.
func (a *Action) paged() *Action { return a.takes("page:int per_page:int") }

// with applies modifiers that several rows share.
func (a *Action) with(modifiers func(*Action) *Action) *Action { return modifiers(a) }

// pageSize limits the pages that the pipeline asks for.
func (a *Action) pageSize(size int) *Action { a.PageSize = size; return a }

// newestFirst lets a scan stop at the first item that is too old to match.
func (a *Action) newestFirst(field string) *Action { a.NewestFirst = field; return a }

// asTool names the action's own tool, where that is not gitlab_<domain>_<name>.
func (a *Action) asTool(name string) *Action { a.tool = name; return a }

// then names the usual next actions; within the domain, the name alone will do.
func (a *Action) then(ids string) *Action { a.next = ids; return a }

// covers gives a sentence that every answer begins with, about what it takes in.
func (a *Action) covers(sentence string) *Action { a.Covers = sentence; return a }

// aka adds another name within the domain, with name=value arguments filled in.
func (a *Action) aka(name string, preset ...string) *Action {
	a.Aliases = append(a.Aliases, Alias{name, settings(strings.Join(preset, " "))})
	return a
}

// fixed always sends name=value and takes the parameter from the caller.
func (a *Action) fixed(list string) *Action { a.Fixed = settings(list); return a }

// defaults sends name=value unless the caller says otherwise.
func (a *Action) defaults(list string) *Action { a.Defaults = settings(list); return a }

// anyOf demands at least one of the parameters.
func (a *Action) anyOf(names string) *Action {
	a.AnyOf = append(a.AnyOf, strings.Fields(names))
	return a.common(names)
}

// confirmIf makes a write destructive when one of the parameters is given and not false, or on name=value.
func (a *Action) confirmIf(names string) *Action { a.ConfirmIf = strings.Fields(names); return a }

// variesBy takes further parameters from the route that the last placeholder's value selects.
func (a *Action) variesBy(placeholder string) *Action { a.Variant = placeholder; return a }

// declares gives the parameters of a route that GitLab's description lacks.
func (a *Action) declares(list string) *Action { a.Undescribed = true; return a.takes(list) }

// takes adds parameters that are sent, or corrects those of the same name.
func (a *Action) takes(list string) *Action {
	return a.correct(list, func(params Params, list string) Params {
		for _, p := range mustParse(list) {
			old := params.Find(p.Name)
			if old == nil {
				params = append(params, p)
				continue
			}
			p.InPath = old.InPath
			p.Aliases = old.Aliases
			p.Wire = old.Wire
			p.Required = p.Required || old.InPath && old.Required
			*old = p
		}
		return params
	})
}

// local adds parameters that only the action's hook reads.
func (a *Action) local(list string) *Action { return a.correct(list, addLocal) }

// without drops parameters that are wrong, deprecated or repeat a placeholder.
func (a *Action) without(names string) *Action {
	return a.correct(names, func(params Params, names string) Params {
		for name := range strings.FieldsSeq(names) {
			named(params, name).Name = ""
		}
		return slices.DeleteFunc(params, func(p Param) bool { return p.Name == "" })
	})
}

// common marks the optional parameters that a short description shows.
func (a *Action) common(names string) *Action {
	return a.each(names, func(p *Param, _ string) { p.Common = true })
}

func (a *Action) requires(names string) *Action {
	return a.each(names, func(p *Param, _ string) { p.Required = true })
}

func (a *Action) optional(names string) *Action {
	return a.each(names, func(p *Param, _ string) { p.Required = false })
}

// gates puts parameters on a higher tier than their action.
func (a *Action) gates(t Tier, names string) *Action {
	return a.each(names, func(p *Param, _ string) { p.Tier = t })
}

// naming says what parameters name, where the conventions do not.
func (a *Action) naming(e Entity, names string) *Action {
	return a.each(names, func(p *Param, _ string) { p.Names = e })
}

// rename publishes theirs=ours under our name; GitLab's stays as an alias.
func (a *Action) rename(pairs string) *Action {
	return a.each(pairs, func(p *Param, ours string) {
		p.Wire = p.Name
		p.Aliases = append(p.Aliases, p.Name)
		p.Name = ours
	})
}

// accepts takes name=guess,guess as other spellings of a parameter.
func (a *Action) accepts(pairs string) *Action {
	return a.each(
		pairs,
		func(p *Param, guesses string) { p.Aliases = append(p.Aliases, strings.Split(guesses, ",")...) },
	)
}

// A correction waits until the action is used, so that start-up parses nothing.
type correction struct {
	list  string
	apply func(params Params, list string) Params
}

//go:noinline
func (a *Action) correct(list string, apply func(Params, string) Params) *Action {
	a.corrections = append(a.corrections, correction{list, apply})
	return a
}

func (a *Action) each(list string, change func(p *Param, value string)) *Action {
	return a.correct(list, func(params Params, list string) Params {
		for _, s := range settings(list) {
			change(named(params, s.Name), s.Value)
		}
		return params
	})
}

// named searches from the end, so that it finds a body parameter before the placeholder that it clashes with.
func named(params Params, name string) *Param {
	for i, p := range slices.Backward(params) {
		if p.Name == name {
			return &params[i]
		}
	}
	panic(fmt.Sprintf("the row names %q, which is not among its parameters", name))
}

func settings(list string) (all []Setting) {
	for pair := range strings.FieldsSeq(list) {
		name, value, _ := strings.Cut(pair, "=")
		all = append(all, Setting{name, value})
	}
	return all
}
