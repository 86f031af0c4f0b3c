package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/version"
)

// checkVersion says what an instance of that version cannot do.
func checkVersion(have string, add report) {
	if have == "" {
		add("version", "warn", "cannot be read, so the newest is assumed; %s is the oldest supported", version.Minimum)
		return
	}
	if !version.AtLeast(have, version.Minimum) {
		const tooOld = "%s is older than %s, the oldest GitLab that is supported; upgrade it"
		add("version", "fail", tooOld, have, version.Minimum)
		return
	}
	actions, params := lackedBy(have)
	if actions == nil && params == 0 {
		add("version", "ok", "%s, which has all that the actions use", have)
		return
	}
	lacks := fmt.Sprintf("%d newer parameters", params)
	if actions != nil {
		lacks = fmt.Sprintf("%d actions (such as %s) and %s", len(actions), examples(actions), lacks)
	}
	add("version", "ok", "%s (the oldest supported is %s). It lacks %s; a call that uses one is refused with the "+
		"version that it takes, and docs/actions.md lists them all", have, version.Minimum, lacks)
}

// lackedBy returns the actions that a version cannot run, those for everyone first, and counts the parameters that it
// refuses in the others.
func lackedBy(have string) (actions []*catalog.Action, params int) {
	for _, a := range catalog.All() {
		lacked := slices.DeleteFunc(a.Additions(), func(added catalog.Addition) bool {
			return !added.IsRefused() || version.AtLeast(have, added.Since)
		})
		switch {
		case !slices.ContainsFunc(lacked, func(added catalog.Addition) bool { return added.Part == catalog.RoutePart }):
			params += len(lacked)
		case !a.Is(catalog.AdminMode) && a.Tier == catalog.Free:
			actions = slices.Insert(actions, 0, a)
		default:
			actions = append(actions, a)
		}
	}
	return actions, params
}

func examples(actions []*catalog.Action) string {
	const shown = 5
	var names []string
	for _, a := range actions[:min(len(actions), shown)] {
		names = append(names, fmt.Sprintf("%s from %s", a.ID, a.Since()))
	}
	return strings.Join(names, ", ")
}
