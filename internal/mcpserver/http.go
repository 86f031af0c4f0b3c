package mcpserver

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

func (s *Server) httpHandler(plainJSON bool) *mcp.StreamableHTTPHandler {
	server := func(*http.Request) *mcp.Server { return s.sdk }
	return mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{
		Stateless:                    true,
		JSONResponse:                 plainJSON,
		PropagateRequestCancellation: true,
		MaxRequestBodyBytes:          -1,   // the caller has read the body
		DisableLocalhostProtection:   true, // package hosting checks Host, and knows the public URL
	})
}

// ServePost answers one request of stateless streamable HTTP. The caller has
// read the body, within its limits, and knows whose credential it brings.
// If a call fails on GitLab's 401 and rejected says that the credential is to
// blame, nothing is written, so that the caller can send a challenge.
func (s *Server) ServePost(
	w http.ResponseWriter, r *http.Request, body []byte, session *engine.Session, rejected func() bool,
) {
	reply := &httpReply{ResponseWriter: w, userAgent: r.UserAgent(), rejected: rejected}
	serving, stop := context.WithCancel(s.interrupted)
	defer stop()
	release := context.AfterFunc(r.Context(), stop)
	defer release()
	r = r.WithContext(context.WithValue(r.Context(), peerKey{}, peer{session: session, serving: serving, http: reply}))
	r.Body = io.NopCloser(bytes.NewReader(body))

	handler := s.plain
	if gjson.GetBytes(body, "params._meta.progressToken").Exists() {
		handler = s.streaming
	}
	handler.ServeHTTP(reply, r)
}

// Interrupt cancels the running and later requests of ServePost. Their responses are still written.
func (s *Server) Interrupt() { s.interrupt() }

// An httpReply passes the SDK's response on, unless it is withheld in favour of a challenge.
type httpReply struct {
	http.ResponseWriter
	userAgent string
	rejected  func() bool // may be nil

	mu       sync.Mutex
	started  bool
	withheld bool
}

// withholdIfRejected is called when GitLab has answered 401. A response that has begun cannot be taken back.
func (r *httpReply) withholdIfRejected() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.started || r.withheld || r.rejected == nil {
		return
	}
	r.withheld = r.rejected()
}

// start reports whether the response may be written.
func (r *httpReply) start() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.started = true
	return !r.withheld
}

func (r *httpReply) WriteHeader(status int) {
	if r.start() {
		r.ResponseWriter.WriteHeader(status)
	}
}

func (r *httpReply) Write(data []byte) (int, error) {
	if !r.start() {
		return len(data), nil
	}
	return r.ResponseWriter.Write(data)
}

// FlushError is what http.ResponseController calls.
func (r *httpReply) FlushError() error {
	if !r.start() {
		return nil
	}
	return http.NewResponseController(r.ResponseWriter).Flush()
}

func (r *httpReply) Unwrap() http.ResponseWriter { return r.ResponseWriter }
