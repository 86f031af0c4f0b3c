// Package authtest has the other parties of a sign-in, for tests: GitLab's OAuth, a client and a browser.
package authtest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/oauth2"
)

// The one application that GitLab knows, and a key to seal with.
const (
	ApplicationID     = "application-id"
	ApplicationSecret = "gloas-application-secret"
	Key               = "9f2c47d1e8b35a60c4d7f1029e6b83a5"
)

// GitLab plays the OAuth endpoints as GitLab's config/initializers/doorkeeper.rb sets up the
// Doorkeeper library; the comments name Doorkeeper's files. Set RedirectURI before the first request.
type GitLab struct {
	RedirectURI string // the application's
	PublicURL   string // external_url; with "", there is no OpenID discovery

	mu     sync.Mutex
	codes  map[string]*Grant
	tokens map[string]*Grant // by access token and by refresh token
}

// A Grant is one record of GitLab's: a code, or a pair of tokens.
type Grant struct {
	User, Scope string

	challenge       string
	access, refresh string
	revoked         bool
}

// Lookup returns the grant of an access token that is still good.
func (g *GitLab) Lookup(token string) (Grant, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	grant := g.tokens[token]
	if grant == nil || grant.revoked || grant.access != token {
		return Grant{}, false
	}
	return *grant, true
}

// Secrets returns every code and token that has been issued.
func (g *GitLab) Secrets() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	var secrets []string
	for _, issued := range []map[string]*Grant{g.codes, g.tokens} {
		for secret := range issued {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

func (g *GitLab) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.codes == nil {
		g.codes = map[string]*Grant{}
		g.tokens = map[string]*Grant{}
	}
	w.Header().Set("X-Gitlab-Meta", "{}")
	isApplication := r.FormValue("client_id") == ApplicationID && r.FormValue("client_secret") == ApplicationSecret
	switch path := r.URL.Path; {
	case path == "/.well-known/openid-configuration" && g.PublicURL != "":
		reply(w, http.StatusOK, object{"issuer": g.PublicURL})
	case path == "/oauth/authorize":
		g.authorize(w, r)
	case path == "/oauth/token" && isApplication:
		g.token(w, r)
	case path == "/oauth/token":
		reply(w, http.StatusUnauthorized, object{"error": "invalid_client"})
	case path == "/oauth/revoke" && isApplication: // tokens_controller.rb
		grant := g.tokens[r.FormValue("token")]
		if grant != nil {
			grant.revoked = true
		}
		reply(w, http.StatusOK, object{})
	case path == "/oauth/revoke":
		reply(w, http.StatusForbidden, object{"error": "unauthorized_client"})
	default:
		reply(w, http.StatusNotFound, object{"error": "404 Not Found"})
	}
}

// The field "user" stands for GitLab's session.
const authorizePage = `<!doctype html><title>GitLab</title><form method="post">
<input type="hidden" name="user" value="1"><button name="decision" value="authorize">Authorize</button></form>`

// authorize shows its errors, and redirects for none of them (app/controllers/oauth/authorizations_controller.rb).
func (g *GitLab) authorize(w http.ResponseWriter, r *http.Request) {
	isValid := r.FormValue("client_id") == ApplicationID &&
		r.FormValue("redirect_uri") == g.RedirectURI &&
		r.FormValue("response_type") == "code" &&
		slices.Contains([]string{"api", "read_api"}, r.FormValue("scope"))
	if !isValid {
		http.Error(w, "An error has occurred", http.StatusOK)
		return
	}
	if r.Method == http.MethodGet {
		fmt.Fprint(w, authorizePage)
		return
	}
	answer := url.Values{"state": {r.FormValue("state")}}
	if r.FormValue("decision") == "authorize" {
		code := newSecret()
		g.codes[code] = &Grant{
			User:      r.FormValue("user"),
			Scope:     r.FormValue("scope"),
			challenge: r.FormValue("code_challenge"),
		}
		answer.Set("code", code)
	} else {
		answer.Set("error", "access_denied")
	}
	http.Redirect(w, r, g.RedirectURI+"?"+answer.Encode(), http.StatusFound)
}

// token takes a code once (authorization_code_request.rb), and a refresh ends the old pair (refresh_token_request.rb).
func (g *GitLab) token(w http.ResponseWriter, r *http.Request) {
	var old *Grant
	var isValid bool
	if r.FormValue("grant_type") == "refresh_token" {
		old = g.tokens[r.FormValue("refresh_token")]
		isValid = old != nil && old.refresh == r.FormValue("refresh_token")
	} else {
		old = g.codes[r.FormValue("code")]
		isValid = old != nil && r.FormValue("redirect_uri") == g.RedirectURI &&
			old.challenge == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))
	}
	if !isValid || old.revoked {
		reply(w, http.StatusBadRequest, object{"error": "invalid_grant"})
		return
	}
	old.revoked = true
	grant := &Grant{User: old.User, Scope: old.Scope, access: newSecret(), refresh: newSecret()}
	g.tokens[grant.access] = grant
	g.tokens[grant.refresh] = grant
	reply(w, http.StatusOK, object{
		"access_token":  grant.access,
		"refresh_token": grant.refresh,
		"token_type":    "Bearer",
		"expires_in":    7200,
		"scope":         grant.Scope,
	})
}

// Handles reports whether a path is one of OAuth's, and not of the API.
func (*GitLab) Handles(path string) bool {
	return path != "/oauth/token/info" &&
		(strings.HasPrefix(path, "/oauth/") || strings.HasPrefix(path, "/.well-known/"))
}

func newSecret() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(rand.Text()))) }

type object = map[string]any

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
