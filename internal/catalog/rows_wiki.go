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
	pages, page := base+"/wikis", base+"/wikis/:slug"
	return slices.Concat(rows{
		read(prefix+"list", "GET "+pages, "List the wiki pages of "+noun).
			shows(&View{Name: "wiki_page", Row: wikiView.Row + " content:prose"}).
			words("documentation toc index table-of-contents sidebar"),
		read(prefix+"get", "GET "+page, "Read a wiki page of "+noun).shows(wikiView).words("documentation content"),
		write(prefix+"create", "POST "+pages, "Write a new wiki page in "+noun).
			shows(wikiView).
			words("documentation runbook document"),
		write(prefix+"update", "PUT "+page, "Edit or rename a wiki page of "+noun).
			shows(wikiView).
			anyOf("content title format front_matter").
			words("content section append"),
		destroy(prefix+"delete", "DELETE "+page, "Delete a wiki page of "+noun),
		write(prefix+"upload_attachment", "POST "+pages+"/attachments", "Upload a file to the wiki of "+noun).
			words("image attach").
			shows(&View{Name: "attachment", Row: "file_name file_path branch url=link.url markdown=link.markdown"}),
	}, noteFamily(prefix+"note_", string(base)+"/wiki_pages/:page_id", "a wiki page of "+noun))
}
