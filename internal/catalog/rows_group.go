package catalog

import "slices"

var groupView = &View{
	Name: "group",
	Home: "full_path",
	Row:  "id full_path name description visibility archived:flag marked_for_deletion_on web_url",
	Detail: `description:prose parent_id default_branch project_creation_level subgroup_creation_level
		require_two_factor_authentication:flag share_with_group_lock:flag membership_lock:flag
		shared_with_groups:share projects.path_with_namespace statistics custom_attributes created_at:day`,
	Nested: map[string]*View{"share": {Name: "share", Row: "group_id group_full_path group_access_level expires_at"}},
}

func groupRows() rows {
	return slices.Concat(
		groupLifeRows(),
		groupListRows(),
		groupHierarchyRows(),
		epicRows(),
		groupOwner.sharedRows(),
		onTier(
			Premium,
			slices.Concat(groupSeatRows(), groupDefaultRows(), groupIdentityRows(), groupPlanningRows()),
		),
		groupCredentialRows(),
	)
}

func groupLifeRows() rows {
	const (
		group = "/groups/:group_id"
		paid  = `membership_lock wiki_access_level shared_runners_minutes_limit extra_shared_runners_minutes_limit
		ldap_cn ldap_access`
		other = "share_group_id=shared_group_id,shared_with_group_id,target_group_id"
	)
	share := func(name, summary string) *Action {
		return destroy(name, "POST "+group+"/share", summary).shows(groupView).rename("group_id=share_group_id").
			accepts(other+" group_access=access_level,role").
			gates(Ultimate, "member_role_id").
			words("share")
	}
	unshare := func(name, summary string) *Action {
		return destroy(name, "DELETE "+group+"/share/:share_group_id", summary).accepts(other)
	}
	return rows{
		read("get", "GET "+group, "Get a group and its settings").
			shows(groupView).
			is(Everyday).
			defaults("with_projects=false").
			then("projects subgroups members").
			hint(`fields ["*"] shows every setting.`).
			words("organization details info visibility id"),
		write("create", "POST /groups", "Create a group or subgroup").
			shows(groupView).
			is(Everyday).
			without("avatar").
			accepts("parent_id=parent,parent_path,parent_group_id,namespace").
			common("parent_id description visibility").
			gates(Premium, paid).
			then("project.create group_member_add").
			naming(Group, "parent_id").
			takes("crm_enabled:bool").
			with(groupSettingHistory).
			words("new organization team space department"),
		write("update", "PUT "+group, "Change a group's name, description or settings").shows(groupView).aka("edit").
			without("avatar").
			common("name description visibility").
			confirmIf("require_two_factor_authentication=false").
			gates(Premium, paid).
			gates(Premium, `file_template_project_id prevent_forking_outside_group ip_restriction_ranges
				allowed_email_domains_list`).
			gates(Ultimate, `unique_project_download_limit unique_project_download_limit_interval_in_seconds
				unique_project_download_limit_allowlist unique_project_download_limit_alertlist
				auto_ban_user_on_excessive_projects_download`).
			takes("crm_enabled:bool").
			with(groupSettingHistory).
			paramSince("17.4", "allowed_email_domains_list").
			paramSince("18.4", "step_up_auth_required_oauth_provider").
			paramSince("16.10", "duo_features_enabled lock_duo_features_enabled").
			paramSince("18.2", "web_based_commit_signing_enabled").
			paramSince("18.5", "allow_personal_snippets").
			words("rename organization public private visibility require-2fa"),
		destroy("delete", "DELETE "+group, "Delete a group with all its subgroups and projects").
			takes("permanently_remove:bool full_path").
			naming(Group, "full_path").
			hint(delayedDeletion),
		write("restore", "POST "+group+"/restore", "Restore a group that is marked for deletion").shows(groupView).
			words("undelete recover deleted accident"),
		write("archive", "POST "+group+"/archive", "Archive a group, making it read-only").
			shows(groupView).
			since("18.0").
			words("freeze-group read-only legacy"),
		write("unarchive", "POST "+group+"/unarchive", "Make an archived group writable again").
			shows(groupView).
			since("18.0"),
		destroy("transfer", "POST "+group+"/transfer", "Move a group under another, or to the top level").
			shows(groupView).
			rename("group_id=parent_id").
			accepts("parent_id=parent,parent_group_id,target_group_id").
			common("parent_id").
			hint("Without parent_id it becomes a top-level group. "+delayedTransfer).
			naming(Group, "parent_id").
			is(Moves).
			words("parent underneath nest"),
		destroy("transfer_project", "POST "+group+"/projects/:project_id",
			"Move a project into a group (administrators)").
			shows(groupView),
		destroy("transfer_to_organization", "POST "+group+"/transfer_to_organization",
			"Move a top-level group to another organization").
			shows(groupView),
		share("share_with_group", "Give another group access to a group").aka("share").words("invite team"),
		unshare("unshare_from_group", "Take away another group's access to a group").aka("unshare"),
		share("group_member_share", "Invite another group's members into a group"),
		unshare("group_member_unshare", "Remove an invited group from a group's members"),
		write("group_export_schedule", "POST "+group+"/export", "Start exporting a group to an archive").
			then("group_export_download").
			words("backup"),
		read("group_export_download", "GET "+group+"/export/download", "Download a group's finished export").
			is(Download).
			hint("GitLab answers 404 until the export is ready."),
		write("group_import_file", "POST /groups/import", "Import a group from an export archive").
			common("parent_id").
			naming(Group, "parent_id"),
		read("placeholder_reassignment_download", "GET "+group+"/placeholder_reassignments",
			"Download the CSV of an import's placeholder users").
			is(Download).
			since("17.10"),
		destroy("placeholder_reassignment_upload", "POST "+group+"/placeholder_reassignments",
			"Assign placeholder users' work to real users from a CSV").
			since("17.10"),
		write("security_settings_update", "PUT "+group+"/security_settings",
			"Turn secret push protection on or off across a group").
			tier(Ultimate).
			confirmIf("secret_push_protection_enabled=false"),
	}
}

func groupListRows() rows {
	const group = "/groups/:group_id"
	return rows{
		read("list", "GET /groups", "List your groups, with filters and sorting").
			takes(keyset).
			shows(groupView).
			is(Everyday).
			common("search owned top_level_only all_available").
			then("get projects").
			with(groupFilters).
			words("organizations teams my belong member"),
		read("search", "GET /groups", "Find groups by name or path").
			shows(groupView).
			requires("search").
			rename("search=query").
			common("all_available").
			with(groupFilters).
			words("lookup"),
		read("subgroups", "GET "+group+"/descendant_groups", "List a group's subgroups at every depth").
			shows(groupView).
			is(Everyday).
			common("search").
			then("projects").
			with(groupFilters).
			words("descendants nested teams"),
		read("subgroups_direct", "GET "+group+"/subgroups", "List only the groups directly under a group").
			shows(groupView).
			with(groupFilters).
			words("children"),
		read("projects", "GET "+group+"/projects", "List the projects in a group").
			shows(projectView).
			is(Everyday).
			aka("list_projects").
			common("search include_subgroups archived order_by").
			then("project.get").
			takes("topic:[string]").
			newestFirst("created_at").
			paramSince("18.8", "active", notArchived()).
			via("with_subgroups").
			with(bySimilarity).
			words("repositories repos organization under in-group team-repo"),
		read("issues", "GET "+group+"/issues", "List a group's issues").shows(issueAnywhereView).
			common("state labels search assignee_username milestone").
			gates(Premium, "weight epic_id iteration_id iteration_title").
			gates(Ultimate, "health_status").
			then("issue.get").
			with(issueFilterHistory).
			newestFirst("created_at"),
		read("release_list", "GET "+group+"/releases", "List the releases of all projects in a group").
			shows(releaseView).
			words("versions"),
		read("shared_projects", "GET "+group+"/projects/shared", "List the outside projects shared with a group").
			shows(projectView).
			newestFirst("created_at"),
		read("shared_with", "GET "+group+"/groups/shared", "List the groups that a group was invited to").
			shows(groupView).
			since("17.2"),
		read("invited_groups", "GET "+group+"/invited_groups", "List the groups invited into a group").
			shows(groupView).
			since("17.3"),
	}
}

func groupFilters(a *Action) *Action {
	return a.paramSince("16.3", "repository_storage").
		paramSince("17.1", "marked_for_deletion_on", filteredBy("marked_for_deletion_on = $value")).
		paramSince("17.6", "visibility", filteredBy("visibility = $value")).
		paramSince("18.2", "active=true", filteredBy("not marked_for_deletion_on")).
		paramSince("18.2", "active=false", filteredBy("marked_for_deletion_on")).
		paramSince("18.2", "archived=false", omitted()).
		paramSince("18.2", "archived=true")
}

func groupSettingHistory(a *Action) *Action {
	return a.with(emailsEnabled).
		paramSince("16.9", "enabled_git_access_protocol").
		paramSince("16.11", "default_branch").
		paramSince("17.0", "default_branch_protection_defaults")
}
