package patch

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var sample = File{
	OldPath: "old.go",
	NewPath: "a.go",
	Diff: "@@ -10,3 +10,4 @@ func f() {\n a\n+b\n c\n d\n" +
		"@@ -30,2 +31,1 @@\n--- e\n f\n\\ No newline at end of file\n",
}

func TestPosition(t *testing.T) {
	code := fmt.Sprintf("%x", sha1.Sum([]byte("a.go")))
	for _, c := range []struct {
		side       Side
		start, end int
		want       string
	}{
		{New, 0, 11, `"new_path":"a.go","new_line":11}`},
		{New, 12, 12, `"old_path":"old.go","new_path":"a.go","old_line":11,"new_line":12}`},
		{Old, 0, 30, `"new_path":"a.go","old_line":30}`},
		{New, 0, 0, `{"position_type":"file","old_path":"old.go","new_path":"a.go"}`},
		{New, 11, 13, `{"start":{"line_code":"` + code + `_11_11","type":"new"},`},
		{New, 11, 13, `"end":{"line_code":"` + code + `_12_13","type":"old"}}`},
		{New, 0, 14, `"old_line":13,"new_line":14}`},
		{Old, 0, 5, `"old_line":5,"new_line":5}`},
		{New, 0, -1, "counted from 1"},
		{New, 13, 11, "start_line 13 needs"},
	} {
		p, err := sample.Position(c.side, c.start, c.end)
		got, _ := json.Marshal(p)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), c.want) {
			t.Errorf("%s %d-%d: got %s, want %s", c.side, c.start, c.end, got, c.want)
		}
	}
}

func TestNumbered(t *testing.T) {
	want := "@@ func f() {\n10 a\n11+b\n12 c\n13 d\n@@\n30--- e\n31 f\n\\ No newline at end of file\n"
	got := sample.Numbered()
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	added, removed := sample.Count()
	if added != 1 || removed != 1 {
		t.Errorf("counted +%d -%d", added, removed)
	}
}

// Every line of these files is unique, so the files alone say which position is right.
func TestPositionsInRandomGitDiffs(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	random := rand.New(rand.NewPCG(1, 2))
	dir := t.TempDir()
	serial := 0
	git := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir = dir
		cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + dir}
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %v: %v", args, err)
		}
		return string(out)
	}
	fresh := func(n int) (lines []string) {
		for range n {
			serial++
			starts := []string{"", "-- ", "++ ", "@@ -1 +1 @@", "\\ ", "\t", "\r"}
			lines = append(lines, fmt.Sprintf("%sline %d\n", starts[random.IntN(len(starts))], serial))
		}
		return lines
	}
	contents := map[Side]map[string][]string{Old: {}, New: {}}
	save := func(side Side, name string, lines []string) {
		if len(lines) > 0 && random.IntN(3) == 0 {
			lines[len(lines)-1] = strings.TrimSuffix(lines[len(lines)-1], "\n")
		}
		contents[side][name] = lines
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.Join(lines, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	git("init", "-q")
	for i := range 200 {
		save(Old, fmt.Sprint("f", i), fresh(random.IntN(60)))
	}
	git("add", ".")
	base := strings.TrimSpace(git("write-tree"))
	git("rm", "-qrf", ".")
	for i := range 220 {
		var lines []string
		for _, line := range contents[Old][fmt.Sprint("f", i)] {
			if random.IntN(12) == 0 {
				lines = append(lines, fresh(random.IntN(3))...)
			}
			if random.IntN(12) > 0 {
				lines = append(lines, strings.TrimSuffix(line, "\n")+"\n")
			}
		}
		if i%10 > 0 {
			save(New, fmt.Sprint([]string{"f", "f", "moved"}[i%3], i), append(lines, fresh(random.IntN(3))...))
		}
	}
	git("add", ".")

	seen := map[string]int{}
	diffs := git("diff", "--cached", "-M", base) + git("diff", "--cached", "-M", "--unified=0", base)
	for _, diff := range strings.Split("\n"+diffs, "\ndiff --git a/")[1:] {
		names, _, _ := strings.Cut(diff, "\n")
		f := File{Diff: diff}
		f.OldPath, f.NewPath, _ = strings.Cut(names, " b/")
		for _, kind := range []string{"\nrename from", "\nnew file", "\ndeleted file", "\n\\ No newline"} {
			seen[kind] += strings.Count(diff, kind)
		}
		files := map[Side][]string{Old: contents[Old][f.OldPath], New: contents[New][f.NewPath]}
		for side, lines := range files {
			for i, line := range lines {
				want := Numbers{slices.Index(files[Old], line) + 1, slices.Index(files[New], line) + 1}
				got, err := f.Position(side, 0, i+1)
				if err != nil || got.Numbers != want {
					t.Fatalf("%s line %d: got %+v, %v; want %+v in\n%s", side, i+1, got, err, want, diff)
				}
				seen["line"]++
			}
		}
	}
	for kind, count := range seen {
		if count < 5 {
			t.Errorf("only %d of %q", count, kind)
		}
	}
	t.Log(seen["line"], "positions checked")
}

func TestAround(t *testing.T) {
	got := sample.Around(New, 12, 1, 5)
	want := "11+b\n12 c\n13 d\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	got = sample.Around(New, 20, 3, 3)
	if got != "" {
		t.Errorf("a line outside the hunks has %q", got)
	}
}

func TestConflicts(t *testing.T) {
	ours := File{Diff: "@@ -4,3 +4,4 @@\n d\n-e\n+E\n+F\n f\n"}
	for theirs, want := range map[string]string{
		"@@ -5 +5 @@\n-e\n+x\n":       "[5-6]",
		"@@ -6 +6 @@\n-f\n+x\n":       "[5-6]",
		"@@ -4,0 +5 @@\n+x\n":         "[5-6]",
		"@@ -7 +7 @@\n-g\n+x\n":       "[]",
		"@@ -3 +3 @@\n-c\n+x\n":       "[]",
		"@@ -5 +5,2 @@\n-e\n+E\n+F\n": "[]",
	} {
		got := fmt.Sprint(Conflicts(ours, File{Diff: theirs}))
		if got != want {
			t.Errorf("against %q: got %s, want %s", theirs, got, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(sample.Diff, 11, 13)
	f.Add("@@ -\n\n@\n\\", 0, 1)
	f.Fuzz(func(t *testing.T, diff string, start, end int) {
		file := File{Diff: diff}
		file.Numbered()
		file.Around(New, end, 3, 3)
		Conflicts(file, sample)
		p, err := file.Position(New, start, end)
		if err == nil && p.New != end {
			t.Errorf("line %d became %d", end, p.New)
		}
	})
}
