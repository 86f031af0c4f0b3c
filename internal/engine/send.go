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
func (c *Call) send(ctx context.Context) (reply *Reply, err error) {
	if len(c.Action.Routes) == 0 {
		return nil, errors.New(c.Action.ID + " has no request of its own")
	}
	inert := *c
	inert.Args = c.inertArgs()
	if c.Action.Routes[0].IsGraphQL() {
		reply, err = inert.sendGraphQL(ctx)
	} else {
		reply, err = inert.sendREST(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := c.filterNamespaces(reply); err != nil {
		return nil, err
	}
	return reply, nil
}

func (c *Call) sendREST(ctx context.Context) (*Reply, error) {
	request, err := bind.Request(c.Action, c.Args)
	if err != nil {
		return nil, err
	}
	if bind.Uploads(c.Action, c.Args) {
		if err := c.attachFiles(request); err != nil {
			return nil, err
		}
	}
	if request.Stream && c.Args.Has("output_path") {
		return c.download(ctx, request)
	}
	reply, err := c.transmit(ctx, request)
	if err != nil {
		return nil, err
	}
	if c.Action.Root != "" {
		reply.JSON = reply.JSON.Get(c.Action.Root)
	}
	if !request.Writes {
		reply.Paging = pagingOf(reply.Header, request.Query)
	}
	return reply, nil
}

// transmit is the one place where an action's request leaves.
func (c *Call) transmit(ctx context.Context, request *gitlab.Request) (*Reply, error) {
	if request.Writes {
		if c.engine.rules.SafeMode {
			c.recordPreview(request)
			return nil, ErrPreview
		}
		c.wrote.Store(true)
	}
	response, err := c.client.Do(ctx, request)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	reply := &Reply{Status: response.Status, Header: response.Header, Stream: response.Stream, Length: response.Length}
	reply.JSON, err = response.JSON()
	switch {
	case response.Status == http.StatusNotModified:
		c.Notice("GitLab changed nothing, because it was already so.")
	case err != nil && request.Writes:
		c.Notice(
			"GitLab accepted the write (%d), but its answer could not be read. Do not repeat the write; read the object to see it.",
			response.Status,
		)
	case err != nil:
		return nil, err
	case response.Status == http.StatusAccepted:
		c.Notice("GitLab has accepted this and may finish it in the background.")
	case response.Status == http.StatusOK && !reply.JSON.Exists() && request.Method == http.MethodGet && !request.Stream:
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

func (c *Call) recordPreview(request *gitlab.Request) {
	p := preview{Method: request.Method, URL: c.engine.instance.URL().String() + request.Path, Body: request.JSON}
	if len(request.Query) > 0 {
		p.URL += "?" + request.Query.Encode()
	}
	if request.Upload != nil {
		p.Upload = request.Upload.Length
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.previews = append(c.previews, p)
}

var previewView = &catalog.View{Name: "preview"}

func (c *Call) previewReply() *Reply {
	c.Notice(
		"Nothing was sent, because the server is in safe mode (GITLAB_MCP_SAFE_MODE). These are the requests that it would have sent.",
	)
	reply := ReplyOf(struct {
		SafeMode bool      `json:"safe_mode"`
		Action   string    `json:"action"`
		Requests []preview `json:"requests"`
	}{true, c.Action.ID, c.previews})
	reply.View = previewView
	return reply
}
