package gitlab_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const signInPage = "<!DOCTYPE html><title>Sign in</title>"

var download = &gitlab.Request{Method: "GET", Path: "/api/v4/x", Stream: true}

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAProxysPageIsNeverGitLabsAnswer(t *testing.T) {
	labelled := answer(200, signInPage, "Content-Type", "TEXT/HTML; charset=utf-8")
	signIn := listen(t, labelled)
	head := &gitlab.Request{Method: "HEAD", Path: "/api/v4/x"}
	everyKind := []*gitlab.Request{read, write, download, head}
	for name, c := range map[string]struct {
		handler  http.HandlerFunc
		requests []*gitlab.Request
	}{
		"labelled":    {labelled, everyKind},
		"empty":       {answer(200, "", "Content-Type", "text/html"), everyKind},
		"cut short":   {answer(202, "<p>", "Content-Type", "text/html", "Content-Length", "99"), everyKind},
		"mislabelled": {answer(200, "\ufeff\n"+signInPage, "Content-Type", "text/plain"), everyKind[:2]},
		"redirected":  {answer(302, "", "Location", signIn), []*gitlab.Request{read, download, head}},
	} {
		for _, request := range c.requests {
			t.Run(fmt.Sprint(name, " ", request.Method, " ", request.Stream), func(t *testing.T) {
				client, seen := serve(t, c.handler)
				_, err := client.Do(t.Context(), request)
				wantError(t, err, "in front of GitLab", "GITLAB_MCP_HEADERS")
				if seen.Load() != 1 || errors.Is(err, gitlab.ErrOutcomeUnknown) != request.Writes {
					t.Errorf("%d requests, %v", seen.Load(), err)
				}
			})
		}
	}
}

func TestAUsersOwnHTMLIsAFile(t *testing.T) {
	store := listen(t, answer(200, signInPage, "Content-Type", "text/html"))
	for name, handler := range map[string]http.HandlerFunc{
		"repository": answer(200, signInPage, "Content-Type", "text/plain; charset=utf-8"),
		"artifact":   answer(200, signInPage, "Content-Type", "text/html", "Content-Disposition", "attachment"),
		"relayed":    answer(200, signInPage, "Content-Type", "text/html", "X-Gitlab-Meta", "{}"),
		"in a store": answer(302, "", "Location", store, "X-Gitlab-Meta", "{}"),
	} {
		client, _ := serve(t, handler)
		response, err := client.Do(t.Context(), download)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		content, _ := io.ReadAll(response.Stream)
		response.Stream.Close()
		if string(content) != signInPage {
			t.Errorf("%s: got %q", name, content)
		}
	}
}

func TestAProxyThatMishandlesEscapedSlashesIsNamed(t *testing.T) {
	noRoute := answer(404, `{"error":"404 Not Found"}`)
	for _, c := range []struct {
		path    string
		handler http.HandlerFunc
		blamed  bool
	}{
		{"/projects/a%2Fb/wikis", answer(404, signInPage, "Content-Type", "text/html"), true},
		{"/projects/a%2Fb/wikis", answer(400, ""), true},
		{"/projects/a%2Fb/issues/3", noRoute, true},
		{"/projects/1/repository/files/a%2Fb/raw", noRoute, true},
		{"/groups/a%2Fb", noRoute, true},
		{"/projects/a%2Fb/merge_trains", noRoute, false},
		{"/projects/1/issues", noRoute, false},
		{"/projects/a%2Fb", answer(404, `{"message":"404 Project Not Found"}`), false},
		{"/projects/a%2Fb/jobs/1/artifacts/x", answer(404, "404 page not found", "X-Gitlab-Meta", "{}"), false},
	} {
		client, _ := serve(t, c.handler)
		_, err := client.Do(t.Context(), &gitlab.Request{Method: "GET", Path: "/api/v4" + c.path})
		if err == nil || strings.Contains(err.Error(), "AllowEncodedSlashes") != c.blamed {
			t.Errorf("%s: %v", c.path, err)
		}
	}
}

func TestAMissingFileIsNotBlamedOnAProxy(t *testing.T) {
	head := &gitlab.Request{Method: "HEAD", Path: "/api/v4/projects/a%2Fb/repository/files/c"}
	for label, blamed := range map[string]bool{"application/json": false, "text/html": true} {
		client, _ := serve(t, answer(404, "", "Content-Type", label))
		_, err := client.Do(t.Context(), head)
		if err == nil || strings.Contains(err.Error(), "proxy") != blamed {
			t.Errorf("%s: %v", label, err)
		}
	}
}

// echo answers with the named headers of the request.
func echo(names ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for _, name := range names {
			fmt.Fprintf(w, "%s|", r.Header.Get(name))
		}
	}
}

func TestHeadersAsPeopleWriteThem(t *testing.T) {
	address := listen(t, echo("X-Id", "Cookie"))
	for _, text := range []string{
		"X-Id: a:b==, Cookie: c=1; d=2",
		"x-id:a:b==;Cookie:c=1; d=2",
		"X-Id=a:b==\r\nCookie=c=1; d=2\r\n",
		`{"X-Id": "a:b==", "Cookie": "c=1; d=2"}`,
	} {
		got, err := instance(t, gitlab.Options{URL: address, Headers: text}).Client(nil).Do(t.Context(), read)
		if err != nil || got.Body != "a:b==|c=1; d=2|" {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{token, "Sudo: " + token, `{"A": "` + token, `{"A": "` + token + `\nB: c"}`, "A:"} {
		_, err := gitlab.NewInstance(gitlab.Options{URL: address, Headers: text})
		wantError(t, err, "GITLAB_MCP_HEADERS")
	}
}

func TestHeadersAreSecretsOfTheInstanceAlone(t *testing.T) {
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	show := echo("X-Secret", "Private-Token", "Traceparent")
	other := listen(t, show)
	address := listen(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, other, http.StatusFound)
		case "/refused":
			http.Error(w, "bad: "+strings.TrimPrefix(r.Header.Get("X-Secret"), "Key "), http.StatusForbidden)
		default:
			show(w, r)
		}
	})
	i := instance(t, gitlab.Options{URL: address, Headers: "X-Secret: Key SIGNED-secret"})
	client := i.Client(gitlab.StaticToken(token))
	for _, c := range []struct{ path, trace, want string }{
		{"/", parent, "Key SIGNED-secret|" + token + "|" + parent + "|"},
		{"/", parent + "\nA: b", "Key SIGNED-secret|" + token + "||"},
		{"/away", parent, "|||"},
	} {
		got, err := client.Do(gitlab.WithTrace(t.Context(), c.trace, ""), &gitlab.Request{Method: "GET", Path: c.path})
		if err != nil || got.Body != c.want {
			t.Errorf("%s gave %v, %v", c.path, got, err)
		}
	}
	_, err := client.Do(t.Context(), &gitlab.Request{Method: "GET", Path: "/refused"})
	wantError(t, err, "bad: [masked:secret]")

	for target, want := range map[string]string{address: "Key SIGNED-secret|||", other: "|||"} {
		response, err := i.HTTPClient().Get(target)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if string(got) != want {
			t.Errorf("the client for OAuth sent %q to %s", got, target)
		}
	}
}

func TestEachKindOfTokenHasItsHeader(t *testing.T) {
	address := listen(t, echo("Authorization", "Private-Token"))
	oauth := strings.Repeat("0f", 32)
	for _, c := range []struct{ headers, token, want string }{
		{"", token, "|" + token + "|"},
		{"", oauth, "Bearer " + oauth + "|" + "|"},
		{"Authorization: Basic cHJveHk=", token, "Basic cHJveHk=|" + token + "|"},
		{"Authorization: Basic cHJveHk=", "acme-token", "Basic cHJveHk=|acme-token|"},
	} {
		client := instance(t, gitlab.Options{URL: address, Headers: c.headers}).Client(gitlab.StaticToken(c.token))
		got, err := client.Do(t.Context(), read)
		if err != nil || got.Body != c.want {
			t.Errorf("%+v gave %v, %v", c, got, err)
		}
	}
	taken := instance(t, gitlab.Options{URL: address, Headers: "Authorization: Basic cHJveHk="})
	_, err := taken.Client(gitlab.StaticToken(oauth)).Do(t.Context(), read)
	wantError(t, err, "use an access token")
}

func TestOtherNamesAreLearntFromGitLab(t *testing.T) {
	var root string
	client, seen := serve(t, func(w http.ResponseWriter, r *http.Request) {
		root = "http://" + r.Host
		fmt.Fprint(w, `[{"path_with_namespace":"x/y","web_url":"https://code.example.com/git/x/y",
			"http_url_to_repo":"https://clone.example.com/x/y.git","ssh_url_to_repo":"git@ssh.example.com:x/y.git"}]`)
	})
	for _, plain := range []string{"a/b", "a/b#3", "42", "a/b@v1:x"} {
		got := client.Canonical(t.Context(), plain)
		if got != plain || seen.Load() != 0 {
			t.Errorf("%s gave %s after %d requests", plain, got, seen.Load())
		}
	}
	for address, path := range map[string]string{
		"https://Code.example.com:443/git/a/b/-/blob/c%2Fd?x=1#L3": "/a/b/-/blob/c%2Fd?x=1#L3",
		"https://me:secret@clone.example.com/a/b.git":              "/a/b.git",
		"git@ssh.example.com:a/b.git":                              "/a/b.git",
		"ssh://git@ssh.example.com:2222/a/b.git":                   "/a/b.git",
		"https://code.example.com/wiki/a/b":                        "",
		"https://ssh.example.com/a/b":                              "",
		"git@other.example.com:a/b.git":                            "",
	} {
		got := client.Canonical(t.Context(), address)
		if path == "" && got != address || path != "" && got != root+path {
			t.Errorf("%s gave %s", address, got)
		}
	}
	if seen.Load() != 1 {
		t.Errorf("GitLab was asked %d times", seen.Load())
	}
}

func TestARedirectToThePublicNameStaysOnTheInstance(t *testing.T) {
	public := listen(t, answer(500, ""))
	client, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/v4/user":
			fmt.Fprintf(w, `{"username":"me","web_url":"%s/me"}`, public)
		case read.Path:
			http.Redirect(w, r, public+"/api/v4/projects/7", http.StatusMovedPermanently)
		default:
			echo("Private-Token")(w, r)
		}
	})
	if _, err := client.Get(t.Context(), "/api/v4/user", nil); err != nil {
		t.Fatal(err)
	}
	got, err := client.Do(t.Context(), read)
	if err != nil || got.Body != token+"|" {
		t.Errorf("got %v, %v", got, err)
	}
}
