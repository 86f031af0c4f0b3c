package hosting

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const metadataPath = "/.well-known/oauth-protected-resource"

// A refusal is the answer to a request that is not let in.
type refusal struct {
	status int
	code   string // of a Bearer challenge
	text   string
	at     time.Time
}

func (r *refusal) Error() string { return r.text }

func (h *Host) refuse(w http.ResponseWriter, r *http.Request, refused *refusal) {
	h.Monitor.refused(refused.status)
	if refused.status == http.StatusUnauthorized || refused.code != "" {
		challenge := `Bearer realm="gitlab-mcp"`
		if refused.code != "" {
			challenge += fmt.Sprintf(", error=%q, error_description=%q", refused.code, refused.text)
		}
		if resource := h.resource(r); h.AuthMode == "oauth" {
			resource.Path = metadataPath + resource.Path
			challenge += fmt.Sprintf(", scope=%q, resource_metadata=%q", h.scope(), resource)
		}
		w.Header().Set("WWW-Authenticate", challenge)
	}
	if refused.status == http.StatusTooManyRequests || refused.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "2")
	}
	http.Error(w, refused.text, refused.status)
}

// resource returns the address that the client used for MCP, which it compares with the metadata.
func (h *Host) resource(r *http.Request) *url.URL {
	resource := url.URL{Scheme: "http", Host: r.Host}
	if h.public != nil {
		resource = *h.public
	} else if r.TLS != nil {
		resource.Scheme = "https"
	}
	if strings.Contains(strings.TrimPrefix(r.URL.Path, metadataPath), "/mcp") &&
		!strings.HasSuffix(resource.Path, "/mcp") {
		resource.Path += "/mcp"
	}
	return &resource
}

func (h *Host) scope() string {
	if h.Engine.Rules().ReadOnly {
		return "read_api"
	}
	return "api"
}

// serveMetadata names GitLab as the authorization server (RFC 9728).
func (h *Host) serveMetadata(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{
		"resource":                 h.resource(r).String(),
		"resource_name":            "GitLab MCP",
		"authorization_servers":    []string{h.Engine.Instance().URL().String()},
		"scopes_supported":         []string{h.scope()},
		"bearer_methods_supported": []string{"header"},
	})
}

// knowsHost stops DNS rebinding, which needs a name of the attacker's in the Host header.
// A server that listens beyond loopback and is not told its name must take any.
func (h *Host) knowsHost(r *http.Request) bool {
	name := (&url.URL{Host: r.Host}).Hostname()
	if net.ParseIP(name) != nil || strings.EqualFold(name, "localhost") {
		return true
	}
	if h.public != nil {
		return strings.EqualFold(name, h.public.Hostname())
	}
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && !local.IP.IsLoopback()
}

// allowOrigin lets in programs, which send no Origin, and pages of this server or of a trusted origin.
func (h *Host) allowOrigin(w http.ResponseWriter, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true
	}
	own := h.resource(r)
	if origin != "http://"+r.Host && origin != own.Scheme+"://"+own.Host &&
		!slices.ContainsFunc(
			h.TrustedOrigins,
			func(trusted string) bool { return strings.EqualFold(trusted, origin) },
		) {
		return false
	}
	w.Header().Set("Access-Control-Allow-Origin", origin)
	w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After")
	w.Header().Set("Vary", "Origin")
	return true
}

func preflight(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST")
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.WriteHeader(http.StatusNoContent)
}
