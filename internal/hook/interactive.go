package hook

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// Form is a question to the user.
type Form struct {
	Message string
	Fields  catalog.Params
	Given   jsonobj.Object // the call's arguments
}

// Asker shows a form and returns what the user filled in.
type Asker func(Form) (gjson.Result, error)

type askerKey struct{}

// WithAsker returns a context for a call whose client can show forms.
func WithAsker(ctx context.Context, ask Asker) context.Context {
	return context.WithValue(ctx, askerKey{}, ask)
}

// formFor asks the user for the row's parameters, and hands them to the plain action of that id.
func formFor(id string) engine.Hook {
	return func(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
		return askAndCreate(ctx, c, catalog.Get(id))
	}
}

func askAndCreate(ctx context.Context, c *engine.Call, plain *catalog.Action) (*engine.Reply, error) {
	if err := c.Allowed(plain); err != nil {
		return nil, err
	}
	ask, ok := ctx.Value(askerKey{}).(Asker)
	if !ok {
		return nil, fmt.Errorf("this client cannot show a form; ask the user yourself, then use %s", plain.ID)
	}
	form := Form{Message: plain.Summary, Given: c.Args}
	for _, p := range c.Action.Params() {
		if p.Name == "project_id" {
			form.Message += " in project " + c.Args.String(p.Name)
			continue
		}
		p.Required = plain.Params().Find(p.Name).Required ||
			slices.ContainsFunc(plain.AnyOf, func(set []string) bool { return set[0] == p.Name })
		form.Fields = append(form.Fields, p)
	}
	answers, err := ask(form)
	if err != nil {
		return nil, err
	}
	args := maps.Clone(c.Args)
	for _, p := range form.Fields {
		answer := answers.Get(p.Name)
		if answer.Exists() {
			args[p.Name] = answer.Raw
		}
	}
	reply, err := c.Do(ctx, plain.ID, args)
	if err == nil && reply.View == nil {
		reply.View = plain.View
	}
	return reply, err
}
