package catalog

import "slices"

func packageRows() rows {
	const project = "/projects/:project_id"
	packageRules := registryProtectionRows("protection_rule_", project+"/packages/protection/rules", "packages")
	imageRules := registryProtectionRows("registry_rule_", project+"/registry/protection/repository/rules",
		"container repositories")
	tagRules := registryProtectionRows("registry_tag_rule_", project+"/registry/protection/tag/rules", "image tags")
	return slices.Concat(
		packageFileRows(),
		genericPackageRows(),
		containerRegistryRows(),
		addedIn("17.1", packageRules),
		addedIn("17.2", imageRules),
		addedIn("18.7", tagRules),
		debianRows("debian_distribution_", project, "project"),
		debianRows("group_debian_distribution_", "/groups/:group_id/-", "group"),
	)
}

var packageFileView = &View{
	Name: "file",
	Row:  "id package_id file_name size file_sha256 created_at:day url release_link_id",
}

func packageFileRows() rows {
	const one = "/projects/:project_id/packages/:package_id"
	const filters = "package_name package_type"
	view := &View{
		Name:   "package",
		Row:    "id name version package_type status project_path created_at:day last_downloaded_at:day",
		Detail: "tags pipeline:pipeline versions:version web_path=_links.web_path",
		Nested: map[string]*View{
			"pipeline": {Name: "pipeline", Row: "id status ref sha created_at web_url"},
			"version":  {Name: "version", Row: "id version"},
		},
	}
	return rows{
		read("list", "GET /projects/:project_id/packages", "List the packages published in a project").shows(view).
			common(filters).
			then("get file_list").
			paramSince("16.6", "package_version", filteredBy("version = $value")).
			words("npm maven pypi nuget helm registry versions published library"),
		read("group_list", "GET /groups/:group_id/packages", "List the packages published across a group").shows(view).
			common(filters).
			paramSince("16.6", "package_version", filteredBy("version = $value")).
			words("npm maven pypi"),
		read("get", "GET "+one, "Get a package and its other versions").
			shows(view).
			then("file_list").
			words("details"),
		read("pipelines", "GET "+one+"/pipelines", "List the pipelines that published a package").
			shows(view.Nested["pipeline"]).
			since("16.1").
			takes("cursor").
			pageSize(20).
			words("built"),
		destroy("delete", "DELETE "+one, "Delete one version of a package").words("unpublish yank"),
		read("file_list", "GET "+one+"/package_files", "List the files in a package").shows(packageFileView).
			then("file_download").
			paramSince("17.10", "order_by sort").
			words("assets"),
		read("file_download", "GET "+one+"/package_files/:package_file_id/download",
			"Download a file of any package by its id").
			is(Download).
			since("18.4"),
		destroy("file_delete", "DELETE "+one+"/package_files/:package_file_id", "Delete one file from a package"),
	}
}

func genericPackageRows() rows {
	const (
		version  = "/projects/:project_id/packages/generic/:package_name/:package_version"
		inFolder = version + "/*path/:file_name"
		atTop    = version + "/*file_name"
	)
	upload := func(name, summary string) *Action {
		return write(name, "PUT "+inFolder, summary).or("PUT " + atTop).declares("file:file! status:(default|hidden)").
			fixed("select=package_file").
			is(RawUpload).
			shows(packageFileView)
	}
	return rows{
		read("download", "GET "+inFolder, "Download a generic package's file by name and version").or("GET " + atTop).
			declares("").
			is(Download).
			words("fetch"),
		upload("publish", "Upload a file as a generic package").words("binary artifact push registry"),
		upload("publish_and_link", "Upload a file and attach it to a release").
			local("tag_name! link_name link_type:(other|runbook|image|package)").
			via("publish_and_link").
			words("asset binary tarball installer"),
		write("publish_directory", composed, "Upload a folder's files as one generic package").
			via("publish_directory").
			shows(&View{Name: "file", Row: "id file_name size outcome error"}).
			local(`project_id:id! package_name! package_version! directory_path! include_pattern
				status:(default|hidden)`).
			accepts("directory_path=directory,dir,path").
			common("include_pattern").
			hint("include_pattern is a glob over file names, such as *.tar.gz."),
	}
}

func containerRegistryRows() rows {
	const repository = "/projects/:project_id/registry/repositories/:repository_id"
	const words = "docker container images"
	view := &View{
		Name:   "repository",
		Plural: "repositories",
		Home:   "path",
		Row:    "id path location project_id tags_count tags.name size status created_at:day",
	}
	tag := &View{Name: "tag", Row: "name", Detail: "location digest total_size created_at"}
	return rows{
		read("registry_list_project", "GET /projects/:project_id/registry/repositories",
			"List a project's container image repositories").
			shows(view).
			common("tags_count").
			then("registry_tag_list").
			words(words),
		read("registry_list_group", "GET /groups/:group_id/registry/repositories",
			"List a group's container image repositories").
			shows(view).
			words(words),
		read("registry_get", "GET /registry/repositories/:repository_id", "Get an image repository and its size").
			shows(view).
			common("size tags_count").
			words("space storage"),
		destroy("registry_delete", "DELETE "+repository, "Delete an image repository with all its tags").words(words),
		read("registry_tag_list", "GET "+repository+"/tags", "List a container image's tags").shows(tag).words(words),
		read("registry_tag_get", "GET "+repository+"/tags/:tag_name", "Get an image tag's digest and size").shows(tag).
			words("docker"),
		destroy("registry_tag_delete", "DELETE "+repository+"/tags/:tag_name", "Delete one image tag").words(words),
		destroy("registry_tag_delete_bulk", "DELETE "+repository+"/tags", "Delete image tags by pattern and age").
			without("name_regex").
			requires("name_regex_delete").
			accepts("name_regex_delete=name_regex").
			common("keep_n older_than name_regex_keep").
			hint("older_than looks like 7d or 1month. GitLab deletes in the background, and takes one such call an " +
				"hour.").
			words(words + " cleanup prune old"),
	}
}

func registryProtectionRows(prefix string, all Route, what string) rows {
	const levels = "minimum_access_level_for_push minimum_access_level_for_delete"
	view := &View{Name: "rule"}
	return rows{
		read(prefix+"list", "GET "+all, "List the rules that protect "+what).is(List).shows(view),
		write(prefix+"create", "POST "+all, "Restrict who may push or delete "+what).shows(view).common(levels).
			words("prevent overwrite"),
		destroy(prefix+"update", "PATCH "+all+"/:rule_id", "Change a rule that protects "+what).shows(view).
			common(levels),
		destroy(prefix+"delete", "DELETE "+all+"/:rule_id", "Remove a rule that protects "+what),
	}
}

func debianRows(prefix string, base Route, owner string) rows {
	all := base + "/debian_distributions"
	one := base + "/debian_distributions/:codename"
	view := &View{Name: "distribution"}
	return rows{
		read(prefix+"list", "GET "+all, "List a "+owner+"'s Debian distributions").shows(view).words("apt"),
		read(prefix+"get", "GET "+one, "Get one of a "+owner+"'s Debian distributions").shows(view),
		read(prefix+"key", "GET "+one+"/key.asc", "Get the public key of a "+owner+"'s Debian distribution").
			is(Download),
		write(prefix+"create", "POST "+all, "Add a Debian distribution to a "+owner).shows(view).takes("version"),
		write(prefix+"update", "PUT "+one, "Change a "+owner+"'s Debian distribution").shows(view).takes("version"),
		destroy(prefix+"delete", "DELETE "+one, "Delete a "+owner+"'s Debian distribution").
			without("architectures components description label origin suite valid_time_duration_seconds version"),
	}
}
