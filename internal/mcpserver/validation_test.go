package mcpserver_test

import (
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
)

// validate does what a client does that checks a call before it sends it.
func validate(t *testing.T, tools gjson.Result, tool, arguments string) error {
	t.Helper()
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(tools.Get(`#(name=="`+tool+`").inputSchema`).Raw), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(gjson.Parse(arguments).Value())
}

func TestSchemasAllowEveryWayToNameAnObject(t *testing.T) {
	const project = demo.URL + "/my-group/my-project"
	calls := []struct{ action, params string }{
		{"issue.get", `{"url":"` + project + `/-/issues/1"}`},
		{"repository.file_get", `{"url":"` + project + `/-/blob/main/README.md"}`},
		{"repository.compare", `{"url":"` + project + `/-/compare/v1.0.0...v1.1.0"}`},
		{"merge_request.get", `{"project_id":"42","source_branch":"feature/retry-delivery"}`},
		{"job.get", `{"project_id":"42","pipeline_id":115,"job_name":"unit-tests"}`},
		{"branch.list", `{"each":"{\"from\":\"group.projects\",\"params\":{\"group_id\":\"my-group\"}}"}`},
		{"issue.note_create", `{"project_id":"42","body":"Seen","each":"[{\"issue_iid\":1},{\"issue_iid\":2}]"}`},
	}
	for _, mode := range []string{"individual", "opaque", "compact", "full"} {
		s := on(describe.Meta)
		s.Schema = mode
		if mode == describe.Individual {
			s = on(mode)
		}
		c := s.connect(t)
		tools := c.tools()
		toolCall := func(action, params string) (tool, arguments string) {
			call := describe.CallOf(catalog.Get(action), s.Surface)
			if call.Action == "" {
				return call.Tool, params
			}
			return call.Tool, `{"action":"` + call.Action + `","params":` + params + `}`
		}
		for _, call := range calls {
			tool, arguments := toolCall(call.action, call.params)
			if err := validate(t, tools, tool, arguments); err != nil {
				t.Errorf("%s: %s %s: %.200v", mode, tool, arguments, err)
			}
			c.call(tool, arguments)
		}
		tool, arguments := toolCall("issue.create", `{"project_id":"42"}`)
		refused := validate(t, tools, tool, arguments) != nil
		if refused != (mode == describe.Individual || mode == "full") {
			t.Errorf("%s: an issue without a title is refused: %v", mode, refused)
		}
		if mode == describe.Individual {
			contains(t, tools.Get(`#(name=="gitlab_issue_get").description`).Str, "Needs project_id, issue_iid")
			has(t, tools.Get(`#(name=="gitlab_issue_get").inputSchema`), "properties.each.type", "string")
		}
	}
}
