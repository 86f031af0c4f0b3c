package gitlab

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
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
	root        *url.URL
	names       names
	headers     http.Header
	proxyKeys   []string // the credentials in headers
	transport   func() http.RoundTripper
	certificate clientCertificate
	timeout     time.Duration
	backoff     time.Duration
	observe     func(method string, status int, elapsed time.Duration)
}

const (
	defaultTimeout = 30 * time.Second
	defaultBackoff = 200 * time.Millisecond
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
		i.transport, err = network(o, &i.certificate)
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
