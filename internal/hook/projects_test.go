package hook_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func wantRequestLines(t *testing.T, server *gitlabtest.Server, want ...string) {
	t.Helper()
	var got []string
	for _, r := range server.Requests() {
		got = append(got, strings.TrimSpace(r.String()+" "+r.Body))
	}
	if !slices.Equal(got, want) {
		t.Errorf("sent %q, want %q", got, want)
	}
}

func TestMilestoneByIIDTitleOrID(t *testing.T) {
	server := gitlabtest.New(t)
	const milestone = `{"id":70,"iid":3,"title":"17.0"}`
	for _, owner := range []string{"/projects/1", "/groups/2"} {
		server.Reply("GET "+owner+"/milestones", 200, `[{"id":3,"iid":9,"title":"17"},`+milestone+`]`)
		server.Reply("GET "+owner+"/milestones/70", 200, milestone)
		server.Reply("PUT "+owner+"/milestones/70", 200, milestone)
	}
	session := server.Session(engine.Options{})
	const byIID, get = "GET /projects/1/milestones?iids%5B%5D=3", "GET /projects/1/milestones/70"
	for params, want := range map[string][]string{
		`{"project_id":1,"milestone_iid":3}`:                   {byIID, get},
		`{"project_id":1,"iid":"3"}`:                           {byIID, get},
		`{"project_id":1,"milestone_iid":3,"milestone_id":70}`: {byIID, get},
		`{"project_id":1,"milestone":"17.0"}`:                  {"GET /projects/1/milestones?title=17.0", get},
		`{"project_id":1,"milestone_id":70}`:                   {get},
	} {
		got := session.Call("project.milestone_get", params).JSON.Get("iid").Int()
		if got != 3 {
			t.Errorf("%s: got milestone %d", params, got)
		}
		wantRequestLines(t, server, want...)
	}

	session.Call("group.milestone_close", `{"group_id":2,"milestone_iid":3}`)
	wantRequestLines(t, server, "GET /groups/2/milestones?iids%5B%5D=3",
		`PUT /groups/2/milestones/70 {"state_event":"close"}`)

	session.Refused("project.milestone_delete", `{"project_id":1,"milestone_iid":70,"confirm":true}`, "no milestone",
		"project.milestone_list")
	wantRequestLines(t, server, "GET /projects/1/milestones?iids%5B%5D=70")
	session.Refused("project.milestone_delete", `{"project_id":1,"milestone_iid":3,"milestone_id":3,"confirm":true}`,
		"different milestones")
	wantRequestLines(t, server, byIID)
	session.Refused("project.milestone_get", `{"project_id":1}`, "milestone_iid")
	session.Refused("project.milestone_update", `{"project_id":1,"clear":["due_date"]}`, "milestone_iid")
	wantRequestLines(t, server)
}

func TestAttachmentLinkComesBackAsAnImage(t *testing.T) {
	server := gitlabtest.New(t)
	const upload, png = "/uploads/0123456789abcdef0123456789abcdef/", "\x89PNG\r\n\x1a\n\x00"
	server.Fallback = gitlabtest.Answer(200, png)
	session := server.Session(engine.Options{})
	for _, c := range []struct{ action, params, want string }{
		{"project.upload_get", `{"project_id":1,"url":"` + upload + `x.png"}`, "/projects/1" + upload + "x%2Epng"},
		{
			"project.upload_get", `{"project_id":1,"link":"![x](` + upload + `x@2x.png){width=90}"}`,
			"/projects/1" + upload + "x@2x%2Epng",
		},
		{
			"project.upload_get", `{"project_id":1,"url":"` + upload + `caf%C3%A9.png"}`,
			"/projects/1" + upload + "caf%C3%A9%2Epng",
		},
		{
			"project.upload_get", `{"url":"` + server.URL + "/a/b" + upload + `x.png"}`,
			"/projects/a%2Fb" + upload + "x%2Epng",
		},
		{"project.upload_get", `{"url":"/-/project/7` + upload + `x.png"}`, "/projects/7" + upload + "x%2Epng"},
		{"group.upload_get", `{"url":"/-/group/8` + upload + `x.png"}`, "/groups/8" + upload + "x%2Epng"},
		{"project.upload_get", `{"project_id":1,"upload_id":5}`, "/projects/1/uploads/5"},
	} {
		image := session.Call(c.action, c.params).Image
		if image == nil || string(image.Data) != png {
			t.Errorf("%s: got the image %v", c.params, image)
		}
		wantRequestLines(t, server, "GET "+c.want)
	}
}

func TestProjectAndGroupRequests(t *testing.T) {
	server := gitlabtest.New(t)
	server.Fallback = gitlabtest.Answer(200, `{"id":9,"full_path":"a/b"}`)
	session := server.Session(engine.Options{Rules: policy.Rules{Yolo: true}})
	for _, c := range []struct {
		action, params string
		want           []string
	}{
		{
			"project.create", `{"name":"x","namespace":"a/b"}`,
			[]string{"GET /namespaces/a%2Fb", `POST /projects {"name":"x","namespace_id":9}`},
		},
		{
			"group.create", `{"name":"x","path":"x","parent":"a/b"}`,
			[]string{"GET /groups/a%2Fb?with_projects=false", `POST /groups {"name":"x","parent_id":9,"path":"x"}`},
		},
		{"group.transfer", `{"group_id":1,"parent_id":2}`, []string{`POST /groups/1/transfer {"group_id":2}`}},
		{"group.share_with_group", `{"group_id":1,"share_group_id":2,` +
			`"role":"developer"}`, []string{`POST /groups/1/share {"group_access":30,"group_id":2}`}},
		{"group.unshare_from_group", `{"group_id":1,"share_group_id":2}`, []string{"DELETE /groups/1/share/2"}},
		{"group.search", `{"query":"x"}`, []string{"GET /groups?search=x"}},
		{
			"project.label_update", `{"project_id":1,"name":"area/ci","new_name":"ci"}`,
			[]string{`PUT /projects/1/labels/area%2Fci {"new_name":"ci"}`},
		},
		{"project.label_delete", `{"project_id":1,"name":"17.0"}`, []string{"DELETE /projects/1/labels/17%2E0"}},
		{"project.label_get", `{"project_id":1,"label_id":"100%25"}`, []string{"GET /projects/1/labels/100%2525"}},
		{"project.label_subscribe", `{"project_id":1,"label_id":4}`, []string{"POST /projects/1/labels/4/subscribe"}},
		{"project.member_add", `{"project_id":1,"username":"demo-reviewer",` +
			`"access_level":"Maintainer"}`, []string{`POST /projects/1/members {"access_level":40,` +
			`"username":"demo-reviewer"}`}},
		{"project.integration_set", `{"project_id":1,"slug":"emails-on-push",` +
			`"recipients":"team@example.com"}`, []string{`PUT /projects/1/integrations/emails-on-push ` +
			`{"recipients":"team@example.com"}`}},
	} {
		session.Call(c.action, c.params)
		wantRequestLines(t, server, c.want...)
	}
}

func TestOpeningAProjectNeedsConfirmation(t *testing.T) {
	server := gitlabtest.New(t)
	server.Fallback = gitlabtest.Answer(200, `{"id":1}`)
	session := server.Session(engine.Options{})
	for params, asks := range map[string]bool{
		`{"project_id":1,"visibility":"Public"}`:   true,
		`{"project_id":1,"visibility":"internal"}`: true,
		`{"project_id":1,"mirror":true}`:           true,
		`{"project_id":1,"visibility":"private"}`:  false,
		`{"project_id":1,"mirror":false}`:          false,
	} {
		_, err := session.Try("project.update", params)
		_, asked := errors.AsType[*engine.Unconfirmed](err)
		sent := slices.ContainsFunc(server.Requests(),
			func(r gitlabtest.Request) bool { return r.Method == http.MethodPut })
		if asked != asks || sent == asks {
			t.Errorf("%s: asked %t, sent %t: %v", params, asked, sent, err)
		}
	}
}

func TestProjectsStayInAllowedNamespaces(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("GET /projects/1", 200, `{"id":1,"path_with_namespace":"a/b"}`)
	server.Reply("DELETE /projects/1", 202, `{"message":"202 Accepted"}`)
	server.Reply("GET /groups/a", 200, `{"id":2,"full_path":"a"}`)
	session := server.Session(engine.Options{Rules: policy.Rules{Yolo: true, Namespaces: []string{"a"}}})
	session.Call("project.delete", `{"project_id":1}`)
	for action, params := range map[string]string{
		"project.create":   `{"name":"x"}`,
		"project.fork":     `{"project_id":1}`,
		"project.transfer": `{"project_id":1,"namespace":"c/d"}`,
		"group.create":     `{"name":"x","path":"x"}`,
		"group.transfer":   `{"group_id":"a"}`,
	} {
		session.Refused(action, params, "ALLOWED_NAMESPACES")
	}
}

func TestProjectListKeepsItsLinks(t *testing.T) {
	server := gitlabtest.New(t)
	server.Reply("GET /projects", 200,
		`[{"id":1,"path_with_namespace":"a/b","web_url":"https://gitlab.example.com/a/b"}]`)
	text := server.Session(engine.Options{}).
		Call("project.list", `{}`).
		Markdown
	if !strings.Contains(text, "](https://gitlab.example.com/a/b)") {
		t.Errorf("no link in %s", text)
	}
}
