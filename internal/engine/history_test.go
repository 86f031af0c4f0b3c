package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// The versions are those of the history notes in doc/api.
func TestAnInstanceGetsNothingThatItWouldIgnore(t *testing.T) {
	for _, c := range []struct{ older, since, action, params string }{
		{"16.7.9", "16.8", "ci_variable.instance_create", `{"key":"K","value":"v","description":"d"}`},
		{"16.4.9", "16.5", "template.lint_project", `{"project_id":1,"content_ref":"fix"}`},
		{
			"16.5.9", "16.6", "access.invite_project",
			`{"project_id":1,"email":"a@b.c","access_level":30,"member_role_id":2}`,
		},
		{"17.6.9", "17.7", "access.invite_group", `{"group_id":1,"email":"a@b.c","access_level":"planner"}`},
		{"17.1.9", "17.2", "access.token_project_list", `{"project_id":1,"revoked":true}`},
		{"16.10.9", "16.11", "group.update", `{"group_id":1,"default_branch":"trunk"}`},
		{"16.6.9", "16.7", "issue.iteration_list_group", `{"group_id":1,"include_descendants":true}`},
		{"16.9.9", "16.10", "project.mirror_edit", `{"project_id":1,"mirror_id":2,"auth_method":"password"}`},
		{"16.8.9", "16.9", "project.create", `{"name":"n","repository_object_format":"sha256"}`},
		{"17.8.9", "17.9", "group.service_account_pat_rotate",
			`{"group_id":1,"user_id":2,"token_id":3,"expires_at":"2099-01-01"}`},
		{"18.8.9", "18.9", "project.service_account_create", `{"project_id":1}`},
		{"16.11.9", "17.0", "project.pages_update", `{"project_id":1,"pages_https_only":true}`},
		{"17.2.9", "17.3", "user.event_list_contributions", `{"target_type":"epic"}`},
	} {
		t.Run(c.action, func(t *testing.T) {
			server, session := instanceOf(t, c.older)
			server.Fallback = gitlabtest.Answer(http.StatusOK, `[]`)
			session.Refused(c.action, c.params, "needs GitLab "+c.since+" ")
			sent := server.Requests()
			if len(sent) > 0 {
				t.Errorf("sent %v", sent)
			}
			server, session = instanceOf(t, c.since+".0")
			server.Fallback = gitlabtest.Answer(http.StatusOK, `[]`)
			session.Call(c.action, c.params)
		})
	}
}

func TestAParameterIsSentAsGitLabAppliesIt(t *testing.T) {
	const remote = `"path":"p","url":"https://example.com/p.tar.gz"`
	for _, c := range []struct{ version, action, params, want, not string }{
		// lib/api/lint.rb
		{"16.9.0", "template.lint_project", `{"project_id":1,"content_ref":"fix"}`, "sha=fix", "content_ref"},
		{"16.9.0", "template.lint_project", `{"project_id":1,"dry_run_ref":"fix"}`, "dry_run=true&ref=fix", "run_ref"},
		{"18.0.0", "template.lint", `{"project_id":1,"content":"a: b","ref":"fix"}`, `"dry_run":true`, "false"},
		// doc/api/project_import_export.md: an older one would import into the caller's own namespace.
		{"18.6.0", "project.import_from_url", `{` + remote + `,"namespace_id":7}`, `"namespace":7`, "namespace_id"},
		{"18.6.0", "project.import_from_url", `{` + remote + `,"namespace_path":"a/b"}`, `"namespace":"a/b"`, "_path"},
		// validate_updated_at_order_and_filter! in lib/api/projects.rb
		{"18.0.0", "project.list", `{"updated_after":"2026-03-04"}`, "order_by=updated_at", "created_at"},
		// by_action in app/finders/events_finder.rb lists everything for a word that it does not know.
		{"18.0.0", "user.event_list_project", `{"project_id":1,"action":"opened"}`, "action=created", "opened"},
		{"18.0.0", "user.event_list_contributions", `{"action":"Accepted"}`, "action=merged", "ccepted"},
		{"16.7.0", "user.namespace_list", `{"top_level_only":true}`, "per_page", "top_level_only"},

		{
			"18.2.0", "merge_request.list", `{"project_id":1,"merged_after":"2026-03-04"}`, "state=merged",
			"merged_after",
		},
		{"18.2.0", "merge_request.list", `{"project_id":1,"merged_before":"2026-03-04"}`, "state=merged", "merged_bef"},
		{"16.11.0", "merge_request.list", `{"project_id":1,"merge_user_id":3}`, "state=merged", "merge_user"},
		{"18.2.0", "pipeline.list", `{"project_id":1,"created_after":"2026-03-04"}`, "updated_after", "created_after"},
		{"18.2.0", "issue.list", `{"project_id":1,"closed_by_id":3}`, "state=closed", "closed_by"},
		{
			"17.9.0", "group.epic_list", `{"group_id":1,"closed_after":"2026-03-04"}`, "updated_after=2026",
			"closed_after",
		},
	} {
		server, session := instanceOf(t, c.version)
		server.Fallback = gitlabtest.Answer(http.StatusOK, `[]`)
		_, err := session.Try(c.action, c.params)
		var sent string
		for _, request := range server.Requests() {
			sent = request.Body + request.Query.Encode()
		}
		if err != nil || !strings.Contains(sent, c.want) || strings.Contains(sent, c.not) {
			t.Errorf("%s %s on %s sent %s (%v), want %s", c.action, c.params, c.version, sent, err, c.want)
		}
	}
}

func TestParametersThatGitLabWouldDropTogetherAreRefused(t *testing.T) {
	for _, c := range []struct{ action, params, want string }{
		{"project.milestone_list", `{"project_id":1,"iids":[3],"include_ancestors":true}`, "ignores iids"},
		{"group.group_milestone_list", `{"group_id":1,"iids":[3],"include_ancestors":true}`, "ignores iids"},
		{"project.list", `{"updated_after":"2026-03-04","order_by":"name"}`, "only with order_by=updated_at"},
		{"repository.commit_list", `{"project_id":1,"ref_name":"fix","all":true}`, "ignores ref_name"},
		{"project.list", `{"order_by":"similarity"}`, "only with search"},
		{"template.lint", `{"project_id":1,"content":"a: b","ref":"fix","dry_run":false}`, "only with dry_run=true"},
		{"user.create", `{"name":"n","username":"u","email":"a@b.c","password":"p","reset_password":true}`,
			"ignores password"},
		{"project.approval_rule_update", `{"project_id":1,"approval_rule_id":2,"protected_branch_ids":[3],` +
			`"applies_to_all_protected_branches":true}`, "ignores protected_branch_ids"},
		{"user.event_list_project", `{"project_id":1,"action":"pushed to"}`, "pushed"},
		// With scope=all, EventsFinder drops the user and lists everyone's events in the caller's projects.
		{"user.contribution_events", `{"user_id":1,"scope":"all"}`, "scope"},
	} {
		t.Run(c.action, func(t *testing.T) {
			server, session := instanceOf(t, "18.10.0")
			server.Fallback = gitlabtest.Answer(http.StatusOK, `[]`)
			session.Refused(c.action, c.params, c.want)
			sent := server.Requests()
			if len(sent) > 0 {
				t.Errorf("sent %v", sent)
			}
		})
	}
	server, session := instanceOf(t, "18.10.0")
	server.Fallback = gitlabtest.Answer(http.StatusOK, `[]`)
	session.Call("project.milestone_list", `{"project_id":1,"iids":[3],"include_ancestors":false}`)
}

// A row's version may be too late, and a feature may be backported, so the instance has the last word on a read.
func TestAReadOfANewerRouteIsLeftToTheInstance(t *testing.T) {
	server, session := instanceOf(t, "16.2.0")
	server.Reply("GET /projects/1/invited_groups", http.StatusOK, `[{"id":4}]`)
	server.Reply("GET /snippets/all", http.StatusBadRequest, `{"error":"id is invalid"}`)
	session.Refused("snippet.list_all", `{}`, "needs GitLab 16.3")
	got := session.Call("project.list_invited_groups", `{"project_id":1}`).JSON.Get("groups.0.id")
	if got.Int() != 4 {
		t.Errorf("got %s", got)
	}
}

// lib/api/helpers/pagination_strategies.rb
func TestARefusedPageSaysHowToGoOn(t *testing.T) {
	for message, want := range map[string]string{
		"Offset pagination has a maximum allowed offset of 50000 for requests that return objects of type Project. " +
			"Remaining records can be retrieved using keyset pagination.": "pagination=keyset",
		"Keyset pagination is not yet available for this type of request": "without pagination",
	} {
		server, session := instanceOf(t, "18.10.0")
		server.Reply("GET /projects", http.StatusMethodNotAllowed, fmt.Sprintf(`{"error":%q}`, message))
		session.Refused("project.list", `{"page":3000}`, want)
	}
}

func TestAQuestionAboutRecentItemsStopsAtTheFirstOlderOne(t *testing.T) {
	for action, params := range map[string]string{
		"issue.list":                 `"project_id":1`,
		"issue.list_all":             `"scope":"all"`,
		"issue.note_list":            `"project_id":1,"issue_iid":2`,
		"group.issues":               `"group_id":1`,
		"merge_request.list_group":   `"group_id":1`,
		"project.list_forks":         `"project_id":1`,
		"project.list_user_projects": `"user_id":1`,
	} {
		server, session := instanceOf(t, "18.10.0")
		server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("page") {
				http.Error(w, "no later page is needed", http.StatusBadRequest)
				return
			}
			const items = `[{"id":2,"created_at":"2026-03-05T10:00:00Z"},{"id":1,"created_at":"2026-03-01T10:00:00Z"}]`
			w.Header().Set("X-Next-Page", "2")
			gitlabtest.Answer(http.StatusOK, items).ServeHTTP(w, r)
		})
		_, err := session.Try(action, `{`+params+`,"where":"created_at >= 2026-03-04"}`)
		sent := server.Requests()
		if err != nil || len(sent) != 1 {
			t.Errorf("%s sent %v (%v)", action, sent, err)
		}
	}
}
