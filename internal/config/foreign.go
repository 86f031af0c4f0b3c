package config

// This file reads the variables of other GitLab tools, and near misses of our own.
// To ignore them would send a token to the wrong instance or leave a guard off.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// instanceVariables name the instance for glab, CI jobs, API libraries and other MCP servers.
// Those that hold a whole address come before those that may hold only a host.
var instanceVariables = []string{
	prefix + "GITLAB_URL", prefix + "URL", "GITLAB_API_URL", "GITLAB_BASE_URL", "GITLAB_API_ENDPOINT",
	"GITLAB_ENDPOINT", "GITLAB_INSTANCE_URL", "GITLAB_SERVER_URL", "GL_URL", "CI_SERVER_URL", "CI_API_V4_URL",
	"GITLAB_API_BASE_URL", "GITLAB_API_V4_URL", "GITLAB_HOST_URL", "gitlab_url",
	"GITLAB_URI", "GITLAB_HOST", "GL_HOST", "GITLAB_API_HOST", prefix + "HOST", "GITLAB_SERVER",
	"GITLAB_HOSTNAME", "GITLAB_DOMAIN",
}

// adoptInstance sets GITLAB_URL from other tools' variables, if it is unset and they agree.
func adoptInstance(layers []layer) error {
	own := slices.IndexFunc(layers, func(l layer) bool { return l[urlVariable] != "" })
	if own >= 0 {
		return checkTokenFits(layers[:own], layers[own][urlVariable])
	}
	name, instance, err := foreignInstance(layers)
	if instance == nil {
		return cmp.Or(err, checkStrayAddresses(layers))
	}
	holder := slices.IndexFunc(layers, func(l layer) bool { return l[name] != "" })
	layers[holder][urlVariable] = instance.String()
	return nil
}

// checkStrayAddresses keeps a token from gitlab.com while a GitLab variable that we do not know names another host.
func checkStrayAddresses(layers []layer) error {
	if first(layers, tokenVariable, prefix+"TOKEN_FILE", prefix+"TOKEN_COMMAND") == "" {
		return nil
	}
	for _, l := range layers {
		for name, value := range l {
			host := strayHost(strings.ToUpper(name), value)
			if host != "" {
				return fmt.Errorf("%s names %s, but the token would go to gitlab.com; "+
					"set %s to the instance that you mean", name, host, urlVariable)
			}
		}
	}
	return nil
}

// otherParties are the words in the names of variables whose address is not GitLab's.
var otherParties = []string{"PUBLIC_URL", "ORIGIN", "PROXY", "HOOK", "REDIRECT", "CALLBACK", "PAGES"}

// strayHost returns the host of what may be the address of an instance other than gitlab.com, or nothing.
func strayHost(name, value string) string {
	inName := func(word string) bool { return strings.Contains(name, word) }
	if !strings.HasPrefix(name, "GITLAB_") || slices.ContainsFunc(otherParties, inName) {
		return ""
	}
	address, err := url.Parse(value)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" {
		return ""
	}
	if strings.HasSuffix("."+strings.ToLower(address.Hostname()), ".gitlab.com") {
		return ""
	}
	return address.Host
}

// checkTokenFits refuses a token that was set, together with another instance, in a stronger place than GITLAB_URL.
func checkTokenFits(stronger []layer, address string) error {
	if first(stronger, tokenVariable) == "" {
		return nil
	}
	name, meant, _ := foreignInstance(stronger)
	chosen, _ := gitlab.ParseURL(address) // a bad one is reported when the instance is made
	if meant == nil || chosen == nil || meant.Host == chosen.Host {
		return nil
	}
	return fmt.Errorf("the environment has %s with %s=%s, but the settings file names %s; "+
		"set %s beside the token", tokenVariable, name, meant.Host, chosen.Host, urlVariable)
}

func foreignInstance(layers []layer) (variable string, instance *url.URL, err error) {
	for _, name := range instanceVariables {
		for _, l := range layers {
			if l[name] == "" {
				continue
			}
			named, err := gitlab.ParseURL(l[name])
			switch {
			case err != nil || strings.Contains(l[name], ","): // not repeated, since it may hold a password
				return "", nil, fmt.Errorf("%s is not the address of one instance; set %s", name, urlVariable)
			case instance == nil:
				variable = name
				instance = named
			case named.Host != instance.Host:
				return "", nil, fmt.Errorf("%s names %s and %s names %s; set %s to the instance that you mean",
					variable, instance.Host, name, named.Host, urlVariable)
			}
		}
	}
	return variable, instance, nil
}

// A restriction is one of our settings that takes rights away. Names are compared by their stem.
type restriction struct {
	setting  string
	isSwitch bool
	synonyms []string // they mean the same, and hold
	kindred  []string // they mean something like it in another notation, and stop start-up
}

var restrictions = []restriction{
	{setting: "READ_ONLY", isSwitch: true, synonyms: []string{"READONLYMODE"}},
	{setting: "SAFE_MODE", isSwitch: true, synonyms: []string{"DRYRUN"}},
	{setting: "ALLOWED_DIRS"},
	{
		setting: "ALLOWED_NAMESPACES",
		kindred: []string{"ALLOWEDPROJECTS", "ALLOWEDPROJECTIDS", "ALLOWEDGROUPS", "ALLOWEDGROUPIDS", "LOCKPROJECT"},
	},
	{
		setting: "EXCLUDE_TOOLS",
		kindred: []string{
			"DENIEDTOOLS", "DENIEDTOOLSREGEX", "DENIEDACTIONS", "DISABLEDTOOLS", "ALLOWEDTOOLS", "TOOLPOLICYHIDDEN",
		},
	},
}

// stem drops the prefixes, case and underscores in which the names of one setting differ.
func stem(name string) (core string, prefixed bool) {
	name = strings.ToUpper(name)
	core = name
	for _, start := range [...]string{"GITLAB_", "GL_", "MCP_"} {
		core = strings.TrimPrefix(core, start)
	}
	return strings.NewReplacer("_", "", "-", "").Replace(core), core != name
}

// mayRestrict is a quick test that spares start-up the work on unrelated variables.
func mayRestrict(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "GITLAB_") || strings.HasPrefix(name, "GL_") || strings.HasPrefix(name, "MCP_") ||
		name == "READ_ONLY" || name == "READ_ONLY_MODE" || name == "READONLY"
}

// adoptRestrictions moves what a layer evidently restricts to our own variables. Those win within
// a layer, and nothing here lifts a restriction. In the settings file a name needs no prefix.
func adoptRestrictions(layers []layer, l layer, isFile bool) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if isFile || mayRestrict(name) {
			errs = append(errs, adoptRestriction(layers, l, name, isFile))
		}
	}
	return errors.Join(errs...)
}

func adoptRestriction(layers []layer, l layer, name string, isFile bool) error {
	const typingErrors = 2
	core, prefixed := stem(name)
	if core == "PERMISSIONMODE" && prefixed {
		return adoptPermissionMode(layers, l, name)
	}
	for _, r := range restrictions {
		own := prefix + r.setting
		ownCore, _ := stem(own)
		misspelt := strings.HasPrefix(name, prefix) && levenshtein.ComputeDistance(core, ownCore) <= typingErrors
		switch {
		case name == own:
			return nil
		case core == ownCore || slices.Contains(r.synonyms, core):
			return r.adopt(l, name, prefixed || isFile)
		case (misspelt || slices.Contains(r.kindred, core)) && first(layers, own) == "" && !isOff(l[name]):
			return fmt.Errorf("%s is not a setting here, so it would restrict nothing; use %s", name, own)
		}
	}
	return nil
}

// adopt takes one variable as the restriction. Unless it is surely meant for us, an odd value is another program's.
func (r restriction) adopt(l layer, name string, meantForUs bool) error {
	own := prefix + r.setting
	value := l[name]
	delete(l, name)
	if r.isSwitch {
		value = switchWord(value)
		var on bool
		err := boolean(&on)(value)
		if err != nil && meantForUs {
			return fmt.Errorf("%s is %q, but must be %w", name, value, err)
		}
		if !on {
			return nil
		}
	}
	if l[own] == "" {
		l[own] = value
	}
	return nil
}

func adoptPermissionMode(layers []layer, l layer, name string) error {
	mode, _ := stem(l[name])
	switch {
	case mode == "READONLY" || mode == "READ":
		l[name] = "true"
		return restrictions[0].adopt(l, name, true)
	case mode == "FULL" || first(layers, prefix+"READ_ONLY", prefix+"EXCLUDE_TOOLS") != "":
		return nil
	}
	return fmt.Errorf("%s is %q, which has no equal here; use %sREAD_ONLY or %[3]sEXCLUDE_TOOLS", name, l[name], prefix)
}

// switchWord translates the words that other programs take for a switch.
func switchWord(value string) string {
	switch strings.ToLower(value) {
	case "on", "y", "enabled":
		return "true"
	case "off", "n", "disabled":
		return "false"
	}
	return value
}

func isOff(value string) bool {
	var on bool
	err := boolean(&on)(switchWord(value))
	return err == nil && !on
}

// checkExclusions refuses a pattern that withholds nothing, as a misspelt one does.
func checkExclusions(patterns []string) error {
	var errs []error
	for _, pattern := range patterns {
		if !excludesAnything(pattern) {
			errs = append(errs, fmt.Errorf("%sEXCLUDE_TOOLS: %q matches no tool or action, so it would withhold "+
				"nothing; gitlab-mcp find shows their ids", prefix, pattern))
		}
	}
	return errors.Join(errs...)
}

func excludesAnything(pattern string) bool {
	action, _ := catalog.Lookup(pattern)
	if action != nil {
		return true
	}
	matches := (&policy.Rules{Exclude: []string{pattern}}).ExcludesTool
	if matches("gitlab_find_action") || matches("gitlab_execute_action") || matches("gitlab_read_action") {
		return true
	}
	inDomain := func(d *catalog.Domain) bool { return matches(d.Name) || matches("gitlab_"+d.Name) }
	inAction := func(a *catalog.Action) bool { return matches(a.ID) || matches(a.Tool()) || matches("gitlab_"+a.ID) }
	return slices.ContainsFunc(catalog.Domains(), inDomain) || slices.ContainsFunc(catalog.All(), inAction)
}
