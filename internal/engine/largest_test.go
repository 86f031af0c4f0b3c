//go:build soak && unix

package engine_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// What one call may cost, the mock's share included. Bytes are all that is allocated, which bounds what is held.
const (
	maxAllocated = 512 << 20
	maxCPU       = 3 * time.Second
)

// inSample are ids of things that the sample GitLab has, so that hooks get to their real work.
var inSample = jsonobj.Object{
	"project_id": "42", "merge_request_iid": "1", "issue_iid": "1", "branch": `"main"`, "ref": `"main"`,
	"file_path": `"README.md"`, "path": `"README.md"`,
}

// fillers repeat to make the texts that cost most: one word, lines, alternatives, path segments, commands.
var fillers = []string{"a", "a\n", "a|", "a/", "/a\n```\n"}

// A heavyCall is an action's usual arguments with some made as large as they may be.
type heavyCall struct {
	what string
	args jsonobj.Object
}

func usualArgs(a *catalog.Action) jsonobj.Object {
	args := gitlabtest.SampleArgs(a, false)
	for name, value := range inSample {
		if args.Has(name) {
			args[name] = value
		}
	}
	return args
}

// largest returns the first value that the action takes, or nothing. Sizes go from beyond any bound downwards.
func largest(a *catalog.Action, usual jsonobj.Object, name string, sizes []int, value func(size int) string) string {
	for _, size := range sizes {
		raw := value(size)
		args := usual.Merged(jsonobj.Object{name: raw})
		_, err := bind.Bind(a, args, bind.Options{Instance: &url.URL{Scheme: "https", Host: "gitlab.test"}})
		if err == nil {
			return raw
		}
	}
	return ""
}

func longList(item *catalog.Param, length int) string {
	items := make([]string, length)
	for i := range items {
		items[i] = distinct(item, i+1)
	}
	return "[" + strings.Join(items, ",") + "]"
}

// distinct returns a value that differs for each n, where the type allows.
func distinct(p *catalog.Param, n int) string {
	switch {
	case len(p.Enum) > 0:
		return jsonobj.Encode(p.Enum[0])
	case p.Type == catalog.Int, p.Type == catalog.ID, p.Type == catalog.GID, p.Type == catalog.Number:
		return fmt.Sprint(n)
	case p.Type == catalog.Bool:
		return "false"
	case p.Type == catalog.Object:
		fields := jsonobj.Object{}
		for i, field := range p.Fields {
			if field.Required || i == 0 || field.Name == "body" || field.Name == "content" {
				fields[field.Name] = distinct(&field, n)
			}
		}
		return string(fields.JSON())
	}
	return fmt.Sprintf(`"a%d.b.c"`, n)
}

// heavyValues returns the costliest values that a parameter takes. Few are enough where no hook works on them.
func heavyValues(a *catalog.Action, usual jsonobj.Object, p *catalog.Param) (values []string) {
	thorough := len(a.Hooks) > 0 || a.RunsQuickActions(p.Name)
	switch {
	case p.Enum != nil, p.Name == "output_path", p.Name == "directory_path":
	case p.Type == catalog.Array:
		list := func(length int) string { return longList(p.Item, length) }
		values = append(values, largest(a, usual, p.Name, []int{5000, 1000, 200}, list))
	case p.Type == catalog.Int && (p.Local || thorough):
		values = append(values, "2147483647", "10000", "-2147483648")
	case (p.Type == catalog.String || p.Type == catalog.Text) && thorough:
		sizes := []int{8 << 10, 4 << 10, 2000}
		if p.Local && a.Effect != catalog.Read || p.Type == catalog.Text || a.RunsQuickActions(p.Name) {
			sizes = slices.Insert(sizes, 0, 4<<20)
		}
		for _, filler := range fillers {
			text := func(size int) string { return jsonobj.Encode(strings.Repeat(filler, size/len(filler))) }
			values = append(values, largest(a, usual, p.Name, sizes, text))
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

func heavyCalls(a *catalog.Action) (calls []heavyCall) {
	usual := usualArgs(a)
	longest := usual.Merged(nil)
	for _, p := range slices.Concat(a.Params(), a.Options()) {
		for _, value := range heavyValues(a, usual, &p) {
			what := fmt.Sprintf("%s=%.24s (%d bytes)", p.Name, value, len(value))
			calls = append(calls, heavyCall{what, usual.Merged(jsonobj.Object{p.Name: value})})
		}
		if p.Type == catalog.String && p.Enum == nil && !p.Local {
			longest.Set(p.Name, strings.Repeat("a", 4<<10))
		}
	}
	return append(calls, heavyCall{"every text long", longest})
}

// multiplying are small calls whose work or result is a product of their parts.
func multiplying() map[string][]jsonobj.Object {
	grow := `{"path":"README.md","old_text":"a","new_text":"` + strings.Repeat("a", 1000) + `","replace_all":true}`
	double := `{"path":"README.md","old_text":"a","new_text":"aa","replace_all":true}`
	fill := `{"path":"README.md","content":"` + strings.Repeat("a", 1<<20) + `"}`
	flip := `,{"path":"README.md","old_text":"a","new_text":"b","replace_all":true}` +
		`,{"path":"README.md","old_text":"b","new_text":"a","replace_all":true}`
	nested := strings.Repeat(`{"a":[`, 15) + "1" + strings.Repeat("]}", 15)
	thousand := longList(&catalog.Param{Type: catalog.Int}, 1000)
	var fragments strings.Builder
	for i := range 60 {
		fmt.Fprintf(&fragments, " fragment f%d on Query { ...f%d ...f%[2]d }", i, i+1)
	}
	return map[string][]jsonobj.Object{
		"repository.edit": {
			{"edits": "[" + strings.Repeat(grow+",", 3) + grow + "]"},
			{"edits": "[" + strings.Repeat(double+",", 60) + double + "]"},
			{"edits": "[" + fill + strings.Repeat(flip, 2400) + "]"},
		},
		"search.graphql_query": {
			{"query": jsonobj.Encode("{ ...f0 }" + fragments.String() + " fragment f60 on Query { __typename }")},
			{"query": `"{ __typename }"`, "variables": nested},
		},
		"issue.note_create": {
			{"body": jsonobj.Encode(strings.Repeat("a", 4<<20)), "issue_iid": thousand},
			{"body": jsonobj.Encode(strings.Repeat("/a\n", 8000)), "issue_iid": thousand},
		},
		"issue.get":                    {{"issue_iid": thousand, "fields": `["*"]`}},
		"merge_request.review_context": {{"merge_request_iid": thousand}},
		"issue.list": {
			{"project_id": thousand, "max_items": "10000", "group_by": `"labels, assignees, created_at:day"`},
			{"fields": jsonobj.Encode(slices.Repeat([]string{"*"}, 200)), "max_items": "10000"},
			{"where": jsonobj.Encode(strings.Repeat("(", 990) + "iid" + strings.Repeat(")", 990))},
			{"group_by": jsonobj.Encode(slices.Repeat([]string{"labels"}, 40))},
		},
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func allocated() uint64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.TotalAlloc
}

func TestSoakLargestArguments(t *testing.T) {
	sample := demo.New()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			sample.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		gitlabtest.SampleAnswer(w, r)
	}))
	defer server.Close()
	instance, err := gitlab.NewInstance(gitlab.Options{URL: server.URL, Backoff: time.Microsecond})
	must(t, err)
	options := engine.Options{Rules: yolo.Rules, Hooks: gitlabtest.Hooks()}
	options.Rules.Tier = new(catalog.Ultimate)
	s := engine.New(instance, options).Session(gitlab.StaticToken(demo.Token))

	var worst cost
	count := 0
	products := multiplying()
	for id := range products {
		if catalog.Get(id) == nil {
			t.Errorf("there is no action %s", id)
		}
	}
	for _, a := range catalog.All() {
		t.Run(a.ID, func(t *testing.T) {
			calls := heavyCalls(a)
			for i, args := range products[a.ID] {
				calls = append(calls, heavyCall{fmt.Sprint("product ", i), usualArgs(a).Merged(args)})
			}
			for _, call := range calls {
				spent, err := costOf(t.Context(), s, a, call.args)
				panicked := strings.Contains(fmt.Sprint(err), "inside the server")
				if spent.bytes > maxAllocated || spent.cpu > maxCPU || panicked {
					t.Errorf("%s took %d MiB and %s: %.200v", call.what, spent.bytes>>20, spent.cpu, err)
				}
				count++
				worst = cost{max(worst.bytes, spent.bytes), max(worst.cpu, spent.cpu)}
			}
		})
	}
	t.Logf("%d calls; at most %d MiB allocated and %s of CPU for one", count, worst.bytes>>20, worst.cpu)
}

type cost struct {
	bytes uint64
	cpu   time.Duration
}

func costOf(ctx context.Context, s *engine.Session, a *catalog.Action, args jsonobj.Object) (cost, error) {
	timeout := 2 * maxCPU
	if a.Params().Find("timeout_seconds") != nil {
		timeout = 20 * time.Millisecond // it would wait for what never ends
	}
	request := engine.Request{Action: a.ID, Params: args.JSON()}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	before := cost{allocated(), cpuTime()}
	_, err := s.Run(ctx, request)
	return cost{allocated() - before.bytes, cpuTime() - before.cpu}, err
}
