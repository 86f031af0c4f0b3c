package workflow

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/patch"
)

// How the room of a review is shared out. A share is the part of the result's budget that one item may take.
const (
	writtenShare   = 2
	generatedShare = 16

	fileOverhead   = 200  // bytes around one patch
	minPartialRoom = 2000 // below this, the start of a long patch is not worth showing
	cutMargin      = 500
)

// A change is one changed file.
type change struct {
	patch.File
	status              string // new, deleted or renamed; empty if merely edited
	generated, withheld bool
	added, removed      int
	numbered            string // the patch, if it may be shown
	long                bool   // its patch would crowd out the others
}

func changeOf(entry gjson.Result) change {
	// The paths outlive the page that they came in.
	file := patch.File{
		OldPath: strings.Clone(entry.Get("old_path").Str),
		NewPath: strings.Clone(entry.Get("new_path").Str),
		Diff:    entry.Get("diff").Str,
	}
	return change{
		File:      file,
		status:    statusOfChange(entry),
		withheld:  file.Diff == "" && entry.Get("withheld").Bool(),
		generated: entry.Get("generated_file").Bool() || patch.LooksGenerated(file.NewPath),
	}
}

func statusOfChange(entry gjson.Result) string {
	switch {
	case entry.Get("new_file").Bool():
		return "new"
	case entry.Get("deleted_file").Bool():
		return "deleted"
	case entry.Get("renamed_file").Bool():
		return "renamed"
	}
	return ""
}

func (f change) label() string {
	if f.status == "renamed" {
		return "renamed from " + f.OldPath
	}
	return f.status
}

func cleanPath(file string) string { return strings.TrimPrefix(strings.TrimPrefix(file, "./"), "/") }

// changes collects a review's files. It keeps every name, but only the patches that could be shown.
type changes struct {
	reviewInput
	budget, kept       int
	keptLong           bool
	written, generated []change
}

func (s *changes) add(entry gjson.Result) {
	f := changeOf(entry)
	if !s.wants(f.NewPath) && !s.wants(f.OldPath) {
		return
	}
	f.added, f.removed = f.Count()
	if f.generated && len(s.Paths) == 0 {
		f.long = len(f.Diff) > s.budget/generatedShare
		if !f.long && !s.NamesOnly {
			f.numbered = f.Numbered()
		}
		f.Diff = ""
		s.generated = append(s.generated, f)
		return
	}
	f.long = len(f.Diff) > s.budget/writtenShare
	switch {
	case s.NamesOnly || len(s.written) < s.skipped():
	case f.long && !s.keptLong:
		f.numbered = f.Numbered()
		s.keptLong = true
	case !f.long && s.kept < s.budget:
		f.numbered = f.Numbered()
		s.kept += len(f.numbered)
	}
	f.Diff = ""
	s.written = append(s.written, f)
}

func (s *changes) all() []change { return slices.Concat(s.written, s.generated) }

type reviewedFile struct {
	Path    string `json:"path"`
	Status  string `json:"status"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Diff    string `json:"diff,omitempty"`
}

// A fileLayout is a review's files being fitted into their room.
type fileLayout struct {
	patchRoom, room int
	patched         []reviewedFile
	named           []change // to be listed without a patch
}

func (l *fileLayout) show(f change, diff string) {
	size := fileOverhead/2 + len(f.NewPath) + len(f.OldPath) + cost(diff)
	l.patchRoom -= size
	l.room -= size
	l.patched = append(l.patched, reviewedFile{f.NewPath, f.label(), f.added, f.removed, diff})
}

// showStartOfLong spends the room that is left on the one long patch that was kept.
func (l *fileLayout) showStartOfLong() {
	i := slices.IndexFunc(l.named, func(f change) bool { return f.numbered != "" })
	if i < 0 || l.patchRoom <= minPartialRoom {
		return
	}
	diff := beginning(l.named[i].numbered, l.patchRoom-cutMargin)
	l.show(l.named[i], diff)
	if diff == l.named[i].numbered {
		l.named = slices.Delete(l.named, i, i+1)
	}
}

// fit returns patches from the first file on while there is room, and the names of the rest.
func (s *changes) fit(c *engine.Call, head string, room int) (patched []reviewedFile, otherFiles string) {
	all := s.all()
	next := min(s.skipped(), len(all))
	layout := fileLayout{room: room, patchRoom: room - room/8}
	// A later call for patches does not name every file again.
	namesAll := !s.goesOn() || s.NamesOnly
	if namesAll {
		names, _ := listNames(all[next:], room)
		layout.patchRoom = room - cost(names)
	}
	alone := len(all) == 1 && len(s.Paths) > 0 // if it outgrows the budget, the engine pages through it
	for ; next < len(all) && !s.NamesOnly; next++ {
		f := all[next]
		if f.withheld || f.long && !alone {
			layout.named = append(layout.named, f)
			continue
		}
		kept := f.numbered != "" || f.added+f.removed == 0
		fits := kept && cost(f.numbered)+fileOverhead <= layout.patchRoom
		mustShow := alone || next == s.skipped() && !namesAll
		if !fits && !mustShow {
			break
		}
		layout.show(f, f.numbered)
	}
	layout.showStartOfLong()
	if slices.ContainsFunc(layout.named, func(f change) bool { return f.long }) {
		c.Notice("Patches marked long are left out or cut: ask for each alone with paths.")
	}
	if next < len(all) && !s.NamesOnly {
		c.Notice("The patches of %d more files are left out: repeat with start_file=%d and sha=%.8s, "+
			"or choose with paths.", len(all)-next, next+1, head)
	}
	named := layout.named
	if namesAll {
		named = append(named, all[next:]...)
	}
	names, count := listNames(named, layout.room)
	if count < len(named) {
		first := slices.IndexFunc(all, func(f change) bool { return f.NewPath == named[count].NewPath })
		c.Notice("%d more files are not named: repeat with names_only=true and start_file=%d and sha=%.8s.",
			len(named)-count, first+1, head)
	}
	return layout.patched, names
}

// listNames names files with their counts, each folder once, as far as there is room.
func listNames(files []change, room int) (list string, count int) {
	var text strings.Builder
	lastFolder := ""
	for _, f := range files {
		folder, line := path.Split(f.NewPath)
		if folder != "" {
			line = " " + line
		}
		if folder != lastFolder && folder != "" {
			line = folder + "\n" + line
		}
		line += f.remarks() + "\n"
		room -= cost(line)
		if room < 0 {
			break
		}
		text.WriteString(line)
		lastFolder = folder
		count++
	}
	return text.String(), count
}

func (f change) remarks() string {
	remarks := fmt.Sprintf(" +%d -%d", f.added, f.removed)
	if f.withheld {
		remarks = " too large"
	}
	if f.long {
		remarks += " long"
	}
	if f.generated {
		remarks += " generated"
	}
	return strings.TrimRight(remarks+" "+f.label(), " ")
}
