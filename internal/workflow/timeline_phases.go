package workflow

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// A waitState is what decides whom a merge request waits for.
type waitState struct{ closed, draft, pipelineFailed, approved, authorsTurn bool }

func (s waitState) phase() string {
	switch {
	case s.closed:
		return "closed"
	case s.draft:
		return "draft"
	case s.pipelineFailed:
		return "pipeline failed"
	case s.approved:
		return "approved, waiting for merge"
	case s.authorsTurn:
		return "waiting for the author"
	}
	return "waiting for review"
}

func (s *waitState) follow(event mergeRequestEvent, author string) {
	switch event.kind {
	case pushEvent:
		s.authorsTurn = false
		s.pipelineFailed = false
	case commentEvent:
		s.authorsTurn = event.who != author
	case reviewAskedEvent:
		s.authorsTurn = false
	case approvedEvent, unapprovedEvent:
		s.approved = event.kind == approvedEvent
	case changesRequestedEvent:
		s.approved = false
		s.authorsTurn = true
	case draftEvent, readyEvent:
		s.draft = event.kind == draftEvent
		s.authorsTurn = false
	case pipelineFailedEvent, pipelinePassedEvent:
		s.pipelineFailed = event.kind == pipelineFailedEvent
	case closedEvent, reopenedEvent:
		s.closed = event.kind == closedEvent
	}
}

func (r *timelineResult) addPhases(events []mergeRequestEvent, mr gjson.Result, end time.Time) {
	state := waitState{draft: mr.Get("draft").Bool()}
	marksDraft := func(e mergeRequestEvent) bool { return e.kind == draftEvent || e.kind == readyEvent }
	i := slices.IndexFunc(events, marksDraft)
	if i >= 0 {
		state.draft = events[i].kind == readyEvent
	}
	start := events[0].at
	spent := map[string]time.Duration{}
	for i, event := range events {
		state.follow(event, r.Author)
		until := end
		if i+1 < len(events) {
			until = events[i+1].at
		}
		spent[state.phase()] += until.Sub(event.at)
		isReview := slices.Contains([]eventKind{commentEvent, approvedEvent, changesRequestedEvent}, event.kind)
		if isReview && event.who != r.Author && r.FirstReviewAfter == "" {
			r.FirstReviewAfter = spanText(event.at.Sub(start))
		}
	}
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(spent[b], spent[a]), cmp.Compare(a, b)) }
	for _, phase := range slices.SortedFunc(maps.Keys(spent), longestFirst) {
		if spent[phase] >= time.Minute {
			percent := math.Round(100 * spent[phase].Seconds() / end.Sub(start).Seconds())
			r.TimeSpent = append(r.TimeSpent, timelinePhase{phase, spanText(spent[phase]), int(percent)})
		}
	}
}
