package engine

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// probeGrace is how long a result waits for the probes before it suggests only what anyone may do.
const probeGrace = 250 * time.Millisecond

// document masks a reply and shapes it by its view.
func (s *step) document(ctx context.Context, reply *Reply) (*render.Document, error) {
	source := s.source(reply)
	if reply.View == previewView || reply.View == planView {
		source.Fields = []string{catalog.Rest}
		source.Sent = nil
		source.Reveal = false
		source.Resume = nil
	} else if !s.NoNextSteps {
		source.Advise = true
		source.NextSteps = s.nextSteps(ctx, reply)
	}
	if s.Action.Covers != "" {
		s.notice("%s", s.Action.Covers)
	}
	source.Warnings, source.Notices = s.all()
	return render.Project(source)
}

// source says what there is to show of a reply, and how.
func (s *step) source(reply *Reply) render.Doc {
	source := render.Doc{
		JSON:        reply.JSON,
		List:        reply.list,
		Image:       reply.Image,
		View:        s.viewOf(reply),
		Fields:      s.options.Fields,
		Form:        s.Form,
		Reveal:      s.options.Reveal || s.Action.Is(catalog.ShowsSecret),
		Credentials: s.client.Secrets(),
		PlainValues: s.Action.Is(catalog.PlainValues),
		Paging:      reply.Paging,
		Resume:      s.options.Resume,
		MaxItems:    s.options.MaxItems,
	}
	if source.Paging != nil && source.Paging.Asked == nil {
		source.Paging.Asked = pageArgs(s.Args)
	}
	if source.Fields == nil && reply.AllFields {
		source.Fields = []string{catalog.Rest}
	}
	if s.Action.Effect != catalog.Read {
		source.Sent = s.Args
	}
	s.showAsked(&source)
	if reply.table != nil {
		reply.table.apply(&source)
	}
	return source
}

func (s *step) viewOf(reply *Reply) *catalog.View {
	view := cmp.Or(reply.View, s.Action.View)
	if view != nil {
		return view
	}
	return genericView(s.Action)
}

// genericView shows every field, and names a list after the last word of its route.
func genericView(a *catalog.Action) *catalog.View {
	view := &catalog.View{Name: a.ID, Plural: "items"}
	if len(a.Routes) == 0 || a.Routes[0].IsGraphQL() {
		return view
	}
	for segment := range strings.SplitSeq(a.Routes[0].Path(), "/") {
		if strings.HasSuffix(segment, "s") && segment[0] != ':' {
			view.Plural = segment
		}
	}
	return view
}

// nextSteps names only actions that this caller can use.
func (s *step) nextSteps(ctx context.Context, reply *Reply) []string {
	suggested := reply.NextSteps
	if suggested == nil && s.options.Fields == nil { // whoever names fields has a next step in mind
		suggested = usualNextSteps(s.Action)
	}
	if len(suggested) == 0 {
		return nil
	}
	probed := s.account.Await(ctx, probeGrace)
	caller := s.Assumed()
	var steps []string
	for _, next := range suggested {
		a := catalog.Get(next.Action)
		if (probed || !policy.DependsOnCaller(a)) && s.engine.rules.Lists(a, caller) {
			purpose := cmp.Or(next.To, strings.ToLower(a.Summary[:1])+a.Summary[1:])
			steps = append(steps, "Use action '"+a.ID+"' to "+purpose)
		}
	}
	return steps
}

// usual caches each action's next steps, which take a walk over its domain to find.
var usual sync.Map

func usualNextSteps(a *catalog.Action) []NextStep {
	if cached, ok := usual.Load(a.ID); ok {
		return cached.([]NextStep)
	}
	var steps []NextStep
	for _, next := range a.Next() {
		steps = append(steps, NextStep{Action: next.ID})
	}
	usual.Store(a.ID, steps)
	return steps
}
