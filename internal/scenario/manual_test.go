//go:build soak

package scenario

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcptest"
)

// renewable is a sample GitLab that is replaced once it has been written to, as each run of --demo starts afresh.
type renewable struct {
	sample  atomic.Pointer[demo.GitLab]
	written atomic.Bool
}

func (g *renewable) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead && r.URL.Path != "/api/graphql" {
		g.written.Store(true)
	}
	if g.written.Load() { // a wait follows a write
		hurried(g.sample.Load()).ServeHTTP(w, r)
		return
	}
	g.sample.Load().ServeHTTP(w, r)
}

func (g *renewable) renew() {
	if g.written.Swap(false) || g.sample.Load() == nil {
		g.sample.Store(demo.New())
	}
}

// Every call in the manual must work on the sample GitLab, on each surface and on the command line.
func TestManualExamples(t *testing.T) {
	gitlab := &renewable{}
	gitlab.renew()
	instance := mcptest.Loopback(t, gitlab)
	examples := manualExamples(t, instance.URL)
	const leastExamples = 30
	if len(examples) < leastExamples {
		t.Fatalf("only %d examples were found", len(examples))
	}
	t.Logf("%d examples", len(examples))
	// A write renews the sample, so the examples on its large group come last and share it where they can.
	isLarge := func(e example) bool { return strings.Contains(fmt.Sprint(e.commandLine()), "acme") }
	large := slices.DeleteFunc(slices.Clone(examples), func(e example) bool { return !isLarge(e) })
	examples = append(slices.DeleteFunc(examples, isLarge), large...)
	t.Chdir(t.TempDir()) // for those that save a file

	surfaces := []string{describe.Dynamic, describe.Meta, describe.Individual}
	clients := map[string]*mcptest.Client{}
	for _, surface := range surfaces {
		clients[surface] = instance.Connect(t, "--yolo-mode", "--tool-surface="+surface)
	}
	for _, e := range examples {
		t.Run(fmt.Sprintf("%s:%d", filepath.Base(e.page), e.line), func(t *testing.T) {
			gitlab.renew()
			output, status := instance.Run(t, append(e.commandLine(), "--yolo-mode")...)
			if (status != 0) != e.fails {
				t.Fatalf("%q ends with %d:\n%s", e.commandLine(), status, output)
			}
			if e.action == nil {
				return
			}
			for _, surface := range surfaces {
				gitlab.renew()
				result := clients[surface].In(t).Tool(e.toolCall(surface))
				if result.Failed != e.fails {
					t.Errorf("%s %v on the %s surface:\n%s", e.action.ID, e.params, surface, result.Text)
				}
			}
		})
	}
}

func (e example) commandLine() []string {
	if e.words != nil {
		return slices.Clone(e.words)
	}
	encoded, _ := json.Marshal(e.params) // they were read from JSON
	return []string{"call", e.action.ID, string(encoded)}
}

func (e example) toolCall(surface string) (tool string, arguments params) {
	switch {
	case surface == describe.Individual, e.action.Is(catalog.OwnTool):
		return e.action.Tool(), e.params
	case surface == describe.Meta:
		return "gitlab_" + e.action.Domain, params{"action": e.action.Name, "params": e.params}
	}
	return mcptest.ToolFor(e.action.ID), params{"action": e.action.ID, "params": e.params}
}

func TestShellWords(t *testing.T) {
	commands := shellCommands("a 'b c' d=\"e\\\"f\" \\\n  g # fails\n\nh '1\n2' | jq .\n")
	got := fmt.Sprintf("%+v", commands)
	want := "[{line:0 words:[a b c d=e\"f g] comment:fails} {line:3 words:[h 1\n2 | jq .] comment:}]"
	if got != want || commands[0].words[1] != "b c" {
		t.Errorf("got %s", got)
	}
}
