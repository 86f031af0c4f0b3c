// Package bind turns loose arguments into checked ones, and those into a request. It does no I/O.
package bind

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// Options say where and how strictly a call is bound.
type Options struct {
	Instance  *url.URL
	Preset    []catalog.Setting // of the alias by which the action was called
	NoAliases bool
	// DefaultProject, if set, serves a read that names no project. The origin ends a notice, after "from".
	DefaultProject func() (project, origin string)
	// Canonical, if set, moves an address on another name of the instance under its root.
	Canonical func(address string) string
	Now       time.Time // for relative dates; zero is the present
}

// Bound is a call whose arguments have their own names and types. A name or selector in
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
	now      time.Time
	problems []string
	blank    []string // parameters dropped for being empty
	named    string   // what the call's URL names
}

// Bind checks loose arguments against an action. Its error lists every fault, so that one more call can mend them all.
func Bind(a *catalog.Action, loose jsonobj.Object, o Options) (Bound, error) {
	b := binder{Bound: Bound{Action: a, Args: make(jsonobj.Object, len(loose)+1)}, Options: o}
	b.now = cmp.Or(o.Now, time.Now()).Truncate(time.Second)
	b.chooseVariant(loose)
	b.takeAll(loose)
	for _, s := range o.Preset {
		b.take(b.param(s.Name), s.Name, text(s.Value))
	}
	b.dropZeroIDs()
	b.moveWildcards()
	b.settleScope()
	for _, s := range a.Defaults {
		if !b.Args.Has(s.Name) {
			b.take(b.param(s.Name), s.Name, text(s.Value))
		}
	}
	b.takeDefaultProject()
	b.checkPaging()
	b.checkClear()
	given := b.checkSelectors()
	b.checkComplete(given)
	b.checkRoute(given)
	if b.problems != nil {
		problems := strings.Join(b.problems[:min(len(b.problems), maxProblems)], "\n")
		return Bound{}, errors.New(a.ID + ": " + problems + "\n" + usage(b.Action))
	}
	return b.Bound, nil
}

func (b *binder) chooseVariant(loose jsonobj.Object) {
	name := b.Action.Variant
	if name == "" {
		return
	}
	variant, err := b.coerce(b.Action.Params().Find(name), loose.Get(name))
	if err == nil && variant != "" {
		b.Action = b.Action.For(gjson.Parse(variant).String())
	}
}

func (b *binder) notice(format string, a ...any) {
	b.Notices = append(b.Notices, fmt.Sprintf(format, a...))
}

func (b *binder) fail(format string, a ...any) {
	b.problems = append(b.problems, fmt.Sprintf(format, a...)+".")
}

// takeAll leaves URLs and the names id and iid for last, since they fill whatever is still missing.
func (b *binder) takeAll(loose jsonobj.Object) {
	loose = b.asGitLabNames(foldBrackets(loose))
	var locators, vague []string
	for _, name := range slices.Sorted(maps.Keys(loose)) {
		if len(b.problems) >= maxProblems {
			return
		}
		value := loose.Get(name)
		p := b.resolve(name)
		switch {
		case p != nil && name == "job" && p.Name == "job_id" && !IsDigits(asTyped(value)) && b.param("job_name") != nil:
			b.take(b.param("job_name"), name, value)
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
		value := loose.Get(name)
		p := b.meantBy(name)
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
	clean = keptAsName(p, spelled, value, clean)
	switch old := b.Args[p.Name]; {
	case err != nil:
		b.fail("%s %v", p.Name, err)
		b.Args[p.Name] = "null" // given, so not reported as missing too
	case clean == "":
		if value.Type != gjson.Null {
			b.blank = append(b.blank, p.Name)
		}
	case old != "" && old != "null" && !sameValue(p, old, clean):
		b.fail("%s is given twice, as %s and as %s",
			p.Name, spelling.Quote(gjson.Parse(old).String()), spelling.Quote(gjson.Parse(clean).String()))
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

// keptAsName keeps a title or a username that looks like a number from being taken for an id.
func keptAsName(p *catalog.Param, spelled string, value gjson.Result, clean string) string {
	isTitle := spelled == "milestone" || spelled == "milestone_title"
	if p.Names == catalog.Milestone && isTitle && value.Type == gjson.String && clean != "" {
		return value.Raw
	}
	digits := strings.Trim(clean, "[]")
	if p.Names == catalog.User && strings.Contains(spelled, "username") && IsDigits(digits) {
		return strings.Replace(clean, digits, jsonobj.Encode(digits), 1)
	}
	return clean
}

func sameValue(p *catalog.Param, x, y string) bool {
	x, y = gjson.Parse(x).String(), gjson.Parse(y).String()
	return x == y || p.Names != catalog.NoEntity && strings.EqualFold(x, y)
}

func (b *binder) takeDefaultProject() {
	if b.DefaultProject == nil || b.Action.Effect != catalog.Read || b.problems != nil {
		return
	}
	p := b.Action.Params().Find("project_id")
	if p == nil || !p.Required || b.Args.Has(p.Name) {
		return
	}
	project, origin := b.DefaultProject()
	if project != "" {
		b.take(p, p.Name, text(project))
		b.notice("No project_id was given, so this is %s, from %s.", project, origin)
	}
}

// text returns a string as a JSON value.
func text(s string) gjson.Result {
	return gjson.Result{Type: gjson.String, Str: s, Raw: jsonobj.Encode(s)}
}
