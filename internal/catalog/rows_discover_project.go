package catalog

func discoverProjectRows() rows {
	return rows{
		read("resolve", composed, "Find the project behind a git remote URL").
			local("remote_url!").
			accepts("remote_url=remote,git_url,url").
			is(Anywhere).
			via("resolve_remote").
			shows(&View{
				Name: "project",
				Row: `id name path_with_namespace default_branch visibility archived:flag description web_url
					http_url_to_repo ssh_url_to_repo`,
			}).
			hint("git remote get-url origin prints it.").
			asTool("gitlab_discover_project").
			words("origin checkout workspace local folder clone-url current-project project-id"),
	}
}
