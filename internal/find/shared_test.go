//go:build shared

package find_test

import (
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestReferenceQueries(t *testing.T) {
	measure(t, gitlabtest.Shared(t, "spec/queries.tsv"), 91, 100)
}
