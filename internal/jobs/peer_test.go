package jobs_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jobs"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcptest"
)

const (
	pageSize = 100
	// GitLab's limits on one GraphQL request (doc/api/graphql). A mutation is taken to have a complexity of 3, of 250.
	queryLength     = 10_000
	mutationsAtOnce = 80
)

// beyondPeer says why the peer cannot do a job, by the job's name.
var beyondPeer = map[string]string{
	"expiring tokens": "no tool lists a project's access tokens, and GraphQL has no such field",
	"add five people": "no tool adds a member, and GraphQL only updates those that exist",
}

// BenchmarkPeer does the jobs with @zereight/mcp-gitlab, if ZEREIGHT names that package's folder: with its calls
// in turn, and with independent calls eight at a time. Costs and times are counted as in BenchmarkJobs.
func BenchmarkPeer(b *testing.B) {
	if os.Getenv("ZEREIGHT") == "" {
		b.Skip("needs ZEREIGHT")
	}
	mustBeOffline(b)
	var sample samples
	for _, atOnce := range []int{1, 8} {
		for _, job := range jobs.All() {
			b.Run(fmt.Sprintf("%d at once/%s", atOnce, job.Name), func(b *testing.B) {
				reason := beyondPeer[job.Name]
				if reason != "" {
					b.Skip(reason)
				}
				measure(b, func() attempt { return preparePeer(b, sample.of(job), job, atOnce) })
			})
		}
	}
}

// mustBeOffline keeps the peer from reaching anything but the sample.
func mustBeOffline(b *testing.B) {
	interfaces, err := net.Interfaces()
	if err != nil {
		b.Fatal(err)
	}
	for _, link := range interfaces {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			b.Fatalf("%s is up: run the peer in a network namespace that has only loopback", link.Name)
		}
	}
}

func preparePeer(b *testing.B, gitlab *jobs.GitLab, job jobs.Job, atOnce int) attempt {
	task := job.Pose(gitlab)
	instance := mcptest.Loopback(b, gitlab)
	server := exec.Command("node", filepath.Join(os.Getenv("ZEREIGHT"), "build", "index.js"))
	server.Env = []string{
		"HOME=" + b.TempDir(),
		"GITLAB_API_URL=" + instance.URL + "/api/v4",
		"GITLAB_PERSONAL_ACCESS_TOKEN=" + instance.Token,
		"GITLAB_DISABLE_VERSION_CHECK=true",
		"GITLAB_TOOLSETS=all",
		"GITLAB_TOOLS=execute_graphql",
		"LOG_LEVEL=error",
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "benchmark"}, nil)
	session, err := client.Connect(b.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = session.Close() })
	if _, err := session.ListTools(b.Context(), nil); err != nil {
		b.Fatal(err)
	}
	p := &peer{t: b, meter: &jobs.Meter{Session: session}, gitlab: gitlab, given: task.Given, atOnce: atOnce}
	do := func() jobs.Answer { return peerScripts[job.Name](p) }
	return attempt{t: b, do: do, meter: p.meter, task: task, gitlab: gitlab}
}

// peer stands for an assistant that knows all of the peer's tools, JMESPath and GitLab's GraphQL schema,
// makes no mistake, and does arithmetic for free.
type peer struct {
	t      testing.TB
	meter  *jobs.Meter
	gitlab *jobs.GitLab // only for the time of day
	given  map[string]string
	atOnce int
}

// call returns what a JMESPath expression keeps of a tool's result. It may run outside the test's goroutine.
func (p *peer) call(tool string, arguments params, filter string) gjson.Result {
	arguments = maps.Clone(arguments)
	arguments["jmespath"] = filter
	result, text, err := p.meter.Call(p.t.Context(), tool, arguments)
	if *transcript {
		typed, _ := json.Marshal(arguments)
		fmt.Printf("%s %s\n%s\n", tool, typed, text) // a benchmark's log is cut after ten lines
	}
	if err != nil || result.IsError {
		p.t.Errorf("%s: %v %.600s", tool, err, text)
	}
	return gjson.Parse(text)
}

// pages reads a list until a page is not full. The peer shows no total, so pages are not independent calls.
func (p *peer) pages(tool string, arguments params, filter string) []gjson.Result {
	var kept []gjson.Result
	arguments["per_page"] = pageSize
	for page := 1; ; page++ {
		arguments["page"] = page
		result := p.call(tool, arguments, "[length(@),"+filter+"]")
		kept = append(kept, result.Get("1").Array()...)
		if result.Get("0").Int() < pageSize {
			return kept
		}
	}
}

// query runs a GraphQL query, and keeps what is at a JMESPath below its data.
func (p *peer) query(query, filter string) gjson.Result {
	return p.call("execute_graphql", params{"query": query}, "data."+filter)
}

// mutate sends mutations, each given as name(input:{...}), in order and in as few requests as GitLab allows.
// A group of mutations stays in one request, so that the requests are independent.
func (p *peer) mutate(groups ...[]string) {
	var requests []string
	var fields []string
	flush := func() {
		requests = append(requests, "mutation{"+strings.Join(fields, "")+"}")
		fields = nil
	}
	for i, group := range groups {
		var aliased []string
		for j, mutation := range group {
			aliased = append(aliased, fmt.Sprintf("%c%d:%s{errors}", 'a'+j, i, mutation))
		}
		together := slices.Concat(fields, aliased)
		if len(together) > mutationsAtOnce || len("mutation{}"+strings.Join(together, "")) > queryLength {
			flush()
		}
		fields = append(fields, aliased...)
	}
	flush()
	forEach(p, requests, func(request string) []string {
		p.send(params{"query": request})
		return nil
	})
}

// send runs one request of mutations, which must all succeed.
func (p *peer) send(arguments params) {
	problems := p.call("execute_graphql", arguments, "errors||data.*.errors[]")
	if problems.Raw != "[]" {
		p.t.Errorf("a mutation failed: %.600s", problems.Raw)
	}
}

// forEach makes independent calls, and gathers their facts.
func forEach[T any](p *peer, items []T, do func(T) []string) []string {
	var calls errgroup.Group
	calls.SetLimit(p.atOnce)
	var mu sync.Mutex
	var all []string
	for _, item := range items {
		calls.Go(func() error {
			found := do(item)
			mu.Lock()
			defer mu.Unlock()
			all = append(all, found...)
			return nil
		})
	}
	_ = calls.Wait() // calls report to the test
	return all
}

// together makes different calls that do not depend on each other.
func (p *peer) together(calls ...func()) {
	forEach(p, calls, func(call func()) []string {
		call()
		return nil
	})
}

func texts(values []gjson.Result) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = value.String()
	}
	return all
}

func TestPeerHasEveryJob(t *testing.T) {
	for _, job := range jobs.All() {
		if (peerScripts[job.Name] == nil) == (beyondPeer[job.Name] == "") {
			t.Errorf("%q needs either a script for the peer or the reason why it has none", job.Name)
		}
	}
}
