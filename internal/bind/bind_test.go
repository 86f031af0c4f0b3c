package bind_test

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

const shop = "https://h/gitlab/acme/shop/-/"

var now = time.Date(2026, time.March, 31, 14, 30, 0, 0, time.UTC)

func bound(action, params string) (bind.Bound, error) {
	loose, err := bind.Parse(params)
	if err != nil {
		return bind.Bound{}, err
	}
	return bind.Bind(catalog.Get(action), loose, bind.Options{Instance: instance, Now: now})
}

// A sendCase is a call with texts that its request and notices must hold, or lack if they start with !.
type sendCase struct{ action, params, want string }

func checkSent(t *testing.T, cases []sendCase) {
	t.Helper()
	for _, c := range cases {
		b, err := bound(c.action, c.params)
		if err != nil {
			t.Errorf("%s %s: %v", c.action, c.params, err)
			continue
		}
		request, err := bind.Request(b.Action, b.Args)
		if err != nil {
			t.Fatal(err)
		}
		query, _ := url.QueryUnescape(request.Query.Encode())
		got := fmt.Sprintf("%s?%s& %s %s %s", request.Path, query, request.JSON, b.Args.JSON(), b.Notices)
		for want := range strings.FieldsSeq(c.want) {
			text, lacks := strings.CutPrefix(want, "!")
			if strings.Contains(got, text) == lacks {
				t.Errorf("%s %s\n  got %s\n want %s", c.action, c.params, got, want)
			}
		}
	}
}

func TestRangesCoverWholeDays(t *testing.T) {
	checkSent(t, []sendCase{
		{
			"repository.commit_list", `{"project_id":1,"since":"2023-03-02","until":"2023-03-02"}`,
			"since=2023-03-02& until=2023-03-02T23:59:59.999999Z",
		},
		{"issue.list", `{"project_id":1,"created_before":"2023-03-02T10:00Z"}`, "before=2023-03-02T10:00:00Z"},
		{
			"issue.list", `{"project_id":1,"created_after":"last month","created_before":"last month"}`,
			"created_after=2026-02-01& created_before=2026-02-28T23:59:59",
		},
		{"issue.list", `{"project_id":1,"updated_after":"7d"}`, "updated_after=2026-03-24T14:30:00Z"},
		{"issue.update", `{"project_id":1,"iid":1,"due_date":"+2w"}`, `"due_date":"2026-04-14"`},
	})
}

func TestEveryUpperBoundCoversItsDay(t *testing.T) {
	checked := 0
	for _, a := range catalog.All() {
		for _, p := range a.Params() {
			isDate := p.Type == catalog.Date || p.Type == catalog.Time
			if a.Effect != catalog.Read || !isDate || !strings.Contains(p.Name, "before") {
				continue
			}
			checked++
			if !p.Edge.IsUpper() {
				t.Errorf("%s: %s is no upper bound", a.ID, p.Name)
			}
			if p.Name == "before" && p.Type == catalog.Date && a.Routes[0].Placeholders() == nil {
				checkSent(t,
					[]sendCase{{a.ID, `{"after":"today","before":"today"}`, "after=2026-03-30&before=2026-04-01"}})
			}
		}
	}
	if checked < 50 {
		t.Errorf("only %d bounds were checked", checked)
	}
}

func TestPersonFiltersOnGlobalLists(t *testing.T) {
	checkSent(t, []sendCase{
		{"merge_request.list_global", `{"reviewer_username":"@ana"}`, "reviewer_username=ana& scope=all"},
		{"issue.list_all", `{"assignee_id":5}`, "scope=all"},
		{"issue.statistics_get", `{"author":"ana"}`, "scope=all"},
		{"issue.list_all", `{"author":"ana","scope":"assigned_to_me"}`, "scope=assigned_to_me"},
		{"issue.list_all", `{"assignee":"none"}`, "assignee_id=None !scope= !assignee_username created."},
		{"issue.list", `{"project_id":1,"not":{"author_username":"@ana"}}`, "not[author_username]=ana !scope"},
	})
}

func TestWhatAURLSays(t *testing.T) {
	panel := base64.StdEncoding.EncodeToString([]byte(`{"iid":"7","full_path":"acme/web","id":99}`))
	at := func(page string) string { return `{"url":"` + shop + page + `"}` }
	checkSent(t, []sendCase{
		{
			"issue.list", at("issues/?state=opened&label_name[]=bug&label_name[]=to+do&first_page_size=20"),
			"acme%2Fshop/issues?labels=bug,to state=opened !cannot",
		},
		{
			"merge_request.list",
			at("merge_requests?scope=all&sort=updated_desc&not[label_name][]=x&milestone_title=1"),
			"order_by=updated_at sort=desc not[labels]=x milestone=1& !scope !cannot",
		},
		{"issue.list", at("issues?or[label_name][]=a&state=nonsense"), `cannot "or[label_name]" "state"`},
		{"issue.list", `{"state":"closed","url":"` + shop + `issues?state=opened"}`, "state=closed"},
		{"pipeline.list", at("pipelines?page=1&scope=all&ref=main&status=failed"), "ref=main status=failed"},
		{
			"merge_request.list_global", `{"url":"https://h/gitlab/dashboard/merge_requests?reviewer_username=ana"}`,
			"reviewer_username=ana scope=all",
		},
		{"repository.file_get", at("blob/main/a.go#L8123"), `"start_line":8103 "end_line":8143 8123,`},
		{"repository.file_get", at("blob/main/a.go?ref_type=heads#L3-9"), `"start_line":3 "end_line":9`},
		{"issue.get", `{"url":"https://h/gitlab/groups/acme/-/issues?show=` + panel + `"}`, "acme%2Fweb/issues/7"},
		{"issue.list", at("issues?state=closed&show=" + panel), "acme%2Fshop/issues?state=closed"},
	})
}

func TestSelectors(t *testing.T) {
	for _, c := range []sendCase{
		{"merge_request.get", `{"project_id":1,"branch":"fix"}`, `{"project_id":1,"source_branch":"fix"}`},
		{
			"job.retry",
			`{"project_id":1,"pipeline_id":5,"job":"lint"}`,
			`{"job_name":"lint","pipeline_id":5,"project_id":1}`,
		},
		{"job.retry", `{"project_id":1,"pipeline_id":5,"job":"6"}`, `{"job_id":6,"project_id":1}`},
		{
			"job.get", `{"url":"` + shop + `pipelines/5","name":"lint"}`,
			`{"job_name":"lint","pipeline_id":5,"project_id":"acme/shop"}`,
		},
	} {
		b, err := bound(c.action, c.params)
		got := string(b.Args.JSON())
		if err != nil || got != c.want {
			t.Errorf("%s %s: got %s, %v", c.action, c.params, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	list := func(item string, n int) string { return strings.TrimSuffix(strings.Repeat(item+",", n), ",") }
	for _, c := range []sendCase{
		{"issue.update", `{"project_id":1,"iid":1,"due_date":"next week"}`, "runs from 2026-04-06 to 2026-04-12"},
		{"issue.get", `{"url":"` + shop + `issues?show=e30"}`, "names no item"},
		{"job.get", `{"project_id":1,"job_name":"lint"}`, "job_name needs pipeline_id"},
		{"merge_request.get", `{"project_id":1,"iid":1,"source_branch":"x"}`, "give only one"},
		{"issue.list", `{"project_id":1,"fields":[` + list(`"a"`, 100_000) + `]}`, "limit of 200 items"},
		{"issue.list", `{"project_id":1,"labels":"` + list("a", 1_000_000) + `"}`, "limit of 1000 items"},
		{"issue.list", `{"project_id":1,"search":"` + list("a", 5000) + `"}`, "the limit is 8192"},
		{"issue.get", `{"iid":1,"project_id":"` + list("a", 5000) + `"}`, "the limit is 4096"},
		{"job.trace", `{"project_id":1,"job_id":1,"search":"` + strings.Repeat("a|", 1000) + `"}`, "100 alternatives"},
	} {
		_, err := bound(c.action, c.params)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.80s: got %.300v, want %s", c.action, c.params, err, c.want)
		}
	}
}

// Only a file's content is bounded by the size of the call alone.
func TestEveryArgumentHasABound(t *testing.T) {
	long := `"` + strings.Repeat("a", 4<<20+1) + `"`
	seen := map[string]bool{}
	for _, a := range catalog.All() {
		for _, p := range a.Params() {
			element := p.Element()
			kind := fmt.Sprint(a.Effect, p.Type, element.Type, p.InPath, p.Local, p.Names, p.Enum == nil)
			isContent := element.Type == catalog.Text || strings.HasPrefix(p.Name, "content")
			if seen[kind] || isContent || element.Type == catalog.JSON || element.Type == catalog.Object {
				continue
			}
			seen[kind] = true
			_, err := bind.Bind(a, map[string]string{p.Name: long}, bind.Options{Instance: instance})
			if err == nil || !strings.Contains(err.Error(), "the limit is") {
				t.Errorf("%s takes any %s: %.200v", a.ID, p.Name, err)
			}
		}
	}
}

func TestShown(t *testing.T) {
	for _, c := range []sendCase{
		{"project.list", `{"order_by":"star_count"}`, "star_count"},
		{"project.list", `{"statistics":true}`, "statistics"},
		{"repository.commit_list", `{"project_id":1,"trailers":true,"with_stats":true}`, "stats"},
		{"merge_request.list", `{"project_id":1,"state":"merged"}`, "merged_at"},
		{"issue.list", `{"project_id":1,"created_after":"-7d"}`, "created_at"},
	} {
		b, err := bound(c.action, c.params)
		got := bind.Shown(catalog.Get(c.action), b.Args)
		if err != nil || !slices.Contains(got, c.want) {
			t.Errorf("%s %s: got %v, %v", c.action, c.params, got, err)
		}
	}
}

func BenchmarkLargestArguments(b *testing.B) {
	var names []string
	for i := range 999 {
		names = append(names, fmt.Sprintf(`"not[field_%d]":"%s"`, i, strings.Repeat("a", 10_000)))
	}
	action := `{"action":"create","file_path":"a","content":"` + strings.Repeat("a", 2000) + `"}`
	actions := `{"actions":[` + strings.Repeat(action+",", 4999) + `{}]}`
	for name, c := range map[string]sendCase{
		"names":   {action: "issue.list", params: "{" + strings.Join(names, ",") + "}"},
		"commas":  {action: "issue.list", params: `{"labels":"` + strings.Repeat("a,", 5<<20) + `"}`},
		"objects": {action: "repository.commit_create", params: actions},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := bound(c.action, c.params); err == nil {
					b.Fatal("it lacks project_id, and yet it bound")
				}
			}
		})
	}
}
