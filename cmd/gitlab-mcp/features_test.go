//go:build linux

package main

import (
	"net/http/httptest"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
)

// A feature is one call on the sample GitLab's small project, and the same on its large group.
type feature struct{ name, action, small, large string }

var features = []feature{
	{"question", "repository.commit_list", `"group_by":"author_name"`, `"group_by":"author_name"`},
	{
		"each", "merge_request.get",
		`"each":{"from":"merge_request.list"}`,
		`"each":{"from":"merge_request.list"},"top":9`,
	},
	{
		"threads", "mr_review.discussion_list",
		`"merge_request_iid":1,"unresolved":true`,
		`"source_branch":"feature/gift-cards","unresolved":true`,
	},
	{"timeline", "merge_request.timeline", `"merge_request_iid":1`, `"source_branch":"fix/slow-checkout"`},
	{"conflicts", "merge_request.conflicts", `"merge_request_iid":1`, `"merge_request_iid":292`},
	{
		"file_search", "repository.file_get",
		`"file_path":"README.md","search":"a"`,
		`"file_path":"internal/pricing/rules.go","search":"bulkDiscount"`,
	},
	{"code_search", "search.code", `"query":"func","files_only":true`, `"query":"legacyLog","files_only":true`},
	{
		"history_search", "repository.file_history",
		`"path":"config.yml","search":"listen"`,
		`"path":"internal/checkout/service.go","search":"giftCardLimit"`,
	},
	{"flaky_jobs", "pipeline.flaky_jobs", `"since":"-14d"`, `"since":"-60d"`},
	{"timing", "pipeline.timing", `"ref":"main"`, `"ref":"main"`},
}

// BenchmarkFeatures runs each feature through each access. The times include the sample GitLab's own work.
func BenchmarkFeatures(b *testing.B) {
	sample := httptest.NewServer(demo.New())
	defer sample.Close()
	p := build(b)
	for _, f := range features {
		for _, size := range []struct{ name, project, params string }{
			{"small", "my-group/my-project", f.small},
			{"large", "acme/shop", f.large},
		} {
			work := workload{action: f.action, flags: "--gitlab-url=" + sample.URL}
			params := `{"project_id":"` + size.project + `",` + size.params + `}`
			b.Run(f.name+"/"+size.name, func(b *testing.B) { work.throughEachAccess(b, p, params, work.flags) })
		}
	}
}
