package mcpserver_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tiktoken-go/tokenizer/codec"
	"github.com/yosida95/uritemplate/v3"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcpserver"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

const partFailed = "This part failed"

type arguments = map[string]string

func (c client) tryResource(uri string) (*mcp.ResourceContents, error) {
	result, err := c.ReadResource(c.t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		return &mcp.ResourceContents{}, err
	}
	return result.Contents[0], nil
}

func (c client) prompt(name string, given arguments) (string, error) {
	result, err := c.GetPrompt(c.t.Context(), &mcp.GetPromptParams{Name: name, Arguments: given})
	if err != nil {
		return "", err
	}
	return result.Messages[0].Content.(*mcp.TextContent).Text, nil
}

func (c client) completions(ref *mcp.CompleteReference, name, typed string, others arguments) string {
	c.t.Helper()
	result, err := c.Complete(c.t.Context(), &mcp.CompleteParams{
		Ref:      ref,
		Argument: mcp.CompleteParamsArgument{Name: name, Value: typed},
		Context:  &mcp.CompleteContext{Arguments: others},
	})
	if err != nil {
		c.t.Fatal(err)
	}
	return strings.Join(result.Completion.Values, " ")
}

func all[T any](t *testing.T, items func(func(T, error) bool)) (list []T) {
	t.Helper()
	for item, err := range items {
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, item)
	}
	return list
}

func TestEveryResourceReads(t *testing.T) {
	samples := arguments{
		"project_id":  "my-group/my-project",
		"group_id":    "my-group",
		"ref":         "feature/retry-delivery",
		"path":        "webhook/deliver.go",
		"slug":        "home",
		"branch":      "feature/old-branch",
		"tag_name":    "v1.1.0",
		"label_id":    "priority::high",
		"job_id":      "1001",
		"name":        "retry_delivery",
		"pipeline_id": "115",
		"sha":         "main",
		"id":          "issue.get",
	}
	want := arguments{
		"current_user":              "demo-user",
		"groups":                    "my-org/security",
		"tools":                     "uri_templates",
		"tool":                      "issue_iid",
		"git_workflow":              "# Git workflow",
		"merge_request_hygiene":     "one purpose",
		"conventional_commits":      "BREAKING",
		"code_review":               "mr_review.submit",
		"pipeline_troubleshooting":  "job.trace",
		"project":                   "webhook service",
		"file":                      "\tfor attempt := 0",
		"wiki_page":                 "Runbook",
		"branch":                    "feature/old-branch",
		"tag":                       "v1.1.0",
		"release":                   "a health check",
		"label":                     "Do this first",
		"milestone":                 "v1.1",
		"board":                     "Development",
		"deployment":                "production",
		"environment":               "my-project.example.com",
		"job":                       "build",
		"feature_flag":              "retries",
		"deploy_key":                "Sample deploy key",
		"project_snippet":           "send.sh",
		"issue":                     "Events are lost",
		"merge_request":             "Closes #1",
		"merge_request_notes":       "Nearly there",
		"merge_request_discussions": "sleeps after",
		"latest_pipeline":           "success",
		"pipeline":                  "failed",
		"pipeline_jobs":             "unit-tests",
		"project_members":           "demo-developer",
		"labels":                    "documentation",
		"milestones":                "v1.2",
		"branches":                  "docs/configuration",
		"issues":                    "Sign outgoing",
		"releases":                  "v1.0.0",
		"tags":                      "v1.0.0",
		"commit":                    "Merge branch",
		"group":                     "main group",
		"group_label":               "Do this first",
		"group_milestone":           "Reliability",
		"group_members":             "demo-maintainer",
		"group_projects":            "my-group/my-project",
		"snippet":                   "Sample notes",
	}
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := setup{protocol: protocol}.connect(t)
		resources := all(t, c.Resources(t.Context(), nil))
		for _, listed := range all(t, c.ResourceTemplates(t.Context(), nil)) {
			template := uritemplate.MustNew(listed.URITemplate)
			values := uritemplate.Values{}
			for _, name := range template.Varnames() {
				values.Set(name, uritemplate.String("1"))
				if sample, ok := samples[name]; ok {
					values.Set(name, uritemplate.String(sample))
				} else if listed.Name == "snippet" {
					values.Set(name, uritemplate.String("2"))
				}
			}
			uri, _ := template.Expand(values)
			resources = append(resources, &mcp.Resource{URI: uri, Name: listed.Name, MIMEType: listed.MIMEType})
		}
		if len(resources) != 45 {
			t.Errorf("got %d resources, want 45", len(resources))
		}
		for _, r := range resources {
			got, err := c.tryResource(r.URI)
			if err != nil || want[r.Name] == "" || !strings.Contains(got.Text, want[r.Name]) ||
				got.MIMEType != r.MIMEType ||
				r.MIMEType == "application/json" && !gjson.Valid(got.Text) {
				t.Errorf("%s: %v, want %q in %s %.400s", r.URI, err, want[r.Name], got.MIMEType, got.Text)
			}
		}
	})
}

func TestResourceURIs(t *testing.T) {
	c := setup{}.connect(t)
	for loose, strict := range (arguments{
		"project/my-group/my-project/issue/1/": "project/42/issue/1",
		"project/42/branch/feature/old-branch": "project/42/branch/feature%2Fold-branch",
		"group/my-group/platform/members":      "group/11/members",
	}) {
		a, err := c.tryResource("gitlab://" + loose)
		b, _ := c.tryResource("gitlab://" + strict)
		if err != nil || a.Text != b.Text {
			t.Errorf("%s: %v %s, want %s", loose, err, a.Text, b.Text)
		}
	}
	got, err := c.tryResource("gitlab://project/42/file/main/docs/logo.png")
	if err != nil || got.MIMEType != "image/png" ||
		!strings.HasPrefix(string(got.Blob), "\x89PNG") {
		t.Errorf("an image: %v %+v", err, got)
	}
	for _, uri := range []string{
		"gitlab://nothing",
		"file:///README.md",
		"gitlab://guides/other",
		"gitlab://project/42/issue/99",
		"gitlab://project/%zz",
	} {
		_, err := c.tryResource(uri)
		refusal, _ := errors.AsType[*jsonrpc.Error](err)
		if refusal == nil || refusal.Code != jsonrpc.CodeInvalidParams ||
			gjson.GetBytes(refusal.Data, "uri").Str != uri {
			t.Errorf("%s: got %v, want not found", uri, err)
		}
	}
}

func TestEveryPromptRenders(t *testing.T) {
	samples := arguments{
		"project_id":        "my-group/my-project",
		"group_id":          "my-group",
		"merge_request_iid": "1",
		"from":              "v1.0.0",
		"to":                "v1.1.0",
		"username":          "@demo-developer",
		"days":              "30",
		"stale_days":        "1",
		"state":             "all",
		"target_branch":     "main",
		"branch":            "main",
		"milestone":         "v1.2",
	}
	c := setup{protocol: modern}.connect(t)
	prompts := all(t, c.Prompts(t.Context(), nil))
	if len(prompts) != 37 {
		t.Errorf("got %d prompts, want 37", len(prompts))
	}
	data := regexp.MustCompile(`gitlab\.example\.com|Demo Maintainer|priority::high`)
	for _, p := range prompts {
		least := arguments{}
		full := arguments{}
		for _, a := range p.Arguments {
			full[a.Name] = samples[a.Name]
			if a.Required {
				least[a.Name] = samples[a.Name]
			}
		}
		found := false
		for _, given := range []arguments{least, full} {
			text, err := c.prompt(p.Name, given)
			if err != nil || strings.Contains(text, partFailed) {
				t.Errorf("%s %v: %v\n%s", p.Name, given, err, text)
			}
			found = found || data.MatchString(text)
		}
		if !found {
			t.Errorf("%s holds none of the sample data", p.Name)
		}
	}
}

func TestPromptArguments(t *testing.T) {
	c := setup{}.connect(t)
	for want, given := range map[string]arguments{
		"needs the argument project_id": {},
		"whole number":                  {"project_id": "42", "days": "soon"},
		`no argument "day"`:             {"project_id": "42", "day": "3"},
		"404":                           {"project_id": "nothing/here"},
	} {
		if _, err := c.prompt("merge_velocity", given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", given, err, want)
		}
	}
	text, err := c.prompt("milestone_progress",
		arguments{"project_id": "42", "milestone": "$project_id state=all\n# Heading"})
	if err != nil || strings.Contains(text, "\n# Heading") || strings.Contains(text, partFailed) {
		t.Errorf("an argument did not stay data: %v\n%s", err, text)
	}
}

func TestPromptSharesOneBudget(t *testing.T) {
	c := setup{}.connect(t)
	for i := range 100 {
		c.call(
			"gitlab_execute_action",
			fmt.Sprintf(
				`{"action":"issue.create","params":{"project_id":42,"title":"%[1]d %[2]s","labels":"%[1]d %[2]s"}}`,
				i,
				strings.Repeat("long ", 45),
			),
		)
		c.call(
			"gitlab_execute_action",
			fmt.Sprintf(`{"action":"project.milestone_create","params":{"project_id":42,"title":"%d %s"}}`, i,
				strings.Repeat("long ", 45)),
		)
	}
	text, err := c.prompt("audit_project_full", arguments{"project_id": "42"})
	if err != nil || len(text) > engine.DefaultBudget || len(text) < engine.DefaultBudget/2 ||
		strings.Contains(text, "sample-password") {
		t.Fatalf("%v: %d bytes", err, len(text))
	}
	contains(t, text, "Sample deploy key", "DEPLOY_PASSWORD", "resume", "99 long")
}

func TestCompletions(t *testing.T) {
	c := setup{}.connect(t)
	template := &mcp.CompleteReference{Type: "ref/resource", URI: "gitlab://project/{project_id}"}
	inProject := arguments{"project_id": "42"}
	for _, tt := range []struct {
		name, typed string
		others      arguments
		want        string
	}{
		{"project_id", "my-group/my", nil, "my-group/my-project"},
		{"group_id", "tools", nil, "my-group/platform/tools"},
		{"username", "@demo-r", nil, "demo-reviewer"},
		{"branch", "feature/", inProject, "feature/old-branch feature/retry-delivery"},
		{"branch", "", nil, ""},
		{"tag_name", "v1.1", inProject, "v1.1.0"},
		{"from", "v1.0", inProject, "v1.0.0"},
		{"label_id", "DOC", inProject, "documentation"},
		{"label_id", "", arguments{"group_id": "my-group"}, "priority::high"},
		{"milestone", "v1.2", inProject, "v1.2"},
		{"milestone_iid", "", inProject, "2 1"},
		{"issue_iid", "#2", inProject, "2"},
		{"merge_request_iid", "", inProject, "1 4 3 2"},
		{"pipeline_id", "115", inProject, "115"},
		{"job_id", "1001", inProject, "1001"},
		{"unknown", "", inProject, ""},
	} {
		got := c.completions(template, tt.name, tt.typed, tt.others)
		if got != tt.want {
			t.Errorf("%s %q: got %q, want %q", tt.name, tt.typed, got, tt.want)
		}
	}
	got := c.completions(&mcp.CompleteReference{Type: "ref/prompt", Name: "branch_mr_summary"}, "state", "m", nil)
	if got != "merged" {
		t.Errorf("state: got %q", got)
	}
}

func TestPolicyHoldsForTheLibrary(t *testing.T) {
	template := &mcp.CompleteReference{Type: "ref/resource", URI: "gitlab://project/{project_id}"}
	for name, rules := range map[string]policy.Rules{
		"allow-list": {Namespaces: []string{"my-group/platform"}},
		"exclusion":  {Exclude: []string{"issue.*"}},
	} {
		c := setup{rules: rules}.connect(t)
		issue, err := c.tryResource("gitlab://project/42/issue/1")
		if err == nil {
			t.Errorf("%s: read %s", name, issue.Text)
		}
		if err := c.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "gitlab://project/42/issue/1"}); err == nil {
			t.Errorf("%s: subscribed", name)
		}
		got := c.completions(template, "issue_iid", "", arguments{"project_id": "42"})
		if got != "" {
			t.Errorf("%s: completed %s", name, got)
		}
		got = c.completions(template, "project_id", "", nil)
		if strings.Contains(got, "my-project") == (name == "allow-list") ||
			!strings.Contains(got, "deploy-scripts") {
			t.Errorf("%s: completed %s", name, got)
		}
		text, _ := c.prompt("my_issues", nil)
		if strings.Contains(text, "event format") ||
			strings.Contains(text, "Roll back") != (name == "allow-list") {
			t.Errorf("%s: rendered %s", name, text)
		}
	}

	c := setup{rules: policy.Rules{Exclude: []string{"issue.*"}}}.connect(t)
	text, _ := c.prompt("project_health_check", arguments{"project_id": "42"})
	contains(t, text, `as quiet_for_90_days"}`+"\n\n"+partFailed, "Retry failed webhook deliveries")
	templates := all(t, c.ResourceTemplates(t.Context(), nil))
	prompts := all(t, c.Prompts(t.Context(), nil))
	if slices.ContainsFunc(templates, func(r *mcp.ResourceTemplate) bool { return r.Name == "issue" }) ||
		slices.ContainsFunc(prompts, func(p *mcp.Prompt) bool { return p.Name == "my_issues" }) {
		t.Error("what needs an excluded action is still listed")
	}
}

func TestMinimalHasNoLibrary(t *testing.T) {
	c := setup{Options: mcpserver.Options{Minimal: true}}.connect(t)
	manifest, _ := c.tryResource("gitlab://tools")
	_, err := c.tryResource("gitlab://groups")
	listed := len(all(t, c.Resources(t.Context(), nil))) + len(all(t, c.ResourceTemplates(t.Context(), nil))) +
		len(all(t, c.Prompts(t.Context(), nil)))
	offered := c.InitializeResult().Capabilities
	if err == nil || listed != 2 || offered.Prompts != nil ||
		offered.Resources.Subscribe ||
		gjson.Get(manifest.Text, "subscriptions").Exists() {
		t.Errorf("read: %v; listed: %d; capabilities: %s", err, listed, jsonobj.Encode(offered))
	}
}

func TestAllListsFitTheirTokens(t *testing.T) {
	c := setup{}.connect(t)
	ctx := t.Context()
	tokens, err := codec.NewCl100kBase().Count(c.InitializeResult().Instructions +
		jsonobj.Encode(
			[]any{
				all(t, c.Tools(ctx, nil)),
				all(t, c.Resources(ctx, nil)),
				all(t, c.ResourceTemplates(ctx, nil)),
				all(t, c.Prompts(ctx, nil)),
			},
		))
	t.Logf("%d tokens", tokens)
	if err != nil || tokens > 5000 {
		t.Errorf("%v; want at most 5000", err)
	}
}

func BenchmarkLibrary(b *testing.B) {
	c := setup{}.connect(b)
	b.Run("resource", func(b *testing.B) {
		for b.Loop() {
			if _, err := c.tryResource("gitlab://project/42/issue/1"); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("prompt", func(b *testing.B) {
		for b.Loop() {
			if _, err := c.prompt("review_mr", arguments{"project_id": "42", "merge_request_iid": "1"}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
