package describe_test

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func everything(*catalog.Action) bool { return true }

func exampleOf(query string, allowed func(*catalog.Action) bool) *describe.Example {
	hits, _ := describe.Search(query, 0, catalog.Ultimate, allowed)
	for _, hit := range hits {
		if hit.Example != nil {
			return hit.Example
		}
	}
	return nil
}

// filledIn gives an example the sample's names, as a model would give it the user's.
func filledIn(example *describe.Example) string {
	names := strings.NewReplacer(
		"my-group/my-project", "acme/shop",
		"my-group", "acme/platform",
		`"USERNAME","ANOTHER"`, `"acme-21","acme-22"`,
		"USERNAME", "acme-01",
		"QUERY", "func",
	)
	return names.Replace(jsonobj.Encode(example.Params))
}

func TestExamplesShowWhatWasAskedAndRun(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest).Server.Session(engine.Options{}) // so a write from a list is only planned
	for query, want := range map[string]string{
		"how many":     `"stats":"count"`,
		"most":         `"top":5`,
		"per author":   `"group_by":"author"`,
		"group by":     `"group_by":`,
		"median":       `median(`,
		"all projects": `"from":"group.projects"`,
		"every":        `"each":{"from":`,
		"bulk":         `"each":{"from":`,

		"how many commits does the project have":                 `"stats":"count"`,
		"which project that I contributed to has the most stars": `"sort_by":"star_count desc"`,
		"closed issues for each label":                           `"group_by":"labels"`,
		"commits per person over all projects":                   `"group_by":"author"`,
		"the file changed most in the last 100 commits":          `"from":"repository.commit_list"`,
		"fork a person's 12 projects":                            `"from":"project.list_user_projects"`,
		"which files hold this text":                             `"group_by":"path"`,
		"which open merge requests have a failed pipeline":       `"where":"pipeline_status = failed"`,
		"median time to merge":                                   `median(merged_at - created_at)`,
		"total weight of issues per assignee":                    `"group_by":"assignees"`,
		"merged PRs per week":                                    `"group_by":"merged_at:week"`,
		"who opened the most issues":                             `"group_by":"author"`,
		"oldest open pull request":                               `"sort_by":"created_at"`,
		"protected branches of 80 projects":                      `"from":"group.projects"`,
		"project tokens that expire soon in all projects":        `expires_at`,
		"add five people to a project":                           `"user_id":[`,
		"fork all the projects of a user":                        `"from":"project.list_user_projects"`,
		"close all stale merge requests":                         `"state_event":"close"`,
		"delete the branches older than a year":                  `"from":"branch.list"`,
		"comment on every issue":                                 `"from":"issue.list"`,
		"replace text in a file in every project":                `"create_merge_request":true`,
	} {
		example := exampleOf(query, everything)
		if example == nil {
			t.Errorf("%q has no example", query)
			continue
		}
		params := filledIn(example)
		if !strings.Contains(params, want) {
			t.Errorf("%q: %s %s lacks %s", query, example.Action, params, want)
		}
		if _, err := s.Try(example.Action, params); err != nil {
			t.Errorf("%q: %s %s: %v", query, example.Action, params, err)
		}
	}
}

// What the sample lacks, such as a route or an object that a placeholder names, passes here.
// A wrong parameter, field or source does not.
func TestTheExamplesForAllTasksAreTaken(t *testing.T) {
	rules := policy.Rules{Tier: new(catalog.Ultimate)}
	s := gitlabtest.Sample(t, demo.Newest).Server.Session(engine.Options{Rules: rules})
	lacking := regexp.MustCompile(`404|The demo lacks|ANOTHER`)
	tasks, err := os.ReadFile("../find/testdata/tasks.tsv")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	ran := 0
	for line := range strings.Lines(string(tasks)) {
		query, _, _ := strings.Cut(line, "\t")
		example := exampleOf(query, everything)
		if example == nil || seen[jsonobj.Encode(example)] {
			continue
		}
		seen[jsonobj.Encode(example)] = true
		params := strings.ReplaceAll(jsonobj.Encode(example.Params), "USERNAME", "demo-developer")
		_, err := s.Try(example.Action, params)
		if err == nil {
			ran++
		} else if !lacking.MatchString(err.Error()) {
			t.Errorf("%q: %s: %v", query, jsonobj.Encode(example), err)
		}
	}
	if ran < len(seen)*3/4 {
		t.Errorf("only %d of %d examples ran", ran, len(seen))
	}
}

func TestOnlyTheFirstHitsListOptionalParameters(t *testing.T) {
	hits, _ := describe.Search("list merge requests", 0, catalog.Free, everything)
	if len(hits) != 5 || hits[0].Optional == nil || hits[1].Optional == nil {
		t.Fatalf("got %+v", hits)
	}
	for _, hit := range hits[2:] {
		line := hit.Markdown()
		if strings.Count(line, "\n") != 1 || !strings.Contains(line, strings.Join(hit.Required, ", ")) {
			t.Errorf("want one line with the required parameters, got %q", line)
		}
	}
}

func TestWordsInAnyOrderGiveAtMostOneExample(t *testing.T) {
	words := strings.Fields(`all across of in the a my every each for per by most which no without last week group
		project repos issues mrs 12 Ana close open and asking how many median , ? !7 a/b`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		query := make([]string, 1+random.IntN(7))
		for i := range query {
			query[i] = words[random.IntN(len(words))]
		}
		hits, _ := describe.Search(strings.Join(query, " "), 0, catalog.Ultimate, everything)
		shown := slices.DeleteFunc(slices.Clone(hits), func(hit describe.Hit) bool { return hit.Example == nil })
		if len(shown) > 1 || len(shown) == 1 && shown[0].Example.Action != shown[0].ID {
			t.Fatalf("%q: %+v", query, hits)
		}
	}
}

func FuzzSearch(f *testing.F) {
	for _, seed := range []string{"most issues per", "in all of our projects", "group by", "for each", "across repos"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		hits, _ := describe.Search(query, 0, catalog.Ultimate, everything)
		for _, hit := range hits {
			if strings.Contains(jsonobj.Encode(hit.Example), "'") {
				t.Errorf("%q: the command line could not quote the example of %s", query, hit.ID)
			}
		}
	})
}

func TestNoExampleWhereNoneHelps(t *testing.T) {
	for _, query := range []string{"create an issue", "list merge requests", "retry job 12", "get project"} {
		example := exampleOf(query, everything)
		if example != nil {
			t.Errorf("%q: %+v", query, example)
		}
	}
	withoutProjects := func(a *catalog.Action) bool { return a.ID != "group.projects" }
	example := jsonobj.Encode(exampleOf("protected branches of all projects", withoutProjects))
	if strings.Contains(example, "group.projects") {
		t.Errorf("an example names a withheld action: %s", example)
	}
}
