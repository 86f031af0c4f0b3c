package gitlab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const maxRedirects = 5

// attempt sends a request once and, for a read, follows its redirects.
func (i *Instance) attempt(ctx context.Context, r *Request, token string) (*Response, *failure) {
	target := &url.URL{
		Scheme:   i.root.Scheme,
		Host:     i.root.Host,
		RawPath:  i.root.EscapedPath() + r.Path,
		RawQuery: r.Query.Encode(),
	}
	var err error
	if target.Path, err = url.PathUnescape(target.RawPath); err != nil || !strings.HasPrefix(r.Path, "/") {
		return nil, &failure{err: fmt.Errorf("%q is not an escaped path", r.Path), notExecuted: true}
	}
	if err := ctx.Err(); err != nil {
		return nil, &failure{err: err, notExecuted: true}
	}
	w := watch(ctx, i.timeout)
	crossOrigin := false // once a redirect has left the origin, no later hop gets the credential
	for hops := 0; ; hops++ {
		credential := token
		if crossOrigin {
			credential = ""
		}
		answer, failed := i.exchange(w, r, target, credential)
		if failed != nil {
			w.stop()
			return nil, failed
		}
		body := &watchedBody{ReadCloser: answer.Body, watchdog: w}
		if answer.StatusCode/100 == 2 || answer.StatusCode == http.StatusNotModified {
			return accept(r, answer, body, target)
		}
		next, err := target.Parse(answer.Header.Get("Location"))
		if !isRedirect(answer.StatusCode) || answer.Header.Get("Location") == "" || err != nil {
			defer body.Close()
			return nil, refusal(answer, body, token, target, crossOrigin)
		}
		answer.Body.Close()
		crossOrigin = crossOrigin || !i.isOrigin(next)
		if reason := whyNotFollow(r, next, crossOrigin, hops); reason != "" {
			w.stop()
			place := url.URL{
				Scheme:  next.Scheme,
				Host:    next.Host,
				Path:    next.Path,
				RawPath: next.RawPath,
			} // a query may be a signature
			message := oneLine(fmt.Sprintf("redirected to %s, %s", &place, reason), token)
			return nil, &failure{err: &Error{Status: answer.StatusCode, Message: message}, notExecuted: true}
		}
		target = next
	}
}

func whyNotFollow(r *Request, next *url.URL, crossOrigin bool, hops int) string {
	switch {
	case strings.HasSuffix(next.Path, "/users/sign_in"):
		return "the sign-in page; check GITLAB_URL and the token"
	case r.Writes, crossOrigin && r.Method != http.MethodGet && r.Method != http.MethodHead:
		return "where this request is not sent on; use the new id or path if the project moved, or else correct GITLAB_URL"
	case hops == maxRedirects:
		return "after too many other redirects; check GITLAB_URL"
	}
	return ""
}

// exchange is one request on the wire and the head of its answer.
func (i *Instance) exchange(w *watchdog, r *Request, target *url.URL, token string) (*http.Response, *failure) {
	request := http.Request{Method: r.Method, URL: target, Host: target.Host, Header: make(http.Header, 4)}
	maps.Copy(request.Header, r.Header)
	request.Header["User-Agent"] = []string{"gitlab-mcp"}
	if token != "" {
		request.Header["Authorization"] = []string{"Bearer " + token}
	}
	if r.Stream {
		request.Header["Accept-Encoding"] = []string{"identity"} // keeps the length, and a .gz file's own bytes
	}
	// GetBody stays unset: net/http cannot then send a body a second time by itself.
	switch {
	case r.Upload != nil:
		content, err := r.Upload.Open()
		if err != nil {
			return nil, &failure{err: err, notExecuted: true}
		}
		request.Body, request.ContentLength = &watchedUpload{content, w}, r.Upload.Length
		request.Header["Content-Type"] = []string{r.Upload.ContentType}
	case len(r.JSON) > 0:
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(r.JSON)), int64(len(r.JSON))
		request.Header["Content-Type"] = []string{"application/json"}
	case r.Writes && r.Method == http.MethodGet:
		request.Body = io.NopCloser(http.NoBody) // or net/http would take it for repeatable
	}
	ctx := w.ctx
	var write *writeGuard
	if r.Writes {
		write = new(writeGuard)
		ctx = httptrace.WithClientTrace(ctx, write.trace(w))
	}
	start := time.Now()
	answer, err := i.transport().RoundTrip(request.WithContext(ctx))
	if i.observe != nil {
		status := 0
		if err == nil {
			status = answer.StatusCode
		}
		i.observe(r.Method, status, time.Since(start))
	}
	if err != nil {
		failed := broken(w.explain(err), target.Host, token)
		failed.notExecuted = failed.notExecuted || r.Writes && write.neverLeft()
		return nil, failed
	}
	return answer, nil
}

// writeGuard follows a write through net/http, which by itself would send one
// without a body again after an HTTP/2 stream is reset.
type writeGuard struct{ connecting, sent atomic.Bool }

func (g *writeGuard) neverLeft() bool { return g.connecting.Load() && !g.sent.Load() }

func (g *writeGuard) trace(w *watchdog) *httptrace.ClientTrace {
	return &httptrace.ClientTrace{
		GetConn:      func(string) { g.connecting.Store(true) },
		WroteHeaders: func() { g.sent.Store(true) },
		GotConn: func(httptrace.GotConnInfo) {
			if g.connecting.Store(false); g.sent.Load() {
				w.cancel(errReset)
			}
		},
	}
}

// accept turns a successful answer into a Response, which for a write cannot fail.
func accept(r *Request, answer *http.Response, body *watchedBody, target *url.URL) (*Response, *failure) {
	response := &Response{Status: answer.StatusCode, Header: answer.Header, Length: answer.ContentLength}
	if r.Stream {
		body.pause()
		response.Stream = body
		return response, nil
	}
	defer body.Close()
	if r.Method == http.MethodHead {
		return response, nil
	}
	text, err := body.text(answer.ContentLength)
	switch {
	case err == nil && !isPage(answer.Header, text):
		response.Body = text
	case r.Writes:
	case err == nil:
		return nil, &failure{err: errors.New(pageMessage(target.Host))}
	default:
		return nil, broken(err, target.Host, "")
	}
	return response, nil
}
