package engine

// AssumeDotCom lets a test reach the actions of GitLab.com on loopback.
func (s *Session) AssumeDotCom() {
	p := s.probe.Load()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.profile.DotCom = true
}
