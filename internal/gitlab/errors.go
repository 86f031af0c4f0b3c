package gitlab

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// CodeNotGitLab is the Code of an Error that came from a proxy, a sign-in page or
// another host. Its Message names the cause, and its Status says nothing about the object.
const CodeNotGitLab = "not_gitlab"

const (
	maxErrorBody = 64 << 10
	maxMessage   = 1000
)

func (e *Error) Error() string {
	if e.Code == CodeNotGitLab {
		return fmt.Sprintf("HTTP %d: %s", e.Status, e.Message)
	}
	return fmt.Sprintf("GitLab answered %d: %s", e.Status, strings.TrimPrefix(e.Message, strconv.Itoa(e.Status)+" "))
}

// refusal reads an answer that is neither a success nor a redirect.
func refusal(answer *http.Response, body io.Reader, token string, target *url.URL, crossOrigin bool) *failure {
	data, _ := io.ReadAll(io.LimitReader(body, maxErrorBody)) // the status is enough if the body breaks off
	text, status := string(data), answer.StatusCode
	e := &Error{Status: status, Code: CodeNotGitLab}
	switch {
	case crossOrigin: // the body is left out, since object stores repeat the signed URL in it
		e.Message = fmt.Sprintf(
			"the request was redirected to %s://%s, which gets no credential and refused it; if that is GitLab's address, put it in GITLAB_URL",
			target.Scheme,
			target.Host,
		)
	case status == http.StatusProxyAuthRequired:
		e.Message = tunnelRefused(status).Error()
	case isPage(answer.Header, text):
		e.Message = pageMessage(target.Host)
	case strings.Count(text, "[")+strings.Count(text, "{") < 1000 && gjson.Valid(text): // the count bounds the nesting
		json := gjson.Parse(text)
		e.Code, e.Scope = oneLine(json.Get("error").Str, token), oneLine(json.Get("scope").Str, token)
		e.Message = cmp.Or(
			flatten(json.Get("message")),
			flatten(json.Get("error_description")),
			flatten(json.Get("error")),
			flatten(json.Get("errors.#.message")),
			flatten(json),
		)
	default:
		e.Code, e.Message = "", text
	}
	e.Message = cmp.Or(oneLine(e.Message, token), http.StatusText(status))
	failed := &failure{
		err:          e,
		notExecuted:  status < 500,
		retryable:    status == http.StatusTooManyRequests || status >= 500 && status != http.StatusNotImplemented,
		unauthorized: status == http.StatusUnauthorized && e.Code != CodeNotGitLab,
		wait:         retryAfter(answer.Header.Get("Retry-After")),
	}
	if failed.retryable && failed.wait > 0 {
		e.Message += fmt.Sprintf("; wait %s before trying again", failed.wait)
	}
	return failed
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(time.Until(date).Round(time.Second), 0)
	}
	return 0
}

// flatten puts a message that is a string, a list or a map of fields into words.
func flatten(message gjson.Result) string {
	if message.Type != gjson.JSON {
		return message.String()
	}
	var parts []string
	for field, value := range message.ForEach {
		switch text := flatten(value); {
		case text == "":
		case message.IsObject() && field.Str != "base":
			parts = append(parts, field.Str+": "+text)
		default:
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "; ")
}

func oneLine(text, token string) string {
	if len(token) >= 8 { // a shorter one is no secret, and would match ordinary words
		text = strings.ReplaceAll(text, token, "[masked]")
	}
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxMessage {
		text = text[:maxMessage] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func isPage(header http.Header, body string) bool {
	body = strings.TrimSpace(body)
	return strings.HasPrefix(header.Get("Content-Type"), "text/html") && body != "" && body[0] != '{' && body[0] != '['
}

func pageMessage(host string) string {
	return host + " sent an HTML page, not an API answer: something in front of GitLab (a proxy, firewall or sign-in page) answered, or the address is wrong; check GITLAB_URL, HTTPS_PROXY and NO_PROXY"
}

// tunnelRefused is the status with which a proxy declined to connect.
type tunnelRefused int

func (t tunnelRefused) Error() string {
	return fmt.Sprintf(
		"the proxy answered %d %s; check the address and password in HTTPS_PROXY or HTTP_PROXY, or add GitLab's host to NO_PROXY",
		int(t),
		http.StatusText(int(t)),
	)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// broken explains an exchange that got no whole answer, naming the setting that mends it.
func broken(err error, host, token string) *failure {
	operation, _ := errors.AsType[*net.OpError](err)
	name, _ := errors.AsType[*net.DNSError](err)
	failed, advice := &failure{notExecuted: true}, ""
	switch {
	case errors.Is(err, context.Canceled),
		is[stalled](err),
		errors.Is(err, errTooLarge),
		operation == nil && errors.Is(err, context.DeadlineExceeded):
		return &failure{err: fmt.Errorf("%s: %w", host, err)}
	case is[tunnelRefused](err):
		return &failure{err: fmt.Errorf("%s: %w", host, err), notExecuted: true}
	case operation != nil && operation.Op == "proxyconnect":
		advice = "the proxy cannot be reached; check HTTPS_PROXY and HTTP_PROXY, or add GitLab's host to NO_PROXY"
	case is[*tls.CertificateVerificationError](err):
		advice = "its TLS certificate is not trusted; check GITLAB_URL, and for a private authority set GITLAB_MCP_CA_FILE to its PEM file"
	case operation != nil && operation.Op == "remote error" && (strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), "handshake")):
		advice = "it refused the TLS handshake; if it wants a client certificate, set GITLAB_MCP_CLIENT_CERT and GITLAB_MCP_CLIENT_KEY"
	case is[tls.RecordHeaderError](err):
		advice = "it does not speak TLS; check the port in GITLAB_URL, or begin it with http://"
	case name != nil && name.IsNotFound:
		advice = "no such host; check GITLAB_URL, and HTTPS_PROXY if you need a proxy"
	case operation != nil && operation.Op == "dial":
		failed.retryable, advice = !operation.Timeout(), "cannot connect; check GITLAB_URL, and HTTPS_PROXY if you need a proxy"
	default:
		failed.notExecuted, failed.retryable, advice = false, true, "the connection broke"
	}
	failed.err = fmt.Errorf("%s: %s (%s)", host, advice, oneLine(err.Error(), token))
	return failed
}
