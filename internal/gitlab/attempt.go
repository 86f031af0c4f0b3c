package gitlab

import (
	"bytes"
	"context"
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

// A hop is one address that an attempt asks: the request's own, or one that a redirect named.
type hop struct {
	target      *url.URL
	token       string
	redirects   int
	crossOrigin bool // a redirect has left the instance, so no later hop gets a secret
	vouched     bool // GitLab itself sent the request here, as it does for a file in object storage
}

// attempt sends a request once and, for a read, follows its redirects.
func (i *Instance) attempt(ctx context.Context, r *Request, token string) (*Response, *failure) {
	target, err := i.address(r)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, &failure{err: err, notExecuted: true}
	}
	w := watch(ctx, i.timeout)
	h := hop{target: target, token: token}
	for {
		answer, failed := i.exchange(w, r, h)
		if failed != nil {
			w.stop()
			return nil, failed
		}
		body := &watchedBody{ReadCloser: answer.Body, watchdog: w}
		if isSuccess(answer.StatusCode) {
			return i.accept(r, answer, body, h)
		}
		next := redirectOf(answer, h.target)
		if next == nil {
			failed = i.refusal(r, answer, body, h)
			body.Close()
			return nil, failed
		}
		answer.Body.Close()
		h.target = i.names.localize(next)
		h.redirects++
		h.crossOrigin = h.crossOrigin || !i.isOrigin(h.target)
		h.vouched = h.vouched || isFromGitLab(answer.Header)
		reason := whyNotFollow(r, h)
		if reason != "" {
			w.stop()
			return nil, i.redirectFailure(answer.StatusCode, h, reason)
		}
	}
}

func (i *Instance) address(r *Request) (*url.URL, error) {
	escaped := i.root.EscapedPath() + r.Path
	path, err := url.PathUnescape(escaped)
	if err != nil || !strings.HasPrefix(r.Path, "/") {
		return nil, fmt.Errorf("%q is not an escaped path", r.Path)
	}
	target := &url.URL{Scheme: i.root.Scheme, Host: i.root.Host, Path: path, RawPath: escaped}
	target.RawQuery = r.Query.Encode()
	return target, nil
}

func isSuccess(status int) bool {
	return status/100 == 2 || status == http.StatusNotModified
}

// redirectOf returns where an answer redirects to, or nil.
func redirectOf(answer *http.Response, from *url.URL) *url.URL {
	location := answer.Header.Get("Location")
	if !isRedirect(answer.StatusCode) || location == "" {
		return nil
	}
	next, _ := from.Parse(location)
	return next
}

func whyNotFollow(r *Request, next hop) string {
	onlyReads := r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case strings.HasSuffix(next.target.Path, "/users/sign_in"):
		return "the sign-in page; check GITLAB_URL and the token"
	case r.Writes, next.crossOrigin && !onlyReads:
		return "where this request is not sent on; " +
			"use the new id or path if the project moved, or else correct GITLAB_URL"
	case next.redirects > maxRedirects:
		return "after too many other redirects; check GITLAB_URL"
	}
	return ""
}

func (i *Instance) redirectFailure(status int, next hop, reason string) *failure {
	// The query is left out, since it may be a signature.
	place := url.URL{
		Scheme:  next.target.Scheme,
		Host:    next.target.Host,
		Path:    next.target.Path,
		RawPath: next.target.RawPath,
	}
	message := i.oneLine(fmt.Sprintf("redirected to %s, %s", &place, reason), next.token)
	return &failure{err: &Error{Status: status, Message: message}, notExecuted: true}
}

// exchange is one request on the wire and the head of its answer.
func (i *Instance) exchange(w *watchdog, r *Request, h hop) (*http.Response, *failure) {
	request, err := i.build(w, r, h)
	if err != nil {
		return nil, &failure{err: err, notExecuted: true}
	}
	ctx := w.ctx
	var write *writeGuard
	if r.Writes {
		write = new(writeGuard)
		ctx = httptrace.WithClientTrace(ctx, write.trace(w))
	}
	start := time.Now()
	answer, err := i.transport().RoundTrip(request.WithContext(ctx))
	if err != nil {
		i.observe(r.Method, 0, time.Since(start))
		failed := i.broken(w.explain(err), h)
		failed.notExecuted = failed.notExecuted || r.Writes && write.neverLeft()
		return nil, failed
	}
	i.observe(r.Method, answer.StatusCode, time.Since(start))
	return answer, nil
}

func (i *Instance) build(w *watchdog, r *Request, h hop) (*http.Request, error) {
	header := make(http.Header, 4)
	header.Set("User-Agent", "gitlab-mcp")
	maps.Copy(header, r.Header)
	if r.Stream {
		header.Set("Accept-Encoding", "identity") // keeps the length, and a .gz file's own bytes
	}
	if !h.crossOrigin {
		addTrace(w.ctx, header)
		if err := i.addCredentials(header, h.token); err != nil {
			return nil, err
		}
	}
	request := &http.Request{Method: r.Method, URL: h.target, Host: h.target.Host, Header: header}
	// GetBody stays unset: net/http cannot then send a body a second time by itself.
	switch {
	case r.Upload != nil:
		content, err := r.Upload.Open()
		if err != nil {
			return nil, err
		}
		request.Body = &watchedUpload{content, w}
		request.ContentLength = r.Upload.Length
		header.Set("Content-Type", r.Upload.ContentType)
	case len(r.JSON) > 0:
		request.Body = io.NopCloser(bytes.NewReader(r.JSON))
		request.ContentLength = int64(len(r.JSON))
		header.Set("Content-Type", "application/json")
	case r.Writes && r.Method == http.MethodGet:
		request.Body = io.NopCloser(http.NoBody) // or net/http would take it for repeatable
	}
	return request, nil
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
			g.connecting.Store(false)
			if g.sent.Load() {
				w.cancel(errReset)
			}
		},
	}
}

// accept turns an answer with a successful status into a Response, unless it is somebody else's web page.
// A write whose answer breaks off has still succeeded.
func (i *Instance) accept(r *Request, answer *http.Response, body *watchedBody, h hop) (*Response, *failure) {
	response := &Response{Status: answer.StatusCode, Header: answer.Header, Length: answer.ContentLength}
	bodyUnread := r.Stream || r.Method == http.MethodHead
	if bodyUnread && isPageInPlaceOfFile(answer, h) {
		body.Close()
		return nil, pageFailure(r, answer.StatusCode, h)
	}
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
	case isPage(answer, text):
		return nil, pageFailure(r, answer.StatusCode, h)
	case err != nil && !r.Writes:
		return nil, i.broken(err, h)
	}
	if r.Path == "/api/v4/user" && !h.crossOrigin {
		i.names.learnFromUser(text)
	}
	response.Body = text
	return response, nil
}
