//go:build shared

package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// Each real response must render whole, with the facts that a person would look for in both forms.
func TestRecordedResponsesRender(t *testing.T) {
	const project, mr = `{"project_id":1}`, `{"project_id":1,"merge_request_iid":1}`
	cases := map[string]struct{ action, params, facts string }{
		"branches.json": {"branch.list", project, "#.name #.web_url"},
		"commits.json":  {"repository.commit_list", project, "#.short_id #.author_name #.web_url"},
		"compare.json": {
			"repository.compare",
			`{"project_id":1,"from":"a","to":"b"}`,
			"commits.#.short_id diffs.#.new_path",
		},
		"diffs.json":       {"mr_review.changes_get", mr, "#.new_path #.old_path"},
		"discussions.json": {"mr_review.discussion_list", mr, "#.id #.notes.0.id #.notes.0.author.username"},
		"issue.json": {
			"issue.get",
			`{"project_id":1,"issue_iid":2}`,
			"title state description author.username web_url",
		},
		"issues.json": {"issue.list", project, "#.iid #.state #.author.username #.web_url"},
		"jobs.json":   {"job.list", `{"project_id":1,"pipeline_id":1}`, "#.id #.name #.status #.web_url"},
		"merge_request.json": {
			"merge_request.get",
			mr,
			"title sha merge_status head_pipeline.id source_branch web_url",
		},
		"merge_requests.json": {"merge_request.list", project, "#.iid #.state #.source_branch #.web_url"},
		"notes.json":          {"mr_review.note_list", mr, "#.id #.author.username 0.body"},
		"pipeline.json": {
			"pipeline.get",
			`{"project_id":1,"pipeline_id":1}`,
			"id status sha ref coverage web_url",
		},
		"pipelines.json": {"pipeline.list", project, "#.id #.status #.ref #.web_url"},
		"project.json":   {"project.get", project, "id path_with_namespace default_branch web_url"},
		"user.json":      {"user.get", `{"user_id":1}`, "id username web_url"},
	}
	files, _ := filepath.Glob(filepath.Join(gitlabtest.Shared(t, "recorded"), "*.json"))
	if len(files) != len(cases) {
		t.Fatalf("%d cases for %v", len(cases), files)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			c := cases[filepath.Base(file)]
			body, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			server := gitlabtest.New(t)
			session := server.Session(engine.Options{})
			server.Fallback = gitlabtest.Answer(200, string(body))
			result := session.Call(c.action, c.params)
			t.Logf("\n%s\n%s", result.Markdown, result.Structured)
			markdown := strings.ReplaceAll(result.Markdown, `\`, "")
			for path := range strings.FieldsSeq(c.facts) {
				facts := gjson.GetBytes(body, path).Array()
				if len(facts) == 0 {
					t.Errorf("the response has no %s", path)
				}
				for _, fact := range facts {
					inText := strings.Contains(markdown, fact.String()) ||
						strings.Contains(markdown, strings.ReplaceAll(fact.String(), " ", "%20"))
					if !inText || !strings.Contains(result.Structured, fact.Raw) {
						t.Errorf("a form lacks %s %s", path, fact.Raw)
					}
				}
			}
		})
	}
}
