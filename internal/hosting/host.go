// Package hosting serves MCP over HTTP to many users, each with a credential of their own.
package hosting

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcpserver"
)

const (
	lameDuck  = time.Second      // open connections are still served for this long after the listener closes
	drainTime = 25 * time.Second // then calls in flight get this long, within Kubernetes' default of 30 s
)

// Options say what to host and how.
type Options struct {
	config.HTTP
	Engine  *engine.Engine
	Server  *mcpserver.Server
	Monitor *Monitor
	Logger  *slog.Logger
	Sample  *engine.Session // on the sample GitLab, serves every request and no credential is asked for
}

// Host is the HTTP handler. It keeps nothing that another replica would need.
type Host struct {
	Options
	public   *url.URL // nil without PUBLIC_URL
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
	if o.PublicURL == "" {
		return h, nil
	}
	public, err := url.Parse(strings.TrimRight(o.PublicURL, "/"))
	if err != nil {
		return nil, fmt.Errorf("GITLAB_MCP_PUBLIC_URL: %w", err)
	}
	h.public = public
	return h, nil
}

func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.draining.Load() {
		w.Header().Set("Connection", "close")
	}
	switch path := r.URL.Path; {
	case path == "/health" && h.draining.Load():
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case path == "/health":
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"status":"ok"}`+"\n")
	case !h.knowsHost(r):
		h.refuse(
			w,
			r,
			&refusal{
				status: http.StatusForbidden,
				text:   "this Host is not the server's; behind a proxy, set GITLAB_MCP_PUBLIC_URL and pass the Host header on",
			},
		)
	case !h.allowOrigin(w, r):
		h.refuse(w, r, &refusal{status: http.StatusForbidden, text: "this Origin is not in GITLAB_MCP_TRUSTED_ORIGINS"})
	case r.Method == http.MethodOptions:
		preflight(w, r)
	case path == "/metrics":
		h.Monitor.ServeHTTP(w, r)
	case strings.HasPrefix(path, metadataPath) && h.AuthMode == "oauth":
		h.serveMetadata(w, r)
	case path == "/mcp" || path == "/mcp/" || path == "/":
		if refused := h.serveMCP(w, r); refused != nil {
			h.refuse(w, r, refused)
		}
	default:
		http.Error(w, "not found; MCP is at /mcp", http.StatusNotFound)
	}
}

// Listen opens the configured address, with TLS if there is a certificate.
func (h *Host) Listen() (net.Listener, error) {
	var secure *tls.Config
	if h.TLSCert != "" || h.TLSKey != "" {
		pair, err := tls.LoadX509KeyPair(h.TLSCert, h.TLSKey)
		if err != nil {
			return nil, fmt.Errorf(
				"GITLAB_MCP_TLS_CERT and GITLAB_MCP_TLS_KEY must name a PEM certificate and its key: %w",
				err,
			)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}, NextProtos: []string{"h2", "http/1.1"}}
	}
	listener, err := net.Listen("tcp", h.Addr)
	if err != nil {
		return nil, fmt.Errorf("GITLAB_MCP_HTTP_ADDR: %w", err)
	}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	return listener, nil
}

// Serve serves until ctx ends, then finishes the calls that it has accepted.
func (h *Host) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: h, ErrorLog: slog.NewLogLogger(h.Logger.Handler(), slog.LevelDebug), MaxHeaderBytes: 32 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: slowClient, IdleTimeout: 2 * time.Minute,
	}
	h.Logger.Info(
		"serving MCP at /mcp",
		"address",
		listener.Addr().String(),
		"tls",
		h.TLSCert != "",
		"auth_mode",
		h.AuthMode,
	)
	if h.StateKey == "" {
		h.Logger.Warn("confirmations are signed with a random key; replicas need the same GITLAB_MCP_STATE_KEY")
	}
	stop := context.AfterFunc(ctx, func() { _ = listener.Close() })
	defer stop()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	// Shutdown alone would close a connection just as a proxy sends a request on it.
	h.Logger.Info("draining")
	h.draining.Store(true)
	h.hangUp()
	time.Sleep(lameDuck)
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := server.Shutdown(deadline); err != nil {
		return errors.Join(fmt.Errorf("calls were still running after %v", drainTime), server.Close())
	}
	return nil
}
