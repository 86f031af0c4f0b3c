package gitlab_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

func pemFile(t *testing.T, kind string, der []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPrivateAuthorityAndClientCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(answer(200, "{}"))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MaxVersion: tls.VersionTLS12}
	server.StartTLS()
	defer server.Close()
	der, _ := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	cert := pemFile(t, "CERTIFICATE", server.Certificate().Raw)
	key := pemFile(t, "PRIVATE KEY", der)
	do := func(o gitlab.Options) error {
		o.URL = server.URL
		_, err := instance(t, o).Client(nil).Do(t.Context(), write)
		if errors.Is(err, gitlab.ErrOutcomeUnknown) {
			t.Errorf("a failed handshake sends nothing, yet: %v", err)
		}
		return err
	}
	wantError(t, do(gitlab.Options{}), "GITLAB_MCP_CA_FILE")
	wantError(t, do(gitlab.Options{CAFile: cert}), "GITLAB_MCP_CLIENT_CERT")
	err := errors.Join(
		do(gitlab.Options{CAFile: cert, ClientCert: cert, ClientKey: key}),
		do(gitlab.Options{SkipTLSVerify: true, ClientCert: cert, ClientKey: key}),
	)
	if err != nil {
		t.Error(err)
	}
	_, err = gitlab.NewInstance(gitlab.Options{CAFile: key})
	wantError(t, err, "GITLAB_MCP_CA_FILE", "no PEM certificate")
	_, err = gitlab.NewInstance(gitlab.Options{ClientCert: cert})
	wantError(t, err, "GITLAB_MCP_CLIENT_KEY")
}

// TLS 1.3 refuses a missing client certificate only after the handshake.
func TestAMissingClientCertificateInTLS13(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		server := httptest.NewUnstartedServer(nil)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.EnableHTTP2 = http2
		server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MinVersion: tls.VersionTLS13}
		server.StartTLS()
		_, err := instance(t, gitlab.Options{URL: server.URL, SkipTLSVerify: true}).Client(nil).Do(t.Context(), read)
		wantError(t, err, "GITLAB_MCP_CLIENT_CERT")
		server.Close()
	}
}

// The refusal's alert may never arrive. A server may also ask without insisting, so the write may have happened.
func TestAConnectionThatBreaksAfterARequestForACertificate(t *testing.T) {
	for _, auth := range []tls.ClientAuthType{tls.NoClientCert, tls.RequestClientCert} {
		hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
		server := httptest.NewUnstartedServer(http.HandlerFunc(hangUp))
		server.TLS = &tls.Config{ClientAuth: auth}
		server.StartTLS()
		_, err := instance(t, gitlab.Options{URL: server.URL, SkipTLSVerify: true}).Client(nil).Do(t.Context(), write)
		server.Close()
		if !errors.Is(err, gitlab.ErrOutcomeUnknown) {
			t.Fatalf("%v: %v", auth, err)
		}
		if strings.Contains(err.Error(), "GITLAB_MCP_CLIENT_CERT") != (auth == tls.RequestClientCert) {
			t.Errorf("%v: %v", auth, err)
		}
	}
}

func TestHTTPSToAPlainPort(t *testing.T) {
	server := httptest.NewServer(nil)
	defer server.Close()
	options := gitlab.Options{URL: strings.TrimPrefix(server.URL, "http://")}
	_, err := instance(t, options).Client(nil).Do(t.Context(), read)
	wantError(t, err, "does not speak TLS", "http://")
}

// net/http takes a stream reset with PROTOCOL_ERROR as leave to send any request again.
func TestAnHTTP2ResetDoesNotResendAWrite(t *testing.T) {
	const headers, reset, settings, protocolError = 1, 3, 4, 1
	var seen atomic.Int32
	server := httptest.NewUnstartedServer(nil)
	server.TLS = &tls.Config{NextProtos: []string{"h2"}}
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
			_, _ = io.CopyN(io.Discard, conn, 24) // the preface
			_, _ = conn.Write([]byte{0, 0, 0, settings, 0, 0, 0, 0, 0})
			for frame := make([]byte, 9); seen.Load() < 2; {
				if _, err := io.ReadFull(conn, frame); err != nil {
					return
				}
				_, _ = io.CopyN(io.Discard, conn, int64(binary.BigEndian.Uint32(frame)>>8))
				if frame[3] == headers {
					seen.Add(1)
					_, _ = conn.Write(
						[]byte{0, 0, 4, reset, 0, frame[5], frame[6], frame[7], frame[8], 0, 0, 0, protocolError},
					)
				}
			}
		},
	}
	server.StartTLS()
	defer server.Close()
	defer server.CloseClientConnections()
	client := instance(t, gitlab.Options{URL: server.URL, SkipTLSVerify: true}).Client(nil)
	_, err := client.Do(t.Context(), &gitlab.Request{Method: "POST", Path: "/retry", Writes: true})
	if !errors.Is(err, gitlab.ErrOutcomeUnknown) || seen.Load() != 1 {
		t.Errorf("%d requests, %v", seen.Load(), err)
	}
}
