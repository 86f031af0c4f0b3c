package demo_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
)

const shop = "/v4/projects/acme%2Fshop"

// all reads every page of a list.
func (c *client) all(path string) []gjson.Result {
	c.Helper()
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	var items []gjson.Result
	for page := "1"; page != ""; page = c.header.Get("X-Next-Page") {
		answer := c.do(http.StatusOK, "GET "+path+separator+"per_page=100&page="+page)
		items = append(items, gjson.Parse(answer).Array()...)
	}
	return items
}

func TestLargeGroup(t *testing.T) {
	c := newClient(t)
	instanceLists := []string{
		"/v4/projects",
		"/v4/groups",
		"/v4/users",
		"/v4/events",
	}
	before := map[string]string{}
	for _, list := range instanceLists {
		before[list] = c.get(list, "#.id")
	}

	for list, want := range map[string]int{
		"/v4/groups/acme/projects?include_subgroups=true":          80,
		"/v4/groups/acme%2Fservices/projects":                      50,
		"/v4/groups/acme%2Fplatform/projects":                      14,
		"/v4/users/acme-07/projects":                               12,
		"/v4/projects?search=shop":                                 1,
		shop + "/repository/commits":                               5000,
		shop + "/issues":                                           600,
		shop + "/issues?state=closed":                              400,
		shop + "/merge_requests":                                   420,
		shop + "/merge_requests?state=opened":                      46,
		shop + "/jobs":                                             7587,
		shop + "/search?scope=blobs&search=legacyLog+extension:go": 480,
	} {
		got := len(c.all(list))
		if got != want {
			t.Errorf("%s has %d items, want %d", list, got, want)
		}
	}
	rules := c.do(http.StatusOK, "GET "+shop+"/repository/files/internal%2Fpricing%2Frules.go/raw?ref=main")
	lines := strings.Count(rules, "\n")
	if lines != 12_000 {
		t.Errorf("the long file has %d lines", lines)
	}

	for _, list := range instanceLists {
		c.want(list, "#.id", before[list])
	}
	newClient(t).want(shop+"/repository/commits/main", "id", c.get(shop+"/repository/commits/main", "id"))
}

func TestUncountedLists(t *testing.T) {
	c := newClient(t)
	for _, list := range []string{project + "/repository/commits", project + "/jobs"} {
		c.want(list+"?per_page=2", "#", "2")
		if c.header.Get("X-Total") != "" || c.header.Get("X-Next-Page") != "2" {
			t.Errorf("%s: %v", list, c.header)
		}
	}
	commits := len(c.all(project + "/repository/commits"))
	c.want(project+"/repository/commits?per_page="+strconv.Itoa(commits), "#", strconv.Itoa(commits))
	if c.header.Get("X-Next-Page") != "2" {
		t.Errorf("a full last page of commits promises no next one: %v", c.header)
	}
}

func TestRequestsWaitSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := newClient(t)
		shared.gitlab.SetLatency(time.Second)
		start := time.Now()
		var requests sync.WaitGroup
		for range 8 {
			c := *shared
			requests.Go(func() { c.do(http.StatusOK, "GET "+project) })
		}
		requests.Wait()
		waited := time.Since(start)
		if waited != time.Second {
			t.Errorf("eight requests took %s on the test's clock", waited)
		}
	})
}

func BenchmarkGenerateLargeGroup(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		newClient(b).do(http.StatusOK, "GET "+shop)
	}
}

func BenchmarkLargePage(b *testing.B) {
	c := newClient(b)
	c.do(http.StatusOK, "GET "+shop)
	lists := []string{"repository/commits?page=20", "issues?page=3", "merge_requests?page=3", "jobs?page=30",
		"merge_requests?state=opened", "pipelines?page=3", "repository/branches?page=1"}
	for _, list := range lists {
		b.Run(strings.ReplaceAll(list, "/", "_"), func(b *testing.B) {
			for b.Loop() {
				c.do(http.StatusOK, fmt.Sprintf("GET %s/%s&per_page=100", shop, list))
			}
		})
	}
}
