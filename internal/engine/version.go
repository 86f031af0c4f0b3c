package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/version"
)

// A release is the version that an instance reports. It is empty where the instance did not tell, as it does not
// to a caller without a token, and then counts as the newest.
type release string

func (r release) lacks(added catalog.Addition) bool {
	return added.Since == catalog.Never || !version.AtLeast(string(r), added.Since)
}

// checkVersion fits the call to the instance. GitLab ignores a parameter that it does not know, so one that is too
// new is translated, applied here or refused, as the row says.
func (s *step) checkVersion(ctx context.Context) error {
	used := s.usedAdditions()
	if used == nil {
		return nil
	}
	have := release(s.account.Known().Version)
	if have == "" && slices.ContainsFunc(used, s.dependsOnVersion) {
		have = release(s.Profile(ctx).Version)
	}
	return s.fitTo(have, used)
}

// usedAdditions returns those additions of the row that this call relies on, the route first.
func (s *step) usedAdditions() []catalog.Addition {
	var used []catalog.Addition
	isGiven := func(argument catalog.Setting) bool { return s.gives(argument.Name, argument.Value) }
	for _, added := range s.Action.Additions() {
		switch {
		case added.StandIn.Remedy == catalog.InHook, slices.ContainsFunc(added.StandIn.Waivers(), isGiven):
		case added.Part == catalog.RoutePart:
			used = slices.Insert(used, 0, added)
		case added.Part == catalog.FieldPart && s.options.Mentions(added.Name),
			added.Part == catalog.ParamPart && s.gives(added.Name, added.Value):
			used = append(used, added)
		}
	}
	return used
}

// dependsOnVersion reports whether the probe is worth waiting for.
func (s *step) dependsOnVersion(added catalog.Addition) bool {
	return !s.isTried(added) && added.Since != catalog.Never
}

// isTried reports whether this is a read of a route that may be missing. It is just sent, and explainVersion says
// what came of it.
func (s *step) isTried(added catalog.Addition) bool {
	return added.Part == catalog.RoutePart && added.StandIn.Remedy == catalog.Refuse && s.Action.Effect == catalog.Read
}

// gives reports whether the call sets or clears the parameter or, if a value is named, gives that value.
func (s *step) gives(name, value string) bool {
	given := s.argument(name)
	if value != "" {
		return slices.ContainsFunc(given.Array(), func(item gjson.Result) bool { return item.String() == value })
	}
	return given.Exists() || slices.Contains(s.Args.Strings("clear"), name)
}

// argument returns a parameter's value, or with "not.labels" that of one of its fields.
func (s *step) argument(name string) gjson.Result {
	param, field, nested := strings.Cut(name, ".")
	if nested {
		return s.Args.Get(param).Get(field)
	}
	return s.Args.Get(param)
}

func (s *step) removeArgument(name string) {
	param, field, nested := strings.Cut(name, ".")
	others := jsonobj.Object{}
	if nested {
		others = jsonobj.Of(s.Args.Get(param)).Without(field)
	}
	delete(s.Args, param)
	if len(others) > 0 {
		s.Args.Set(param, others.JSON())
	}
}

// fitTo applies the stand-ins. Its error names all that has none, so that one more call can leave it all out.
func (s *step) fitTo(have release, used []catalog.Addition) error {
	var missing []catalog.Addition
	for _, added := range used {
		remedy := added.StandIn.Remedy
		var err error
		switch {
		case remedy == catalog.Filter && (have == "" || have.lacks(added)): // right on every version
			err = s.filterHere(added)
		case !have.lacks(added):
		case added.Part == catalog.FieldPart:
			s.warn("GitLab %s does not report %s; that takes %s or later.", have, added.Name, added.Since)
		case remedy == catalog.UseAction:
			return s.useAction(have, added)
		case s.isTried(added) && s.top && s.Action.Hooks == nil: // the row's version may be too late
		case added.Part == catalog.RoutePart:
			return s.tooOld(have, []catalog.Addition{added})
		case remedy == catalog.SendAs:
			err = s.sendAs(added)
		case remedy == catalog.OnlyWith:
			err = s.pair(added)
		case remedy == catalog.NotWith:
			err = s.checkApart(added)
		case remedy == catalog.Omit, s.isDefault(added.Name):
			s.removeArgument(added.Name)
		default:
			missing = append(missing, added)
		}
		if err != nil {
			return err
		}
	}
	return s.tooOld(have, missing)
}

// isDefault reports whether the argument is the row's own choice rather than the caller's.
func (s *step) isDefault(name string) bool {
	return slices.Contains(s.Action.Defaults, catalog.Setting{Name: name, Value: s.Args.String(name)})
}

func (s *step) filterHere(added catalog.Addition) error {
	value := s.argument(added.Name)
	literal := value.Raw
	if value.IsArray() {
		literal = "(" + literal[1:len(literal)-1] + ")"
	}
	s.removeArgument(added.Name)
	for _, wider := range added.StandIn.Narrowing() {
		switch {
		case s.Args.Has(wider.Name):
		case wider.Value == "":
			s.Args[wider.Name] = value.Raw
		default:
			s.Args[wider.Name] = literalOf(wider.Value)
		}
	}
	return s.addFilter(strings.ReplaceAll(added.StandIn.Target, "$value", literal))
}

// literalOf returns the JSON for a value that a row names.
func literalOf(value string) string {
	if value == "true" || value == "false" {
		return value
	}
	return jsonobj.Encode(value)
}

// pair adds the argument without which GitLab would not apply a parameter.
func (s *step) pair(added catalog.Addition) error {
	other := added.StandIn.Other()
	switch {
	case s.gives(other.Name, other.Value):
	case other.Value != "" && !s.Args.Has(other.Name):
		s.Args[other.Name] = literalOf(other.Value)
	default:
		return fmt.Errorf("%s: GitLab applies %s only with %s", s.Action.ID, added.Subject(), added.StandIn.Target)
	}
	return nil
}

func (s *step) checkApart(added catalog.Addition) error {
	other := added.StandIn.Other()
	if !s.gives(other.Name, other.Value) {
		return nil
	}
	return fmt.Errorf("%s: GitLab ignores %s beside %s; give only one of the two",
		s.Action.ID, added.Subject(), added.StandIn.Target)
}

func (s *step) sendAs(added catalog.Addition) error {
	older := added.StandIn.Target
	given := s.Args.Get(added.Name)
	value := given.Raw
	translated := added.StandIn.OlderValue(given.String())
	if translated != given.String() {
		value = literalOf(translated)
	}
	switch {
	case older == added.Name:
	case s.Action.Params().Find(older) == nil:
		s.Action = s.Action.WithWireName(added.Name, older)
		older = added.Name
	case s.Args.Has(older) && s.Args[older] != value && !s.isDefault(older):
		return fmt.Errorf("%s: before GitLab %s, %s is sent as %s, so give only one of the two",
			s.Action.ID, added.Since, added.Name, older)
	}
	delete(s.Args, added.Name)
	if given.Exists() {
		s.Args[older] = value
	}
	return nil
}

// useAction lets another row do this one's work, provided that it takes all of the call's arguments.
func (s *step) useAction(have release, route catalog.Addition) error {
	standIn := catalog.Get(route.StandIn.Target)
	var missing []catalog.Addition
	for _, p := range s.Action.Params() {
		switch {
		case !s.gives(p.Name, "") || standIn.Params().Find(p.Name) != nil:
		case s.isDefault(p.Name):
			s.removeArgument(p.Name)
		default:
			missing = append(missing, catalog.Addition{Since: route.Since, Part: catalog.ParamPart, Name: p.Name})
		}
	}
	if missing != nil {
		return s.tooOld(have, missing)
	}
	s.Action = s.Action.ServedBy(standIn)
	return s.fitTo(have, s.usedAdditions())
}

// tooOld returns nil if nothing is missing.
func (s *step) tooOld(have release, missing []catalog.Addition) error {
	if missing == nil {
		return nil
	}
	if missing[0].Part == catalog.RoutePart {
		return fmt.Errorf("%s needs GitLab %s or later, and this instance %s", s.Action.ID, missing[0].Since, have.is())
	}
	var needs []string
	for _, added := range missing {
		needs = append(needs, fmt.Sprintf("%s needs GitLab %s or later", added.Subject(), added.Since))
	}
	return fmt.Errorf("%s: %s, and this instance %s. Nothing was sent; repeat the call without that",
		s.Action.ID, strings.Join(needs, "; "), have.is())
}

func (r release) is() string {
	if r == "" {
		return "is older"
	}
	return "is " + string(r)
}

// explainVersion names the version that a route takes, where that may be why a request failed.
func (s *step) explainVersion(ctx context.Context, err error) error {
	route := catalog.Addition{Since: s.Action.Since()}
	notFound := gitlab.StatusOf(err) == http.StatusNotFound || errors.Is(err, ErrNotInSchema)
	misread := gitlab.StatusOf(err) == http.StatusBadRequest // an older route took a word of the path for its id
	if route.Since == "" || !notFound && !misread {
		return err
	}
	have := release(s.Profile(ctx).Version)
	switch {
	case have.lacks(route):
		return &failure{s.tooOld(have, []catalog.Addition{route}).Error(), err}
	case have == "" && notFound:
		return &failure{fmt.Sprintf("%v\nIt also needs GitLab %s or later.", err, route.Since), err}
	}
	return err
}

// readByStandIn answers a GraphQL read that the schema refused on an instance that did not tell its version.
// It returns that refusal where the row has no stand-in, or one that would have had to filter from the start.
func (s *step) readByStandIn(ctx context.Context, refusal error) (*Reply, error) {
	used := s.usedAdditions()
	replaceable := used != nil && used[0].StandIn.Remedy == catalog.UseAction
	if !replaceable || s.Action.Effect != catalog.Read || s.Action.Hooks != nil || s.account.Known().Version != "" {
		return nil, refusal
	}
	older := s.with(maps.Clone(s.Args))
	older.Action = s.Action.ServedBy(catalog.Get(used[0].StandIn.Target))
	if older.usedAdditions() != nil {
		return nil, refusal
	}
	older.Action = s.Action
	if err := older.useAction("", used[0]); err != nil {
		return nil, err
	}
	reply, err := older.invoke(ctx, 0, older.Args)
	if err == nil && reply.View == nil {
		reply.View = older.Action.View
	}
	return reply, err
}
