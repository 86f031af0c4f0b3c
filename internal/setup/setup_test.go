package setup_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/setup"
)

var entry = setup.Entry{Name: "gitlab", Command: `C:\it's\gitlab-mcp.exe`, Env: map[string]string{"GITLAB_URL": "h"}}

// merge checks that a merge adds the entry, removes nothing, and changes nothing the second time.
func merge(t *testing.T, name, text string) (string, error) {
	t.Helper()
	client, _ := setup.Named(name)
	merged, err := client.Merge([]byte(text), entry)
	if err != nil {
		return "", err
	}
	again, err := client.Merge(merged, entry)
	if err != nil || string(again) != string(merged) {
		t.Errorf("%q changed again to %q, %v", merged, again, err)
	}
	var file map[string]any
	body := strings.TrimPrefix(string(merged), "\uFEFF")
	section := "mcpServers"
	if name == "codex" {
		section = "mcp_servers"
		err = toml.Unmarshal([]byte(body), &file)
	} else {
		standard, _ := hujson.Standardize([]byte(body + "\n"))
		decoder := json.NewDecoder(strings.NewReader(string(standard)))
		decoder.UseNumber()
		err = decoder.Decode(&file)
	}
	servers, _ := file[section].(map[string]any)
	ours, _ := servers["gitlab"].(map[string]any)
	if err != nil || ours["command"] != entry.Command {
		t.Errorf("%q became %q: %v", text, merged, err)
	}
	return string(merged), nil
}

func keeps(merged, text string) bool {
	for _, r := range strings.Join(strings.Fields(text), "") {
		_, rest, found := strings.Cut(merged, string(r))
		merged = rest
		if !found {
			return false
		}
	}
	return true
}

var jsonFiles = []string{
	"",
	"// only a comment",
	"{}",
	"\uFEFF{\r\n\t\"a\": 1e400 // why\r\n}\r\n",
	`{"mcpServers":{"x":{"command":"y"},},}`,
	"/* top */ {\n    \"mcpServers\": { // none yet\n    }\n} // end",
	`{"mcpServers":{},"mcpServers":{"a":1}}`,
	`{"mcpServers":{"gitlab":{"command":"C:\\it's\\gitlab-mcp.exe",` +
		`"env":{"GITLAB_TOKEN":"theirs" /* mine */},"disabled":true}}}`,
}

func TestEverythingElseIsKept(t *testing.T) {
	for name, texts := range map[string][]string{
		"gemini": jsonFiles,
		"codex":  {"", "model = 'a' # why", "\uFEFF# top\r\n[mcp_servers]\r\n[mcp_servers.x]\r\ncommand = 'y'\r\n"},
	} {
		for _, text := range texts {
			merged, err := merge(t, name, text)
			if err != nil || !keeps(merged, text) ||
				strings.Contains(text, "\r\n") && strings.Count(merged, "\n") != strings.Count(merged, "\r\n") {
				t.Errorf("%q became %q, %v", text, merged, err)
			}
		}
	}
}

func TestLayoutFollowsTheFile(t *testing.T) {
	for _, name := range []string{
		"SSL_CERT_FILE",
		"SSL_CERT_DIR",
		"HTTPS_PROXY",
		"HTTP_PROXY",
		"https_proxy",
		"http_proxy",
	} {
		t.Setenv(name, "")
	}
	got, _ := merge(t, "gemini", "{\n\t\"a\": 1, // why\n\t\"mcpServers\": null\n}\n")
	want := "{\n\t\"a\": 1, // why\n\t\"mcpServers\": {\n\t\t\"gitlab\": {\n" +
		"\t\t\t\"command\": \"C:\\\\it's\\\\gitlab-mcp.exe\",\n" +
		"\t\t\t\"env\": {\n\t\t\t\t\"GITLAB_URL\": \"h\"\n\t\t\t}\n\t\t}\n\t}\n}\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	for _, c := range [][3]string{
		{"cursor", `{"a":`, "not JSON"},
		{"cursor", "[]", "top level"},
		{"cursor", `{"mcpServers":[]}`, "mcpServers is not an object"},
		{"cursor", `{"mcpServers":{"gitlab":{"url":"x"}}}`, "--name"}, {"cursor", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"codex", "a = ", "TOML"},
		{"codex", "mcp_servers = {}", "inline"},
		{"codex", "[mcp_servers.gitlab]\ncommand = 'npx'", "--name"},
		{"codex", "[mcp_servers.gitlab]\ncommand = 'gitlab-mcp'", "other settings"},
	} {
		client, _ := setup.Named(c[0])
		path := filepath.Join(t.TempDir(), "file")
		_ = os.WriteFile(path, []byte(c[1]), 0o600)
		_, err := setup.File{Client: client, Path: path}.Install(t.Context(), entry)
		after, _ := os.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), c[2]) || string(after) != c[1] {
			t.Errorf("%q became %q, %v", c[1], after, err)
		}
	}
}

func TestModeAndLinkAreKept(t *testing.T) {
	dir := t.TempDir()
	target := filepath.Join(dir, "dotfile")
	link := filepath.Join(dir, "link")
	_ = os.WriteFile(target, []byte("{}"), 0o600)
	_ = os.Chmod(target, 0o640)
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	client, _ := setup.Named("VS Code")
	changed, err := setup.File{Client: client, Path: link}.Install(t.Context(), entry)
	text, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	files, _ := os.ReadDir(dir)
	if !changed || err != nil || !strings.Contains(string(text), `"servers"`) || info.Mode() != 0o640 ||
		len(files) != 2 {
		t.Errorf("%s, %v, %v, %v", text, info.Mode(), files, err)
	}
}

func TestRunsAtOnceLoseNoEntry(t *testing.T) {
	client, _ := setup.Named("cursor")
	file := setup.File{Client: client, Path: filepath.Join(t.TempDir(), "new", "mcp.json")}
	const runs = 16
	var running sync.WaitGroup
	for i := range runs {
		running.Go(func() {
			_, err := file.Install(t.Context(), setup.Entry{Name: fmt.Sprint(i), Command: "gitlab-mcp"})
			if err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	text, _ := os.ReadFile(file.Path)
	kept := strings.Count(string(text), `"command"`)
	if kept != runs {
		t.Errorf("%d of %d entries were kept", kept, runs)
	}
}

func TestAnEarlierCodexEntryGainsItsVariables(t *testing.T) {
	const earlier = "[mcp_servers.gitlab] # mine\n" +
		"command = \"C:\\\\it's\\\\gitlab-mcp.exe\"\nenv = {GITLAB_URL = 'h'}\n"
	merged, err := merge(t, "codex", earlier)
	if err != nil || !keeps(merged, earlier) || !strings.Contains(merged, "DBUS_SESSION_BUS_ADDRESS") {
		t.Errorf("got %q, %v", merged, err)
	}
}

func FuzzMerge(f *testing.F) {
	for _, text := range jsonFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = merge(t, "gemini", text)
		_, _ = merge(t, "codex", text)
	})
}
