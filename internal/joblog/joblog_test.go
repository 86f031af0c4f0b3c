package joblog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

const (
	room       = 24000
	failedLine = "\x1b[31;1mERROR: Job failed: exit code 1\n\x1b[0;m\n"
	planted    = "glpat-" + "Zq7Zq7Zq7Zq7Zq7Zq7Zq"
)

var usual = Budget{Bytes: room, Tokens: 1300}

func selected(t testing.TB, log string, q Query) Excerpt {
	t.Helper()
	e, err := Select(Log{Source: strings.NewReader(log)}, q, 8000)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestCleaning(t *testing.T) {
	const stamp = "2026-06-05T11:59:08.200206Z "
	for raw, want := range map[string]string{
		"\x1b[32;1m$ make\x1b[0;m\r\n": "1 $ make\n",
		"section_end:1:a\r\x1b[0Ksection_start:2:b[collapsed=true]\r\x1b[0K\x1b[36;1mPreparing\n": "1 Preparing\n",
		"no newlinesection_end:1:step_script\r\x1b[0K\n":                                          "1 no newline\n",
		"10%\r50%\r100%\r\x1b[K\n\n  next":                                                        "1 100%\n3   next\n",
		"\x1b]8;;http://a\x1b\\link\x1b]8;;\a \x1b(Bend\x1b":                                      "1 link end\n",
		"a\x00b\r\x00\n\x00\x00error\n":                                                           "1 ab\n2 error\n",
		"caf\xe9\n":                                                                               "1 caf\uFFFD\n",

		stamp + "00O one\n" + stamp + "00O+ two\n" + stamp + "01E three\n": "1 one two\n3 three\n",
		stamp + "own time\n": "1 " + stamp + "own time\n",
		"":                   "",
	} {
		got := selected(t, raw, Query{}).String()
		if got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func TestEveryViewNumbersLinesAlike(t *testing.T) {
	var log strings.Builder
	for n := 1; n <= 50000; n++ {
		fmt.Fprintf(&log, "line %d;", n)
		if n%9999 == 0 {
			log.WriteString(strings.Repeat(" word", 200000))
		}
		log.WriteByte('\n')
	}
	tail, _ := Tail(Log{Source: iotest.HalfReader(strings.NewReader(log.String()))}, 20, 8000)
	diagnosis, _ := Diagnose(Log{Source: strings.NewReader(log.String())}, usual)
	for i, c := range []struct {
		Excerpt
		lines, total int
	}{
		{tail, 20, 50000},
		{diagnosis.Within(210), 10, 50000},
		{selected(t, log.String(), Query{From: 19990, To: 20009}), 20, 0},
		{selected(t, log.String(), Query{Search: "LINE 29997;|line 40000;", Context: 2}), 10, 50000},
	} {
		if len(c.Lines) != c.lines || c.Total != c.total {
			t.Errorf("view %d has %d lines of %d", i, len(c.Lines), c.Total)
		}
		for _, line := range c.Lines {
			if !strings.HasPrefix(line.Text, fmt.Sprintf("line %d;", line.Number)) || len(line.Text) > 2*lineWidth {
				t.Errorf("view %d, line %d: %.50s", i, line.Number, line.Text)
			}
		}
	}
	e := selected(t, log.String(), Query{From: 7})
	if e.Next != e.Lines[len(e.Lines)-1].Number+1 {
		t.Errorf("a cut range goes on at %d", e.Next)
	}
}

func TestSearchShowsAMatchInsideALongLine(t *testing.T) {
	words := strings.Repeat("word ", 2000)
	got := selected(t, words+"needle "+words, Query{Search: "needle"}).String()
	if !strings.Contains(got, "needle") {
		t.Error(got)
	}
}

func TestSecretsAreNeitherCutOpenNorSearchable(t *testing.T) {
	for pad := lineWidth/2 - 30; pad < lineWidth/2+5; pad++ {
		edge := strings.Repeat(" ", pad)
		line := "a" + edge + planted + strings.Repeat(" b", 500) + " " + planted + edge + "c"
		shapeless := strings.ReplaceAll(line, "glpat-", "")
		got := selected(t, shapeless, Query{}).String()
		if strings.Contains(strings.ReplaceAll(got, planted[6:], ""), "Zq") {
			t.Fatalf("cut open: %s", got)
		}
		got = selected(t, line, Query{}).String()
		if strings.Contains(got, "Zq7") {
			t.Fatalf("leaked: %s", got)
		}
	}
	key := strings.Repeat("Zq7+", 16)
	digest := strings.Repeat("a1", 32)
	got := selected(t, "header\n"+key+"\n"+digest, Query{From: 2}).String()
	if strings.Contains(got, "Zq7") || !strings.Contains(got, digest) {
		t.Errorf("a range inside a key gave %s", got)
	}
	e := selected(t, "token "+planted+"\n", Query{Search: planted[:9]})
	if len(e.Lines) > 0 {
		t.Errorf("a guess at the secret matched: %v", e.Lines)
	}
}

func TestBrokenStreamIsAnError(t *testing.T) {
	log := io.MultiReader(strings.NewReader("start\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := Tail(Log{Source: log}, 10, 1000); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

// causes has what a reader must see of each log in testdata, which real tools wrote. The choice is model-labelled.
var causes = map[string][]string{
	"cargo-build":      {"borrow of moved value: `items`", "src/main.rs:5"},
	"cargo-test":       {"tax is rounded", "left: 119"},
	"gcc":              {"‘totl’ undeclared", "expected ‘;’"},
	"go-build":         {"mismatched types", "undefined: count"},
	"go-panic":         {"assignment to entry in nil map", "main.go:3"},
	"go-test":          {"FAIL: TestTotal", "= 250, want 300"},
	"javac":            {"cannot find symbol", "variable prices"},
	"killed":           {"Killed"},
	"linker":           {"undefined reference to `tax_rate'"},
	"make":             {"No rule to make target 'prices.h'"},
	"maven":            {"maven-resources-plugin:2.6 or one of its dependencies could not be resolved"},
	"missing-command":  {"helmfile: command not found"},
	"node":             {"Cannot read properties of undefined", "cart.js:1"},
	"node-test":        {"not ok 1 - total adds tax", "119 !== 120"},
	"npm":              {`Missing script: "build"`},
	"python-traceback": {"KeyError: 'prices'", "line 2, in load"},
	"python-unittest":  {"FAIL: test_total", "Lists differ"},
	"asan":             {"heap-use-after-free on address", "cart.c:3"},
	"checksum":         {"tool.bin: FAILED"},
	"git-merge":        {"Merge conflict in prices.txt"},
	"gofmt-diff":       {"--- cart.go.orig", "+func Total"},
	"java-exception":   {"bad price list", `For input string: "4,50"`},
	"perl":             {`Global symbol "$totl"`},
	"tar":              {"unexpected end of file"},
}

func noise(random *rand.Rand, lines int) string {
	forms := []string{
		"Downloading http-errors-1.%d.tgz",
		"compiling src/error_%d.c",
		"checked %d files: 0 errors, 0 failed",
		"copied layer %x",
		"warning: error handler %d is deprecated",
		"2026-06-05 11:59:08 ERROR retry %d: connection refused",
		" 10%%\r 60%%\r100%% %d kB",
		"test shows an error page for order %d ... ok",
		"removing error report %d",
		"\x1b[32mINFO\x1b[0m no failures in shard %d",
		`{"level":"error","msg":"cache miss","key":"%x"}`,
		"Stopping container shop-%x",
	}
	var text strings.Builder
	for range lines {
		fmt.Fprintf(&text, forms[random.IntN(len(forms))]+"\n", random.Uint32())
	}
	return text.String()
}

// burials put a tool's output, less its command line, into a job's log.
var burials = map[string]func(random *rand.Rand, command, output string) string{
	"before after_script": func(random *rand.Rand, command, output string) string {
		return "$ ./setup.sh\n" + noise(random, 3000) + "error: no cache yet, going on\n" + command + "\n" + output +
			"\nsection_end:1:step_script\r\x1b[0K\x1b[36;1mRunning after_script\n$ ./clean.sh\n" + noise(random, 300) +
			"Uploading artifacts for failed job\nERROR: No files to upload\n" + failedLine
	},
	"inside one script": func(random *rand.Rand, _, output string) string {
		return "$ ./ci.sh\n" + noise(random, 3000) + output + "\n" + noise(random, 300) + failedLine
	},
	"before more commands": func(random *rand.Rand, command, output string) string {
		return noise(random, 3000) + command + " || status=1\n" + output +
			"\n$ ./clean.sh\n" + noise(random, 300) + "$ exit $status\n" + failedLine
	},
}

func TestDiagnosisShowsTheCause(t *testing.T) {
	cl100k := codec.NewCl100kBase()
	for name, wanted := range causes {
		recorded, err := os.ReadFile("testdata/" + name + ".log")
		if err != nil {
			t.Fatal(err)
		}
		command, output, _ := strings.Cut(string(recorded), "\n")
		for burial, bury := range burials {
			t.Run(name+" "+burial, func(t *testing.T) {
				log := bury(rand.New(rand.NewPCG(3, uint64(len(output)))), command, output)
				whole, _ := Diagnose(Log{Source: strings.NewReader(log)}, usual)
				end, _ := Ending(Log{Source: strings.NewReader(log)}, usual)
				for _, e := range []Excerpt{whole, end} {
					tokens, _ := cl100k.Count(e.String())
					shown := func(s string) bool { return strings.Contains(e.String(), s) }
					missing := slices.DeleteFunc(append([]string{"exit code 1"}, wanted...), shown)
					if len(missing) > 0 || tokens > 1400 {
						t.Fatalf("%d tokens, missing %q:\n%s", tokens, missing, e)
					}
					t.Log(tokens, "tokens")
				}
			})
		}
	}
}

func TestChatterDoesNotFillADiagnosis(t *testing.T) {
	log := strings.Repeat("$ ./probe.sh\nerror: not up yet\n", 50) + "$ ./index.sh\nindexing\n" + failedLine
	e, _ := Diagnose(Log{Source: strings.NewReader(log)}, usual)
	const ending = "101 $ ./index.sh\n102 indexing\n103 ERROR: Job failed: exit code 1\n"
	if !strings.HasSuffix(e.String(), ending) || strings.Count(e.String(), "not up") > 3 {
		t.Errorf("got\n%s", e)
	}
}

func TestDenseTextKeepsToTheTokenLimit(t *testing.T) {
	cl100k := codec.NewCl100kBase()
	random := rand.New(rand.NewPCG(5, 6))
	for _, form := range []string{"error: %x%x%x\n", "error: %d.%d,%d\n", "error: 失敗しました %x 検証 %x エラー %x\n"} {
		var log strings.Builder
		for range 500 {
			fmt.Fprintf(&log, form, random.Uint64(), random.Uint64(), random.Uint64())
		}
		e, _ := Diagnose(Log{Source: strings.NewReader(log.String())}, usual)
		tokens, _ := cl100k.Count(e.String())
		if tokens > 1400 || len(e.Lines) < 5 {
			t.Errorf("%q: %d tokens in %d lines", form, tokens, len(e.Lines))
		}
	}
}

func hugeLog(megabytes int) func() io.Reader {
	part := []byte((noise(rand.New(rand.NewPCG(7, 8)), 40000))[:1<<20-1] + "\n")
	return func() io.Reader {
		var parts []io.Reader
		for range megabytes {
			parts = append(parts, bytes.NewReader(part))
		}
		return io.MultiReader(append(parts, strings.NewReader(failedLine))...)
	}
}

func TestTailOfAHugeLogAllocatesLittle(t *testing.T) {
	log := hugeLog(200)()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	e, err := Tail(Log{Source: log}, 50, room)
	runtime.ReadMemStats(&after)
	// Under the race detector a pool drops a quarter of its buffers.
	spent := after.TotalAlloc - before.TotalAlloc
	if err != nil || spent > 80<<20 ||
		!strings.HasSuffix(e.String(), "exit code 1\n") {
		t.Errorf("%d bytes allocated, %v:\n%s", spent, err, e)
	}
}

func BenchmarkLog(b *testing.B) {
	for _, megabytes := range []int{20, 200} {
		log := hugeLog(megabytes)
		for name, view := range map[string]func() (Excerpt, error){
			"tail": func() (Excerpt, error) { return Ending(Log{Source: log()}, usual) },
			"search": func() (Excerpt, error) {
				return Select(Log{Source: log()}, Query{Search: "exit code", Context: 2}, 8000)
			},
			"diagnose": func() (Excerpt, error) { return Diagnose(Log{Source: log()}, usual) },
		} {
			b.Run(fmt.Sprintf("%s/%dMB", name, megabytes), func(b *testing.B) {
				b.SetBytes(int64(megabytes) << 20)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := view(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add("$ a\n\x1b[31merror: b\r\x1b]c\n2026-06-05T11:59:08.200206Z 00O+d\n"+failedLine, "b|")
	f.Fuzz(func(t *testing.T, log, search string) {
		tail, _ := Ending(Log{Source: strings.NewReader(log)}, Budget{Bytes: 500, Tokens: 500})
		diagnosis, _ := Diagnose(Log{Source: strings.NewReader(log)}, Budget{Bytes: 500, Tokens: 500})
		for _, e := range []Excerpt{tail, diagnosis, selected(t, log, Query{Search: search, Context: 1})} {
			text := e.String()
			if !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r") {
				t.Errorf("not clean: %q", text)
			}
		}
	})
}

func TestSearchIgnoresCaseInAnyScript(t *testing.T) {
	padding := strings.Repeat("İ word ", 300)
	for search, line := range map[string]string{
		"échec": "Échec du test", "ОШИБКА": "ошибка сборки", "σφάλματος": "ΣΦΆΛΜΑΤΟΣ",
		"ÜBER": padding + "über " + padding,
	} {
		got := selected(t, "other\n"+line+"\n", Query{Search: "absent|" + search}).String()
		if !strings.HasPrefix(got, "2 ") || !bytes.Contains(fold(nil, []byte(got)), fold(nil, []byte(search))) {
			t.Errorf("%s found %q", search, got)
		}
	}
}

func TestASearchHasBounds(t *testing.T) {
	for search, allowed := range map[string]bool{
		strings.Repeat("a|", 31) + "b": true, strings.Repeat("a|", 1000): false, strings.Repeat("a", 2001): false,
	} {
		if err := (Query{Search: search}).Check(); (err == nil) != allowed {
			t.Errorf("%d bytes: %v", len(search), err)
		}
	}
}

func diagnosed(t *testing.T, log string) Excerpt {
	t.Helper()
	excerpt, err := Diagnose(Log{Source: strings.NewReader(log)}, usual)
	if err != nil {
		t.Fatal(err)
	}
	return excerpt
}

func TestKindsOfCause(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	many := func(form string, count int) string {
		var lines strings.Builder
		for range count {
			word := make([]byte, 14)
			for i := range word {
				word[i] = byte('g' + random.IntN(20))
			}
			fmt.Fprintf(&lines, form+"\n", word)
		}
		return lines.String()
	}
	const block = "____ test_rounding_of_tax ____\n    def test_rounding_of_tax():\n>       assert tax(100) == 20\n" +
		"E       assert 19 == 20\ntests/tax.py:7: AssertionError\n"
	const lowerCase = "[error] Cart.scala:3: value totl is no member\n[error]   cart.totl\n"
	const quiet = "Overlong lines:\n  chapter one\n  chapter nine\n"
	for kind, c := range map[string]struct{ before, cause, after string }{
		"alarming words in harmless lines": {
			cause: block, after: many("XFAIL fatal error in %s", 200) + many("SKIP: %s failed to load", 200),
		},
		"a list of failed names": {
			cause: block, after: "FAILED tests/tax.py::test_rounding_of_tax\n" + many("FAILED tests/all.py::%s", 300),
		},
		"a label in lower case": {before: many("[info] %s", 300), cause: lowerCase, after: many("[info] %s", 300)},
		"no keyword":            {before: many("typeset %s", 900), cause: quiet, after: "make: *** [check] Error 1\n"},
		"far from the end":      {before: many("fetched %s", 9000), cause: block, after: many("removed %s", 30000)},
	} {
		got := diagnosed(t, "$ ./ci.sh\n"+c.before+c.cause+c.after+failedLine).String()
		for line := range strings.Lines(c.cause) {
			if !strings.Contains(got, " "+line) {
				t.Errorf("%s: %q is missing from\n%s", kind, line, got)
			}
		}
	}
}

func TestACauseIsTheSameAcrossRuns(t *testing.T) {
	run := func(seed uint64, test string, got int) string {
		random := rand.New(rand.NewPCG(seed, 0))
		failure := fmt.Sprintf("--- FAIL: %s (0.%ds)\n    cart_test.go:9: got %d, want 3\n", test, seed, got)
		return diagnosed(t, "$ go test\n"+noise(random, int(seed)*100)+failure+failedLine).Cause
	}
	cause := run(1, "TestAdd", 2)
	again := run(2, "TestAdd", 2)
	if cause == "" || again != cause {
		t.Errorf("one failure has two causes:\n%s\n\n%s", cause, again)
	}
	if run(1, "TestBad", 2) == cause || run(1, "TestAdd", 4) == cause {
		t.Errorf("different failures share the cause %s", cause)
	}
}

func TestLittleRoomGoesToTheCause(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	log := "$ make\n" + noise(random, 500) + "cart.c:3:5: error: totl undeclared\ndone\n" + failedLine
	small := diagnosed(t, log).Within(150)
	if small.Size() > 150 || !strings.Contains(small.String(), "totl undeclared") {
		t.Errorf("got\n%s", small)
	}
}

// heapWatcher notes the most memory that is in use while a log is read.
type heapWatcher struct {
	io.Reader
	reads int
	peak  uint64
}

func (w *heapWatcher) Read(p []byte) (int, error) {
	w.reads++
	if w.reads%40 == 0 {
		w.peak = max(w.peak, liveHeap())
	}
	return w.Reader.Read(p)
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestDiagnosisHoldsLittleOfALargeLog(t *testing.T) {
	log := &heapWatcher{Reader: hugeLog(20)()}
	before := liveHeap()
	if _, err := Diagnose(Log{Source: log}, usual); err != nil || log.peak == 0 || log.peak > before+4<<20 {
		t.Errorf("the heap grew from %d to %d bytes: %v", before, log.peak, err)
	}
}
