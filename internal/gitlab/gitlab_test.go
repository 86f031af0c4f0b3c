package gitlab_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const token = "glpat-never-in-errors"

var (
	read  = &gitlab.Request{Method: "GET", Path: "/api/v4/x"}
	write = &gitlab.Request{Method: "POST", Path: "/api/v4/x", JSON: []byte(`{"a":1}`), Writes: true}
)

func instance(t testing.TB, o gitlab.Options) *gitlab.Instance {
	t.Helper()
	o.Backoff = time.Microsecond
	i, err := gitlab.NewInstance(o)
	if err != nil {
		t.Fatal(err)
	}
	return i
}

// serve returns a client of a loopback server, and that server's count of requests.
func serve(t testing.TB, handler http.HandlerFunc) (*gitlab.Client, *atomic.Int32) {
	seen := new(atomic.Int32)
	server := httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { seen.Add(1); handler(w, r) }),
	)
	t.Cleanup(server.Close)
	return instance(t, gitlab.Options{URL: server.URL}).Client(gitlab.StaticToken(token)), seen
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
	if strings.Contains(err.Error(), token) || strings.Contains(err.Error(), "\n") ||
		strings.Contains(err.Error(), "SIGNED") {
		t.Errorf("error %q leaks a secret or has several lines", err)
	}
}

func TestURLsAsPeopleWriteThem(t *testing.T) {
	for given, want := range map[string]string{
		"": "https://gitlab.com", "GitLab.com/\n": "https://gitlab.com",
		"https://h:443/gitlab/api/v4/": "https://h/gitlab",
		"HTTP://h:80?x#y":              "http://h", "h:8443/api/v4": "https://h:8443", "[::1]:80": "https://[::1]:80",
	} {
		got, err := gitlab.ParseURL(given)
		if err != nil || got.String() != want {
			t.Errorf("%q gave %v, %v; want %s", given, got, err, want)
		}
	}
	for _, bad := range []string{"ssh://h", "https://", "https://u:" + token + "@h", "a b", "git@h:a/b.git"} {
		_, err := gitlab.ParseURL(bad)
		wantError(t, err, "GITLAB_URL")
	}
}

func FuzzParseURL(f *testing.F) {
	f.Add("h:8443/gitlab/api/v4/")
	f.Fuzz(func(t *testing.T, address string) {
		u, err := gitlab.ParseURL(address)
		if err == nil && (u.User != nil || u.Host == "" || strings.HasSuffix(u.Path, "/")) {
			t.Errorf("%q gave %q", address, u)
		}
	})
}

func TestRequestOnTheWire(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintln(
			w,
			r.RequestURI,
			r.Header.Get("Authorization"),
			r.Header.Get("Content-Type"),
			r.ContentLength,
			string(body),
		)
	}))
	defer server.Close()
	client := instance(t, gitlab.Options{URL: server.URL + "/sub/"}).Client(gitlab.StaticToken("t"))
	got, err := client.Do(
		t.Context(),
		&gitlab.Request{
			Method: "PUT",
			Path:   "/api/v4/projects/g%2Fold%2Ename",
			Query:  url.Values{"a": {"b c"}},
			JSON:   []byte("{}"),
			Writes: true,
		},
	)
	want := "/sub/api/v4/projects/g%2Fold%2Ename?a=b+c Bearer t application/json 2 {}\n"
	if err != nil ||
		got.Body != want ||
		client.Secret() != "t" {
		t.Errorf("got %+v, %v; want %q", got, err, want)
	}
}

func TestWhatIsSentAgain(t *testing.T) {
	for name, c := range map[string]struct {
		handler       http.HandlerFunc
		reads, writes int32
		unknown       bool
		says          string
	}{
		"500":        {answer(500, ""), 4, 1, true, "500"},
		"501":        {answer(501, ""), 1, 1, true, "501"},
		"502 page":   {answer(502, "<html>", "Content-Type", "text/html"), 4, 1, true, "in front of GitLab"},
		"reset":      {hangUp, 4, 1, true, "connection broke"},
		"429":        {answer(429, "Retry later"), 4, 4, false, "Retry later"},
		"429 a day":  {answer(429, "", "Retry-After", "86400"), 1, 1, false, "wait 24h0m0s"},
		"429 a date": {answer(429, "", "Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"), 1, 1, false, "wait"},
		"401":        {answer(401, `{"message":"401 Unauthorized"}`), 1, 1, false, "GitLab answered 401: Unauthorized"},
		"407":        {answer(407, ""), 1, 1, false, "HTTPS_PROXY"},
	} {
		t.Run(name, func(t *testing.T) {
			client, seen := serve(t, c.handler)
			_, err := client.Do(t.Context(), read)
			wantError(t, err, c.says)
			if seen.Swap(0) != c.reads || errors.Is(err, gitlab.ErrOutcomeUnknown) {
				t.Errorf("want %d reads, got %v", c.reads, err)
			}
			_, err = client.Do(t.Context(), write)
			wantError(t, err, c.says)
			if seen.Load() != c.writes || errors.Is(err, gitlab.ErrOutcomeUnknown) != c.unknown {
				t.Errorf("%d writes, %v", seen.Load(), err)
			}
		})
	}
}

func TestNetHTTPDoesNotResendOnAReusedConnection(t *testing.T) {
	for _, method := range []string{"GET", "POST", "PUT", "DELETE"} {
		client, seen := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/write" {
				hangUp(w, r)
			}
		})
		if _, err := client.Do(t.Context(), read); err != nil {
			t.Fatal(err)
		}
		_, err := client.Do(t.Context(), &gitlab.Request{Method: method, Path: "/write", Writes: true})
		if !errors.Is(err, gitlab.ErrOutcomeUnknown) || seen.Load() != 2 {
			t.Errorf("%s: %d requests, %v", method, seen.Load(), err)
		}
	}
}

func TestAWriteThatNeverConnectedIsTriedAgain(t *testing.T) {
	server := httptest.NewServer(nil)
	var tries int
	server.Close()
	options := gitlab.Options{URL: server.URL, Observe: func(string, int, time.Duration) { tries++ }}
	_, err := instance(t, options).Client(nil).Do(t.Context(), write)
	wantError(t, err, "cannot connect", "GITLAB_URL")
	if tries != 4 || errors.Is(err, gitlab.ErrOutcomeUnknown) {
		t.Errorf("%d tries, %v", tries, err)
	}
}

func TestBadBodiesFailAReadButNotAWrite(t *testing.T) {
	endless := func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}
	for says, handler := range map[string]http.HandlerFunc{
		"connection broke": answer(201, `{"id":`, "Content-Length", "99"),
		"32 MiB":           endless,
		"lower per_page":   answer(200, "", "Content-Length", "99999999999"),
	} {
		client, seen := serve(t, handler)
		written, err := client.Do(t.Context(), write)
		if err != nil || written.Body != "" || seen.Load() != 1 {
			t.Errorf("%s: the write gave %v", says, err)
		}
		_, err = client.Do(t.Context(), read)
		wantError(t, err, says)
	}
}

func TestMessagesAreFlattened(t *testing.T) {
	for body, want := range map[string]gitlab.Error{
		`{"message":["a","b"]}`: {Message: "a; b"},
		`{"message":{"title":["is\nlong"],"base":["no"],"x":{"y":[1]},"z":[]}}`: {
			Message: "title: is long; no; x: y: 1",
		},
		`{"error":"insufficient_scope","error_description":"more","scope":"api"}`: {
			Message: "more", Code: "insufficient_scope", Scope: "api",
		},
		`{"message":"no","error_code":"empty"}`: {Message: "no", Code: "empty"},
		`{"errors":[{"message":"bad query"}]}`:  {Message: "bad query"},
		`{"message":"bad ` + token + `"}`:       {Message: "bad [masked:secret]"},
		`{"message":null}`:                      {Message: "Bad Request"},
		strings.Repeat("[", 60000):              {Message: strings.Repeat("[", 1000-len("…")) + "…"},
	} {
		client, _ := serve(t, answer(400, body))
		_, err := client.Do(t.Context(), read)
		want.Status = 400
		if !errors.As(err, new(*gitlab.Error)) ||
			*err.(*gitlab.Error) != want { //nolint:errorlint // it must not be wrapped
			t.Errorf("%.60s gave %#v", body, err)
		}
	}
}

func TestRedirects(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("Private-Token")+r.Referer() != "" {
			t.Errorf("another origin got %v", r.Header)
		}
		if r.URL.Path == "/denied" {
			answer(403, "<Error>"+r.URL.RawQuery+"</Error>")(w, r)
		} else {
			http.Redirect(w, r, r.URL.Query().Get("back"), http.StatusFound)
		}
	}))
	defer other.Close()
	client, seen := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/end":
			_, _ = io.WriteString(w, r.Header.Get("Private-Token"))
		case "/away":
			http.Redirect(w, r, other.URL+"?back=http://"+r.Host+"/end", http.StatusFound)
		case "/denied":
			http.Redirect(w, r, other.URL+"/denied?SIGNED", http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop?SIGNED", http.StatusFound)
		case "/sso":
			http.Redirect(w, r, "/users/sign_in", http.StatusFound)
		default:
			http.Redirect(w, r, "/end?SIGNED", http.StatusTemporaryRedirect)
		}
	})
	_, err := client.Do(t.Context(), write)
	wantError(t, err, "307", "/end,")
	if seen.Load() != 1 || errors.Is(err, gitlab.ErrOutcomeUnknown) {
		t.Errorf("the write was sent %d times: %v", seen.Load(), err)
	}
	for path, want := range map[string]string{"/moved": token, "/away": ""} {
		got, err := client.Do(t.Context(), &gitlab.Request{Method: "GET", Path: path})
		if err != nil || got.Body != want {
			t.Errorf("%s gave %v, %v", path, got, err)
		}
	}
	for path, want := range map[string]string{
		"/denied": "gets no credential",
		"/loop":   "too many",
		"/sso":    "sign-in page",
	} {
		_, err := client.Do(t.Context(), &gitlab.Request{Method: "GET", Path: path, Stream: true})
		wantError(t, err, want)
	}
}

type renewable struct {
	mu       sync.Mutex
	token    string
	next     string
	renewals int
}

func (r *renewable) Token(context.Context) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.token, nil
}

func (r *renewable) Renew(context.Context, string) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.token = r.next
	r.renewals++
	return r.token, nil
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestOneRenewalServesCallsUnderWay(t *testing.T) {
	for next, wantSent := range map[string]int32{"new": 20, "also bad": 20, "old": 10} {
		synctest.Test(t, func(t *testing.T) {
			var sent atomic.Int32
			source := &renewable{token: "old", next: next}
			client := instance(t, gitlab.Options{Transport: transport(func(r *http.Request) (*http.Response, error) {
				time.Sleep(time.Duration(sent.Add(1)) * time.Millisecond)
				if r.Header.Get("Authorization") == "Bearer new" {
					return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
				}
				return &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody}, nil
			})}).Client(source)
			var calls sync.WaitGroup
			for range 10 {
				calls.Go(func() {
					if _, err := client.Do(t.Context(), write); (err == nil) != (next == "new") {
						t.Errorf("%s: %v", next, err)
					}
				})
			}
			calls.Wait()
			if source.renewals != 1 || sent.Load() != wantSent {
				t.Errorf("%s: %d renewals, %d requests", next, source.renewals, sent.Load())
			}
		})
	}
}

// drip gives a byte after each pause.
type drip struct {
	ctx   context.Context
	pause time.Duration
	left  int
}

func (d *drip) Read(p []byte) (int, error) {
	d.left--
	if d.left < 0 {
		return 0, io.EOF
	}
	select {
	case <-time.After(d.pause):
		return copy(p, "1"), nil
	case <-d.ctx.Done():
		return 0, d.ctx.Err()
	}
}

func TestTheTimeoutCountsFromTheLastProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		do := func(r *gitlab.Request, pause time.Duration, size int) (*gitlab.Response, error) {
			return instance(t, gitlab.Options{Transport: transport(func(r *http.Request) (*http.Response, error) {
				if r.Body != nil {
					_, _ = io.Copy(io.Discard, r.Body)
				}
				return &http.Response{
						StatusCode:    http.StatusOK,
						ContentLength: -1,
						Body:          io.NopCloser(&drip{r.Context(), pause, size}),
					}, r.Context().
						Err()
			})}).Client(nil).Do(t.Context(), r)
		}
		upload := func(pause time.Duration) *gitlab.Request {
			open := func() (io.ReadCloser, error) { return io.NopCloser(&drip{t.Context(), pause, 100}), nil }
			return &gitlab.Request{Method: "PUT", Path: "/x", Writes: true, Upload: &gitlab.Upload{Open: open}}
		}
		if _, err := do(upload(20*time.Second), 0, 0); err != nil {
			t.Errorf("a slow upload: %v", err)
		}
		_, err := do(upload(time.Minute), 0, 0)
		wantError(t, err, "GITLAB_MCP_REQUEST_TIMEOUT", gitlab.ErrOutcomeUnknown.Error())
		_, err = do(read, time.Minute, 1)
		wantError(t, err, "timed out after 30s")
		_, err = do(read, 20*time.Second, 1000)
		wantError(t, err, "timed out after 5m")

		stream := &gitlab.Request{Method: "GET", Path: "/x", Stream: true}
		got, _ := do(stream, 20*time.Second, 1000)
		time.Sleep(time.Hour) // the consumer's own delay does not count
		n, err := io.Copy(io.Discard, got.Stream)
		if n != 1000 || err != nil {
			t.Errorf("a slow stream gave %d bytes, %v", n, err)
		}
		got.Stream.Close()
		got, _ = do(stream, time.Minute, 1)
		_, err = io.Copy(io.Discard, got.Stream)
		wantError(t, err, "GITLAB_MCP_REQUEST_TIMEOUT")
	})
}

func TestRetryAfterIsHonouredAndCancellable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := instance(t, gitlab.Options{Transport: transport(func(*http.Request) (*http.Response, error) {
			return &http.Response{
				StatusCode: http.StatusTooManyRequests,
				Header:     http.Header{"Retry-After": {"4"}},
				Body:       http.NoBody,
			}, nil
		})}).Client(nil)
		start := time.Now()
		_, err := client.Do(t.Context(), read)
		wantError(t, err, "wait 4s")
		if time.Since(start) != 8*time.Second {
			t.Errorf("waited %s", time.Since(start))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := client.Do(ctx, read); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	body := strings.Repeat("1", 40<<10)
	client, _ := serve(b,
		answer(200, body, "Content-Type", "application/json", "Content-Length", fmt.Sprint(len(body))))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.Do(b.Context(), read); err != nil {
			b.Fatal(err)
		}
	}
}
