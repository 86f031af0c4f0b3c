//go:build soak

package contract_test

import (
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	gl "gitlab.com/gitlab-org/api/client-go/v3"
)

func TestTheListOfClientFieldsIsCurrent(t *testing.T) {
	names := map[string]bool{}
	addClientFields(names, reflect.TypeFor[gl.Client](), map[reflect.Type]bool{})
	delete(names, "")
	want := strings.Join(slices.Sorted(maps.Keys(names)), "\n") + "\n"
	listed, _ := os.ReadFile(clientFields) // a missing file is stale too
	if string(listed) == want {
		return
	}
	if err := os.WriteFile(clientFields, []byte(want), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Errorf("%s was stale and has been rewritten; commit it", clientFields)
}

// addClientFields adds the JSON names of everything that GitLab's own client returns.
func addClientFields(names map[string]bool, t reflect.Type, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		addClientFields(names, t.Elem(), seen)
	case reflect.Interface:
		for method := range t.Methods() {
			for result := range method.Type.Outs() {
				addClientFields(names, result, seen)
			}
		}
	case reflect.Struct:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names[name] = true
			addClientFields(names, field.Type, seen)
		}
	}
}
