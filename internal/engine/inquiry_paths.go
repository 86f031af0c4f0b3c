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
	if err := cmp.Or(in.err, in.unknownPath(true)); err != nil {
		return fmt.Errorf("%s: %w", a.ID, err)
	}
	return nil
}

// unknownPath fails on a path that no item has. A field of the view may come only on some items, so
// its absence counts at the end alone.
func (in *inquiry) unknownPath(final bool) error {
	const suggestions = 5
	for _, path := range in.scan.Unknown() {
		inView := slices.ContainsFunc(in.view.Fields(true), func(f catalog.Field) bool { return f.Name == path })
		if inView && !final {
			continue
		}
		known := pathsOf(in.sample, "", 2)
		near := spelling.Nearest(path, known, suggestions)
		if len(near) == 0 {
			near = pathsOf(in.sample, "", 1)
		}
		return fmt.Errorf("no item has the field %s; the nearest: %s", spelling.Quote(path), strings.Join(near, ", "))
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
