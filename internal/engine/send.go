package engine

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// ErrPreview is a write's answer in safe mode: its request was recorded, not sent.
var ErrPreview = errors.New("not sent: the server is in safe mode")

// send makes the row's own request.
func (s *step) send(ctx context.Context) (reply *Reply, err error) {
	if len(s.Action.Routes) == 0 {
		return nil, errors.New(s.Action.ID + " has no request of its own")
	}
	inert := s.with(s.inertArgs())
	if s.Action.Routes[0].IsGraphQL() {
		reply, err = inert.sendGraphQL(ctx)
	} else {
		reply, err = inert.sendREST(ctx)
	}
	if err != nil {
		return nil, s.explainVersion(ctx, err)
	}
	if err := s.filterNamespaces(reply); err != nil {
		return nil, err
	}
	inert.noteAnswer(ctx, reply)
	return reply, nil
}

func (s *step) sendREST(ctx context.Context) (*Reply, error) {
	request, err := bind.Request(s.Action, s.Args)
	if err != nil {
		return nil, err
	}
	if bind.Uploads(s.Action, s.Args) {
		if err := s.attachFiles(request); err != nil {
			return nil, err
		}
	}
	if request.Stream && s.Args.Has("output_path") {
		return s.download(ctx, request)
	}
	reply, err := s.transmitREST(ctx, request)
	if err != nil {
		return nil, err
	}
	if s.Action.Root != "" {
		reply.JSON = reply.JSON.Get(s.Action.Root)
	}
	if !request.Writes {
		reply.Paging = s.pagingOf(reply, request.Query)
	}
	return reply, nil
}

// transmit is the one place where an action's request leaves.
func (s *step) transmit(ctx context.Context, request *gitlab.Request) (*Reply, error) {
	if request.Writes {
		if s.engine.rules.SafeMode {
			s.recordPreview(request)
			return nil, ErrPreview
		}
		s.wrote.Store(true)
	}
	response, err := s.client.Do(ctx, request)
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	reply := &Reply{Status: response.Status, Header: response.Header, Stream: response.Stream, Length: response.Length}
	reply.JSON, err = response.JSON()
	expectsJSON := request.Method == http.MethodGet && !request.Stream
	switch {
	case response.Status == http.StatusNotModified:
		s.notice("GitLab changed nothing, because it was already so.")
	case err != nil && request.Writes:
		s.notice("GitLab accepted the write (%d), but its answer could not be read. "+
			"Do not repeat the write; read the object to see it.", response.Status)
	case err != nil:
		return nil, err
	case response.Status == http.StatusAccepted:
		s.notice("GitLab has accepted this and may finish it in the background.")
	case response.Status == http.StatusOK && !reply.JSON.Exists() && expectsJSON:
		return nil, errors.New("GitLab's answer is empty; try again")
	}
	return reply, nil
}

// A preview is a request that safe mode held back.
type preview struct {
	Method string          `json:"method"`
	URL    string          `json:"url"`
	Body   json.RawMessage `json:"body,omitempty"`
	Upload int64           `json:"upload_bytes,omitempty"`
}

func (s *step) recordPreview(request *gitlab.Request) {
	p := preview{Method: request.Method, URL: s.engine.instance.URL().String() + request.Path, Body: request.JSON}
	if len(request.Query) > 0 {
		p.URL += "?" + request.Query.Encode()
	}
	if request.Upload != nil {
		p.Upload = request.Upload.Length
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.previews = append(s.previews, p)
}

var previewView = &catalog.View{Name: "preview"}

func (s *step) previewReply() *Reply {
	s.notice("Nothing was sent, because the server is in safe mode (GITLAB_MCP_SAFE_MODE). " +
		"These are the requests that it would have sent.")
	reply := ReplyOf(struct {
		SafeMode bool      `json:"safe_mode"`
		Action   string    `json:"action"`
		Requests []preview `json:"requests"`
	}{true, s.Action.ID, s.previews})
	reply.View = previewView
	return reply
}
