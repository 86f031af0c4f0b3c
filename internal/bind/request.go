package bind

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// Request builds the REST request for checked arguments. For an upload it puts
// the other parameters in the query, and leaves the body to whoever opens the file.
func Request(a *catalog.Action, args jsonobj.Object) (*gitlab.Request, error) {
	route := routeFor(a, args)
	if route == "" {
		return nil, fmt.Errorf("%s lacks the ids for any of its routes", a.ID)
	}
	path, err := fill(route, args)
	if err != nil {
		return nil, err
	}
	r := &gitlab.Request{
		Method: route.Method(),
		Path:   path,
		Writes: a.Effect != catalog.Read,
		Stream: a.Is(catalog.Download),
	}
	values := wireValues(a, args)
	switch {
	case len(values) == 0:
	case r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodDelete || Uploads(a, args):
		r.Query = url.Values{}
		for name := range values {
			addToQuery(r.Query, name, values.Get(name))
		}
	default:
		r.JSON = values.JSON()
	}
	return r, nil
}

// Uploads reports whether the call sends a file.
func Uploads(a *catalog.Action, args jsonobj.Object) bool {
	return a.Effect != catalog.Read && slices.ContainsFunc(a.Params(), func(p catalog.Param) bool {
		return p.Type == catalog.File && (args.Has(p.Name) || args.Has("content_base64"))
	})
}

func routeFor(a *catalog.Action, args jsonobj.Object) catalog.Route {
	lacks := func(name string) bool { return !args.Has(name) }
	for _, route := range a.Routes {
		if len(a.Routes) == 1 || !slices.ContainsFunc(route.Placeholders(), lacks) {
			return route
		}
	}
	return ""
}

func fill(route catalog.Route, args jsonobj.Object) (string, error) {
	var path strings.Builder
	path.WriteString("/api/v4")
	for segment := range strings.SplitSeq(route.Path()[1:], "/") {
		path.WriteByte('/')
		if segment == "" || segment[0] != ':' && segment[0] != '*' {
			path.WriteString(segment)
			continue
		}
		// Checked again here because hooks and look-ups set arguments too.
		value := args.String(segment[1:])
		if err := checkSegments(value); err != nil {
			return "", fmt.Errorf("%s %w", segment[1:], err)
		}
		if segment[0] == '*' {
			path.WriteString(strings.ReplaceAll(Escape(strings.Trim(value, "/")), "%2F", "/"))
		} else {
			path.WriteString(Escape(value))
		}
	}
	return path.String(), nil
}

// Escape makes a value one path segment. Dots are escaped too, or GitLab takes what follows for a format.
func Escape(value string) string { return strings.ReplaceAll(url.PathEscape(value), ".", "%2E") }

// wireValues returns what is sent beside the path, under GitLab's names.
func wireValues(a *catalog.Action, args jsonobj.Object) jsonobj.Object {
	values := jsonobj.Object{}
	cleared := args.Strings("clear")
	params := a.Params()
	for i := range params {
		p := &params[i]
		switch {
		case p.InPath || p.Local || p.Type == catalog.File:
		case args.Has(p.Name) && joinsLabels(p.Name):
			values.Set(p.WireName(), strings.Join(args.Strings(p.Name), ","))
		case args.Has(p.Name) && (p.Edge == catalog.ExclusiveLower || p.Edge == catalog.ExclusiveUpper):
			values.Set(p.WireName(), widened(p, args.String(p.Name)))
		case args.Has(p.Name):
			values[p.WireName()] = args[p.Name]
		case slices.Contains(cleared, p.Name):
			values[p.WireName()] = Emptied(p)
		}
	}
	for _, s := range a.Fixed {
		values[s.Name] = s.Value
		if !gjson.Valid(s.Value) {
			values.Set(s.Name, s.Value)
		}
	}
	return values
}

func joinsLabels(name string) bool {
	return name == "labels" || name == "add_labels" || name == "remove_labels"
}

// Emptied returns the JSON value with which GitLab clears a field.
func Emptied(p *catalog.Param) string {
	switch {
	case joinsLabels(p.Name),
		p.Type == catalog.String,
		p.Type == catalog.Text,
		p.Type == catalog.Date,
		p.Type == catalog.Time:
		return `""`
	case p.Type == catalog.Array:
		return "[]"
	case p.Names == catalog.User || p.Names == catalog.Milestone:
		return "0"
	}
	return "null"
}

// addToQuery writes a value as Rails reads it: k[]=1 for a list and k[field]=1 for an object.
func addToQuery(query url.Values, name string, v gjson.Result) {
	switch {
	case v.IsArray() && strings.HasSuffix(name, "[labels]"):
		query.Add(name, strings.Join(jsonobj.Object{name: v.Raw}.Strings(name), ","))
	case v.IsArray():
		for _, item := range v.Array() {
			addToQuery(query, name+"[]", item)
		}
	case v.IsObject():
		for field, value := range v.ForEach {
			addToQuery(query, name+"["+field.Str+"]", value)
		}
	case v.Type == gjson.Null:
		query.Add(name, "")
	default:
		query.Add(name, asTyped(v))
	}
}
