//go:build shared

package contract

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// rerouted are the required actions that send another request than the list gives, and why.
var rerouted = map[string]string{
	"group.epic_note_get":      "GraphQL finds a note by its id, without paging through the epic's",
	"orbit.graph_status":       "GitLab moved it to GraphQL",
	"orbit.schema":             "GitLab moved it to GraphQL",
	"orbit.status":             "GitLab moved it to GraphQL",
	"project.integration_list": "/services is the deprecated name of /integrations",
}

func TestRequiredActions(t *testing.T) {
	table, err := os.ReadFile(gitlabtest.Shared(t, "spec/actions.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if len(lines) < 1098 {
		t.Fatalf("the list has only %d actions", len(lines))
	}
	for _, line := range lines {
		cells := strings.Split(line, "\t")
		id := cells[0]
		tier := cells[1]
		scope := cells[2]
		requests := cells[3]
		a := catalog.Get(id)
		if a == nil || a.Is(catalog.Step) {
			t.Errorf("%s is missing", id)
			continue
		}
		if a.Tier.String() != tier {
			t.Errorf("%s is on %s, want %s", id, a.Tier, tier)
		}
		// An action that brings its own credential runs with any token.
		want := strings.Replace(scope, "other-credential", "read_api", 1)
		if scopeOf(a) != want {
			t.Errorf("%s needs %s, want %s", id, scopeOf(a), want)
		}
		_, excused := rerouted[id]
		if sendsOneOf(t, a, requests) == excused {
			t.Errorf("%s (listed as rerouted: %t) sends %v, want one of %s", id, excused, a.Routes, requests)
		}
	}
}

func scopeOf(a *catalog.Action) string {
	scope := "api"
	if a.Effect == catalog.Read && !a.Is(catalog.FullScope) || a.Is(catalog.AnyScope) {
		scope = "read_api"
	}
	if a.Is(catalog.AdminMode) {
		scope += ",admin_mode"
	}
	return scope
}

func sendsOneOf(t *testing.T, a *catalog.Action, requests string) bool {
	if len(a.Routes) == 0 {
		return len(a.Hooks) > 0
	}
	for request := range strings.SplitSeq(requests, " | ") {
		request = strings.Trim(request, "?~ ")
		bare := catalog.Route(optionalPart.ReplaceAllString(request, ""))
		full := catalog.Route(strings.NewReplacer("(", "", ")", "").Replace(request))
		if slices.ContainsFunc(a.Routes, func(r catalog.Route) bool {
			if r.IsGraphQL() {
				op := graphQLOperation(t, r)
				return slices.ContainsFunc(op.SelectionSet, func(s ast.Selection) bool {
					root, isField := s.(*ast.Field)
					return isField && request == "GQL "+string(op.Operation)+" "+root.Name
				})
			}
			// A row may fix what the list leaves open, such as an integration's slug.
			ours := message{method: r.Method(), segments: strings.Split(r.Shape(), "/")[1:]}
			return fits(bare, ours) || fits(full, ours)
		}) {
			return true
		}
	}
	return false
}

var optionalPart = regexp.MustCompile(`\([^()]+\)`)
