package mcpserver_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	deleteBranch = `{"action":"branch.delete","params":{"project_id":42,"branch_name":"feature/old-branch"}}`
	getBranch    = `{"action":"branch.get","params":{"project_id":42,"branch_name":"feature/old-branch"}}`
)

// answer plays a user, and keeps the questions if asked to.
func answer(
	action string,
	content map[string]any,
	questions *[]*mcp.ElicitParams,
) func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	return func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		if questions != nil {
			*questions = append(*questions, req.Params)
		}
		if !strings.HasPrefix(req.Params.Message, "Confirm") {
			return &mcp.ElicitResult{Action: action, Content: content}, nil
		}
		return &mcp.ElicitResult{Action: action, Content: map[string]any{"confirm": action == "accept"}}, nil
	}
}

func TestConfirmation(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		var questions []*mcp.ElicitParams
		asking := func(action string) setup {
			return setup{
				protocol: protocol,
				client:   mcp.ClientOptions{ElicitationHandler: answer(action, nil, &questions)},
			}
		}
		yolo := asking("decline")
		yolo.rules.Yolo = true
		yolo.connect(t).call(execute, deleteBranch)
		for _, before := range []string{`"params"`, `"project_id"`} {
			confirmed := strings.Replace(deleteBranch, before, `"confirm":true,`+before, 1)
			asking("decline").connect(t).call(execute, confirmed)
		}
		if questions != nil {
			t.Errorf("the user was asked: %s", questions[0].Message)
		}
		for _, action := range []string{"decline", "cancel"} {
			c := asking(action).connect(t)
			c.refused(execute, deleteBranch, "nothing was changed")
			c.call(read, getBranch)
		}
		c := asking("accept").connect(t)
		c.call(execute, deleteBranch)
		c.refused(read, getBranch, "404")
		contains(t, questions[2].Message, "Confirm gitlab_branch/delete? This action may be irreversible.",
			"feature/old-branch")

		c = setup{protocol: protocol}.connect(t)
		c.refused(execute, deleteBranch, "confirm set to true")
		c.call(read, getBranch)
	})
}

func TestOnlyTheAnswerToThisQuestionCounts(t *testing.T) { synctest.Test(t, onlyTheAnswerCounts) }

func onlyTheAnswerCounts(t *testing.T) {
	w := setup{}.wire(t)
	call := func(arguments, state string) gjson.Result {
		const yes = `"inputResponses":{"confirm":{"action":"accept","content":{"confirm":true}}}`
		const format = `{"name":%q,"arguments":%s,"requestState":%q,` + yes + `,` + modernMeta + `}`
		return w.request("tools/call", fmt.Sprintf(format, execute, arguments, state)).Get("result")
	}
	asked := call(deleteBranch, "")
	has(t, asked, "resultType", "input_required", "inputRequests.confirm.method", "elicitation/create")
	state := asked.Get("requestState").Str
	has(t, call(strings.Replace(deleteBranch, "feature/old-branch", "main", 1), state), "resultType", "input_required")
	payload, _, _ := strings.Cut(state, ".")
	has(t, call(deleteBranch, payload+".forged"), "resultType", "input_required")
	state = call(deleteBranch, "").Get("requestState").Str
	time.Sleep(11 * time.Minute)
	asked = call(deleteBranch, state)
	has(t, asked, "resultType", "input_required")
	has(t, call(getBranch, ""), "structuredContent.name", "feature/old-branch")
	has(t, call(deleteBranch, asked.Get("requestState").Str), "resultType", "complete", "isError", "")
	has(t, call(getBranch, ""), "isError", "true")

	const create = `{"action":"branch.create",` +
		`"params":{"project_id":42,"branch_name":"feature/old-branch","ref":"main"}}`
	has(t, call(create, ""), "isError", "")
	has(t, call(deleteBranch, asked.Get("requestState").Str), "resultType", "input_required")
}

func TestInteractiveFlows(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		for _, flow := range []struct {
			tool, arguments, required, field string
			content                          map[string]any
		}{
			{
				"issue_create", `{"project_id":42}`, `["title"]`, "title",
				map[string]any{"title": "Typed", "labels": "a,b", "description": ""},
			},
			{"issue_create", `{"project_id":42,"title":"Typed","quick_actions":true}`, `[]`, "title", map[string]any{}},
			{
				"mr_create", `{"project_id":42,"target_branch":"main"}`, `["source_branch","title"]`, "title",
				map[string]any{"title": "Typed", "source_branch": "feature/old-branch"},
			},
			{
				"project_create", `{}`, `["name"]`, "visibility",
				map[string]any{"name": "Typed", "visibility": "internal"},
			},
			{
				"release_create", `{"project_id":42}`, `["tag_name"]`, "name",
				map[string]any{"tag_name": "v9", "ref": "main", "name": "Typed"},
			},
		} {
			var questions []*mcp.ElicitParams
			s := on("meta")
			s.protocol = protocol
			s.client.ElicitationHandler = answer("accept", flow.content, &questions)
			has(t, s.connect(t).call("gitlab_interactive_"+flow.tool, flow.arguments), flow.field,
				cmp.Or(flow.content[flow.field], "Typed").(string))
			has(t, gjson.Parse(jsonobj.Encode(questions[len(questions)-1].RequestedSchema)), "required", flow.required)
		}
		const create = `{"action":"interactive.issue_create","params":{"project_id":42}}`
		s := setup{protocol: protocol}
		s.connect(t).refused(execute, create, "cannot show a form", "issue.create")
		s.client.ElicitationHandler = answer("decline", nil, nil)
		s.connect(t).refused(execute, create, "nothing was changed")
		for _, excluded := range []string{"issue.create", "gitlab_interactive_*"} {
			s.rules.Exclude = []string{excluded}
			s.connect(t).refused(execute, create, "EXCLUDE_TOOLS")
		}
	})
}

func TestOnlyAnExplicitYesConfirms(t *testing.T) {
	for _, protocol := range []string{legacy, modern} {
		for _, reply := range []struct {
			result mcp.ElicitResult
			want   string
		}{
			{mcp.ElicitResult{Action: "accept"}, "nobody confirmed"},
			{mcp.ElicitResult{Action: "accept", Content: map[string]any{}}, "nobody confirmed"},
			{mcp.ElicitResult{Action: "cancel"}, "nobody confirmed"},
			{mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": false}}, "the user declined"},
			{mcp.ElicitResult{Action: "decline"}, "the user declined"},
		} {
			w := setup{}.wire(t)
			result := w.answering(protocol, deleteBranch, func(question gjson.Result) string {
				has(t, question.Get("requestedSchema"), "required", `["confirm"]`, "properties.confirm.type", "boolean")
				return jsonobj.Encode(reply.result)
			})
			contains(t, result.Get("content.0.text").Str, reply.want)
			w.send(message(1, "tools/call", `{"name":"`+read+`","arguments":`+getBranch+`}`))
			has(t, w.receive(), "result.structuredContent.name", "feature/old-branch")
		}
	}
}

// answering makes a call that asks one question, and returns its result.
func (w *wire) answering(protocol, arguments string, answer func(question gjson.Result) string) gjson.Result {
	call := `{"name":"` + execute + `","arguments":` + arguments
	if protocol != modern {
		asked := w.request("tools/call", call+`}`)
		w.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, asked.Get("id").Raw, answer(asked.Get("params"))))
		return w.receive().Get("result")
	}
	call += "," + modernMeta
	asked := w.request("tools/call", call+`}`).Get("result")
	reply := answer(asked.Get("inputRequests.confirm.params"))
	state := asked.Get("requestState").Raw
	again := fmt.Sprintf(`%s,"requestState":%s,"inputResponses":{"confirm":%s}}`, call, state, reply)
	return w.request("tools/call", again).Get("result")
}

func TestAFormIsFilledInOnceThoughAConfirmationFollows(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		var questions []*mcp.ElicitParams
		s := on("meta")
		s.protocol = protocol
		s.client.ElicitationHandler = answer("accept", map[string]any{"name": "Open", "visibility": "public"},
			&questions)
		has(t, s.connect(t).call("gitlab_interactive_project_create", `{}`), "visibility", "public")
		if len(questions) != 2 {
			t.Errorf("%d questions, want the form and one confirmation", len(questions))
		}
	})
}

func TestAGraveActionAsksWhateverTheModelSent(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := setup{
			protocol: protocol,
			client:   mcp.ClientOptions{ElicitationHandler: answer("cancel", nil, nil)},
		}.connect(t)
		c.refused(execute, `{"action":"project.delete","params":{"project_id":42},"confirm":true}`, "nobody confirmed")
		c.call(read, getBranch)
	})
}
