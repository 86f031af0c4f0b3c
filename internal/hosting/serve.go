package hosting

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// The three stages of ending fit in the 30 s that Kubernetes allows by default.
const (
	lameDuck     = time.Second      // open connections are still served after the listener closes
	defaultDrain = 22 * time.Second // calls in flight may finish
	answerTime   = 5 * time.Second  // the rest are cancelled, and answer with what they had done
)

const (
	maxHeaderBytes = 32 << 10
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
)

// Listen opens the configured address, with TLS if there is a certificate.
func (h *Host) Listen() (net.Listener, error) {
	var secure *tls.Config
	if h.TLSCert != "" || h.TLSKey != "" {
		pair, err := tls.LoadX509KeyPair(h.TLSCert, h.TLSKey)
		if err != nil {
			const names = "GITLAB_MCP_TLS_CERT and GITLAB_MCP_TLS_KEY"
			return nil, fmt.Errorf("%s must name a PEM certificate and its key: %w", names, err)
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

// Serve serves until ctx ends, then answers every call that it has accepted.
func (h *Host) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           h,
		ErrorLog:          slog.NewLogLogger(h.Logger.Handler(), slog.LevelDebug),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       slowClient,
		IdleTimeout:       idleTimeout,
	}
	h.announce(listener.Addr())
	stop := context.AfterFunc(ctx, func() { _ = listener.Close() })
	defer stop()
	err := server.Serve(listener)
	if ctx.Err() == nil {
		return err
	}
	return h.drain(server)
}

func (h *Host) announce(address net.Addr) {
	h.Logger.Info("serving MCP at /mcp", "address", address.String(), "tls", h.TLSCert != "", "auth_mode", h.AuthMode)
	if h.signIn != nil {
		h.Logger.Info("signing users in through the GitLab application", "redirect_uri", h.signIn.CallbackURL())
	}
	if h.StateKey == "" {
		h.Logger.Warn("confirmations are signed with a random key; replicas need the same GITLAB_MCP_STATE_KEY")
	}
}

func (h *Host) drain(server *http.Server) error {
	h.Logger.Info("draining")
	h.draining.Store(true)
	h.hangUp()
	time.Sleep(lameDuck) // Shutdown alone would close a connection just as a proxy sends a request on it

	drainTime := cmp.Or(h.Drain, defaultDrain)
	interruption := time.AfterFunc(drainTime, func() {
		h.Logger.Warn("cancelling the calls that are still running", "after", drainTime)
		h.Full.Server.Interrupt()
		h.ReadOnly.Server.Interrupt()
	})
	defer interruption.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), drainTime+answerTime)
	defer cancel()
	err := server.Shutdown(ctx)
	if err != nil {
		return errors.Join(fmt.Errorf("some answers were not delivered: %w", err), server.Close())
	}
	return nil
}
