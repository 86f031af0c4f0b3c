package catalog

func groupSCIMRows() rows {
	const identity = "/groups/:group_id/scim/:uid"
	view := &View{Name: "identity", Plural: "identities", Row: "extern_uid user_id active"}
	return rows{
		read("list", "GET /groups/:group_id/scim/identities", "List the identities provisioned in a group by SCIM").
			shows(view).
			takes("page:int per_page:int"),
		read("get", "GET "+identity, "Get the user behind a SCIM identity").shows(view),
		destroy("update", "PATCH "+identity, "Point a SCIM identity at another external id").shows(view),
		destroy("delete", "DELETE "+identity, "Unlink a SCIM identity from its user"),
	}
}
