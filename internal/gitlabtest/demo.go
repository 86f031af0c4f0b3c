package gitlabtest

import (
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/version"
)

// Demo is a session on a sample GitLab of the test's own.
type Demo struct {
	*Session
	Server  *Server      // records the requests, and overrides single routes
	GitLab  *demo.GitLab // has the clock
	Version string
}

// Sample returns a session on the sample GitLab playing a release, such as demo.Newest.
// Nothing needs confirming there; for other rules, use Server.Session.
func Sample(t testing.TB, release string) *Demo {
	t.Helper()
	sample := demo.Playing(release)
	server := New(t)
	server.Fallback = sample
	session := server.Session(engine.Options{Rules: policy.Rules{Yolo: true}})
	return &Demo{Session: session, Server: server, GitLab: sample, Version: release}
}

// OnVersions runs a subtest on a fresh sample GitLab of each release in demo.Versions.
func OnVersions(t *testing.T, test func(t *testing.T, s *Demo)) {
	t.Helper()
	for _, release := range demo.Versions {
		t.Run(release, func(t *testing.T) { test(t, Sample(t, release)) })
	}
}

// Since reports whether the sample plays that release or a later one.
func (s *Demo) Since(release string) bool { return version.AtLeast(s.Version, release) }
