package setup

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// tomlServers reads Codex's file. Other servers' tables may have any shape, so one that does not fit is left empty.
func tomlServers(text string) (map[string]server, error) {
	var file struct {
		Servers map[string]map[string]any `toml:"mcp_servers"`
	}
	err := toml.Unmarshal([]byte(text), &file)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("it is not valid TOML in UTF-8: %w", err)
	}
	servers := map[string]server{}
	for name, table := range file.Servers {
		s := server{Disabled: table["enabled"] == false}
		encoded, _ := toml.Marshal(table)
		_ = toml.Unmarshal(encoded, &s)
		servers[name] = s
	}
	return servers, nil
}

// mergeTOML only adds text, since no TOML library keeps comments through an edit.
func (c Client) mergeTOML(text, newline string, e Entry) (string, error) {
	servers, err := tomlServers(text)
	if err != nil {
		return "", err
	}
	wanted := server{URL: e.URL, BearerEnv: e.BearerEnv}
	if e.URL == "" {
		variables := c.handover(e)
		wanted = server{Command: e.Command, Env: variables.values, EnvVars: variables.names}
	}
	old, registered := servers[e.Name]
	if !registered {
		return c.appendTable(text, newline, e.Name, wanted)
	}
	if err := e.checkOurs(old); err != nil {
		return "", err
	}
	if old.EnvVars == nil && wanted.EnvVars != nil {
		text = c.addEnvVars(text, newline, e.Name, wanted.EnvVars)
		servers, _ = tomlServers(text) // if the text is no longer valid, the check below fails
	}
	if !servers[e.Name].covers(wanted) {
		const format = "its table [%s.%s] has other settings; remove it and run this again, or edit it to match --print"
		return "", fmt.Errorf(format, c.section, e.Name)
	}
	return text, nil
}

// covers reports whether the entry has all that the other one has.
func (s server) covers(other server) bool {
	for name, value := range other.Env {
		if s.Env[name] != value {
			return false
		}
	}
	for _, name := range other.EnvVars {
		if !slices.Contains(s.EnvVars, name) {
			return false
		}
	}
	return s.Command == other.Command && s.URL == other.URL && (other.BearerEnv == "" || s.BearerEnv == other.BearerEnv)
}

func (c Client) appendTable(text, newline, name string, s server) (string, error) {
	table, err := toml.Marshal(map[string]map[string]server{c.section: {name: s}})
	if err != nil {
		return "", err
	}
	if text != "" {
		text = strings.TrimSuffix(text, newline) + newline + newline
	}
	text += strings.ReplaceAll(strings.TrimPrefix(string(table), "["+c.section+"]\n"), "\n", newline)
	if toml.Unmarshal([]byte(text), new(map[string]any)) != nil {
		return "", errors.New("its servers are an inline table, which cannot grow; add the entry from --print by hand")
	}
	return text, nil
}

// addEnvVars puts the list at the top of an entry's table.
func (c Client) addEnvVars(text, newline, name string, envVars []string) string {
	header := regexp.MustCompile(`(?m)^[ \t]*\[` + c.section + `\.["']?` + regexp.QuoteMeta(name) + `["']?\].*\n`)
	line, _ := toml.Marshal(server{EnvVars: envVars})
	return header.ReplaceAllStringFunc(text, func(header string) string {
		return header + strings.ReplaceAll(string(line), "\n", newline)
	})
}
