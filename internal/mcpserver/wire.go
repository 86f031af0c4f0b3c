package mcpserver

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// The SDK decodes a message several times over, which costs more than the call itself.
// So both transports hand a well-formed tools/call straight to this file, and all else to the SDK.

const (
	modernVersion     = "2026-07-28" // has no initialize, and asks the user by input request
	lastLegacyVersion = "2025-11-25"
	progressInterval  = 100 * time.Millisecond
)

// A toolCall is the params of a tools/call request.
type toolCall struct {
	name, state   string
	version       string // "" before modernVersion
	arguments     gjson.Result
	capabilities  gjson.Result // from modernVersion on
	responses     gjson.Result
	progressToken gjson.Result
	notify        func(params []byte) // sends a progress notification

	granted      string // signed proof that the user has confirmed this call
	unauthorized bool   // the call failed on GitLab's 401

	mu       sync.Mutex
	notified time.Time
	done     float64
}

func newToolCall(params gjson.Result, notify func([]byte)) *toolCall {
	c := &toolCall{notify: notify}
	params.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "name":
			c.name = value.Str
		case "arguments":
			c.arguments = value
		case "requestState":
			c.state = value.Str
		case "inputResponses":
			c.responses = value
		case "_meta":
			meta := value.Map()
			c.version, c.capabilities = meta[mcp.MetaKeyProtocolVersion].Str, meta[mcp.MetaKeyClientCapabilities]
			c.progressToken = meta["progressToken"]
		}
		return true
	})
	return c
}

// directCall returns the call in a valid JSON message, or nil if the SDK must judge the message.
func directCall(message string, notify func([]byte)) (id gjson.Result, c *toolCall) {
	var version, method string
	var params gjson.Result
	gjson.Parse(message).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "jsonrpc":
			version = value.Str
		case "id":
			id = value
		case "method":
			method = value.Str
		case "params":
			params = value
		}
		return true
	})
	if version != "2.0" || method != "tools/call" || !isID(id) {
		return id, nil
	}
	c = newToolCall(params, notify)
	if c.name == "" || c.version != "" && (c.version != modernVersion || !c.capabilities.IsObject()) {
		return id, nil
	}
	return id, c
}

func isID(id gjson.Result) bool { return id.Type == gjson.Number || id.Type == gjson.String }

func (c *toolCall) isModern() bool { return c.version >= modernVersion }

// progress tells the client how far the call has come: only forwards, and not too often.
func (c *toolCall) progress(done, total float64, message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.notify == nil ||
		!c.notified.IsZero() && (done <= c.done || done != total && time.Since(c.notified) < progressInterval) {
		return
	}
	c.notified, c.done = time.Now(), done
	params, err := json.Marshal(mcp.ProgressNotificationParams{
		ProgressToken: json.RawMessage(c.progressToken.Raw), Progress: done, Total: max(total, 0), Message: message,
	})
	if err == nil {
		c.notify(params)
	}
}

func (c *toolCall) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notify = nil
}

func progressMessage(params []byte) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"notifications/progress","params":%s}`, params)
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// reply runs the call and passes the whole response to send, which must not keep it.
func (s *Server) reply(ctx context.Context, id gjson.Result, c *toolCall, send func(response []byte, err error)) {
	buffer := buffers.Get().(*[]byte)
	b := append(append(append((*buffer)[:0], `{"jsonrpc":"2.0","id":`...), id.Raw...), `,"result":`...)
	b, err := s.appendAnswer(ctx, b, c)
	if b = append(b, '}'); err != nil {
		b = errorMessage(id, err)
	}
	send(b, err)
	if *buffer = b; cap(b) <= 256<<10 {
		buffers.Put(buffer)
	}
}

// appendAnswer runs the call and appends its result. The error is a protocol error.
func (s *Server) appendAnswer(ctx context.Context, b []byte, c *toolCall) (_ []byte, err error) {
	defer s.recoverInto(&err)
	defer c.endProgress()
	result, err := s.callTool(ctx, c)
	if _, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return nil, err
	}
	c.unauthorized = gitlab.StatusOf(err) == http.StatusUnauthorized
	resultType := "complete"
	if question, ok := errors.AsType[*inputRequired](err); ok {
		resultType = "input_required"
		b = append(append(b, `{"inputRequests":`...), question.requests...)
		b = describe.AppendString(append(b, `,"requestState":`...), question.state)
	} else if err != nil {
		b = append(
			describe.AppendString(append(b, `{"content":[{"type":"text","text":`...), err.Error()),
			`}],"isError":true`...)
	} else {
		b = appendContent(b, result)
	}
	if c.isModern() {
		b = append(
			b,
			`,"resultType":"`+resultType+`","_meta":{"`+mcp.MetaKeyServerInfo+`":{"name":"`+serverName+`","version":`...)
		b = append(describe.AppendString(b, s.opts.Version), "}}"...)
	}
	return append(b, '}'), nil
}

func appendContent(b []byte, result *render.Result) []byte {
	b = describe.AppendString(append(b, `{"content":[{"type":"text","text":`...), result.Markdown)
	if image := result.Image; image != nil {
		b = describe.AppendString(append(b, `},{"type":"image","mimeType":`...), image.MIME)
		b = append(base64.StdEncoding.AppendEncode(append(b, `,"data":"`...), image.Data), '"')
	}
	// GitLab's JSON may be indented, and a message is one line.
	structured := strings.ReplaceAll(strings.ReplaceAll(result.Structured, "\n", ""), "\r", "")
	return append(append(b, `}],"structuredContent":`...), structured...)
}

func rpcError(code int64, format string, a ...any) error {
	return &jsonrpc.Error{Code: code, Message: fmt.Sprintf(format, a...)}
}

func errorMessage(id gjson.Result, err error) []byte {
	if !isID(id) || !json.Valid([]byte(id.Raw)) {
		id.Raw = "null"
	}
	cause, _ := errors.AsType[*jsonrpc.Error](err)
	b := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":`, id.Raw, cause.Code)
	return append(describe.AppendString(b, cause.Message), "}}"...)
}
