package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/version"
)

func everyRow() []*catalog.Action {
	all := catalog.All()
	for _, d := range catalog.Domains() {
		all = append(all, d.Steps()...)
	}
	return all
}

// checkRows reads all that a row leaves for its first use, so that no mistake in one is shipped.
func checkRows() error {
	var problems []error
	for _, a := range everyRow() {
		if err := checkRow(a); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", a.ID, err))
		}
	}
	return errors.Join(problems...)
}

func checkRow(a *catalog.Action) (err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	params := a.Params()
	for i, p := range params {
		if params[:i].Find(p.Name) != nil {
			return fmt.Errorf("two parameters are named %s: rename one, or drop it with without", p.Name)
		}
	}
	for _, condition := range a.ConfirmIf {
		name, _, _ := strings.Cut(condition, "=")
		if params.Find(name) == nil {
			return fmt.Errorf("confirmIf names %s, which is not among its parameters", name)
		}
	}
	if slices.Contains(a.Next(), nil) {
		return errors.New("then names an action that does not exist")
	}
	for _, added := range a.Additions() {
		if err := checkAddition(a, added); err != nil {
			return fmt.Errorf("%s since %s: %w", added.Subject(), added.Since, err)
		}
	}
	if a.View != nil {
		a.View.Fields(true)
	}
	return nil
}

var release = regexp.MustCompile(`^\d\d\.\d\d?$`)

func checkAddition(a *catalog.Action, added catalog.Addition) error {
	newer := release.MatchString(added.Since) && !version.AtLeast(version.Minimum, added.Since)
	if !newer && added.Since != catalog.Never {
		return errors.New("that is no release after " + version.Minimum)
	}
	standIn := added.StandIn
	replacesRoute := standIn.Remedy == catalog.UseAction
	pairs := standIn.Remedy == catalog.OnlyWith || standIn.Remedy == catalog.NotWith
	changesParam := standIn.Remedy == catalog.SendAs || standIn.Remedy == catalog.Filter ||
		standIn.Remedy == catalog.Omit || pairs
	others := standIn.Narrowing()
	if pairs {
		others = append(others, standIn.Other())
	}
	for _, other := range others {
		if a.Params().Find(other.Name) == nil {
			return errors.New("there is no parameter " + other.Name)
		}
	}
	switch {
	case replacesRoute && added.Part != catalog.RoutePart, changesParam && added.Part != catalog.ParamPart:
		return errors.New("that stand-in is for another part of an action")
	case standIn.Remedy == catalog.UseAction && catalog.Get(standIn.Target) == nil:
		return errors.New("there is no action " + standIn.Target)
	case standIn.Remedy == catalog.Filter && !a.IsList():
		return errors.New("only a list can be filtered")
	case added.Part != catalog.ParamPart:
		return nil
	}
	name, field, nested := strings.Cut(added.Name, ".")
	p := a.Params().Find(name)
	if p != nil && nested {
		p = p.Fields.Find(field)
	}
	switch {
	case p == nil:
		return errors.New("there is no such parameter")
	case added.Value != "" && p.Element().Enum != nil && !slices.Contains(p.Element().Enum, added.Value):
		return errors.New("the parameter has no such value")
	}
	return nil
}
