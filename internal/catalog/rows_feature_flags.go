package catalog

func featureFlagsRows() rows {
	const (
		flags = "/projects/:project_id/feature_flags"
		flag  = "/projects/:project_id/feature_flags/:name"
		lists = "/projects/:project_id/feature_flags_user_lists"
		list  = "/projects/:project_id/feature_flags_user_lists/:user_list_iid"
	)
	flagView := &View{
		Name:   "feature_flag",
		Row:    "name active description strategies.name updated_at:day",
		Detail: "strategies created_at",
	}
	listView := &View{Name: "user_list", Row: "id iid name user_xids"}
	return rows{
		read("feature_flag_list", "GET "+flags, "List a project's feature flags").
			shows(flagView).
			common("scope").
			aka("list").
			words("toggles unleash active enabled"),
		read("feature_flag_get", "GET "+flag, "Get a feature flag with its strategies").shows(flagView).aka("get").
			words("enabled"),
		write("feature_flag_create", "POST "+flags, "Add a feature flag to a project").
			shows(flagView).
			common("active description strategies").
			aka("create").
			hint("Strategy names: default, userWithId, flexibleRollout, gradualRolloutUserId, gitlabUserList.").
			words("toggle rollout percent roll-out"),
		write("feature_flag_update", "PUT "+flag, "Turn a feature flag on or off, or change it").
			shows(flagView).
			rename("name=new_name").
			common("active strategies").
			aka("update").
			aka("enable", "active=true").
			aka("disable", "active=false").
			words("toggle enable disable rollout flip percent strategy activate deactivate roll-out everyone users"),
		destroy("feature_flag_delete", "DELETE "+flag, "Remove a feature flag from a project").aka("delete"),
		read("ff_user_list_list", "GET "+lists, "List the user lists that flags can target").shows(listView),
		read("ff_user_list_get", "GET "+list, "Get one user list for flags").shows(listView),
		write("ff_user_list_create", "POST "+lists, "Create a user list for flags to target").shows(listView).
			hint("user_xids holds your application's user ids, separated by commas."),
		write("ff_user_list_update", "PUT "+list, "Rename a user list or replace its users").shows(listView).
			anyOf("name user_xids"),
		destroy("ff_user_list_delete", "DELETE "+list, "Delete a user list for flags"),
	}
}
