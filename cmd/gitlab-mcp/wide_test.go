//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// An access is one way to reach the program.
type access struct{ name, flags string }

var (
	overStdio = access{"dynamic", ""}
	overHTTP  = access{"http", "--http --http-addr 127.0.0.1:0"}
	accesses  = []access{
		overStdio,
		{"meta", "--tool-surface meta"},
		{"compact", "--tool-surface meta --meta-param-schema compact"},
		{"full", "--tool-surface meta --meta-param-schema full"},
		{"individual", "--tool-surface individual"},
		overHTTP,
	}
)

func (a access) toolCall(action, params string) string {
	domain, name, _ := strings.Cut(action, ".")
	switch {
	case strings.Contains(a.flags, "meta"):
		return fmt.Sprintf(`{"name":"gitlab_%s","arguments":{"action":%q,"params":%s}}`, domain, name, params)
	case strings.Contains(a.flags, "individual"):
		return fmt.Sprintf(`{"name":"gitlab_%s_%s","arguments":%s}`, domain, name, params)
	}
	return fmt.Sprintf(`{"name":"gitlab_execute_action","arguments":{"action":%q,"params":%s}}`, action, params)
}

func BenchmarkStartToToolList(b *testing.B) {
	p := build(b)
	for _, way := range accesses {
		b.Run(way.name, func(b *testing.B) {
			for b.Loop() {
				s := p.serve(b, strings.Fields(way.flags)...)
				s.request("tools/list", "{}")
				b.StopTimer()
				s.stop()
				b.StartTimer()
			}
		})
	}
}

// BenchmarkFirstSearch includes building the catalog and the index.
func BenchmarkFirstSearch(b *testing.B) {
	const search = `{"name":"gitlab_find_action","arguments":{"query":"list open merge requests in a project"}}`
	p := build(b)
	for b.Loop() {
		b.StopTimer()
		s := p.serve(b)
		s.request("tools/list", "{}")
		b.StartTimer()
		s.request("tools/call", search)
		b.StopTimer()
		s.stop()
		b.StartTimer()
	}
}

// BenchmarkScanMemory reports the process's peak while it asks a question of 10,000 issues of 4 KB each.
func BenchmarkScanMemory(b *testing.B) {
	p := build(b)
	for _, question := range []struct{ name, params string }{
		{"group", `"group_by":"labels","stats":"count,median(iid)"`},
		{"sort", `"sort_by":"-iid","top":10`},
		{"filter", `"where":"title ~ 999"`},
	} {
		b.Run(question.name, func(b *testing.B) {
			s := p.serve(b)
			defer s.stop()
			for b.Loop() {
				call := overStdio.toolCall("issue.list", `{"project_id":10000,`+question.params+`}`)
				reply := s.request("tools/call", call)
				if !bytes.Contains(reply, []byte(`"scanned":10000`)) {
					b.Fatalf("not all were scanned: %.400s", reply)
				}
			}
		})
	}
}

// A workload is one kind of call. In its parameters, SIZE stands for the size and DIR for a folder of local files.
type workload struct {
	name, action, params, flags string
	size                        int
}

var workloads = []workload{
	{"issues", "issue.list", `"per_page":100`, "", 10},
	{"notes", "issue.note_list", `"issue_iid":1,"per_page":100`, "", 10},
	{"max_items", "issue.list", `"max_items":SIZE`, "--max-result-bytes 4000000", 1000},
	{"scan", "issue.list", `"group_by":"labels"`, "", 1000},
	{"review", "merge_request.review_context", `"merge_request_iid":1`, "", 100},
	{"log", "job.trace", `"job_id":1`, "", 20},
	{"log_search", "job.trace", `"job_id":1,"search":"undefined"`, "", 20},
	{"log_diagnosis", "job.trace", `"job_id":1,"diagnose":true`, "", 20},
	{"download", "job.artifacts", `"job_id":1,"overwrite":true,"output_path":"DIR/out"`, "--allowed-dirs DIR", 100},
	{"upload", "project.upload", `"file":"DIR/inSIZE"`, "--allowed-dirs DIR", 100},
}

// BenchmarkActions runs each kind of work through each access, at its usual size and at ten times that.
func BenchmarkActions(b *testing.B) {
	p := build(b)
	for _, work := range workloads {
		for _, size := range []int{work.size, 10 * work.size} {
			b.Run(fmt.Sprintf("%s/%d", work.name, size), func(b *testing.B) { work.measure(b, p, size) })
		}
	}
}

func (w workload) measure(b *testing.B, p program, size int) {
	filled := strings.NewReplacer("SIZE", strconv.Itoa(size), "DIR", b.TempDir())
	params := filled.Replace(`{"project_id":SIZE,` + w.params + `}`)
	flags := filled.Replace(w.flags)
	file := gjson.Get(params, "file").Str
	if file != "" {
		makeFile(b, file, size)
	}
	w.throughEachAccess(b, p, params, flags)
}

func (w workload) throughEachAccess(b *testing.B, p program, params, flags string) {
	for _, way := range accesses {
		if way == overHTTP && strings.Contains(w.params, "DIR") {
			continue // it has no local files
		}
		b.Run(way.name, func(b *testing.B) {
			s := p.serve(b, strings.Fields(way.flags+" "+flags)...)
			defer s.stop()
			for b.Loop() {
				s.request("tools/call", way.toolCall(w.action, params))
			}
		})
	}
	b.Run("command", func(b *testing.B) {
		args := append(strings.Fields(flags), "call", w.action, params)
		for b.Loop() {
			output, err := p.command(args...).CombinedOutput()
			if err != nil {
				b.Fatalf("%v %.400s", err, output)
			}
		}
	})
}

func makeFile(b *testing.B, path string, megabytes int) {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		b.Fatal(err)
	}
	if err := os.Truncate(path, int64(megabytes)<<20); err != nil {
		b.Fatal(err)
	}
}

func BenchmarkResourcesAndPrompts(b *testing.B) {
	p := build(b)
	for _, work := range []struct {
		name, method, params string
		size                 int
	}{
		{"resource", "resources/read", `{"uri":"gitlab://project/%d/issues"}`, 10},
		{"prompt", "prompts/get", `{"name":"review_mr","arguments":{"project_id":"%d","merge_request_iid":"1"}}`, 100},
	} {
		for _, size := range []int{work.size, 10 * work.size} {
			for _, way := range []access{overStdio, overHTTP} {
				b.Run(fmt.Sprintf("%s/%d/%s", work.name, size, way.name), func(b *testing.B) {
					s := p.serve(b, strings.Fields(way.flags)...)
					defer s.stop()
					for b.Loop() {
						s.request(work.method, fmt.Sprintf(work.params, size))
					}
				})
			}
		}
	}
}
