package workflow_test

import (
	"strings"
	"testing"
)

func TestACommentTakesTheEndOfAPath(t *testing.T) {
	_, s := onDemo(t)
	const mr = `{"project_id":42,"merge_request_iid":1,`
	comment := func(path string) string { return mr + `"comments":[{"path":"` + path + `","line":3,"body":"Why?"}]}` }
	s.Call("mr_review.submit", comment("deliver.go"))
	notes := s.Call("mr_review.note_list", mr+`"where":"body = 'Why?'","fields":"position.new_path"}`)
	got := notes.JSON.Get("notes.#.position.new_path").Raw
	if got != `["webhook/deliver.go"]` {
		t.Error(notes.Structured)
	}
	s.Refused("mr_review.submit", comment("liver.go"), "not among the changed files")

	s.Call("repository.file_create", `{"project_id":42,"branch":"feature/retry-delivery",
		"file_path":"mail/deliver.go","content":"a\nb\nc\n","commit_message":"Add mail"}`)
	s.Refused("mr_review.submit", comment("deliver.go"), "fits several", "mail/deliver.go", "webhook/deliver.go")
}

func TestTheProjectSaysWhetherAFailedPipelineBlocks(t *testing.T) {
	_, s := onDemo(t)
	const mr = `{"project_id":42,"merge_request_iid":1}`
	result := s.Call("merge_request.review_context", mr)
	if strings.Contains(result.JSON.Get("blockers").Raw, "pipeline") ||
		!strings.Contains(result.Markdown, "allows a merge") {
		t.Error(result.Markdown)
	}
	s.Call("project.update", `{"project_id":42,"only_allow_merge_if_pipeline_succeeds":true,"confirm":true}`)
	blockers := s.Call("merge_request.review_context", mr).JSON.Get("blockers").Raw
	if !strings.Contains(blockers, "the pipeline has not passed") {
		t.Error(blockers)
	}
}
