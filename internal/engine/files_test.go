package engine_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

const artifacts = "GET /projects/1/jobs/2/artifacts"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUpload(t *testing.T) {
	allowed := t.TempDir()
	outside := t.TempDir()
	must(t, os.WriteFile(filepath.Join(allowed, `a "b".txt`), []byte("from disk"), 0o600))
	must(t, os.WriteFile(filepath.Join(outside, "key"), []byte("private"), 0o600))
	must(t, os.Symlink(outside, filepath.Join(allowed, "link")))
	server, s := agreeable(t, engine.Options{AllowedDirs: []string{allowed}})
	server.Handle("POST /projects/1/uploads", func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("file")
		if err != nil {
			t.Error(err)
			return
		}
		content, _ := io.ReadAll(file)
		fmt.Fprintf(w, `{"markdown":%q}`, header.Filename+"="+string(content))
	})
	for params, want := range map[string]string{
		fmt.Sprintf(`"file_path":%q`, filepath.Join(allowed, `a "b".txt`)): `a "b".txt=from disk`,
		`"content_base64":"aW5saW5lIQ==","filename":"x.txt"`:               "x.txt=inline!",
	} {
		got := s.Call("project.upload", `{"project_id":1,`+params+`}`).JSON.Get("markdown").Str
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	server.Requests()
	for _, path := range []string{
		filepath.Join(outside, "key"),
		filepath.Join(allowed, "link", "key"),
		allowed + "/../" + filepath.Base(outside) + "/key",
	} {
		s.Refused("project.upload", fmt.Sprintf(`{"project_id":1,"file":%q}`, path), "outside the allowed folders")
	}
	sent := server.Requests()
	if sent != nil {
		t.Errorf("sent %v", sent)
	}
	upload := fmt.Sprintf(`{"project_id":1,"file":%q}`, filepath.Join(allowed, `a "b".txt`))
	server.Session(engine.Options{}).Refused("project.upload", upload, "no access to local files")
}

func TestDownloadIsWholeOrAbsent(t *testing.T) {
	dir := t.TempDir()
	server, s := agreeable(t, engine.Options{AllowedDirs: []string{dir}})
	target := filepath.Join(dir, "out", "a.zip")
	params := func(more string) string {
		return fmt.Sprintf(`{"project_id":1,"job_id":2,"output_path":%q%s}`, target, more)
	}
	holds := func(want string) {
		t.Helper()
		entries, _ := os.ReadDir(filepath.Dir(target))
		got, _ := os.ReadFile(target)
		if string(got) != want || len(entries) != min(len(want), 1) {
			t.Errorf("the file holds %q among %v, want %q", got, entries, want)
		}
	}
	breakOff := func() { server.Reply(artifacts, 200, "half", "Content-Length", "100") }

	breakOff()
	s.Refused("job.artifacts", params(""), "was not written")
	holds("")
	server.Reply(artifacts, 200, "first")
	s.Call("job.artifacts", params(""))
	server.Reply(artifacts, 200, "second")
	s.Refused("job.artifacts", params(""), "overwrite")
	breakOff()
	s.Refused("job.artifacts", params(`,"overwrite":true`), "was not written")
	holds("first")
	server.Reply(artifacts, 200, "second")
	s.Call("job.artifacts", params(`,"overwrite":true`))
	holds("second")
}

func TestBytesAreNotCalledText(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Reply("GET /projects/1/repository/files/a/raw", 200, "\x89\x01PNG")
	got := s.Call("repository.file_raw", `{"project_id":1,"path":"a"}`).JSON
	if got.Get("type").Str != "application/octet-stream" {
		t.Error(got.Raw)
	}
}

func TestDownloadWithoutAPathIsShown(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	const params = `{"project_id":1,"job_id":2}`
	server.Reply(artifacts, 200, "\x89PNG\r\n\x1a\n0000")
	result := s.Call("job.artifacts", params)
	if result.Image == nil || result.Image.MIME != "image/png" {
		t.Error(result.Structured)
	}
	server.Reply(artifacts, 200, "caf\x00")
	result = s.Call("job.artifacts", params)
	if result.JSON.Get("content_base64").Str != "Y2FmAA==" {
		t.Error(result.Structured)
	}
	server.Reply(artifacts, 200, strings.Repeat("x", 9<<20))
	s.Refused("job.artifacts", params, "output_path")
}

func TestHiddenFilesAreNeitherSentNorWritten(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	must(t, os.WriteFile(".env", []byte("KEY=1"), 0o600))
	server, s := agreeable(t, engine.Options{AllowedDirs: []string{dir}})
	s.Refused("project.upload", `{"project_id":1,"file":".env"}`, "hidden", "ALLOWED_DIRS")
	s.Refused("job.artifacts", `{"project_id":1,"job_id":2,"output_path":".vscode/tasks.json"}`, "hidden")
	sent := server.Requests()
	if sent != nil {
		t.Errorf("sent %v", sent)
	}
}
