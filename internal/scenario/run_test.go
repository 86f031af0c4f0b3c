package scenario

import (
	"crypto/rand"
	"maps"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcptest"
)

type params = mcptest.Params

// target is a GitLab to run the scenario on.
type target struct {
	mcptest.Instance
	parentGroup string // holds the scratch group; "" for the top level
	colleague   string // the username of a second account; "" skips the members step
	isSample    bool   // a real one may have no runner
}

func TestVersions(t *testing.T) {
	for _, release := range demo.Versions {
		t.Run(release, func(t *testing.T) { run(t, sampleTarget(t, hurried(demo.Playing(release)))) })
	}
}

// TestLive runs the scenario on a real instance. Only variables of its own name one, never GITLAB_URL.
func TestLive(t *testing.T) {
	live := target{
		Instance:    mcptest.Instance{URL: os.Getenv("SCENARIO_URL"), Token: os.Getenv("SCENARIO_TOKEN")},
		parentGroup: os.Getenv("SCENARIO_PARENT_GROUP"),
		colleague:   os.Getenv("SCENARIO_COLLEAGUE"),
	}
	if strings.TrimSpace(live.URL) == "" {
		t.Skip("SCENARIO_URL names no instance")
	}
	if live.Token == "" {
		t.Fatal("SCENARIO_URL is set, but SCENARIO_TOKEN is not")
	}
	run(t, live)
}

func TestLiveLeavesNothingBehind(t *testing.T) {
	instance := mcptest.Loopback(t, hurried(demo.New()))
	everything := func() string {
		client := instance.Connect(t)
		groups := client.Call("group.list", params{"per_page": 100}).Get("groups.#.full_path")
		return groups + client.Call("project.list", params{"per_page": 100}).Get("projects.#.path_with_namespace")
	}
	before := everything()
	t.Setenv("SCENARIO_URL", instance.URL)
	t.Setenv("SCENARIO_TOKEN", instance.Token)
	t.Setenv("SCENARIO_PARENT_GROUP", "my-org")
	t.Setenv("SCENARIO_COLLEAGUE", "")
	t.Run("live", TestLive)
	after := everything()
	if after != before || !strings.Contains(after, "my-org") {
		t.Errorf("before: %s\nafter: %s", before, after)
	}
}

func sampleTarget(t *testing.T, gitlab http.Handler) target {
	return target{Instance: mcptest.Loopback(t, gitlab), colleague: "demo-reviewer", isSample: true}
}

// hurried moves the sample's clock with each request, so that nothing is waited for in real time.
func hurried(sample *demo.GitLab) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sample.ServeHTTP(w, r)
		sample.Advance(10 * time.Second)
	})
}

// scenario is one run. Each step leaves the ids of what it made for the later ones.
type scenario struct {
	*mcptest.Client
	target
	t   *testing.T
	ids params
}

func run(t *testing.T, gitlab target) {
	s := scenario{Client: gitlab.Connect(t), target: gitlab, t: t, ids: params{}}
	s.makeScratchGroup()
	steps := []struct {
		name string
		take func(s scenario)
	}{
		{"project", scenario.project},
		{"issue", scenario.issue},
		{"branch", scenario.branch},
		{"edit", scenario.edit},
		{"merge request", scenario.mergeRequest},
		{"drafts", scenario.drafts},
		{"suggestion", scenario.suggestion},
		{"threads", scenario.threads},
		{"pipeline", scenario.pipeline},
		{"merge", scenario.merge},
		{"release", scenario.release},
		{"wiki", scenario.wiki},
		{"members", scenario.members},
		{"all reads", scenario.allReads},
	}
	for _, step := range steps {
		finished := false
		passed := t.Run(step.name, func(t *testing.T) {
			step.take(scenario{Client: s.In(t), target: gitlab, t: t, ids: s.ids})
			finished = true
		})
		if !passed && !finished { // later steps would lack what it makes
			return
		}
	}
}

func (s scenario) makeScratchGroup() {
	name := "gitlab-mcp-test-" + strings.ToLower(rand.Text()[:8])
	create := params{"name": name, "path": name, "visibility": "private"}
	if s.parentGroup != "" {
		create["parent_id"] = s.parentGroup
	}
	group := s.Call("group.create", create)
	id := group.Get("id")
	s.ids["group_id"] = id
	s.t.Logf("scratch group: %s", group.Get("full_path"))
	s.t.Cleanup(func() { s.Call("group.delete", params{"group_id": id, "confirm": true}) })
}

// on runs an action on the scratch project, with the named ids and more parameters.
func (s scenario) on(action, ids string, more params) mcptest.Result {
	s.t.Helper()
	all := params{"project_id": s.ids["project_id"]}
	for name := range strings.FieldsSeq(ids) {
		all[name] = s.ids[name]
	}
	maps.Copy(all, more)
	return s.Call(action, all)
}

func (s scenario) want(result mcptest.Result, path, want string) {
	s.t.Helper()
	got := result.Get(path)
	if got != want {
		s.t.Errorf("%s is %q, want %q, in\n%s", path, got, want, result.JSON.Raw)
	}
}

func (s scenario) shows(result mcptest.Result, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if !strings.Contains(result.Text, text) {
			s.t.Errorf("%q is not in\n%s", text, result.Text)
		}
	}
}

// eventually reads until a value is as wanted, for what GitLab does in the background.
func (s scenario) eventually(path, want string, read func() mcptest.Result) mcptest.Result {
	s.t.Helper()
	attempts := 60
	if s.isSample {
		attempts = 3 // its clock is hurried
	}
	var result mcptest.Result
	for range attempts {
		result = read()
		if result.Get(path) == want {
			return result
		}
		if !s.isSample {
			time.Sleep(time.Second)
		}
	}
	s.t.Fatalf("%s did not become %q in\n%s", path, want, result.JSON.Raw)
	return result
}
