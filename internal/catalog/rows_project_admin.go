package catalog

// The families with which the owners of projects and groups administer them.

var (
	hookView = &View{
		Name: "hook",
		Row: `id name url alert_status disabled_until push_events:flag push_events_branch_filter tag_push_events:flag
			issues_events:flag confidential_issues_events:flag merge_requests_events:flag note_events:flag
			confidential_note_events:flag pipeline_events:flag job_events:flag deployment_events:flag
			releases_events:flag wiki_page_events:flag milestone_events:flag emoji_events:flag
			feature_flag_events:flag vulnerability_events:flag resource_access_token_events:flag
			resource_deploy_token_events:flag member_events:flag project_events:flag subgroup_events:flag
			repository_update_events:flag`,
		Detail: `description branch_filter_strategy enable_ssl_verification url_variables.key custom_headers.key
			custom_webhook_template:code created_at:day`,
	}
	deliveryView = &View{Name: "event", Row: "id trigger response_status execution_duration created_at url"}
)

func (o owner) webhookRows() rows {
	hooks := o.path + "/hooks"
	hook := hooks + "/:hook_id"
	header := hook + "/custom_headers/:key"
	variable := hook + "/url_variables/:key"
	const usual = "push_events merge_requests_events issues_events pipeline_events token"
	return rows{
		read("hook_list", "GET "+hooks, o.say("List a %'s webhooks")).shows(hookView).then("hook_events hook_add").
			words("configured"),
		read("hook_get", "GET "+hook, o.say("Get a % webhook and all its triggers")).shows(hookView),
		destroy("hook_add", "POST "+hooks, o.say("Add a webhook to a %")).
			shows(hookView).
			aka("hook_create").
			common(usual).
			paramSince("17.1", "name description custom_headers").
			via("webhook_settings").
			words("callback notify url endpoint post events call whenever new"),
		write("hook_edit", "PUT "+hook, o.say("Change a % webhook's URL or triggers")).
			shows(hookView).
			aka("hook_update").
			common("url "+usual).
			paramSince("17.1", "name description custom_headers").
			hint("A new url erases the secret token and custom headers: send them with it.").
			via("webhook_secrets").
			via("webhook_settings").
			words("point enable disable secret"),
		destroy("hook_delete", "DELETE "+hook, o.say("Delete a % webhook")),
		write("hook_test", "POST "+hook+"/test/:trigger", o.say("Send a test event to a % webhook")).
			with(either(o, since("16.11"), since("17.1"))).
			words("ping fire payload trigger"),
		read("hook_events", "GET "+hook+"/events", o.say("List a % webhook's recent deliveries and their outcomes")).
			shows(deliveryView).
			common("status").
			hint("status takes HTTP codes, successful, client_failure or server_failure. fields can add request_data " +
				"and response_body.").
			then("hook_resend_event").
			since("17.3").
			words("failed log history debug firing why errors"),
		write("hook_resend_event", "POST "+hook+"/events/:hook_event_id/resend",
			o.say("Send a % webhook's delivery again")).
			accepts("hook_event_id=event_id").
			since("17.4").
			words("redeliver retry replay"),
		write("hook_set_custom_header", "PUT "+header, o.say("Set a header that a % webhook sends")).since("17.1"),
		destroy("hook_delete_custom_header", "DELETE "+header, o.say("Remove a header from a % webhook")).since("17.1"),
		destroy("hook_set_url_variable", "PUT "+variable, o.say("Set a masked part of a % webhook's URL")),
		destroy("hook_delete_url_variable", "DELETE "+variable, o.say("Remove a URL variable from a % webhook")),
	}
}

func (o owner) pushRuleRows() rows {
	rule := o.path + "/push_rule"
	const usual = "commit_message_regex branch_name_regex max_file_size prevent_secrets reject_unsigned_commits"
	return onTier(Premium, rows{
		read("push_rule_get", "GET "+rule, o.say("Get the rules that pushes to a % must meet")).
			words("policy restrictions"),
		write("push_rule_add", "POST "+rule, o.say("Set up a %'s push rules")).
			common(usual).
			words(`enforce require reject prevent regex convention commit-message signed-commit branch-name file-size
				limit`),
		write("push_rule_edit", "PUT "+rule, o.say("Change a %'s push rules")).
			common(usual).
			confirmIf(`prevent_secrets=false reject_unsigned_commits=false reject_non_dco_commits=false
				deny_delete_tag=false member_check=false commit_committer_check=false
				commit_committer_name_check=false`).
			words("regex commit-message file-size"),
		destroy("push_rule_delete", "DELETE "+rule, o.say("Remove a %'s push rules")),
	})
}

func (o owner) approvalRuleRows() rows {
	rules := o.path + "/approval_rules"
	repeated := either(o, "users groups", "")
	branches := func(a *Action) *Action {
		return a.ignores("protected_branch_ids", notWith("applies_to_all_protected_branches=true"))
	}
	return onTier(Premium, rows{
		read("approval_rule_list", "GET "+rules, o.say("List a %'s merge request approval rules")).
			shows(projectRuleView).
			with(either(o, unchanged, since("16.10"))).
			words("required reviewers approvers"),
		write("approval_rule_create", "POST "+rules, o.say("Require approvals on a %'s merge requests")).
			shows(projectRuleView).
			without(repeated).
			common("user_ids group_ids").
			with(either(o, branches, since("16.7"))).
			words("reviewers approvers two minimum mandatory"),
		write("approval_rule_update", "PUT "+rules+"/:approval_rule_id", o.say("Change a %'s approval rule")).
			shows(projectRuleView).
			without(repeated).
			common("approvals_required user_ids group_ids").
			confirmIf("approvals_required=0").
			hint("user_ids and group_ids replace the rule's approvers.").
			with(either(o, branches, since("16.7"))).
			words("number required"),
	})
}

func (o owner) serviceAccountRows() rows {
	accounts := o.path + "/service_accounts"
	account := accounts + "/:user_id"
	tokens := account + "/personal_access_tokens"
	// from takes the version of a group's route. A project's all came at once.
	from := func(version string) string { return either(o, "18.9", version) }
	return rows{
		read("service_account_list", "GET "+accounts, o.say("List a %'s service accounts")).
			shows(serviceAccountUser).
			since(from("17.1")).
			words("bots machine"),
		read("service_account_get", "GET "+account, o.say("Get a %'s service account")).shows(serviceAccountUser).
			declares(""),
		write("service_account_create", "POST "+accounts, o.say("Create a service account in a %")).
			shows(serviceAccountUser).
			common("name username").
			since(from("16.1")).
			paramSince("17.9", "email").
			words("bot machine user"),
		write("service_account_update", "PATCH "+account, o.say("Rename a %'s service account or change its email")).
			shows(serviceAccountUser).
			common("name username email").
			with(either(o, unchanged, externalAccount)).
			since(from("17.10")).
			paramSince("18.2", "email"),
		destroy("service_account_delete", "DELETE "+account, o.say("Delete a %'s service account")).since(from("17.1")),
		read("service_account_pat_list", "GET "+tokens, o.say("List the tokens of a %'s service account")).
			shows(tokenView).
			since(from("17.11")),
		destroy("service_account_pat_create", "POST "+tokens, o.say("Create a token for a %'s service account")).
			shows(tokenView).
			is(ShowsSecret).
			common("expires_at").
			since(from("16.1")),
		destroy("service_account_pat_rotate", "POST "+tokens+"/:token_id/rotate",
			o.say("Replace a token of a %'s service account")).
			shows(tokenView).
			is(ShowsSecret).
			since(from("16.1")).
			paramSince("17.9", "expires_at"),
		destroy("service_account_pat_revoke", "DELETE "+tokens+"/:token_id",
			o.say("Revoke a token of a %'s service account")).
			since(from("17.11")),
	}
}

func (o owner) relationRows() rows {
	relations := o.path + "/export_relations"
	name := o.prefix + "relations_"
	return rows{
		write(name+"schedule", "POST "+relations, o.say("Start exporting a %'s data, one file for each kind")).
			then(name + "list_status").
			words("direct transfer migration"),
		read(name+"list_status", "GET "+relations+"/status", o.say("See which kinds of a %'s data have been exported")).
			shows(relationView).
			is(List),
		read(name+"download", "GET "+relations+"/download", o.say("Download one kind of a %'s exported data")).
			is(Download),
		read("transfer_locations", "GET "+o.path+"/transfer_locations", o.say("List the groups a % could be moved to")).
			shows(groupView).
			common("search"),
	}
}

func externalAccount(a *Action) *Action {
	return a.takes("external:bool").paramSince("19.5", "external")
}
