package demo_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
)

func playing(t *testing.T, release string) *client {
	return &client{TB: t, gitlab: demo.Playing(release), token: demo.Token}
}

func (c *client) answers(status int, request, field, want string) {
	c.Helper()
	answer := c.do(status, request)
	got := gjson.Get(answer, field).String()
	if !strings.Contains(got, want) {
		c.Errorf("%s: %s is %q, want %q", request, field, got, want)
	}
}

func TestMembersFailWith201(t *testing.T) {
	c := newClient(t)
	const add = "POST /v4/projects/43/members "
	c.answers(400, add+`{"user_id":3, "access_level":30}`, "message.access_level", "Maintainer inherited")
	c.answers(201, add+`{"user_id":"3,42", "access_level":30}`, "[status,message]", `["error","demo-maintainer: Access`)
	c.want("/v4/projects/43/members", "#.id", "[42]")
	c.do(409, add+`{"user_id":42, "access_level":30}`)
	c.answers(201, add+`{"user_id":"2,42", "access_level":40}`, "status", "success")
	c.want("/v4/projects/43/members/all/2", "access_level", "40")
	c.answers(201, `POST /v4/groups/10/invitations {"email":"x", "access_level":30}`, "message.x", "invalid")
}

func TestSettings(t *testing.T) {
	c := newClient(t)
	c.do(200, "PUT "+project+` {"approvals_before_merge":2, "issues_access_level":"disabled", "wiki_enabled":false}`)
	c.want(project, "[approvals_before_merge,issues_enabled,wiki_access_level]", `[false,"disabled"]`)
	c.do(200, "PATCH "+project+`/protected_branches/main {"allow_force_push":true, "merge_access_level":30}`)
	c.want(project+"/protected_branches/main", "[allow_force_push,merge_access_levels.0.access_level]", "[true,40]")
}

func TestMovedProject(t *testing.T) {
	c := newClient(t)
	const old = "/v4/projects/my-group%2Fmy-project"
	c.do(200, "PUT "+project+` {"path":"moved"}`)
	c.do(301, "GET "+old+"/issues?state=opened")
	got := c.header.Get("Location")
	if got != demo.URL+"/api"+project+"/issues?state=opened" {
		t.Errorf("it leads to %s", got)
	}
	c.do(405, "POST "+old+`/issues {"title":"Lost"}`)
	c.want("/v4/projects/my-group%2Fmoved", "id", "42")
}

func TestFork(t *testing.T) {
	c := newClient(t)
	c.answers(201, "POST "+project+"/fork", "forked_from_project.id", "42")
	c.do(409, "POST "+project+"/fork")
	const fork = "/v4/projects/demo-user%2Fmy-project"
	c.do(200, "PUT "+fork+`/repository/files/go.mod {"branch":"main", "commit_message":"Change", "content":"x"}`)
	c.want(fork+"/repository/commits", "1.id", c.get(project+"/repository/commits", "0.id"))
	c.want(project+"/forks", "#.path_with_namespace", `["demo-user/my-project"]`)
}

func TestGroupMilestonesComeOnRequest(t *testing.T) {
	c := newClient(t)
	c.want(project+"/milestones?title=Reliability", "#", "0")
	c.want(project+"/milestones?title=Reliability&include_parent_milestones=true", "#.id", "[5]")
	c.want("/v4/projects/43/milestones?include_ancestors=true", "#.id", "[5]")
	c.do(400, "GET "+project+"/milestones?include_parent_milestones=true&include_ancestors=true")
}

func TestWikiTitleIsThePath(t *testing.T) {
	c := newClient(t)
	c.do(201, "POST "+project+`/wikis {"title":"ops/db failover", "content":"x", "format":"asciidoc"}`)
	const page = project + "/wikis/ops%2Fdb-failover"
	c.want(page, "[title,format]", `["db failover","asciidoc"]`)
	c.answers(200, "PUT "+page+` {"content":"y"}`, "[slug,format]", `["ops/db-failover","markdown"]`)
	c.answers(200, "PUT "+page+` {"title":"db failover"}`, "[slug]", `["db-failover"]`)
}

func TestOlderReleases(t *testing.T) {
	const drafts = project + "/merge_requests?draft=true"
	const subgroups = `POST /graphql {"query":"{ groups(includeSubgroups: true) { count } }"}`
	old := playing(t, "18.3")
	old.want(drafts, "#", "4")
	old.want(project+"/merge_requests?wip=yes", "#", "0")
	old.answers(200, subgroups, "errors.0.message", "doesn't accept argument 'includeSubgroups'")
	newest := playing(t, demo.Newest)
	newest.want(drafts, "#", "0")
	newest.answers(200, subgroups, "data.groups.count", "7")
}

func TestBareDateEndsAtMidnight(t *testing.T) {
	c := newClient(t)
	created := c.get(project+"/issues/1", "created_at")
	day, _, _ := strings.Cut(created, "T")
	c.want(project+"/issues?iids[]=1&created_before="+day, "#", "0")
	c.want(project+"/issues?iids[]=1&created_before="+created, "#", "1")
	c.do(400, "GET "+project+"/issues?created_before=yesterday")
}

func TestSearchForRefsIsNotPaged(t *testing.T) {
	c := newClient(t)
	c.want(project+"/repository/branches?search=feature&per_page=1", "#", "2")
	total := c.header.Get("X-Total")
	if total != "4" {
		t.Errorf("the total is %s, not that of all branches", total)
	}
}
