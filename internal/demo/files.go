package demo

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

const inRepository = inProject + "/repository"

func (g *GitLab) fileRoutes() {
	const file = inRepository + "/files/{file}"
	g.handle("GET "+inRepository+"/tree", listTree)
	g.handle("GET "+file, func(c *call) any {
		about, content := c.file()
		return about.set(object{"content": asServedInJSON(content)})
	})
	g.handle("GET "+file+"/raw", func(c *call) any {
		_, content := c.file()
		// An LFS object is sent only on request, and without the file's headers: lib/api/files.rb.
		stored := c.lfsObject(content)
		if stored != nil && c.params.is("lfs") {
			clear(c.header)
			content = stored.str("content")
		}
		return download{rawType(content), content}
	})
	g.handle("GET "+file+"/blame", blame)
	for method, action := range map[string]string{"POST": "create", "PUT": "update", "DELETE": "delete"} {
		g.handle(method+" "+file, func(c *call) any {
			c.commitActions([]object{c.params.with(object{"action": action, "file_path": c.path("file")})})
			if action == "delete" {
				return nil
			}
			return object{"file_path": c.path("file"), "branch": c.param("branch")}
		})
	}
	g.handle("POST "+inRepository+"/commits", func(c *call) any {
		c.require("actions")
		return c.commitDetail(c.commitActions(c.params.list("actions")))
	})
	g.handle("GET "+inRepository+"/blobs/{sha}", func(c *call) any {
		content := c.blob()
		return object{
			"sha":      c.path("sha"),
			"size":     len(content),
			"encoding": "base64",
			"content":  asServedInJSON(content),
		}
	})
	g.handle("GET "+inRepository+"/blobs/{sha}/raw", func(c *call) any { return download{"text/plain", c.blob()} })
}

// asServedInJSON converts text to UTF-8, while size stays the blob's: doc/api/repositories.md.
func asServedInJSON(content string) []byte {
	if text, _, isText := transfer.Text([]byte(content)); isText {
		return []byte(text)
	}
	return []byte(content)
}

// rawType never names a type that a browser would run: workhorse/internal/headers/content_headers.go.
func rawType(content string) string {
	kind := http.DetectContentType([]byte(content))
	if strings.HasPrefix(kind, "text/") {
		return "text/plain; charset=utf-8"
	}
	return kind
}

// listTree pages in the three ways of lib/gitlab/pagination/gitaly_keyset_pager.rb.
func listTree(c *call) any {
	entries := c.tree()
	switch c.param("pagination") {
	case "none":
		return entries
	case "keyset":
	default:
		return c.cut(entries)
	}
	token := func(entry object) string { return hash(entry.str("path")) }
	previous := slices.IndexFunc(entries, func(entry object) bool { return token(entry) == c.param("page_token") })
	entries = entries[previous+1:]
	size := min(cmp.Or(max(c.params.num("per_page"), 0), defaultPageSize), maxPageSize)
	if len(entries) <= size {
		return entries
	}
	query := c.request.URL.Query()
	query.Set("page_token", token(entries[size-1]))
	c.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.origin(), c.request.URL.EscapedPath(), query.Encode()))
	return entries[:size]
}

func (c *call) blob() string {
	for _, k := range c.repository().commits {
		for _, content := range k.files {
			if blobID(content) == c.path("sha") {
				return content
			}
		}
	}
	panic(notFound("Blob"))
}

func (c *call) tree() []object {
	const folderRank, fileRank = "0", "1"
	root := cmp.Or(strings.TrimPrefix(path.Clean("/"+c.param("path")), "/"), ".")
	head := c.lookup(c.param("ref"))
	entries := map[string]object{} // keyed so that folders sort first
	for name, content := range head.tree() {
		if root != "." && !strings.HasPrefix(name, root+"/") {
			continue
		}
		entry := object{"id": blobID(content), "type": "blob", "mode": "100644"}
		rank := fileRank
		for ; name != root; name = path.Dir(name) {
			if c.params.is("recursive") || path.Dir(name) == root {
				entries[rank+name] = entry.with(object{"name": path.Base(name), "path": name})
			}
			entry = object{"id": hash("tree", path.Dir(name)), "type": "tree", "mode": "040000"}
			rank = folderRank
		}
	}
	// Before 17.7 a path that does not exist is an empty folder: doc/api/repositories.md.
	if head == nil || len(entries) == 0 && c.since("17.7") {
		panic(notFound("Tree"))
	}
	return each(sortedKeys(entries), func(key string) object { return entries[key] })
}

// file returns the route's file and what is known about it, which also goes into the headers.
func (c *call) file() (about object, content string) {
	head := c.commit(c.param("ref"))
	name := c.path("file")
	content, exists := head.files[name]
	if !exists {
		panic(notFound("File"))
	}
	about = object{
		"file_name":        path.Base(name),
		"file_path":        name,
		"size":             len(content),
		"encoding":         "base64",
		"ref":              cmp.Or(c.param("ref"), "HEAD"),
		"execute_filemode": false,
		"content_sha256":   fmt.Sprintf("%x", sha256.Sum256([]byte(content))),
		"blob_id":          blobID(content),
		"commit_id":        head.sha,
		"last_commit_id":   head.lastTouching(name).sha,
	}
	for key := range about {
		c.header.Set("X-Gitlab-"+strings.ReplaceAll(key, "_", "-"), about.str(key))
	}
	return about, content
}

func blame(c *call) any {
	// lib/api/entities/blame_range_commit.rb
	const fields = "id parent_ids message authored_date author_name author_email " +
		"committed_date committer_name committer_email"
	_, content := c.file()
	lines := splitLines(content)
	origins := lineOrigins(c.commit(c.param("ref")), c.path("file"))
	start := max(c.params.num("range[start]"), 1) - 1
	end := min(cmp.Or(c.params.num("range[end]"), len(lines)), len(lines))
	ranges := []object{}
	for i := start; i < end; i++ {
		if i == start || origins[i] != origins[i-1] {
			ranges = append(ranges, object{"commit": origins[i].fields.only(fields)})
		}
		last := ranges[len(ranges)-1]
		last["lines"] = append(last.strs("lines"), strings.TrimSuffix(lines[i], "\n"))
	}
	return ranges
}

// lineOrigins returns the commit that last changed each line of a file.
func lineOrigins(head *commit, name string) (origins []*commit) {
	var before []string
	for _, k := range reversed(head.touching(name)) {
		after := splitLines(k.files[name])
		var next []*commit
		for _, line := range align(before, after) {
			switch {
			case line.new == 0:
			case line.old > 0:
				next = append(next, origins[line.old-1])
			default:
				next = append(next, k)
			}
		}
		origins = next
		before = after
	}
	return origins
}

// commitActions makes one commit of file actions on the branch that the parameters name.
func (c *call) commitActions(actions []object) *commit {
	c.require("branch commit_message")
	branch := c.param("branch")
	start := cmp.Or(c.param("start_sha"), c.param("start_branch"))
	head := c.repository().branches[branch]
	switch {
	case start != "" && start != branch && head != nil && !c.params.is("force"):
		taken := "A branch called '" + branch + "' already exists. Switch to that branch in order to make changes"
		panic(refuse(http.StatusBadRequest, taken))
	case start != "":
		head = c.commit(start)
	case head == nil && len(c.repository().branches) > 0:
		panic(refuse(http.StatusBadRequest, "You can only create or edit files when you are on a branch"))
	}
	files := maps.Clone(head.tree())
	for _, action := range actions {
		problem := c.change(files, action, head)
		if problem != "" {
			panic(refuse(http.StatusBadRequest, problem))
		}
	}
	k := c.newCommit(c.param("commit_message"), files, head)
	c.push(branch, k)
	return k
}

// change applies one action to files, or returns GitLab's complaint.
func (c *call) change(files map[string]string, action object, head *commit) string {
	verb := action.str("action")
	name := strings.TrimPrefix(action.str("file_path"), "/")
	content := action.str("content")
	source := name
	if verb == "move" {
		source = action.str("previous_path")
	}
	if action.str("encoding") == "base64" {
		decoded, err := base64.StdEncoding.DecodeString(content)
		if err != nil {
			return "Invalid base64 content"
		}
		content = string(decoded)
	}
	old, exists := files[source]
	_, taken := files[name]
	known := action.str("last_commit_id")
	switch {
	case !slices.Contains([]string{"create", "update", "delete", "move", "chmod"}, verb):
		return "Unknown action '" + verb + "'"
	case name != path.Clean(name) || name == "." || strings.HasPrefix(name+"/", "../") || path.IsAbs(name):
		return "Path is not valid: " + name
	case taken && (verb == "create" || verb == "move"):
		return "A file with this name already exists"
	case !exists && verb != "create":
		return "A file with this name doesn't exist"
	case known != "" && verb != "create" && !c.lookup(known).contains(head.lastTouching(source)):
		return "The file has changed since you started editing it: " + source
	case verb == "chmod" || verb == "move" && content == "":
		content = old
	case verb == "create":
		content = c.storeInLFS(head.tree(), name, content)
	}
	delete(files, source)
	if verb != "delete" {
		files[name] = content
	}
	return ""
}
