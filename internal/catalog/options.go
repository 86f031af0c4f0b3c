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
		if p := mustParse(list)[0]; applies && own.Find(p.Name) == nil {
			p.Local = true
			options = append(options, p)
		}
	}
	offer(slices.ContainsFunc(own, func(p Param) bool { return p.InPath || p.Required || p.Names != NoEntity }), "url")
	offer(!a.Is(Download), "fields:[string]")
	offer(a.Effect == Read && (own.Find("per_page") != nil || own.Find("first") != nil), "max_items:int")
	offer(a.Effect == Read, "resume")
	offer(a.Effect == Read, "reveal:bool")
	offer(slices.ContainsFunc(own, func(p Param) bool { return a.RunsQuickActions(p.Name) }), "quick_actions:bool")
	offer(
		a.Updates() && slices.ContainsFunc(own, func(p Param) bool { return !p.Required && !p.Local }),
		"clear:[string]",
	)
	offer(a.Effect == Destructive || a.ConfirmIf != nil, "confirm:bool")
	return options
}
