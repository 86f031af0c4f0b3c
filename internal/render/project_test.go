package render

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// BenchmarkProjectList projects a page of issues, most of whose bytes the view leaves out.
func BenchmarkProjectList(b *testing.B) {
	const user = `{"id":1,"username":"ana","name":"Ana","state":"active","avatar_url":"https://h/a.png"}`
	description := jsonobj.Encode(strings.Repeat("A line with \"quotes\" and <tags>.\n", 80))
	issue := `{"id":1,"iid":2,"title":"A title","description":` + description + `,"state":"opened",` +
		`"updated_at":"2026-01-02T03:04:05.000Z","labels":["a","b"],"author":` + user + `,"assignees":[` + user + `],` +
		`"web_url":"https://h/a/b/-/issues/2","_links":{"self":"https://h/api/v4/projects/1/issues/2"}}`
	page := gjson.Parse("[" + strings.Repeat(issue+",", 19) + issue + "]")
	for name, fields := range map[string][]string{"view": nil, "fields": {"iid", "author.username"}} {
		b.Run(name, func(b *testing.B) {
			doc := Doc{JSON: page, View: catalog.Get("issue.list").View, Fields: fields}
			b.ReportAllocs()
			for b.Loop() {
				newProjector(&doc).document()
			}
		})
	}
}
