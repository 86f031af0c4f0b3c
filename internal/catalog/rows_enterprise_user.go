package catalog

func enterpriseUserRows() rows {
	const users = "/groups/:group_id/enterprise_users"
	const user = "/groups/:group_id/enterprise_users/:user_id"
	return rows{
		read("list", "GET "+users, "List the accounts that a group manages").shows(userView).
			common("search two_factor"),
		read("get", "GET "+user, "Get one account that a group manages").shows(userView),
		write("update", "PATCH "+user, "Change an enterprise user's name or email").shows(userView).anyOf("name email"),
		destroy("disable_2fa", "PATCH "+user+"/disable_two_factor",
			"Turn off an enterprise user's two-factor authentication").
			words("mfa"),
		destroy("delete", "DELETE "+user, "Delete an enterprise user's account"),
	}
}
