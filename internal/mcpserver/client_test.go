package mcpserver_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcpserver"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

const legacy, modern = "2025-11-25", "2026-07-28"

// setup describes a server and its client. The GitLab is the sample one unless another is given.
type setup struct {
	mcpserver.Options
	rules    policy.Rules
	tier     catalog.Tier
	detect   bool
	url      string
	gitlab   http.RoundTripper
	protocol string
	name     string // the client's
	client   mcp.ClientOptions
	roots    []string
}

type client struct {
	*mcp.ClientSession
	t testing.TB
}

func (s setup) server(t testing.TB) (*mcpserver.Server, *engine.Session) {
	t.Helper()
	if s.gitlab == nil {
		s.gitlab = demo.New()
	}
	instance, err := gitlab.NewInstance(gitlab.Options{URL: cmp.Or(s.url, demo.URL), Transport: s.gitlab})
	if err != nil {
		t.Fatal(err)
	}
	if !s.detect {
		s.rules.Tier = &s.tier
		s.rules.IgnoreScopes = true
	}
	e := engine.New(instance, engine.Options{Rules: s.rules, Hooks: gitlabtest.Hooks()})
	return mcpserver.New(e, s.Options), e.Session(gitlab.StaticToken(demo.Token))
}

// serve starts the server and returns the client's ends of its pipes.
func (s setup) serve(t testing.TB) (io.ReadCloser, io.WriteCloser) {
	server, session := s.server(t)
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	done := make(chan error)
	go func() {
		err := server.ServeStdio(context.Background(), session, stdin, stdout)
		stdout.Close()
		done <- err
	}()
	t.Cleanup(func() {
		toServer.Close()
		go io.Copy(io.Discard, fromServer) //nolint:errcheck
		if err := <-done; err != nil && !strings.Contains(err.Error(), "closed pipe") {
			t.Error(err)
		}
	})
	return fromServer, toServer
}

func (s setup) connect(t testing.TB) client {
	t.Helper()
	reader, writer := s.serve(t)
	c := mcp.NewClient(&mcp.Implementation{Name: cmp.Or(s.name, "test")}, &s.client)
	for _, uri := range s.roots {
		c.AddRoots(&mcp.Root{URI: uri}) //nolint:staticcheck // Older clients have roots.
	}
	session, err := c.Connect(t.Context(), &mcp.IOTransport{Reader: reader, Writer: writer, MaxLineLength: 64 << 20},
		&mcp.ClientSessionOptions{ProtocolVersion: cmp.Or(s.protocol, legacy)})
	if err != nil {
		t.Fatal(err)
	}
	return client{session, t}
}

func on(surface string) setup { return setup{Options: mcpserver.Options{Surface: surface}} }

func eachProtocol(t *testing.T, test func(t *testing.T, protocol string)) {
	for _, protocol := range []string{"2024-11-05", "2025-06-18", legacy, modern} {
		t.Run(protocol, func(t *testing.T) { test(t, protocol) })
	}
}

func (c client) try(tool, arguments string) (*mcp.CallToolResult, string) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.t.Fatalf("%s %s: %v", tool, arguments, err)
	}
	if len(result.Content) == 0 {
		return result, ""
	}
	return result, result.Content[0].(*mcp.TextContent).Text
}

// call returns the structured result of a call that must succeed.
func (c client) call(tool, arguments string) gjson.Result {
	c.t.Helper()
	result, text := c.try(tool, arguments)
	if result.IsError || text == "" || result.StructuredContent == nil {
		c.t.Fatalf("%s %s: %s", tool, arguments, text)
	}
	return gjson.Parse(jsonobj.Encode(result.StructuredContent))
}

func (c client) refused(tool, arguments string, texts ...string) {
	c.t.Helper()
	result, text := c.try(tool, arguments)
	if !result.IsError || result.StructuredContent != nil {
		c.t.Fatalf("%s %s was not refused with text alone: %s", tool, arguments, text)
	}
	contains(c.t, text, texts...)
}

func (c client) tools() gjson.Result {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	if err != nil {
		c.t.Fatal(err)
	}
	return gjson.Parse(jsonobj.Encode(list.Tools))
}

func (c client) resource(uri string) gjson.Result {
	c.t.Helper()
	result, err := c.ReadResource(c.t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		c.t.Fatalf("%s: %v", uri, err)
	}
	return gjson.Parse(result.Contents[0].Text)
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %.600s", part, text)
		}
	}
}

// has checks pairs of a path and its value.
func has(t testing.TB, got gjson.Result, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		value := got.Get(pairs[i]).String()
		if value != pairs[i+1] {
			t.Errorf("%s is %q, want %q in %.600s", pairs[i], value, pairs[i+1], got.Raw)
		}
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// sampleBut is the sample GitLab with one route, named by the end of its path, answered otherwise.
func sampleBut(suffix string, answer roundTripper) http.RoundTripper {
	sample := demo.New()
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, suffix) {
			return answer(r)
		}
		return sample.RoundTrip(r)
	})
}

func answering(mediaType, body string) roundTripper {
	return func(r *http.Request) (*http.Response, error) {
		return &http.Response{
			StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {mediaType}}, Request: r,
			Body: io.NopCloser(strings.NewReader(body)), ContentLength: int64(len(body)),
		}, nil
	}
}
