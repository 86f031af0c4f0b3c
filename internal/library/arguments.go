package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

const (
	maxArgumentBytes = 1024
	maxDays          = 3650
)

// Argument is one input of a prompt.
type Argument struct {
	Name, Default string
	Required      bool
	choices       []string
}

// Description says what the argument's name does not.
func (a Argument) Description() string {
	switch {
	case a.choices != nil:
		return strings.Join(a.choices, "|")
	case a.Default != "":
		return "Default " + a.Default
	case a.Name == "username":
		return "Default: you"
	}
	return ""
}

// Arguments returns the prompt's inputs.
func (p *Prompt) Arguments() []Argument {
	var arguments []Argument
	for spec := range strings.FieldsSeq(p.arguments) {
		spec, required := strings.CutSuffix(spec, "!")
		name, values, _ := strings.Cut(spec, "=")
		choices := strings.Split(values, "|")
		argument := Argument{Name: name, Default: choices[0], Required: required}
		if len(choices) > 1 {
			argument.choices = choices
		}
		arguments = append(arguments, argument)
	}
	return arguments
}

// variables returns the checked arguments with two more: since is the day that days
// or stale_days reach back to, and range is from..to.
func (p *Prompt) variables(ctx context.Context, s *engine.Session, given map[string]string) (variables, error) {
	vars := variables{}
	var names []string
	for _, a := range p.Arguments() {
		names = append(names, a.Name)
		value := cmp.Or(strings.TrimSpace(given[a.Name]), a.Default)
		var err error
		switch {
		case len(value) > maxArgumentBytes:
			err = fmt.Errorf("%s is longer than %d bytes", a.Name, maxArgumentBytes)
		case value == "" && a.Required:
			err = fmt.Errorf("%s needs the argument %s", p.Name, a.Name)
		case a.Name == "username":
			value, err = usernameOrOwn(ctx, s, value)
		case strings.HasSuffix(a.Name, "days"):
			vars["since"], err = daysAgo(a.Name, value)
		}
		if err != nil {
			return nil, err
		}
		if value != "" {
			vars[a.Name] = value
		}
	}
	for name, value := range given {
		if value != "" && !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s has no argument %q; it takes %s", p.Name, name, strings.Join(names, ", "))
		}
	}
	if vars["to"] != "" {
		vars["range"] = strings.TrimPrefix(vars["from"]+".."+vars["to"], "..")
	}
	return vars, nil
}

func usernameOrOwn(ctx context.Context, s *engine.Session, given string) (string, error) {
	username := strings.TrimPrefix(given, "@")
	if username != "" {
		return username, nil
	}
	username = s.Profile(ctx).Username
	if username != "" {
		return username, nil
	}
	return "", errors.New("username is needed, as GitLab did not say who is signed in")
}

func daysAgo(argument, value string) (string, error) {
	days, err := strconv.Atoi(value)
	if err != nil || days < 1 || days > maxDays {
		return "", fmt.Errorf("%s must be a whole number from 1 to %d, not %q", argument, maxDays, value)
	}
	return time.Now().AddDate(0, 0, -days).Format(time.DateOnly), nil
}
