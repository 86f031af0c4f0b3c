package engine

import (
	"context"
)

// checkVersion fits the call to the instance's version.
func (s *step) checkVersion(context.Context) error { return nil }
