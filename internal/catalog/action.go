// Package catalog says what the server can do: every action is a row, joined
// with the generated facts of its GitLab route.
package catalog

import (
	"slices"
	"strings"
	"sync"
)

// Effect is what running an action does to GitLab.
type Effect uint8

// Destructive is what cannot be undone or hands out access; it needs confirmation.
const (
	Read Effect = iota
	Write
	Destructive
)

func (e Effect) String() string { return [...]string{"read", "write", "destructive"}[e] }

// Tier is a GitLab subscription level; each includes those below it.
type Tier uint8

// The tiers, lowest first.
const (
	Free Tier = iota
	Premium
	Ultimate
)

func (t Tier) String() string { return [...]string{"free", "premium", "ultimate"}[t] }

// Trait marks a kind of row that a pipeline stage treats alike.
type Trait uint64

const (
	// Download answers with a file or plain text rather than JSON.
	Download Trait = 1 << iota
	// RawUpload sends its file as the whole body rather than as a form part.
	RawUpload
	// ShowsSecret answers with a credential that cannot be had again, so it is not masked.
	ShowsSecret
	// PlainValues answers with key and value pairs that, unlike variables, are no secrets.
	PlainValues
	// Anywhere touches no project's or group's data, so a namespace allow-list does not apply.
	Anywhere
	// AdminMode needs a token with the admin_mode scope.
	AdminMode
	// DotCom exists on GitLab.com only.
	DotCom
	// AnyScope is a write that GitLab takes from a read_api token, or that brings its own credential.
	AnyScope
	// FullScope is a read for which GitLab demands the api scope.
	FullScope
	// Everyday ranks above rarer actions in a search.
	Everyday
	// Grave is decided by a person wherever one can be asked, whatever the model sent.
	Grave
	// List answers with a list that GitLab sends whole. One that it pages has the parameters for that instead.
	List
	// Edits changes fields of an existing object, although its route is no PUT or PATCH.
	Edits
	// CommandsInDescription has a description in which GitLab runs quick actions, as it does in every comment.
	CommandsInDescription
	// NoCommands has a parameter named like a comment in which GitLab runs no quick actions.
	NoCommands
	// RefusesWith401 is a write that GitLab refuses with 401 where the token is good but the role too low.
	RefusesWith401
	// OwnMilestone works on a milestone of the very project or group named, never on an inherited one.
	OwnMilestone
	// Moves takes its project or group to another namespace.
	Moves
	// Source downloads what people wrote, such as a file or a patch, rather than a program's output.
	Source
	// RepositoryPaths takes paths inside a repository.
	RepositoryPaths
	// OwnTool is a tool of its own on every surface.
	OwnTool
	// Step serves hooks only and is on no surface.
	Step
)

// Hook names code that runs in place of an action's request; see engine.Hook.
type Hook string

// An Alias is another name for an action, perhaps with arguments filled in.
type Alias struct {
	Name   string
	Preset []Setting
}

// A Setting gives a parameter a value, written as a caller would type it.
type Setting struct{ Name, Value string }

// Action is one row. Rows are built once and never changed, so they are shared freely.
type Action struct {
	Definition

	joining  sync.Once
	params   Params
	offering sync.Once
	options  Params
}

// Definition is what a row says. An Action adds what is worked out from it on first use.
type Definition struct {
	ID, Domain, Name string
	Summary          string
	Effect           Effect
	Tier             Tier
	View             *View   // nil means the generic view
	Routes           []Route // the first whose placeholders are all given is used; none for a workflow
	Hooks            []Hook  // outermost first
	Aliases          []Alias
	Words            string     // search words that the id and summary lack; hyphens join a phrase
	Hint             string     // guidance for a caller that has chosen this action
	Covers           string     // what a read's answer takes in, where a reader could not tell
	Fixed            []Setting  // always sent, under GitLab's names
	Defaults         []Setting  // used when the caller gives none
	AnyOf            [][]string // each set needs at least one of its parameters
	ConfirmIf        []string   // parameters that make a write destructive
	Variant          string     // the placeholder whose value selects the parameters; see For
	Root             string     // where the result sits in the response, as a gjson path
	PageSize         int        // the largest page that every version serves; 0 is the usual 100
	NewestFirst      string     // the time field by which the list descends, unless the caller orders it
	Undescribed      bool       // the route is missing from GitLab's description

	traits      Trait
	tool        string
	next        string
	history     []Addition
	corrections []correction
}

// Is reports whether the action has the trait.
func (a *Action) Is(t Trait) bool { return a.traits&t != 0 }

// IsList reports whether the action reads a list, paged or not.
func (a *Action) IsList() bool {
	params := a.Params()
	return a.Is(List) || a.Effect == Read && (params.Find("per_page") != nil || params.Find("first") != nil)
}

// Next returns the actions that usually follow this one: those that the row
// names, or else its neighbours on the same route.
func (a *Action) Next() []*Action {
	var next []*Action
	for id := range strings.FieldsSeq(a.next) {
		next = append(next, Get(a.qualified(id)))
	}
	if next != nil || len(a.Routes) == 0 || a.Routes[0].IsGraphQL() || a.Effect != Read {
		return next
	}
	path := a.Routes[0].Path()
	for _, other := range DomainNamed(a.Domain).Actions() {
		if other == a || len(other.Routes) == 0 {
			continue
		}
		if other.Routes[0].Path() == path && other.Effect == Write || other.readsItemOf(path) {
			next = append(next, other)
		}
	}
	return next[:min(len(next), 2)]
}

// Getter returns the action that reads one item of this list, or nil.
func (a *Action) Getter() *Action {
	if len(a.Routes) == 0 || a.Routes[0].IsGraphQL() {
		return nil
	}
	for _, other := range DomainNamed(a.Domain).Actions() {
		isPlain := len(other.Routes) > 0 && strings.HasSuffix(other.Name, "get") // not one that waits, for instance
		if isPlain && other.readsItemOf(a.Routes[0].Path()) {
			return other
		}
	}
	return nil
}

func (a *Action) readsItemOf(listPath string) bool {
	id, isBelow := strings.CutPrefix(a.Routes[0].Path(), listPath+"/:")
	return isBelow && !strings.Contains(id, "/") && a.Effect == Read
}

// Reader returns the action that reads what this one changes: the domain's GET on the same path, or nil.
func (a *Action) Reader() *Action {
	route := Route("GET " + a.Routes[0].Path()).Shape()
	for _, other := range DomainNamed(a.Domain).Actions() {
		if len(other.Routes) > 0 && other.Routes[0].Shape() == route {
			return other
		}
	}
	return nil
}

// qualified returns the id of an action that a row names; within the domain, the name alone will do.
func (a *Action) qualified(name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return a.Domain + "." + name
}

// Variants lists the values that the Variant placeholder takes.
func (a *Action) Variants() []string {
	prefix := strings.TrimSuffix(a.Routes[0].Shape(), "{}")
	var values []string
	for _, f := range facts {
		if value, ok := strings.CutPrefix(f.Shape, prefix); ok && !strings.ContainsAny(value, "/{") {
			values = append(values, value)
		}
	}
	return values
}

// For returns the action with the parameters of one variant added, such as an integration's settings.
func (a *Action) For(variant string) *Action {
	own := factOf(strings.TrimSuffix(a.Routes[0].Shape(), "{}") + variant)
	params := slices.Clone(a.Params())
	for _, p := range mustParse(own.Params) {
		if params.Find(p.Name) == nil {
			params = append(params, p)
		}
	}
	special := a.withParams(params)
	special.Variant = ""
	return special
}

// withParams returns a copy of the row that has these parameters.
func (a *Action) withParams(params Params) *Action {
	changed := &Action{Definition: a.Definition}
	changed.joining.Do(func() { changed.params = params })
	return changed
}
