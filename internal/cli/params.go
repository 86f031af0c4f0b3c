package cli

// This file turns an invocation's values into the action's parameters.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

const stdinName = "-"

func isAddress(arg string) bool {
	return strings.HasPrefix(arg, "https://") || strings.HasPrefix(arg, "http://")
}

// isLocator reports whether a value is an address or a reference such as group/project#12.
func isLocator(arg string) bool {
	at := strings.LastIndexAny(arg, "#!")
	return isAddress(arg) || at > 0 && strings.Contains(arg[:at], "/") && bind.IsDigits(arg[at+1:]) &&
		!strings.ContainsAny(arg, " \n")
}

// has reports whether the parameter is given, under any of its names.
func (inv *invocation) has(name string) bool {
	means := func(typed string) bool {
		p := bind.ParamNamed(inv.action, typed)
		return p != nil && p.Name == name
	}
	return slices.ContainsFunc(inv.args, func(a argument) bool { return !a.ofList && means(a.name) }) ||
		slices.ContainsFunc(inv.inObject, means)
}

// placePositional gives a name to each value that came without one.
func (inv *invocation) placePositional() error {
	var values []string
	for _, value := range inv.positional {
		switch {
		case strings.HasPrefix(value, "{") && inv.object == "" && (inv.isCall || gjson.Valid(value)):
			inv.object = value
		case isLocator(value) && (inv.isCall || values == nil && inv.takesLocator()):
			inv.args = append(inv.args, argument{name: "url", value: value})
		case inv.isCall:
			return fmt.Errorf("%q is not name=value; put a value that has spaces in quotes", value)
		default:
			values = append(values, value)
		}
	}
	slots := inv.slotsFor(values)
	if len(values) > len(slots) {
		return fmt.Errorf(
			"%s is one value too many for: %s\nPut a value that has spaces in quotes, and commas between ids",
			spelling.Quote(values[len(slots)]),
			usageLine(inv.action),
		)
	}
	for i, value := range values {
		inv.args = append(inv.args, argument{name: inv.nameFor(slots[i], value), value: value})
	}
	return nil
}

// nameFor lets a branch stand in the place of a merge request's number.
func (inv *invocation) nameFor(slot *catalog.Param, value string) string {
	isBranch := strings.Trim(value, "0123456789#!,- ") != ""
	if slot.Name == "merge_request_iid" && isBranch && inv.action.Options().Find("source_branch") != nil {
		return "source_branch"
	}
	return slot.Name
}

// takesLocator reports whether an address would name the object, rather than be a title or a comment.
func (inv *invocation) takesLocator() bool {
	if inv.action.Options().Find("url") == nil || inv.has("url") {
		return false
	}
	slots := positionalParams(inv.action)
	return !inv.has("project_id") || slices.ContainsFunc(slots, func(p *catalog.Param) bool {
		return p.InPath && !inv.has(p.Name)
	})
}

// positionalParams returns what may be given without a name: the required parameters, and the id of the domain's
// own object where that is optional.
func positionalParams(action *catalog.Action) []*catalog.Param {
	var slots []*catalog.Param
	params := action.Params()
	for i := range params {
		p := &params[i]
		isOwnID := p.Name == action.Domain+"_id" && (p.InPath || p.Local)
		if p.Required || isOwnID {
			slots = append(slots, p)
		}
	}
	return slots
}

// slotsFor returns the parameters that the values fill, in order. The first value is the project only where it can
// be nothing else, so that "issue delete 7 8" never means an issue of project 7.
func (inv *invocation) slotsFor(values []string) []*catalog.Param {
	slots := slices.DeleteFunc(positionalParams(inv.action), func(p *catalog.Param) bool {
		return inv.has(p.Name) || inv.isSupplied(p)
	})
	if len(values) == 0 || len(slots) < 2 || slots[0].Name != "project_id" {
		return slots
	}
	others := slots[1:]
	needed := 0
	for _, p := range others {
		if p.Required && !bind.TakesDefaultBranch(inv.action, p) {
			needed++
		}
	}
	isPath := values[0] == thisProject || strings.Contains(values[0], "/") && !strings.Contains(values[0], " ")
	if isPath && (len(values) > needed || others[0].Type == catalog.Int) {
		return slots
	}
	return others
}

// isSupplied reports whether an address, a selector or each stands in for an id.
func (inv *invocation) isSupplied(p *catalog.Param) bool {
	for _, selector := range inv.action.Selectors() {
		if selector.For == p.Name && inv.has(selector.Params[0].Name) {
			return true
		}
	}
	byAddress := inv.action.Options().Find("url") != nil && inv.has("url")
	isOwner := p.Name == "project_id" || p.Name == "group_id"
	isItem := p.InPath && p.Type == catalog.Int
	return byAddress && (isOwner || isItem && !inv.addressIsOfOwner())
}

// addressIsOfOwner reports whether the url is a project's or a group's own, which names no item.
func (inv *invocation) addressIsOfOwner() bool {
	return slices.ContainsFunc(inv.args, func(a argument) bool {
		return a.name == "url" && isAddress(a.value) && !strings.Contains(a.value, "/-/")
	})
}

// paramsOf reads the files that an invocation names, and returns all its parameters.
func (a *app) paramsOf(ctx context.Context, inv *invocation) (jsonobj.Object, error) {
	if err := inv.checkValues(); err != nil {
		return nil, err
	}
	object := inv.object
	var err error
	if inv.input != "" {
		object, err = a.readValue(ctx, inv.input, false)
		if err != nil {
			return nil, fmt.Errorf("--input: %w", err)
		}
	}
	params, err := bind.Parse(object)
	if err != nil {
		return nil, err
	}

	inv.inObject = slices.Collect(maps.Keys(params))

	own := map[string][]string{}
	ofList := map[string][]string{}
	for _, arg := range inv.args {
		if arg.fromFile {
			p := bind.ParamNamed(inv.action, arg.name)
			arg.value, err = a.readValue(ctx, arg.value, p != nil && p.Type == catalog.Text)
			if err != nil {
				return nil, fmt.Errorf("--%s-file: %w", dashed(arg.name), err)
			}
		}
		if arg.ofList {
			ofList[arg.name] = append(ofList[arg.name], arg.value)
		} else {
			own[arg.name] = append(own[arg.name], arg.value)
		}
	}
	params = params.Merged(objectOf(own))
	from := strings.Fields(params.String("each"))
	if from != nil && lookupWords(from...) != nil {
		params.Set("each", jsonobj.Object{}.With("from", idOf(from)).With("params", objectOf(ofList).JSON()).JSON())
	}
	return params, nil
}

// objectOf makes a list of a repeated name, and one condition of a repeated where.
func objectOf(values map[string][]string) jsonobj.Object {
	object := jsonobj.Object{}
	for name, given := range values {
		switch {
		case len(given) == 1:
			object.Set(name, given[0])
		case name == "where":
			object.Set(name, "("+strings.Join(given, ") and (")+")")
		default:
			object.Set(name, given)
		}
	}
	return object
}

func (inv *invocation) checkValues() error {
	if inv.stdinReaders() > 1 {
		return errors.New("only one value can come from stdin")
	}
	if inv.input != "" && inv.object != "" {
		return errors.New("give the JSON object either as an argument or with --input")
	}
	for _, arg := range inv.args {
		if !utf8.ValidString(arg.value) {
			return fmt.Errorf("the value of %s is not UTF-8", arg.name)
		}
		if arg.name == "url" && inv.action.Params().Find("url") == nil && isInstanceAddress(arg.value) {
			return errors.New("url is the address of a project, an issue or the like; the instance is --gitlab-url")
		}
	}
	return nil
}

func isInstanceAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && strings.Trim(address.Path, "/") == ""
}

func (inv *invocation) stdinReaders() int {
	count := 0
	if inv.input == stdinName {
		count++
	}
	for _, arg := range inv.args {
		if arg.fromFile && arg.value == stdinName {
			count++
		}
	}
	return count
}

// readValue returns the text of a file or of stdin. An exact one, such as a file's content, is never converted.
func (a *app) readValue(ctx context.Context, path string, exact bool) (string, error) {
	data, err := await(ctx, func() ([]byte, error) {
		source, err := a.openValue(path)
		if err != nil {
			return nil, err
		}
		defer source.Close()
		return io.ReadAll(io.LimitReader(source, bind.MaxBytes+1))
	})
	if err != nil {
		return "", err
	}
	if len(data) > bind.MaxBytes {
		return "", fmt.Errorf("it has more than the limit of %d MiB", bind.MaxBytes>>20)
	}
	text, convertedFrom, isText := transfer.Text(data)
	switch {
	case !isText || convertedFrom != "" && (exact || convertedFrom != "UTF-16"):
		return "", errors.New("it is not text in UTF-8")
	case exact:
		return text, nil
	case strings.TrimSpace(text) == "":
		return "", errors.New("it is empty")
	}
	return strings.TrimRight(strings.TrimPrefix(text, "\uFEFF"), "\r\n"), nil // as the shell's $(cat FILE) does
}

// openValue opens any file that the user names, as their shell would, unless they have set the allowed folders.
func (a *app) openValue(path string) (io.ReadCloser, error) {
	switch {
	case path == stdinName:
		return io.NopCloser(a.in), nil
	case a.config.IsSet("ALLOWED_DIRS"):
		file, _, err := transfer.Dirs(a.config.AllowedDirs).Open(path)
		return file, err
	}
	return os.Open(path)
}
