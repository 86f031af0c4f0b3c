package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file is the part of the row vocabulary that says what an older GitLab lacks, and what stands in for it.
// A row says nothing of what version.Minimum already has.

// Never is the version of what every GitLab lacks.
const Never = "never"

// Part is the kind of thing that a version of GitLab added to an action.
type Part uint8

// The parts of an action.
const (
	RoutePart Part = iota // the action's own route, and so all of it
	ParamPart             // a parameter, or one of its values
	FieldPart             // a field of the answer
)

// An Addition is a part of an action that GitLab gained after the oldest supported version.
type Addition struct {
	Since   string // such as "17.11"
	Part    Part
	Name    string // of the parameter, by our name, or of the field; "not.labels" is a field of an object parameter
	Value   string // if not empty, only this value of the parameter is new
	StandIn StandIn
}

// Remedy is how an action gets by on an instance that lacks an Addition.
type Remedy uint8

// The remedies. Each but Refuse has a function below that says what it does.
const (
	Refuse Remedy = iota // the call fails, and names the version that it takes
	SendAs
	Filter
	Omit
	InHook
	UseAction
	OnlyWith
	NotWith
)

func (r Remedy) String() string {
	return [...]string{
		"refused", "sent as", "filtered by", "omitted", "in a hook", "action", "only with", "not with",
	}[r]
}

// A StandIn is a remedy with what it needs.
type StandIn struct {
	Remedy Remedy
	Target string // the older name, the where expression, the action's id or the other parameter
	values string
	wider  string
	waiver string
}

// Narrowing returns the parameters that every version has, and that keep at least the items that a Filter wants.
// One without a value takes the filter's own.
func (s StandIn) Narrowing() []Setting { return settings(s.wider) }

// Waivers returns the arguments beside which the stand-in is not needed.
func (s StandIn) Waivers() []Setting { return settings(s.waiver) }

// Other returns the parameter of OnlyWith or NotWith, with the value if the row names one.
func (s StandIn) Other() Setting { return settings(s.Target)[0] }

// OlderValue returns what an older instance calls a value of the parameter.
func (s StandIn) OlderValue(value string) string {
	for _, pair := range settings(s.values) {
		if pair.Name == value {
			return pair.Value
		}
	}
	return value
}

// sentAs sends the parameter under GitLab's older name for it, with the values translated by new=old pairs:
//
//	paramSince("19.0", "draft", sentAs("wip", "true=yes", "false=no"))
//
// The name may be the parameter's own, where only a value was renamed.
func sentAs(name string, values ...string) StandIn {
	return StandIn{Remedy: SendAs, Target: name, values: strings.Join(values, " ")}
}

// filteredBy keeps the parameter back and filters the list here. In the where expression, $value stands for the
// argument: a quoted text, a number, true or false, or "(a, b)" for a list.
//
//	paramSince("19.0", "merged_after", filteredBy("merged_at >= $value"))
func filteredBy(expression string) StandIn { return StandIn{Remedy: Filter, Target: expression} }

// narrowedBy also sends parameters that GitLab does apply, so that less is read and filtered here. Each is
// name=value, or a name that takes the filter's value. The caller's own arguments stay.
func (s StandIn) narrowedBy(params string) StandIn {
	s.wider = params
	return s
}

// unless leaves the parameter as it is in a call that also has the other name=value.
func (s StandIn) unless(other string) StandIn {
	s.waiver = other
	return s
}

// onlyWith is for a parameter that GitLab ignores or refuses without another. A name=value is added to the call,
// which is refused if it has another value; a bare name must be given by the caller.
//
//	ignores("updated_after", onlyWith("order_by=updated_at"))
func onlyWith(other string) StandIn { return StandIn{Remedy: OnlyWith, Target: other} }

// notWith refuses a call that also has the other name=value, beside which GitLab ignores the parameter.
func notWith(other string) StandIn { return StandIn{Remedy: NotWith, Target: other} }

// omitted keeps the parameter back. It is only for one without which an older instance does what was asked anyway.
func omitted() StandIn { return StandIn{Remedy: Omit} }

// inHook leaves the case to the row's hook, which asks for the version itself. The row only documents it.
func inHook() StandIn { return StandIn{Remedy: InHook} }

// useAction runs another row, usually a step on an older route, with the same arguments. An argument that it
// lacks is refused. Within the domain, the name alone will do.
func useAction(id string) StandIn { return StandIn{Remedy: UseAction, Target: id} }

// since says from which version the row's route exists. Before that the stand-in is used (useAction or
// inHook), or else the call is refused.
func (a *Action) since(version string, standIn ...StandIn) *Action {
	return a.gained(version, RoutePart, "", standIn)
}

// paramSince says from which version GitLab knows the parameters, or with name=value one of a parameter's values.
// Before that the stand-in is used, or else a call that gives one is refused. A default of the row is just left out.
func (a *Action) paramSince(version string, names string, standIn ...StandIn) *Action {
	return a.gained(version, ParamPart, names, standIn)
}

// ignores is paramSince for what no version applies as a caller would expect.
func (a *Action) ignores(names string, standIn StandIn) *Action {
	return a.paramSince(Never, names, standIn)
}

// fieldSince says from which version the answer has the fields. A caller who asks for one of them is told so.
func (a *Action) fieldSince(version string, names string) *Action {
	return a.gained(version, FieldPart, names, nil)
}

// gained keeps the list of names as one text, so that start-up parses nothing.
//
//go:noinline
func (a *Action) gained(version string, part Part, names string, standIn []StandIn) *Action {
	addition := Addition{Since: version, Part: part, Name: names}
	if standIn != nil {
		addition.StandIn = standIn[0]
	}
	a.history = append(a.history, addition)
	return a
}

// Since returns the version that added the action's route, or "" if every supported one has it.
func (a *Action) Since() string {
	i := slices.IndexFunc(a.history, func(added Addition) bool { return added.Part == RoutePart })
	if i < 0 {
		return ""
	}
	return a.history[i].Since
}

// Additions returns what the action gained after the oldest supported version, one parameter, value or field in each.
func (a *Action) Additions() []Addition {
	var all []Addition
	for _, added := range a.history {
		if added.StandIn.Remedy == UseAction {
			added.StandIn.Target = a.qualified(added.StandIn.Target)
		}
		if added.Part == RoutePart {
			all = append(all, added)
		}
		for _, s := range settings(added.Name) {
			added.Name = s.Name
			added.Value = s.Value
			all = append(all, added)
		}
	}
	return all
}

// Needs lists what an older instance cannot do in any way, as phrases for a description: "GitLab 17.2" for the
// action itself, "archived: GitLab 18.3" for a parameter. What has a stand-in just works, and is left out.
func (a *Action) Needs() []string {
	var needs []string
	for _, added := range a.Additions() {
		switch {
		case !added.IsRefused():
		case added.Part == RoutePart:
			needs = append(needs, "GitLab "+added.Since)
		default:
			needs = append(needs, fmt.Sprintf("%s: GitLab %s", added.Subject(), added.Since))
		}
	}
	return needs
}

// IsRefused reports whether a call that relies on the addition fails on an older instance.
func (added Addition) IsRefused() bool {
	return added.StandIn.Remedy == Refuse && added.Part != FieldPart
}

// Subject names the parameter, value or field as a caller would write it; it is empty for the route.
func (added Addition) Subject() string {
	if added.Value != "" {
		return added.Name + "=" + added.Value
	}
	return added.Name
}

// ServedBy returns the action with another row's routes, parameters and hooks, and that row's view if it has one.
func (a *Action) ServedBy(standIn *Action) *Action {
	served := a.withParams(standIn.Params())
	served.Routes = standIn.Routes
	served.Hooks = standIn.Hooks
	served.Fixed = standIn.Fixed
	served.Root = standIn.Root
	served.PageSize = standIn.PageSize
	served.NewestFirst = standIn.NewestFirst
	served.history = standIn.history
	served.View = cmp.Or(standIn.View, a.View)
	return served
}

// WithWireName returns the action with one parameter sent under another name.
func (a *Action) WithWireName(param, wire string) *Action {
	params := slices.Clone(a.Params())
	params.Find(param).Wire = wire
	return a.withParams(params)
}
