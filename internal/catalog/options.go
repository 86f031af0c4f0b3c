package catalog

import (
	"slices"
)

// Options returns the parameters that the pipeline offers on every action where they make sense.
func (a *Action) Options() Params {
	a.offering.Do(func() { a.options = optionsOf(a, a.Params()) })
	return a.options
}

func optionsOf(a *Action, own Params) (options Params) {
	offer := func(applies bool, list string) {
		for _, p := range mustParse(list) {
			if applies && own.Find(p.Name) == nil {
				p.Local = true
				options = append(options, p)
			}
		}
	}
	has := func(matches func(Param) bool) bool { return slices.ContainsFunc(own, matches) }
	reads := a.Effect == Read
	named := has(func(p Param) bool { return p.InPath || p.Required || p.Names != NoEntity })
	offer(named, "url")
	offer(!a.Is(Download), "fields:[string]")
	offer(reads && a.IsList(), "max_items:int")
	offer(reads && a.IsList(), "where sort_by:[string] top:int group_by:[string] stats:[string]")
	offer(named, "each:json")
	offer(named && !reads, "plan")
	offer(reads, "resume reveal:bool")
	offer(has(func(p Param) bool { return a.RunsQuickActions(p.Name) }), "quick_actions:bool")
	offer(a.Updates() && has(func(p Param) bool { return !p.Required && !p.Local }), "clear:[string]")
	offer(a.MayNeedConfirmation(), "confirm:bool")
	return append(options, selectorParams(own)...)
}
