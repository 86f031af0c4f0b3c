package catalog

import "slices"

var (
	deployKeyView = &View{
		Name: "deploy_key",
		Row: `id title can_push fingerprint_sha256 expires_at:day last_used_at:day
			projects_with_write_access.path_with_namespace projects_with_readonly_access.path_with_namespace`,
		Detail: "key created_at",
	}
	deployTokenView = &View{
		Name: "deploy_token",
		Row:  "id name username scopes expires_at:day revoked:flag expired:flag token",
	}
)

const rotatesOwnToken = "The token that this server runs with stops working: store the new one in its settings."

func accessRows() rows {
	const (
		keys   = "/projects/:project_id/deploy_keys"
		key    = "/projects/:project_id/deploy_keys/:key_id"
		tokens = "/personal_access_tokens"
		token  = "/personal_access_tokens/:token_id"
		own    = "/personal_access_tokens/self"
	)
	return slices.Concat(
		ownerAccessRows("project", "/projects/:project_id"),
		ownerAccessRows("group", "/groups/:group_id"),
		rows{
			read("token_personal_list", "GET "+tokens,
				"List your personal access tokens, or anyone's as administrator").
				shows(tokenView).
				is(Anywhere).
				common("state search expires_before").
				with(tokenExpiryFilters).
				paramSince("17.9", "sort").
				words("pat expiring my active"),
			read("token_personal_get", "GET "+token, "Get a personal access token's scopes and expiry").
				or("GET " + own).
				shows(tokenView).
				is(Anywhere).
				common("token_id").
				hint("Without token_id, describes the token in use.").
				words("current my permissions valid token-expire token-using token-scopes my-token"),
			read("token_personal_associations", "GET "+own+"/associations",
				"List the groups and projects that this token reaches").
				shows(&View{
					Name:   "association",
					Row:    "groups:place projects:place",
					Nested: map[string]*View{"place": {Name: "place", Row: "id web_url access_levels"}},
				}).
				since("17.4").
				words("access"),
			destroy("token_personal_rotate", "POST "+token+"/rotate", "Replace a personal access token with a new one").
				shows(tokenView).
				is(ShowsSecret|Anywhere).
				common("expires_at").
				paramSince("16.6", "expires_at").
				via("keep_personal_expiry").
				words("pat renew my"),
			destroy("token_personal_rotate_self", "POST "+own+"/rotate", "Replace the personal access token in use").
				shows(tokenView).
				is(ShowsSecret | Anywhere).
				common("expires_at").
				hint(rotatesOwnToken).
				since("16.10").
				via("keep_personal_expiry").
				words("my renew expire current"),
			destroy("token_personal_revoke", "DELETE "+token, "Revoke a personal access token by its id").is(Anywhere).
				words("leaked compromised kill my"),
			destroy("token_personal_revoke_self", "DELETE "+own, "Revoke the personal access token in use").
				is(AnyScope | Anywhere).
				words("current"),

			read("deploy_key_list_project", "GET "+keys, "List a project's deploy keys").shows(deployKeyView).
				words("ssh servers"),
			read("deploy_key_get", "GET "+key, "Get one of a project's deploy keys").shows(deployKeyView),
			destroy("deploy_key_add", "POST "+keys, "Add an SSH deploy key to a project").shows(deployKeyView).
				common("can_push").
				words("read-only server"),
			write("deploy_key_update", "PUT "+key, "Rename a deploy key or change its write access").
				shows(deployKeyView).
				common("title can_push").
				words("push"),
			destroy("deploy_key_enable", "POST "+key+"/enable", "Let an existing deploy key into a project").
				shows(deployKeyView).
				words("reuse share"),
			destroy("deploy_key_delete", "DELETE "+key, "Remove a deploy key from a project"),
			read("deploy_key_list_all", "GET /deploy_keys", "List every deploy key on the instance").
				shows(deployKeyView),
			destroy("deploy_key_add_instance", "POST /deploy_keys", "Add a deploy key that any project can enable").
				shows(deployKeyView).
				since("17.5"),
			read("deploy_key_list_user_project", "GET /users/:user_id/project_deploy_keys",
				"List deploy keys of projects shared with a user").
				shows(deployKeyView),
			read("deploy_token_list_all", "GET /deploy_tokens", "List every deploy token on the instance").
				shows(deployTokenView),
		},
	)
}

// ownerAccessRows are the ways into a project or a group.
func ownerAccessRows(owner string, base Route) rows {
	tokens := base + "/access_tokens"
	deployTokens := base + "/deploy_tokens"
	requests := base + "/access_requests"
	invitations := base + "/invitations"
	request := &View{Name: "access_request", Row: "user_id=id username name access_level requested_at:day"}
	invitation := &View{
		Name: "invitation",
		Row:  "invite_email user_name access_level created_by_name created_at:day expires_at:day",
	}
	token := "token_" + owner
	return rows{
		read(token+"_list", "GET "+tokens, "List a "+owner+"'s access tokens").
			shows(tokenView).
			paged().
			common("state").
			with(tokenExpiryFilters).
			paramSince("17.2", "state=active", omitted()). // before, only active tokens were listed
			paramSince("17.2", "state=inactive revoked=true").
			paramSince("17.10", "sort").
			paramSince("18.0", "created_after", filteredBy("created_at >= $value")).
			paramSince("18.0", "created_before", filteredBy("created_at <= $value")).
			paramSince("18.0", "last_used_after", filteredBy("last_used_at >= $value")).
			paramSince("18.0", "last_used_before", filteredBy("last_used_at <= $value")).
			paramSince("18.0", "revoked", filteredBy("revoked = $value")).
			paramSince("18.0", "search", filteredBy("name ~ $value")).
			words("expiring"),
		read(token+"_get", "GET "+tokens+"/:token_id", "Get a "+owner+" access token's scopes and expiry").
			shows(tokenView),
		destroy(token+"_create", "POST "+tokens, "Issue a "+owner+" access token").
			shows(tokenView).
			is(ShowsSecret).
			common("access_level expires_at").
			hint("Usual scopes: api, read_api, read_repository, write_repository, read_registry, write_registry.").
			words("bot api key generate"),
		destroy(token+"_rotate", "POST "+tokens+"/:token_id/rotate", "Replace a "+owner+" access token with a new one").
			shows(tokenView).
			is(ShowsSecret).
			common("expires_at").
			paramSince("16.6", "expires_at").
			via(Hook("keep_" + owner + "_expiry")).
			words("renew regenerate expire leaked"),
		destroy(token+"_rotate_self", "POST "+tokens+"/self/rotate", "Replace the "+owner+" access token in use").
			shows(tokenView).
			is(ShowsSecret).
			common("expires_at").
			hint(rotatesOwnToken).
			since("17.9").
			via("keep_personal_expiry").
			words("renew current"),
		destroy(token+"_revoke", "DELETE "+tokens+"/:token_id", "Revoke one of a "+owner+"'s access tokens").
			words("leaked"),

		read("deploy_token_list_"+owner, "GET "+deployTokens, "List a "+owner+"'s deploy tokens").
			shows(deployTokenView),
		read("deploy_token_get_"+owner, "GET "+deployTokens+"/:token_id", "Get one of a "+owner+"'s deploy tokens").
			shows(deployTokenView),
		destroy("deploy_token_create_"+owner, "POST "+deployTokens, "Issue a deploy token for a "+owner).
			shows(deployTokenView).
			is(ShowsSecret).
			common("expires_at").
			hint("Usual scopes: read_repository, read_registry, write_registry, read_package_registry, " +
				"write_package_registry.").
			words("registry-credentials pull-image"),
		destroy("deploy_token_delete_"+owner, "DELETE "+deployTokens+"/:token_id",
			"Revoke one of a "+owner+"'s deploy tokens"),

		write("request_"+owner, "POST "+requests, "Ask to join a "+owner).shows(request).
			words("request-access membership become member"),
		read("request_list_"+owner, "GET "+requests, "List who has asked to join a "+owner).shows(request).
			words("pending access-request waiting membership"),
		destroy("approve_"+owner, "PUT "+requests+"/:user_id/approve", "Grant a request to join a "+owner).
			shows(request).
			common("access_level").
			words("accept admit access-request let"),
		destroy("deny_"+owner, "DELETE "+requests+"/:user_id", "Refuse a request to join a "+owner).
			words("reject decline access-request"),

		destroy("invite_"+owner, "POST "+invitations, "Invite people to a "+owner+" by email or username").
			takes("user_id:[int]").
			without("invite_source").
			anyOf("email user_id").
			paramSince("16.6", "member_role_id").
			with(plannerRole).
			words("external contractor guest"),
		read("invite_list_"+owner, "GET "+invitations, "List a "+owner+"'s pending invitations").shows(invitation).
			words("outstanding accepted never joined"),
		write("invite_update_"+owner, "PUT "+invitations+"/:email",
			"Change the role or expiry of a "+owner+" invitation").
			shows(invitation).
			common("access_level expires_at").
			with(plannerRole),
		destroy("invite_delete_"+owner, "DELETE "+invitations+"/:email", "Withdraw an invitation to a "+owner).
			words("cancel rescind uninvite"),
	}
}

func tokenExpiryFilters(a *Action) *Action {
	return a.paramSince("18.0", "expires_after", filteredBy("expires_at >= $value")).
		paramSince("18.0", "expires_before", filteredBy("expires_at <= $value"))
}
