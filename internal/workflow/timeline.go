package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

const (
	maxTimelineEvents = 60
	notableGap        = time.Hour       // a shorter wait is not shown, and joins one person's comments
	samePush          = 2 * time.Minute // GitLab writes the note about a push a little after its version
)

// An eventKind is what an event means for the question of whom the merge request waits for.
type eventKind int

const (
	otherEvent eventKind = iota
	pushEvent
	commentEvent
	reviewAskedEvent
	approvedEvent
	unapprovedEvent
	changesRequestedEvent
	draftEvent
	readyEvent
	pipelineFailedEvent
	pipelinePassedEvent
	closedEvent
	reopenedEvent
)

type mergeRequestEvent struct {
	at        time.Time
	kind      eventKind
	who, what string
	count     int // of the comments that it stands for
}

type timelineResult struct {
	IID              int64           `json:"iid"`
	Title            string          `json:"title"`
	State            string          `json:"state"`
	Author           string          `json:"author"`
	WebURL           string          `json:"web_url"`
	Total            string          `json:"total"`
	FirstReviewAfter string          `json:"first_review_after"`
	Pushes           int             `json:"pushes,omitempty"`
	Pipelines        int             `json:"pipelines,omitempty"`
	PipelinesFailed  int             `json:"pipelines_failed,omitempty"`
	PipelineTime     string          `json:"pipeline_time"`
	TimeSpent        []timelinePhase `json:"time_spent"`
	Events           []timelineRow   `json:"events"`
}

type timelinePhase struct {
	Phase   string `json:"phase"`
	Time    string `json:"time"`
	Percent int    `json:"percent"`
}

type timelineRow struct {
	At    string `json:"at"`
	After string `json:"after"` // the wait since the event before
	Who   string `json:"who"`
	What  string `json:"what"`
}

// timeline puts a merge request's history in order, and adds up whom it was waiting for.
func timeline(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	args := mergeRequestOf(c)
	readNotes := startList(ctx, c, "mr_review.note_list", args)
	readVersions := startList(ctx, c, "mr_review.diff_versions_list", args)
	readPipelines := startList(ctx, c, "merge_request.pipelines", args)
	readStates := startList(ctx, c, "merge_request.event_mr_state_list", args)
	mr, err := readMergeRequest(ctx, c)
	notes, notesErr := readNotes.Wait()
	versions, versionsErr := readVersions.Wait()
	pipelines, pipelinesErr := readPipelines.Wait()
	states, statesErr := readStates.Wait()
	if err != nil {
		return nil, err
	}
	c.Gap("the comments and verdicts", notesErr)
	if notesErr != nil {
		c.Gap("the pushes", versionsErr)
	}
	c.Gap("the pipelines", pipelinesErr)
	c.Gap("when it was closed or reopened", statesErr)

	start := mr.Get("created_at").Time()
	end := endOf(mr)
	result := timelineResult{
		IID:    mr.Get("iid").Int(),
		Title:  mr.Get("title").Str,
		State:  mr.Get("state").Str,
		Author: mr.Get("author.username").Str,
		WebURL: mr.Get("web_url").Str,
		Total:  spanText(end.Sub(start)),
	}
	pushes := pushEvents(versions, notes)
	events := slices.Concat(pushes, noteEvents(notes), pipelineEvents(pipelines), stateEvents(states, mr))
	events = slices.DeleteFunc(events, func(e mergeRequestEvent) bool { return e.at.Before(start) || e.at.After(end) })
	slices.SortStableFunc(events, func(a, b mergeRequestEvent) int { return a.at.Compare(b.at) })
	events = slices.Insert(events, 0, mergeRequestEvent{at: start, who: result.Author, what: "opened"})

	result.Pushes = len(pushes)
	result.addPipelines(pipelines)
	if notesErr == nil { // without them, all of the time would seem to be spent waiting for a review
		result.addPhases(events, mr, end)
	}
	result.Events = timelineRows(c, joinComments(events))
	return engine.ReplyOf(result), nil
}

// endOf returns when a merge request was merged or closed, or else the present.
func endOf(mr gjson.Result) time.Time {
	updated := mr.Get("updated_at").Time()
	state := mr.Get("state").Str
	switch {
	case state == "merged" || state == "closed":
		return cmp.Or(mr.Get(state+"_at").Time(), updated)
	case updated.After(time.Now()): // GitLab's clock is ahead
		return updated
	}
	return time.Now()
}

// pushEvents has one event for each version after the first. Who pushed is only in GitLab's note about it,
// which also stands in where there are no versions.
func pushEvents(versions, notes []gjson.Result) []mergeRequestEvent {
	aboutPushes := slices.DeleteFunc(slices.Clone(notes), func(note gjson.Result) bool {
		what := firstLineOf(note)
		return !note.Get("system").Bool() || !strings.HasPrefix(what, "added ") || !strings.Contains(what, " commit")
	})
	var events []mergeRequestEvent
	if len(versions) == 0 {
		for _, note := range slices.Backward(aboutPushes) {
			push := mergeRequestEvent{at: note.Get("created_at").Time(), kind: pushEvent, what: firstLineOf(note)}
			push.who = note.Get("author.username").Str
			events = append(events, push)
		}
		return events
	}
	for _, version := range slices.Backward(versions[:max(len(versions)-1, 0)]) {
		push := mergeRequestEvent{at: version.Get("created_at").Time(), kind: pushEvent}
		push.what = fmt.Sprintf("pushed %.8s", version.Get("head_commit_sha").Str)
		nearest := samePush
		for _, note := range aboutPushes {
			apart := note.Get("created_at").Time().Sub(push.at).Abs()
			if apart < nearest {
				nearest = apart
				push.who = note.Get("author.username").Str
			}
		}
		events = append(events, push)
	}
	return events
}

func firstLineOf(note gjson.Result) string {
	line, _, _ := strings.Cut(note.Get("body").Str, "\n")
	return line
}

// systemEvents are the starts of the system notes that a timeline shows. Without a text, the note's own is shown.
var systemEvents = []struct {
	start string
	kind  eventKind
	text  string
}{
	{approvedNote, approvedEvent, "approved"},
	{unapprovedNote, unapprovedEvent, "withdrew approval"},
	{"reset approvals", unapprovedEvent, "reset the approvals"},
	{requestedChangesNote, changesRequestedEvent, ""},
	{"requested review from", reviewAskedEvent, ""},
	{"marked this merge request as **draft**", draftEvent, "marked as draft"},
	{"marked this merge request as **ready**", readyEvent, "marked as ready"},
	{"changed target branch", otherEvent, ""},
	{"resolved all threads", otherEvent, ""},
	{"enabled an automatic merge", otherEvent, "set auto-merge"},
	{"aborted the automatic merge", otherEvent, ""},
	{"removed this merge request from the merge train", otherEvent, ""},
}

func noteEvents(notes []gjson.Result) []mergeRequestEvent {
	const maxEventBytes = 120
	var events []mergeRequestEvent
	for _, note := range slices.Backward(notes) {
		event := mergeRequestEvent{at: note.Get("created_at").Time(), who: note.Get("author.username").Str}
		if !note.Get("system").Bool() {
			event.kind = commentEvent
			event.what = "commented"
			event.count = 1
			events = append(events, event)
			continue
		}
		line := firstLineOf(note)
		for _, known := range systemEvents {
			if strings.HasPrefix(line, known.start) {
				event.kind = known.kind
				event.what = cmp.Or(known.text, excerpt(line, maxEventBytes))
				events = append(events, event)
			}
		}
	}
	return events
}

// pipelineEvents has the end of each pipeline. The list has no finished_at, so its last update stands in.
func pipelineEvents(pipelines []gjson.Result) []mergeRequestEvent {
	var events []mergeRequestEvent
	for _, pipeline := range slices.Backward(pipelines) {
		status := pipeline.Get("status").Str
		event := mergeRequestEvent{
			at:   pipeline.Get("updated_at").Time(),
			what: fmt.Sprintf("pipeline %d %s", pipeline.Get("id").Int(), status),
		}
		switch status {
		case "failed":
			event.kind = pipelineFailedEvent
		case "success":
			event.kind = pipelinePassedEvent
		}
		events = append(events, event)
	}
	return events
}

func stateEvents(states []gjson.Result, mr gjson.Result) []mergeRequestEvent {
	var events []mergeRequestEvent
	end := endOf(mr)
	final := mr.Get("state").Str
	for _, state := range states {
		event := mergeRequestEvent{at: state.Get("created_at").Time(), who: state.Get("user.username").Str}
		event.what = state.Get("state").Str
		event.kind = reopenedEvent
		if event.what == "closed" {
			event.kind = closedEvent
		}
		isFinal := event.what == final && end.Sub(event.at) < time.Minute
		if event.what != "merged" && !isFinal {
			events = append(events, event)
		}
	}
	if final == "merged" || final == "closed" {
		who := cmp.Or(mr.Get(final+"_by.username").Str, mr.Get("merge_user.username").Str)
		events = append(events, mergeRequestEvent{at: end, who: who, what: final})
	}
	return events
}

func (r *timelineResult) addPipelines(pipelines []gjson.Result) {
	var total time.Duration
	for _, pipeline := range pipelines {
		total += pipeline.Get("updated_at").Time().Sub(pipeline.Get("created_at").Time())
		if pipeline.Get("status").Str == "failed" {
			r.PipelinesFailed++
		}
	}
	r.Pipelines = len(pipelines)
	if r.Pipelines > 0 {
		r.PipelineTime = spanText(total)
	}
}

// joinComments makes one event of the comments that a person wrote in one sitting.
func joinComments(events []mergeRequestEvent) []mergeRequestEvent {
	joined := events[:1:1]
	for _, event := range events[1:] {
		last := &joined[len(joined)-1]
		bothComments := event.kind == commentEvent && last.kind == commentEvent
		if !bothComments || event.who != last.who || event.at.Sub(last.at) >= notableGap {
			joined = append(joined, event)
			continue
		}
		last.count++
		last.what = fmt.Sprintf("%d comments", last.count)
	}
	return joined
}

// timelineRows keeps, of too many events, the first, the last, and those that end the longest waits.
func timelineRows(c *engine.Call, events []mergeRequestEvent) []timelineRow {
	waits := make([]time.Duration, len(events))
	for i := 1; i < len(events); i++ {
		waits[i] = events[i].at.Sub(events[i-1].at)
	}
	leftOut := max(len(events)-maxTimelineEvents, 0)
	dropped := map[int]bool{}
	if leftOut > 0 {
		var inner []int
		for i := 1; i < len(events)-1; i++ {
			inner = append(inner, i)
		}
		slices.SortStableFunc(inner, func(a, b int) int { return cmp.Compare(waits[a], waits[b]) })
		for _, i := range inner[:leftOut] {
			dropped[i] = true
		}
		c.Notice("%d events that followed soonest on another are left out; the figures count them. "+
			"mr_review.note_list has all.", leftOut)
	}
	var rows []timelineRow
	for i, event := range events {
		row := timelineRow{At: event.at.UTC().Format(time.RFC3339), Who: event.who, What: event.what}
		if waits[i] >= notableGap {
			row.After = spanText(waits[i])
		}
		if !dropped[i] {
			rows = append(rows, row)
		}
	}
	return rows
}

// spanText writes a duration in its two largest units, such as "3d 4h".
func spanText(span time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case span >= day-time.Minute/2:
		span = span.Round(time.Hour)
		return strings.TrimSuffix(fmt.Sprintf("%dd %dh", span/day, span%day/time.Hour), " 0h")
	case span >= time.Hour:
		span = span.Round(time.Minute)
		return strings.TrimSuffix(fmt.Sprintf("%dh %dm", span/time.Hour, span%time.Hour/time.Minute), " 0m")
	case span >= time.Minute:
		return fmt.Sprintf("%dm", span.Round(time.Minute)/time.Minute)
	}
	return fmt.Sprintf("%ds", span/time.Second)
}
