// Package authserver is an OAuth 2.1 authorization server in front of one GitLab application.
//
// It stores nothing. Client ids, codes and tokens are sealed values that hold all that the next step needs, so any
// replica with the same key can take that step. What must work only once holds GitLab's own code or refresh token,
// and GitLab enforces that.
package authserver

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const (
	metadataPath  = "/.well-known/oauth-authorization-server"
	registerPath  = "/oauth/register"
	authorizePath = "/oauth/authorize"
	consentPath   = "/oauth/consent"
	callbackPath  = "/oauth/callback"
	tokenPath     = "/oauth/token"
	revokePath    = "/oauth/revoke"

	maxBody = 64 << 10
)

// Options say who the server is and which GitLab application it stands for.
type Options struct {
	Issuer       string // the server's public address, without /mcp
	Keys         string // with commas between them: the first seals, and all open
	Instance     *gitlab.Instance
	ClientID     string
	ClientSecret string
	ReadOnly     bool     // only read_api is granted
	Network      *Network // reaches clients' metadata documents; with nil, clients have to register
	Logger       *slog.Logger
	Retired      func(gitlabToken string) // is told of a token that was revoked or replaced; may be nil
	Now          func() time.Time         // time.Now if nil
}

// Server answers the OAuth endpoints and opens the tokens that it issued.
type Server struct {
	opts      Options
	secure    bool // served over https, as it is everywhere but on loopback
	keys      *keyring
	gitlab    *application
	documents *documents // nil if they are not fetched
}

// New refuses options with which the tokens would not be safe.
func New(o Options) (*Server, error) {
	issuer, err := url.Parse(o.Issuer)
	if err != nil || issuer.Host == "" {
		return nil, errors.New("signing users in needs GITLAB_MCP_PUBLIC_URL, the address that clients use")
	}
	if !isSecure(issuer) || issuer.User != nil || strings.ContainsAny(o.Issuer, "?#") {
		return nil, errors.New("signing users in needs a plain https address in GITLAB_MCP_PUBLIC_URL; " +
			"http will do on loopback only")
	}
	if !o.Instance.AllowsOAuth() {
		return nil, fmt.Errorf("users cannot be signed in: %w", gitlab.ErrAuthorizationTaken)
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Retired == nil {
		o.Retired = func(string) {}
	}
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	keys, err := newKeyring(o.Keys, o.Issuer+" "+o.Instance.URL().String(), o.Now)
	if err != nil {
		return nil, err
	}
	s := &Server{opts: o, secure: issuer.Scheme == "https", keys: keys, gitlab: newApplication(o)}
	if o.Network != nil {
		s.documents = newDocuments(o.Network, o.Now)
	}
	return s, nil
}

// CallbackURL returns the redirect URI that the GitLab application must have.
func (s *Server) CallbackURL() string { return s.opts.Issuer + callbackPath }

// Handles reports whether a path is one of the server's.
func (s *Server) Handles(path string) bool {
	return strings.HasPrefix(path, "/oauth/") || strings.HasPrefix(path, metadataPath)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "same-origin") // with no-referrer, browsers post the consent with Origin: null
	w.Header().Set("X-Content-Type-Options", "nosniff")
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	method, handler := s.route(r.URL.Path)
	switch {
	case handler == nil:
		http.NotFound(w, r)
	case r.Method != method:
		w.Header().Set("Allow", method)
		writeError(w, &oauthError{http.StatusMethodNotAllowed, "invalid_request", "use " + method})
	default:
		handler(w, r)
	}
}

func (s *Server) route(path string) (method string, handler http.HandlerFunc) {
	switch path {
	case registerPath:
		return http.MethodPost, jsonEndpoint(http.StatusCreated, s.register)
	case authorizePath:
		return http.MethodGet, pageEndpoint(s.authorize)
	case consentPath:
		return http.MethodPost, pageEndpoint(s.consent)
	case callbackPath:
		return http.MethodGet, pageEndpoint(s.callback)
	case tokenPath:
		return http.MethodPost, jsonEndpoint(http.StatusOK, s.token)
	case revokePath:
		return http.MethodPost, jsonEndpoint(http.StatusOK, s.revoke)
	}
	if strings.HasPrefix(path, metadataPath) {
		return http.MethodGet, jsonEndpoint(http.StatusOK, s.metadata)
	}
	return "", nil
}

// serverMetadata is the document of RFC 8414.
type serverMetadata struct {
	Issuer                string   `json:"issuer"`
	AuthorizationEndpoint string   `json:"authorization_endpoint"`
	TokenEndpoint         string   `json:"token_endpoint"`
	RegistrationEndpoint  string   `json:"registration_endpoint"`
	RevocationEndpoint    string   `json:"revocation_endpoint"`
	Scopes                []string `json:"scopes_supported"`
	ResponseTypes         []string `json:"response_types_supported"`
	ResponseModes         []string `json:"response_modes_supported"`
	GrantTypes            []string `json:"grant_types_supported"`
	TokenAuthMethods      []string `json:"token_endpoint_auth_methods_supported"`
	RevokeAuthMethods     []string `json:"revocation_endpoint_auth_methods_supported"`
	ChallengeMethods      []string `json:"code_challenge_methods_supported"`
	SendsIssuer           bool     `json:"authorization_response_iss_parameter_supported"`
	FetchesDocuments      bool     `json:"client_id_metadata_document_supported"`
}

func (s *Server) metadata(*http.Request) (*serverMetadata, *oauthError) {
	scopes := []string{ScopeWrite, ScopeRead}
	if s.opts.ReadOnly {
		scopes = []string{ScopeRead}
	}
	return &serverMetadata{
		Issuer:                s.opts.Issuer,
		AuthorizationEndpoint: s.opts.Issuer + authorizePath,
		TokenEndpoint:         s.opts.Issuer + tokenPath,
		RegistrationEndpoint:  s.opts.Issuer + registerPath,
		RevocationEndpoint:    s.opts.Issuer + revokePath,
		Scopes:                scopes,
		ResponseTypes:         []string{"code"},
		ResponseModes:         []string{"query"},
		GrantTypes:            grantTypes,
		TokenAuthMethods:      authMethods,
		RevokeAuthMethods:     authMethods,
		ChallengeMethods:      []string{"S256"},
		SendsIssuer:           true,
		FetchesDocuments:      s.documents.offered(),
	}, nil
}
