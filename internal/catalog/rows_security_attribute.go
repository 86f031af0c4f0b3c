package catalog

func securityAttributeRows() rows {
	attribute := &View{Name: "attribute"}
	return rows{
		write("create", "GQL createSecurityAttributes", "Add attributes to a security category").
			root("securityAttributeCreate.securityAttributes").
			shows(attribute).
			takes(securityCategoryID).
			accepts("group_id=namespace_id").
			via("category_of_group").
			hint("security_category.list gives the categories."),
		write("update", "GQL updateSecurityAttribute", "Change a security attribute's name, text or colour").
			root("securityAttributeUpdate.securityAttribute").
			shows(attribute).
			anyOf("name description color").
			is(Edits),
		destroy("delete", "GQL deleteSecurityAttribute", "Delete a security attribute"),
		write("project_update", "GQL updateProjectSecurityAttributes",
			"Add or remove one project's security attributes").
			root("securityAttributeProjectUpdate").
			anyOf("add_attribute_ids remove_attribute_ids").
			is(Edits).
			words("classify tag"),
		write("bulk_update", "GQL bulkUpdateSecurityAttributes", "Set security attributes on many projects and groups").
			local("project_ids:[int] group_ids:[int]").
			anyOf("project_ids group_ids").
			via("attribute_targets").
			hint("GitLab applies the change in the background.").
			is(Edits),
	}
}
