package credential_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
	"github.com/gitlab-mcp/gitlab-mcp/internal/credential"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saveExpired(t *testing.T, instance *gitlab.Instance) {
	login := credential.Credential{Token: "expired", RefreshToken: "refresh-0", ClientID: "app", Expiry: time.Now()}
	_, err := credential.NewStore(instance).Save(t.Context(), login, false)
	must(t, err)
}

// blockStore lets the store be read but not replaced, even by root: its name leaves no room for a temporary one.
func blockStore(t *testing.T) (unblock func()) {
	long := filepath.Join(filepath.Dir(storePath()), strings.Repeat("n", 255))
	must(t, os.Rename(storePath(), long))
	must(t, os.Symlink(long, storePath()))
	return func() { must(t, os.Rename(long, storePath())) }
}

func TestALoginIsNotSpentWhileTheStoreCannotBeWritten(t *testing.T) {
	instance, p, _ := start(t)
	saveExpired(t, instance)
	unblock := blockStore(t)
	_, err := source(instance, config.Config{}).Token(t.Context())
	if err == nil || !strings.Contains(err.Error(), "cannot be written") || p.grants != 0 {
		t.Errorf("%d refreshes, %v", p.grants, err)
	}
	unblock()
	must(t, tenCalls(t, instance.Client(source(instance, config.Config{}))))
}

func TestALoginSurvivesAStoreThatFailsDuringTheRefresh(t *testing.T) {
	_, p, _ := start(t)
	unblock := make(chan func(), 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/oauth/token" && len(unblock) == 0 {
			unblock <- blockStore(t)
		}
		p.ServeHTTP(w, r)
	}))
	defer server.Close()
	instance := at(server.URL)
	saveExpired(t, instance)
	store := credential.NewStore(instance)
	must(t, tenCalls(t, instance.Client(credential.NewSource(&config.Config{}, store))))
	(<-unblock)()
	must(t, store.Close())
	must(t, tenCalls(t, instance.Client(source(instance, config.Config{}))))
}

func TestNoRefreshBeginsOnceTheProgramEnds(t *testing.T) {
	instance, p, _ := start(t)
	saveExpired(t, instance)
	store := credential.NewStore(instance)
	must(t, store.Close())
	if _, err := credential.NewSource(&config.Config{}, store).Token(t.Context()); err == nil || p.grants != 0 {
		t.Errorf("%d refreshes, %v", p.grants, err)
	}
}

func TestAnOutageIsNoReasonToLogInAgain(t *testing.T) {
	start(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer server.Close()
	saveExpired(t, at(server.URL))
	_, err := source(at(server.URL), config.Config{}).Token(t.Context())
	if err == nil || strings.Contains(err.Error(), "gitlab-mcp login") {
		t.Error(err)
	}
}

func TestAnExpiredGlabLoginSaysHowToRenewIt(t *testing.T) {
	instance, _, home := start(t)
	for expiry, expired := range map[string]bool{
		"13 Mar 23 15:47 GMT": true, "2023-03-13T15:47:00Z": true, "2099-01-01T00:00:00Z": false,
	} {
		settings := "hosts:\n  " + instance.URL().Host + ":\n    api_protocol: http\n    token: old\n" +
			"    is_oauth2: \"true\"\n    oauth2_expiry_date: " + expiry + "\n"
		must(t, os.WriteFile(filepath.Join(home, "config.yml"), []byte(settings), 0o600))
		err := tenCalls(t, instance.Client(source(instance, config.Config{})))
		if err == nil || strings.Contains(err.Error(), "glab auth status") != expired {
			t.Errorf("with the expiry %s: %v", expiry, err)
		}
	}
}

// The file and the key store's entry are as the first release, commit 40d378c, wrote them.
func TestLoginsOfFormatVersion1Open(t *testing.T) {
	start(t)
	released, err := os.ReadFile("testdata/credentials-v1.json")
	must(t, err)
	must(t, os.MkdirAll(filepath.Dir(storePath()), 0o700))
	must(t, os.WriteFile(storePath(), released, 0o600))
	const entry = `{"token":"kept-token","refresh_token":"refresh-0","client_id":"app"}`
	must(t, keyring.Set("gitlab-mcp", "https://keys.test", entry))
	for address, want := range map[string]string{
		"token.test": "plain-token", "http://oauth.test:8080/gitlab": "oauth-token", "keys.test": "kept-token",
	} {
		got, err := source(at(address), config.Config{}).Token(t.Context())
		if got != want || err != nil {
			t.Errorf("%s got %q, %v", address, got, err)
		}
	}
	login, err := credential.NewStore(at("http://oauth.test:8080/gitlab")).Delete(t.Context())
	if err != nil || login.RefreshToken != "refresh-0" || login.ClientID != "app" || login.Expiry.Year() != 2099 {
		t.Errorf("%+v, %v", login, err)
	}
}
