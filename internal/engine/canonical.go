package engine

import "context"

// Canonical returns a URL or git remote as it would be under GITLAB_URL, if it is on
// the instance's public name or SSH host. Any other text is returned as it is.
func (c *Call) Canonical(ctx context.Context, address string) string {
	return c.step.client.Canonical(ctx, address)
}
