//go:build soak

package demo_test

import (
	"net/http/httptest"
	"sync"
	"testing"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
)

// GitLab's own client decodes the answers into its structs, so it checks their types.
func TestOfficialClient(t *testing.T) {
	server := httptest.NewServer(demo.New())
	defer server.Close()
	api, err := gitlab.NewClient(demo.Token, gitlab.WithBaseURL(server.URL))
	if err != nil {
		t.Fatal(err)
	}
	check := func(_ any, _ *gitlab.Response, err error) {
		t.Helper()
		if err != nil {
			t.Error(err)
		}
	}
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			issue := &gitlab.CreateIssueOptions{Title: new("New"), Labels: &gitlab.LabelOptions{"api", "new"}}
			check(api.Issues.CreateIssue(42, issue))
			check(api.Projects.GetProject("my-group/my-project", nil))
			check(api.Groups.ListGroups(nil))
			check(api.Labels.ListLabels(42, nil))
			check(api.MergeRequests.GetMergeRequest(42, 1, nil))
			check(api.Discussions.ListMergeRequestDiscussions(42, 1, nil))
			check(api.Jobs.ListPipelineJobs(42, 115, nil))
			check(api.Jobs.ListPipelineTriggerJobs(42, 115, nil))
			check(api.Pipelines.GetPipelineTestReport(42, 115))
			check(api.Commits.GetCommit(42, "main", nil))
			check(api.Releases.ListReleases(42, nil))
			check(api.Tags.ListTags(42, nil))
			check(api.Environments.GetEnvironment(42, 1))
			check(api.Todos.ListTodos(nil))
			check(api.Events.ListCurrentUserContributionEvents(nil))
		})
	}
	wg.Wait()
	labelled := &gitlab.ListProjectIssuesOptions{Labels: &gitlab.LabelOptions{"new"}}
	issues, _, err := api.Issues.ListProjectIssues(42, labelled)
	if len(issues) != 4 {
		t.Errorf("got %d new issues, %v; want 4", len(issues), err)
	}
}
