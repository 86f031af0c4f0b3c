package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// ServePost answers one request of stateless streamable HTTP. The caller has
// read the body, within its limits, and knows whose credential it brings.
// If a call fails on GitLab's 401 and rejected says that the credential is to
// blame, nothing is written, so that the caller can send a challenge.
func (s *Server) ServePost(
	w http.ResponseWriter,
	r *http.Request,
	body []byte,
	session *engine.Session,
	rejected func() bool,
) {
	ctx := context.WithValue(r.Context(), peerKey{}, peer{session: session})
	answer := httpAnswer{w: w}
	if json.Valid(body) {
		id, call := directCall(string(body), func(params []byte) { answer.event(progressMessage(params)) })
		if call != nil && headersAgree(r.Header, call) {
			s.reply(ctx, id, call, func(response []byte, err error) {
				if answer.streaming || !call.unauthorized || !rejected() {
					answer.finish(response, err != nil && call.isModern())
				}
			})
			return
		}
	}
	r = r.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.http.ServeHTTP(w, r)
}

// headersAgree reports whether the headers are plainly those that the protocol asks for.
func headersAgree(h http.Header, c *toolCall) bool {
	accept, version := h.Get("Accept"), h.Get("Mcp-Protocol-Version")
	mediaType, _, _ := strings.Cut(h.Get("Content-Type"), ";")
	if mediaType != "application/json" || !strings.Contains(accept, mediaType) ||
		!strings.Contains(accept, "text/event-stream") {
		return false
	}
	if c.isModern() {
		return version == c.version && h.Get("Mcp-Method") == "tools/call" && h.Get("Mcp-Name") == c.name
	}
	return version == "" || version < modernVersion && slices.Contains(mcp.SupportedProtocolVersions(), version)
}

// An httpAnswer is plain JSON, unless progress comes first and makes it a stream of events.
type httpAnswer struct {
	w         http.ResponseWriter
	streaming bool
}

func (a *httpAnswer) event(message []byte) {
	if !a.streaming {
		a.streaming = true
		a.w.Header().Set("Content-Type", "text/event-stream")
		a.w.Header().Set("X-Accel-Buffering", "no")
	}
	fmt.Fprintf(a.w, "event: message\ndata: %s\n\n", message)
	_ = http.NewResponseController(a.w).Flush()
}

func (a *httpAnswer) finish(response []byte, badRequest bool) {
	if a.streaming {
		a.event(response)
		return
	}
	a.w.Header().Set("Content-Type", "application/json")
	a.w.Header().Set("Content-Length", strconv.Itoa(len(response)))
	if badRequest {
		a.w.WriteHeader(http.StatusBadRequest)
	}
	_, _ = a.w.Write(response)
}
