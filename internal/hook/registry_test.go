package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

const genericPackage = "/projects/1/packages/generic/app/2"

func TestPublishAndLink(t *testing.T) {
	const params = `{"project_id":1,"package_name":"app","package_version":"2","file_name":"app.zip",` +
		`"content_base64":"aGk=","tag_name":"v2"}`
	server := gitlabtest.New(t)
	server.Reply("PUT "+genericPackage+"/app%2Ezip", 200, `{"id":5,"file_name":"app.zip","size":2}`)
	session := server.Session(engine.Options{})
	address := server.URL + "/api/v4" + genericPackage + "/app.zip"

	r := session.Call("package.publish_and_link", params)
	if !strings.Contains(r.Markdown, "uploaded, but not linked") ||
		r.JSON.Get("url").Str != address {
		t.Errorf("without a release, want the upload and how to link it: %s", r.Markdown)
	}
	server.Requests()
	server.Reply("POST /projects/1/releases/v2/assets/links", 201, `{"id":9}`)
	r = session.Call("package.publish_and_link", params)
	sent := server.Requests()
	if len(sent) != 2 || sent[0].Body != "hi" ||
		gjson.Get(sent[1].Body, "[name,url]").Raw != fmt.Sprintf(`["app.zip",%q]`, address) ||
		r.JSON.Get("release_link_id").Int() != 9 {
		t.Errorf("sent %+v, got %s", sent, r.Structured)
	}
	preview := server.Session(engine.Options{Rules: policy.Rules{SafeMode: true}}).
		Call("package.publish_and_link", params)
	sent = server.Requests()
	if len(sent) != 0 || preview.JSON.Get("requests.#").Int() != 2 {
		t.Errorf("safe mode sent %v and showed %s", sent, preview.Structured)
	}
}

func TestPublishDirectory(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{".env", "a.zip", "b.txt", "sub/c.zip"} {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil || os.WriteFile(file, []byte(name), 0o600) != nil {
			t.Fatal("cannot write", file)
		}
	}
	server := gitlabtest.New(t)
	server.Fallback = gitlabtest.Answer(200, `{"id":5,"size":5}`)
	session := server.Session(engine.Options{AllowedDirs: []string{dir}})
	params := func(dir, pattern string) string {
		return fmt.Sprintf(
			`{"project_id":1,"package_name":"app","package_version":"2","directory_path":%q,"include_pattern":%q}`,
			dir,
			pattern,
		)
	}
	for pattern, want := range map[string]string{
		"":      "a.zip b.txt sub/c.zip",
		"*.zip": "a.zip sub/c.zip",
		"sub/*": "sub/c.zip",
	} {
		r := session.Call("package.publish_directory", params(dir, pattern))
		var got []string
		for _, request := range server.Requests() {
			got = append(got, request.Body)
			if request.Path != genericPackage+"/"+strings.ReplaceAll(request.Body, ".", "%2E") {
				t.Errorf("%s went to %s", request.Body, request.Path)
			}
		}
		slices.Sort(got)
		if strings.Join(got, " ") != want || int(r.JSON.Get("files.#").Int()) != len(got) ||
			strings.Contains(r.Markdown, "Hidden files") != (pattern == "") {
			t.Errorf("%q uploaded %v, want %s: %s", pattern, got, want, r.Markdown)
		}
	}
	session.Refused("package.publish_directory", params(dir, ".*"), "hidden")
	session.Refused("package.publish_directory", params(dir, "*.rpm"), "no file")
	session.Refused("package.publish_directory", params(dir, "["), "glob")
	session.Refused("package.publish_directory", params(t.TempDir(), ""), "outside the allowed folders")
	sent := server.Requests()
	if len(sent) != 0 {
		t.Errorf("refused calls sent %v", sent)
	}

	server.Reply("PUT "+genericPackage+"/b%2Etxt", 400, `{"message":"duplicate"}`)
	r := session.Call("package.publish_directory", params(dir, ""))
	if r.JSON.Get("files.#.outcome").Raw != `["done","failed","done"]` || !r.Partial {
		t.Errorf("want what was uploaded and what is left: %s", r.Structured)
	}
}
