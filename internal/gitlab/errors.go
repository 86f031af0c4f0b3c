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
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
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
func (i *Instance) refusal(r *Request, answer *http.Response, body io.Reader, h hop) *failure {
	data, _ := io.ReadAll(io.LimitReader(body, maxErrorBody)) // the status is enough if the body breaks off
	status := answer.StatusCode
	e := i.readError(answer, string(data), h)
	if !h.crossOrigin {
		mayBeJSON := r.Method == http.MethodHead && !isLabelledHTML(answer) // it has no body to go by
		explainEscapedSlash(e, r.Path, answer.Header, mayBeJSON || isShallowJSON(string(data)))
	}
	isServerError := status >= http.StatusInternalServerError
	failed := &failure{
		err:          e,
		notExecuted:  !isServerError,
		retryable:    status == http.StatusTooManyRequests || isServerError && status != http.StatusNotImplemented,
		unauthorized: status == http.StatusUnauthorized && e.Code != CodeNotGitLab,
		wait:         retryAfter(answer.Header.Get("Retry-After")),
	}
	if failed.retryable && failed.wait > 0 {
		e.Message += fmt.Sprintf("; wait %s before trying again", failed.wait)
	}
	return failed
}

func (i *Instance) readError(answer *http.Response, body string, h hop) *Error {
	e := &Error{Status: answer.StatusCode, Code: CodeNotGitLab}
	switch {
	case h.crossOrigin: // the body is left out, since object stores repeat the signed URL in it
		e.Message = fmt.Sprintf("the request was redirected to %s://%s, which gets no credential and refused it; "+
			"if that is GitLab's address, put it in GITLAB_URL", h.target.Scheme, h.target.Host)
	case e.Status == http.StatusProxyAuthRequired:
		e.Message = tunnelRefused(e.Status).Error()
	case isPage(answer, body):
		e.Message = pageMessage(h.target.Host)
	case isShallowJSON(body):
		json := gjson.Parse(body)
		e.Code = i.oneLine(cmp.Or(json.Get("error").Str, json.Get("error_code").Str), h.token)
		e.Scope = i.oneLine(json.Get("scope").Str, h.token)
		e.Message = cmp.Or(
			flatten(json.Get("message")),
			flatten(json.Get("error_description")),
			flatten(json.Get("error")),
			flatten(json.Get("errors.#.message")),
			flatten(json),
		)
	default:
		e.Code = ""
		e.Message = body
	}
	e.Message = cmp.Or(i.oneLine(e.Message, h.token), http.StatusText(e.Status))
	return e
}

// isShallowJSON bounds the nesting by counting brackets.
func isShallowJSON(text string) bool {
	const maxBrackets = 1000
	return strings.Count(text, "[")+strings.Count(text, "{") < maxBrackets && gjson.Valid(text)
}

func retryAfter(header string) time.Duration {
	seconds, err := strconv.ParseUint(header, 10, 32)
	if err == nil {
		return time.Duration(seconds) * time.Second
	}
	date, err := http.ParseTime(header)
	if err == nil {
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
		text := flatten(value)
		switch {
		case text == "":
		case message.IsObject() && field.Str != "base":
			parts = append(parts, field.Str+": "+text)
		default:
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "; ")
}

// oneLine makes another program's words fit for an error: short, and without the token or a proxy's secrets.
func (i *Instance) oneLine(text, token string) string {
	text = secret.MaskCredentials(text, append(secretsIn(i.headers), token)...)
	text = strings.Join(strings.Fields(text), " ")
	return strings.ToValidUTF8(secret.Shorten(text, maxMessage), "")
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// broken explains an exchange that got no whole answer, naming the setting that mends it.
func (i *Instance) broken(err error, h hop) *failure {
	host := h.target.Host
	operation, isOperation := errors.AsType[*net.OpError](err)
	givenUp := errors.Is(err, context.Canceled) || !isOperation && errors.Is(err, context.DeadlineExceeded)
	if givenUp || is[stalled](err) || errors.Is(err, errTooLarge) {
		return &failure{err: fmt.Errorf("%s: %w", host, err)}
	}
	if is[tunnelRefused](err) {
		return &failure{err: fmt.Errorf("%s: %w", host, err), notExecuted: true}
	}
	failed := &failure{notExecuted: true}
	advice := setupAdvice(err)
	switch {
	case advice != "":
	case isOperation && operation.Op == "dial":
		advice = "cannot connect; check GITLAB_URL, and HTTPS_PROXY if you need a proxy"
		failed.retryable = !operation.Timeout()
	default:
		advice = "the connection broke"
		if i.certificate.asked.Load() {
			advice += "; it asks for a client certificate, so if this goes on, check " + certificateSettings
		}
		failed = &failure{retryable: true}
	}
	failed.err = fmt.Errorf("%s: %s (%s)", host, advice, i.oneLine(err.Error(), h.token))
	return failed
}

// setupAdvice names the setting that keeps a connection from being made, or returns "".
func setupAdvice(err error) string {
	var step string
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		step = operation.Op
	}
	name, _ := errors.AsType[*net.DNSError](err)
	inHandshake := strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), "handshake")
	switch {
	case step == "proxyconnect":
		return "the proxy cannot be reached; check HTTPS_PROXY and HTTP_PROXY, or add GitLab's host to NO_PROXY"
	case is[*tls.CertificateVerificationError](err):
		return "its TLS certificate is not trusted; " +
			"check GITLAB_URL, and for a private authority set GITLAB_MCP_CA_FILE to its PEM file"
	case step == "remote error" && inHandshake:
		return "it refused the TLS handshake; if it wants a client certificate, set " + certificateSettings
	case is[tls.RecordHeaderError](err):
		return "it does not speak TLS; check the port in GITLAB_URL, or begin it with http://"
	case name != nil && name.IsNotFound:
		return "no such host; check GITLAB_URL, and HTTPS_PROXY if you need a proxy"
	}
	return ""
}
