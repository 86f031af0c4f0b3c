package hosting

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const maxToken = 4096

// checkSender keeps out the pages of other sites.
func (h *Host) checkSender(w http.ResponseWriter, r *http.Request) *refusal {
	if !h.knowsHost(r) {
		return refuseWith(http.StatusForbidden,
			"this Host is not the server's; behind a proxy, set GITLAB_MCP_PUBLIC_URL and pass the Host header on")
	}
	origin := r.Header.Get("Origin")
	if origin == "" { // a program, not a page
		return nil
	}
	if !h.trustsOrigin(r, origin) {
		return refuseWith(http.StatusForbidden, "this Origin is not in GITLAB_MCP_TRUSTED_ORIGINS")
	}
	w.Header().Set("Access-Control-Allow-Origin", origin)
	w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After")
	w.Header().Set("Vary", "Origin")
	return nil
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

func (h *Host) trustsOrigin(r *http.Request, origin string) bool {
	own := h.ownAddress(r)
	matches := func(trusted string) bool { return strings.EqualFold(trusted, origin) }
	return matches("http://"+r.Host) ||
		matches(own.Scheme+"://"+strings.TrimSuffix(own.Host, ":443")) ||
		slices.ContainsFunc(h.TrustedOrigins, matches)
}

func preflight(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST")
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.WriteHeader(http.StatusNoContent)
}

// A credential is what a request's token comes to.
type credential struct {
	token    string // GitLab's
	readOnly bool
	issued   bool   // by this server, so it is no guess
	source   string // for the flood guard
}

// admit returns the user who sent a request, and the endpoint that serves them.
func (h *Host) admit(r *http.Request, at authserver.Resource) (*user, Endpoint, *refusal) {
	c, refused := h.credentialOf(r, at)
	if refused != nil {
		return nil, Endpoint{}, refused
	}
	u, refused := h.users.identify(c)
	if c.readOnly || at == authserver.ReadOnly {
		return u, h.ReadOnly, refused
	}
	return u, h.Full, refused
}

func (h *Host) credentialOf(r *http.Request, at authserver.Resource) (credential, *refusal) {
	var none credential
	token := tokenIn(r.Header)
	isOdd := func(c rune) bool { return c <= ' ' || c > '~' }
	switch {
	case h.Sample != nil:
		return none, nil
	case token == "" && h.signIn != nil:
		return none, refuseWith(http.StatusUnauthorized, "sign in, or send a GitLab access token as PRIVATE-TOKEN")
	case token == "":
		return none, refuseWith(http.StatusUnauthorized,
			"send a GitLab token as Authorization: Bearer, or as PRIVATE-TOKEN")
	case len(token) > maxToken || strings.ContainsFunc(token, isOdd):
		return none, invalidToken("this is not a GitLab token; check the client's header")
	case authserver.IsSealed(token):
		return h.openToken(token, at)
	case h.signIn != nil && h.AuthMode != oauthMode && gitlab.IsOAuthToken(token):
		return none, invalidToken("this OAuth token was issued for GitLab, not for this server; sign in here")
	}
	return credential{token: token, source: sourceOf(r)}, nil
}

func (h *Host) openToken(token string, at authserver.Resource) (credential, *refusal) {
	if h.signIn == nil {
		return credential{}, invalidToken("this server signs nobody in; send a GitLab token")
	}
	access, err := h.signIn.Open(token, at)
	if err != nil {
		return credential{}, invalidToken(err.Error())
	}
	return credential{token: access.GitLabToken, readOnly: access.ReadOnly, issued: true}, nil
}

func tokenIn(header http.Header) string {
	private := header.Get("Private-Token")
	if private != "" {
		return private
	}
	scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}
