package receipt_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/receipt"
)

func write(t *testing.T, id, args, answer string) receipt.Write {
	t.Helper()
	w := receipt.Write{Action: catalog.Get(id), Args: jsonobj.Of(gjson.Parse(args)), Answer: gjson.Parse(answer)}
	for name := range w.Args {
		if name != "clear" && w.Action.Params().Find(name) == nil {
			t.Fatalf("%s has no %s", id, name)
		}
	}
	return w
}

func TestDifferences(t *testing.T) {
	for _, c := range []struct{ action, args, answer, want string }{
		{"issue.update", `{"assignee_ids":[5,6]}`, `{"assignees":[{"id":5}]}`, "assignees lacks 6"},
		{
			"issue.update",
			`{"assignee_ids":[5]}`,
			`{"assignees":[{"id":4,"username":"u"}]}`, `lacks 5 and still has "u"`,
		},
		{"issue.update", `{"clear":["milestone_id"]}`, `{"milestone":{"id":1,"title":"v1"}}`, `is "v1", not empty`},
		{"issue.create", `{"milestone_id":3}`, `{"milestone":null}`, "milestone is empty, not 3"},
		{"issue.create", `{"labels":["bug"]}`, `{"labels":[]}`, `labels lacks "bug"`},
		{"issue.update", `{"remove_labels":["bug"]}`, `{"labels":["bug","x"]}`, `labels still has "bug"`},
		{"issue.update", `{"state_event":"close"}`, `{"state":"opened"}`, `state is "opened", not "closed"`},
		{"issue.update", `{"confidential":true}`, `{"confidential":false}`, "confidential is false, not true"},
		{"issue.update", `{"due_date":"2026-01-02"}`, `{"due_date":"2026-01-03"}`, "due_date is"},
		{"issue.update", `{"weight":3}`, `{"web_url":"u"}`, "below the premium tier"},
		{"issue.update", `{"title":"Fix"}`, `{"title":"Fix it"}`, `title is "Fix it"`},
		{
			"issue.create",
			`{"created_at":"2020-01-01T00:00:00Z"}`,
			`{"created_at":"2026-01-01T00:00:00Z"}`, "created_at",
		},
		{"project.update", `{"issues_access_level":"disabled"}`, `{"issues_access_level":"enabled"}`, `is "enabled"`},
		{"project.member_edit", `{"access_level":40}`, `{"access_level":30}`, "access_level is 30, not 40"},
		{"merge_request.update", `{"remove_source_branch":true}`, `{"force_remove_source_branch":null}`, "not true"},
		{"ci_variable.update", `{"value":"hush"}`, `{"value":"other"}`, "value does not have the value that was sent"},
		{"branch.protect", `{"push_access_level":0}`, `{"push_access_levels":[{"access_level":40}]}`, "lacks 0"},
	} {
		got := strings.Join(write(t, c.action, c.args, c.answer).Differences(), "; ")
		if !strings.Contains(got, c.want) {
			t.Errorf("%s %s: got %q, want %q", c.action, c.args, got, c.want)
		}
	}
}

func TestRespelledValuesAreNoDifference(t *testing.T) {
	for _, c := range []struct{ action, args, answer string }{
		{"issue.update", `{"title":" Fix ","description":"a\r\nb\n"}`, `{"title":"Fix","description":"a\nb"}`},
		{"issue.update", `{"add_labels":["b","a, c"]}`, `{"labels":[{"name":"a"},{"name":"b"},{"name":"c"},"z"]}`},
		{"issue.update", `{"labels":["a"],"add_labels":["b"]}`, `{"labels":["a","b"]}`},
		{"issue.update", `{"assignee_ids":[0],"milestone_id":0}`, `{"assignees":[],"milestone":null}`},
		{"issue.update", `{"clear":["due_date","labels"]}`, `{"due_date":null,"labels":[]}`},
		{
			"issue.update",
			`{"state_event":"reopen","discussion_locked":false}`,
			`{"state":"opened","discussion_locked":null}`,
		},
		{"issue.create", `{"labels":["a"],"assignee_id":5}`, `{"labels":["a","triage"],"assignees":[{"id":5}]}`},
		{"issue.create", `{"created_at":"2026-01-01T02:00:00+02:00"}`, `{"created_at":"2026-01-01T00:00:00.000Z"}`},
		{"issue.emoji_issue_create", `{"name":"+1"}`, `{"name":"thumbsup","awardable_type":"Issue"}`},
		{"merge_request.update", `{"title":"[Draft] x"}`, `{"title":"Draft: x"}`},
		{"wiki.create", `{"title":"ops/db-failover"}`, `{"title":"db failover"}`},
		{"project.label_create", `{"color":"red"}`, `{"color":"#FF0000"}`},
		{"project.label_update", `{"new_name":"b"}`, `{"name":"b"}`},
		{"project.update", `{"import_url":"https://u:p@h/r.git"}`, `{"import_url":"https://h/r.git"}`},
		{"project.create", `{"namespace_id":4,"topics":["Go"]}`, `{"namespace":{"id":4},"topics":["go"]}`},
		{"project.member_edit", `{"expires_at":"2026-01-02T10:00:00Z"}`, `{"expires_at":"2026-01-02"}`},
		{"environment.deployment_create", `{"environment":"prod"}`, `{"environment":{"id":1,"name":"prod"}}`},
		{"pipeline.create", `{"ref":"refs/heads/x"}`, `{"ref":"x"}`},
		{"ci_variable.create", `{"value":"hush"}`, `{"value":null}`},
	} {
		got := write(t, c.action, c.args, c.answer).Differences()
		if got != nil {
			t.Errorf("%s %s: %q", c.action, c.args, got)
		}
	}
}

func TestFields(t *testing.T) {
	got := write(t, "issue.update", `{"issue_iid":1,"milestone_id":3,"state_event":"close","weight":2}`,
		`{"iid":1,"milestone":{"id":3,"title":"v1"},"state":"closed"}`).Fields()
	if !slices.Equal(got, []string{"milestone.title", "state"}) {
		t.Error(got)
	}
}
