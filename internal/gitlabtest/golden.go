package gitlabtest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

// unstable is what differs between two runs of a test, with what stands for it in a golden file.
var unstable = []struct{ pattern, placeholder string }{
	{`\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?`, "<time>"},
	{`\b\d{4}-\d\d-\d\d\b`, "<date>"},
	{`\b127\.0\.0\.1:\d+`, "127.0.0.1:<port>"},
}

// Golden compares text with the file testdata/NAME.golden, which "go test -update" writes.
// Times, dates and loopback ports are replaced by placeholders first.
func Golden(t testing.TB, name, text string) {
	t.Helper()
	for _, part := range unstable {
		text = regexp.MustCompile(part.pattern).ReplaceAllLiteralString(text, part.placeholder)
	}
	text = strings.TrimRight(text, "\n") + "\n"
	file := filepath.Join("testdata", filepath.FromSlash(name)+".golden")
	if *update {
		writeGolden(t, file, text)
		return
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatalf("%v; go test -update writes it", err)
	}
	if string(want) != text {
		changes := diff.Diff(file, want, "now", []byte(text))
		t.Errorf("the result has changed; if that is meant, run go test -update\n%s", changes)
	}
}

func writeGolden(t testing.TB, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
