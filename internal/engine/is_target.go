package engine

// IsTarget reports whether the call is one target of each, and so gives a row among many.
func (c *Call) IsTarget() bool { return c.step.top && c.step.parent != nil }
