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
)

const inRepository = inProject + "/repository"

func (g *GitLab) fileRoutes() {
	const file = inRepository + "/files/{file}"
	g.handle("GET "+inRepository+"/tree", func(c *call) any { return c.cut(c.tree()) })
	g.handle("GET "+file, func(c *call) any {
		about, content := c.file()
		return about.set(object{"content": []byte(content)})
	})
	g.handle("GET "+file+"/raw", func(c *call) any {
		_, content := c.file()
		return download{http.DetectContentType([]byte(content)), content}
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
		return object{"sha": c.path("sha"), "size": len(content), "encoding": "base64", "content": []byte(content)}
	})
	g.handle("GET "+inRepository+"/blobs/{sha}/raw", func(c *call) any { return download{"text/plain", c.blob()} })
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
	root := strings.TrimPrefix(path.Clean("/"+c.param("path")), "/")
	entries := map[string]object{} // keyed so that folders sort first
	for name, content := range c.lookup(c.param("ref")).tree() {
		if root != "" && !strings.HasPrefix(name, root+"/") {
			continue
		}
		entry, rank := object{"id": blobID(content), "type": "blob", "mode": "100644"}, "1"
		for ; name != cmp.Or(root, "."); name = path.Dir(name) {
			if c.params.is("recursive") || path.Dir(name) == cmp.Or(root, ".") {
				entries[rank+name] = entry.with(object{"name": path.Base(name), "path": name})
			}
			entry, rank = object{"id": hash("tree", path.Dir(name)), "type": "tree", "mode": "040000"}, "0"
		}
	}
	if len(entries) == 0 {
		panic(notFound("Tree"))
	}
	return each(sortedKeys(entries), func(key string) object { return entries[key] })
}

// file returns the route's file and what is known about it, which also goes into the headers.
func (c *call) file() (about object, content string) {
	head, name := c.commit(c.param("ref")), c.path("file")
	content, ok := head.files[name]
	if !ok {
		panic(notFound("File"))
	}
	about = object{
		"file_name": path.Base(
			name,
		),
		"file_path":        name,
		"size":             len(content),
		"encoding":         "base64",
		"ref":              cmp.Or(c.param("ref"), "HEAD"),
		"execute_filemode": false,
		"content_sha256": fmt.Sprintf(
			"%x",
			sha256.Sum256([]byte(content)),
		),
		"blob_id":        blobID(content),
		"commit_id":      head.sha,
		"last_commit_id": head.lastTouching(name).sha,
	}
	for key := range about {
		c.header.Set("X-Gitlab-"+strings.ReplaceAll(key, "_", "-"), about.str(key))
	}
	return about, content
}

func blame(c *call) any {
	_, content := c.file()
	var origins []*commit
	var before []string
	for _, k := range reversed(c.commit(c.param("ref")).touching(c.path("file"))) {
		after := splitLines(k.files[c.path("file")])
		origins = each(
			where(align(before, after), func(l diffLine) bool { return l.new > 0 }),
			func(l diffLine) *commit {
				if l.old > 0 {
					return origins[l.old-1]
				}
				return k
			},
		)
		before = after
	}
	ranges := []object{}
	for i, line := range splitLines(content) {
		if i == 0 || origins[i] != origins[i-1] {
			ranges = append(ranges, object{"commit": origins[i].fields})
		}
		last := ranges[len(ranges)-1]
		last["lines"] = append(last.strs("lines"), strings.TrimSuffix(line, "\n"))
	}
	return ranges
}

// commitActions makes one commit of file actions on the branch that the parameters name.
func (c *call) commitActions(actions []object) *commit {
	c.require("branch commit_message")
	branch, start := c.param("branch"), cmp.Or(c.param("start_sha"), c.param("start_branch"))
	head := c.repository().branches[branch]
	switch {
	case start != "" && start != branch && head != nil && !c.params.is("force"):
		panic(
			refuse(
				http.StatusBadRequest,
				"A branch called '"+branch+"' already exists. Switch to that branch in order to make changes",
			),
		)
	case start != "":
		head = c.commit(start)
	case head == nil && len(c.repository().branches) > 0:
		panic(refuse(http.StatusBadRequest, "You can only create or edit files when you are on a branch"))
	}
	files := maps.Clone(head.tree())
	for _, action := range actions {
		if problem := c.change(files, action, head); problem != "" {
			panic(refuse(http.StatusBadRequest, problem))
		}
	}
	k := c.newCommit(c.param("commit_message"), files, head)
	c.push(branch, k)
	return k
}

// change applies one action to files, or returns GitLab's complaint.
func (c *call) change(files map[string]string, action object, head *commit) string {
	verb, name, content := action.str("action"), strings.TrimPrefix(action.str("file_path"), "/"), action.str("content")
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
	}
	if delete(files, source); verb != "delete" {
		files[name] = content
	}
	return ""
}
