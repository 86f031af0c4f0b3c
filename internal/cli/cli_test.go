package cli_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/zalando/go-keyring"

	"github.com/gitlab-mcp/gitlab-mcp/internal/cli"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"gitlab-mcp": func() {
			keyring.MockInitWithError(keyring.ErrUnsupportedPlatform)
			os.Exit(cli.Run("1.2.3", os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
		},
		"browser": func() {
			page, err := http.Get(os.Args[1])
			if err == nil {
				page.Body.Close()
			}
		},
	})
}

// gitLab takes a token's name for its scope; "expired" is refused and "soon" expires tomorrow.
func gitLab(w http.ResponseWriter, r *http.Request) {
	token := strings.TrimPrefix(r.Header.Get("Private-Token"), "glpat-")
	answer := func(status int, body string) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
	switch path := r.URL.Path; {
	case path == "/oauth/authorize":
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+r.FormValue("state"), http.StatusFound)
	case path == "/oauth/token":
		answer(200, `{"access_token":"glpat-api","refresh_token":"r","expires_in":7200}`)
	case path == "/oauth/revoke":
		answer(200, `{}`)
	case !strings.HasPrefix(path, "/api/"):
		_, _ = io.WriteString(w, "<html>Sign in</html>")
	case token == "" || token == "expired":
		answer(401, `{"message":"401 Unauthorized"}`)
	case token == "granular" && path == "/api/v4/user":
		answer(403, `{"error":"insufficient_granular_scope","error_description":"Access denied: [User: Read]"}`)
	case token == "mcp":
		answer(403, `{"error":"insufficient_scope","scope":"api read_api"}`)
	case path == "/api/v4/user":
		answer(200, `{"id":1,"username":"test-user"}`)
	case path == "/api/v4/personal_access_tokens/self" && token == "soon":
		tomorrow := time.Now().AddDate(0, 0, 1).Format(time.DateOnly)
		answer(200, fmt.Sprintf(`{"scopes":["api"],"expires_at":%q}`, tomorrow))
	case path == "/api/v4/personal_access_tokens/self":
		answer(200, fmt.Sprintf(`{"scopes":[%q]}`, token))
	case path == "/api/v4/metadata", path == "/api/v4/version":
		answer(200, `{"version":"19.0.0","enterprise":false}`)
	case path == "/api/v4/projects/group/project/issues/1":
		answer(200, `{"iid":1,"title":"Red\u001b[31m\u009b2J","description":"a\u001b]0;x\u0007\rb"}`)
	default:
		answer(404, `{"message":"404 Not Found"}`)
	}
}

// tunnel is a proxy that wants a password and leads every host to one loopback server.
func tunnel(to net.Addr) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		server, err := net.Dial("tcp", to.String())
		if err != nil {
			return
		}
		defer server.Close()
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, server) }()
		_, _ = io.Copy(server, client)
	}
}

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// In a script, GITLAB_URL is the small mock above, and SAMPLE a sample GitLab of its own.
func TestScripts(t *testing.T) {
	plain := serve(t, http.HandlerFunc(gitLab))
	private := httptest.NewUnstartedServer(http.HandlerFunc(gitLab))
	private.Config.ErrorLog = log.New(io.Discard, "", 0)
	private.StartTLS()
	t.Cleanup(private.Close)
	proxy := serve(t, tunnel(private.Listener.Addr()))
	closed := httptest.NewServer(nil)
	closed.Close()

	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(e *testscript.Env) error {
		sample := httptest.NewServer(demo.New())
		e.Defer(sample.Close)
		home := filepath.Join(e.WorkDir, "home")
		e.Vars = append(e.Vars,
			"HOME="+home,
			"USERPROFILE="+home,
			"AppData="+home,
			"BROWSER=browser",
			"GIT_CEILING_DIRECTORIES="+filepath.Dir(e.WorkDir),
			"GITLAB_URL="+plain.URL,
			"SAMPLE="+sample.URL,
			"PRIVATE="+private.URL,
			"CLOSED="+closed.URL,
			"PROXY="+proxy.Listener.Addr().String(),
		)
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw})
		return os.WriteFile(filepath.Join(e.WorkDir, "ca.pem"), authority, 0o600)
	}})
}
