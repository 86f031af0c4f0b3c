package bind_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

var instance = &url.URL{Scheme: "https", Host: "h", Path: "/gitlab"}

func TestSubPathInstance(t *testing.T) {
	bound, err := bind.Bind(
		catalog.Get("merge_request.get"),
		jsonobj.Object{}.With("url", "https://H:443/gitlab/a/b/-/merge_requests/7/diffs"),
		bind.Options{Instance: instance},
	)
	got := string(bound.Args.JSON())
	if err != nil || got != `{"merge_request_iid":7,"project_id":"a/b"}` {
		t.Error(got, err)
	}
}

// FuzzBind covers the parsers of arguments, URLs, references and dates:
// what binds is valid JSON and makes a request inside the API.
func FuzzBind(f *testing.F) {
	ids := []string{
		"issue.list",
		"issue.update",
		"repository.file_get",
		"repository.commit_create",
		"pipeline.create",
		"project.integration_set",
		"issue.work_item_get",
		"branch.delete",
	}
	for i, seed := range []string{
		`{"project_id":"a%2Fb","labels":"['a']","not[labels]":"x","created_after":"5 Mar 2026 2:30pm +01"}`,
		`{"url":"a/b#7","clear":["labels"],"due_date":"31.03.2026"}`,
		`{"url":"https://h/gitlab/a/b/-/blob/x/y/z.go#L1-5"}`,
		`"{\"id\":1,\"branch\":\"x\",\"message\":\"m\",\"actions\":[{\"action\":\"create\",\"path\":\"a\"}]}"`,
		`{"project":"git@h:a/b.git","ref":"x","variables":{"A":1}}`,
		`{"project_id":1,"slug":"jira","url":"x"}`,
		`{"url":"https://h/gitlab/groups/g/-/epics/5"}`,
		`{"project_id":"gid://gitlab/Project/1","branch":"a/.."}`,
	} {
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, which uint8, params string) {
		a := catalog.Get(ids[int(which)%len(ids)])
		loose, err := bind.Parse(params)
		if err != nil {
			return
		}
		bound, err := bind.Bind(a, loose, bind.Options{Instance: instance})
		if err != nil {
			return
		}
		if !json.Valid(bound.Args.JSON()) {
			t.Fatalf("bound to %s", bound.Args.JSON())
		}
		if a.Routes[0].IsGraphQL() {
			return
		}
		request, err := bind.Request(bound.Action, bound.Args)
		if err != nil || strings.Count(request.Path, "/") != 2+strings.Count(a.Routes[0].Path(), "/") ||
			strings.ContainsAny(request.Path, ".?# ") {
			t.Fatalf("%+v, %v", request, err)
		}
	})
}
