package workflow_test

import (
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestADraftStaysADraftUnderANewTitle(t *testing.T) {
	mr := sampleMR{gitlabtest.Sample(t, demo.Newest), 4}
	for _, step := range []struct{ args, title string }{
		{`"title":"Draft: One"`, "Draft: One"},
		{`"title":"Two"`, "Draft: Two"},
		{`"title":"Two"`, "Two"},
		{`"draft":true`, "Draft: Two"},
		{`"draft":false`, "Two"},
		{`"title":"[Draft] Three","draft":false`, "Three"},
	} {
		result := mr.call("merge_request.update", "%s", step.args)
		has(t, result.JSON, "title", step.title)
		hides(t, result, "did not apply")
	}
	opened := sampleCall(mr.Demo, "merge_request.create",
		`"source_branch":"feature/old-branch","target_branch":"main","title":"Old","draft":true`)
	has(t, opened.JSON, "draft", "true")
}

func TestPeopleAreAddedAndRemoved(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		mr := sampleMR{s, 4}
		result := mr.call("merge_request.update", `"add_reviewers":["@demo-maintainer"],"remove_assignees":"me"`)
		has(t, result.JSON, "reviewers", `["demo-reviewer","demo-maintainer"]`, "assignees.0", "")
		issue := sampleCall(s, "issue.update", `"issue_iid":1,"add_assignees":["me"]`)
		has(t, issue.JSON, "assignees", `["demo-user","demo-developer"]`)
		s.Refused("merge_request.update", mr.args(`"add_reviewers":[1],"reviewer_ids":[2]`), "not both")
		s.Refused("merge_request.update", mr.args(`"add_reviewers":["me"],"remove_reviewers":["demo-user"]`),
			"same person")
	})
}

func TestPartOfADescriptionIsChanged(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	sampleCall(s, "issue.update", `"issue_iid":1,"description":"Steps:\r\n\r\n- [ ] one\r\n- [ ] two"`)
	sampleCall(s, "issue.update", `"issue_iid":1,"old_text":"[ ] one\n","new_text":"[x] one\n","append":"- [ ] three"`)
	sampleCall(s, "issue.update", `"issue_iid":1,"old_text":"Steps:","new_text":""`)
	stored := sampleCall(s, "issue.get", `"issue_iid":1`).JSON.Get("description").Str
	if !strings.HasSuffix(strings.ReplaceAll(stored, "\r", ""), "- [x] one\n- [ ] two\n- [ ] three") ||
		strings.Contains(stored, "Steps") {
		t.Errorf("the description is %q", stored)
	}
	s.Server.Requests()
	s.Refused("issue.update", inSample(`"issue_iid":1,"old_text":"[ ]","new_text":"x","title":"T"`), "more than once")
	s.Refused("issue.update", inSample(`"issue_iid":1,"old_text":"four","new_text":"x"`), "nothing was changed")
	s.Refused("issue.update", inSample(`"issue_iid":1,"old_text":"two"`), "needs new_text")
	s.Refused("issue.update", inSample(`"issue_iid":1,"append":"x","description":"y"`), "not both")
	wantNoWrite(t, s.Server)
}

func TestAWikiPageKeepsItsFolderAndFormat(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		sampleCall(s, "wiki.create", `"title":"ops/db-failover","content":"Promote it.","format":"asciidoc"`)
		result := sampleCall(s, "wiki.update", `"slug":"ops/db-failover","title":"db failover"`)
		has(t, result.JSON, "slug", "ops/db-failover", "format", "asciidoc")
		hides(t, result, "did not apply")

		sampleCall(s, "wiki.update", `"slug":"ops/db-failover","old_text":"it","new_text":"the replica",
			"append":"Wait."`)
		page := sampleCall(s, "wiki.get", `"slug":"ops/db-failover"`)
		has(t, page.JSON, "content", "Promote the replica.\n\nWait.", "format", "asciidoc")
		has(t, sampleCall(s, "wiki.update", `"slug":"ops/db-failover","title":"/failover"`).JSON, "slug", "failover")
	})
}

func TestCommentsComeWithAGet(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	issue := sampleCall(s, "issue.get", `"issue_iid":1,"comments":true`)
	has(t, issue.JSON, "comments.#.author", `["demo-developer","demo-reviewer"]`)
	mr := sampleMR{s, 1}.call("merge_request.get", `"comments":true`)
	shows(t, mr, "Nearly there")
	hides(t, mr, "approved this merge request")
}

func TestMergeRequestFiltersHoldOnEveryVersion(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		sampleMR{s, 4}.call("merge_request.update", `"title":"Draft: x"`)
		for filter, want := range map[string]string{
			`"draft":true`:                      "[4]",
			`"merged_after":"-7d"`:              "[3,2]",
			`"merged_before":"-7d"`:             "[]",
			`"merge_user_username":"demo-user"`: "[]",
			`"scope":"reviews_for_me"`:          "[1]",
			`"approved":"no"`:                   "[3,2]",
			`"pipeline_status":"failed"`:        "[1]",
		} {
			got := sampleCall(s, "merge_request.list", "%s", filter).JSON.Get("merge_requests.#.iid").Raw
			if got != want {
				t.Errorf("%s gave %s, want %s", filter, got, want)
			}
		}
	})
}

func TestResultsOfTheReviewLoop(t *testing.T) {
	mr := sampleMR{gitlabtest.Sample(t, demo.Newest), 1}
	golden := func(name string, result gitlabtest.Result) { gitlabtest.Golden(t, name, result.Markdown) }
	golden("inbox", mr.Call("user.inbox", "{}"))
	golden("review_context", mr.call(review, `"paths":["webhook/deliver.go"]`))
	golden("unresolved_threads", mr.call("mr_review.discussion_list", `"unresolved":true`))
	golden("submit", mr.call("mr_review.submit",
		`"summary":"Close.","request_changes":true,"comments":[{"path":"config.yml","line":1,"body":"Why?"}]`))
	commitFiles(mr.Demo, "feature/retry-delivery", "NOTES", "Because.\n")
	golden("review_context_since", mr.call(review, `"since_sha":"last_review"`))
	golden("request_review", mr.call("merge_request.request_review", ""))
	golden("merge", sampleMR{mr.Demo, 4}.call("merge_request.merge", ""))
}
