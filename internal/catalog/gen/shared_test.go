//go:build shared

package main

import (
	"maps"
	"testing"
)

func TestTheFactsAreThoseOfTheDescriptions(t *testing.T) {
	t.Setenv("GITLAB_OPENAPI", "../../../../shared/gitlab/openapi.yaml")
	described, err := readDescriptions()
	if err != nil {
		t.Fatal(err)
	}
	facts, err := selectFacts(nil, described)
	if err != nil || !maps.Equal(facts, committedFacts()) {
		t.Errorf("the committed facts differ: run go run ./gen refresh (%v)", err)
	}
	for _, line := range unaccounted(described.rest) {
		t.Error(line)
	}
}
