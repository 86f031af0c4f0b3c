// Package config reads the settings from flags, the environment and a settings file.
package config

import (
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
	ResultForm, DefaultProject                      string

	Rules          policy.Rules
	MaxResultBytes int
	AllowedDirs    []string
	LogLevel       slog.Level

	HTTP     HTTP
	Portable map[string]string // what flags and the environment set, to hand to a client: no secret, no relative path
	Warnings []string

	given map[string]bool
}

// IsSet reports whether the user gave a setting, such as GITLAB_URL or TOKEN_FILE, rather than leave it to its default.
func (c *Config) IsSet(name string) bool { return c.given[name] }

// A layer is one source of settings, by variable name. It holds no empty value.
type layer map[string]string

// Load reads the flags that AddFlags declared, then the environment, then the settings file.
func Load(flags *pflag.FlagSet, environ []string) (*Config, error) {
	c := &Config{Proxy: map[string]string{}, Portable: map[string]string{}, given: map[string]bool{}}
	settings := c.settings()
	given := layer{}
	environment := layer{}
	for _, s := range settings {
		given.put(s.variable(), flags.Lookup(s.flag()).Value.String())
	}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		environment.put(name, value)
	}
	outsideFile := []layer{given, environment}
	file, err := c.readSettingsFile(outsideFile)
	if err != nil {
		return nil, err
	}
	layers := []layer{given, environment, file}

	instanceErr := adoptInstance(layers)
	errs := []error{adoptRestrictions(layers, environment, false), adoptRestrictions(layers, file, true)}
	for _, s := range settings {
		value := first(layers, s.variable())
		c.given[s.name] = value != ""
		errs = append(errs, s.apply(value))
	}
	errs = append(errs, checkExclusions(c.Rules.Exclude))
	if !c.Demo {
		errs = append(errs, instanceErr)
	}
	if first(layers, prefix+"YOLO_MODE") == "" {
		// Other programs own this variable, so an odd value is just "no".
		_ = boolean(&c.Rules.Yolo)(first(layers, "AUTOPILOT"))
	}
	c.chooseCredential(layers)
	c.chooseDirs()
	c.notePortable(outsideFile, settings)
	c.warnOfUnknown(layers, file, settings)
	return c, errors.Join(errs...)
}

// readSettingsFile returns the layer that ENV_FILE names, which is empty if there is none.
func (c *Config) readSettingsFile(stronger []layer) (layer, error) {
	path := first(stronger, prefix+"ENV_FILE")
	if path == "" {
		return layer{}, nil
	}
	file, err := readEnvFile(expandHome(path))
	if err != nil {
		return nil, fmt.Errorf("%sENV_FILE: %w", prefix, err)
	}
	if len(file) == 0 {
		c.Warnings = append(c.Warnings, path+" holds no settings")
	}
	for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"} {
		if file[name] != "" && first(stronger, name, strings.ToLower(name)) == "" {
			c.Proxy[name] = file[name]
		}
	}
	return file, nil
}

func (l layer) put(name, value string) {
	value = strings.TrimSpace(value)
	if value != "" {
		l[name] = value
	}
}

func first(layers []layer, names ...string) string {
	for _, l := range layers {
		for _, name := range names {
			value := l[name]
			if value != "" {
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
		case l[tokenVariable] != "":
			c.Token = l[tokenVariable]
			c.TokenFile = ""
			c.TokenCommand = ""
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
		dir, err := os.Getwd()
		if err == nil && filepath.Dir(dir) != dir && !holdsHome(dir) {
			c.AllowedDirs = []string{dir}
		}
		c.AllowedDirs = append(c.AllowedDirs, os.TempDir())
	}
}

func holdsHome(dir string) bool {
	info, _ := os.Stat(dir)
	for home, _ := os.UserHomeDir(); filepath.Dir(home) != home; home = filepath.Dir(home) {
		other, err := os.Stat(home)
		if err == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}

func (c *Config) notePortable(layers []layer, settings []setting) {
	for _, s := range settings {
		value := first(layers, s.variable())
		switch {
		case value == "", s.kind == "secret", s.isForHTTP(), strings.Contains(value, "glpat-"):
			continue
		case s.kind == "file":
			value, _ = filepath.Abs(expandHome(value))
		case s.name == "ALLOWED_DIRS":
			value = strings.Join(c.AllowedDirs, ",")
		}
		c.Portable[s.variable()] = value
	}
}

// warnOfUnknown names the variables that look like settings and have no effect.
func (c *Config) warnOfUnknown(layers []layer, file layer, settings []setting) {
	known := map[string]bool{}
	for _, s := range settings {
		known[s.variable()] = true
	}
	for _, l := range layers {
		for name := range l {
			if strings.HasPrefix(name, prefix) && !known[name] && !slices.Contains(instanceVariables, name) {
				c.Warnings = append(c.Warnings, name+" is not a setting and is ignored; gitlab-mcp --help lists them")
			}
		}
	}
	for name := range file {
		if known[prefix+name] {
			c.Warnings = append(c.Warnings, name+" in the settings file is ignored; the setting is "+prefix+name)
		}
	}
	slices.Sort(c.Warnings)
}
