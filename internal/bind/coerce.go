package bind

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// coerce returns the value as JSON of the parameter's type, or "" if it is to be left out.
func (b *binder) coerce(p *catalog.Param, v gjson.Result) (string, error) {
	if isBlank(v) && (p.Type != catalog.Text || v.Type != gjson.String) {
		return "", nil
	}
	switch p.Type {
	case catalog.Array:
		return b.list(p, v)
	case catalog.Object:
		return b.object(p, v)
	case catalog.JSON:
		if inner, err := parseJSON(v.Str); err == nil && inner.Type == gjson.JSON {
			return inner.Raw, nil
		}
		return v.Raw, nil
	}
	if v.Type == gjson.JSON {
		items := v.Array()
		if !v.IsArray() || p.Type == catalog.Text || len(items) > 1 && !takesCommas(p) ||
			slices.ContainsFunc(items, func(v gjson.Result) bool { return v.Type == gjson.JSON }) {
			return "", fmt.Errorf("must be a single %s, not %s", kindOf(p), spelling.Quote(v.Raw))
		}
		words := make([]string, len(items))
		for i, item := range items {
			words[i] = asTyped(item)
		}
		v = text(strings.Join(words, ","))
	}
	if v.Type == gjson.String && b.Action.Domain == "repository" && slices.Contains(pathNames, p.Name) {
		// GitLab finds nothing at /a or ./a, and the root is no path at all.
		if v = text(
			strings.TrimLeft(strings.TrimPrefix(v.Str, "./"), "/"),
		); !p.Required &&
			(v.Str == "" || v.Str == ".") {
			return "", nil
		}
	}
	clean, err := b.scalar(p, v)
	if err == nil && p.InPath {
		err = checkSegments(gjson.Parse(clean).String())
	}
	return clean, err
}

func (b *binder) scalar(p *catalog.Param, v gjson.Result) (string, error) {
	word := unquote(asTyped(v))
	if level, ok := accessLevel(p, word); ok {
		word = level
	}
	switch {
	case p.Enum != nil:
		return enumValue(p, word)
	case p.Type == catalog.Bool:
		return boolean(word)
	case p.Type == catalog.Date || p.Type == catalog.Time:
		date, err := parseDate(word, p.Type == catalog.Time)
		return jsonobj.Encode(date), err
	case p.Type == catalog.Number:
		n, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsInf(n, 0) || math.IsNaN(n) {
			return "", fmt.Errorf("must be a number, not %s", spelling.Quote(word))
		}
		return strconv.FormatFloat(n, 'f', -1, 64), nil
	case p.Names != catalog.NoEntity || p.Type == catalog.ID || p.Type == catalog.Path || p.Type == catalog.GID:
		return b.identifier(p, v, word)
	case p.Type == catalog.Int:
		if n, ok := wholeNumber(strings.TrimLeft(word, "#!&%$")); ok && (!p.InPath || n[0] != '-') {
			return n, nil
		}
		return "", fmt.Errorf("must be a %s, not %s", kindOf(p), spelling.Quote(word))
	case v.Type == gjson.String:
		return v.Raw, nil
	}
	return jsonobj.Encode(v.Raw), nil
}

// identifier returns an id as a number, and a name or path as a string.
func (b *binder) identifier(p *catalog.Param, v gjson.Result, word string) (string, error) {
	if rest, global := strings.CutPrefix(word, "gid://"); global {
		if p.Type == catalog.GID {
			return jsonobj.Encode(word), nil
		}
		word = rest[strings.LastIndexByte(rest, '/')+1:]
	}
	if n, ok := wholeNumber(word); ok && (n == word || v.Type == gjson.Number) {
		return n, nil
	}
	switch p.Names {
	case catalog.User:
		word = strings.TrimPrefix(word, "@")
	case catalog.Project, catalog.Group, catalog.Namespace:
		// No path holds a percent sign, so one that does was escaped by the caller.
		if plain, err := url.PathUnescape(word); err == nil {
			word = plain
		}
		if strings.Contains(word, ":") {
			path, err := RemoteProject(b.Instance, word)
			if err != nil {
				return "", err
			}
			word = path
		}
		word = strings.TrimSuffix(strings.Trim(word, "/"), ".git")
		if err := checkSegments(word); err != nil {
			return "", err
		}
	}
	if word == "" {
		return "", errors.New("is empty")
	}
	return jsonobj.Encode(word), nil
}

// checkSegments refuses what escaping cannot make safe: servers and proxies resolve dot segments even so.
func checkSegments(value string) error {
	for _, segment := range strings.FieldsFunc(value, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment == "." || segment == ".." {
			return fmt.Errorf("must not hold a %q segment: %s", segment, spelling.Quote(value))
		}
	}
	if strings.Trim(value, "/ ") == "" || strings.ContainsRune(value, 0) {
		return fmt.Errorf("must be a name, not %s", spelling.Quote(value))
	}
	return nil
}

func (b *binder) list(p *catalog.Param, v gjson.Result) (string, error) {
	var items []string
	for i, item := range listItems(p, v) {
		if joinsLabels(p.Name) && item.Type == gjson.String { // GitLab creates any label that it does not know
			if strings.HasPrefix(item.Str, `["`) {
				return "", fmt.Errorf("holds a list that is broken or inside another: %s", spelling.Quote(item.Str))
			}
			if name, reference := strings.CutPrefix(item.Str, "~"); reference {
				item = text(unquote(name))
			}
		}
		clean, err := b.coerce(p.Item, item)
		if err != nil {
			return "", fmt.Errorf("item %d %w", i+1, err)
		}
		if clean != "" {
			items = append(items, clean)
		}
	}
	if items == nil {
		return "", nil
	}
	return "[" + strings.Join(items, ",") + "]", nil
}

// listItems reads a list however it came: as one, inside a string, separated by commas, or as its only item.
func listItems(p *catalog.Param, v gjson.Result) (items []gjson.Result) {
	if inner, err := parseJSON(v.Str); err == nil && inner.Type == gjson.JSON {
		v = inner
	}
	pairs := p.Item.Fields.Find("key") != nil && p.Item.Fields.Find("value") != nil
	switch {
	case v.IsObject() && pairs && !v.Get("key").Exists():
		for key, value := range v.ForEach {
			items = append(items, gjson.Parse(`{"key":`+key.Raw+`,"value":`+value.Raw+`}`))
		}
	case v.Type == gjson.String && p.Item.Type != catalog.Object:
		list := strings.TrimSpace(v.Str)
		if strings.HasPrefix(list, "[") && strings.HasSuffix(list, "]") && strings.ContainsAny(list, `',`) &&
			strings.Count(list, "[") == 1 {
			list = list[1 : len(list)-1]
		}
		for word := range strings.SplitSeq(list, ",") {
			items = append(items, text(unquote(word)))
		}
	default:
		items = v.Array()
	}
	return items
}

func (b *binder) object(p *catalog.Param, v gjson.Result) (_ string, err error) {
	if v.Type == gjson.String {
		if v, err = parseJSON(v.Str); err != nil {
			return "", fmt.Errorf("must be an object, but %w", err)
		}
	}
	if !v.IsObject() {
		return "", fmt.Errorf("must be an object, not %s", spelling.Quote(v.Raw))
	}
	if p.Fields == nil {
		return v.Raw, nil
	}
	loose, err := members(v)
	if err != nil {
		return "", err
	}
	clean := jsonobj.Object{}
	for _, name := range slices.Sorted(maps.Keys(loose)) {
		field := b.field(p.Fields, name)
		if field == nil {
			return "", fmt.Errorf("has an %s (its fields: %s)", unknown(name, p.Fields), fieldNames(p.Fields))
		}
		value, err := b.coerce(field, loose.Get(name))
		if err == nil && value != "" && clean.Has(field.Name) {
			err = errors.New("is given twice")
		}
		if err != nil {
			return "", fmt.Errorf("field %s %w", field.Name, err)
		}
		if value != "" {
			clean[field.Name] = value
		}
	}
	if len(clean) == 0 {
		return "", nil
	}
	for _, field := range p.Fields {
		if field.Required && !clean.Has(field.Name) {
			return "", fmt.Errorf("lacks the required field %s (its fields: %s)", field.Name, fieldNames(p.Fields))
		}
	}
	return string(clean.JSON()), nil
}

func (b *binder) field(fields catalog.Params, name string) *catalog.Param {
	if p := fields.Find(name); p != nil || b.NoAliases {
		return p
	}
	name = catalog.SnakeCase(name)
	for _, guess := range append([]string{name}, guesses(name)...) {
		if p := fields.Find(guess); p != nil {
			return p
		}
	}
	return nil
}

func fieldNames(fields catalog.Params) string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return strings.Join(names, ", ")
}
