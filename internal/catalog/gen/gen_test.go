package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// These tests need neither of GitLab's files: they hold the rows to what is committed.

func TestEveryRowHasItsFacts(t *testing.T) {
	if _, err := selectFacts(committedFacts(), descriptions{}); err != nil {
		t.Error(err)
	}
	if err := checkRows(); err != nil {
		t.Error(err)
	}
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	facts, _ := selectFacts(committedFacts(), descriptions{})
	for name, want := range map[string]string{
		factsFile:    factsSource(facts),
		snapshotFile: snapshot(),
		manualFile:   manual(),
	} {
		got, err := os.ReadFile(filepath.Join("..", name))
		if err != nil || string(got) != want {
			t.Errorf("%s is stale: run go generate ./internal/catalog (%v)", filepath.Base(name), err)
		}
	}
}

func TestGraphQLFactsHaveTheDocumentsVariables(t *testing.T) {
	committed := committedFacts()
	for _, op := range catalog.Documents().Operations {
		var want, got []string
		for _, v := range publicVariables(op) {
			want = append(want, catalog.SnakeCase(v.Variable))
		}
		params, _ := catalog.ParseParams(committed["GQL "+op.Name].params)
		for _, p := range params {
			got = append(got, p.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the variables %v, but its facts have %v: run go generate with the schema", op.Name, want,
				got)
		}
	}
}

const branchShape = "GET /projects/{}/repository/branches/{}"

func TestARouteWithoutFactsIsCaught(t *testing.T) {
	known := committedFacts()
	delete(known, branchShape)
	if _, err := selectFacts(known, descriptions{}); err == nil || !strings.Contains(err.Error(), "branch.get: ") {
		t.Errorf("got %v", err)
	}
}

func TestANewerDescriptionAddsOnlyWhatIsMissing(t *testing.T) {
	const changed, removed, added = "GET /projects/{}", "GET /user", "GET /projects/{}/novelties"
	known := committedFacts()
	newer := maps.Clone(known)
	newer[changed] = fact{params: "other"}
	newer[added] = fact{}
	delete(newer, removed)
	delete(known, branchShape)

	facts, err := selectFacts(known, descriptions{rest: newer})
	if err != nil || !maps.Equal(facts, committedFacts()) {
		t.Errorf("the facts changed: %v", err)
	}
	news := unaccounted(newer)
	if !slices.Contains(news, "neither a row nor left out: "+added) {
		t.Errorf("%s is not reported in %v", added, news)
	}
}

func TestAMistakeInARowsHistoryIsCaught(t *testing.T) {
	filter := catalog.StandIn{Remedy: catalog.Filter}
	for want, added := range map[string]catalog.Addition{
		"no release":        {Since: "15.9"},
		"no such parameter": {Since: "17.1", Part: catalog.ParamPart, Name: "colour"},
		"no such value":     {Since: "17.1", Part: catalog.ParamPart, Name: "visibility", Value: "secret"},
		"only a list":       {Since: "17.1", Part: catalog.ParamPart, Name: "name", StandIn: filter},
		"another part":      {Since: "17.1", StandIn: filter},
		"no action":         {Since: "17.1", StandIn: catalog.StandIn{Remedy: catalog.UseAction, Target: "project.no"}},
	} {
		err := checkAddition(catalog.Get("project.update"), added)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
