package catalog

import "slices"

var wikiView = &View{
	Name:   "wiki_page",
	Row:    "slug title format page_id=wiki_page_meta_id",
	Detail: "front_matter content:prose",
}

func wikiRows() rows { return wikiFamily("", "/projects/:project_id", "a project") }

// wikiFamily covers the pages of a project's or group's wiki and their comments.
func wikiFamily(prefix string, base Route, noun string) rows {
	pages := base + "/wikis"
	page := pages + "/:slug"
	notes := noteFamily(prefix+"note_", string(base)+"/wiki_pages/:page_id", "a wiki page of "+noun)
	for _, a := range notes {
		a.since("17.7")
	}
	return slices.Concat(rows{
		read(prefix+"list", "GET "+pages, "List the wiki pages of "+noun).
			shows(&View{Name: "wiki_page", Row: wikiView.Row + " content:prose"}).
			is(List).
			words("documentation toc index table-of-contents sidebar"),
		read(prefix+"get", "GET "+page, "Read a wiki page of "+noun).
			shows(wikiView).
			words("documentation content"),
		write(prefix+"create", "POST "+pages, "Write a new wiki page in "+noun).
			shows(wikiView).
			words("documentation runbook document"),
		write(prefix+"update", "PUT "+page, "Edit or rename a wiki page of "+noun).
			shows(wikiView).
			via("edit_wiki_page").
			local(textEdit).
			anyOf("content old_text append title format front_matter").
			common("new_text").
			hint("A new title keeps the page in its folder; folder/title moves it, and /title moves it to the top.").
			words("content section append"),
		destroy(prefix+"delete", "DELETE "+page, "Delete a wiki page of "+noun),
		write(prefix+"upload_attachment", "POST "+pages+"/attachments", "Upload a file to the wiki of "+noun).
			shows(&View{Name: "attachment", Row: "file_name file_path branch url=link.url markdown=link.markdown"}).
			words("image attach"),
	}, notes)
}
