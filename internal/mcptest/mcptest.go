// Package mcptest runs the whole program inside a test, for a real MCP client or on its command line.
// It sets the process's environment, so a test that uses it cannot be parallel.
package mcptest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/cli"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
)

// Instance is the GitLab that the program talks to.
type Instance struct{ URL, Token string }

// Loopback serves a GitLab, such as the sample one, for as long as the test runs.
func Loopback(t testing.TB, gitlab http.Handler) Instance {
	server := httptest.NewServer(gitlab)
	t.Cleanup(server.Close)
	return Instance{URL: server.URL, Token: demo.Token}
}

// isolate hides the developer's own instance, credentials and settings. Only a private CA is kept.
func (i Instance) isolate(t testing.TB) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		ours := strings.HasPrefix(name, "GITLAB_") || strings.HasPrefix(name, "CI_") || name == "AUTOPILOT"
		if ours && name != "GITLAB_MCP_CA_FILE" {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GITLAB_URL", i.URL)
	t.Setenv("GITLAB_TOKEN", i.Token)
}

// Run runs one command, and returns what it printed on both streams and its exit status.
func (i Instance) Run(t testing.TB, args ...string) (output string, status int) {
	i.isolate(t)
	var printed lockedBuilder
	status = cli.Run("test", args, strings.NewReader(""), &printed, &printed)
	return printed.String(), status
}

// Connect starts the program with flags and connects to it on stdio. The client cannot ask a person.
func (i Instance) Connect(t testing.TB, flags ...string) *Client {
	t.Helper()
	i.isolate(t)
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	var stderr lockedBuilder
	ended := make(chan int, 1)
	go func() {
		ended <- cli.Run("test", append([]string{}, flags...), stdin, stdout, &stderr)
		stdout.Close()
		stdin.Close()
	}()
	const longestLine = 64 << 20
	transport := &mcp.IOTransport{Reader: fromServer, Writer: toServer, MaxLineLength: longestLine}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(context.Background(), transport, nil)
	if err != nil {
		t.Fatalf("connecting: %v\n%s", err, stderr.String())
	}
	t.Cleanup(func() {
		session.Close()
		<-ended
	})
	return &Client{ClientSession: session, t: t}
}

// Client is an MCP client. Its calls also work in a test's clean-up.
type Client struct {
	*mcp.ClientSession
	t testing.TB
}

// In returns the same client, reporting to a subtest.
func (c *Client) In(t testing.TB) *Client { return &Client{ClientSession: c.ClientSession, t: t} }

// Params are a tool's arguments or an action's parameters.
type Params = map[string]any

// Result is a tool's answer in both forms.
type Result struct {
	Text   string
	JSON   gjson.Result
	Failed bool
}

// Get returns a value of the structured form as text.
func (r Result) Get(path string) string { return r.JSON.Get(path).String() }

// Tool calls a tool by name.
func (c *Client) Tool(name string, arguments Params) Result {
	c.t.Helper()
	answer, err := c.CallTool(context.Background(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		c.t.Fatalf("%s %v: %v", name, arguments, err)
	}
	result := Result{Failed: answer.IsError}
	for _, content := range answer.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			result.Text += text.Text
		}
	}
	structured, err := json.Marshal(answer.StructuredContent)
	if err != nil {
		c.t.Fatal(err)
	}
	result.JSON = gjson.ParseBytes(structured)
	return result
}

// ToolFor returns the tool of the default surface that runs an action.
func ToolFor(action string) string {
	known := catalog.Get(action)
	if known != nil && known.Effect == catalog.Read {
		return describe.ReadTool
	}
	return describe.ExecuteTool
}

// Try runs an action on the default surface.
func (c *Client) Try(action string, params Params) Result {
	c.t.Helper()
	return c.Tool(ToolFor(action), Params{"action": action, "params": params})
}

// Call runs an action that must succeed.
func (c *Client) Call(action string, params Params) Result {
	c.t.Helper()
	result := c.Try(action, params)
	if result.Failed {
		c.t.Fatalf("%s %v: %s", action, params, result.Text)
	}
	return result
}
