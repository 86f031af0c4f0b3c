package engine

import (
	"context"

	"github.com/tidwall/gjson"
)

// Edited reads what the call is about to change, by the domain's GET on the same path.
func (c *Call) Edited(ctx context.Context) (gjson.Result, error) {
	return c.Get(ctx, c.Action.Reader().ID, c.Args.Pick(c.Action.Routes[0].Placeholders()...))
}
