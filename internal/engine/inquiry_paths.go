package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// check returns why the question has no answer, once all is read.
func (in *inquiry) check(a *catalog.Action) error {
	if err := cmp.Or(in.err, in.unknownPath(a, true)); err != nil {
		return fmt.Errorf("%s: %w", a.ID, err)
	}
	return nil
}

// whereToFind names the way to a field that GitLab gives for one object, but not in its list. It may return "".
func whereToFind(list *catalog.Action, path string) string {
	field, _, _ := strings.Cut(path, ".")
	getter := list.Getter()
	if getter == nil || getter.View == nil || !showsField(getter.View, field) {
		return ""
	}
	const advice = `%s gives it: put the same question to that action, with each={"from": %q, "params": {...}}`
	return ".\n" + fmt.Sprintf(advice, getter.ID, list.ID)
}

func showsField(view *catalog.View, name string) bool {
	return slices.ContainsFunc(view.Fields(true), func(f catalog.Field) bool { return f.Name == name })
}

// unknownPath fails on a path that no item has. A field of the view may come only on some items, so
// its absence counts at the end alone.
func (in *inquiry) unknownPath(a *catalog.Action, final bool) error {
	const suggestions = 5
	for _, path := range in.scan.Unknown() {
		if showsField(in.view, path) && !final {
			continue
		}
		known := pathsOf(in.sample, "", 2)
		near := spelling.Nearest(path, known, suggestions)
		if len(near) == 0 {
			near = pathsOf(in.sample, "", 1)
		}
		return fmt.Errorf("no item has the field %s; the nearest: %s%s",
			spelling.Quote(path), strings.Join(near, ", "), whereToFind(a, path))
	}
	return nil
}

// pathsOf lists a value's fields down to a depth.
func pathsOf(value gjson.Result, prefix string, depth int) (paths []string) {
	if value.IsArray() {
		value = value.Get("0")
	}
	if !value.IsObject() || depth == 0 {
		return nil
	}
	for key, inner := range value.ForEach {
		paths = append(paths, prefix+key.Str)
		paths = append(paths, pathsOf(inner, prefix+key.Str+".", depth-1)...)
	}
	return paths
}
