// Package config reads the settings from flags, the environment and a settings file.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// Config holds every setting, checked. At most one of Token, TokenFile and TokenCommand is set.
type Config struct {
	GitLab                         gitlab.Options
	Token, TokenFile, TokenCommand string
	Proxy                          map[string]string // proxy variables that only the settings file has
	Demo                           bool

	ToolSurface, CapabilitySurface, MetaParamSchema string

	Rules          policy.Rules
	MaxResultBytes int
	AllowedDirs    []string
	LogLevel       slog.Level

	HTTP     HTTP
	Portable map[string]string // what flags and the environment set, to hand to a client: no secret, no relative path
	Warnings []string
}

// A layer is one source of settings, by variable name. It holds no empty value.
type layer map[string]string

// Load reads the flags that AddFlags declared, then the environment, then the settings file.
func Load(flags *pflag.FlagSet, environ []string) (*Config, error) {
	c := &Config{Proxy: map[string]string{}, Portable: map[string]string{}}
	settings := c.settings()
	given, environment := layer{}, layer{}
	for _, s := range settings {
		given.put(s.variable(), flags.Lookup(s.flag()).Value.String())
	}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		environment.put(name, value)
	}
	layers := []layer{given, environment}
	if path := first(layers, prefix+"ENV_FILE"); path != "" {
		file, err := readEnvFile(expandHome(path))
		if err != nil {
			return nil, fmt.Errorf("%sENV_FILE: %w", prefix, err)
		}
		if layers = append(layers, file); len(file) == 0 {
			c.Warnings = append(c.Warnings, path+" holds no settings")
		}
		for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"} {
			names := []string{name, strings.ToLower(name)}
			if value := first(layers, names...); value != "" && first(layers[:2], names...) == "" {
				c.Proxy[name] = value
			}
		}
	}
	var faults []error
	for _, s := range settings {
		value := cmp.Or(first(layers, s.variable()), s.initial)
		if value == "" {
			continue
		}
		if err := s.set(value); err != nil {
			faults = append(faults, fmt.Errorf("%s (--%s) is %q, but must be %w", s.variable(), s.flag(), value, err))
		}
	}
	if first(layers, prefix+"YOLO_MODE") == "" {
		_ = boolean(
			&c.Rules.Yolo,
		)(
			first(layers, "AUTOPILOT"),
		) // other programs own this variable, so an odd value is just "no"
	}
	c.chooseCredential(layers)
	c.chooseDirs()
	c.notePortable(layers[:2], settings)
	c.warnOfUnknown(layers, settings)
	return c, errors.Join(faults...)
}

func (l layer) put(name, value string) {
	if value = strings.TrimSpace(value); value != "" {
		l[name] = value
	}
}

func first(layers []layer, names ...string) string {
	for _, l := range layers {
		for _, name := range names {
			if value := l[name]; value != "" {
				return value
			}
		}
	}
	return ""
}

// chooseCredential keeps the source from the strongest layer. Within a layer
// GITLAB_TOKEN comes last, since it is often inherited from other tools.
func (c *Config) chooseCredential(layers []layer) {
	for _, l := range layers {
		switch {
		case l[prefix+"TOKEN_COMMAND"] != "":
			c.TokenFile = ""
			return
		case l[prefix+"TOKEN_FILE"] != "":
			c.TokenCommand = ""
			return
		case l["GITLAB_TOKEN"] != "":
			c.Token, c.TokenFile, c.TokenCommand = l["GITLAB_TOKEN"], "", ""
			return
		}
	}
}

// chooseDirs leaves out a working folder that holds the home folder: clients often start servers there.
func (c *Config) chooseDirs() {
	switch {
	case c.HTTP.Enabled && c.AllowedDirs != nil:
		c.Warnings = append(c.Warnings, prefix+"ALLOWED_DIRS is ignored: over HTTP no local file is read or written")
		c.AllowedDirs = nil
	case !c.HTTP.Enabled && c.AllowedDirs == nil:
		if dir, err := os.Getwd(); err == nil && filepath.Dir(dir) != dir && !holdsHome(dir) {
			c.AllowedDirs = []string{dir}
		}
		c.AllowedDirs = append(c.AllowedDirs, os.TempDir())
	}
}

func holdsHome(dir string) bool {
	info, _ := os.Stat(dir)
	for home, _ := os.UserHomeDir(); filepath.Dir(home) != home; home = filepath.Dir(home) {
		if other, err := os.Stat(home); err == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}

func (c *Config) notePortable(layers []layer, settings []setting) {
	for _, s := range settings {
		value := first(layers, s.variable())
		switch {
		case value == "",
			strings.HasPrefix(s.name, "HTTP"),
			strings.HasPrefix(s.usage, "HTTP:"),
			strings.Contains(value, "glpat-"):
			continue
		case s.kind == "file":
			value, _ = filepath.Abs(expandHome(value))
		case s.name == "ALLOWED_DIRS":
			value = strings.Join(c.AllowedDirs, ",")
		}
		c.Portable[s.variable()] = value
	}
}

// warnOfUnknown catches a misspelt variable, which would otherwise leave a guard off in silence.
func (c *Config) warnOfUnknown(layers []layer, settings []setting) {
	for _, l := range layers {
		for name := range l {
			if strings.HasPrefix(name, prefix) &&
				!slices.ContainsFunc(settings, func(s setting) bool { return s.variable() == name }) {
				c.Warnings = append(c.Warnings, name+" is not a setting and is ignored; gitlab-mcp --help lists them")
			}
		}
	}
	if first(layers, "GITLAB_URL") == "" && first(layers, "GITLAB_HOST", "GITLAB_API_URL") != "" {
		c.Warnings = append(
			c.Warnings,
			"the instance is gitlab.com: GITLAB_URL chooses it, not GITLAB_HOST or GITLAB_API_URL",
		)
	}
	slices.Sort(c.Warnings)
}
