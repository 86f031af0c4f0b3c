package jobs_test

import (
	"encoding/json"
	"flag"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jobs"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcptest"
)

var transcript = flag.Bool("transcript", false, "log every call of the jobs with its result")

type params = mcptest.Params

// model stands for an assistant that begins a conversation with nothing but the tool list.
// It knows GitLab's own parameters, and must have read the name of anything else before it uses it.
type model struct {
	t     testing.TB
	meter *jobs.Meter
	given map[string]string
	tools string // the tool list
	read  string // the text of the results so far
}

func newModel(t testing.TB, client *mcptest.Client, given map[string]string) *model {
	tools, err := client.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	listed, _ := json.Marshal(tools.Tools) // they were read from JSON
	return &model{t: t, meter: &jobs.Meter{Session: client.ClientSession}, given: given, tools: string(listed)}
}

func (m *model) tool(name string, arguments params) gjson.Result {
	m.t.Helper()
	result, text, err := m.meter.Call(m.t.Context(), name, arguments)
	if err != nil {
		m.t.Fatal(err)
	}
	structured, _ := json.Marshal(result.StructuredContent) // it was read from JSON
	failed := result.IsError || strings.Contains(text, "Incomplete")
	if *transcript || failed {
		typed, _ := json.Marshal(arguments)
		m.t.Logf("%s %.600s\n%s", name, typed, text)
	}
	if failed {
		m.t.FailNow()
	}
	m.read += strings.ReplaceAll(text, `\`, "")
	return gjson.ParseBytes(structured)
}

func (m *model) knows(name string) bool {
	return regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).MatchString(m.tools + m.read)
}

// find searches in a person's words, or for an action's id.
func (m *model) find(query string) { m.tool(describe.FindTool, params{"query": query}) }

// call runs an action.
func (m *model) call(id string, given params) gjson.Result {
	m.t.Helper()
	m.mustKnow(id, given)
	return m.tool(mcptest.ToolFor(id), params{"action": id, "params": given})
}

// apply runs a write that first answers with a plan.
func (m *model) apply(id string, given params) {
	m.t.Helper()
	planned := m.call(id, given)
	accepted := maps.Clone(given)
	accepted["plan"] = planned.Get("plan").String()
	m.call(id, accepted)
}

func (m *model) mustKnow(id string, given params) {
	m.t.Helper()
	action := catalog.Get(id)
	if action == nil {
		m.t.Fatalf("there is no action %s", id)
	}
	if !m.knows(id) {
		m.t.Errorf("the model has not been told of %s", id)
	}
	if given["since_sha"] == "last_review" && !m.knows("last_review") {
		m.t.Error("the model has not been told of last_review")
	}
	for name := range given {
		param := action.Params().Find(name)
		isGitLabs := name == "project_id" || name == "merge_request_iid" ||
			param != nil && !param.Local && len(action.Routes) > 0
		if !isGitLabs && !m.knows(name) {
			m.t.Errorf("the model has not been told of the parameter %s of %s", name, id)
		}
	}
	if each, ok := given["each"].(params); ok {
		m.mustKnow(each["from"].(string), each["params"].(params))
	}
}

// values reads a list from the structured form, after checking that the text, which is what was paid for, has it too.
func (m *model) values(result gjson.Result, path string) []string {
	m.t.Helper()
	var values []string
	for _, value := range result.Get(path).Array() {
		if !strings.Contains(m.read, value.String()) {
			m.t.Errorf("the text lacks %s, of %s", value, path)
		}
		values = append(values, value.String())
	}
	return values
}

// facts answers with the values at a path.
func (m *model) facts(result gjson.Result, path string) jobs.Answer {
	m.t.Helper()
	return jobs.Answer{Facts: m.values(result, path)}
}

// pairs answers with two fields of each row that has both.
func (m *model) pairs(rows gjson.Result, name, value string) jobs.Answer {
	m.t.Helper()
	var answer jobs.Answer
	for _, row := range rows.Array() {
		pair := append(m.values(row, gjson.Escape(name)), m.values(row, gjson.Escape(value))...)
		if len(pair) == 2 {
			answer.Facts = append(answer.Facts, jobs.Fact(pair[0], pair[1]))
		}
	}
	return answer
}

// number answers with the statistic of the only row.
func (m *model) number(result gjson.Result, statistic string) jobs.Answer {
	m.t.Helper()
	path := "rows.0." + gjson.Escape(statistic)
	m.values(result, path)
	return jobs.Answer{Number: result.Get(path).Float()}
}
