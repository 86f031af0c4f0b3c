package hook_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const fileRoute = "/projects/1/repository/files/a"

func connect(t *testing.T) (*gitlabtest.Server, *gitlabtest.Session) {
	server := gitlabtest.New(t)
	return server, server.Session(engine.Options{})
}

func fileBody(content string) string {
	return fmt.Sprintf(`{"file_path":"a","size":%d,"encoding":"base64","last_commit_id":"c0ffee","content":%q}`,
		len(content), base64.StdEncoding.EncodeToString([]byte(content)))
}

// expect checks a result's JSON form by path, and raw value.
func expect(t *testing.T, result gitlabtest.Result, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		got := result.JSON.Get(pair[0]).Raw
		if got != pair[1] {
			t.Errorf("%s is %s, want %s in %s", pair[0], got, pair[1], result.Structured)
		}
	}
}

// expectText checks that both forms of a result say each text.
func expectText(t *testing.T, result gitlabtest.Result, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(result.Markdown, text) || !strings.Contains(result.Structured, text) {
			t.Errorf("a form lacks %q:\n%s\n%s", text, result.Markdown, result.Structured)
		}
	}
}

func TestTextFilesAreReadExactly(t *testing.T) {
	server, session := connect(t)
	texts := []string{
		"", "a\r\nb\r\n", "\ufeffcafé <b>\n```\n", "token: glpat-aaaaaaaaaaaaaaaaaaaa", "GIF89a is a format\n",
	}
	for _, text := range texts {
		server.Reply("GET "+fileRoute, 200, fileBody(text))
		result := session.Call("repository.file_get", `{"project_id":1,"file_path":"a"}`)
		content := result.JSON.Get("content")
		if !content.Exists() || content.Str != text || !strings.Contains(result.Markdown, text) {
			t.Errorf("%q was read as %s\n%s", text, result.Structured, result.Markdown)
		}
		expectText(t, result, "c0ffee")
		sent := server.Requests()
		if len(sent) != 1 || sent[0].Query.Get("ref") != "HEAD" {
			t.Errorf("sent %v", sent)
		}
	}
}

func TestOtherFilesAreNeverReadAsText(t *testing.T) {
	server, session := connect(t)
	const png = "\x89PNG\r\n\x1a\n\x00\x00"
	for _, data := range []string{"\x89\x01PNG", "a\x00b", png, strings.Repeat("\xff", 100_000)} {
		server.Reply("GET "+fileRoute, 200, fileBody(data))
		result := session.Call("repository.file_get", `{"project_id":1,"file_path":"a"}`)
		expect(t, result, "content", "", "size", strconv.Itoa(len(data)))
		expectText(t, result, "not UTF-8")
		if (result.Image != nil) != (data == png) || result.Image != nil && string(result.Image.Data) != png {
			t.Errorf("%.10q: image %v", data, result.Image)
		}
	}
}

func TestFileMetadataComesFromHeaders(t *testing.T) {
	server, session := connect(t)
	for action, suffix := range map[string]string{"file_metadata": "", "file_raw_metadata": "/raw"} {
		server.Reply("HEAD "+fileRoute+suffix, 200, "", "X-Gitlab-Size", "12", "X-Gitlab-Last-Commit-Id", "c0ffee",
			"X-Gitlab-Content-Sha256", "ab", "X-Gitlab-Execute-Filemode", "true")
		expect(t, session.Call("repository."+action, `{"project_id":1,"file_path":"a"}`), "size", "12",
			"last_commit_id", `"c0ffee"`, "content_sha256", `"ab"`, "executable", "true")
	}
}

func TestBlameIsNumberedText(t *testing.T) {
	server, session := connect(t)
	server.Reply("GET "+fileRoute+"/blame", 200,
		`[{"commit":{"id":"aa","message":"First\n\nMore","author_name":"Demo Author"},"lines":["x","","y"]},
		{"commit":null,"lines":["z"]}]`)
	result := session.Call("repository.file_blame", `{"project_id":1,"file_path":"a","start_line":10,"end_line":13}`)
	expect(t, result, "ranges.#.start_line", "[10,13]", "ranges.0.end_line", "12", "ranges.0.lines", `"x\n\ny"`,
		"ranges.0.title", `"First"`)
}

func TestTreeCursorReachesEachEntryOnce(t *testing.T) {
	server, session := connect(t)
	server.Handle("GET /projects/1/repository/tree", func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		from := 0
		if query.Get("pagination") == "keyset" {
			from, _ = strconv.Atoi(query.Get("page_token"))
		}
		size, _ := strconv.Atoi(query.Get("per_page"))
		var entries []map[string]string
		for i := from; i < min(from+size, 250); i++ {
			entries = append(entries, map[string]string{"path": strconv.Itoa(i), "type": "commit"})
		}
		if from+size < 250 {
			const link = `<%s/tree?page=1&page_token=%d&pagination=keyset>; rel="next"`
			w.Header().Set("Link", fmt.Sprintf(link, server.URL, from+size))
		}
		gitlabtest.Answer(200, jsonobj.Encode(entries))(w, r)
	})
	params := `{"project_id":1}`
	seen := 0
	for call := range 3 {
		result := session.Call("repository.tree", params)
		for _, path := range result.JSON.Get("tree.#.path").Array() {
			if path.Str != strconv.Itoa(seen) {
				t.Fatalf("entry %d is %s", seen, path.Str)
			}
			seen++
		}
		expect(t, result, "pagination.has_more", strconv.FormatBool(call < 2))
		params = `{"project_id":1,` + strings.TrimPrefix(result.JSON.Get("pagination.next_params").Raw, "{")
	}
	if seen != 250 {
		t.Errorf("saw %d entries", seen)
	}
	expect(t, session.Call("repository.tree", `{"project_id":1,"max_items":500}`), "tree.#", "250")
}

func TestCommitsThatWouldLoseContentAreRefused(t *testing.T) {
	server, session := connect(t)
	const commit = `{"project_id":1,"branch":"b","commit_message":"m",`
	session.Refused("repository.commit_create",
		commit+`"actions":[{"action":"delete","file_path":"a"},{"action":"update","file_path":"b"}]}`, "actions[1]",
		"content")
	session.Refused("repository.commit_create", commit+`"actions":[{"action":"move","file_path":"a"}]}`,
		"previous_path")
	session.Refused("repository.commit_create",
		commit+`"actions":[{"action":"create","file_path":"a","encoding":"base64","content":"not base64!"}]}`,
		"base64")
	session.Refused("repository.commit_create",
		commit+`"force":true,"actions":[{"action":"delete","file_path":"a"}]}`, "confirm")
	session.Refused("repository.file_update", commit+`"file_path":"a","encoding":"base64","content":"not base64!"}`,
		"base64")
	for _, sent := range server.Requests() {
		if sent.Method != http.MethodGet {
			t.Fatalf("sent %v", sent)
		}
	}
	server.Reply("POST "+fileRoute, 201, `{"file_path":"a","branch":"b"}`)
	session.Call("repository.file_create", commit+`"file_path":"a","content":""}`)
	body := server.Requests()[0].Body
	if gjson.Get(body, "content").Raw != `""` {
		t.Errorf("an empty file was sent as %s", body)
	}
}

func TestSubmodules(t *testing.T) {
	server, session := connect(t)
	server.Reply("GET /projects/1", 200, `{"id":1,"path_with_namespace":"acme/app"}`)
	server.Reply("GET /projects/1/repository/files/%2Egitmodules", 404, `{"message":"404 File Not Found"}`)
	expect(t, session.Call("repository.list_submodules", `{"project_id":1}`), "submodules", "[]")

	server.Reply(
		"GET /projects/1/repository/files/%2Egitmodules",
		200,
		fileBody("\ufeff[submodule \"lib\"]\r\n\tpath = vendor/lib # ours\r\n\tURL = ../lib.git\r\n"+
			"[core]\npath = no\n[submodule \"far\"]\n path=\"vendor/far #2\"\n url=git@example.com:x/far.git\n"+
			"[submodule \"near\"]\npath=vendor/near\nurl="+server.URL+"/x/near.git"),
	)
	server.Reply("GET /projects/1/repository/tree", 200,
		`[{"id":"aa","type":"commit","path":"vendor/lib"},{"id":"bb","type":"commit","path":"vendor/far #2"}]`)
	expect(t, session.Call("repository.list_submodules", `{"project_id":1}`), "submodules.#.path",
		`["vendor/lib","vendor/far #2","vendor/near"]`, "submodules.#.project", `["acme/lib","x/near"]`,
		"submodules.#.commit_sha", `["aa","bb"]`)

	server.Reply("GET /projects/acme%2Flib/repository/files/a", 200, fileBody("inside\n"))
	expect(
		t,
		session.Call("repository.read_submodule_file",
			`{"project_id":1,"submodule_path":"vendor/lib/","file_path":"a"}`),
		"content",
		`"inside\n"`,
	)
	sent := server.Requests()
	if sent[len(sent)-1].Query.Get("ref") != "aa" {
		t.Errorf("not read at the pinned commit: %v", sent)
	}
	session.Refused("repository.read_submodule_file",
		`{"project_id":1,"submodule_path":"vendor/far #2","file_path":"a"}`, "not on this GitLab")
	session.Refused("repository.read_submodule_file", `{"project_id":1,"submodule_path":"gone","file_path":"a"}`,
		"no submodule")
}
