package demo

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
)

// storeInLFS returns what Git holds for a new file: a pointer, if .gitattributes sends the file to LFS.
// Only a new file goes this way: app/services/files/multi_service.rb.
func (c *call) storeInLFS(files map[string]string, name, content string) string {
	for line := range strings.Lines(files[".gitattributes"]) {
		pattern, attributes, _ := strings.Cut(line, " ")
		matches, _ := path.Match(pattern, path.Base(name))
		if !matches || !strings.Contains(attributes, "filter=lfs") {
			continue
		}
		pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n",
			sha256.Sum256([]byte(content)), len(content))
		c.root.add(".lfs_objects", object{"pointer": pointer, "content": content})
		return pointer
	}
	return content
}

// lfsObject returns the object that a blob points to, or nil.
func (c *call) lfsObject(blob string) object {
	return find(c.root.list(".lfs_objects"), "pointer", blob)
}
