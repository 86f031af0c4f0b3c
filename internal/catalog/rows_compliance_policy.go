package catalog

func compliancePolicyRows() rows {
	const settings = "/admin/security/compliance_policy_settings"
	return rows{
		read("get", "GET "+settings, "Get which group holds the instance's central policies"),
		write("update", "PUT "+settings, "Choose the group that holds the instance's central policies").
			naming(Group, "csp_namespace_id"),
	}
}
