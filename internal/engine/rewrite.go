package engine

import (
	"context"
	"maps"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// Rewrite is Send for an update that is worked out from the object's present state. change sets the arguments, and
// calls read if it needs that state.
//
// GitLab has no conditional update, so the write follows its one read at once, and is never sent again: where a
// lock or a rate limit asks for another attempt, that starts with a new read.
func (c *Call) Rewrite(ctx context.Context, change func(read func() (gjson.Result, error)) error) (*Reply, error) {
	given := maps.Clone(c.Args)
	for attempt := 0; ; attempt++ {
		sending := ctx
		read := sync.OnceValues(func() (gjson.Result, error) {
			sending = gitlab.WithoutResending(ctx)
			return c.Edited(ctx)
		})
		if err := change(read); err != nil {
			return nil, err
		}
		reply, err := c.Send(sending)
		if attempt == len(retryPauses) || !gitlab.IsRepeatable(err) {
			return reply, err
		}
		clear(c.Args)
		maps.Copy(c.Args, given)
	}
}
