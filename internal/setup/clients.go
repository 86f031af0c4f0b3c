package setup

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Client is an MCP client: where its user-wide list of servers is, and how it reads an entry.
type Client struct {
	Name string

	path    func(home string) string
	section string // the member or table that holds the servers
	toml    bool

	localType   string // an entry's "type", if it has one
	hostedType  string
	urlKey      string // empty if the file takes no hosted server
	envKey      string
	commandList bool   // the command is a list that includes the arguments
	reference   string // the format of a value that stands for a variable

	envMode  envMode
	inherits func(name, value string) bool // whether a server gets this variable unasked

	older *Client // an earlier release's file, which is written too if its folder exists
}

func clients() []Client {
	return []Client{
		{
			Name:       "claude-code",
			path:       claudeCodePath,
			section:    "mcpServers",
			localType:  "stdio",
			hostedType: "http",
			urlKey:     "url",
			envKey:     "env",
			reference:  "${%s}",
			inherits:   everything,
		},
		{
			Name:     "claude-desktop",
			path:     claudeDesktopPath,
			section:  "mcpServers",
			envKey:   "env",
			envMode:  byValue,
			inherits: basics,
		},
		{
			Name:      "cursor",
			path:      func(home string) string { return filepath.Join(home, ".cursor", "mcp.json") },
			section:   "mcpServers",
			localType: "stdio",
			urlKey:    "url",
			envKey:    "env",
			reference: "${env:%s}",
			envMode:   byValue,
			inherits:  everything,
		},
		{
			Name:       "vscode",
			path:       func(string) string { return filepath.Join(configDir(), "Code", "User", "mcp.json") },
			section:    "servers",
			localType:  "stdio",
			hostedType: "http",
			urlKey:     "url",
			envKey:     "env",
			reference:  "${env:%s}",
			envMode:    byValue,
			inherits:   everything,
		},
		{
			Name:     "codex",
			path:     codexPath,
			section:  "mcp_servers",
			toml:     true,
			urlKey:   "url",
			envMode:  byName,
			inherits: basics,
		},
		{
			Name:       "gemini",
			path:       geminiPath,
			section:    "mcpServers",
			hostedType: "http",
			urlKey:     "url",
			envKey:     "env",
			reference:  "${%s}",
			envMode:    byReference,
			inherits:   nothingSensitive,
		},
		{
			Name:        "opencode",
			path:        opencodePath,
			section:     "mcp",
			localType:   "local",
			hostedType:  "remote",
			urlKey:      "url",
			envKey:      "environment",
			commandList: true,
			reference:   "{env:%s}",
			inherits:    everything,
		},
		windsurf(),
	}
}

// windsurf has two agents, of which the default one reads Devin's file.
func windsurf() Client {
	current := Client{
		Name:      "windsurf",
		path:      devinPath,
		section:   "mcpServers",
		urlKey:    "url",
		envKey:    "env",
		reference: "${env:%s}",
		envMode:   byValue,
		inherits:  everything,
	}
	older := current
	older.path = func(home string) string { return filepath.Join(home, ".codeium", "windsurf", "mcp_config.json") }
	older.urlKey = "serverUrl"
	current.older = &older
	return current
}

// dir returns the folder that a variable names, or else the default.
func dir(variable string, fallback ...string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(fallback...))
}

func configDir() string {
	path, _ := os.UserConfigDir() // it fails only without a home folder, which Files reports
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// claudeDesktopPath prefers the private folder of the Windows Store's build, which then ignores the usual one.
func claudeDesktopPath(string) string {
	const file = "claude_desktop_config.json"
	local := os.Getenv("LOCALAPPDATA")
	if local != "" {
		stores, _ := filepath.Glob(filepath.Join(local, "Packages", "Claude_*", "LocalCache", "Roaming", "Claude"))
		if len(stores) > 0 {
			return filepath.Join(stores[0], file)
		}
	}
	return filepath.Join(configDir(), "Claude", file)
}

func claudeCodePath(home string) string {
	return filepath.Join(dir("CLAUDE_CONFIG_DIR", home), ".claude.json")
}

func codexPath(home string) string {
	return filepath.Join(dir("CODEX_HOME", home, ".codex"), "config.toml")
}

func geminiPath(home string) string {
	return filepath.Join(dir("GEMINI_CLI_HOME", home), ".gemini", "settings.json")
}

func opencodePath(home string) string {
	path := filepath.Join(dir("XDG_CONFIG_HOME", home, ".config"), "opencode", "opencode.json")
	if exists(path + "c") {
		return path + "c"
	}
	return path
}

func devinPath(home string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(configDir(), "devin", "mcp_config.json")
	}
	return filepath.Join(home, ".config", "devin", "mcp_config.json")
}

// Names lists the clients.
func Names() []string {
	var names []string
	for _, c := range clients() {
		names = append(names, c.Name)
	}
	return names
}

// Named returns a client, whatever the name's letter case and separators.
func Named(name string) (Client, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	all := clients()
	i := slices.IndexFunc(all, func(c Client) bool { return strings.EqualFold(plain(c.Name), plain(name)) })
	if i < 0 {
		return Client{}, fmt.Errorf("unknown client %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return all[i], nil
}

// File is a client's list of servers.
type File struct {
	Client Client
	Path   string
}

// Files returns the user-wide files that the client reads, which need not exist yet.
func (c Client) Files() ([]File, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	files := []File{{c, c.path(home)}}
	if c.older != nil && exists(filepath.Dir(c.older.path(home))) {
		files = append(files, File{*c.older, c.older.path(home)})
	}
	return files, nil
}
