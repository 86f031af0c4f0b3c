package workflow_test

import (
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// wantTokens holds the text of a job's results, with the arguments that were typed for them, to a budget.
func wantTokens(t *testing.T, budget int, texts ...string) {
	t.Helper()
	count, err := codec.NewCl100kBase().Count(strings.Join(texts, "\n"))
	t.Log(count, "tokens")
	if err != nil || count > budget {
		t.Errorf("%d tokens, want at most %d (%v)", count, budget, err)
	}
}

func TestReviewJobsInALargeProject(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Versions[0])
	on := func(branch, more string) string {
		return `{"project_id":"acme/shop","source_branch":"` + branch + `"` + more + `}`
	}
	t.Run("failed pipelines", func(t *testing.T) {
		const args = `{"project_id":"acme/shop","state":"opened","pipeline_status":"failed"}`
		result := s.Call("merge_request.list", args)
		has(t, result.JSON, "merge_requests.#", "9")
		wantTokens(t, 700, args, result.Markdown)
		sent := s.Server.Requests()
		if len(sent) != 2 {
			t.Errorf("sent %v", sent)
		}
		s.Server.Reply("POST /api/graphql", 403, `{}`)
		has(t, s.Call("merge_request.list", args).JSON, "merge_requests.#", "9")
	})
	t.Run("answer twelve threads", func(t *testing.T) {
		read := on("feature/gift-cards", `,"unresolved":true`)
		threads := s.Call("mr_review.discussion_list", read)
		var replies []obj
		for _, id := range threads.JSON.Get("discussions.#.id").Array() {
			replies = append(replies, obj{"discussion_id": id.Str[:8], "body": "Done."})
		}
		s.Server.Requests()
		answer := on("feature/gift-cards", `,"resolve":true,"each":`+jsonobj.Encode(replies))
		answered := s.Call("mr_review.discussion_reply", answer)
		has(t, answered.JSON, "outcomes.done", "12")
		// Two look-ups serve all targets: the branch's merge request, and its threads.
		sent := s.Server.Requests()
		if len(sent) != 2+2*12 {
			t.Errorf("sent %v", sent)
		}
		has(t, s.Call("mr_review.discussion_list", read).JSON, "discussions.#", "0")
		wantTokens(t, 2600, read, threads.Markdown, answer, answered.Markdown)
	})
	for _, job := range []struct {
		action, args, path, want string
		budget                   int
	}{
		{review, on("feature/tax-rules", `,"since_sha":"last_review"`), "new_commits.#", "2", 900},
		{"merge_request.timeline", on("fix/slow-checkout", ""), "time_spent.0.phase", "waiting for review", 600},
		{
			"merge_request.backport", on("fix/rounding", `,"target_branches":["release/1.0","release/2.0"]`),
			"backports.#.outcome", `["opened","opened"]`, 250,
		},
	} {
		t.Run(job.action, func(t *testing.T) {
			result := s.Call(job.action, job.args)
			has(t, result.JSON, job.path, job.want)
			wantTokens(t, job.budget, job.args, result.Markdown)
		})
	}
}
