package demo

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	searchContext = 2   // lines on each side of a match: app/models/repository.rb
	searchCutoff  = 100 // hits that are looked for past the page's start: lib/gitlab/project_search_results.rb
)

func (g *GitLab) searchRoutes() {
	for _, owner := range []string{"", inGroup, inGroup + "/-", inProject, inProject + "/-"} {
		g.handle("GET "+owner+"/search", search)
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
	}
	// Without advanced search, only a project has the other scopes: lib/api/helpers/search_helpers.rb.
	switch {
	case c.project == nil:
	case scope == "notes":
		return c.page(notesOf(slices.Concat(c.project.list(".issues"), c.project.list(".merge_requests"))...))
	case scope == "commits":
		commits := each(c.lookup(c.param("ref")).history(), (*commit).shown)
		commits = c.cut(where(commits, func(o object) bool { return mentions(o, c.param("search")) }))
		return each(commits, func(o object) object { return o.with(object{"project_id": c.project["id"]}) })
	case scope == "blobs":
		return c.searchFiles(c.lookup(c.param("ref")).tree())
	case scope == "wiki_blobs":
		files := map[string]string{}
		for _, page := range c.project.list(".wikis") {
			files[page.str("slug")+".md"] = page.str("content")
		}
		return c.searchFiles(files)
	}
	panic(invalid("scope does not have a valid value"))
}

// searchFiles follows lib/gitlab/file_finder.rb: first the files whose path matches, then the lines.
func (c *call) searchFiles(files map[string]string) []object {
	term, filters := parseCodeQuery(c.param("search"))
	var byPath, byContent []object
	for _, name := range sortedKeys(files) {
		passes := !slices.ContainsFunc(filters, func(filter *regexp.Regexp) bool { return !filter.MatchString(name) })
		if !passes || binary(files[name]) {
			continue
		}
		if strings.Contains(strings.ToLower(name), term) {
			lines := splitLines(files[name])
			byPath = append(byPath, c.foundBlob(name, 0, lines[:min(len(lines), searchContext+1)]))
		}
		if term != "" && strings.Contains(strings.ToLower(files[name]), term) {
			byContent = append(byContent, c.grep(name, splitLines(files[name]), term)...)
		}
	}
	if filters == nil {
		size := c.params.num("per_page")
		if size <= 0 {
			size = defaultPageSize
		}
		start := max(c.params.num("page")-1, 0) * min(size, maxPageSize)
		byContent = byContent[:min(len(byContent), start+searchCutoff)]
	}
	return c.cut(append(append([]object{}, byPath...), byContent...))
}

func parseCodeQuery(query string) (term string, filters []*regexp.Regexp) {
	var words []string
	for word := range strings.SplitSeq(query, " ") {
		name, value, _ := strings.Cut(word, ":")
		value = strings.ReplaceAll(regexp.QuoteMeta(value), `\*`, ".*")
		pattern, isFilter := map[string]string{
			"filename":  value + "$",
			"path":      value,
			"extension": `\.` + value + "$",
		}[name]
		if !isFilter || value == "" {
			words = append(words, word)
			continue
		}
		filters = append(filters, regexp.MustCompile("(?i)"+strings.ToValidUTF8(pattern, "")))
	}
	return strings.ToLower(strings.Trim(strings.Join(words, " "), `" `)), filters
}

// grep gives one hit for matches whose context touches, as git grep does.
func (c *call) grep(name string, lines []string, term string) (hits []object) {
	start, end := 0, 0
	for i, line := range lines {
		if !strings.Contains(strings.ToLower(line), term) {
			continue
		}
		if end > 0 && i-searchContext <= end {
			hits = hits[:len(hits)-1]
		} else {
			start = max(i-searchContext, 0)
		}
		end = min(i+searchContext+1, len(lines))
		hits = append(hits, c.foundBlob(name, start, lines[start:end]))
	}
	return hits
}

func (c *call) foundBlob(name string, start int, lines []string) object {
	ref := c.param("ref")
	if ref == "" {
		ref = c.project.str("default_branch")
	}
	return object{
		"basename":   strings.TrimSuffix(name, path.Ext(name)),
		"path":       name,
		"filename":   name,
		"id":         nil,
		"ref":        ref,
		"startline":  start + 1,
		"data":       strings.Join(lines, ""),
		"project_id": c.project["id"],
	}
}
