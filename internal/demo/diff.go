package demo

import (
	"fmt"
	"slices"
	"strings"
)

// GitLab's default limits (lib/gitlab/git/diff.rb and diff_collection.rb).
const (
	maxPatchBytes       = 200 << 10
	collapsedPatchBytes = maxPatchBytes / 10
	collapsedAfterLines = 5000
)

const (
	contextLines = 3
	regularMode  = "100644"
)

// diffLine is a line of either version of a file, with its numbers in both; 0 where it is absent.
type diffLine struct {
	old, new int
	text     string
}

func (l diffLine) changed() bool { return l.old == 0 || l.new == 0 }

func (l diffLine) sign() string {
	switch {
	case l.old == 0:
		return "+"
	case l.new == 0:
		return "-"
	}
	return " "
}

func splitLines(content string) []string { return slices.Collect(strings.Lines(content)) }

func changedPaths(from, to map[string]string) []string {
	names := []string{}
	for name, before := range from {
		after, exists := to[name]
		if !exists || before != after {
			names = append(names, name)
		}
	}
	for name := range to {
		if _, existed := from[name]; !existed {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// diffs compares two commits in the API's form, without its limits. Only an unchanged file counts as renamed.
func diffs(from, to *commit) []object {
	before := from.tree()
	after := to.tree()
	files := each(changedPaths(before, after), func(name string) object { return fileDiff(name, before, after) })
	for _, gone := range having(files, "deleted_file", "true") {
		name := gone.str("old_path")
		added := first(where(files, func(file object) bool {
			return file.is("new_file") && after[file.str("new_path")] == before[name]
		}))
		if added == nil {
			continue
		}
		added.set(object{"old_path": name, "a_mode": regularMode, "new_file": false, "renamed_file": true})
		added.set(object{"diff": "", ".lines": nil})
		files = where(files, func(file object) bool { return file.str("new_path") != name })
	}
	return files
}

func fileDiff(name string, before, after map[string]string) object {
	file := object{
		"old_path":       name,
		"new_path":       name,
		"a_mode":         regularMode,
		"b_mode":         regularMode,
		"new_file":       false,
		"deleted_file":   false,
		"renamed_file":   false,
		"generated_file": strings.HasSuffix(name, "lock.json"),
	}
	if _, existed := before[name]; !existed {
		file.set(object{"a_mode": "0", "new_file": true})
	}
	if _, exists := after[name]; !exists {
		file.set(object{"b_mode": "0", "deleted_file": true})
	}
	if binary(before[name]) || binary(after[name]) {
		return file.set(object{"diff": fmt.Sprintf("Binary files a/%s and b/%[1]s differ\n", name)})
	}
	lines := align(splitLines(before[name]), splitLines(after[name]))
	return file.set(object{".lines": lines, "diff": hunks(lines)})
}

// pruneDiffs returns diffs as a route that expands them does: only a patch that is too large comes empty.
// The flags that say so exist from 18.4 (lib/api/entities/diff.rb).
func (c *call) pruneDiffs(files []object) []object {
	return each(files, func(file object) object {
		shown := file.with(nil)
		tooLarge := len(file.str("diff")) >= maxPatchBytes
		if tooLarge {
			shown["diff"] = ""
		}
		if c.since("18.4") {
			shown.set(object{"collapsed": false, "too_large": tooLarge})
		}
		return shown
	})
}

// limitDiffs returns diffs as the other routes do: a long patch comes empty too, and so does each after many lines.
func (c *call) limitDiffs(files []object) []object {
	files = c.pruneDiffs(files)
	lines := 0
	for _, file := range files {
		diff := file.str("diff")
		collapsed := len(diff) >= collapsedPatchBytes || lines > collapsedAfterLines && diff != ""
		lines += strings.Count(diff, "\n")
		if collapsed {
			file["diff"] = ""
		}
		if c.since("18.4") {
			file["collapsed"] = collapsed
		}
	}
	return files
}

// align pairs the lines of two versions along their longest common subsequence.
func align(a, b []string) []diffLine {
	var lines []diffLine
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		lines = append(lines, diffLine{same + 1, same + 1, a[same]})
		same++
	}
	tail := 0
	for same+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	endA, endB := len(a)-tail, len(b)-tail
	common := commonLengths(a[same:endA], b[same:endB])
	for i, j := same, same; i < len(a) || j < len(b); {
		switch {
		case i >= endA && j >= endB, i < endA && j < endB && a[i] == b[j]:
			lines = append(lines, diffLine{i + 1, j + 1, a[i]})
			i++
			j++
		case j == endB, i < endA && common(i+1-same, j-same) >= common(i-same, j+1-same):
			lines = append(lines, diffLine{i + 1, 0, a[i]})
			i++
		default:
			lines = append(lines, diffLine{0, j + 1, b[j]})
			j++
		}
	}
	return lines
}

// commonLengths returns the length of the longest common subsequence of a[i:] and b[j:]; 0 for very long texts.
func commonLengths(a, b []string) func(i, j int) int32 {
	const maxCells = 1 << 22
	width := len(b) + 1
	if len(a)*width > maxCells {
		return func(int, int) int32 { return 0 }
	}
	table := make([]int32, (len(a)+1)*width)
	common := func(i, j int) int32 { return table[i*width+j] }
	for i := range slices.Backward(a) {
		for j := range slices.Backward(b) {
			if a[i] == b[j] {
				table[i*width+j] = common(i+1, j+1) + 1
			} else {
				table[i*width+j] = max(common(i+1, j), common(i, j+1))
			}
		}
	}
	return common
}

// hunks prints the changed lines with their context.
func hunks(lines []diffLine) string {
	shown := func(i int) bool {
		near := lines[max(i-contextLines, 0):min(i+contextLines+1, len(lines))]
		return i < len(lines) && slices.ContainsFunc(near, diffLine.changed)
	}
	var out, body strings.Builder
	var lastOld, lastNew, olds, news int
	for i, line := range lines {
		lastOld = max(lastOld, line.old)
		lastNew = max(lastNew, line.new)
		if !shown(i) {
			continue
		}
		olds += min(line.old, 1)
		news += min(line.new, 1)
		body.WriteString(line.sign() + line.text)
		if !strings.HasSuffix(line.text, "\n") {
			body.WriteString("\n\\ No newline at end of file\n")
		}
		if !shown(i + 1) {
			firstOld := lastOld - max(olds-1, 0)
			firstNew := lastNew - max(news-1, 0)
			fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", firstOld, olds, firstNew, news, &body)
			body.Reset()
			olds, news = 0, 0
		}
	}
	return out.String()
}

// patch prints diffs as git does.
func patch(files []object) string {
	var out strings.Builder
	for _, file := range files {
		from := "a/" + file.str("old_path")
		to := "b/" + file.str("new_path")
		fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
		switch {
		case file.is("new_file"):
			from = "/dev/null"
			out.WriteString("new file mode " + regularMode + "\n")
		case file.is("deleted_file"):
			to = "/dev/null"
			out.WriteString("deleted file mode " + regularMode + "\n")
		case file.is("renamed_file"):
			fmt.Fprintf(&out, "rename from %s\nrename to %s\n", file["old_path"], file["new_path"])
		}
		if strings.HasPrefix(file.str("diff"), "@@") {
			fmt.Fprintf(&out, "--- %s\n+++ %s\n", from, to)
		}
		out.WriteString(file.str("diff"))
	}
	return out.String()
}

func stats(files []object) object {
	added, removed := 0, 0
	for _, file := range files {
		added += strings.Count(file.str("diff"), "\n+")
		removed += strings.Count(file.str("diff"), "\n-")
	}
	return object{"additions": added, "deletions": removed, "total": added + removed}
}
