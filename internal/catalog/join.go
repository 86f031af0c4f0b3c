package catalog

import (
	"slices"
	"strings"
)

//go:generate go run ./gen facts
//go:generate go run ./gen reference

// A Fact holds what GitLab's API descriptions say of one route, in the notation of ParseParams.
type Fact struct {
	Shape  string // see Route.Shape
	Path   string // the placeholders, under GitLab's names
	Params string
}

// Facts returns the generated facts, ordered by shape.
func Facts() []Fact { return facts[:] }

// factOf returns no parameters for a route that the descriptions lack.
func factOf(shape string) Fact {
	i, found := slices.BinarySearchFunc(facts[:], shape, func(f Fact, shape string) int {
		return strings.Compare(f.Shape, shape)
	})
	if !found {
		return Fact{}
	}
	return facts[i]
}

// Takes reports whether the route has the parameter, as a placeholder or in GitLab's description.
func (r Route) Takes(p *Param) bool {
	if p.InPath {
		return slices.Contains(r.Placeholders(), p.Name)
	}
	return mustParse(factOf(r.Shape()).Params).Find(p.WireName()) != nil
}

// Params returns the action's own parameters: the facts of its routes, as the row corrects them.
func (a *Action) Params() Params {
	a.joining.Do(a.join)
	return a.params
}

func (a *Action) join() {
	params := a.pathParams()
	for _, route := range a.Routes {
		described := mustParse(factOf(route.Shape()).Params)
		params = slices.Grow(params, len(described))
		for _, p := range described {
			known := slices.ContainsFunc(params, func(q Param) bool { return q.Name == p.Name && !q.InPath })
			fixed := slices.ContainsFunc(a.Fixed, func(s Setting) bool { return s.Name == p.Name })
			if !known && !fixed {
				params = append(params, p)
			}
		}
	}
	for _, c := range a.corrections {
		params = c.apply(params, c.list)
	}
	if a.Variant != "" {
		params.Find(a.Variant).Enum = a.Variants()
	}
	for _, d := range a.Defaults {
		named(params, d.Name).Required = false
	}
	params = withTransferParams(a, params)
	if params.Find("pagination") != nil && params.Find("page_token") == nil && params.Find("cursor") == nil {
		// Keyset paging hands out a cursor, whether or not the route declares it.
		params = append(params, Param{Name: "cursor"})
	}
	for i := range params {
		applyConventions(a, &params[i])
	}
	a.params = params
}

// pathParams makes a placeholder required only when every route has it.
func (a *Action) pathParams() (params Params) {
	for _, route := range a.Routes {
		f := factOf(route.Shape())
		theirs := mustParse(f.Path)
		for i, name := range route.Placeholders() {
			if params.Find(name) != nil {
				continue
			}
			p := Param{Name: name, InPath: true}
			if i < len(theirs) {
				p.Type = theirs[i].Type
				p.Enum = theirs[i].Enum
				if theirs[i].Name != name && theirs[i].Name != "id" {
					p.Aliases = []string{theirs[i].Name}
				}
			}
			p.Required = !slices.ContainsFunc(a.Routes,
				func(r Route) bool { return !slices.Contains(r.Placeholders(), name) })
			params = append(params, p)
		}
	}
	return params
}

// withTransferParams adds the ways to pass a file in, or to take one out.
func withTransferParams(a *Action, params Params) Params {
	i := slices.IndexFunc(params, func(p Param) bool { return p.Type == File })
	if i >= 0 {
		params[i].Aliases = append(params[i].Aliases, "file_path", "local_path", "file")
		params = addLocal(params, "content_base64 filename")
		params[i].Common = params[i].Required
		params.Find("content_base64").Common = params[i].Required
	}
	if a.Is(Download) {
		params = addLocal(params, "output_path overwrite:bool")
		output := params.Find("output_path")
		output.Aliases = []string{"local_path", "save_to", "destination"}
		output.Common = true
	}
	return params
}

func addLocal(params Params, list string) Params {
	for _, p := range mustParse(list) {
		if params.Find(p.Name) == nil {
			p.Local = true
			params = append(params, p)
		}
	}
	return params
}

// Updates reports whether the action changes fields of an existing object.
func (a *Action) Updates() bool {
	if a.Effect == Read {
		return false
	}
	return a.Is(Edits) ||
		len(a.Routes) > 0 && (a.Routes[0].Method() == "PUT" || a.Routes[0].Method() == "PATCH")
}

// RunsQuickActions reports whether GitLab looks for /commands in that parameter.
func (a *Action) RunsQuickActions(param string) bool {
	if a.Effect == Read || a.Is(NoCommands) {
		return false
	}
	switch param {
	case "body", "note", "comment", "summary":
		return true
	case "description":
		// Without a route of its own, an action hands the text to one that may run them.
		return len(a.Routes) == 0 || a.Is(CommandsInDescription)
	}
	return false
}

// ParamText returns the names and values of the action's parameters as loose
// text. A search can index that for every action at a fraction of the cost of Params.
func (a *Action) ParamText() string {
	if len(a.Routes) == 0 {
		return ""
	}
	f := factOf(a.Routes[0].Shape())
	return f.Params
}
