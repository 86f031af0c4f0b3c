package authserver

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
)

const (
	maxDocument       = 10 << 10
	maxDocumentHeader = 16 << 10
	maxDocuments      = 1000 // cached
	maxFetches        = 16   // at once
	fetchTimeout      = 5 * time.Second
	defaultFreshness  = 5 * time.Minute
	maxFreshness      = time.Hour
)

// Network is the way to clients' metadata documents. Dial is only ever given a public IP address that Lookup returned.
type Network struct {
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Roots  *x509.CertPool // nil for the system's
}

// Internet returns the machine's own network. It is nil if the machine has only loopback, or if the way out is
// a proxy: that would resolve the names itself, where their addresses cannot be checked.
func Internet() *Network {
	if os.Getenv("HTTPS_PROXY") != "" || os.Getenv("https_proxy") != "" {
		return nil
	}
	own, err := net.InterfaceAddrs()
	leadsOut := func(address net.Addr) bool {
		network, ok := address.(*net.IPNet)
		return ok && network.IP.IsGlobalUnicast()
	}
	if err == nil && !slices.ContainsFunc(own, leadsOut) {
		return nil
	}
	return &Network{Lookup: net.DefaultResolver.LookupNetIP, Dial: new(net.Dialer).DialContext}
}

var errNotPublic = errors.New("not a public host")

// dialPublic connects to the very address that it checked, so a name cannot resolve to another in between.
func (n *Network) dialPublic(ctx context.Context, network, address string) (net.Conn, error) {
	// net/http lets a dial outlive its request.
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := n.Lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if len(addresses) == 0 || slices.ContainsFunc(addresses, isNotPublic) {
		return nil, fmt.Errorf("%s is %w", host, errNotPublic)
	}
	for _, ip := range addresses {
		var connection net.Conn
		connection, err = n.Dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port))
		if err == nil {
			return connection, nil
		}
	}
	return nil, err
}

// specialRanges are those of IANA's special-purpose registries that netip has no test for.
var specialRanges = []string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
	"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
	"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
}

func isNotPublic(ip netip.Addr) bool {
	ip = ip.Unmap()
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) }
	isAssigned := ip.Is4() || within("2000::/3")
	return !ip.IsGlobalUnicast() || ip.IsPrivate() || !isAssigned || slices.ContainsFunc(specialRanges, within)
}

// documents fetches client ID metadata documents, whose addresses are a stranger's input.
type documents struct {
	transport *http.Transport // used without a client, so no redirect is followed
	cache     *lru.Cache[string, cachedClient]
	fetches   *semaphore.Weighted
	now       func() time.Time

	reached  atomic.Bool               // a host on the internet has answered
	failedAt atomic.Pointer[time.Time] // when one last could not be reached
}

// offered reports whether clients should name a document. Some do not fall back to registering when it cannot be
// fetched, so a server that seems to have no way out stops offering that for a while, and their next try works.
func (d *documents) offered() bool {
	const doubt = 24 * time.Hour
	if d == nil {
		return false
	}
	failedAt := d.failedAt.Load()
	return d.reached.Load() || failedAt == nil || d.now().Sub(*failedAt) > doubt
}

type cachedClient struct {
	client
	until time.Time
}

func newDocuments(n *Network, now func() time.Time) *documents {
	cache, _ := lru.New[string, cachedClient](maxDocuments)
	transport := &http.Transport{
		DialContext:            n.dialPublic,
		TLSClientConfig:        &tls.Config{RootCAs: n.Roots},
		TLSHandshakeTimeout:    fetchTimeout,
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: maxDocumentHeader,
	}
	return &documents{transport: transport, cache: cache, fetches: semaphore.NewWeighted(maxFetches), now: now}
}

// A badDocument completes "the document ...". Other errors are for the log alone: they would map the network.
type badDocument string

func (b badDocument) Error() string { return "it " + string(b) }

func documentProblem(err error) string {
	if bad, ok := errors.AsType[badDocument](err); ok {
		return string(bad)
	}
	return "could not be fetched from a public address; " +
		"start the sign-in again from your client, which can then register instead"
}

func (d *documents) client(ctx context.Context, id string) (client, error) {
	cached, ok := d.cache.Get(id)
	if ok && d.now().Before(cached.until) {
		return cached.client, nil
	}
	address, err := documentAddress(id)
	if err != nil {
		return client{}, err
	}
	body, freshness, err := d.fetch(ctx, id)
	if err != nil {
		return client{}, fmt.Errorf("%s: %w", address.Host, err)
	}
	c, err := parseDocument(id, body)
	if err != nil {
		return client{}, fmt.Errorf("%s: %w", address.Host, err)
	}
	c.publisher = address.Host
	d.cache.Add(id, cachedClient{c, d.now().Add(freshness)})
	return c, nil
}

func documentAddress(id string) (*url.URL, error) {
	const bad = badDocument("must have an https address with a path, and no dot segment, fragment or user name")
	address, err := url.Parse(id)
	if err != nil || !isRedirectURI(id) || strings.Trim(address.Path, "/") == "" {
		return nil, bad
	}
	segments := strings.Split(address.Path, "/")
	if slices.Contains(segments, ".") || slices.Contains(segments, "..") {
		return nil, bad
	}
	return address, nil
}

func (d *documents) fetch(ctx context.Context, address string) ([]byte, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	if err := d.fetches.Acquire(ctx, 1); err != nil {
		return nil, 0, err
	}
	defer d.fetches.Release(1)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "gitlab-mcp")
	answer, err := d.transport.RoundTrip(request)
	if err != nil && !errors.Is(err, errNotPublic) && !errors.Is(err, context.Canceled) {
		d.failedAt.Store(new(d.now()))
	}
	if err != nil {
		return nil, 0, err
	}
	d.reached.Store(true)
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return nil, 0, badDocument(fmt.Sprintf("was answered with status %d, not 200", answer.StatusCode))
	}
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxDocument+1))
	if len(body) > maxDocument {
		return nil, 0, badDocument("is larger than 10 KiB")
	}
	return body, freshnessOf(answer.Header.Get("Cache-Control")), err
}

func freshnessOf(cacheControl string) time.Duration {
	freshness := defaultFreshness
	for directive := range strings.SplitSeq(strings.ToLower(cacheControl), ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(directive), "=")
		switch name {
		case "no-store", "no-cache":
			return 0
		case "max-age":
			seconds, _ := strconv.ParseUint(value, 10, 32)
			freshness = min(time.Duration(seconds)*time.Second, maxFreshness)
		}
	}
	return freshness
}

func parseDocument(id string, body []byte) (client, error) {
	var document struct {
		clientMetadata
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
		Secret      string   `json:"client_secret"`
	}
	if json.Unmarshal(body, &document) != nil {
		return client{}, badDocument("is not a JSON object of client metadata")
	}
	c := document.client()
	canBePublic := document.AuthMethod == "" || document.AuthMethod == noSecret ||
		slices.Contains(document.AuthMethods, noSecret)
	switch {
	case document.ClientID != id:
		return client{}, badDocument("has a client_id that is not its own address")
	case c.Name == "" || len(c.RedirectURIs) == 0:
		return client{}, badDocument("needs a client_name, and an https or loopback address in redirect_uris")
	case !canBePublic || document.Secret != "":
		return client{}, badDocument("must allow the token_endpoint_auth_method none, and hold no secret")
	}
	return c, nil
}
