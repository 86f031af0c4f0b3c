package catalog

import "slices"

var snippetView = &View{
	Name:   "snippet",
	Row:    "id title visibility author project_id files=files.path|file_name updated_at:day web_url",
	Home:   "web_url",
	Detail: "created_at updated_at raw_url http_url_to_repo description:prose",
}

func snippetRows() rows {
	const (
		inProject = "/projects/:project_id/snippets"
		snippet   = inProject + "/:snippet_id"
	)
	personal := snippetFamily("", "/snippets", "personal")
	rowNamed(personal, "create").is(Anywhere)
	return slices.Concat(personal, snippetFamily("project_", inProject, "project"), rows{
		read("explore", "GET /snippets/public", "Browse everyone's public snippets").shows(snippetView).words("gists"),
		read("list_all", "GET /snippets/all", "List every snippet that I can see").
			shows(snippetView).
			since("16.3").
			words("gists"),
	},
		noteFamily("note_", snippet, "a snippet"),
		discussionFamily("discussion_", snippet, "a snippet"),
		emojiFamily("emoji_snippet_", snippet, "a snippet"),
	)
}

func snippetFamily(prefix string, all Route, kind string) rows {
	one := all + "/:snippet_id"
	noun := "a " + kind + " snippet"
	return rows{
		read(prefix+"list", "GET "+all, "List "+kind+" snippets").shows(snippetView).words("gists pastes my"),
		read(prefix+"get", "GET "+one, "Get the title and file names of "+noun).
			shows(snippetView).
			then(prefix + "content " + prefix + "file_content").
			words("gist"),
		read(prefix+"content", "GET "+one+"/raw", "Read the text of "+noun).is(Download).words("gist raw show"),
		read(prefix+"file_content", "GET "+one+"/files/:ref/:file_path/raw", "Read one file of "+noun).is(Download).
			defaults("ref=HEAD").
			accepts("file_path=file_name").
			words("gist raw"),
		write(prefix+"create", "POST "+all, "Create "+noun).
			shows(snippetView).
			optional("file_name").
			anyOf("content files").
			defaults("visibility=private").
			common("file_name visibility").
			hint("Give content with file_name, or files.").
			words("gist paste share save"),
		write(prefix+"update", "PUT "+one, "Edit "+noun).shows(snippetView).common("title content files visibility").
			words("gist"),
		destroy(prefix+"delete", "DELETE "+one, "Delete "+noun).words("gist"),
		read(prefix+"user_agent_detail", "GET "+one+"/user_agent_detail",
			"Get the browser and address behind "+noun+" (administrators)").
			words("spam ip"),
	}
}
