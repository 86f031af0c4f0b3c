package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

const (
	prefix        = "GITLAB_MCP_"
	urlVariable   = "GITLAB_URL"
	tokenVariable = "GITLAB_TOKEN"
)

// A setting is a variable and a flag. The error of set completes "must be ...".
type setting struct {
	name, kind, initial, usage string
	set                        func(value string) error
}

func (c *Config) settings() []setting {
	return slices.Concat(c.toolSettings(), c.policySettings(), c.connectionSettings(), c.httpSettings())
}

func (c *Config) toolSettings() []setting {
	surface := oneOf(&c.ToolSurface, "dynamic", "meta", "individual")
	capabilities := oneOf(&c.CapabilitySurface, "full", "minimal")
	schema := oneOf(&c.MetaParamSchema, "opaque", "compact", "full")
	form := oneOf(&c.ResultForm, "auto", "both", "text", "structured")
	return []setting{
		{urlVariable, "url", "https://gitlab.com", "the GitLab instance", text(&c.GitLab.URL)},
		{"ENV_FILE", "file", "", "read further settings from this file of NAME=value lines", text(new(string))},
		{"DEMO", "bool", "", "use a built-in sample GitLab: no token, no network", boolean(&c.Demo)},
		{"TOOL_SURFACE", "name", "dynamic", "how actions are packed into tools: dynamic, meta or individual", surface},
		{"CAPABILITY_SURFACE", "name", "full", "full, or minimal for no data resources and prompts", capabilities},
		{"META_PARAM_SCHEMA", "name", "opaque", "parameter schemas in meta tools: opaque, compact or full", schema},
		{"RESULT_FORM", "name", "auto", "what a result holds: auto, both, text or structured", form},
		{"DEFAULT_PROJECT", "path", "", "the project of reads that name none", text(&c.DefaultProject)},
		{"TIER", "name", "detected", "detected, free, ce, premium or ultimate", c.setTier},
	}
}

func (c *Config) policySettings() []setting {
	rules := &c.Rules
	return []setting{
		{"READ_ONLY", "bool", "", "refuse every write", boolean(&rules.ReadOnly)},
		{"SAFE_MODE", "bool", "", "show each write's request in place of sending it", boolean(&rules.SafeMode)},
		{"YOLO_MODE", "bool", "", "run destructive actions without confirmation", boolean(&rules.Yolo)},
		{"IGNORE_SCOPES", "bool", "", "offer actions whatever the token's scopes", boolean(&rules.IgnoreScopes)},
		{"EXCLUDE_TOOLS", "list", "", "tool names, action ids or globs to withhold", list(&rules.Exclude, "")},
		{"ALLOWED_NAMESPACES", "list", "", "the only group or project paths to work in", list(&rules.Namespaces, "/")},
		{"ALLOWED_DIRS", "list", "", "folders for local files (default the working and temp folders)", c.setDirs},
		{"MAX_RESULT_BYTES", "number", "32768", "size limit of each form of a result", whole(&c.MaxResultBytes, 1024)},
		{"LOG_LEVEL", "name", "info", "debug, info, warn or error", c.setLogLevel},
	}
}

func (c *Config) connectionSettings() []setting {
	o := &c.GitLab
	return []setting{
		{"TOKEN_FILE", "file", "", "read the token from this file, and again after a 401", file(&c.TokenFile)},
		{"TOKEN_COMMAND", "command", "", "a shell command that prints the token", text(&c.TokenCommand)},
		{"CA_FILE", "file", "", "PEM certificates to trust beside the system's", file(&o.CAFile)},
		{"CLIENT_CERT", "file", "", "PEM client certificate", file(&o.ClientCert)},
		{"CLIENT_KEY", "file", "", "PEM key of the client certificate", file(&o.ClientKey)},
		{"SKIP_TLS_VERIFY", "bool", "", "accept any certificate (unsafe; prefer --ca-file)", boolean(&o.SkipTLSVerify)},
		{"REQUEST_TIMEOUT", "duration", "30s", "give up after this long without progress", duration(&o.Timeout)},
		{"HEADERS", "secret", "", `"Name: value" for an access proxy; sent to the instance alone`, text(&o.Headers)},
	}
}

func (c *Config) httpSettings() []setting {
	h := &c.HTTP
	return []setting{
		{"HTTP", "bool", "", "serve streamable HTTP in place of stdio", boolean(&h.Enabled)},
		{"HTTP_ADDR", "address", "127.0.0.1:8080", "HTTP: where to listen", address(&h.Addr)},
		{"TLS_CERT", "file", "", "HTTP: PEM certificate to serve", file(&h.TLSCert)},
		{"TLS_KEY", "file", "", "HTTP: PEM key of that certificate", file(&h.TLSKey)},
		{"AUTH_MODE", "name", "token", "HTTP: token or oauth", c.setAuthMode},
		{"OAUTH_CLIENT_ID", "id", "", "HTTP: sign users in through this GitLab application", text(&h.OAuthClientID)},
		{"OAUTH_CLIENT_SECRET", "secret", "", "HTTP: that application's secret", text(&h.OAuthClientSecret)},
		{"OAUTH_OFFLINE", "bool", "", "HTTP: without internet, so clients must register", boolean(&h.OAuthOffline)},
		{"PUBLIC_URL", "url", "", "HTTP: the address at which clients reach this server", webURL(&h.PublicURL)},
		{"TRUSTED_ORIGINS", "list", "", "HTTP: browser origins that may call", list(&h.TrustedOrigins, "/")},
		{"STATE_KEY", "secret", "", "HTTP: seals tokens and answers; the same on all replicas", text(&h.StateKey)},
		{"RATE_LIMIT_RPS", "number", "", "HTTP: calls a second for each credential; 0 is off", rate(&h.RateLimitRPS)},
		{"RATE_LIMIT_BURST", "number", "", "HTTP: calls at once above that rate", whole(&h.RateLimitBurst, 0)},
	}
}

func (s setting) isForHTTP() bool { return s.name == "HTTP" || strings.HasPrefix(s.usage, "HTTP:") }

func (s setting) flag() string { return strings.ToLower(strings.ReplaceAll(s.name, "_", "-")) }

func (s setting) variable() string {
	if s.name == urlVariable {
		return s.name
	}
	return prefix + s.name
}

// apply sets the value, or the initial one if it is empty.
func (s setting) apply(value string) error {
	value = cmp.Or(value, s.initial)
	if value == "" {
		return nil
	}
	if err := s.set(value); err != nil {
		return fmt.Errorf("%s (--%s) is %q, but must be %w", s.variable(), s.flag(), value, err)
	}
	return nil
}

// AddFlags declares a flag for every setting.
func AddFlags(flags *pflag.FlagSet) {
	for _, s := range new(Config).settings() {
		f := flags.VarPF(&flagValue{kind: s.kind}, s.flag(), "", s.usage)
		f.DefValue = s.initial
		if s.kind == "bool" {
			f.NoOptDefVal = "true"
		}
	}
}

// flagValue keeps a flag's text for Load to check. A repeated list flag adds to the list.
type flagValue struct{ kind, text string }

func (v *flagValue) String() string { return v.text }
func (v *flagValue) Type() string   { return v.kind }

func (v *flagValue) Set(text string) error {
	if v.kind == "list" && v.text != "" {
		text = v.text + "," + text
	}
	v.text = text
	return nil
}

func must(ok bool, valid string) error {
	if ok {
		return nil
	}
	return errors.New(valid)
}

func text(to *string) func(string) error {
	return func(value string) error { *to = value; return nil }
}

func file(to *string) func(string) error {
	return func(value string) error { *to = expandHome(value); return nil }
}

// expandHome does what no shell does for a client's configuration or a settings file.
func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if err == nil && strings.HasPrefix(filepath.ToSlash(path)+"/", "~/") {
		return home + path[1:]
	}
	return path
}

func oneOf(to *string, valid ...string) func(string) error {
	return func(value string) error {
		*to = strings.ToLower(value)
		return must(slices.Contains(valid, *to), "one of "+strings.Join(valid, ", "))
	}
}

func boolean(to *bool) func(string) error {
	return func(value string) error {
		var word string
		err := oneOf(&word, "true", "false", "yes", "no", "1", "0")(value)
		*to = word == "true" || word == "yes" || word == "1"
		return err
	}
}

// list also takes the items in quotes and brackets, as they are pasted from JSON.
func list(to *[]string, trim string) func(string) error {
	return func(value string) error {
		if strings.HasPrefix(value, `["`) {
			value = strings.Trim(value, "[]")
		}
		separates := func(r rune) bool { return strings.ContainsRune(",; \t\r\n", r) }
		for _, item := range strings.FieldsFunc(value, separates) {
			item = strings.Trim(item, `"'`+trim)
			if item != "" {
				*to = append(*to, item)
			}
		}
		return must(*to != nil, "a list with commas between its items")
	}
}

func whole(to *int, least int) func(string) error {
	return func(value string) (err error) {
		*to, err = strconv.Atoi(value)
		return must(err == nil && *to >= least, fmt.Sprintf("a whole number of at least %d", least))
	}
}

func rate(to *float64) func(string) error {
	return func(value string) (err error) {
		*to, err = strconv.ParseFloat(value, 64)
		return must(err == nil && *to >= 0 && !math.IsInf(*to, 0), "a number, or 0 for no limit")
	}
}

func duration(to *time.Duration) func(string) error {
	return func(value string) (err error) {
		*to, err = time.ParseDuration(value)
		if err != nil {
			*to, err = time.ParseDuration(value + "s")
		}
		return must(err == nil && *to > 0 && *to <= 24*time.Hour, "a duration such as 30s or 2m, up to 24h")
	}
}

func address(to *string) func(string) error {
	return func(value string) error {
		*to = value
		_, port, _ := net.SplitHostPort(value)
		_, err := strconv.ParseUint(port, 10, 16)
		return must(err == nil, "host:port, such as 127.0.0.1:8080, or :8080 for all interfaces")
	}
}

func webURL(to *string) func(string) error {
	return func(value string) error {
		*to = strings.TrimRight(value, "/")
		u, err := url.Parse(value)
		isWeb := err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
		return must(isWeb, "an address such as https://mcp.example.com")
	}
}

func (c *Config) setTier(value string) error {
	var name string
	err := oneOf(&name, "detected", "free", "ce", "premium", "ultimate")(value)
	switch name {
	case "free", "ce":
		c.Rules.Tier = new(catalog.Free)
	case "premium":
		c.Rules.Tier = new(catalog.Premium)
	case "ultimate":
		c.Rules.Tier = new(catalog.Ultimate)
	}
	return err
}

func (c *Config) setAuthMode(value string) error {
	return oneOf(&c.HTTP.AuthMode, "token", "oauth")(strings.Replace(strings.ToLower(value), "legacy", "token", 1))
}

func (c *Config) setLogLevel(value string) error {
	err := c.LogLevel.UnmarshalText([]byte(strings.TrimSuffix(strings.ToLower(value), "ing")))
	return must(err == nil, "one of debug, info, warn, error")
}

func (c *Config) setDirs(value string) error {
	c.AllowedDirs = []string{}
	for _, dir := range strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == os.PathListSeparator }) {
		dir, _ = filepath.Abs(expandHome(strings.TrimSpace(dir)))
		if _, err := os.Stat(dir); err != nil {
			return fmt.Errorf("a list of folders or files, and %s is neither", dir)
		}
		c.AllowedDirs = append(c.AllowedDirs, dir)
	}
	return nil
}
