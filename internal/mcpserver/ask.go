package mcpserver

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hook"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

const (
	// answerTimeout is how long a question to the user stays open.
	answerTimeout = 10 * time.Minute
	// maxConfirmations ends a call whose object keeps changing while the user reads the question.
	maxConfirmations = 4

	// The kinds of question, which are also their keys among the input requests.
	confirmation = "confirm"
	formFilling  = "form"

	confirmField = "confirm"
)

// confirmSchema has a required field because some clients accept a form without fields by themselves.
var confirmSchema = &describe.Schema{
	Type: "object",
	Properties: describe.Properties{
		{Name: confirmField, Schema: &describe.Schema{Type: "boolean", Title: "Yes, do this"}},
	},
	Required: []string{confirmField},
}

// errDeclined allows for clients that are set never to ask, such as Codex with --yolo, which decline by themselves.
var errDeclined = errors.New("the user declined, or their client is set to decline for them, " +
	"so nothing was changed. Do not repeat the call unless they ask for it")

// unanswered is the error for a question that a person may never have seen.
func unanswered(reason string) error {
	const advice = "The user may not have seen the question: tell them what is waiting for their approval"
	return fmt.Errorf("nobody confirmed, so nothing was changed: %s. %s", reason, advice)
}

// canAsk reports whether the client can show a form.
// Before modernVersion that takes a session, which HTTP does not keep.
func (c *toolCall) canAsk() bool {
	if !c.modern && c.peer.stdio == nil {
		return false
	}
	capabilities := c.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	return capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
}

// A dialog runs a call whose client can ask a person. Before modernVersion it asks and waits. From then on
// a question ends the call, and the client calls again with the answer and the signed dialogState.
type dialog struct {
	call   *toolCall
	signer *signer
	state  dialogState
}

// dialogState is what has been asked and answered so far.
type dialogState struct {
	Open       question `json:"open"`
	Approved   string   `json:"approved,omitempty"`    // the digest that the user said yes to
	FilledForm string   `json:"filled_form,omitempty"` // the digest of the form that the user filled in
	FormValues string   `json:"form_values,omitempty"` // a JSON object
}

type question struct {
	Kind   string `json:"kind"`
	Digest string `json:"digest"` // of what is asked: the answer holds for that alone
}

// inputRequired ends a call with a question.
type inputRequired struct {
	requests mcp.InputRequestMap
	state    string
}

func (*inputRequired) Error() string { return "waiting for the user's answer" }

func (q *inputRequired) result() *toolResult {
	return &toolResult{InputRequests: q.requests, RequestState: q.state, ResultType: resultInputRequired}
}

func (d *dialog) run(ctx context.Context, req engine.Request) (*render.Result, error) {
	if err := d.resume(ctx); err != nil {
		return nil, err
	}
	req.CanAsk = true
	withForms := hook.WithAsker(ctx, func(form hook.Form) (gjson.Result, error) { return d.fillIn(ctx, form) })
	for asked := 0; ; asked++ {
		req.Approved = d.state.Approved
		result, err := d.call.peer.session.Run(withForms, req)
		unconfirmed, ok := errors.AsType[*engine.Unconfirmed](err)
		if !ok {
			return result, err
		}
		if asked == maxConfirmations {
			return nil, errors.New("not run: what the user confirmed had changed each time; try again later")
		}
		err = d.ask(ctx, question{confirmation, unconfirmed.Digest}, unconfirmed.Question, confirmSchema)
		if err != nil {
			return nil, err
		}
	}
}

// resume takes the answer that a repeated call brings. An answer without a good state counts for nothing.
func (d *dialog) resume(ctx context.Context) error {
	params := d.call.Params
	if !d.call.modern || params.RequestState == "" {
		return nil
	}
	state, ok := d.signer.redeem(params.RequestState, d.call.peer.session.Identity(ctx))
	if !ok {
		return nil
	}
	d.state = state
	answer, ok := params.InputResponses[state.Open.Kind].(*mcp.ElicitResult)
	if !ok {
		return nil
	}
	return d.record(answer)
}

func (d *dialog) fillIn(ctx context.Context, form hook.Form) (gjson.Result, error) {
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(form.Message+string(form.Given.JSON()))))
	if d.state.FilledForm != digest {
		err := d.ask(ctx, question{formFilling, digest}, form.Message, describe.FormSchema(form.Fields, form.Given))
		if err != nil {
			return gjson.Result{}, err
		}
	}
	return gjson.Parse(d.state.FormValues), nil
}

// ask returns nil once the user has said yes, and their answer is in the state.
func (d *dialog) ask(ctx context.Context, q question, message string, schema *describe.Schema) error {
	d.state.Open = q
	params := &mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: schema}
	if d.call.modern {
		state := d.signer.issue(d.state, d.call.peer.session.Identity(ctx))
		return &inputRequired{requests: mcp.InputRequestMap{q.Kind: params}, state: state}
	}
	answer, err := d.call.peer.stdio.elicit(ctx, params)
	if err != nil {
		return unanswered(fmt.Sprintf("the client gave no valid answer (%.200s)", err.Error()))
	}
	return d.record(answer)
}

// record notes the answer to the open question, or returns why the call ends.
func (d *dialog) record(answer *mcp.ElicitResult) error {
	if answer.Action == "decline" {
		return errDeclined
	}
	if answer.Action != "accept" {
		return unanswered("the client cancelled the question")
	}
	if d.state.Open.Kind == formFilling {
		d.state.FilledForm = d.state.Open.Digest
		d.state.FormValues = jsonobj.Encode(answer.Content)
		return nil
	}
	yes, answered := answer.Content[confirmField].(bool)
	switch {
	case !answered:
		return unanswered("the client accepted the question without a yes in it")
	case !yes:
		return errDeclined
	}
	d.state.Approved = d.state.Open.Digest
	return nil
}
