// Package gitlab sends requests to one GitLab instance: credentials, retries, redirects and errors.
package gitlab

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
)

// Request is one call to the API, ready to send or to show.
type Request struct {
	Method string
	Path   string // escaped, below the instance's root: /api/v4/... or /api/graphql
	Query  url.Values
	Header http.Header // further headers, such as Range
	JSON   []byte      // the body, if it is JSON
	Upload *Upload     // the body, if it is streamed
	Writes bool        // never sent again unless GitLab certainly did not take it
	Stream bool        // the answer is a file or log of any type and size, not JSON
}

// Upload is a body that is read while it is sent.
type Upload struct {
	ContentType string
	Length      int64
	Open        func() (io.ReadCloser, error) // called once for each attempt
}

// Response is an answer with a 2xx or 304 status.
type Response struct {
	Status int
	Header http.Header
	Body   string        // empty for a stream
	Stream io.ReadCloser // set if the request asked for one; the caller closes it
	Length int64         // of the stream, or -1
}

// Error is GitLab's refusal of a request.
type Error struct {
	Status  int
	Message string // GitLab's own words, on one line and without the credential
	Code    string // the error field of the body, such as insufficient_scope
	Scope   string // the scopes that GitLab would have accepted
}

// StatusOf returns the HTTP status with which GitLab refused, or 0.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status
	}
	return 0
}

// TokenSource supplies a credential.
type TokenSource interface {
	// Token returns the current credential, or "" for an anonymous caller.
	Token(ctx context.Context) (string, error)
	// Renew is called after GitLab answered 401 to the rejected credential. It
	// returns another, or the same if there is none; callers at once share one renewal.
	Renew(ctx context.Context, rejected string) (string, error)
}
