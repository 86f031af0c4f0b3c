package demo

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"path"
	"strings"
)

func (g *GitLab) wikiRoutes() {
	g.collect(collection{
		noun:     "Wiki Page",
		keys:     "slug",
		required: "title content",
		lacks:    "id created_at updated_at",
		fields:   `{"title":"", "content":"", "format":"markdown", "encoding":"UTF-8"}`,
		saved:    saveWikiPage,
		inList: func(c *call, page object) object {
			if c.params.is("with_content") {
				return page
			}
			return page.only("title slug format")
		},
	}, inProject+"/wikis")
}

// saveWikiPage takes a title as the page's whole path, so one without a folder moves the page to the root
// (app/models/wiki_page.rb). An update without a format resets it (the default in lib/api/wikis.rb).
func saveWikiPage(c *call, page object) {
	page["format"] = cmp.Or(c.param("format"), "markdown")
	if !c.params.has("title") {
		return
	}
	title := strings.TrimPrefix(c.param("title"), "/")
	other := find(c.project.list(".wikis"), "slug", slug(title))
	if other != nil && !other.same(page) {
		const duplicate = "Duplicate page: A page with that title already exists"
		panic(refuse(http.StatusBadRequest, object{"base": []string{duplicate}}))
	}
	page.set(object{"slug": slug(title), "title": strings.ReplaceAll(path.Base(title), "-", " ")})
}

func (g *GitLab) snippetRoutes() {
	for _, route := range []string{"/snippets", inProject + "/snippets"} {
		g.collect(collection{
			noun:        "Snippet",
			required:    "title",
			newestFirst: true,
			fields:      `{"title":"", "description":null, "visibility":"private", "file_name":""}`,
			created:     newSnippet,
			saved:       saveSnippet,
		}, route)
		g.handle("GET "+route+"/{snippet}/raw", func(c *call) any {
			return download{"text/plain", c.owner.str(".content")}
		})
	}
}

func newSnippet(c *call, snippet object) {
	link := c.link("snippets", snippet["id"])
	snippet.set(object{"author": c.actor, "project_id": c.project["id"], "web_url": link, "raw_url": link + "/raw"})
}

func saveSnippet(c *call, snippet object) {
	file := first(c.params.list("files"))
	snippet["file_name"] = cmp.Or(file.str("file_path"), snippet.str("file_name"))
	snippet[".content"] = cmp.Or(file.str("content"), c.param("content"), snippet.str(".content"))
	snippet["files"] = []object{{"path": snippet["file_name"], "raw_url": snippet["raw_url"]}}
}

func (g *GitLab) uploadRoutes() {
	g.handle("POST "+inProject+"/uploads", func(c *call) any {
		c.request.Body = io.NopCloser(bytes.NewReader(c.body))
		file, header, err := c.request.FormFile("file")
		if err != nil {
			panic(invalid("file is missing"))
		}
		defer file.Close()
		content, _ := io.ReadAll(file) // from memory
		return c.upload(header.Filename, string(content))
	})
	g.list(inProject+"/uploads", func(c *call) []object { return reversed(c.project.list(".uploads")) })
	for _, route := range []string{"/uploads/{key}", "/uploads/{key}/{filename}"} {
		g.handle("GET "+inProject+route, func(c *call) any {
			upload := must(c.project.list(".uploads"), "id .secret", c.path("key"), "Upload")
			return download{"application/octet-stream", upload.str(".content")}
		})
	}
}

func (c *call) upload(name, content string) object {
	id := c.nextID("Upload")
	secret := hash("upload", id)[:32]
	c.project.add(".uploads", object{
		"id":          id,
		"size":        len(content),
		"filename":    name,
		"created_at":  c.timestamp(),
		"uploaded_by": c.actor.only("id name username"),
		".secret":     secret,
		".content":    content,
	})
	link := "/uploads/" + secret + "/" + name
	markdown := "[" + name + "](" + link + ")"
	if strings.HasPrefix(http.DetectContentType([]byte(content)), "image/") {
		markdown = "!" + markdown
	}
	return object{
		"id":        id,
		"alt":       name,
		"url":       link,
		"full_path": "/-/project/" + c.project.str("id") + link,
		"markdown":  markdown,
	}
}
