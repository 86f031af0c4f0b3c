package library_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/library"
)

type arguments = map[string]string

func render(t *testing.T, s *gitlabtest.Session, name string, given arguments) string {
	t.Helper()
	text, err := library.PromptNamed(name).Render(t.Context(), s.Session, given)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return text
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.2500s", part, text)
		}
	}
}

// pages serves items as GitLab pages them.
func pages(items []string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		page = max(page, 1)
		size, err := strconv.Atoi(r.URL.Query().Get("per_page"))
		if err != nil {
			size = 20
		}
		start := min((page-1)*size, len(items))
		end := min(start+size, len(items))
		next := ""
		if end < len(items) {
			next = strconv.Itoa(page + 1)
		}
		body := "[" + strings.Join(items[start:end], ",") + "]"
		gitlabtest.Answer(http.StatusOK, body, "X-Page", strconv.Itoa(page), "X-Next-Page", next,
			"X-Total", strconv.Itoa(len(items)), "X-Total-Pages", strconv.Itoa((len(items)+size-1)/size))(w, r)
	}
}

// GitLab lists the newest first, so the slowest merges are the last ones.
func TestVelocityCoversEveryMerge(t *testing.T) {
	merged := time.Now().UTC().Add(-time.Hour)
	var merges []string
	for hours := 1; hours <= 152; hours++ {
		created := merged.Add(-time.Duration(hours) * time.Hour)
		merges = append(merges, fmt.Sprintf(
			`{"id":%[1]d,"iid":%[1]d,"title":"Took %[1]d hours","state":"merged","author":{"username":"ana"},
			"created_at":%[2]q,"merged_at":%[3]q,"web_url":"https://gitlab.example.com/a/b/-/merge_requests/%[1]d"}`,
			hours, created.Format(time.RFC3339), merged.Format(time.RFC3339)))
	}
	g := gitlabtest.New(t)
	g.Handle("GET /projects/7/merge_requests", pages(merges))
	text := render(t, g.Session(engine.Options{}), "merge_velocity", arguments{"project_id": "7"})
	contains(t, text, "|152|76.5|", "Took 152 hours", "Took 143 hours")
	if strings.Contains(text, "Took 142 hours") {
		t.Errorf("the model gets rows to count:\n%s", text)
	}

	const parts = 3
	asked := 0
	for _, request := range g.Requests() {
		if strings.Contains(request.String(), "/merge_requests?page=2&") {
			asked++
		}
	}
	if asked != parts {
		t.Errorf("a page was read %d times for %d parts", asked, parts)
	}
}

func TestCadenceGivesTheIntervals(t *testing.T) {
	var releases []string
	for i, daysAgo := range []int{-5, 3, 13, 43, 103, 400} {
		at := time.Now().UTC().AddDate(0, 0, -daysAgo).Format(time.RFC3339)
		releases = append(releases, fmt.Sprintf(`{"tag_name":"v%d","released_at":%q}`, 6-i, at))
	}
	g := gitlabtest.New(t)
	g.Handle("GET /projects/7/releases", pages(releases))
	s := g.Session(engine.Options{})
	text := render(t, s, "release_cadence", arguments{"project_id": "7"})
	contains(t, text, `"releases_in_period":3`, `"median_days_between":30`, `"days_since_last":3`,
		`"days_after_previous":60`)
	text = render(t, s, "release_cadence", arguments{"project_id": "7", "days": "1"})
	contains(t, text, `"releases_in_period":0`, `"median_days_between":null`, `"days_since_last":3`)
}

func TestEveryPromptRendersOnTheLargeGroup(t *testing.T) {
	samples := arguments{
		"project_id":        "acme/shop",
		"group_id":          "acme",
		"merge_request_iid": "420",
		"from":              "v2.0.0",
		"username":          "acme-01",
	}
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		for _, p := range library.Prompts() {
			given := arguments{}
			for _, a := range p.Arguments() {
				given[a.Name] = samples[a.Name]
			}
			text := render(t, s.Session, p.Name, given)
			if len(text) > engine.DefaultBudget {
				t.Errorf("%s has %d bytes", p.Name, len(text))
			}
			for line := range strings.Lines(text) {
				if strings.Contains(line, "This part failed") || strings.Contains(line, "Incomplete") {
					t.Errorf("%s: %s", p.Name, line)
				}
			}
		}
	})
}

func TestReportsCountTheWholeList(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	text := render(t, s.Session, "milestone_progress", arguments{"project_id": "acme/shop"})
	contains(t, text, "|Sprint 24|", "|60|40|20|")

	open := s.Call("issue.statistics_get_project", `{"project_id":"acme/shop"}`).JSON.Get("@dig:opened|0").Int()
	if open <= 100 {
		t.Fatalf("%d open issues fit one page", open)
	}
	text = render(t, s.Session, "project_health_check", arguments{"project_id": "acme/shop"})
	contains(t, text, fmt.Sprintf("\n|%d|", open))
}
