package transfer_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestHiddenFilesAreOutOfReachUnlessNamed(t *testing.T) {
	work := filepath.Join(t.TempDir(), ".worktrees", "app") // what is above the folder does not count
	must(t, os.MkdirAll(filepath.Join(work, ".vscode"), 0o700))
	t.Chdir(work)
	for _, name := range []string{".env", ".npmrc", ".vscode/tasks.json", ".vscode/.secret", "notes.txt"} {
		must(t, os.WriteFile(name, []byte("x"), 0o600))
	}
	must(t, os.Symlink(".env", "link.txt"))
	usual := transfer.Dirs{work}
	named := transfer.Dirs{work, filepath.Join(work, ".vscode"), filepath.Join(work, ".env")}
	reaches := func(dirs transfer.Dirs, path string) bool {
		_, readErr := dirs.File(path)
		destination, writeErr := dirs.Destination(path, true)
		if writeErr == nil {
			defer destination.Close()
		}
		if (readErr == nil) != (writeErr == nil) || readErr != nil && !strings.Contains(readErr.Error(), "hidden") {
			t.Errorf("%s: reading gave %v, and writing %v", path, readErr, writeErr)
		}
		return readErr == nil
	}
	for path, want := range map[string][2]bool{
		"notes.txt":            {true, true},
		".vscode/../notes.txt": {true, true},
		".env":                 {false, true},
		"link.txt":             {false, true},
		".vscode/tasks.json":   {false, true},
		".vscode/.secret":      {false, false},
		".npmrc":               {false, false},
		"new/.git/hooks/x":     {false, false},
	} {
		got := [2]bool{reaches(usual, path), reaches(named, path)}
		if got != want {
			t.Errorf("%s: in reach by default, and when named: %v", path, got)
		}
	}
}

func TestABrokenDownloadLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	destination, err := transfer.Dirs{dir}.Destination(filepath.Join(dir, "a", "b", "file"), false)
	must(t, err)
	defer destination.Close()
	_, err = destination.Save(io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	left, _ := os.ReadDir(dir)
	if err == nil || len(left) != 0 {
		t.Errorf("%v is left, after %v", left, err)
	}
}

func TestTextInOtherEncodings(t *testing.T) {
	for data, want := range map[string][2]string{
		"café":                      {"café", ""},
		"caf\xE9 \x80\r\n":          {"café €\r\n", "Windows-1252"},
		"\xFF\xFEh\x00\xE9\x00":     {"hé", "UTF-16"},
		"\xFE\xFF\x00h\x00\xE9":     {"hé", "UTF-16"},
		"\x89PNG\r\n\x1A\n\x00\x00": {},
		"\xCF\xF0\xE8\xE2\xE5\xF2":  {},
		"a\x00b":                    {},
		"\xFF\xFE\x00\x00\x01\x00":  {},
	} {
		text, from, isText := transfer.Text([]byte(data))
		if [2]string{text, from} != want || isText != (want[0] != "") {
			t.Errorf("%q gave %q from %q, %v", data, text, from, isText)
		}
	}
}
