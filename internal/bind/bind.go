// Package bind turns loose arguments into checked ones, and those into a request. It does no I/O.
package bind

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// MaxItems is the most that max_items may ask for.
const MaxItems = 10000

// Options say where and how strictly a call is bound.
type Options struct {
	Instance       *url.URL
	Preset         []catalog.Setting // of the alias by which the action was called
	NoAliases      bool
	DefaultProject func() string // for a read that names none
}

// Bound is a call whose arguments have their own names and types. A name in
// place of an id, and a required ref that is missing, are left to be looked up.
type Bound struct {
	Action  *catalog.Action
	Args    jsonobj.Object
	Spelled map[string]string // how the caller spelled the parameters that came by an alias
	Notices []string
	// RefPath is a URL's "ref/path", set if the ref may be longer than the first segment that was taken for it.
	RefPath *RefPath
}

type binder struct {
	Bound
	Options
	faults []string
	blank  []string // parameters dropped for being empty
	named  string   // what the call's URL names
}

// Bind checks loose arguments against an action. Its error lists every fault, so that one more call can mend them all.
func Bind(a *catalog.Action, loose jsonobj.Object, o Options) (Bound, error) {
	b := binder{Bound: Bound{Action: a, Args: make(jsonobj.Object, len(loose)+1)}, Options: o}
	if a.Variant != "" {
		if v, err := b.coerce(a.Params().Find(a.Variant), loose.Get(a.Variant)); err == nil && v != "" {
			b.Action = a.For(gjson.Parse(v).String())
		}
	}
	b.takeAll(loose)
	for _, s := range o.Preset {
		b.take(b.param(s.Name), s.Name, text(s.Value))
	}
	for _, s := range a.Defaults {
		if !b.Args.Has(s.Name) {
			b.take(b.param(s.Name), s.Name, text(s.Value))
		}
	}
	b.takeDefaultProject()
	b.checkPaging()
	b.checkClear()
	b.checkComplete()
	b.checkRoute()
	if b.faults != nil {
		const most = 8
		return Bound{}, errors.New(
			a.ID + ": " + strings.Join(b.faults[:min(len(b.faults), most)], "\n") + "\n" + usage(b.Action),
		)
	}
	return b.Bound, nil
}

func (b *binder) fail(format string, a ...any) {
	b.faults = append(b.faults, fmt.Sprintf(format, a...)+".")
}

// takeAll leaves URLs and the names id and iid for last, since they fill whatever is still missing.
func (b *binder) takeAll(loose jsonobj.Object) {
	loose = b.asGitLabNames(foldBrackets(loose))
	var locators, vague []string
	for _, name := range slices.Sorted(maps.Keys(loose)) {
		value, p := loose.Get(name), b.resolve(name)
		switch {
		case p != nil && isLocator(b.Action, p, value):
			locators = append(locators, value.String())
		case p != nil:
			b.take(p, name, value)
		case !b.NoAliases && isVague(name):
			vague = append(vague, name)
		case value.Type != gjson.Null:
			b.fail("%s", unknown(name, b.Action.Params(), b.Action.Options()))
		}
	}
	for _, locator := range locators {
		b.takeLocator(locator)
	}
	// In reverse, iid comes before id, which then names the project.
	for _, name := range slices.Backward(vague) {
		value, p := loose.Get(name), b.meantBy(name)
		switch {
		case isBlank(value):
		case p == nil:
			b.fail("%s", unknown(name, b.Action.Params(), b.Action.Options()))
		case isLocator(b.Action, p, value):
			b.takeLocator(value.String())
		default:
			b.take(p, name, value)
		}
	}
}

func (b *binder) take(p *catalog.Param, spelled string, value gjson.Result) {
	clean, err := b.coerce(p, value)
	if p.Names == catalog.Milestone && value.Type == gjson.String &&
		(spelled == "milestone" || spelled == "milestone_title") &&
		clean != "" {
		clean, err = value.Raw, nil // a title, though it may look like a number
	}
	if p.Names == catalog.User && strings.Contains(spelled, "username") && isDigits(strings.Trim(clean, "[]")) {
		digits := strings.Trim(clean, "[]")
		clean = strings.Replace(clean, digits, jsonobj.Encode(digits), 1) // and so may a username
	}
	switch old := b.Args[p.Name]; {
	case err != nil:
		b.fail("%s %v", p.Name, err)
		b.Args[p.Name] = "null" // given, so not reported as missing too
	case clean == "":
		if value.Type != gjson.Null {
			b.blank = append(b.blank, p.Name)
		}
	case old != "" && old != "null" && !sameValue(p, old, clean):
		b.fail(
			"%s is given twice, as %s and as %s",
			p.Name,
			spelling.Quote(gjson.Parse(old).String()),
			spelling.Quote(gjson.Parse(clean).String()),
		)
	default:
		b.Args[p.Name] = clean
		if spelled != p.Name {
			if b.Spelled == nil {
				b.Spelled = map[string]string{}
			}
			b.Spelled[p.Name] = spelled
		}
	}
}

func sameValue(p *catalog.Param, x, y string) bool {
	x, y = gjson.Parse(x).String(), gjson.Parse(y).String()
	return x == y || p.Names != catalog.NoEntity && strings.EqualFold(x, y)
}

func (b *binder) takeDefaultProject() {
	p := b.Action.Params().Find("project_id")
	if p == nil || !p.Required || b.Args.Has(p.Name) || b.Action.Effect != catalog.Read || b.DefaultProject == nil ||
		b.faults != nil {
		return
	}
	if project := b.DefaultProject(); project != "" {
		b.take(p, p.Name, text(project))
		b.Notices = append(
			b.Notices,
			"No project_id was given, so this is "+project+", from the checkout's git remote.",
		)
	}
}

func (b *binder) checkPaging() {
	const pageSize = 100
	if b.Args.Int("per_page") > pageSize {
		b.Args.Set("per_page", pageSize) // as GitLab does; the result shows the size
	}
	for _, name := range [...]string{"page", "per_page"} {
		if b.Args[name] == "0" { // from a client that fills every field
			delete(b.Args, name)
		}
	}
	for _, limit := range [...]struct {
		name string
		most int
	}{{"first", pageSize}, {"max_items", MaxItems}} {
		if v := b.Args.Get(limit.name); v.Type == gjson.Number && (v.Int() < 1 || v.Int() > int64(limit.most)) {
			b.fail("%s must be from 1 to %d", limit.name, limit.most)
		}
	}
}

// checkClear gives the fields to clear their own names. An empty value never
// clears, because clients send one for every field that they mean to leave alone.
func (b *binder) checkClear() {
	if b.Action.Options().Find("clear") == nil {
		return
	}
	names := b.Args.Strings("clear")
	for i, name := range names {
		switch p := b.resolve(name); {
		case p == nil || p.Required || p.InPath:
			b.fail("clear names %s, which is not an optional parameter", spelling.Quote(name))
		case b.Args.Has(p.Name):
			b.fail("%s is both set and cleared", p.Name)
		default:
			names[i] = p.Name
		}
	}
	if names != nil {
		b.Args.Set("clear", names)
	}
	blank := slices.DeleteFunc(
		b.blank,
		func(name string) bool { return slices.Contains(names, name) || b.Action.Params().Find(name) == nil },
	)
	if len(blank) == 0 {
		return
	}
	advice := fmt.Sprintf(
		"An empty value leaves a field as it is; to empty one, name it in clear, such as clear=%s",
		jsonobj.Encode(blank[:1]),
	)
	if names == nil &&
		!slices.ContainsFunc(
			b.Action.Params(),
			func(p catalog.Param) bool { return b.Args.Has(p.Name) && !p.InPath },
		) &&
		b.faults == nil {
		b.fail("there is nothing to change. %s", advice)
	}
	b.Notices = append(b.Notices, advice+".")
}

func (b *binder) checkComplete() {
	var missing []string
	for _, p := range b.Action.Params() {
		switch {
		case !p.Required || b.Args.Has(p.Name) || TakesDefaultBranch(b.Action, &p):
		case p.Type == catalog.File && b.Args.Has("content_base64"):
		case p.Type == catalog.File:
			missing = append(missing, p.Name+" (a local path) or content_base64")
		default:
			missing = append(missing, p.Name)
		}
	}
	for _, set := range b.Action.AnyOf {
		if !slices.ContainsFunc(
			set,
			func(name string) bool { return b.Args.Has(name) || slices.Contains(b.Args.Strings("clear"), name) },
		) {
			missing = append(missing, "one of "+strings.Join(set, ", "))
		}
	}
	if missing == nil && b.faults == nil && len(b.Action.Routes) > 1 && routeFor(b.Action, b.Args) == "" {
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

// checkRoute refuses what only another of the action's routes takes, since GitLab would ignore it without a word.
func (b *binder) checkRoute() {
	if len(b.Action.Routes) < 2 || b.faults != nil {
		return
	}
	chosen := routeFor(b.Action, b.Args)
	for _, p := range b.Action.Params() {
		if !b.Args.Has(p.Name) || b.Args[p.Name] == "false" || chosen.Takes(&p) {
			continue
		}
		switch i := slices.IndexFunc(b.Action.Routes, func(r catalog.Route) bool { return r.Takes(&p) }); {
		case i < 0:
		case p.InPath && b.Action.Effect == catalog.Read:
			b.Notices = append(
				b.Notices,
				p.Name+" was not used, since this went by "+strings.Join(chosen.Placeholders(), " and ")+".",
			)
		default:
			b.fail("%s works only where the ids given are exactly %v", p.Name, b.Action.Routes[i].Placeholders())
		}
	}
}

// TakesDefaultBranch reports whether the project's default branch stands in for the parameter when GitLab demands it.
func TakesDefaultBranch(a *catalog.Action, p *catalog.Param) bool {
	return p.Required && (p.Name == "ref" || p.Name == "ref_name") && a.Params().Find("project_id") != nil
}

// text returns a string as a JSON value.
func text(s string) gjson.Result {
	return gjson.Result{Type: gjson.String, Str: s, Raw: jsonobj.Encode(s)}
}
