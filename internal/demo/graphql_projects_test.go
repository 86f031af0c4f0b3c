package demo_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/tidwall/gjson"
)

func (c *client) data(query, field string) string {
	c.Helper()
	answer := c.do(http.StatusOK, fmt.Sprintf(`POST /graphql {"query":%q}`, query))
	problems := gjson.Get(answer, "errors")
	if problems.Exists() {
		c.Fatalf("%s: %s", query, problems)
	}
	return gjson.Get(answer, "data."+field).String()
}

func TestGraphQLReadsWhatRESTDoes(t *testing.T) {
	c := newClient(t)
	for _, tt := range []struct{ fields, value, route, field string }{
		{"statistics{commitCount}", "statistics.commitCount", "/repository/commits?per_page=100", "#"},
		{
			`repository{commits(ref:"main"){nodes{sha}}}`, "repository.commits.nodes.#.sha", "/repository/commits",
			"#.id",
		},
		{"issues(state:opened){count}", "issues.count", "/issues?state=opened", "#"},
		{"mergeRequests(state:merged){count}", "mergeRequests.count", "/merge_requests?state=merged", "#"},
		{"branchRules{nodes{name}}", "branchRules.nodes.#.name", "/protected_branches", "#.name"},
		{"pipelines(status:FAILED){count}", "pipelines.count", "/pipelines?status=failed", "#"},
		{"jobs(statuses:[FAILED]){nodes{name}}", "jobs.nodes.#.name", "/jobs?scope=failed", "#.name"},
	} {
		query := `{project(fullPath:"my-group/my-project"){` + tt.fields + "}}"
		c.want(project+tt.route, tt.field, c.data(query, "project."+tt.value))
	}
}

func TestGraphQLMutationsRunInOrder(t *testing.T) {
	c := newClient(t)
	c.data(`mutation{
		commitCreate(input:{projectPath:"my-group/my-project",branch:"new",startBranch:"main",message:"Add a file",
			actions:[{action:CREATE,filePath:"new.txt",content:"text"}]}){errors}
		mergeRequestCreate(input:{projectPath:"my-group/my-project",title:"New",sourceBranch:"new",
			targetBranch:"main"}){errors}
		mergeRequestUpdate(input:{projectPath:"my-group/my-project",iid:"5",state:CLOSED}){errors}}`, "")
	c.want(project+"/merge_requests/5", "[source_branch,state]", `["new","closed"]`)
	c.want(project+"/repository/files/new.txt?ref=new", "size", "4")
}
