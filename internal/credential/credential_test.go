package credential_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zalando/go-keyring"
	"golang.org/x/oauth2"

	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
	"github.com/gitlab-mcp/gitlab-mcp/internal/credential"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// provider is GitLab's OAuth side: each grant kills both tokens of the one before.
type provider struct {
	mu        sync.Mutex
	grants    int
	challenge string
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	refuse := func(status int, code string) { w.WriteHeader(status); fmt.Fprintf(w, `{"error":%q}`, code) }
	switch {
	case r.URL.Path == "/api/v4/user":
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer access-", p.grants) {
			refuse(401, "invalid_token")
		}
	case r.FormValue("client_id") != "app":
		refuse(401, "invalid_client")
	case r.URL.Path == "/oauth/authorize":
		p.challenge = r.FormValue("code_challenge")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+r.FormValue("state"), http.StatusFound)
	case r.URL.Path == "/oauth/authorize_device":
		fmt.Fprint(w, `{"device_code":"d","user_code":"ABCD","verification_uri":"here","interval":1,"expires_in":300}`)
	case r.FormValue("device_code") == "d", r.FormValue("refresh_token") == fmt.Sprint("refresh-", p.grants),
		r.FormValue("code") == "c" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == p.challenge:
		p.grants++
		fmt.Fprintf(w, `{"access_token":"access-%d","refresh_token":"refresh-%[1]d","expires_in":7200}`, p.grants)
	default:
		refuse(400, "invalid_grant")
	}
}

// start gives a test its own home folder, key store and GitLab.
func start(t *testing.T) (*gitlab.Instance, *provider, string) {
	home := t.TempDir()
	p := new(provider)
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "AppData", "GLAB_CONFIG_DIR"} {
		t.Setenv(name, home)
	}
	keyring.MockInit()
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	return at(server.URL), p, home
}

func at(address string) *gitlab.Instance {
	instance, _ := gitlab.NewInstance(gitlab.Options{URL: address})
	return instance
}

func source(instance *gitlab.Instance, c config.Config) *credential.Source {
	return credential.NewSource(&c, credential.NewStore(instance))
}

func storePath() string {
	dir, _ := os.UserConfigDir()
	return filepath.Join(dir, "gitlab-mcp", "credentials.json")
}

func tenCalls(t *testing.T, clients ...*gitlab.Client) error {
	var calls sync.WaitGroup
	errs := make([]error, 10)
	for i := range errs {
		calls.Go(func() {
			_, errs[i] = clients[i%len(clients)].Do(t.Context(), &gitlab.Request{Method: "GET", Path: "/api/v4/user"})
		})
	}
	calls.Wait()
	return errors.Join(errs...)
}

func TestTokenCommandIsRunOnceMoreAfterA401(t *testing.T) {
	instance, _, home := start(t)
	t.Chdir(home)
	const command = "echo run >> runs; read -r t < token; echo ${t:-stale}; echo access-0 > token; echo a second line"
	client := instance.Client(source(instance, config.Config{TokenCommand: command}))
	err := tenCalls(t, client)
	runs, _ := os.ReadFile("runs")
	if err != nil || string(runs) != "run\nrun\n" {
		t.Errorf("%q, %v", runs, err)
	}
	_, err = source(instance, config.Config{TokenCommand: "echo secret; exit 3"}).Token(t.Context())
	if err == nil || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}

func TestTokenFileIsReadAgain(t *testing.T) {
	instance, _, home := start(t)
	path := filepath.Join(home, "token")
	client := instance.Client(source(instance, config.Config{TokenFile: path}))
	for _, step := range [][2]string{
		{"\n", "GITLAB_MCP_TOKEN_FILE: there is no token"},
		{"a b", "spaces"},
		{"stale", "401"},
		{"\uFEFF\"access-0\"\r\n", "<nil>"},
	} {
		_ = os.WriteFile(path, []byte(step[0]), 0o600)
		if err := tenCalls(t, client); !strings.Contains(fmt.Sprint(err), step[1]) {
			t.Errorf("%q gave %v", step[0], err)
		}
	}
}

func TestOAuthFlows(t *testing.T) {
	instance, _, _ := start(t)
	oauth := credential.OAuth{Instance: instance, ClientID: "app", Scope: "api"}
	visit := func(address string) {
		page, err := http.Get(address)
		if err == nil {
			page.Body.Close()
		}
	}
	login, err := oauth.Browser(t.Context(), func(address string) {
		visit(strings.NewReplacer("state=", "state=other", "code_challenge=", "code_challenge=other").Replace(address))
		visit(address)
	})
	if err != nil || login.Token != "access-1" || login.RefreshToken != "refresh-1" {
		t.Errorf("browser: %+v, %v", login, err)
	}
	var shown string
	login, err = oauth.Device(t.Context(), func(address, code string) { shown = address + code })
	if err != nil || login.Token != "access-2" || shown != "hereABCD" {
		t.Errorf("device: %+v, %q, %v", login, shown, err)
	}
	oauth.ClientID = "mistyped"
	if _, err = oauth.Device(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "application id") {
		t.Error(err)
	}
}

// Sources with stores of their own share only the file and its lock, as processes do.
func TestOneRefreshForAllCallsAndProcesses(t *testing.T) {
	for _, old := range []credential.Credential{{Token: "rejected"}, {Token: "expired", Expiry: time.Now()}} {
		instance, p, _ := start(t)
		old.RefreshToken = "refresh-0"
		old.ClientID = "app"
		_, _ = credential.NewStore(instance).Save(t.Context(), old, false)
		process := func() *gitlab.Client { return instance.Client(source(instance, config.Config{})) }
		err := errors.Join(tenCalls(t, process(), process(), process()), tenCalls(t, process()))
		if err != nil || p.grants != 1 {
			t.Errorf("%s: %d refreshes, %v", old.Token, p.grants, err)
		}
		p.grants = 9
		if err := tenCalls(t, process()); err == nil || !strings.Contains(err.Error(), "login --client-id app") {
			t.Errorf("a revoked login gave %v", err)
		}
	}
}

func TestWhereLoginsAreKept(t *testing.T) {
	for _, keyStoreWorks := range []bool{true, false} {
		instance, _, _ := start(t)
		if !keyStoreWorks {
			keyring.MockInitWithError(errors.New("no key store"))
		}
		store := credential.NewStore(instance)
		_, err := store.Save(t.Context(), credential.Credential{Token: "secret"}, true)
		text, _ := os.ReadFile(storePath())
		info, _ := os.Stat(storePath())
		if err != nil || strings.Contains(string(text), "secret") == keyStoreWorks ||
			!strings.Contains(string(text), `"version": 1`) ||
			info.Mode() != 0o600 {
			t.Errorf("%s, %v, %v", text, info.Mode(), err)
		}
		own, _ := source(instance, config.Config{}).Token(t.Context())
		other, _ := source(at("other.test"), config.Config{}).Token(t.Context())
		_, _ = store.Delete(t.Context())
		after, _ := source(instance, config.Config{}).Token(t.Context())
		kept, _ := keyring.Get("gitlab-mcp", instance.URL().String())
		if own != "secret" || other+after+kept != "" {
			t.Errorf("own %q, another instance's %q, after logout %q and %q", own, other, after, kept)
		}
	}
}

func TestAStoreOfAnotherFormatIsNotOverwritten(t *testing.T) {
	instance, _, _ := start(t)
	_ = os.MkdirAll(filepath.Dir(storePath()), 0o700)
	for text, want := range map[string]string{`{"version":2}`: "upgrade", "{": "damaged"} {
		_ = os.WriteFile(storePath(), []byte(text), 0o600)
		_, err := credential.NewStore(instance).Save(t.Context(), credential.Credential{Token: "t"}, false)
		after, _ := os.ReadFile(storePath())
		if !strings.Contains(fmt.Sprint(err), want) || string(after) != text {
			t.Errorf("%s became %s, %v", text, after, err)
		}
	}
}

func TestGlabLendsOnlyThatHostsToken(t *testing.T) {
	_, _, home := start(t)
	_ = os.WriteFile(
		filepath.Join(home, "config.yml"),
		[]byte("token: global\nhosts:\n  a.test:\n    token: !!null for-a\n  b.test:\n    token:\n    user: someone\n"),
		0o600,
	)
	_ = keyring.Set("glab:b.test", "", "for-b")
	for address, want := range map[string]string{
		"a.test": "for-a", "b.test": "for-b", "http://a.test": "", "a.test:8443": "", "x.a.test": "",
	} {
		got, err := source(at(address), config.Config{}).Token(t.Context())
		if got != want || err != nil {
			t.Errorf("%s got %q, %v", address, got, err)
		}
	}
}
