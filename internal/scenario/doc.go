// Package scenario holds the tests that use the whole program as people do: one piece of work from issue to
// release, the manual's examples, and recorded exchanges with real GitLab instances.
package scenario
