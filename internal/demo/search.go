package demo

import (
	"path"
	"slices"
	"strings"
)

func (g *GitLab) searchRoutes() {
	for _, route := range []string{"/search", inGroup + "/search", inGroup + "/-/search", inProject + "/search", inProject + "/-/search"} {
		g.handle("GET "+route, search)
	}
}

func search(c *call) any {
	c.signedIn()
	c.require("scope search")
	scope := c.param("scope")
	delete(c.params, "scope") // here it is no filter
	switch scope {
	case "issues", "merge_requests", "milestones":
		return c.page(newestFirst(gather(c.projects(), "."+scope)))
	case "projects":
		return c.page(c.projects())
	case "users":
		return c.page(c.root.list(".users"))
	case "snippet_titles":
		return c.page(gather(append(c.projects(), c.root), ".snippets"))
	case "notes":
		return c.page(
			notesOf(slices.Concat(gather(c.projects(), ".issues"), gather(c.projects(), ".merge_requests"))...),
		)
	case "commits", "blobs", "wiki_blobs":
		found := []object{}
		for _, project := range c.projects() {
			found = append(found, c.searchRepository(project, scope)...)
		}
		return c.cut(found)
	}
	panic(invalid("scope does not have a valid value"))
}

func (c *call) searchRepository(project object, scope string) []object {
	ref := project.str("default_branch")
	if c.project != nil && c.param("ref") != "" {
		ref = c.param("ref")
	}
	head := repositoryOf(project).branches[ref]
	if scope == "commits" {
		return where(
			each(head.history(), (*commit).shown),
			func(o object) bool { return mentions(o, c.param("search")) },
		)
	}
	files := head.tree()
	if scope == "wiki_blobs" {
		files = map[string]string{}
		for _, page := range project.list(".wikis") {
			files[page.str("slug")+".md"] = page.str("content")
		}
	}
	var found []object
	for _, name := range sortedKeys(files) {
		lines := splitLines(files[name])
		for i, line := range lines {
			if !binary(files[name]) &&
				strings.Contains(strings.ToLower(line), strings.ToLower(strings.Trim(c.param("search"), `"`))) {
				start := max(i-2, 0)
				found = append(found, object{
					"basename": strings.TrimSuffix(
						name,
						path.Ext(name),
					),
					"path":       name,
					"filename":   name,
					"id":         nil,
					"ref":        ref,
					"startline":  start + 1,
					"data":       strings.Join(lines[start:min(i+3, len(lines))], ""),
					"project_id": project["id"],
				})
			}
		}
	}
	return found
}
