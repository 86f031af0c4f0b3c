package bind

import (
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

func BenchmarkGraphQL(b *testing.B) {
	a := catalog.Get("issue.work_item_list")
	args := jsonobj.Object{"full_path": `"acme/app"`, "labels": `["bug"]`}
	for b.Loop() {
		GraphQL(a, args)
	}
}
