package credential

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"golang.org/x/oauth2"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// RedirectURI is what the application must be registered with; GitLab allows any port on a loopback address.
const RedirectURI = "http://127.0.0.1/callback"

const (
	headerTimeout  = 10 * time.Second
	browserTimeout = 10 * time.Minute
)

// OAuth signs in through a registered, non-confidential application.
type OAuth struct {
	Instance *gitlab.Instance
	ClientID string
	Scope    string
}

func (o OAuth) prepare(ctx context.Context) (context.Context, *oauth2.Config) {
	root := o.Instance.URL().String()
	return context.WithValue(ctx, oauth2.HTTPClient, o.Instance.HTTPClient()), &oauth2.Config{
		ClientID: o.ClientID,
		Scopes:   []string{o.Scope},
		Endpoint: oauth2.Endpoint{
			AuthURL:       root + "/oauth/authorize",
			DeviceAuthURL: root + "/oauth/authorize_device",
			TokenURL:      root + "/oauth/token",
			AuthStyle:     oauth2.AuthStyleInParams,
		},
	}
}

// Browser runs the PKCE flow; visit sends the user to GitLab's consent page.
func (o OAuth) Browser(ctx context.Context, visit func(address string)) (Credential, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return Credential{}, err
	}
	state := rand.Text()
	verifier := oauth2.GenerateVerifier()
	answers := make(chan url.Values, 1)
	server := &http.Server{
		ReadHeaderTimeout: headerTimeout,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Get("state") != state {
				http.Error(w, "This is not the sign-in that gitlab-mcp began.", http.StatusBadRequest)
				return
			}
			http.Error(w, "You can close this tab and return to the terminal.", http.StatusOK)
			_ = http.NewResponseController(w).Flush()
			select {
			case answers <- r.URL.Query():
			default:
			}
		}),
	}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	ctx, flow := o.prepare(ctx)
	flow.RedirectURL = "http://" + listener.Addr().String() + "/callback"
	visit(flow.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier)))
	select {
	case answer := <-answers:
		if answer.Has("error") {
			return o.result(nil, &oauth2.RetrieveError{ErrorCode: answer.Get("error")})
		}
		return o.result(flow.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(verifier)))
	case <-time.After(browserTimeout):
		return Credential{}, errors.New(
			"no answer from the browser in 10 minutes; if it runs on another machine, use --device",
		)
	case <-ctx.Done():
		return Credential{}, ctx.Err()
	}
}

// Device runs the device flow; show tells the user where to enter which code.
func (o OAuth) Device(ctx context.Context, show func(address, code string)) (Credential, error) {
	ctx, flow := o.prepare(ctx)
	grant, err := flow.DeviceAuth(ctx)
	if err != nil {
		return o.result(nil, err)
	}
	show(cmp.Or(grant.VerificationURIComplete, grant.VerificationURI), grant.UserCode)
	return o.result(flow.DeviceAccessToken(ctx, grant))
}

// Revoke ends an OAuth login at GitLab.
func Revoke(ctx context.Context, instance *gitlab.Instance, c Credential) error {
	body := fmt.Appendf(nil, `{"client_id":%q,"token":%q}`, c.ClientID, c.Token)
	_, err := instance.Client(gitlab.StaticToken(c.Token)).
		Do(ctx, &gitlab.Request{Method: http.MethodPost, Path: "/oauth/revoke", JSON: body, Writes: true})
	return err
}

// refresh spends the refresh token: GitLab revokes it, and the old access token, as it issues the new pair
// (doc/api/oauth2.md; Doorkeeper's refresh_token_request.rb).
func refresh(ctx context.Context, instance *gitlab.Instance, old Credential) (Credential, error) {
	o := OAuth{Instance: instance, ClientID: old.ClientID}
	ctx, flow := o.prepare(ctx)
	token, failure := flow.TokenSource(ctx, &oauth2.Token{RefreshToken: old.RefreshToken}).Token()
	c, err := o.result(token, failure)
	if err == nil {
		return c, nil
	}
	remedy := "run gitlab-mcp login --client-id " + old.ClientID
	refusal, answered := errors.AsType[*oauth2.RetrieveError](failure)
	switch {
	case !answered:
		remedy = "try again when GitLab can be reached"
	case refusal.ErrorCode == "" || refusal.Response.StatusCode >= http.StatusInternalServerError:
		err = fmt.Errorf("GitLab answered HTTP %d", refusal.Response.StatusCode)
		remedy = "try again later"
	}
	return c, fmt.Errorf("the login could not be refreshed: %w; %s", err, remedy)
}

// result leaves out the body that the library's errors quote, which may be a whole page.
func (o OAuth) result(token *oauth2.Token, err error) (Credential, error) {
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return Credential{
			Token:        token.AccessToken,
			RefreshToken: token.RefreshToken,
			ClientID:     o.ClientID,
			Expiry:       token.Expiry,
		}, nil
	case !refused:
	case refusal.ErrorCode == "":
		const remedy = "check GITLAB_URL (the device flow needs GitLab 17.3)"
		err = fmt.Errorf("the OAuth request got HTTP %d; %s", refusal.Response.StatusCode, remedy)
	case slices.Contains([]string{"invalid_client", "unauthorized_client", "invalid_scope"}, refusal.ErrorCode):
		err = fmt.Errorf("GitLab answered %s; check the application id, and that the application "+
			"is not confidential and has the %s scope", refusal.ErrorCode, cmp.Or(o.Scope, "api"))
	default:
		err = fmt.Errorf("GitLab answered %s", refusal.ErrorCode)
	}
	return Credential{}, err
}
