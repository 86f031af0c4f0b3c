package authserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/sync/semaphore"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const maxExchanges = 32 // with GitLab at once

// application is our side of the one OAuth application in GitLab.
type application struct {
	instance  *gitlab.Instance
	config    oauth2.Config
	exchanges *semaphore.Weighted
	logger    *slog.Logger
}

func newApplication(o Options) *application {
	return &application{
		instance:  o.Instance,
		exchanges: semaphore.NewWeighted(maxExchanges),
		logger:    o.Logger,
		config: oauth2.Config{
			ClientID:     o.ClientID,
			ClientSecret: o.ClientSecret,
			RedirectURL:  o.Issuer + callbackPath,
			Endpoint: oauth2.Endpoint{
				TokenURL:  o.Instance.URL().String() + "/oauth/token",
				AuthStyle: oauth2.AuthStyleInParams,
			},
		},
	}
}

func (a *application) authorizeURL(ctx context.Context, state, scope, verifier string) string {
	config := a.config
	config.Endpoint.AuthURL = a.instance.PublicURL(ctx).String() + "/oauth/authorize"
	config.Scopes = []string{scope}
	return config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier))
}

// declined turns the error with which GitLab sent the user back into ours.
func (a *application) declined(code string) *oauthError {
	if code == "access_denied" {
		return badRequest(code, "the user declined in GitLab")
	}
	a.logger.Warn("GitLab refused a sign-in", "error", fmt.Sprintf("%.40s", code))
	return badRequest("server_error", "GitLab refused the sign-in; its application needs the scopes api and read_api")
}

func (a *application) redeem(ctx context.Context, code, verifier string) (*oauth2.Token, *oauthError) {
	return a.obtain(ctx, func(ctx context.Context) (*oauth2.Token, error) {
		return a.config.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	})
}

// refresh makes GitLab end the old pair of tokens, which is what rotates ours.
func (a *application) refresh(ctx context.Context, refreshToken string) (*oauth2.Token, *oauthError) {
	return a.obtain(ctx, func(ctx context.Context) (*oauth2.Token, error) {
		return a.config.TokenSource(ctx, &oauth2.Token{RefreshToken: refreshToken}).Token()
	})
}

type tokenRequest func(context.Context) (*oauth2.Token, error)

// obtain says invalid_grant only when GitLab does, since clients throw their tokens away on it.
func (a *application) obtain(ctx context.Context, request tokenRequest) (*oauth2.Token, *oauthError) {
	if err := a.exchanges.Acquire(ctx, 1); err != nil {
		return nil, a.unavailable(err)
	}
	defer a.exchanges.Release(1)
	token, err := request(context.WithValue(ctx, oauth2.HTTPClient, a.instance.HTTPClient()))
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return token, nil
	case !refused:
		return nil, a.unavailable(err)
	case refusal.ErrorCode == "invalid_grant":
		return nil, badRequest("invalid_grant", "GitLab refused it: it was used before, has expired or was revoked")
	case refusal.ErrorCode == "invalid_client", refusal.ErrorCode == "unauthorized_client":
		const advice = "GitLab does not accept this server's application; " +
			"check GITLAB_MCP_OAUTH_CLIENT_ID and GITLAB_MCP_OAUTH_CLIENT_SECRET"
		a.logger.Error(advice)
		return nil, &oauthError{http.StatusInternalServerError, "server_error", advice}
	}
	// The library's error quotes the body, which may be a whole page.
	return nil, a.unavailable(fmt.Errorf("status %d %.40s", refusal.Response.StatusCode, refusal.ErrorCode))
}

// revoke ends a pair of tokens: GitLab keeps both in one record.
func (a *application) revoke(ctx context.Context, content tokenContent) *oauthError {
	if err := a.exchanges.Acquire(ctx, 1); err != nil {
		return a.unavailable(err)
	}
	defer a.exchanges.Release(1)
	form := url.Values{
		"client_id":     {a.config.ClientID},
		"client_secret": {a.config.ClientSecret},
		"token":         {cmp.Or(content.RefreshToken, content.AccessToken)},
	}
	answer, err := a.instance.HTTPClient().PostForm(a.instance.URL().String()+"/oauth/revoke", form)
	if err != nil {
		return a.unavailable(err)
	}
	defer answer.Body.Close()
	_, _ = io.Copy(io.Discard, io.LimitReader(answer.Body, maxBody))
	isJSON := strings.HasPrefix(answer.Header.Get("Content-Type"), "application/json")
	if answer.StatusCode != http.StatusOK || !isJSON {
		return a.unavailable(fmt.Errorf("status %d, %s", answer.StatusCode, answer.Header.Get("Content-Type")))
	}
	return nil
}

func (a *application) unavailable(cause error) *oauthError {
	a.logger.Warn("GitLab did not answer an OAuth request", "error", cause)
	return &oauthError{http.StatusServiceUnavailable, "temporarily_unavailable", "GitLab did not answer; try again"}
}
