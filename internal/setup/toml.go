package setup

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type tomlEntry struct {
	Command string            `toml:"command"`
	Env     map[string]string `toml:"env,inline,omitempty"`
}

// mergeTOML only appends a table, since no TOML library keeps comments through an edit.
func (c Client) mergeTOML(text, newline string, e Entry) (string, error) {
	var file struct {
		Servers map[string]tomlEntry `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal([]byte(text), &file); err != nil {
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := fault.Position()
			err = fmt.Errorf("line %d: %w", line, err)
		}
		return "", fmt.Errorf("it is not valid TOML in UTF-8: %w", err)
	}
	if old, exists := file.Servers[e.Name]; exists {
		same := old.Command == e.Command
		for name, value := range e.Env {
			same = same && old.Env[name] == value
		}
		if err := e.checkOurs(old.Command); err != nil || same {
			return text, err
		}
		return "", fmt.Errorf(
			"its table [%s.%s] has other settings; remove it and run this again, or edit it to match --print",
			c.section,
			e.Name,
		)
	}
	table, err := toml.Marshal(map[string]map[string]tomlEntry{c.section: {e.Name: {e.Command, e.Env}}})
	if err != nil {
		return "", err
	}
	if text != "" {
		text = strings.TrimSuffix(text, newline) + newline + newline
	}
	text += strings.ReplaceAll(strings.TrimPrefix(string(table), "["+c.section+"]\n"), "\n", newline)
	if toml.Unmarshal([]byte(text), new(map[string]any)) != nil {
		return "", errors.New(
			"its servers are an inline table, to which none can be appended; add the entry from --print by hand",
		)
	}
	return text, nil
}
