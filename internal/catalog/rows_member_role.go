package catalog

import "slices"

func memberRoleRows() rows {
	view := &View{Name: "member_role"}
	family := func(level string, all Route, kind string) rows {
		return rows{
			read("list_"+level, "GET "+all, "List the custom "+kind).
				is(List).
				shows(view).
				words("permissions"),
			write("create_"+level, "POST "+all, "Add to the custom "+kind).shows(view).requires("name").
				common("description").
				words("permissions"),
			destroy("delete_"+level, "DELETE "+all+"/:member_role_id", "Delete one of the custom "+kind),
		}
	}
	return slices.Concat(
		family("group", "/groups/:group_id/member_roles", "roles of a group"),
		addedIn("16.9", family("instance", "/member_roles", "roles of the instance")),
		family("admin", "/admin_member_roles", "roles for the Admin area"),
	)
}
