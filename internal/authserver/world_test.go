package authserver_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver"
	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver/authtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const (
	issuer   = "https://mcp.example.com"
	otherKey = "5b1e09c7a4f8d2366e0b9a7c1d4f8e23"
)

// A world is a registered client, the server and GitLab, all in memory, with a clock that the test moves.
type world struct {
	*authtest.Client
	t       testing.TB
	options authserver.Options
	server  *authserver.Server
	gitlab  *authtest.GitLab
	outage  http.HandlerFunc // answers in GitLab's place
	elapsed time.Duration
}

func newWorld(t testing.TB) *world {
	w := &world{t: t, gitlab: &authtest.GitLab{RedirectURI: issuer + "/oauth/callback"}}
	instance, _ := gitlab.NewInstance(gitlab.Options{URL: "https://gitlab.example.com", Transport: w})
	w.options = authserver.Options{
		Issuer:       issuer,
		Keys:         authtest.Key,
		Instance:     instance,
		ClientID:     authtest.ApplicationID,
		ClientSecret: authtest.ApplicationSecret,
		Now:          func() time.Time { return time.Now().Add(w.elapsed) },
	}
	w.restart()
	w.Client = w.stranger()
	return w
}

// restart takes up changed options.
func (w *world) restart() {
	var err error
	w.server, err = authserver.New(w.options)
	if err != nil {
		w.t.Fatal(err)
	}
}

// stranger returns another registered client, in another browser.
func (w *world) stranger() *authtest.Client {
	c := authtest.NewClient(w.t, issuer, w)
	c.Register("")
	return c
}

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	r = r.Clone(r.Context())
	if r.Body == nil {
		r.Body = http.NoBody
	}
	switch {
	case r.URL.Host == "mcp.example.com":
		if password, ok := r.URL.User.Password(); ok {
			r.SetBasicAuth(r.URL.User.Username(), password)
		}
		w.server.ServeHTTP(recorder, r)
	case w.outage != nil:
		w.outage(recorder, r)
	default:
		w.gitlab.ServeHTTP(recorder, r)
	}
	return recorder.Result(), nil
}

// with builds changes to a request from names and values. An empty value leaves the parameter out.
func with(pairs ...string) url.Values {
	changes := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		changes[pairs[i]] = strings.Fields(pairs[i+1])
	}
	return changes
}

func (w *world) want(a authtest.Answer, status int, texts ...string) authtest.Answer {
	w.t.Helper()
	all := fmt.Sprint(a.Header, a.Body)
	if a.Status != status {
		w.t.Errorf("status %d, want %d: %s", a.Status, status, all)
	}
	for _, text := range texts {
		if !strings.Contains(all, text) {
			w.t.Errorf("%q is missing from %s", text, all)
		}
	}
	return a
}

// refused wants the standard's error, and no redirect.
func (w *world) refused(a authtest.Answer, status int, code string) {
	w.t.Helper()
	w.want(a, status, code)
	if a.Location() != "" || a.Get("access_token") != "" {
		w.t.Errorf("a refusal gave %+v", a)
	}
}

// sentBack wants an error at the client's redirect URI.
func (w *world) sentBack(a authtest.Answer, code string) {
	w.t.Helper()
	w.want(a, http.StatusSeeOther, "Location:["+authtest.RedirectURI+"?")
	if a.Param("error") != code || a.Param("iss") != issuer || a.Param("state") != "a state & more" {
		w.t.Errorf("want %s, got %s", code, a.Location())
	}
}

// opens reports whether an access token leads to one that GitLab accepts.
func (w *world) opens(token string, at authserver.Resource) bool {
	access, err := w.server.Open(token, at)
	_, isGood := w.gitlab.Lookup(access.GitLabToken)
	return err == nil && isGood
}

func (w *world) holds(condition bool, claim string) {
	w.t.Helper()
	if !condition {
		w.t.Error("it is not so that " + claim)
	}
}

// altered changes one character in the middle of a sealed value.
func altered(sealed string) string {
	middle := len(sealed) / 2
	other := "A"
	if sealed[middle] == 'A' {
		other = "B"
	}
	return sealed[:middle] + other + sealed[middle+1:]
}
