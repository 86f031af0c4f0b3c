package demo_test

import "testing"

func TestCommitRefs(t *testing.T) {
	c := newClient(t)
	const commits = project + "/repository/commits/"
	c.want(commits+"v1.0.0/refs?type=tag", "#.name", `["v1.0.0","v1.1.0"]`)
	c.want(commits+"v1.1.0/refs?type=tag", "#.name", `["v1.1.0"]`)
	c.want(commits+"feature%2Fretry-delivery/refs", "@this", `[{"name":"feature/retry-delivery","type":"branch"}]`)
	c.do(404, "GET "+commits+"nothing/refs")
}

func TestLanguages(t *testing.T) {
	c := newClient(t)
	c.want("/v4/projects/43/languages", "@this", "{}")
	c.do(201, `POST /v4/projects/43/repository/commits {"branch":"main", "commit_message":"Add code", "actions":[
		{"action":"create", "file_path":"a.sh", "content":"ab"},
		{"action":"create", "file_path":"b.go", "content":"c"}]}`)
	c.want("/v4/projects/43/languages", "[Shell,Go]", "[66.67,33.33]")
}

func TestIssueLinks(t *testing.T) {
	c := newClient(t)
	const link = "POST " + project + `/issues/1/links {"target_project_id":42, "target_issue_iid":2, ` +
		`"link_type":"blocks"}`
	c.answers(201, link, "[source_issue.iid,target_issue.iid,link_type]", `[1,2,"blocks"]`)
	c.do(409, link)
	c.want(project+"/issues/2/links", "#.[iid,link_type,issue_link_id]", `[[1,"is_blocked_by",1]]`)
	c.do(200, "DELETE "+project+"/issues/2/links/1")
	c.want(project+"/issues/1/links", "#", "0")
}
