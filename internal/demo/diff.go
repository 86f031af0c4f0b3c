package demo

import (
	"fmt"
	"slices"
	"strings"
)

// diffLine is a line of either version of a file, with its numbers in both; 0 where it is absent.
type diffLine struct {
	old, new int
	text     string
}

func (l diffLine) changed() bool { return l.old == 0 || l.new == 0 }

func splitLines(content string) []string { return slices.Collect(strings.Lines(content)) }

func changedPaths(from, to map[string]string) []string {
	names := append(sortedKeys(from), sortedKeys(to)...)
	slices.Sort(names)
	return where(slices.Compact(names), func(name string) bool {
		before, existed := from[name]
		after, exists := to[name]
		return existed != exists || before != after
	})
}

// diffs compares two commits in the API's form. Only an unchanged file counts as renamed.
func diffs(from, to *commit) []object {
	before, after := from.tree(), to.tree()
	files := []object{}
	for _, name := range changedPaths(before, after) {
		_, existed := before[name]
		_, exists := after[name]
		modes := map[bool]string{true: "100644", false: "0"}
		file := object{
			"old_path":       name,
			"new_path":       name,
			"a_mode":         modes[existed],
			"b_mode":         modes[exists],
			"new_file":       !existed,
			"deleted_file":   !exists,
			"renamed_file":   false,
			"generated_file": strings.HasSuffix(name, "lock.json"),
			"collapsed":      false,
			"too_large":      false,
			"diff":           fmt.Sprintf("Binary files a/%s and b/%[1]s differ\n", name),
		}
		if !binary(before[name] + after[name]) {
			lines := align(splitLines(before[name]), splitLines(after[name]))
			file.set(object{".lines": lines, "diff": hunks(lines)})
		}
		files = append(files, file)
	}
	for _, gone := range having(files, "deleted_file", "true") {
		name := gone.str("old_path")
		if added := first(
			where(files, func(f object) bool { return f.is("new_file") && after[f.str("new_path")] == before[name] }),
		); added != nil {
			added.set(
				object{
					"old_path":     name,
					"a_mode":       "100644",
					"new_file":     false,
					"renamed_file": true,
					"diff":         "",
					".lines":       nil,
				},
			)
			files = where(files, func(f object) bool { return f.str("new_path") != name })
		}
	}
	return files
}

// align pairs the lines of two versions along their longest common subsequence.
func align(a, b []string) []diffLine {
	common := func(int, int) int { return 0 } // past the table's limit, pair greedily
	if width := len(b) + 1; len(a)*width < 1<<22 {
		table := make([]int32, (len(a)+1)*width)
		common = func(i, j int) int { return int(table[i*width+j]) }
		for i := range slices.Backward(a) {
			for j := range slices.Backward(b) {
				if table[i*width+j] = int32(max(common(i+1, j), common(i, j+1))); a[i] == b[j] {
					table[i*width+j] = int32(common(i+1, j+1) + 1)
				}
			}
		}
	}
	var lines []diffLine
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case i < len(a) && j < len(b) && a[i] == b[j]:
			lines = append(lines, diffLine{i + 1, j + 1, a[i]})
			i, j = i+1, j+1
		case j == len(b) || i < len(a) && common(i+1, j) >= common(i, j+1):
			lines = append(lines, diffLine{i + 1, 0, a[i]})
			i++
		default:
			lines = append(lines, diffLine{0, j + 1, b[j]})
			j++
		}
	}
	return lines
}

// hunks prints the changed lines with three lines of context.
func hunks(lines []diffLine) string {
	shown := func(i int) bool {
		return i < len(lines) && slices.ContainsFunc(lines[max(i-3, 0):min(i+4, len(lines))], diffLine.changed)
	}
	var out, body strings.Builder
	var lastOld, lastNew, olds, news int
	for i, line := range lines {
		lastOld, lastNew = max(lastOld, line.old), max(lastNew, line.new)
		if !shown(i) {
			continue
		}
		olds, news = olds+min(line.old, 1), news+min(line.new, 1)
		body.WriteString([]string{"", "-", "+", " "}[min(line.old, 1)+2*min(line.new, 1)] + line.text)
		if !strings.HasSuffix(line.text, "\n") {
			body.WriteString("\n\\ No newline at end of file\n")
		}
		if !shown(i + 1) {
			fmt.Fprintf(
				&out,
				"@@ -%d,%d +%d,%d @@\n%s",
				lastOld-max(olds-1, 0),
				olds,
				lastNew-max(news-1, 0),
				news,
				&body,
			)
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
		from, to := "a/"+file.str("old_path"), "b/"+file.str("new_path")
		fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
		switch {
		case file.is("new_file"):
			from = "/dev/null"
			out.WriteString("new file mode 100644\n")
		case file.is("deleted_file"):
			to = "/dev/null"
			out.WriteString("deleted file mode 100644\n")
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
