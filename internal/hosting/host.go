// Package hosting serves MCP over HTTP to many users, each with a credential of their own.
package hosting

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver"
	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcpserver"
)

// An Endpoint is MCP under one set of rules.
type Endpoint struct {
	Engine *engine.Engine
	Server *mcpserver.Server
}

// Options say what to host and how.
type Options struct {
	config.HTTP
	Full     Endpoint // at /mcp: all that the operator allows
	ReadOnly Endpoint // at /mcp/readonly, and for whoever signed in only to read
	Monitor  *Monitor
	Logger   *slog.Logger
	Internet *authserver.Network // to clients' metadata documents; nil if there is no way
	Sample   *engine.Session     // on the sample GitLab, serves every request and no credential is asked for
	Drain    time.Duration       // how long running calls may go on once the server is told to end; 0 for the default
}

// Host is the HTTP handler. It keeps nothing that another replica would need.
type Host struct {
	Options
	public   *url.URL           // nil without PUBLIC_URL
	signIn   *authserver.Server // nil without OAUTH_CLIENT_ID
	users    *users
	slots    chan struct{}
	draining atomic.Bool
	streams  context.Context // ends when draining begins
	hangUp   context.CancelFunc
}

// New checks the options.
func New(o Options) (*Host, error) {
	h := &Host{Options: o, users: newUsers(o), slots: make(chan struct{}, maxCalls)}
	h.streams, h.hangUp = context.WithCancel(context.Background())
	var err error
	if o.PublicURL != "" {
		h.public, err = url.Parse(strings.TrimRight(o.PublicURL, "/"))
		if err != nil {
			return nil, fmt.Errorf("GITLAB_MCP_PUBLIC_URL: %w", err)
		}
	}
	if o.OAuthClientID != "" || o.OAuthClientSecret != "" {
		h.signIn, err = h.newSignIn()
		if err != nil {
			return nil, err
		}
	}
	return h, nil
}

func (h *Host) newSignIn() (*authserver.Server, error) {
	if h.OAuthClientID == "" {
		return nil, errors.New("GITLAB_MCP_OAUTH_CLIENT_SECRET needs GITLAB_MCP_OAUTH_CLIENT_ID")
	}
	if h.Sample != nil {
		return nil, errors.New("the demo signs nobody in; leave out --demo or GITLAB_MCP_OAUTH_CLIENT_ID")
	}
	return authserver.New(authserver.Options{
		Issuer:       h.issuer(),
		Keys:         h.StateKey,
		Instance:     h.Full.Engine.Instance(),
		ClientID:     h.OAuthClientID,
		ClientSecret: h.OAuthClientSecret,
		ReadOnly:     h.Full.Engine.Rules().ReadOnly,
		Network:      h.Internet,
		Logger:       h.Logger,
		Retired:      h.users.doubt,
	})
}

// issuer is the public address, which operators write with or without /mcp.
func (h *Host) issuer() string {
	if h.public == nil {
		return ""
	}
	root := *h.public
	root.Path = strings.TrimSuffix(root.Path, string(authserver.Full))
	return root.String()
}

func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.draining.Load() {
		w.Header().Set("Connection", "close")
	}
	if r.URL.Path == "/health" {
		h.serveHealth(w)
		return
	}
	refused := h.checkSender(w, r)
	if refused == nil {
		refused = h.route(w, r)
	}
	if refused != nil {
		h.refuse(w, r, refused)
	}
}

func (h *Host) route(w http.ResponseWriter, r *http.Request) *refusal {
	path := r.URL.Path
	resource, isMCP := authserver.ResourceAt(path)
	switch {
	case r.Method == http.MethodOptions:
		preflight(w, r)
	case isMCP:
		return h.serveMCP(w, r, resource)
	case path == "/metrics":
		h.Monitor.ServeHTTP(w, r)
	case h.usesOAuth() && strings.HasPrefix(path, metadataPath):
		h.serveMetadata(w, r)
	case h.signIn != nil && h.signIn.Handles(path):
		h.signIn.ServeHTTP(w, r)
	default:
		http.Error(w, "not found; MCP is at /mcp", http.StatusNotFound)
	}
	return nil
}

func (h *Host) serveHealth(w http.ResponseWriter) {
	if h.draining.Load() {
		http.Error(w, "draining", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"status":"ok"}`+"\n")
}
