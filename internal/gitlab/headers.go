package gitlab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// parseHeaders reads "Name: value" entries, or a JSON object. Its errors repeat no value, since those are secrets.
func parseHeaders(text string) (http.Header, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	entries, err := headerEntries(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	entryForm := regexp.MustCompile(`^([A-Za-z][\w.-]*)\s*[:=]\s*(\S.*)$`)
	header := http.Header{}
	for n, entry := range entries {
		parts := entryForm.FindStringSubmatch(strings.TrimSpace(entry))
		if parts == nil || strings.ContainsFunc(parts[2], unicode.IsControl) {
			return nil, fmt.Errorf(`entry %d is not of the form "Name: value"`, n+1)
		}
		name := http.CanonicalHeaderKey(parts[1])
		if slices.Contains(reservedHeaders, name) {
			return nil, fmt.Errorf("%s cannot be set here: it would change the request or whose it is", name)
		}
		header.Add(name, parts[2])
	}
	return header, nil
}

var reservedHeaders = []string{
	"Private-Token", "Job-Token", "Deploy-Token", "Sudo",
	"Host", "Content-Type", "Content-Length", "Transfer-Encoding", "Connection", "Accept-Encoding", "Range",
}

// headerEntries splits at line ends, and at a comma or semicolon only before "Name:", since values hold them too.
func headerEntries(text string) ([]string, error) {
	if !strings.HasPrefix(text, "{") {
		lines := regexp.MustCompile(`[,;]\s*([A-Za-z][\w.-]*:[^/])`).ReplaceAllString(text, "\n$1")
		return strings.FieldsFunc(lines, func(c rune) bool { return c == '\n' || c == '\r' }), nil
	}
	var object map[string]string
	if json.Unmarshal([]byte(text), &object) != nil {
		return nil, errors.New("it begins like JSON, but is not an object of strings")
	}
	var entries []string
	for name, value := range object {
		entries = append(entries, name+": "+value)
	}
	return entries, nil
}

// secretsIn returns each value, and each word of it, as a proxy's error page might repeat them.
func secretsIn(header http.Header) []string {
	var secrets []string
	for _, values := range header {
		for _, value := range values {
			secrets = append(secrets, value)
			secrets = append(secrets, strings.Fields(value)...)
		}
	}
	return secrets
}

// credentialsIn is secretsIn for results, where a mask over a host name or a plain word would spoil links and files.
func credentialsIn(header http.Header) []string {
	var credentials []string
	for name, values := range header {
		telling := regexp.MustCompile(`(?i)auth(orization)?$|token|secret|key|pass|jwt|assertion|credential|signature`)
		random := regexp.MustCompile(`^[\w+/=-]{16,}$`)
		for _, value := range values {
			switch {
			case name == "Cookie":
				for cookie := range strings.SplitSeq(value, ";") {
					_, content, _ := strings.Cut(cookie, "=")
					credentials = append(credentials, content)
				}
			case telling.MatchString(name), random.MatchString(value) && strings.ContainsAny(value, "0123456789"):
				credentials = append(credentials, value[strings.LastIndexByte(value, ' ')+1:]) // without its scheme
			}
		}
	}
	return credentials
}

// ErrAuthorizationTaken is the error of using OAuth behind a proxy that wants the Authorization header for itself.
var ErrAuthorizationTaken = errors.New("an OAuth token travels in the Authorization header, which " +
	"GITLAB_MCP_HEADERS sets too; use an access token, or give the proxy another header such as Proxy-Authorization")

// AllowsOAuth reports whether the Authorization header is free for an OAuth token.
func (i *Instance) AllowsOAuth() bool { return i.headers["Authorization"] == nil }

// IsOAuthToken reports whether a token has the form of GitLab's OAuth tokens
// (default_generator_method in config/initializers/doorkeeper.rb).
func IsOAuthToken(token string) bool {
	const length = 64
	return len(token) == length && strings.Trim(token, "0123456789abcdef") == ""
}

// addCredentials sends an access token as PRIVATE-TOKEN, which access proxies leave alone. GitLab looks there for
// no other kind, but takes every kind as a bearer (lib/gitlab/auth/auth_finders.rb), so an unknown form goes that way.
func (i *Instance) addCredentials(header http.Header, token string) error {
	maps.Copy(header, i.headers)
	switch {
	case token == "":
	case strings.Contains(token, "glpat-"):
		header.Set("Private-Token", token)
	case i.AllowsOAuth():
		header.Set("Authorization", "Bearer "+token)
	case IsOAuthToken(token):
		return ErrAuthorizationTaken
	default:
		header.Set("Private-Token", token)
	}
	return nil
}

// proxyHeaderTransport adds the operator's headers to requests for the instance, and to no others.
type proxyHeaderTransport struct{ instance *Instance }

func (t proxyHeaderTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if t.instance.isOrigin(r.URL) {
		r = r.Clone(r.Context())
		maps.Copy(r.Header, t.instance.headers)
	}
	return t.instance.transport().RoundTrip(r)
}

type (
	traceKey     struct{}
	traceContext struct{ parent, state string }
)

// WithTrace makes the requests under ctx carry a caller's W3C trace context to GitLab. A malformed one is dropped.
func WithTrace(ctx context.Context, traceparent, tracestate string) context.Context {
	const maxState = 512
	if !isTraceparent(traceparent) {
		return ctx
	}
	unprintable := func(c rune) bool { return c < ' ' || c > '~' }
	if len(tracestate) > maxState || strings.ContainsFunc(tracestate, unprintable) {
		tracestate = ""
	}
	return context.WithValue(ctx, traceKey{}, traceContext{traceparent, tracestate})
}

func isTraceparent(text string) bool {
	fieldLengths := []int{2, 32, 16, 2} // version, trace id, parent id, flags
	return text != "" && slices.EqualFunc(strings.Split(text, "-"), fieldLengths, func(field string, length int) bool {
		return len(field) == length && strings.Trim(field, "0123456789abcdef") == ""
	})
}

func addTrace(ctx context.Context, header http.Header) {
	trace, ok := ctx.Value(traceKey{}).(traceContext)
	if !ok {
		return
	}
	header.Set("Traceparent", trace.parent)
	if trace.state != "" {
		header.Set("Tracestate", trace.state)
	}
}
