package authserver_test

import (
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver"
)

const (
	documentURL   = "https://example.com/client.json" // a name in httptest's certificate
	publicAddress = "11.0.0.1"
	goodDocument  = `{"client_id":"` + documentURL + `","client_name":"Editor",` +
		`"redirect_uris":["http://127.0.0.1/callback"]}`
)

// A publisher is the made-up network of a world. Whatever address is dialled, the connection goes to its own listener.
type publisher struct {
	resolvesTo []string
	dials      atomic.Int32
}

func (w *world) publish(handler http.HandlerFunc) *publisher {
	server := httptest.NewTLSServer(handler)
	w.t.Cleanup(server.Close)
	p := &publisher{resolvesTo: []string{publicAddress}}
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	w.options.Network = &authserver.Network{
		Roots:  roots,
		Lookup: p.lookup,
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			p.dials.Add(1)
			w.holds(address == publicAddress+":443", "the checked address is dialled, not "+address)
			return net.Dial("tcp", server.Listener.Addr().String())
		},
	}
	w.restart()
	w.ID = documentURL
	return p
}

func (p *publisher) lookup(context.Context, string, string) ([]netip.Addr, error) {
	var addresses []netip.Addr
	for _, address := range p.resolvesTo {
		addresses = append(addresses, netip.MustParseAddr(address))
	}
	return addresses, nil
}

func document(body, cacheControl string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", cacheControl)
		fmt.Fprint(w, body)
	}
}

func TestMetadataDocuments(t *testing.T) {
	run(t, map[string]func(*world){
		"a client signs in by its address": func(w *world) {
			w.publish(document(goodDocument, ""))
			w.want(w.Authorize(nil), 200, "Editor", "published by <strong>example.com</strong>")
			token := w.SignIn(nil).Get("refresh_token")
			w.refused(w.Refresh(token, with("client_id", "https://example.com/other.json")), 400, "invalid_grant")
			w.want(w.Refresh(token, nil), 200)
			w.refused(w.Authorize(with("redirect_uri", "http://127.0.0.1/other")), 400, "invalid_request")
		},
		"it is cached as long as it says": func(w *world) {
			for cacheControl, want := range map[string]int32{"max-age=60": 2, "no-store": 3, "public, max-age=600": 1} {
				p := w.publish(document(goodDocument, cacheControl))
				w.want(w.Authorize(nil), 200)
				w.want(w.Authorize(nil), 200)
				w.elapsed += 2 * time.Minute
				w.want(w.Authorize(nil), 200)
				w.holds(p.dials.Load() == want, fmt.Sprint(cacheControl, " costs ", want, " fetches"))
			}
		},
		"its content is checked": func(w *world) {
			for body, says := range map[string]string{
				"<html>": "not a JSON object",
				strings.Replace(goodDocument, "client.json", "other.json", 1):                   "not its own address",
				strings.Replace(goodDocument, "Editor", "", 1):                                  "needs a client_name",
				strings.Replace(goodDocument, "127.0.0.1", "example.com", 1):                    "redirect_uris",
				strings.Replace(goodDocument, "{", `{"client_secret":"x",`, 1):                  "no secret",
				strings.Replace(goodDocument, "{", `{"token_endpoint_auth_method":"other",`, 1): "none",
				goodDocument + strings.Repeat(" ", 10<<10):                                      "larger than",
			} {
				w.publish(document(body, ""))
				w.refused(w.Authorize(nil), 400, says)
			}
		},
		"a server without a way out stops offering documents": func(w *world) {
			w.publish(document(goodDocument, ""))
			w.options.Network.Lookup = func(context.Context, string, string) ([]netip.Addr, error) {
				return nil, &net.DNSError{IsTimeout: true}
			}
			const metadata = "/.well-known/oauth-authorization-server"
			w.want(w.Visit(issuer+metadata), 200, `"client_id_metadata_document_supported":true`)
			w.refused(w.Authorize(nil), 400, "start the sign-in again")
			w.want(w.Visit(issuer+metadata), 200, `"client_id_metadata_document_supported":false`)
		},
		"no redirect is followed": func(w *world) {
			p := w.publish(http.RedirectHandler(documentURL+"?moved", http.StatusFound).ServeHTTP)
			w.refused(w.Authorize(nil), 400, "status 302")
			w.holds(p.dials.Load() == 1, "it is fetched once")
		},
		"only a plain https address is fetched": func(w *world) {
			p := w.publish(document(goodDocument, ""))
			for _, id := range []string{
				"http://example.com/c", "https://example.com", "https://example.com/", "https://example.com/a/../c",
				"https://example.com/%2e/c", "https://me@example.com/c", "https://example.com/c#x",
			} {
				w.refused(w.Authorize(with("client_id", id)), 400, "invalid_client")
			}
			w.holds(p.dials.Load() == 0, "nothing is dialled")
		},
		"only a public host is dialled": func(w *world) {
			p := w.publish(document(goodDocument, ""))
			for _, address := range []string{
				"127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1",
				"100.64.0.1", "224.0.0.1",
				"198.18.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fd00::1", "::ffff:10.1.2.3",
				"64:ff9b::a01:203", "2002:a01:203::1", "2001::1", "::10.1.2.3",
			} {
				p.resolvesTo = []string{publicAddress, address}
				w.refused(w.Authorize(nil), 400, "could not be fetched")
				w.holds(p.dials.Swap(0) == 0, address+" is refused")
			}
		},
	})
}

func TestASilentPublisherIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		ours, theirs := net.Pipe()
		defer theirs.Close()
		w.options.Network = &authserver.Network{
			Lookup: (&publisher{resolvesTo: []string{publicAddress}}).lookup,
			Dial:   func(context.Context, string, string) (net.Conn, error) { return ours, nil },
		}
		w.restart()
		began := time.Now()
		w.refused(w.Authorize(with("client_id", documentURL)), 400, "could not be fetched")
		w.holds(time.Since(began) == 5*time.Second, "it takes five seconds of the test's own clock")
	})
}

func TestDocumentsAreNotFetchedFromBehindAProxy(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "")
	t.Setenv("https_proxy", "")
	if authserver.Internet() == nil {
		t.Error("there is no network without a proxy")
	}
	t.Setenv("https_proxy", "http://127.0.0.1:3128")
	if authserver.Internet() != nil {
		t.Error("there is a network behind a proxy")
	}
}
