package bind

import (
	"errors"
	"fmt"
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
		return unwrapped(v).Raw, nil
	}
	if err := b.checkSize(p, asTyped(v)); err != nil {
		return "", err
	}
	if v.Type == gjson.JSON {
		joined, ok := asScalar(p, v)
		if !ok {
			return "", fmt.Errorf("must be a single %s, not %s", kindOf(p), spelling.Quote(v.Raw))
		}
		v = text(joined)
	}
	if v.Type == gjson.String && b.Action.Is(catalog.RepositoryPaths) && slices.Contains(pathNames, p.Name) {
		// GitLab finds nothing at /a or ./a, and the root is no path at all.
		v = text(strings.TrimLeft(strings.TrimPrefix(v.Str, "./"), "/"))
		if !p.Required && (v.Str == "" || v.Str == ".") {
			return "", nil
		}
	}
	clean, err := b.scalar(p, v)
	if err == nil && p.InPath {
		err = checkSegments(gjson.Parse(clean).String())
	}
	return clean, err
}

// unwrapped returns the object or list that a string holds, or else the value as it is.
func unwrapped(v gjson.Result) gjson.Result {
	inner, err := parseJSON(v.Str)
	if err == nil && inner.Type == gjson.JSON {
		return inner
	}
	return v
}

// asScalar takes a list of one for its item, and joins a longer one where GitLab reads commas.
func asScalar(p *catalog.Param, list gjson.Result) (string, bool) {
	if !list.IsArray() || p.Type == catalog.Text {
		return "", false
	}
	var words []string
	for _, item := range list.ForEach {
		if item.Type == gjson.JSON || len(words) > 0 && !takesCommas(p) || len(words) == maxWords {
			return "", false
		}
		words = append(words, asTyped(item))
	}
	return strings.Join(words, ","), true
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
		date, err := b.date(p, word)
		return jsonobj.Encode(date), err
	case p.Type == catalog.Number:
		n, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsInf(n, 0) || math.IsNaN(n) {
			return "", fmt.Errorf("must be a number, not %s", spelling.Quote(word))
		}
		return strconv.FormatFloat(n, 'f', -1, 64), nil
	case p.Names != catalog.NoEntity || p.Type == catalog.ID || p.Type == catalog.Path || p.Type == catalog.GID:
		return b.identifier(p, v, word)
	case p.Person == catalog.ByUsername:
		return jsonobj.Encode(strings.TrimPrefix(word, "@")), nil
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
		plain, err := url.PathUnescape(word)
		if err == nil {
			word = plain
		}
		if strings.Contains(word, ":") {
			path, err := RemoteProject(b.Instance, b.canonical(word))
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
