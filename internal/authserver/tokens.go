package authserver

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
)

const (
	maxAccessLifetime = 2 * time.Hour // GitLab's own default
	refreshLifetime   = 90 * 24 * time.Hour
	minVerifier       = 43 // characters, by RFC 7636
	maxVerifier       = 128
)

// tokenContent is what an access or refresh token holds: a grant, and GitLab's tokens for it.
type tokenContent struct {
	grant
	AccessToken  string `json:"t"`
	RefreshToken string `json:"r,omitempty"`
}

type tokenAnswer struct {
	AccessToken  string `json:"access_token"`
	TokenType    string `json:"token_type"`
	ExpiresIn    int    `json:"expires_in"`
	RefreshToken string `json:"refresh_token,omitempty"`
	Scope        string `json:"scope"`
}

func (s *Server) token(r *http.Request) (*tokenAnswer, *oauthError) {
	form, refused := readForm(r)
	if refused != nil {
		return nil, refused
	}
	var exchange func(ctx context.Context, client string, form url.Values) (*tokenAnswer, *oauthError)
	switch form.Get("grant_type") {
	case "authorization_code":
		exchange = s.redeem
	case "refresh_token":
		exchange = s.refresh
	case "":
		return nil, badRequest("invalid_request", "grant_type is required")
	default:
		return nil, badRequest("unsupported_grant_type", "grant_type must be authorization_code or refresh_token")
	}
	client, refused := s.authenticate(r, form)
	if refused != nil {
		return nil, refused
	}
	return exchange(r.Context(), client, form)
}

// redeem checks all that it can before it spends GitLab's code, so that a stranger's attempt costs the user nothing.
func (s *Server) redeem(ctx context.Context, client string, form url.Values) (*tokenAnswer, *oauthError) {
	verifier := form.Get("code_verifier")
	if form.Get("code") == "" || verifier == "" {
		return nil, badRequest("invalid_request", "code and code_verifier are required")
	}
	in, err := open[signIn](s.keys, forCode, form.Get("code"))
	switch {
	case err != nil:
		return nil, badRequest("invalid_grant", "the code "+err.Error())
	case in.Client != client:
		return nil, badRequest("invalid_grant", "the code was issued to another client")
	case form.Get("redirect_uri") != "" && form.Get("redirect_uri") != in.RedirectURI:
		return nil, badRequest("invalid_grant", "the code was sent to another redirect_uri")
	case len(verifier) < minVerifier || len(verifier) > maxVerifier || digest(verifier) != in.Challenge:
		return nil, badRequest("invalid_grant", "code_verifier does not match code_challenge")
	}
	narrowed, refused := s.narrow(in.grant, form)
	if refused != nil {
		return nil, refused
	}
	token, refused := s.gitlab.redeem(ctx, in.GitLabCode, in.Verifier)
	if refused != nil {
		return nil, refused
	}
	return s.issue(in.grant, narrowed, token), nil
}

func (s *Server) refresh(ctx context.Context, client string, form url.Values) (*tokenAnswer, *oauthError) {
	if form.Get("refresh_token") == "" {
		return nil, badRequest("invalid_request", "refresh_token is required")
	}
	old, err := open[tokenContent](s.keys, forRefresh, form.Get("refresh_token"))
	switch {
	case err != nil:
		return nil, badRequest("invalid_grant", "the refresh token "+err.Error())
	case old.Client != client:
		return nil, badRequest("invalid_grant", "the refresh token was issued to another client")
	}
	narrowed, refused := s.narrow(old.grant, form)
	if refused != nil {
		return nil, refused
	}
	token, refused := s.gitlab.refresh(ctx, old.RefreshToken)
	if refused != nil {
		return nil, refused
	}
	s.opts.Retired(old.AccessToken)
	return s.issue(old.grant, narrowed, token), nil
}

// issue seals GitLab's tokens. The refresh token keeps the whole grant, also when the access token was narrowed.
func (s *Server) issue(whole, narrowed grant, token *oauth2.Token) *tokenAnswer {
	lifetime := maxAccessLifetime
	if token.ExpiresIn > 0 {
		lifetime = min(lifetime, time.Duration(token.ExpiresIn)*time.Second)
	}
	access := tokenContent{grant: narrowed, AccessToken: token.AccessToken}
	answer := &tokenAnswer{
		AccessToken: seal(s.keys, forAccess, lifetime, access),
		TokenType:   "Bearer",
		ExpiresIn:   int(lifetime.Seconds()),
		Scope:       narrowed.Scope,
	}
	if token.RefreshToken != "" {
		refresh := tokenContent{grant: whole, AccessToken: token.AccessToken, RefreshToken: token.RefreshToken}
		answer.RefreshToken = seal(s.keys, forRefresh, refreshLifetime, refresh)
	}
	return answer
}

// revoke ends both tokens of a pair, whichever is shown. One that is not ours needs no ending (RFC 7009).
func (s *Server) revoke(r *http.Request) (struct{}, *oauthError) {
	var done struct{}
	form, refused := readForm(r)
	if refused != nil {
		return done, refused
	}
	client, refused := s.authenticate(r, form)
	if refused != nil {
		return done, refused
	}
	if form.Get("token") == "" {
		return done, badRequest("invalid_request", "token is required")
	}
	content, err := open[tokenContent](s.keys, forAccess, form.Get("token"))
	if errors.Is(err, errNotOurs) {
		content, err = open[tokenContent](s.keys, forRefresh, form.Get("token"))
	}
	if err != nil {
		return done, nil //nolint:nilerr // the standard's answer to an invalid token is success
	}
	if content.Client != client {
		return done, badRequest("invalid_grant", "the token was issued to another client")
	}
	refused = s.gitlab.revoke(r.Context(), content)
	s.opts.Retired(content.AccessToken)
	return done, refused
}
