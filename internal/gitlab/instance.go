package gitlab

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"
)

// Options say where an instance is and how to reach it.
type Options struct {
	URL                           string
	CAFile, ClientCert, ClientKey string
	SkipTLSVerify                 bool
	Headers                       string            // for an access proxy, as "Name: value, Name: value"; secret
	Timeout                       time.Duration     // without progress
	Transport                     http.RoundTripper // in place of the network
	Backoff                       time.Duration     // before the first retry

	// Observe is told of each exchange; the status is 0 if there was no answer.
	Observe func(method string, status int, elapsed time.Duration)
}

// Instance is one GitLab and the connection pool that all its callers share.
type Instance struct {
	root      *url.URL
	names     names
	headers   http.Header
	proxyKeys []string // the credentials in headers
	transport func() http.RoundTripper
	timeout   time.Duration
	backoff   time.Duration
	observe   func(method string, status int, elapsed time.Duration)
}

const (
	defaultTimeout = 30 * time.Second
	defaultBackoff = 200 * time.Millisecond

	maxIdleConnections = 1024
	idleTimeout        = 50 * time.Second // under proxies' 60 s, so a write rarely meets a closing connection
	pingAfter          = 15 * time.Second
	maxHeaderBytes     = 1 << 20
	tlsSessions        = 8
)

// NewInstance checks the options without touching the network.
func NewInstance(o Options) (*Instance, error) {
	root, err := ParseURL(o.URL)
	if err != nil {
		return nil, err
	}
	headers, err := parseHeaders(o.Headers)
	if err != nil {
		return nil, fmt.Errorf("GITLAB_MCP_HEADERS: %w", err)
	}
	i := &Instance{
		root:      root,
		names:     names{root: root},
		headers:   headers,
		proxyKeys: credentialsIn(headers),
		transport: func() http.RoundTripper { return o.Transport },
		timeout:   cmp.Or(o.Timeout, defaultTimeout),
		backoff:   cmp.Or(o.Backoff, defaultBackoff),
		observe:   o.Observe,
	}
	if i.observe == nil {
		i.observe = func(string, int, time.Duration) {}
	}
	if o.Transport == nil {
		i.transport, err = network(o)
	}
	return i, err
}

// ParseURL returns an instance's root from its address as people write it.
func ParseURL(address string) (*url.URL, error) {
	address = cmp.Or(strings.TrimSpace(address), "gitlab.com")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	// The address is not repeated in errors, since it may hold a password.
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("GITLAB_URL must be an http or https address, such as https://gitlab.example.com")
	}
	if u.User != nil {
		return nil, errors.New("GITLAB_URL must not hold a user name or password; put the token in GITLAB_TOKEN")
	}
	path := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/api/v4"), "/")
	return &url.URL{Scheme: u.Scheme, Host: canonicalHost(u), Path: path}, nil
}

func canonicalHost(u *url.URL) string {
	if u.Scheme == "https" {
		return strings.TrimSuffix(strings.ToLower(u.Host), ":443")
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), ":80")
}

// URL returns the instance's root, which has no trailing slash. The caller may change the copy.
func (i *Instance) URL() *url.URL { return new(*i.root) }

// IsDotCom reports whether the instance is GitLab.com.
func (i *Instance) IsDotCom() bool { return i.root.Host == "gitlab.com" }

// HTTPClient returns a client for OAuth that shares the instance's TLS and proxy
// settings and headers. It adds no token and follows no redirect.
func (i *Instance) HTTPClient() *http.Client {
	return &http.Client{
		Transport:     proxyHeaderTransport{i},
		Timeout:       i.timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (i *Instance) isOrigin(u *url.URL) bool {
	return u.Scheme == i.root.Scheme && canonicalHost(u) == i.root.Host
}

// network reads the certificate files now and builds the pool on first use,
// because loading the system's roots takes longer than the rest of start-up.
func network(o Options) (func() http.RoundTripper, error) {
	authorities, err := readAuthorities(o.CAFile)
	if err != nil {
		return nil, fmt.Errorf("GITLAB_MCP_CA_FILE: %w", err)
	}
	config := &tls.Config{
		InsecureSkipVerify: o.SkipTLSVerify,
		ClientSessionCache: tls.NewLRUClientSessionCache(tlsSessions),
	}
	if o.ClientCert != "" || o.ClientKey != "" {
		pair, err := tls.LoadX509KeyPair(cmp.Or(o.ClientCert, o.ClientKey), cmp.Or(o.ClientKey, o.ClientCert))
		if err != nil {
			const names = "GITLAB_MCP_CLIENT_CERT and GITLAB_MCP_CLIENT_KEY"
			return nil, fmt.Errorf("%s must name a PEM certificate and its key: %w", names, err)
		}
		config.Certificates = []tls.Certificate{pair}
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
