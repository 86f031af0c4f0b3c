package catalog

// Explain says what a parameter means, or "" where its name says enough.
func Explain(p *Param) string {
	if p.Local {
		if text := explainOption(p.Name); text != "" {
			return text
		}
	}
	switch p.Name {
	case "project_id", "group_id":
		return "Full path or numeric id"
	case "issue_iid":
		return "The number after #"
	case "merge_request_iid":
		return "The number after !"
	case "ref":
		return "Branch, tag or commit"
	case "per_page":
		return "At most 100"
	case "after":
		return "The end_cursor of the previous page"
	}
	return ""
}

func explainOption(name string) string {
	switch name {
	case "url":
		return "A GitLab web URL, in place of the ids in it"
	case "fields":
		return `Dotted paths to return in place of the default view; ["*"] for all`
	case "max_items":
		return "Follow pages up to this many items"
	case "resume":
		return "Continues a result that was cut; that result gives the value"
	case "reveal":
		return "Show masked secrets; needs confirmation"
	case "quick_actions":
		return "Let /commands in the text run; needs confirmation"
	case "clear":
		return "Names of the fields to empty"
	case "confirm":
		return "True only after the user has approved this very call"
	case "content_base64":
		return "The file's bytes, in place of a local path"
	case "output_path":
		return "Save to this local file"
	}
	return ""
}
