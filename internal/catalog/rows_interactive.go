package catalog

func interactiveRows() rows {
	// Every parameter but project_id is a field of the form, which the caller may fill in beforehand.
	form := func(name, summary, params string) *Action {
		return write(name, composed, summary).
			via(Hook("form_" + name)).
			local(params).
			words("guided form wizard prompt")
	}
	return rows{
		form(
			"issue_create",
			"Show the user a form for a new issue",
			"project_id:id! title description labels confidential:bool",
		),
		form(
			"mr_create",
			"Show the user a form for a new merge request",
			"project_id:id! source_branch target_branch title description labels remove_source_branch:bool squash:bool",
		),
		form(
			"project_create",
			"Show the user a form for a new project",
			`name namespace_id description visibility:(private|internal|public) initialize_with_readme:bool
				default_branch`,
		),
		form(
			"release_create",
			"Show the user a form for a new release",
			"project_id:id! tag_name ref name description",
		),
	}
}
