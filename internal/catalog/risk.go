package catalog

import (
	"slices"
	"strings"
)

// Harm is what a write may do that calls for confirmation.
type Harm uint8

// The harms. Those from Discloses on are grave.
const (
	Irreversible Harm = iota // it destroys something, or cannot be taken back
	Weakens                  // it switches a safeguard off
	Discloses                // it shows something to more people
	Grants                   // it hands out access
	Exports                  // it sends data to another address
	Removes                  // it deletes or transfers a whole project, group or user
	Declared                 // the row has the trait Grave
)

// IsGrave reports whether a person decides on the harm wherever one can be asked.
func (h Harm) IsGrave() bool { return h >= Discloses }

// A Risk is a harm that an action does when a condition on its arguments holds. A condition is written
//
//	name          it is given or cleared, and is not false
//	name=value    it has that value; a cleared parameter counts as false and as 0
//	name!=value   it is given and has another value
//
// where name may be a dotted path into an object. The empty condition always holds.
type Risk struct {
	Harm Harm
	When string
}

// routeRisks are the harms that follow from a route, whatever its arguments. Each has
// methods, and endings of a route's shape; ^ in front of one makes it the whole path.
var routeRisks = []struct {
	harm             Harm
	methods, endings string
}{
	{Removes, "DELETE", "^/projects/{} ^/groups/{} ^/users/{} /enterprise_users/{} /service_accounts/{}"},
	{Removes, "POST PUT", "/transfer /transfer_to_organization ^/groups/{}/projects/{} ^/users/{}/reject"},

	// People.
	{Grants, "POST", `/members /invitations /share /import_project_members/{} /approve_all /members/{}/override
		/ldap_group_links /saml_group_links /placeholder_reassignments /emails
		^/users ^/users/{}/approve ^/users/{}/activate ^/users/{}/unblock ^/users/{}/unban`},
	{Grants, "PUT PATCH", `/members/{} /members/{}/approve /members/{}/state /access_requests/{}/approve
		/saml/{} /scim/{} /disable_two_factor`},

	// Credentials, keys and machines.
	{Grants, "POST", `tokens /rotate /renew-secret _token /triggers /applications /client_keys /support_pin
		/keys /gpg_keys /deploy_keys /deploy_keys/{}/enable /ssh_certificates
		/runners /scopes/instance /scopes/runners/{} allowlist /clusters/add /clusters/user /url_configurations`},
	{Grants, "PATCH", "/job_token_scope"},

	{Exports, "POST", "/hooks /remote_mirrors /external_status_checks /geo_sites /offline_exports"},
	{Exports, "PUT", "/url_variables/{} /integrations/{} /integrations/jira /integrations/datadog"},

	{Irreversible, "POST", "/take_ownership ^/project_repository_storage_moves ^/group_repository_storage_moves"},
	{Irreversible, "POST", "^/snippet_repository_storage_moves"},
}

// An argumentRisk is a harm that follows from a parameter, on each write that has it.
type argumentRisk struct {
	harm       Harm
	on         func(*Action) bool
	conditions string
}

var argumentRisks = []argumentRisk{
	{Discloses, anyWrite, `visibility=public pages_access_level=public package_registry_access_level=public
		override_params.visibility!=private`},
	{Discloses, routeEnding("/snippets"), "visibility=internal"},
	{Discloses, (*Action).Updates, `visibility=internal confidential=false internal=false masked=false protected=false
		public_builds public_jobs ci_display_pipeline_variables enforce_auth_checks_on_uploads=false
		default_project_visibility!=private default_group_visibility!=private default_snippet_visibility!=private
		restricted_visibility_levels force_pages_access_control=false`},

	{Grants, (*Action).Updates, `can_push ldap_cn ldap_access mirror_user_id
		ci_push_repository_for_job_token_allowed ci_allow_fork_pipelines_to_run_in_parent_project
		signup_enabled require_admin_approval_after_user_signup=false domain_allowlist domain_allowlist_raw`},
	{Grants, routeEnding("/invitations/{}"), "access_level member_role_id expires_at"},
	{Grants, routeEnding("^/users/{}"), "admin auditor password extern_uid external=false"},
	{Grants, routeEnding("^/users/{} /enterprise_users/{} /service_accounts/{}"), "email"}, // it gets password resets
	{Grants, routeEnding("^/runners/{}"), "locked=false"},
	{Grants, routeEnding("/clusters/{}"), "management_project_id"},

	{Exports, routeEnding("/hooks/{}"), "url url_variables confidential_issues_events confidential_note_events"},
	{Exports, routeEnding("/remote_mirrors/{}"), "enabled host_keys only_protected_branches=false mirror_branch_regex"},
	{Exports, routeEnding("/mirror/pull /geo_sites/{}"), "url internal_url"},
	{Exports, routeEnding("/external_status_checks/{}"), "external_url"},
	{Exports, routeEnding("/export"), "upload"},
	{Exports, routeEnding("/clusters/{}"), "platform_kubernetes_attributes.api_url"},
	{Exports, routeEnding("^/projects/{}"), "import_url mirror"},
	{Exports, routeEnding("^/application/settings"), `elasticsearch_url external_authorization_service_url
		external_pipeline_validation_service_url spam_check_endpoint_url secret_detection_service_url
		secret_detection_token_revocation_url sentry_dsn sentry_clientside_dsn snowplow_collector_hostname
		static_objects_external_storage_url asset_proxy_url ci_telemetry_otel_endpoint sourcegraph_url
		plantuml_url kroki_url diagramsnet_url gitpod_url`},

	{Weakens, (*Action).Updates, `only_allow_merge_if_pipeline_succeeds=false allow_merge_on_skipped_pipeline
		only_allow_merge_if_all_discussions_are_resolved=false only_allow_merge_if_all_status_checks_passed=false
		security_policy_pipeline_must_succeed=false approvals_before_merge=0 approval_rules_attributes
		ci_config_path ci_separated_caches=false ci_id_token_sub_claim_components
		restrict_user_defined_variables=false ci_pipeline_variables_minimum_override_role=developer
		allow_pipeline_trigger_approve_deployment protect_merge_request_pipelines
		default_branch_protection=0 default_branch_protection_defaults.allow_force_push
		require_two_factor_authentication=false ip_restriction_ranges allowed_email_domains_list
		membership_lock=false share_with_group_lock=false prevent_forking_outside_group=false
		prevent_sharing_groups_outside_hierarchy=false service_access_tokens_expiration_enforced=false
		enable_ssl_verification=false pages_https_only=false`},
	{Weakens, routeEnding("^/runners/{}"), "access_level=not_protected"},
	{Weakens, routeEnding("^/application/settings"), `admin_mode=false require_admin_two_factor_authentication=false
		require_personal_access_token_expiry=false dns_rebinding_protection_enabled=false
		deny_all_requests_except_allowed=false outbound_local_requests_whitelist
		allow_local_requests_from_hooks_and_services allow_local_requests_from_web_hooks_and_services
		allow_local_requests_from_system_hooks terraform_state_encryption_enabled=false`},

	{Irreversible, (*Action).Updates, `ci_delete_pipelines_in_seconds keep_latest_artifact=false
		container_expiration_policy_attributes.enabled mirror_overwrites_diverged_branches
		delete_inactive_projects delete_unconfirmed_users`},
	{Irreversible, anyWrite, "mode=REPLACE"},
}

func anyWrite(*Action) bool { return true }

func routeEnding(endings string) func(*Action) bool {
	return func(a *Action) bool {
		return slices.ContainsFunc(a.Routes, func(r Route) bool { return r.endsIn(endings) })
	}
}

func (r Route) endsIn(endings string) bool {
	path := Route(r.Shape()).Path()
	for ending := range strings.FieldsSeq(endings) {
		if strings.HasSuffix("^"+path, ending) {
			return true
		}
	}
	return false
}

// Risks returns what the action may do that calls for confirmation: what its row
// declares, and what follows by convention from its routes and parameters.
func (a *Action) Risks() []Risk {
	if a.Effect == Read {
		return nil
	}
	risks := a.standingRisks()
	params := a.Params()
	for _, rule := range argumentRisks {
		if !rule.on(a) {
			continue
		}
		for condition := range strings.FieldsSeq(rule.conditions) {
			p := params.Find(ParamOf(condition))
			if p != nil && !p.InPath {
				risks = append(risks, Risk{rule.harm, condition})
			}
		}
	}
	for _, condition := range a.ConfirmIf {
		if !slices.ContainsFunc(risks, func(r Risk) bool { return r.When == condition }) {
			risks = append(risks, Risk{Irreversible, condition})
		}
	}
	return risks
}

// standingRisks are those that hold whatever the arguments.
func (a *Action) standingRisks() (risks []Risk) {
	if a.Effect == Destructive {
		risks = append(risks, Risk{Harm: Irreversible})
	}
	if a.Is(Grave) {
		risks = append(risks, Risk{Harm: Declared})
	}
	for _, rule := range routeRisks {
		applies := func(r Route) bool { return strings.Contains(rule.methods, r.Method()) && r.endsIn(rule.endings) }
		if slices.ContainsFunc(a.Routes, applies) {
			risks = append(risks, Risk{Harm: rule.harm})
		}
	}
	return risks
}

// ParamOf returns the parameter that a risk's condition is about.
func ParamOf(condition string) string {
	end := strings.IndexAny(condition, ".!=")
	if end >= 0 {
		return condition[:end]
	}
	return condition
}

// MayNeedConfirmation reports whether some call of the action, or every one, needs confirmation.
func (a *Action) MayNeedConfirmation() bool {
	return a.Effect == Destructive || a.ConfirmIf != nil || a.Risks() != nil
}

// RiskyArguments returns the conditions under which a plain write needs confirmation; see Risk.
func (a *Action) RiskyArguments() (conditions []string) {
	if a.Effect != Write {
		return nil
	}
	for _, risk := range a.Risks() {
		if risk.When != "" {
			conditions = append(conditions, risk.When)
		}
	}
	return conditions
}
