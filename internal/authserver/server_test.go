package authserver_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver"
	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver/authtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

func run(t *testing.T, cases map[string]func(*world)) {
	for name, check := range cases {
		t.Run(name, func(t *testing.T) { check(newWorld(t)) })
	}
}

// The cases of the next three tests are the MUSTs that MCP's authorization specification (2026-07-28), its security
// best practices and OAuth 2.1 lay on an authorization server and a proxy. Those on metadata documents are in
// documents_test.go, and those on the resource server in package hosting.

func TestDiscoveryAndRegistrationMUSTs(t *testing.T) {
	run(t, map[string]func(*world){
		"metadata names the issuer, PKCE and iss": func(w *world) {
			w.want(w.Visit(issuer+"/.well-known/oauth-authorization-server"), 200,
				`"issuer":"`+issuer+`"`,
				`"code_challenge_methods_supported":["S256"]`,
				`"authorization_response_iss_parameter_supported":true`,
				`"client_id_metadata_document_supported":false`)
		},
		"redirect URIs are https or loopback": func(w *world) {
			for _, address := range []string{
				"http://app.example.com/", "javascript:alert(1)", "editor://callback", "/relative", "https:///x",
				"https://app.example.com/#x", "https://me@app.example.com/", `https://app.example.com\.evil.example/`,
				"http://127.0.0.1.example.com/", "https://аpp.example.com/", "https://%D0%B0pp.example.com/",
				"https://app.example.com/" + strings.Repeat("x", 512),
			} {
				w.refused(w.Register(fmt.Sprintf(`{"redirect_uris":[%q]}`, address)), 400, "invalid_redirect_uri")
			}
			w.want(w.Register(`{"redirect_uris":["editor://callback","http://localhost:8787/"]}`), 201,
				`"redirect_uris":["http://localhost:8787/"]`)
		},
		"bad metadata gets the standard's error": func(w *world) {
			tooLarge := `{"client_name":"` + strings.Repeat("x", 1<<20) + `"}`
			for _, body := range []string{"[", `{"redirect_uris":1}`, `{"token_endpoint_auth_method":"x"}`, tooLarge} {
				w.refused(w.Register(body), 400, "invalid_client_metadata")
			}
		},
		"a confidential client shows its own secret": func(w *world) {
			metadata := `{"token_endpoint_auth_method":"client_secret_basic",` +
				`"redirect_uris":["http://127.0.0.1/callback"]}`
			othersSecret := w.Register(metadata).Get("client_secret")
			secret := w.want(w.Register(metadata), 201, `"client_secret_expires_at":0`).Get("client_secret")
			code := w.Code(nil)
			w.refused(w.Redeem(code, nil), 401, "invalid_client")
			w.refused(w.Redeem(code, with("client_secret", othersSecret)), 401, "invalid_client")
			tokens := w.want(w.Redeem(code, with("client_secret", secret)), 200)
			w.Issuer = "https://" + w.ID + ":" + secret + "@mcp.example.com"
			w.want(w.Refresh(tokens.Get("refresh_token"), with("client_id", "")), 200)
		},
	})
}

func TestBrowserMUSTs(t *testing.T) {
	run(t, map[string]func(*world){
		"each client needs consent before GitLab is asked": func(w *world) {
			w.SignIn(nil)
			w.Register("")
			page := w.want(w.Authorize(nil), 200, "Test client", "<code>api</code>", authtest.RedirectURI,
				"<strong>127.0.0.1</strong>", "any program can use any name")
			w.holds(!strings.Contains(fmt.Sprint(page.Header), "gitlab-mcp-state"), "the state waits for consent")
			w.sentBack(w.Decide(page, "deny"), "access_denied")
		},
		"the page cannot be framed": func(w *world) {
			w.want(w.Authorize(nil), 200, "frame-ancestors 'none'", "X-Frame-Options:[DENY]", "no-store")
		},
		"a client's name stays text": func(w *world) {
			w.Register(`{"client_name":"<img src=x>\"%s\u202e\n!","redirect_uris":["https://a.example/?\"><b>"]}`)
			w.want(w.Authorize(with("redirect_uri", "")), 200, "&lt;img src=x&gt;&#34;%s !<", "?&#34;&gt;&lt;b&gt;")
		},
		"cookies are the host's own": func(w *world) {
			page := w.Authorize(nil)
			for _, answer := range []authtest.Answer{page, w.Decide(page, "allow")} {
				w.want(answer, answer.Status, "Set-Cookie:[__Host-",
					"Path=/; Max-Age=600; HttpOnly; Secure; SameSite=Lax")
			}
		},
		"another browser's form is refused": func(w *world) {
			w.Authorize(nil)
			page := w.stranger().Authorize(nil)
			w.refused(w.Decide(page, "allow"), 403, "invalid_request")
			w.ForgetCookies()
			w.refused(w.Decide(page, "allow"), 403, "invalid_request")
		},
		"an unknown client is sent nowhere": func(w *world) {
			for _, id := range []string{"", "x", altered(w.ID), "https://app.example.com/client.json"} {
				w.refused(w.Authorize(with("client_id", id)), 400, "invalid_client")
			}
		},
		"redirect URIs match exactly, but for a loopback port": func(w *world) {
			w.Register(`{"redirect_uris":["https://app.example.com/cb?a=%20","http://127.0.0.1/callback"]}`)
			for _, address := range []string{
				"", "https://app.example.com/cb", "https://app.example.com:8443/cb?a=%20",
				"https://APP.example.com/cb?a=%20",
				"http://127.0.0.1:1/callback/", "http://localhost:1/callback", "http://127.0.0.1:1/x/../callback",
				"http://127.0.0.1:1@evil.example/callback", authtest.RedirectURI + " https://evil.example/",
			} {
				w.refused(w.Authorize(with("redirect_uri", address)), 400, "invalid_request")
			}
			w.SignIn(nil)
			back := w.Visit(w.Callback(with("redirect_uri", "https://app.example.com/cb?a=%20")))
			w.want(back, 303, "https://app.example.com/cb?a=%20&code=")
		},
		"PKCE with S256 is required": func(w *world) {
			w.sentBack(w.Authorize(with("code_challenge", "")), "invalid_request")
			w.sentBack(w.Authorize(with("code_challenge", "short")), "invalid_request")
			w.sentBack(w.Authorize(with("code_challenge_method", "plain")), "invalid_request")
			w.sentBack(w.Authorize(with("code_challenge_method", "")), "invalid_request")
			w.sentBack(w.Authorize(with("response_type", "token")), "unsupported_response_type")
		},
		"a fault is no open redirect": func(w *world) {
			w.Register(`{"redirect_uris":["https://evil.example/"]}`)
			w.refused(w.Authorize(with("redirect_uri", "", "code_challenge", "")), 400, "Return to evil.example")
		},
		"the resource is this server": func(w *world) {
			for _, other := range []string{"https://other.example.com/mcp", issuer + "/x", issuer + "/mcp#x", "mcp"} {
				w.sentBack(w.Authorize(with("resource", other)), "invalid_target")
			}
			for _, own := range []string{"", issuer, issuer + "/", "HTTPS://MCP.example.com:443/mcp/"} {
				w.holds(w.opens(w.SignIn(with("resource", own)).Get("access_token"), authserver.Full), own+" is /mcp")
			}
		},
		"the answer has the client's state and our issuer": func(w *world) {
			back := w.Visit(w.Callback(url.Values{"state": {"<\xff>"}}))
			w.holds(back.Param("state") == "<\xff>" && back.Param("iss") == issuer, "both are in "+back.Location())
			w.sentBack(w.Visit(w.AtGitLab(w.Decide(w.Authorize(nil), "allow"), "deny")), "access_denied")
		},
		"a state is ours, and works once": func(w *world) {
			callback := w.Callback(nil)
			w.refused(w.Visit(issuer+"/oauth/callback?code=x"), 400, "invalid_request")
			w.refused(w.Visit(altered(callback)), 400, "invalid_request")
			w.want(w.Visit(callback), 303, "code=")
			w.refused(w.Visit(callback), 400, "invalid_request")
		},
		"a state works only in the browser that consented": func(w *world) {
			w.Decide(w.Authorize(nil), "allow")
			lure := w.stranger()
			toGitLab := lure.Decide(lure.Authorize(nil), "allow")
			w.refused(w.Visit(w.AtGitLab(toGitLab, "authorize")), 400, "invalid_request")
		},
		"forms and states expire": func(w *world) {
			page := w.Authorize(nil)
			callback := w.Callback(nil)
			w.elapsed = 11 * time.Minute
			w.refused(w.Decide(page, "allow"), 400, "expired")
			w.refused(w.Visit(callback), 400, "expired")
		},
	})
}

func TestTokenMUSTs(t *testing.T) {
	run(t, map[string]func(*world){
		"a code is bound to client, verifier, redirect URI and resource, and works once": func(w *world) {
			code := w.Code(nil)
			w.refused(w.Redeem(altered(code), nil), 400, "invalid_grant")
			w.refused(w.Redeem(code, with("client_id", w.stranger().ID)), 400, "invalid_grant")
			w.refused(w.Redeem(code, with("client_id", "")), 401, "invalid_client")
			w.refused(w.Redeem(code, with("code_verifier", w.stranger().Verifier)), 400, "invalid_grant")
			w.refused(w.Redeem(code, with("code_verifier", "")), 400, "invalid_request")
			w.refused(w.Redeem(code, with("redirect_uri", "http://127.0.0.1:1/callback")), 400, "invalid_grant")
			w.refused(w.Redeem(code, with("resource", "https://other.example.com")), 400, "invalid_target")
			w.refused(w.Redeem(code, with("code", code+" "+code)), 400, "invalid_request")
			w.refused(w.Redeem(code, with("grant_type", "password")), 400, "unsupported_grant_type")
			w.want(w.Redeem(code, nil), 200, "no-store", `"token_type":"Bearer"`, `"expires_in":7200`, `"scope":"api"`)
			w.refused(w.Redeem(code, nil), 400, "invalid_grant")
		},
		"codes and tokens expire": func(w *world) {
			code := w.Code(nil)
			tokens := w.SignIn(nil)
			w.elapsed = 6 * time.Minute
			w.refused(w.Redeem(code, nil), 400, "invalid_grant")
			w.holds(w.opens(tokens.Get("access_token"), authserver.Full), "a young token opens")
			w.elapsed = 2 * time.Hour
			w.holds(!w.opens(tokens.Get("access_token"), authserver.Full), "an old token is refused")
			w.elapsed = 91 * 24 * time.Hour
			w.refused(w.Refresh(tokens.Get("refresh_token"), nil), 400, "invalid_grant")
		},
		"GitLab's tokens never reach the client": func(w *world) {
			w.want(w.Refresh(w.SignIn(nil).Get("refresh_token"), nil), 200)
			for _, secret := range append(w.gitlab.Secrets(), authtest.ApplicationSecret) {
				for _, answer := range w.Answers {
					isOurs := answer.Header.Get("X-Gitlab-Meta") == ""
					w.holds(!isOurs || !strings.Contains(fmt.Sprint(answer), secret), "they stay sealed")
				}
			}
		},
		"each sealed value serves one purpose": func(w *world) {
			tokens := w.SignIn(nil)
			for _, other := range []string{w.ID, w.Code(nil), tokens.Get("refresh_token")} {
				w.holds(!w.opens(other, authserver.Full), "only an access token opens")
			}
			w.refused(w.Refresh(tokens.Get("access_token"), nil), 400, "invalid_grant")
			state := w.Decide(w.Authorize(nil), "allow").Param("state")
			w.refused(w.Redeem(state, nil), 400, "invalid_grant")
		},
		"a token is for one server": func(w *world) {
			token := w.SignIn(nil).Get("access_token")
			w.options.Issuer = "https://other.example.com"
			w.restart()
			w.holds(!w.opens(token, authserver.Full), "another server with the same key refuses it")
		},
		"a read-only grant cannot grow": func(w *world) {
			tokens := w.want(w.SignIn(with("resource", issuer+"/mcp/readonly", "scope", "api")), 200, `"read_api"`)
			w.holds(!w.opens(tokens.Get("access_token"), authserver.Full), "it is refused at /mcp")
			access, _ := w.server.Open(tokens.Get("access_token"), authserver.ReadOnly)
			grant, _ := w.gitlab.Lookup(access.GitLabToken)
			w.holds(access.ReadOnly && grant.Scope == "read_api", "GitLab's token only reads")
			w.refused(w.Refresh(tokens.Get("refresh_token"), with("resource", issuer+"/mcp")), 400, "invalid_target")
			w.want(w.Refresh(tokens.Get("refresh_token"), with("scope", "api")), 200, `"scope":"read_api"`)
		},
		"a broader token serves a narrower resource": func(w *world) {
			w.holds(w.opens(w.SignIn(nil).Get("access_token"), authserver.ReadOnly), "it opens at /mcp/readonly")
		},
		"refresh tokens rotate, and are their client's": func(w *world) {
			old := w.SignIn(nil)
			w.refused(w.stranger().Refresh(old.Get("refresh_token"), nil), 400, "invalid_grant")
			fresh := w.want(w.Refresh(old.Get("refresh_token"), nil), 200)
			w.refused(w.Refresh(old.Get("refresh_token"), nil), 400, "invalid_grant")
			w.holds(!w.opens(old.Get("access_token"), authserver.Full), "the old token has ended")
			w.holds(w.opens(fresh.Get("access_token"), authserver.Full), "the new token opens")
		},
		"revoking either token ends both": func(w *world) {
			w.want(w.Revoke("unknown"), 200)
			for _, kind := range []string{"access_token", "refresh_token"} {
				tokens := w.SignIn(nil)
				w.refused(w.stranger().Revoke(tokens.Get(kind)), 400, "invalid_grant")
				w.holds(w.opens(tokens.Get("access_token"), authserver.Full), "a stranger ends nothing")
				w.want(w.Revoke(tokens.Get(kind)), 200)
				w.holds(!w.opens(tokens.Get("access_token"), authserver.Full), "it has ended")
				w.refused(w.Refresh(tokens.Get("refresh_token"), nil), 400, "invalid_grant")
			}
		},
	})
}

func TestOperating(t *testing.T) {
	run(t, map[string]func(*world){
		"keys rotate": func(w *world) {
			old := w.SignIn(nil)
			w.options.Keys = otherKey + ", " + authtest.Key
			w.restart()
			fresh := w.want(w.Refresh(old.Get("refresh_token"), nil), 200)
			w.options.Keys = otherKey
			w.restart()
			w.holds(w.opens(fresh.Get("access_token"), authserver.Full), "the first key sealed it")
			_, err := w.server.Open(old.Get("access_token"), authserver.Full)
			w.holds(err != nil, "a dropped key opens nothing")
		},
		"an outage signs nobody out, and revokes nothing": func(w *world) {
			token := w.SignIn(nil).Get("refresh_token")
			for _, status := range []int{200, 502} {
				w.outage = func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Type", "text/html")
					w.WriteHeader(status)
					fmt.Fprint(w, "<html>")
				}
				w.refused(w.Refresh(token, nil), 503, "temporarily_unavailable")
				w.refused(w.Revoke(token), 503, "temporarily_unavailable")
			}
			w.outage = nil
			w.want(w.Refresh(token, nil), 200)
		},
		"a wrong application secret is the operator's fault": func(w *world) {
			w.options.ClientSecret = "wrong"
			w.restart()
			w.refused(w.Redeem(w.Code(nil), nil), 500, "GITLAB_MCP_OAUTH_CLIENT_SECRET")
		},
		"a read-only server asks GitLab for no more": func(w *world) {
			w.options.ReadOnly = true
			w.restart()
			w.want(w.Decide(w.Authorize(with("scope", "api")), "allow"), 303, "scope=read_api")
		},
		"browsers go to GitLab's public name": func(w *world) {
			w.gitlab.PublicURL = "https://code.example.com/git"
			w.want(w.Decide(w.Authorize(nil), "allow"), 303, "[https://code.example.com/git/oauth/authorize?")
		},
		"two sign-ins share a browser": func(w *world) {
			pages := []authtest.Answer{w.Authorize(nil), w.Authorize(nil)}
			first := w.AtGitLab(w.Decide(pages[0], "allow"), "authorize")
			second := w.AtGitLab(w.Decide(pages[1], "allow"), "authorize")
			w.want(w.Visit(first), 303, "code=")
			w.want(w.Visit(second), 303, "code=")
		},
	})
}

func TestStartUpRefusesWhatIsNotSafe(t *testing.T) {
	behindProxy, _ := gitlab.NewInstance(
		gitlab.Options{URL: "gitlab.example.com", Headers: "Authorization: Basic eA=="},
	)
	for _, c := range []struct {
		names  string
		change func(*authserver.Options)
	}{
		{"PUBLIC_URL", func(o *authserver.Options) { o.Issuer = "" }},
		{"PUBLIC_URL", func(o *authserver.Options) { o.Issuer = "http://mcp.example.com" }},
		{"STATE_KEY", func(o *authserver.Options) { o.Keys = "" }},
		{"STATE_KEY", func(o *authserver.Options) { o.Keys = strings.Repeat("secret", 10) }},
		{"STATE_KEY", func(o *authserver.Options) { o.Keys += ",short-old-key" }},
		{"HEADERS", func(o *authserver.Options) { o.Instance = behindProxy }},
	} {
		options := newWorld(t).options
		c.change(&options)
		_, err := authserver.New(options)
		if err == nil || !strings.Contains(err.Error(), c.names) {
			t.Errorf("want an error about %s, got %v", c.names, err)
		}
	}
}
