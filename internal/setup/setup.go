// Package setup registers the server in an MCP client's configuration file, and tries the entries there.
package setup

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/atomicfile"
)

const byteOrderMark = "\uFEFF"

// Entry is how a client reaches the server: it starts Command, or connects to URL.
type Entry struct {
	Name string

	Command string
	Env     map[string]string // settings
	Secrets []string          // variables that the server needs, whose values are never written

	URL       string
	BearerEnv string // the client's variable that holds a token for the URL; empty to sign in
}

// A server is an entry that a file already has. The tags are those of Codex's TOML.
type server struct {
	Command   string            `toml:"command,omitempty"`
	Args      []string          `toml:"args,omitempty"`
	Env       map[string]string `toml:"env,inline,omitempty"`
	EnvVars   []string          `toml:"env_vars,omitempty"`
	URL       string            `toml:"url,omitempty"`
	BearerEnv string            `toml:"bearer_token_env_var,omitempty"`
	Disabled  bool              `toml:"-"`
}

// Merge returns a file's text with the entry added, and all else as it was.
func (c Client) Merge(text []byte, e Entry) ([]byte, error) {
	if e.URL != "" && c.urlKey == "" {
		return nil, fmt.Errorf("%s takes a hosted server only in its settings, under Connectors", c.Name)
	}
	body := bytes.TrimPrefix(text, []byte(byteOrderMark))
	newline := "\n"
	if bytes.Contains(body, []byte("\r\n")) {
		newline = "\r\n"
	}
	merge := c.mergeJSON
	if c.toml {
		merge = c.mergeTOML
	}
	merged, err := merge(string(body), newline, e)
	return slices.Concat(text[:len(text)-len(body)], []byte(merged)), err
}

// Install merges the entry into the file, and reports whether that changed it. Other runs wait their turn.
func (f File) Install(ctx context.Context, e Entry) (changed bool, err error) {
	return atomicfile.Update(ctx, f.Path, func(text []byte) ([]byte, error) {
		merged, err := f.Client.Merge(text, e)
		if err != nil {
			return nil, fmt.Errorf("%s was left alone: %w", f.Path, err)
		}
		return merged, nil
	})
}

// checkOurs refuses to take over an entry that leads to another server.
func (e Entry) checkOurs(old server) error {
	sameProgram := e.URL == "" && (old.Command == e.Command || isOurProgram(old.Command))
	if sameProgram || e.URL != "" && old.URL == e.URL {
		return nil
	}
	return fmt.Errorf("it has another server named %q; remove that, or choose a name with --name", e.Name)
}

func isOurProgram(command string) bool {
	base := command[strings.LastIndexAny(command, `/\`)+1:]
	return strings.TrimSuffix(base, ".exe") == "gitlab-mcp"
}
