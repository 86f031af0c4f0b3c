package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
)

// load takes flags and NAME=value variables in one list.
func load(t testing.TB, file string, given ...string) (*config.Config, error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	config.AddFlags(flags)
	if file != "" {
		path := filepath.Join(t.TempDir(), "settings")
		_ = os.WriteFile(path, []byte(file), 0o600)
		given = append(given, "GITLAB_MCP_ENV_FILE="+path)
	}
	if err := flags.Parse(given); err != nil {
		t.Fatal(err)
	}
	return config.Load(flags, flags.Args())
}

func mustLoad(t *testing.T, file string, given ...string) *config.Config {
	t.Helper()
	c, err := load(t, file, given...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDefaultsAndPrecedence(t *testing.T) {
	t.Chdir(t.TempDir())
	_ = os.WriteFile(".env", []byte("GITLAB_URL=elsewhere.test"), 0o600)
	c := mustLoad(t, "")
	if c.GitLab.URL != "https://gitlab.com" || c.GitLab.Timeout != 30*time.Second || c.MaxResultBytes != 32768 ||
		c.ToolSurface != "dynamic" ||
		c.Rules.Tier != nil ||
		c.HTTP.Addr != "127.0.0.1:8080" {
		t.Errorf("defaults: %+v", c)
	}
	const file = `
		GITLAB_MCP_TOOL_SURFACE=dynamic
		GITLAB_MCP_TIER=ultimate
		GITLAB_MCP_REQUEST_TIMEOUT=5
		GITLAB_MCP_SAFE_MODE=yes
		https_proxy=p:1
		NO_PROXY=a`
	given := []string{
		"--tool-surface=META", "--read-only=false", "--exclude-tools=admin, wiki", "--exclude-tools=c*",
		`--allowed-namespaces=["/g/","h/p"]`, "no_proxy=b", "GITLAB_MCP_AUTH_MODE=legacy",
		"GITLAB_MCP_TOOL_SURFACE=individual", "GITLAB_MCP_READ_ONLY=1", "GITLAB_MCP_TIER=ce",
		"GITLAB_MCP_REQUEST_TIMEOUT= ", "GITLAB_MCP_COLOUR=1",
	}
	c = mustLoad(t, file, given...)
	got := []any{
		c.ToolSurface,
		c.Rules.ReadOnly,
		*c.Rules.Tier,
		c.GitLab.Timeout,
		c.Rules.SafeMode,
		c.Rules.Exclude,
		c.Rules.Namespaces,
		c.Proxy,
		c.HTTP.AuthMode,
		len(c.Warnings),
	}
	want := []any{
		"meta",
		false,
		catalog.Free,
		5 * time.Second,
		true,
		[]string{"admin", "wiki", "c*"},
		[]string{"g", "h/p"},
		map[string]string{"HTTPS_PROXY": "p:1"},
		"token",
		1,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadValuesNameTheValidOnes(t *testing.T) {
	for given, want := range map[string]string{
		"GITLAB_MCP_TOOL_SURFACE=all":    "dynamic, meta, individual",
		"GITLAB_MCP_READ_ONLY=treu":      "true, false",
		"--tier=gold":                    "premium",
		"--request-timeout=0":            "30s",
		"--request-timeout=soon":         "30s",
		"--max-result-bytes=10":          "1024",
		"--rate-limit-rps=NaN":           "number",
		"--allowed-namespaces=,":         "list",
		"--allowed-dirs=/no/such/folder": "folder",
		"--http-addr=8080":               "host:port",
		"--public-url=mcp":               "https://",
		"--log-level=loud":               "debug",
		"--env-file=/no/such/file":       "ENV_FILE",
		"--auth-mode=basic":              "oauth",
	} {
		if _, err := load(t, "", given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", given, err, want)
		}
	}
}

func TestLikelyMistakesAreWarnedOf(t *testing.T) {
	for _, file := range []string{"# nothing", "TOOL_SURFACE=meta", "GITLAB_MCP_COLOUR=red"} {
		got := mustLoad(t, file).Warnings
		if len(got) != 1 {
			t.Errorf("%s gave %q", file, got)
		}
	}
}

func TestAutopilotCountsOnlyWhileYoloIsUnset(t *testing.T) {
	for given, want := range map[string]bool{
		"AUTOPILOT=yes":                             true,
		"AUTOPILOT=odd":                             false,
		"GITLAB_MCP_YOLO_MODE=TRUE AUTOPILOT=0":     true,
		"GITLAB_MCP_YOLO_MODE=false AUTOPILOT=true": false,
		"GITLAB_MCP_YOLO_MODE= AUTOPILOT=1":         true,
		"--yolo-mode=0 AUTOPILOT=1":                 false,
	} {
		got := mustLoad(t, "", strings.Fields(given)...).Rules.Yolo
		if got != want {
			t.Errorf("%s gave %v", given, got)
		}
	}
}

func TestOneCredentialIsChosen(t *testing.T) {
	for given, want := range map[string]string{
		"":                                       "||file's",
		"GITLAB_TOKEN=t":                         "t||",
		"GITLAB_TOKEN=t --token-file=f":          "|f|",
		"GITLAB_TOKEN=t GITLAB_MCP_TOKEN_FILE=f": "|f|",
	} {
		c := mustLoad(t, "GITLAB_MCP_TOKEN_COMMAND=file's", strings.Fields(given)...)
		got := c.Token + "|" + c.TokenFile + "|" + c.TokenCommand
		if got != want {
			t.Errorf("%s gave %s", given, got)
		}
	}
}

func TestDefaultFolders(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	_ = os.MkdirAll(filepath.Join(home, "project"), 0o700)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	project := filepath.Join(home, "project")
	for dir, allowed := range map[string]bool{"/": false, home: false, filepath.Dir(home): false, project: true} {
		t.Chdir(dir)
		got := mustLoad(t, "").AllowedDirs
		if slices.Contains(got, dir) != allowed || !slices.Contains(got, os.TempDir()) {
			t.Errorf("in %s: %v", dir, got)
		}
	}
	got := mustLoad(t, "", "--allowed-dirs=~/project").AllowedDirs
	if !slices.Equal(got, []string{project}) {
		t.Error(got)
	}
	got = mustLoad(t, "", "--http", "--allowed-dirs=~").AllowedDirs
	if got != nil {
		t.Errorf("over HTTP: %v", got)
	}
}

func TestSettingsFileAsPeopleSaveIt(t *testing.T) {
	const command = `get "C:\new" $HOME a#b`
	clean := "GITLAB_URL=h\nGITLAB_MCP_TOKEN_COMMAND=" + command + "\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, file := range []string{
		clean,
		"\uFEFF" + clean,
		utf16,
		strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", "\t# why\n\n"),
		"# caf\xE9\n  export\tGITLAB_URL = \"h\" # it's \"ours\"\nGITLAB_MCP_TIER= # none\n" +
			"export GITLAB_MCP_TOKEN_COMMAND='" + command + "'",
		"GITLAB_URL=old\ngitlab_url=h\nGITLAB_MCP_TOKEN_COMMAND=\"" + strings.ReplaceAll(command, `"`, `\"`) + "\"",
	} {
		c := mustLoad(t, file)
		if c.GitLab.URL != "h" || c.TokenCommand != command {
			t.Errorf("%q gave %q and %q", file, c.GitLab.URL, c.TokenCommand)
		}
	}
	for _, line := range []string{
		"glpat-secret", `GITLAB_TOKEN="glpat-secret`, "GITLAB_TOKEN=“glpat-secret”", "GITLAB_TOKEN: glpat-secret=",
	} {
		_, err := load(t, "\n"+line)
		if err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %v", line, err)
		}
	}
}

func FuzzSettingsFile(f *testing.F) {
	f.Add("export GITLAB_TOKEN='a' # b\r\n")
	f.Fuzz(func(t *testing.T, file string) {
		c, err := load(t, file)
		if err == nil && (strings.ContainsAny(c.Token, "\r\n") || c.Token != strings.TrimSpace(c.Token)) {
			t.Errorf("token %q", c.Token)
		}
	})
}

func TestEverySettingIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	config.AddFlags(flags)
	flags.VisitAll(func(f *pflag.Flag) {
		name := "`" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_")) + "`"
		if !strings.Contains(string(manual), name) {
			t.Errorf("%s is missing", name)
		}
	})
}
