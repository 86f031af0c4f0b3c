package catalog

import "slices"

var (
	userView = &View{
		Name: "user",
		Row:  "id username name state bot:flag locked:flag web_url",
		Detail: `email public_email job_title organization location pronouns local_time bio:prose website_url
			is_admin:flag external:flag two_factor_enabled can_create_group can_create_project last_activity_on
			created_at:day identities custom_attributes note`,
	}
	todoView = &View{
		Name: "todo",
		Home: "target_url",
		Row: `id action=action_name target_type target_iid=target.iid title=target.title
			project=project.path_with_namespace group=group.full_path author state created_at:day body:prose
			target_url`,
	}
	eventView = &View{
		Name: "event",
		Row: `created_at author=author_username action=action_name target_type=note.noteable_type|target_type
			target_iid=note.noteable_iid|target_iid title=target_title|push_data.commit_title|wiki_page.title
			ref=push_data.ref commits=push_data.commit_count project_id note=note.body:prose`,
	}
	namespaceView = &View{
		Name:   "namespace",
		Home:   "full_path",
		Row:    "id name full_path kind parent_id web_url",
		Detail: "*",
	}
	sshKeyView = &View{
		Name:   "key",
		Row:    "id title usage_type user user_id created_at:day expires_at:day last_used_at:day",
		Detail: "key",
	}
	tokenView = &View{
		Name: "token",
		Row: `id name scopes access_level user_id resource_type resource_id active revoked:flag expires_at
			last_used_at:day token`,
		Detail: "description created_at last_used_ips granular_scopes",
	}
	statusView         = &View{Name: "status", Row: "emoji message availability clear_status_at"}
	serviceAccountUser = &View{Name: "service_account", Row: "id username name email"}
)

func userRows() rows {
	return slices.Concat(
		rows{inboxWorkflow()},
		anywhere(peopleRows(), accountRows(), userAdminRows()),
		anywhere(credentialRows("", "/user", "your"), credentialRows("_for_user", "/users/:user_id", "a user's")),
		namespacedUserRows(),
		onTier(Premium, duoFlowRows()),
		notificationRows("global", "", "by default"),
		notificationRows("group", "/groups/:group_id", "for a group"),
		notificationRows("project", "/projects/:project_id", "for a project"),
	)
}

// anywhere joins families that touch no project's or group's data.
func anywhere(families ...rows) rows {
	all := slices.Concat(families...)
	for _, a := range all {
		a.is(Anywhere)
	}
	return all
}

func peopleRows() rows {
	const user = "/users/:user_id"
	// Only a client that fills every flag with false sends this, and it means no filter by the others either.
	const filledIn = "exclude_active=false"
	return rows{
		read("list", "GET /users", "List or search users").
			takes(keyset).
			shows(userView).
			is(Everyday).
			common("search username active").
			then("get").
			aka("search").
			paramSince("16.5", "pagination", omitted()).
			paramSince("16.2", "auditors=true").
			paramSince("17.9", "exclude_active=true", filteredBy("state != active")).
			paramSince("17.3", "humans=true exclude_humans=true").
			paramSince("18.2", "public_email", sentAs("search")).
			ignores("active=false", filteredBy("state != active").narrowedBy("exclude_active=true").unless(filledIn)).
			ignores("blocked=false", filteredBy("state not in (blocked, ldap_blocked)").unless(filledIn)).
			ignores("external=false", onlyWith("exclude_external=true").unless(filledIn)).
			via("user_filters").
			words("find lookup username email accounts blocked admins find-user"),
		read("get", "GET "+user, "Get a user's profile").shows(userView).is(Everyday).
			without("custom_attributes").
			accepts("user_id=username").
			then("contribution_events get_status").
			words("details who email company location bio joined"),
		read("get_status", "GET "+user+"/status", "Get a user's status message").shows(statusView).
			words("busy away availability holiday vacation"),
		read("avatar_get", "GET /avatar", "Get the avatar URL for an email address").
			shows(&View{Name: "avatar", Row: "avatar_url"}).
			words("picture gravatar"),
		read("followers", "GET "+user+"/followers", "List who follows a user").shows(userView).
			words("follower-count"),
		read("following", "GET "+user+"/following", "List whom a user follows").shows(userView).
			words("followed"),
		write("follow", "POST "+user+"/follow", "Start following a user").shows(userView).
			words("person"),
		write("unfollow", "POST "+user+"/unfollow", "Stop following a user").shows(userView).
			words("person"),
		read("key_get_by_fingerprint", "GET /keys", "Find an SSH key's owner by fingerprint").shows(sshKeyView).
			words("whose"),
		read("key_get_with_user", "GET /keys/:key_id", "Get any SSH key with its owner").shows(sshKeyView),
	}
}

func accountRows() rows {
	return rows{
		read("current", "GET /user", "Get the signed-in user").
			shows(userView).
			is(Everyday).
			aka("whoami").
			then("todo_list").
			words("whoami who-my profile account authenticated username id feed rss current-user"),
		read("me", "GET /user", "Same as current").shows(userView),
		read("counts", "GET /user_counts", "Count your assigned issues, reviews and to-dos").words("many open"),
		read("current_user_status", "GET /user/status", "Get your status message").shows(statusView),
		write("set_status", "PUT /user/status", "Set your status, or clear it by giving nothing").shows(statusView).
			takes("availability:(not_set|busy)").
			common("message emoji availability clear_status_after").
			words("my busy away vacation out-of-office availability until emoji message"),
		write("update_status", "PATCH /user/status", "Change part of your status and keep the rest").shows(statusView).
			takes("availability:(not_set|busy)"),
		write("upload_avatar", "PUT /user/avatar", "Replace your profile picture").
			shows(&View{Name: "avatar", Row: "avatar_url"}).
			since("17.0").
			words("photo"),
		read("preferences_get", "GET /user/preferences", "Get your diff and CI preferences"),
		write("preferences_update", "PUT /user/preferences", "Change your diff and CI preferences").words("whitespace"),
		read("support_pin_get", "GET /user/support_pin", "Get your PIN for GitLab Support").shows(supportPINView).
			since("17.8"),
		destroy("support_pin_create", "POST /user/support_pin", "Issue yourself a new PIN for GitLab Support").
			is(ShowsSecret).
			since("17.8"),
		read("get_email", "GET /user/emails/:email_id", "Get one of your email addresses"),
		destroy("create_current_user_pat", "POST /user/personal_access_tokens",
			"Create a personal access token for yourself").
			shows(tokenView).
			is(ShowsSecret).
			common("expires_at").
			hint("GitLab allows only the k8s_proxy and self_rotate scopes here.").
			since("16.5").
			with(granularScopes).
			words("new generate need script"),
	}
}

var supportPINView = &View{Name: "support_pin", Row: "pin:secret expires_at"}

// credentialRows are the keys and addresses of an account: the caller's own, or anyone's.
func credentialRows(suffix string, base Route, whose string) rows {
	gpgKey := &View{Name: "gpg_key", Row: "id created_at:day", Detail: "key:code"}
	email := &View{Name: "email"}
	return rows{
		read("ssh_keys"+suffix, "GET "+base+"/keys", "List "+whose+" SSH keys").shows(sshKeyView).words("my"),
		read("get_ssh_key"+suffix, "GET "+base+"/keys/:key_id", "Get one of "+whose+" SSH keys").shows(sshKeyView),
		destroy("add_ssh_key"+suffix, "POST "+base+"/keys", "Add an SSH public key to "+whose+" account").
			shows(sshKeyView).
			common("expires_at").
			words("laptop"),
		destroy("delete_ssh_key"+suffix, "DELETE "+base+"/keys/:key_id", "Remove one of "+whose+" SSH keys"),
		read("gpg_keys"+suffix, "GET "+base+"/gpg_keys", "List "+whose+" GPG keys").shows(gpgKey).words("signing"),
		read("get_gpg_key"+suffix, "GET "+base+"/gpg_keys/:key_id", "Get one of "+whose+" GPG keys").shows(gpgKey),
		destroy("add_gpg_key"+suffix, "POST "+base+"/gpg_keys", "Add a GPG public key to "+whose+" account").
			shows(gpgKey).
			words("signing"),
		destroy("delete_gpg_key"+suffix, "DELETE "+base+"/gpg_keys/:key_id", "Remove one of "+whose+" GPG keys"),
		destroy("revoke_gpg_key"+suffix, "POST "+base+"/gpg_keys/:key_id/revoke",
			"Revoke one of "+whose+" GPG keys, unverifying its commits"),
		read("emails"+suffix, "GET "+base+"/emails", "List "+whose+" email addresses").shows(email),
		destroy("add_email"+suffix, "POST "+base+"/emails", "Add an email address to "+whose+" account").shows(email).
			words("secondary"),
		destroy("delete_email"+suffix, "DELETE "+base+"/emails/:email_id", "Remove one of "+whose+" email addresses"),
	}
}

func userAdminRows() rows {
	const user = "/users/:user_id"
	const impersonation = "/users/:user_id/impersonation_tokens"
	return rows{
		destroy("create", "POST /users", "Create a user account").shows(userView).common("password reset_password").
			ignores("password", notWith("reset_password=true")).
			words("onboard employee hire"),
		write("modify", "PUT "+user, "Change a user's account").shows(userView).common("name username email admin").
			aka("update").
			words("admin password email name make-admin profile bio homepage website"),
		destroy("approve", "POST "+user+"/approve", "Admit a user whose sign-up is pending").
			words("registration registered signup waiting let-in"),
		destroy("reject", "POST "+user+"/reject", "Turn down a pending sign-up").words("deny registration"),
		destroy("block", "POST "+user+"/block", "Block a user from signing in").
			words("suspend disable lock offboard left company disable-account"),
		destroy("unblock", "POST "+user+"/unblock", "Let a blocked user sign in again").
			words("unlock restore reinstate"),
		destroy("ban", "POST "+user+"/ban", "Ban a user and hide their content").words("spam abuse spammer"),
		destroy("unban", "POST "+user+"/unban", "Lift a user's ban"),
		destroy("deactivate", "POST "+user+"/deactivate", "Deactivate a dormant user, freeing the seat").
			words("inactive"),
		destroy("activate", "POST "+user+"/activate", "Reactivate a dormant user").words("enable"),
		destroy("disable_two_factor", "PATCH "+user+"/disable_two_factor",
			"Turn off a user's two-factor authentication").
			words("2fa mfa lost phone locked reset"),
		destroy("delete_identity", "DELETE "+user+"/identities/:provider", "Unlink a user from a sign-in provider").
			words("ldap saml sso"),
		read("activities", "GET /user/activities", "List when each user was last active").
			shows(&View{Name: "user", Row: "username last_activity_on"}).
			words("inactive dormant last-login not-active"),
		read("associations_count", "GET "+user+"/associations_count",
			"Count a user's projects, groups, issues and merge requests"),
		read("support_pin_get_for_user", "GET "+user+"/support_pin", "Get a user's PIN for GitLab Support").
			shows(supportPINView).
			since("17.8"),
		destroy("support_pin_revoke", "POST "+user+"/support_pin/revoke", "Revoke a user's PIN for GitLab Support").
			since("17.11"),
		destroy("create_personal_access_token", "POST "+user+"/personal_access_tokens",
			"Create a personal access token for another user").
			shows(tokenView).
			is(ShowsSecret).
			common("expires_at").
			with(granularScopes).
			words("pat"),
		read("list_impersonation_tokens", "GET "+impersonation, "List a user's impersonation tokens").shows(tokenView),
		read("get_impersonation_token", "GET "+impersonation+"/:token_id", "Get one impersonation token's details").
			shows(tokenView),
		destroy("create_impersonation_token", "POST "+impersonation, "Create a token that acts as a user").
			shows(tokenView).
			is(ShowsSecret).
			common("expires_at").
			with(granularScopes).
			words("sudo impersonate"),
		destroy("revoke_impersonation_token", "DELETE "+impersonation+"/:token_id",
			"Revoke a token that acts as a user"),
		read("list_service_accounts", "GET /service_accounts", "List the instance's service accounts").
			shows(serviceAccountUser).
			since("17.1").
			words("bot"),
		write("create_service_account", "POST /service_accounts", "Create an instance-wide service account").
			shows(serviceAccountUser).
			common("name username").
			since("16.1").
			paramSince("17.9", "email").
			with(externalAccount).
			paramSince("16.10", "name username").
			words("bot"),
		write("update_service_account", "PATCH /service_accounts/:user_id", "Change an instance-wide service account").
			shows(serviceAccountUser).
			since("18.2").
			with(externalAccount),
	}
}

// namespacedUserRows reach into projects and groups, or tell of them.
func namespacedUserRows() rows {
	return rows{
		read("todo_list", "GET /todos", "List your to-do items").
			shows(todoView).
			is(Everyday).
			common("state type action project_id").
			then("todo_mark_done").
			aka("todos").
			words("notifications mentions pending mentioned-me"),
		write("todo_mark_done", "POST /todos/:todo_id/mark_as_done", "Mark one to-do item as done").
			shows(&View{Name: "todo", Row: "id state"}).
			is(Everyday | Anywhere).
			words("dismiss complete read tick finished"),
		write("todo_mark_all_done", "POST /todos/mark_as_done", "Mark all your to-do items as done").is(Anywhere).
			words("clear read dismiss"),
		read("event_list_contributions", "GET /events", "List your recent activity").
			with(eventList).
			words("contributions history did yesterday week did-my"),
		read("contribution_events", "GET /users/:user_id/events", "List a user's recent activity").
			with(eventList).
			words("contributions history working lately doing done did been-doing did-do week"),
		read("event_list_project", "GET /projects/:project_id/events", "List a project's recent activity").
			with(eventList).
			words("feed history happened going-on lately changes"),
		read("memberships", "GET /users/:user_id/memberships", "List the projects and groups that a user belongs to").
			shows(&View{Name: "membership"}).
			words("member part"),
		read("namespace_list", "GET /namespaces", "List your namespaces").shows(namespaceView).
			common("search owned_only").
			paramSince("16.8", "top_level_only=true", filteredBy("not parent_id")),
		read("namespace_search", "GET /namespaces", "Search namespaces by name or path").shows(namespaceView).
			requires("search").
			rename("search=query"),
		read("namespace_get", "GET /namespaces/:namespace_id", "Get a group's or user's namespace and plan").
			shows(namespaceView).
			words("ci-minutes compute quota"),
		read("namespace_exists", "GET /namespaces/:path/exists", "Check whether a namespace path is taken").
			is(Anywhere).
			accepts("path=id,namespace").
			words("available free name path-available name-available"),
		read("namespace_subscription", "GET /namespaces/:namespace_id/gitlab_subscription",
			"Get a namespace's subscription and seat usage").
			words("billing plan trial tier"),
		destroy("delete", "DELETE /users/:user_id", "Delete a user account with its own projects").
			common("hard_delete").
			words("permanently"),
		destroy("create_runner", "POST /user/runners", "Create a runner and get its token").is(ShowsSecret).
			optional("group_id project_id").
			common("project_id group_id description tag_list").
			words("register new"),
	}
}

// eventList names the actions, since GitLab lists everything for a word that it does not know. That includes two
// by which its answers call them (app/finders/events_finder.rb, app/models/event.rb).
func eventList(a *Action) *Action {
	return a.shows(eventView).
		takes("action:(created|opened|updated|closed|reopened|pushed|commented|merged|accepted|approved|"+
			"joined|left|expired|destroyed|transferred)").
		takes("target_type:(issue|milestone|merge_request|note|project|snippet|user|wiki|design|epic)").
		ignores("action=opened action=accepted", sentAs("action", "opened=created", "accepted=merged")).
		paramSince("17.3", "target_type=epic").
		common("action target_type after before")
}

func notificationRows(level string, base Route, where string) rows {
	family := rows{
		read("notification_"+level+"_get", "GET "+base+"/notification_settings",
			"Get which notifications you receive "+where).
			words("level settings"),
		write("notification_"+level+"_update", "PUT "+base+"/notification_settings",
			"Choose which notifications you receive "+where).
			takes("level:(disabled|participating|watch|global|mention|custom)").
			common("level").
			via("notification_events").
			words("watch mute email subscribe level stop unsubscribe unwatch mentioned stop-email watch-project"),
	}
	if base == "" {
		return anywhere(family)
	}
	return family
}

func duoFlowRows() rows {
	const flows = "/ai/duo_workflows/workflows"
	return rows{
		destroy("duo_flow_start", "POST "+flows, "Start a GitLab Duo agent flow that acts as you").
			anyOf("project_id namespace_id").
			defaults("start_workflow=true").
			common("goal workflow_definition").
			words("ai agent delegate duo-agent"),
		read("duo_flow_get", "GET "+flows+"/:workflow_id", "Get a Duo agent flow's status"),
		destroy("duo_flow_resume", "POST "+flows+"/:workflow_id/resume",
			"Approve or refuse what a Duo agent flow asks").
			common("human_message"),
		read("duo_flow_privileges", "GET "+flows+"/agent_privileges", "List the privileges that a Duo agent can get").
			is(Anywhere),
	}
}

// granularScopes make a fine-grained token, which has no scopes of the usual kind.
func granularScopes(a *Action) *Action {
	return a.
		takes("granular_scopes:[{access! permissions:[string]! group_ids:[int] project_ids:[int]}]").
		optional("scopes").
		anyOf("scopes granular_scopes")
}
