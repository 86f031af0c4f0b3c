package gitlabtest

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// checkShape fails the test if a view names a field that a hook's struct lacks, or leaves out one that it has.
// Either is a misspelling that would otherwise drop the field without a word.
func checkShape(t testing.TB, view *catalog.View, answer reflect.Type) {
	fields := jsonFields(answer)
	if fields == nil {
		return
	}
	unused := maps.Clone(fields)
	for _, field := range view.Fields(true) {
		if field.Name == catalog.Rest {
			clear(unused)
			continue
		}
		for _, path := range field.Paths {
			delete(unused, path[0])
			inner, ok := follow(answer, path)
			if !ok {
				t.Errorf("the view %s shows %s, which %s lacks", view.Name, strings.Join(path, "."), answer)
			}
			if field.View != nil {
				checkShape(t, field.View, inner)
			}
		}
	}
	for name := range unused {
		t.Errorf("%s has the field %s, which the view %s does not show", answer, name, view.Name)
	}
}

// follow returns the type at a path, or nil where the path leads into JSON of GitLab's making.
func follow(from reflect.Type, path []string) (at reflect.Type, ok bool) {
	for _, name := range path {
		fields := jsonFields(from)
		if fields == nil {
			return nil, true
		}
		from, ok = fields[name]
		if !ok {
			return nil, false
		}
	}
	return from, true
}

// jsonFields returns the fields of a struct, or of a list's, by their JSON names; nil for any other type.
func jsonFields(of reflect.Type) map[string]reflect.Type {
	for of != nil && (of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice) {
		of = of.Elem()
	}
	if of == nil || of.Kind() != reflect.Struct {
		return nil
	}
	var fields map[string]reflect.Type
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		if fields == nil {
			fields = map[string]reflect.Type{}
		}
		fields[name] = field.Type
	}
	return fields
}
