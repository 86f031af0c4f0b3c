package catalog

const (
	packageProtocol = "a package manager's wire protocol"
	runnerProtocol  = "a runner's or running job's wire protocol, with its own credential"
	clientProtocol  = "another program's protocol, of no use to a person"
	internalRoute   = "internal to GitLab's own services"
)

// LeftOut declares the operations of GitLab's description that have no row.
// A pattern is a regular expression over a route's shape, such as "GET /projects/{}/issues".
var LeftOut = []struct{ Pattern, Reason string }{
	{`/packages/(cargo|composer|conan|debian|helm|npm|nuget|pypi|rpm|rubygems|terraform)(/|$)`, packageProtocol},

	{` /jobs/(request|{}|{}/(artifacts|trace|sbom_scans(/{})?))$`, runnerProtocol},
	{` /runners/(managers|reset_authentication_token|router/discovery)$`, runnerProtocol},
	{`^GET /job(/allowed_agents)?$`, runnerProtocol},

	{` /feature_flags/unleash/`, clientProtocol},
	{` /vscode/settings_sync/`, clientProtocol},
	{` /mcp$`, clientProtocol},
	{`^POST /projects/{}/terraform/state/{}$`, clientProtocol},
	{`^GET /projects/{}/ml/mlflow/api/2.0/mlflow/model-versions/get-download-uri$`, clientProtocol},
	{
		`^POST /(integrations/(slack/(events|interactions|options)|jira_connect/subscriptions)|slack/trigger|` +
			`container_registry_event/events)$`,
		"a callback that another service sends to GitLab",
	},
	{
		`^PATCH /projects/{}/compliance_external_controls/{}/status$`,
		"a callback that an outside control signs with its own secret",
	},
	{`^POST /projects/{}/security_scans/sast/{}$`, "serves the editor plug-ins' scanning"},
	{`^POST /projects/{}/product_analytics/request/(dry-run|load|meta)$`, "the dashboards' proxy to their Cube server"},
	{
		` /(code_suggestions/(completions|connection_details|direct_access|enabled)|chat/completions|` +
			`ai/llm/git_command|ai/third_party_agents/direct_access|duo_code_review/evaluations)$`,
		"serves GitLab Duo's editor plug-ins and evaluations",
	},
	{
		` /ai/duo_workflows/(agent_workflows|code_review/\w+|direct_access|list_tools|revoke_token|ws|` +
			`workflows/{}/(checkpoint|events)\S*)$|^PATCH /ai/duo_workflows/workflows/{}$`,
		"the protocol between GitLab and its agent executor",
	},

	{`/authorize$`, "Workhorse's step before an upload"},
	{` /internal/`, internalRoute},
	{
		` /geo/(node_proxy/{}/graphql|proxy|proxy_git_ssh/\w+|repositories/{}/pipeline_refs|retrieve/{}/{}|status)$`,
		"traffic between Geo sites",
	},
	{`^GET /(chaos/test|swagger_doc(/{})?|experiments)$`, "for GitLab's own developers"},
	{`^POST /usage_data/increment_(counter|unique_users)$`, "telemetry of GitLab's web interface"},
	{
		`^PUT /elasticsearch_indexed_namespaces/roll(out|back)$|/storage/limit_exclusions?$`,
		"for the operators of GitLab.com",
	},
	{
		`^PUT /namespaces/{}$|^(POST|PUT) /namespaces/{}/gitlab_subscription$| /namespaces/{}/(minutes|` +
			`subscription_add_on_purchase)|/credit_card_validation$`,
		"for GitLab's billing system, and deprecated",
	},
	{`^POST /vulnerabilities/{}/flags/ai_detection$`, internalRoute},

	{`^GET /version$`, "the older form of /metadata"},
	{`^GET /projects/{}/merge_requests/{}/changes$`, "the deprecated, unpaged form of /diffs"},
	{`^POST /projects/{}/merge_requests/{}/approvals$`, "deprecated in favour of approval rules"},
	{`^PUT /projects/{}/repository/branches/{}/(un)?protect$`, "the older form of /protected_branches"},
	{
		`^HEAD /projects/{}/repository/(branches/{}|files/{}/blame)$`,
		"tells nothing beyond branch.get and repository.file_metadata",
	},
	{
		`^(GET /vulnerabilities/{}|POST /vulnerabilities/{}/(confirm|dismiss|resolve|revert)|` +
			`GET /projects/{}/(vulnerabilities|vulnerability_findings))$`,
		"being retired; the rows use GraphQL",
	},
	{` /projects/{}/managed_licenses(/{})?$`, "deprecated in favour of license approval policies"},
	{` /geo_nodes(/|$)`, "the deprecated name of /geo_sites"},

	{` /projects/{}/services(/|$)`, "the older name of /integrations"},
	{`/integrations/\w+_slash_commands/trigger$`, "a callback that a chat service sends to GitLab"},
	{
		`^(PUT|DELETE) /(projects|groups)/{}/labels(/promote)?$`,
		"the deprecated form that takes the label outside the path",
	},
	{`^DELETE /groups/{}/ldap_group_links/{}$`, "the deprecated form without a provider"},
	{` /groups/{}/(-/)?(epics|related_epic_links)(/|$)`, "deprecated since epics became work items"},
	{` /projects/{}/(approval_settings(/|$)|pages_access$)`, "serves GitLab's web interface or its Pages daemon"},
	{`^POST /projects/{}/catalog/publish$`, "a release job's own step, taken with its job token"},
}
