package hook_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestLinesOfAFile(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		push(s, "main", "a", "one\r\ntwo\r\n\r\nÉchec\r\nfive\r\nsix\r\nseven")
		s.Server.Requests()
		read := func(more string) gitlabtest.Result {
			return s.Call("repository.file_get", inProject(`"file_path":"a",%s`, more))
		}
		expect(t, read(`"start_line":2,"end_line":3`), "content", `"2: two\n3:\n"`, "total_lines", "7", "end_line", "3")
		sent := s.Server.Requests()
		if len(sent) != 1 {
			t.Errorf("a range took %v", sent)
		}
		expect(t, read(`"start_line":7,"end_line":99`), "content", `"7: seven\n"`, "end_line", "7")
		expect(t, read(`"tail":2`), "content", `"6: six\n7: seven\n"`)
		expect(t, read(`"search":"échec|SEVEN","context":0`), "content", `"4: Échec\n--\n7: seven\n"`, "matches", "2")
		expect(t, read(`"search":"two","context":1`), "content", `"1- one\n2: two\n3-\n"`)
		expect(t, read(`"search":"absent"`), "content", "", "matches", "0")
		expect(t, read(`"start_line":0,"end_line":0,"tail":0,"search":""`), "end_line", "", "total_lines", "7")
		expectText(t, read(`"end_line":1`), "only a part", "commit_id as ref")
		for more, why := range map[string]string{
			`"start_line":8`:                 "has 7 lines",
			`"start_line":3,"end_line":2`:    "before start_line",
			`"tail":1,"search":"a"`:          "does not go with",
			`"search":"a","context":1000000`: "from 0 to 200",
			`"end_line":1,"ref":"absent"`:    "repository.file_get failed",
		} {
			s.Refused("repository.file_get", inProject(`"file_path":"a",%s`, more), why)
		}
	})
}

func TestALinkToALineShowsIt(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	push(s, "main", "long.txt", numberedLines(8130, "line"))
	link := s.Server.URL + "/my-group/my-project/-/blob/main/long.txt#L8123"
	result := s.Call("repository.file_get", fmt.Sprintf(`{"url":%q}`, link))
	expect(t, result, "start_line", "8103", "end_line", "8130")
	expectText(t, result, "8123: line 8123")
}

func TestAFoldersPathListsIt(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		expect(t, s.Call("repository.file_get", inProject(`"file_path":"webhook/"`)),
			"tree.#.path", `["webhook/deliver.go","webhook/handler.go"]`)
		s.Refused("repository.file_get", inProject(`"file_path":"absent"`), "File Not Found")
		s.Refused("repository.tree", inProject(`"path":"absent"`), "Tree Not Found")
	})
}

func TestAnLFSFileGivesItsContent(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		const content = "id,name\n1,first\n"
		push(s, "main", ".gitattributes", "*.csv filter=lfs diff=lfs merge=lfs -text\n")
		push(s, "main", "data.csv", content)
		const file = `"file_path":"data.csv",`
		whole := s.Call("repository.file_get", inProject(file))
		expect(t, whole, "content", strconv.Quote(content), "size", "16", "lfs", "true", "ref", `"HEAD"`)
		expect(t, s.Call("repository.file_get", inProject(file+`"tail":1`)), "content", `"2: 1,first\n"`)
		expect(t, s.Call("repository.file_metadata", inProject(file)), "size", "16", "lfs", "true")
		expectText(t, s.Call("repository.file_raw", inProject(file+`"lfs":false`)), "oid sha256:")
		expectText(t, s.Call("repository.blob", inProject(`"sha":%s`, whole.JSON.Get("blob_id").Raw)),
			"only the pointer")

		folder := t.TempDir()
		saved := filepath.Join(folder, "data.csv")
		saving := s.Server.Session(engine.Options{AllowedDirs: []string{folder}})
		saving.Call("repository.file_raw", inProject(file+`"output_path":%q`, saved))
		data, err := os.ReadFile(saved)
		if string(data) != content {
			t.Errorf("saved %q, %v", data, err)
		}
	})
}

func TestOtherEncodingsAreReadAndMarked(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	push(s, "main", "wide", "\xff\xfea\x00\n\x00\xe9\x00\n\x00", "western", "a\ncaf\xe9\n",
		"late", numberedLines(20_000, "line")+"caf\xe9\n",
		"even", "\xff\xfe\x2d\x4e\x87\x65") // as long in UTF-8
	for _, test := range []struct{ params, content, encoding string }{
		{`"file_path":"wide"`, "a\né\n", "UTF-16"},
		{`"file_path":"wide","search":"É","context":0`, "2: é\n", "UTF-16"},
		{`"file_path":"even"`, "中文", "UTF-16"},
		{`"file_path":"western"`, "a\ncafé\n", "Windows-1252"},
		{`"file_path":"western","start_line":2`, "2: café\n", "Windows-1252"},
		{`"file_path":"late","tail":1`, "20001: café\n", "Windows-1252"},
	} {
		expect(t, s.Call("repository.file_get", inProject("%s", test.params)),
			"content", `"`+strings.ReplaceAll(test.content, "\n", `\n`)+`"`, "converted_from", `"`+test.encoding+`"`)
	}
}

func TestReadingOnNeverSplicesTwoVersions(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	push(s, "main", "small", numberedLines(9000, "old"), "large", numberedLines(40_000, "old"))
	first := s.Call("repository.file_get", inProject(`"file_path":"small"`))
	resume := regexp.MustCompile(`resume="?([\w:-]+)`).FindStringSubmatch(first.Markdown)
	part := s.Call("repository.file_get", inProject(`"file_path":"large","start_line":1`))
	next := regexp.MustCompile(`start_line=(\d+) and ref=(\w+)`).FindStringSubmatch(part.Markdown)
	if resume == nil || next == nil || part.Cut {
		t.Fatalf("no single way to read on:\n%.600s\n%.600s", first.Markdown, part.Markdown)
	}
	push(s, "main", "small", numberedLines(9000, "new"), "large", numberedLines(40_000, "new"))

	s.Refused("repository.file_get", inProject(`"file_path":"small","resume":%q`, resume[1]), "has changed")
	rest := s.Call("repository.file_get", inProject(`"file_path":"large","start_line":%s,"ref":%q`, next[1], next[2]))
	want := fmt.Sprintf("%d: old %[1]d\n", part.JSON.Get("end_line").Int()+1)
	content := rest.JSON.Get("content").Str
	if !strings.HasPrefix(content, want) {
		t.Errorf("the next part starts with %.40q, want %q", content, want)
	}
}

// serveHugeFile answers both routes to file a with a file of that size, and counts the bytes that were taken.
func serveHugeFile(server *gitlabtest.Server, size int) *atomic.Int64 {
	var sent atomic.Int64
	chunk := []byte(strings.Repeat(strings.Repeat("x", 63)+"\n", 1024))
	serve := func(kind string, length int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			w.Header().Set("Content-Length", strconv.Itoa(length))
			w.Header().Set("X-Gitlab-Size", strconv.Itoa(size))
			for range length / len(chunk) {
				n, err := w.Write(chunk)
				sent.Add(int64(n))
				if err != nil {
					return
				}
			}
		}
	}
	server.Handle("GET "+fileRoute, serve("application/json", size/3*4))
	server.Handle("GET "+fileRoute+"/raw", serve("text/plain", size))
	return &sent
}

func TestARangeCostsWhatTheRangeCosts(t *testing.T) {
	server, session := connect(t)
	sent := serveHugeFile(server, 500<<20)
	expect(t, session.Call("repository.file_get", `{"project_id":1,"file_path":"a","start_line":5000,"end_line":5009}`),
		"end_line", "5009", "total_lines", "")
	expectText(t, session.Call("repository.file_get", `{"project_id":1,"file_path":"a"}`),
		"repeat the call with start_line=")
	if sent.Load() > 50<<20 { // what the sockets buffer
		t.Errorf("%d MiB were sent", sent.Load()>>20)
	}
}

func TestManyRangesAtOnceStaySmall(t *testing.T) {
	server, session := connect(t)
	serveHugeFile(server, 15<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var reads sync.WaitGroup
	for range 32 {
		reads.Go(func() {
			_, err := session.Try("repository.file_get",
				`{"project_id":1,"file_path":"a","start_line":100000,"end_line":100009}`)
			if err != nil {
				t.Error(err)
			}
		})
	}
	reads.Wait()
	runtime.ReadMemStats(&after)
	allocated := (after.TotalAlloc - before.TotalAlloc) >> 20
	t.Logf("32 reads allocated %d MiB", allocated)
	if allocated > 32 {
		t.Error("that is more than 1 MiB each")
	}
}

func TestTreeGlob(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		files := []string{"src/a.yml", "", "src/deep/b.yaml", "", "src/deep/c[1].txt", ""}
		for i := range 150 {
			files = append(files, fmt.Sprintf("many/%d.dat", i), "")
		}
		push(s, "main", files...)
		for params, paths := range map[string]string{
			`"glob":"?.{yml,yaml}"`:         `["src/a.yml","src/deep/b.yaml"]`,
			`"glob":"src/*.y*"`:             `["src/a.yml"]`,
			`"glob":"./src/**/[!a].y*"`:     `["src/deep/b.yaml"]`,
			`"glob":"deep/c*","path":"src"`: `["src/deep/c[1].txt"]`,
			`"glob":"c\\[1].txt"`:           `["src/deep/c[1].txt"]`,
			`"glob":"*.none"`:               `[]`,
		} {
			expect(t, s.Call("repository.tree", inProject("%s", params)), "tree.#.path", paths)
		}
		expect(t, s.Call("repository.tree", inProject(`"glob":"*.dat"`)), "tree.#", "150")
		expect(t, s.Call("repository.tree", inProject(`"glob":"*.dat","per_page":70,"page":3`)), "tree.#", "10")
		expect(t, s.Call("repository.tree", inProject(`"path":"many","max_items":500`)), "tree.#", "150")
		s.Refused("repository.tree", inProject(`"glob":"{a"`), "close each {")
	})
}
