package hosting

// This file tells a client why it is refused, and where to get a token.

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver"
)

const (
	metadataPath = "/.well-known/oauth-protected-resource"
	oauthMode    = "oauth" // the AUTH_MODE in which GitLab's own OAuth tokens are asked for
)

// A refusal is the answer to a request that is not let in.
type refusal struct {
	status int
	code   string // of a Bearer challenge
	text   string
}

func (r *refusal) Error() string { return r.text }

func refuseWith(status int, text string) *refusal { return &refusal{status: status, text: text} }

func invalidToken(text string) *refusal {
	return &refusal{status: http.StatusUnauthorized, code: "invalid_token", text: text}
}

func (h *Host) refuse(w http.ResponseWriter, r *http.Request, refused *refusal) {
	h.Monitor.refused(refused.status)
	if refused.status == http.StatusUnauthorized || refused.code != "" {
		w.Header().Set("WWW-Authenticate", h.challenge(r, refused))
	}
	if refused.status == http.StatusTooManyRequests || refused.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "2")
	}
	http.Error(w, refused.text, refused.status)
}

func (h *Host) challenge(r *http.Request, refused *refusal) string {
	challenge := `Bearer realm="gitlab-mcp"`
	if refused.code != "" {
		challenge += fmt.Sprintf(", error=%q, error_description=%q", refused.code, refused.text)
	}
	if h.usesOAuth() {
		metadata, scope := h.protectedResource(r)
		metadata.Path = metadataPath + metadata.Path
		challenge += fmt.Sprintf(", scope=%q, resource_metadata=%q", scope, metadata)
	}
	return challenge
}

func (h *Host) usesOAuth() bool { return h.signIn != nil || h.AuthMode == oauthMode }

// ownAddress returns the address at which the client reached this server.
func (h *Host) ownAddress(r *http.Request) *url.URL {
	switch {
	case h.public != nil:
		return new(*h.public)
	case r.TLS != nil:
		return &url.URL{Scheme: "https", Host: r.Host}
	}
	return &url.URL{Scheme: "http", Host: r.Host}
}

// protectedResource returns the MCP address that a request is for or about, and the scope that it takes.
// Clients compare the address with the one that they were given.
func (h *Host) protectedResource(r *http.Request) (address *url.URL, scope string) {
	address = h.ownAddress(r)
	root := strings.TrimSuffix(address.Path, string(authserver.Full))
	path := strings.TrimSuffix(r.URL.Path, "/")
	endpoint := h.Full
	switch {
	case strings.HasSuffix(path, string(authserver.ReadOnly)):
		address.Path = root + string(authserver.ReadOnly)
		endpoint = h.ReadOnly
	case strings.HasSuffix(path, string(authserver.Full)):
		address.Path = root + string(authserver.Full)
	}
	if endpoint.Engine.Rules().ReadOnly {
		return address, authserver.ScopeRead
	}
	return address, authserver.ScopeWrite
}

// resourceMetadata is the document of RFC 9728.
type resourceMetadata struct {
	Resource             string   `json:"resource"`
	Name                 string   `json:"resource_name"`
	AuthorizationServers []string `json:"authorization_servers"`
	Scopes               []string `json:"scopes_supported"`
	BearerMethods        []string `json:"bearer_methods_supported"`
}

func (h *Host) serveMetadata(w http.ResponseWriter, r *http.Request) {
	issuer := h.Full.Engine.Instance().URL().String()
	if h.signIn != nil {
		issuer = h.issuer()
	}
	address, scope := h.protectedResource(r)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(resourceMetadata{
		Resource:             address.String(),
		Name:                 "GitLab MCP",
		AuthorizationServers: []string{issuer},
		Scopes:               []string{scope},
		BearerMethods:        []string{"header"},
	})
}
