package catalog

import "slices"

var projectView = &View{
	Name: "project",
	Home: "path_with_namespace",
	Row: `id path_with_namespace description visibility default_branch archived:flag marked_for_deletion_on
		last_activity_at:day web_url`,
	Detail: `name description:prose topics http_url_to_repo ssh_url_to_repo
		forked_from=forked_from_project.path_with_namespace empty_repo:flag
		project_access=permissions.project_access.access_level:role
		group_access=permissions.group_access.access_level:role open_issues_count star_count:flag forks_count:flag
		merge_method squash_option remove_source_branch_after_merge:flag only_allow_merge_if_pipeline_succeeds
		only_allow_merge_if_all_discussions_are_resolved repository_access_level:off issues_access_level:off
		merge_requests_access_level:off builds_access_level:off forking_access_level:off wiki_access_level:off
		snippets_access_level:off releases_access_level:off environments_access_level:off
		container_registry_access_level:off packages_enabled:off lfs_enabled:off shared_runners_enabled:off
		emails_enabled:off shared_with_groups.group_full_path merge_trains_enabled:flag ci_config_path mirror:flag
		import_error license.name statistics custom_attributes created_at:day`,
}

var (
	starrerView = &View{
		Name: "starrer",
		Row:  "user_id=user.id username=user.username name=user.name starred_since:day",
	}
	importView = &View{
		Name:   "import",
		Row:    "id path_with_namespace import_status import_error",
		Detail: "import_type failed_relations stats created_at",
	}
	exportView   = &View{Name: "export", Row: "id path_with_namespace export_status message"}
	relationView = &View{Name: "relation"}
)

const (
	paidProject = "approvals_before_merge mirror mirror_trigger_builds external_authorization_classification_label"
	topProject  = `only_allow_merge_if_all_status_checks_passed requirements_access_level
		spp_repository_pipeline_access`
)

func projectRows() rows {
	return slices.Concat(
		projectLifeRows(),
		projectListRows(),
		projectTransferRows(),
		projectSettingRows(),
		mirrorRows(),
		pagesRows(),
		projectApprovalRows(),
		targetBranchRuleRows(),
		projectOwner.sharedRows(),
		projectOwner.integrationRows(""),
		groupOwner.integrationRows("_group"),
		namedIntegrationRows(),
	)
}

func projectLifeRows() rows {
	const project = "/projects/:project_id"
	creates := func(a *Action) *Action {
		return a.
			shows(projectView).
			without("avatar tag_list").
			takes(newerProjectSettings).
			takes(settingsAfterCreation).
			via("project_settings").
			with(projectSettingHistory).
			paramSince("16.9", "repository_object_format=sha256").
			accepts("topics=tag_list namespace_id=namespace,namespace_path,group_id,group").
			common("namespace_id description visibility initialize_with_readme").
			confirmIf("import_url").
			gates(Premium, paidProject).
			gates(Premium, "use_custom_template template_project_id group_with_project_templates_id").
			gates(Premium, "issues_template merge_requests_template merge_train_enforcement").
			gates(Premium, "merge_pipelines_enabled merge_trains_enabled merge_trains_skip_train_allowed").
			gates(Ultimate, topProject)
	}
	return rows{
		read("get", "GET "+project, "Get a project: default branch, clone URLs, merge settings").
			shows(projectView).
			is(Everyday).
			common("statistics").
			then("repository.tree issue.list merge_request.list").
			hint(`fields ["*"] shows every setting.`).
			words("details info size visibility id metadata default-branch clone-url big about summary who-see " +
				"when-created owner-project star-count clone-project how-clone"),
		creates(write("create", "POST /projects", "Create a project")).
			anyOf("name path").
			is(Everyday).
			then("get member_add").
			words("blank empty initialize template start repo-template"),
		creates(
			write("create_for_user", "POST /projects/user/:user_id",
				"Create a project owned by another user (administrators)"),
		),
		write("update", "PUT "+project, "Change a project's name, description or settings").shows(projectView).
			is(Everyday).
			aka("edit").
			without("avatar tag_list").
			common("name description default_branch visibility topics merge_method").
			confirmIf("import_url mirror").
			gates(Ultimate, topProject).
			gates(Premium, paidProject).
			gates(Premium, `issues_template merge_requests_template merge_pipelines_enabled merge_trains_enabled
				merge_trains_skip_train_allowed max_pipelines_per_merge_train mirror_branch_regex
				mirror_overwrites_diverged_branches mirror_user_id only_mirror_protected_branches
				fallback_approvals_required allow_pipeline_trigger_approve_deployment
				ci_restrict_pipeline_cancellation_role`).
			takes(newerProjectSettings).
			takes("automatic_rebase_enabled:bool").
			accepts("topics=tag_list").
			with(projectSettingHistory).
			paramSince("16.8", "ci_restrict_pipeline_cancellation_role").
			paramSince("17.1", "ci_pipeline_variables_minimum_override_role").
			paramSince("17.2", "ci_push_repository_for_job_token_allowed").
			paramSince("17.10", "ci_id_token_sub_claim_components").
			paramSince("18.2", "web_based_commit_signing_enabled").
			words("rename configure public private internal visibility squash topics default-branch merge-method " +
				"fast-forward enable-wiki disable-wiki require-pipeline delete-source-branch enable-issue " +
				"disable-issue rename-project add-topic"),
		destroy("delete", "DELETE "+project, "Delete a project").
			takes("permanently_remove:bool full_path").
			naming(Project, "full_path").
			hint(delayedDeletion).
			words("repository repo permanently"),
		write("restore", "POST "+project+"/restore", "Restore a project that is marked for deletion").
			shows(projectView).
			words("undelete recover accident deleted"),
		write("archive", "POST "+project+"/archive", "Archive a project, making it read-only").shows(projectView).
			words("retire freeze make-project-read-only"),
		write("unarchive", "POST "+project+"/unarchive", "Make an archived project writable again").shows(projectView).
			words("reactivate restore active read-only"),
		write("fork", "POST "+project+"/fork", "Fork a project").
			shows(projectView).
			is(Everyday).
			without("namespace").
			accepts("namespace_id=namespace,group_id,group").
			common("namespace_id name path").
			hint("GitLab copies the repository in the background; import_status tells when it is done.").
			words("copy own create-fork"),
		write("create_fork_relation", "POST "+project+"/fork/:forked_from_id",
			"Mark an existing project as a fork of another").
			shows(projectView).
			words("upstream"),
		destroy("delete_fork_relation", "DELETE "+project+"/fork", "Detach a fork from its upstream project").
			words("unlink"),
		write("star", "POST "+project+"/star", "Star a project").shows(projectView).
			words("favorite bookmark repository like add-favorite"),
		write("unstar", "POST "+project+"/unstar", "Take your star off a project").shows(projectView).
			words("favorite remove-favorite remove-star"),
		destroy("transfer", "PUT "+project+"/transfer", "Move a project to another namespace").
			shows(projectView).
			accepts("namespace=namespace_id,namespace_path,group_id").
			hint(delayedTransfer).
			is(Moves).
			words("group owner ownership different-group"),
		destroy("share_with_group", "POST "+project+"/share", "Give a group access to a project").
			aka("share").
			accepts("group_access=access_level,role").
			gates(Ultimate, "member_role_id").
			words("invite team let whole"),
		destroy("delete_shared_group", "DELETE "+project+"/share/:group_id", "Take away a group's access to a project").
			aka("unshare").
			words("unshare revoke-team team-access revoke-group"),
		destroy("member_import", "POST "+project+"/import_project_members/:from_project_id",
			"Copy another project's members into a project").
			words("same same-members"),
	}
}

func projectListRows() rows {
	const project = "/projects/:project_id"
	const user = "/users/:user_id"
	return rows{
		read("list", "GET /projects", "List or filter projects").
			takes(keyset).
			shows(projectView).
			is(Everyday).
			common("search membership owned starred order_by").
			then("get").
			hint("Without a filter such as search or starred, it lists the projects that you are a member of.").
			with(projectFilters).
			ignores("updated_after updated_before", onlyWith("order_by=updated_at")).
			via("own_projects").
			words("my own member accessible starred inactive archived"),
		read("list_forks", "GET "+project+"/forks", "List a project's forks").
			shows(projectView).
			aka("forks").
			with(projectFilters).
			takes("statistics:bool").
			words("who network"),
		read("list_user_projects", "GET "+user+"/projects", "List the projects in a user's own namespace").
			shows(projectView).
			with(projectFilters).
			words("personal repositories"),
		read("list_user_contributed", "GET "+user+"/contributed_projects",
			"List the projects a user has contributed to").
			shows(projectView).
			newestFirst("created_at").
			via("project_storage").
			words("contributions my contributed-to worked-on"),
		read("list_user_starred", "GET "+user+"/starred_projects", "List the projects a user has starred").
			shows(projectView).
			with(projectFilters).
			words("favorites my my-starred"),
		read("list_users", "GET "+project+"/users", "List the users who can be assigned in a project").shows(userView).
			common("search").
			words("people assignable assignees"),
		read("list_starrers", "GET "+project+"/starrers", "List who has starred a project").shows(starrerView).
			words("stargazers watchers who-starred"),
		read("list_groups", "GET "+project+"/groups", "List the groups above a project").shows(groupView).
			words("ancestors parents"),
		read("list_invited_groups", "GET "+project+"/invited_groups", "List the groups a project is shared with").
			shows(groupView).
			since("17.3").
			words("teams access"),
		read("share_locations", "GET "+project+"/share_locations", "List the groups a project could be shared with").
			shows(groupView).
			paged(),
		read("languages", "GET "+project+"/languages", "Get a project's programming languages, in percent").
			words("written repository breakdown stack"),
		read("statistics_get", "GET "+project+"/statistics",
			"Count a project's clones and fetches of the last 30 days").
			words("traffic pulls"),
		read("repository_storage_get", "GET "+project+"/storage",
			"Get where a repository is stored on disk (administrators)").
			words("gitaly shard"),
		read("code_review_analytics", "GET /analytics/code_review", "List open merge requests by time spent in review").
			tier(Premium).
			shows(reviewTimeView).
			words("slow stuck longest waiting"),
	}
}

var reviewTimeView = &View{
	Name: "merge_request",
	Row:  "iid title author review_time notes_count approved_by diff_stats created_at:day web_url",
}

func projectTransferRows() rows {
	const project = "/projects/:project_id"
	const workhorse = `file.etag file.md5 file.name file.path file.remote_id file.remote_url file.sha1 file.sha256
		file.size file.type`
	imports := func(a *Action) *Action {
		return a.
			shows(importView).
			without("namespace").
			takes("override_params:{}").
			paramSince("18.7", "namespace_id namespace_path", sentAs("namespace")).
			accepts("namespace_id=namespace,group_id").
			common("namespace_id name").
			then("import_status")
	}
	return rows{
		write("export_schedule", "POST "+project+"/export", "Start exporting a project to an archive").
			then("export_status").
			words("backup migrate backup-project"),
		read("export_status", "GET "+project+"/export", "See whether a project's export is ready").shows(exportView).
			then("export_download"),
		read("export_download", "GET "+project+"/export/download", "Download a project's finished export").is(Download).
			words("backup file"),
		imports(write("import_from_file", "POST /projects/import", "Import a project from an export archive")).
			without(workhorse).
			confirmIf("overwrite").
			words("restore backup"),
		imports(destroy("import_from_url", "POST /projects/remote-import",
			"Import a project from an export archive at a URL")).
			words("remote"),
		imports(
			destroy("import_from_s3", "POST /projects/remote-import-s3",
				"Import a project from an export archive in AWS S3"),
		),
		destroy("import_git", "POST "+project+"/import/git", "Fill an empty project from a Git URL").
			shows(importView).
			then("import_status").
			since("18.10").
			words("clone"),
		read("import_status", "GET "+project+"/import", "See how a project's import or fork is going").
			shows(importView).
			words("progress github finished done"),
		write("import_relation", "POST /projects/import-relation", "Import one kind of item from an export archive").
			without(workhorse).
			rename("path=project_path").
			since("16.11"),
		read("import_relation_status", "GET "+project+"/relation-imports",
			"See how imports of single kinds of item are going").
			shows(relationView).
			paged().
			since("16.11"),
		read("snapshot", "GET "+project+"/snapshot", "Download a raw copy of a damaged repository (administrators)").
			is(Download),
	}
}

// GitLab's description lacks these settings, which its own client sends.
const (
	newerProjectSettings = `cicd_catalog_enabled:bool merge_train_enforcement
		reviewer_assignment_strategy:(disabled|code_owners|dap_powered)`

	settingsAfterCreation = `ci_forward_deployment_enabled:bool issues_template merge_requests_template
		merge_pipelines_enabled:bool merge_trains_enabled:bool merge_trains_skip_train_allowed:bool
		protect_merge_request_pipelines:bool`
)

// SettingsAfterCreation returns the settings that GitLab takes only for a project that exists.
func SettingsAfterCreation() Params { return mustParse(settingsAfterCreation) }

func projectSettingHistory(a *Action) *Action {
	return a.with(emailsEnabled).
		paramSince("16.7", "model_registry_access_level").
		paramSince("18.5", "package_registry_access_level")
}

func emailsEnabled(a *Action) *Action {
	return a.paramSince("16.5", "emails_enabled", sentAs("emails_disabled", "true=false", "false=true"))
}

func projectFilters(a *Action) *Action {
	return a.paramSince("17.1", "marked_for_deletion_on", filteredBy("marked_for_deletion_on = $value")).
		paramSince("18.0", "active", notArchived()).
		with(bySimilarity).
		newestFirst("created_at").
		via("project_storage")
}

func bySimilarity(a *Action) *Action { return a.ignores("order_by=similarity", onlyWith("search")) }

// notArchived stands in for active: an older GitLab archives a project when it marks it for deletion.
func notArchived() StandIn { return sentAs("archived", "true=false", "false=true") }
