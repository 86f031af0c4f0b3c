package gitlab

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxIdleConnections = 1024
	idleTimeout        = 50 * time.Second // under proxies' 60 s, so a write rarely meets a closing connection
	pingAfter          = 15 * time.Second
	maxHeaderBytes     = 1 << 20
	tlsSessions        = 8
)

// clientCertificate answers a server's request for one, and remembers that there was a request.
// TLS 1.3 refuses a certificate only after the handshake, and that alert is often lost with the connection.
type clientCertificate struct {
	pair  *tls.Certificate // nil if none is set
	asked atomic.Bool
}

func (c *clientCertificate) load(certFile, keyFile string) error {
	if certFile == "" && keyFile == "" {
		return nil
	}
	pair, err := tls.LoadX509KeyPair(cmp.Or(certFile, keyFile), cmp.Or(keyFile, certFile))
	if err != nil {
		return fmt.Errorf("%s must name a PEM certificate and its key: %w", certificateSettings, err)
	}
	c.pair = &pair
	return nil
}

func (c *clientCertificate) get(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
	c.asked.Store(true)
	if c.pair != nil && request.SupportsCertificate(c.pair) == nil {
		return c.pair, nil
	}
	return new(tls.Certificate), nil
}

const certificateSettings = "GITLAB_MCP_CLIENT_CERT and GITLAB_MCP_CLIENT_KEY"

// network reads the certificate files now and builds the pool on first use,
// because loading the system's roots takes longer than the rest of start-up.
func network(o Options, certificate *clientCertificate) (func() http.RoundTripper, error) {
	authorities, err := readAuthorities(o.CAFile)
	if err != nil {
		return nil, fmt.Errorf("GITLAB_MCP_CA_FILE: %w", err)
	}
	if err := certificate.load(o.ClientCert, o.ClientKey); err != nil {
		return nil, err
	}
	config := &tls.Config{
		InsecureSkipVerify:   o.SkipTLSVerify,
		ClientSessionCache:   tls.NewLRUClientSessionCache(tlsSessions),
		GetClientCertificate: certificate.get,
	}
	return sync.OnceValue(func() http.RoundTripper {
		if authorities != nil {
			system, _ := x509.SystemCertPool()
			config.RootCAs = cmp.Or(system, x509.NewCertPool())
			config.RootCAs.AppendCertsFromPEM(authorities)
		}
		return newPool(config)
	}), nil
}

func readAuthorities(file string) ([]byte, error) {
	if file == "" {
		return nil, nil
	}
	authorities, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if !x509.NewCertPool().AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return authorities, nil
}

func newPool(config *tls.Config) *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.TLSClientConfig = config
	t.MaxIdleConns = maxIdleConnections
	t.MaxIdleConnsPerHost = maxIdleConnections
	t.IdleConnTimeout = idleTimeout
	t.MaxResponseHeaderBytes = maxHeaderBytes
	t.HTTP2 = &http.HTTP2Config{SendPingTimeout: pingAfter}
	t.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
		if answer.StatusCode != http.StatusOK {
			return tunnelRefused(answer.StatusCode)
		}
		return nil
	}
	return t
}
