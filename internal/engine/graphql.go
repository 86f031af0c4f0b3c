package engine

import (
	"context"
	"errors"
)

func (c *Call) sendGraphQL(context.Context) (*Reply, error) {
	return nil, errors.New(c.Action.ID + " is a GraphQL action, which this server cannot send")
}
