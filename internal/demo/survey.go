package demo

import (
	"cmp"
	"math"
	"path"
)

// surveyRoutes answer questions about a repository as a whole.
func (g *GitLab) surveyRoutes() {
	g.handle("GET "+inRepository+"/commits/{sha}/refs", func(c *call) any { return c.cut(refsContaining(c)) })
	g.handle("GET "+inProject+"/languages", languages)
}

// refsContaining has branches before tags: lib/api/commits.rb.
func refsContaining(c *call) []object {
	k := c.commit(c.path("sha"))
	refs := []object{}
	for _, name := range sortedKeys(c.repository().branches) {
		if c.param("type") != "tag" && c.branchHead(name).contains(k) {
			refs = append(refs, object{"type": "branch", "name": name})
		}
	}
	for _, tag := range c.project.list(".tags") {
		if c.param("type") != "branch" && c.lookup(tag.str("target")).contains(k) {
			refs = append(refs, object{"type": "tag", "name": tag["name"]})
		}
	}
	return refs
}

// languages gives each language's percentage of the code on the default branch, by bytes.
func languages(c *call) any {
	const hundred = 100
	names := map[string]string{
		".go": "Go", ".sh": "Shell", ".js": "JavaScript", ".ts": "TypeScript", ".py": "Python", ".rb": "Ruby",
		".html": "HTML", ".css": "CSS", ".tf": "HCL", "Dockerfile": "Dockerfile", "Makefile": "Makefile",
	}
	sizes := map[string]float64{}
	total := 0.0
	for file, content := range c.lookup("").tree() {
		language := names[cmp.Or(path.Ext(file), path.Base(file))]
		if language != "" && content != "" {
			sizes[language] += float64(len(content))
			total += float64(len(content))
		}
	}
	shares := object{}
	for language, size := range sizes {
		shares[language] = math.Round(size/total*hundred*hundred) / hundred
	}
	return shares
}
