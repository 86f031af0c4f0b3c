package mcpserver

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hook"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// answerTime is how long a question to the user stays open.
const answerTime = 10 * time.Minute

// inputRequired ends a call with a question, which the client answers by calling again.
type inputRequired struct{ requests, state string }

func (*inputRequired) Error() string { return "waiting for the user's answer" }

// canAsk reports whether the client can show a form. Before modernVersion that takes a session, which HTTP does not keep.
func (c *toolCall) canAsk(p peer) bool {
	if c.isModern() {
		elicitation := c.capabilities.Get("elicitation")
		return elicitation.IsObject() && (elicitation.Get("form").Exists() || !elicitation.Get("url").Exists())
	}
	if p.stdio == nil {
		return false
	}
	elicitation := p.stdio.capabilities().Elicitation
	return elicitation != nil && (elicitation.Form != nil || elicitation.URL == nil)
}

func (s *Server) confirm(ctx context.Context, c *toolCall, u *engine.Unconfirmed) error {
	// A form may follow the confirmation, and its answer comes in a third call.
	if !s.signed(ctx, c.state, "confirmed "+u.Digest) {
		if _, err := s.ask(ctx, c, "confirm", u.Digest, u.Question, `{"type":"object","properties":{}}`); err != nil {
			return err
		}
	}
	c.granted = s.sign(ctx, "confirmed "+u.Digest, time.Now().Add(answerTime).Unix())
	return nil
}

func (s *Server) fillIn(ctx context.Context, c *toolCall, form hook.Form) (gjson.Result, error) {
	return s.ask(
		ctx,
		c,
		"form",
		form.Message+string(form.Given.JSON()),
		form.Message,
		string(describe.FormSchema(form.Fields, form.Given)),
	)
}

// ask returns what the user filled in, or an error if they did not accept.
func (s *Server) ask(ctx context.Context, c *toolCall, key, subject, message, schema string) (gjson.Result, error) {
	question := &mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: json.RawMessage(schema)}
	answer, subject := c.responses.Get(key), key+" "+subject
	switch {
	case !c.isModern():
		result, err := peerOf(ctx).stdio.elicit(ctx, question)
		if err != nil {
			return gjson.Result{}, fmt.Errorf(
				"nothing was changed: the client did not answer the question to the user (%s)",
				err.Error(),
			)
		}
		answer = gjson.Parse(jsonobj.Encode(result))
	case !answer.Exists() || !s.signed(ctx, c.state, subject):
		state := s.sign(ctx, subject, time.Now().Add(answerTime).Unix()) + " " + c.granted
		return gjson.Result{}, &inputRequired{
			jsonobj.Encode(mcp.InputRequestMap{key: question}),
			strings.TrimSpace(state),
		}
	}
	if answer.Get("action").Str != "accept" {
		return gjson.Result{}, errors.New(
			"the user declined or cancelled, so nothing was changed. Do not repeat the call unless they ask for it",
		)
	}
	return answer.Get("content"), nil
}

// sign binds a subject to the user until a time, so that any replica with the key can trust it.
func (s *Server) sign(ctx context.Context, subject string, expiry int64) string {
	mac := hmac.New(sha256.New, s.opts.StateKey)
	fmt.Fprintf(mac, "%d %d %s", sessionOf(ctx).Profile(ctx).UserID, expiry, subject)
	return fmt.Sprintf("%d.%x", expiry, mac.Sum(nil))
}

// signed reports whether the state holds a live signature of the subject.
func (s *Server) signed(ctx context.Context, state, subject string) bool {
	for _, signature := range strings.SplitN(state, " ", 2) {
		until, _, _ := strings.Cut(signature, ".")
		expiry, _ := strconv.ParseInt(until, 10, 64)
		if time.Now().Unix() < expiry && hmac.Equal([]byte(signature), []byte(s.sign(ctx, subject, expiry))) {
			return true
		}
	}
	return false
}
