package catalog

import "slices"

var (
	seatView = &View{
		Name: "member",
		Row: `id username name email state membership_type removable last_activity_on last_login_at:day approved
			invited:flag`,
	}
	seatSourceView = &View{
		Name: "membership",
		Row:  "id source_id source_full_name role=access_level.string_value expires_at created_at:day",
	}
	groupLinkView    = &View{Name: "link"}
	samlIdentityView = &View{Name: "identity", Plural: "identities"}
	childEpicView    = &View{
		Name: "epic",
		Home: "web_url",
		Row:  "id iid group_id title state author labels start_date due_date web_url",
	}
	authorityView = &View{Name: "certificate"}
)

func groupSeatRows() rows {
	const (
		group    = "/groups/:group_id"
		billable = group + "/billable_members"
		member   = group + "/members/:user_id"
	)
	return rows{
		read("group_billable_members_list", "GET "+billable, "List who takes a paid seat in a top-level group").
			shows(seatView).
			common("search sort").
			words("billing license subscription paying licenses"),
		read("group_billable_member_memberships_list", "GET "+billable+"/:user_id/memberships",
			"List where a billable user is a direct member").
			shows(seatSourceView),
		read("group_billable_member_indirect_list", "GET "+billable+"/:user_id/indirect",
			"List a billable user's access through invited groups").
			shows(seatSourceView).
			since("16.11"),
		destroy("group_billable_member_remove", "DELETE "+billable+"/:user_id",
			"Free a seat: remove a user from a whole group tree").
			words("offboard"),
		read("group_member_list_pending", "GET "+group+"/pending_members",
			"List the members who await a seat or an invitation's answer").
			shows(seatView).
			words("approval"),
		destroy("group_member_approve", "PUT "+group+"/members/:member_id/approve", "Give a pending member a seat"),
		destroy("group_member_approve_all", "POST "+group+"/members/approve_all", "Give every pending member a seat"),
		destroy("group_member_set_state", "PUT "+member+"/state", "Make a user's memberships active or awaiting").
			words("seat"),
		destroy("group_member_override", "POST "+member+"/override", "Let a member's role differ from LDAP's").
			shows(memberView),
		destroy("group_member_override_remove", "DELETE "+member+"/override", "Let LDAP decide a member's role again").
			shows(memberView),
	}
}

// groupDefaultRows are the paid group forms of what every project has.
func groupDefaultRows() rows {
	const branch = "protected_branch_"
	wiki := wikiFamily("wiki_", groupOwner.path, "a group")
	// The published name of this one differs from the project's.
	rowNamed(wiki, "wiki_update").aka("wiki_update").Name = "wiki_edit"
	environments := protectedEnvironmentRows("protected_env_", groupOwner.path, "group")
	rowNamed(environments, "protected_env_update").via("keep_approval_count")
	return slices.Concat(
		wiki,
		protectedBranchFamily(
			branch+"list",
			branch+"get",
			branch+"protect",
			branch+"update",
			branch+"unprotect",
			groupOwner.path,
			"a group",
		),
		environments,
	)
}

func groupIdentityRows() rows {
	const (
		group        = "/groups/:group_id"
		ldap         = group + "/ldap_group_links"
		saml         = group + "/saml_group_links"
		certificates = group + "/ssh_certificates"
	)
	return rows{
		read("ldap_link_list", "GET "+ldap, "List a group's LDAP links").shows(groupLinkView).
			hint("GitLab answers 404 for a group without any.").
			is(List),
		destroy("ldap_link_add", "POST "+ldap, "Give an LDAP group or filter access to a group").anyOf("cn filter").
			gates(Ultimate, "member_role_id").
			words("map role"),
		destroy("ldap_link_delete", "DELETE "+ldap, "Remove an LDAP link by its CN or filter").anyOf("cn filter"),
		destroy("ldap_link_delete_for_provider", "DELETE "+ldap+"/:provider/:cn",
			"Remove one provider's LDAP link by its CN"),
		write("ldap_sync", "POST "+group+"/ldap_sync", "Sync a group's members with LDAP now").words("resync"),
		read("saml_link_list", "GET "+saml, "List a group's SAML links").
			shows(groupLinkView).
			is(List).
			words("sso"),
		read("saml_link_get", "GET "+saml+"/:saml_group_name", "Get a group's SAML link"),
		destroy("saml_link_add", "POST "+saml, "Give a SAML group access to a group").gates(Ultimate, "member_role_id").
			words("sso map role"),
		destroy("saml_link_delete", "DELETE "+saml+"/:saml_group_name", "Remove a group's SAML link"),
		read("saml_identity_list", "GET "+group+"/saml/identities", "List a group's SAML identities").
			shows(samlIdentityView).
			is(List).
			words("sso nameid"),
		read("saml_identity_get", "GET "+group+"/saml/:uid", "Get the user behind a SAML identity").
			shows(samlIdentityView),
		destroy("saml_identity_update", "PATCH "+group+"/saml/:uid", "Tie a user to another SAML identity").
			shows(samlIdentityView),
		destroy("saml_identity_delete", "DELETE "+group+"/saml/:uid", "Unlink a user's SAML identity"),
		read("saml_users_list", "GET "+group+"/saml_users", "List the users who sign in through a group's SAML").
			shows(userView).
			since("18.1").
			words("sso"),
		read("list_provisioned_users", "GET "+group+"/provisioned_users",
			"List the accounts that a group's SAML or SCIM created").
			shows(userView).
			words("sso"),
		read("ssh_cert_list", "GET "+certificates, "List a group's SSH certificate authorities").shows(authorityView).
			since("16.4"),
		destroy("ssh_cert_create", "POST "+certificates, "Trust an SSH certificate authority in a group").
			shows(authorityView).
			since("16.4"),
		destroy("ssh_cert_delete", "DELETE "+certificates+"/:certificate_id",
			"Stop trusting an SSH certificate authority").
			since("16.4"),
	}
}

func groupPlanningRows() rows {
	const boards = "/groups/:group_id/epic_boards"
	events := byEpicIID(eventFamily("event_epic_", restEpicByID, "an epic", "label", "state"))
	count := func(name string, route Route, summary string) *Action {
		return read(name, "GET /analytics/group_activity/"+route, summary).takes("group_path:path!").
			accepts("group_path=group_id,group").
			words("activity recent")
	}
	return slices.Concat(
		events,
		rows{
			read("epic_board_list", "GET "+boards, "List a group's epic boards").shows(boardView),
			read("epic_board_get", "GET "+boards+"/:board_id", "Get an epic board with its columns").shows(boardView),
			read("epic_board_list_lists", "GET "+boards+"/:board_id/lists", "List the columns of an epic board").
				shows(boardListView),
			read("epic_board_get_list", "GET "+boards+"/:board_id/lists/:list_id", "Get one column of an epic board").
				shows(boardListView),
			read("epic_get_links", "GET /groups/:group_id/epics/:epic_iid/epics", "List an epic's child epics").
				shows(childEpicView).
				is(List).
				words("sub"),
			count("analytics_issues_count", "issues_count", "Count the issues lately opened in a group"),
			count("analytics_mr_count", "merge_requests_count", "Count the merge requests lately opened in a group"),
			count("analytics_members_count", "new_members_count", "Count the members lately added to a group"),
		},
	)
}

func groupCredentialRows() rows {
	const (
		manage   = "/groups/:group_id/manage"
		personal = manage + "/personal_access_tokens"
		resource = manage + "/resource_access_tokens"
	)
	return onTier(Ultimate, rows{
		read("credential_list_pats", "GET "+personal, "List the personal tokens of a group's enterprise users").
			shows(tokenView).
			since("17.8").
			words("inventory audit enterprise"),
		destroy("credential_revoke_pat", "DELETE "+personal+"/:token_id", "Revoke an enterprise user's personal token"),
		destroy("credential_rotate_pat", "POST "+personal+"/:token_id/rotate",
			"Replace an enterprise user's personal token").
			shows(tokenView).
			is(ShowsSecret),
		read("credential_list_resource_tokens", "GET "+resource, "List every group and project token under a group").
			shows(tokenView).
			since("17.10").
			words("inventory"),
		destroy("credential_revoke_resource_token", "DELETE "+resource+"/:token_id",
			"Revoke a token in a group's credentials inventory").
			without("expires_at"),
		destroy("credential_rotate_resource_token", "POST "+resource+"/:token_id/rotate",
			"Replace a token in a group's credentials inventory").
			shows(tokenView).
			is(ShowsSecret),
		read("credential_list_ssh_keys", "GET "+manage+"/ssh_keys", "List the SSH keys of a group's enterprise users").
			shows(sshKeyView).
			since("17.9").
			words("inventory"),
		destroy("credential_delete_ssh_key", "DELETE "+manage+"/ssh_keys/:key_id",
			"Delete an enterprise user's SSH key"),
	})
}
