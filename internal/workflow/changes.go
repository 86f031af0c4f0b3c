package workflow

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/patch"
)

// A change is one changed file.
type change struct {
	patch.File
	status              string // empty if merely edited
	generated, withheld bool
	added, removed      int
	numbered            string // the patch, if it may be shown
	long                bool   // its patch would crowd out the others
}

func changeOf(entry gjson.Result) change {
	f := change{
		File: patch.File{
			OldPath: strings.Clone(entry.Get("old_path").Str),
			NewPath: strings.Clone(entry.Get("new_path").Str),
			Diff:    entry.Get("diff").Str,
		},
	}
	for _, status := range []string{"new", "deleted", "renamed"} {
		if entry.Get(status + "_file").Bool() {
			f.status = status
		}
	}
	f.withheld = f.Diff == "" && (entry.Get("too_large").Bool() || entry.Get("collapsed").Bool())
	f.generated = entry.Get("generated_file").Bool() || patch.LooksGenerated(f.NewPath)
	return f
}

// changes collects a review's files. It keeps every name, but only the patches that could be shown.
type changes struct {
	paths              []string
	skip, budget, kept int
	namesOnly, goesOn  bool
	written, generated []change
}

func newChanges(c *engine.Call) *changes {
	start := c.Args.Int("start_file")
	return &changes{
		paths:     c.Args.Strings("paths"),
		skip:      max(0, start-1),
		goesOn:    start > 0,
		budget:    c.Budget(),
		namesOnly: c.Args.Bool("names_only"),
	}
}

// wants reports whether a file is among the caller's paths, which are files, folders or globs.
func (s *changes) wants(file string) bool {
	return len(s.paths) == 0 || slices.ContainsFunc(s.paths, func(wanted string) bool {
		wanted = cleanPath(wanted)
		whole, _ := path.Match(wanted, file)
		base, _ := path.Match(wanted, path.Base(file))
		return whole || base || strings.HasPrefix(file+"/", strings.TrimRight(wanted, "/*")+"/")
	})
}

func cleanPath(file string) string { return strings.TrimPrefix(strings.TrimPrefix(file, "./"), "/") }

func (s *changes) add(entry gjson.Result) {
	f := changeOf(entry)
	if !s.wants(f.NewPath) && !s.wants(f.OldPath) {
		return
	}
	f.added, f.removed = f.Count()
	list, limit := &s.written, s.budget/2
	if f.generated && len(s.paths) == 0 {
		list, limit = &s.generated, s.budget/16
	}
	f.long = len(f.Diff) > limit
	switch skipped := list == &s.written && len(s.written) < s.skip; {
	case s.namesOnly || skipped:
	case list == &s.generated:
		if !f.long {
			f.numbered = f.Numbered()
		}
	case f.long:
		if !slices.ContainsFunc(s.written, func(f change) bool { return f.long && f.numbered != "" }) {
			f.numbered = f.Numbered()
		}
	case s.kept < s.budget:
		f.numbered = f.Numbered()
		s.kept += len(f.numbered)
	}
	f.Diff = ""
	*list = append(*list, f)
}

func (s *changes) since(ctx context.Context, c *engine.Call, head string) error {
	found := do(
		ctx,
		c,
		"repository.compare",
		c.Args.Pick("project_id").With("from", c.Args.String("since_sha")).With("to", head).With("straight", true),
	)
	for _, entry := range found.Get("diffs").ForEach {
		s.add(entry)
	}
	c.Notice(
		"Files are compared with since_sha: removed lines have its numbers, and a rebase brings in the target branch's changes.",
	)
	return found.err
}

// fit puts the files into the answer: patches from the first file on while there is room, and the names of the rest.
func (s *changes) fit(c *engine.Call, answer object, room int) {
	all := slices.Concat(s.written, s.generated)
	added, removed := 0, 0
	for _, f := range all {
		added, removed = added+f.added, removed+f.removed
	}
	answer["files_count"], answer["added"], answer["removed"] = len(all), added, removed
	if len(all) == 0 && len(s.paths) > 0 {
		c.Notice("No changed file matches paths.")
	}
	next := min(s.skip, len(all))
	// A later call for patches does not name every file again.
	namesAll := !s.goesOn || s.namesOnly
	forPatches := room * 7 / 8
	if namesAll {
		names, _ := listNames(all[next:], room)
		forPatches = room - cost(names)
	}
	var patched []object
	var named []change
	show := func(f change, text string) {
		size := 90 + len(f.NewPath) + len(f.OldPath) + cost(text)
		forPatches, room = forPatches-size, room-size
		patched = append(
			patched,
			object{"path": f.NewPath, "status": f.label(), "added": f.added, "removed": f.removed, "diff": text},
		)
	}
	for ; next < len(all) && !s.namesOnly; next++ {
		f := all[next]
		alone := len(all) == 1 && len(s.paths) > 0 // if it outgrows the budget, the engine pages through it
		if f.withheld || f.long && !alone {
			named = append(named, f)
			continue
		}
		kept, first := f.numbered != "" || f.added+f.removed == 0, next == s.skip && !namesAll
		if !alone && !first && (!kept || cost(f.numbered)+200 > forPatches) {
			break
		}
		show(f, f.numbered)
	}
	if i := slices.IndexFunc(named, func(f change) bool { return f.numbered != "" }); i >= 0 && forPatches > 2000 {
		text := beginning(named[i].numbered, forPatches-500)
		if show(named[i], text); text == named[i].numbered {
			named = slices.Delete(named, i, i+1)
		}
	}
	if slices.ContainsFunc(named, func(f change) bool { return f.long }) {
		c.Notice("Patches marked long are left out or cut: ask for each alone with paths.")
	}
	if next < len(all) && !s.namesOnly {
		c.Notice(
			"The patches of %d more files are left out: repeat with start_file=%d, or choose with paths.",
			len(all)-next,
			next+1,
		)
	}
	if namesAll {
		named = append(named, all[next:]...)
	}
	names, count := listNames(named, room)
	if count < len(named) {
		c.Notice("%d more files are not named: repeat with names_only=true and start_file=%d.", len(named)-count,
			1+slices.IndexFunc(all, func(f change) bool { return f.NewPath == named[count].NewPath }))
	}
	if answer["files"] = patched; names != "" {
		answer["other_files"] = names
	}
}

func (f change) label() string {
	if f.status == "renamed" {
		return "renamed from " + f.OldPath
	}
	return f.status
}

// listNames names files with their counts, each folder once, as far as there is room.
func listNames(files []change, room int) (list string, count int) {
	var text strings.Builder
	folder := ""
	for _, f := range files {
		dir, line := path.Split(f.NewPath)
		if dir != "" {
			line = " " + line
		}
		if dir != folder && dir != "" {
			line = dir + "\n" + line
		}
		if f.withheld {
			line += " too large"
		} else {
			line += fmt.Sprintf(" +%d -%d", f.added, f.removed)
		}
		if f.long {
			line += " long"
		}
		if f.generated {
			line += " generated"
		}
		line = strings.TrimRight(line+" "+f.label(), " ") + "\n"
		if room -= cost(line); room < 0 {
			break
		}
		text.WriteString(line)
		folder, count = dir, count+1
	}
	return text.String(), count
}
