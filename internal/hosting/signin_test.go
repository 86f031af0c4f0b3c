package hosting_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver/authtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hosting"
)

const publicURL = "https://mcp.example.com"

var (
	signInSettings = config.HTTP{
		PublicURL:         publicURL,
		StateKey:          authtest.Key,
		OAuthClientID:     authtest.ApplicationID,
		OAuthClientSecret: authtest.ApplicationSecret,
	}
	createIssue = toolCall("issue.create", `"title":"A title"`, "")
)

// A balancer sends the requests for the public address to each of its servers in turn.
type balancer struct {
	roots []string
	next  int
}

func (b *balancer) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host == "mcp.example.com" {
		r = r.Clone(r.Context())
		r.URL, _ = url.Parse(b.roots[b.next%len(b.roots)] + r.URL.RequestURI())
		b.next++
	}
	return client.Transport.RoundTrip(r)
}

func startSignIn(t *testing.T) (*replica, *authtest.Client) {
	r := start(t, "dynamic", signInSettings)
	r.oauth.RedirectURI = publicURL + "/oauth/callback"
	twin := r.twin(t, hosting.Options{HTTP: signInSettings})
	return r, authtest.NewClient(t, publicURL, &balancer{roots: []string{r.root, twin.root}})
}

func TestTheURLLeadsToOurOwnSignIn(t *testing.T) {
	const metadata = "/.well-known/oauth-protected-resource"
	for public, issuer := range map[string]string{
		publicURL + "/":           publicURL,
		publicURL + "/mcp":        publicURL,
		publicURL + "/gitlab/mcp": publicURL + "/gitlab",
	} {
		settings := signInSettings
		settings.PublicURL = public
		r := start(t, "dynamic", settings)
		prefix := strings.TrimPrefix(issuer, publicURL)
		for path, scope := range map[string]string{"/mcp": "api", "/mcp/readonly": "read_api"} {
			send(r.root+path, "", initialize).
				is(t, 401, `scope="`+scope+`"`, `resource_metadata="`+publicURL+metadata+prefix+path+`"`)
			send(r.root+metadata+prefix+path, "", "").
				is(t, 200, `"resource":"`+issuer+path+`"`, `"authorization_servers":["`+issuer+`"]`)
		}
		send(r.root+"/.well-known/oauth-authorization-server"+prefix, "", "").is(t, 200, `"issuer":"`+issuer+`"`)
	}
}

func TestASignedInUserCallsUntilTheTokenEnds(t *testing.T) {
	r, user := startSignIn(t)
	user.User = "7"
	first := user.SignIn(nil)
	send(r.mcp, first.Get("access_token"), getIssue(2)).is(t, 200, "owner7")
	send(r.mcp, first.Get("access_token"), createIssue).is(t, 200, "owner7")

	second := user.Refresh(first.Get("refresh_token"), nil)
	send(r.mcp, first.Get("access_token"), getIssue(2)).is(t, 401, `error="invalid_token"`)
	send(r.mcp, second.Get("access_token"), getIssue(2)).is(t, 200, "owner7")

	user.Revoke(second.Get("access_token")) // on both replicas
	user.Revoke(second.Get("access_token"))
	send(r.mcp, second.Get("access_token"), initialize).is(t, 401, `error="invalid_token"`)
}

func TestOnlyTokensForThisResourceAreTaken(t *testing.T) {
	r, user := startSignIn(t)
	tokens := user.SignIn(url.Values{"resource": {publicURL + "/mcp/readonly"}})
	refused := append(r.oauth.Secrets(), tokens.Get("access_token"), tokens.Get("refresh_token"), "gmcp2.AAAA")
	for _, token := range refused {
		send(r.mcp, token, initialize).is(t, 401, `error="invalid_token"`, "resource_metadata")
	}
	send(r.mcp+"/readonly?access_token="+tokens.Get("access_token"), "", initialize).is(t, 401)
	n := r.checks.Load()
	if n != 0 {
		t.Errorf("%d of them were passed on to GitLab", n)
	}
	send(r.mcp+"/readonly", tokens.Get("access_token"), getIssue(2)).is(t, 200, "owner1")
	send(r.mcp, "glpat-user-2", getIssue(2)).is(t, 200, "owner2")

	both := signInSettings
	both.AuthMode = "oauth"
	gitlabsOwn := strings.Repeat("0f", 32)
	send(r.twin(t, hosting.Options{HTTP: both}).mcp, gitlabsOwn, initialize).is(t, 401, "GitLab rejected")
}

func TestAUserCanChooseToOnlyRead(t *testing.T) {
	r, user := startSignIn(t)
	send(r.mcp+"/readonly", "user-1", getIssue(2)).is(t, 200, "owner1")
	send(r.mcp+"/readonly", "user-1", createIssue).is(t, 200, `"isError":true`, "read-only")
	send(r.mcp, "user-1", createIssue).is(t, 200, "owner1")
	n := r.checks.Load()
	if n != 1 {
		t.Errorf("the token was checked %d times", n)
	}
	narrowed := user.Refresh(user.SignIn(nil).Get("refresh_token"), url.Values{"scope": {"read_api"}})
	send(r.mcp, narrowed.Get("access_token"), createIssue).is(t, 200, `"isError":true`, "read-only")
}

func TestAFineGrainedTokenThatMayNotReadItsUserIsLetIn(t *testing.T) {
	send(start(t, "dynamic", config.HTTP{}).mcp, "granular-user-3", getIssue(2)).is(t, 200, "owner3")
}

func TestATraceReachesGitLab(t *testing.T) {
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	r := start(t, "dynamic", config.HTTP{})
	send(r.mcp, "user-1", getIssue(2), "Traceparent", parent).is(t, 200)
	got := r.traceparent.Load()
	if got != parent {
		t.Errorf("GitLab got %q", got)
	}
}

func TestACallThatOutlastsTheDrainSaysWhatItDid(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{}).twin(t, hosting.Options{Drain: time.Millisecond})
	defer close(r.hold)
	answered := make(chan answer)
	go func() {
		answered <- send(r.mcp, "user-1", toolCall("issue.update", `"issue_iid":99,"state_event":"close"`, ""))
	}()
	eventually(t, "the write reaches GitLab", func() bool { return r.holding.Load() > 0 })
	if err := r.stop(); err != nil {
		t.Error(err)
	}
	(<-answered).is(t, 200, `"isError":true`, "may have happened")
}

func TestAURLOnGitLabsPublicNameIsUnderstood(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{})
	byURL := func(host string) string {
		return strings.Replace(getIssue(2), `"42"`, `"https://`+host+`/g/p/-/issues/2"`, 1)
	}
	send(r.mcp, "user-1", byURL("code.example.com")).is(t, 200, "owner1")
	send(r.mcp, "user-1", byURL("other.example.com")).is(t, 200, `"isError":true`, "other.example.com")
}
