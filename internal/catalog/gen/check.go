package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

func everyRow() []*catalog.Action {
	all := catalog.All()
	for _, d := range catalog.Domains() {
		all = append(all, d.Steps()...)
	}
	return all
}

// matchRows drops the facts that are declared as left out, and reports rows and operations that lack each other.
func matchRows(facts map[string]fact) error {
	var faults []error
	used := map[string]bool{}
	for _, a := range everyRow() {
		described := 0
		for _, route := range a.Routes {
			shapes := []string{route.Shape()}
			if a.Variant != "" {
				prefix := strings.TrimSuffix(route.Shape(), "{}")
				shapes = slices.DeleteFunc(slices.Collect(maps.Keys(facts)), func(shape string) bool {
					value, ok := strings.CutPrefix(shape, prefix)
					return !ok || strings.Contains(value, "/")
				})
			}
			if slices.ContainsFunc(shapes, func(shape string) bool { _, ok := facts[shape]; return ok }) {
				described++
			}
			for _, shape := range shapes {
				used[shape] = true
			}
		}
		if complete := described == len(a.Routes); complete == a.Undescribed {
			faults = append(
				faults,
				fmt.Errorf(
					"%s: a row uses declares exactly when GitLab's description lacks its route: %v",
					a.ID,
					a.Routes,
				),
			)
		}
	}
	unused := slices.DeleteFunc(slices.Sorted(maps.Keys(facts)), func(shape string) bool { return used[shape] })
	for _, out := range catalog.LeftOut {
		pattern, before := regexp.MustCompile(out.Pattern), len(unused)
		maps.DeleteFunc(facts, func(shape string, _ fact) bool { return !used[shape] && pattern.MatchString(shape) })
		if unused = slices.DeleteFunc(unused, pattern.MatchString); len(unused) == before {
			faults = append(faults, fmt.Errorf("the pattern %s leaves nothing out", out.Pattern))
		}
	}
	for _, shape := range unused {
		faults = append(faults, fmt.Errorf("neither a row nor left out: %s", shape))
	}
	return errors.Join(faults...)
}

func checkRows() error {
	var faults []error
	for _, a := range everyRow() {
		if err := checkRow(a); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", a.ID, err))
		}
	}
	return errors.Join(faults...)
}

func checkRow(a *catalog.Action) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	params := a.Params()
	for i, p := range params {
		if params[:i].Find(p.Name) != nil {
			return fmt.Errorf("two parameters are named %s: rename one, or drop it with without", p.Name)
		}
	}
	for _, condition := range a.ConfirmIf {
		if name, _, _ := strings.Cut(condition, "="); params.Find(name) == nil {
			return fmt.Errorf("confirmIf names %s, which is not among its parameters", name)
		}
	}
	if slices.Contains(a.Next(), nil) {
		return errors.New("then names an action that does not exist")
	}
	if a.View != nil {
		a.View.Fields(true)
	}
	return nil
}
