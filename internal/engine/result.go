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

func (c *Call) render(ctx context.Context, reply *Reply) *render.Result {
	doc := c.doc(reply)
	doc.Notices = c.notices
	if reply.View == previewView {
		doc.Fields, doc.Sent, doc.Reveal = []string{catalog.Rest}, nil, false
	} else {
		doc.NextSteps = c.nextSteps(ctx)
	}
	result := render.Render(doc)
	result.Image = reply.Image
	return result
}

func (c *Call) doc(reply *Reply) render.Doc {
	doc := render.Doc{
		JSON:        reply.JSON,
		List:        reply.list,
		View:        cmp.Or(reply.View, c.Action.View),
		Reveal:      c.Args.Bool("reveal") || c.Action.Is(catalog.ShowsSecret),
		Credential:  c.client.Secret(),
		PlainValues: c.Action.Is(catalog.PlainValues),
		Paging:      reply.Paging,
		Resume:      c.resume,
		MaxItems:    c.Args.Int("max_items"),
		Budget:      c.Budget(),
		Form:        c.Form,
	}
	if doc.Paging != nil {
		doc.Paging.Asked = c.pageArgs()
	}
	if doc.View == nil {
		doc.View = genericView(c.Action)
	}
	if c.Action.Options().Find("fields") != nil {
		doc.Fields = c.Args.Strings("fields")
	}
	if c.Action.Effect != catalog.Read {
		doc.Sent = c.Args
	}
	return doc
}

// genericView shows every field, and names a list after the last word of its route.
func genericView(a *catalog.Action) *catalog.View {
	view := &catalog.View{Name: a.ID, Plural: "items"}
	if len(a.Routes) > 0 && !a.Routes[0].IsGraphQL() {
		for segment := range strings.SplitSeq(a.Routes[0].Path(), "/") {
			if strings.HasSuffix(segment, "s") && segment[0] != ':' {
				view.Plural = segment
			}
		}
	}
	return view
}

// following caches each action's next actions, which take a walk over its domain to find.
var following sync.Map

// nextSteps names only actions that this caller can use. It gives the probes a
// moment to finish, and without them keeps to the actions that anyone may use.
func (c *Call) nextSteps(ctx context.Context) (steps []string) {
	cached, ok := following.Load(c.Action.ID)
	if !ok {
		cached, _ = following.LoadOrStore(c.Action.ID, c.Action.Next())
	}
	next := cached.([]*catalog.Action)
	if len(next) == 0 {
		return nil
	}
	probed := c.account.Await(ctx, 250*time.Millisecond)
	caller := c.Assumed()
	for _, a := range next {
		if (probed || !policy.DependsOnCaller(a)) && c.engine.rules.Lists(a, caller) {
			steps = append(steps, "Use action '"+a.ID+"' to "+strings.ToLower(a.Summary[:1])+a.Summary[1:])
		}
	}
	return steps
}
