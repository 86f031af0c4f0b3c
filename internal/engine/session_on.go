package engine

// On returns the same credential's session under the rules of another engine for the same instance.
// What the probes have found is shared, so it costs no request.
func (s *Session) On(e *Engine) *Session {
	moved := *s
	moved.engine = e
	return &moved
}
