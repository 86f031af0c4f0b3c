package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/targets"
)

// outcomes accounts for every target of a call with each.
type outcomes struct {
	Done     int               `json:"done"`
	Empty    []string          `json:"empty,omitempty"` // their list had no item
	Failed   []sharedError     `json:"failed,omitempty"`
	Unknown  []sharedError     `json:"unknown,omitempty"`
	NotTried []json.RawMessage `json:"not_tried,omitempty"` // as each takes them
}

type sharedError struct {
	Error   string   `json:"error"`
	Targets []string `json:"targets"`
}

func (o *outcomes) whole() bool { return o.Failed == nil && o.Unknown == nil && o.NotTried == nil }

// outcomesOf sorts the targets by what came of them. If every one failed, so does the call.
func (s *step) outcomesOf(each *targets.Each, results []Outcome[*target, int]) (*outcomes, error) {
	o := &outcomes{}
	counts := map[Status]int{}
	var heldBack error
	for _, result := range results {
		t := result.Target
		counts[result.Status]++
		switch {
		case result.Status == Failed:
			o.Failed = withError(o.Failed, t, result.Err)
		case result.Status == Unknown:
			o.Unknown = withError(o.Unknown, t, result.Err)
		case result.Status == NotTried:
			o.NotTried = append(o.NotTried, each.Again(t.Target))
			heldBack = cmp.Or(heldBack, result.Err)
		case result.Value == 0:
			o.Empty = append(o.Empty, t.Label)
		default:
			o.Done++
		}
	}
	if len(results) > 0 && counts[Failed] == len(results) {
		return nil, &failure{text: allFailed(len(results), o.Failed), cause: results[0].Err}
	}
	if counts[NotTried] == len(results) && gitlab.StatusOf(heldBack) == http.StatusUnauthorized {
		return nil, heldBack
	}
	if !o.whole() {
		s.warn("Incomplete: of %d targets, %s.", len(results), shortfall(counts))
	}
	if heldBack != nil {
		s.warn("To go on, pass not_tried as each. The cause: %v", heldBack)
	}
	return o, nil
}

// withError files a target under its error, which is the same for all targets once their ids are taken out.
func withError(known []sharedError, t *target, err error) []sharedError {
	text := strings.Join(strings.Fields(err.Error()), " ")
	ids := t.step.target()
	if ids != "" {
		text = strings.ReplaceAll(text, ids, "the ids")
	}
	at := slices.IndexFunc(known, func(e sharedError) bool { return e.Error == text })
	if at < 0 {
		return append(known, sharedError{Error: text, Targets: []string{t.Label}})
	}
	known[at].Targets = append(known[at].Targets, t.Label)
	return known
}

func allFailed(count int, failures []sharedError) string {
	lines := []string{fmt.Sprintf("All %d targets failed.", count)}
	for _, failed := range failures {
		lines = append(lines, failed.Error+" For: "+strings.Join(failed.Targets, ", "))
	}
	return strings.Join(lines, "\n")
}

func shortfall(counts map[Status]int) string {
	var parts []string
	for _, part := range []struct {
		status Status
		words  string
	}{{Failed, "failed"}, {Unknown, "may or may not be written"}, {NotTried, "were not tried"}} {
		if counts[part.status] > 0 {
			parts = append(parts, fmt.Sprint(counts[part.status], " ", part.words))
		}
	}
	return strings.Join(parts, ", ")
}
