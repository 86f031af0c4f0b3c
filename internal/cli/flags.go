package cli

// This file reads an action's flags. They are its parameters, which only binding can judge, so every value
// stays text and every unknown name is passed on.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

const (
	fileSuffix = "_file"
	eachPrefix = "each_"
)

// An invocation is what a command line asks for.
type invocation struct {
	id     string // as typed, since an alias may preset arguments
	action *catalog.Action
	isCall bool // it came by "call ID", not by DOMAIN VERB

	args       []argument
	positional []string
	object     string   // all parameters as JSON
	input      string   // a file that holds them
	inObject   []string // their names, once they are read

	help       bool
	json       bool
	yes        bool
	exitStatus bool
	jq         string
}

// An argument is one value of a parameter.
type argument struct {
	name     string // as typed, with underscores
	value    string
	fromFile bool // the value is a path, or "-" for stdin
	ofList   bool // it is for the list that supplies the targets of each
}

// A flag belongs to the command line rather than to an action.
type flag struct {
	name, short string
	value       string // what help calls its value; empty for a switch
	usage       string
}

var ownFlags = [...]flag{
	{"json", "", "", "Print the structured result"},
	{"jq", "q", "FILTER", "Print what a jq filter picks from that"},
	{"yes", "y", "", "Confirm without being asked"},
	{"exit-status", "", "", "Fail unless the pipeline or job succeeded"},
	{"input", "", "FILE", "Read parameters from a JSON object; - is stdin"},
	{"help", "h", "", "Show help"},
}

// shortParams are the parameters that have a letter.
var shortParams = map[string]string{"p": "project", "R": "project", "g": "group", "n": "limit", "L": "limit"}

func ownFlag(name string) *flag {
	at := slices.IndexFunc(ownFlags[:], func(f flag) bool { return name != "" && (f.name == name || f.short == name) })
	if at < 0 {
		return nil
	}
	return &ownFlags[at]
}

func splitFlag(arg string) (name, value string, hasValue bool) {
	return strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
}

// isFlag leaves "-", "-7d" and a list item such as "- done" to be values.
func isFlag(arg string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-")
	name, _, _ = strings.Cut(name, "=")
	startsWithLetter := name != "" && strings.ToLower(name)[0] >= 'a' && strings.ToLower(name)[0] <= 'z'
	return strings.HasPrefix(arg, "-") && startsWithLetter && !strings.ContainsAny(name, " \n")
}

// A parser takes arguments from the front of a command line.
type parser struct {
	*invocation
	settings      *pflag.FlagSet
	settingsFirst bool // a setting's flag is the setting, even if a parameter has its name
	rest          []string
}

// parse reads arguments into the invocation and the settings.
func (p *parser) parse(args []string) error {
	p.rest = args
	for len(p.rest) > 0 {
		arg := p.shift()
		switch {
		case arg == "--":
			p.positional = append(p.positional, p.rest...)
			return nil
		case isFlag(arg):
			if err := p.takeFlag(arg); err != nil {
				return err
			}
		case !p.takePair(arg):
			p.positional = append(p.positional, arg)
		}
	}
	return nil
}

func (p *parser) shift() string {
	arg := p.rest[0]
	p.rest = p.rest[1:]
	return arg
}

// takePair takes name=value. After DOMAIN VERB a value may hold "=" too, so there the name must be a parameter's.
func (p *parser) takePair(arg string) bool {
	name, value, isPair := strings.Cut(arg, "=")
	switch {
	case !isPair || name == "" || isAddress(arg) || strings.HasPrefix(arg, "{"):
		return false
	case !p.isCall && (bind.ParamNamed(p.action, name) == nil || strings.Contains(name, " ")):
		return false
	}
	p.args = append(p.args, argument{name: name, value: value})
	return true
}

func (p *parser) takeFlag(arg string) error {
	name, _, _ := splitFlag(arg)
	isOwnParam := !p.settingsFirst && p.action.Params().Find(underscored(name)) != nil
	own := ownFlag(name)
	setting := p.settings.Lookup(name)
	switch {
	case isOwnParam:
	case own != nil:
		value, err := p.valueOf(arg, own.value == "")
		return cmp.Or(err, p.setOwn(own.name, value))
	case setting != nil:
		value, err := p.valueOf(arg, setting.NoOptDefVal != "")
		return cmp.Or(err, p.settings.Set(name, value))
	case len(name) == 1 && !strings.HasPrefix(arg, "--") && shortParams[name] == "":
		return fmt.Errorf("unknown flag -%s; see gitlab-mcp %s --help", name, commandOf(p.action))
	}
	return p.takeParam(arg, underscored(cmp.Or(shortParams[name], name)))
}

func (p *parser) setOwn(name, value string) error {
	switches := map[string]*bool{"json": &p.json, "yes": &p.yes, "exit-status": &p.exitStatus, "help": &p.help}
	var err error
	switch name {
	case "jq":
		p.jq = cmp.Or(value, ".")
	case "input":
		p.input = value
	default:
		*switches[name], err = strconv.ParseBool(value)
	}
	if err != nil {
		return fmt.Errorf("--%s takes no value but true or false", name)
	}
	return nil
}

// takeParam tries the name as it is, and only then as --no-NAME, --NAME-file or --each-NAME.
func (p *parser) takeParam(arg, name string) error {
	a := argument{name: name}
	action := p.action
	if inner, ok := strings.CutPrefix(name, eachPrefix); ok && name != "each"+fileSuffix {
		a = argument{name: inner, ofList: true}
		action = p.listAction()
		if action == nil {
			return fmt.Errorf("--%s must follow --each with an action that lists, such as --each issue.list",
				dashed(name))
		}
	}
	if a.name == "limit" && action.Params().Find("limit") == nil && action.Options().Find("max_items") != nil {
		a.name = "max_items" // unlike per_page, it can be over 100
	}
	isOwner := a.name == "project" || a.name == "group"
	if isOwner && action.Params().Find(a.name) == nil && action.Params().Find(a.name+"_id") != nil {
		a.name += "_id" // binding would guess at group_ids first
	}
	param := bind.ParamNamed(action, a.name)
	stem, hasSuffix := strings.CutSuffix(a.name, fileSuffix)
	positive, isNegated := strings.CutPrefix(a.name, "no_")
	_, _, hasValue := splitFlag(arg)
	switch {
	case param != nil:
	case hasSuffix && bind.ParamNamed(action, stem) != nil:
		a.name = stem
		a.fromFile = true
	case isNegated && !hasValue && isSwitch(bind.ParamNamed(action, positive)):
		a.name = positive
		a.value = "false"
		p.args = append(p.args, a)
		return nil
	}
	isLast := len(p.rest) == 0 || isFlag(p.rest[0])
	var err error
	a.value, err = p.valueOf(arg, isSwitch(param) || param == nil && !a.fromFile && isLast)
	p.args = append(p.args, a)
	return err
}

func (p *parser) listAction() *catalog.Action {
	for _, a := range p.args {
		if a.name == "each" && !a.fromFile {
			return lookupWords(strings.Fields(a.value)...)
		}
	}
	return nil
}

// isSwitch includes the filters that GitLab spells yes and no.
func isSwitch(p *catalog.Param) bool {
	return p != nil && (p.Type == catalog.Bool || slices.Equal(p.Enum, []string{"yes", "no"}))
}

// valueOf returns the value in the flag or after it. A switch is on, unless a word such as false follows.
func (p *parser) valueOf(arg string, isSwitch bool) (string, error) {
	name, value, hasValue := splitFlag(arg)
	truthValues := []string{"true", "false", "yes", "no"}
	switch {
	case hasValue:
		return value, nil
	case isSwitch && len(p.rest) > 0 && slices.Contains(truthValues, strings.ToLower(p.rest[0])):
		return p.shift(), nil
	case isSwitch:
		return "true", nil
	case len(p.rest) == 0:
		return "", errors.New("--" + name + " needs a value")
	case strings.HasPrefix(p.rest[0], "--") && isFlag(p.rest[0]):
		return "", fmt.Errorf("--%s needs a value; write one that starts with -- as --%[1]s=VALUE", name)
	}
	return p.shift(), nil
}

// underscored leaves alone the key in --variables[MY-KEY].
func underscored(name string) string {
	end := strings.IndexAny(name+"[", "[.")
	return strings.ReplaceAll(name[:end], "-", "_") + name[end:]
}
