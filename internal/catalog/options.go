package catalog

import (
	"slices"
	"sync"
)

// Options returns the parameters that the pipeline offers on every action where they make sense.
func (a *Action) Options() Params {
	a.offering.Do(func() { a.options = optionsOf(a, a.Params()) })
	return a.options
}

// allOptions is parsed once, since a tool list asks for the options of every action.
var allOptions = sync.OnceValue(func() Params {
	options := mustParse(`url fields:[string] max_items:int where sort_by:[string] top:int group_by:[string]
		stats:[string] each:json plan resume reveal:bool quick_actions:bool clear:[string] confirm:bool`)
	for i := range options {
		options[i].Local = true
	}
	return options
})

func optionsOf(a *Action, own Params) Params {
	options := make(Params, 0, len(allOptions()))
	offer := func(applies bool, names ...string) {
		for _, name := range names {
			if applies && own.Find(name) == nil {
				options = append(options, *allOptions().Find(name))
			}
		}
	}
	has := func(matches func(Param) bool) bool { return slices.ContainsFunc(own, matches) }
	reads := a.Effect == Read
	named := has(func(p Param) bool { return p.InPath || p.Required || p.Names != NoEntity })
	offer(named, "url")
	offer(!a.Is(Download), "fields")
	offer(reads && a.IsList(), "max_items", "where", "sort_by", "top", "group_by", "stats")
	offer(named, "each")
	offer(named && !reads, "plan")
	offer(reads, "resume", "reveal")
	offer(has(func(p Param) bool { return a.RunsQuickActions(p.Name) }), "quick_actions")
	offer(a.Updates() && has(func(p Param) bool { return !p.Required && !p.Local }), "clear")
	offer(a.MayNeedConfirmation(), "confirm")
	return slices.Concat(options, selectorParams(own))
}
