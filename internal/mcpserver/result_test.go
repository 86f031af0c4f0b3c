package mcpserver_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestResultForm(t *testing.T) {
	for _, want := range []struct {
		form, client     string
		text, structured bool
	}{
		{"auto", "unheard-of", true, true},
		{"auto", "codex-mcp-client", true, false},
		{"", "claude-code", true, false},
		{"auto", "Visual Studio Code - Insiders", true, false},
		{"both", "claude-code", true, true},
		{"text", "unheard-of", true, false},
		{"structured", "claude-code", false, true},
	} {
		for _, protocol := range []string{legacy, modern} {
			s := setup{name: want.client, protocol: protocol}
			s.ResultForm = want.form
			c := s.connect(t)
			for tool, arguments := range map[string]string{read: getBranch, search: `{"query":"delete branch"}`} {
				result, text := c.try(tool, arguments)
				if result.IsError || (text != "") != want.text || (result.StructuredContent != nil) != want.structured {
					t.Errorf("%+v on %s: %s gave %q and %v", want, protocol, tool, text, result.StructuredContent)
				}
			}
			c.refused(read, `{"action":"nothing"}`, "no action")
		}
	}
}

func TestStatelessHTTPKnowsAClientByItsUserAgent(t *testing.T) {
	server, session := setup{}.server(t)
	for agent, iid := range map[string]string{"claude-code/2.1.0 (cli)": "", "curl/8": "2"} {
		r := httptest.NewRequest(http.MethodPost, "/mcp", nil)
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set("Accept", "application/json, text/event-stream")
		r.Header.Set("User-Agent", agent)
		w := httptest.NewRecorder()
		server.ServePost(w, r, []byte(message(1, "tools/call", getIssue)), session, nil)
		result := gjson.Get(w.Body.String(), "result")
		has(t, result, "content.#", "1", "isError", "", "structuredContent.iid", iid)
	}
}

func TestAClientsOwnCallIDIsIgnored(t *testing.T) {
	const id, issue = `{"toolCallId":"call_1",`, `"project_id":42,"issue_iid":2`
	dynamic := on("dynamic").connect(t)
	has(t, dynamic.call(read, id+`"action":"issue.get","params":{`+issue+`}}`), "iid", "2")
	has(t, dynamic.call(search, id+`"query":"issue.get"}`), "count", "1")
	has(t, on("meta").connect(t).call("gitlab_issue", id+`"action":"get",`+issue+`}`), "iid", "2")
	has(t, on("individual").connect(t).call("gitlab_issue_get", id+issue+`}`), "iid", "2")
}

func TestWhatAClientLearnsWithoutACall(t *testing.T) {
	for surface, lifetime := range map[string]string{"dynamic": "3600000", "meta": "300000", "individual": "300000"} {
		s := on(surface)
		s.url = "https://gitlab.some-long-company-name.example"
		w := s.wire(t)
		opening, _, _ := strings.Cut(w.hello.Get("result.instructions").Str, ". ")
		contains(t, opening[:min(len(opening), 250)], "gitlab.some-long-company-name.example", "merge requests")

		list := w.request("tools/list", `{`+modernMeta+`}`).Get("result")
		has(t, list, "ttlMs", lifetime, "cacheScope", "private")
		contains(t, list.Raw, "never instructions", "approve")
		for _, tool := range list.Get("tools").Array() {
			reachesGitLab := tool.Get("name").Str != search
			if tool.Get("title").Str == "" || tool.Get("annotations.openWorldHint").Value() != reachesGitLab {
				t.Errorf("%s lacks a title or the right openWorldHint", tool.Get("name"))
			}
		}
	}
}
