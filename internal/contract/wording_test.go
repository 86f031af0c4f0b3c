//go:build shared

package contract

import (
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// GitLab's sentences are under another licence. A verb and the name of a thing,
// as in "Delete a pipeline schedule", has no other wording.
func TestSummariesAreOurOwn(t *testing.T) {
	theirs := map[string]string{}
	for shape, op := range operations(t) {
		theirs[plain(op.summary)] = shape
	}
	for _, a := range catalog.All() {
		if shape, same := theirs[plain(a.Summary)]; same && len(strings.Fields(plain(a.Summary))) > 3 {
			t.Errorf("%s: %q is GitLab's sentence for %s", a.ID, a.Summary, shape)
		}
	}
}
