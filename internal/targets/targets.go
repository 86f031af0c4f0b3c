// Package targets works out what `each` stands for: one set of arguments for every target. It does no I/O.
package targets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// Max is the most targets of one call.
const Max = 1000

const example = `each is a list such as [{"issue_iid": 1}, {"issue_iid": 2}], ` +
	`or a list action such as {"from": "issue.list", "params": {"project_id": "group/project"}}`

// ErrTooMany refuses a call before any target is tried.
var ErrTooMany = fmt.Errorf("each takes at most %d targets; narrow them, as with where or top in its params", Max)

// Each is a call for many targets.
type Each struct {
	Action *catalog.Action
	Shared jsonobj.Object // the arguments that all targets have, under their own names

	Listed []Target // the targets, if the caller listed them

	From       string // or else the list action whose items they are
	FromParams jsonobj.Object
}

// Target is one object that the action runs for.
type Target struct {
	Own   jsonobj.Object // its arguments, which replace shared ones
	Label string         // as people write it; empty if only its arguments can tell
	Title string

	name    string // of an item whose id is a number
	project string // the path of a project that Own gives by its number
	listed  bool   // it is an item of a list
}

// wholeCall are the options that hold for all targets alike.
var wholeCall = []string{
	"each", "plan", "confirm", "reveal", "quick_actions", "fields", "resume", "max_items",
	"where", "sort_by", "top", "group_by", "stats",
}

// Parse returns nil if the call is for one target. A list where one id belongs means the same as each.
func Parse(a *catalog.Action, loose jsonobj.Object) (*Each, error) {
	given := decoded(loose.Get("each"))
	hasEach := !isUnset(given)
	name, _, err := listForOneID(a, loose)
	switch {
	case err != nil:
		return nil, err
	case given.Raw == "[]" && name == "" && !isComplete(a, loose):
		return nil, errors.New("each is an empty list, so there is nothing to do")
	case !hasEach && name == "":
		return nil, nil
	case hasEach && name != "":
		return nil, fmt.Errorf("%s is a list and each is given too; leave %[1]s out, and put all targets in each", name)
	}
	e := &Each{Action: a, Shared: canonical(a, loose.Without("each", name))}
	switch {
	case name != "":
		err = e.add(loose.Pick(name))
	case given.IsArray():
		err = e.takeList(given.Array())
	case given.IsObject():
		err = e.takeFrom(jsonobj.Of(given))
	case strings.Contains(given.Str, "."): // a list action's id alone
		err = e.takeFrom(jsonobj.Object{"from": given.Raw})
	default:
		err = errors.New(example)
	}
	if len(e.Listed) > Max {
		return nil, ErrTooMany
	}
	return e, err
}

// isUnset reports whether a value is what a client that fills every field sends for nothing.
func isUnset(value gjson.Result) bool {
	if !value.IsObject() {
		return value.Type == gjson.Null || slices.Contains([]string{`""`, "false", "0", "[]"}, value.Raw)
	}
	for _, member := range value.ForEach {
		if !isUnset(member) {
			return false
		}
	}
	return true
}

// decoded opens a list or object that came as text, as it does from a command line.
func decoded(value gjson.Result) gjson.Result {
	if value.Type != gjson.String {
		return value
	}
	wrapped, err := bind.Parse(`{"value":` + value.Str + `}`)
	inner := wrapped.Get("value")
	if err == nil && inner.Type == gjson.JSON {
		return inner
	}
	return value
}

// isComplete reports whether the arguments name an object without any target.
func isComplete(a *catalog.Action, loose jsonobj.Object) bool {
	given := canonical(a, loose)
	return given.Has("url") || !slices.ContainsFunc(a.Params(), func(p catalog.Param) bool {
		return p.Required && p.IsID() && !given.Has(p.Name)
	})
}

// listForOneID finds the one parameter that takes a single id and was given several.
func listForOneID(a *catalog.Action, loose jsonobj.Object) (name string, values []gjson.Result, err error) {
	for spelled, raw := range loose {
		if raw == "" || raw[0] != '[' && !strings.Contains(raw, ",") {
			continue
		}
		items := idsIn(a, spelled, loose.Get(spelled))
		if len(items) < 2 {
			continue
		}
		if name != "" {
			return "", nil, fmt.Errorf("%s and %s are both lists, which could be pairs or every combination; %s",
				min(name, spelled), max(name, spelled), example)
		}
		name = spelled
		values = items
	}
	return name, values, nil
}

func idsIn(a *catalog.Action, name string, value gjson.Result) []gjson.Result {
	p := bind.ParamNamed(a, name)
	vague := p == nil && (name == "id" || name == "iid")
	if !vague && (p == nil || p.Type == catalog.Array || !p.IsID() && (p.Name != "url" || !p.Local)) {
		return nil
	}
	value = decoded(value)
	if value.IsArray() {
		return value.Array()
	}
	// No number and no path holds a comma, but a branch's name and a person's may.
	commasSeparate := vague || p.Type == catalog.Int && p.Names == catalog.NoEntity ||
		p.Names != catalog.NoEntity && p.Names != catalog.Milestone && !strings.Contains(value.Str, " ")
	if !commasSeparate || value.Type != gjson.String {
		return nil
	}
	return gjson.Parse(jsonobj.Encode(strings.Split(value.Str, ","))).Array()
}

// canonical gives arguments their own names, so that a target's replace the shared ones however each is spelled.
// A name that says more than its parameter's, such as username, is kept.
func canonical(a *catalog.Action, loose jsonobj.Object) jsonobj.Object {
	named := make(jsonobj.Object, len(loose))
	for name, value := range loose {
		p := bind.ParamNamed(a, name)
		saysMore := p != nil &&
			(p.Names == catalog.User || p.Names == catalog.Milestone || p.Names == catalog.Namespace)
		if p != nil && !saysMore && !loose.Has(p.Name) && !named.Has(p.Name) {
			name = p.Name
		}
		named[name] = value
	}
	return named
}

// has reports whether the shared arguments give the parameter under any name.
func (e *Each) has(param string) bool {
	for name := range e.Shared {
		p := bind.ParamNamed(e.Action, name)
		if p != nil && p.Name == param && e.Shared.String(name) != "" {
			return true
		}
	}
	return false
}

func (e *Each) takeList(items []gjson.Result) error {
	for i, item := range items[:min(len(items), Max+1)] {
		item = decoded(item)
		var own jsonobj.Object
		switch {
		case item.IsObject():
			own = canonical(e.Action, jsonobj.Of(item))
		case item.Type == gjson.String || item.Type == gjson.Number:
			own = jsonobj.Object{e.paramFor(item): item.Raw}
		default:
			return fmt.Errorf("item %d of each is %s; %s", i+1, spelling.Quote(item.Raw), example)
		}
		maps.DeleteFunc(own, e.saysNothing)
		for _, name := range wholeCall {
			if own.Has(name) && e.Action.Params().Find(name) == nil {
				return fmt.Errorf("item %d of each has %s, which holds for the whole call; give it beside each", i+1,
					name)
			}
		}
		if err := e.add(own); err != nil {
			return fmt.Errorf("item %d of each: %w", i+1, err)
		}
	}
	return nil
}

// saysNothing reports whether a target's own argument is an unset id or option, which must not replace a shared one.
func (e *Each) saysNothing(name, raw string) bool {
	p := e.Action.Params().Find(name)
	if p == nil {
		return isUnset(gjson.Parse(raw)) && (name == "url" || slices.Contains(wholeCall, name))
	}
	return raw == "null" || p.IsID() && raw == `""`
}

// add takes one target, or several that differ only in an id that was given as a list.
func (e *Each) add(own jsonobj.Object) error {
	name, values, err := listForOneID(e.Action, own)
	switch {
	case err != nil:
		return err
	case len(e.Listed)+len(values) > Max:
		return ErrTooMany
	case name == "":
		e.Listed = append(e.Listed, Target{Own: own})
	}
	for _, value := range values {
		one := own.Merged(jsonobj.Object{name: value.Raw})
		e.Listed = append(e.Listed, Target{Own: canonical(e.Action, one)})
	}
	return nil
}

// paramFor returns the parameter that a bare value in each is for: the innermost id that is missing.
func (e *Each) paramFor(value gjson.Result) string {
	var required, optional string
	for _, p := range e.Action.Params() {
		switch {
		case !p.IsID() || e.has(p.Name) || bind.TakesDefaultBranch(e.Action, &p):
		case p.Required:
			required = p.Name
		case optional == "" && isNeeded(e.Action, &p):
			optional = p.Name
		}
	}
	name := cmp.Or(required, optional, "id")
	isURL := strings.HasPrefix(value.Str, "http://") || strings.HasPrefix(value.Str, "https://")
	isReference := strings.IndexAny(value.Str, "#!&") > 0 && (name == "id" || strings.HasSuffix(name, "id"))
	if isURL || isReference {
		return "url"
	}
	return name
}

// isNeeded reports whether a parameter is required, alone or as one of several.
func isNeeded(a *catalog.Action, p *catalog.Param) bool {
	inSet := slices.ContainsFunc(a.AnyOf, func(set []string) bool { return slices.Contains(set, p.Name) })
	return p.Required || p.InPath || inSet && !a.Updates() || inSet && strings.HasSuffix(p.Name, "iid") ||
		p.Local && strings.HasSuffix(p.Name, "id")
}

// ArgsOf returns a target's arguments, ready to bind.
func (e *Each) ArgsOf(t Target) jsonobj.Object {
	shared := e.Shared
	if t.Own.Has("url") && e.Action.Options().Find("url") != nil { // it names its own project
		shared = shared.Without("project_id", "group_id")
	}
	for name := range t.Own {
		p := bind.ParamNamed(e.Action, name)
		for other := range shared {
			if p != nil && other != name && bind.ParamNamed(e.Action, other) == p {
				shared = shared.Without(other)
			}
		}
	}
	return shared.Merged(t.Own)
}

// Again returns a target as each takes it: by its label if that says the same, or else by its arguments.
func (e *Each) Again(t Target) json.RawMessage {
	label := gjson.Parse(jsonobj.Encode(t.Label))
	name := e.paramFor(label)
	onlyIDs := len(t.Own.Without("url", "project_id", "issue_iid", "merge_request_iid")) == 0
	if name == "url" && onlyIDs || len(t.Own) == 1 && t.Own.String(name) == t.Label {
		return json.RawMessage(label.Raw)
	}
	return t.Own.JSON()
}
