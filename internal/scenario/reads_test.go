package scenario

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// leastReads is how many reads must succeed, so that a sweep in which all are refused does not pass.
const leastReads = 100

// unavailable matches the failures that are about the instance, not about our request: what the sample, the
// tier, the role or the version lacks, and objects that the scenario did not make.
var unavailable = regexp.MustCompile(`The demo lacks|answered 40[134]|found nothing|needs GitLab \d|` +
	`(?i:premium|ultimate|administrator|admin_mode|gitlab\.com)`)

// badRequest matches a request that GitLab could not take, whatever advice follows.
var badRequest = regexp.MustCompile(`answered (400|422|500)`)

// allReads runs every read whose required parameters the scenario can fill.
func (s scenario) allReads() {
	known := params{
		"branch_name": "main",
		"ref":         "main",
		"file_path":   file,
		"from":        "v1.0.0",
		"to":          "v1.1.0",
		"query":       "limits",
	}
	maps.Copy(known, s.ids)
	succeeded := 0
	refused := 0
	for _, action := range catalog.All() {
		call, complete := requiredParams(action, known)
		if action.Effect != catalog.Read || !complete {
			continue
		}
		if action.ID == "search.graphql_query" {
			call["query"] = "{ currentUser { username } }"
		}
		result := s.Try(action.ID, call)
		switch {
		case !result.Failed && (!result.JSON.IsObject() || strings.TrimSpace(result.Text) == ""):
			s.t.Errorf("%s lacks one of its two forms: %q, %s", action.ID, result.Text, result.JSON.Raw)
		case !result.Failed:
			succeeded++
		case unavailable.MatchString(result.Text) && !badRequest.MatchString(result.Text):
			refused++
		default:
			s.t.Errorf("%s %v: %s", action.ID, call, result.Text)
		}
	}
	s.t.Logf("%d reads succeeded, and %d are not available here", succeeded, refused)
	if succeeded < leastReads {
		s.t.Errorf("only %d reads succeeded", succeeded)
	}
}

func requiredParams(action *catalog.Action, known params) (call params, complete bool) {
	var names []string
	for _, param := range action.Params() {
		if param.Required {
			names = append(names, param.Name)
		}
	}
	if len(action.Routes) > 1 {
		names = append(names, action.Routes[0].Placeholders()...)
	}
	for _, choice := range action.AnyOf {
		i := slices.IndexFunc(choice, func(name string) bool { return known[name] != nil })
		names = append(names, choice[max(i, 0)])
	}
	call = params{}
	for _, name := range names {
		value, isKnown := known[name]
		param := action.Params().Find(name)
		if !isKnown || param != nil && len(param.Enum) > 0 { // such as an integration's slug, which is no wiki page's
			return nil, false
		}
		call[name] = value
	}
	return call, true
}
