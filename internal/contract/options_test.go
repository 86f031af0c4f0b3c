//go:build soak

package contract_test

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// GitLab's own client is a second account of what each route takes, independent of the OpenAPI file.
func TestRowsTakeWhatGitLabsOwnClientOffers(t *testing.T) {
	declared := declaredDifferences(t)
	routes := 0
	options := 0
	for shape, offered := range clientOptions(t) {
		routes++
		options += len(offered)
		for _, name := range offered {
			difference := shape + " " + name
			if takenOn(shape, name) {
				continue
			}
			if _, isDeclared := declared[difference]; !isDeclared {
				t.Errorf("%s: take it in %s, or declare it in %s", difference, rowsOn(shape)[0].ID, differencesFile)
			}
			declared[difference] = true
		}
	}
	for difference, found := range declared {
		if !found {
			t.Errorf("%s is no difference any more: remove it from %s", difference, differencesFile)
		}
	}
	t.Logf("%d options of %d routes compared, %d declared as different", options, routes, len(declared))
	if routes < 800 {
		t.Errorf("only %d routes were compared", routes)
	}
}

const differencesFile = "testdata/client_differences.txt"

// declaredDifferences reads lines of "METHOD /path name name ...", under comments that give the reason.
func declaredDifferences(t *testing.T) map[string]bool {
	text, err := os.ReadFile(differencesFile)
	if err != nil {
		t.Fatal(err)
	}
	declared := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		for _, name := range words[2:] {
			declared[words[0]+" "+words[1]+" "+name] = false
		}
	}
	return declared
}

// takenOn reports whether a caller can have the parameter sent to the route, by its name or by an alias.
func takenOn(shape, name string) bool {
	parent, field, nested := strings.Cut(strings.TrimSuffix(name, "[]"), "[")
	field, _, _ = strings.Cut(field, "]")
	for _, a := range rowsOn(shape) {
		if a.Variant != "" {
			a = a.For(shape[strings.LastIndexByte(shape, '/')+1:])
		}
		if slices.ContainsFunc(a.Fixed, func(s catalog.Setting) bool { return s.Name == name }) {
			return true
		}
		if a.Is(catalog.List) && (name == "page" || name == "per_page") {
			return true
		}
		for _, p := range a.Params() {
			named := p.Name == parent || p.WireName() == parent || slices.Contains(p.Aliases, parent)
			fields := p.Element().Fields
			if named && (!nested || fields == nil || fields.Find(field) != nil) {
				return true
			}
		}
	}
	return false
}

// rowsOn returns the public rows that use a route.
func rowsOn(shape string) []*catalog.Action { return rowsByShape[shape] }

var rowsByShape = map[string][]*catalog.Action{}

func indexRows() {
	clear(rowsByShape)
	for _, a := range catalog.All() {
		for _, route := range a.Routes {
			shapes := []string{route.Shape()}
			if a.Variant != "" {
				shapes = nil
				for _, variant := range a.Variants() {
					shapes = append(shapes, strings.TrimSuffix(route.Shape(), "{}")+variant)
				}
			}
			for _, shape := range shapes {
				rowsByShape[shape] = append(rowsByShape[shape], a)
			}
		}
	}
}

// clientOptions calls every method of the client without a network, and returns the names of its options by route.
func clientOptions(t *testing.T) map[string][]string {
	indexRows()
	spy := &routeSpy{}
	client, err := gl.NewClient("", gl.WithBaseURL("http://127.0.0.1"), gl.WithoutRetries(),
		gl.WithHTTPClient(&http.Client{Transport: spy}))
	if err != nil {
		t.Fatal(err)
	}
	offered := map[string][]string{}
	for field, service := range reflect.ValueOf(client).Elem().Fields() {
		if !field.IsExported() || service.Kind() != reflect.Interface || service.IsNil() {
			continue
		}
		for _, method := range service.Methods() {
			spy.shape = ""
			names := callWithPlaceholders(method)
			if strings.HasPrefix(spy.shape, "GET ") && returnsList(method.Type()) {
				names = append(names, "page", "per_page")
			}
			// Integrations were once called services, and the client still uses that path.
			shape := strings.Replace(spy.shape, "/{}/services/", "/{}/integrations/", 1)
			if rowsOn(shape) != nil {
				offered[shape] = append(offered[shape], names...)
			}
		}
	}
	for shape := range maps.Keys(offered) {
		slices.Sort(offered[shape])
		offered[shape] = slices.Compact(offered[shape])
	}
	return offered
}

// GitLab pages many lists for which neither its description nor its client has the parameters.
func returnsList(method reflect.Type) bool {
	return method.Out(0).Kind() == reflect.Slice && method.Out(0) != reflect.TypeFor[[]byte]()
}

// placeholder is given for every id and name, so that the path shows where they stand.
const (
	placeholder       = "424242"
	placeholderNumber = 424242
)

// A routeSpy notes the shape of a request's route and sends nothing.
type routeSpy struct{ shape string }

func (s *routeSpy) RoundTrip(r *http.Request) (*http.Response, error) {
	path := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/api/v4"), "/")
	s.shape = r.Method + " " + strings.ReplaceAll(path, placeholder, "{}")
	return nil, errors.New("not sent")
}

// callWithPlaceholders calls a method of the client, and returns the names in the options that it takes.
func callWithPlaceholders(method reflect.Value) (names []string) {
	signature := method.Type()
	var args []reflect.Value
	for i := range signature.NumIn() {
		if signature.IsVariadic() && i == signature.NumIn()-1 {
			break
		}
		arg := reflect.New(signature.In(i)).Elem()
		switch kind := arg.Type(); {
		case kind == reflect.TypeFor[io.Reader]():
			arg.Set(reflect.ValueOf(bytes.NewReader(nil)))
		case kind == reflect.TypeFor[any]():
			arg.Set(reflect.ValueOf(placeholder))
		case kind.Kind() == reflect.String:
			arg.SetString(placeholder)
		case arg.CanInt():
			arg.SetInt(placeholderNumber)
		case kind.Kind() == reflect.Pointer && kind.Elem().Kind() == reflect.Struct:
			arg.Set(reflect.New(kind.Elem()))
			names = append(names, optionNames(kind.Elem())...)
		case kind.Kind() == reflect.Struct:
			names = append(names, optionNames(kind)...)
		}
		args = append(args, arg)
	}
	defer func() { _ = recover() }() // a few methods cannot do with empty options; the count of routes bounds how many
	method.Call(args)
	return names
}

func optionNames(options reflect.Type) []string {
	// The client embeds every kind of paging and ordering in every list, whether the route has it or not.
	if options == reflect.TypeFor[gl.ListOptions]() {
		return []string{"page", "per_page"}
	}
	var names []string
	for field := range options.Fields() {
		tag := field.Tag.Get("url")
		if tag == "" || tag == "-" {
			tag = field.Tag.Get("json")
		}
		name, _, _ := strings.Cut(tag, ",")
		switch {
		case field.Anonymous && field.Type.Kind() == reflect.Struct:
			names = append(names, optionNames(field.Type)...)
		case name != "" && name != "-":
			names = append(names, name)
		}
	}
	return names
}
