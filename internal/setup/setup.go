// Package setup registers the server in an MCP client's configuration file.
package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/atomicfile"
)

// Entry is how a client starts the server.
type Entry struct {
	Name    string
	Command string
	Env     map[string]string
}

// Client is an MCP client and the user-wide file that lists its servers.
type Client struct {
	Name     string
	base     func() (string, error)
	dir      string // below base
	override string // a variable that replaces base and dir
	file     string
	section  string
	typed    bool // its entries name their transport
}

var clients = [...]Client{
	{"claude-code", os.UserHomeDir, "", "CLAUDE_CONFIG_DIR", ".claude.json", "mcpServers", true},
	{"claude-desktop", os.UserConfigDir, "Claude", "", "claude_desktop_config.json", "mcpServers", false},
	{"cursor", os.UserHomeDir, ".cursor", "", "mcp.json", "mcpServers", true},
	{"vscode", os.UserConfigDir, "Code/User", "", "mcp.json", "servers", true},
	{"codex", os.UserHomeDir, ".codex", "CODEX_HOME", "config.toml", "mcp_servers", false},
	{"gemini", os.UserHomeDir, ".gemini", "", "settings.json", "mcpServers", false},
	{"windsurf", os.UserHomeDir, ".codeium/windsurf", "", "mcp_config.json", "mcpServers", false},
}

// Names lists the clients.
func Names() (names []string) {
	for _, c := range clients {
		names = append(names, c.Name)
	}
	return names
}

// Named returns a client, whatever the name's letter case and separators.
func Named(name string) (Client, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	i := slices.IndexFunc(clients[:], func(c Client) bool { return strings.EqualFold(plain(c.Name), plain(name)) })
	if i < 0 {
		return Client{}, fmt.Errorf("unknown client %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return clients[i], nil
}

// Path returns where the client keeps its file.
func (c Client) Path() (string, error) {
	if dir := os.Getenv(c.override); dir != "" {
		return filepath.Join(dir, c.file), nil
	}
	base, err := c.base()
	return filepath.Join(base, c.dir, c.file), err
}

// Merge returns a file's text with the entry added, and all else as it was.
func (c Client) Merge(text []byte, e Entry) ([]byte, error) {
	body := bytes.TrimPrefix(text, []byte("\uFEFF"))
	newline, merge := "\n", c.mergeJSON
	if bytes.Contains(body, []byte("\r\n")) {
		newline = "\r\n"
	}
	if filepath.Ext(c.file) == ".toml" {
		merge = c.mergeTOML
	}
	merged, err := merge(string(body), newline, e)
	return slices.Concat(text[:len(text)-len(body)], []byte(merged)), err
}

// Install merges the entry into the file at path, and reports whether that changed it.
func (c Client) Install(path string, e Entry) (changed bool, err error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	merged, err := c.Merge(text, e)
	if err != nil {
		return false, fmt.Errorf("%s was left alone: %w", path, err)
	}
	if bytes.Equal(merged, text) {
		return false, nil
	}
	var mode fs.FileMode
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return true, atomicfile.Write(path, merged, cmp.Or(mode, 0o600))
}

// checkOurs refuses to take over an entry that starts another program.
func (e Entry) checkOurs(command string) error {
	if command == e.Command ||
		strings.TrimSuffix(command[strings.LastIndexAny(command, `/\`)+1:], ".exe") == "gitlab-mcp" {
		return nil
	}
	return fmt.Errorf("it has another server named %q; remove that, or choose a name with --name", e.Name)
}
