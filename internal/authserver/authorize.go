package authserver

// This file is the browser's part of signing in: authorize shows our consent page, consent sends
// the user to GitLab, and callback takes them back to the client.

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

const (
	consentLifetime = 10 * time.Minute
	stateLifetime   = 10 * time.Minute
	codeLifetime    = 5 * time.Minute
	maxClientState  = 2048
)

// A signIn is a client's checked request on its way through the browser.
type signIn struct {
	grant
	RedirectURI string `json:"r"`
	Challenge   string `json:"p"`           // the client's, for PKCE with us
	State       []byte `json:"t,omitempty"` // the client's; bytes, since JSON would alter or inflate some strings
	Nonce       string `json:"n,omitempty"` // the value of the cookie that the next step's browser must have
	Verifier    string `json:"v,omitempty"` // ours, for PKCE with GitLab
	GitLabCode  string `json:"g,omitempty"`
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) *oauthError {
	params := r.URL.Query()
	refused := checkSingle(params)
	if refused != nil {
		return refused
	}
	if len(params.Get("state")) > maxClientState {
		return badRequest("invalid_request", "state may have 2048 bytes")
	}
	id := params.Get("client_id")
	c, refused := s.findClient(r.Context(), id)
	if refused != nil {
		return refused
	}
	redirectURI, isRegistered := c.redirectURI(params.Get("redirect_uri"))
	if !isRegistered {
		return badRequest("invalid_request", "redirect_uri is not one that this client registered")
	}
	in := signIn{RedirectURI: redirectURI, Challenge: params.Get("code_challenge"), State: []byte(params.Get("state"))}
	in.grant, refused = s.narrow(grant{Client: digest(id), Audience: Full, Scope: ScopeWrite}, params)
	if refused == nil {
		refused = checkCodeRequest(params)
	}
	if refused != nil {
		s.refuseUnasked(w, in, refused)
		return nil
	}
	// The form's cookie is kept, so that two consent pages can be open at once.
	in.Nonce = s.cookieValue(r, formCookie)
	if len(in.Nonce) != len(rand.Text()) {
		in.Nonce = rand.Text()
	}
	s.setCookie(w, formCookie, in.Nonce, consentLifetime)
	showConsent(w, c, in, s.opts.Instance.PublicURL(r.Context()), seal(s.keys, forConsent, consentLifetime, in))
	return nil
}

func checkCodeRequest(params url.Values) *oauthError {
	challenge, err := base64.RawURLEncoding.DecodeString(params.Get("code_challenge"))
	switch {
	case params.Get("response_type") == "":
		return badRequest("invalid_request", "response_type is required")
	case params.Get("response_type") != "code":
		return badRequest("unsupported_response_type", "response_type must be code")
	case params.Get("code_challenge_method") != "S256" || err != nil || len(challenge) != sha256.Size:
		return badRequest("invalid_request", "PKCE is required: send code_challenge, with code_challenge_method S256")
	}
	return nil
}

// refuseUnasked reports a fault before the user has seen where it would lead. Anyone can register
// any site, so only a loopback address is redirected to; for the others the page has a link.
func (s *Server) refuseUnasked(w http.ResponseWriter, in signIn, refused *oauthError) {
	back := s.errorAddress(in, refused)
	if isLoopback(back) {
		redirect(w, back.String())
		return
	}
	showError(w, refused, back)
}

func (s *Server) consent(w http.ResponseWriter, r *http.Request) *oauthError {
	form, refused := readForm(r)
	if refused != nil {
		return refused
	}
	in, err := open[signIn](s.keys, forConsent, form.Get("request"))
	if err != nil {
		return badRequest("invalid_request", "this form "+err.Error()+"; "+startAgain)
	}
	if !s.hasCookie(r, formCookie, in.Nonce) {
		return &oauthError{http.StatusForbidden, "invalid_request",
			"this form was not shown in this browser, or cookies are off; " + startAgain}
	}
	if form.Get("decision") != "allow" {
		redirect(w, s.errorAddress(in, badRequest("access_denied", "the user declined")).String())
		return nil
	}
	// Only a browser that has consented gets the cookie that the callback asks for.
	in.Nonce = rand.Text()
	in.Verifier = oauth2.GenerateVerifier()
	s.setCookie(w, stateCookie(in), in.Nonce, stateLifetime)
	state := seal(s.keys, forState, stateLifetime, in)
	redirect(w, s.gitlab.authorizeURL(r.Context(), state, in.Scope, in.Verifier))
	return nil
}

func (s *Server) callback(w http.ResponseWriter, r *http.Request) *oauthError {
	params := r.URL.Query()
	in, err := open[signIn](s.keys, forState, params.Get("state"))
	if err != nil {
		return badRequest("invalid_request", "this sign-in "+err.Error()+"; "+startAgain)
	}
	if !s.hasCookie(r, stateCookie(in), in.Nonce) {
		return badRequest("invalid_request", "this sign-in is over, or was begun in another browser; "+startAgain)
	}
	s.deleteCookie(w, stateCookie(in))
	if params.Has("error") || params.Get("code") == "" {
		redirect(w, s.errorAddress(in, s.gitlab.declined(params.Get("error"))).String())
		return nil
	}
	code := in
	code.GitLabCode = params.Get("code")
	code.State = nil
	code.Nonce = ""
	redirect(w, s.answerAddress(in, url.Values{"code": {seal(s.keys, forCode, codeLifetime, code)}}).String())
	return nil
}

const startAgain = "start signing in again from your MCP client"

// answerAddress adds an answer to the client's redirect URI, whose own query is kept as it is.
func (s *Server) answerAddress(in signIn, answer url.Values) *url.URL {
	answer.Set("iss", s.opts.Issuer)
	if len(in.State) > 0 {
		answer.Set("state", string(in.State))
	}
	address, _ := url.Parse(in.RedirectURI) // checked before it was sealed
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+answer.Encode(), "&")
	return address
}

func (s *Server) errorAddress(in signIn, e *oauthError) *url.URL {
	return s.answerAddress(in, url.Values{"error": {e.Code}, "error_description": {e.Description}})
}

func redirect(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.WriteHeader(http.StatusSeeOther)
}

const formCookie = "gitlab-mcp-form"

// stateCookie has a name for each sign-in, so that several can be under way in one browser.
func stateCookie(in signIn) string {
	const idLength = 10
	return "gitlab-mcp-state-" + digest(in.Nonce)[:idLength]
}

// cookieName has the prefix that keeps other hosts of the domain from setting the cookie. It takes https.
func (s *Server) cookieName(name string) string {
	if s.secure {
		return "__Host-" + name
	}
	return name
}

func (s *Server) setCookie(w http.ResponseWriter, name, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name:     s.cookieName(name),
		Value:    value,
		Path:     "/",
		MaxAge:   int(lifetime.Seconds()),
		Secure:   s.secure,
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
	})
}

func (s *Server) deleteCookie(w http.ResponseWriter, name string) {
	s.setCookie(w, name, "", -time.Second)
}

func (s *Server) cookieValue(r *http.Request, name string) string {
	cookie, err := r.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (s *Server) hasCookie(r *http.Request, name, value string) bool {
	return subtle.ConstantTimeCompare([]byte(s.cookieValue(r, name)), []byte(value)) == 1
}
