package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestAnswersNeedNoSecondCall(t *testing.T) {
	_, s := onSample(t)
	const (
		shop     = `{"project_id":"acme/shop",`
		open     = `"each":{"from":"merge_request.list","params":{"state":"opened"}}}`
		platform = `"each":{"from":"group.projects","params":{"group_id":"acme/platform"}}}`
	)
	for _, c := range []struct{ action, params, shows, lacks string }{
		{"issue.list", shop + `"stats":"avg(closed_at - created_at)"}`, "in hours", "group_by"},
		{"issue.list", shop + `"stats":"max(id - iid)"}`, "max(id - iid)", "hours"},
		{"issue.list", shop + `"where":"created_at > -30d","stats":"count"}`, "Older items cannot match", "hours"},
		{"issue.list", shop + `"where":"iid > 5","stats":"count"}`, "595", "Older"},
		{"issue.list", `{"project_id":42,"fields":"iid,author"}`, "author: demo-maintainer", "avatar_url"},
		{"issue.list", `{"project_id":42,"fields":"iid"}`, "|iid|", "Next steps"},
		{"issue.get", `{"project_id":42,"issue_iid":1,"fields":"*"}`, "avatar_url", "Next steps"},
		{"issue.get", `{"project_id":42,"issue_iid":1,"fields":"author,author.id"}`, "avatar_url", "Next steps"},
		{"issue.update", shop + `"issue_iid":[1,2,3],"assignee_ids":["acme-04"]}`, "assignees: acme-04", "Incomplete"},
		{
			"issue.update", shop + `"issue_iid":[1,2,3],"milestone_id":"Sprint 24"}`,
			"milestone: Sprint 24", "Incomplete",
		},
		{
			"issue.update",
			shop + `"each":[{"issue_iid":1,"due_date":"2031-01-02"},{"issue_iid":2,"description":"Mine"}]}`,
			"2031-01-02", "Mine",
		},
		{"mr_review.discussion_list", shop + `"unresolved":true,"stats":"count",` + open, "group_by=target", "(For"},
		{"mr_review.discussion_list", shop + `"unresolved":true,"group_by":"target",` + open, ", !255", "together"},
		{"repository.file_get", `{"file_path":"Dockerfile",` + platform, "Same text as acme/platform/", "blob_id"},
		{"repository.file_get", `{"file_path":"Dockerfile","fields":"blob_id",` + platform, "blob_id", "FROM"},
		{"project.members", `{"project_id":42}`, "Inherited members are included", "Incomplete"},
		{"repository.commit_list", shop + `"since":"-30d","sort_by":"-stats.total","top":1}`, "stats.total", "Incomplete"},
		{"project.label_list", shop + `"where":"open_issues_count > 0"}`, "|bug|", "Incomplete"},
		{"project.label_list", shop + `"fields":"name,open_issues_count"}`, "|open_issues_count|", "Note"},
		{"user.inbox", `{}`, "|1001|acme/shop|402|", "Incomplete"},
	} {
		text := s.Call(c.action, c.params).Markdown
		if !strings.Contains(text, c.shows) || strings.Contains(text, c.lacks) {
			t.Errorf("%s %s should show %q and not %q:\n%s", c.action, c.params, c.shows, c.lacks, text)
		}
	}
	people := s.Call("issue.list", `{"project_id":42,"fields":"author"}`)
	if !people.JSON.Get("issues.0.author.id").Exists() {
		t.Errorf("JSON lost the user: %s", people.Structured)
	}
}

func TestAFieldThatOnlyTheSingleObjectHasLeadsToEach(t *testing.T) {
	_, s := onSample(t)
	const question = `"project_id":42,"stats":"max(duration)"`
	s.Refused("pipeline.list", `{`+question+`}`, "pipeline.get gives it", `each={"from": "pipeline.list"`)
	result := s.Call("pipeline.get", `{`+question+`,"each":{"from":"pipeline.list"}}`)
	if result.JSON.Get("rows.0.max*").Int() == 0 {
		t.Error(result.Structured)
	}
}

func TestARemarkAboutManyTargetsIsShort(t *testing.T) {
	_, s := onSample(t)
	projects := s.Call("group.projects", `{"group_id":"acme/services","per_page":30}`).JSON.Get("projects")
	for parts, want := range map[int]string{2: "(For 10", 20: "(For 20 of the 30 targets.)", 29: "(For all but 10"} {
		var each []string
		for i, project := range projects.Array() {
			lines := ""
			if i < parts {
				lines = `,"end_line":1`
			}
			each = append(each, fmt.Sprintf(`{"project_id":%s%s}`, project.Get("id"), lines))
		}
		params := `{"file_path":"Dockerfile","each":[` + strings.Join(each, ",") + `]}`
		text := s.Call("repository.file_get", params).Markdown
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestAnOrderByAListOrByNothing(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("GET /projects/1/jobs", http.StatusOK, `[
		{"id":1,"erased_at":null,"artifacts":[{"size":5}]},
		{"id":2,"erased_at":null,"artifacts":[{"size":1},{"size":9}]},
		{"id":3,"erased_at":null,"artifacts":[{"size":7},{"size":6}]}]`)
	s := server.Session(engine.Options{})
	for order, want := range map[string]string{"-artifacts.size": "[2,3,1]", "artifacts.size": "[2,1,3]"} {
		result := s.Call("job.list_project", `{"project_id":1,"sort_by":"`+order+`"}`)
		holds(t, result.JSON.Get("jobs.#.id").Raw, want)
		holds(t, result.Markdown, "!orders nothing")
	}
	holds(t, s.Call("job.list_project", `{"project_id":1,"sort_by":"erased_at"}`).Markdown, "orders nothing")
}
